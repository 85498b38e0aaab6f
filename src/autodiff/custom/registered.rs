//! Gives a registered derivative the conventions of its call. One that is missing comes from its sibling by
//! transposition, and never from the original's body.

use crate::autodiff::closures::forwarded;
use crate::autodiff::context::Context;
use crate::autodiff::edges::sides::{Side, opposite, sides};
use crate::autodiff::emit::{Emitter, Operand};
use crate::autodiff::errors::{Failure, Loss, Outcome};
use crate::autodiff::halves::Mode;
use crate::sil::{FuncId, ValueId, WitnessId};
use crate::types::{DerivativeConfig, DerivativeKind, Differentiability, SignatureId, SilFunctionType, SubsId, TypeId};

/// A witness under substitutions.
struct Instantiated<'t> {
    witness: WitnessId,
    subs: SubsId,
    signature: SignatureId,
    original: &'t SilFunctionType,
    config: DerivativeConfig,
}

impl Context<'_> {
    /// A JVP or VJP with the conventions of the original under the substitutions.
    pub(super) fn whole_derivative(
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
        let transposer = self.derivative(map, &config, Mode::Reverse)?;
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
}
