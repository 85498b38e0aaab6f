//! Merges an owned value with its copies, and copies it again only where it is consumed while still needed.
//!
//! ```sil
//! %1 = copy_value %0
//! destroy_value %0
//! consume %1                          // becomes: consume %0
//! ```

use rustc_hash::FxHashSet;

use crate::analysis::{DeadEnds, Liveness};
use crate::base::Span;
use crate::passes::edit::{Editor, lifetime_users};
use crate::sil::{Builder, Effects, InstId, Op, Position, Use, ValueId};

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let dead_ends = DeadEnds::new(editor.body);
    let body = &*editor.body;
    let args = body.blocks().flat_map(|block| body.args(block).iter().copied());
    let results = body.all_insts().flat_map(|inst| body.results(inst));
    let is_root = |&value: &ValueId| {
        body.users(value).any(|user| matches!(body.op(user), Op::CopyValue | Op::DestroyValue))
            && editor.is_owned(value)
            && body.defined_by(value, Op::CopyValue).is_none_or(|copy| !editor.is_owned(body.operand(copy, 0)))
    };
    let roots: Vec<_> = args.chain(results).filter(is_root).collect();
    roots.into_iter().fold(false, |changed, root| changed | canonicalize(editor, root, &dead_ends).is_some())
}

/// The uses of a value and of all its copies.
#[derive(Default)]
struct Web {
    copies: Vec<InstId>,
    destroys: Vec<InstId>,
    consumers: Vec<Use>,
    /// The instructions that need the value without consuming it.
    readers: FxHashSet<InstId>,
    debug_values: Vec<InstId>,
}

impl Web {
    fn of(editor: &Editor<'_>, root: ValueId) -> Option<Self> {
        let (body, mut web, mut pending) = (&*editor.body, Self::default(), vec![root]);
        while let Some(value) = pending.pop() {
            for operand in body.uses(value) {
                match body.op(operand.inst) {
                    Op::CopyValue => {
                        web.copies.push(operand.inst);
                        pending.push(body.result(operand.inst));
                    }
                    Op::DestroyValue => web.destroys.push(operand.inst),
                    Op::DebugValue => web.debug_values.push(operand.inst),
                    _ if body.consumes(editor.types, operand) => web.consumers.push(operand),
                    _ => web.readers.extend(lifetime_users(body, operand)?),
                }
            }
        }
        Some(web)
    }
}

fn canonicalize(editor: &mut Editor<'_>, root: ValueId, dead_ends: &DeadEnds) -> Option<()> {
    let mut web = Web::of(editor, root)?;
    let in_dead_end = |editor: &Editor<'_>, inst| dead_ends.contains(editor.body.block_of(inst));
    // A borrow need not end on a path that never returns, so there its uses cannot be told from its ends.
    let has_borrows = web.readers.iter().any(|&it| matches!(editor.body.op(it), Op::BeginBorrow | Op::StoreBorrow));
    let may_shorten = editor.is_inert(root) && !dead_ends.has_endless_loop;
    if !may_shorten && (web.copies.is_empty() || has_borrows && web.destroys.iter().any(|&it| in_dead_end(editor, it)))
    {
        return None;
    }
    let mut users = web.readers.clone();
    users.extend(web.consumers.iter().map(|it| it.inst));
    users.extend(web.destroys.iter().filter(|&&destroy| !may_shorten && !follows_consumer(editor, &web, destroy)));
    let liveness = Liveness::new(editor.body, root, &users);

    // One consuming use of each last user takes the value itself.
    let mut takers = FxHashSet::default();
    let is_last = |inst| liveness.last_users.contains(&inst) && !web.readers.contains(&inst);
    web.consumers.retain(|operand| !(is_last(operand.inst) && takers.insert(operand.inst)));
    let ends = if users.is_empty() { vec![editor.position_of(root)?] } else { ends(editor, &liveness, &takers)? };
    let destroys: FxHashSet<_> = web.destroys.iter().copied().collect();
    let (mut kept, mut added) = (FxHashSet::default(), Vec::new());
    for end in ends {
        let Position::Before(first) = end else { continue };
        // Destroys that follow one another count as one place, or they would trade places for ever.
        let following = std::iter::successors(Some(first), |&it| editor.body.next_inst(it));
        match following.take_while(|&it| editor.body.op(it) == Op::DestroyValue).find(|it| destroys.contains(it)) {
            Some(destroy) if !(has_borrows && in_dead_end(editor, first)) => _ = kept.insert(destroy),
            _ if !in_dead_end(editor, first) => added.push(end),
            _ => {}
        }
    }
    if web.copies.len() <= web.consumers.len() && added.is_empty() && kept.len() == destroys.len() {
        return None;
    }

    for position in added {
        Builder::at(editor.types, editor.body, position, Span::NONE).destroy_value(root);
    }
    web.copies.into_iter().for_each(|copy| editor.body.replace(copy, root));
    let stale = web.destroys.into_iter().filter(|it| !kept.contains(it)).chain(web.debug_values);
    stale.for_each(|inst| editor.body.remove(inst));
    for operand in web.consumers {
        let copy = editor.before(operand.inst).copy_value(root);
        editor.body.set_operand(operand, copy);
    }
    Some(())
}

/// Where the value has to be destroyed, given the last users that take it over.
fn ends(editor: &Editor<'_>, liveness: &Liveness, takers: &FxHashSet<InstId>) -> Option<Vec<Position>> {
    let mut ends: Vec<_> = liveness.dead_successors.iter().map(|&block| editor.body.start_of(block)).collect();
    for &user in liveness.last_users.iter().filter(|user| !takers.contains(*user)) {
        match editor.body.op(user) {
            Op::DestroyValue => ends.push(Position::Before(user)),
            // Its successors have other predecessors, and no place to destroy the value.
            Op::Br => return None,
            _ => ends.extend(editor.positions_after(user)),
        }
    }
    Some(ends)
}

/// Whether the destroy comes just after a use that only stores or wraps a copy, and so cannot be the last release.
fn follows_consumer(editor: &Editor<'_>, web: &Web, destroy: InstId) -> bool {
    let body = &*editor.body;
    let earlier = std::iter::successors(body.previous_inst(destroy), |&it| body.previous_inst(it));
    let cannot_release = |&inst: &InstId| !body.effects(inst).includes(Effects::RELEASES);
    earlier.take(8).take_while(cannot_release).any(|inst| web.consumers.iter().any(|it| it.inst == inst))
}
