//! How the reverse half retraces the original's path.
//!
//! A value is in *scope* in the blocks that its own block dominates. It is saved on each edge that leaves its scope,
//! and so is restored on each reverse edge that enters it. Regions with nothing active are jumped over.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::autodiff::halves::variant::{Variant, is_constant};
use crate::autodiff::prepare::normalize::is_exit;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Builder, Op, ValueId};
use crate::types::{BuiltinType, TypeId, Types};

/// Where the reverse of a block goes next.
pub(super) enum Back {
    Finish,
    To(BlockId),
    /// The selector is the position of the predecessor; with two, it is true for the first.
    Choose {
        selector: ValueId,
        predecessors: Vec<BlockId>,
    },
    /// To the latch while `counter`, compared with `start`, says that there are more turns.
    Loop {
        counter: ValueId,
        start: ValueId,
        comparison: Builtin,
        preheader: BlockId,
        latch: BlockId,
    },
}

pub(super) struct Schedule {
    /// Has the blocks that are reversed.
    pub(super) back: FxHashMap<BlockId, Back>,
    /// The blocks that return or throw.
    pub(super) exits: Vec<BlockId>,
    /// The arguments of loop headers that change by a constant in each turn.
    pub(super) inductions: FxHashMap<ValueId, i64>,
    /// For a counter that alone ends its loop, its start and its bound. It ends as the greater of them.
    pub(super) bounds: FxHashMap<ValueId, [ValueId; 2]>,
    /// Every cycle is a loop, so a block outside loops runs at most once.
    pub(super) is_reducible: bool,
}

impl Schedule {
    /// Adds the selectors and counters to the variant's body.
    pub(super) fn new(types: &Types, variant: &mut Variant) -> Self {
        let order = variant.dominators.order().to_vec();
        let exits: Vec<_> = order.iter().copied().filter(|&block| is_exit(&variant.body, block)).collect();
        let mut has_work = SecondaryMap::new();
        order.iter().for_each(|&block| has_work[block] = variant.work(block).next().is_some());
        let position: FxHashMap<_, _> = order.iter().enumerate().map(|(at, &block)| (block, at)).collect();
        let is_orderly = |&block: &BlockId| {
            variant
                .body
                .successors(block)
                .all(|to| position[&to] > position[&block] || variant.dominators.dominates(to, block))
        };
        let is_reducible = order.iter().all(is_orderly);
        let mut schedule = Self {
            back: FxHashMap::default(),
            inductions: FxHashMap::default(),
            bounds: FxHashMap::default(),
            exits: exits.clone(),
            is_reducible,
        };
        let mut pending = exits;
        while let Some(block) = pending.pop() {
            if !schedule.back.contains_key(&block) {
                let back = schedule.way_back(types, variant, block, &has_work);
                pending.extend(back.targets());
                schedule.back.insert(block, back);
            }
        }
        schedule
    }

    fn way_back(
        &mut self,
        types: &Types,
        variant: &mut Variant,
        block: BlockId,
        has_work: &SecondaryMap<BlockId, bool>,
    ) -> Back {
        let Some(dominator) = variant.dominators.immediate_dominator(block) else { return Back::Finish };
        let predecessors: Vec<_> = variant.body.predecessors(block).collect();
        let (mut pending, mut seen) = (predecessors.clone(), FxHashSet::from_iter([dominator]));
        let mut region = std::iter::from_fn(|| {
            let next = std::iter::from_fn(|| pending.pop()).find(|&block| seen.insert(block))?;
            pending.extend(variant.body.predecessors(next));
            Some(next)
        });
        if !region.any(|block| has_work[block]) {
            return Back::To(dominator);
        }
        match predecessors.iter().find(|&&it| variant.dominators.dominates(block, it)) {
            Some(&latch) if predecessors.len() == 2 => {
                let back = self.count_turns(types, &mut variant.body, block, dominator, latch);
                if let Back::Loop { counter, start, .. } = back {
                    self.bounds.extend(
                        bound_of(variant, block, counter)
                            .filter(|_| self.inductions[&counter] == 1)
                            .map(|it| (counter, [start, it])),
                    );
                }
                back
            }
            _ => choose(types, variant, block, dominator, predecessors),
        }
    }

    fn count_turns(
        &mut self,
        types: &Types,
        body: &mut Body,
        header: BlockId,
        preheader: BlockId,
        latch: BlockId,
    ) -> Back {
        let [entering, repeating] = [preheader, latch].map(|block| body.terminator(block));
        let mut counters = Vec::new();
        for (index, &arg) in body.args(header).iter().enumerate() {
            if let Some(step) = step_of(body, arg, body.operand(repeating, index)) {
                self.inductions.insert(arg, step);
                let is_wide =
                    matches!(types.as_builtin(body.ty(arg).ty), Some(BuiltinType::Integer(64) | BuiltinType::Word));
                counters
                    .extend((is_wide && step.unsigned_abs() == 1).then(|| (arg, body.operand(entering, index), step)));
            }
        }
        let (counter, start, step) = counters.first().copied().unwrap_or_else(|| {
            let counter = Builder::before(types, body, entering).owned_arg(header, TypeId::INT64);
            let zero = Builder::before(types, body, entering).integer(TypeId::INT64, 0);
            let mut builder = Builder::before(types, body, repeating);
            let one = builder.integer(TypeId::INT64, 1);
            let next = builder.arithmetic(Builtin::Add, &[counter, one]);
            body.add_branch_operand(entering, header, zero);
            body.add_branch_operand(repeating, header, next);
            self.inductions.insert(counter, 1);
            (counter, zero, 1)
        });
        // An ordering is easier to optimize, and safe if the counter starts far from wrapping round.
        let comparison = match body.int_constant(start).filter(|start| start.unsigned_abs() < 1 << 32) {
            Some(_) if step > 0 => Builtin::CmpSgt,
            Some(_) => Builtin::CmpSlt,
            None => Builtin::CmpNe,
        };
        Back::Loop { counter, start, comparison, preheader, latch }
    }

    /// Whether the reverse half comes to this block's end along the edge that leaves it.
    pub(super) fn is_retraced(&self, body: &Body, block: BlockId) -> bool {
        let target = body.successors(block).next().and_then(|target| self.back.get(&target));
        is_exit(body, block) || matches!(target, Some(Back::Choose { .. } | Back::Loop { .. }))
    }
}

impl Back {
    fn targets(&self) -> Vec<BlockId> {
        match self {
            Self::Finish => Vec::new(),
            Self::To(block) => vec![*block],
            Self::Choose { predecessors, .. } => predecessors.clone(),
            Self::Loop { preheader, latch, .. } => vec![*preheader, *latch],
        }
    }

    /// The original values that decide it.
    pub(super) fn inputs(&self) -> Vec<ValueId> {
        match *self {
            Self::Finish | Self::To(_) => Vec::new(),
            Self::Choose { selector, .. } => vec![selector],
            Self::Loop { counter, start, .. } => vec![counter, start],
        }
    }
}

/// The blocks whose scopes end where `block` does, outermost first.
pub(super) fn ending_scopes(variant: &Variant, block: BlockId) -> Vec<BlockId> {
    let (body, dominators) = (&variant.body, &variant.dominators);
    let outer = match body.successors(block).next() {
        None if is_exit(body, block) => None,
        Some(target) if body.op(body.terminator(block)) == Op::Br && variant.exiting[target] => {
            dominators.immediate_dominator(target)
        }
        _ => return Vec::new(),
    };
    let chain = std::iter::successors(Some(block), |&block| dominators.immediate_dominator(block));
    let mut ending: Vec<_> = chain.take_while(|&block| Some(block) != outer).collect();
    ending.reverse();
    ending
}

/// Selects by the original's own condition where that decides it, as it may be recomputed instead of saved.
fn choose(
    types: &Types,
    variant: &mut Variant,
    block: BlockId,
    dominator: BlockId,
    predecessors: Vec<BlockId>,
) -> Back {
    let body = &mut variant.body;
    let branch = body.terminator(dominator);
    if body.op(branch) == Op::CondBr && predecessors.len() == 2 {
        let within = |arm| predecessors.iter().copied().find(|&it| variant.dominators.dominates(arm, it));
        if let Some(predecessors) = body.successors(dominator).map(within).collect::<Option<Vec<_>>>() {
            return Back::Choose { selector: body.operand(branch, 0), predecessors };
        }
    }
    let ty = if predecessors.len() == 2 { TypeId::INT1 } else { types.builtin(BuiltinType::Integer(32)) };
    let selector = Builder::before(types, body, branch).owned_arg(block, ty);
    for (position, &predecessor) in predecessors.iter().enumerate() {
        let edge = body.terminator(predecessor);
        let value = if ty == TypeId::INT1 { 1 - position } else { position };
        let value = Builder::before(types, body, edge).integer(ty, value as i64);
        body.add_branch_operand(edge, block, value);
    }
    Back::Choose { selector, predecessors }
}

/// The `bound` of a loop that goes on while `counter < bound`, and has no other way out.
fn bound_of(variant: &Variant, header: BlockId, counter: ValueId) -> Option<ValueId> {
    let (body, id) = (&variant.body, variant.loops.innermost(header)?);
    let (branch, mut exits) = (body.terminator(header), variant.loops.exits(body, id));
    exits.retain(|&(_, to)| variant.exiting[to]);
    let test = body.defining_inst(*body.operands(branch).first().filter(|_| body.op(branch) == Op::CondBr)?)?;
    let is_only_exit = exits == [(header, body.successors(header).nth(1)?)];
    let &[left, bound] = body.operands(test) else { return None };
    let is_invariant =
        is_constant(body, bound) || body.defining_block(bound).is_some_and(|block| !variant.loops.contains(id, block));
    (is_only_exit && is_invariant && left == counter && body.builtin(test) == Some(Builtin::CmpSlt)).then_some(bound)
}

/// The constant that `next` adds to `phi`.
fn step_of(body: &Body, phi: ValueId, next: ValueId) -> Option<i64> {
    let Some(mut inst) = body.defining_inst(next) else {
        let mut inputs = body.phi_inputs(next).into_iter().map(|it| body.operand(it.inst, it.index));
        let only =
            inputs.next().filter(|&first| inputs.all(|other| other == first) && body.defining_inst(first).is_some())?;
        return step_of(body, phi, only);
    };
    if matches!(body.op(inst), Op::TupleExtract | Op::DestructureTuple) && body.ty(next).ty != TypeId::INT1 {
        inst = body.defining_inst(body.operand(inst, 0))?;
    }
    let sign = match body.builtin(inst)? {
        Builtin::Add | Builtin::SAddOverflow => 1,
        Builtin::Sub | Builtin::SSubOverflow => -1,
        _ => return None,
    };
    body.int_constant(body.operand(inst, 1)).filter(|_| body.operand(inst, 0) == phi)?.checked_mul(sign)
}
