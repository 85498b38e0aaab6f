//! The checks on a written type that need conformances, and so wait until declarations are finished.

use crate::base::Span;
use crate::sema::Sema;
use crate::syntax::ast;
use crate::types::{
    Contents, DeclId, DeclKind, Differentiability, FunctionType, Known, ParamOwnership, Requirement, SignatureId,
    SubsId, TypeId,
};

enum Check {
    Arguments(DeclId, SubsId),
    Differentiable(FunctionType),
}

pub(super) struct Pending {
    check: Check,
    context: DeclId,
    signature: SignatureId,
    span: Span,
}

impl Sema<'_> {
    pub(in crate::sema) fn deferring_checks(&self, work: impl FnOnce()) {
        let outer = self.checks.deferred.replace(Some(Vec::new()));
        work();
        self.checks.deferred.replace(outer).into_iter().flatten().for_each(|pending| self.schedule(pending));
    }

    fn schedule(&self, pending: Pending) {
        if !self.sources.is_user_code(pending.span) || self.is_foreign(pending.context) {
            return;
        } else if let Some(waiting) = &mut *self.checks.deferred.borrow_mut() {
            return waiting.push(pending);
        }
        let message = match &pending.check {
            Check::Arguments(decl, args) => self.argument_fault(*decl, *args, &pending),
            Check::Differentiable(function) => self.differentiable_type_fault(function, &pending),
        };
        message.into_iter().for_each(|message| self.error(pending.span, message));
    }

    pub(in crate::sema) fn check_generic_arguments(
        &self,
        decl: DeclId,
        args: SubsId,
        context: DeclId,
        signature: SignatureId,
        span: Span,
    ) {
        if self.types.list(args).iter().all(|&arg| self.is_settled(arg)) {
            self.schedule(Pending { check: Check::Arguments(decl, args), context, signature, span });
        }
    }

    fn is_settled(&self, ty: TypeId) -> bool {
        !self.types.has(ty, Contents::VARIABLE.and(Contents::ERROR).and(Contents::UNDECLARED))
    }

    fn argument_fault(&self, decl: DeclId, args: SubsId, pending: &Pending) -> Option<String> {
        let declared = self.generic_signature(decl);
        let unmet = self.unmet_requirement(declared, args, pending.signature)?;
        let unmet = unmet.map_types(|ty| self.reduce_under(self.types.subst(ty, declared, args), pending.signature));
        let (name, show) = (self.decl(decl).name, |ty| self.show(ty, pending.context));
        let subject = show(unmet.subject());
        Some(match unmet {
            Requirement::Conforms { protocol, subject: ty }
                if self.types.as_nominal(ty).is_none() && !self.types.is_abstract(ty) =>
            {
                format!("type '{subject}' cannot conform to '{}'", self.decl(protocol).name)
            }
            Requirement::Conforms { protocol, .. } => {
                format!("type '{subject}' does not conform to protocol '{}'", self.decl(protocol).name)
            }
            Requirement::Superclass { class, .. } => {
                format!("'{name}' requires that '{subject}' inherit from '{}'", show(class))
            }
            Requirement::SameType { other, .. } => {
                format!("'{name}' requires the types '{subject}' and '{}' be equivalent", show(other))
            }
            Requirement::Layout { .. } => format!("'{name}' requires that '{subject}' be a class type"),
        })
    }

    pub(in crate::sema) fn check_differentiable_type(
        &self,
        function: &FunctionType,
        context: DeclId,
        signature: Option<SignatureId>,
        span: Span,
    ) {
        let is_settled = function.params.iter().all(|it| self.is_settled(it.ty)) && self.is_settled(function.result);
        if let Some(signature) = signature.filter(|_| is_settled) {
            self.schedule(Pending { check: Check::Differentiable(function.clone()), context, signature, span });
        }
    }

    fn differentiable_type_fault(&self, function: &FunctionType, pending: &Pending) -> Option<String> {
        let is_linear = function.differentiability == Differentiability::Linear;
        if self.types.known(Known::Differentiable).is_none() {
            return Some("'@differentiable' attribute used without importing module '_Differentiation'".into());
        }
        let is_valid = |ty| {
            self.differentiable_tangent(ty, pending.signature)
                .is_some_and(|it| !is_linear || it == self.reduce_under(ty, pending.signature))
        };
        let condition = |ty| {
            let ty = self.show(ty, pending.context);
            let (extra, kind) = if is_linear {
                (format!(" and satisfy '{ty} == {ty}.TangentVector'"), "(_linear)")
            } else {
                Default::default()
            };
            format!(
                "'{ty}' does not conform to 'Differentiable'{extra}, but the enclosing function type is \
                 '@differentiable{kind}'"
            )
        };
        let mut varied = function.params.iter().filter(|param| !param.no_derivative);
        if let Some(param) = varied.clone().find(|param| !is_valid(param.ty)) {
            let has_other = varied.any(|other| is_valid(other.ty));
            let advice = if has_other { "; did you want to add '@noDerivative' to this parameter?" } else { "" };
            return Some(format!("parameter type {}{advice}", condition(param.ty)));
        } else if varied.clone().next().is_none() {
            return Some("'@differentiable' function type requires at least one differentiability parameter".into());
        }
        let is_result =
            function.result != TypeId::VOID || !varied.any(|param| param.ownership == ParamOwnership::Inout);
        (is_result && !is_valid(function.result)).then(|| format!("result type {}", condition(function.result)))
    }

    /// A protocol that cannot be used as a plain type has to be written with `any`.
    pub(in crate::sema) fn check_bare_protocol(&self, protocol: DeclId, span: Span) {
        let members = self.types.with_inherited(protocol).flat_map(|it| self.decl(it).members());
        let depends_on_self = |member| {
            let decl = self.decl(member);
            let is_self = |it: &ast::Parameter| it.ty.name().is_some_and(|name| name == "Self");
            decl.kind == DeclKind::AssociatedType
                || decl.modifiers.fixity.is_some()
                || self.written_parameters(member).iter().any(is_self)
        };
        if self.sources.is_user_code(span) && members.into_iter().any(depends_on_self) {
            let name = self.decl(protocol).name;
            self.error(span, format!("use of protocol '{name}' as a type must be written 'any {name}'"));
        }
    }
}
