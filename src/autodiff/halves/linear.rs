//! Moves tangents into and out of a linear half, and into and out of those that it calls.
//!
//! The two modes are mirror images. Forward mode reads a place and then overwrites one; reverse mode takes from a
//! place and then adds to one.

use super::{ActiveCall, Callee, Crossing, Derivation, Interface, LinearArgs};
use crate::autodiff::emit::{Cells, Emitter, Operand, Tangent};
use crate::autodiff::flow::{Place, Port, Root};
use crate::autodiff::shape::Leaf;
use crate::sil::ValueId;
use crate::types::{DerivativeKind, ParamConvention, TypeId};

pub(crate) struct Linear<'l, 'v> {
    pub(crate) derivation: &'l Derivation,
    pub(crate) cells: Cells<'v>,
    pub(crate) args: LinearArgs,
}

/// The tangents of one argument, or of the direct results, at a call of a linear half.
pub(crate) struct Passage<'p> {
    port: Port,
    place: &'p Place,
    crossings: Vec<Crossing>,
    /// The leaves whose own cells the callee works on.
    is_in_place: Vec<bool>,
    /// For each indirect crossing, the address that was passed.
    addresses: Vec<Option<ValueId>>,
}

impl<'l, 'v> Linear<'l, 'v> {
    /// An argument's leaves that are passed by address are its cells.
    pub(crate) fn new(
        derivation: &'l Derivation,
        mut cells: Cells<'v>,
        interface: &Interface,
        args: LinearArgs,
    ) -> Self {
        let body = &cells.variant.body;
        for (crossing, &address) in interface.crossings.iter().zip(&args.crossings).filter(|it| it.0.is_indirect) {
            let root = crossing.port.argument.map(|index| body.args(body.entry())[index]);
            cells.slots.extend(root.zip(address).map(|(root, address)| ((root, crossing.index), address)));
        }
        cells.heap.clone_from(&args.heap);
        Self { derivation, cells, args }
    }

    /// Makes an uninitialized cell for each other active leaf that needs memory. Gives each with its root.
    pub(crate) fn allocate_cells(&mut self, emitter: &mut Emitter<'_, '_>) -> Vec<(ValueId, ValueId, Leaf)> {
        let mut allocated = Vec::new();
        for (root, index, leaf) in self.cells.variant.root_leaves(emitter.context) {
            let is_local = leaf.is_float() && self.cells.local_roots.contains(&root);
            if !is_local && !self.cells.slots.contains_key(&(root, index)) {
                let slot = emitter.temporary(emitter.leaf_type(leaf));
                self.cells.slots.insert((root, index), slot);
                allocated.push((root, slot, leaf));
            }
        }
        allocated
    }

    /// The crossings whose tangents are not the caller's own cells, each with its argument and its place.
    fn copied_crossings(
        &self,
        interface: &Interface,
        has_result: bool,
    ) -> Vec<(Crossing, Option<ValueId>, Option<&'v Place>)> {
        let variant = self.cells.variant;
        let copied = interface
            .crossings
            .iter()
            .zip(&self.args.crossings)
            .filter(|(it, _)| !it.is_indirect || it.port.argument.is_none());
        let place = |argument: Option<usize>| variant.place_of(argument).filter(|_| has_result || argument.is_some());
        copied.map(|(&crossing, &arg)| (crossing, arg, place(crossing.port.argument))).collect()
    }

    /// Puts the tangents that come in where they belong.
    pub(crate) fn receive_tangents(&mut self, emitter: &mut Emitter<'_, '_>, interface: &Interface, has_result: bool) {
        for (crossing, arg, place) in self.copied_crossings(interface, has_result) {
            let Some((arg, place)) = arg.zip(place).filter(|_| crossing.enters(self.kind())) else { continue };
            let mut tangents = vec![None; place.len];
            tangents[crossing.index] =
                Some(if crossing.is_indirect { emitter.take_leaving_zero(crossing.leaf, arg) } else { arg });
            self.push(emitter, place, tangents, |leaf| leaf == crossing.index);
        }
    }

    /// Hands over the tangents that go out, and gives the floats among them, which are the half's results.
    pub(crate) fn give_tangents(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        interface: &Interface,
        has_result: bool,
    ) -> Vec<ValueId> {
        let (kind, mut floats) = (self.kind(), Vec::new());
        for (crossing, arg, place) in
            self.copied_crossings(interface, has_result).into_iter().filter(|it| it.0.exits(kind))
        {
            let tangent =
                place.and_then(|place| self.cells.read(emitter, place, |leaf| leaf == crossing.index)[crossing.index]);
            let tangent = emitter.materialize(crossing.leaf, tangent);
            match arg.filter(|_| crossing.is_indirect) {
                Some(address) => emitter.assign(tangent, address),
                None => floats.push(tangent),
            }
        }
        floats
    }

    pub(super) fn kind(&self) -> DerivativeKind {
        self.derivation.mode.kind()
    }

    pub(super) fn pull(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Tangent> {
        match self.kind() {
            DerivativeKind::Vjp => self.cells.take(emitter, place, wanted),
            DerivativeKind::Jvp => self.cells.read(emitter, place, wanted),
        }
    }

    pub(super) fn push(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        tangents: Vec<Tangent>,
        wanted: impl Fn(usize) -> bool,
    ) {
        match self.kind() {
            DerivativeKind::Vjp => self.cells.add(emitter, place, tangents),
            DerivativeKind::Jvp => self.cells.write(emitter, place, tangents, wanted),
        }
    }

    /// `to = from`, or its transpose.
    pub(crate) fn copy(&mut self, emitter: &mut Emitter<'_, '_>, from: &Place, to: &Place) {
        let active = &self.cells.variant.active;
        let (source, target) = if self.kind() == DerivativeKind::Vjp { (to, from) } else { (from, to) };
        let tangents = self.pull(emitter, source, |leaf| leaf < to.len && active.is_active(to, leaf));
        self.push(emitter, target, tangents, |_| true);
    }

    pub(crate) fn clear(&mut self, emitter: &mut Emitter<'_, '_>, place: &Place) {
        self.cells.write(emitter, place, Vec::new(), |_| true);
    }

    /// `threw` says which way a `try_apply` went.
    pub(crate) fn call(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        index: usize,
        active: Option<&ActiveCall>,
        threw: bool,
    ) {
        let (variant, derivation) = (self.cells.variant, self.derivation);
        let call = variant.call(index).0;
        match active.map(|active| (&active.callee, active.residual)) {
            Some((&Callee::Halves(id), residual)) => {
                self.call_half(emitter, index, &derivation.interfaces[id], residual, threw)
            }
            _ if threw => {}
            Some((Callee::Split(split, custom), residual)) => {
                self.call_map(emitter, call, custom, Some(split).filter(|it| it.linear.is_some()), residual)
            }
            Some((Callee::Dynamic(custom), residual)) => self.call_map(emitter, call, custom, None, residual),
            None => variant.overwritten(index, call).for_each(|place| self.clear(emitter, place)),
        }
    }

    fn call_half(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        index: usize,
        callee: &Interface,
        residual: ValueId,
        threw: bool,
    ) {
        let (variant, Some(linear)) = (self.cells.variant, callee.linear) else { return };
        let args = variant.body.call_args(variant.call(index).0.inst);
        let saved = std::iter::once(residual).chain(callee.given.iter().map(|&at| args[at]));
        let mut operands: Vec<_> = saved.map(|value| self.cells.primals.borrowed(emitter, value)).collect();
        operands.extend(callee.takes_outcome.then(|| emitter.b.integer(TypeId::INT1, threw.into())));
        let passages = self.pass_tangents(emitter, index, callee, threw, &mut operands);
        let floats = emitter.call(linear, &operands.into_iter().map(Operand::Borrowed).collect::<Vec<_>>());
        self.take_back_tangents(emitter, &passages, floats);
    }

    /// Adds a call's operands for its crossings, its tapes and the heap.
    pub(crate) fn pass_tangents(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        index: usize,
        callee: &Interface,
        threw: bool,
        operands: &mut Vec<ValueId>,
    ) -> Vec<Passage<'v>> {
        let variant = self.cells.variant;
        let call = variant.call(index).0;
        let mut passages: Vec<Passage<'v>> = Vec::new();
        for &port in variant.active.flow.graph.calls[index].ports.iter().filter(|port| port.leaf.is_none()) {
            // What a throwing call would have returned has no cells.
            let nowhere = Place { root: Root::Nowhere, ..call.result.clone() };
            let place = port.argument.map_or(&call.result, |at| &call.args[at]);
            let crossings: Vec<_> =
                callee.crossings.iter().copied().filter(|it| it.port.argument == port.argument).collect();
            let convention = port
                .argument
                .and_then(|at| variant.body.callee_type(emitter.b.types, call.inst)?.param_of_argument(at));
            let is_exclusive = convention.is_none_or(|param| param.convention != ParamConvention::In)
                && !matches!(place.root, Root::Heap(_))
                && passages.iter().all(|other| !other.place.overlaps(place));
            let used = if threw && port.argument.is_none() { &nowhere } else { place };
            let (is_in_place, addresses) =
                self.enter(emitter, used, &crossings, is_exclusive, port.is_output, operands);
            passages.push(Passage { port, place, crossings, is_in_place, addresses });
        }
        operands.extend(callee.tapes.iter().flat_map(|record| self.args.tapes[record]));
        operands.extend(self.derivation.heap.iter().flat_map(|location| self.args.heap[location]));
        passages
    }

    /// After the call, which gave these floats.
    pub(crate) fn take_back_tangents(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        passages: &[Passage<'_>],
        floats: Vec<ValueId>,
    ) {
        let (kind, mut floats) = (self.kind(), floats.into_iter());
        for passage in passages {
            let mut tangents = vec![None; passage.place.len];
            for (crossing, address) in passage.crossings.iter().zip(&passage.addresses) {
                tangents[crossing.index] = match address {
                    Some(_) if passage.is_in_place[crossing.index] => None,
                    Some(address) => Some(emitter.take(*address)),
                    None => crossing.exits(kind).then(|| floats.next()).flatten(),
                };
            }
            if if kind == DerivativeKind::Vjp { passage.port.is_input } else { passage.port.is_output } {
                self.push(emitter, passage.place, tangents, |leaf| !passage.is_in_place[leaf]);
            } else {
                emitter.discard_all(tangents);
            }
        }
    }

    /// Adds the operands for one place. Gives which of its leaves go in place, and each crossing's address.
    fn enter(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        crossings: &[Crossing],
        is_exclusive: bool,
        is_output: bool,
        operands: &mut Vec<ValueId>,
    ) -> (Vec<bool>, Vec<Option<ValueId>>) {
        let (kind, active) = (self.kind(), &self.cells.variant.active);
        let (mut is_in_place, mut enters) =
            (vec![false; place.len], vec![is_output && kind == DerivativeKind::Vjp; place.len]);
        for crossing in crossings {
            is_in_place[crossing.index] =
                is_exclusive && !crossing.leaf.is_float() && active.is_active(place, crossing.index);
            enters[crossing.index] = crossing.enters(kind) && !is_in_place[crossing.index];
        }
        let mut tangents = self.pull(emitter, place, |leaf| enters[leaf]);
        let own = self.cells.map_leaves(
            emitter,
            place,
            |leaf| is_in_place[leaf],
            |cells, emitter, at, leaf| Some(cells.address(emitter, at, leaf)),
        );
        let mut addresses = Vec::new();
        for crossing in crossings {
            let tangent = tangents[crossing.index].take();
            let address = crossing
                .is_indirect
                .then(|| own[crossing.index].unwrap_or_else(|| emitter.cell(crossing.leaf, tangent)));
            operands
                .extend(address.or_else(|| crossing.enters(kind).then(|| emitter.materialize(crossing.leaf, tangent))));
            addresses.push(address);
        }
        emitter.discard_all(tangents);
        (is_in_place, addresses)
    }
}
