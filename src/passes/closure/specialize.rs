//! Specializes a function for a closure that it is passed: the copy takes the captures, and makes the closure itself.
//!
//! ```sil
//! %closure = partial_apply %f(%x)
//! apply %g(%closure)                  // becomes: apply %g_with_f(%x)
//! ```

use rustc_hash::FxHashMap;

use super::{hold_captures, origin, release_captures};
use crate::passes::edit::Editor;
use crate::passes::{Context, inline};
use crate::sil::{Body, Builder, FuncId, InstId, Op, Position, ValueId};
use crate::types::{
    ParamConvention, Representation, SignatureId, SilFunctionType, SilParam, SilType, SubsId, TypeId, Types,
};

/// How often a specialization is specialized again. A recursive function may wrap its closure without end.
const DEPTH_LIMIT: usize = 6;
/// Larger functions are not copied.
const SIZE_LIMIT: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    callee: FuncId,
    /// Among the callee's parameters.
    param: usize,
    closure: FuncId,
    subs: SubsId,
    captures: usize,
}

#[derive(Default)]
pub(in crate::passes) struct Specializations {
    made: FxHashMap<Key, Option<FuncId>>,
    depths: FxHashMap<FuncId, usize>,
}

/// Gives the functions that it added; `None` if it changed nothing.
pub(in crate::passes) fn run(context: &mut Context<'_>, caller: FuncId) -> Option<Vec<FuncId>> {
    // The copy passes indirect captures in memory, which opaque values are not.
    let body = context.module[caller].body().filter(|_| !context.module.opaque_values)?;
    let calls: Vec<_> = body.all_insts().filter(|&it| matches!(body.op(it), Op::Apply | Op::TryApply)).collect();
    let (mut added, mut changed) = (Vec::new(), false);
    for call in calls {
        let Some((key, index)) = candidate(context, context.module[caller].body()?, call) else { continue };
        if !context.closures.made.contains_key(&key) {
            let made = specialized(context, key);
            context.closures.made.insert(key, made);
            added.extend(made);
        }
        if let Some(function) = context.closures.made[&key].filter(|&it| !context.module.is_removed(it)) {
            changed |= context.edit(caller, |editor| redirect(editor, call, index, function))?.is_some();
        }
    }
    (changed || !added.is_empty()).then_some(added)
}

/// The first closure that a call is worth specializing for, and which of its arguments that is.
fn candidate(context: &Context<'_>, body: &Body, call: InstId) -> Option<(Key, usize)> {
    let callee = body.direct_callee(call)?;
    let (function, types) = (&context.module[callee], context.types);
    let ty = types.as_sil_function(function.ty).filter(|it| it.signature.is_empty() && it.pattern.is_empty())?;
    if function.body().is_none_or(|it| it.size() > SIZE_LIMIT || it.has_ownership != body.has_ownership)
        || (function.is_barrier() && (context.keeps_barriers || function.semantics_after("array.").is_some()))
        || context.closures.depths.get(&callee).is_some_and(|&depth| depth >= DEPTH_LIMIT)
    {
        return None;
    }
    let first_param = ty.indirect_results().count();
    ty.params.iter().enumerate().find_map(|(param, info)| {
        let made = origin(body, *body.call_args(call).get(first_param + param)?)?;
        let closure = body.referenced_function(body.operand(made, 0))?;
        let key = Key { callee, param, closure, subs: body.subs(made), captures: body.operands(made).len() - 1 };
        let is_plain = |it: &SilFunctionType| it.callee == ParamConvention::Guaranteed && !it.is_differentiable();
        let fits = matches!(info.convention, ParamConvention::Guaranteed | ParamConvention::Unowned)
            && [info.ty, body.ty(body.result(made)).ty]
                .iter()
                .all(|&it| types.as_sil_function(it).is_some_and(is_plain))
            && types.list(key.subs).iter().all(|&it| types.is_concrete(it));
        fits.then_some((key, first_param + param))
    })
}

/// How the specialization takes a capture: as a borrowed value, unless it is the address of a variable.
fn capture_param(types: &Types, captured: SilParam) -> Option<SilParam> {
    let signature = SignatureId::EMPTY;
    if captured.convention.is_inout() {
        return Some(SilParam::new(captured.ty, ParamConvention::InoutAliasable));
    }
    let properties = types.properties(captured.ty, signature);
    (!properties.is_address_only && !properties.is_uncertain).then(|| types.guaranteed_param(captured.ty, signature))
}

/// Wraps a call of the callee in a function that makes the closure, and inlines that call.
fn specialized(context: &mut Context<'_>, key: Key) -> Option<FuncId> {
    let (types, callee) = (context.types, &context.module[key.callee]);
    let closure_params = &types.callee_type(context.module[key.closure].ty, key.subs)?.params;
    let captured = &closure_params[closure_params.len().checked_sub(key.captures)?..];
    let mut ty = types.as_sil_function(callee.ty)?.clone();
    let wanted = ty.params.remove(key.param).ty;
    let (index, first_capture) = (ty.indirect_results().count() + key.param, ty.argument_types().count());
    ty.params.extend(captured.iter().map(|&it| capture_param(types, it)).collect::<Option<Vec<_>>>()?);
    ty.representation = Representation::Thin;
    let ty = types.sil_function(ty);

    let mut body = Body::for_function(types, ty, callee.body()?.has_ownership);
    let mut args = body.args(body.entry()).to_vec();
    let captures = args.split_off(first_capture);
    let entry = Position::End(body.entry());
    let mut builder = Builder::at(types, &mut body, entry, callee.span);
    let function = builder.function_ref(context.module, key.closure);
    let owned = make_closure(&mut builder, function, key.subs, &captures, captured, wanted);
    args.insert(index, owned[owned.len() - 1]);
    let callee_ref = builder.function_ref(context.module, key.callee);
    let call = builder.forward_call(callee_ref, &args, |builder, result| {
        let ended = if builder.body.has_ownership { &owned[..] } else { &owned[..1] };
        ended.iter().rev().for_each(|&value| builder.destroy_value(value));
        result
    })?;

    let name = context.module.unused_name(&format!("{}Tf1c{}", callee.name, key.param));
    let mut variant = callee.variant(name, ty);
    (variant.decl, variant.has_registered_derivative) = (None, false);
    variant.set_body(body);
    let id = context.module.add_function(variant);
    if !context.edit(id, |editor| inline::inline_call(editor, call))? {
        context.module.remove_function(id);
        return None;
    }
    let depth = context.closures.depths.get(&key.callee).map_or(1, |depth| depth + 1);
    context.closures.depths.insert(id, depth);
    Some(id)
}

/// Gives the values to destroy afterwards, the closure of type `wanted` last.
fn make_closure(
    builder: &mut Builder<'_>,
    function: ValueId,
    subs: SubsId,
    captures: &[ValueId],
    captured: &[SilParam],
    wanted: TypeId,
) -> Vec<ValueId> {
    let (mut operands, mut slots) = (Vec::new(), Vec::new());
    for (&value, param) in captures.iter().zip(captured) {
        let mut operand = builder.copy_value(value);
        if param.convention.is_indirect() && !param.convention.is_inout() {
            let slot = builder.alloc_stack(param.ty);
            builder.store_init(operand, slot);
            slots.push(slot);
            operand = slot;
        }
        operands.push(operand);
    }
    let mut closure = builder.partial_apply(function, subs, &operands);
    slots.into_iter().rev().for_each(|slot| builder.dealloc_stack(slot));
    let escaping = builder.types.edit_sil_function(wanted, |it| it.is_noescape = false);
    if !builder.types.same(builder.type_of(closure), escaping) {
        closure = builder.convert(Op::ConvertFunction, closure, SilType::object(escaping));
    }
    let is_noescape = !builder.types.same(escaping, wanted);
    let converted = is_noescape.then(|| builder.convert(Op::ConvertEscapeToNoescape, closure, SilType::object(wanted)));
    std::iter::once(closure).chain(converted).collect()
}

fn redirect(editor: &mut Editor<'_>, call: InstId, index: usize, function: FuncId) -> Option<()> {
    editor.normalize();
    let made = origin(editor.body, *editor.body.operands(call).get(index + 1)?)?;
    let captures = hold_captures(editor, made)?;
    let mut operands = editor.body.operands(call).to_vec();
    operands.remove(index + 1);
    operands[0] = Builder::before(editor.types, editor.body, call).function_ref(editor.module, function);
    for capture in &captures {
        let mut value = capture.value;
        if editor.body.ty(value).is_address && !capture.convention.is_inout() {
            value = editor.before(call).load_borrow(value);
            editor.at_each_position_after(call, |builder| builder.end_borrow(value));
        }
        operands.push(value);
    }
    editor.body.set_operands(call, &operands);
    release_captures(editor, &captures);
    Some(())
}
