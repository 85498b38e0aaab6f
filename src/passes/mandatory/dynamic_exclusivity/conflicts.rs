//! Finds the accesses that may happen while their storage is lent, in a graph of what may run during what.
//!
//! A call of a function value may run any closure of its type. A `deinit` that a release runs is not followed.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed, Walker};

use super::accesses::{Access, Storage, accesses};
use crate::base::{OrderedMap, OrderedSet};
use crate::passes::mandatory::exclusivity::within;
use crate::passes::specialize::{entry_points, reachable_functions};
use crate::sil::{Body, FuncId, InstId, Module, Op};
use crate::types::{TypeId, Types};

/// An access that takes part in a possible conflict.
pub(super) struct Conflict {
    pub(super) access: Access,
    /// It may happen while the storage is lent.
    pub(super) is_checked: bool,
    /// Another may happen while it lends the storage.
    pub(super) is_recorded: bool,
}

/// An edge leads to what may happen in the course of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Access(Access),
    /// The time for which an access lends its storage.
    Loan(Access),
    Function(FuncId),
    /// The time that a coroutine waits at its `yield`.
    Suspension(FuncId),
    /// A call of a function value, by the types that it takes and gives.
    Closure(TypeId),
}

struct Graph<'a> {
    module: &'a Module,
    types: &'a Types,
    /// In the order of their indices.
    nodes: OrderedSet<Node>,
    edges: DiGraph<(), ()>,
}

/// The accesses of one instruction come in the order of its operands.
pub(super) fn find(module: &Module, types: &Types) -> Vec<Conflict> {
    let reached = reachable_functions(module, types, &entry_points(module, types));
    let bodies = || reached.iter().filter_map(|&function| Some((function, module[function].body()?)));
    let mut by_storage: OrderedMap<Storage, Vec<Access>> = OrderedMap::default();
    for (function, body) in bodies() {
        for access in body.all_insts().flat_map(|inst| accesses(module, types, function, body, inst)) {
            by_storage.entry(access.storage).or_default().push(access);
        }
    }
    by_storage.retain(|_, accesses| accesses.iter().any(|access| access.is_lent));
    if by_storage.is_empty() {
        return Vec::new();
    }
    let mut graph = Graph { module, types, nodes: OrderedSet::default(), edges: DiGraph::new() };
    for (function, body) in bodies() {
        body.all_insts().for_each(|inst| graph.add_instruction(function, body, inst));
    }
    by_storage.values().flat_map(|accesses| graph.conflicts_among(accesses)).collect()
}

impl Graph<'_> {
    fn index(&mut self, node: Node) -> NodeIndex {
        let (index, is_new) = self.nodes.insert_full(node);
        if is_new { self.edges.add_node(()) } else { NodeIndex::new(index) }
    }

    fn connect(&mut self, from: Node, to: impl IntoIterator<Item = Node>) {
        for to in to {
            let (from, to) = (self.index(from), self.index(to));
            self.edges.add_edge(from, to, ());
        }
    }

    fn add_instruction(&mut self, function: FuncId, body: &Body, inst: InstId) {
        let own = accesses(self.module, self.types, function, body, inst);
        let callee = self.callee(body, inst);
        self.connect(Node::Function(function), own.iter().copied().map(Node::Access).chain(callee));
        if let Some((closure, target)) = self.closure_made_by(body, inst) {
            self.connect(closure, [Node::Function(target)]);
        }
        let meanwhile = self.meanwhile(function, body, inst);
        if let Some(Node::Function(coroutine)) = callee {
            self.connect(Node::Suspension(coroutine), meanwhile.iter().copied());
        }
        for (index, &access) in own.iter().enumerate().filter(|(_, access)| access.is_lent) {
            let later = own[index + 1..].iter().filter(|it| it.is_lent).copied().map(Node::Access);
            // Within the function that has a box, the parts of its variable are checked apart, and at compile time.
            let nearby = later.chain(meanwhile.iter().copied());
            let nearby = nearby.filter(|it| !matches!(it, Node::Access(Access { storage: Storage::Box(_), .. })));
            self.connect(Node::Loan(access), nearby.chain(callee));
        }
    }

    /// What happens while a `begin_apply` is open, or a `yield` waits.
    fn meanwhile(&self, function: FuncId, body: &Body, inst: InstId) -> Vec<Node> {
        let events = |inst| {
            let own = accesses(self.module, self.types, function, body, inst).into_iter().map(Node::Access);
            own.chain(self.callee(body, inst)).chain((body.op(inst) == Op::Yield).then_some(Node::Suspension(function)))
        };
        match body.op(inst) {
            Op::BeginApply => within(body, inst).into_iter().flat_map(events).collect(),
            Op::Yield => vec![Node::Suspension(function)],
            _ => Vec::new(),
        }
    }

    fn callee(&self, body: &Body, inst: InstId) -> Option<Node> {
        let callee = *body.operands(inst).first().filter(|_| body.op(inst).is_call())?;
        body.referenced_function(callee).map(Node::Function).or_else(|| self.closure(body.ty(callee).ty))
    }

    fn closure_made_by(&self, body: &Body, inst: InstId) -> Option<(Node, FuncId)> {
        let is_maker = matches!(body.op(inst), Op::PartialApply | Op::ThinToThickFunction);
        let function = body.referenced_function(*body.operands(inst).first().filter(|_| is_maker)?)?;
        Some((self.closure(body.ty(body.result(inst)).ty)?, function))
    }

    /// Conversions keep the types of a function's parameters and results, but not its other traits.
    fn closure(&self, ty: TypeId) -> Option<Node> {
        let (types, function) = (self.types, self.types.as_sil_function(ty)?);
        let params = types.tuple(function.params.iter().map(|param| param.ty));
        let results = function.results.iter().map(|result| result.ty);
        Some(Node::Closure(types.canonical(types.tuple(results.chain([params, TypeId::VOID])))))
    }

    /// For all the accesses to one storage.
    fn conflicts_among(&self, accesses: &[Access]) -> Vec<Conflict> {
        let index = |node| self.nodes.get_index_of(&node).map(NodeIndex::new);
        let mut backwards = Dfs::empty(&self.edges);
        backwards.stack.extend(accesses.iter().filter_map(|&access| index(Node::Access(access))));
        let leading: OrderedSet<_> = backwards.iter(Reversed(&self.edges)).collect();
        let loan = |access| index(Node::Loan(access)).filter(|loan| leading.contains(loan));
        let mut forwards = Dfs::empty(&self.edges);
        forwards.stack.extend(accesses.iter().copied().filter_map(loan));
        let following: OrderedSet<_> = forwards.iter(&self.edges).collect();
        let conflicts = accesses.iter().map(|&access| Conflict {
            access,
            is_checked: index(Node::Access(access)).is_some_and(|it| following.contains(&it)),
            is_recorded: loan(access).is_some(),
        });
        conflicts.filter(|it| it.is_checked || it.is_recorded).collect()
    }
}
