//! Gets the derivative of a callee that is known only at run time, or only after specialization.

use super::{Custom, Source};
use crate::autodiff::closures::forwarded;
use crate::autodiff::emit::Emitter;
use crate::sil::{Flag, FuncId, InstId, ValueId};
use crate::types::{DerivativeConfig, DerivativeKind, Differentiability, SignatureId, SilFunctionType, SubsId};

impl Emitter<'_, '_> {
    /// An owned JVP or VJP for the callee of `call`, which is not a known function.
    pub(crate) fn dynamic_derivative(&mut self, call: InstId, custom: &Custom, kind: DerivativeKind) -> ValueId {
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
    pub(crate) fn deferred_derivative(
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
