//! Sees how a function value was made, and turns it into one function of its parameters and its captures.

mod marks;
mod stored;

pub(crate) use marks::Marks;
pub(crate) use stored::{World, is_bundled, outline, stored_callee};

use super::context::Context;
use super::emit::{Emitter, Operand};
use super::prepare::normalize::split_edges;
use crate::base::{OrderedSet, Span};
use crate::sil::{BlockId, Body, Flag, FuncId, Imm, InstId, Op, Position, ValueId};
use crate::types::{
    ParamConvention, Representation, SignatureId, SilFunctionType, SilParam, SilType, SubsId, TypeId, Types,
};

/// A recipe for a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Closure {
    /// Known only at run time. It becomes this parameter.
    Capture(SilParam),
    Made {
        op: Op,
        imms: Vec<Imm>,
        ty: TypeId,
        operands: Vec<Closure>,
    },
}

/// A captured value, and an instruction before which it is still alive.
pub(crate) type Capture = (ValueId, InstId);

impl Closure {
    /// Traces a value that `user` uses, and lists the captures in order.
    pub(crate) fn trace(types: &Types, body: &Body, value: ValueId, user: InstId, captures: &mut Vec<Capture>) -> Self {
        let mut source = body.defining_inst(value).filter(|_| !body.ty(value).is_address);
        let is_copy = |op| matches!(op, Op::CopyValue | Op::BeginBorrow | Op::MoveValue | Op::MarkDependence);
        while let Some(copy) = source.filter(|&inst| is_copy(body.op(inst))) {
            source = body.defining_inst(body.operand(copy, 0));
        }
        let traced_operands = source.and_then(|inst| match body.op(inst) {
            Op::FunctionRef | Op::WitnessMethod => Some(0),
            Op::ThinToThickFunction | Op::ConvertFunction | Op::ConvertEscapeToNoescape => Some(1),
            Op::DifferentiableFunction | Op::LinearFunction => {
                super::requests::bundles::is_unresolved(body, inst).then_some(1)
            }
            Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract => {
                body.has_flag(inst, Flag::Original).then_some(1)
            }
            Op::PartialApply => (!body.has_flag(inst, Flag::OnStack)).then(|| body.operands(inst).len()),
            _ => None,
        });
        let Some((inst, count)) = source.zip(traced_operands) else {
            captures.push((value, user));
            return Self::Capture(capture_param(types, body, value, user));
        };
        let operands = body.operands(inst)[..count].iter().map(|&it| Self::trace(types, body, it, inst, captures));
        let (op, ty) = (body.op(inst), body.ty(body.result(inst)).ty);
        let operands: Vec<_> = operands.collect();
        let is_extract = matches!(op, Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract);
        let original = operands.first().filter(|_| is_extract).and_then(|bundle| bundle.original(types));
        original.unwrap_or_else(|| Self::Made { op, imms: body.imms(inst).to_vec(), ty, operands })
    }

    /// The function in a `@differentiable` value, if this makes the value too.
    fn original(&self, types: &Types) -> Option<Self> {
        let Self::Made { op, imms, ty, operands } = self else { return None };
        if matches!(op, Op::DifferentiableFunction | Op::LinearFunction) {
            return operands.first().cloned();
        }
        let ty = types.edit_sil_function(*ty, |ty| *ty = ty.clone().without_differentiability());
        Some(Self::Made { op: *op, imms: imms.clone(), ty, operands: vec![operands.first()?.original(types)?] })
    }

    /// A function under substitutions, as a value.
    pub(crate) fn of_function(types: &Types, function: FuncId, ty: TypeId, subs: SubsId) -> Self {
        let reference =
            Self::Made { op: Op::FunctionRef, imms: vec![Imm::Function(function)], ty, operands: Vec::new() };
        let Some(applied) = types.callee_type(ty, subs).filter(|_| !subs.is_empty()) else { return reference };
        let (imms, ty) =
            (vec![Imm::Flag(Flag::CalleeGuaranteed), Imm::Subs(subs)], types.sil_function(applied.clone().thickened()));
        Self::Made { op: Op::PartialApply, imms, ty, operands: vec![reference] }
    }

    pub(crate) fn ty(&self) -> TypeId {
        match self {
            Self::Capture(param) => param.ty,
            Self::Made { ty, .. } => *ty,
        }
    }

    /// The function at the bottom of its conversions and partial applications.
    pub(crate) fn function(&self) -> Option<FuncId> {
        match self {
            Self::Made { imms, .. } if let [Imm::Function(function)] = imms[..] => Some(function),
            Self::Made { operands, .. } => operands.first()?.function(),
            Self::Capture(_) => None,
        }
    }

    /// The function that the user would name it by: for a thunk, the one that it wraps.
    fn namesake(&self) -> Option<FuncId> {
        let Self::Made { operands, .. } = self else { return None };
        operands.last().and_then(Self::namesake).or_else(|| self.function())
    }

    pub(crate) fn captures(&self) -> Vec<SilParam> {
        match self {
            Self::Capture(param) => vec![*param],
            Self::Made { operands, .. } => operands.iter().flat_map(Self::captures).collect(),
        }
    }

    fn is_concrete(&self, types: &Types) -> bool {
        let is_concrete = |imm: &Imm| match *imm {
            Imm::Subs(subs) => types.list(subs).iter().all(|&ty| types.is_concrete(ty)),
            Imm::Formal(ty) => types.is_concrete(ty),
            _ => true,
        };
        types.is_concrete(self.ty())
            && match self {
                Self::Capture(_) => true,
                Self::Made { imms, operands, .. } => {
                    imms.iter().all(is_concrete) && operands.iter().all(|it| it.is_concrete(types))
                }
            }
    }

    /// Makes an owned value. What must outlive it is added to `kept`.
    fn build(
        &self,
        emitter: &mut Emitter<'_, '_>,
        captures: &mut std::slice::Iter<'_, ValueId>,
        kept: &mut Vec<ValueId>,
    ) -> ValueId {
        let Self::Made { op, imms, ty, operands } = self else {
            let capture = captures.next().copied().unwrap_or_else(|| emitter.b.body.undef(SilType::object(self.ty())));
            let is_inout = matches!(self, Self::Capture(param) if param.convention.is_inout());
            return if is_inout { capture } else { emitter.copy(capture) };
        };
        let mut values: Vec<_> = operands.iter().map(|operand| operand.build(emitter, captures, kept)).collect();
        let ty = SilType::object(*ty);
        match op {
            Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract => {
                let borrow = emitter.b.begin_borrow(values[0]);
                let original = emitter.b.value(*op, &[borrow], imms, ty);
                let original = emitter.b.copy_value(original);
                emitter.b.end_borrow(borrow);
                kept.push(values[0]);
                return original;
            }
            Op::ConvertEscapeToNoescape => kept.push(values[0]),
            Op::PartialApply => {
                let params =
                    emitter.b.types.as_sil_function(emitter.b.type_of(values[0])).map_or(&[][..], |it| &it.params);
                for (value, param) in values[1..].iter_mut().rev().zip(params.iter().rev()) {
                    if param.convention.is_indirect() && !emitter.is_address(*value) {
                        *value = emitter.spill(*value);
                    }
                }
            }
            _ => {}
        }
        emitter.b.value(*op, &values, imms, ty)
    }
}

fn capture_param(types: &Types, body: &Body, value: ValueId, user: InstId) -> SilParam {
    let ty = body.ty(value);
    let operand = body.uses(value).find(|operand| operand.inst == user && body.op(user) == Op::PartialApply);
    match operand.and_then(|operand| body.operand_convention(types, operand)) {
        Some(convention) if convention.is_inout() => SilParam::new(ty.ty, convention),
        _ if types.is_address_only(ty.ty, body.signature) => SilParam::new(ty.ty, ParamConvention::InGuaranteed),
        _ => types.guaranteed_param(ty.ty, body.signature),
    }
}

impl Context<'_> {
    /// A thin function that takes the closure's parameters, then its captures, and calls it.
    pub(crate) fn entry(&mut self, closure: &Closure, signature: SignatureId, span: Span) -> Option<FuncId> {
        let types = self.types;
        let signature = if closure.is_concrete(types) { SignatureId::EMPTY } else { signature };
        if let Some(&known) = self.entries.get(&(closure.clone(), signature)) {
            return Some(known);
        }
        let called = types.as_sil_function(types.without_pattern(closure.ty()))?.clone().without_differentiability();
        let mut ty = SilFunctionType {
            signature,
            error: called.error,
            ..SilFunctionType::thin(called.params.clone(), called.results.clone())
        };
        ty.params.extend(closure.captures());
        let name = closure.namesake().map_or("adc_closure", |function| self.module[function].name.as_str());
        let entry = self.declare(&format!("{name}_entry"), ty.clone(), span);
        self.module[entry].is_thunk = true;
        self.entries.insert((closure.clone(), signature), entry);
        self.define(entry, |emitter, args| {
            let (params, captures) = args[ty.indirect_results().count()..].split_at(called.params.len());
            let mut kept = Vec::new();
            let callee = closure.build(emitter, &mut captures.iter(), &mut kept);
            let is_consumed = called.representation == Representation::Thick && called.callee.is_consumed();
            kept.extend((!is_consumed).then_some(callee));
            kept.reverse();
            let results = emitter.invoke_or_throw(callee, SubsId::EMPTY, &forwarded(params, &called.params), &kept);
            kept.into_iter().for_each(|value| emitter.discard(value));
            emitter.finish(&ty, results);
        });
        Some(entry)
    }
}

/// A function's own parameters, to be passed on.
pub(crate) fn forwarded(args: &[ValueId], params: &[SilParam]) -> Vec<Operand> {
    let operand = |(&arg, param): (&ValueId, &SilParam)| {
        if param.convention.is_consumed() { Operand::Owned(arg) } else { Operand::Borrowed(arg) }
    };
    args.iter().zip(params).map(operand).collect()
}

impl Emitter<'_, '_> {
    /// An owned closure as one of type `to`, which may differ from its own in conventions only.
    pub(crate) fn adapt_function(&mut self, function: ValueId, to: TypeId) -> ValueId {
        let (types, from) = (self.b.types, self.b.type_of(function));
        if types.same(from, to) {
            return function;
        }
        let plain = types.without_pattern(to);
        let Some(wanted) = types.as_sil_function(plain).filter(|_| !types.same(types.without_pattern(from), plain))
        else {
            return self.b.convert(Op::ConvertFunction, function, SilType::object(to));
        };
        let params = wanted.params.iter().copied().chain([types.guaranteed_param(from, self.signature())]).collect();
        let signature =
            if types.is_concrete(from) && types.is_concrete(to) { SignatureId::EMPTY } else { self.signature() };
        let ty = SilFunctionType { signature, ..SilFunctionType::thin(params, wanted.results.clone()) };
        let thunk = self.context.declare("adc_reabstract", ty.clone(), self.b.span);
        self.context.define(thunk, |emitter, args| {
            let operands = forwarded(&args[ty.indirect_results().count()..], &wanted.params);
            let results = emitter.invoke(args[args.len() - 1], SubsId::EMPTY, &operands);
            emitter.finish(&ty, results);
        });
        let (thunk, subs) = self.reference(thunk);
        let adapted = self.b.partial_apply(thunk, subs, &[function]);
        if types.same(plain, to) { adapted } else { self.b.convert(Op::ConvertFunction, adapted, SilType::object(to)) }
    }

    /// An owned copy, just before `at`, of a captured object or of what is at a captured address. An address that is
    /// captured `inout` is given as it is.
    pub(crate) fn copy_capture(&mut self, (value, site): Capture, param: SilParam, at: InstId) -> ValueId {
        if param.convention.is_inout() {
            return value;
        }
        self.b.position = Position::Before(site);
        let (held, home) = (self.copy(value), self.b.block());
        self.b.position = Position::Before(at);
        if home == self.b.block() || self.b.is_trivial(param.ty) {
            return held;
        }
        let copy = self.copy(held);
        self.discard_after_last_chance(held, home, at);
        self.b.position = Position::Before(at);
        copy
    }

    /// Discards a value on each path as soon as that can no longer reach `user`.
    fn discard_after_last_chance(&mut self, value: ValueId, home: BlockId, user: InstId) {
        let (mut pending, mut live) = (vec![self.b.body.block_of(user)], OrderedSet::default());
        while let Some(block) = pending.pop() {
            if live.insert(block) && block != home {
                pending.extend(self.b.body.predecessors(block));
            }
        }
        for &block in &live {
            let body = &mut *self.b.body;
            let dead: Vec<_> = body.successors(block).map(|it| it == home || !live.contains(&it)).collect();
            let ends: Vec<_> = if dead.contains(&false) {
                split_edges(self.b.types, body, body.terminator(block));
                body.successors(block).zip(dead).filter(|it| it.1).map(|it| body.start_of(it.0)).collect()
            } else {
                vec![Position::Before(body.terminator(block))]
            };
            for end in ends {
                self.b.position = end;
                self.discard(value);
            }
        }
    }
}
