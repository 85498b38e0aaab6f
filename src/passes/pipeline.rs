//! The order of the passes, at `-Onone` and at `-O`.

use super::edit::{Analyses, Editor};
use super::{Context, Pass, mandatory, specialize};
use crate::analysis::Summary;
use crate::sil::{FuncId, Module, Stage};
use crate::types::Types;

/// How far a pipeline takes a module.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Goal {
    /// Specialized, differentiated and optimized.
    Canonical,
    /// Also lowered for code generation.
    Codegen,
}

/// The passes that clean up after any other, and after each other.
const SIMPLIFY: &[Pass] =
    &[Pass::Combine, Pass::Sroa, Pass::Mem2Reg, Pass::CopyPropagation, Pass::SimplifyCfg, Pass::Dce];

/// Those, and the ones that pay once ownership is gone and the array primitives are inlined.
const REFINE: &[Pass] = &[
    Pass::Combine,
    Pass::Scalarize,
    Pass::Sroa,
    Pass::Mem2Reg,
    Pass::SimplifyCfg,
    Pass::Cse,
    Pass::RedundantLoads,
    Pass::ReferenceCounts,
    Pass::Ranges,
    Pass::DeadStores,
    Pass::Dce,
];

/// The last stage, which starts when no more is inlined. Each group is refined after, if it changed anything.
const FINISH: &[&[Pass]] = &[
    &[Pass::LoopEntries],
    &[Pass::Licm, Pass::Rotate],
    &[Pass::Reciprocals, Pass::Licm],
    &[Pass::Unswitch],
    &[Pass::Licm, Pass::ArrayChecks],
    &[Pass::Unroll],
    &[Pass::Unroll],
    &[Pass::Unroll],
    &[Pass::Licm, Pass::Peel],
    &[Pass::Licm, Pass::Version],
    // In a loop without checks, more is sure to be reached: the rows of a nested array, for one.
    &[Pass::Licm, Pass::ArrayChecks],
    &[Pass::FactorSums],
    &[Pass::Vectorize, Pass::Offsets, Pass::InlineArrayChecks, Pass::Fuse],
];

/// A fixed point is nearly always reached well before this many rounds. The limit keeps the cost linear if not.
const ROUNDS: usize = 10;

/// Smaller functions are inlined anyway, so their signatures do not matter.
const SIGNATURE_SIZE: usize = 40;

/// Specializes and links all that the entry points reach.
pub(super) fn specialize_program(context: &mut Context<'_>) {
    let roots = specialize::entry_points(context.module, context.types);
    let mut specializer = std::mem::take(&mut context.specializer);
    specializer.run(context.program(), &roots);
    context.specializer = specializer;
}

pub(super) fn enforce_exclusivity(context: &mut Context<'_>) {
    if mandatory::enforce_exclusivity(context.program()) {
        specialize_program(context);
    }
}

pub(super) fn check_exclusivity(editor: &mut Editor<'_>) -> bool {
    mandatory::check_exclusivity(editor.module, editor.types, editor.sources, editor.diagnostics, editor.body);
    false
}

impl Context<'_> {
    /// Compiles a whole program.
    pub(crate) fn run_pipeline(&mut self, optimize: bool, goal: Goal) {
        (self.optimize, self.keeps_barriers) = (optimize, true);
        self.prepare_program();
        self.run_stages(specialize::keep_only_reachable);
        if goal == Goal::Codegen {
            if !optimize {
                self.run(Pass::EliminateOwnership);
            }
            self.run(Pass::LoadableAddress);
        }
    }

    /// Optimizes a whole program. A dump of swiftc's, or SIL with no entry point, keeps all that other code may use.
    pub(crate) fn optimize_module(&mut self) {
        let has_entry = !specialize::entry_points(self.module, self.types).is_empty();
        if has_entry && !self.module.text.is_dump {
            return self.run_pipeline(true, Goal::Canonical);
        }
        self.optimize = true;
        // A dump's derivatives may need the library that it was compiled with, so they stay as they are.
        let differentiates = self.keeps_barriers && !self.module.text.is_dump;
        self.run(Pass::Diagnostics);
        if differentiates {
            self.run(Pass::Differentiation);
            self.keeps_barriers = false;
        }
        self.run(Pass::GenericSpecializer);
        self.run(Pass::Devirtualizer);
        self.run_stages(specialize::eliminate_dead_functions);
    }

    /// After each stage, `prune` drops the functions that are no longer needed.
    fn run_stages(&mut self, prune: fn(&mut Module, &Types)) {
        if self.has_failed() {
            return;
        }
        self.optimize_functions();
        prune(self.module, self.types);
        // Differentiation needs ownership.
        if self.optimize && !self.keeps_barriers {
            self.run(Pass::EliminateOwnership);
            self.optimize_functions();
            prune(self.module, self.types);
            self.module.function_ids().into_iter().for_each(|function| self.finish(function));
            prune(self.module, self.types);
        }
    }

    /// Specializes and differentiates all that the entry points reach.
    fn prepare_program(&mut self) {
        // Canonical SIL has its checks already, and optimized code may pass memory in ways that would seem to conflict.
        let needs_exclusivity = self.module.stage == Stage::Raw;
        self.run(Pass::Diagnostics);
        self.run(Pass::SpecializeProgram);
        self.run(Pass::DifferentiateProgram);
        self.run(Pass::SpecializeProgram);
        if needs_exclusivity {
            self.run(Pass::DynamicExclusivity);
        }
        self.keeps_barriers = false;
        if !self.has_failed() {
            std::mem::take(&mut self.specializer).finish(self.module, self.types);
        }
    }

    /// One stage of optimization.
    fn optimize_functions(&mut self) {
        self.optimized.clear();
        if self.optimize {
            self.run(Pass::Globals);
        }
        for &function in self.fresh_call_graph().components().iter().flatten() {
            self.optimize_function(function);
        }
    }

    /// At `-Onone` this only inlines what must be, and cleans up after it.
    fn optimize_function(&mut self, function: FuncId) {
        if self.has_failed() || !self.optimized.insert(function) {
            return;
        }
        let analyses = &mut Analyses::default();
        let inline = if self.optimize { Pass::Inline } else { Pass::MandatoryInlining };
        let mut changed = true;
        for _ in 0..ROUNDS {
            // Simplifying may turn the call of a closure into a direct call.
            changed |= self.step(function, inline, analyses).is_some();
            if !changed && self.optimize {
                changed = self.extend(function, Pass::ClosureSpecialize, analyses);
            }
            if !std::mem::take(&mut changed) {
                break;
            }
            let has_ownership = self.module[function].body().is_some_and(|body| body.has_ownership);
            self.repeat(function, if self.optimize && !has_ownership { REFINE } else { SIMPLIFY }, analyses);
        }
        if self.optimize {
            if self.module[function].body().is_some_and(|body| body.has_ownership && body.size() > SIGNATURE_SIZE) {
                self.extend(function, Pass::FunctionSignatures, analyses);
            }
            self.summarize(function);
        }
    }

    /// Optimizes a function's loops, once nothing will inline it any more.
    fn finish(&mut self, function: FuncId) {
        let analyses = &mut Analyses::default();
        for group in FINISH {
            if group.iter().filter(|&&pass| self.step(function, pass, analyses).is_some()).count() > 0 {
                self.repeat(function, REFINE, analyses);
            }
        }
        self.step(function, Pass::Schedule, analyses);
    }

    /// Runs a pass that may add functions, and optimizes those.
    fn extend(&mut self, function: FuncId, pass: Pass, analyses: &mut Analyses) -> bool {
        let added = self.step(function, pass, analyses);
        added.iter().flatten().for_each(|&function| self.optimize_function(function));
        added.is_some()
    }

    fn summarize(&mut self, function: FuncId) {
        if let Some(summary) = self.edit(function, |it| Summary::of_function(&it.aliases(), function, it.body)) {
            self.facts.summaries.record(function, summary);
        }
    }

    /// Promotes memory to values, folds what it can, and removes what is dead. Says whether that changed anything.
    pub(crate) fn simplify(&mut self, function: FuncId) -> bool {
        self.repeat(function, SIMPLIFY, &mut Analyses::default())
    }

    /// Runs passes in turn until none has anything left to do.
    fn repeat(&mut self, function: FuncId, passes: &[Pass], analyses: &mut Analyses) -> bool {
        let (mut changed, mut idle) = (false, 0);
        for &pass in passes.iter().cycle().take(ROUNDS * passes.len()) {
            idle = if self.step(function, pass, analyses).is_some() { 0 } else { idle + 1 };
            changed |= idle == 0;
            if idle == passes.len() {
                break;
            }
        }
        changed
    }
}
