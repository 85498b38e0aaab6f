//! Activity: which leaves depend on the parameters (varied) and also reach the results (active).
//!
//! It is exact across calls: a callee is analysed once for each set of varied and of useful ports. Recursion and the
//! heap are settled by repeating the analysis until nothing changes.

mod failures;
mod heap;
mod varied;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::varied::{Engagement, Varied};
use super::context::Context;
use super::custom::Custom;
use super::errors::{Failure, Outcome};
use super::flow::{Flow, Location, Node, Place, Port};
use super::prepare::Instance;
use crate::base::{OrderedMap, OrderedSet};
use crate::types::IndexSet;

/// A function with the ports that are varied on entry and those that are useful on exit.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Key {
    pub(crate) instance: Instance,
    pub(crate) inputs: IndexSet,
    pub(crate) outputs: IndexSet,
}

#[derive(Clone)]
pub(crate) enum CallUse {
    Inactive,
    /// The callee's body is differentiated.
    Body(Key),
    Custom(Custom),
    Lost(super::errors::Loss),
}

/// The activity within one function.
pub(crate) struct Active {
    pub(crate) flow: Rc<Flow>,
    nodes: Vec<bool>,
    pub(crate) calls: Vec<CallUse>,
    has_work: bool,
}

impl Active {
    pub(crate) fn is_active(&self, place: &Place, leaf: usize) -> bool {
        self.flow.graph.node(place, leaf).is_some_and(|node| self.nodes[node])
    }

    pub(crate) fn any_active(&self, place: &Place) -> bool {
        (0..place.len).any(|leaf| self.is_active(place, leaf))
    }

    pub(crate) fn is_port_active(&self, port: &Port) -> bool {
        port.node.is_some_and(|node| self.nodes[node])
    }
}

/// The activity of all that one derivative reaches.
pub(crate) struct Activity {
    pub(crate) functions: FxHashMap<Key, Rc<Active>>,
    /// The locations that need shadow cells.
    pub(crate) heap: Vec<Location>,
}

/// A result that is made afresh in each round. One in the making answers with that of the round before.
struct Memo<T> {
    round: usize,
    is_in_progress: bool,
    result: Option<Rc<T>>,
}

struct Analysis<'c, 'a> {
    context: &'c mut Context<'a>,
    round: usize,
    /// An answer that was used in this round has since grown.
    is_stale: bool,
    varied: FxHashMap<(Instance, IndexSet), Memo<Varied>>,
    active: FxHashMap<Key, Memo<Active>>,
    /// Each with whether it is the leaves rather than the rest.
    varied_heap: OrderedSet<(Location, bool)>,
    useful_heap: OrderedSet<(Location, bool)>,
    /// What a deinitializer, or a closure that cannot be seen into, may write.
    lost_heap: OrderedMap<Location, Failure>,
    footprints: heap::Footprints,
    has_recursion: bool,
}

/// `varied` and `useful` are the fields of the class instances among the parameters and the results.
pub(crate) fn analyze(
    context: &mut Context<'_>,
    root: &Key,
    varied: &[Location],
    useful: &[Location],
) -> Outcome<Activity> {
    let leaves = |locations: &[Location]| locations.iter().map(|&it| (it, true)).collect();
    let mut analysis = Analysis {
        context,
        round: 0,
        is_stale: true,
        varied: FxHashMap::default(),
        active: FxHashMap::default(),
        varied_heap: leaves(varied),
        useful_heap: leaves(useful),
        lost_heap: OrderedMap::default(),
        footprints: heap::Footprints::default(),
        has_recursion: false,
    };
    analysis.context.flow(root.instance)?;
    while std::mem::take(&mut analysis.is_stale) {
        analysis.round += 1;
        analysis.active(root);
        analysis.lose_writes_of_deinits(root.instance.function);
    }
    let is_current = |memo: &Memo<Active>| memo.round == analysis.round;
    let current = analysis.active.iter().filter(|(_, memo)| is_current(memo));
    let functions = current.filter_map(|(key, memo)| Some((key.clone(), memo.result.clone()?))).collect();
    let cells = analysis.useful_heap.iter().filter(|it| it.1 && analysis.varied_heap.contains(*it));
    let activity = Activity { functions, heap: cells.map(|it| it.0).collect() };
    failures::find(&analysis, &activity, root).map_or(Ok(activity), Err)
}

/// Marks the nodes that `edges` lead to from `pending`, among those that `is_allowed`.
fn spread(
    marks: &mut [bool],
    edges: &[smallvec::SmallVec<[Node; 2]>],
    mut pending: Vec<Node>,
    is_allowed: impl Fn(Node) -> bool,
) -> bool {
    let mut changed = false;
    while let Some(node) = pending.pop() {
        if is_allowed(node) && !std::mem::replace(&mut marks[node], true) {
            changed = true;
            pending.extend(&edges[node]);
        }
    }
    changed
}

fn marked(ports: &[Port], marks: &[bool], is_wanted: impl Fn(&Port) -> bool) -> IndexSet {
    (0..ports.len()).filter(|&at| is_wanted(&ports[at]) && ports[at].node.is_some_and(|node| marks[node])).collect()
}

fn nodes_of(ports: &[Port], indices: &IndexSet) -> Vec<Node> {
    indices.iter().filter_map(|index| ports.get(index)?.node).collect()
}

impl Analysis<'_, '_> {
    /// `None` at first for a recursive call.
    fn active(&mut self, key: &Key) -> Option<Rc<Active>> {
        let memo = self.active.entry(key.clone()).or_insert(Memo { round: 0, is_in_progress: false, result: None });
        if memo.round == self.round {
            self.has_recursion |= memo.is_in_progress;
            return memo.result.clone();
        }
        (memo.round, memo.is_in_progress) = (self.round, true);
        let old = memo.result.clone();
        let new = self.compute_active(key).map(Rc::new);
        let summary = |it: &Option<Rc<Active>>| it.as_ref().map(|it| (it.has_work, useful_inputs(it)));
        self.is_stale |= self.has_recursion && summary(&old) != summary(&new);
        self.active.insert(key.clone(), Memo { round: self.round, is_in_progress: false, result: new.clone() });
        new
    }

    fn compute_active(&mut self, key: &Key) -> Option<Active> {
        let varied = self.varied(key.instance, &key.inputs)?;
        let flow = varied.flow.clone();
        let graph = &flow.graph;
        let mut nodes = vec![false; varied.nodes.len()];
        let mut seeds = nodes_of(&graph.ports, &key.outputs);
        seeds.extend(graph.heap.iter().filter(|(_, location)| self.useful_heap.contains(location)).map(|it| it.0));
        spread(&mut nodes, &graph.predecessors, seeds, |node| varied.nodes[node]);
        let mut calls = vec![CallUse::Inactive; flow.calls.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (0..calls.len()).rev() {
                let (call, inputs) = self.useful_call(&varied, index, &nodes);
                calls[index] = call;
                changed |= spread(&mut nodes, &graph.predecessors, inputs, |node| varied.nodes[node]);
            }
        }
        for &(_, location) in graph.heap.iter().filter(|it| nodes[it.0]) {
            self.is_stale |= self.useful_heap.insert(location);
        }
        let has_work = nodes.contains(&true) || calls.iter().any(|call| !matches!(call, CallUse::Inactive));
        Some(Active { flow, nodes, calls, has_work })
    }

    /// How a call is differentiated given the useful nodes so far, and the nodes that it makes useful.
    fn useful_call(&mut self, varied: &Varied, index: usize, useful: &[bool]) -> (CallUse, Vec<Node>) {
        let call = &varied.flow.graph.calls[index];
        let outputs = marked(&call.ports, useful, |port| port.is_output);
        let inputs = |is_wanted: &dyn Fn(&Port) -> bool| {
            call.ports
                .iter()
                .filter(|port| port.is_input && is_wanted(port))
                .filter_map(|port| port.node)
                .collect::<Vec<_>>()
        };
        match &varied.calls[index] {
            Engagement::Body(instance, inputs) if !outputs.is_empty() || !self.useful_heap.is_empty() => {
                let key = Key { instance: *instance, inputs: inputs.clone(), outputs };
                match self.active(&key).filter(|callee| callee.has_work) {
                    Some(callee) => (CallUse::Body(key), nodes_of(&call.ports, &useful_inputs(&callee))),
                    None => (CallUse::Inactive, Vec::new()),
                }
            }
            Engagement::Custom(custom) if outputs.iter().any(|port| call.ports[port].leaf.is_some()) => {
                (CallUse::Custom(custom.clone()), inputs(&|port| port.leaf.is_some()))
            }
            Engagement::Custom(custom) if custom.is_deferred() && !outputs.is_empty() => {
                (CallUse::Lost(super::errors::Loss::Unresolved), inputs(&|_| true))
            }
            Engagement::Lost(loss) if !outputs.is_empty() => {
                (CallUse::Lost(*loss), inputs(&|_| true).into_iter().chain(call.callee).collect())
            }
            _ => (CallUse::Inactive, Vec::new()),
        }
    }
}

fn useful_inputs(active: &Active) -> IndexSet {
    marked(&active.flow.graph.ports, &active.nodes, |port| port.is_input)
}
