//! Passes the small loadable parameters and results of a specialized function directly, instead of by address.
//!
//! The body moves to a function of the new type, and the old function becomes a thunk that callers inline.

use super::{Context, inline};
use crate::sil::{Body, Builder, FuncId, Inlining, Op, Position, ValueId};
use crate::types::{Coroutine, ParamConvention, Representation, SignatureId, SilFunctionType, SubsId, TypeId};

/// Larger values are cheaper to pass by address.
const LEAF_LIMIT: usize = 6;

/// Gives the function that it added; `None` if it changed nothing.
pub(super) fn run(context: &mut Context<'_>, id: FuncId) -> Option<Vec<FuncId>> {
    let (types, function) = (context.types, &context.module[id]);
    // Opaque values are passed directly already.
    let has_ownership = function.body().filter(|_| !context.module.opaque_values)?.has_ownership;
    let old = types.as_sil_function(function.ty)?;
    let is_plain = old.signature.is_empty() && old.pattern.is_empty() && old.coroutine == Coroutine::None;
    let is_opaque = (context.keeps_barriers && function.is_barrier())
        || function.semantics.iter().any(|it| *it != "autodiff.fast_math");
    if !is_plain || is_opaque || function.is_thunk || function.is_transparent || old.error.is_some() {
        return None;
    }
    let new = direct_type(context, old)?;
    let ty = types.sil_function(new.clone());

    let name = context.module.unused_name(&format!("{}Tf4d", function.name));
    let mut direct = function.variant(name, ty);
    (direct.decl, direct.has_registered_derivative) = (None, false);
    direct.set_body(adapter(context, (&new, ty), (old, id), has_ownership));
    let (old_ty, direct) = (function.ty, context.module.add_function(direct));
    let inlined = context
        .edit(direct, |editor| editor.insts_of(Op::Apply).into_iter().all(|call| inline::inline_call(editor, call)));
    if inlined != Some(true) {
        context.module.remove_function(direct);
        return None;
    }
    let thunk = adapter(context, (old, old_ty), (&new, direct), has_ownership);
    let function = &mut context.module[id];
    function.set_body(thunk);
    (function.is_thunk, function.inlining) = (true, Inlining::Always);
    Some(vec![direct])
}

/// `None` if nothing would change.
fn direct_type(context: &Context<'_>, old: &SilFunctionType) -> Option<SilFunctionType> {
    let (types, signature, mut new) = (context.types, SignatureId::EMPTY, old.clone());
    let is_small = |ty| {
        let properties = types.properties(ty, signature);
        !properties.is_address_only
            && !properties.is_uncertain
            && context.facts.shapes.leaf_count(types, ty) <= LEAF_LIMIT
    };
    for param in new.params.iter_mut().filter(|param| is_small(param.ty)) {
        match param.convention {
            ParamConvention::In => *param = types.owned_param(param.ty, signature),
            ParamConvention::InGuaranteed => *param = types.guaranteed_param(param.ty, signature),
            _ => {}
        }
    }
    for result in new.results.iter_mut().filter(|result| result.is_indirect() && is_small(result.ty)) {
        *result = types.owned_result(result.ty, signature);
    }
    (new != *old).then_some(SilFunctionType { representation: Representation::Thin, ..new })
}

/// A body of type `outer` that calls a function of type `inner`. The two differ only in what they pass by address.
fn adapter(
    context: &Context<'_>,
    (outer, ty): (&SilFunctionType, TypeId),
    (inner, callee): (&SilFunctionType, FuncId),
    has_ownership: bool,
) -> Body {
    let mut body = Body::for_function(context.types, ty, has_ownership);
    let (entry, mut given) = (Position::End(body.entry()), body.args(body.entry()).to_vec().into_iter());
    let mut builder = Builder::at(context.types, &mut body, entry, context.module[callee].span);
    let (mut args, mut slots, mut lent) = (Vec::new(), Vec::new(), Vec::new());
    let mut slot = |builder: &mut Builder<'_>, ty| {
        slots.push(builder.alloc_stack(ty));
        slots[slots.len() - 1]
    };
    // Where each result is in memory, on whichever side passes it so.
    let mut addresses: Vec<Option<ValueId>> = Vec::new();
    for (ours, theirs) in outer.results.iter().zip(&inner.results) {
        let address = if ours.is_indirect() { given.next() } else { None };
        let address = address.or_else(|| theirs.is_indirect().then(|| slot(&mut builder, theirs.ty)));
        args.extend(address.filter(|_| theirs.is_indirect()));
        addresses.push(address);
    }
    for ((ours, theirs), arg) in outer.params.iter().zip(&inner.params).zip(given) {
        let passed = match (ours.convention, theirs.convention) {
            (ours, theirs) if ours == theirs => arg,
            (ParamConvention::In, _) => builder.load_take(arg),
            (ParamConvention::InGuaranteed, _) => builder.load_borrow(arg),
            (_, convention) => {
                let value = if convention.is_consumed() { arg } else { builder.copy_value(arg) };
                let address = slot(&mut builder, theirs.ty);
                builder.store_init(value, address);
                address
            }
        };
        lent.extend(
            (passed != arg && !ours.convention.is_consumed() && !theirs.convention.is_consumed()).then_some(passed),
        );
        args.push(passed);
    }
    let returned = builder.call(context.module, callee, SubsId::EMPTY, &args);
    for value in lent {
        if builder.body.ty(value).is_address { builder.destroy_addr(value) } else { builder.end_borrow(value) }
    }
    let results = adapt_results(&mut builder, returned, [outer, inner], addresses);
    slots.into_iter().rev().for_each(|slot| builder.dealloc_stack(slot));
    builder.return_(&results);
    body
}

/// Moves each result to or from its address, as the outer type asks. Gives the direct ones.
fn adapt_results(
    builder: &mut Builder<'_>,
    returned: ValueId,
    [outer, inner]: [&SilFunctionType; 2],
    addresses: Vec<Option<ValueId>>,
) -> Vec<ValueId> {
    let mut values = builder.split_results(returned, inner.direct_results().count()).into_iter();
    let mut results = Vec::new();
    for ((ours, theirs), address) in outer.results.iter().zip(&inner.results).zip(addresses) {
        let value = if theirs.is_indirect() { None } else { values.next() };
        match (value, address) {
            (Some(value), Some(address)) => _ = builder.store_init(value, address),
            (None, Some(address)) if !ours.is_indirect() => results.push(builder.load_take(address)),
            _ => results.extend(value),
        }
    }
    results
}
