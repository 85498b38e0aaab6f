//! The forward half of activity: what depends on the parameters, and how each call that gets some of it is treated.

use std::rc::Rc;

use super::heap::{Closures, Footprint};
use super::{Analysis, Memo, marked, nodes_of, spread};
use crate::autodiff::custom::{Custom, Source};
use crate::autodiff::errors::{Failure, Loss};
use crate::autodiff::flow::{Flow, Node, Port, Target};
use crate::autodiff::prepare::Instance;
use crate::autodiff::prepare::normalize::blocks_that_exit;
use crate::sil::{FuncId, WitnessId};
use crate::types::{DerivativeConfig, IndexSet, SemanticResult, SignatureId, SilFunctionType, SubsId};

pub(super) struct Varied {
    pub(super) flow: Rc<Flow>,
    pub(super) nodes: Vec<bool>,
    pub(super) calls: Vec<Engagement>,
    outputs: IndexSet,
}

#[derive(Clone)]
pub(super) enum Engagement {
    /// Nothing varied reaches the call.
    None,
    /// With the varied ports.
    Body(Instance, IndexSet),
    Custom(Custom),
    Lost(Loss),
}

/// What is varied among a call's arguments.
struct Arguments {
    ports: IndexSet,
    /// The parameters with varied leaves.
    params: IndexSet,
    /// The callee, or a closure that is passed to it, has a varied capture.
    has_varied_closure: bool,
}

impl Analysis<'_, '_> {
    /// `None` for a function without a body, and at first for a recursive call.
    pub(super) fn varied(&mut self, instance: Instance, inputs: &IndexSet) -> Option<Rc<Varied>> {
        let key = (instance, inputs.clone());
        let memo = self.varied.entry(key.clone()).or_insert(Memo { round: 0, is_in_progress: false, result: None });
        if memo.round == self.round {
            self.has_recursion |= memo.is_in_progress;
            return memo.result.clone();
        }
        (memo.round, memo.is_in_progress) = (self.round, true);
        let old = memo.result.clone();
        let new = self.context.flow(instance).ok().map(|flow| Rc::new(self.compute_varied(flow, inputs)));
        self.is_stale |= self.has_recursion && old.as_ref().map(|it| &it.outputs) != new.as_ref().map(|it| &it.outputs);
        self.varied.insert(key, Memo { round: self.round, is_in_progress: false, result: new.clone() });
        new
    }

    fn compute_varied(&mut self, flow: Rc<Flow>, inputs: &IndexSet) -> Varied {
        let graph = &flow.graph;
        let mut nodes = vec![false; graph.successors.len()];
        let mut seeds = nodes_of(&graph.ports, inputs);
        seeds.extend(graph.heap.iter().filter(|(_, location)| self.varied_heap.contains(location)).map(|it| it.0));
        let has_varied_objects = self.varied_heap.iter().any(|it| it.1);
        seeds.extend(
            graph
                .gaps
                .iter()
                .filter(|gap| gap.is_always_varied || (gap.reads_objects && has_varied_objects))
                .map(|gap| gap.node),
        );
        spread(&mut nodes, &graph.successors, seeds, |_| true);
        let mut calls = vec![Engagement::None; flow.calls.len()];
        let exiting = blocks_that_exit(&flow.body);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (0..calls.len()).filter(|&index| exiting[flow.body.block_of(flow.calls[index].inst)]) {
                calls[index] = self.engage(&flow, index, &nodes);
                let outputs = self.varied_outputs(&calls[index], &graph.calls[index].ports);
                changed |= spread(&mut nodes, &graph.successors, outputs, |_| true);
            }
        }
        for &(_, location) in graph.heap.iter().filter(|it| nodes[it.0]) {
            self.is_stale |= self.varied_heap.insert(location);
        }
        let outputs = marked(&graph.ports, &nodes, |port| port.is_output);
        Varied { flow, nodes, calls, outputs }
    }

    fn varied_outputs(&mut self, engagement: &Engagement, ports: &[Port]) -> Vec<Node> {
        let outputs = ports.iter().filter(|port| port.is_output);
        match engagement {
            Engagement::None => Vec::new(),
            Engagement::Body(instance, inputs) => {
                self.varied(*instance, inputs).map_or_else(Vec::new, |callee| nodes_of(ports, &callee.outputs))
            }
            Engagement::Custom(custom) if !custom.is_deferred() => {
                outputs.filter(|port| port.leaf.is_some()).filter_map(|port| port.node).collect()
            }
            Engagement::Custom(_) | Engagement::Lost(_) => outputs.filter_map(|port| port.node).collect(),
        }
    }

    fn arguments(&self, flow: &Flow, index: usize, ty: &SilFunctionType, varied: &[bool]) -> Arguments {
        let (call, site) = (&flow.calls[index], &flow.graph.calls[index]);
        let ports = marked(&site.ports, varied, |port| port.is_input);
        let varied_ports = || ports.iter().map(|index| site.ports[index]);
        let first_param = ty.indirect_results().count();
        let params =
            varied_ports().filter(|it| it.leaf.is_some()).filter_map(|it| it.argument?.checked_sub(first_param));
        let is_closure = |port: Port| {
            port.argument.is_some_and(|index| self.context.types.as_sil_function(call.args[index].ty).is_some())
        };
        let has_varied_closure = site.callee.is_some_and(|node| varied[node]) || varied_ports().any(is_closure);
        Arguments { params: params.collect(), has_varied_closure, ports }
    }

    fn engage(&mut self, flow: &Flow, index: usize, varied: &[bool]) -> Engagement {
        let (call, types) = (&flow.calls[index], self.context.types);
        let Some(ty) = flow.body.callee_type(types, call.inst) else { return Engagement::None };
        let arguments = self.arguments(flow, index, ty, varied);
        let is_varied = !arguments.ports.is_empty() || arguments.has_varied_closure;
        if !is_varied && self.varied_heap.is_empty() {
            return Engagement::None;
        }
        let footprint = match &call.target {
            Target::Known { .. } if self.varied_heap.is_empty() => Rc::default(),
            Target::Known { instance, .. } => self.footprints.of_function(self.context, instance.function),
            Target::Requirement => Rc::default(),
            target => {
                let are_bundled = matches!(target, Target::Differentiable(..));
                self.footprints.of_closures(self.context, Closures { ty: call.callee.ty, are_bundled })
            }
        };
        let touches_heap = self.varied_heap.iter().any(|(location, _)| footprint.accessed.contains(location));
        let touches_leaves = self.varied_heap.iter().any(|it| it.1 && footprint.accessed.contains(&it.0));
        let is_plain = !arguments.has_varied_closure && !touches_leaves;
        match &call.target {
            _ if !is_varied && !touches_heap => Engagement::None,
            Target::Known { instance, witnesses } => {
                let registered = self.registered(witnesses, &arguments.params).filter(|_| is_plain);
                registered.map(Engagement::Custom).unwrap_or_else(|| match self.context.flow(*instance) {
                    Ok(_) => Engagement::Body(*instance, arguments.ports),
                    Err(failure) => Engagement::Lost(failure.loss),
                })
            }
            Target::Requirement if flow.body.signature.is_empty() => Engagement::Lost(Loss::Unresolved),
            Target::Requirement => self.defer(ty, arguments.params, flow.body.signature),
            Target::Differentiable(function, alive_at) if is_plain => {
                self.lose_writes(&footprint, &Failure::new(Loss::Capture, flow.body.span(call.inst)));
                let config = types.as_sil_function(flow.body.ty(*function).ty).map(SilFunctionType::derivative_config);
                match config.filter(|config| arguments.params.is_subset_of(&config.params)) {
                    _ if arguments.params.is_empty() => Engagement::None,
                    Some(config) => Engagement::Custom(Custom { source: Source::Value(*function, *alive_at), config }),
                    None => Engagement::Lost(Loss::NoDerivativeParameter),
                }
            }
            Target::Differentiable(..) | Target::Unknown => {
                self.lose_writes(&footprint, &Failure::new(Loss::Capture, flow.body.span(call.inst)));
                Engagement::Lost(if is_plain { Loss::OpaqueFunction } else { Loss::Capture })
            }
        }
    }

    /// The registered derivative with the fewest parameters among those that cover the varied ones.
    fn registered(&self, witnesses: &[(WitnessId, SubsId)], varied: &IndexSet) -> Option<Custom> {
        let customs = witnesses.iter().map(|&(witness, subs)| Custom {
            source: Source::Witness(witness, subs),
            config: self.context.module.differentiability_witnesses[witness].config.clone(),
        });
        let covering = customs.filter(|custom| !varied.is_empty() && varied.is_subset_of(&custom.config.params));
        covering.min_by_key(|custom| custom.config.params.len())
    }

    /// Deinitializers run wherever a last reference happens to end, so no derivative can follow them.
    pub(super) fn lose_writes_of_deinits(&mut self, root: FuncId) {
        if self.varied_heap.is_empty() {
            return;
        }
        for function in self.context.environment.optimizer.deallocators(self.context.module, root) {
            let footprint = self.footprints.of_deallocator(self.context, function);
            if self.varied_heap.iter().any(|it| it.1 && footprint.accessed.contains(&it.0)) {
                self.lose_writes(&footprint, &Failure::new(Loss::Deinit, self.context.module[function].span));
            }
        }
    }

    /// Code that gets something varied, and cannot be differentiated, may leave it wherever it writes.
    fn lose_writes(&mut self, footprint: &Footprint, failure: &Failure) {
        for &location in &footprint.written {
            self.is_stale |= self.varied_heap.insert((location, true));
            self.lost_heap.entry(location).or_insert_with(|| failure.clone());
        }
    }

    /// Asks for the derivative of a requirement, which is made once its implementation is known.
    fn defer(&self, ty: &SilFunctionType, params: IndexSet, signature: SignatureId) -> Engagement {
        let has_tangent = |ty| self.context.types.tangent_space(ty, signature).is_some();
        let is_differentiable = |result| match result {
            SemanticResult::Result(at) => {
                has_tangent(ty.results[at].ty) && self.context.shapes.has_leaves(ty.results[at].ty, signature)
            }
            SemanticResult::Inout(at) => params.contains(at),
        };
        let results: IndexSet =
            ty.semantic_results().enumerate().filter(|it| is_differentiable(it.1)).map(|it| it.0).collect();
        if params.is_empty() || results.is_empty() || !params.iter().all(|index| has_tangent(ty.params[index].ty)) {
            return Engagement::Lost(Loss::Unresolved);
        }
        let config = DerivativeConfig { params, results, signature: SignatureId::EMPTY };
        Engagement::Custom(Custom { source: Source::Requirement, config })
    }
}
