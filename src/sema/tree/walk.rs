//! Visits the children of any node, in evaluation order.

use super::{Block, Callee, Case, Condition, Expr, ExprKind, Pattern, PatternKind, Stmt, StmtKind};

#[derive(Clone, Copy)]
pub(crate) enum Node<'t> {
    Expr(&'t Expr),
    Stmt(&'t Stmt),
    Pattern(&'t Pattern),
    Block(&'t Block),
}

type Visit<'v, 't> = &'v mut dyn FnMut(Node<'t>);

impl<'t> Node<'t> {
    /// Enters closures, but not local functions.
    pub(crate) fn for_each_child(self, visit: Visit<'_, 't>) {
        match self {
            Self::Expr(expr) => expr_children(expr, visit),
            Self::Stmt(stmt) => stmt_children(stmt, visit),
            Self::Pattern(pattern) => pattern_children(pattern, visit),
            Self::Block(block) => block.statements.iter().map(Node::Stmt).for_each(visit),
        }
    }

    /// Whether the node, or one inside it, passes a test.
    pub(crate) fn any(self, test: &mut dyn FnMut(Node<'_>) -> bool) -> bool {
        let mut found = test(self);
        self.for_each_child(&mut |child| found = found || child.any(test));
        found
    }
}

fn exprs<'t>(list: impl IntoIterator<Item = &'t Expr>, visit: Visit<'_, 't>) {
    list.into_iter().map(Node::Expr).for_each(visit);
}

fn expr_children<'t>(expr: &'t Expr, visit: Visit<'_, 't>) {
    match &expr.kind {
        ExprKind::Literal(_)
        | ExprKind::Metatype
        | ExprKind::Local(_)
        | ExprKind::Global(_)
        | ExprKind::Function(_)
        | ExprKind::DefaultArgument
        | ExprKind::Discard => {}
        ExprKind::Array(elements) | ExprKind::Tuple(elements) => exprs(elements, visit),
        ExprKind::TypeOf(operand)
        | ExprKind::TupleElement(operand, _)
        | ExprKind::Force(operand)
        | ExprKind::BindOptional(operand)
        | ExprKind::Open(operand)
        | ExprKind::InOut(operand)
        | ExprKind::Delegate { call: operand, .. }
        | ExprKind::Convert(operand)
        | ExprKind::Cast { operand, .. }
        | ExprKind::OptionalChain(operand)
        | ExprKind::OptionalTry(operand)
        | ExprKind::ForceTry(operand) => visit(Node::Expr(operand)),
        ExprKind::Member(member) => exprs([&member.base].into_iter().chain(&member.indices), visit),
        ExprKind::KeyPathApply { root: first, path: second }
        | ExprKind::Assign { destination: first, value: second } => exprs([&**first, second], visit),
        ExprKind::Closure(function) => visit(Node::Block(&function.block)),
        ExprKind::Call(call) => {
            if let Callee::Method { receiver: operand, .. } | Callee::Value(operand) = &call.callee {
                visit(Node::Expr(operand));
            }
            exprs(&call.arguments, visit);
        }
        ExprKind::Ternary { condition, then, otherwise } => exprs([&**condition, then, otherwise], visit),
        ExprKind::Sequence(statements, value) => {
            statements.iter().map(Node::Stmt).chain([Node::Expr(value)]).for_each(visit);
        }
        ExprKind::Statement(stmt) => visit(Node::Stmt(stmt)),
    }
}

fn stmt_children<'t>(stmt: &'t Stmt, visit: Visit<'_, 't>) {
    match &stmt.kind {
        StmtKind::LocalFunction(_)
        | StmtKind::Break(_)
        | StmtKind::Continue(_)
        | StmtKind::Fallthrough
        | StmtKind::Fail => {}
        StmtKind::Expr(value) | StmtKind::Throw(value) | StmtKind::Yield(value) | StmtKind::Then(value) => {
            visit(Node::Expr(value));
        }
        StmtKind::Return(value) => exprs(value, visit),
        StmtKind::Bind { pattern, value } => {
            exprs(value, visit);
            visit(Node::Pattern(pattern));
        }
        StmtKind::If { conditions, then, otherwise, .. } => {
            condition_children(conditions, visit);
            [then].into_iter().chain(otherwise).map(Node::Block).for_each(visit);
        }
        StmtKind::Guard { conditions, otherwise: block } | StmtKind::While { conditions, body: block, .. } => {
            condition_children(conditions, visit);
            visit(Node::Block(block));
        }
        StmtKind::Repeat { body, condition, .. } => {
            visit(Node::Block(body));
            visit(Node::Expr(condition));
        }
        StmtKind::ForIn(each) => {
            exprs([&each.sequence, &each.make_iterator, &each.next], visit);
            visit(Node::Pattern(&each.pattern));
            exprs(&each.filter, visit);
            visit(Node::Block(&each.body));
        }
        StmtKind::Switch { subject, cases, .. } => {
            visit(Node::Expr(subject));
            case_children(cases, visit);
        }
        StmtKind::Do { body, catches, .. } => {
            visit(Node::Block(body));
            case_children(catches, visit);
        }
        StmtKind::Defer(block) => visit(Node::Block(block)),
    }
}

fn condition_children<'t>(conditions: &'t [Condition], visit: Visit<'_, 't>) {
    for condition in conditions {
        match condition {
            Condition::Bool(value) => visit(Node::Expr(value)),
            Condition::Match(pattern, value) => {
                visit(Node::Expr(value));
                visit(Node::Pattern(pattern));
            }
        }
    }
}

fn case_children<'t>(cases: &'t [Case], visit: Visit<'_, 't>) {
    for case in cases {
        for label in &case.labels {
            visit(Node::Pattern(&label.pattern));
            exprs(&label.guard, visit);
        }
        visit(Node::Block(&case.body));
    }
}

fn pattern_children<'t>(pattern: &'t Pattern, visit: Visit<'_, 't>) {
    match &pattern.kind {
        PatternKind::Wildcard | PatternKind::Local(_) | PatternKind::Global(_) | PatternKind::Bool(_) => {}
        PatternKind::Tuple(parts) | PatternKind::Case { payload: parts, .. } => {
            parts.iter().map(Node::Pattern).for_each(visit);
        }
        PatternKind::Cast(inner) => visit(Node::Pattern(inner)),
        PatternKind::Test { test, .. } => visit(Node::Expr(test)),
    }
}
