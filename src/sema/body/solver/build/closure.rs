//! Builds closures, autoclosures, key paths, and statements that give values.

use crate::base::{Span, Symbol};
use crate::sema::body::solver::draft::{ClosureId, ClosureShape, ClosureSyntax, DraftId, ScopeEntry};
use crate::sema::body::solver::{Operand, Solver};
use crate::sema::body::{Checker, Frame};
use crate::sema::tree::{
    Block, Expr, ExprKind, Function, Literal, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind,
};
use crate::types::{FunctionParam, FunctionType, Known, ParamOwnership, TypeId};

impl Solver<'_, '_> {
    pub(super) fn build_closure(&mut self, id: ClosureId, ty: TypeId) -> Expr {
        let site = self.closures[id];
        let Some(shape) = self.shapes[id].clone() else { return self.checker.poison(site.span) };
        let mut bindings = Vec::new();
        for entry in self.entries_between(site.outer_scope, site.scope) {
            let pattern = self.entry_pattern(&entry);
            // A capture list is evaluated outside the closure.
            let outside = self.checker.implicit_self_uses.clone();
            let value = entry.value.map(|value| self.build(value));
            self.checker.implicit_self_uses = outside;
            bindings.push(Stmt { span: pattern.span, kind: StmtKind::Bind { pattern, value } });
        }
        let named: Vec<Pattern> =
            self.entries_between(site.scope, shape.scope).iter().map(|it| self.entry_pattern(it)).collect();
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

    /// A key path's indices are evaluated when it is formed.
    fn hold_indices(&mut self, getter: &mut Function, bindings: &mut Vec<Stmt>) {
        let mut link = returned_value(&mut getter.block);
        while let Some(expr) = link {
            if let ExprKind::Member(member) = &mut expr.kind {
                for index in member
                    .indices
                    .iter_mut()
                    .filter(|it| !matches!(it.kind, ExprKind::Literal(_) | ExprKind::DefaultArgument))
                {
                    *index = self.hold(index.clone(), bindings);
                }
            }
            link = base_mut(expr);
        }
    }

    /// The most capable key path that the getter's path allows.
    fn make_key_path(&mut self, mut getter: Function, getter_type: TypeId, wanted: TypeId, span: Span) -> Expr {
        let Some(path) = returned_value(&mut getter.block).cloned() else { return self.poison(span) };
        let root = self.locals[getter.parameters[0]].ty;
        let text = self.sema.sources.text(span);
        let id = format!(
            "\\{}{}",
            self.display(root),
            text.find('.').map_or_else(|| format!(".{text}"), |dot| text[dot..].into())
        );
        let id = Expr {
            kind: ExprKind::Literal(Literal::String(id.into())),
            ty: self.types.known_type(Known::String, &[]),
            span,
        };
        let getter = Expr { kind: ExprKind::Closure(Box::new(getter)), ty: getter_type, span };
        let mut arguments = vec![(Symbol::new("id"), Operand::Checked(&id)), ("get".into(), Operand::Checked(&getter))];
        let makers = [
            ("_makeReferenceWritableKeyPath", ParamOwnership::Default),
            ("_makeWritableKeyPath", ParamOwnership::Inout),
        ];
        let writable = makers.into_iter().find_map(|(maker, ownership)| {
            Some((maker, self.key_path_setter(&path, FunctionParam { ownership, ..FunctionParam::new(root) })?))
        });
        arguments.extend(writable.as_ref().map(|(_, setter)| ("set".into(), Operand::Checked(setter))));
        let made = self.call_library(writable.as_ref().map_or("_makeKeyPath", |it| it.0), &arguments, None, span);
        match self.types.as_nominal(wanted) {
            Some((class, _)) if !self.is_error(made.ty) && self.as_instance_of(made.ty, class).is_none() => {
                let (made, wanted) = (self.display(made.ty), self.display(wanted));
                self.error(span, format!("cannot convert key path type '{made}' to contextual type '{wanted}'"))
            }
            _ => made,
        }
    }

    fn key_path_setter(&mut self, path: &Expr, root: FunctionParam) -> Option<Expr> {
        let (span, mut is_writable) = (path.span, false);
        let ty = self.types.function(FunctionType::new([root, FunctionParam::new(path.ty)], TypeId::VOID));
        let setter = self.make_closure(ty, span, |checker, mut arguments, _| {
            let (value, mut destination) = (arguments.remove(1), path.clone());
            if let Some(root) = local_of(&arguments[0]) {
                reroot(&mut destination, root);
            }
            is_writable = checker.is_mutable(&destination);
            let kind = ExprKind::Assign { destination: Box::new(destination), value: Box::new(value) };
            Expr { kind, ty: TypeId::VOID, span }
        });
        is_writable.then_some(setter)
    }
}

fn local_of(argument: &Expr) -> Option<LocalId> {
    match &argument.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::InOut(place) => local_of(place),
        _ => None,
    }
}

fn returned_value(block: &mut Block) -> Option<&mut Expr> {
    match &mut block.statements.last_mut()?.kind {
        StmtKind::Return(value) => value.as_mut(),
        StmtKind::Expr(value) => Some(value),
        _ => None,
    }
}

fn base_mut(path: &mut Expr) -> Option<&mut Expr> {
    match &mut path.kind {
        ExprKind::Member(member) => Some(&mut member.base),
        ExprKind::TupleElement(base, _)
        | ExprKind::Force(base)
        | ExprKind::BindOptional(base)
        | ExprKind::OptionalChain(base)
        | ExprKind::Open(base)
        | ExprKind::Convert(base) => Some(base),
        _ => None,
    }
}

fn reroot(path: &mut Expr, root: LocalId) {
    match base_mut(path) {
        Some(base) => reroot(base, root),
        None => path.kind = ExprKind::Local(root),
    }
}
