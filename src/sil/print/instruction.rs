//! Prints an instruction by filling in its template.

use smallvec::SmallVec;

use super::Printer;
use crate::sil::syntax::{EXPLICIT_MARK, Hole, Piece};
use crate::sil::{Body, Flag, Imm, InstId, Op, Stage, ValueId};
use crate::types::{DeclRef, Entry, SilType};

const MISSING: &str = "<missing>";

/// The parts of an instruction that no hole has taken yet.
struct Parts<'b> {
    body: &'b Body,
    inst: InstId,
    operands: &'b [ValueId],
    /// The last is the next, so that taking one from a long `switch_enum` moves nothing.
    imms: SmallVec<[Imm; 8]>,
    /// The last operand that was printed alone and without a type.
    callee: Option<ValueId>,
    successors: usize,
}

impl<'b> Parts<'b> {
    fn operand(&mut self) -> Option<ValueId> {
        self.operands.split_off_first().copied()
    }

    /// Up to `count` operands.
    fn operands(&mut self, count: usize) -> &'b [ValueId] {
        self.operands.split_off(..count.min(self.operands.len())).unwrap_or_default()
    }

    /// The first immediate that the hole takes.
    fn take(&mut self, hole: Hole) -> Option<Imm> {
        let index = self.position(hole)?;
        if index + 1 == self.imms.len() { self.imms.pop() } else { Some(self.imms.remove(index)) }
    }

    #[inline]
    fn position(&self, hole: Hole) -> Option<usize> {
        let op = self.body.op(self.inst);
        // A count belongs to the case that it follows.
        let first = if hole == Hole::Counts { self.imms.len().saturating_sub(1) } else { 0 };
        self.imms[first..].iter().rposition(|&imm| takes(hole, op, imm)).map(|index| first + index)
    }

    fn result(&self) -> Option<SilType> {
        self.body.results(self.inst).next().map(|result| self.body.ty(result))
    }

    /// Whether there is something for each hole of a group.
    fn fills(&self, pieces: &[Piece]) -> bool {
        let mut operands = 0;
        pieces.iter().all(|piece| match *piece {
            Piece::Hole(Hole::Typed | Hole::Bare | Hole::Annotated) => {
                operands += 1;
                operands <= self.operands.len()
            }
            Piece::Hole(Hole::ResultType) => self.result().is_some(),
            Piece::Hole(Hole::Counts) | Piece::Text(..) | Piece::Group { .. } => true,
            Piece::Hole(hole) => self.position(hole).is_some(),
        })
    }
}

/// Whether a hole takes this kind of immediate.
fn takes(hole: Hole, op: Op, imm: Imm) -> bool {
    match (hole, imm) {
        (Hole::Flags, Imm::Flag(flag)) => flag.has_brackets() && (flag != Flag::Var || op == Op::MarkUninitialized),
        (Hole::Flags, Imm::Verbatim(text)) => text.as_str().starts_with('['),
        (Hole::Word, Imm::Flag(flag)) => !flag.has_brackets(),
        (Hole::Word, Imm::Verbatim(text)) => text.as_str().starts_with(char::is_alphabetic),
        (Hole::Counts, Imm::Verbatim(text)) => text.as_str().starts_with('!'),
        (Hole::Explicit, Imm::Verbatim(text)) => text == EXPLICIT_MARK,
        (Hole::Signature, Imm::Signature(signature)) => !signature.is_empty(),
        (Hole::Take, Imm::Flag(Flag::Take))
        | (Hole::Type, Imm::Type(_))
        | (Hole::Formal | Hole::SigilFormal, Imm::Formal(_))
        | (Hole::Int | Hole::Integer | Hole::Object, Imm::Int(_) | Imm::BigInt(_))
        | (Hole::Float, Imm::Float(_) | Imm::WideFloat(_))
        | (Hole::String, Imm::Str(_))
        | (Hole::Block, Imm::Block(_))
        | (Hole::Field | Hole::Case, Imm::Decl(_))
        | (Hole::Method | Hole::Selector, Imm::Method(_))
        | (Hole::Function | Hole::Original, Imm::Function(_))
        | (Hole::Global, Imm::Global(_))
        | (Hole::Subs, Imm::Subs(_))
        | (Hole::Ownership, Imm::Ownership(_))
        | (Hole::Parameters, Imm::Parameter(_))
        | (Hole::Results, Imm::Result(_)) => true,
        _ => false,
    }
}

impl Printer<'_> {
    /// The opcode and what follows it, up to the location.
    pub(super) fn instruction(&mut self, body: &Body, inst: InstId) {
        let (op, imms) = (body.op(inst), SmallVec::new());
        let mut parts = Parts { body, inst, operands: body.operands(inst), imms, callee: None, successors: 0 };
        body.imms(inst).iter().rev().for_each(|&imm| parts.imms.push(imm));
        self.put_all([op.name(), " "]);
        self.pieces(op.syntax(), &mut parts);
        if !parts.imms.is_empty()
            && let Some(Imm::Ownership(forwarded)) = parts.take(Hole::Ownership)
        {
            self.put_all([", forwarding: @", forwarded.name()]);
        }
    }

    fn pieces(&mut self, pieces: &[Piece], parts: &mut Parts<'_>) {
        for piece in pieces {
            match piece {
                Piece::Text(text, _) => self.put(text),
                Piece::Hole(hole) => {
                    if self.hole(*hole, parts).is_none() {
                        self.put(MISSING);
                    }
                }
                Piece::Group { pieces, repeats } => {
                    let mut is_allowed = true;
                    while is_allowed && parts.fills(pieces) {
                        self.pieces(pieces, parts);
                        is_allowed = *repeats;
                    }
                }
            }
        }
    }

    fn hole(&mut self, hole: Hole, parts: &mut Parts<'_>) -> Option<()> {
        let body = parts.body;
        match hole {
            Hole::Typed => self.typed_value(body, parts.operand()?),
            Hole::Annotated => self.annotated_value(body, parts.operand()?),
            Hole::Bare => {
                parts.callee = parts.operand();
                self.value_name(body, parts.callee?);
            }
            Hole::TypedList => self.values(body, parts.operands(usize::MAX), Self::typed_value),
            Hole::BareList => self.values(body, parts.operands(usize::MAX), Self::value_name),
            Hole::ResultType => self.sil_type(parts.result()?),
            Hole::AllocatedType => self.sil_type(SilType::object(parts.result()?.ty)),
            Hole::CalleeType => self.sil_type(body.ty(parts.callee?)),
            Hole::Flags | Hole::Take => {
                while let Some(imm) = parts.take(hole) {
                    self.attribute(body.op(parts.inst), imm);
                }
            }
            Hole::Subs => parts.take(hole).into_iter().for_each(|subs| self.immediate(subs)),
            Hole::Counts => {
                while let Some(count) = parts.take(hole) {
                    self.put(" ");
                    self.immediate(count);
                }
            }
            Hole::Parameters | Hole::Results => {
                self.put(if hole == Hole::Parameters { "[parameters" } else { "[results" });
                std::iter::from_fn(|| parts.take(hole)).for_each(|index| self.immediate(index));
                self.put("]");
            }
            Hole::Source | Hole::Arguments | Hole::Explicit | Hole::Tuple | Hole::Yielded | Hole::Object => {
                self.irregular_hole(hole, parts)?;
            }
            Hole::Variable => self.variable(parts),
            Hole::KeyPath => self.key_path(parts),
            _ => self.single_immediate(hole, parts.take(hole)?, parts),
        }
        Some(())
    }

    fn single_immediate(&mut self, hole: Hole, imm: Imm, parts: &Parts<'_>) {
        match (hole, imm) {
            (Hole::Case, Imm::Decl(decl)) => self.member(DeclRef { decl, entry: Entry::Case }),
            // swiftc keeps the names of a witness's generic parameters, which sil-opt drops.
            (Hole::Original, Imm::Function(function)) if self.module.text.is_dump => self.declared_function(function),
            (Hole::Original, Imm::Function(function)) => {
                self.put_all(["@", self.module[function].name.as_str(), " : "]);
                self.sil_type(crate::types::SilType::object(self.types.canonical(self.module[function].ty)));
            }
            (Hole::Signature, Imm::Signature(signature))
                if !self.module.text.is_dump && parts.body.function_imm(parts.inst).is_some() =>
            {
                self.immediate(Imm::Signature(self.types.canonical_signature(signature)));
            }
            (Hole::Method, Imm::Method(method)) => {
                self.member(method);
                let written =
                    parts.imms.iter().find_map(|imm| if let Imm::MethodType(ty) = *imm { Some(ty) } else { None });
                if let Some(ty) = written.or_else(|| crate::sil::members::formal_type(self.types, method)) {
                    self.put(" : ");
                    self.ty(ty);
                }
            }
            _ => {
                self.put_if(hole == Hole::SigilFormal, "$");
                self.immediate(imm);
            }
        }
    }

    fn irregular_hole(&mut self, hole: Hole, parts: &mut Parts<'_>) -> Option<()> {
        let body = parts.body;
        match hole {
            Hole::Source if parts.imms.iter().filter(|imm| matches!(imm, Imm::Formal(_))).count() > 1 => {
                self.immediate(parts.take(Hole::Formal)?);
                self.put(" in ");
            }
            Hole::Arguments => {
                let arguments = parts.operands(body.branch_operand_range(parts.inst, parts.successors).len());
                parts.successors += 1;
                self.enclosed(!arguments.is_empty(), body, arguments, Self::typed_value);
            }
            Hole::Explicit if parts.take(hole).is_some() || self.module.stage == Stage::Lowered => {
                self.put(" as ");
                self.sil_type(parts.result()?);
            }
            Hole::Tuple
                if self
                    .types
                    .as_tuple(parts.result()?.ty)
                    .is_some_and(|all| all.iter().any(|it| !it.label.is_empty())) =>
            {
                self.sil_type(parts.result()?);
                self.put(" ");
                self.enclosed(true, body, parts.operands, Self::value_name);
            }
            Hole::Tuple => self.enclosed(true, body, parts.operands, Self::typed_value),
            Hole::Yielded => self.enclosed(parts.operands.len() != 1, body, parts.operands, Self::typed_value),
            // The immediate counts the stored properties, if tail elements follow them.
            Hole::Object => {
                let stored = if let Some(Imm::Int(count)) = parts.take(hole) { count as usize } else { usize::MAX };
                self.values(body, parts.operands(stored), Self::typed_value);
                if !parts.operands.is_empty() {
                    self.put(if stored > 0 { ", [tail_elems] " } else { "[tail_elems] " });
                    self.values(body, parts.operands, Self::typed_value);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn values(&mut self, body: &Body, values: &[ValueId], print: impl Fn(&mut Self, &Body, ValueId)) {
        for (index, &value) in values.iter().enumerate() {
            self.put_if(index > 0, ", ");
            print(self, body, value);
        }
    }

    pub(super) fn enclosed(
        &mut self,
        has_parentheses: bool,
        body: &Body,
        values: &[ValueId],
        print: fn(&mut Self, &Body, ValueId),
    ) {
        self.put_if(has_parentheses, "(");
        self.values(body, values, print);
        self.put_if(has_parentheses, ")");
    }

    fn attribute(&mut self, op: Op, imm: Imm) {
        let is_spelled_out =
            self.module.text.spells_out_init && !matches!(op, Op::Store | Op::Assign | Op::BeginAccess);
        match imm {
            Imm::Flag(Flag::Init) if is_spelled_out => self.put("[initialization] "),
            Imm::Flag(flag) => self.put_all(["[", flag.name(), "] "]),
            _ => {
                self.immediate(imm);
                self.put(" ");
            }
        }
    }

    /// `Let` or `Var`, the name, and clauses that start with a comma. One that starts with `(` says where the
    /// variable was declared.
    fn variable(&mut self, parts: &mut Parts<'_>) {
        let imms = std::mem::take(&mut parts.imms);
        let name = imms.iter().find_map(|imm| if let Imm::Str(name) = *imm { Some(name) } else { None });
        if let Some(name) = name {
            let place = imms
                .iter()
                .find_map(|imm| if let Imm::Verbatim(text) = imm { text.as_str().strip_prefix('(') } else { None });
            let place = place.filter(|_| self.options.debug_info);
            let is_variable = imms.contains(&Imm::Flag(Flag::Var));
            self.put_all([
                if is_variable { ", var, " } else { ", let, " },
                if place.is_some() { "(name " } else { "name " },
            ]);
            self.quoted(name.as_str());
            self.put(place.unwrap_or_default());
        }
        for &imm in imms.iter().rev() {
            match imm {
                Imm::Verbatim(clause) if clause.as_str().starts_with([',', ':']) => self.put(clause.as_str()),
                Imm::Int(position) => self.put(&format!(", argno {position}")),
                Imm::Type(_) => self.immediate(imm),
                _ => {}
            }
        }
    }

    /// The pattern is mixed text. The substitutions and the operands follow it.
    fn key_path(&mut self, parts: &mut Parts<'_>) {
        let subs = parts.imms.first().copied().filter(|last| matches!(last, Imm::Subs(_)));
        let imms = parts.body.imms(parts.inst);
        self.mixed(&imms[..imms.len() - usize::from(subs.is_some())]);
        if let Some(subs) = subs {
            self.put(" ");
            self.immediate(subs);
        }
        if !parts.operands.is_empty() {
            self.put(" ");
            self.enclosed(true, parts.body, parts.operands, Self::value_name);
        }
    }
}
