//! Rules for function values.

use crate::passes::closure::{self, hold_captures, pass_capture, release_captures};
use crate::passes::edit::Editor;
use crate::sil::{Def, Flag, Imm, InstId, Op, Ownership, ValueId};
use crate::types::{ParamConvention, SilFunctionType, SilType};

/// Calls the function behind a closure that is made here.
///
/// ```sil
/// %2 = partial_apply [callee_guaranteed] %f(%1)
/// apply %2(%0)                        // becomes: apply %f(%0, %1)
/// ```
pub(super) fn call_directly(editor: &mut Editor<'_>, made: InstId) -> Option<()> {
    let calls = calls_of(editor, made);
    calls.first()?;
    let captures = hold_captures(editor, made)?;
    let (function, subs) = (editor.body.operand(made, 0), editor.body.subs_imm(made));
    for call in calls {
        let mut operands = editor.body.operands(call).to_vec();
        let closure = std::mem::replace(&mut operands[0], function);
        let convention = editor.types.as_sil_function(editor.body.ty(closure).ty).map(|it| it.callee);
        if convention == Some(ParamConvention::Owned) {
            editor.at_each_position_after(call, |builder| builder.destroy_value(closure));
        }
        operands.extend(captures.iter().map(|&capture| pass_capture(editor, call, capture)));
        editor.body.set_operands(call, &operands);
        let mut imms = editor.body.imms(call).to_vec();
        let first_block = imms.iter().take_while(|imm| !matches!(imm, Imm::Block(_))).count();
        imms.splice(first_block..first_block, subs.map(Imm::Subs));
        editor.body.set_imms(call, &imms);
    }
    release_captures(editor, &captures);
    Some(())
}

/// The calls of a closure that see it with the conventions that it was made with.
fn calls_of(editor: &Editor<'_>, made: InstId) -> Vec<InstId> {
    let (body, types) = (&*editor.body, editor.types);
    let plain = |value| types.as_sil_function(types.canonical(types.without_pattern(body.ty(value).ty)));
    let function = plain(body.operand(made, 0)).filter(|it| !it.representation.has_context());
    let throws_alike =
        |closure: &&SilFunctionType| function.is_some_and(|it| it.error.is_some() == closure.error.is_some());
    let Some(ty) = plain(body.result(made)).filter(throws_alike) else {
        return Vec::new();
    };
    let agrees = |seen: &SilFunctionType| {
        let params = |it: &SilFunctionType| it.params.iter().map(|it| (it.ty, it.convention)).collect::<Vec<_>>();
        (params(seen), &seen.results, seen.error, seen.extra) == (params(ty), &ty.results, ty.error, ty.extra)
    };
    let (mut pending, mut calls) = (vec![body.result(made)], Vec::new());
    while let Some(value) = pending.pop() {
        for operand in body.uses(value) {
            let user = operand.inst;
            match body.op(user) {
                Op::Apply | Op::TryApply if operand.index == 0 => calls.push(user),
                // The derivative of such a call is that of the bundle, not that of its original.
                Op::DifferentiableFunction | Op::LinearFunction if editor.keeps_barriers => {}
                Op::Apply | Op::PartialApply | Op::BeginApply => {}
                _ => pending.extend(body.results(user).filter(|&it| plain(it).is_some())),
            }
        }
    }
    calls.sort_unstable();
    calls.dedup();
    calls.retain(|&call| {
        let callee = body.operand(call, 0);
        closure::origin(body, callee) == Some(made) && plain(callee).is_some_and(agrees)
    });
    calls
}

/// `differentiable_function_extract` of a `differentiable_function` is one of its operands.
pub(super) fn extract_known_part(editor: &mut Editor<'_>, extract: InstId) -> Option<()> {
    let (body, result) = (&*editor.body, editor.body.result(extract));
    let index = closure::bundle_index(body, extract)?;
    let bundle = body.defining_inst(body.original(body.operand(extract, 0)))?;
    let is_bundle = matches!(body.op(bundle), Op::DifferentiableFunction | Op::LinearFunction);
    let part = *body.operands(bundle).get(index).filter(|_| is_bundle && !(editor.keeps_barriers && index == 0))?;
    if editor.is_owned(part) || body.def(part) == Def::Undef && editor.keeps_barriers {
        return None;
    }
    let ty = body.ty(result);
    let part = if editor.same_type(body.ty(part), ty) {
        part
    } else {
        let plain = |ty: SilType| editor.types.without_pattern(ty.ty);
        editor.types.same(plain(body.ty(part)), plain(ty)).then_some(())?;
        editor.before(extract).convert(Op::ConvertFunction, part, ty)
    };
    editor.replace(extract, part);
    Some(())
}

/// Simplifies a `convert_function` or a `convert_escape_to_noescape`.
pub(super) fn convert(editor: &mut Editor<'_>, inst: InstId) -> Option<()> {
    let (op, value, ty) =
        (editor.body.op(inst), editor.body.operand(inst, 0), editor.body.ty(editor.body.result(inst)));
    if editor.body.has_flag(inst, Flag::WithoutActuallyEscaping) {
        return None;
    }
    if op == Op::ConvertFunction && editor.same_type(editor.body.ty(value), ty) {
        editor.replace(inst, value);
        return Some(());
    }
    let inner = editor.body.defining_inst(value)?;
    match (op, editor.body.op(inner)) {
        (Op::ConvertEscapeToNoescape, Op::ThinToThickFunction) => {
            let function = editor.body.operand(inner, 0);
            let thick = editor.before(inst).convert(Op::ThinToThickFunction, function, ty);
            editor.replace(inst, thick);
            Some(())
        }
        (Op::ConvertFunction, Op::ConvertFunction) if !editor.body.has_flag(inner, Flag::WithoutActuallyEscaping) => {
            (!editor.is_owned(value) || editor.body.single_use(value).is_some()).then_some(())?;
            editor.body.set_operands(inst, &[editor.body.operand(inner, 0)]);
            (!editor.body.is_used(value)).then(|| editor.body.remove(inner));
            Some(())
        }
        (_, Op::DifferentiableFunction) => convert_parts(editor, inst, inner),
        _ => None,
    }
}

/// Moves a conversion from a `differentiable_function` that has no other use to its operands.
fn convert_parts(editor: &mut Editor<'_>, conversion: InstId, bundle: InstId) -> Option<()> {
    let (body, types, op) = (&*editor.body, editor.types, editor.body.op(conversion));
    let (whole, ty) = (body.result(bundle), body.ty(body.result(conversion)));
    let is_ignorable = |user| user == conversion || body.op(user) == Op::DebugValue;
    let forwards = op == Op::ConvertFunction || editor.ownership(whole) == Ownership::None && !body.has_ownership;
    let function = types.as_sil_function(ty.ty).filter(|it| it.is_differentiable())?;
    let config = function.derivative_config();
    if !forwards || !body.users(whole).all(is_ignorable) || config != body.derivative_config(bundle) {
        return None;
    }
    let derivative = |kind| types.derivative_type(ty.ty, &config, kind, body.signature);
    let mut wanted = vec![types.sil_function(function.clone().without_differentiability())];
    if body.operands(bundle).len() > 1 {
        use crate::types::DerivativeKind::{Jvp, Vjp};
        wanted.extend([derivative(Jvp)?, derivative(Vjp)?]);
    }
    let (operands, imms) = (body.operands(bundle).to_vec(), body.imms(bundle).to_vec());
    let mut builder = editor.before(conversion);
    let convert = |(part, ty): (ValueId, _)| match builder.body.def(part) {
        Def::Undef => builder.body.undef(SilType::object(ty)),
        _ => builder.convert(op, part, SilType::object(ty)),
    };
    let parts: Vec<_> = operands.into_iter().zip(wanted).map(convert).collect();
    let converted = builder.value(Op::DifferentiableFunction, &parts, &imms, ty);
    editor.body.replace(conversion, converted);
    editor.remove_users(whole, Op::DebugValue);
    editor.body.remove(bundle);
    Some(())
}
