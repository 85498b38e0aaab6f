//! Checks that a `_read` or `_modify` accessor yields exactly once on each path.

use cranelift_entity::EntitySet;

use crate::base::{Diagnostic, Span};
use crate::sil::{BlockId, Body, InstId, Op};

/// `accessor` is where to report a missing `yield`.
pub(super) fn fault(body: &Body, accessor: Span) -> Option<Diagnostic> {
    let first = stops(body, vec![body.entry()]);
    let yields: Vec<_> = first.iter().copied().filter(|&inst| body.op(inst) == Op::Yield).collect();
    if yields.len() < first.len() {
        let paths = if yields.is_empty() { "" } else { " on all paths" };
        return Some(Diagnostic::error(accessor, format!("accessor must yield{paths} before returning")));
    }
    let resumed = yields.iter().flat_map(|&inst| body.successors(body.block_of(inst))).collect();
    let again = stops(body, resumed).into_iter().find(|&inst| body.op(inst) == Op::Yield)?;
    Some(Diagnostic::error(body.span(again), "accessor must not yield more than once"))
}

/// The first `yield` or `return` on each path from these blocks.
fn stops(body: &Body, mut pending: Vec<BlockId>) -> Vec<InstId> {
    let (mut seen, mut stops) = (EntitySet::new(), Vec::new());
    while let Some(block) = std::iter::from_fn(|| pending.pop()).find(|&block| seen.insert(block)) {
        match body.terminator(block) {
            stop if matches!(body.op(stop), Op::Yield | Op::Return) => stops.push(stop),
            _ => pending.extend(body.successors(block)),
        }
    }
    stops
}
