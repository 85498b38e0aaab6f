//! The ways into derivative code: JVPs and VJPs with Swift's types, and fused derivatives.

mod objects;
pub(crate) mod sides;
mod wrappers;

use std::rc::Rc;

use self::sides::{Side, position_of, sides};
use self::wrappers::Edge;
use super::activity::{Activity, Key, analyze};
use super::context::Context;
use super::errors::{Failure, Loss, Outcome};
use super::flow::Port;
use super::halves::{Derivation, Mode};
use crate::base::limits;
use crate::mangle::Differentiated;
use crate::sil::FuncId;
use crate::types::{DerivativeConfig, DerivativeKind, SignatureId, SilFunctionType};

impl Context<'_> {
    /// The activity of a function's derivative, which is all that it takes to know that there is one.
    pub(crate) fn check(&mut self, function: FuncId, config: &DerivativeConfig) -> Outcome<(Key, Activity)> {
        let outer = self.world.take();
        let mut checked = self.analyze_edges(function, config);
        let needs_world = |failure: &Failure| matches!(failure.loss, Loss::Capture | Loss::OpaqueFunction);
        if self.environment.options.is_whole_program
            && checked.as_ref().is_err_and(needs_world)
            && let Some(world) = self.world_of(function)
        {
            if self.add_marks(&world) {
                self.flows.clear();
            }
            self.world = Some((function, Rc::new(world)));
            checked = self.analyze_edges(function, config);
        }
        self.world = outer;
        // An inner derivative that failed is left as an opaque call, and is the cause worth telling.
        let inner = self.prepared.get(&self.generic_instance(function)).and_then(|it| self.inner_failures.get(it));
        checked.map_err(|failure| inner.filter(|_| failure.loss == Loss::OpaqueFunction).cloned().unwrap_or(failure))
    }

    fn analyze_edges(&mut self, function: FuncId, config: &DerivativeConfig) -> Outcome<(Key, Activity)> {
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
            let is_wanted = |port: &Port| {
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

    /// The JVP or VJP of a thin function. A fused derivative takes the tangents and then the function's parameters, and
    /// gives its results and then their tangents.
    pub(crate) fn derivative(&mut self, function: FuncId, config: &DerivativeConfig, mode: Mode) -> Outcome<FuncId> {
        let (key, span) = ((function, config.clone(), mode), self.module[function].span);
        if let Some(known) = self.derivatives.get(&key) {
            return known.clone();
        }
        let endless = Err(Failure::new(Loss::EndlessNesting, span));
        if self.nesting == limits::DERIVATIVE_ORDER {
            return endless;
        }
        self.derivatives.insert(key.clone(), endless);
        self.nesting += 1;
        let made = self.make_derivative(function, config, mode);
        let made = self.emission_failure.take().map_or(made, Err);
        self.nesting -= 1;
        self.derivatives.insert(key, made.clone());
        made
    }

    fn make_derivative(&mut self, function: FuncId, config: &DerivativeConfig, mode: Mode) -> Outcome<FuncId> {
        let (types, signature, span) = (self.types, self.signature_of(function), self.module[function].span);
        let (key, activity) = self.check(function, config)?;
        let (derivation, kind) = (Derivation::new(self, mode, activity, &key)?, mode.kind());
        let unknown = || Failure::new(Loss::UnknownFunction, span);
        let original = types.as_sil_function(types.body_type(self.module[function].ty)).ok_or_else(unknown)?;
        let map = types.linear_map_type(original, config, kind, signature).ok_or_else(unknown)?;
        let edge = Edge::new(self, &derivation, original, &map, config, signature);
        let name = self.module[function].name.as_str().replace("_entry", "");
        let names = Differentiated { name: &name, ty: original, config };
        let mut ty = SilFunctionType { signature, ..original.clone() };
        if mode == Mode::Fused {
            ty.params.splice(..0, map.params.iter().copied());
            ty.results.extend(&map.results);
            let derivative = self.declare(&format!("{name}_push_forward"), ty.clone(), span);
            self.define(derivative, |emitter, args| edge.emit_fused(emitter, &ty, args));
            return Ok(derivative);
        }
        let map_type = edge.map_function_type(self, signature);
        let linear = self.declare(&names.linear_map(types, kind), map_type.clone(), span);
        self.define(linear, |emitter, args| edge.emit_map(emitter, &map_type, args));
        ty.results.push(types.owned_result(types.sil_function(map.clone()), signature));
        let derivative = self.declare(&names.derivative(types, kind), ty.clone(), span);
        self.define(derivative, |emitter, args| edge.emit_derivative(emitter, &ty, linear, args));
        Ok(derivative)
    }
}
