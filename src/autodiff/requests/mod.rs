//! Finds what asks for a derivative, and answers it: witnesses, and the instructions that make `@differentiable` values.

pub(crate) mod bundles;
mod lookups;
pub(crate) mod pushes;
mod resolve;
mod witnesses;

use rustc_hash::FxHashSet;

use self::bundles::is_unresolved;
use self::lookups::Lookup;
use self::resolve::{KINDS, Resolution};
use super::context::{Context, Environment};
use super::errors::{Failure, Loss};
use crate::base::{OrderedMap, OrderedSet, Span, limits};
use crate::sil::{FuncId, InstId, Module, WitnessId};
use crate::types::{DerivativeKind, Differentiability};

/// Fills in each witness and each `@differentiable` value that lacks derivatives, or reports why it cannot.
pub(crate) fn differentiate(environment: Environment<'_>, module: &mut Module) {
    let is_whole_program = environment.options.is_whole_program;
    let originals: OrderedSet<_> = module.function_ids().into_iter().collect();
    let lookups = if is_whole_program { Vec::new() } else { find_lookups(environment, module) };
    lookups.iter().for_each(|lookup| lookup.add_witness(module));
    let mut run = Run {
        context: Context::new(environment, module),
        looked_up: lookups.iter().map(|lookup| (lookup.function, lookup.bundle)).collect(),
        pending: originals.iter().rev().map(|&function| (function, 0)).collect(),
        originals,
        resolutions: OrderedMap::default(),
        reported: FxHashSet::default(),
        couriers: FxHashSet::default(),
    };
    run.context.note_witnesses();
    if is_whole_program {
        run.couriers = run.context.expose_pushes();
    }
    let filled = run.answer_witnesses();
    run.pending.splice(..0, filled.iter().map(|it| (it.2, 0)));
    while let Some((function, inlined)) = run.pending.pop() {
        run.answer_instructions(function, inlined);
    }
    // Only now, so that all copies are made from functions as they were written.
    let Run { mut context, resolutions, originals, .. } = run;
    resolutions.values().flatten().for_each(|resolution| context.complete(resolution));
    context.mark_all_closures();
    for lookup in lookups {
        module.edit_body(lookup.function, |_, body| lookup.complete(environment.types, body));
    }
    for (id, kind, derivative) in filled {
        let witness = &mut module.differentiability_witnesses[id];
        *(if kind == DerivativeKind::Jvp { &mut witness.jvp } else { &mut witness.vjp }) = Some(derivative);
    }
    // A whole program drops what it does not need anyway.
    if !is_whole_program {
        let named = module.differentiability_witnesses.values().flat_map(|it| [Some(it.original), it.jvp, it.vjp]);
        let kept =
            environment.optimizer.reachable(module, &originals.into_iter().chain(named.flatten()).collect::<Vec<_>>());
        module.function_ids().into_iter().filter(|it| !kept.contains(it)).for_each(|it| module.remove_function(it));
    }
}

fn find_lookups(environment: Environment<'_>, module: &Module) -> Vec<Lookup> {
    let bodies = module.functions().filter_map(|(id, function)| Some((id, function.body()?)));
    let lookups = bodies.flat_map(|(id, body)| {
        let bundles = body.all_insts().filter(|&inst| is_unresolved(body, inst));
        bundles.filter_map(move |bundle| Lookup::find(environment.types, id, body, bundle))
    });
    lookups.collect()
}

struct Run<'a> {
    context: Context<'a>,
    /// The functions that were there before.
    originals: OrderedSet<FuncId>,
    looked_up: FxHashSet<(FuncId, InstId)>,
    /// A stack of functions to answer, each with how many levels of callees have been inlined into it.
    pending: Vec<(FuncId, usize)>,
    resolutions: OrderedMap<FuncId, Vec<Resolution>>,
    /// The operations at fault so far, so that each is reported once however many derivatives reach it.
    reported: FxHashSet<Span>,
    /// The functions that were inlined for the sake of a push, and may have no callers left.
    couriers: FxHashSet<FuncId>,
}

impl Run<'_> {
    fn report(&mut self, failure: &Failure, request: Span) {
        let Environment { types, sources, diagnostics, .. } = self.context.environment;
        let spans = || std::iter::once(&failure.span).chain(&failure.calls).copied();
        if self.reported.insert(spans().find(|&span| sources.is_user_code(span)).unwrap_or(request)) {
            diagnostics.report(failure.diagnostic(types, request, |span| sources.is_user_code(span)));
        }
    }

    /// The derivatives for the witnesses, which are filled in last so that this run does not take them as registered.
    fn answer_witnesses(&mut self) -> Vec<(WitnessId, DerivativeKind, FuncId)> {
        let mut filled = Vec::new();
        for (id, witness) in self.context.module.differentiability_witnesses.clone() {
            let has = |kind| if kind == DerivativeKind::Jvp { witness.jvp.is_some() } else { witness.vjp.is_some() };
            let is_whole_program = self.context.environment.options.is_whole_program;
            if !witness.is_definition
                || witness.kind == Differentiability::Linear
                || (is_whole_program && KINDS.into_iter().any(has))
            {
                continue;
            }
            let checked =
                self.context.witness_entry(id).and_then(|(entry, config)| self.context.check(entry, &config).map(drop));
            match checked {
                Err(failure) if failure.loss != Loss::Unresolved => self.report(&failure, witness.span),
                _ if is_whole_program => {}
                _ => filled.extend(
                    KINDS
                        .into_iter()
                        .filter(|&kind| !has(kind))
                        .filter_map(|kind| Some((id, kind, self.context.witness_derivative(id, kind)?))),
                ),
            }
        }
        filled
    }

    /// What cannot be decided before specialization is left for the run on the whole program.
    fn answer_instructions(&mut self, function: FuncId, inlined: usize) {
        let Some(body) = self.context.module[function].body().filter(|_| !self.resolutions.contains_key(&function))
        else {
            return;
        };
        let (is_generic, is_original) = (!body.signature.is_empty(), self.originals.contains(&function));
        let is_whole_program = self.context.environment.options.is_whole_program;
        let is_due = |&inst: &InstId| {
            is_unresolved(body, inst)
                && !self.looked_up.contains(&(function, inst))
                && !(is_generic && (is_whole_program || !is_original))
        };
        let requests: Vec<_> = body.all_insts().filter(is_due).map(|inst| (inst, body.span(inst))).collect();
        let mut reached: Vec<_> = body.all_insts().filter_map(|inst| body.function_imm(inst)).collect();
        let (mut resolved, mut opaque) = (Vec::new(), None);
        for (request, span) in requests {
            match self.context.resolve(function, request) {
                Ok(resolution) => resolved.push(resolution),
                Err(failure) if failure.loss == Loss::OpaqueFunction && self.context.takes_closures(function) => {
                    opaque = Some((failure, span))
                }
                Err(failure) if !is_generic && (is_whole_program || failure.loss != Loss::Unresolved) => {
                    self.report(&failure, span)
                }
                Err(_) => {}
            }
        }
        reached.extend(resolved.iter().flat_map(Resolution::derivatives));
        reached.retain(|it| !self.originals.contains(it));
        self.pending.splice(..0, reached.into_iter().map(|it| (it, 0)));
        self.resolutions.insert(function, resolved);
        if let Some((failure, span)) = opaque.filter(|_| is_whole_program)
            && (inlined == limits::DERIVATIVE_ORDER || !self.inline_into_callers(function, inlined + 1))
        {
            self.report(&failure, span);
        }
    }

    /// For a function that needs to see into a closure that it is passed, as a Hessian does: its callers may know the
    /// closure. Returns whether that leaves the function unused.
    fn inline_into_callers(&mut self, function: FuncId, inlined: usize) -> bool {
        let (module, optimizer) = (&mut *self.context.module, self.context.environment.optimizer);
        let refers = |module: &Module, caller: FuncId| {
            let body = module[caller].body().filter(|body| body.signature.is_empty());
            body.is_some_and(|body| body.all_insts().any(|inst| body.function_imm(inst) == Some(function)))
        };
        let callers: Vec<_> = self.originals.iter().copied().filter(|&caller| refers(module, caller)).collect();
        for &caller in callers.iter().filter(|&&caller| caller != function) {
            let Some(body) = module[caller].body() else { continue };
            let calls: Vec<_> = body
                .all_insts()
                .filter(|&it| body.op(it).is_call() && body.direct_callee(it) == Some(function))
                .collect();
            optimizer.inline(module, caller, &calls);
            optimizer.simplify(module, caller);
            self.resolutions.shift_remove(&caller);
            self.pending.push((caller, inlined));
        }
        (!callers.is_empty() || self.couriers.contains(&function))
            && !callers.into_iter().any(|caller| refers(module, caller))
    }
}
