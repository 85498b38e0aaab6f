//! Fills in differentiability witnesses and differentiable function values, by lending `autodiff` the other passes.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::specialize::{deallocators, reachable_functions};
use super::{Context, Pass, mandatory};
use crate::autodiff::{self, Environment, Optimizer, Options};
use crate::base::OrderedSet;
use crate::sil::{Body, FuncId, InstId, Module, Op};

/// `-differentiation`, on a module that other code may use.
pub(super) fn run(context: &mut Context<'_>) {
    // Derivatives are made from initialized memory and plain stores, as in swiftc.
    let is_raw = |op| matches!(op, Op::MarkUninitialized | Op::Assign | Op::AssignByWrapper | Op::AllocBox);
    let has_raw = |body: &Body| body.all_insts().any(|inst| is_raw(body.op(inst)));
    if context.module.functions().filter_map(|(_, function)| function.body()).any(has_raw) {
        context.run(Pass::Diagnostics);
    }
    if !context.has_failed() {
        differentiate(context, false);
    }
}

/// On a whole program, which is already specialized.
pub(super) fn run_on_program(context: &mut Context<'_>) {
    differentiate(context, true);
}

fn differentiate(context: &mut Context<'_>, is_whole_program: bool) {
    let Context { types, sources, diagnostics, library, .. } = *context;
    let options = Options { is_whole_program };
    let explanation = context.explanation;
    let kept_barriers = std::mem::replace(&mut context.keeps_barriers, true);
    let mut module = std::mem::take(context.module);
    let optimizer = &Lender { context: RefCell::new(context), is_whole_program };
    autodiff::differentiate(
        Environment { types, sources, diagnostics, library, optimizer, options, explanation },
        &mut module,
    );
    (*context.module, context.keeps_barriers) = (module, kept_barriers);
}

struct Lender<'c, 'a> {
    context: RefCell<&'c mut Context<'a>>,
    is_whole_program: bool,
}

impl<'a> Lender<'_, 'a> {
    /// Gives the module back to the pass manager for a while.
    fn with<T>(&self, module: &mut Module, run: impl FnOnce(&mut Context<'a>) -> T) -> T {
        let context = &mut **self.context.borrow_mut();
        std::mem::swap(context.module, module);
        let result = run(context);
        std::mem::swap(context.module, module);
        result
    }
}

impl Optimizer for Lender<'_, '_> {
    fn link(&self, module: &mut Module, function: FuncId) {
        let Context { types, library, diagnostics, .. } = **self.context.borrow();
        mandatory::link(module, types, library, diagnostics, function);
    }

    fn specialize(&self, module: &mut Module, function: FuncId) {
        self.with(module, |context| {
            let mut specializer = std::mem::take(&mut context.specializer);
            let is_concrete = context.module[function].body().is_some_and(|body| body.signature.is_empty());
            if self.is_whole_program && is_concrete {
                specializer.run(context.program(), &[function]);
            } else {
                specializer.devirtualize(context.program(), function);
            }
            context.specializer = specializer;
        });
    }

    fn inline(&self, module: &mut Module, function: FuncId, calls: &[InstId]) -> bool {
        let calls: FxHashSet<_> = calls.iter().collect();
        self.with(module, |context| context.inline_where(function, |_, _, call, _| calls.contains(&call)))
    }

    fn simplify(&self, module: &mut Module, function: FuncId) {
        self.with(module, |context| context.simplify(function));
    }

    fn specialize_closures(&self, module: &mut Module, function: FuncId) -> bool {
        self.with(module, |context| context.run_on(function, Pass::ClosureSpecialize))
    }

    fn reachable(&self, module: &Module, roots: &[FuncId]) -> OrderedSet<FuncId> {
        reachable_functions(module, self.context.borrow().types, roots)
    }

    fn deallocators(&self, module: &Module, root: FuncId) -> Vec<FuncId> {
        let all: FxHashSet<_> = deallocators(module, self.context.borrow().types).into_values().collect();
        self.reachable(module, &[root]).into_iter().filter(|function| all.contains(function)).collect()
    }
}
