//! Types as text, in Swift's syntax for diagnostics and in SIL's for modules.
//!
//! Invariant: the SIL parser reads what the SIL style prints back as the same type.

mod functions;
mod signatures;

use std::fmt::Write;

use super::{
    BoxField, DeclId, DeclKind, Existential, Known, MetatypeRepr, ReferenceKind, SignatureId, SilType, Sugar, TypeId,
    TypeKind, Types,
};
use crate::base::Symbol;

/// The prefix of a `TypeKind::Wrapped` that stands for `Pack{...}`, around a tuple of the elements.
pub(crate) const PACK: &str = "Pack";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TypeStyle {
    /// As a programmer would write it: `[Int?]`.
    Source,
    /// `Array<Optional<Int>>`, unless it was read with sugar. Library types that `module` shadows are qualified.
    Sil { module: Option<DeclId> },
}

pub(crate) struct TypePrinter<'a> {
    types: &'a Types,
    out: &'a mut String,
    style: TypeStyle,
    /// Names the generic parameters.
    scope: SignatureId,
}

impl Types {
    /// A type as a diagnostic shows it, with generic parameters named as in `signature`.
    pub(crate) fn display(&self, ty: TypeId, signature: SignatureId) -> String {
        if self.excess(ty).is_some() {
            return "...".into();
        }
        let mut text = String::new();
        TypePrinter::new(self, &mut text, TypeStyle::Source, signature).ty(ty);
        text
    }

    /// `$T` or `$*T`.
    pub(crate) fn display_sil(&self, ty: SilType, signature: SignatureId) -> String {
        let mut text = String::new();
        TypePrinter::new(self, &mut text, TypeStyle::Sil { module: None }, signature).sil_type(ty);
        text
    }

    /// Whether it is `repeat T`, which stands for any number of a tuple's elements.
    pub(crate) fn is_pack_expansion(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Wrapped { prefix, .. } if *prefix == "repeat")
    }

    /// The type that a declaration is a member of, looking through an extension.
    pub(crate) fn enclosing_type_decl(&self, decl: DeclId) -> Option<DeclId> {
        let parent = self.decl(decl).parent.filter(|_| !self.decl(decl).modifiers.is_local)?;
        match self.decl(parent).kind {
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol => Some(parent),
            DeclKind::Extension => match self.kind(self.decl(parent).ty()) {
                TypeKind::Nominal { decl, .. } => Some(*decl),
                TypeKind::Existential(existential) => existential.protocols.first().copied(),
                _ => None,
            },
            _ => None,
        }
    }
}

impl<'a> TypePrinter<'a> {
    pub(crate) fn new(types: &'a Types, out: &'a mut String, style: TypeStyle, scope: SignatureId) -> Self {
        Self { types, out, style, scope }
    }

    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn put_display(&mut self, value: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{value}");
    }

    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index > 0 { separator } else { "" });
            print(self, item);
        }
    }

    /// Prints with the names of `signature`, if there is one.
    fn under(&mut self, signature: SignatureId, print: impl FnOnce(&mut Self)) {
        let outer = self.scope;
        self.scope = if signature.is_empty() { outer } else { signature };
        print(self);
        self.scope = outer;
    }

    pub(crate) fn sil_type(&mut self, ty: SilType) {
        self.put(if ty.is_address { "$*" } else { "$" });
        self.ty(ty.ty);
    }

    pub(crate) fn ty(&mut self, ty: TypeId) {
        match self.types.written_kind(ty) {
            TypeKind::Builtin(builtin) => self.put_display(format_args!("Builtin.{builtin}")),
            &TypeKind::Nominal { decl, args } => {
                if self.style != TypeStyle::Source || !self.shorthand(ty) {
                    self.nominal(decl, self.types.list(args));
                }
            }
            &TypeKind::External { parent, name, args } => {
                parent.inspect(|&parent| self.suffixed(parent, "."));
                self.put(name.as_str());
                self.arguments(self.types.list(args));
            }
            TypeKind::Tuple(elements) => {
                // Without a label, one element would read as a type in parentheses.
                let is_lone =
                    matches!(**elements, [only] if only.label.is_empty() && !self.types.is_pack_expansion(only.ty));
                self.put(if is_lone { "(_ : " } else { "(" });
                self.separated(elements, ", ", |this, element| {
                    if !element.label.is_empty() {
                        this.put_display(format_args!("{}: ", element.label));
                    }
                    this.ty(element.ty);
                });
                self.put(")");
            }
            TypeKind::Function(function) => self.formal_function(function),
            TypeKind::SilFunction(function) => self.sil_function(function, false),
            &TypeKind::Param { depth, index } => self.parameter(depth, index),
            &TypeKind::Member { base, name } => {
                self.suffixed(base, ".");
                self.put(name.as_str());
            }
            &TypeKind::Metatype { instance, repr } => self.metatype(instance, repr),
            &TypeKind::ExistentialMetatype { instance, repr } => {
                self.put(representation_prefix(repr));
                self.put("any ");
                self.existential_metatype(instance);
            }
            TypeKind::Existential(existential) => {
                self.put(if existential.protocols.is_empty() { "" } else { "any " });
                self.composition(existential);
            }
            &TypeKind::Opened { id, existential } => self.opened(id, existential),
            &TypeKind::Opaque { decl, index, .. } => self.opaque(ty, decl, index),
            &TypeKind::DynamicSelf(_) if self.style == TypeStyle::Source => self.put("Self"),
            &TypeKind::DynamicSelf(class) => self.prefixed("@dynamic_self", class),
            TypeKind::Box { signature, fields, args } => self.box_type(*signature, fields, self.types.list(*args)),
            &TypeKind::Reference { kind, referent } => self.prefixed(kind.attribute(), referent),
            &TypeKind::Wrapped { prefix, inner } => self.wrapped(prefix, inner),
            TypeKind::Sugar { form: Sugar::Spelled(text), .. } => self.put(text.as_str()),
            &TypeKind::Sugar { form: Sugar::Shorthand, underlying } => {
                if !self.shorthand(underlying) {
                    self.ty(underlying);
                }
            }
            TypeKind::Variable(_) | TypeKind::Unknown => self.put("_"),
            TypeKind::Error => self.put("<<error type>>"),
        }
    }

    fn module(&self) -> Option<DeclId> {
        if let TypeStyle::Sil { module } = self.style { module } else { None }
    }

    /// `<A, B>`, or nothing for no arguments.
    pub(crate) fn arguments(&mut self, args: &[TypeId]) {
        if !args.is_empty() {
            self.put("<");
            self.separated(args, ", ", |this, &arg| this.ty(arg));
            self.put(">");
        }
    }

    fn prefixed(&mut self, prefix: &str, ty: TypeId) {
        self.put_display(format_args!("{prefix} "));
        self.ty(ty);
    }

    /// Prints a type and a suffix that binds tightly, with parentheses where the type needs them.
    fn suffixed(&mut self, ty: TypeId, suffix: &str) {
        let is_compound = match self.types.written_kind(ty) {
            TypeKind::Existential(existential) => !existential.protocols.is_empty(),
            TypeKind::Wrapped { prefix, .. } => *prefix != PACK,
            TypeKind::Function(_) | TypeKind::SilFunction(_) | TypeKind::ExistentialMetatype { .. } => true,
            &TypeKind::Param { depth, index } => self.parameter_name(depth, index).starts_with("each "),
            TypeKind::Sugar { form: Sugar::Spelled(text), .. } => {
                text.as_str().starts_with("any ")
                    || self.types.as_function(ty).is_some() && text.as_str().contains("->")
            }
            _ => false,
        };
        self.put(if is_compound { "(" } else { "" });
        self.ty(ty);
        self.put(if is_compound { ")" } else { "" });
        self.put(suffix);
    }

    /// Prints `T?`, `[T]` or `[K : V]`, and says whether the type was one of them.
    fn shorthand(&mut self, ty: TypeId) -> bool {
        if let Some(payload) = self.types.optional_payload(ty) {
            self.suffixed(payload, "?");
        } else if let Some(args) = self.types.as_known(ty, Known::Array).or(self.types.as_known(ty, Known::Dictionary))
        {
            self.put("[");
            self.separated(args, " : ", |this, &arg| this.ty(arg));
            self.put("]");
        } else {
            return false;
        }
        true
    }

    /// Each enclosing type takes its share of the arguments. With none, this prints a declaration's dotted path.
    pub(crate) fn nominal(&mut self, decl: DeclId, args: &[TypeId]) {
        let mut own = args;
        if let Some(parent) = self.types.enclosing_type_decl(decl) {
            let count = self.types.signature(self.types.decl(parent).signature()).params.len();
            let (outer, inner) = args.split_at(count.min(args.len()));
            self.nominal(parent, outer);
            self.put(".");
            own = inner;
        } else if let Some(module) = self.shadowed_in(decl) {
            self.put_display(format_args!("{}.", self.types.decl(module).name));
        }
        self.declared_name(decl);
        self.arguments(own);
    }

    /// The name that a type is declared under. SIL has no local types, so one is given a name that is unique.
    pub(crate) fn declared_name(&mut self, decl: DeclId) {
        self.put(self.types.decl(decl).name.as_str());
        if self.style != TypeStyle::Source && self.types.decl(decl).modifiers.is_local {
            self.put_display(format_args!("_local{}", decl.as_u32()));
        }
    }

    /// The module of a top-level type whose name means something else in the module that is being printed.
    fn shadowed_in(&self, decl: DeclId) -> Option<DeclId> {
        let (printed, declared) = (self.module()?, self.types.decl(decl));
        let module = declared.parent.filter(|&it| it != printed && self.types.decl(it).kind == DeclKind::Module)?;
        self.types.member_named(printed, declared.name).map(|_| module)
    }

    /// Empty for a parameter that has no name, or has that of an earlier one.
    fn parameter_name(&self, depth: u16, index: u16) -> &'static str {
        let signature = self.types.signature(self.scope);
        let Some(position) = signature.position(depth, index) else { return "" };
        let name = signature.params[position].name;
        let is_unspeakable = self.style != TypeStyle::Source && name.as_str().starts_with("some ");
        if is_unspeakable || signature.params[..position].iter().any(|earlier| earlier.name == name) {
            ""
        } else {
            name.as_str()
        }
    }

    fn parameter(&mut self, depth: u16, index: u16) {
        match self.parameter_name(depth, index) {
            "" => self.put_display(format_args!("τ_{depth}_{index}")),
            // A value parameter is declared as `let N : Int`.
            name => self.put(name.strip_prefix("let ").and_then(|rest| rest.split(' ').next()).unwrap_or(name)),
        }
    }

    fn metatype(&mut self, instance: TypeId, repr: MetatypeRepr) {
        self.put(representation_prefix(repr));
        if matches!(self.types.kind(instance), TypeKind::Existential(it) if it.protocols.is_empty()) {
            self.put("(any ");
            self.suffixed(instance, ").Type");
        } else {
            self.suffixed(instance, ".Type");
        }
    }

    /// What follows the `any` of an existential metatype.
    fn existential_metatype(&mut self, instance: TypeId) {
        match self.types.kind(instance) {
            TypeKind::Existential(it) => {
                let is_compound = it.protocols.len() + usize::from(it.superclass.is_some() || it.is_any_object) > 1;
                self.put(if is_compound { "(" } else { "" });
                self.composition(it);
                self.put(if is_compound { ")" } else { "" });
            }
            TypeKind::ExistentialMetatype { instance, .. } => self.existential_metatype(*instance),
            _ => self.ty(instance),
        }
        self.put(".Type");
    }

    fn composition(&mut self, existential: &Existential) {
        let start = self.out.len();
        let next = |this: &mut Self| this.put(if this.out.len() > start { " & " } else { "" });
        existential.superclass.inspect(|&class| self.ty(class));
        for &protocol in &existential.protocols {
            next(self);
            self.nominal(protocol, &[]);
        }
        self.arguments(&existential.constraints.iter().map(|&(_, ty)| ty).collect::<Vec<_>>());
        if existential.is_any_object {
            next(self);
            self.put("AnyObject");
        }
        self.put(if self.out.len() == start { "Any" } else { "" });
    }

    fn opened(&mut self, id: Symbol, existential: TypeId) {
        if self.style == TypeStyle::Source {
            return self.ty(existential);
        }
        // Newer compilers number them.
        let quote = if id.as_str().parse::<u32>().is_ok() { "" } else { "\"" };
        self.put_display(format_args!("@opened({quote}{id}{quote}, "));
        self.ty(existential);
        self.put(") Self");
    }

    /// SIL shows the type behind it.
    fn opaque(&mut self, ty: TypeId, decl: DeclId, index: u16) {
        let revealed = self.types.reveal(ty, false);
        if self.style != TypeStyle::Source && !self.types.has(revealed, super::Contents::OPAQUE) {
            return self.ty(revealed);
        }
        self.put("some ");
        let bound = self.types.decl(decl).opaque_bounds.get().and_then(|bounds| bounds.get(usize::from(index)));
        match bound.map(|&bound| (bound, self.types.kind(bound))) {
            Some((_, TypeKind::Existential(existential))) => self.composition(existential),
            Some((class, _)) => self.ty(class),
            None => self.put("Any"),
        }
    }

    fn wrapped(&mut self, prefix: Symbol, inner: TypeId) {
        match self.types.as_tuple(inner).filter(|_| prefix == PACK) {
            Some(elements) => {
                self.put("Pack{");
                self.separated(elements, ", ", |this, element| this.ty(element.ty));
                self.put("}");
            }
            None => self.prefixed(prefix.as_str(), inner),
        }
    }

    fn box_type(&mut self, signature: SignatureId, fields: &[BoxField], args: &[TypeId]) {
        let signature = self.anonymous(signature);
        self.signature_and_space(signature);
        self.under(signature, |this| {
            this.put("{");
            this.separated(fields, ",", |this, field| {
                this.prefixed(if field.is_mutable { " var" } else { " let" }, field.ty)
            });
            this.put(" }");
        });
        self.put(if args.is_empty() { "" } else { " " });
        self.arguments(args);
    }
}

fn representation_prefix(repr: MetatypeRepr) -> &'static str {
    match repr {
        MetatypeRepr::Formal => "",
        MetatypeRepr::Thin => "@thin ",
        MetatypeRepr::Thick => "@thick ",
        MetatypeRepr::ObjC => "@objc_metatype ",
    }
}

impl ReferenceKind {
    /// The modifier of a property, and a space.
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Weak => "weak ",
            Self::Unowned => "unowned ",
            Self::Unmanaged => "unowned(unsafe) ",
        }
    }

    fn attribute(self) -> &'static str {
        match self {
            Self::Weak => "@sil_weak",
            Self::Unowned => "@sil_unowned",
            Self::Unmanaged => "@sil_unmanaged",
        }
    }
}
