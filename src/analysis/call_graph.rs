//! Which functions refer to which, and the order that puts callees first.
//!
//! Invariant: any reference counts as a call, so a closure's body comes before the function that makes it.

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::sil::{Body, FuncId, Module};

#[derive(Clone, Copy, Default)]
struct Node {
    is_recursive: bool,
    references: usize,
}

pub(crate) struct CallGraph {
    components: Vec<Vec<FuncId>>,
    nodes: SecondaryMap<FuncId, Node>,
}

impl CallGraph {
    pub(crate) fn new(module: &Module) -> Self {
        let mut graph = DiGraph::<(), ()>::new();
        let mut nodes = SecondaryMap::<FuncId, Node>::new();
        let count = module.functions().last().map_or(0, |(id, _)| id.index() + 1);
        (0..count).for_each(|_| _ = graph.add_node(()));
        for (caller, function) in module.functions() {
            for callee in function.body().into_iter().flat_map(Body::referenced_functions) {
                nodes[callee].references += 1;
                nodes[callee].is_recursive |= callee == caller;
                graph.extend_with_edges([(NodeIndex::new(caller.index()), NodeIndex::new(callee.index()))]);
            }
        }
        let mut components = Vec::new();
        for component in kosaraju_scc(&graph) {
            let ids = component.iter().rev().map(|node| FuncId::new(node.index()));
            let defined: Vec<_> = ids.filter(|&id| module[id].is_definition()).collect();
            defined.iter().for_each(|&id| nodes[id].is_recursive |= component.len() > 1);
            components.extend((!defined.is_empty()).then_some(defined));
        }
        Self { components, nodes }
    }

    /// The strongly connected components of the functions that have bodies, callees first.
    pub(crate) fn components(&self) -> &[Vec<FuncId>] {
        &self.components
    }

    /// Whether a function can reach itself.
    pub(crate) fn is_recursive(&self, function: FuncId) -> bool {
        self.nodes[function].is_recursive
    }

    /// How many instructions name a function.
    pub(crate) fn reference_count(&self, function: FuncId) -> usize {
        self.nodes[function].references
    }
}

impl Body {
    /// Once for each instruction that names a function.
    pub(crate) fn referenced_functions(&self) -> impl Iterator<Item = FuncId> {
        self.all_insts().filter_map(|inst| self.function_imm(inst))
    }
}
