//! Plans the two halves of each function that one derivative reaches.
//!
//! The primal half is the original that also saves what is needed, and the linear half runs on what it saved. Tapes
//! are only read, so that a linear map can be called many times. In fused mode the primal half does the work of both.

mod define;
mod interface;
pub(crate) mod linear;
mod maps;
mod presize;
pub(crate) mod variant;

use rustc_hash::FxHashMap;

pub(crate) use interface::{Crossing, Interface, LinearArgs};

use self::variant::Variant;
use super::activity::{Activity, CallUse, Key};
use super::context::Context;
use super::custom::{Custom, Source, Split};
use super::errors::{Failure, Loss, Outcome};
use super::flow::Location;
use super::{explain, forward, reverse};
use crate::base::OrderedMap;
use crate::sil::{Body, InstId, Op, Position, ValueId};
use crate::types::{DerivativeKind, IndexSet, SilType, SubsId, TypeId};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    Reverse,
    /// Forward mode for a differential, whose tangents come later.
    Replayed,
    /// Forward mode for tangents that are known from the start. It saves nothing.
    Fused,
}

impl Mode {
    pub(crate) fn kind(self) -> DerivativeKind {
        if self == Self::Reverse { DerivativeKind::Vjp } else { DerivativeKind::Jvp }
    }
}

impl From<DerivativeKind> for Mode {
    fn from(kind: DerivativeKind) -> Self {
        if kind == DerivativeKind::Vjp { Self::Reverse } else { Self::Replayed }
    }
}

/// What the caller lets a callee keep until the linear half runs.
#[derive(Clone, PartialEq, Eq, Hash, Default)]
pub(crate) struct Keeping {
    /// The arguments that cost nothing to have again: those that do not change from call to call, and references
    /// that nothing will mutate.
    pub(crate) stable: IndexSet,
    /// It is called at most once for each call of the derivative.
    pub(crate) is_once: bool,
}

#[derive(Clone)]
pub(crate) enum Callee {
    /// An index into `Derivation::interfaces`.
    Halves(usize),
    Split(Split, Custom),
    Dynamic(Custom),
}

impl Callee {
    /// The arguments that the linear part takes again.
    pub(crate) fn given(&self, interfaces: &[Interface]) -> Vec<usize> {
        match self {
            Self::Halves(id) => interfaces[*id].given.clone(),
            Self::Split(split, _) => split.arguments.iter().flatten().copied().collect(),
            Self::Dynamic(_) => Vec::new(),
        }
    }
}

pub(crate) struct ActiveCall {
    pub(crate) callee: Callee,
    /// A stand-in, within the variant's body, for what the primal half of the callee returns.
    pub(crate) residual: ValueId,
}

pub(crate) struct Plan {
    pub(crate) variant: Variant,
    pub(crate) keeping: Keeping,
    /// By index into the flow's calls.
    pub(crate) calls: OrderedMap<usize, ActiveCall>,
}

enum Saving {
    Reverse(Box<reverse::Saving>),
    Replayed(forward::Steps),
    Fused(forward::Steps),
}

pub(crate) struct Derivation {
    pub(crate) mode: Mode,
    pub(crate) heap: Vec<Location>,
    pub(crate) interfaces: Vec<Interface>,
    activity: Activity,
    ids: FxHashMap<(Key, Keeping), usize>,
    plans: Vec<Option<(Plan, Saving)>>,
}

impl Derivation {
    /// Emits all the halves. The root's interface is the first.
    pub(crate) fn new(context: &mut Context<'_>, mode: Mode, activity: Activity, root: &Key) -> Outcome<Self> {
        let (heap, ids) = (activity.heap.clone(), FxHashMap::default());
        let mut derivation = Self { mode, heap, interfaces: Vec::new(), activity, ids, plans: Vec::new() };
        let count = derivation.activity.functions.get(root).map_or(0, |root| root.flow.args.len());
        derivation.plan(context, root, Keeping { stable: (0..count).collect(), is_once: true })?;
        let plans: Vec<_> = std::mem::take(&mut derivation.plans).into_iter().flatten().collect();
        derivation.gather_tapes(&plans);
        for (id, (plan, _)) in plans.iter().enumerate() {
            derivation.interfaces[id].declare(context, &plan.variant, &derivation.heap);
        }
        for (id, (plan, saving)) in plans.iter().enumerate() {
            derivation.define(context, plan, saving, id);
        }
        Ok(derivation)
    }

    fn plan(&mut self, context: &mut Context<'_>, key: &Key, keeping: Keeping) -> Outcome<usize> {
        if let Some(&id) = self.ids.get(&(key.clone(), keeping.clone())) {
            self.interfaces[id].has_no_residual |= self.plans[id].is_none();
            return Ok(id);
        }
        let span = context.module[key.instance.function].span;
        let active = self.activity.functions.get(key).ok_or_else(|| Failure::new(Loss::UnknownFunction, span))?;
        let (id, variant) = (self.plans.len(), Variant::new(context, active.clone(), self.mode.kind()));
        self.interfaces.push(Interface::new(context, &variant, &keeping, self.mode));
        self.ids.insert((key.clone(), keeping.clone()), id);
        self.plans.push(None);
        let mut plan = Plan { variant, keeping, calls: OrderedMap::default() };
        self.plan_calls(context, &mut plan)?;
        let saving = match self.mode {
            Mode::Reverse => {
                Saving::Reverse(Box::new(reverse::Saving::new(context, &mut plan, &mut self.interfaces, id)))
            }
            Mode::Replayed => {
                let steps = forward::Steps::new(&plan);
                self.interfaces[id].tapes = steps.record_types(context.types, &plan.variant);
                Saving::Replayed(steps)
            }
            Mode::Fused => Saving::Fused(forward::Steps::new(&plan)),
        };
        if let Some(explanation) = context.environment.explanation {
            let mut facts = explain::activity(&plan.variant.active);
            if let Saving::Reverse(saving) = &saving {
                facts.extend(saving.explain(context.types, &plan.variant));
            }
            explanation.borrow_mut().push(facts);
        }
        self.plans[id] = Some((plan, saving));
        Ok(id)
    }

    fn plan_calls(&mut self, context: &mut Context<'_>, plan: &mut Plan) -> Outcome<()> {
        let active = plan.variant.active.clone();
        let (signature, kind) = (plan.variant.body.signature, self.mode.kind());
        for (index, (call, usage)) in active.flow.calls.iter().zip(&active.calls).enumerate() {
            let span = plan.variant.body.span(call.inst);
            let from_here = |mut failure: Failure| {
                failure.calls.push(span);
                failure
            };
            let (callee, residual) = match usage {
                CallUse::Inactive | CallUse::Lost(_) => continue,
                CallUse::Body(key) => {
                    let keeping = reverse::keeping_for(context, plan, call.inst, kind);
                    let id = self.plan(context, key, keeping).map_err(from_here)?;
                    (Callee::Halves(id), self.interfaces[id].residual)
                }
                CallUse::Custom(custom @ Custom { source: Source::Witness(witness, subs), .. }) => {
                    let split = context.split(*witness, *subs, signature, kind).map_err(from_here)?;
                    (Callee::Split(split.clone(), custom.clone()), split.residual)
                }
                CallUse::Custom(custom) => {
                    let map = dynamic_map_type(context, &plan.variant.body, call.inst, custom, kind);
                    (Callee::Dynamic(custom.clone()), map.ok_or_else(|| Failure::new(Loss::UnknownFunction, span))?)
                }
            };
            let body = &mut plan.variant.body;
            let stand_in =
                body.insert(after_call(body, call.inst), Op::Builtin, &[], &[], &[SilType::object(residual)], span);
            plan.calls.insert(index, ActiveCall { callee, residual: body.result(stand_in) });
        }
        Ok(())
    }

    fn gather_tapes(&mut self, plans: &[(Plan, Saving)]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, (plan, _)) in plans.iter().enumerate().rev() {
                for call in plan.calls.values() {
                    let Callee::Halves(callee) = call.callee else { continue };
                    for tape in self.interfaces[callee].tapes.clone() {
                        changed |= self.interfaces[id].tapes.insert(tape);
                    }
                }
            }
        }
    }
}

/// Where a call has returned normally.
pub(crate) fn after_call(body: &Body, call: InstId) -> Position {
    match body.successors(body.block_of(call)).next().filter(|_| body.op(call) == Op::TryApply) {
        Some(normal) => body.start_of(normal),
        None => body.after(call),
    }
}

fn dynamic_map_type(
    context: &Context<'_>,
    body: &Body,
    call: InstId,
    custom: &Custom,
    kind: DerivativeKind,
) -> Option<TypeId> {
    let types = context.types;
    let original = match custom.source {
        Source::Value(function, _) => body.ty(function).ty,
        _ => types.sil_function(body.callee_type(types, call)?.clone()),
    };
    let derivative = types.derivative_type(original, &custom.config, kind, body.signature)?;
    Some(types.callee_type(derivative, SubsId::EMPTY)?.results.last()?.ty)
}
