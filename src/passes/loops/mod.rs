//! Loop optimizations. They work without ownership, on loops with one way in and one way round.

mod arrays;
mod copy;
mod counter;
mod entries;
mod factor;
mod hoist;
mod offsets;
mod peel;
mod promote;
mod region;
mod rotate;
mod schedule;
mod unroll;
mod unswitch;
mod vectorize;
mod version;

pub(super) use arrays::run as hoist_array_checks;
pub(super) use entries::run as merge_entries;
pub(super) use factor::run as factor_sums;
pub(super) use hoist::run as hoist_invariants;
pub(super) use offsets::run as hoist_offsets;
pub(super) use peel::run as peel;
pub(super) use rotate::run as rotate;
pub(super) use schedule::run as schedule;
pub(super) use unroll::run as unroll;
pub(super) use unswitch::run as unswitch;
pub(super) use vectorize::run as vectorize;
pub(super) use version::run as version;
