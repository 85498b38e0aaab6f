//! Sizes the tangents of arrays once, on entering a loop, instead of at each access within it.

use rustc_hash::FxHashSet;

use super::variant::{Variant, original_value};
use crate::analysis::LoopId;
use crate::autodiff::emit::Emitter;
use crate::autodiff::flow::{Action, Index, Place, Root};
use crate::sil::{BlockId, Body, Flag, InstId, Op, Position, ValueId};
use crate::types::{DerivativeKind, TypeId};

/// An array of tangents that a loop needs mutable and at its full count.
pub(crate) struct Sizing {
    pub(crate) array: Place,
    pub(crate) element: TypeId,
    /// Defined before the loop.
    pub(crate) count: ValueId,
}

pub(crate) fn presize(variant: &mut Variant, emitter: &mut Emitter<'_, '_>, kind: DerivativeKind) {
    let replaced = memory_places(variant, |action| written_places(variant, action));
    // Forward mode copies a tangent where the original copies an array, and the next write must make it unique again.
    let touched = memory_places(variant, |action| variant.places(action));
    let written = variant.all_work().flat_map(|(_, _, action)| written_places(variant, action));
    let writing: FxHashSet<_> = written.filter(|_| kind == DerivativeKind::Jvp).flat_map(accesses_of).collect();
    let mut wanted = Vec::new();
    for (block, _, action) in variant.all_work() {
        for place in variant.places(action) {
            // An inner array is sized no further out than the one around it.
            let mut candidates: Vec<_> = variant.loops.around(block).collect();
            for (depth, step) in place.steps.iter().enumerate() {
                let Index::Element { array, access, index } = step.index else { break };
                let prefix = Place {
                    steps: place.steps[..depth].into(),
                    offset: step.leaf,
                    len: 1,
                    ty: variant.body.ty(array).ty,
                    root: place.root,
                };
                let disturbed = if writing.contains(&access) { &touched } else { &replaced };
                let is_invariant = |&id: &LoopId| can_size_before(variant, id, &prefix, array, disturbed);
                candidates.truncate(candidates.iter().copied().take_while(is_invariant).count());
                let Some(&outermost) = candidates.last() else { break };
                wanted.push((block, access, outermost, prefix, array, step.element));
                candidates.truncate(candidates.iter().take_while(|&&id| is_outside(variant, id, index)).count());
            }
        }
    }
    for (block, access, id, place, array, element) in wanted {
        let header = variant.loops[id].header;
        // Finding an inner array on entering the loop takes the steps to it.
        variant.presized.extend(accesses_of(&place).map(|outer| (header, outer)).chain([(block, access)]));
        if variant.sizings(header).iter().all(|sizing| sizing.array != place) {
            let count = count_before(variant, emitter, id, array);
            variant.sizings.entry(header).or_default().push(Sizing { array: place, element, count });
        }
    }
}

/// The element accesses on the way to a place.
fn accesses_of(place: &Place) -> impl Iterator<Item = InstId> {
    place
        .steps
        .iter()
        .filter_map(|step| if let Index::Element { access, .. } = step.index { Some(access) } else { None })
}

/// The places whose tangents an action moves, replaces or resizes.
fn written_places<'v>(variant: &'v Variant, action: &'v Action) -> Vec<&'v Place> {
    match action {
        Action::Copy { to: place, .. } | Action::Repeat { array: place, .. } | Action::Append { array: place, .. } => {
            vec![place]
        }
        Action::Scalar { .. } | Action::Branch(_) => Vec::new(),
        Action::Call(index) => {
            let (call, _) = variant.call(*index);
            let outputs = variant.active.flow.graph.calls[*index].ports.iter().filter(|port| port.is_output);
            outputs.filter_map(|port| Some(&call.args[port.argument.filter(|_| port.leaf.is_none())?])).collect()
        }
        Action::RemoveLast { .. } | Action::Opaque { .. } => variant.places(action),
    }
}

/// The places in memory that `of_action` picks, each with the block of its action.
fn memory_places<'v>(variant: &'v Variant, of_action: impl Fn(&'v Action) -> Vec<&'v Place>) -> Vec<(BlockId, Place)> {
    let is_memory = |place: &&Place| matches!(place.root, Root::Value(root) if variant.body.ty(root).is_address);
    let of_work =
        |(block, _, action)| of_action(action).into_iter().filter(is_memory).map(move |it| (block, it.clone()));
    variant.all_work().flat_map(of_work).collect()
}

fn is_outside(variant: &Variant, id: LoopId, value: ValueId) -> bool {
    variant
        .body
        .defining_block(original_value(&variant.body, value))
        .is_none_or(|block| !variant.loops.contains(id, block))
}

fn can_size_before(
    variant: &Variant,
    id: LoopId,
    place: &Place,
    array: ValueId,
    replaced: &[(BlockId, Place)],
) -> bool {
    // Writing an element leaves the array around it as it is.
    let replaces = |(block, other): &(BlockId, Place)| {
        other.steps.len() <= place.steps.len() && other.overlaps(place) && variant.loops.contains(id, *block)
    };
    matches!(place.root, Root::Value(root) if is_outside(variant, id, root))
        && path_from_outside(variant, id, array).is_some()
        && !replaced.iter().any(replaces)
}

/// The projections and loads within a loop that lead to a value, innermost last, and what they start from.
fn path_from_outside(variant: &Variant, id: LoopId, mut value: ValueId) -> Option<(ValueId, Vec<InstId>)> {
    let body: &Body = &variant.body;
    let mut path = Vec::new();
    while body.defining_block(value).is_some_and(|block| variant.loops.contains(id, block)) {
        let inst = body.defining_inst(value)?;
        match body.op(inst) {
            Op::StructExtract | Op::TupleExtract | Op::StructElementAddr | Op::TupleElementAddr => path.push(inst),
            Op::CopyValue | Op::BeginBorrow | Op::MoveValue | Op::BeginAccess | Op::LoadBorrow => {}
            Op::Load if !body.has_flag(inst, Flag::Take) => {}
            _ => return None,
        }
        value = body.operand(inst, 0);
    }
    path.reverse();
    Some((value, path))
}

fn count_before(variant: &Variant, emitter: &mut Emitter<'_, '_>, id: LoopId, array: ValueId) -> ValueId {
    let (body, header) = (&variant.body, variant.loops[id].header);
    let (base, path) = path_from_outside(variant, id, array).unwrap_or((array, Vec::new()));
    let preheader = variant.dominators.immediate_dominator(header).unwrap_or(header);
    (emitter.b.position, emitter.b.span) =
        (Position::Before(body.terminator(preheader)), body.span(body.terminator(preheader)));
    let borrow = (!body.ty(base).is_address).then(|| emitter.b.begin_borrow(base));
    let project = |value, inst| match body.decl_imm(inst) {
        Some(field) => emitter.b.field(value, field),
        None => emitter.b.element(value, body.int_imm(inst).unwrap_or(0) as usize),
    };
    let array = path.into_iter().fold(borrow.unwrap_or(base), project);
    let count = emitter.count(array);
    borrow.into_iter().for_each(|borrow| emitter.b.end_borrow(borrow));
    count
}
