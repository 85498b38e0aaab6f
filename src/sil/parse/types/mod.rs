//! Reads types straight into interned ones.
//!
//! Invariant: in a compiler's dump, each type prints exactly as it was written.

mod attributes;
mod functions;
mod generics;
mod names;

use self::attributes::Attributes;
use self::functions::Element;
pub(super) use self::names::LOCAL_CONTEXTS;
use super::Parser;
use super::cursor::{Cursor, Parsed, Reader};
use super::glossary::Site;
use crate::base::Symbol;
use crate::base::limits::NESTING_DEPTH;
use crate::types::{
    BoxField, Contents, GenericParam, Known, MetatypeRepr, PACK, ParamConvention, Representation, SignatureId, SilType,
    SubsId, Sugar, TupleElement, TypeId, TypeKind, TypePrinter, TypeStyle, Types,
};

/// Whether function types have conventions, and whether sugar is kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Level {
    Lowered,
    /// A generic argument inside a lowered type.
    Canonical,
    Formal,
}

#[derive(Default)]
pub(super) struct TypeState {
    /// The signature of the function or table that is being read.
    signature: Option<SignatureId>,
    /// The generic parameters that can be named here.
    parameters: Vec<GenericParam>,
    depth: usize,
}

impl Cursor<'_> {
    /// `$` or `$*`. Gives whether the type is an address.
    #[inline(always)]
    pub(super) fn type_sigil(&mut self) -> Parsed<bool> {
        if self.eat(b'$') { Ok(self.eat(b'*')) } else { Err(self.expected("a type, such as '$Int'")) }
    }
}

/// What reads whole types: the module's parser, or a body's.
pub(super) trait TypeReader<'a>: Reader<'a> {
    fn types(&self) -> &'a Types;

    fn whole_type(&mut self, site: Site) -> Parsed<TypeId>;

    /// `$T` or `$*T`.
    fn sil_type(&mut self) -> Parsed<SilType> {
        let is_address = self.cursor().type_sigil()?;
        Ok(SilType { ty: self.whole_type(Site::Value)?, is_address })
    }

    /// A type of the source language.
    fn formal_type(&mut self) -> Parsed<TypeId> {
        self.whole_type(Site::Formal)
    }

    /// `<A, B>`, if it comes next.
    fn substitutions(&mut self) -> Parsed<SubsId> {
        if !self.cursor().eat(b'<') {
            return Ok(SubsId::EMPTY);
        }
        Ok(self.types().subs(&self.list_until(b'>', Self::formal_type)?))
    }
}

impl<'a> TypeReader<'a> for Parser<'a> {
    fn types(&self) -> &'a Types {
        self.types
    }

    fn whole_type(&mut self, site: Site) -> Parsed<TypeId> {
        let (start, rest, scope) = (self.cursor.at, self.cursor.rest(), self.generic_scope());
        if let Some(ty) = self.glossary.recall_type(&mut self.cursor, site, scope) {
            return Ok(ty);
        }
        let mut ty = self.ty(if site == Site::Formal { Level::Formal } else { Level::Lowered })?;
        if self.glossary.is_dump {
            ty = self.as_written(ty, start, site);
        }
        self.glossary.add_type(rest, self.cursor.previous_end - start, site, scope, ty);
        Ok(ty)
    }
}

impl Parser<'_> {
    /// Makes the parameters of `signature` the ones that types can name.
    pub(super) fn enter_generic_scope(&mut self, signature: SignatureId) {
        self.type_state.signature = Some(signature);
        self.type_state.parameters.clone_from(&self.types.signature(signature).params);
    }

    pub(super) fn generic_scope(&self) -> SignatureId {
        self.type_state.signature.unwrap_or(SignatureId::EMPTY)
    }

    /// The type in a function's declaration, whose generic parameters have names.
    pub(super) fn declared_function_type(&mut self) -> Parsed<TypeId> {
        let start = self.cursor.at;
        self.cursor.expect(b'$')?;
        let ty = self.whole_type(Site::FunctionHeader)?;
        let function =
            self.types.as_sil_function(ty).ok_or_else(|| self.cursor.fault(start, "expected a function type"))?;
        let is_implicitly_thin =
            function.representation == Representation::Thick && function.callee == ParamConvention::Unowned;
        Ok(if is_implicitly_thin {
            self.types.edit_sil_function(ty, |it| it.representation = Representation::Thin)
        } else {
            ty
        })
    }

    /// Keeps the spelling of a type that would print otherwise, as an alias or the syntax of Swift 5 would.
    fn as_written(&self, ty: TypeId, start: usize, site: Site) -> TypeId {
        let mut printed = String::new();
        let style = TypeStyle::Sil { module: Some(self.module_decl) };
        let mut printer = TypePrinter::new(self.types, &mut printed, style, self.generic_scope());
        if site == Site::FunctionHeader {
            printer.declared_function_type(ty)
        } else {
            printer.ty(ty)
        }
        if printed.trim_start_matches('$') == self.cursor.since(start) { ty } else { self.spelled(ty, start) }
    }

    fn spelled(&self, underlying: TypeId, start: usize) -> TypeId {
        let form = Sugar::Spelled(self.cursor.one_line(start));
        self.types.intern(TypeKind::Sugar { form, underlying })
    }

    /// Counts one level of nesting around `read`.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.type_state.depth >= NESTING_DEPTH {
            return Err(self.too_deep());
        }
        self.type_state.depth += 1;
        let result = read(self);
        self.type_state.depth -= 1;
        result
    }

    fn too_deep(&self) -> Box<super::cursor::Fault> {
        self.cursor.fault(self.cursor.at, format!("this type nests more than {NESTING_DEPTH} levels deep"))
    }

    fn ty(&mut self, level: Level) -> Parsed<TypeId> {
        let (start, attributes) = (self.cursor.at, self.attributes()?);
        self.attributed_type(start, &attributes, level)
    }

    fn attributed_type(&mut self, start: usize, attributes: &Attributes, level: Level) -> Parsed<TypeId> {
        let level = if attributes.is_lowered { Level::Lowered } else { level };
        let ty = self.nested(|parser| match parser.cursor.peek() {
            b'<' | b'{' => parser.generic_type(attributes, level),
            b'@' if parser.cursor.is_at("@substituted") => parser.generic_type(attributes, level),
            b'(' => {
                let opening = parser.cursor.at;
                let elements = parser.elements(level)?;
                parser.after_parentheses((start, opening), elements, attributes, level)
            }
            _ => parser.unparenthesized_type(level),
        })?;
        Ok(self.with_representation(ty, attributes.metatype))
    }

    /// A function type, or a tuple with its suffixes. `starts` is where the attributes and the parentheses began.
    fn after_parentheses(
        &mut self,
        starts: (usize, usize),
        elements: Vec<Element>,
        attributes: &Attributes,
        level: Level,
    ) -> Parsed<TypeId> {
        if self.is_at_arrow() {
            return self.function_type(starts.0, elements, attributes, level);
        }
        let ty = match elements.as_slice() {
            [only]
                if only.label.is_empty()
                    && !["(_ :", "(_:"].iter().any(|it| self.cursor.since(starts.1).starts_with(it))
                    && !self.types.is_pack_expansion(only.ty) =>
            {
                only.ty
            }
            _ => self.types.intern(TypeKind::Tuple(
                elements.iter().map(|it| TupleElement { label: it.label, ty: it.ty }).collect(),
            )),
        };
        let is_boxed = self.cursor.since(starts.1 + 1).trim_start().starts_with("any ");
        self.suffixes(ty, is_boxed, level)
    }

    fn unparenthesized_type(&mut self, level: Level) -> Parsed<TypeId> {
        if let Some(ty) = self.prefixed_type(level)? {
            return Ok(ty);
        }
        let start = self.cursor.at;
        if self.cursor.eat_text("any") {
            let constraint = self.ty(level)?;
            return Ok(self.as_existential(constraint));
        }
        let first = self.primary_type(level)?;
        let first = self.suffixes(first, false, level)?;
        if self.cursor.peek() == b'&' { self.composition(start, first, level) } else { Ok(first) }
    }

    fn primary_type(&mut self, level: Level) -> Parsed<TypeId> {
        let argument_level = if level == Level::Formal { level } else { Level::Canonical };
        if self.cursor.eat(b'[') {
            let first = self.ty(argument_level)?;
            let second = if self.cursor.eat(b':') { Some(self.ty(argument_level)?) } else { None };
            self.cursor.expect(b']')?;
            return Ok(match second {
                Some(value) => self.shorthand(Known::Dictionary, &[first, value], level),
                None => self.shorthand(Known::Array, &[first], level),
            });
        }
        if self.cursor.eat_text("Pack{") {
            let inner = self.list_until(b'}', |parser| parser.ty(level)).map(|elements| self.types.tuple(elements))?;
            return Ok(self.types.intern(TypeKind::Wrapped { prefix: Symbol::new(PACK), inner }));
        }
        if self.cursor.peek() == b'@' { self.archetype() } else { self.named_type(level) }
    }

    fn shorthand(&mut self, known: Known, args: &[TypeId], level: Level) -> TypeId {
        let Some(decl) = self.types.known(known) else { return self.resolve(None, &format!("{known:?}"), args) };
        let underlying = self.types.nominal(decl, args);
        if level == Level::Formal {
            self.types.intern(TypeKind::Sugar { form: Sugar::Shorthand, underlying })
        } else {
            underlying
        }
    }

    /// `is_boxed` says that the type was written `(any P)`, whose `.Type` is not an existential metatype.
    fn suffixes(&mut self, mut ty: TypeId, mut is_boxed: bool, level: Level) -> Parsed<TypeId> {
        while self.types.depth(ty) < NESTING_DEPTH {
            let repr = MetatypeRepr::Formal;
            ty = if self.cursor.touches(b'?') || self.cursor.touches(b'!') {
                self.cursor.advance(1);
                self.shorthand(Known::Optional, &[ty], level)
            } else if self.cursor.peek() != b'.' || self.cursor.is_at("...") {
                return Ok(ty);
            } else if self.cursor.eat_text(".Protocol") {
                self.types.metatype(self.as_existential(ty), repr)
            } else if self.cursor.eat_text(".Type") {
                let is_existential =
                    matches!(self.types.kind(ty), TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. });
                self.types.intern(match is_existential && !is_boxed {
                    true => TypeKind::ExistentialMetatype { instance: ty, repr },
                    false => TypeKind::Metatype { instance: ty, repr },
                })
            } else {
                self.member_type(ty, level)?
            };
            is_boxed = false;
        }
        Err(self.too_deep())
    }

    fn with_representation(&self, ty: TypeId, repr: Option<MetatypeRepr>) -> TypeId {
        match (repr, self.types.kind(ty)) {
            (Some(repr), &TypeKind::Metatype { instance, .. }) => self.types.metatype(instance, repr),
            (Some(repr), &TypeKind::ExistentialMetatype { instance, .. }) => {
                self.types.intern(TypeKind::ExistentialMetatype { instance, repr })
            }
            _ => ty,
        }
    }

    fn box_fields(&mut self) -> Parsed<Box<[BoxField]>> {
        self.cursor.expect(b'{')?;
        let fields = self.list_until(b'}', |parser| {
            let is_mutable = parser.cursor.eat_text("var");
            if !is_mutable && !parser.cursor.eat_text("let") {
                return Err(parser.cursor.expected("'var' or 'let'"));
            }
            Ok(BoxField { is_mutable, ty: parser.ty(Level::Lowered)? })
        })?;
        Ok(fields.into())
    }
}

/// Whether two types are sure to be different. An undeclared one may be an alias for anything.
pub(super) fn differs(types: &Types, left: TypeId, right: TypeId, signature: SignatureId) -> bool {
    let is_doubtful = |ty| types.has(ty, Contents::ERROR.and(Contents::UNDECLARED).and(Contents::OPAQUE));
    let reduced = |ty| {
        let own = types.as_sil_function(ty).map(|function| function.signature).filter(|own| !own.is_empty());
        (
            own.map(|own| types.canonical_signature(own)),
            types.canonical(types.reduce(types.body_type(ty), own.unwrap_or(signature))),
        )
    };
    !types.same(left, right) && !is_doubtful(left) && !is_doubtful(right) && reduced(left) != reduced(right)
}
