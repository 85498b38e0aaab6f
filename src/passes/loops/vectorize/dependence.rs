//! Decides whether the iterations that share a vector are independent, or can be made so.
//!
//! The derivative of a stencil adds into `a[i - 1]`, `a[i]` and `a[i + 1]`. Additions commute, so each of those can
//! have a pass of its own over the array.

use crate::analysis::{Place, Root};
use crate::base::OrderedSet;
use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{Body, InstId, Op, Use, ValueId};

const PAIR_LIMIT: usize = 10;
const PASS_LIMIT: usize = 8;

/// A load or a store of an element whose index changes by a constant.
pub(super) struct Access {
    pub(super) inst: InstId,
    pub(super) place: Place,
    pub(super) index: ValueId,
    pub(super) stride: i64,
    /// The array's elements are single scalars.
    pub(super) is_dense: bool,
}

#[derive(Default)]
pub(super) struct Independence {
    /// The objects that must differ.
    pub(super) distinct: OrderedSet<(ValueId, ValueId)>,
    /// The operations of each pass that comes before the main one. Each ends with its one store.
    pub(super) early_passes: Vec<Vec<InstId>>,
}

/// A store and an access of the same array, and how many iterations lie between their visits to one element.
struct Dependence<'a> {
    store: &'a Access,
    other: &'a Access,
    distance: u64,
}

pub(super) fn independence(
    editor: &Editor<'_>,
    operations: &[InstId],
    accesses: &[Access],
    lanes: usize,
) -> Option<Independence> {
    let mut independence = Independence::default();
    let dependences = dependences(editor, accesses, &mut independence.distinct)?;
    let near = dependences.iter().filter(|it| (1..lanes as u64).contains(&it.distance));
    let crowded: OrderedSet<_> = near.map(|it| it.store.inst).collect();
    if independence.distinct.len() > PAIR_LIMIT || crowded.len() > PASS_LIMIT {
        return None;
    }
    let commutes = |it: &Dependence<'_>| editor.is_fast_math() && is_accumulating(editor.body, it.other.inst, accesses);
    dependences.iter().filter(|it| crowded.contains(&it.store.inst)).all(commutes).then_some(())?;
    let place = |inst| operations.iter().position(|&it| it == inst);
    for &store in crowded.iter().skip(1) {
        let pass = slice(editor.body, operations, store);
        // The pass runs before every other store, so it must not read what one of those leaves.
        let reads_too_early = |it: &Dependence<'_>| {
            pass.contains(&it.other.inst)
                && !crowded.contains(&it.store.inst)
                && (it.distance != 0 || place(it.store.inst) < place(it.other.inst))
        };
        (!dependences.iter().any(reads_too_early)).then(|| independence.early_passes.push(pass))?;
    }
    Some(independence)
}

/// `None` if two accesses may meet in a way that is not understood.
fn dependences<'a>(
    editor: &Editor<'_>,
    accesses: &'a [Access],
    distinct: &mut OrderedSet<(ValueId, ValueId)>,
) -> Option<Vec<Dependence<'a>>> {
    let (body, aliases, mut found) = (&*editor.body, editor.aliases(), Vec::new());
    for store in accesses.iter().filter(|it| body.op(it.inst) == Op::Store) {
        for other in accesses {
            // The same place in the store's element, so that only the fields tell the two apart.
            let mut beside = other.place.clone();
            beside.path[0] = store.place.path[0];
            if !aliases.may_overlap(body, &store.place, &beside) {
                continue;
            }
            if store.place.root != other.place.root {
                let (Root::Elements(one, _), Root::Elements(two, _)) = (store.place.root, other.place.root) else {
                    return None;
                };
                distinct.insert((one.min(two), one.max(two)));
                continue;
            }
            let [(base, offset), (other_base, other_offset)] = [store, other].map(|it| body.split_offset(it.index));
            let (gap, step) = (offset.abs_diff(other_offset), store.stride.unsigned_abs());
            (base == other_base && step != 0).then_some(())?;
            found.extend((gap % step == 0).then(|| Dependence { store, other, distance: gap / step }));
        }
    }
    Some(found)
}

/// The use at the end of the chain of additions to a value, if nothing else uses the value or a partial sum. Only
/// the uses for which `counts` holds are looked at.
pub(super) fn end_of_additions(body: &Body, mut value: ValueId, counts: impl Fn(InstId) -> bool) -> Option<Use> {
    loop {
        let mut uses = body.uses(value).filter(|it| counts(it.inst));
        let only = uses.next().filter(|_| uses.next().is_none())?;
        if !matches!((body.builtin(only.inst), only.index), (Some(Builtin::FAdd), _) | (Some(Builtin::FSub), 0)) {
            return Some(only);
        }
        value = body.result(only.inst);
    }
}

/// Whether it is the load or the store of an `a[i] += x`.
fn is_accumulating(body: &Body, access: InstId, accesses: &[Access]) -> bool {
    accesses.iter().map(|it| it.inst).filter(|&it| body.op(it) == Op::Load).any(|load| {
        let store = end_of_additions(body, body.result(load), |_| true).map(|it| it.inst);
        let store = store.filter(|&it| body.op(it) == Op::Store && body.operand(it, 1) == body.operand(load, 0));
        store.is_some_and(|store| access == load || access == store)
    })
}

/// The operations that a store needs, and the store, in order.
fn slice(body: &Body, operations: &[InstId], store: InstId) -> Vec<InstId> {
    let mut needed = vec![store];
    for &inst in operations.iter().rev() {
        if body.results(inst).any(|result| body.users(result).any(|user| needed.contains(&user))) {
            needed.push(inst);
        }
    }
    needed.reverse();
    needed
}
