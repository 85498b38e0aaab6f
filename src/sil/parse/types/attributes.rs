//! The attributes and keywords that come before a type.

use super::Level;
use crate::base::Symbol;
use crate::sil::parse::Parser;
use crate::sil::parse::cursor::Parsed;
use crate::types::{
    Coroutine, Differentiability, MetatypeRepr, ParamConvention, ParamOwnership, ReferenceKind, Representation,
    ResultConvention, TypeId, TypeKind,
};

/// Both those of the type itself and those that say how a value of it is passed, since the two are mixed.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub(super) metatype: Option<MetatypeRepr>,
    pub(super) representation: Representation,
    pub(super) callee: Option<ParamConvention>,
    pub(super) coroutine: Coroutine,
    pub(super) differentiability: Differentiability,
    pub(super) is_noescape: bool,
    /// One of them is only ever on a lowered function type.
    pub(super) is_lowered: bool,
    /// Attributes of a function type that we only carry.
    pub(super) carried: Vec<String>,
    pub(super) passing: Passing,
}

#[derive(Clone, Default)]
pub(super) struct Passing {
    pub(super) parameter: Option<ParamConvention>,
    pub(super) result: Option<ResultConvention>,
    pub(super) ownership: ParamOwnership,
    pub(super) is_yield: bool,
    pub(super) is_error: bool,
    pub(super) is_escaping: bool,
    pub(super) is_autoclosure: bool,
    pub(super) no_derivative: bool,
    pub(super) carried: Vec<String>,
}

/// Attributes that make a type of their own out of the one that follows.
const PREFIXES: [&str; 7] =
    ["@sil_weak", "@sil_unowned", "@sil_unmanaged", "@block_storage", "@moveOnly", "@box", "repeat"];
const ARCHETYPES: [&str; 4] = ["@opened", "@dynamic_self", "@_opaqueReturnTypeOf", "@pack_element"];
const CARRIED_SPECIFIERS: [&str; 5] = ["isolated ", "sending ", "_const ", "transferring ", "nonisolated(nonsending) "];

impl Parser<'_> {
    pub(super) fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            if self.cursor.peek() != b'@' {
                if self.specifier(&mut attributes.passing) {
                    continue;
                }
                return Ok(attributes);
            }
            if PREFIXES.iter().chain(&ARCHETYPES).chain(&["@substituted"]).any(|it| self.cursor.is_at(it)) {
                return Ok(attributes);
            }
            self.attribute(&mut attributes)?;
        }
    }

    fn specifier(&mut self, passing: &mut Passing) -> bool {
        let word = self.cursor.peek_word();
        passing.ownership = match word {
            "inout" => ParamOwnership::Inout,
            "__owned" | "consuming" => ParamOwnership::Owned,
            "__shared" | "borrowing" => ParamOwnership::Shared,
            _ => {
                let carried = CARRIED_SPECIFIERS.iter().find(|it| self.cursor.eat_text(it));
                passing.carried.extend(carried.map(|it| it.trim_end().to_owned()));
                return carried.is_some();
            }
        };
        self.cursor.eat_text(word)
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        let start = self.cursor.at;
        let name = self.cursor.sigil_name(b'@', "an attribute")?;
        match name {
            "thin" => attributes.metatype = Some(MetatypeRepr::Thin),
            "thick" => attributes.metatype = Some(MetatypeRepr::Thick),
            "objc_metatype" => attributes.metatype = Some(MetatypeRepr::ObjC),
            "convention" => attributes.representation = self.convention()?,
            "differentiable" => attributes.differentiability = self.differentiability()?,
            "noescape" => attributes.is_noescape = true,
            "callee_guaranteed" => attributes.callee = Some(ParamConvention::Guaranteed),
            "callee_owned" => attributes.callee = Some(ParamConvention::Owned),
            "callee_unowned" => attributes.callee = Some(ParamConvention::Unowned),
            "yield_once" => attributes.coroutine = Coroutine::YieldOnce,
            "yield_once_2" => attributes.coroutine = Coroutine::YieldOnce2,
            "yield_many" => attributes.coroutine = Coroutine::YieldMany,
            _ if attributes.passing.set(name) => {}
            _ => {
                // The parentheses of `@async(Int) -> ()` are not the attribute's.
                if self.cursor.touches(b'(') && !matches!(name, "async" | "Sendable" | "pseudogeneric") {
                    self.cursor.bracketed(b'(', b')')?;
                }
                let is_passing = name.starts_with("sil_") || name.starts_with("_lifetime") || name == "_addressable";
                let carried = if is_passing { &mut attributes.passing.carried } else { &mut attributes.carried };
                carried.push(self.cursor.since(start).to_owned());
            }
        }
        attributes.is_lowered |= attributes.callee.is_some();
        Ok(())
    }

    fn convention(&mut self) -> Parsed<Representation> {
        let opening = self.cursor;
        self.cursor.expect(b'(')?;
        let representation = match self.cursor.word("a calling convention")? {
            "thick" | "swift" => Representation::Thick,
            "thin" => Representation::Thin,
            "method" => Representation::Method,
            "c" => Representation::C,
            "block" => Representation::Block,
            "witness_method" if self.cursor.eat(b':') => Representation::WitnessMethod(self.protocol()?),
            other => Representation::Other(Symbol::new(other)),
        };
        // A C type may follow, which says nothing that the parameters do not.
        self.cursor = opening;
        self.cursor.bracketed(b'(', b')').map(|_| representation)
    }

    fn differentiability(&mut self) -> Parsed<Differentiability> {
        use Differentiability::{Forward, Linear, Normal, Reverse};
        let kinds = [("(reverse)", Reverse), ("(_forward)", Forward), ("(_linear)", Linear), ("(linear)", Linear)];
        Ok(kinds.into_iter().find(|(text, _)| self.cursor.eat_text(text)).map_or(Normal, |(_, kind)| kind))
    }

    /// A type such as `@sil_weak T`, if one comes next.
    pub(super) fn prefixed_type(&mut self, level: Level) -> Parsed<Option<TypeId>> {
        let Some(&prefix) = PREFIXES.iter().find(|it| self.cursor.eat_text(it)) else { return Ok(None) };
        let inner = self.ty(level)?;
        let reference = |kind| TypeKind::Reference { kind, referent: inner };
        Ok(Some(self.types.intern(match prefix {
            "@sil_weak" => reference(ReferenceKind::Weak),
            "@sil_unowned" => reference(ReferenceKind::Unowned),
            "@sil_unmanaged" => reference(ReferenceKind::Unmanaged),
            _ => TypeKind::Wrapped { prefix: Symbol::new(prefix), inner },
        })))
    }

    /// A type that stands for one that is known only at run time, or elsewhere.
    pub(super) fn archetype(&mut self) -> Parsed<TypeId> {
        let start = self.cursor.at;
        let kind = match self.cursor.sigil_name(b'@', "a type")? {
            "opened" => self.opened()?,
            "dynamic_self" => TypeKind::DynamicSelf(self.type_path()?),
            "pack_element" => {
                self.cursor.bracketed(b'(', b')')?;
                TypeKind::Wrapped { prefix: Symbol::new(self.cursor.since(start)), inner: self.type_path()? }
            }
            "_opaqueReturnTypeOf" => {
                self.cursor.bracketed(b'(', b')')?;
                self.cursor.identifier("'__'")?;
                let name = Symbol::new(self.cursor.since(start));
                let args = self.generic_arguments(Level::Canonical)?;
                TypeKind::External { parent: None, name, args: self.types.subs(&args) }
            }
            _ => return Err(self.cursor.fault(start, "this attribute cannot come here")),
        };
        Ok(self.types.intern(kind))
    }

    /// `("id", any P) Self`, or before Swift 5.8, `("id") P`.
    fn opened(&mut self) -> Parsed<TypeKind> {
        self.cursor.expect(b'(')?;
        let id = if self.cursor.peek() == b'"' { self.cursor.string()? } else { self.cursor.number_text()?.into() };
        let constraint = if self.cursor.eat(b',') {
            let constraint = self.ty(Level::Canonical)?;
            self.cursor.expect(b')')?;
            self.cursor.identifier("'Self'").map(|_| constraint)?
        } else {
            self.cursor.expect(b')')?;
            let (start, first) = (self.cursor.at, self.type_path()?);
            if self.cursor.peek() == b'&' { self.composition(start, first, Level::Canonical)? } else { first }
        };
        Ok(TypeKind::Opened { id: Symbol::new(&id), existential: self.as_existential(constraint) })
    }
}

impl Passing {
    /// Records the attribute, if it is one that says how a value is passed.
    fn set(&mut self, name: &str) -> bool {
        use {ParamConvention as Param, ResultConvention as Result};
        match name {
            "owned" => (self.parameter, self.result) = (Some(Param::Owned), Some(Result::Owned)),
            "unowned" => {}
            "guaranteed" => self.parameter = Some(Param::Guaranteed),
            "in" | "in_constant" | "in_cxx" | "pack_owned" => self.parameter = Some(Param::In),
            "in_guaranteed" | "pack_guaranteed" => self.parameter = Some(Param::InGuaranteed),
            "inout" | "pack_inout" => self.parameter = Some(Param::Inout),
            "inout_aliasable" => self.parameter = Some(Param::InoutAliasable),
            "out" | "pack_out" => self.result = Some(Result::Indirect),
            "autoreleased" => self.result = Some(Result::Autoreleased),
            "unowned_inner_pointer" => self.result = Some(Result::UnownedInnerPointer),
            "error" => (self.is_error, self.result) = (true, Some(Result::Owned)),
            "error_indirect" => (self.is_error, self.result) = (true, Some(Result::Indirect)),
            "error_unowned" => self.is_error = true,
            "yields" => self.is_yield = true,
            "escaping" => self.is_escaping = true,
            "autoclosure" => self.is_autoclosure = true,
            "noDerivative" => self.no_derivative = true,
            "guaranteed_address" => {}
            _ => return false,
        }
        if name.starts_with("pack_") || name.starts_with("in_c") || name == "guaranteed_address" {
            self.carried.push(format!("@{name}"));
        }
        true
    }
}
