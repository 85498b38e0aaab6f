//! A function's data flow, as linear actions on places. Activity and both modes of differentiation read only this.

mod addresses;
mod calls;
mod graph;
mod places;
mod rules;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub(crate) use graph::{Graph, Node, Port};
pub(crate) use places::{
    Index, Location, Place, Root, Step, base_address, is_address_projection, is_write, writes_through,
};

use super::context::Context;
use super::errors::Loss;
use super::partials::Term;
use super::prepare::Instance;
use super::shape::Shapes;
use crate::analysis::reverse_post_order;
use crate::sil::{BlockId, Body, FuncId, InstId, Module, Op, ValueId, WitnessId};
use crate::types::{SubsId, TypeId, Types};

/// What an instruction does to tangents.
pub(crate) enum Action {
    /// `to = from`. From `Root::Nowhere`, it clears.
    Copy {
        from: Place,
        to: Place,
    },
    /// The copies of a branch, which all happen at once.
    Branch(Vec<(Place, Place)>),
    /// `result = Σ term(operand)`, for floats.
    Scalar {
        result: Place,
        terms: Vec<(Place, Term)>,
    },
    Append {
        array: Place,
        element: Place,
    },
    RemoveLast {
        array: Place,
        element: Place,
    },
    Repeat {
        element: Place,
        array: Place,
    },
    /// An index into `Flow::calls`.
    Call(usize),
    /// Values flow but tangents do not: an error if anything active passes.
    Opaque {
        from: Vec<Place>,
        to: Vec<Place>,
        loss: Loss,
        /// Whether `to` is sure to get new values. Otherwise its tangents stay.
        overwrites: bool,
    },
}

pub(crate) struct Call {
    pub(crate) inst: InstId,
    pub(crate) callee: Place,
    pub(crate) args: Vec<Place>,
    /// Of the direct results.
    pub(crate) result: Place,
    pub(crate) target: Target,
}

pub(crate) enum Target {
    /// A function, with the derivatives that are registered for it and the substitutions for those.
    Known {
        instance: Instance,
        witnesses: Vec<(WitnessId, SubsId)>,
    },
    /// The original of this `@differentiable` value, which is alive at this instruction.
    Differentiable(ValueId, InstId),
    /// A protocol requirement or a class's method, which only the whole program resolves.
    Requirement,
    Unknown,
}

pub(crate) struct Flow {
    /// The prepared function, and its normalized body.
    pub(crate) function: FuncId,
    pub(crate) body: Body,
    /// In order. Those of a terminator that defines block arguments are at the start of its successors.
    pub(crate) actions: SecondaryMap<BlockId, Actions>,
    pub(crate) calls: Vec<Call>,
    pub(crate) graph: Graph,
    /// The `return`, and the place of its operand.
    pub(crate) returned: Option<(InstId, Place)>,
    /// The places of the entry block's arguments.
    pub(crate) args: Vec<Place>,
}

pub(crate) type Actions = Vec<std::rc::Rc<(InstId, Action)>>;

impl Flow {
    pub(crate) fn new(context: &Context<'_>, function: FuncId, body: Body) -> Self {
        let mut reader = Reader {
            types: context.types,
            module: context.module,
            shapes: &context.shapes,
            witnesses: &context.registered,
            body: &body,
            block: body.entry(),
            places: FxHashMap::default(),
            lost_addresses: FxHashMap::default(),
            loads: FxHashMap::default(),
            actions: SecondaryMap::new(),
            calls: Vec::new(),
        };
        let order = reverse_post_order(&body);
        // Addresses first: whether a loaded value can share a place depends on the writes after it.
        for read in [Reader::place_address, Reader::read_inst] {
            for &block in &order {
                for inst in body.insts(block) {
                    reader.block = block;
                    read(&mut reader, inst);
                }
            }
        }
        let exit = order.iter().map(|&block| body.terminator(block)).find(|&inst| body.op(inst) == Op::Return);
        let returned = exit.map(|inst| (inst, reader.place(body.operand(inst, 0))));
        let args = body.args(body.entry()).iter().map(|&arg| reader.place(arg)).collect();
        let Reader { actions, calls, .. } = reader;
        let mut flow = Self { function, body, actions, calls, graph: Graph::default(), returned, args };
        flow.graph = Graph::new(context, &flow);
        flow
    }
}

/// For an address that has no place within its base: that base, and why.
type LostAddress = (Option<ValueId>, Loss);

/// Turns instructions into places and actions.
struct Reader<'a> {
    types: &'a Types,
    module: &'a Module,
    shapes: &'a Shapes<'a>,
    witnesses: &'a FxHashMap<FuncId, Vec<WitnessId>>,
    body: &'a Body,
    /// Where new actions go.
    block: BlockId,
    /// A value that is not here is its own root.
    places: FxHashMap<ValueId, Place>,
    lost_addresses: FxHashMap<ValueId, LostAddress>,
    /// For a value that shares the place of memory, the instruction that read it.
    loads: FxHashMap<ValueId, InstId>,
    actions: SecondaryMap<BlockId, Actions>,
    calls: Vec<Call>,
}

impl Reader<'_> {
    fn whole(&self, root: Root, ty: TypeId) -> Place {
        let len = self.shapes.of(ty, self.body.signature).leaves.len();
        Place { root, steps: smallvec::SmallVec::new(), offset: 0, len, ty }
    }

    fn place(&self, value: ValueId) -> Place {
        self.places.get(&value).cloned().unwrap_or_else(|| {
            let root = if self.body.defining_block(value).is_some() { Root::Value(value) } else { Root::Nowhere };
            self.whole(root, self.body.ty(value).ty)
        })
    }

    /// The leaves from `offset` on within a place, which are the tangent of a `ty`.
    fn within(&self, parent: &Place, offset: usize, ty: TypeId) -> Place {
        Place { steps: parent.steps.clone(), offset: parent.offset + offset, ..self.whole(parent.root, ty) }
    }

    /// An element of the array at `array`; `None` if the element has leaves and the array none.
    fn element(&self, array: &Place, element: TypeId, index: Index) -> Option<Place> {
        let mut place = self.within(array, 0, element);
        if place.len > 0 {
            place.steps.push(Step { leaf: array.offset, element, index });
            place.offset = 0;
        }
        (place.len == 0 || array.len > 0).then_some(place)
    }

    fn act(&mut self, inst: InstId, action: Action) {
        self.actions[self.block].push(std::rc::Rc::new((inst, action)));
    }

    fn copy(&mut self, inst: InstId, from: Place, to: Place) {
        self.act(inst, Action::Copy { from, to });
    }

    fn clear(&mut self, inst: InstId, to: Place) {
        self.copy(inst, self.whole(Root::Nowhere, to.ty), to);
    }

    fn lose(&mut self, inst: InstId, from: Place, to: Place, loss: Loss) {
        self.act(inst, Action::Opaque { from: vec![from], to: vec![to], loss, overwrites: true });
    }
}
