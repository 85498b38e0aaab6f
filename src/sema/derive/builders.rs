//! Result builders: rewrites a body into the calls of its builder's methods.
//!
//! Invariant: the result is ordinary syntax, in which each component is a constant that is checked by itself.

use std::sync::Arc;

use super::plain_variable;
use crate::base::{Span, Symbol};
use crate::sema::Sema;
use crate::syntax::ast::{self, Block, Expr, ExprKind, Stmt, StmtKind};
use crate::types::{AccessorKind, DeclId, DeclKind, TypeId, TypeKind};

struct Transform<'s> {
    sema: &'s Sema<'s>,
    builder: TypeId,
    context: DeclId,
}

/// Makes the value of a branch from the component that its block gives.
type Injection<'i> = &'i dyn Fn(Expr) -> Expr;

impl Sema<'_> {
    /// The builder that one of a declaration's or a parameter's attributes names.
    pub(in crate::sema) fn result_builder(&self, attributes: &[ast::Attribute], context: DeclId) -> Option<TypeId> {
        attributes.iter().find_map(|attribute| {
            let ast::AttributeArguments::Custom { ty, .. } = &attribute.arguments else { return None };
            let is_builder = self.has_attribute(*self.referents(ty, context, false).first()?, "resultBuilder");
            is_builder.then(|| self.resolve_type(ty, context))
        })
    }

    /// Whether a property's attribute names a builder of the user's. It is asked before names can be looked up.
    pub(in crate::sema) fn is_builder_name(&self, ty: &ast::TypeExpr) -> bool {
        ty.name().is_some_and(|name| self.derived.builder_names.borrow().contains(&name))
    }

    pub(in crate::sema) fn note_builder_names(&self, files: &[ast::File]) {
        for item in files.iter().flat_map(|file| &file.items) {
            if let StmtKind::Decl(decl) = &item.kind
                && let ast::DeclKind::Nominal(nominal) = &decl.kind
                && decl.annotations.attribute("resultBuilder").is_some()
            {
                self.derived.builder_names.borrow_mut().insert(nominal.name.name);
            }
        }
    }

    /// The builder of a function or getter: its own, its property's, or that of a requirement which it meets.
    pub(in crate::sema) fn builder_of_body(&self, decl: DeclId) -> Option<TypeId> {
        let written = |decl| self.result_builder(&self.annotations(decl).attributes, decl);
        let is_getter = self.decl(decl).kind == DeclKind::Accessor(AccessorKind::Get);
        let member = self.storage_of(decl).filter(|_| is_getter).unwrap_or(decl);
        written(decl).or_else(|| written(member)).or_else(|| {
            let protocols = self.conformed_protocols(self.member_owner(member).filter(|_| !self.is_library(member))?);
            let namesakes = protocols.into_iter().flat_map(|it| self.value_members(it, self.decl(member).name, member));
            namesakes.filter(|&it| self.is_requirement(it) && self.have_same_shape(it, member)).find_map(written)
        })
    }

    /// The body as the builder makes it. One that says `return` is left as it is.
    pub(in crate::sema) fn apply_builder<'b>(&'b self, builder: TypeId, body: &'b Block, context: DeclId) -> &'b Block {
        if has_return(&body.statements) {
            return body;
        }
        let known = self.derived.transformed.borrow().get(&(body.span, builder)).copied();
        let index =
            known.unwrap_or_else(|| self.derived.bodies.push(Transform { sema: self, builder, context }.body(body)));
        self.derived.transformed.borrow_mut().insert((body.span, builder), index);
        &self.derived.bodies[index]
    }
}

fn has_return(statements: &[Stmt]) -> bool {
    statements.iter().any(|stmt| match &stmt.kind {
        StmtKind::Return(_) => true,
        StmtKind::If { then, otherwise, .. } => {
            has_return(&then.statements) || otherwise.iter().any(|it| has_return(std::slice::from_ref(it)))
        }
        StmtKind::Block(block) | StmtKind::Guard { otherwise: block, .. } => has_return(&block.statements),
        StmtKind::Switch { cases, .. } => cases.iter().any(|case| has_return(&case.body.statements)),
        _ => false,
    })
}

fn named(name: impl Into<Symbol>, span: Span) -> ast::DeclName {
    ast::DeclName { base: ast::Ident { name: name.into(), span }, labels: None }
}

fn reference(name: impl Into<Symbol>, span: Span) -> Expr {
    Expr { kind: ExprKind::Name(named(name, span)), span }
}

fn call_member<'l>(base: Expr, name: &str, arguments: impl IntoIterator<Item = (&'l str, Expr)>) -> Expr {
    let span = base.span;
    let argument =
        |(label, value): (&str, Expr)| ast::Argument { label: ast::Ident { name: label.into(), span }, value };
    let arguments = ast::Arguments { items: arguments.into_iter().map(argument).collect(), trailing: 0, span };
    let callee = Expr { kind: ExprKind::Member(Box::new(base), named(name, span)), span };
    Expr { kind: ExprKind::Call(Box::new(callee), arguments), span }
}

fn as_value(kind: StmtKind, span: Span) -> Expr {
    Expr { kind: ExprKind::Statement(Box::new(Stmt { kind, span })), span }
}

/// Adds a statement that declares a constant, and gives a reference to that.
fn hold(prefix: &str, value: Expr, span: Span, statements: &mut Vec<Stmt>) -> Expr {
    let name = ast::Ident { name: format!("$__{prefix}{}", span.start).into(), span };
    let mut constant = plain_variable(name, None, Some(value));
    if let ast::DeclKind::Variable(variable) = &mut Arc::make_mut(&mut constant).kind {
        variable.is_let = true;
    }
    statements.push(Stmt { kind: StmtKind::Decl(constant), span });
    reference(name.name, span)
}

fn is_nil(value: &Expr) -> Expr {
    let span = value.span;
    let comparison =
        ast::SequenceItem::Binary(ast::Ident { name: "==".into(), span }, Expr { kind: ExprKind::Nil, span });
    Expr { kind: ExprKind::Sequence(Box::new(value.clone()), vec![comparison]), span }
}

/// A branch that only gives a value.
fn giving(value: Expr) -> Block {
    let span = value.span;
    Block { statements: vec![Stmt { kind: StmtKind::Then(value), span }], span }
}

/// `if conditions { then } else { nil }`
fn or_nil(conditions: Vec<ast::Condition>, then: Block) -> Expr {
    let span = then.span;
    let otherwise = Stmt { kind: StmtKind::Block(giving(Expr { kind: ExprKind::Nil, span })), span };
    as_value(StmtKind::If { conditions, then, otherwise: Some(Box::new(otherwise)) }, span)
}

impl Transform<'_> {
    fn has(&self, method: &str) -> bool {
        !self.sema.lookup_member(self.builder, method.into(), self.context).is_empty()
    }

    fn call<'l>(&self, method: &str, arguments: impl IntoIterator<Item = (&'l str, Expr)>, span: Span) -> Expr {
        call_member(reference(self.sema.spell(self.builder), span), method, arguments)
    }

    fn call_if_declared(&self, method: &str, value: Expr) -> Expr {
        let span = value.span;
        if self.has(method) { self.call(method, [("", value)], span) } else { value }
    }

    fn body(&self, body: &Block) -> Block {
        let (mut statements, value) = self.block(body);
        statements.push(Stmt {
            kind: StmtKind::Return(Some(self.call_if_declared("buildFinalResult", value))),
            span: body.span,
        });
        Block { statements, span: body.span }
    }

    /// The statements that make a block's components, and the expression that joins those.
    fn block(&self, block: &Block) -> (Vec<Stmt>, Expr) {
        let (mut statements, mut components) = (Vec::new(), Vec::new());
        let is_partial = self.has("buildPartialBlock");
        for stmt in &block.statements {
            let span = stmt.span;
            if matches!(stmt.kind, StmtKind::Decl(_) | StmtKind::Throw(_)) {
                statements.push(stmt.clone());
                continue;
            }
            let value = match (self.component(stmt), is_partial.then(|| components.pop())) {
                (value, None) => value,
                (value, Some(None)) => self.call("buildPartialBlock", [("first", value)], span),
                (value, Some(Some(earlier))) => {
                    self.call("buildPartialBlock", [("accumulated", earlier), ("next", value)], span)
                }
            };
            components.push(hold("component", value, span, &mut statements));
        }
        let whole = is_partial.then(|| components.pop()).flatten();
        (
            statements,
            whole.unwrap_or_else(|| self.call("buildBlock", components.into_iter().map(|it| ("", it)), block.span)),
        )
    }

    fn branch(&self, block: &Block, inject: Injection) -> Block {
        let (mut statements, value) = self.block(block);
        statements.push(Stmt { kind: StmtKind::Then(inject(value)), span: block.span });
        Block { statements, span: block.span }
    }

    fn component(&self, stmt: &Stmt) -> Expr {
        let span = stmt.span;
        match &stmt.kind {
            StmtKind::Expr(value) => self.call_if_declared("buildExpression", value.clone()),
            StmtKind::If { conditions, then, otherwise: None } if self.has("buildOptional") => {
                self.call("buildOptional", [("", self.optional(conditions.clone(), then))], span)
            }
            StmtKind::If { conditions, then, otherwise: Some(otherwise) } if self.has("buildEither") => {
                self.alternatives(conditions, then, otherwise)
            }
            StmtKind::Block(block) => as_value(StmtKind::Block(self.branch(block, &|value| value)), span),
            StmtKind::Do { body, catches, .. } if catches.is_empty() => {
                as_value(StmtKind::Block(self.branch(body, &|value| value)), span)
            }
            StmtKind::Switch { subject, cases } if self.has("buildEither") => {
                let case = |(index, case): (usize, &ast::SwitchCase)| ast::SwitchCase {
                    labels: case.labels.clone(),
                    body: self.branch(&case.body, &|value| self.either(value, index, cases.len())),
                };
                as_value(
                    StmtKind::Switch { subject: subject.clone(), cases: cases.iter().enumerate().map(case).collect() },
                    span,
                )
            }
            StmtKind::For(each) if self.has("buildArray") => {
                self.call("buildArray", [("", self.turns(each, span))], span)
            }
            _ => {
                let builder = self.sema.show(self.builder, self.context);
                self.sema.error(
                    span,
                    format!("closure containing control flow statement cannot be used with result builder '{builder}'"),
                );
                Expr { kind: ExprKind::Error, span }
            }
        }
    }

    /// The block's component if the conditions hold, and otherwise `nil`.
    fn optional(&self, conditions: Vec<ast::Condition>, block: &Block) -> Expr {
        or_nil(conditions, self.branch(block, &|value| self.some(value)))
    }

    fn some(&self, value: Expr) -> Expr {
        let types = self.sema.types;
        let optional = self.sema.spell(types.optional(types.intern(TypeKind::Variable(0))));
        call_member(reference(optional, value.span), "some", [("", value)])
    }

    /// Each branch gives an optional, and one expression then chooses, so that its type can depend on both.
    fn alternatives(&self, conditions: &[ast::Condition], then: &Block, otherwise: &Stmt) -> Expr {
        let (span, mut statements) = (otherwise.span, Vec::new());
        let first = hold("first", self.optional(conditions.to_vec(), then), span, &mut statements);
        let second = or_nil(vec![ast::Condition::Expr(is_nil(&first))], giving(self.some(self.component(otherwise))));
        let second = hold("second", second, span, &mut statements);
        let chosen = |value: &Expr, index| {
            self.either(Expr { kind: ExprKind::ForceUnwrap(Box::new(value.clone())), span }, index, 2)
        };
        let choice = ast::SequenceItem::Ternary(span, chosen(&first, 0), chosen(&second, 1));
        let value = Expr { kind: ExprKind::Sequence(Box::new(is_nil(&second)), vec![choice]), span };
        statements.push(Stmt { kind: StmtKind::Then(value), span });
        as_value(StmtKind::Block(Block { statements, span }), span)
    }

    /// Marks the value as one of `count` alternatives, which are the leaves of a balanced tree.
    fn either(&self, value: Expr, index: usize, count: usize) -> Expr {
        let (span, half) = (value.span, count.div_ceil(2));
        match () {
            () if count == 1 => value,
            () if index < half => self.call("buildEither", [("first", self.either(value, index, half))], span),
            () => self.call("buildEither", [("second", self.either(value, index - half, count - half))], span),
        }
    }

    /// The components of a loop's turns: `sequence.compactMap { if case pattern = $element, filter { ... } }`.
    fn turns(&self, each: &ast::ForStmt, span: Span) -> Expr {
        let name = ast::Ident { name: "$element".into(), span };
        let matches = ast::Condition::Case { pattern: each.pattern.clone(), value: reference(name.name, span) };
        let conditions = std::iter::once(matches).chain(each.filter.clone().map(ast::Condition::Expr)).collect();
        let turn = Stmt { kind: StmtKind::Return(Some(self.optional(conditions, &each.body))), span };
        let parameter =
            ast::ClosureParameter { name, specifier: ast::Specifier::Default, ty: None, is_variadic: false };
        let closure = ast::Closure {
            parameters: Some(vec![parameter]),
            body: Block { statements: vec![turn], span },
            ..ast::Closure::default()
        };
        call_member(
            each.sequence.clone(),
            "compactMap",
            [("", Expr { kind: ExprKind::Closure(Box::new(closure)), span })],
        )
    }
}
