//! Reads off a closure's text whether it throws, which must be known before its type is.

use crate::syntax::ast::{self, ExprKind, SequenceItem, StmtKind, TryKind};

/// Whether a closure says that it throws, or has a `throw` or `try` that it does not catch itself.
pub(super) fn closure_throws(closure: &ast::Closure) -> bool {
    closure.effects.throws != ast::Throws::No || block_throws(&closure.body)
}

pub(super) fn catches_all(catches: &[ast::SwitchCase]) -> bool {
    use ast::PatternKind::{Name, Wildcard};
    let mut labels = catches.iter().flat_map(|case| &case.labels);
    labels.any(|label| label.guard.is_none() && matches!(label.pattern.kind, Wildcard | Name { .. }))
}

fn block_throws(block: &ast::Block) -> bool {
    block.statements.iter().any(statement_throws)
}

fn statement_throws(stmt: &ast::Stmt) -> bool {
    let in_conditions = |conditions: &[ast::Condition]| {
        conditions.iter().any(|condition| {
            let (ast::Condition::Expr(value)
            | ast::Condition::Unwrap { value, .. }
            | ast::Condition::Case { value, .. }) = condition;
            throws(value)
        })
    };
    let in_cases = |cases: &[ast::SwitchCase]| {
        cases
            .iter()
            .any(|case| block_throws(&case.body) || case.labels.iter().flat_map(|label| &label.guard).any(throws))
    };
    match &stmt.kind {
        StmtKind::Throw(_) => true,
        StmtKind::Decl(decl) => matches!(&decl.kind, ast::DeclKind::Variable(variable)
            if variable.bindings.iter().flat_map(|binding| &binding.initializer).any(throws)),
        StmtKind::Expr(value) | StmtKind::Return(Some(value)) | StmtKind::Yield(value) | StmtKind::Then(value) => {
            throws(value)
        }
        StmtKind::If { conditions, then, otherwise } => {
            in_conditions(conditions) || block_throws(then) || otherwise.as_deref().is_some_and(statement_throws)
        }
        StmtKind::Block(block) => block_throws(block),
        StmtKind::Guard { conditions, otherwise: block } | StmtKind::While { conditions, body: block } => {
            in_conditions(conditions) || block_throws(block)
        }
        StmtKind::Repeat { body, condition } => block_throws(body) || throws(condition),
        StmtKind::For(each) => throws(&each.sequence) || each.filter.iter().any(throws) || block_throws(&each.body),
        StmtKind::Switch { subject, cases } => throws(subject) || in_cases(cases),
        StmtKind::Do { body, catches, .. } => (!catches_all(catches) && block_throws(body)) || in_cases(catches),
        StmtKind::Labeled(_, inner) => statement_throws(inner),
        StmtKind::Defer(_)
        | StmtKind::Break(_)
        | StmtKind::Continue(_)
        | StmtKind::Fallthrough
        | StmtKind::Return(None) => false,
    }
}

fn throws(expr: &ast::Expr) -> bool {
    let in_arguments = |arguments: &[ast::Argument]| arguments.iter().any(|argument| throws(&argument.value));
    match &expr.kind {
        ExprKind::Try(kind, _) => *kind == TryKind::Plain,
        ExprKind::Interpolation(parts) => {
            parts.iter().any(|part| matches!(part, ast::StringPart::Value(arguments) if in_arguments(&arguments.items)))
        }
        ExprKind::Array(elements) => elements.iter().any(throws),
        ExprKind::Dictionary(pairs) => pairs.iter().any(|(key, value)| throws(key) || throws(value)),
        ExprKind::Tuple(elements) => in_arguments(elements),
        ExprKind::Call(base, arguments) | ExprKind::Subscript(base, arguments) => {
            throws(base) || in_arguments(&arguments.items)
        }
        ExprKind::Member(operand, _)
        | ExprKind::TupleIndex(operand, ..)
        | ExprKind::Paren(operand)
        | ExprKind::Prefix(_, operand)
        | ExprKind::Postfix(_, operand)
        | ExprKind::Inout(operand)
        | ExprKind::ForceUnwrap(operand)
        | ExprKind::BindOptional(operand)
        | ExprKind::OptionalChain(operand) => throws(operand),
        ExprKind::Sequence(first, items) => {
            throws(first)
                || items.iter().any(|item| match item {
                    SequenceItem::Binary(_, right) | SequenceItem::Assign(_, right) => throws(right),
                    SequenceItem::Ternary(_, then, otherwise) => throws(then) || throws(otherwise),
                    SequenceItem::Cast(..) => false,
                })
        }
        ExprKind::Statement(stmt) => statement_throws(stmt),
        _ => false,
    }
}
