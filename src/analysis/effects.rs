//! What instructions and calls may do to memory that is not named by one of their address operands.
//!
//! Invariant: a function without a summary may do anything.

use std::ops::BitOrAssign;

use rustc_hash::FxHashMap;

use super::{Aliases, Root};
use crate::sil::{Body, FuncId, Function, InstId};

/// A set of the kinds of memory that any code can reach.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(super) struct Regions(u8);

impl Regions {
    pub(super) const ELEMENTS: Self = Self(1);
    pub(super) const FIELDS: Self = Self(2);
    pub(super) const HEAP: Self = Self(3);
    pub(super) const GLOBALS: Self = Self(4);
    pub(super) const ALL: Self = Self(15);

    /// Where a root lies, once it is known to be reachable from elsewhere.
    pub(super) fn of(root: Root) -> Self {
        match root {
            Root::Elements(..) => Self::ELEMENTS,
            Root::Field(..) => Self::FIELDS,
            Root::Global(_) => Self::GLOBALS,
            Root::Stack(_) | Root::Exclusive(_) | Root::Box(_) => Self(8),
            Root::Unknown(_) => Self::ALL,
        }
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOrAssign for Regions {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) struct Summary {
    pub(super) reads: Regions,
    pub(super) writes: Regions,
    /// It may leave an object that existed before with more references.
    pub(super) retains: bool,
}

impl Summary {
    pub(super) const ANYTHING: Self = Self { reads: Regions::ALL, writes: Regions::ALL, retains: true };

    /// What a function may do, given the summaries of its callees.
    pub(crate) fn of_function(aliases: &Aliases<'_>, id: FuncId, body: &Body) -> Self {
        let mut summary = Self::default();
        let is_recursion = |inst: InstId| body.op(inst).is_call() && body.direct_callee(inst) == Some(id);
        for inst in body.all_insts() {
            if !is_recursion(inst) {
                summary |= aliases.hidden_effects(body, inst);
            }
            for (address, writes) in aliases.accesses(body, inst) {
                let root = aliases.place(body, address).root;
                if !matches!(root, Root::Stack(_) | Root::Exclusive(_)) {
                    summary.reads |= Regions::of(root);
                    summary.writes |= if writes { Regions::of(root) } else { Regions::default() };
                }
            }
        }
        summary
    }
}

impl BitOrAssign for Summary {
    fn bitor_assign(&mut self, other: Self) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.retains |= other.retains;
    }
}

/// The C library's maths, without the `f` of the single-precision forms. Nothing reads the `errno` that they set.
const MATHS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor \
                     fma fmax fmin fmod hypot lgamma log log10 log1p log2 pow remainder round sin sinh sqrt tan tanh \
                     tgamma trunc";

/// The semantics of a function that turns the empty zero at its first argument into a given number of zeros.
pub(crate) const SIZE_TANGENTS: &str = "tangents.size";

impl Function {
    /// Whether it only makes the array storage at its first argument unique, large enough or of its full count.
    pub(crate) fn is_array_check(&self) -> bool {
        matches!(self.semantics_after("array."), Some("make_unique" | "make_room")) || self.has_semantics(SIZE_TANGENTS)
    }

    /// Whether it is one of the C library's maths functions, which have no effects and never trap.
    pub(crate) fn is_maths(&self) -> bool {
        let is_listed = |name: &str| MATHS.split(' ').any(|known| known == name);
        let name = self.name.as_str();
        !self.is_definition()
            && !name.starts_with('$')
            && (is_listed(name) || name.strip_suffix('f').is_some_and(is_listed))
    }
}

/// The effects of the functions that have been looked at.
#[derive(Default)]
pub(crate) struct Summaries(FxHashMap<FuncId, Summary>);

impl Summaries {
    /// The summary of a call.
    pub(super) fn of(&self, id: FuncId, function: &Function) -> Summary {
        let reads_heap = Summary { reads: Regions::HEAP, ..Summary::default() };
        match function.semantics_after("array.") {
            // The storage that it writes is a new value.
            Some("reallocate") => reads_heap,
            _ if function.is_array_check() => reads_heap,
            Some("get_count") => Summary::default(),
            _ if function.is_maths() => Summary::default(),
            _ => self.0.get(&id).copied().unwrap_or(Summary::ANYTHING),
        }
    }

    pub(crate) fn record(&mut self, id: FuncId, summary: Summary) {
        self.0.insert(id, summary);
    }
}
