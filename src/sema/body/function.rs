//! Checks each kind of code as a function: sets up its parameters, and infers its result where that is not written.

use rustc_hash::FxHashMap;

use super::checker::FrameKind;
use super::effects::Effects;

use super::facts::with_holes;
use super::stmt::{Tail, gives_value};
use super::{Checker, Frame, Purpose, local_kind};
use crate::base::Span;
use crate::sema::tree::{Block, Expr, ExprKind, Function, LocalId, LocalKind, Stmt, StmtKind};
use crate::syntax::ast;
use crate::types::{Contents, DeclId, DeclKind, TypeId, TypeKind};

fn called_declaration(call: &Expr) -> Option<DeclId> {
    match &call.kind {
        ExprKind::Call(call) => Some(call.callee.declaration()?.decl),
        ExprKind::Force(inner) => called_declaration(inner),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_top_level(&mut self) -> Function {
        let statements = self.sema.top_level_code();
        self.frame_mut().effects = Effects::of_function(true);
        let span = statements.iter().fold(Span::NONE, |span, stmt| span.to(stmt.span));
        let block = Block { statements: self.check_script(statements), span };
        Function { self_parameter: None, parameters: Vec::new(), result: TypeId::VOID, block }
    }

    /// A declaration's body, which for a local function may use the variables now in scope.
    pub(super) fn check_function(&mut self, decl: DeclId) -> Option<Function> {
        let body = self.sema.body(decl)?;
        self.sema.complete(decl);
        let body = self.sema.builder_of_body(decl).map_or(body, |builder| self.sema.apply_builder(builder, body, decl));
        let outer = std::mem::replace(&mut self.context, decl);
        let function = self.in_scope(|this| this.check_function_body(decl, body));
        self.context = outer;
        Some(function)
    }

    fn check_function_body(&mut self, decl: DeclId, body: &'a ast::Block) -> Function {
        let (kind, ty) = (self.types.decl(decl).kind, self.sema.interface_type(decl));
        let signature = self.types.as_function(ty);
        let self_parameter = self.declare_self(decl, ty, body.span);
        self.self_parameter = self.self_parameter.or(self_parameter);
        let names = self.sema.parameters(decl);
        let params = signature.map_or(&[][..], |function| &function.params);
        let parameter = |(index, name): (usize, _)| match params.get(index) {
            Some(param) => self.new_local(name, param.ty, local_kind(param)),
            None => self.new_local(name, TypeId::ERROR, LocalKind::Var),
        };
        let parameters: Vec<LocalId> = names.into_iter().enumerate().map(parameter).collect();
        self.apply_specifiers(decl, &parameters);
        self_parameter.iter().chain(&parameters).for_each(|&local| self.reveal(local));
        let result = match signature {
            _ if matches!(kind, DeclKind::Init | DeclKind::Deinit) => TypeId::VOID,
            Some(function) => function.result,
            None => TypeId::ERROR,
        };
        if self.is_error(ty) {
            self.poison(body.span);
        }
        let effects = self.declared_effects(decl, signature.is_none_or(|function| function.throws));
        let wanted = self.with_opaque_holes(result);
        let opaque_result = (wanted != result).then_some(result);
        self.frames.push(Frame { opaque_result, ..Frame::new(FrameKind::Declaration, wanted, effects) });
        let mut block = match &body.statements[..] {
            &[ast::Stmt { kind: ast::StmtKind::Expr(ast::Expr { kind: ast::ExprKind::Nil, .. }), span }]
                if self.types.decl(decl).modifiers.is_failable =>
            {
                Block { statements: vec![Stmt { kind: StmtKind::Fail, span }], span: body.span }
            }
            _ => self.check_block_as(body, if result == TypeId::VOID { Tail::None } else { Tail::Return }),
        };
        block.statements.extend(self.implicit_super_init(decl, body.span));
        self.finish_effects(decl);
        let found = self.frames.pop().map_or(result, |frame| frame.result);
        if self.types.has(found, Contents::VARIABLE) && !self.has_failed() {
            let message = "function declares an opaque return type, but has no return statements in its \
                body from which to infer an underlying type";
            self.error(self.types.decl(decl).span, message);
        }
        Function { self_parameter, parameters, result: found, block }
    }

    /// What is written on parameters but is no part of their types: `consuming`, `!` and the `E` of `throws(E)`.
    fn apply_specifiers(&mut self, decl: DeclId, parameters: &[LocalId]) {
        for (written, &local) in self.sema.written_parameters(decl).iter().zip(parameters) {
            self.note_thrown_type(local, &written.ty);
            if written.specifier == ast::Specifier::Consuming && !self.sema.is_library(decl) {
                self.locals[local].kind = LocalKind::Var;
            }
            self.unwrapped_locals
                .extend(matches!(written.ty.kind, ast::TypeExprKind::ImplicitlyUnwrapped(_)).then_some(local));
        }
    }

    fn declare_self(&mut self, decl: DeclId, ty: TypeId, span: Span) -> Option<LocalId> {
        let declared = self.types.decl(decl);
        let member = if matches!(declared.kind, DeclKind::Accessor(_)) { declared.parent? } else { decl };
        let own = self.self_type().filter(|_| self.is_member(member))?;
        let own = if self.types.has(ty, Contents::DYNAMIC_SELF) {
            self.types.intern(TypeKind::DynamicSelf(own))
        } else {
            own
        };
        let (ty, kind) = match declared.kind {
            _ if self.types.decl(member).modifiers.is_static => (self.metatype(own), LocalKind::Let),
            _ if self.is_class(own) => (own, LocalKind::Let),
            DeclKind::Init => (own, LocalKind::Var),
            _ if declared.modifiers.is_mutating => (own, LocalKind::InOut),
            _ => (own, LocalKind::Let),
        };
        Some(self.new_local(ast::Ident { name: "self".into(), span }, ty, kind))
    }

    /// The initializer whose own code, and not a closure in it, is being checked.
    pub(super) fn initializer(&self) -> Option<DeclId> {
        (self.types.decl(self.context).kind == DeclKind::Init && self.frame().kind == FrameKind::Declaration)
            .then_some(self.context)
    }

    pub(super) fn note_delegation(&mut self, call: &Expr, is_super: bool) {
        self.frame_mut().has_delegated = true;
        let (modifiers, Some(own)) = (self.types.decl(self.context).modifiers, self.self_type()) else { return };
        let is_optional = self.types.optional_payload(call.ty).is_some() && call.ty != own;
        let (name, callee) = (self.display(own), called_declaration(call));
        let message = match (is_super, modifiers.is_convenience) {
            (true, false) if callee.is_some_and(|it| self.types.decl(it).modifiers.is_convenience) => {
                format!(
                    "must call a designated initializer of the superclass '{}'",
                    self.display(self.types.superclass(own).unwrap_or(own))
                )
            }
            (false, false) if self.is_class(own) => format!(
                "designated initializer for '{name}' cannot delegate (with 'self.init'); did \
                    you mean this to be a convenience initializer?"
            ),
            (true, true) => format!(
                "convenience initializer for '{name}' must delegate (with 'self.init') rather \
                    than chaining to a superclass initializer (with 'super.init')"
            ),
            _ if is_optional && !modifiers.is_failable => {
                let (action, callee) = (
                    if is_super { "chain" } else { "delegate" },
                    callee.map(|it| self.sema.labelled_name(it)).unwrap_or_default(),
                );
                format!(
                    "a non-failable initializer cannot {action} to failable initializer '{callee}' written with 'init?'"
                )
            }
            _ => return,
        };
        self.error(call.span, message);
    }

    /// If there is none to imply, definite initialization reports the missing call.
    fn implicit_super_init(&mut self, decl: DeclId, body: Span) -> Option<Stmt> {
        let declared = self.types.decl(decl);
        if declared.kind != DeclKind::Init || declared.modifiers.is_convenience || self.frame().has_delegated {
            return None;
        }
        let span = Span::new(body.end.saturating_sub(1), body.end);
        let superclass =
            Expr { kind: ExprKind::Metatype, ty: self.metatype(self.types.superclass(self.self_type()?)?), span };
        let (call, trial) = self.on_trial(|this| {
            let outer = this.enter_try(ast::TryKind::Plain);
            let call = this.call_member(&superclass, "init", &[], span);
            this.leave_try(outer, span);
            call
        });
        if trial.has_failed
            || self.types.optional_payload(call.ty).is_some()
            || called_declaration(&call).is_some_and(|it| self.types.decl(it).modifiers.is_convenience)
        {
            return None;
        }
        Some(Stmt::of(Expr {
            kind: ExprKind::Delegate { call: Box::new(call), is_super: true },
            ty: TypeId::VOID,
            span,
        }))
    }

    /// The statements of a closure. A `return` that cannot tell the result's type gets a second chance once a later
    /// one has.
    pub(super) fn check_closure_statements(&mut self, body: &'a ast::Block, result: TypeId, throws: bool) -> Function {
        let check = |this: &mut Self, result: TypeId, tail| {
            this.frames.push(Frame::closure(result, throws));
            let block = this.check_block_as(body, if result == TypeId::VOID { Tail::None } else { tail });
            let found = this.frames.pop().map_or(result, |frame| frame.result);
            let result = if matches!(this.types.kind(found), TypeKind::Variable(_)) { TypeId::VOID } else { found };
            Function { self_parameter: None, parameters: Vec::new(), result, block }
        };
        if !self.types.has(result, Contents::VARIABLE) {
            return check(self, result, Tail::Return);
        }
        let (first, trial) = self.on_trial(|this| check(this, result, Tail::Return));
        if trial.has_failed {
            let is_statement = matches!(&body.statements[..], [only] if gives_value(only));
            let retries =
                [(first.result, Tail::Return, first.result != TypeId::VOID), (result, Tail::None, is_statement)];
            for (result, tail, _) in
                retries.into_iter().filter(|retry| retry.2 && !self.types.has(retry.0, Contents::ERROR))
            {
                let (second, retrial) = self.on_trial(|this| check(this, result, tail));
                if !retrial.has_failed {
                    self.accept(retrial);
                    return second;
                }
            }
        }
        self.accept(trial);
        if self.types.has(first.result, Contents::VARIABLE) && !self.has_failed() {
            self.error(body.span, "cannot infer the result type of this closure without a type annotation");
        }
        first
    }

    /// An `if` or `switch` in the place of a value, as the only statement of a function.
    pub(super) fn check_value_statement(&mut self, stmt: &'a ast::Stmt, ty: TypeId) -> Function {
        if !gives_value(stmt) {
            let mut branches = std::iter::successors(Some(stmt), |it| {
                if let ast::StmtKind::If { otherwise, .. } = &it.kind { otherwise.as_deref() } else { None }
            });
            let lacks_else = branches.any(|it| matches!(it.kind, ast::StmtKind::If { otherwise: None, .. }));
            self.error(
                stmt.span,
                match lacks_else {
                    true => "'if' must have an unconditional 'else' to be used as expression",
                    false => "non-expression branch of 'if' or 'switch' expression may only end with a 'throw'",
                },
            );
        }
        let purpose = if self.types.has(ty, Contents::VARIABLE) { Purpose::InferredBranch } else { Purpose::Branch };
        self.frame_mut().values.push((ty, purpose));
        let targets = std::mem::take(&mut self.frame_mut().targets);
        let mut statements = Vec::new();
        self.check_statement(stmt, Tail::Then, &mut statements);
        self.frame_mut().targets = targets;
        let found = self.frame_mut().values.pop().map_or(ty, |value| value.0);
        let result = if self.types.has(found, Contents::VARIABLE) { TypeId::VOID } else { found };
        Function { self_parameter: None, parameters: Vec::new(), result, block: Block { statements, span: stmt.span } }
    }

    pub(super) fn check_default_argument(&mut self, index: usize) -> Option<Function> {
        let written = self.sema.default_value(self.context, index)?;
        let param = *self.types.as_function(self.sema.interface_type(self.context))?.params.get(index)?;
        let span = written.span;
        self.frame_mut().effects = Effects::forbidden_in("a default argument");
        let (value, ty) = match self.types.as_function(param.ty) {
            Some(thunk) if param.is_autoclosure => {
                let value = self.check_expr(written, Some((thunk.result, Purpose::DefaultArgument)));
                (self.make_closure(param.ty, span, |_, _, _| value), param.ty)
            }
            _ => self.check_default_value(written, param.ty),
        };
        Some(Function::returning(Stmt { kind: StmtKind::Return(Some(value)), span }, ty, span))
    }

    /// A value that does not suit all generic arguments decides them, and then has a type of its own.
    fn check_default_value(&mut self, written: &'a ast::Expr, declared: TypeId) -> (Expr, TypeId) {
        let check =
            |this: &mut Self, ty| this.on_trial(|it| it.check_expr(written, Some((ty, Purpose::DefaultArgument))));
        let (value, trial) = check(self, declared);
        if trial.has_failed && self.sema.may_decide_generics(self.context, declared) {
            let mut holes = FxHashMap::default();
            let open = with_holes(self.types, |hole| {
                self.types.transform(declared, false, Contents::PARAM, |part| {
                    matches!(self.types.kind(part), TypeKind::Param { .. })
                        .then(|| *holes.entry(part).or_insert_with(hole))
                })
            });
            let (value, trial) = check(self, open);
            if !trial.has_failed && !self.types.has(value.ty, Contents::PARAM) {
                self.accept(trial);
                let ty = value.ty;
                return (value, ty);
            }
        }
        self.accept(trial);
        (value, declared)
    }

    /// The initializer of a lazy property may use `self`. Its code is kept when the getter is checked.
    pub(super) fn infer_lazy_type(mut self, variable: DeclId) -> TypeId {
        let Some(ast::Binding { ty, initializer: Some(written), .. }) = self.sema.binding(variable) else {
            return TypeId::ERROR;
        };
        if let Some(own) = self.self_type().filter(|_| self.is_member(variable)) {
            let this = self.new_local(ast::Ident { name: "self".into(), span: written.span }, own, LocalKind::Var);
            self.reveal(this);
        }
        let ty = self.check_initializer(written, ty.as_ref().map(|ty| self.annotated_type(ty)), false).ty;
        self.finish(None);
        ty
    }

    /// If the variable is one of a tuple pattern's, the function gives its element.
    pub(super) fn check_initial_value(&mut self, variable: DeclId) -> Option<Function> {
        let (written, binding) = (self.sema.initial_value(variable)?, self.sema.binding(variable));
        let (decl, span) = (self.types.decl(variable), written.span);
        if decl.modifiers.is_top_level {
            self.frame_mut().effects = Effects::of_function(true);
        } else if self.is_member(variable) {
            self.frame_mut().effects = Effects::forbidden_in("a property initializer");
        }
        let tuple = binding.map(|it| &it.pattern).filter(|pattern| matches!(pattern.kind, ast::PatternKind::Tuple(_)));
        let declared = (tuple.is_none() && decl.ty.get().is_some()).then(|| self.sema.interface_type(variable));
        let annotation = || binding?.ty.as_ref().map(|ty| self.annotated_type(ty));
        let wanted = declared.map(|ty| self.with_opaque_holes(ty)).or_else(annotation);
        let is_weak = self.sema.annotations(variable).has(ast::Modifier::Weak);
        let mut value = self.check_initializer(written, wanted, is_weak);
        if let Some(declared) = declared {
            self.check_underlying(declared, value.ty, span, true);
        }
        if let Some(pattern) = tuple {
            let pattern = self.bind_pattern(pattern, value.ty);
            let own = self.find_local(decl.name).map(|local| self.read(local, span))?;
            value = own.after(vec![Stmt { kind: StmtKind::Bind { pattern, value: Some(value) }, span }]);
        }
        let ty = value.ty;
        Some(Function::returning(Stmt { kind: StmtKind::Return(Some(value)), span }, ty, span))
    }
}
