//! Checks the declarations among statements: variables, local functions and local types.

use std::rc::Rc;
use std::sync::Arc;

use super::stmt::Tail;
use super::{Checker, Purpose};
use crate::base::{Diagnostic, Span};
use crate::sema::tree::{
    Condition, Expr, ExprKind, Literal, Local, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind,
};
use crate::syntax::ast::{self, AccessorKind, DeclKind, Modifier, TypeExprKind};
use crate::types::{self, Contents, Decl, DeclId, Modifiers, SignatureId, TypeId, TypeKind};

fn is_computed(binding: &ast::Binding) -> bool {
    binding.accessors.iter().any(|accessor| !matches!(accessor.kind, AccessorKind::WillSet | AccessorKind::DidSet))
}

/// Whether it is in scope throughout its block.
fn is_hoisted(decl: &ast::Decl) -> bool {
    match &decl.kind {
        DeclKind::Variable(variable) => variable.bindings.iter().any(is_computed),
        _ => true,
    }
}

impl<'a> Checker<'a> {
    /// The variables of top-level code are globals, and its other declarations are the module's.
    pub(super) fn check_script(&mut self, statements: &'a [ast::Stmt]) -> Vec<Stmt> {
        let mut output = Vec::new();
        for stmt in statements {
            let ast::StmtKind::Decl(decl) = &stmt.kind else {
                self.check_statement(stmt, Tail::None, &mut output);
                self.publish_guarded(&mut output);
                continue;
            };
            let DeclKind::Variable(variable) = &decl.kind else { continue };

            for binding in variable.bindings.iter().filter(|binding| !is_computed(binding)) {
                let (mut pattern, value) = self.in_scope(|this| this.check_binding(decl, binding));
                self.make_global(&mut pattern);
                output.push(Stmt { kind: StmtKind::Bind { pattern, value }, span: stmt.span });
            }
        }
        output
    }

    /// Functions can use the constants that a `guard` of top-level code binds, so each is copied to a global.
    fn publish_guarded(&mut self, output: &mut Vec<Stmt>) {
        let Some(Stmt { kind: StmtKind::Guard { conditions, .. }, .. }) = output.last() else { return };
        let patterns =
            conditions.iter().filter_map(|it| if let Condition::Match(pattern, _) = it { Some(pattern) } else { None });
        let constants: Vec<LocalId> =
            patterns.flat_map(Pattern::bound_locals).filter(|&it| self.locals[it].kind == LocalKind::Let).collect();
        for local in constants {
            let Local { name, ty, span, .. } = self.locals[local];
            let mut decl = Decl::new(types::DeclKind::Var, name, Some(self.context), span);
            decl.modifiers = Modifiers {
                is_let: true,
                is_stored: true,
                is_top_level: true,
                is_implicit: true,
                ..Modifiers::default()
            };
            (decl.ty, decl.signature, decl.discriminator) = (ty.into(), SignatureId::EMPTY.into(), span.start);
            let global = self.types.declare(decl);
            self.sema.bodies.guarded_constants.borrow_mut().insert(name, global);
            let pattern = Pattern { kind: PatternKind::Global(global), ty, span };
            output.push(Stmt { kind: StmtKind::Bind { pattern, value: Some(self.read(local, span)) }, span });
        }
    }

    fn make_global(&mut self, pattern: &mut Pattern) {
        match &mut pattern.kind {
            PatternKind::Tuple(parts) => parts.iter_mut().for_each(|part| self.make_global(part)),
            &mut PatternKind::Local(local) => {
                let Some(global) = self.sema.declaration_at(self.locals[local].span) else { return };
                self.sema.bodies.script_variables.borrow_mut().insert(global, pattern.ty);
                self.give_meaning(self.locals[local].name, None);
                self.sema.complete(global);
                pattern.kind = PatternKind::Global(global);
            }
            _ => {}
        }
    }

    fn declare_once(&mut self, span: Span, declare: impl FnOnce(&Self) -> Vec<DeclId>) -> Rc<[DeclId]> {
        let (memo, key) = (&self.sema.bodies.local_declarations, (span, self.context));
        let known = memo.borrow().get(&key).cloned();
        let declared = known.unwrap_or_else(|| declare(self).into());
        memo.borrow_mut().insert(key, Rc::clone(&declared));
        declared.iter().for_each(|&decl| self.give_meaning(self.types.decl(decl).name, None));
        declared
    }

    pub(super) fn declare_hoisted(&mut self, block: &ast::Block) {
        let hoisted = block.statements.iter().filter_map(|stmt| match &stmt.kind {
            ast::StmtKind::Decl(decl) if is_hoisted(decl) => Some(Arc::clone(decl)),
            _ => None,
        });
        let hoisted: Vec<_> = hoisted.collect();
        if !hoisted.is_empty() {
            self.declare_once(block.span, |this| this.sema.declare_locals(&hoisted, this.context, block.span));
        }
    }

    /// The block's own variables are those from `first_local` on.
    pub(super) fn check_local_declaration(
        &mut self,
        decl: &'a Arc<ast::Decl>,
        block: Span,
        first_local: LocalId,
        output: &mut Vec<Stmt>,
    ) {
        let sema = self.sema;
        if matches!(decl.kind, DeclKind::Variable(_)) && !is_hoisted(decl) {
            sema.check_local_modifiers(decl, self.context);
        }
        match &decl.kind {
            DeclKind::Function(function) => self.place_local_function(sema.declaration_at(function.name.span), output),
            DeclKind::Nominal(nominal) => {
                let visible = self.revealed.iter().copied().filter(|&name| self.find_local(name).is_some()).collect();
                let outer = sema.bodies.outer_variables.replace(visible);
                sema.declaration_at(nominal.name.span).into_iter().for_each(|it| sema.check_bodies_in(it));
                sema.bodies.outer_variables.replace(outer);
            }
            DeclKind::Variable(variable) if is_hoisted(decl) => {
                let declared = variable.bindings.iter().filter_map(|binding| sema.declaration_at(binding.pattern.span));
                declared
                    .flat_map(|it| sema.written_accessors(it))
                    .for_each(|it| self.place_local_function(Some(it), output));
            }
            DeclKind::Variable(_) => match sema.local_storage(decl, self.context) {
                None => self.check_variables(decl, first_local, output),
                Some(storage) => self.check_indirect_variable(decl, storage, block, first_local, output),
            },
            _ => {}
        }
    }

    /// A lazy, wrapped or observed variable: its storage, and the computed variables that go through that.
    fn check_indirect_variable(
        &mut self,
        decl: &'a Arc<ast::Decl>,
        storage: Arc<ast::Decl>,
        block: Span,
        first_local: LocalId,
        output: &mut Vec<Stmt>,
    ) {
        let (sema, kept) = (self.sema, &self.sema.bodies.local_storage);
        self.check_variables(&kept[kept.push(storage)], first_local, output);
        let Some(&Stmt { kind: StmtKind::Bind { pattern: Pattern { ty, .. }, .. }, .. }) = output.last() else {
            return;
        };
        let declared = self.declare_once(decl.span, |this| sema.declare_local_variable(decl, ty, this.context, block));
        for function in declared.iter().flat_map(|&it| sema.written_accessors(it).chain([it])) {
            self.place_local_function(Some(function), output);
        }
    }

    fn place_local_function(&mut self, decl: Option<DeclId>, output: &mut Vec<Stmt>) {
        let placed = |decl| Stmt { kind: StmtKind::LocalFunction(decl), span: self.types.decl(decl).span };
        output.extend(decl.filter(|&decl| self.sema.body(decl).is_some()).map(placed));
    }

    /// A local function sees the variables that are declared after it too, up to the next `guard`.
    pub(super) fn check_local_functions(&mut self, statements: &[Stmt]) {
        for stmt in statements {
            let StmtKind::LocalFunction(decl) = stmt.kind else { continue };
            for index in 0..self.types.decl(decl).labels.len() {
                self.sema.default_argument_body(decl, index);
            }
            let function = self.check_function(decl);
            self.local_functions.extend(function.map(|function| (decl, function)));
        }
    }

    fn check_variables(&mut self, decl: &'a ast::Decl, first_local: LocalId, output: &mut Vec<Stmt>) {
        let DeclKind::Variable(variable) = &decl.kind else { return };
        for binding in &variable.bindings {
            let (pattern, value) = self.check_binding(decl, binding);
            for local in pattern.bound_locals() {
                self.check_redeclaration(local, first_local);
                self.declared_locals.insert(local);
            }
            output.push(Stmt { kind: StmtKind::Bind { pattern, value }, span: decl.span });
        }
    }

    fn check_redeclaration(&mut self, local: LocalId, first_local: LocalId) {
        let (name, span) = (self.locals[local].name, self.locals[local].span);
        if let Some(earlier) =
            self.shadowed_local(name).filter(|it| *it >= first_local && self.declared_locals.contains(it))
        {
            let note = format!("'{name}' previously declared here");
            self.report(
                Diagnostic::error(span, format!("invalid redeclaration of '{name}'"))
                    .with_note(self.locals[earlier].span, note),
            );
        }
    }

    fn check_binding(&mut self, decl: &ast::Decl, binding: &'a ast::Binding) -> (Pattern, Option<Expr>) {
        let (span, is_weak) = (binding.pattern.span, decl.annotations.has(Modifier::Weak));
        let is_let = matches!(&decl.kind, DeclKind::Variable(variable) if variable.is_let);
        let written = binding.ty.as_ref();
        // A variable of a `some` type simply has the type of its value.
        let annotation =
            written.filter(|ty| !matches!(ty.kind, TypeExprKind::Opaque(_))).map(|ty| self.annotated_type(ty));
        let is_unwrapped = written.is_some_and(|ty| matches!(ty.kind, TypeExprKind::ImplicitlyUnwrapped(_)));
        let starts_nil =
            !is_let && (is_unwrapped || written.is_some_and(|ty| matches!(ty.kind, TypeExprKind::Optional(_))));
        let value = match (&binding.initializer, annotation) {
            (Some(written), _) => Some(self.check_initializer(written, annotation, is_weak)),
            (None, Some(ty)) if !self.types.has(ty, Contents::VARIABLE) => {
                starts_nil.then_some(Expr { kind: ExprKind::Literal(Literal::Nil), ty, span })
            }
            (None, _) => Some(self.error(span, "type annotation missing in pattern")),
        };
        let complete = annotation.filter(|&ty| !self.types.has(ty, Contents::VARIABLE));
        let ty = complete.or(value.as_ref().map(|value| value.ty)).unwrap_or(TypeId::ERROR);
        if is_weak || decl.annotations.has(Modifier::Unowned) {
            self.check_ownership(ty, is_weak, span);
        }
        let ty = self.fit_tuple_pattern(binding, ty);
        let pattern = self.bind_pattern(&binding.pattern, ty);
        for local in pattern.bound_locals() {
            self.locals[local].kind = match () {
                () if is_weak => LocalKind::Weak,
                () if decl.annotations.has(Modifier::Unowned) => LocalKind::Unowned,
                () if is_let => LocalKind::Let,
                () => LocalKind::Var,
            };
            written.into_iter().for_each(|ty| self.note_thrown_type(local, ty));
            self.late_constants.extend((is_let && value.is_none()).then_some(local));
            self.unwrapped_locals.extend(is_unwrapped.then_some(local));
        }
        (pattern, value)
    }

    pub(super) fn check_ownership(&mut self, ty: TypeId, is_weak: bool, span: Span) {
        if let Some(message) = self.sema.ownership_fault(ty, is_weak, self.context) {
            self.error(span, message);
        }
    }

    /// The type of a binding's value, unless its pattern is a tuple of another length.
    fn fit_tuple_pattern(&mut self, binding: &ast::Binding, ty: TypeId) -> TypeId {
        let (ast::PatternKind::Tuple(parts), Some(value)) = (&binding.pattern.kind, &binding.initializer) else {
            return ty;
        };
        let elements = self.types.as_tuple(ty).unwrap_or_default();
        if elements.len() == parts.len() || self.is_error(ty) {
            return ty;
        }
        let hole = self.types.intern(TypeKind::Variable(0));
        let wanted = self.types.tuple((0..parts.len()).map(|index| elements.get(index).map_or(hole, |it| it.ty)));
        self.error(value.span, self.mismatch_message(Purpose::Annotation, ty, wanted)).ty
    }

    pub(super) fn check_initializer(
        &mut self,
        written: &'a ast::Expr,
        annotation: Option<TypeId>,
        is_weak: bool,
    ) -> Expr {
        let is_empty = match &written.kind {
            ast::ExprKind::Array(elements) => elements.is_empty(),
            ast::ExprKind::Dictionary(pairs) => pairs.is_empty(),
            _ => false,
        };
        if is_empty && annotation.is_none() {
            return self.error(written.span, "empty collection literal requires an explicit type");
        }
        let value = self.check_expr(written, annotation.map(|ty| (ty, Purpose::Annotation)));
        self.require_explicit_self(&value);
        let is_erased = |element: &Expr| self.is_any(element.ty) && matches!(element.kind, ExprKind::Convert(_));
        let is_mixed = matches!(written.kind, ast::ExprKind::Array(_))
            && matches!(&value.kind, ExprKind::Array(elements) if elements.iter().all(is_erased));
        match annotation {
            None if is_mixed => {
                let message = "heterogeneous collection literal could only be inferred to '[Any]'; add \
                    explicit type annotation if this is intentional";
                self.error(written.span, message)
            }
            None if is_weak && self.types.optional_payload(value.ty).is_none() => {
                let optional = self.types.optional(value.ty);
                self.coerce(value, optional)
            }
            _ => value,
        }
    }

    /// `let pattern = optional` in a condition.
    pub(super) fn check_unwrapping(
        &mut self,
        pattern: &'a ast::Pattern,
        ty: Option<&ast::TypeExpr>,
        written: &'a ast::Expr,
    ) -> Condition {
        let payload = ty.map(|ty| self.annotated_type(ty));
        let mut value = self.check_expr(written, payload.map(|ty| (self.types.optional(ty), Purpose::Annotation)));
        if self.types.optional_payload(value.ty).is_none() && !matches!(self.types.kind(value.ty), TypeKind::Error) {
            let message = format!(
                "initializer for conditional binding must have Optional type, not '{}'",
                self.display(value.ty)
            );
            value = self.error(pattern.span, message);
        }
        let inner = self.bind_pattern(pattern, self.types.optional_payload(value.ty).unwrap_or(TypeId::ERROR));
        Condition::Match(self.some_pattern(inner, value.ty), value)
    }
}
