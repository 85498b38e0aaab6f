//! Folds a sequence of operands and operators into a tree, by precedence and associativity.

use std::cmp::Ordering;

use super::Checker;
use crate::base::{Diagnostic, Span, Symbol, limits};
use crate::syntax::ast::{self, Associativity, SequenceItem};

/// Operators in one sequence. Folding turns them into depth, which all later stages recurse over.
const MAX_OPERATORS: usize = 16 * limits::NESTING_DEPTH;

pub(super) enum Folded<'a> {
    Operand(&'a ast::Expr),
    /// An operator, an assignment or a ternary, between its outer operands.
    Infix(Box<Folded<'a>>, &'a SequenceItem, Box<Folded<'a>>),
    Cast(Box<Folded<'a>>, ast::CastKind, &'a ast::TypeExpr),
}

impl<'a> Checker<'a> {
    pub(super) fn fold(&self, first: &'a ast::Expr, items: &'a [SequenceItem]) -> Result<Folded<'a>, Diagnostic> {
        if items.len() > MAX_OPERATORS {
            let message = format!("expression has more than {MAX_OPERATORS} operators; break it up into several");
            return Err(Diagnostic::error(first.span, message));
        }
        let mut waiting: Vec<(Folded<'a>, &'a SequenceItem, Symbol)> = Vec::new();
        let mut current = Folded::Operand(first);
        for item in items {
            let (group, span) = self.group_of(item)?;
            while let Some(&(_, _, earlier)) = waiting.last()
                && self.binds_first(earlier, group, span)?
                && let Some((left, operator, _)) = waiting.pop()
            {
                current = Folded::Infix(Box::new(left), operator, Box::new(current));
            }
            current = match item {
                SequenceItem::Cast(kind, _, target) => Folded::Cast(Box::new(current), *kind, target),
                SequenceItem::Binary(_, right)
                | SequenceItem::Assign(_, right)
                | SequenceItem::Ternary(_, _, right) => {
                    waiting.push((current, item, group));
                    Folded::Operand(right)
                }
            };
        }
        let close = |right, (left, operator, _)| Folded::Infix(Box::new(left), operator, Box::new(right));
        Ok(waiting.into_iter().rev().fold(current, close))
    }

    /// Whether an optional chain on the left of the item covers the right too.
    pub(super) fn is_assignment(&self, item: &SequenceItem) -> bool {
        let group = self.group_of(item).ok().and_then(|(group, _)| self.sema.precedence(group));
        matches!(item, SequenceItem::Assign(..)) || group.is_some_and(|group| group.is_assignment)
    }

    fn group_of(&self, item: &SequenceItem) -> Result<(Symbol, Span), Diagnostic> {
        Ok(match *item {
            SequenceItem::Binary(ast::Ident { name, span }, _) => {
                let missing = || Diagnostic::error(span, format!("cannot find operator '{name}' in scope"));
                (self.sema.precedence_group(name).ok_or_else(missing)?, span)
            }
            SequenceItem::Assign(span, _) => ("AssignmentPrecedence".into(), span),
            SequenceItem::Ternary(span, ..) => ("TernaryPrecedence".into(), span),
            SequenceItem::Cast(_, span, _) => ("CastingPrecedence".into(), span),
        })
    }

    fn binds_first(&self, earlier: Symbol, later: Symbol, span: Span) -> Result<bool, Diagnostic> {
        let problem = if earlier == later {
            match self.sema.precedence(earlier).map(|group| group.associativity).unwrap_or_default() {
                Associativity::None => format!("non-associative precedence group '{earlier}'"),
                associativity => return Ok(associativity == Associativity::Left),
            }
        } else {
            match self.sema.compare_precedence(earlier, later) {
                None => format!("unordered precedence groups '{earlier}' and '{later}'"),
                order => return Ok(order == Some(Ordering::Greater)),
            }
        };
        Err(Diagnostic::error(span, format!("adjacent operators are in {problem}")))
    }
}
