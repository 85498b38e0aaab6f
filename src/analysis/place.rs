//! An address as a root and a path of projections from it.

use smallvec::SmallVec;

use crate::sil::{Body, Def, GlobalId, Op, ValueId};
use crate::types::{DeclId, ParamConvention, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Root {
    Stack(ValueId),
    /// An argument that nothing else reaches, or at least changes, while the function runs.
    Exclusive(ValueId),
    Global(GlobalId),
    /// A stored property of an object.
    Field(ValueId, DeclId),
    /// The elements, of the given type, that follow an object: those of an array.
    Elements(ValueId, TypeId),
    Box(ValueId),
    /// Could be anywhere that a pointer can lead.
    Unknown(ValueId),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Step {
    Field(DeclId),
    Element(i64),
    Index(ValueId),
    /// Somewhere within what came before.
    Inside,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Place {
    pub(crate) root: Root,
    pub(crate) path: SmallVec<[Step; 4]>,
}

impl Place {
    /// `function` is the type of the function that `body` belongs to.
    pub(crate) fn of(types: &Types, function: TypeId, body: &Body, mut address: ValueId) -> Self {
        let mut path = SmallVec::new();
        while let Some((base, step)) = projection(body, address) {
            path.extend(step);
            address = base;
        }
        path.reverse();
        Self { root: root(types, function, body, address).unwrap_or(Root::Unknown(address)), path }
    }
}

/// The address that this one is derived from, and how.
fn projection(body: &Body, address: ValueId) -> Option<(ValueId, Option<Step>)> {
    let inst = body.defining_inst(address)?;
    let step = match body.op(inst) {
        Op::StructElementAddr => Some(Step::Field(body.decl_imm(inst)?)),
        Op::TupleElementAddr => Some(Step::Element(body.int_imm(inst)?)),
        Op::IndexAddr => Some(Step::Index(body.operand(inst, 1))),
        Op::BeginAccess | Op::MarkUninitialized => None,
        Op::MarkDependence if body.ty(address).is_address => None,
        Op::StoreBorrow => return Some((body.operand(inst, 1), None)),
        Op::InitEnumDataAddr | Op::UncheckedTakeEnumDataAddr | Op::UncheckedAddrCast => Some(Step::Inside),
        _ => return None,
    };
    Some((body.operand(inst, 0), step))
}

fn root(types: &Types, function: TypeId, body: &Body, address: ValueId) -> Option<Root> {
    if body.def(address) == Def::Argument(body.entry()) {
        let param = types.as_sil_function(function)?.param_of_argument(body.value_index(address));
        let is_shared = param.is_some_and(|it| it.convention == ParamConvention::InoutAliasable);
        return (!is_shared).then_some(Root::Exclusive(address));
    }
    let inst = body.defining_inst(address)?;
    let object = || body.referent(body.operand(inst, 0));
    Some(match body.op(inst) {
        Op::AllocStack => Root::Stack(address),
        Op::GlobalAddr => Root::Global(body.global_imm(inst)?),
        Op::RefElementAddr => Root::Field(object(), body.decl_imm(inst)?),
        Op::RefTailAddr => Root::Elements(object(), types.canonical(body.ty(address).ty)),
        Op::ProjectBox => Root::Box(object()),
        _ => return None,
    })
}

impl Body {
    /// The value that this one is a copy, a borrow or a move of.
    pub(crate) fn original(&self, value: ValueId) -> ValueId {
        self.look_through(value, &[Op::CopyValue, Op::BeginBorrow, Op::MoveValue])
    }

    /// The earliest value that is known to hold the same references.
    pub(crate) fn referent(&self, value: ValueId) -> ValueId {
        use Op::{BeginBorrow, CopyValue, MoveValue, UncheckedEnumData, UncheckedRefCast, Upcast};
        self.look_through(value, &[CopyValue, BeginBorrow, MoveValue, Upcast, UncheckedRefCast, UncheckedEnumData])
    }

    /// Follows first operands for as long as the instruction is one of `ops`.
    pub(crate) fn look_through(&self, mut value: ValueId, ops: &[Op]) -> ValueId {
        while let Some(inst) = self.defining_inst(value).filter(|&inst| ops.contains(&self.op(inst))) {
            value = self.operand(inst, 0);
        }
        value
    }
}
