//! Closures: code that is entered only once the context has given it a type.
//!
//! A closure's only expression joins the constraints around it. Statements are checked on their own, on trial, and
//! tell the solver no more than the closure's type.

use std::rc::Rc;

use super::Solver;
use super::constraint::{Constraint, Reason};
use super::draft::{
    Application, Checked, ClosureId, ClosureShape, ClosureSite, ClosureSyntax, DraftId, DraftKind, Resolution,
    ScopeEntry, ScopeId,
};
use super::relate::is_inout;
use super::state::{Change, Flags, Role};
use crate::base::Span;
use crate::sema::body::closure_effects::closure_throws;
use crate::sema::body::facts::with_holes;
use crate::sema::body::{Purpose, local_kind};
use crate::sema::tree::LocalKind;
use crate::syntax::ast::{self, StmtKind};
use crate::types::{Differentiability, FunctionParam, FunctionType, Representation, TypeId};

/// A parameter as the closure names it.
struct Written {
    name: ast::Ident,
    param: Option<FunctionParam>,
}

impl<'a> Solver<'_, 'a> {
    pub(super) fn closure(&mut self, syntax: ClosureSyntax<'a>, span: Span) -> DraftId {
        let mut scope = self.scope;
        if let ClosureSyntax::Closure(closure) = syntax {
            closure.captures.iter().for_each(|capture| scope = self.capture(capture, scope));
        }
        let is_statement = matches!(syntax, ClosureSyntax::Statement(_));
        let ty = self.fresh_with(if is_statement { Flags::NONE } else { Flags::FUNCTION }, Role::Value, span);
        let id = self.closures.len();
        self.closures.push(ClosureSite { syntax, ty, scope, outer_scope: self.scope, argument: None, span });
        self.checked.push(None);
        self.shapes.push(is_statement.then(|| Rc::new(ClosureShape { ty, result: ty, scope, body: None })));
        self.demand(
            if is_statement { Constraint::Statements(id) } else { Constraint::Closure(id) },
            span,
            Reason::Other,
        );
        self.add(DraftKind::Closure(id), ty, span)
    }

    fn capture(&mut self, capture: &'a ast::Capture, parent: ScopeId) -> ScopeId {
        let mut value = self.generate(&capture.value);
        let kind = match capture.strength {
            ast::CaptureStrength::Strong => LocalKind::Let,
            ast::CaptureStrength::Unowned => LocalKind::Unowned,
            ast::CaptureStrength::Weak => {
                value = self.flattened(DraftKind::Coerce(value), value, capture.name.span);
                LocalKind::Weak
            }
        };
        self.enter_scope(capture.name, kind, self.drafts[value].ty, Some(value), parent)
    }

    pub(super) fn enter_scope(
        &mut self,
        name: ast::Ident,
        kind: LocalKind,
        ty: TypeId,
        value: Option<DraftId>,
        parent: ScopeId,
    ) -> ScopeId {
        let local = self.checker.new_local(name, TypeId::ERROR, kind);
        self.checker.captures.extend(value.map(|_| local));
        self.scopes.push(ScopeEntry { local, ty, value, parent });
        Some(self.scopes.len() - 1)
    }

    /// The entries of `inner` that `outer` lacks, outermost first.
    pub(super) fn entries_between(&self, outer: ScopeId, inner: ScopeId) -> Vec<ScopeEntry> {
        let count = self.scope_entries(inner).count() - self.scope_entries(outer).count();
        let mut entries: Vec<ScopeEntry> = self.scope_entries(inner).take(count).copied().collect();
        entries.reverse();
        entries
    }

    fn written_parameters(&mut self, closure: &ast::Closure, span: Span) -> Vec<Written> {
        let Some(parameters) = &closure.parameters else {
            let anonymous =
                |index| Written { name: ast::Ident { name: format!("${index}").into(), span }, param: None };
            return (0..closure.anonymous_parameters).map(anonymous).collect();
        };
        let (sema, context) = (self.checker.sema, self.context);
        let written = |parameter: &ast::ClosureParameter| {
            let param = parameter.ty.as_ref().map(|ty| {
                let param = with_holes(self.types, |holes| {
                    sema.resolve_parameter(ty, parameter.specifier, parameter.is_variadic, context, Some(holes))
                });
                if self.checker.is_error(param.ty) {
                    self.mistakes.get_or_insert_default();
                }
                FunctionParam { ty: self.open_holes(param.ty, ty.span), ..param }
            });
            Written { name: parameter.name, param }
        };
        parameters.iter().map(written).collect()
    }

    fn fresh_parameter(&mut self, written: &Written) -> FunctionParam {
        let role = Role::ClosureParameter(written.name.name);
        written.param.unwrap_or_else(|| FunctionParam::new(self.fresh_with(Flags::NONE, role, written.name.span)))
    }

    pub(super) fn give_own_shape(&mut self, id: ClosureId) -> bool {
        let ClosureSite { syntax, ty, span, .. } = self.closures[id];
        let result = self.fresh(span);
        let shape = match syntax {
            ClosureSyntax::Closure(closure) => {
                let params: Vec<_> =
                    self.written_parameters(closure, span).iter().map(|it| self.fresh_parameter(it)).collect();
                self.types
                    .function(FunctionType { throws: closure_throws(closure), ..FunctionType::new(params, result) })
            }
            _ => {
                let root = self.fresh(span);
                let own = self.own_key_path_type(syntax, root, result, span);
                own.or_else(|| self.checker.library_type("KeyPath", &[root, result])).unwrap_or(TypeId::ERROR)
            }
        };
        self.unify(ty, shape)
    }

    pub(super) fn enter_closure(&mut self, id: ClosureId) -> bool {
        let site = self.closures[id];
        let context = self.head(site.ty);
        if self.variable(context).is_some() {
            return self.defer(Constraint::Closure(id));
        }
        match (site.syntax, self.types.as_function(context)) {
            (ClosureSyntax::Closure(closure), Some(function)) => self.enter_function(id, closure, function),
            (ClosureSyntax::Closure(_), None) => self.fail_closure_type(id),
            _ => self.enter_key_path(id, context),
        }
    }

    fn enter_function(&mut self, id: ClosureId, closure: &'a ast::Closure, context: &FunctionType) -> bool {
        let site = self.closures[id];
        let written = self.written_parameters(closure, site.span);
        let Some(named) = self.fit_parameters(&written, context) else {
            return if written.len() == context.params.len() {
                self.fail_closure_type(id)
            } else {
                self.fail_closure_shape(id, closure, written.len())
            };
        };
        if !context.throws && closure_throws(closure) {
            return self.fail_with(site.span, |this| {
                let throwing = this.types.function(FunctionType { throws: true, ..context.clone() });
                this.checker.mismatch_message(Purpose::Value, this.resolve(throwing), this.resolve(site.ty))
            });
        }
        let result = closure.result.as_ref().map_or(context.result, |written| self.annotated_type(written));
        let reason = Reason::Value(Purpose::ClosureResult, result, context.result);
        if !self.require(Constraint::Convert { from: result, to: context.result }, site.span, reason) {
            return false;
        }
        if self.is_probing {
            return true;
        }
        let mut scope = site.scope;
        for (written, param) in written.iter().zip(&named) {
            scope = self.enter_scope(written.name, local_kind(param), param.ty, None, scope);
        }
        let own = FunctionType {
            params: if named.len() == context.params.len() { named } else { context.params.clone() },
            result,
            differentiability: Differentiability::None,
            representation: Representation::Thick,
            ..context.clone()
        };
        let body = if self.builder_of(id).is_some() {
            None
        } else {
            self.in_scope(scope, |this| this.only_expression(closure, result))
        };
        self.record(Change::Shape(id, Rc::new(ClosureShape { ty: self.types.function(own), result, scope, body })));
        body.is_some() || self.defer(Constraint::Statements(id))
    }

    /// The result builder on the parameter that the closure is passed for.
    fn builder_of(&self, id: ClosureId) -> Option<TypeId> {
        let (sema, (call, argument)) = (self.checker.sema, self.closures[id].argument?);
        let Resolution::Decl(choice) = self.resolutions[call].as_deref()? else { return None };
        let Application::Direct(matching) = &choice.application else { return None };
        let index = matching.iter().position(|source| source.arguments().contains(&argument))?;
        let builder = sema.result_builder(&sema.written_parameters(choice.decl).get(index)?.attributes, choice.decl)?;
        Some(self.resolve(self.types.subst(builder, self.types.decl(choice.decl).signature(), choice.substitutions)))
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let outcome = work(self);
        self.scope = outer;
        outcome
    }

    fn only_expression(&mut self, closure: &'a ast::Closure, result: TypeId) -> Option<DraftId> {
        let [ast::Stmt { kind: kind @ (StmtKind::Expr(expr) | StmtKind::Return(Some(expr))), .. }] =
            &closure.body.statements[..]
        else {
            return None;
        };
        let body = self.generate(expr);
        let value = self.drafts[body].ty;
        let constraint = match kind {
            StmtKind::Expr(_) => Constraint::Returns { value, result },
            _ => Constraint::Convert { from: value, to: result },
        };
        let purpose = if closure.result.is_some() { Purpose::DeclaredResult } else { Purpose::ClosureResult };
        self.demand(constraint, expr.span, Reason::Value(purpose, value, result));
        Some(body)
    }

    /// The named parameters with their types. Several of them may spread the context's one tuple.
    fn fit_parameters(&mut self, written: &[Written], context: &FunctionType) -> Option<Vec<FunctionParam>> {
        let given: Vec<FunctionParam> = match context.params[..] {
            _ if written.len() == context.params.len() => context.params.clone(),
            [only] if written.len() != 1 && !is_inout(&only) => match self.types.as_tuple(self.head(only.ty)) {
                Some(elements) => elements.iter().map(|element| FunctionParam::new(element.ty)).collect(),
                None if self.unbound(only.ty).is_none() || written.is_empty() => return None,
                None => {
                    let params: Vec<FunctionParam> = written.iter().map(|it| self.fresh_parameter(it)).collect();
                    let tuple = self.types.tuple(params.iter().map(|param| param.ty));
                    let reason = Reason::Value(Purpose::Argument, only.ty, tuple);
                    return self
                        .require(Constraint::Convert { from: only.ty, to: tuple }, written[0].name.span, reason)
                        .then_some(params);
                }
            },
            _ => return None,
        };
        let fit = |(written, given): (&Written, &FunctionParam)| match written.param {
            None => Some(FunctionParam { no_derivative: false, ..*given }),
            Some(own) if is_inout(&own) != is_inout(given) => None,
            Some(own) if is_inout(&own) || !self.is_settled(given.ty) => self.unify(given.ty, own.ty).then_some(own),
            Some(own) => self.convert(given.ty, own.ty).then_some(own),
        };
        (given.len() == written.len()).then(|| written.iter().zip(&given).map(fit).collect())?
    }

    /// Sets the closure's own type against the one that is wanted of it.
    fn fail_closure_type(&mut self, id: ClosureId) -> bool {
        let site = self.closures[id];
        self.fail_with(site.span, |this| {
            let (alone, _) = this
                .checker
                .on_trial(|checker| checker.infer(site.span, None, &|solver| solver.closure(site.syntax, site.span)));
            let wanted = this.resolve(site.ty);
            match site.argument.map(|_| Purpose::Argument).or_else(|| Some(this.context_of(site.ty)?.1)) {
                Some(purpose) if !this.checker.is_error(alone.ty) => {
                    this.checker.mismatch_message(purpose, alone.ty, wanted)
                }
                _ if this.types.as_function(wanted).is_some() => format!(
                    "the parameters of this closure do not match those of the expected type '{}'",
                    this.display(wanted)
                ),
                _ => format!("cannot convert a closure to a value of type '{}'", this.display(wanted)),
            }
        })
    }

    /// Whether all the variables that a closure's statements can see have their types.
    pub(super) fn is_ready(&self, id: ClosureId) -> bool {
        self.shapes[id]
            .as_ref()
            .is_some_and(|shape| self.scope_entries(shape.scope).all(|entry| self.is_settled(entry.ty)))
    }

    pub(super) fn run_statements(&mut self, index: usize) -> bool {
        let Constraint::Statements(id) = self.retire(index) else { return false };
        let Some(shape) = self.shapes[id].clone() else { return false };
        let entries = self.entries_between(None, shape.scope);
        for entry in &entries {
            self.checker.locals[entry.local].ty = self.resolve(entry.ty);
        }
        let (site, result) = (self.closures[id], self.resolve(shape.result));
        let locals: Vec<_> = entries.iter().map(|entry| entry.local).collect();
        let throws = self.types.as_function(shape.ty).is_some_and(|function| function.throws);
        let builder = self.builder_of(id);
        let (function, trial) = self.checker.try_statements(site.span, &locals, result, |checker| match site.syntax {
            ClosureSyntax::Statement(stmt) => Some(checker.check_value_statement(stmt, result)),
            ClosureSyntax::Closure(closure) => {
                let body =
                    builder.map_or(&closure.body, |it| checker.sema.apply_builder(it, &closure.body, checker.context));
                Some(checker.check_closure_statements(body, result, throws))
            }
            ClosureSyntax::KeyPath(_) | ClosureSyntax::Property(_) => None,
        });
        let Some(function) = function.filter(|_| !trial.has_failed) else {
            return self.fail_statements(trial.diagnostics);
        };
        let inferred = entries.iter().map(|entry| (entry.ty, self.checker.locals[entry.local].ty));
        let inferred: Vec<_> = inferred.chain([(result, function.result)]).collect();
        let checked = Checked { function, local_functions: trial.local_functions, warnings: trial.diagnostics };
        self.record(Change::Check(id, Rc::new(checked)));
        inferred.into_iter().all(|(own, found)| self.unify(own, found))
    }
}
