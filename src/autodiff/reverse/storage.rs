//! Decides which values the reverse half is saved, and which it recomputes: a minimum cut between what cannot be
//! recomputed and what is needed.
//!
//! Invariant: each needed value is saved, or can be rebuilt from saved values by instructions without effects. This
//! module edits no IR.

use petgraph::Direction;
use petgraph::algo::dinics;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::holding::can_hold;
use super::schedule::Schedule;
use crate::autodiff::context::Context;
use crate::autodiff::halves::Plan;
use crate::autodiff::halves::variant::{is_constant, original_value};
use crate::autodiff::partials;
use crate::autodiff::primitives::Primitive;
use crate::base::OrderedMap;
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Effects, Function, Module, Op, ValueId};
use crate::types::{TypeId, Types};

/// In arithmetic operations: saving a word takes a store, a load, and fresh memory.
const WORD_COST: u64 = 8;
/// A retain and a release.
const REFERENCE_COST: u64 = 12;
const MATHS_COST: u64 = 60;
/// How many times a loop is assumed to turn, as a power of two.
const LOOP_WEIGHT_BITS: usize = 4;
const DEEPEST_WEIGHED_LOOP: usize = 6;
const UNCUTTABLE: u64 = 1 << 48;

/// How the reverse half comes by a value.
#[derive(Clone)]
pub(super) enum Keep {
    Saved,
    /// From these values.
    Recomputed(Vec<ValueId>),
    /// It is an argument that the reverse half takes again.
    Given,
}

/// For each value that can be recomputed: from what, and at what cost.
type Recipes = OrderedMap<ValueId, Option<(Vec<ValueId>, u64)>>;

pub(super) struct Problem<'p> {
    pub(super) context: &'p Context<'p>,
    pub(super) plan: &'p Plan,
    pub(super) given: &'p [ValueId],
    pub(super) schedule: &'p Schedule,
}

impl Problem<'_> {
    /// Covers `needed` and all that is recomputed from, but for constants.
    pub(super) fn solve(&self, needed: &[ValueId]) -> OrderedMap<ValueId, Keep> {
        let body = &self.plan.variant.body;
        let mut recipes = OrderedMap::default();
        let mut pending = needed.to_vec();
        while let Some(value) = pending.pop().map(|value| original_value(body, value)) {
            if !is_constant(body, value) && !recipes.contains_key(&value) {
                let recipe = self.recipe(value);
                pending.extend(recipe.iter().flat_map(|(operands, _)| operands));
                recipes.insert(value, recipe);
            }
        }
        let saved = self.cut(&recipes, needed);
        let mut kept = OrderedMap::default();
        let mut pending = needed.to_vec();
        while let Some(value) = pending.pop().map(|value| original_value(body, value)) {
            let Some(recipe) = recipes.get(&value).filter(|_| !kept.contains_key(&value)) else { continue };
            let keep = match recipe {
                _ if self.given.contains(&value) => Keep::Given,
                Some((operands, _)) if !saved.contains(&value) => Keep::Recomputed(operands.clone()),
                _ => Keep::Saved,
            };
            if let Keep::Recomputed(operands) = &keep {
                pending.extend(operands);
            }
            kept.insert(value, keep);
        }
        kept
    }

    /// What a value can be recomputed from, and at what cost.
    fn recipe(&self, value: ValueId) -> Option<(Vec<ValueId>, u64)> {
        let body = &self.plan.variant.body;
        if let Some(ends) = self.schedule.bounds.get(&value) {
            return Some((ends.to_vec(), 1));
        }
        let inst = body.defining_inst(value)?;
        let (operands, cost) = match body.op(inst) {
            Op::Builtin => match body.builtin(inst)? {
                // An index that is recomputed stays a known function of the counters, which a saved one does not.
                Builtin::SDiv | Builtin::UDiv | Builtin::SRem | Builtin::URem => {
                    body.int_constant(body.operand(inst, 1)).filter(|&divisor| divisor > 0)?;
                    (body.operands(inst), 2)
                }
                builtin if builtin.effects() != Effects::PURE => return None,
                Builtin::FDiv | Builtin::Sqrt | Builtin::FRem => (body.operands(inst), WORD_COST + 2),
                _ => (body.operands(inst), 1),
            },
            Op::Struct
            | Op::Tuple
            | Op::StructExtract
            | Op::TupleExtract
            | Op::DestructureStruct
            | Op::DestructureTuple => (body.operands(inst), 0),
            Op::Apply => match Primitive::called_by(self.context.module, body, inst) {
                Some(Primitive::Get | Primitive::Count) => (body.call_args(inst), 1),
                None if is_maths(&self.context.module[body.direct_callee(inst)?]) => (body.call_args(inst), MATHS_COST),
                _ => return None,
            },
            Op::Load if is_constant_global(self.context.module, body, body.operand(inst, 0)) => (&[][..], 1),
            _ => return None,
        };
        let is_available = |&operand: &ValueId| {
            !body.ty(operand).is_address
                && (body.is_trivial(self.context.types, body.ty(operand)) || can_hold(self.context, self.plan, operand))
        };
        let operands: Vec<_> = operands.iter().map(|&operand| original_value(body, operand)).collect();
        operands.iter().all(is_available).then_some((operands, cost))
    }

    /// For each value, the depth of the innermost loop that it changes in. Its recomputation is hoisted to there.
    fn varying_depths(&self, recipes: &Recipes) -> FxHashMap<ValueId, usize> {
        let (variant, mut depths) = (&self.plan.variant, FxHashMap::default());
        for &block in variant.dominators.order() {
            let results = variant.body.insts(block).flat_map(|inst| variant.body.results(inst));
            for value in variant.body.args(block).iter().copied().chain(results) {
                let depth = match recipes.get(&value) {
                    None => continue,
                    Some(Some((operands, _))) if variant.body.defining_inst(value).is_some() => {
                        operands.iter().filter_map(|operand| depths.get(operand).copied()).max().unwrap_or(0)
                    }
                    Some(_) => variant.loops.depth(block),
                };
                depths.insert(value, depth);
            }
        }
        depths
    }

    /// The values to save. Those that share no operands are cut apart, as the flow takes more than linear time.
    fn cut(&self, recipes: &Recipes, needed: &[ValueId]) -> FxHashSet<ValueId> {
        let (variant, varying) = (&self.plan.variant, self.varying_depths(recipes));
        let needed: FxHashSet<_> = needed.iter().map(|&value| original_value(&variant.body, value)).collect();
        let mut sharing = UnionFind::new(recipes.len());
        for (index, (operands, _)) in recipes.values().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
            let operands =
                operands.iter().filter(|it| !self.given.contains(it)).filter_map(|it| recipes.get_index_of(it));
            operands.for_each(|operand| _ = sharing.union(index, operand));
        }
        let mut groups = FxHashMap::<usize, OrderedMap<ValueId, Candidate<'_>>>::default();
        for (index, (&value, recipe)) in recipes.iter().enumerate().filter(|it| !self.given.contains(it.1.0)) {
            let depth = variant.body.defining_block(value).map_or(0, |block| variant.loops.depth(block));
            let depth = depth.saturating_sub(self.schedule.inductions.contains_key(&value).into());
            let [frequency, recomputations] =
                [depth, varying[&value].min(depth)].map(|it| 1 << (LOOP_WEIGHT_BITS * it.min(DEEPEST_WEIGHED_LOOP)));
            let candidate = Candidate {
                saving: frequency * saving_cost(self.context.types, variant.body.ty(value).ty),
                recomputing: recipe.as_ref().map_or(UNCUTTABLE, |&(_, cost)| recomputations * cost),
                operands: recipe.as_ref().map_or(&[], |(operands, _)| operands),
                is_needed: needed.contains(&value),
            };
            groups.entry(sharing.find_mut(index)).or_default().insert(value, candidate);
        }
        groups.values().flat_map(minimum_cut).collect()
    }
}

/// A value, with what it costs to come by in each way.
struct Candidate<'r> {
    saving: u64,
    recomputing: u64,
    operands: &'r [ValueId],
    is_needed: bool,
}

/// Each value has a node that is on the needed side if it is recomputed, and one that is if it is needed.
fn minimum_cut(values: &OrderedMap<ValueId, Candidate<'_>>) -> Vec<ValueId> {
    let mut graph = DiGraph::<(), u64>::new();
    (0..2 * values.len() + 2).for_each(|_| _ = graph.add_node(()));
    let nodes = |index: usize| [2 * index, 2 * index + 1].map(NodeIndex::new);
    let [source, sink] = nodes(values.len());
    for (index, candidate) in values.values().enumerate() {
        let [recomputed, available] = nodes(index);
        graph.add_edge(recomputed, available, candidate.saving);
        graph.add_edge(source, recomputed, candidate.recomputing);
        for [_, operand] in candidate.operands.iter().filter_map(|it| values.get_index_of(it)).map(nodes) {
            graph.add_edge(operand, recomputed, UNCUTTABLE);
        }
        if candidate.is_needed {
            graph.add_edge(available, sink, UNCUTTABLE);
        }
    }
    let (_, flows) = dinics(&graph, source, sink);
    let (mut pending, mut reaches_sink) = (vec![sink], vec![false; graph.node_count()]);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reaches_sink[node.index()], true) {
            let unsaturated =
                graph.edges_directed(node, Direction::Incoming).filter(|it| flows[it.id().index()] < *it.weight());
            pending.extend(unsaturated.map(|edge| edge.source()));
            pending.extend(graph.edges(node).filter(|edge| flows[edge.id().index()] > 0).map(|edge| edge.target()));
        }
    }
    values.keys().enumerate().filter(|(index, _)| !reaches_sink[2 * index]).map(|(_, &value)| value).collect()
}

fn saving_cost(types: &Types, ty: TypeId) -> u64 {
    match types.element_types(ty) {
        Some(parts) => parts.into_iter().map(|part| saving_cost(types, part)).sum(),
        None if types.as_builtin(ty).is_some() => WORD_COST,
        None => WORD_COST + REFERENCE_COST,
    }
}

fn is_maths(function: &Function) -> bool {
    !function.is_definition() && partials::of_c_function(function.name.as_str()).is_some()
}

fn is_constant_global(module: &Module, body: &Body, address: ValueId) -> bool {
    body.defined_by(address, Op::GlobalAddr)
        .and_then(|inst| body.global_imm(inst))
        .is_some_and(|global| module[global].is_let)
}
