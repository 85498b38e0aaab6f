//! Questions about types and declarations that the checker asks often.

use std::cell::Cell;
use std::rc::Rc;

use super::Checker;

use super::solver::LiteralKind;
use crate::base::Symbol;
use crate::sema::tree::DeclRef;
use crate::syntax::ast;
use crate::types::{
    BuiltinType, ConformanceId, Contents, Decl, DeclId, DeclKind, Existential, Known, MetatypeRepr, TypeId, TypeKind,
    Types,
};

/// Resolves a type, with a numbered variable for each `_` and each generic argument that is left out.
pub(super) fn with_holes<T>(types: &Types, resolve: impl FnOnce(&dyn Fn() -> TypeId) -> T) -> T {
    let count = Cell::new(0);
    resolve(&|| types.intern(TypeKind::Variable(count.replace(count.get() + 1))))
}

impl Checker<'_> {
    pub(super) fn annotated_type(&self, written: &ast::TypeExpr) -> TypeId {
        with_holes(self.types, |holes| self.sema.resolve_type_with(written, self.context, Some(holes)))
    }

    pub(super) fn display(&self, ty: TypeId) -> String {
        self.types.display(ty, self.sema.generic_signature(self.context))
    }

    pub(super) fn library(&self, name: &'static str) -> Option<DeclId> {
        *self.sema.bodies.library.borrow_mut().entry(name).or_insert_with(|| self.sema.library_type(name))
    }

    pub(super) fn library_type(&self, name: &'static str, args: &[TypeId]) -> Option<TypeId> {
        Some(self.types.nominal(self.library(name)?, args))
    }

    pub(super) fn library_functions(&self, name: Symbol) -> Rc<[DeclId]> {
        let module = self.sema.module_named("Swift".into(), self.context);
        module.map(|module| self.sema.lookup_in_module(module, name, module)).unwrap_or_default().into()
    }

    fn library_name(&self, ty: TypeId) -> Option<&'static str> {
        let decl = self.types.decl(self.types.as_nominal(ty)?.0);
        let parent = self.types.decl(decl.parent?);
        (parent.kind == DeclKind::Module && parent.name == "Swift").then(|| decl.name.as_str())
    }

    pub(super) fn any(&self) -> TypeId {
        self.types.intern(TypeKind::Existential(Box::default()))
    }

    pub(super) fn metatype(&self, instance: TypeId) -> TypeId {
        self.types.metatype(instance, MetatypeRepr::Formal)
    }

    /// What a metatype, existential or not, is the type of.
    pub(super) fn instance_type(&self, ty: TypeId) -> Option<TypeId> {
        match *self.types.kind(ty) {
            TypeKind::Metatype { instance, .. } | TypeKind::ExistentialMetatype { instance, .. } => Some(instance),
            _ => None,
        }
    }

    pub(super) fn is_error(&self, ty: TypeId) -> bool {
        self.types.has(ty, Contents::ERROR)
    }

    pub(super) fn is_never(&self, ty: TypeId) -> bool {
        self.types.as_known(ty, Known::Never).is_some()
    }

    pub(super) fn is_any(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::Existential(existential) if **existential == Existential::default())
    }

    /// An existential or `AnyHashable`: it holds values of other types, and says nothing of which.
    pub(super) fn is_box(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. })
            || self.library_name(ty) == Some("AnyHashable")
    }

    pub(super) fn is_class(&self, ty: TypeId) -> bool {
        self.types.nominal_kind(ty) == Some(DeclKind::Class) || matches!(self.types.kind(ty), TypeKind::DynamicSelf(_))
    }

    pub(super) fn is_covariant_collection(&self, ty: TypeId) -> bool {
        matches!(self.library_name(ty), Some("Array" | "Dictionary" | "Set"))
    }

    pub(super) fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(
            self.library_name(ty),
            Some("UnsafePointer" | "UnsafeMutablePointer" | "UnsafeRawPointer" | "UnsafeMutableRawPointer")
        )
    }

    pub(super) fn is_constant_pointer(&self, ty: TypeId) -> bool {
        matches!(self.library_name(ty), Some("UnsafePointer" | "UnsafeRawPointer"))
    }

    /// Whether an argument of one pointer type may be passed for another.
    pub(super) fn pointer_converts(&self, from: TypeId, to: TypeId) -> bool {
        matches!(
            self.library_name(from).zip(self.library_name(to)),
            Some(
                ("UnsafeMutablePointer", "UnsafePointer" | "UnsafeMutableRawPointer" | "UnsafeRawPointer")
                    | ("UnsafePointer" | "UnsafeMutableRawPointer", "UnsafeRawPointer")
            )
        )
    }

    /// The type's ancestor that is the given class.
    pub(super) fn as_instance_of(&self, ty: TypeId, class: DeclId) -> Option<TypeId> {
        let start = match self.types.kind(ty) {
            TypeKind::Nominal { .. } => ty,
            TypeKind::DynamicSelf(class) => *class,
            TypeKind::Existential(_) => return self.as_instance_of(self.open_existential(ty), class),
            _ => self.types.superclass_bound(ty, self.sema.generic_signature(self.context))?,
        };
        self.types.class_chain(start).find(|&ancestor| self.types.as_nominal(ancestor).is_some_and(|it| it.0 == class))
    }

    pub(super) fn conforms_in(&self, ty: TypeId, protocol: DeclId, context: DeclId) -> bool {
        if self.is_error(ty) {
            return true;
        }
        if !self.types.is_concrete(ty) {
            return self.sema.conforms(ty, protocol, context);
        }
        let known = self.sema.bodies.conformances.borrow().get(&(ty, protocol)).copied();
        known.unwrap_or_else(|| {
            let conforms = self.sema.conforms(ty, protocol, context);
            self.sema.bodies.conformances.borrow_mut().insert((ty, protocol), conforms);
            conforms
        })
    }

    /// Whether only a value's own type, and no optional or existential around it, can conform.
    pub(super) fn excludes_wrappers(&self, protocol: DeclId) -> bool {
        self.types.find_conformance(self.types.optional(TypeId::VOID), protocol).is_none()
            && !self.conforms_in(TypeId::VOID, protocol, self.context)
            && !self.types.is_known(protocol, Known::Error)
    }

    /// Whether some type that conforms to the protocol can be written as such a literal.
    pub(super) fn has_literal_conformer(&self, protocol: DeclId, kind: LiteralKind) -> bool {
        let Some(literal) = self.literal_protocol(kind) else { return true };
        let search = || {
            let is_literal = |&id: &ConformanceId| self.types.conformance(id).protocol == literal;
            protocol == literal
                || !self.excludes_wrappers(protocol)
                || self.types.inherited_protocols(protocol).contains(&literal)
                || self.types.conformers(protocol).any(|it| self.types.conformances_of(it).iter().any(is_literal))
        };
        let known = self.sema.bodies.literal_conformers.borrow().get(&(protocol, kind)).copied();
        let found = known.unwrap_or_else(search);
        self.sema.bodies.literal_conformers.borrow_mut().insert((protocol, kind), found);
        found
    }

    pub(super) fn lacks_superclass(&self, ty: TypeId) -> bool {
        self.types.as_nominal(ty).is_some_and(|(decl, _)| self.sema.lacks_superclass(decl))
    }

    pub(super) fn literal_protocol(&self, kind: LiteralKind) -> Option<DeclId> {
        self.library(kind.protocol_name())
    }

    /// For a type with variables, any conditions are left unchecked.
    pub(super) fn is_expressible_by(&self, ty: TypeId, kind: LiteralKind) -> bool {
        if let Some(builtin) = self.types.as_builtin(ty) {
            let is_float = matches!(builtin, BuiltinType::Float(_));
            return kind == if is_float { LiteralKind::Float } else { LiteralKind::Integer }
                && self.sema.is_library(self.context);
        }
        self.literal_protocol(kind).is_some_and(|protocol| match self.types.has(ty, Contents::VARIABLE) {
            true => self.types.find_conformance(ty, protocol).is_some(),
            false => self.conforms_in(ty, protocol, self.context),
        })
    }

    pub(super) fn members(&self, base: TypeId, name: Symbol) -> Rc<[DeclId]> {
        let is_nominal = self.types.as_nominal(base).is_some();
        let scope = if is_nominal { self.types.ancestors(self.context).last() } else { None };
        let key = (base, name, scope.unwrap_or(self.context));
        let known = self.sema.bodies.members.borrow().get(&key).cloned();
        known.unwrap_or_else(|| {
            let found: Rc<[DeclId]> = self.sema.lookup_member(base, name, self.context).into();
            self.sema.bodies.members.borrow_mut().insert(key, Rc::clone(&found));
            found
        })
    }

    /// The type or protocol that a declaration is a member of.
    pub(super) fn owner(&self, decl: DeclId) -> Option<DeclId> {
        self.is_member(decl).then(|| self.sema.nominal_of(self.types.decl(decl).parent?))?
    }

    pub(super) fn is_member(&self, decl: DeclId) -> bool {
        use DeclKind::{Class, Enum, Extension, Protocol, Struct};
        let parent = self.types.decl(decl).parent.map(|parent| self.types.decl(parent).kind);
        matches!(parent, Some(Struct | Enum | Class | Protocol | Extension))
    }

    /// The `Self` of a member, under the reference's substitutions.
    pub(super) fn declaring_type(&self, reference: DeclRef) -> Option<TypeId> {
        let decl = self.types.decl(reference.decl);
        let own = self.sema.self_type(decl.parent.filter(|_| self.is_member(reference.decl))?);
        Some(self.sema.reduce(self.types.subst(own, decl.signature(), reference.substitutions), self.context))
    }

    pub(super) fn self_type(&self) -> Option<TypeId> {
        Some(self.sema.reduce(self.sema.self_type(self.sema.type_context(self.context)?), self.context))
    }

    /// A new type for whatever one value of the existential holds.
    pub(super) fn open_existential(&self, existential: TypeId) -> TypeId {
        let count = &self.sema.bodies.opened_existentials;
        let id = format!("00000000-0000-0000-0000-{:012X}", count.replace(count.get() + 1)).into();
        self.types.intern(TypeKind::Opened { id, existential })
    }

    /// Replaces opened types, and their associated types, by the existentials that bound them. One that stands where
    /// no conversion reaches stays, and then cannot convert to anything that is written.
    pub(super) fn erased(&self, ty: TypeId) -> TypeId {
        let types = self.types;
        match types.kind(ty) {
            _ if !types.has(ty, Contents::OPENED) => ty,
            TypeKind::Opened { existential, .. } => *existential,
            TypeKind::Member { .. } | TypeKind::Opaque { .. } => self.upper_bound(ty),
            &TypeKind::Metatype { instance, repr } => {
                let instance = self.erased(instance);
                types.intern(if self.is_box(instance) {
                    TypeKind::ExistentialMetatype { instance, repr }
                } else {
                    TypeKind::Metatype { instance, repr }
                })
            }
            TypeKind::Nominal { decl, .. }
                if !self.is_covariant_collection(ty) && !types.is_known(*decl, Known::Optional) =>
            {
                ty
            }
            kind => types.intern(kind.map_operands(types, |operand, _| self.erased(operand))),
        }
    }

    fn upper_bound(&self, ty: TypeId) -> TypeId {
        let all = self.types.protocols_of(ty, self.sema.generic_signature(self.context));
        self.types.existential(Existential { protocols: all.into(), ..Existential::default() })
    }

    fn kind_name(&self, id: DeclId) -> &'static str {
        let decl = self.types.decl(id);
        match decl.kind {
            DeclKind::Func if decl.modifiers.fixity.is_some() => "operator function",
            DeclKind::Func if !self.is_member(id) => "global function",
            DeclKind::Func if decl.modifiers.is_static => "static method",
            DeclKind::Func => "instance method",
            DeclKind::Init => "initializer",
            DeclKind::Subscript => "subscript",
            DeclKind::Var => "property",
            DeclKind::Case => "enum case",
            DeclKind::Enum => "generic enum",
            DeclKind::Class => "generic class",
            _ => "generic struct",
        }
    }

    /// `global function 'report'`
    pub(super) fn describe(&self, id: DeclId) -> String {
        let decl = self.types.decl(id);
        let is_bare =
            decl.kind == DeclKind::Func && !decl.labels.is_empty() && decl.labels.iter().all(|label| label.is_empty());
        if is_bare { self.describe_briefly(id) } else { self.describe_in_full(id) }
    }

    /// `global function 'report(_:)'`
    pub(super) fn describe_in_full(&self, id: DeclId) -> String {
        let decl = self.types.decl(id);
        let has_parameters = matches!(decl.kind, DeclKind::Func | DeclKind::Init | DeclKind::Subscript);
        format!(
            "{} '{}'",
            self.kind_name(id),
            if has_parameters { self.sema.labelled_name(id) } else { decl.name.to_string() }
        )
    }

    /// As `describe`, for a whole set of overloads.
    pub(super) fn describe_briefly(&self, id: DeclId) -> String {
        match self.types.decl(id) {
            Decl { kind: DeclKind::Init | DeclKind::Subscript, .. } => self.kind_name(id).into(),
            decl => format!("{} '{}'", self.kind_name(id), decl.name),
        }
    }
}
