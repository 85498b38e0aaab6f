//! How a loop's integers change from one iteration to the next, and how many iterations there are.

use rustc_hash::FxHashMap;

use super::region::Region;
use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Builder, InstId, Op, Position, ValueId};

/// A linear value takes at most this many operations, as they are emitted again for each iteration of interest.
const EXPRESSION_LIMIT: usize = 24;

/// How a value depends on the number of the iteration, if it is a linear function of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stride {
    Constant(i64),
    /// The same in every iteration, but not known here.
    Invariant,
}

/// The values of a loop that are linear functions of the number of the iteration, but for wrapping.
pub(super) struct Evolution<'a> {
    region: &'a Region,
    strides: FxHashMap<ValueId, Stride>,
}

impl<'a> Evolution<'a> {
    pub(super) fn new(editor: &Editor<'_>, region: &'a Region) -> Self {
        let body = &*editor.body;
        let mut evolution = Self { region, strides: FxHashMap::default() };
        for &phi in body.args(region.header).iter().filter(|&&it| editor.is_wide_integer(it)) {
            let (mut value, mut step) = (region.next(body, phi), 0_i64);
            while let Some((base, offset)) = editor.increment(value).filter(|_| !region.is_invariant(body, value)) {
                (value, step) = (base, step.wrapping_add(offset));
            }
            evolution.strides.extend((value == phi).then_some((phi, Stride::Constant(step))));
        }
        let mut sizes = FxHashMap::default();
        for result in region.insts(body).into_iter().filter_map(|inst| body.results(inst).next()) {
            let Some((builtin, operands)) = arithmetic(editor, result).filter(|_| editor.is_wide_integer(result))
            else {
                continue;
            };
            let size = 1 + operands.iter().filter_map(|it| sizes.get(it)).sum::<usize>();
            if let Some(stride) = evolution.derive(editor, builtin, &operands).filter(|_| size <= EXPRESSION_LIMIT) {
                evolution.strides.insert(result, stride);
                sizes.insert(result, size);
            }
        }
        evolution
    }

    fn derive(&self, editor: &Editor<'_>, builtin: Builtin, operands: &[ValueId]) -> Option<Stride> {
        use Stride::{Constant, Invariant};
        let &[left, right] = operands else {
            return self.stride(editor, operands[0]);
        };
        let constant = |value| editor.body.int_constant(value);
        Some(match (builtin, self.stride(editor, left)?, self.stride(editor, right)?) {
            (Builtin::Add, Constant(a), Constant(b)) => Constant(a.checked_add(b)?),
            (Builtin::Sub, Constant(a), Constant(b)) => Constant(a.checked_sub(b)?),
            (Builtin::Mul, Constant(0), Constant(0)) => Constant(0),
            (Builtin::Mul, Constant(a), Constant(0)) if let Some(factor) = constant(right) => {
                Constant(a.checked_mul(factor)?)
            }
            (Builtin::Mul, Constant(0), Constant(b)) if let Some(factor) = constant(left) => {
                Constant(b.checked_mul(factor)?)
            }
            (Builtin::Mul, Constant(0), _) | (Builtin::Mul, _, Constant(0)) | (Builtin::Add | Builtin::Sub, ..) => {
                Invariant
            }
            _ => return None,
        })
    }

    pub(super) fn stride(&self, editor: &Editor<'_>, value: ValueId) -> Option<Stride> {
        self.region
            .is_invariant(editor.body, value)
            .then_some(Stride::Constant(0))
            .or(self.strides.get(&value).copied())
    }

    /// Emits, before the loop, what a linear value is after `iterations`; in the first iteration if that is `None`.
    /// With `overflows`, the arithmetic is checked, and its flags are added to that list.
    pub(super) fn value_at(
        &self,
        editor: &mut Editor<'_>,
        value: ValueId,
        iterations: Option<ValueId>,
        overflows: &mut Option<Vec<ValueId>>,
    ) -> Option<ValueId> {
        let (region, entry) = (self.region, self.region.entry(editor.body));
        if region.is_invariant(editor.body, value) {
            return Some(value);
        }
        let Some((builtin, operands)) = arithmetic(editor, value) else {
            return self.variable_at(editor, value, iterations, overflows);
        };
        let operands = operands.into_iter().map(|it| self.value_at(editor, it, iterations, overflows));
        match operands.collect::<Option<Vec<_>>>()?[..] {
            [left, right] => Some(operate(&mut editor.before(entry), builtin, [left, right], overflows)),
            // Outside the loop's own checks, the operand is not known to be what an assumption says.
            [operand] if builtin == Builtin::AssumeNonNegative => Some(operand),
            [operand] => {
                let copy = editor.duplicate(editor.body.defining_inst(value)?, Position::Before(entry), |_| operand);
                Some(editor.body.result(copy))
            }
            _ => None,
        }
    }

    /// `value_at`, for an argument of the header.
    fn variable_at(
        &self,
        editor: &mut Editor<'_>,
        phi: ValueId,
        iterations: Option<ValueId>,
        overflows: &mut Option<Vec<ValueId>>,
    ) -> Option<ValueId> {
        let Stride::Constant(step) = self.stride(editor, phi)? else { return None };
        let initial = self.region.initial(editor.body, phi);
        let Some(mut distance) = iterations else { return Some(initial) };
        let mut builder = editor.before(self.region.entry(editor.body));
        if builder.type_of(distance) != builder.type_of(initial) {
            distance = builder.cast(Builtin::TruncOrBitCast, distance, builder.type_of(initial));
        }
        if step.unsigned_abs() != 1 {
            let size = builder.integer(builder.type_of(initial), step.checked_abs()?);
            distance = operate(&mut builder, Builtin::Mul, [distance, size], overflows);
        }
        Some(operate(&mut builder, if step > 0 { Builtin::Add } else { Builtin::Sub }, [initial, distance], overflows))
    }
}

/// The sum, difference, product or change of type that gives a value, whether or not it is checked.
fn arithmetic(editor: &Editor<'_>, value: ValueId) -> Option<(Builtin, Vec<ValueId>)> {
    use Builtin::{Add, AssumeNonNegative, Mul, SExtOrBitCast, Sub, TruncOrBitCast, ZExtOrBitCast};
    let body = &*editor.body;
    let inst = editor.checked_arithmetic(value, 0).map(|(_, inst)| inst).or(body.defining_inst(value))?;
    let builtin = body.builtin(inst)?;
    match (builtin.wrapping().unwrap_or(builtin), body.operands(inst)) {
        (builtin @ (Add | Sub | Mul), &[left, right, ..]) => Some((builtin, vec![left, right])),
        (TruncOrBitCast | SExtOrBitCast | ZExtOrBitCast | AssumeNonNegative, &[operand]) => {
            editor.is_wide_integer(operand).then(|| (builtin, vec![operand]))
        }
        _ => None,
    }
}

pub(super) fn operate(
    builder: &mut Builder<'_>,
    builtin: Builtin,
    operands: [ValueId; 2],
    overflows: &mut Option<Vec<ValueId>>,
) -> ValueId {
    let Some(overflows) = overflows else { return builder.arithmetic(builtin, &operands) };
    let (result, overflow) = builder.checked_arithmetic(builtin, operands);
    overflows.push(overflow);
    result
}

/// The test at the bottom of a loop that compares a counter with a bound.
pub(super) struct Counter {
    pub(super) branch: InstId,
    /// Where the loop goes when the test fails.
    pub(super) exit: BlockId,
    value: ValueId,
    step: i64,
    bound: ValueId,
    /// The loop goes on when the counter equals the bound.
    is_inclusive: bool,
}

impl Counter {
    pub(super) fn find(editor: &Editor<'_>, evolution: &Evolution<'_>) -> Option<Self> {
        let (body, region) = (&*editor.body, evolution.region);
        let (condition, holds) = editor.entry_condition(region.latch)?;
        let block = body.single_predecessor(region.latch)?;
        let exit = body.successors(block).find(|it| !region.blocks.contains(it))?;
        let (comparison, left, right) = editor.binary(condition).filter(|it| editor.is_wide_integer(it.1))?;
        let comparison = if holds { comparison } else { comparison.negated()? };
        let (comparison, value, bound) = if region.is_invariant(body, right) {
            (comparison, left, right)
        } else {
            (comparison.swapped()?, right, left)
        };
        let Stride::Constant(step) = evolution.stride(editor, value)? else { return None };
        let is_inclusive = match comparison {
            Builtin::CmpSlt | Builtin::CmpSle if step > 0 => comparison == Builtin::CmpSle,
            Builtin::CmpSgt | Builtin::CmpSge if step < 0 => comparison == Builtin::CmpSge,
            Builtin::CmpNe if step.unsigned_abs() == 1 => false,
            _ => return None,
        };
        let is_usable = region.is_invariant(body, bound) && step.unsigned_abs() < 1 << 16;
        is_usable.then(|| Self { branch: body.terminator(block), exit, value, step, bound, is_inclusive })
    }

    /// Emits, before the loop, how often it goes round again, and the conditions under any of which that is wrong.
    pub(super) fn repeats(
        &self,
        editor: &mut Editor<'_>,
        evolution: &Evolution<'_>,
    ) -> Option<(ValueId, Vec<ValueId>)> {
        let first = evolution.value_at(editor, self.value, None, &mut None)?;
        let mut builder = editor.before(evolution.region.entry(editor.body));
        let end = builder.add_constant(self.bound, if self.is_inclusive { self.step.signum() } else { 0 });
        let (low, high) = if self.step > 0 { (first, end) } else { (end, first) };
        let distance = builder.arithmetic(Builtin::Sub, &[high, low]);
        let (ty, size) = (builder.type_of(distance), self.step.abs());
        let zero = builder.integer(ty, 0);
        if size == 1 {
            let doubts =
                vec![builder.compare(Builtin::CmpSgt, low, high), builder.compare(Builtin::CmpSlt, distance, zero)];
            return Some((distance, doubts));
        }
        // The last step may overshoot the end, and must not wrap.
        let mut doubts = Some(Vec::new());
        let (spare, divisor) = (builder.integer(ty, size - 1), builder.integer(ty, size));
        let reach = operate(&mut builder, Builtin::Add, [high, spare], &mut doubts);
        operate(&mut builder, Builtin::Sub, [low, spare], &mut doubts);
        let rounded = operate(&mut builder, Builtin::Sub, [reach, low], &mut doubts);
        let mut doubts = doubts?;
        doubts.push(builder.compare(Builtin::CmpSlt, rounded, zero));
        Some((builder.arithmetic(Builtin::UDiv, &[rounded, divisor]), doubts))
    }

    /// What the counter's variable starts as, what is added to it for the test, and the bound.
    pub(super) fn ends(&self, editor: &Editor<'_>, region: &Region) -> Option<(ValueId, i64, ValueId)> {
        let (phi, offset) = editor.increment(self.value).unwrap_or((self.value, 0));
        editor.body.args(region.header).contains(&phi).then(|| (region.initial(editor.body, phi), offset, self.bound))
    }

    /// The number of iterations, if the start and the bound are constants.
    pub(super) fn constant_iterations(&self, editor: &Editor<'_>, region: &Region) -> Option<usize> {
        let (start, offset, bound) = self.ends(editor, region)?;
        let first = editor.body.int_constant(start)?.checked_add(offset)?;
        let distance = editor.body.int_constant(bound)?.checked_sub(first)?.checked_mul(self.step.signum())?;
        let distance =
            usize::try_from(distance.checked_add(self.is_inclusive.into())?.checked_add(self.step.abs() - 1)?).ok()?;
        (distance / self.step.unsigned_abs() as usize).checked_add(1)
    }

    /// Whether the loop ends in no other way, but for traps.
    pub(super) fn is_only_exit(&self, editor: &Editor<'_>, region: &Region) -> bool {
        let traps = |block| editor.body.op(editor.body.terminator(block)) == Op::Unreachable;
        region.exits(editor.body).into_iter().all(|exit| exit == self.exit || traps(exit))
    }
}
