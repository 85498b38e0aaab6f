//! Where the tangent of each value and address lives.
//!
//! A projection shares its parent's place instead of having a tangent of its own. That makes reading one element of
//! a nested array cost O(1) in a derivative.

use smallvec::SmallVec;

use crate::sil::{Body, GlobalId, InstId, Op, Use, ValueId};
use crate::types::{DeclId, Known, ParamConvention, SignatureId, TypeId, Types};

/// Memory that is reached through references. Activity treats all instances of one location alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Location {
    /// A stored property of a class, with its type.
    Field(DeclId, TypeId),
    Box(TypeId),
    Global(GlobalId, TypeId),
    Raw(TypeId),
    /// An error in its box. Casts reach it through a pointer, so this stands for `Raw` for all types of errors.
    Thrown(TypeId),
}

impl Location {
    /// The location that an instruction gives the address of.
    pub(crate) fn of(types: &Types, body: &Body, inst: InstId) -> Option<Self> {
        let ty = || types.canonical(body.ty(body.result(inst)).ty);
        match body.op(inst) {
            Op::RefElementAddr => Some(Self::Field(body.decl_imm(inst)?, ty())),
            Op::ProjectBox => Some(Self::Box(ty())),
            Op::GlobalAddr => Some(Self::Global(body.global_imm(inst)?, ty())),
            Op::PointerToAddress | Op::RefTailAddr | Op::ProjectExistentialBox => {
                Some(Self::behind_pointer(types, ty()))
            }
            _ => None,
        }
    }

    pub(crate) fn behind_pointer(types: &Types, ty: TypeId) -> Self {
        let is_error = types.known(Known::Error).is_some_and(|error| types.conforms(ty, error, SignatureId::EMPTY));
        if is_error { Self::Thrown(types.canonical(ty)) } else { Self::Raw(types.canonical(ty)) }
    }

    pub(crate) fn ty(self) -> TypeId {
        let (Self::Field(_, ty) | Self::Box(ty) | Self::Global(_, ty) | Self::Raw(ty) | Self::Thrown(ty)) = self;
        ty
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Root {
    /// An object, or the memory at an address.
    Value(ValueId),
    /// Has one array leaf, with a shadow cell for each object.
    Heap(Location),
    /// What is put here is dropped, and what is read is constant.
    Nowhere,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Index {
    /// `access` reads or addresses an element of `array`, which is an object or an address.
    Element { array: ValueId, index: ValueId, access: InstId },
    /// An element of an array literal.
    Literal { index: i64, count: i64 },
    /// The shadow cell for this address within an object or a box.
    Object(ValueId),
}

/// From a container into one element of one of its array leaves.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Step {
    pub(crate) leaf: usize,
    pub(crate) element: TypeId,
    pub(crate) index: Index,
}

/// The `len` leaves from `offset` on, of the root or of the element that the steps lead to.
#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Place {
    pub(crate) root: Root,
    pub(crate) steps: SmallVec<[Step; 1]>,
    pub(crate) offset: usize,
    pub(crate) len: usize,
    /// The type of the value whose tangent it is.
    pub(crate) ty: TypeId,
}

impl Place {
    /// The leaf of the root that holds the place's `leaf`th.
    pub(crate) fn root_leaf(&self, leaf: usize) -> usize {
        self.steps.first().map_or(self.offset + leaf, |step| step.leaf)
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let span = |place: &Self| place.root_leaf(0)..place.root_leaf(place.len.max(1) - 1) + 1;
        let (mine, theirs) = (span(self), span(other));
        self.root == other.root && self.len > 0 && other.len > 0 && mine.start < theirs.end && theirs.start < mine.end
    }
}

/// Whether the result is the operand's address, or a part of it.
pub(crate) fn is_address_projection(op: Op) -> bool {
    matches!(
        op,
        Op::StructElementAddr
            | Op::TupleElementAddr
            | Op::InitEnumDataAddr
            | Op::UncheckedTakeEnumDataAddr
            | Op::BeginAccess
            | Op::MarkDependence
            | Op::MarkUninitialized
            | Op::IndexAddr
            | Op::OpenExistentialAddr
            | Op::InitExistentialAddr
            | Op::UncheckedAddrCast
    )
}

/// Whether this use of an address may put a new value there. A projection itself does not.
pub(crate) fn is_write(types: &Types, body: &Body, operand: Use) -> bool {
    match body.op(operand.inst) {
        Op::Load | Op::LoadBorrow | Op::DebugValue | Op::DebugValueAddr | Op::EndAccess | Op::EndBorrow => false,
        Op::SwitchEnumAddr | Op::SelectEnumAddr | Op::DestroyAddr | Op::DeallocStack | Op::FixLifetime => false,
        Op::ValueMetatype | Op::ExistentialMetatype | Op::MarkFunctionEscape | Op::InjectEnumAddr => false,
        Op::CopyAddr | Op::CheckedCastAddrBr | Op::UnconditionalCheckedCastAddr => operand.index == 1,
        Op::Apply | Op::TryApply | Op::BeginApply | Op::PartialApply => {
            body.operand_convention(types, operand) != Some(ParamConvention::InGuaranteed)
        }
        op => !is_address_projection(op),
    }
}

/// The instructions that may write through an address or its projections.
pub(crate) fn writes_through(types: &Types, body: &Body, address: ValueId) -> Vec<InstId> {
    let (mut pending, mut writes) = (vec![address], Vec::new());
    while let Some(address) = pending.pop() {
        for operand in body.uses(address) {
            if is_address_projection(body.op(operand.inst)) && operand.index == 0 {
                pending.push(body.result(operand.inst));
            } else if is_write(types, body, operand) {
                writes.push(operand.inst);
            }
        }
    }
    writes
}

/// The address that another is a projection of.
pub(crate) fn base_address(body: &Body, mut address: ValueId) -> ValueId {
    while let Some(inst) = body.defining_inst(address).filter(|&inst| is_address_projection(body.op(inst))) {
        address = body.operand(inst, 0);
    }
    address
}
