//! Reports two accesses to one variable that overlap, where one of them modifies it.

use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, Diagnostics, SourceMap, Span};
use crate::sil::{Body, Flag, Imm, InstId, Module, Op, ValueId};
use crate::types::Types;

/// The stored properties and tuple elements that lead from a variable to a part of it.
type Path = Vec<Imm>;

pub(crate) fn check_exclusivity(
    module: &Module,
    types: &Types,
    sources: &SourceMap,
    diagnostics: &Diagnostics,
    body: &Body,
) {
    for access in body.all_insts().filter(|&inst| body.op(inst) == Op::BeginAccess && body.has_flag(inst, Flag::Modify))
    {
        let address = body.operand(access, 0);
        let own = used_parts(body, body.result(access));
        let overlaps =
            |(other, _): &(Path, Span)| own.iter().any(|(path, _)| path.iter().zip(other).all(|(a, b)| a == b));
        let conflict = within(body, access)
            .into_iter()
            .find_map(|inst| parts_accessed(module, body, inst, address).into_iter().find(overlaps));
        if let Some((_, other)) = conflict {
            let name = name_of(types, sources, body, access, own.first().map_or(&[], |(path, _)| path));
            let message = format!(
                "overlapping accesses to '{name}', but modification requires exclusive access; consider copying to a \
                 local variable"
            );
            diagnostics
                .report(Diagnostic::error(body.span(access), message).with_note(other, "conflicting access is here"));
        }
    }
}

/// The instructions between a `begin_access` or a `begin_apply` and its ends.
pub(super) fn within(body: &Body, start: InstId) -> Vec<InstId> {
    let (mut found, mut entered) = (Vec::new(), FxHashSet::default());
    let mut pending = Vec::from_iter(body.next_inst(start));
    while let Some(inst) = pending.pop() {
        let is_end = matches!(body.op(inst), Op::EndAccess | Op::EndApply | Op::AbortApply);
        if is_end && body.defining_inst(body.operand(inst, 0)) == Some(start) {
            continue;
        }
        found.push(inst);
        pending.extend(body.next_inst(inst));
        if body.op(inst).is_terminator() {
            let successors = body.successors(body.block_of(inst)).filter(|&block| entered.insert(block));
            pending.extend(successors.filter_map(|block| body.first_inst(block)));
        }
    }
    found
}

/// The parts of the variable at `address` that an instruction starts to access, itself or through a closure.
fn parts_accessed(module: &Module, body: &Body, inst: InstId, address: ValueId) -> Vec<(Path, Span)> {
    if body.op(inst) == Op::BeginAccess && is_same_storage(body, body.operand(inst, 0), address) {
        return used_parts(body, body.result(inst)).into_iter().map(|(path, _)| (path, body.span(inst))).collect();
    }
    if !body.op(inst).is_call() {
        return Vec::new();
    }
    let closures = body.operands(inst).iter().filter_map(|&it| body.defined_by(stripped(body, it), Op::PartialApply));
    let mut parts = Vec::new();
    for call in closures.chain([inst]) {
        let Some(callee) = body.direct_callee(call).and_then(|function| module[function].body()) else { continue };
        let pairs = body.call_args(call).iter().rev().zip(callee.args(callee.entry()).iter().rev());
        for (_, &param) in pairs.filter(|&(&argument, _)| is_same_storage(body, argument, address)) {
            parts.extend(used_parts(callee, param));
        }
    }
    parts
}

/// Looks through what gives another name to a reference or a closure.
fn stripped(body: &Body, mut value: ValueId) -> ValueId {
    use Op::{BeginBorrow, ConvertEscapeToNoescape, ConvertFunction, CopyValue, Upcast};
    let is_alias = |&inst: &InstId| {
        matches!(body.op(inst), BeginBorrow | CopyValue | Upcast | ConvertEscapeToNoescape | ConvertFunction)
    };
    while let Some(inst) = body.defining_inst(value).filter(is_alias) {
        value = body.operand(inst, 0);
    }
    value
}

fn is_same_storage(body: &Body, left: ValueId, right: ValueId) -> bool {
    let key = |value| {
        let inst = body
            .defining_inst(value)
            .filter(|&it| matches!(body.op(it), Op::GlobalAddr | Op::ProjectBox | Op::RefElementAddr))?;
        Some((body.imms(inst), body.operands(inst).first().map(|&base| stripped(body, base))))
    };
    left == right || key(left).is_some_and(|it| Some(it) == key(right))
}

/// Each part of the memory at an address that is used, with the place of the use.
fn used_parts(body: &Body, address: ValueId) -> Vec<(Path, Span)> {
    let (mut parts, mut pending) = (Vec::new(), vec![(address, Path::new())]);
    while let Some((address, path)) = pending.pop() {
        for user in body.users(address) {
            match body.op(user) {
                Op::StructElementAddr | Op::TupleElementAddr => {
                    pending.push((body.result(user), [&path, body.imms(user)].concat()))
                }
                Op::BeginAccess => pending.push((body.result(user), path.clone())),
                Op::EndAccess | Op::DebugValue | Op::MarkFunctionEscape => {}
                _ => parts.push((path.clone(), body.span(user))),
            }
        }
    }
    parts
}

fn name_of(types: &Types, sources: &SourceMap, body: &Body, access: InstId, path: &[Imm]) -> String {
    let declared = body.defining_inst(body.operand(access, 0)).and_then(|inst| body.str_imm(inst));
    let root = declared.map_or_else(|| sources.text(body.span(access)), |name| name.as_str());
    path.iter().fold(root.to_owned(), |name, step| match *step {
        Imm::Decl(field) => format!("{name}.{}", types.decl(field).name),
        Imm::Int(index) => format!("{name}.{index}"),
        _ => name,
    })
}
