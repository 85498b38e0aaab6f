//! The table of passes, under sil-opt's names, and the graph of the analyses that they need and invalidate.

use std::sync::LazyLock;

use petgraph::Direction;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, EdgeFiltered, Walker};

use super::edit::Editor;
use super::{Context, closure, combine, copies, dce, inline, mem2reg, signatures, simplify_cfg, sroa, witnesses};
use super::{cse, dead_stores, fuse, globals, loops, ranges, reference_counts, scalarize};
use super::{lower, mandatory, pipeline, specialize};
use crate::sil::FuncId;

/// What a pass works on.
#[derive(Clone, Copy)]
pub(super) enum Run {
    /// One body. It says whether it changed it.
    Function(fn(&mut Editor<'_>) -> bool),
    /// One function, beside which it may add others. It gives those, or `None` if it changed nothing.
    Extending(fn(&mut Context<'_>, FuncId) -> Option<Vec<FuncId>>),
    Module(fn(&mut Context<'_>)),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Analysis {
    CallGraph,
    Dominators,
    Loops,
}

struct Row {
    name: &'static str,
    summary: &'static str,
    run: Run,
    needs: &'static [Analysis],
    invalidates: &'static [Analysis],
}

macro_rules! passes {
    ($(#[doc = $summary:literal] $pass:ident $name:literal $kind:ident($run:expr) [$($needs:ident)*] -> [$($lost:ident)*];)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub(crate) enum Pass { $(#[doc = $summary] $pass),* }

        impl Pass {
            pub(crate) const ALL: &[Self] = &[$(Self::$pass),*];
        }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            summary: $summary,
            run: Run::$kind($run),
            needs: &[$(Analysis::$needs),*],
            invalidates: &[$(Analysis::$lost),*],
        }),*];
    };
}

// Each row ends with the analyses that the pass needs, and those that it invalidates when it changes something.
passes! {
    /// Run all the mandatory passes, which make raw SIL canonical
    Diagnostics "diagnostics" Module(|it| mandatory::canonicalize_module(it.module, it.types, it.sources, it.diagnostics)) [] -> [CallGraph];
    /// Check that memory is initialized before it is used
    DefiniteInit "definite-init" Function(|it| mandatory::check_initialization(it.module, it.types, it.diagnostics, it.body)) [] -> [Dominators];
    /// Lower the instructions that only raw SIL has
    RawInstLowering "raw-sil-inst-lowering" Function(mandatory::run_raw_lowering) [] -> [Dominators];
    /// Check that accesses to one variable do not overlap
    StaticExclusivity "diagnose-static-exclusivity" Function(pipeline::check_exclusivity) [] -> [];
    /// Trap on the overlapping accesses of a whole program that only show at run time
    DynamicExclusivity "enforce-exclusivity" Module(pipeline::enforce_exclusivity) [] -> [CallGraph];
    /// Move boxes that do not escape to the stack
    AllocBoxToStack "allocbox-to-stack" Function(|it| mandatory::allocbox_to_stack::run(it.module, it.types, it.function, it.body)) [] -> [Dominators];
    /// Inline transparent functions and coroutines
    MandatoryInlining "mandatory-inlining" Function(inline::run_mandatory) [CallGraph] -> [Dominators];
    /// Inline the calls that are worth it
    Inline "inline" Function(inline::run) [CallGraph Loops] -> [Dominators];
    /// Refer to the derivatives that witnesses name
    WitnessDevirtualizer "differentiability-witness-devirtualizer" Extending(witnesses::run) [] -> [];
    /// Fold constants, call known closures directly, and apply other peephole rewrites
    Combine "sil-combine" Function(combine::run) [Dominators] -> [];
    /// Fold branches, merge blocks and thread jumps
    SimplifyCfg "simplify-cfg" Function(simplify_cfg::run) [Loops] -> [Dominators];
    /// Split stack slots and block arguments into their parts
    Sroa "sroa" Function(sroa::run) [] -> [];
    /// Turn stack slots into values
    Mem2Reg "mem2reg" Function(mem2reg::run) [] -> [];
    /// Remove unused code
    Dce "dce" Function(dce::run) [] -> [];
    /// Remove copies of values and of memory
    CopyPropagation "copy-propagation" Function(copies::run) [Dominators] -> [];
    /// Replace the loads of constant globals
    Globals "global-opt" Module(globals::run) [] -> [CallGraph];
    /// Load, store and count aggregates scalar by scalar
    Scalarize "lower-aggregate-instrs" Function(scalarize::run) [] -> [];
    /// Reuse equal values, checks and pure calls
    Cse "cse" Function(cse::run) [Dominators] -> [];
    /// Reuse what was loaded or stored before
    RedundantLoads "redundant-load-elimination" Function(cse::remove_redundant_loads) [Dominators] -> [];
    /// Remove stores that are overwritten unread
    DeadStores "dead-store-elimination" Function(dead_stores::run) [] -> [];
    /// Cancel retains against releases
    ReferenceCounts "arc-sequence-opts" Function(reference_counts::run) [] -> [];
    /// Remove the checks and branches that the ranges of integers decide
    Ranges "bcopts" Function(ranges::run) [Dominators] -> [];
    /// Give each cycle one way in
    LoopEntries "loop-entries" Function(loops::merge_entries) [Loops] -> [Dominators];
    /// Move each loop's test to its bottom
    Rotate "loop-rotate" Function(loops::rotate) [Loops] -> [Dominators];
    /// Hoist invariant code out of loops, and keep their variables in registers
    Licm "licm" Function(loops::hoist_invariants) [Loops] -> [];
    /// Make arrays unique, and reserve their room, before loops
    ArrayChecks "cowarray-opt" Function(loops::hoist_array_checks) [Loops] -> [];
    /// Run the first iteration apart, where it leaves the rows of an array ready for the others
    Peel "loop-peel" Function(loops::peel) [Loops] -> [Dominators];
    /// Run loops without their checks, when a test before them passes
    Version "loop-version" Function(loops::version) [Loops] -> [Dominators];
    /// Make a loop for each way of a branch that its iterations agree on
    Unswitch "loop-unswitch" Function(loops::unswitch) [Loops] -> [Dominators];
    /// Unroll short loops of known length
    Unroll "loop-unroll" Function(loops::unroll) [Loops] -> [Dominators];
    /// Run element-wise loops in vectors
    Vectorize "loop-vectorize" Function(loops::vectorize) [Loops] -> [Dominators];
    /// Add the invariant parts of indices to their base addresses
    Offsets "loop-offsets" Function(loops::hoist_offsets) [Loops] -> [];
    /// Update a loop's variables at its very end
    Schedule "loop-schedule" Function(loops::schedule) [Loops] -> [];
    /// Inline the tests of arrays' uniqueness and capacity
    InlineArrayChecks "inline-array-checks" Function(inline::run_array_checks) [] -> [Dominators];
    /// In derivatives, multiply by shared reciprocals instead of dividing
    Reciprocals "reciprocals" Function(fuse::share_divisions) [Loops] -> [];
    /// In derivatives, take the factors that a loop does not change out of its sums
    FactorSums "loop-factor-sums" Function(loops::factor_sums) [Loops] -> [];
    /// In derivatives, fuse multiplications and additions
    Fuse "fuse-multiply-add" Function(fuse::multiply_and_add) [] -> [];
    /// Specialize functions for the closures that they are passed
    ClosureSpecialize "closure-specialize" Extending(closure::specialize) [] -> [];
    /// Pass small values directly instead of by address
    FunctionSignatures "function-signature-opts" Extending(signatures::run) [] -> [];
    /// Specialize the module's generic functions where they are called with known types
    GenericSpecializer "generic-specializer" Module(|it| specialize::specialize_generics(it.program())) [] -> [CallGraph];
    /// Call witnesses and class methods directly where only one can be meant
    Devirtualizer "devirtualizer" Module(|it| specialize::devirtualize(it.program())) [] -> [CallGraph];
    /// Make the derivatives that witnesses and differentiable function values ask for
    Differentiation "differentiation" Module(super::differentiation::run) [] -> [CallGraph];
    /// Make the derivatives that a whole, specialized program uses
    DifferentiateProgram "differentiate-program" Module(super::differentiation::run_on_program) [] -> [CallGraph];
    /// Specialize and link all that a whole program reaches
    SpecializeProgram "specialize-program" Module(pipeline::specialize_program) [] -> [CallGraph];
    /// Remove the functions that nothing can call
    EliminateDeadFunctions "sil-deadfuncelim" Module(|it| specialize::eliminate_dead_functions(it.module, it.types)) [] -> [CallGraph];
    /// Turn ownership into retains and releases
    EliminateOwnership "ownership-model-eliminator" Function(lower::eliminate_ownership) [] -> [Dominators];
    /// Pass large loadable values by address
    LoadableAddress "loadable-address" Module(|it| lower::loadable_by_address(it.module, it.types)) [] -> [CallGraph];
}

impl Pass {
    /// Without the dash.
    pub(crate) fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    pub(crate) fn summary(self) -> &'static str {
        ROWS[self as usize].summary.trim_start()
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|pass| pass.name() == name)
    }

    /// Whether a pipeline cannot do without it.
    pub(crate) fn is_required(self) -> bool {
        use Pass::{Diagnostics, EliminateOwnership, LoadableAddress, MandatoryInlining, SpecializeProgram};
        matches!(
            self,
            Diagnostics
                | MandatoryInlining
                | SpecializeProgram
                | EliminateOwnership
                | LoadableAddress
                | Self::DifferentiateProgram
        )
    }

    pub(super) fn run(self) -> Run {
        ROWS[self as usize].run
    }

    pub(super) fn needs(self) -> &'static [Analysis] {
        &SCHEDULE[self as usize].0
    }

    /// Those that it invalidates itself, and all that were computed from them.
    pub(super) fn invalidates(self) -> &'static [Analysis] {
        &SCHEDULE[self as usize].1
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Node {
    Pass(Pass),
    Analysis(Analysis),
}

impl Node {
    fn name(self) -> &'static str {
        match self {
            Self::Pass(pass) => pass.name(),
            Self::Analysis(Analysis::CallGraph) => "call graph",
            Self::Analysis(Analysis::Dominators) => "dominators",
            Self::Analysis(Analysis::Loops) => "loops",
        }
    }

    fn analysis(self) -> Option<Analysis> {
        if let Self::Analysis(analysis) = self { Some(analysis) } else { None }
    }
}

/// An edge leads from an analysis to what needs it, and from a pass to what it invalidates.
fn graph() -> DiGraphMap<Node, ()> {
    let mut graph = DiGraphMap::from_edges([(Node::Analysis(Analysis::Dominators), Node::Analysis(Analysis::Loops))]);
    for (&pass, row) in Pass::ALL.iter().zip(ROWS) {
        let pass = graph.add_node(Node::Pass(pass));
        graph.extend(row.needs.iter().map(|&it| (Node::Analysis(it), pass)));
        graph.extend(row.invalidates.iter().map(|&it| (pass, Node::Analysis(it))));
    }
    graph
}

/// For each pass, what it needs and what it invalidates.
static SCHEDULE: LazyLock<Vec<(Vec<Analysis>, Vec<Analysis>)>> = LazyLock::new(|| {
    let graph = graph();
    let into_analyses = EdgeFiltered::from_fn(&graph, |(_, to, ()): (Node, Node, &())| to.analysis().is_some());
    let plan = |&pass: &Pass| {
        let needs = graph.neighbors_directed(Node::Pass(pass), Direction::Incoming).filter_map(Node::analysis);
        let lost = Dfs::new(&into_analyses, Node::Pass(pass)).iter(&into_analyses).filter_map(Node::analysis);
        (needs.collect(), lost.collect())
    };
    Pass::ALL.iter().map(plan).collect()
});

/// The edges of the graph of passes and analyses: where each starts, where it ends, and what it means.
pub(crate) fn pass_graph() -> Vec<(&'static str, &'static str, &'static str)> {
    let describe = |(from, to, ()): (Node, Node, &())| match from {
        Node::Pass(_) => (from.name(), to.name(), "invalidates"),
        Node::Analysis(_) => (to.name(), from.name(), "needs"),
    };
    graph().all_edges().map(describe).collect()
}
