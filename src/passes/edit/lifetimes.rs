//! Ends the lifetimes of owned values.

use rustc_hash::FxHashSet;

use super::Editor;
use crate::analysis::{DeadEnds, Liveness};
use crate::base::Span;
use crate::sil::{Body, Builder, InstId, Op, Position, Use, ValueId};

/// The instructions up to which a use that does not consume needs its value; `None` if that cannot be told.
pub(in crate::passes) fn lifetime_users(body: &Body, operand: Use) -> Option<Vec<InstId>> {
    let Use { inst, .. } = operand;
    let users_of = |value, ops: &[Op]| -> Vec<InstId> {
        body.users(value).filter(|&it| ops.contains(&body.op(it))).chain([inst]).collect()
    };
    match body.op(inst) {
        Op::BeginBorrow | Op::StoreBorrow => {
            let borrow = body.results(inst).next()?;
            let is_reborrowed = body.users(borrow).any(|user| body.op(user) == Op::Br);
            (!is_reborrowed).then(|| users_of(borrow, &[Op::EndBorrow]))
        }
        Op::Apply
        | Op::TryApply
        | Op::CopyValue
        | Op::DebugValue
        | Op::FixLifetime
        | Op::ClassMethod
        | Op::ValueMetatype
        | Op::ExistentialMetatype
        | Op::SelectEnum
        | Op::StoreWeak => Some(vec![inst]),
        _ => None,
    }
}

impl Editor<'_> {
    /// Destroys an owned value wherever it stops being needed without being consumed. Leaves it as it is if a use may
    /// keep it for an unknown time. The control flow must be normalized.
    pub(in crate::passes) fn complete_lifetime(&mut self, value: ValueId) {
        let (mut users, mut consumers) = (FxHashSet::default(), FxHashSet::default());
        for operand in self.body.uses(value) {
            if self.body.consumes(self.types, operand) {
                consumers.insert(operand.inst);
            } else if let Some(ends) = lifetime_users(self.body, operand) {
                users.extend(ends);
            } else {
                return;
            }
        }
        users.extend(&consumers);
        let mut ends = self.ends_of(value, &users, &consumers);
        // A borrow need not end on a path that never returns, so the value may still be in use there.
        if !ends.is_empty() && users.iter().any(|&it| matches!(self.body.op(it), Op::BeginBorrow | Op::StoreBorrow)) {
            let dead_ends = DeadEnds::new(self.body);
            ends.retain(|&end| !matches!(end, Position::Before(it) if dead_ends.contains(self.body.block_of(it))));
        }
        for position in ends {
            Builder::at(self.types, self.body, position, Span::NONE).destroy_value(value);
        }
    }

    /// Where a value stops being needed by `users`, but for just after those among them that consume it.
    pub(in crate::passes) fn ends_of(
        &self,
        value: ValueId,
        users: &FxHashSet<InstId>,
        consumers: &FxHashSet<InstId>,
    ) -> Vec<Position> {
        let liveness = Liveness::new(self.body, value, users);
        let mut ends: Vec<_> = liveness.dead_successors.iter().map(|&block| self.body.start_of(block)).collect();
        for &user in liveness.last_users.iter().filter(|user| !consumers.contains(user)) {
            ends.extend(self.positions_after(user));
        }
        if users.is_empty() {
            ends.extend(self.position_of(value));
        }
        ends
    }

    /// Replaces the result of a borrowing instruction by a value that is made from other `borrows`, which end where it
    /// ended.
    pub(in crate::passes) fn replace_borrow(&mut self, inst: InstId, value: ValueId, borrows: &[ValueId]) {
        let old = self.body.result(inst);
        for end in self.users(old) {
            if self.body.op(end) == Op::EndBorrow {
                borrows.iter().rev().for_each(|&borrow| self.before(end).end_borrow(borrow));
                self.body.remove(end);
            }
        }
        self.body.replace_all_uses(old, value);
    }

    /// Just after a value's definition.
    pub(in crate::passes) fn position_of(&self, value: ValueId) -> Option<Position> {
        let after = self.body.defining_inst(value).map(|inst| self.body.after(inst));
        after.or_else(|| Some(self.body.start_of(self.body.defining_block(value)?)))
    }
}
