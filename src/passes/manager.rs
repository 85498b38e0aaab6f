//! Runs passes, keeps their analyses, and tells an observer of each run.
//!
//! Invariant: a function pass sees each callee before its callers, but within a cycle of calls.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::edit::{Analyses, Editor, Facts};
use super::registry::{Analysis, Run};
use super::specialize::{Program, Specializer};
use super::{Pass, closure, inline};
use crate::analysis::CallGraph;
use crate::base::{Diagnostics, SourceMap};
use crate::sil::{Body, FuncId, InstId, Library, Module, Stage};
use crate::types::Types;

/// Watches and steers the runs of passes. The function is `None` for a pass over the whole module. Runs nest.
pub(crate) trait Observer {
    /// Called before each run. If it gives false, the run is skipped.
    fn should_run(&mut self, pass: Pass, function: Option<FuncId>, module: &Module) -> bool;

    /// If it gives false, no more passes run.
    fn after(&mut self, pass: Pass, function: Option<FuncId>, module: &Module, changed: bool) -> bool;
}

/// All that passes work with.
pub(crate) struct Context<'a> {
    pub(crate) module: &'a mut Module,
    pub(crate) types: &'a Types,
    pub(crate) library: &'a dyn Library,
    pub(crate) sources: &'a SourceMap,
    pub(crate) diagnostics: &'a Diagnostics,
    /// `-O`.
    pub(crate) optimize: bool,
    /// Differentiation is still to come, so no pass may look through a barrier.
    pub(crate) keeps_barriers: bool,
    /// Kept between its runs, as differentiation adds code.
    pub(crate) specializer: Specializer,
    /// Where differentiation records its decisions, if they are wanted.
    pub(crate) explanation: Option<&'a std::cell::RefCell<crate::autodiff::Explanation>>,
    pub(super) facts: Facts,
    pub(super) closures: closure::Specializations,
    /// The functions that the current stage of the pipeline is done with.
    pub(super) optimized: FxHashSet<FuncId>,
    observer: &'a mut dyn Observer,
    is_stopped: bool,
}

impl<'a> Context<'a> {
    pub(crate) fn new(
        module: &'a mut Module,
        types: &'a Types,
        library: &'a dyn Library,
        sources: &'a SourceMap,
        diagnostics: &'a Diagnostics,
        observer: &'a mut dyn Observer,
    ) -> Self {
        let mut witnesses = module.differentiability_witnesses.values();
        let keeps_barriers =
            module.stage == Stage::Raw || witnesses.any(|it| it.is_definition && it.jvp.is_none() && it.vjp.is_none());
        let (specializer, facts, closures, optimized, optimize, is_stopped) = Default::default();
        Self {
            module,
            types,
            library,
            sources,
            diagnostics,
            optimize,
            keeps_barriers,
            specializer,
            explanation: None,
            facts,
            closures,
            optimized,
            observer,
            is_stopped,
        }
    }

    pub(crate) fn program(&mut self) -> Program<'_> {
        Program {
            module: self.module,
            types: self.types,
            library: self.library,
            sources: self.sources,
            diagnostics: self.diagnostics,
        }
    }

    /// Whether an error, or the observer, has ended the work.
    pub(crate) fn has_failed(&self) -> bool {
        self.is_stopped || self.diagnostics.has_errors()
    }

    /// Runs a pass on the whole module.
    pub(crate) fn run(&mut self, pass: Pass) {
        if self.has_failed() {
            return;
        }
        if let Run::Module(run) = pass.run() {
            self.observed(pass, None, |context| {
                run(context);
                true
            });
        } else {
            for &function in self.fresh_call_graph().components().iter().flatten() {
                self.run_on(function, pass);
            }
        }
        self.facts.calls = None;
    }

    /// Runs a pass on one function, and says whether that changed it.
    pub(crate) fn run_on(&mut self, function: FuncId, pass: Pass) -> bool {
        self.step(function, pass, &mut Analyses::default()).is_some()
    }

    /// Inlines each direct call in a function for which `wants` holds, given the caller's body, the call and the
    /// callee. Barriers stay calls.
    pub(crate) fn inline_where(
        &mut self,
        function: FuncId,
        mut wants: impl FnMut(&Module, &Body, InstId, FuncId) -> bool,
    ) -> bool {
        let inline = |editor: &mut Editor<'_>| {
            inline::inline_where(editor, |editor, call, callee, _| wants(editor.module, editor.body, call, callee))
        };
        self.observed(Pass::MandatoryInlining, Some(function), |context| context.edit(function, inline) == Some(true))
    }

    pub(super) fn fresh_call_graph(&mut self) -> Rc<CallGraph> {
        Rc::clone(self.facts.calls.insert(Rc::new(CallGraph::new(self.module))))
    }

    /// Runs a pass on one function, with that function's analyses. Gives the functions that it added, or `None` if it
    /// changed nothing.
    pub(super) fn step(&mut self, function: FuncId, pass: Pass, analyses: &mut Analyses) -> Option<Vec<FuncId>> {
        self.module[function].body()?;
        if pass.needs().contains(&Analysis::CallGraph) && self.facts.calls.is_none() {
            self.fresh_call_graph();
        }
        let mut added = Vec::new();
        let changed = self.observed(pass, Some(function), |context| match pass.run() {
            Run::Function(run) => context.edit_with(function, analyses, run) == Some(true),
            Run::Extending(run) => {
                *analyses = Analyses::default();
                run(context, function).map(|functions| added = functions).is_some()
            }
            Run::Module(_) => false,
        });
        for analysis in pass.invalidates().iter().filter(|_| changed) {
            match analysis {
                Analysis::CallGraph => self.facts.calls = None,
                Analysis::Dominators => analyses.dominators = None,
                Analysis::Loops => analyses.loops = None,
            }
        }
        changed.then_some(added)
    }

    fn observed(&mut self, pass: Pass, function: Option<FuncId>, run: impl FnOnce(&mut Self) -> bool) -> bool {
        if self.is_stopped || !self.observer.should_run(pass, function, self.module) {
            return false;
        }
        let changed = run(self);
        self.is_stopped |= !self.observer.after(pass, function, self.module, changed);
        changed
    }

    /// Lends a function's body to an editor. `None` if it has no body.
    pub(super) fn edit<T>(&mut self, function: FuncId, edit: impl FnOnce(&mut Editor<'_>) -> T) -> Option<T> {
        self.edit_with(function, &mut Analyses::default(), edit)
    }

    fn edit_with<T>(
        &mut self,
        function: FuncId,
        analyses: &mut Analyses,
        edit: impl FnOnce(&mut Editor<'_>) -> T,
    ) -> Option<T> {
        let Self { types, sources, diagnostics, keeps_barriers, ref facts, .. } = *self;
        self.module.edit_body(function, |module, body| {
            edit(&mut Editor { types, module, sources, diagnostics, facts, keeps_barriers, function, body, analyses })
        })
    }
}
