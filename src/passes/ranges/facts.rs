//! What is known of 64-bit integers at one point: an interval for each, and bounds on their differences.
//!
//! Invariant: every fact is about true integers, never about values that have wrapped. A proof takes a bounded number
//! of steps.

use rustc_hash::FxHashMap;

use crate::sil::ValueId;
use crate::sil::builtin::Builtin;

/// How many bounds one proof may follow, how many of each value's, and how long a chain of them.
const PROOF_STEPS: usize = 60;
const BREADTH: usize = 8;
const DEPTH: usize = 5;

/// Both ends are included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Interval {
    low: i128,
    high: i128,
}

impl Interval {
    const ALL: Self = Self::new(i64::MIN as i128, i64::MAX as i128);
    pub(super) const NON_NEGATIVE: Self = Self::new(0, i64::MAX as i128);

    pub(super) const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub(super) fn point(value: i64) -> Self {
        Self::new(value.into(), value.into())
    }

    fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }
}

enum Change {
    Narrowed(ValueId, Interval),
    Bounded(ValueId),
}

#[derive(Default)]
pub(super) struct Facts {
    intervals: FxHashMap<ValueId, Interval>,
    /// Each `(y, c)` of an `x` says that `x <= y + c`.
    bounds: FxHashMap<ValueId, Vec<(ValueId, i128)>>,
    changes: Vec<Change>,
}

impl Facts {
    pub(super) fn mark(&self) -> usize {
        self.changes.len()
    }

    pub(super) fn forget_since(&mut self, mark: usize) {
        for change in self.changes.drain(mark..).rev() {
            match change {
                Change::Narrowed(value, old) => _ = self.intervals.insert(value, old),
                Change::Bounded(value) => _ = self.bounds.get_mut(&value).map(Vec::pop),
            }
        }
    }

    fn interval(&self, value: ValueId) -> Interval {
        self.intervals.get(&value).copied().unwrap_or(Interval::ALL)
    }

    /// A contradiction, which only unreachable code has, is ignored.
    pub(super) fn narrow(&mut self, value: ValueId, interval: Interval) {
        let old = self.interval(value);
        let new = old.meet(interval);
        if new != old && new.low <= new.high {
            self.intervals.insert(value, new);
            self.changes.push(Change::Narrowed(value, old));
        }
    }

    /// Notes that `left <= right + offset`.
    fn bound(&mut self, left: ValueId, right: ValueId, offset: i128) {
        self.narrow(left, Interval::new(Interval::ALL.low, self.interval(right).high + offset));
        self.narrow(right, Interval::new(self.interval(left).low - offset, Interval::ALL.high));
        if [left, right].iter().all(|&it| self.interval(it).constant().is_none()) {
            self.bounds.entry(left).or_default().push((right, offset));
            self.changes.push(Change::Bounded(left));
        }
    }

    /// Whether `left <= right + offset` follows.
    fn is_at_most(&self, left: ValueId, right: ValueId, offset: i128) -> bool {
        let (mut pending, low) = (std::collections::VecDeque::from([(left, offset, 0)]), self.interval(right).low);
        for _ in 0..PROOF_STEPS {
            let Some((value, slack, depth)) = pending.pop_front() else { break };
            if (value == right && slack >= 0) || self.interval(value).high <= low + slack {
                return true;
            }
            let bounds = self.bounds.get(&value).filter(|_| depth < DEPTH).into_iter().flatten().rev().take(BREADTH);
            pending.extend(bounds.map(|&(above, offset)| (above, slack - offset, depth + 1)));
        }
        false
    }

    fn is_non_negative(&self, value: ValueId) -> bool {
        self.interval(value).low >= 0
    }

    pub(super) fn proves(&self, comparison: Builtin, left: ValueId, right: ValueId) -> bool {
        match comparison {
            Builtin::CmpSle => self.is_at_most(left, right, 0),
            Builtin::CmpSlt => self.is_at_most(left, right, -1),
            Builtin::CmpUle => self.is_non_negative(left) && self.is_at_most(left, right, 0),
            Builtin::CmpUlt => self.is_non_negative(left) && self.is_at_most(left, right, -1),
            Builtin::CmpNe => self.is_at_most(left, right, -1) || self.is_at_most(right, left, -1),
            Builtin::CmpEq => false,
            _ => comparison.swapped().is_some_and(|swapped| self.proves(swapped, right, left)),
        }
    }

    pub(super) fn assume(&mut self, comparison: Builtin, left: ValueId, right: ValueId) {
        match comparison {
            Builtin::CmpSle => self.bound(left, right, 0),
            Builtin::CmpSlt => self.bound(left, right, -1),
            Builtin::CmpUle | Builtin::CmpUlt => {
                if self.is_non_negative(right) {
                    self.narrow(left, Interval::NON_NEGATIVE);
                    self.bound(left, right, -i128::from(comparison == Builtin::CmpUlt));
                }
            }
            Builtin::CmpEq => {
                self.bound(left, right, 0);
                self.bound(right, left, 0);
            }
            Builtin::CmpNe if self.is_at_most(left, right, 0) => self.bound(left, right, -1),
            Builtin::CmpNe if self.is_at_most(right, left, 0) => self.bound(right, left, -1),
            Builtin::CmpNe => {}
            _ => comparison.swapped().into_iter().for_each(|swapped| self.assume(swapped, right, left)),
        }
    }

    /// The interval of a sum, difference or product, as true integers.
    fn true_result(&self, builtin: Builtin, left: ValueId, right: ValueId) -> Option<Interval> {
        let (a, b) = (self.interval(left), self.interval(right));
        Some(match builtin {
            Builtin::Add => Interval::new(a.low + b.low, a.high + b.high),
            Builtin::Sub => {
                let ordered = [(-1, 1), (0, 0)].into_iter().find(|&(offset, _)| self.is_at_most(right, left, offset));
                Interval::new(ordered.map_or(i128::MIN, |it| it.1).max(a.low - b.high), a.high - b.low)
            }
            Builtin::Mul => {
                let corners = [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high];
                Interval::new(corners.into_iter().min()?, corners.into_iter().max()?)
            }
            _ => return None,
        })
    }

    /// The interval of a sum, difference or product; `None` if it may overflow.
    pub(super) fn exact_result(&self, builtin: Builtin, left: ValueId, right: ValueId) -> Option<Interval> {
        self.true_result(builtin, left, right).filter(|&it| it.meet(Interval::ALL) == it)
    }

    /// Notes the result of an operation that may wrap.
    pub(super) fn define(&mut self, result: ValueId, builtin: Builtin, left: ValueId, right: ValueId) {
        let (a, b) = (self.interval(left), self.interval(right));
        match builtin {
            _ if self.exact_result(builtin, left, right).is_some() => self.define_exactly(result, builtin, left, right),
            Builtin::And if b.low >= 0 => self.narrow(result, Interval::new(0, b.high)),
            Builtin::SRem | Builtin::URem if a.low >= 0 && b.low >= 0 => {
                self.narrow(result, Interval::NON_NEGATIVE);
                self.bound(result, right, -1);
            }
            Builtin::SDiv | Builtin::UDiv if a.low >= 0 && b.low > 0 => {
                self.narrow(result, Interval::new(a.low / b.high, a.high / b.low));
                self.bound(result, left, 0);
            }
            Builtin::AShr | Builtin::LShr if a.low >= 0 && b.low >= 0 && b.high < 64 => {
                self.narrow(result, Interval::new(a.low >> b.high, a.high >> b.low));
            }
            _ => {}
        }
    }

    /// Notes the result of a sum, difference or product that did not overflow.
    pub(super) fn define_exactly(&mut self, result: ValueId, builtin: Builtin, left: ValueId, right: ValueId) {
        self.true_result(builtin, left, right).into_iter().for_each(|interval| self.narrow(result, interval));
        let b = self.interval(right);
        let change = match builtin {
            Builtin::Add => b,
            Builtin::Sub => Interval::new(-b.high, -b.low),
            _ => return,
        };
        // Only a small bound on the change says anything.
        if change.high < 1 << 32 {
            self.bound(result, left, change.high);
        }
        if change.low > -1 << 32 {
            self.bound(left, result, -change.low);
        }
    }
}
