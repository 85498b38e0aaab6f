//! Moves values to and from memory where a function's convention for them has become indirect.
//!
//! The body's values have their new types already. What is left is the calls, the entry block and the returns.

use crate::sil::{BlockId, Body, Builder, Flag, InstId, Op, Ownership, Position, Use, ValueId};
use crate::types::{SilFunctionType, SilParam, SilResult, SilType, TypeId, Types};

/// A function type before and after, as one call or one body sees it.
#[derive(Clone, Copy)]
struct Change<'t> {
    old: &'t SilFunctionType,
    new: &'t SilFunctionType,
}

impl Change<'_> {
    /// Each result in its new form, and whether it has become indirect.
    fn results(self) -> impl Iterator<Item = (SilResult, bool)> {
        self.old.results.iter().zip(&self.new.results).map(|(old, &new)| (new, old.is_indirect() != new.is_indirect()))
    }

    fn params(self) -> impl DoubleEndedIterator<Item = (SilParam, bool)> {
        self.old.params.iter().zip(&self.new.params).map(|(old, &new)| (new, old.convention != new.convention))
    }

    /// The results that have become indirect, each with its place among the arguments.
    fn moved_results(self) -> impl Iterator<Item = (usize, TypeId)> {
        let indirect = self.results().filter(|(result, _)| result.is_indirect()).enumerate();
        indirect.filter(|(_, (_, is_moved))| *is_moved).map(|(index, (result, _))| (index, result.ty))
    }

    /// For each result that was direct, whether it has moved.
    fn once_direct(self) -> impl Iterator<Item = bool> {
        self.results().filter(|&(result, is_moved)| is_moved || !result.is_indirect()).map(|(_, is_moved)| is_moved)
    }
}

/// Gives the new arguments that the function only reads.
pub(super) fn rewrite_entry_and_exits(types: &Types, body: &mut Body, old: TypeId, new: TypeId) -> Vec<ValueId> {
    let mut lent = Vec::new();
    let [Some(old), Some(new)] = [old, new].map(|ty| types.as_sil_function(types.body_type(ty))) else { return lent };
    let (change, entry) = (Change { old, new }, body.entry());
    let exits: Vec<_> = body.exits().collect();
    let outputs: Vec<_> = change
        .moved_results()
        .map(|(at, ty)| body.insert_arg(entry, at, SilType::address(ty), Ownership::None))
        .collect();
    for &exit in exits.iter().filter(|_| !outputs.is_empty()) {
        if body.op(exit) == Op::Return {
            return_through_memory(&mut Builder::before(types, body, exit), exit, change, &outputs);
        }
    }
    for (index, (param, is_moved)) in (new.indirect_results().count()..).zip(change.params()) {
        let Some(&value) = body.args(entry).get(index).filter(|_| is_moved) else { continue };
        let address = body.insert_arg(entry, index, SilType::address(body.ty(value).ty), Ownership::None);
        let position = body.start_of(entry);
        let mut builder = Builder::at(types, body, position, Default::default());
        let loaded =
            if param.convention.is_consumed() { builder.load_take(address) } else { builder.load_borrow(address) };
        body.replace_all_uses(value, loaded);
        body.remove_arg(value);
        if !param.convention.is_consumed() && !body.has_ownership {
            load_fields_at_uses(types, body, loaded, address);
        }
        for &exit in exits.iter().filter(|_| !param.convention.is_consumed()) {
            Builder::before(types, body, exit).end_borrow(loaded);
        }
        lent.extend((!param.convention.is_consumed()).then_some(address));
    }
    lent
}

/// Memory that the caller lends does not change, so a field need not be held from the entry on.
fn load_fields_at_uses(types: &Types, body: &mut Body, whole: ValueId, address: ValueId) {
    let extracts = body.users(whole).filter(|&user| body.op(user) == Op::StructExtract);
    for extract in extracts.collect::<Vec<_>>() {
        let Some(field) = body.decl_imm(extract) else { continue };
        let mut builder = Builder::before(types, body, extract);
        let address = builder.field(address, field);
        let value = builder.load_take(address);
        load_fields_at_uses(types, body, body.result(extract), address);
        body.replace(extract, value);
    }
}

/// The argument of the function that a value was loaded from, if the caller only lends it.
fn lent_source(body: &Body, lent: &[ValueId], value: ValueId) -> Option<ValueId> {
    let load = body.defining_inst(value).filter(|&inst| matches!(body.op(inst), Op::Load | Op::LoadBorrow))?;
    Some(body.operand(load, 0)).filter(|source| lent.contains(source))
}

fn return_through_memory(builder: &mut Builder<'_>, exit: InstId, change: Change<'_>, outputs: &[ValueId]) {
    let results = builder.split_results(builder.body.operand(exit, 0), change.once_direct().count());
    let (moved, direct): (Vec<_>, Vec<_>) =
        results.into_iter().zip(change.once_direct()).partition(|&(_, is_moved)| is_moved);
    for ((value, _), &output) in moved.into_iter().zip(outputs) {
        builder.store_init(value, output);
    }
    let returned = builder.tuple_or_single(&direct.into_iter().map(|(value, _)| value).collect::<Vec<_>>());
    builder.body.set_operand(Use { inst: exit, index: 0 }, returned);
}

/// Memory on the stack for the length of a call.
#[derive(Clone, Copy)]
struct Temporary {
    address: ValueId,
    holds_copy: bool,
}

fn release(builder: &mut Builder<'_>, temporaries: &[Temporary]) {
    for temporary in temporaries.iter().rev() {
        if temporary.holds_copy {
            builder.destroy_addr(temporary.address);
        }
        builder.dealloc_stack(temporary.address);
    }
}

pub(super) fn rewrite_call(types: &Types, body: &mut Body, call: InstId, old_callee: TypeId, lent: &[ValueId]) {
    let (Some(old), Some(new)) = (types.callee_type(old_callee, body.subs(call)), body.callee_type(types, call)) else {
        return;
    };
    let (change, op, mut operands) = (Change { old, new }, body.op(call), body.operands(call).to_vec());
    let keeps_captures = op == Op::PartialApply && !body.has_flag(call, Flag::OnStack);
    let mut builder = Builder::before(types, body, call);
    let mut temporaries = Vec::new();
    for (operand, (param, _)) in
        operands[1..].iter_mut().rev().zip(change.params().rev()).filter(|(_, (_, is_moved))| *is_moved)
    {
        if let Some(source) =
            lent_source(builder.body, lent, *operand).filter(|_| op.is_call() && !param.convention.is_consumed())
        {
            *operand = source;
            continue;
        }
        let holds_copy = builder.body.has_ownership && !keeps_captures && !param.convention.is_consumed();
        let address = builder.alloc_stack(builder.type_of(*operand));
        let value = if holds_copy { builder.copy_value(*operand) } else { *operand };
        builder.store_init(value, address);
        temporaries.push(Temporary { address, holds_copy });
        *operand = address;
    }
    let mut outputs = Vec::new();
    for (index, ty) in change.moved_results().filter(|_| op != Op::PartialApply) {
        let address = builder.alloc_stack(ty);
        operands.insert(1 + index, address);
        temporaries.push(Temporary { address, holds_copy: false });
        outputs.push(address);
    }
    body.set_operands(call, &operands);
    if temporaries.is_empty() {
        return;
    }
    match op {
        Op::TryApply => finish_try_apply(types, body, call, change, &outputs, &temporaries),
        Op::PartialApply if !keeps_captures => {
            for end in closure_ends(body, body.result(call)) {
                release(&mut Builder::after(types, body, end), &temporaries);
            }
        }
        _ => {
            let (result, mut builder) = (body.result(call), Builder::after(types, body, call));
            gather_results(&mut builder, result, change, &outputs);
            release(&mut builder, &temporaries);
        }
    }
}

/// Retypes what a call returns, and gives its uses the whole of what it returned before.
fn gather_results(builder: &mut Builder<'_>, returned: ValueId, change: Change<'_>, outputs: &[ValueId]) {
    if outputs.is_empty() {
        return;
    }
    let (uses, ty) =
        (builder.body.uses(returned).collect::<Vec<_>>(), SilType::object(change.new.return_type(builder.types)));
    builder.body.set_type(returned, ty);
    if builder.body.defining_inst(returned).is_none() {
        builder.body.set_arg_ownership(returned, builder.body.ownership_for(builder.types, ty, Ownership::Owned));
    }
    let mut direct = builder.split_results(returned, change.new.direct_results().count()).into_iter();
    let mut loaded = outputs.iter().map(|&output| builder.load_take(output)).collect::<Vec<_>>().into_iter();
    let results: Vec<_> =
        change.once_direct().filter_map(|is_moved| if is_moved { loaded.next() } else { direct.next() }).collect();
    let whole = builder.tuple_or_single(&results);
    uses.into_iter().for_each(|operand| builder.body.set_operand(operand, whole));
}

fn finish_try_apply(
    types: &Types,
    body: &mut Body,
    call: InstId,
    change: Change<'_>,
    outputs: &[ValueId],
    temporaries: &[Temporary],
) {
    let successors: Vec<_> = body.successors(body.block_of(call)).collect();
    for (index, successor) in successors.into_iter().enumerate() {
        let block = own_successor(types, body, call, successor);
        let (position, span, returned) = (body.start_of(block), body.span(call), body.args(block).first().copied());
        let mut builder = Builder::at(types, body, position, span);
        if let Some(returned) = returned.filter(|_| index == 0) {
            gather_results(&mut builder, returned, change, outputs);
        }
        release(&mut builder, temporaries);
    }
}

/// A successor that nothing else leads to.
fn own_successor(types: &Types, body: &mut Body, terminator: InstId, successor: BlockId) -> BlockId {
    if body.single_predecessor(successor).is_some() {
        return successor;
    }
    let (block, span) = (body.add_block_after(body.block_of(terminator)), body.span(terminator));
    let args = body.args(successor).to_vec();
    let args: Vec<_> = args.into_iter().map(|arg| body.add_arg(block, body.ty(arg), body.arg_ownership(arg))).collect();
    Builder::at(types, body, Position::End(block), span).br(successor, &args);
    body.redirect(terminator, successor, block);
    block
}

/// Where the life of a closure on the stack ends.
fn closure_ends(body: &Body, closure: ValueId) -> Vec<InstId> {
    let ends = body.uses(closure).flat_map(|Use { inst, index }| match body.op(inst) {
        Op::DeallocStack | Op::DestroyValue => vec![inst],
        Op::ConvertFunction | Op::MarkDependence if index == 0 => closure_ends(body, body.result(inst)),
        _ => Vec::new(),
    });
    ends.collect()
}
