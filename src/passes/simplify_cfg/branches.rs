//! Rewrites of one conditional terminator.

use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Imm, InstId, Op, Position};
use crate::types::DeclId;

pub(super) fn fold(editor: &mut Editor<'_>, block: BlockId) -> bool {
    let terminator = editor.body.terminator(block);
    let folded = match editor.body.op(terminator) {
        Op::CondBr => known_condition(editor, terminator)
            .or_else(|| negated_condition(editor, terminator))
            .or_else(|| branch_to_trap(editor, terminator))
            .or_else(|| equal_arms(editor, terminator)),
        Op::SwitchEnum => known_case(editor, terminator),
        Op::SwitchValue => known_value(editor, terminator),
        _ => None,
    };
    folded.is_some()
}

fn arms(body: &Body, branch: InstId) -> Option<[BlockId; 2]> {
    let mut successors = body.successors(body.block_of(branch));
    Some([successors.next()?, successors.next()?])
}

fn known_condition(editor: &mut Editor<'_>, branch: InstId) -> Option<()> {
    let is_false = editor.body.int_constant(editor.body.operand(branch, 0))? == 0;
    editor.jump(branch, arms(editor.body, branch)?[usize::from(is_false)], &[]);
    Some(())
}

/// Branches on `c` instead of `!c`, with the arms swapped.
fn negated_condition(editor: &mut Editor<'_>, branch: InstId) -> Option<()> {
    let negation = editor.body.defining_inst(editor.body.operand(branch, 0))?;
    let (Builtin::Xor, &[condition, ones]) = (editor.body.builtin(negation)?, editor.body.operands(negation)) else {
        return None;
    };
    let [if_true, if_false] = arms(editor.body, branch).filter(|_| editor.body.int_constant(ones) == Some(-1))?;
    editor.before(branch).cond_br(condition, if_false, if_true);
    editor.erase(branch);
    Some(())
}

/// ```sil
/// cond_br %0, bb1, bb2        // becomes: cond_fail %0; br bb2
/// bb1: cond_fail true; unreachable
/// ```
fn branch_to_trap(editor: &mut Editor<'_>, branch: InstId) -> Option<()> {
    let arms = arms(editor.body, branch)?;
    let (side, check) = arms.iter().enumerate().find_map(|(side, &arm)| {
        let first = editor.body.insts(arm).find(|&it| editor.body.op(it) != Op::IntegerLiteral)?;
        let fails =
            editor.body.op(first) == Op::CondFail && editor.body.int_constant(editor.body.operand(first, 0))? != 0;
        fails.then_some((side, first))
    })?;
    let mut condition = editor.body.operand(branch, 0);
    if side == 1 {
        condition = editor.before(branch).not(condition);
    }
    editor.duplicate(check, Position::Before(branch), |_| condition);
    editor.jump(branch, arms[1 - side], &[]);
    Some(())
}

/// Both arms only jump to the same place with the same arguments.
fn equal_arms(editor: &mut Editor<'_>, branch: InstId) -> Option<()> {
    let body = &*editor.body;
    let arms = arms(body, branch)?;
    let [left, right] = [body.first_inst(arms[0])?, body.first_inst(arms[1])?];
    let are_equal = body.imms(left) == body.imms(right) && body.operands(left) == body.operands(right);
    (body.op(left) == Op::Br && body.op(right) == Op::Br && are_equal).then(|| editor.jump(branch, arms[0], &[]))
}

/// Where a `switch_enum` goes for a case, and whether that is its default.
fn destination(body: &Body, switch: InstId, case: DeclId) -> Option<(BlockId, bool)> {
    let (label, block) = body.switch_cases(switch).find(|&(label, _)| label.is_none_or(|it| it == case))?;
    Some((block, label.is_none()))
}

fn known_case(editor: &mut Editor<'_>, switch: InstId) -> Option<()> {
    let value = editor.body.operand(switch, 0);
    let case = editor.body.decl_imm(editor.body.defined_by(editor.body.original(value), Op::Enum)?)?;
    let (target, is_default) = destination(editor.body, switch, case)?;
    if let Some(&arg) = editor.body.args(target).first() {
        let ty = editor.body.ty(arg);
        let mut builder = editor.before(switch);
        let passed =
            if is_default { value } else { builder.value(Op::UncheckedEnumData, &[value], &[Imm::Decl(case)], ty) };
        editor.body.replace_all_uses(arg, passed);
        editor.body.remove_arg(arg);
    } else if editor.is_owned(value) {
        editor.before(switch).destroy_value(value);
    }
    editor.jump(switch, target, &[]);
    Some(())
}

fn known_value(editor: &mut Editor<'_>, switch: InstId) -> Option<()> {
    let constants = editor.body.operands(switch).iter().map(|&it| editor.body.int_constant(it));
    let constants: Vec<_> = constants.collect::<Option<_>>()?;
    let (value, cases) = constants.split_first()?;
    let nth = cases.iter().position(|case| case == value).unwrap_or(cases.len());
    let target = editor.body.successors(editor.body.block_of(switch)).nth(nth)?;
    editor.jump(switch, target, &[]);
    Some(())
}
