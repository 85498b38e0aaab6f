//! What a module holds only so that it prints as it was read. No pass needs any of it to be right.

use rustc_hash::FxHashMap;

use super::{FuncId, Imm, WitnessId};
use crate::base::{Span, Symbol};
use crate::types::{DeclId, DeclRef, TypeId};

#[derive(Clone, Default)]
pub(crate) struct ModuleText {
    /// It was parsed, rather than made from Swift source.
    pub(crate) is_parsed: bool,
    /// swiftc wrote it, against the real standard library.
    pub(crate) is_dump: bool,
    /// A faulty declaration is missing from it, so verifying it would give errors that follow from that.
    pub(crate) lacks_declarations: bool,
    /// Holds the Swift declarations.
    pub(crate) decl: Option<DeclId>,
    /// It is in the dialect of Swift 6.1 and later.
    pub(super) omits_operand_types: bool,
    /// It has Swift 5's `[initialization]` for `[init]`.
    pub(super) spells_out_init: bool,
    /// The Swift declarations, imports among them.
    pub(crate) declarations: Vec<String>,
    /// How many of the last declarations come after the differentiability witnesses, as generated types do.
    pub(super) late_declarations: usize,
    pub(super) scopes: Vec<Scope>,
    /// By the start of an instruction's span, in order. Whatever is made from an instruction takes its span, and so
    /// its location too.
    pub(super) locations: Vec<(u32, DebugLocation)>,
    /// How members were written after their `#`.
    pub(super) member_names: FxHashMap<DeclRef, Symbol>,
    /// How the classes of vtables were written.
    pub(super) class_names: FxHashMap<DeclId, Symbol>,
    /// The formal type that each entry of a table was written with, if any.
    pub(super) slot_types: FxHashMap<(DeclRef, Option<FuncId>), Option<TypeId>>,
    /// The attributes of each vtable and witness table that has any, by the start of its span.
    pub(super) table_attributes: FxHashMap<u32, Vec<Symbol>>,
    /// The attributes of vtable entries, by the start of the table's span and the slot.
    pub(super) entry_attributes: FxHashMap<(u32, DeclRef), Vec<Symbol>>,
    /// The `jvp:` and `vjp:` lines of each differentiability witness.
    pub(crate) derivative_spans: FxHashMap<WitnessId, [Span; 2]>,
    pub(super) entry_counts: FxHashMap<FuncId, u64>,
    /// Default witness tables, coverage maps, properties and the like, in order.
    pub(crate) other_tables: Vec<Mixed>,
}

/// Text that we only carry, with the functions, members and types in it as immediates. A `Signature` names the
/// generic parameters of the types after it.
pub(crate) type Mixed = Vec<Imm>;

/// `loc "file":line:column`
#[derive(Clone, Copy)]
pub(crate) struct SourcePlace {
    pub(crate) file: Symbol,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(super) is_generated: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct DebugLocation {
    pub(super) place: Option<SourcePlace>,
    pub(super) scope: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Scope {
    pub(super) number: u32,
    pub(super) place: Option<SourcePlace>,
    pub(super) parent: ScopeParent,
    pub(super) inlined_at: Option<u32>,
    /// How many functions came before it.
    pub(super) position: usize,
}

#[derive(Clone, Copy)]
pub(super) enum ScopeParent {
    Scope(u32),
    /// By name, as a function that was inlined may be gone.
    Function(Symbol, TypeId),
}

impl ModuleText {
    /// A dump does not say which compiler wrote it.
    pub(crate) fn may_be_swift5(&self) -> bool {
        self.is_dump || self.spells_out_init
    }

    pub(super) fn location(&self, span: Span) -> DebugLocation {
        let found = self.locations.binary_search_by_key(&span.start, |&(start, _)| start);
        found.map(|index| self.locations[index].1).unwrap_or_default()
    }

    /// The functions that the tables which we only carry refer to, and which must therefore stay.
    pub(crate) fn referenced_functions(&self) -> impl Iterator<Item = FuncId> {
        self.other_tables.iter().flatten().filter_map(|imm| if let Imm::Function(it) = *imm { Some(it) } else { None })
    }
}
