//! Jump threading: copies a small block into a predecessor that decides its branch.
//!
//! ```sil
//! bb1: %1 = enum $Optional<Int>, #Optional.some!enumelt, %0
//!      br bb2(%1)                                      // becomes: br bb3(%0)
//! bb2(%2): switch_enum %2, case #Optional.some!enumelt: bb3, case #Optional.none!enumelt: bb4
//! ```

use rustc_hash::FxHashMap;

use super::branches;
use crate::passes::edit::{Editor, opens_type, repair_uses};
use crate::sil::{BlockId, Def, Effects, InstId, Op, Ownership, Position, Use, ValueId};

/// Blocks of more instructions are not copied.
const SIZE_LIMIT: usize = 24;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let (mut changed, loops) = (false, editor.loops());
    for &block in editor.dominators().order() {
        let Some(index) = deciding_argument(editor, block).filter(|_| !loops.is_header(block)) else { continue };
        for branch in editor.body.incoming(block).to_vec() {
            let decider = editor.body.defining_inst(editor.body.original(editor.body.operand(branch, index)));
            if decider.is_some_and(|it| matches!(editor.body.op(it), Op::Enum | Op::IntegerLiteral))
                && editor.body.incoming(block).len() > 1
                && can_duplicate(editor, block, SIZE_LIMIT)
            {
                let predecessor = editor.body.block_of(branch);
                duplicate_into_predecessor(editor, block, branch);
                branches::fold(editor, predecessor);
                changed = true;
            }
        }
    }
    changed
}

/// Which of its arguments a block branches on.
fn deciding_argument(editor: &Editor<'_>, block: BlockId) -> Option<usize> {
    let (body, terminator) = (&*editor.body, editor.body.terminator(block));
    let decides = matches!(body.op(terminator), Op::CondBr | Op::SwitchEnum) && editor.has_phis(block);
    let value = body.original(*body.operands(terminator).first().filter(|_| decides)?);
    (body.def(value) == Def::Argument(block)).then(|| body.value_index(value))
}

fn defined_values(editor: &Editor<'_>, block: BlockId) -> Vec<ValueId> {
    let results = editor.body.insts(block).flat_map(|inst| editor.body.results(inst));
    editor.body.args(block).iter().copied().chain(results).collect()
}

fn outside_uses(editor: &Editor<'_>, value: ValueId, block: BlockId) -> Vec<Use> {
    editor.body.uses(value).filter(|it| editor.body.block_of(it.inst) != block).collect()
}

/// Whether a block is small, and all that it defines for other blocks can be passed as a block argument.
pub(in crate::passes) fn can_duplicate(editor: &Editor<'_>, block: BlockId, size_limit: usize) -> bool {
    let body = &*editor.body;
    let is_borrowed = |value| matches!(editor.ownership(value), Ownership::Guaranteed | Ownership::Unowned);
    let can_pass = |value| {
        let is_stack_bound = body.defining_inst(value).is_some_and(|it| body.effects(it) == Effects::ALLOCATES);
        !body.ty(value).is_address && !is_borrowed(value) && !is_stack_bound && editor.fits_in_values(body.ty(value).ty)
    };
    body.insts(block).nth(size_limit).is_none()
        && body.insts(block).all(|inst| !opens_type(body.op(inst)) && body.op(inst) != Op::BeginApply)
        && !body.successors(block).any(|it| it == block || body.args(it).iter().any(|&arg| is_borrowed(arg)))
        && !body.args(block).iter().any(|&arg| is_borrowed(arg))
        && defined_values(editor, block)
            .into_iter()
            .all(|it| can_pass(it) || outside_uses(editor, it, block).is_empty())
}

/// Replaces a `br` by a copy of the block that it leads to. Normalized control flow stays so.
pub(in crate::passes) fn duplicate_into_predecessor(editor: &mut Editor<'_>, block: BlockId, branch: InstId) {
    let predecessor = editor.body.block_of(branch);
    let passed = editor.body.operands(branch).iter().copied();
    let mut copies: FxHashMap<_, _> = editor.body.args(block).iter().copied().zip(passed).collect();
    let escaping: Vec<_> =
        defined_values(editor, block).into_iter().map(|it| (it, outside_uses(editor, it, block))).collect();
    editor.body.remove(branch);
    for inst in editor.body.insts(block).collect::<Vec<_>>() {
        let copy = editor.duplicate(inst, Position::End(predecessor), |it| copies.get(&it).copied().unwrap_or(it));
        copies.extend(editor.body.results(inst).zip(editor.body.results(copy)));
    }
    for terminator in [block, predecessor].map(|it| editor.body.terminator(it)) {
        editor.split_edges(terminator);
    }
    for (value, uses) in escaping {
        if let Some(reference) = editor.body.defined_by(value, Op::FunctionRef) {
            // Passing it as a block argument would make its calls indirect.
            for operand in uses {
                let copy = editor.duplicate(reference, Position::Before(operand.inst), |it| it);
                editor.body.set_operand(operand, editor.body.result(copy));
            }
        } else if !uses.is_empty() {
            let ownership = editor.ownership(value);
            repair_uses(editor.body, &[(block, value), (predecessor, copies[&value])], &uses, ownership);
        }
    }
}
