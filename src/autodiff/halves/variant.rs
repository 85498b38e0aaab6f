//! One function under one activity, with the extra original values that its derivative reads: the counts of arrays,
//! and the addresses that name shadow cells.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::presize::{Sizing, presize};
use crate::analysis::{Dominators, Loops};
use crate::autodiff::activity::{Active, CallUse};
use crate::autodiff::context::Context;
use crate::autodiff::emit::{Emitter, term_input};
use crate::autodiff::flow::{Action, Call, Index, Place, Root};
use crate::autodiff::prepare::normalize::blocks_that_exit;
use crate::autodiff::shape::Leaf;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Def, InstId, Op, Position, ValueId};
use crate::types::{DerivativeKind, SilType, SubsId, TypeId};

pub(crate) struct Variant {
    pub(crate) active: Rc<Active>,
    /// The flow's body, with the same IDs, and with the extra values.
    pub(crate) body: Body,
    pub(crate) dominators: Dominators,
    pub(crate) loops: Loops,
    pub(crate) exiting: SecondaryMap<BlockId, bool>,
    /// For an access, the array's count; for an append or a removal, its count before that.
    counts: FxHashMap<InstId, ValueId>,
    keys: FxHashMap<ValueId, ValueId>,
    /// By loop header.
    pub(crate) sizings: FxHashMap<BlockId, Vec<Sizing>>,
    /// The accesses whose arrays are sized on entering a loop around the block.
    pub(crate) presized: FxHashSet<(BlockId, InstId)>,
}

/// The value that another is a copy or a borrow of.
pub(crate) fn original_value(body: &Body, mut value: ValueId) -> ValueId {
    let is_copy =
        |&inst: &InstId| matches!(body.op(inst), Op::CopyValue | Op::BeginBorrow | Op::MoveValue | Op::Borrowed);
    while let Some(copy) = body.defining_inst(value).filter(is_copy) {
        value = body.operand(copy, 0);
    }
    value
}

/// Whether a value can be made again anywhere, from nothing.
pub(crate) fn is_constant(body: &Body, value: ValueId) -> bool {
    match body.def(value) {
        _ if body.ty(value) == SilType::object(TypeId::VOID) => true,
        Def::Undef => true,
        Def::Result(inst) => {
            matches!(body.op(inst), Op::IntegerLiteral | Op::FloatLiteral | Op::Metatype | Op::FunctionRef)
        }
        Def::Argument(_) => false,
    }
}

impl Variant {
    pub(crate) fn new(context: &mut Context<'_>, active: Rc<Active>, kind: DerivativeKind) -> Self {
        let body = active.flow.body.clone();
        let dominators = Dominators::new(&body);
        let mut variant = Self {
            loops: Loops::new(&body, &dominators),
            exiting: blocks_that_exit(&body),
            counts: FxHashMap::default(),
            keys: FxHashMap::default(),
            sizings: FxHashMap::default(),
            presized: FxHashSet::default(),
            active,
            body,
            dominators,
        };
        let mut body = variant.body.clone();
        context.extend(&mut body, |emitter| {
            presize(&mut variant, emitter, kind);
            variant.add_extra_values(emitter);
        });
        variant.body = body;
        variant
    }

    /// The actions of a block that touch something active.
    pub(crate) fn work(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (InstId, &Action)> {
        let actions = self.active.flow.actions[block].iter().filter(move |_| self.exiting[block]);
        actions.map(|it| (it.0, &it.1)).filter(|(_, action)| self.has_work(action))
    }

    pub(crate) fn all_work(&self) -> impl Iterator<Item = (BlockId, InstId, &Action)> {
        self.dominators
            .order()
            .iter()
            .flat_map(|&block| self.work(block).map(move |(inst, action)| (block, inst, action)))
    }

    pub(crate) fn has_work(&self, action: &Action) -> bool {
        let is_active = |place| self.active.any_active(place);
        match action {
            Action::Copy { to, .. } | Action::Scalar { result: to, .. } => is_active(to),
            Action::Append { array, .. } | Action::RemoveLast { array, .. } | Action::Repeat { array, .. } => {
                is_active(array)
            }
            Action::Branch(copies) => copies.iter().any(|(_, to)| is_active(to)),
            Action::Opaque { to, overwrites, .. } => *overwrites && to.iter().any(is_active),
            Action::Call(index) => {
                let (call, usage) = self.call(*index);
                !matches!(usage, CallUse::Inactive) || self.overwritten(*index, call).any(is_active)
            }
        }
    }

    pub(crate) fn call(&self, index: usize) -> (&Call, &CallUse) {
        (&self.active.flow.calls[index], &self.active.calls[index])
    }

    /// The places of a call's results, direct and indirect.
    pub(crate) fn overwritten<'c>(&self, index: usize, call: &'c Call) -> impl Iterator<Item = &'c Place> {
        let ports = &self.active.flow.graph.calls[index].ports;
        let outs = ports.iter().filter(|port| port.leaf.is_none() && !port.is_input);
        outs.map(|port| port.argument.map_or(&call.result, |index| &call.args[index]))
    }

    /// The places with an active leaf that an action touches.
    pub(crate) fn places<'s>(&'s self, action: &'s Action) -> Vec<&'s Place> {
        let mut places: Vec<&Place> = match action {
            Action::Copy { from, to } => vec![from, to],
            Action::Append { array, element }
            | Action::RemoveLast { array, element }
            | Action::Repeat { array, element } => {
                vec![array, element]
            }
            Action::Branch(copies) => copies.iter().flat_map(|(from, to)| [from, to]).collect(),
            Action::Scalar { result, terms } => terms.iter().map(|term| &term.0).chain([result]).collect(),
            Action::Opaque { to, .. } => to.iter().collect(),
            Action::Call(index) => self.call(*index).0.args.iter().chain([&self.call(*index).0.result]).collect(),
        };
        places.retain(|place| self.active.any_active(place));
        places
    }

    /// The address of the array that a `RemoveLast` or an `Append` changes.
    fn resized_array(&self, inst: InstId) -> ValueId {
        self.body.operands(inst)[self.body.operands(inst).len() - 1]
    }

    fn add_extra_values(&mut self, emitter: &mut Emitter<'_, '_>) {
        let (mut counted, mut keyed) = (Vec::new(), Vec::new());
        for (block, inst, action) in self.all_work() {
            if matches!(action, Action::Append { .. } | Action::RemoveLast { .. }) {
                counted.push((inst, self.resized_array(inst)));
            }
            for step in self.places(action).into_iter().flat_map(|place| &place.steps) {
                match step.index {
                    Index::Element { array, access, .. } if !self.is_presized(block, access) => {
                        counted.push((access, array))
                    }
                    Index::Object(address) => keyed.push(address),
                    _ => {}
                }
            }
        }
        for (inst, array) in counted {
            (emitter.b.position, emitter.b.span) = (Position::Before(inst), self.body.span(inst));
            self.counts.entry(inst).or_insert_with(|| emitter.count(array));
        }
        for address in keyed {
            let Some(inst) = self.body.defining_inst(address) else { continue };
            emitter.b.position = emitter.b.body.after(inst);
            self.keys.entry(address).or_insert_with(|| address_key(emitter, address));
        }
    }

    pub(crate) fn count_at(&self, inst: InstId) -> ValueId {
        self.counts[&inst]
    }

    pub(crate) fn key_of(&self, address: ValueId) -> ValueId {
        self.keys[&address]
    }

    pub(crate) fn is_presized(&self, block: BlockId, access: InstId) -> bool {
        self.presized.contains(&(block, access))
    }

    pub(crate) fn sizings(&self, header: BlockId) -> &[Sizing] {
        self.sizings.get(&header).map_or(&[], Vec::as_slice)
    }

    /// The original values that it takes to find a place from a block.
    pub(crate) fn inputs_of_place(&self, block: BlockId, place: &Place, inputs: &mut Vec<ValueId>) {
        for step in &place.steps {
            match step.index {
                Index::Element { index, access, .. } => {
                    inputs.push(index);
                    inputs.extend((!self.is_presized(block, access)).then(|| self.count_at(access)));
                }
                Index::Object(address) => inputs.push(self.key_of(address)),
                Index::Literal { .. } => {}
            }
        }
    }

    /// The original values that both modes read for an action.
    pub(crate) fn inputs(&self, block: BlockId, inst: InstId, action: &Action) -> Vec<ValueId> {
        let mut inputs = Vec::new();
        self.places(action).into_iter().for_each(|place| self.inputs_of_place(block, place, &mut inputs));
        if let Action::Scalar { terms, .. } = action {
            for (_, term) in terms.iter().filter(|(operand, _)| self.active.any_active(operand)) {
                term.for_each_input(&mut |input| inputs.push(term_input(&self.body, inst, input)));
            }
        }
        inputs
    }

    /// The roots that are no arguments of a block, and that only their own block touches.
    pub(crate) fn local_roots(&self) -> FxHashSet<ValueId> {
        let mut is_local = FxHashMap::default();
        for (block, _, action) in self.all_work() {
            for place in self.places(action) {
                if let Root::Value(root) = place.root {
                    let is_here = self.body.defining_inst(root).is_some_and(|inst| self.body.block_of(inst) == block);
                    *is_local.entry(root).or_insert(true) &= is_here;
                }
            }
        }
        if let Some((exit, Place { root: Root::Value(root), .. })) = self.active.flow.returned {
            let is_here =
                self.body.defining_inst(root).is_some_and(|it| self.body.block_of(it) == self.body.block_of(exit));
            *is_local.entry(root).or_insert(true) &= is_here;
        }
        is_local.into_iter().filter_map(|(root, is_local)| is_local.then_some(root)).collect()
    }

    /// Each active leaf of each root that is a value, in a fixed order.
    pub(crate) fn root_leaves(&self, context: &Context<'_>) -> Vec<(ValueId, usize, Leaf)> {
        let mut all = Vec::new();
        for root in self.active.flow.graph.value_roots() {
            let ty = self.body.ty(root).ty;
            let leaves = &context.shapes.of(ty, self.body.signature).leaves;
            let place =
                Place { root: Root::Value(root), steps: smallvec::SmallVec::new(), offset: 0, len: leaves.len(), ty };
            let active = leaves.iter().enumerate().filter(|&(index, _)| self.active.is_active(&place, index));
            all.extend(active.map(|(index, &leaf)| (root, index, leaf)));
        }
        all
    }

    /// The place of one of the function's own arguments, or with `None` of what it returns.
    pub(crate) fn place_of(&self, argument: Option<usize>) -> Option<&Place> {
        let flow = &self.active.flow;
        argument.map_or(flow.returned.as_ref().map(|it| &it.1), |index| flow.args.get(index))
    }
}

/// An address as a `Builtin.Int64`.
pub(crate) fn address_key(emitter: &mut Emitter<'_, '_>, address: ValueId) -> ValueId {
    let pointer = emitter.b.convert(Op::AddressToPointer, address, SilType::object(TypeId::RAW_POINTER));
    let name = Builtin::PtrToInt.name(emitter.b.types.as_builtin(TypeId::WORD).as_slice());
    let word = emitter.b.builtin(name, SubsId::EMPTY, &[pointer], TypeId::WORD);
    emitter.b.cast(Builtin::SExtOrBitCast, word, TypeId::INT64)
}
