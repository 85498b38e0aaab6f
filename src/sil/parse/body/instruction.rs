//! Reads an instruction by following its template.

use smallvec::SmallVec;

use super::BodyParser;
use crate::base::Symbol;
use crate::sil::infer::{self, ResultTypes, Shape};
use crate::sil::op::TypeRule;
use crate::sil::parse::Parser;
use crate::sil::parse::cursor::{Fault, Parsed, Reader};
use crate::sil::parse::functions::mismatched_type;
use crate::sil::parse::types::TypeReader;
use crate::sil::syntax::{EXPLICIT_MARK, Hole, Piece};
use crate::sil::{BlockId, Flag, Imm, Op, Position, ValueId};
use crate::types::{SilType, TypeId};

/// An instruction so far.
pub(super) struct Draft {
    pub(super) op: Op,
    pub(super) operands: SmallVec<[ValueId; 8]>,
    pub(super) imms: SmallVec<[Imm; 4]>,
    pub(super) result: Option<SilType>,
    /// The last operand that came alone and without a type, and where it was.
    callee: Option<(ValueId, usize)>,
    /// How many arguments a branch passes to its first successor.
    first_arguments: Option<usize>,
}

impl<'a> BodyParser<'_, 'a> {
    pub(super) fn instruction(&mut self, block: BlockId) -> Parsed<()> {
        let start = self.cursor.at;
        let is_named = self.result_names()?;
        let word = self.cursor.peek_word();
        let op = Op::from_name(word).ok_or_else(|| self.unknown_opcode(word))?;
        self.cursor.advance(word.len());
        let (operands, imms) = Default::default();
        let mut draft = Draft { op, operands, imms, result: None, callee: None, first_arguments: None };
        self.pieces(op.syntax(), &mut draft)?;
        if op == Op::CondBr {
            draft.imms.push(Imm::Int(draft.first_arguments.unwrap_or(0) as i64));
        }
        let span = self.span_since(start);
        if self.cursor.peek() == b',' {
            self.trailing_clauses(&mut draft, span)?;
        }
        if !self.cursor.starts_line && !self.cursor.eat(b';') && self.cursor.peek() != b'}' && !self.cursor.is_done() {
            return Err(self.cursor.unexpected("the end of the instruction"));
        }
        self.complete_operand_types(&draft);
        let results = self.result_types(&draft, is_named.then_some(self.result_names.len()), start)?;
        let inst = self.body.insert(Position::End(block), op, &draft.operands, &draft.imms, &results, span);
        let mut defined = self.body.results(inst).take(self.result_names.len()).enumerate();
        defined.try_for_each(|(index, result)| self.define(self.result_names[index], result, draft.result.is_some()))
    }

    /// Gives whether the instruction has any, or an empty list of them.
    #[inline]
    fn result_names(&mut self) -> Parsed<bool> {
        self.result_names.clear();
        match self.cursor.peek() {
            b'%' => self.value_name().map(|name| self.result_names.push(name))?,
            b'(' => {
                self.cursor.advance(1);
                self.result_names = self.list_until(b')', Self::value_name)?;
            }
            _ => return Ok(false),
        }
        self.cursor.expect(b'=').map(|()| true)
    }

    #[cold]
    fn unknown_opcode(&mut self, word: &str) -> Box<Fault> {
        if word.is_empty() {
            return self.cursor.unexpected("an instruction");
        }
        let distances = Op::ALL
            .iter()
            .filter(|op| op.name().len().abs_diff(word.len()) <= word.len().div_ceil(4))
            .map(|op| (strsim::damerau_levenshtein(op.name(), word), op.name()));
        let nearest = distances.min().filter(|&(distance, _)| distance <= word.len().div_ceil(4));
        let advice = nearest.map(|(_, name)| format!("; did you mean '{name}'?")).unwrap_or_default();
        let start = self.cursor.at;
        self.cursor.advance(word.len());
        self.cursor.fault(start, format!("unknown instruction '{word}'{advice}"))
    }

    fn shape<'s>(&'s self, draft: &'s Draft) -> Shape<'s> {
        let Draft { op, operands, imms, .. } = draft;
        Shape { types: self.types, module: self.names.module(), body: self.body, op: *op, operands, imms }
    }

    /// Gives `undef`, and any other operand that lacks a type, the one that its place calls for.
    fn complete_operand_types(&mut self, draft: &Draft) {
        for (index, &operand) in draft.operands.iter().enumerate() {
            if self.body.ty(operand).ty == TypeId::UNKNOWN
                && let Some(ty) = self.shape(draft).operand_type(index, draft.result)
                && !self.is_forward_use(operand)
            {
                self.body.set_type(operand, ty);
            }
        }
    }

    fn result_types(&self, draft: &Draft, named: Option<usize>, start: usize) -> Parsed<ResultTypes> {
        let unknown = |count| ResultTypes::from_elem(SilType::object(TypeId::UNKNOWN), count);
        let types = match draft.result {
            Some(stated) => infer::one(stated),
            None if draft.op.row().types == TypeRule::Stated => ResultTypes::new(),
            None if self.has_foreign_layout(draft) => unknown(named.unwrap_or(0)),
            None => self.shape(draft).result_types().unwrap_or_else(|| unknown(named.unwrap_or(0))),
        };
        match named.filter(|&named| named != types.len()) {
            None => Ok(types),
            Some(named) if draft.op == Op::DestructureStruct && self.is_library_type(draft.operands[0]) => {
                Ok(unknown(named))
            }
            Some(named) => {
                let plural = if types.len() == 1 { "" } else { "s" };
                let message = format!("'{}' has {} result{plural} here, not {named}", draft.op.name(), types.len());
                Err(self.cursor.fault(start, message))
            }
        }
    }

    /// The real library's structs have other fields than ours, but for those that wrap one builtin.
    fn has_foreign_layout(&self, draft: &Draft) -> bool {
        let is_scalar = |ty| matches!(self.types.element_types(ty).as_deref(), Some(&[only]) if self.types.as_builtin(only).is_some());
        self.names.glossary().is_dump
            && draft.op == Op::DestructureStruct
            && self.is_library_type(draft.operands[0])
            && !is_scalar(self.body.ty(draft.operands[0]).ty)
    }

    fn is_library_type(&self, value: ValueId) -> bool {
        let nominal = self.types.as_nominal(self.body.ty(value).ty);
        let home = nominal.and_then(|(decl, _)| self.types.ancestors(decl).last());
        home.is_some_and(|home| self.names.glossary().library_modules.contains(&home))
    }

    fn pieces(&mut self, pieces: &[Piece], draft: &mut Draft) -> Parsed<()> {
        for piece in pieces {
            match piece {
                Piece::Text(_, tokens) => tokens.iter().try_for_each(|token| match *token.as_bytes() {
                    [byte] => self.cursor.expect(byte),
                    _ => self.cursor.expect_text(token),
                })?,
                Piece::Hole(hole) => self.hole(*hole, draft)?,
                Piece::Group { pieces, repeats } => {
                    let mut is_allowed = true;
                    while is_allowed && self.is_at_group(pieces) {
                        self.pieces(pieces, draft)?;
                        is_allowed = *repeats;
                    }
                }
            }
        }
        Ok(())
    }

    /// A group is there if its leading text is, and if what follows that can be its first hole.
    fn is_at_group(&self, pieces: &[Piece]) -> bool {
        let mut ahead = self.cursor;
        for piece in pieces {
            match piece {
                Piece::Text(_, tokens) if tokens.iter().all(|token| ahead.eat_text(token)) => {}
                Piece::Text(..) => return false,
                Piece::Hole(Hole::Typed | Hole::Annotated) => return ahead.is_at_value(),
                Piece::Hole(Hole::String) => return ahead.peek() == b'"',
                Piece::Hole(Hole::Signature) => return ahead.peek() == b'<',
                _ => return true,
            }
        }
        true
    }

    fn hole(&mut self, hole: Hole, draft: &mut Draft) -> Parsed<()> {
        match hole {
            Hole::Typed | Hole::Annotated => draft.operands.push(self.typed_value()?),
            Hole::Bare => {
                let (start, value) = (self.cursor.at, self.bare_value()?);
                draft.callee = Some((value, start));
                draft.operands.push(value);
            }
            Hole::TypedList => self.values(draft, Self::typed_value)?,
            Hole::BareList => self.values(draft, Self::bare_value)?,
            Hole::ResultType => self.result_type(draft)?,
            Hole::AllocatedType => draft.result = Some(SilType::address(self.sil_type()?.ty)),
            Hole::CalleeType => {
                let likely = draft.callee.map_or(TypeId::UNKNOWN, |(callee, _)| self.body.ty(callee).ty);
                let written = self.likely_sil_type(likely)?;
                draft.callee.inspect(|&(callee, start)| self.annotate(callee, written, self.span_since(start)));
            }
            Hole::Flags | Hole::Take => self.flags(draft)?,
            Hole::Subs if self.cursor.peek() != b'<' => {}
            Hole::Subs => draft.imms.extend(Some(self.substitutions()?).filter(|subs| !subs.is_empty()).map(Imm::Subs)),
            Hole::Method => {
                let (method, ty) = self.method()?;
                draft.imms.extend([Imm::Method(method)].into_iter().chain(ty.map(Imm::MethodType)));
            }
            Hole::Parameters => draft.imms.extend(self.cursor.indices("parameters")?.into_iter().map(Imm::Parameter)),
            Hole::Results => draft.imms.extend(self.cursor.indices("results")?.into_iter().map(Imm::Result)),
            Hole::Variable => self.variable(draft)?,

            Hole::Counts
            | Hole::Source
            | Hole::Arguments
            | Hole::Explicit
            | Hole::Tuple
            | Hole::Yielded
            | Hole::KeyPath
            | Hole::Object => {
                self.irregular_hole(hole, draft)?;
            }
            _ => {
                let imm = self.single_immediate(hole, draft)?;
                draft.imms.push(imm);
            }
        }
        Ok(())
    }

    fn result_type(&mut self, draft: &mut Draft) -> Parsed<()> {
        let function = match (draft.op, draft.imms.first()) {
            (Op::FunctionRef, Some(&Imm::Function(function))) => Some(function),
            _ => None,
        };
        let start = self.cursor.at;
        let ty = match (function, draft.operands.first()) {
            (Some(function), _) => self.likely_sil_type(self.names.module()[function].ty)?,
            (_, Some(&operand)) => self.likely_sil_type(self.body.ty(operand).ty)?,
            _ => self.sil_type()?,
        };
        if let Some(function) = function.filter(|_| !self.names.glossary().is_library) {
            let declared = &self.names.module()[function];
            self.diagnostics.extend(mismatched_type(self.types, declared, ty.ty, self.span_since(start)));
        }
        draft.result = Some(ty);
        Ok(())
    }

    fn single_immediate(&mut self, hole: Hole, draft: &Draft) -> Parsed<Imm> {
        Ok(match hole {
            Hole::Type => Imm::Type(self.sil_type()?),
            Hole::SigilFormal => Imm::Formal(self.cursor.expect(b'$').and_then(|()| self.formal_type())?),
            Hole::Formal => {
                // Swift 5 wrote the target of a cast as a SIL type.
                self.cursor.eat(b'$');
                Imm::Formal(self.formal_type()?)
            }
            Hole::Word => {
                let word = self.cursor.word("a keyword")?;
                Flag::from_name(word)
                    .filter(|flag| !flag.has_brackets())
                    .map_or_else(|| Imm::Verbatim(word.into()), Imm::Flag)
            }
            Hole::Int => self.integer(None)?,
            Hole::Integer => self.integer(draft.result)?,
            Hole::Float => self.float(draft.result)?,
            Hole::String => Imm::Str(self.symbols.string(&mut self.cursor)?),
            Hole::Block => Imm::Block(self.block_reference()?),
            Hole::Field | Hole::Case => Imm::Decl(self.member()?.decl),
            Hole::Selector => Imm::Method(self.member()?),
            Hole::Function => Imm::Function(self.function_reference()?),
            Hole::Original => Imm::Function(self.ask(Parser::typed_function_reference)?),
            Hole::Global => Imm::Global(self.global_reference()?),
            Hole::Signature => Imm::Signature(self.ask(Parser::generic_signature)?),
            _ => Imm::Ownership(self.ownership()?),
        })
    }

    fn irregular_hole(&mut self, hole: Hole, draft: &mut Draft) -> Parsed<()> {
        match hole {
            Hole::Counts => self.profile_counts(draft)?,
            Hole::Source if !self.cursor.is_at_value() => {
                draft.imms.push(Imm::Formal(self.formal_type()?));
                self.cursor.expect_text("in")?;
            }
            Hole::Arguments => {
                let before = draft.operands.len();
                if self.cursor.continues_with(b'(') {
                    self.enclosed_values(draft, Self::typed_value)?;
                }
                draft.first_arguments.get_or_insert(draft.operands.len() - before);
            }
            Hole::Explicit if self.cursor.eat_text("as") => {
                draft.result = Some(self.sil_type()?);
                draft.imms.push(Imm::Verbatim(Symbol::new(EXPLICIT_MARK)));
            }
            Hole::Tuple if self.cursor.peek() == b'$' => {
                draft.result = Some(self.sil_type()?);
                self.enclosed_values(draft, Self::bare_value)?;
            }
            Hole::Yielded if self.cursor.peek() != b'(' => draft.operands.push(self.typed_value()?),
            Hole::Tuple | Hole::Yielded => self.enclosed_values(draft, Self::typed_value)?,
            Hole::KeyPath => {
                draft.imms.extend(self.ask(Parser::key_path)?);
                if self.cursor.continues_with(b'(') {
                    self.enclosed_values(draft, Self::bare_value)?;
                }
            }
            Hole::Object => {
                self.values(draft, Self::typed_value)?;
                self.cursor.eat(b',');
                if self.cursor.eat_text("[tail_elems]") {
                    draft.imms.push(Imm::Int(draft.operands.len() as i64));
                    self.values(draft, Self::typed_value)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn profile_counts(&mut self, draft: &mut Draft) -> Parsed<()> {
        while self.cursor.peek() == b'!' {
            let start = self.cursor.at;
            self.cursor.sigil_name(b'!', "a profile count")?;
            self.cursor.bracketed(b'(', b')')?;
            draft.imms.push(Imm::Verbatim(self.cursor.one_line(start)));
        }
        Ok(())
    }

    /// Any number of operands, with commas between them.
    fn values(&mut self, draft: &mut Draft, read: impl Fn(&mut Self) -> Parsed<ValueId>) -> Parsed<()> {
        let mut ahead = self.cursor;
        while ahead.is_at_value() {
            self.cursor = ahead;
            draft.operands.push(read(self)?);
            ahead = self.cursor;
            if !ahead.eat(b',') {
                break;
            }
        }
        Ok(())
    }

    fn enclosed_values(&mut self, draft: &mut Draft, read: impl Fn(&mut Self) -> Parsed<ValueId>) -> Parsed<()> {
        self.cursor.expect(b'(')?;
        self.values(draft, read)?;
        self.cursor.expect(b')')
    }

    /// Stops at brackets that are not an attribute: a list of indices, tail elements or an array type.
    fn flags(&mut self, draft: &mut Draft) -> Parsed<()> {
        while self.cursor.peek() == b'[' {
            let (start, word) = (self.cursor.at, self.cursor.peek_after_sigil());
            if matches!(word, "parameters" | "tail_elems")
                || !word.starts_with(|first: char| first.is_ascii_lowercase())
            {
                break;
            }
            let inside = self.cursor.bracketed(b'[', b']')?;
            self.spelling.spells_out_init |= inside == "initialization";
            let flag = Flag::from_name(if inside == "initialization" { "init" } else { inside });
            draft.imms.push(
                flag.filter(|flag| flag.has_brackets())
                    .map_or_else(|| Imm::Verbatim(self.cursor.one_line(start)), Imm::Flag),
            );
        }
        Ok(())
    }
}
