//! The types that are written within an expression, with a variable for each part that is left out.

use rustc_hash::FxHashMap;

use super::Solver;
use super::constraint::Reason;
use super::state::Role;
use crate::base::Span;
use crate::sema::Found;
use crate::sema::body::facts::with_holes;
use crate::syntax::ast::{self, ExprKind};
use crate::types::{Contents, Known, Requirement, TupleElement, TypeId, TypeKind};

impl Solver<'_, '_> {
    pub(super) fn annotated_type(&mut self, written: &ast::TypeExpr) -> TypeId {
        let ty = self.checker.annotated_type(written);
        self.open_holes(ty, written.span)
    }

    /// Puts variables of this solver in place of any others, under the requirements of the types that they are in.
    pub(super) fn open_holes(&mut self, ty: TypeId, span: Span) -> TypeId {
        let types = self.types;
        if !types.has(ty, Contents::VARIABLE) {
            return ty;
        }
        let mut opened = FxHashMap::default();
        let ty = types.transform(ty, false, Contents::VARIABLE, |part| {
            self.variable(part).map(|hole| *opened.entry(hole).or_insert_with(|| self.fresh(span)))
        });
        let ty = self.normalize(ty);
        self.constrain_arguments(ty, span);
        ty
    }

    fn constrain_arguments(&mut self, ty: TypeId, span: Span) {
        let types = self.types;
        if !types.has(ty, Contents::VARIABLE) {
            return;
        }
        types.kind(ty).for_each_operand(types, |operand, _| self.constrain_arguments(operand, span));
        let &TypeKind::Nominal { decl, args } = types.kind(ty) else { return };
        let signature = types.decl(decl).signature();
        for (param, &arg) in types.signature(signature).params.iter().zip(types.list(args)) {
            if let Some(variable) = self.variable(arg) {
                self.variables[variable].role = Role::GenericParameter(param.name);
            }
        }
        for (index, requirement) in types.signature(signature).requirements.iter().enumerate() {
            let requirement: Requirement = requirement.map_types(|ty| self.open(ty, signature, args));
            self.demand(requirement.into(), span, Reason::requirement(None, decl, index, requirement));
        }
    }

    /// The type that an expression spells, if it spells one.
    pub(super) fn written_type(&mut self, expr: &ast::Expr) -> Option<TypeId> {
        let ty = with_holes(self.types, |holes| self.spelled_type(expr, &[], holes))?;
        Some(self.open_holes(ty, expr.span))
    }

    pub(super) fn is_type(&self, expr: &ast::Expr) -> bool {
        with_holes(self.types, |holes| self.spelled_type(expr, &[], holes)).is_some()
    }

    fn spelled_type(
        &self,
        expr: &ast::Expr,
        arguments: &[ast::TypeExpr],
        holes: &dyn Fn() -> TypeId,
    ) -> Option<TypeId> {
        let (sema, types, context) = (self.checker.sema, self.types, self.context);
        let spelled = |inner: &ast::Expr| self.spelled_type(inner, &[], holes);
        match &expr.kind {
            ExprKind::Name(ast::DeclName { base, labels: None }) if self.find_local(base.name).is_none() => {
                matches!(sema.lookup_unqualified(*base, context), Found::Type)
                    .then(|| sema.named_type(None, *base, arguments, context, Some(holes)))?
            }
            ExprKind::Member(base, ast::DeclName { base: name, labels: None }) => match self.module(base) {
                Some(module) => sema.module_type(module, *name, arguments, context, Some(holes)),
                None if name.name == "Type" => spelled(base).map(|instance| self.dynamic_type(instance)),
                None if name.name == "Protocol" => spelled(base).map(|instance| self.checker.metatype(instance)),
                None => sema.named_type(Some(spelled(base)?), *name, arguments, context, Some(holes)),
            },
            ExprKind::Specialize(base, arguments) => self.spelled_type(base, arguments, holes),
            ExprKind::Type(written) => Some(sema.resolve_type_with(written, context, Some(holes))),
            ExprKind::Paren(inner) | ExprKind::OptionalChain(inner) => spelled(inner),
            ExprKind::BindOptional(payload) => spelled(payload).map(|payload| types.optional(payload)),
            ExprKind::Array(elements) if elements.len() == 1 => {
                spelled(&elements[0]).map(|element| types.array(element))
            }
            ExprKind::Dictionary(pairs) if pairs.len() == 1 => {
                let (decl, args) = (types.known(Known::Dictionary)?, [spelled(&pairs[0].0)?, spelled(&pairs[0].1)?]);
                sema.check_generic_arguments(
                    decl,
                    types.subs(&args),
                    context,
                    sema.generic_signature(context),
                    expr.span,
                );
                Some(types.nominal(decl, &args))
            }
            ExprKind::Tuple(elements) if !elements.is_empty() => {
                let element = |it: &ast::Argument| Some(TupleElement { label: it.label.name, ty: spelled(&it.value)? });
                Some(types.intern(TypeKind::Tuple(elements.iter().map(element).collect::<Option<_>>()?)))
            }
            _ => None,
        }
    }
}
