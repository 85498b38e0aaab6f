//! Emits the vector loop that a plan describes.

use rustc_hash::FxHashMap;

use super::plan::{Plan, Variable};
use crate::base::OrderedMap;
use crate::passes::edit::Editor;
use crate::passes::loops::region::Region;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Builder, InstId, Op, Ownership, Position, ValueId};
use crate::types::{BuiltinType, SilType, SubsId, TypeId};

/// What the vector loop leaves.
pub(super) struct Ending {
    /// The block after it, which has no terminator yet.
    pub(super) block: BlockId,
    /// The arguments for the scalar loop.
    pub(super) variables: Vec<ValueId>,
    /// The condition that no iteration is left.
    pub(super) is_complete: ValueId,
}

pub(super) struct Emitter<'e, 'a> {
    editor: &'e mut Editor<'a>,
    region: &'e Region,
    plan: &'e Plan,
    early_pass: Option<&'e [InstId]>,
    block: BlockId,
    /// The jump into the vector loop, before which invariant vectors are made.
    start: InstId,
    position: Position,
    vector_type: TypeId,
    /// Each counter's value at the start of the round.
    counters: OrderedMap<ValueId, (ValueId, i64)>,
    /// The partial sums of each sum, one for each vector of the round.
    sums: OrderedMap<ValueId, Vec<ValueId>>,
    /// The copies of integers and addresses, by the iteration within the round.
    scalars: FxHashMap<(ValueId, usize), ValueId>,
    vectors: FxHashMap<ValueId, ValueId>,
}

impl<'e, 'a> Emitter<'e, 'a> {
    /// Prepares a loop that follows the open block `before`, and does an early pass, or else the main one.
    pub(super) fn new(
        editor: &'e mut Editor<'a>,
        region: &'e Region,
        plan: &'e Plan,
        early_pass: Option<&'e [InstId]>,
        before: BlockId,
    ) -> Self {
        let block = editor.body.add_block_after(before);
        let start = Builder::at_end(editor.types, editor.body, before).br(block, &[]);
        let vector_type = match editor.types.as_builtin(plan.element) {
            Some(BuiltinType::Float(element)) => {
                editor.types.builtin(BuiltinType::FloatVector { lanes: plan.lanes as u16, element })
            }
            _ => plan.element,
        };
        let (counters, sums, scalars, vectors) = Default::default();
        Self {
            editor,
            region,
            plan,
            early_pass,
            block,
            start,
            position: Position::Before(start),
            vector_type,
            counters,
            sums,
            scalars,
            vectors,
        }
    }

    fn builder(&mut self) -> Builder<'_> {
        let span = self.editor.body.span(self.plan.operations[0]);
        Builder::at(self.editor.types, self.editor.body, self.position, span)
    }

    /// Emits the loop. The scalar one would start with `initial`, and go round `repeats` more times.
    pub(super) fn vector_loop(&mut self, initial: &[ValueId], repeats: ValueId) -> Option<Ending> {
        let phis: Vec<_> =
            self.editor.body.args(self.region.header).iter().copied().zip(initial.iter().copied()).collect();
        let block = self.block;
        self.add_variables(block, &phis);
        let group = self.plan.lanes * self.plan.unrolling;
        let step_of = |phi| self.counters.get(&phi).map(|it| it.1).filter(|&step| step != 0);
        let (lead, first, step) = phis.iter().find_map(|&(phi, first)| Some((phi, first, step_of(phi)?)))?;
        let mut builder = self.builder();
        let total = builder.add_constant(repeats, 1);
        let [mask, step] = [-(group as i64), step].map(|it| builder.integer(builder.type_of(total), it));
        let covered = builder.arithmetic(Builtin::And, &[total, mask]);
        let distance = builder.arithmetic(Builtin::Mul, &[covered, step]);
        let end = builder.arithmetic(Builtin::Add, &[first, distance]);

        self.position = Position::End(block);
        let going = self.round();
        let next = self.scalar(lead, group);
        let mut builder = self.builder();
        let (after, latch) = (builder.new_block(), builder.new_block());
        let goes_on = builder.compare(Builtin::CmpNe, next, end);
        builder.cond_br(goes_on, latch, after);
        builder.move_to_end(latch);
        builder.br(block, &going);

        self.position = Position::End(after);
        let last = |&(phi, first): &(ValueId, ValueId)| match self.sums.get(&phi).cloned() {
            Some(partial) => self.total(first, &partial),
            None => self.scalar(phi, group),
        };
        let variables = phis.iter().map(last).collect();
        Some(Ending { block: after, variables, is_complete: self.builder().compare(Builtin::CmpEq, covered, total) })
    }

    /// Gives the vector loop its arguments: the counters, then the partial sums.
    fn add_variables(&mut self, block: BlockId, phis: &[(ValueId, ValueId)]) {
        let (plan, mut entering) = (self.plan, Vec::new());
        for (&(phi, first), &variable) in phis.iter().zip(&plan.variables) {
            if let Variable::Counter(step) = variable {
                let arg = self.editor.body.add_arg(block, self.editor.body.ty(phi), Ownership::None);
                self.counters.insert(phi, (arg, step));
                entering.push(first);
            }
        }
        let sums = phis.iter().zip(&plan.variables).filter(|(_, variable)| **variable == Variable::Sum);
        let is_main = self.early_pass.is_none();
        for (&(phi, _), _) in sums.filter(|_| is_main) {
            let (ty, zero) = (SilType::object(self.vector_type), self.builder().float(plan.element, 0.0));
            self.sums.insert(
                phi,
                (0..plan.unrolling).map(|_| self.editor.body.add_arg(block, ty, Ownership::None)).collect(),
            );
            entering.extend(vec![self.vector(zero); plan.unrolling]);
        }
        self.editor.body.set_operands(self.start, &entering);
    }

    /// Emits the loop's body, and gives the arguments for the next round.
    fn round(&mut self) -> Vec<ValueId> {
        let plan = self.plan;
        for copy in 0..plan.unrolling {
            self.vectors.extend(self.sums.iter().map(|(&phi, partial)| (phi, partial[copy])));
            self.early_pass
                .unwrap_or(&plan.operations)
                .iter()
                .for_each(|&inst| self.operation(inst, copy * plan.lanes));
            for (&phi, partial) in &mut self.sums {
                partial[copy] = self.vectors[&self.region.next(self.editor.body, phi)];
            }
        }
        let counters: Vec<_> = self.counters.keys().copied().collect();
        let mut going: Vec<_> = counters.into_iter().map(|phi| self.scalar(phi, plan.lanes * plan.unrolling)).collect();
        going.extend(self.sums.values().flatten());
        going
    }

    /// `first`, plus every lane of the partial sums.
    fn total(&mut self, first: ValueId, partial: &[ValueId]) -> ValueId {
        let mut builder = self.builder();
        let sum = partial[1..].iter().fold(partial[0], |sum, &more| builder.arithmetic(Builtin::FAdd, &[sum, more]));
        let lanes: Vec<_> = (0..self.plan.lanes).map(|lane| self.extract(sum, lane)).collect();
        let mut builder = self.builder();
        let sum = lanes[1..].iter().fold(lanes[0], |sum, &lane| builder.arithmetic(Builtin::FAdd, &[sum, lane]));
        builder.arithmetic(Builtin::FAdd, &[first, sum])
    }

    /// An integer or an address as it is in one iteration of the round.
    fn scalar(&mut self, value: ValueId, iteration: usize) -> ValueId {
        if let Some(&known) = self.scalars.get(&(value, iteration)) {
            return known;
        }
        let copy = match (self.counters.get(&value).copied(), self.editor.body.defining_inst(value)) {
            (Some((first, step)), _) => self.builder().add_constant(first, step.wrapping_mul(iteration as i64)),
            (None, Some(inst)) if self.region.holds(self.editor.body, inst) => {
                let operands = self.editor.body.operands(inst).to_vec();
                let operands: FxHashMap<_, _> =
                    operands.into_iter().map(|it| (it, self.scalar(it, iteration))).collect();
                let copy = self.editor.duplicate(inst, self.position, |it| operands[&it]);
                self.editor.body.result(copy)
            }
            _ => value,
        };
        self.scalars.insert((value, iteration), copy);
        copy
    }

    /// The vector for a float of the loop, or one with an invariant float in every lane.
    fn vector(&mut self, value: ValueId) -> ValueId {
        if let Some(&vector) = self.vectors.get(&value) {
            return vector;
        }
        let inside = std::mem::replace(&mut self.position, Position::Before(self.start));
        let vector = self.assemble(&vec![value; self.plan.lanes]);
        self.position = inside;
        self.vectors.insert(value, vector);
        vector
    }

    fn lane_builtin(&mut self, builtin: Builtin, operands: &[ValueId], lane: usize, result: TypeId) -> ValueId {
        let mut builder = self.builder();
        let index = builder.integer(builder.types.builtin(BuiltinType::Integer(32)), lane as i64);
        let operands = [operands, &[index]].concat();
        let types: Vec<_> = operands.iter().filter_map(|&it| builder.types.as_builtin(builder.type_of(it))).collect();
        builder.builtin(builtin.name(&types), SubsId::EMPTY, &operands, result)
    }

    fn extract(&mut self, vector: ValueId, lane: usize) -> ValueId {
        self.lane_builtin(Builtin::ExtractElement, &[vector], lane, self.plan.element)
    }

    fn assemble(&mut self, lanes: &[ValueId]) -> ValueId {
        let empty = self.editor.body.undef(SilType::object(self.vector_type));
        let insert = |vector, (lane, &value)| {
            self.lane_builtin(Builtin::InsertElement, &[vector, value], lane, self.vector_type)
        };
        lanes.iter().enumerate().fold(empty, insert)
    }

    /// Does one operation for the iterations from `first` on.
    fn operation(&mut self, inst: InstId, first: usize) {
        let plan = self.plan;
        let Some((address, value)) = self.editor.plain_access(inst) else {
            let operands: Vec<_> =
                self.editor.body.operands(inst).to_vec().into_iter().map(|it| self.vector(it)).collect();
            let vector = self.editor.body.builtin(inst).map(|builtin| self.builder().arithmetic(builtin, &operands));
            self.vectors.extend(vector.map(|vector| (self.editor.body.result(inst), vector)));
            return;
        };
        let iteration = |lane| first + if plan.is_descending { plan.lanes - 1 - lane } else { lane };
        let stored = (self.editor.body.op(inst) == Op::Store).then(|| self.vector(value));
        if plan.contiguous.contains(&inst) {
            let (lowest, ty) = (self.scalar(address, iteration(0)), SilType::address(self.vector_type));
            let mut builder = self.builder();
            let address = builder.convert(Op::UncheckedAddrCast, lowest, ty);
            let vector = stored.map_or_else(|| Some(builder.load_take(address)), |_| None);
            stored.into_iter().for_each(|stored| _ = builder.store_init(stored, address));
            return self.vectors.extend(vector.map(|vector| (value, vector)));
        }
        let addresses: Vec<_> = (0..plan.lanes).map(|lane| self.scalar(address, iteration(lane))).collect();
        let Some(stored) = stored else {
            let lanes: Vec<_> = addresses.into_iter().map(|address| self.builder().load_take(address)).collect();
            let vector = self.assemble(&lanes);
            return self.vectors.extend([(value, vector)]);
        };
        for (lane, address) in addresses.into_iter().enumerate() {
            let value = self.extract(stored, lane);
            self.builder().store_init(value, address);
        }
    }
}
