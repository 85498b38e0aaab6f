//! The dependence graph that activity is computed on.
//!
//! A root has a node for each leaf, and one more for the rest of it: its integers, references and closures. That
//! node is varied only when a derivative was lost on the way.

use smallvec::SmallVec;

use super::{Action, Flow, Location, Place, Root};
use crate::autodiff::context::Context;
use crate::autodiff::errors::Loss;
use crate::base::OrderedMap;
use crate::sil::{InstId, Op, ValueId};
use crate::types::{DeclKind, SilFunctionType, TypeId, TypeKind};

pub(crate) type Node = usize;

/// One node of an argument or of the direct results. Both sides of a call list their ports in the same order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub(crate) node: Option<Node>,
    /// `None` for the direct results.
    pub(crate) argument: Option<usize>,
    /// `None` for the rest.
    pub(crate) leaf: Option<usize>,
    pub(crate) is_input: bool,
    pub(crate) is_output: bool,
}

/// The node that an opaque action passes through.
pub(crate) struct Gap {
    pub(crate) node: Node,
    pub(crate) inst: InstId,
    pub(crate) loss: Loss,
    /// The leaves that flow into it.
    pub(crate) leaves: Vec<Node>,
    /// A closure takes the address of floats, and may write anything there whenever it is called.
    pub(crate) is_always_varied: bool,
    /// It turns references into text, and may show what they refer to.
    pub(crate) reads_objects: bool,
}

pub(crate) struct CallPorts {
    pub(crate) ports: Vec<Port>,
    /// The rest of the callee value.
    pub(crate) callee: Option<Node>,
}

#[derive(Default)]
pub(crate) struct Graph {
    /// Each root's first node, and its number of leaves.
    roots: OrderedMap<Root, (Node, usize)>,
    pub(crate) successors: Vec<SmallVec<[Node; 2]>>,
    pub(crate) predecessors: Vec<SmallVec<[Node; 2]>>,
    pub(crate) gaps: Vec<Gap>,
    pub(crate) ports: Vec<Port>,
    pub(crate) calls: Vec<CallPorts>,
    /// The nodes that stand for the heap, each with whether it is the leaves rather than the rest.
    pub(crate) heap: Vec<(Node, (Location, bool))>,
}

impl Graph {
    pub(super) fn new(context: &Context<'_>, flow: &Flow) -> Self {
        let mut builder = GraphBuilder { graph: Self::default(), context, flow };
        let ty = context.types.as_sil_function(context.types.body_type(context.module[flow.function].ty));
        builder.graph.ports = builder.ports(ty, &flow.args, flow.returned.as_ref().map(|it| &it.1));
        for (inst, action) in flow.actions.values().flatten().map(|it| &**it) {
            builder.add_action(*inst, action);
        }
        for call in &flow.calls {
            let ports = builder.ports(flow.body.callee_type(context.types, call.inst), &call.args, Some(&call.result));
            let callee = flow.body.operand(call.inst, 0);
            let callee = flow.body.defined_by(callee, Op::FunctionRef).is_none().then(|| builder.rest(&call.callee));
            builder.graph.calls.push(CallPorts { ports, callee: callee.flatten() });
        }
        builder.graph
    }

    pub(crate) fn value_roots(&self) -> impl Iterator<Item = ValueId> {
        self.roots.keys().filter_map(|root| if let Root::Value(value) = *root { Some(value) } else { None })
    }

    /// The node of one leaf of a place.
    pub(crate) fn node(&self, place: &Place, leaf: usize) -> Option<Node> {
        self.roots.get(&place.root).map(|&(first, _)| first + place.root_leaf(leaf))
    }
}

struct GraphBuilder<'a> {
    graph: Graph,
    context: &'a Context<'a>,
    flow: &'a Flow,
}

impl GraphBuilder<'_> {
    fn add_nodes(&mut self, count: usize) -> Node {
        let first = self.graph.successors.len();
        self.graph.successors.resize(first + count, SmallVec::new());
        self.graph.predecessors.resize(first + count, SmallVec::new());
        first
    }

    fn root(&mut self, root: Root) -> Option<(Node, usize)> {
        if let Some(&known) = self.graph.roots.get(&root) {
            return Some(known);
        }
        let body = &self.flow.body;
        let leaves = match root {
            Root::Value(value) => self.context.shapes.of(body.ty(value).ty, body.signature).leaves.len(),
            Root::Heap(_) => 1,
            Root::Nowhere => return None,
        };
        let first = self.add_nodes(leaves + 1);
        if let Root::Heap(location) = root {
            self.graph.heap.extend([(first, (location, true)), (first + 1, (location, false))]);
        }
        self.graph.roots.insert(root, (first, leaves));
        Some((first, leaves))
    }

    fn leaf(&mut self, place: &Place, leaf: usize) -> Option<Node> {
        self.root(place.root).map(|(first, _)| first + place.root_leaf(leaf))
    }

    fn leaves(&mut self, place: &Place) -> Vec<Node> {
        (0..place.len).filter_map(|leaf| self.leaf(place, leaf)).collect()
    }

    /// `None` for a type that is all floats, so that it cannot carry a loss from one field to another.
    fn rest(&mut self, place: &Place) -> Option<Node> {
        let root = self.root(place.root);
        root.filter(|_| !self.context.is_all_floats(place.ty)).map(|(first, leaves)| first + leaves)
    }

    fn edge(&mut self, from: Option<Node>, to: Option<Node>) {
        if let Some((from, to)) = from.zip(to).filter(|(from, to)| from != to) {
            self.graph.successors[from].push(to);
            self.graph.predecessors[to].push(from);
        }
    }

    /// Leaf by leaf; an array's one leaf stands for each leaf of its element.
    fn connect(&mut self, from: &Place, to: &Place) {
        for leaf in (0..from.len.max(to.len)).filter(|_| from.len > 0 && to.len > 0) {
            let (from, to) = (self.leaf(from, leaf.min(from.len - 1)), self.leaf(to, leaf.min(to.len - 1)));
            self.edge(from, to);
        }
        let (from, to) = (self.rest(from), self.rest(to));
        self.edge(from, to);
    }

    fn add_action(&mut self, inst: InstId, action: &Action) {
        match action {
            Action::Copy { from, to }
            | Action::Append { element: from, array: to }
            | Action::RemoveLast { array: from, element: to }
            | Action::Repeat { element: from, array: to } => self.connect(from, to),
            Action::Branch(copies) => copies.iter().for_each(|(from, to)| self.connect(from, to)),
            Action::Scalar { result, terms } => terms.iter().for_each(|(operand, _)| self.connect(operand, result)),
            Action::Call(_) => {}
            Action::Opaque { from, to, loss, .. } => {
                let node = self.add_nodes(1);
                let leaves: Vec<_> = from.iter().flat_map(|place| self.leaves(place)).collect();
                let rests: Vec<_> = from.iter().filter_map(|place| self.rest(place)).collect();
                leaves.iter().chain(&rests).for_each(|&source| self.edge(Some(source), Some(node)));
                for place in to {
                    let targets: Vec<_> = self.leaves(place).into_iter().chain(self.rest(place)).collect();
                    targets.into_iter().for_each(|target| self.edge(Some(node), Some(target)));
                }
                let is_always_varied = *loss == Loss::Capture && to.iter().any(|place| place.len > 0);
                let reads_objects = *loss == Loss::Text && from.iter().any(|place| self.may_refer_to_leaves(place.ty));
                self.graph.gaps.push(Gap { node, inst, loss: *loss, leaves, is_always_varied, reads_objects });
            }
        }
    }

    fn may_refer_to_leaves(&self, ty: TypeId) -> bool {
        let Context { types, shapes, .. } = self.context;
        let refers = |ty| {
            let mut properties = types
                .class_chain(ty)
                .flat_map(|it| types.fields(it).iter().map(move |&field| types.field_type(it, field)));
            matches!(types.kind(ty), TypeKind::Existential(_))
                || (types.nominal_kind(ty) == Some(DeclKind::Class)
                    && properties.any(|it| shapes.has_leaves(it, self.flow.body.signature)))
        };
        refers(ty) || shapes.holds(ty, refers)
    }

    fn ports(&mut self, ty: Option<&SilFunctionType>, args: &[Place], result: Option<&Place>) -> Vec<Port> {
        let args = args.iter().enumerate().map(|(index, place)| {
            let param = ty.and_then(|ty| ty.param_of_argument(index));
            (place, Some(index), param.is_some(), param.is_none_or(|param| param.convention.is_inout()))
        });
        let mut ports = Vec::new();
        for (place, argument, is_input, is_output) in args.chain(result.map(|place| (place, None, false, true))) {
            for leaf in (0..place.len).map(Some).chain([None]) {
                let node = match leaf {
                    Some(leaf) => self.leaf(place, leaf),
                    None => self.rest(place),
                };
                ports.push(Port { node, argument, leaf, is_input, is_output });
            }
        }
        ports
    }
}
