//! Wraps a function's halves as a JVP or VJP with Swift's type, whose linear map is a closure over what was saved.

use super::activity::{Activity, Key, analyze};
use super::closures::forwarded;
use super::context::Context;
use super::custom::{Side, opposite, sides};
use super::emit::{Emitter, Operand, Tangent};
use super::errors::{Failure, Loss, Outcome};
use super::halves::{Derivation, Interface};
use super::linear_calls::position_of;
use super::objects::{Objects, Shadows};
use crate::base::{OrderedMap, limits};
use crate::sil::{Body, Builder, FuncId, Global, Linkage, ValueId};
use crate::types::{DerivativeConfig, DerivativeKind, ParamConvention, SignatureId, SilFunctionType, TypeId};

/// What a JVP or VJP and its linear map agree on.
struct Edge<'e> {
    derivation: &'e Derivation,
    interface: &'e Interface,
    original: &'e SilFunctionType,
    map: &'e SilFunctionType,
    inputs: Vec<Side>,
    outputs: Vec<Side>,
    /// The sides whose originals the map keeps: to give their tangents the same shape, or for the objects in them.
    shaped: OrderedMap<Side, Objects>,
}

impl Context<'_> {
    /// The activity of a function's derivative, which is all that it takes to know that there is one.
    pub(super) fn check(&mut self, function: FuncId, config: &DerivativeConfig) -> Outcome<(Key, Activity)> {
        let (types, instance, span) = (self.types, self.generic_instance(function), self.module[function].span);
        let original = types.as_sil_function(types.body_type(self.module[function].ty));
        let original = original.ok_or_else(|| Failure::new(Loss::UnknownFunction, span))?;
        if types.linear_map_type(original, config, DerivativeKind::Vjp, instance.signature).is_none() {
            return Err(Failure::new(Loss::UnknownFunction, span));
        }
        let flow = self.flow(instance)?;
        let [inputs, outputs] = [DerivativeKind::Jvp, DerivativeKind::Vjp].map(|kind| {
            let [sides, _] = sides(original, config, kind);
            sides
        });
        let locations = |sides: &[Side]| {
            let objects =
                sides.iter().map(|side| Ok(self.objects_in(side.ty(original), instance.signature)?.locations()));
            objects.collect::<Result<Vec<_>, _>>().map(|it| it.concat()).map_err(|loss| Failure::new(loss, span))
        };
        let (varied, useful) = (locations(&inputs)?, locations(&outputs)?);
        let ports = |sides: &[Side]| {
            let ranges: Vec<_> =
                sides.iter().map(|&side| self.leaf_range(original, side, instance.signature)).collect();
            let is_wanted = |port: &super::flow::Port| {
                ranges.iter().any(|(argument, range)| {
                    *argument == port.argument && port.leaf.is_some_and(|it| range.contains(&it))
                })
            };
            (0..flow.graph.ports.len()).filter(|&index| is_wanted(&flow.graph.ports[index])).collect()
        };
        let key = Key { instance, inputs: ports(&inputs), outputs: ports(&outputs) };
        let activity = analyze(self, &key, &varied, &useful)?;
        Ok((key, activity))
    }

    fn leaf_range(
        &self,
        function: &SilFunctionType,
        side: Side,
        signature: SignatureId,
    ) -> (Option<usize>, std::ops::Range<usize>) {
        let (argument, first) = position_of(&self.shapes, function, side, signature);
        (argument, first..first + self.shapes.of(side.ty(function), signature).leaves.len())
    }

    /// The JVP or VJP of a thin function.
    pub(super) fn derivative(
        &mut self,
        function: FuncId,
        config: &DerivativeConfig,
        kind: DerivativeKind,
    ) -> Outcome<FuncId> {
        let (key, span) = ((function, config.clone(), kind), self.module[function].span);
        if let Some(known) = self.derivatives.get(&key) {
            return known.clone();
        }
        let endless = Err(Failure::new(Loss::EndlessNesting, span));
        if self.nesting == limits::DERIVATIVE_ORDER {
            return endless;
        }
        self.derivatives.insert(key.clone(), endless);
        self.nesting += 1;
        let made = self.make_derivative(function, config, kind);
        let made = self.emission_failure.take().map_or(made, Err);
        self.nesting -= 1;
        self.derivatives.insert(key, made.clone());
        made
    }

    fn make_derivative(
        &mut self,
        function: FuncId,
        config: &DerivativeConfig,
        kind: DerivativeKind,
    ) -> Outcome<FuncId> {
        let (types, signature, span) = (self.types, self.signature_of(function), self.module[function].span);
        let (key, activity) = self.check(function, config)?;
        let derivation = Derivation::new(self, kind, activity, &key)?;
        let unknown = || Failure::new(Loss::UnknownFunction, span);
        let original = types.as_sil_function(types.body_type(self.module[function].ty)).ok_or_else(unknown)?;
        let map = types.linear_map_type(original, config, kind, signature).ok_or_else(unknown)?;
        let [inputs, outputs] = sides(original, config, kind);
        let follows_original = |side: Side| {
            let tangent = outputs.iter().position(|&it| it == side).map(|index| map.results[index].ty);
            tangent.is_some_and(|tangent| self.shapes.form(side.ty(original), tangent, signature).follows_original())
        };
        let loadable =
            inputs.iter().chain(&outputs).filter(|side| !types.is_address_only(side.ty(original), signature));
        let with_objects =
            loadable.map(|&side| (side, self.objects_in(side.ty(original), signature).unwrap_or_default()));
        let shaped = with_objects.filter(|(side, objects)| !objects.is_empty() || follows_original(*side)).collect();
        let edge = Edge {
            derivation: &derivation,
            interface: &derivation.interfaces[0],
            original,
            map: &map,
            inputs,
            outputs,
            shaped,
        };
        let name = self.module[function].name.as_str().replace("_entry", "");
        let names = crate::mangle::Differentiated { name: &name, ty: original, config };
        let map_type = edge.map_function_type(self, signature);
        let linear = self.declare(&names.linear_map(types, kind), map_type.clone(), span);
        self.define(linear, |emitter, args| edge.emit_map(emitter, &map_type, args));
        let mut ty = SilFunctionType { signature, ..original.clone() };
        ty.results.push(types.owned_result(types.sil_function(map.clone()), signature));
        let derivative = self.declare(&names.derivative(types, kind), ty.clone(), span);
        self.define(derivative, |emitter, args| edge.emit_derivative(emitter, &ty, linear, args));
        Ok(derivative)
    }
}

impl Edge<'_> {
    /// The linear map's parameters, then the residual, the given arguments, the shaped originals and the tapes.
    fn map_function_type(&self, context: &Context<'_>, signature: SignatureId) -> SilFunctionType {
        let (types, arguments): (_, Vec<_>) = (context.types, self.original.argument_types().collect());
        let captures = std::iter::once(self.interface.residual)
            .chain(self.interface.given.iter().map(|&index| arguments[index].ty))
            .chain(self.shaped.keys().map(|side| side.ty(self.original)))
            .chain(self.interface.tapes.iter().map(|&record| types.array(record)));
        let params = self.map.params.iter().copied().chain(captures.map(|ty| types.guaranteed_param(ty, signature)));
        SilFunctionType { signature, ..SilFunctionType::thin(params.collect(), self.map.results.clone()) }
    }

    fn emit_derivative(&self, emitter: &mut Emitter<'_, '_>, ty: &SilFunctionType, linear: FuncId, args: &[ValueId]) {
        let Some([primal, _]) = self.interface.functions else { return };
        let params = &args[ty.indirect_results().count()..];
        let mut kept: Vec<_> = self.interface.given.iter().map(|&index| emitter.copy(args[index])).collect();
        // An `inout` among the outputs has its shape only after the call.
        let is_early = |side| matches!(side, Side::Param(index) if !ty.params[index].convention.is_inout());
        let original = |side, results: &[ValueId]| match side {
            Side::Param(index) => params[index],
            Side::Result(index) => results[index],
        };
        let early: Vec<_> =
            self.shaped.keys().map(|&side| is_early(side).then(|| emitter.copy(original(side, &[])))).collect();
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
        kept.extend(
            self.shaped
                .keys()
                .zip(early)
                .map(|(&side, early)| early.unwrap_or_else(|| emitter.copy(original(side, &results)))),
        );
        kept.extend(tapes.into_iter().map(|tape| emitter.take(tape)));
        let (callee, subs) = emitter.reference(linear);
        results.push(emitter.b.partial_apply(callee, subs, &kept));
        emitter.finish(ty, results);
    }

    fn emit_map(&self, emitter: &mut Emitter<'_, '_>, ty: &SilFunctionType, args: &[ValueId]) {
        let (seeds, captures) = args[ty.indirect_results().count()..].split_at(self.map.params.len());
        let (saved, rest) = captures.split_at(1 + self.interface.given.len());
        let (originals, tapes) = rest.split_at(self.shaped.len());
        let shadows = emitter.new_shadows(&self.derivation.heap);
        let kept = |side| self.shaped.get_full(&side).map(|(index, _, objects)| (originals[index], objects));
        // By argument and leaf.
        let mut tangents = OrderedMap::<(Option<usize>, usize), ValueId>::default();
        for ((&side, &seed), param) in self.inputs.iter().zip(seeds).zip(&self.map.params) {
            let mut seed = match param.convention {
                ParamConvention::Inout | ParamConvention::In => emitter.take(seed),
                ParamConvention::Owned => seed,
                _ => emitter.copy(seed),
            };
            if let Some((original, objects)) = kept(side) {
                let slot = emitter.spill(seed);
                emitter.scatter(objects, &shadows, original, slot);
                seed = emitter.take(slot);
            }
            let (argument, first) = position_of(&emitter.context.shapes, self.original, side, emitter.signature());
            let leaves = emitter.import(side.ty(self.original), seed).into_iter().enumerate();
            tangents.extend(leaves.filter_map(|(leaf, tangent)| Some(((argument, first + leaf), tangent?))));
        }
        let mut tangents = self.run_linear_half(emitter, saved, tapes, &shadows, tangents);
        let mut export = |emitter: &mut Emitter<'_, '_>, side: Side, tangent| {
            let (argument, leaves) = emitter.context.leaf_range(self.original, side, emitter.signature());
            let leaves: Vec<Tangent> = leaves.map(|leaf| tangents.swap_remove(&(argument, leaf))).collect();
            let tangent = emitter.export(side.ty(self.original), tangent, leaves);
            let Some((original, objects)) = kept(side) else { return tangent };
            let tangent = emitter.padded(tangent, original);
            let slot = emitter.spill(tangent);
            emitter.gather(objects, &shadows, original, slot, self.derivation.kind);
            emitter.take(slot)
        };
        for ((&side, &seed), param) in
            self.inputs.iter().zip(seeds).zip(&self.map.params).filter(|it| it.1.convention.is_inout())
        {
            let tangent = export(emitter, side, param.ty);
            emitter.put(tangent, seed);
        }
        let results =
            self.outputs.iter().zip(&self.map.results).map(|(&side, it)| export(emitter, side, it.ty)).collect();
        self.derivation.heap.iter().flat_map(|location| shadows[location]).for_each(|shadow| emitter.discard(shadow));
        tangents.into_values().for_each(|unused| emitter.discard(unused));
        emitter.finish(ty, results);
    }

    fn run_linear_half(
        &self,
        emitter: &mut Emitter<'_, '_>,
        saved: &[ValueId],
        tapes: &[ValueId],
        shadows: &Shadows,
        mut seeds: OrderedMap<(Option<usize>, usize), ValueId>,
    ) -> OrderedMap<(Option<usize>, usize), ValueId> {
        let (kind, interface) = (self.derivation.kind, self.interface);
        let (mut operands, mut cells) = (saved.to_vec(), Vec::new());
        operands.extend(interface.takes_outcome.then(|| emitter.b.integer(TypeId::INT1, 0)));
        for crossing in &interface.crossings {
            let seed = seeds.swap_remove(&(crossing.port.argument, crossing.index));
            let cell = (!crossing.leaf.is_float()).then(|| emitter.cell(crossing.leaf, seed));
            operands.extend(cell.or_else(|| crossing.enters(kind).then(|| emitter.materialize(crossing.leaf, seed))));
            cells.push(cell);
        }
        seeds.drain(..).for_each(|(_, unused)| emitter.discard(unused));
        for &tape in tapes {
            let start = if kind == DerivativeKind::Vjp { emitter.count(tape) } else { emitter.int(0) };
            operands.extend([tape, emitter.spill(start)]);
        }
        operands.extend(self.derivation.heap.iter().flat_map(|location| shadows[location]));
        let operands: Vec<_> = operands.into_iter().map(Operand::Borrowed).collect();
        let mut floats =
            interface.functions.map_or_else(Vec::new, |[_, linear]| emitter.call(linear, &operands)).into_iter();
        for (crossing, cell) in interface.crossings.iter().zip(cells) {
            let tangent = cell
                .map(|cell| emitter.take(cell))
                .or_else(|| crossing.enters(opposite(kind)).then(|| floats.next()).flatten());
            seeds.extend(tangent.map(|tangent| ((crossing.port.argument, crossing.index), tangent)));
        }
        seeds
    }
}

impl Emitter<'_, '_> {
    /// Makes an empty tape as long as it grew in the last call, which a new global remembers. Gives its address.
    ///
    /// Derivatives are mostly called again and again on data of one size. The count is only a hint, so threads may
    /// race for it.
    fn reserve_as_before(&mut self, tape: ValueId) -> Option<ValueId> {
        if !self.context.environment.options.is_whole_program {
            return None;
        }
        let name = format!("adc_tape_count_{}", self.context.module.globals().count());
        let mut initializer = Body::new(SignatureId::EMPTY, false);
        let block = initializer.add_block();
        Builder::at_end(self.b.types, &mut initializer, block).integer(TypeId::INT64, 0);
        let global = Global::new(name.into(), TypeId::INT64, Linkage::Private, self.b.span);
        let global = self.context.module.add_global(Global { initializer: Some(initializer), ..global });
        let address = self.b.global_addr(self.context.module, global);
        let count = self.copy(address);
        self.reserve(tape, count);
        Some(address)
    }

    fn new_shadows(&mut self, locations: &[super::flow::Location]) -> Shadows {
        let shadow = |&location| {
            let empty = self.context.shadow_types(location, self.signature()).map(|ty| self.empty_array(ty));
            (location, empty.map(|array| self.spill(array)))
        };
        locations.iter().map(shadow).collect()
    }

    /// An owned tangent with the shape of a borrowed original.
    pub(super) fn padded(&mut self, tangent: ValueId, original: ValueId) -> ValueId {
        let (form, original) = (self.form(self.b.type_of(original), self.b.type_of(tangent)), self.copy(original));
        let (tangent, original) = (self.spill(tangent), self.spill(original));
        self.pad(&form, tangent, original);
        self.discard(original);
        self.take(tangent)
    }
}
