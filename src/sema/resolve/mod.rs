//! Turns type syntax into types, and gives declarations their signatures and types.
//!
//! Invariant: a type that leaves here is reduced under the signature of its context. While that signature is itself
//! being built, `T.X` is taken on trust.

mod functions;
mod interface;
mod names;
mod signatures;

use std::cell::RefCell;

pub(super) use signatures::walk_type;

use super::Sema;
use crate::base::{Diagnostic, Span, Symbol};
use crate::syntax::ast::{self, TypeExprKind};
use crate::types::{
    Contents, DeclId, DeclKind, Differentiability, Existential, FunctionParam, FunctionType, Known, MetatypeRepr,
    Requirement, SignatureId, TupleElement, TypeId, TypeKind,
};

/// Makes a type for each `_` and each omitted generic argument. Without it, those are errors.
pub(crate) type Holes<'h> = Option<&'h dyn Fn() -> TypeId>;

/// Resolves the types written in one place.
#[derive(Clone, Copy)]
struct Resolver<'r> {
    sema: &'r Sema<'r>,
    context: DeclId,
    /// `None` while the context's signature is being built.
    signature: Option<SignatureId>,
    holes: Holes<'r>,
    /// Collects the bound of each `some P`, where one declares an opaque result.
    opaque_bounds: Option<&'r RefCell<Vec<TypeId>>>,
    /// A protocol may stand here without `any`.
    is_constraint: bool,
}

/// Why no tuple can have these labels.
pub(super) fn tuple_fault(labels: impl ExactSizeIterator<Item = Symbol>) -> Option<&'static str> {
    if labels.len() == 1 {
        return Some("cannot create a single-element tuple with an element label");
    }
    let mut seen = rustc_hash::FxHashSet::default();
    labels
        .filter(|label| !label.is_empty())
        .any(|label| !seen.insert(label))
        .then_some("cannot create a tuple with a duplicate element label")
}

impl Sema<'_> {
    fn resolver(&self, context: DeclId) -> Resolver<'_> {
        let signature = self.signature_if_ready(context);
        Resolver { sema: self, context, signature, holes: None, opaque_bounds: None, is_constraint: false }
    }

    /// Reports what is wrong, and then gives the error type.
    pub(crate) fn resolve_type(&self, ty: &ast::TypeExpr, context: DeclId) -> TypeId {
        self.resolve_type_with(ty, context, None)
    }

    pub(crate) fn resolve_type_with(&self, ty: &ast::TypeExpr, context: DeclId, holes: Holes) -> TypeId {
        let resolver = Resolver { holes, ..self.resolver(context) };
        resolver.reduced(resolver.ty(ty))
    }

    /// Resolves what follows the colon of a requirement or an inheritance clause.
    pub(super) fn resolve_constraint(&self, ty: &ast::TypeExpr, context: DeclId) -> TypeId {
        let resolver = self.resolver(context);
        resolver.reduced(resolver.constraint(ty))
    }

    /// A function-typed parameter does not escape unless it says so.
    pub(crate) fn resolve_parameter(
        &self,
        ty: &ast::TypeExpr,
        specifier: ast::Specifier,
        is_variadic: bool,
        context: DeclId,
        holes: Holes,
    ) -> FunctionParam {
        let resolver = Resolver { holes, ..self.resolver(context) };
        let param = resolver.parameter(ty, specifier, is_variadic);
        FunctionParam { ty: resolver.reduced(param.ty), ..param }
    }

    /// Like `Types::reduce` under the context's signature, but also infers any type witness that is still pending.
    pub(crate) fn reduce(&self, ty: TypeId, context: DeclId) -> TypeId {
        self.reduce_under(ty, self.generic_signature(context))
    }

    pub(super) fn reduce_under(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        let mut ty = self.types.reduce(ty, signature);
        while self.types.has(ty, Contents::PENDING) {
            self.types.transform(ty, false, Contents::PENDING, |part| {
                if let TypeKind::Member { base, name } = *self.types.kind(part) {
                    let base = if let TypeKind::DynamicSelf(class) = *self.types.kind(base) { class } else { base };
                    self.types.as_nominal(base).and_then(|(nominal, _)| self.type_witness(nominal, name));
                }
                None
            });
            let again = self.types.reduce(ty, signature);
            if std::mem::replace(&mut ty, again) == again {
                break;
            }
        }
        ty
    }

    pub(crate) fn conforms(&self, ty: TypeId, protocol: DeclId, context: DeclId) -> bool {
        self.satisfies(Requirement::Conforms { subject: ty, protocol }, self.generic_signature(context))
    }

    pub(super) fn satisfies(&self, requirement: Requirement, signature: SignatureId) -> bool {
        self.types.satisfies_with(requirement, signature, &|ty| self.reduce_under(ty, signature))
    }

    pub(super) fn conforms_to_known(&self, ty: TypeId, known: Known, signature: SignatureId) -> bool {
        let protocol = self.types.known(known);
        protocol.is_some_and(|protocol| self.satisfies(Requirement::Conforms { subject: ty, protocol }, signature))
    }

    /// The same function type, free to escape.
    pub(super) fn escaping(&self, ty: TypeId) -> TypeId {
        match self.types.as_function(ty) {
            Some(function) if function.is_noescape => {
                self.types.function(FunctionType { is_noescape: false, ..function.clone() })
            }
            _ => ty,
        }
    }

    /// The kind that `@differentiable` asks for. The spelling without one is old, and means `reverse`.
    pub(super) fn differentiability(&self, kind: ast::DifferentiabilitySpelling, at: Span) -> Differentiability {
        match kind {
            ast::DifferentiabilitySpelling::Bare => {
                let message = "'@differentiable' has been renamed to '@differentiable(reverse)'";
                self.report(Diagnostic::warning(at, message));
                Differentiability::Reverse
            }
            ast::DifferentiabilitySpelling::Reverse => Differentiability::Reverse,
            ast::DifferentiabilitySpelling::Forward => Differentiability::Forward,
            ast::DifferentiabilitySpelling::Linear => Differentiability::Linear,
        }
    }
}

impl Resolver<'_> {
    fn fail(&self, span: Span, message: impl Into<String>) -> TypeId {
        self.sema.error(span, message);
        if self.sema.is_foreign(self.context) { TypeId::UNKNOWN } else { TypeId::ERROR }
    }

    fn reduced(&self, ty: TypeId) -> TypeId {
        self.signature.map_or(ty, |signature| self.sema.reduce_under(ty, signature))
    }

    fn show(&self, ty: TypeId) -> String {
        self.sema.show(ty, self.context)
    }

    fn constraint(&self, ty: &ast::TypeExpr) -> TypeId {
        self.bounded(Resolver { is_constraint: true, ..*self }.written(ty), ty.span)
    }

    fn ty(&self, ty: &ast::TypeExpr) -> TypeId {
        self.bounded(Resolver { is_constraint: false, ..*self }.written(ty), ty.span)
    }

    /// The type, if it is within the limits.
    fn bounded(&self, ty: TypeId, span: Span) -> TypeId {
        self.sema.types.excess(ty).map_or(ty, |message| self.fail(span, message))
    }

    /// A type within another, where `T!` cannot stand.
    fn inner(&self, ty: &ast::TypeExpr) -> TypeId {
        if matches!(ty.kind, TypeExprKind::ImplicitlyUnwrapped(_)) {
            self.sema.error(ty.span, "using '!' is not allowed here; perhaps '?' was intended?");
        }
        self.ty(ty)
    }

    fn written(&self, ty: &ast::TypeExpr) -> TypeId {
        let types = self.sema.types;
        match &ty.kind {
            TypeExprKind::Named { base, name, arguments } => self.named(base.as_deref(), *name, arguments),
            TypeExprKind::Tuple(elements) => match tuple_fault(elements.iter().map(|it| it.label.name)) {
                Some(message) if !self.sema.is_foreign(self.context) => self.fail(ty.span, message),
                _ => {
                    let element =
                        |it: &ast::TupleTypeElement| TupleElement { label: it.label.name, ty: self.inner(&it.ty) };
                    types.intern(TypeKind::Tuple(elements.iter().map(element).collect()))
                }
            },
            TypeExprKind::Function(function) => self.function(function),
            TypeExprKind::Array(element) => self.sugared(Known::Array, &[self.inner(element)], ty.span),
            TypeExprKind::Dictionary(key, value) => {
                self.sugared(Known::Dictionary, &[self.inner(key), self.inner(value)], ty.span)
            }
            TypeExprKind::Optional(payload) | TypeExprKind::ImplicitlyUnwrapped(payload) => {
                self.sugared(Known::Optional, &[self.ty(payload)], ty.span)
            }
            TypeExprKind::Metatype(written) => {
                let (instance, repr) = (self.written(written), MetatypeRepr::Formal);
                let is_container =
                    matches!(types.kind(instance), TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. });
                if is_container && !matches!(written.kind, TypeExprKind::Existential(_)) {
                    types.intern(TypeKind::ExistentialMetatype { instance, repr })
                } else {
                    types.metatype(instance, repr)
                }
            }
            TypeExprKind::ProtocolMetatype(instance) => types.metatype(self.constraint(instance), MetatypeRepr::Formal),
            TypeExprKind::Composition(parts) => self.composition(parts),
            TypeExprKind::Existential(written) => {
                let inner = self.constraint(written);
                match types.kind(inner) {
                    TypeKind::Nominal { .. } | TypeKind::Param { .. } | TypeKind::Tuple(_) | TypeKind::Function(_) => {
                        self.fail(ty.span, format!("'any' has no effect on concrete type '{}'", self.show(inner)))
                    }
                    _ => inner,
                }
            }
            TypeExprKind::Opaque(bound) => self.opaque(bound, ty.span),
            TypeExprKind::Attributed(attributes, inner) => {
                let misplaced = attributes.iter().find(|it| it.name == "escaping" || it.name == "autoclosure");
                if let Some(attribute) = misplaced {
                    let message =
                        format!("@{} attribute may only be used in function parameter position", attribute.name);
                    self.sema.error(attribute.span, message);
                }
                self.attributed(attributes, inner)
            }
            TypeExprKind::Placeholder => {
                self.holes.map_or_else(|| self.fail(ty.span, "type placeholder not allowed here"), |hole| hole())
            }
            TypeExprKind::Suppressed(_) => types.existential(Existential::default()),
            TypeExprKind::Unsupported => TypeId::UNKNOWN,
        }
    }

    fn sugared(&self, known: Known, args: &[TypeId], span: Span) -> TypeId {
        let types = self.sema.types;
        match types.known(known) {
            Some(decl) => self.checked(decl, types.subs(args), types.nominal(decl, args), span),
            None => self.external(None, Symbol::new(&format!("{known:?}")), args),
        }
    }

    fn external(&self, parent: Option<TypeId>, name: Symbol, args: &[TypeId]) -> TypeId {
        self.sema.types.intern(TypeKind::External { parent, name, args: self.sema.types.subs(args) })
    }

    fn composition(&self, parts: &[ast::TypeExpr]) -> TypeId {
        let types = self.sema.types;
        let mut whole = Existential::default();
        for part in parts {
            let ty = self.written(part);
            match types.kind(ty) {
                TypeKind::Existential(existential) => {
                    whole.protocols = [&*whole.protocols, &existential.protocols].concat().into();
                    whole.constraints = [&*whole.constraints, &existential.constraints].concat().into();
                    whole.superclass = whole.superclass.or(existential.superclass);
                    whole.is_any_object |= existential.is_any_object;
                }
                TypeKind::Error | TypeKind::Unknown => return ty,
                TypeKind::External { .. } => whole.superclass = Some(ty),
                _ if types.nominal_kind(ty) == Some(DeclKind::Class) => whole.superclass = Some(ty),
                _ => {
                    let shown = self.show(ty);
                    let message = format!(
                        "non-protocol, non-class type '{shown}' cannot be used within a protocol-constrained type"
                    );
                    return self.fail(part.span, message);
                }
            }
        }
        types.existential(whole)
    }

    /// `some P` is a generic parameter in a parameter's type, and an opaque type in a result's.
    fn opaque(&self, bound: &ast::TypeExpr, span: Span) -> TypeId {
        let (sema, types) = (self.sema, self.sema.types);
        if let Some(param) = sema.anonymous_parameter(self.context, bound.span) {
            return param;
        }
        let Some(bounds) = self.opaque_bounds else {
            let message = "'some' types are only implemented for the declared type of properties and subscripts \
                and the \
                           return type of functions";
            return self.holes.map_or_else(|| self.fail(span, message), |hole| hole());
        };
        let bound = self.reduced(self.constraint(bound));
        let bound = match types.kind(bound) {
            TypeKind::Existential(_) => bound,
            TypeKind::Error => return bound,
            _ if types.nominal_kind(bound) == Some(DeclKind::Class) => {
                types.existential(Existential { superclass: Some(bound), ..Existential::default() })
            }
            _ => {
                return self
                    .fail(span, "a 'some' type must specify only 'Any', 'AnyObject', protocols, and/or a base class");
            }
        };
        let index = bounds.borrow().len() as u16;
        bounds.borrow_mut().push(bound);
        let args = types.identity_subs(sema.parameter_signature(self.context));
        types.intern(TypeKind::Opaque { decl: self.context, index, args })
    }
}
