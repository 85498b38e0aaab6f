//! Splits a registered derivative that always returns the same closure in two, so that no closure is allocated and so
//! that it can itself be differentiated.

use crate::autodiff::closures::Closure;
use crate::autodiff::context::Context;
use crate::autodiff::emit::{Emitter, Operand};
use crate::autodiff::errors::{Failure, Loss, Outcome};
use crate::sil::{Builder, FuncId, Op, ValueId, WitnessId};
use crate::types::{DerivativeKind, SignatureId, SubsId, TypeId};

/// A derivative in two parts.
#[derive(Clone)]
pub(crate) struct Split {
    /// Like the JVP or VJP, but its last result is a `residual`.
    pub(crate) primal: FuncId,
    /// Takes the linear map's parameters, then its captures. With `None`, the residual is the map.
    pub(crate) linear: Option<FuncId>,
    /// For each capture, the trivial argument that it is. The others are the elements of the residual.
    pub(crate) arguments: Vec<Option<usize>>,
    pub(crate) residual: TypeId,
}

impl Split {
    /// The captures, from an owned residual.
    pub(crate) fn captures(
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

impl Context<'_> {
    pub(crate) fn split(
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
