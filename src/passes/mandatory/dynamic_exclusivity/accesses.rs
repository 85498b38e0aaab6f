//! Finds the uses of memory that more than one function can name.

use crate::sil::{Body, FuncId, GlobalId, Imm, InstId, Module, Op, Use, ValueId};
use crate::types::{DeclId, ParamConvention, TypeId, Types};

/// Memory that two accesses may share. For a property or a box, only their addresses tell whether they do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Global(GlobalId),
    /// By its addressor.
    LazyGlobal(FuncId),
    Property(DeclId),
    /// By the type of the box.
    Box(TypeId),
}

/// A use of the address of some storage, or of a part of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Access {
    pub(super) function: FuncId,
    pub(super) operand: Use,
    pub(super) storage: Storage,
    /// The address of the whole storage.
    pub(super) root: ValueId,
    /// Whether it lends the memory to other code, to be modified: as an `inout` argument, or by a `yield`.
    pub(super) is_lent: bool,
}

/// Those of one instruction, in the order of its operands.
pub(super) fn accesses(module: &Module, types: &Types, function: FuncId, body: &Body, inst: InstId) -> Vec<Access> {
    use Op::{CopyAddr, Load, LoadBorrow, LoadWeak, Store, StoreWeak, SwitchEnumAddr, Yield};
    let op = body.op(inst);
    if !op.is_call()
        && !matches!(op, CopyAddr | Load | LoadBorrow | LoadWeak | Store | StoreWeak | SwitchEnumAddr | Yield)
    {
        return Vec::new();
    }
    let convention = |operand: Use| match op {
        Yield => Some(types.as_sil_function(module[function].ty)?.yields.get(operand.index)?.convention),
        _ if op.is_call() => body.operand_convention(types, operand),
        _ => None,
    };
    let access = |(index, &address): (usize, &ValueId)| {
        let (operand, (storage, root)) = (Use { inst, index }, storage_of(module, body, address)?);
        let convention = convention(operand);
        // A local function that is given its captures accesses them itself, if at all.
        (convention != Some(ParamConvention::InoutAliasable)).then_some(Access {
            function,
            operand,
            storage,
            root,
            is_lent: convention == Some(ParamConvention::Inout),
        })
    };
    body.operands(inst).iter().enumerate().filter(|(_, it)| body.ty(**it).is_address).filter_map(access).collect()
}

fn storage_of(module: &Module, body: &Body, mut address: ValueId) -> Option<(Storage, ValueId)> {
    loop {
        let inst = body.defining_inst(address)?;
        let storage = match (body.op(inst), body.imms(inst)) {
            (Op::StructElementAddr | Op::TupleElementAddr | Op::UncheckedTakeEnumDataAddr, _) => {
                address = body.operand(inst, 0);
                continue;
            }
            (Op::GlobalAddr, &[Imm::Global(global), ..]) => Storage::Global(global),
            (Op::RefElementAddr, _) => Storage::Property(body.decl_imm(inst)?),
            (Op::ProjectBox, _) => Storage::Box(body.ty(body.operand(inst, 0)).ty),
            (Op::PointerToAddress, _) => {
                let callee = body.direct_callee(body.defined_by(body.operand(inst, 0), Op::Apply)?)?;
                module[callee]
                    .attributes
                    .iter()
                    .find(|it| **it == "global_init")
                    .map(|_| Storage::LazyGlobal(callee))?
            }
            _ => return None,
        };
        return Some((storage, address));
    }
}
