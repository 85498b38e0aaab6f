//! Builds closures, autoclosures, and statements that give values.

use crate::sema::body::solver::Solver;
use crate::sema::body::solver::draft::{ClosureId, ClosureShape, ClosureSyntax, DraftId, ScopeEntry};
use crate::sema::body::{Checker, Frame};
use crate::sema::tree::{Expr, ExprKind, Function, LocalKind, Pattern, PatternKind, Stmt, StmtKind};
use crate::types::TypeId;

impl Solver<'_, '_> {
    pub(super) fn build_closure(&mut self, id: ClosureId, ty: TypeId) -> Expr {
        let site = self.closures[id];
        let Some(shape) = self.shapes[id].clone() else { return self.checker.poison(site.span) };
        let mut bindings = Vec::new();
        for entry in self.entries_between(site.outer_scope, site.scope) {
            let pattern = self.entry_pattern(&entry);
            if let kind @ (LocalKind::Weak | LocalKind::Unowned) = self.checker.locals[entry.local].kind {
                self.checker.check_ownership(pattern.ty, kind == LocalKind::Weak, pattern.span);
            }
            // A capture list is evaluated outside the closure.
            let outside = std::mem::take(&mut self.checker.implicit_self_uses);
            let value = entry.value.map(|value| self.build(value));
            self.checker.implicit_self_uses = outside;
            bindings.push(Stmt { span: pattern.span, kind: StmtKind::Bind { pattern, value } });
        }
        let named: Vec<Pattern> =
            self.entries_between(site.scope, shape.scope).iter().map(|it| self.entry_pattern(it)).collect();
        self.checker.check_distinct(&named.iter().filter_map(Pattern::local).collect::<Vec<_>>());
        let own_type = self.final_type(shape.ty, site.span);
        let Some(mut function) = self.build_function(id, &shape, own_type) else {
            return self.checker.poison(site.span);
        };
        if matches!(site.syntax, ClosureSyntax::Statement(_)) {
            return Expr {
                kind: ExprKind::Statement(Box::new(function.block.statements.remove(0))),
                ty,
                span: site.span,
            };
        }
        self.checker.take_parameters(&mut function, named, own_type);
        if !matches!(site.syntax, ClosureSyntax::Closure(_)) {
            self.checker.hold_indices(&mut function, &mut bindings);
        }
        let value = match self.types.as_function(ty) {
            Some(_) => Expr { kind: ExprKind::Closure(Box::new(function)), ty: own_type, span: site.span },
            None => self.checker.make_key_path(function, own_type, ty, site.span),
        };
        self.checker.coerce(value, ty).after(bindings)
    }

    fn entry_pattern(&mut self, entry: &ScopeEntry) -> Pattern {
        let span = self.checker.locals[entry.local].span;
        let ty = self.final_type(entry.ty, span);
        self.checker.locals[entry.local].ty = ty;
        Pattern { kind: PatternKind::Local(entry.local), ty, span }
    }

    /// The code, without its parameters.
    fn build_function(&mut self, id: ClosureId, shape: &ClosureShape, own_type: TypeId) -> Option<Function> {
        let Some(body) = shape.body else {
            let checked = self.checked[id].clone()?;
            self.checker.local_functions.extend(checked.local_functions.iter().cloned());
            checked.warnings.iter().for_each(|warning| self.checker.report(warning.clone()));
            return self.mistakes.is_none().then(|| checked.function.clone());
        };
        let (site, own) = (self.closures[id], self.types.as_function(own_type)?);
        let mark = self.checker.enter_scope();
        self.entries_between(site.outer_scope, shape.scope).iter().for_each(|entry| self.checker.reveal(entry.local));
        self.checker.frames.push(Frame::closure(own.result, own.throws));
        let value = self.build(body);
        self.checker.frames.pop();
        self.checker.leave_scope(mark);
        Some(Function::returning(self.checker.result_statement(value, own.result), own.result, site.span))
    }

    /// Also says whether the expression throws. A `try` outside the autoclosure covers it.
    pub(super) fn build_autoclosure(&mut self, value: DraftId, ty: TypeId) -> (Expr, bool) {
        let span = self.drafts[value].span;
        let Some(thunk) = self.types.as_function(ty) else { return (self.checker.poison(span), false) };
        let outer = self.checker.enter_autoclosure(thunk.throws);
        let value = self.build_as(value, thunk.result);
        let throws = self.checker.leave_autoclosure(outer);
        let function = Function::returning(Stmt { kind: StmtKind::Return(Some(value)), span }, thunk.result, span);
        (Expr { kind: ExprKind::Closure(Box::new(function)), ty, span }, throws)
    }
}

impl Checker<'_> {
    /// Named parameters that spread a tuple are bound from one unnamed parameter.
    fn take_parameters(&mut self, function: &mut Function, named: Vec<Pattern>, ty: TypeId) {
        let span = function.block.span;
        match self.types.as_function(ty).map(|own| &own.params[..]) {
            Some([tuple]) if named.len() != 1 => {
                let whole = self.temporary(tuple.ty, LocalKind::Let, span);
                let value = self.read(whole, span);
                let spread = self.types.tuple(named.iter().map(|part| part.ty));
                let value = Some(self.coerce(value, spread));
                let pattern = Pattern { kind: PatternKind::Tuple(named), ty: spread, span };
                function.block.statements.insert(0, Stmt { kind: StmtKind::Bind { pattern, value }, span });
                function.parameters.push(whole);
            }
            _ => function.parameters.extend(named.iter().filter_map(Pattern::local)),
        }
    }
}
