//! The limits that stop specialization where a program's types would grow for ever.

use super::Run;
use crate::base::Span;
use crate::base::limits::{NESTED_DYNAMIC_TYPES, NESTED_SPECIALIZATIONS, SPECIALIZATION_DEPTH, SPECIALIZATION_SIZE};
use crate::types::{SubsId, TypeId, Types};

/// From this depth on, a type counts against `NESTED_DYNAMIC_TYPES`.
const NESTED_DEPTH: usize = 3;
/// The same for `NESTED_SPECIALIZATIONS`.
const DEEPLY_NESTED_DEPTH: usize = 10;

impl Run<'_> {
    /// Reports a limit. Nothing more is specialized or reported after this.
    pub(super) fn give_up(&mut self, span: Span, message: String) {
        self.fail::<()>(span, || message);
        self.is_endless = true;
    }

    /// Counts a new specialization. Gives the limit that it is past, in words.
    pub(super) fn excess_of_specialization(&mut self, subs: SubsId) -> Option<String> {
        let is_nested = self.types.list(subs).iter().any(|&ty| self.types.depth(ty) >= DEEPLY_NESTED_DEPTH);
        self.state.nested_count += usize::from(is_nested);
        if self.state.nested_count > NESTED_SPECIALIZATIONS {
            return Some(format!(
                "the program needs more than the limit of {NESTED_SPECIALIZATIONS} specializations for deeply nested types"
            ));
        }
        excess_of_arguments(self.types, subs)
    }
}

/// The limit that the type arguments of a specialization are past, in words.
fn excess_of_arguments(types: &Types, subs: SubsId) -> Option<String> {
    if types.list(subs).iter().any(|&ty| types.depth(ty) > SPECIALIZATION_DEPTH) {
        return Some(format!("its type arguments nest more than the limit of {SPECIALIZATION_DEPTH} levels"));
    }
    let mut pending = types.list(subs).to_vec();
    for _ in 0..=SPECIALIZATION_SIZE {
        types.kind(pending.pop()?).for_each_operand(types, |operand, _| pending.push(operand));
    }
    Some(format!("its type arguments have more than the limit of {SPECIALIZATION_SIZE} parts"))
}

/// The same for the cases of a dispatcher.
pub(super) fn excess_of_cases(types: &Types, cases: &[Vec<TypeId>]) -> Option<String> {
    let nested = cases.iter().filter(|case| case.iter().any(|&ty| types.depth(ty) >= NESTED_DEPTH));
    (nested.count() > NESTED_DYNAMIC_TYPES)
        .then(|| format!("the value may have more than the limit of {NESTED_DYNAMIC_TYPES} nested generic types"))
}
