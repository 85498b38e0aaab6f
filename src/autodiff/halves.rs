//! Plans and emits the two halves of each function that one derivative reaches.
//!
//! A primal half has the original's parameters and then each tape `inout`; it has the original's results and then a
//! residual. A linear half takes that residual, the arguments that it is given again, its tangents, and each tape with
//! a cursor. Tapes are only read, so that a linear map can be called many times.

use rustc_hash::FxHashMap;

use super::activity::{Activity, CallUse, Key};
use super::context::Context;
use super::custom::{Custom, Source, Split};
use super::emit::Emitter;
use super::errors::{Failure, Loss, Outcome};
use super::flow::Location;
use super::variant::{Crossing, Variant};
use super::{FAST_MATH, forward, reverse};
use crate::base::{OrderedMap, OrderedSet, Symbol};
use crate::sil::{Body, FuncId, InstId, Op, Ownership, Position, Use, ValueId};
use crate::types::{DerivativeKind, IndexSet, ParamConvention, SilFunctionType, SilParam, SilType, SubsId, TypeId};

/// What the caller lets a callee keep until the linear half runs.
#[derive(Clone, PartialEq, Eq, Hash, Default)]
pub(super) struct Keeping {
    /// The arguments that cost nothing to have again: those that do not change from call to call, and references
    /// that nothing will mutate.
    pub(super) stable: IndexSet,
    /// It is called at most once for each call of the derivative.
    pub(super) is_once: bool,
}

/// What callers need to know of a pair of halves.
#[derive(Clone)]
pub(super) struct Interface {
    pub(super) residual: TypeId,
    /// The arguments that the linear half takes again.
    pub(super) given: Vec<usize>,
    pub(super) crossings: Vec<Crossing>,
    /// The types of the records on its tapes, and on those of its callees.
    pub(super) tapes: OrderedSet<TypeId>,
    /// The linear half is told whether the primal half threw.
    pub(super) takes_outcome: bool,
    /// It is recursive or it throws, so it saves all on tapes.
    pub(super) has_no_residual: bool,
    pub(super) functions: Option<[FuncId; 2]>,
}

#[derive(Clone)]
pub(super) enum Callee {
    /// An index into `Derivation::interfaces`.
    Halves(usize),
    Split(Split, Custom),
    Dynamic(Custom),
}

impl Callee {
    /// The arguments that the linear part takes again.
    pub(super) fn given(&self, interfaces: &[Interface]) -> Vec<usize> {
        match self {
            Self::Halves(id) => interfaces[*id].given.clone(),
            Self::Split(split, _) => split.arguments.iter().flatten().copied().collect(),
            Self::Dynamic(_) => Vec::new(),
        }
    }
}

pub(super) struct ActiveCall {
    pub(super) callee: Callee,
    /// A stand-in, within the variant's body, for what the primal half of the callee returns.
    pub(super) residual: ValueId,
}

pub(super) struct Plan {
    pub(super) variant: Variant,
    pub(super) keeping: Keeping,
    /// By index into the flow's calls.
    pub(super) calls: OrderedMap<usize, ActiveCall>,
}

enum Saving {
    Reverse(Box<reverse::Saving>),
    Forward(forward::Saving),
}

pub(super) struct Derivation {
    pub(super) kind: DerivativeKind,
    pub(super) heap: Vec<Location>,
    pub(super) interfaces: Vec<Interface>,
    activity: Activity,
    ids: FxHashMap<(Key, Keeping), usize>,
    plans: Vec<Option<(Plan, Saving)>>,
}

/// The arguments of a linear half, by what they are.
pub(super) struct LinearArgs {
    pub(super) residual: ValueId,
    pub(super) given: Vec<ValueId>,
    pub(super) threw: Option<ValueId>,
    /// For each crossing: an address, a float that comes in, or nothing.
    pub(super) crossings: Vec<Option<ValueId>>,
    /// For each type of record, the tape and the address of its cursor.
    pub(super) tapes: FxHashMap<TypeId, [ValueId; 2]>,
    pub(super) heap: FxHashMap<Location, [ValueId; 2]>,
}

impl Crossing {
    /// Whether a tangent goes into the linear half here.
    pub(super) fn enters(self, kind: DerivativeKind) -> bool {
        if kind == DerivativeKind::Vjp { self.port.is_output } else { self.port.is_input }
    }

    pub(super) fn exits(self, kind: DerivativeKind) -> bool {
        self.enters(super::custom::opposite(kind))
    }
}

impl Derivation {
    /// Emits all the halves. The root's interface is the first.
    pub(super) fn new(
        context: &mut Context<'_>,
        kind: DerivativeKind,
        activity: Activity,
        root: &Key,
    ) -> Outcome<Self> {
        let (heap, ids) = (activity.heap.clone(), FxHashMap::default());
        let mut derivation = Self { kind, heap, interfaces: Vec::new(), activity, ids, plans: Vec::new() };
        let count = derivation.activity.functions.get(root).map_or(0, |root| root.flow.args.len());
        derivation.plan(context, root, Keeping { stable: (0..count).collect(), is_once: true })?;
        let plans: Vec<_> = std::mem::take(&mut derivation.plans).into_iter().flatten().collect();
        derivation.gather_tapes(&plans);
        for (id, (plan, _)) in plans.iter().enumerate() {
            derivation.interfaces[id].functions = Some(derivation.declare(context, plan, id));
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
        let (id, variant) = (self.plans.len(), Variant::new(context, active.clone()));
        let body = &variant.body;
        let throws = context
            .types
            .as_sil_function(context.module[variant.active.flow.function].ty)
            .is_some_and(|it| it.error.is_some());
        let can_be_given = |&index: &usize| {
            let arg = body.args(body.entry())[index];
            let is_borrowed =
                body.arg_ownership(arg) == Ownership::Guaranteed || body.is_trivial(context.types, body.ty(arg));
            self.kind == DerivativeKind::Vjp && is_borrowed && !body.ty(arg).is_address
        };
        self.interfaces.push(Interface {
            residual: TypeId::VOID,
            given: keeping.stable.iter().filter(can_be_given).collect(),
            crossings: variant.crossings(context),
            tapes: OrderedSet::default(),
            takes_outcome: throws && self.kind == DerivativeKind::Vjp,
            has_no_residual: throws,
            functions: None,
        });
        self.ids.insert((key.clone(), keeping.clone()), id);
        self.plans.push(None);
        let mut plan = Plan { variant, keeping, calls: OrderedMap::default() };
        self.plan_calls(context, &mut plan)?;
        let saving = match self.kind {
            DerivativeKind::Vjp => {
                Saving::Reverse(Box::new(reverse::Saving::new(context, &mut plan, &mut self.interfaces, id)))
            }
            DerivativeKind::Jvp => Saving::Forward(forward::Saving::new(context, &plan, &mut self.interfaces[id])),
        };
        if let Some(explanation) = context.environment.explanation {
            let mut facts = super::explain::activity(&plan.variant.active);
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
        let signature = plan.variant.body.signature;
        for (index, (call, usage)) in active.flow.calls.iter().zip(&active.calls).enumerate() {
            let span = plan.variant.body.span(call.inst);
            let from_here = |mut failure: Failure| {
                failure.calls.push(span);
                failure
            };
            let (callee, residual) = match usage {
                CallUse::Inactive | CallUse::Lost(_) => continue,
                CallUse::Body(key) => {
                    let keeping = reverse::keeping_for(context, plan, call.inst, self.kind);
                    let id = self.plan(context, key, keeping).map_err(from_here)?;
                    (Callee::Halves(id), self.interfaces[id].residual)
                }
                CallUse::Custom(custom @ Custom { source: Source::Witness(witness, subs), .. }) => {
                    let split = context.split(*witness, *subs, signature, self.kind).map_err(from_here)?;
                    (Callee::Split(split.clone(), custom.clone()), split.residual)
                }
                CallUse::Custom(custom) => {
                    let map = dynamic_map_type(context, &plan.variant.body, call.inst, custom, self.kind);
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

    fn declare(&self, context: &mut Context<'_>, plan: &Plan, id: usize) -> [FuncId; 2] {
        let (types, interface, body) = (context.types, &self.interfaces[id], &plan.variant.body);
        let (original, signature) = (&context.module[plan.variant.active.flow.function], body.signature);
        let (name, span) = (original.name.as_str().replace("_prepared", "").replace("_entry", ""), original.span);
        let is_fast_math = original.has_semantics(FAST_MATH);
        let mut primal = types
            .as_sil_function(original.ty)
            .cloned()
            .unwrap_or_else(|| SilFunctionType::thin(Vec::new(), Vec::new()));
        let inout = |ty| SilParam::new(ty, ParamConvention::Inout);
        let borrowed = |ty| types.guaranteed_param(ty, signature);
        primal.params.extend(interface.tapes.iter().map(|&record| inout(types.array(record))));
        primal.results.push(types.owned_result(interface.residual, signature));
        let mut linear =
            SilFunctionType { signature, ..SilFunctionType::thin(vec![borrowed(interface.residual)], Vec::new()) };
        linear.params.extend(interface.given.iter().map(|&index| borrowed(body.ty(body.args(body.entry())[index]).ty)));
        linear.params.extend(interface.takes_outcome.then(|| borrowed(TypeId::INT1)));
        for crossing in &interface.crossings {
            let ty = context.shapes.leaf_type(crossing.leaf, signature);
            if crossing.leaf.is_float() {
                linear.params.extend(crossing.enters(self.kind).then(|| borrowed(ty)));
                linear.results.extend(crossing.exits(self.kind).then(|| types.owned_result(ty, signature)));
            } else {
                linear.params.push(inout(ty));
            }
        }
        linear
            .params
            .extend(interface.tapes.iter().flat_map(|&record| [borrowed(types.array(record)), inout(TypeId::INT64)]));
        linear
            .params
            .extend(self.heap.iter().flat_map(|&location| context.shadow_types(location, signature).map(inout)));
        let suffix = if self.kind == DerivativeKind::Vjp { "reverse" } else { "tangent" };
        let halves = [
            context.declare(&format!("{name}_primal"), primal, span),
            context.declare(&format!("{name}_{suffix}"), linear, span),
        ];
        for &half in &halves[usize::from(!is_fast_math)..] {
            context.module[half].semantics.push(Symbol::new(FAST_MATH));
        }
        halves
    }

    fn linear_args(&self, interface: &Interface, args: &[ValueId]) -> LinearArgs {
        let mut args = args.iter().copied();
        let mut next = || args.next().expect("a linear half has the parameters that it was declared with");
        LinearArgs {
            residual: next(),
            given: interface.given.iter().map(|_| next()).collect(),
            threw: interface.takes_outcome.then(&mut next),
            crossings: interface
                .crossings
                .iter()
                .map(|it| (!it.leaf.is_float() || it.enters(self.kind)).then(&mut next))
                .collect(),
            tapes: interface.tapes.iter().map(|&record| (record, [next(), next()])).collect(),
            heap: self.heap.iter().map(|&location| (location, [next(), next()])).collect(),
        }
    }

    fn define(&self, context: &mut Context<'_>, plan: &Plan, saving: &Saving, id: usize) {
        let interface = &self.interfaces[id];
        let Some([primal, linear]) = interface.functions else { return };
        let mut body = plan.variant.body.clone();
        let entry = body.entry();
        let mut tape = |record| body.add_arg(entry, SilType::address(context.types.array(record)), Ownership::None);
        let tapes: FxHashMap<_, _> = interface.tapes.iter().map(|&record| (record, tape(record))).collect();
        context.extend(&mut body, |emitter| {
            let residual = match saving {
                Saving::Reverse(saving) => saving.save(emitter, plan, &tapes),
                Saving::Forward(saving) => saving.save(emitter, plan, &tapes),
            };
            if let Some((exit, _)) = plan.variant.active.flow.returned {
                return_also(emitter, plan, exit, &residual);
            }
            plan.calls.iter().for_each(|(&index, call)| {
                self.call_primal_half(emitter, plan.variant.call(index).0.inst, call, &tapes)
            });
        });
        context.module[primal].set_body(body);
        context.define(linear, |emitter, args| {
            let args = self.linear_args(interface, args);
            match saving {
                Saving::Reverse(saving) => reverse::emit(emitter, self, plan, saving, interface, args),
                Saving::Forward(saving) => forward::emit(emitter, self, plan, saving, interface, args),
            }
        });
    }

    /// Turns a call of an original into one of its primal half, or of its derivative.
    fn call_primal_half(
        &self,
        emitter: &mut Emitter<'_, '_>,
        inst: InstId,
        call: &ActiveCall,
        tapes: &FxHashMap<TypeId, ValueId>,
    ) {
        (emitter.b.position, emitter.b.span) = (Position::Before(inst), emitter.b.body.span(inst));
        let mut args = emitter.b.body.call_args(inst).to_vec();
        let count =
            emitter.b.body.callee_type(emitter.b.types, inst).map_or(0, |callee| callee.direct_results().count());
        let (callee, subs) = match &call.callee {
            Callee::Halves(id) => {
                let Interface { functions: Some([primal, _]), tapes: records, .. } = &self.interfaces[*id] else {
                    return;
                };
                args.extend(records.iter().map(|record| tapes[record]));
                emitter.reference(*primal)
            }
            Callee::Split(split, _) => emitter.reference(split.primal),
            Callee::Dynamic(custom) => (emitter.dynamic_derivative(inst, custom, self.kind), SubsId::EMPTY),
        };
        let b = &mut emitter.b;
        let successors: Vec<_> = b.body.successors(b.block()).filter(|_| b.body.op(inst) == Op::TryApply).collect();
        let returned = if let [_, failed] = successors[..] {
            let normal = b.new_block();
            b.try_apply(callee, subs, &args, [normal, failed]);
            b.position = b.body.start_of(failed);
            b.destroy_value(callee);
            b.move_to_end(normal);
            let ty = b.types.callee_type(b.type_of(callee), subs).map_or(TypeId::UNKNOWN, |it| it.return_type(b.types));
            b.owned_arg(normal, ty)
        } else {
            let returned = b.apply(callee, subs, &args);
            if let Some(apply) =
                b.body.defining_inst(returned).filter(|_| b.body.has_flag(inst, crate::sil::Flag::NoThrow))
            {
                let imms: Vec<_> = [crate::sil::Imm::Flag(crate::sil::Flag::NoThrow)]
                    .iter()
                    .chain(b.body.imms(apply))
                    .copied()
                    .collect();
                b.body.set_imms(apply, &imms);
            }
            returned
        };
        b.destroy_value(callee);
        let mut results = b.split_results(returned, count + 1);
        let (residual, original) = (results.pop(), b.tuple_or_single(&results));
        match successors.first() {
            Some(&normal) => _ = b.br(normal, &[original]),
            None => b.body.replace_all_uses(b.body.result(inst), original),
        }
        b.body.remove(inst);
        if let Some((stand_in, residual)) = b.body.defining_inst(call.residual).zip(residual) {
            b.body.replace(stand_in, residual);
        }
    }
}

/// Where a call has returned normally.
pub(super) fn after_call(body: &Body, call: InstId) -> Position {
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

/// Adds the owned values, as one result, to what the function returns.
fn return_also(emitter: &mut Emitter<'_, '_>, plan: &Plan, exit: InstId, residual: &[ValueId]) {
    let ty = emitter.b.types.as_sil_function(emitter.context.module[plan.variant.active.flow.function].ty);
    emitter.b.position = Position::Before(exit);
    let mut results =
        emitter.b.split_results(emitter.b.body.operand(exit, 0), ty.map_or(0, |ty| ty.direct_results().count()));
    results.push(emitter.b.tuple_or_single(residual));
    let returned = emitter.b.tuple_or_single(&results);
    emitter.b.body.set_operand(Use { inst: exit, index: 0 }, returned);
}

impl Emitter<'_, '_> {
    /// Moves owned values to the end of the tape for their types.
    pub(super) fn record(&mut self, tapes: &FxHashMap<TypeId, ValueId>, values: &[ValueId]) {
        let record = self.b.tuple_or_single(values);
        self.append(tapes[&self.b.type_of(record)], record);
    }

    /// Owned copies of the values in the next record, going backwards or forwards.
    pub(super) fn replay(&mut self, args: &LinearArgs, types: &[TypeId], kind: DerivativeKind) -> Vec<ValueId> {
        let [tape, cursor] = args.tapes[&self.b.types.tuple_or_single(types)];
        let (old, step) = (self.b.load_take(cursor), self.int(if kind == DerivativeKind::Vjp { -1 } else { 1 }));
        let new = self.b.arithmetic(crate::sil::builtin::Builtin::Add, &[old, step]);
        self.b.store_init(new, cursor);
        let record = self.get(tape, if kind == DerivativeKind::Vjp { new } else { old });
        self.b.split_results(record, types.len())
    }
}
