//! Derivatives that are called rather than made: registered ones, and those in `@differentiable` values.
//!
//! A registered derivative that always returns the same closure is split in two, so that no closure is allocated and
//! so that it can itself be differentiated. One that is missing comes from its sibling by transposition.

use super::closures::{Closure, forwarded};
use super::context::Context;
use super::emit::{Emitter, Operand};
use super::errors::{Failure, Loss, Outcome};
use crate::sil::{Builder, Flag, FuncId, InstId, Op, ValueId, WitnessId};
use crate::types::{
    DerivativeConfig, DerivativeKind, Differentiability, Requirement, SemanticResult, SignatureId, SilFunctionType,
    SubsId, TypeId, Types,
};

#[derive(Clone)]
pub(super) struct Custom {
    pub(super) source: Source,
    pub(super) config: DerivativeConfig,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Witness(WitnessId, SubsId),
    /// A `@differentiable` function value, and an instruction at which it is alive.
    Value(ValueId, InstId),
    /// The callee is a requirement, which a later round differentiates.
    Requirement,
}

impl Custom {
    pub(super) fn is_deferred(&self) -> bool {
        matches!(self.source, Source::Requirement)
    }
}

/// A derivative in two parts.
#[derive(Clone)]
pub(super) struct Split {
    /// Like the JVP or VJP, but its last result is a `residual`.
    pub(super) primal: FuncId,
    /// Takes the linear map's parameters, then its captures. With `None`, the residual is the map.
    pub(super) linear: Option<FuncId>,
    /// For each capture, the trivial argument that it is. The others are the elements of the residual.
    pub(super) arguments: Vec<Option<usize>>,
    pub(super) residual: TypeId,
}

impl Split {
    /// The captures, from an owned residual.
    pub(super) fn captures(
        &self,
        emitter: &mut Emitter<'_, '_>,
        residual: ValueId,
        mut argument: impl FnMut(&mut Emitter<'_, '_>, usize) -> ValueId,
    ) -> Vec<Operand> {
        let count = self.arguments.iter().filter(|it| it.is_none()).count();
        let mut saved = emitter.b.split_results(residual, count).into_iter();
        self.arguments
            .iter()
            .filter_map(|it| it.map(|index| argument(emitter, index)).or_else(|| saved.next()))
            .map(Operand::Owned)
            .collect()
    }
}

/// Whether substitutions meet the requirements of a derivative's signature.
pub(super) fn satisfies(types: &Types, signature: SignatureId, subs: SubsId, context: SignatureId) -> bool {
    types.signature(signature).requirements.iter().all(|requirement| {
        match requirement.map_types(|ty| types.reduce(types.subst(ty, signature, subs), context)) {
            Requirement::Conforms { subject, protocol } => types.conforms(subject, protocol, context),
            Requirement::SameType { subject, other } => types.same(subject, other),
            Requirement::Superclass { subject, class } => types.class_chain(subject).any(|it| types.same(it, class)),
            Requirement::Layout { subject, .. } => types.requires_class(subject, context),
        }
    })
}

pub(super) fn opposite(kind: DerivativeKind) -> DerivativeKind {
    if kind == DerivativeKind::Jvp { DerivativeKind::Vjp } else { DerivativeKind::Jvp }
}

/// A parameter, or a result of the function, on one side of a linear map.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Param(usize),
    Result(usize),
}

/// What a linear map's parameters are the tangents of, and then its results. An `inout` is only among the first.
pub(super) fn sides(original: &SilFunctionType, config: &DerivativeConfig, kind: DerivativeKind) -> [Vec<Side>; 2] {
    let is_wanted = |&(index, result): &(usize, SemanticResult)| {
        config.results.contains(index) || matches!(result, SemanticResult::Inout(at) if config.params.contains(at))
    };
    let side = |(_, result)| match result {
        SemanticResult::Result(index) => Side::Result(index),
        SemanticResult::Inout(index) => Side::Param(index),
    };
    let results: Vec<_> = original.semantic_results().enumerate().filter(is_wanted).map(side).collect();
    let params: Vec<_> = config.params.iter().map(Side::Param).collect();
    let (inputs, mut outputs) = if kind == DerivativeKind::Jvp { (params, results) } else { (results, params) };
    outputs.retain(|side| !inputs.contains(side));
    [inputs, outputs]
}

impl Side {
    pub(super) fn ty(self, function: &SilFunctionType) -> TypeId {
        match self {
            Self::Param(index) => function.params[index].ty,
            Self::Result(index) => function.results[index].ty,
        }
    }
}

/// A witness under substitutions.
struct Instantiated<'t> {
    witness: WitnessId,
    subs: SubsId,
    signature: SignatureId,
    original: &'t SilFunctionType,
    config: DerivativeConfig,
}

impl<'a> Context<'a> {
    pub(super) fn split(
        &mut self,
        witness: WitnessId,
        subs: SubsId,
        signature: SignatureId,
        kind: DerivativeKind,
    ) -> Outcome<Split> {
        let is_concrete = self.types.list(subs).iter().all(|&ty| self.types.is_concrete(ty));
        let signature = if is_concrete { SignatureId::EMPTY } else { signature };
        let (key, span) = ((witness, subs, signature, kind), self.module.differentiability_witnesses[witness].span);
        if let Some(known) = self.splits.get(&key) {
            return known.clone();
        }
        self.splits.insert(key, Err(Failure::new(Loss::EndlessNesting, span)));
        let split = self.whole_derivative(witness, subs, signature, kind).and_then(|whole| self.split_function(whole));
        self.splits.insert(key, split.clone());
        split
    }

    /// A JVP or VJP with the conventions of the original under the substitutions.
    fn whole_derivative(
        &mut self,
        id: WitnessId,
        subs: SubsId,
        signature: SignatureId,
        kind: DerivativeKind,
    ) -> Outcome<FuncId> {
        let (types, witness) = (self.types, self.module.differentiability_witnesses[id].clone());
        let unknown = || Failure::new(Loss::UnknownFunction, witness.span);
        let original = types.callee_type(self.module[witness.original].ty, subs).ok_or_else(unknown)?;
        let config = DerivativeConfig { signature: SignatureId::EMPTY, ..witness.config.clone() };
        let thin = SilFunctionType {
            error: original.error,
            ..SilFunctionType::thin(original.params.clone(), original.results.clone())
        };
        let ty = types.derivative_type(types.sil_function(thin), &config, kind, signature).ok_or_else(unknown)?;
        let ty = SilFunctionType { signature, ..types.as_sil_function(ty).ok_or_else(unknown)?.clone() };
        let given = Instantiated { witness: id, subs, signature, original, config };
        let name = format!("{}_registered", self.module[witness.original].name);
        let function = self.declare(&name, ty.clone(), witness.span);
        self.module[function].is_thunk = true;
        match (witness.kind, if kind == DerivativeKind::Jvp { witness.jvp } else { witness.vjp }) {
            (Differentiability::Linear, _) => self.define_linear(function, &ty, &given, kind),
            (_, Some(derivative)) => self.define(function, |emitter, args| {
                let params = forwarded(&args[ty.indirect_results().count()..], &ty.params);
                let mut results = emitter.call_with_subs(derivative, subs, &params);
                if let Some((map, expected)) = results.last_mut().zip(ty.results.last()) {
                    *map = emitter.adapt_function(*map, expected.ty);
                }
                emitter.finish(&ty, results);
            }),
            (_, None) => self.define_by_transposing(function, &ty, &given, kind)?,
        }
        Ok(function)
    }

    /// The linear map of a linear function is the function itself, or its transpose, over the other parameters.
    fn define_linear(
        &mut self,
        function: FuncId,
        ty: &SilFunctionType,
        given: &Instantiated<'_>,
        kind: DerivativeKind,
    ) {
        let (types, witness) = (self.types, self.module.differentiability_witnesses[given.witness].clone());
        let Some(map) = ty.results.last().and_then(|result| types.as_sil_function(result.ty)) else { return };
        let others: Vec<_> = (0..ty.params.len()).filter(|&index| !given.config.params.contains(index)).collect();
        let captures = others.iter().map(|&index| types.guaranteed_param(ty.params[index].ty, given.signature));
        let params = map.params.iter().copied().chain(captures).collect();
        let map_type =
            SilFunctionType { signature: given.signature, ..SilFunctionType::thin(params, map.results.clone()) };
        let linear = self.declare(&format!("{}_linear", self.module[function].name), map_type.clone(), witness.span);
        self.define(linear, |emitter, args| {
            let operands = forwarded(&args[map.indirect_results().count()..], &map_type.params);
            let (tangents, captures) = operands.split_at(map.params.len());
            let (mut tangents, mut captures) = (tangents.iter().copied(), captures.iter().copied());
            let (callee, values): (_, Vec<_>) = match witness.vjp.filter(|_| kind == DerivativeKind::Vjp) {
                Some(transpose) => (transpose, captures.chain(tangents).collect()),
                None => {
                    let next = |index| if others.contains(&index) { captures.next() } else { tangents.next() };
                    (witness.original, (0..ty.params.len()).filter_map(next).collect())
                }
            };
            let results = emitter.call_with_subs(callee, given.subs, &values);
            emitter.finish(&map_type, results);
        });
        self.define(function, |emitter, args| {
            let args = &args[ty.indirect_results().count()..];
            let captures: Vec<_> = others.iter().map(|&index| emitter.copy(args[index])).collect();
            let mut results = emitter.call_with_subs(witness.original, given.subs, &forwarded(args, &ty.params));
            let (callee, subs) = emitter.reference(linear);
            results.push(emitter.b.partial_apply(callee, subs, &captures));
            emitter.finish(ty, results);
        });
    }

    /// The transpose of a linear map is its own pullback, at any point. A zero with the right shape is used.
    fn define_by_transposing(
        &mut self,
        function: FuncId,
        ty: &SilFunctionType,
        given: &Instantiated<'_>,
        kind: DerivativeKind,
    ) -> Outcome<()> {
        let (types, span) = (self.types, self.module[function].span);
        let sibling = self.split(given.witness, given.subs, given.signature, opposite(kind))?;
        let map = sibling.linear.ok_or_else(|| Failure::new(Loss::OpaqueFunction, span))?;
        let map_type = types
            .as_sil_function(types.body_type(self.module[map].ty))
            .ok_or_else(|| Failure::new(Loss::UnknownFunction, span))?;
        let [inputs, _] = sides(given.original, &given.config, opposite(kind));
        let results = (0..map_type.semantic_results().count()).collect();
        let config = DerivativeConfig { params: (0..inputs.len()).collect(), results, signature: SignatureId::EMPTY };
        let transposer = self.derivative(map, &config, DerivativeKind::Vjp)?;
        self.define(function, |emitter, all| {
            let args = &all[ty.indirect_results().count()..];
            let is_input = |index| inputs.contains(&Side::Param(index)) && !ty.params[index].convention.is_inout();
            let kept: Vec<_> =
                (0..args.len()).map(|index| is_input(index).then(|| emitter.copy(args[index]))).collect();
            let (callee, subs) = emitter.reference(sibling.primal);
            let live: Vec<_> = kept.iter().flatten().copied().collect();
            let mut results = emitter.invoke_or_throw(callee, subs, &forwarded(args, &ty.params), &live);
            let captures = results
                .pop()
                .map_or_else(Vec::new, |residual| sibling.captures(emitter, residual, |_, index| all[index]));
            let original = |side| match side {
                Side::Param(index) => kept[index].unwrap_or(args[index]),
                Side::Result(index) => results[index],
            };
            let zeros: Vec<_> = inputs
                .iter()
                .zip(&map_type.params)
                .map(|(&side, it)| emitter.shaped_zero(original(side), it.ty))
                .collect();
            let operands = zeros.iter().copied().map(Operand::Borrowed).chain(captures);
            let mut transposed = emitter.call(transposer, &operands.collect::<Vec<_>>());
            results.extend(transposed.pop().zip(ty.results.last()).map(|(map, it)| emitter.adapt_function(map, it.ty)));
            transposed.into_iter().chain(zeros).chain(live).for_each(|value| emitter.discard(value));
            emitter.finish(ty, results);
        });
        Ok(())
    }

    fn split_function(&mut self, whole: FuncId) -> Outcome<Split> {
        let (types, span) = (self.types, self.module[whole].span);
        let unknown = || Failure::new(Loss::UnknownFunction, span);
        let prepared = self.prepare(self.generic_instance(whole)).ok_or_else(unknown)?;
        let mut ty = types.as_sil_function(self.module[prepared].ty).ok_or_else(unknown)?.clone();
        let unsplit = Split {
            primal: prepared,
            linear: None,
            arguments: Vec::new(),
            residual: ty.results.last().ok_or_else(unknown)?.ty,
        };
        let mut body = self.module[prepared].body().ok_or_else(unknown)?.clone();
        let Some(exit) = body.all_insts().find(|&inst| body.op(inst) == Op::Return) else { return Ok(unsplit) };
        let returned = body.operand(exit, 0);
        let (mut results, user) = match body.defined_by(returned, Op::Tuple) {
            Some(tuple) if body.single_use(returned).is_some() => (body.operands(tuple).to_vec(), tuple),
            _ if ty.direct_results().count() == 1 => (vec![returned], exit),
            _ => return Ok(unsplit),
        };
        let (map, mut captures) = (results.pop().ok_or_else(unknown)?, Vec::new());
        let closure = Closure::trace(types, &body, map, user, &mut captures);
        let params = closure.captures();
        if closure.function().is_none() || params.iter().any(|param| param.convention.is_indirect()) {
            return Ok(unsplit);
        }
        let linear = self.entry(&closure, ty.signature, span).ok_or_else(unknown)?;
        let is_plain = |&value: &ValueId| !body.ty(value).is_address && body.is_trivial(types, body.ty(value));
        let position = |value| body.args(body.entry()).iter().position(|arg| *arg == value && is_plain(arg));
        let arguments: Vec<_> = captures.iter().map(|capture| position(capture.0)).collect();
        let copies: Vec<_> = self.extend(&mut body, |emitter| {
            let saved = captures.into_iter().zip(params).zip(&arguments).filter(|it| it.1.is_none());
            saved.map(|((it, param), _)| emitter.copy_capture(it, param, user)).collect()
        });
        let mut builder = Builder::before(types, &mut body, exit);
        builder.destroy_value(map);
        let residual = builder.tuple_or_single(&copies);
        results.push(residual);
        builder.return_(&results);
        let residual = body.ty(residual).ty;
        [exit, user].into_iter().take(1 + usize::from(user != exit)).for_each(|inst| body.remove(inst));
        ty.results.pop();
        ty.results.push(types.owned_result(residual, ty.signature));
        let primal = self.declare(&format!("{}_primal", self.module[whole].name), ty, span);
        self.module[primal].set_body(body);
        self.environment.optimizer.simplify(self.module, primal);
        Ok(Split { primal, linear: Some(linear), arguments, residual })
    }
}

impl Emitter<'_, '_> {
    /// Drops the substitutions for a derivative whose signature fixes them all.
    fn call_with_subs(&mut self, function: FuncId, subs: SubsId, operands: &[Operand]) -> Vec<ValueId> {
        let subs = if self.context.signature_of(function).is_empty() { SubsId::EMPTY } else { subs };
        let callee = self.b.function_ref(self.context.module, function);
        self.invoke(callee, subs, operands)
    }

    /// The address of a zero `tangent` with the counts of the original, which is an object or an address.
    fn shaped_zero(&mut self, original: ValueId, tangent: TypeId) -> ValueId {
        let zero = self.export(self.b.type_of(original), tangent, Vec::new());
        let zero = self.padded(zero, original);
        self.spill(zero)
    }

    /// An owned closure as one of type `to`, which may differ from its own in conventions only.
    pub(super) fn adapt_function(&mut self, function: ValueId, to: TypeId) -> ValueId {
        let (types, from) = (self.b.types, self.b.type_of(function));
        if types.same(from, to) {
            return function;
        }
        let plain = types.without_pattern(to);
        let Some(wanted) = types.as_sil_function(plain).filter(|_| !types.same(types.without_pattern(from), plain))
        else {
            return self.b.convert(Op::ConvertFunction, function, crate::types::SilType::object(to));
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
        if types.same(plain, to) {
            adapted
        } else {
            self.b.convert(Op::ConvertFunction, adapted, crate::types::SilType::object(to))
        }
    }

    /// An owned JVP or VJP for the callee of `call`, which is not a known function.
    pub(super) fn dynamic_derivative(&mut self, call: InstId, custom: &Custom, kind: DerivativeKind) -> ValueId {
        let function = if let Source::Value(function, alive_at) = custom.source {
            let param = self.b.types.guaranteed_param(self.b.type_of(function), self.signature());
            self.copy_capture((function, alive_at), param, call)
        } else {
            let closure = self.b.partial_apply(self.b.body.operand(call, 0), self.b.body.subs(call), &[]);
            self.b.differentiable_function(Differentiability::Reverse, &custom.config, &[closure])
        };
        self.take_derivative(function, kind)
    }

    /// An owned JVP or VJP of a generic function, which a run after specialization makes.
    pub(super) fn deferred_derivative(
        &mut self,
        function: FuncId,
        config: &DerivativeConfig,
        kind: DerivativeKind,
    ) -> ValueId {
        let (callee, subs) = self.reference(function);
        let closure = self.b.partial_apply(callee, subs, &[]);
        let function = self.b.differentiable_function(Differentiability::Reverse, config, &[closure]);
        self.take_derivative(function, kind)
    }

    fn take_derivative(&mut self, function: ValueId, kind: DerivativeKind) -> ValueId {
        let borrow = self.b.begin_borrow(function);
        let derivative = self.derivative_part(borrow, kind);
        self.b.end_borrow(borrow);
        self.b.destroy_value(function);
        derivative
    }

    fn derivative_part(&mut self, function: ValueId, kind: DerivativeKind) -> ValueId {
        let ty = self.b.types.as_sil_function(self.b.type_of(function));
        if ty.is_some_and(|ty| ty.differentiability == Differentiability::Linear) {
            return self.linear_derivative(function, kind);
        }
        let part = if kind == DerivativeKind::Jvp { Flag::Jvp } else { Flag::Vjp };
        let derivative = self.b.differentiable_function_extract(part, function);
        self.b.copy_value(derivative)
    }

    /// A JVP or VJP for a value that is linear in all its parameters.
    fn linear_derivative(&mut self, function: ValueId, kind: DerivativeKind) -> ValueId {
        let (types, linear) = (self.b.types, self.b.type_of(function));
        let whole = types.as_sil_function(types.without_pattern(linear));
        let ty = whole.and_then(|it| {
            types.derivative_type(types.sil_function(it.clone()), &it.derivative_config(), kind, self.signature())
        });
        let Some(ty) = ty.and_then(|ty| types.as_sil_function(ty)) else { return function };
        let params = ty.params.iter().copied().chain([types.guaranteed_param(linear, self.signature())]).collect();
        let signature = if types.is_concrete(linear) { SignatureId::EMPTY } else { self.signature() };
        let thin = SilFunctionType { signature, ..SilFunctionType::thin(params, ty.results.clone()) };
        let derivative = self.context.declare("adc_linear_derivative", thin.clone(), self.b.span);
        self.context.define(derivative, |emitter, args| {
            let function = args[args.len() - 1];
            let original = emitter.b.differentiable_function_extract(Flag::Original, function);
            let mut results = emitter.invoke(
                original,
                SubsId::EMPTY,
                &forwarded(&args[thin.indirect_results().count()..], &ty.params),
            );
            let map = if kind == DerivativeKind::Jvp {
                original
            } else {
                emitter.b.differentiable_function_extract(Flag::Transpose, function)
            };
            let map = emitter.b.copy_value(map);
            results.extend(ty.results.last().map(|result| emitter.adapt_function(map, result.ty)));
            emitter.finish(&thin, results);
        });
        let ((derivative, subs), function) = (self.reference(derivative), self.b.copy_value(function));
        self.b.partial_apply(derivative, subs, &[function])
    }
}
