//! The code between a function's halves, which work on leaves, and its callers, who pass whole `TangentVector`s.

use super::objects::{Objects, Shadows};
use super::sides::{Side, position_of, sides};
use crate::autodiff::closures::forwarded;
use crate::autodiff::context::Context;
use crate::autodiff::emit::{Emitter, Operand, Tangent};
use crate::autodiff::halves::{Derivation, Interface};
use crate::base::OrderedMap;
use crate::sil::{FuncId, ValueId};
use crate::types::{DerivativeConfig, DerivativeKind, ParamConvention, SignatureId, SilFunctionType, TypeId};

/// What a derivative and its linear map agree on.
pub(super) struct Edge<'e> {
    derivation: &'e Derivation,
    interface: &'e Interface,
    original: &'e SilFunctionType,
    map: &'e SilFunctionType,
    inputs: Vec<Side>,
    outputs: Vec<Side>,
    /// The sides whose originals the map keeps: to give their tangents the same shape, or for the objects in them.
    shaped: OrderedMap<Side, Objects>,
}

/// The tangents during one run of the linear map.
struct Run {
    /// By argument and leaf.
    leaves: OrderedMap<(Option<usize>, usize), ValueId>,
    /// For each crossing, the cell that the half works on.
    cells: Vec<Option<ValueId>>,
    shadows: Shadows,
    /// The borrowed originals of the shaped sides.
    originals: OrderedMap<Side, ValueId>,
}

impl<'e> Edge<'e> {
    pub(super) fn new(
        context: &Context<'_>,
        derivation: &'e Derivation,
        original: &'e SilFunctionType,
        map: &'e SilFunctionType,
        config: &DerivativeConfig,
        signature: SignatureId,
    ) -> Self {
        let [inputs, outputs] = sides(original, config, derivation.mode.kind());
        let follows_original = |side: Side| {
            let tangent = outputs.iter().position(|&it| it == side).map(|index| map.results[index].ty);
            tangent.is_some_and(|tangent| context.shapes.form(side.ty(original), tangent, signature).follows_original())
        };
        let loadable =
            inputs.iter().chain(&outputs).filter(|side| !context.types.is_address_only(side.ty(original), signature));
        let with_objects =
            loadable.map(|&side| (side, context.objects_in(side.ty(original), signature).unwrap_or_default()));
        let shaped = with_objects.filter(|(side, objects)| !objects.is_empty() || follows_original(*side)).collect();
        Self { derivation, interface: &derivation.interfaces[0], original, map, inputs, outputs, shaped }
    }

    /// The linear map's parameters, then the residual, the given arguments, the shaped originals and the tapes.
    pub(super) fn map_function_type(&self, context: &Context<'_>, signature: SignatureId) -> SilFunctionType {
        let (types, arguments): (_, Vec<_>) = (context.types, self.original.argument_types().collect());
        let captures = std::iter::once(self.interface.residual)
            .chain(self.interface.given.iter().map(|&index| arguments[index].ty))
            .chain(self.shaped.keys().map(|side| side.ty(self.original)))
            .chain(self.interface.tapes.iter().map(|&record| types.array(record)));
        let params = self.map.params.iter().copied().chain(captures.map(|ty| types.guaranteed_param(ty, signature)));
        SilFunctionType { signature, ..SilFunctionType::thin(params.collect(), self.map.results.clone()) }
    }

    /// A JVP or VJP, whose linear map is a closure over what was saved.
    pub(super) fn emit_derivative(
        &self,
        emitter: &mut Emitter<'_, '_>,
        ty: &SilFunctionType,
        linear: FuncId,
        args: &[ValueId],
    ) {
        let Some(primal) = self.interface.primal else { return };
        let params = &args[ty.indirect_results().count()..];
        let mut kept: Vec<_> = self.interface.given.iter().map(|&index| emitter.copy(args[index])).collect();
        // An `inout` among the outputs has its shape only after the call.
        let is_early = |side| matches!(side, Side::Param(index) if !ty.params[index].convention.is_inout());
        let early: Vec<_> =
            self.shaped.keys().map(|&side| is_early(side).then(|| emitter.copy(side.among(params, &[])))).collect();
        let new_tape = |&record: &TypeId| {
            let empty = emitter.empty_array(emitter.b.types.array(record));
            emitter.spill(empty)
        };
        let tapes: Vec<_> = self.interface.tapes.iter().map(new_tape).collect();
        let hints: Vec<_> = tapes.iter().filter_map(|&tape| Some((tape, emitter.reserve_as_before(tape)?))).collect();
        let mut operands = forwarded(params, &ty.params);
        operands.extend(tapes.iter().copied().map(Operand::Borrowed));
        let live: Vec<_> = kept.iter().chain(early.iter().flatten()).chain(&tapes).copied().collect();
        let (callee, subs) = emitter.reference(primal);
        let mut results = emitter.invoke_or_throw(callee, subs, &operands, &live);
        kept.splice(..0, results.pop());
        for (tape, hint) in hints {
            let count = emitter.count(tape);
            emitter.put(count, hint);
        }
        for (&side, early) in self.shaped.keys().zip(early) {
            kept.push(early.unwrap_or_else(|| emitter.copy(side.among(params, &results))));
        }
        kept.extend(tapes.into_iter().map(|tape| emitter.take(tape)));
        let (callee, subs) = emitter.reference(linear);
        results.push(emitter.b.partial_apply(callee, subs, &kept));
        emitter.finish(ty, results);
    }

    pub(super) fn emit_map(&self, emitter: &mut Emitter<'_, '_>, ty: &SilFunctionType, args: &[ValueId]) {
        let Some(linear) = self.interface.linear else { return };
        let (seeds, captures) = args[ty.indirect_results().count()..].split_at(self.map.params.len());
        let (saved, rest) = captures.split_at(1 + self.interface.given.len());
        let (originals, tapes) = rest.split_at(self.shaped.len());
        let mut run = self.start(emitter, seeds, self.shaped.keys().copied().zip(originals.iter().copied()).collect());
        let mut operands: Vec<_> = saved.iter().copied().map(Operand::Borrowed).collect();
        operands.extend(self.interface.takes_outcome.then(|| Operand::Borrowed(emitter.b.integer(TypeId::INT1, 0))));
        operands.extend(self.tangent_operands(emitter, &mut run, tapes));
        let floats = emitter.call(linear, &operands);
        let results = self.end(emitter, run, seeds, floats);
        emitter.finish(ty, results);
    }

    /// For a function that does not throw, and has no `inout` among its inputs.
    pub(super) fn emit_fused(&self, emitter: &mut Emitter<'_, '_>, ty: &SilFunctionType, args: &[ValueId]) {
        let Some(half) = self.interface.primal else { return };
        let (seeds, params) = args[ty.indirect_results().count()..].split_at(self.map.params.len());
        let mut held = Vec::new();
        let mut hold = |emitter: &mut Emitter<'_, '_>, sides: &[Side], results: &[ValueId]| {
            let borrow = |&side: &Side| {
                let copy = emitter.copy(side.among(params, results));
                let borrow = emitter.b.begin_borrow(copy);
                held.push((copy, borrow));
                (side, borrow)
            };
            sides.iter().filter(|&side| self.shaped.contains_key(side)).map(borrow).collect::<OrderedMap<_, _>>()
        };
        let originals = hold(emitter, &self.inputs, &[]);
        let mut run = self.start(emitter, seeds, originals);
        let mut operands = forwarded(params, &self.original.params);
        operands.extend(self.tangent_operands(emitter, &mut run, &[]));
        let mut results = emitter.call(half, &operands);
        let count = self.interface.returned_floats().len();
        let floats = results.pop().map_or_else(Vec::new, |floats| emitter.b.split_results(floats, count));
        run.originals.extend(hold(emitter, &self.outputs, &results));
        results.extend(self.end(emitter, run, seeds, floats));
        for (copy, borrow) in held {
            emitter.b.end_borrow(borrow);
            emitter.discard(copy);
        }
        emitter.finish(ty, results);
    }

    /// Takes the linear map's arguments apart.
    fn start(&self, emitter: &mut Emitter<'_, '_>, seeds: &[ValueId], originals: OrderedMap<Side, ValueId>) -> Run {
        let (shadows, mut leaves) = (emitter.new_shadows(&self.derivation.heap), OrderedMap::default());
        for ((&side, &seed), param) in self.inputs.iter().zip(seeds).zip(&self.map.params) {
            let mut seed = match param.convention {
                ParamConvention::Inout | ParamConvention::In => emitter.take(seed),
                ParamConvention::Owned => seed,
                _ => emitter.copy(seed),
            };
            if let Some(&original) = originals.get(&side) {
                let slot = emitter.spill(seed);
                emitter.scatter(&self.shaped[&side], &shadows, original, slot);
                seed = emitter.take(slot);
            }
            let (argument, first) = position_of(&emitter.context.shapes, self.original, side, emitter.signature());
            let tangents = emitter.import(side.ty(self.original), seed).into_iter().enumerate();
            leaves.extend(tangents.filter_map(|(leaf, tangent)| Some(((argument, first + leaf), tangent?))));
        }
        Run { leaves, cells: Vec::new(), shadows, originals }
    }

    /// A half's operands for the crossings, the tapes and the heap.
    fn tangent_operands(&self, emitter: &mut Emitter<'_, '_>, run: &mut Run, tapes: &[ValueId]) -> Vec<Operand> {
        let (kind, mut operands) = (self.derivation.mode.kind(), Vec::new());
        for crossing in &self.interface.crossings {
            let seed = run.leaves.swap_remove(&(crossing.port.argument, crossing.index));
            let cell = crossing.is_indirect.then(|| emitter.cell(crossing.leaf, seed));
            operands.extend(cell.or_else(|| crossing.enters(kind).then(|| emitter.materialize(crossing.leaf, seed))));
            run.cells.push(cell);
        }
        run.leaves.drain(..).for_each(|(_, unused)| emitter.discard(unused));
        for &tape in tapes {
            let start = if kind == DerivativeKind::Vjp { emitter.count(tape) } else { emitter.int(0) };
            operands.extend([tape, emitter.spill(start)]);
        }
        operands.extend(self.derivation.heap.iter().flat_map(|location| run.shadows[location]));
        operands.into_iter().map(Operand::Borrowed).collect()
    }

    /// Updates the `inout` seeds and gives the linear map's results, after the half has returned these floats.
    fn end(
        &self,
        emitter: &mut Emitter<'_, '_>,
        mut run: Run,
        seeds: &[ValueId],
        floats: Vec<ValueId>,
    ) -> Vec<ValueId> {
        let (kind, mut floats) = (self.derivation.mode.kind(), floats.into_iter());
        for (crossing, cell) in self.interface.crossings.iter().zip(&run.cells) {
            let tangent = cell.map(|it| emitter.take(it)).or_else(|| crossing.exits(kind).then(|| floats.next())?);
            run.leaves.extend(tangent.map(|tangent| ((crossing.port.argument, crossing.index), tangent)));
        }
        let inputs = self.inputs.iter().zip(seeds).zip(&self.map.params);
        for ((&side, &seed), param) in inputs.filter(|it| it.1.convention.is_inout()) {
            let tangent = self.export(emitter, &mut run, side, param.ty);
            emitter.put(tangent, seed);
        }
        let outputs = self.outputs.iter().zip(&self.map.results);
        let results = outputs.map(|(&side, it)| self.export(emitter, &mut run, side, it.ty)).collect();
        let shadows = self.derivation.heap.iter().flat_map(|location| run.shadows[location]);
        shadows.chain(run.leaves.into_values()).for_each(|unused| emitter.discard(unused));
        results
    }

    fn export(&self, emitter: &mut Emitter<'_, '_>, run: &mut Run, side: Side, ty: TypeId) -> ValueId {
        let (argument, leaves) = emitter.context.leaf_range(self.original, side, emitter.signature());
        let leaves: Vec<Tangent> = leaves.map(|leaf| run.leaves.swap_remove(&(argument, leaf))).collect();
        let tangent = emitter.export(side.ty(self.original), ty, leaves);
        let Some(&original) = run.originals.get(&side) else { return tangent };
        let tangent = emitter.padded(tangent, original);
        let slot = emitter.spill(tangent);
        emitter.gather(&self.shaped[&side], &run.shadows, original, slot, self.derivation.mode.kind());
        emitter.take(slot)
    }
}
