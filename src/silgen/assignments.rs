//! Assignments. The left side is evaluated first, but written only once the right side has its value.

use super::emitter::Emitter;
use super::places::{Intent, Place};
use super::values::Value;
use crate::sema::tree::{Expr, ExprKind};

/// The left side of an assignment, evaluated.
enum Destination {
    Place(Place),
    Tuple(Vec<Destination>),
    Discard,
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn assignment(&mut self, destination: &'t Expr, value: &'t Expr) {
        let destination = self.destination(destination);
        let value = self.expr(value);
        self.assign_to(&destination, value);
    }

    fn destination(&mut self, expr: &'t Expr) -> Destination {
        match &expr.kind {
            ExprKind::Discard => Destination::Discard,
            ExprKind::Tuple(parts) => Destination::Tuple(parts.iter().map(|part| self.destination(part)).collect()),
            _ => Destination::Place(self.place(expr, Intent::Write)),
        }
    }

    fn assign_to(&mut self, destination: &Destination, value: Value) {
        match destination {
            Destination::Place(place) => self.assign(place, value),
            Destination::Tuple(parts) => {
                parts.iter().zip(self.explode(value)).for_each(|(part, value)| self.assign_to(part, value));
            }
            Destination::Discard => {}
        }
    }
}
