//! The types of declarations.

use std::cell::{Cell, RefCell};

use super::Resolver;
use crate::sema::origin::{Role, bound_names};
use crate::sema::{Request, Sema};
use crate::syntax::ast::{self, Modifier};
use crate::types::{
    AccessorKind, DeclId, DeclKind, FunctionParam, FunctionType, ParamOwnership, ReferenceKind, TupleElement, TypeId,
    TypeKind,
};

impl Sema<'_> {
    /// Gives a declaration its signature and its type.
    pub(crate) fn complete(&self, decl: DeclId) {
        self.stored_type(decl, true);
    }

    /// The type that an expression sees. That of a function, subscript or accessor leaves out `self`.
    pub(crate) fn interface_type(&self, decl: DeclId) -> TypeId {
        self.stored_type(decl, true).map_or(TypeId::ERROR, |ty| self.as_seen(decl, ty))
    }

    /// Like `interface_type`, but never infers a variable's type, and is silent if the type is being resolved.
    pub(in crate::sema) fn written_type(&self, decl: DeclId) -> Option<TypeId> {
        let is_known = self.decl(decl).ty.get().is_some();
        if !is_known && self.is_pending(Request::Type, decl) {
            return None;
        }
        self.stored_type(decl, false).map(|ty| self.as_seen(decl, ty))
    }

    fn as_seen(&self, id: DeclId, stored: TypeId) -> TypeId {
        let (decl, types) = (self.decl(id), self.types);
        if decl.kind != DeclKind::Case {
            return if let TypeKind::Reference { referent, .. } = *types.kind(stored) { referent } else { stored };
        }
        let result = decl.parent.map_or(TypeId::ERROR, |parent| self.self_type(parent));
        let payload = match (&*decl.labels, types.as_tuple(stored)) {
            _ if decl.ty.get().is_none() => return result,
            ([label], _) if label.is_empty() => vec![stored],
            (_, elements) => elements.unwrap_or_default().iter().map(|element| element.ty).collect(),
        };
        types.function(FunctionType::new(payload.into_iter().map(FunctionParam::new), result))
    }

    /// `Decl::ty`, or `()` for what has none. `None` after a cycle, or if it would have to be inferred and may not be.
    fn stored_type(&self, id: DeclId, may_infer: bool) -> Option<TypeId> {
        let decl = self.decl(id);
        if let Some(&known) = decl.ty.get() {
            return Some(known);
        }
        self.generic_signature(id);
        let has_no_payload = || self.origin(id).and_then(|origin| origin.case()).is_some_and(|it| it.payload.is_none());
        if decl.kind == DeclKind::Module || has_no_payload() {
            return Some(TypeId::VOID);
        } else if decl.modifiers.is_external {
            return Some(TypeId::UNKNOWN);
        }
        if let Some(nominal) = self.nominal_of(id) {
            return Some(self.complete_type(id, nominal));
        }
        let Some(ty) = self.guarded(Request::Type, id, || self.resolve_stored_type(id, may_infer)) else {
            let message = match decl.kind {
                DeclKind::TypeAlias => format!("type alias '{}' references itself", decl.name),
                _ => "circular reference".to_owned(),
            };
            self.error(decl.span, message);
            return None;
        };
        ty.map(|ty| *decl.ty.get_or_init(|| ty))
    }

    /// Completes a type or an extension.
    fn complete_type(&self, id: DeclId, nominal: DeclId) -> TypeId {
        let decl = self.decl(id);
        let is_protocol = self.decl(nominal).kind == DeclKind::Protocol;
        let ty = if is_protocol { self.types.existential_of(nominal) } else { self.declared_type(nominal) };
        decl.ty.get_or_init(|| ty);
        if let Some(superclass) = self.resolve_superclass(id) {
            decl.superclass.get_or_init(|| superclass);
        }
        ty
    }

    fn resolve_superclass(&self, class: DeclId) -> Option<TypeId> {
        let clause = self.inheritance_clause(class);
        let Some(superclass) = self.superclass_declaration(class) else {
            let is_external =
                |it: &&ast::TypeExpr| self.is_foreign(class) && self.inherited_referents(it, class).is_empty();
            let written = clause.first().filter(|_| self.decl(class).kind == DeclKind::Class).filter(is_external)?;
            let ty = self.resolve_type(written, class);
            return matches!(self.types.kind(ty), TypeKind::External { .. }).then_some(ty);
        };
        self.complete(superclass);
        let written = clause.iter().find(|entry| self.inherited_referents(entry, class).contains(&superclass))?;
        let ty = self.resolve_constraint(written, class);
        let ty = self.types.as_existential(ty).and_then(|composition| composition.superclass).unwrap_or(ty);
        Some(match self.types.as_nominal(ty) {
            Some(_) => ty,
            None => {
                self.types.intern(TypeKind::Nominal { decl: superclass, args: self.erroneous_arguments(superclass) })
            }
        })
    }

    fn resolve_stored_type(&self, id: DeclId, may_infer: bool) -> Option<TypeId> {
        let (decl, resolver) = (self.decl(id), self.resolver(id));
        if let DeclKind::Accessor(kind) = decl.kind {
            return Some(self.accessor_type(id, kind));
        }
        let ty = match self.syntax(id)? {
            ast::DeclKind::Variable(_) => return Some(self.with_ownership(id, self.variable_type(id, may_infer)?)),
            ast::DeclKind::Function(function) => self.function_type(id, resolver.throws(&function.effects)),
            ast::DeclKind::Subscript(_) => self.function_type(id, false),
            ast::DeclKind::TypeAlias(_) if self.unbound_target(id).is_some() => TypeId::UNKNOWN,
            ast::DeclKind::TypeAlias(alias) => resolver.constraint(&alias.ty),
            ast::DeclKind::AssociatedType(_) => self.types.member(self.types.param(0, 0), decl.name),
            ast::DeclKind::Cases(_) => {
                let element = |it: &ast::Parameter| TupleElement { label: it.label.name, ty: resolver.ty(&it.ty) };
                match self.written_parameters(id).iter().map(element).collect::<Box<[_]>>() {
                    elements if elements.len() == 1 && elements[0].label.is_empty() => elements[0].ty,
                    elements => self.types.intern(TypeKind::Tuple(elements)),
                }
            }
            _ => TypeId::ERROR,
        };
        Some(resolver.bounded(resolver.reduced(ty), decl.span))
    }

    fn function_type(&self, id: DeclId, throws: bool) -> TypeId {
        let (decl, resolver) = (self.decl(id), self.resolver(id));
        let param = |it: &ast::Parameter| resolver.parameter(&it.ty, it.specifier, it.is_variadic);
        let params: Vec<_> = self.written_parameters(id).iter().map(param).collect();
        let result = match decl.kind {
            DeclKind::Init => {
                let made = decl.parent.map_or(TypeId::ERROR, |parent| self.self_type(parent));
                if decl.modifiers.is_failable { self.types.optional(made) } else { made }
            }
            _ => self.written_result(id).map_or(TypeId::VOID, |written| self.result_type(written, resolver)),
        };
        self.types.function(FunctionType { throws, ..FunctionType::new(params, result) })
    }

    /// Resolves a type in which `some P` declares an opaque type.
    fn result_type(&self, written: &ast::TypeExpr, resolver: Resolver) -> TypeId {
        let bounds = RefCell::default();
        let ty = Resolver { opaque_bounds: Some(&bounds), ..resolver }.ty(written);
        let bounds: Vec<_> = bounds.into_inner();
        if !bounds.is_empty() {
            self.decl(resolver.context).opaque_bounds.get_or_init(|| bounds.into());
        }
        resolver.reduced(ty)
    }

    fn accessor_type(&self, id: DeclId, kind: AccessorKind) -> TypeId {
        let Some(storage) = self.storage_of(id) else { return TypeId::ERROR };
        let ty = self.interface_type(storage);
        let (mut params, value) = match self.types.as_function(ty) {
            Some(subscript) if self.decl(storage).kind == DeclKind::Subscript => {
                (subscript.params.clone(), subscript.result)
            }
            _ => (Vec::new(), ty),
        };
        match kind {
            AccessorKind::Set => {
                params.insert(0, FunctionParam { ownership: ParamOwnership::Owned, ..FunctionParam::new(value) })
            }
            AccessorKind::DidSet if !self.takes_old_value(id) => {}
            AccessorKind::WillSet | AccessorKind::DidSet => params.insert(0, FunctionParam::new(value)),
            AccessorKind::Get | AccessorKind::Read | AccessorKind::Modify => {}
        }
        let written = self.origin(id).and_then(|origin| origin.accessor());
        let throws = written.is_some_and(|accessor| self.resolver(id).throws(&accessor.effects));
        let result = if kind == AccessorKind::Get { value } else { TypeId::VOID };
        self.types.function(FunctionType { throws, ..FunctionType::new(params, result) })
    }

    fn variable_type(&self, var: DeclId, may_infer: bool) -> Option<TypeId> {
        let origin = self.origin(var)?;
        let binding = origin.binding()?;
        match origin.role {
            Role::Plain | Role::Accessor(_) => {}
            _ if !may_infer => return None,
            Role::LazyStorage(lazy) => return Some(self.types.optional(self.interface_type(lazy))),
            Role::WrapperStorage(wrapped) => return Some(self.wrapper_type(wrapped, var)),
            Role::Unobserved(observed) => return Some(self.interface_type(observed)),
            Role::Projection(wrapped) => return Some(self.projected_type(wrapped)),
        }
        if let Some(annotated) = self.annotated_type(var) {
            let place = self.decl(var).span;
            let path = bound_names(&binding.pattern).into_iter().find(|(name, _)| name.span == place);
            let element = |ty, index: usize| Some(self.types.as_tuple(ty)?.get(index)?.ty);
            let ty = path.map_or(Some(annotated), |(_, path)| path.into_iter().try_fold(annotated, element));
            if ty.is_none() && annotated != TypeId::ERROR {
                self.error(
                    binding.pattern.span,
                    format!("tuple pattern cannot match values of type '{}'", self.show(annotated, var)),
                );
            }
            return Some(ty.unwrap_or(TypeId::ERROR));
        }
        if self.is_foreign(var) {
            Some(TypeId::UNKNOWN)
        } else if !may_infer {
            None
        } else if self.backing_storage(var).is_some() && self.is_wrapped(var) {
            Some(self.wrapped_type(var))
        } else if binding.initializer.is_some() {
            Some(self.infer_variable_type(var))
        } else {
            let is_computed = !self.decl(var).modifiers.is_stored;
            let message = if is_computed {
                "computed property must have an explicit type"
            } else {
                "type annotation missing in pattern"
            };
            self.error(binding.pattern.span, message);
            Some(TypeId::ERROR)
        }
    }

    /// The type written on a variable's pattern, unless an initial value has to fill in parts of it.
    pub(in crate::sema) fn annotated_type(&self, var: DeclId) -> Option<TypeId> {
        let has_holes = Cell::new(false);
        let hole = || {
            has_holes.set(true);
            TypeId::ERROR
        };
        let holes = self.binding(var)?.initializer.as_ref().map(|_| &hole as &dyn Fn() -> TypeId);
        let ty = self.result_type(self.written_result(var)?, Resolver { holes, ..self.resolver(var) });
        (!has_holes.get()).then_some(ty)
    }

    fn with_ownership(&self, var: DeclId, referent: TypeId) -> TypeId {
        let kind = self.annotations(var).modifiers.iter().find_map(|(modifier, _)| match modifier {
            Modifier::Weak => Some(ReferenceKind::Weak),
            Modifier::Unowned => Some(ReferenceKind::Unowned),
            Modifier::UnownedUnsafe => Some(ReferenceKind::Unmanaged),
            _ => None,
        });
        let kind = kind.filter(|_| self.decl(var).modifiers.is_stored);
        kind.map_or(referent, |kind| self.types.intern(TypeKind::Reference { kind, referent }))
    }
}
