//! What differentiation decided, by place in the source, for tools to show.

use super::activity::{Active, CallUse};
use super::flow::Action;
use crate::base::Span;
use crate::types::TypeId;

#[derive(Clone)]
pub(crate) enum Fact {
    /// A derivative flows through the instruction.
    Active,
    /// The reverse half is given a value of this type, once or for each turn of a loop.
    Saved {
        ty: TypeId,
        is_in_loop: bool,
    },
    Recomputed,
    /// The records that one turn of a loop may put on tapes, apart from those of inner loops and callees.
    Turn(Vec<TypeId>),
}

/// The facts about each function that was differentiated, once for each way in which it was.
pub(crate) type Explanation = Vec<Vec<(Span, Fact)>>;

pub(crate) fn activity(active: &Active) -> Vec<(Span, Fact)> {
    let is_active = |action: &Action| match action {
        Action::Copy { from, to } => active.any_active(from) && active.any_active(to),
        Action::Scalar { result, .. } => active.any_active(result),
        Action::Append { element, .. } | Action::RemoveLast { element, .. } | Action::Repeat { element, .. } => {
            active.any_active(element)
        }
        Action::Call(index) => !matches!(active.calls[*index], CallUse::Inactive),
        Action::Branch(_) | Action::Opaque { .. } => false,
    };
    let body = &active.flow.body;
    let actions = body.blocks().flat_map(|block| &active.flow.actions[block]);
    actions.filter(|it| is_active(&it.1)).map(|it| (body.span(it.0), Fact::Active)).collect()
}
