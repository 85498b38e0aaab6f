//! In derivative code, takes the factors that a loop does not change out of its sums.
//!
//! The adjoints of what was computed before a loop are all multiples of a few values, so only those need summing.
//!
//! ```sil
//! loop: %a += %x * %k; %b += %x * %k * %m     // becomes: %s += %x, and after the loop: %a += %s * %k; ...
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::region::{Region, regions};
use crate::base::{OrderedMap, Span};
use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin::{FAdd, FDiv, FMul, FNeg, FSub};
use crate::sil::{BlockId, Builder, InstId, Ownership, Position, Use, ValueId};
use crate::types::BuiltinType;

/// A new sum costs an addition and a register, so it has to replace at least this many operations.
const LEAST_GAIN: usize = 3;

/// One addition in the chain that leads from a variable of the loop to its next value.
#[derive(Clone, Copy)]
struct Addition {
    variable: ValueId,
    /// The use of what is added. The other operand is the sum so far.
    term: Use,
}

pub(in crate::passes) fn run(editor: &mut Editor<'_>) -> bool {
    if !editor.is_fast_math() {
        return false;
    }
    let (regions, changed) = regions(editor);
    regions.iter().fold(changed, |changed, region| changed | factor(editor, region).is_some())
}

fn factor(editor: &mut Editor<'_>, region: &Region) -> Option<()> {
    let body = &*editor.body;
    let &[exit] = &region.exits(body)[..] else { return None };
    let is_bare = body.first_inst(region.latch) == body.last_inst(region.latch);
    (is_bare && body.single_predecessor(exit) == body.single_predecessor(region.latch)).then_some(())?;

    let (multiples, mut groups) = (multiples(editor, region), OrderedMap::<ValueId, Vec<Addition>>::default());
    for addition in body.args(region.header).iter().filter_map(|&it| additions(editor, region, it)).flatten() {
        let term = body.operand(addition.term.inst, addition.term.index);
        groups.entry(multiples.get(&term).copied().unwrap_or(term)).or_default().push(addition);
    }
    let mut scalings = OrderedMap::<ValueId, Vec<InstId>>::default();
    for (&multiple, &base) in &multiples {
        scalings.entry(base).or_default().extend(body.defining_inst(multiple));
    }
    let scalings_of = |base| scalings.get(&base).map_or(&[][..], Vec::as_slice);
    groups.retain(|&base, additions| gain(editor, additions, scalings_of(base)) >= LEAST_GAIN);
    for (&base, additions) in &groups {
        let total = sum_up(editor, region, base, additions[0].term.inst);
        add_afterwards(editor, region, exit, additions, scalings_of(base), (base, total));
    }
    (!groups.is_empty()).then_some(())
}

/// The values that are an invariant multiple of another, each with that other, definitions before uses.
fn multiples(editor: &Editor<'_>, region: &Region) -> OrderedMap<ValueId, ValueId> {
    let (body, mut multiples) = (&*editor.body, OrderedMap::default());
    for inst in region.insts(body) {
        let base = |value| (!region.is_invariant(body, value)).then(|| *multiples.get(&value).unwrap_or(&value));
        let found = match (body.builtin(inst), body.operands(inst)) {
            (Some(FNeg), &[operand]) => base(operand),
            (Some(FMul), &[left, right]) => base(left).xor(base(right)),
            (Some(FDiv), &[left, right]) => base(left).filter(|_| base(right).is_none()),
            (Some(FAdd | FSub), &[left, right]) => base(left).filter(|_| base(left) == base(right)),
            _ => None,
        };
        multiples.extend(found.map(|base| (body.result(inst), base)));
    }
    multiples
}

/// `None` unless the variable is a sum that the loop does not read, and of which only the total is used after it.
fn additions(editor: &Editor<'_>, region: &Region, variable: ValueId) -> Option<Vec<Addition>> {
    let (body, mut value, mut additions) = (&*editor.body, variable, Vec::new());
    matches!(editor.types.as_builtin(body.ty(variable).ty)?, BuiltinType::Float(_)).then_some(())?;
    while value != region.next(body, variable) {
        let Use { inst, index } = body.single_use(value)?;
        matches!((body.builtin(inst)?, index), (FAdd, _) | (FSub, 0)).then_some(())?;
        additions.push(Addition { variable, term: Use { inst, index: 1 - index } });
        value = body.result(inst);
    }
    (body.users(value).filter(|&user| region.holds(body, user)).count() == 1).then_some(additions)
}

/// How many operations the loop would lose.
fn gain(editor: &Editor<'_>, additions: &[Addition], scalings: &[InstId]) -> usize {
    let mut lost: FxHashSet<_> = additions.iter().map(|it| it.term.inst).collect();
    for &inst in scalings.iter().rev() {
        if editor.body.users(editor.body.result(inst)).all(|user| lost.contains(&user)) {
            lost.insert(inst);
        }
    }
    lost.len()
}

/// Gives the loop a variable that sums a value, which is known at `place`. Gives the total.
fn sum_up(editor: &mut Editor<'_>, region: &Region, value: ValueId, place: InstId) -> ValueId {
    let (ty, entry, back) = (editor.body.ty(value), region.entry(editor.body), editor.body.terminator(region.latch));
    let zero = editor.before(entry).float(ty.ty, 0.0);
    let sum = editor.body.add_arg(region.header, ty, Ownership::None);
    let total = editor.before(place).arithmetic(FAdd, &[sum, value]);
    editor.body.add_branch_operand(entry, region.header, zero);
    editor.body.add_branch_operand(back, region.header, total);
    total
}

/// Moves the additions out of the loop, with the total of their base in its place.
fn add_afterwards(
    editor: &mut Editor<'_>,
    region: &Region,
    exit: BlockId,
    additions: &[Addition],
    scalings: &[InstId],
    (base, total): (ValueId, ValueId),
) {
    let (mut position, mut totals) = (editor.body.start_of(exit), FxHashMap::from_iter([(base, total)]));
    for &inst in scalings {
        let copy = editor.duplicate(inst, position, |it| totals.get(&it).copied().unwrap_or(it));
        totals.insert(editor.body.result(inst), editor.body.result(copy));
    }
    for &Addition { variable, term: Use { inst, index } } in additions.iter().rev() {
        let (term, builtin) = (totals[&editor.body.operand(inst, index)], editor.body.builtin(inst).unwrap_or(FAdd));
        let sum = region.next(editor.body, variable);
        let later: Vec<_> = editor.body.uses(sum).filter(|it| !region.holds(editor.body, it.inst)).collect();
        let whole = Builder::at(editor.types, editor.body, position, Span::NONE).arithmetic(builtin, &[sum, term]);
        // What is added next comes before this, which takes its result.
        position = editor.body.defining_inst(whole).map_or(position, Position::Before);
        later.into_iter().for_each(|operand| editor.body.set_operand(operand, whole));
        editor.body.replace(inst, editor.body.operand(inst, 1 - index));
    }
}
