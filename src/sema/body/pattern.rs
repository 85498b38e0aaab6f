//! Checks a pattern against the type of the value that it matches.

use super::facts::with_holes;
use super::{Checker, Purpose};
use crate::base::{Span, Symbol};
use crate::sema::tree::{CaseLabel, LocalId, LocalKind, Pattern, PatternKind};
use crate::syntax::ast::{self, PatternElement};
use crate::types::{Contents, DeclId, DeclKind, Known, TupleElement, TypeId, TypeKind};

impl<'a> Checker<'a> {
    /// Also brings the pattern's variables into scope.
    pub(super) fn bind_pattern(&mut self, written: &'a ast::Pattern, ty: TypeId) -> Pattern {
        let pattern = self.check_pattern(written, ty);
        let locals = pattern.bound_locals();
        self.check_distinct(&locals);
        locals.into_iter().for_each(|local| self.reveal(local));
        pattern
    }

    /// Reports variables of one pattern or parameter list that have the same name.
    pub(super) fn check_distinct(&mut self, locals: &[LocalId]) {
        let mut seen = rustc_hash::FxHashSet::default();
        for &local in locals {
            let (name, span) = (self.locals[local].name, self.locals[local].span);
            if !name.is_empty() && !seen.insert(name) {
                self.error(span, format!("invalid redeclaration of '{name}'"));
            }
        }
    }

    /// The labels of one case, which all bind the variables of the first.
    pub(super) fn check_labels(&mut self, labels: &'a [ast::CaseLabel], subject: TypeId) -> Vec<CaseLabel> {
        let mut shared: Option<Vec<LocalId>> = None;
        let check = |label: &'a ast::CaseLabel| {
            let mut pattern = self.check_pattern(&label.pattern, subject);
            let own = pattern.bound_locals();
            self.check_distinct(&own);
            let shared = shared.get_or_insert_with(|| own.clone());
            let name = |local: &LocalId| self.locals[*local].name;
            let lacks = |list: &[LocalId], local: &LocalId| list.iter().all(|other| name(other) != name(local));
            match shared.iter().find(|it| lacks(&own, it)).or_else(|| own.iter().find(|it| lacks(shared, it))).map(name)
            {
                Some(missing) => drop(self.error(pattern.span, format!("'{missing}' must be bound in every pattern"))),
                None => self.share_locals(&mut pattern, shared),
            }
            let guard = self.in_scope(|this| {
                shared.iter().for_each(|&local| this.reveal(local));
                label.guard.as_ref().map(|guard| this.check_boolean(guard))
            });
            CaseLabel { pattern, guard }
        };
        let checked = labels.iter().map(check).collect();
        shared.into_iter().flatten().for_each(|local| self.reveal(local));
        checked
    }

    fn share_locals(&mut self, pattern: &mut Pattern, shared: &[LocalId]) {
        match &mut pattern.kind {
            PatternKind::Local(local) => {
                *local = shared
                    .iter()
                    .copied()
                    .find(|&it| self.locals[it].name == self.locals[*local].name)
                    .unwrap_or(*local);
                let expected = self.locals[*local].ty;
                if expected != pattern.ty && !self.is_error(expected) && !self.is_error(pattern.ty) {
                    let (own, expected) = (self.display(pattern.ty), self.display(expected));
                    self.error(
                        pattern.span,
                        format!("pattern variable bound to type '{own}', expected type '{expected}'"),
                    );
                }
            }
            PatternKind::Tuple(parts) | PatternKind::Case { payload: parts, .. } => {
                parts.iter_mut().for_each(|part| self.share_locals(part, shared))
            }
            PatternKind::Cast(inner) => self.share_locals(inner, shared),
            _ => {}
        }
    }

    pub(super) fn some_pattern(&mut self, payload: Pattern, ty: TypeId) -> Pattern {
        let span = payload.span;
        let kind = self
            .types
            .optional_case(true)
            .map_or(PatternKind::Wildcard, |case| PatternKind::Case { case, payload: vec![payload] });
        Pattern { kind, ty, span }
    }

    fn check_pattern(&mut self, written: &'a ast::Pattern, ty: TypeId) -> Pattern {
        let span = written.span;
        if let Some(payload) =
            self.types.optional_payload(ty).filter(|&payload| self.looks_through_optional(written, payload))
        {
            let inner = self.check_pattern(written, payload);
            return self.some_pattern(inner, ty);
        }
        let kind = match &written.kind {
            ast::PatternKind::Wildcard => PatternKind::Wildcard,
            &ast::PatternKind::Name { name, is_mutable } => {
                PatternKind::Local(self.new_local(name, ty, if is_mutable { LocalKind::Var } else { LocalKind::Let }))
            }
            ast::PatternKind::Tuple(parts) => return self.check_tuple_pattern(parts, ty, span),
            ast::PatternKind::Case { .. } => return self.check_case_pattern(written, ty),
            ast::PatternKind::Optional(inner) => {
                let Some(payload) = self.types.optional_payload(ty) else {
                    return self.refuse(std::iter::once(&**inner), ty, span, |shown| {
                        format!("'?' pattern cannot match values of type '{shown}'")
                    });
                };
                let inner = self.check_pattern(inner, payload);
                return self.some_pattern(inner, ty);
            }
            ast::PatternKind::Is(target) => {
                PatternKind::Cast(Box::new(Pattern { kind: PatternKind::Wildcard, ty: self.cast_target(target), span }))
            }
            ast::PatternKind::Cast(inner, target) => {
                let target = self.cast_target(target);
                let inner = self.check_pattern(inner, target);
                if inner.ty == ty { inner.kind } else { PatternKind::Cast(Box::new(inner)) }
            }
            ast::PatternKind::Expr(expr) => return self.check_expression_pattern(expr, ty),
        };
        Pattern { kind, ty, span }
    }

    fn cast_target(&mut self, written: &ast::TypeExpr) -> TypeId {
        let target = self.sema.resolve_type(written, self.context);
        if self.is_error(target) { self.poison(written.span).ty } else { target }
    }

    /// Tuples, booleans and the payload's cases match inside an optional without a `?`.
    fn looks_through_optional(&self, written: &ast::Pattern, payload: TypeId) -> bool {
        match &written.kind {
            ast::PatternKind::Tuple(_) => true,
            ast::PatternKind::Case { ty: None, name, .. } if name.name == "some" || name.name == "none" => false,
            ast::PatternKind::Case { name, .. } => {
                self.find_case(payload, name).is_some()
                    || self.types.optional_payload(payload).is_some_and(|it| self.looks_through_optional(written, it))
            }
            ast::PatternKind::Expr(expr) => matches!(expr.kind, ast::ExprKind::Bool(_)),
            _ => false,
        }
    }

    /// Reports a pattern that cannot match, unless the type is already in error, and still binds its variables.
    fn refuse(
        &mut self,
        parts: impl Iterator<Item = &'a ast::Pattern>,
        ty: TypeId,
        span: Span,
        message: impl FnOnce(String) -> String,
    ) -> Pattern {
        if !self.is_error(ty) {
            self.error(span, message(self.display(ty)));
        }
        let parts = parts.map(|part| self.check_pattern(part, TypeId::ERROR)).collect();
        Pattern { kind: PatternKind::Tuple(parts), ty: self.poison(span).ty, span }
    }

    fn check_tuple_pattern(&mut self, parts: &'a [PatternElement], ty: TypeId, span: Span) -> Pattern {
        let patterns = parts.iter().map(|part| &part.pattern);
        match self.types.as_tuple(ty) {
            Some(elements) if elements.len() == parts.len() => {
                let parts =
                    patterns.zip(elements).map(|(part, element)| self.check_pattern(part, element.ty)).collect();
                Pattern { kind: PatternKind::Tuple(parts), ty, span }
            }
            Some(_) => self.refuse(patterns, ty, span, |shown| {
                format!(
                    "tuple pattern has the wrong length for tuple type \
                '{shown}'"
                )
            }),
            None => self.refuse(patterns, ty, span, |shown| {
                format!(
                    "tuple pattern cannot match values of non-tuple type \
                '{shown}'"
                )
            }),
        }
    }

    fn find_case(&self, ty: TypeId, name: &ast::Ident) -> Option<DeclId> {
        self.types.nominal_kind(ty).filter(|&kind| kind == DeclKind::Enum)?;
        self.members(ty, name.name).iter().copied().find(|&decl| self.types.decl(decl).kind == DeclKind::Case)
    }

    fn may_have_member(&self, ty: TypeId, name: &ast::Ident) -> bool {
        let is_enum = self.types.nominal_kind(ty) == Some(DeclKind::Enum) && self.types.optional_payload(ty).is_none();
        !(is_enum && self.members(ty, name.name).is_empty())
    }

    fn check_case_pattern(&mut self, written: &'a ast::Pattern, ty: TypeId) -> Pattern {
        let (ast::PatternKind::Case { ty: qualifier, name, payload, expression }, span) = (&written.kind, written.span)
        else {
            return self.check_pattern(written, ty);
        };
        let parts = payload.as_deref().unwrap_or_default();
        let patterns = parts.iter().map(|part| &part.pattern);
        let named = qualifier.as_deref().map(|qualifier| self.qualifying_type(qualifier, expression.is_some()));
        let same_enum =
            |named: TypeId| self.types.as_nominal(named).map(|it| it.0) == self.types.as_nominal(ty).map(|it| it.0);
        let owner = match named {
            Some(Some(named)) if !same_enum(named) => named,
            Some(None) => TypeId::ERROR,
            _ => ty,
        };
        let Some(case) = self.find_case(owner, name).filter(|_| !self.is_error(ty)) else {
            return match expression {
                Some(expr) if qualifier.is_some() || self.may_have_member(ty, name) => {
                    let (pattern, trial) = self.on_trial(|this| this.check_expression_pattern(expr, ty));
                    let is_unknown = qualifier.is_none()
                        && self.members(self.types.optional_payload(ty).unwrap_or(ty), name.name).is_empty();
                    if trial.has_failed && is_unknown {
                        return self.refuse_member(parts, name, ty, span);
                    }
                    self.accept(trial);
                    pattern
                }
                _ => self.refuse_member(parts, name, owner, span),
            };
        };
        let may_cast = matches!(self.types.kind(ty), TypeKind::Existential(_) | TypeKind::Param { .. });
        if owner != ty && (!may_cast || self.types.has(owner, Contents::VARIABLE)) {
            let own = self.display(owner);
            return self.refuse(patterns, ty, span, |shown| format!("pattern of type '{own}' cannot match '{shown}'"));
        }
        let Some(payload) = self.check_payload(case, owner, parts, span) else {
            let problem = self.payload_mismatch(case, owner, parts);
            return self.refuse(patterns, ty, span, |_| problem);
        };
        let pattern = Pattern { kind: PatternKind::Case { case, payload }, ty: owner, span };
        if owner == ty { pattern } else { Pattern { kind: PatternKind::Cast(Box::new(pattern)), ty, span } }
    }

    fn refuse_member(&mut self, parts: &'a [PatternElement], name: &ast::Ident, ty: TypeId, span: Span) -> Pattern {
        self.refuse(parts.iter().map(|part| &part.pattern), ty, span, |shown| {
            format!("type '{shown}' has no member '{}'", name.name)
        })
    }

    /// What stands before the dot. If the pattern may be an expression, that need not be a type.
    fn qualifying_type(&self, written: &ast::TypeExpr, may_be_value: bool) -> Option<TypeId> {
        let ast::TypeExprKind::Named { base, name, arguments } = &written.kind else {
            return Some(self.annotated_type(written));
        };
        if !may_be_value {
            return Some(self.annotated_type(written));
        }
        let base = match base {
            Some(base) => Some(self.qualifying_type(base, true)?),
            None if self.find_local(name.name).is_some() => return None,
            None => None,
        };
        with_holes(self.types, |holes| self.sema.named_type(base, *name, arguments, self.context, Some(holes)))
    }

    /// The types of a case's associated values.
    pub(super) fn payload_types(&self, case: DeclId, owner: TypeId) -> Vec<TypeId> {
        let (written, args) =
            (self.sema.interface_type(case), self.sema.context_substitutions(owner, case, self.context));
        let constructor =
            self.sema.reduce(self.types.subst(written, self.types.decl(case).signature(), args), self.context);
        self.types.as_function(constructor).iter().flat_map(|it| &it.params).map(|param| param.ty).collect()
    }

    fn payload_mismatch(&self, case: DeclId, owner: TypeId, parts: &[PatternElement]) -> String {
        let (params, decl) = (self.payload_types(case, owner), self.types.decl(case));
        let shown = self.display(self.types.tuple_or_single(&params));
        let mut labels = parts.iter().map(|part| part.label.name).zip(&decl.labels[..]);
        match labels.find(|&(written, &label)| !written.is_empty() && written != label) {
            Some((written, label)) if parts.len() == params.len() => format!(
                "tuple pattern element label '{written}' must be '{}'",
                if label.is_empty() { "_" } else { label.as_str() }
            ),
            _ if params.is_empty() => {
                format!("pattern with associated values does not match enum case '{}'", decl.name)
            }
            _ if params.len() == 1 => format!("tuple pattern cannot match values of the non-tuple type '{shown}'"),
            _ => format!("tuple pattern has the wrong length for tuple type '{shown}'"),
        }
    }

    fn check_payload(
        &mut self,
        case: DeclId,
        owner: TypeId,
        parts: &'a [PatternElement],
        span: Span,
    ) -> Option<Vec<Pattern>> {
        let (types, params) = (self.types, self.payload_types(case, owner));
        let labels = &types.decl(case).labels;
        let fits = |(part, label): (&PatternElement, &Symbol)| part.label.name.is_empty() || part.label.name == *label;
        match (parts, &params[..]) {
            ([], _) => Some(Vec::new()),
            _ if parts.len() == params.len() => {
                parts.iter().zip(&labels[..]).all(fits).then(|| {
                    parts.iter().zip(&params).map(|(part, &ty)| self.check_pattern(&part.pattern, ty)).collect()
                })
            }
            ([_, _, ..], &[only]) if types.as_tuple(only).is_some() => {
                Some(vec![self.check_tuple_pattern(parts, only, span)])
            }
            ([whole], [_, _, ..]) => {
                let elements = params.iter().zip(&labels[..]).map(|(&ty, &label)| TupleElement { label, ty });
                Some(vec![self.check_pattern(&whole.pattern, types.intern(TypeKind::Tuple(elements.collect())))])
            }
            _ => None,
        }
    }

    fn check_expression_pattern(&mut self, expr: &'a ast::Expr, ty: TypeId) -> Pattern {
        let (span, boolean) = (expr.span, self.types.known_type(Known::Bool, &[]));
        let kind = match (&expr.kind, self.types.optional_case(false)) {
            (ast::ExprKind::Nil, Some(case)) if self.types.optional_payload(ty).is_some() => {
                PatternKind::Case { case, payload: Vec::new() }
            }
            (ast::ExprKind::Bool(value), _) if ty == boolean => PatternKind::Bool(*value),
            _ => {
                let subject = self.temporary(ty, LocalKind::Let, span);
                let test = self.call_match(expr, &self.read(subject, span), Some((boolean, Purpose::Condition)));
                if self.is_error(test.ty) {
                    return Pattern { kind: PatternKind::Wildcard, ty: test.ty, span };
                }
                PatternKind::Test { subject, test: Box::new(test) }
            }
        };
        Pattern { kind, ty, span }
    }
}
