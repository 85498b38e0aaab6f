//! Generic signatures, and the scope that they give to the types under them.

use super::Level;
use crate::base::Symbol;
use crate::sil::parse::Parser;
use crate::sil::parse::cursor::Parsed;
use crate::types::{GenericParam, GenericSignature, Requirement, SignatureId, TypeId, TypeKind};

const LAYOUTS: [&str; 9] = [
    "_Trivial",
    "_TrivialAtMost",
    "_TrivialStride",
    "_Class",
    "_NativeClass",
    "_RefCountedObject",
    "_NativeRefCountedObject",
    "_BridgeObject",
    "_UnknownLayout",
];

/// The depth and index in a name such as `τ_0_1`.
pub(super) fn canonical_position(name: &str) -> Option<(u16, u16)> {
    let (depth, index) = name.strip_prefix("τ_")?.split_once('_')?;
    Some((depth.parse().ok()?, index.parse().ok()?))
}

impl Parser<'_> {
    /// Reads with the parameters of `signature` in scope, if there is one.
    pub(super) fn under<T>(&mut self, signature: SignatureId, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if signature.is_empty() {
            return read(self);
        }
        self.with_parameters(self.types.signature(signature).params.clone(), read)
    }

    fn with_parameters<T>(
        &mut self,
        parameters: Vec<GenericParam>,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.type_state.parameters, parameters);
        let result = read(self);
        self.type_state.parameters = outer;
        result
    }

    /// One list in angle brackets for each depth; the empty signature if none comes next.
    pub(in crate::sil::parse) fn generic_signature(&mut self) -> Parsed<SignatureId> {
        if self.cursor.peek() != b'<' {
            return Ok(SignatureId::EMPTY);
        }
        self.with_parameters(Vec::new(), |parser| {
            let mut requirements = Vec::new();
            while parser.cursor.eat(b'<') {
                parser.generic_parameters(&mut requirements)?;
                let mut has_more = parser.cursor.eat_text("where");
                while has_more {
                    parser.requirement(&mut requirements)?;
                    has_more = parser.cursor.eat(b',');
                }
                parser.cursor.expect(b'>')?;
            }
            let params = parser.type_state.parameters.clone();
            // A compiler has minimized it already, against protocols that it knew better than we do.
            Ok(match parser.glossary.is_dump {
                true => parser.types.intern_signature(GenericSignature { params, requirements }),
                false => parser.types.build_signature(params, requirements),
            })
        })
    }

    /// A constraint may name a later parameter, so the list is read twice.
    fn generic_parameters(&mut self, requirements: &mut Vec<Requirement>) -> Parsed<()> {
        let depth = self.type_state.parameters.last().map_or(0, |last| last.depth.saturating_add(1));
        let mut constraints = Vec::new();
        for index in 0..u16::MAX {
            let start = self.cursor.at;
            let param = self.generic_parameter(depth, index)?;
            if self
                .type_state
                .parameters
                .last()
                .is_some_and(|last| (last.depth, last.index) >= (param.depth, param.index))
            {
                return Err(self.cursor.fault(start, "this generic parameter is out of order"));
            }
            self.type_state.parameters.push(param);
            if self.cursor.eat(b':') {
                constraints.push((self.types.param(param.depth, param.index), self.cursor));
                self.skip_constraint()?;
            }
            if !self.cursor.eat(b',') {
                break;
            }
        }
        let end = self.cursor;
        for (subject, cursor) in constraints {
            self.cursor = cursor;
            self.constraint(subject, requirements)?;
        }
        self.cursor = end;
        Ok(())
    }

    fn skip_constraint(&mut self) -> Parsed<()> {
        while !matches!(self.cursor.peek(), b',' | b'>' | b'{' | 0) && !self.cursor.is_at("where") {
            match self.cursor.peek() {
                b'<' => _ = self.cursor.bracketed(b'<', b'>')?,
                b'(' => _ = self.cursor.bracketed(b'(', b')')?,
                _ => self.cursor.skip_token(),
            }
        }
        Ok(())
    }

    /// The name of a pack includes its `each`, and that of a value parameter its whole declaration.
    fn generic_parameter(&mut self, depth: u16, index: u16) -> Parsed<GenericParam> {
        let is_pack = self.cursor.eat_text("each ");
        let is_value = self.cursor.eat_text("let ");
        let written = self.cursor.identifier("a generic parameter")?;
        let position = canonical_position(written).filter(|&at| self.glossary.is_dump || at == (depth, index));
        let name = if is_value {
            self.cursor.expect(b':')?;
            Symbol::from(format!("let {written} : {}", self.cursor.identifier("a type")?))
        } else if is_pack {
            Symbol::from(format!("each {written}"))
        } else {
            position.map_or_else(|| Symbol::new(written), |_| Symbol::EMPTY)
        };
        let (depth, index) = position.unwrap_or((depth, index));
        Ok(GenericParam { depth, index, name })
    }

    fn requirement(&mut self, requirements: &mut Vec<Requirement>) -> Parsed<()> {
        self.cursor.eat_text("repeat");
        let subject = self.ty(Level::Canonical)?;
        if self.cursor.eat_text("==") {
            requirements.push(Requirement::SameType { subject, other: self.ty(Level::Canonical)? });
            return Ok(());
        }
        self.cursor.expect(b':')?;
        self.constraint(subject, requirements)
    }

    fn constraint(&mut self, subject: TypeId, requirements: &mut Vec<Requirement>) -> Parsed<()> {
        loop {
            let start = self.cursor.at;
            if self.cursor.eat(b'~') || LAYOUTS.contains(&self.cursor.peek_word()) {
                self.cursor.word("a protocol")?;
                if self.cursor.touches(b'(') {
                    self.cursor.bracketed(b'(', b')')?;
                }
                requirements.push(Requirement::Layout { subject, layout: Symbol::new(self.cursor.since(start)) });
            } else {
                self.cursor.eat_text("any");
                let bound = self.type_path()?;
                self.bound(subject, self.as_existential(bound), requirements);
            }
            if !self.cursor.eat(b'&') {
                return Ok(());
            }
        }
    }

    fn bound(&self, subject: TypeId, bound: TypeId, requirements: &mut Vec<Requirement>) {
        let TypeKind::Existential(existential) = self.types.kind(bound) else {
            return requirements.push(Requirement::Superclass { subject, class: bound });
        };
        // The shape of packs is constrained as `(repeat (each T, each U)) : Any`.
        let is_shape = self.types.as_tuple(subject).is_some();
        let layout = if is_shape { Some("Any") } else { existential.is_any_object.then_some("AnyObject") };
        requirements.extend(layout.map(|layout| Requirement::Layout { subject, layout: Symbol::new(layout) }));
        requirements.extend(existential.superclass.map(|class| Requirement::Superclass { subject, class }));
        requirements.extend(existential.protocols.iter().map(|&protocol| Requirement::Conforms { subject, protocol }));
        let same_type = |&(name, other)| Requirement::SameType { subject: self.types.member(subject, name), other };
        requirements.extend(existential.constraints.iter().map(same_type));
    }
}
