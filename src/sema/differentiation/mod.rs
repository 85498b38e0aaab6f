//! What source says about derivatives: `@differentiable`, `@derivative(of:)` and `@transpose(of:)`.
//!
//! Invariant: a parameter index counts the declared parameters in order, and then `self`. Only attributes that have
//! passed their checks are recorded.

mod parameters;
mod registration;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Sema;
use crate::base::{Diagnostic, OrderedMap, Span};
use crate::syntax::ast;
use crate::types::{
    AccessorKind, Contents, DeclId, DeclKind, Differentiability, FunctionType, IndexSet, Known, Requirement,
    SignatureId, TypeId,
};

/// One way in which a function is declared to be differentiable.
#[derive(Clone, Debug)]
pub(crate) struct Differentiation {
    pub(crate) kind: Differentiability,
    pub(crate) parameters: IndexSet,
    /// The function's own, with the attribute's `where` clause.
    pub(crate) signature: SignatureId,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Role {
    Jvp,
    Vjp,
    Transpose,
}

#[derive(Clone, Debug)]
pub(crate) struct RegisteredDerivative {
    /// A function, an initializer or an accessor.
    pub(crate) original: DeclId,
    pub(crate) function: DeclId,
    pub(crate) role: Role,
    /// Of the original.
    pub(crate) parameters: IndexSet,
    pub(crate) signature: SignatureId,
    pub(crate) span: Span,
}

#[derive(Default)]
pub(super) struct State {
    attributes: RefCell<FxHashMap<DeclId, Vec<Differentiation>>>,
    registered: RefCell<OrderedMap<(DeclId, Role, IndexSet), RegisteredDerivative>>,
}

/// Why an attribute is refused. `None` if an earlier error explains it.
type Refusal = Option<Diagnostic>;

fn refuse<T>(span: Span, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Some(Diagnostic::error(span, message)))
}

impl Sema<'_> {
    /// Those written on a function, initializer or accessor, or on its property, and those that it inherits.
    pub(crate) fn differentiable_attributes(&self, function: DeclId) -> Vec<Differentiation> {
        if let Some(known) = self.differentiation.attributes.borrow().get(&function) {
            return known.clone();
        }
        let mut found: Vec<Differentiation> = Vec::new();
        let is_getter = self.decl(function).kind == DeclKind::Accessor(AccessorKind::Get);
        let of_storage = self.storage_of(function).filter(|_| is_getter).map(|storage| self.annotations(storage));
        for attribute in
            self.annotations(function).attributes.iter().chain(of_storage.into_iter().flat_map(|it| &it.attributes))
        {
            let ast::AttributeArguments::Differentiable(written) = &attribute.arguments else { continue };
            match self.resolve_differentiable(function, written, attribute.span) {
                Ok(new) if found.iter().any(|old| old.parameters == new.parameters && old.kind == new.kind) => {
                    self.error(new.span, "duplicate '@differentiable' attribute with same parameters");
                }
                Ok(new) => found.push(new),
                Err(refusal) => refusal.into_iter().for_each(|error| self.report(error)),
            }
        }
        self.differentiation.attributes.borrow_mut().insert(function, found.clone());
        found
    }

    /// In the order of their declarations.
    pub(crate) fn registered_derivatives(&self) -> Vec<RegisteredDerivative> {
        self.differentiation.registered.borrow().values().cloned().collect()
    }

    pub(super) fn check_differentiation_attributes(&self, id: DeclId) {
        let decl = self.decl(id);
        let is_function = matches!(decl.kind, DeclKind::Func | DeclKind::Init);
        for attribute in &self.annotations(id).attributes {
            let (name, span) = (attribute.name, attribute.span);
            let outcome = match (&attribute.arguments, decl.kind) {
                _ if !matches!(name.as_str(), "differentiable" | "derivative" | "transpose" | "noDerivative") => Ok(()),
                _ if self.types.known(Known::Differentiable).is_none() => {
                    refuse(span, format!("'@{name}' attribute used without importing module '_Differentiation'"))
                }
                (ast::AttributeArguments::Derivative(written), DeclKind::Func) => {
                    self.register(id, name == "transpose", written, span)
                }
                (ast::AttributeArguments::Differentiable(_), DeclKind::Var | DeclKind::Subscript) => {
                    self.accessor(id, AccessorKind::Get)
                        .into_iter()
                        .for_each(|getter| _ = self.differentiable_attributes(getter));
                    Ok(())
                }
                (ast::AttributeArguments::Differentiable(_), _) if is_function => {
                    Ok(_ = self.differentiable_attributes(id))
                }
                (ast::AttributeArguments::None, kind)
                    if is_function || matches!(kind, DeclKind::Var | DeclKind::Subscript) =>
                {
                    Ok(())
                }
                _ => refuse(span, format!("'@{name}' attribute cannot be applied to this declaration")),
            };
            outcome.err().flatten().into_iter().for_each(|error| self.report(error));
        }
        if self.origin(id).is_some_and(|origin| !origin.written_accessors().is_empty()) {
            self.accessors(id).iter().for_each(|&accessor| _ = self.differentiable_attributes(accessor));
        }
    }

    fn resolve_differentiable(
        &self,
        function: DeclId,
        written: &ast::DifferentiableAttribute,
        span: Span,
    ) -> Result<Differentiation, Refusal> {
        self.types.known(Known::Differentiable).ok_or(None)?;
        let kind = self.differentiability(written.kind, span);
        if !written.requirements.is_empty() {
            if self.is_requirement(function) {
                return refuse(
                    span,
                    "'@differentiable' attribute on protocol requirement cannot specify 'where' clause",
                );
            } else if self.generic_parameters(function).is_empty() {
                let name = self.full_name(function);
                return refuse(
                    span,
                    format!("'where' clause is valid only when original function is generic '{name}'"),
                );
            }
        }
        let signature = self.constrained_signature(function, &written.requirements);
        let subject = self.subject(function, signature)?;
        let parameters = subject.select(&written.parameters, span)?;
        subject.results(&parameters, span)?;
        Ok(Differentiation { kind, parameters, signature, span })
    }

    /// Gives a witness or an override the `@differentiable` attributes of the declaration that it stands in for.
    pub(super) fn inherit_differentiability(&self, decl: DeclId, base: DeclId) {
        if self.types.known(Known::Differentiable).is_none()
            || self.is_library(decl)
            || self.decl(decl).kind == DeclKind::Case
        {
            return;
        }
        if matches!(self.decl(decl).kind, DeclKind::Var | DeclKind::Subscript) {
            for &base in self.accessors(base).iter().chain(&self.accessor(base, AccessorKind::Get)) {
                if let (DeclKind::Accessor(kind), false) =
                    (self.decl(base).kind, self.differentiable_attributes(base).is_empty())
                {
                    self.accessor(decl, kind).into_iter().for_each(|own| self.inherit_differentiability(own, base));
                }
            }
            return;
        }
        let mut own = self.differentiable_attributes(decl);
        for inherited in self.differentiable_attributes(base) {
            let signature = self.generic_signature(decl);
            let is_possible = self.subject(decl, signature).is_ok_and(|it| it.can_differentiate(&inherited.parameters));
            if is_possible && !own.iter().any(|it| it.parameters == inherited.parameters) {
                own.push(Differentiation { signature, span: self.decl(decl).span, ..inherited });
            }
        }
        self.differentiation.attributes.borrow_mut().insert(decl, own);
    }

    /// The `TangentVector` of a type that conforms to `Differentiable`.
    pub(super) fn differentiable_tangent(&self, ty: TypeId, signature: SignatureId) -> Option<TypeId> {
        let tangent = || self.reduce_under(self.types.member(ty, "TangentVector".into()), signature);
        self.conforms_to_known(ty, Known::Differentiable, signature).then(tangent)
    }

    /// What a `@differentiable` function type in a generic declaration's type asks of the generic parameters.
    pub(super) fn differentiability_requirements(&self, function: &FunctionType) -> Vec<Requirement> {
        let protocol = self.types.known(Known::Differentiable);
        let Some(protocol) = protocol.filter(|_| function.differentiability != Differentiability::None) else {
            return Vec::new();
        };
        let varied = function.params.iter().filter(|param| !param.no_derivative).map(|param| param.ty);
        let mut requirements = Vec::new();
        for subject in varied.chain([function.result]).filter(|&ty| self.types.has(ty, Contents::PARAM)) {
            requirements.push(Requirement::Conforms { subject, protocol });
            if function.differentiability == Differentiability::Linear {
                requirements
                    .push(Requirement::SameType { subject, other: self.types.member(subject, "TangentVector".into()) });
            }
        }
        requirements
    }
}
