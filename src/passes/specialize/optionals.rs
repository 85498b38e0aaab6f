//! Emits the code that makes an optional in memory, or looks inside one.

use crate::sil::{BlockId, Builder, Flag, Op, ValueId};

/// Goes on in the `.some` case, and gives the payload and the block for `.none`.
pub(super) fn switch_optional(builder: &mut Builder<'_>, optional: ValueId) -> (ValueId, BlockId) {
    let (none, some) = (builder.new_block(), builder.new_block());
    let cases = [true, false].map(|is_some| builder.types.optional_case(is_some));
    builder.switch_enum(optional, &[(cases[0], some), (cases[1], none)]);
    builder.move_to_end(some);
    (cases[0].map_or(optional, |case| builder.payload(Op::UncheckedTakeEnumDataAddr, optional, case)), none)
}

/// Initializes an optional, taking the value at `payload`.
pub(super) fn inject_optional(builder: &mut Builder<'_>, optional: ValueId, payload: Option<ValueId>) {
    let Some(case) = builder.types.optional_case(payload.is_some()) else { return };
    if let Some(payload) = payload {
        let place = builder.payload(Op::InitEnumDataAddr, optional, case);
        builder.copy_addr(payload, place, &[Flag::Take, Flag::Init]);
    }
    builder.inject_enum_addr(optional, case);
}
