//! Gives a bundle, which `differentiable_function` or `linear_function` makes, closures over its derivatives.

use super::bundles::{Fate, Uses, bypass, fate, remove_if_unused};
use crate::autodiff::closures::{Capture, Closure, forwarded, outline};
use crate::autodiff::context::Context;
use crate::autodiff::emit::Operand;
use crate::autodiff::errors::{Failure, Loss, Outcome};
use crate::autodiff::halves::Mode;
use crate::base::Span;
use crate::sil::{Body, Builder, Flag, FuncId, Imm, InstId, Op, ValueId};
use crate::types::{DerivativeConfig, DerivativeKind, SignatureId, SilFunctionType, SilParam, SilType, SubsId, TypeId};

pub(crate) const KINDS: [DerivativeKind; 2] = [DerivativeKind::Jvp, DerivativeKind::Vjp];
pub(crate) const NO_DERIVATIVE: &str = "this function has no derivative in this mode";

/// The derivatives for one bundle, ready to be put into it.
pub(crate) struct Resolution {
    pub(crate) function: FuncId,
    request: InstId,
    captures: Vec<(Capture, SilParam)>,
    /// Each with the type of its operand. One that nothing uses is left undefined.
    parts: Vec<(Option<FuncId>, TypeId)>,
    /// For its pushes, if it has any.
    fused: Option<FuncId>,
}

impl Resolution {
    pub(super) fn derivatives(&self) -> impl Iterator<Item = FuncId> {
        self.parts.iter().filter_map(|part| part.0).chain(self.fused)
    }
}

impl Context<'_> {
    /// Makes the derivatives for a `differentiable_function` or `linear_function`.
    pub(crate) fn resolve(&mut self, function: FuncId, request: InstId) -> Outcome<Resolution> {
        let types = self.types;
        let body = self.module[function].body().ok_or_else(|| Failure::new(Loss::EndlessNesting, Span::NONE))?;
        let (span, signature, ty) = (body.span(request), body.signature, body.ty(body.result(request)).ty);
        let unknown = || Failure::new(Loss::UnknownFunction, span);
        let config = types.as_sil_function(ty).ok_or_else(unknown)?.derivative_config();
        let (is_linear, used, mut captures) =
            (body.op(request) == Op::LinearFunction, fate(self.module, body, request), Vec::new());
        let closure = Closure::trace(types, body, body.operand(request, 0), request, &mut captures);
        let (params, is_pushed) = (closure.captures(), !Uses::of(body, request).pushes(self.module, body).is_empty());
        if matches!(closure, Closure::Capture(_)) {
            return Err(Failure::new(Loss::OpaqueFunction, span));
        }
        let entry = self.entry(&closure, signature, span).ok_or_else(unknown)?;
        let mut parts = Vec::new();
        if is_linear {
            let transpose = self.transpose(entry, &config, params.len())?;
            parts.push((Some(transpose), types.transpose_type(ty, &config, signature).ok_or_else(unknown)?));
        } else {
            self.check(entry, &config)?;
            for kind in KINDS {
                let derivative = self.derivative_if_used(entry, &config, kind, &used, ty)?;
                parts.push((derivative, types.derivative_type(ty, &config, kind, signature).ok_or_else(unknown)?));
            }
        }
        let fused = is_pushed.then(|| self.derivative(entry, &config, Mode::Fused)).transpose()?;
        Ok(Resolution { function, request, captures: captures.into_iter().zip(params).collect(), parts, fused })
    }

    pub(crate) fn complete(&mut self, resolution: &Resolution) {
        let Some(mut body) = self.module[resolution.function].take_body() else { return };
        let mut operands = vec![body.operand(resolution.request, 0)];
        operands.extend((0..resolution.parts.len()).map(|index| self.part_value(&mut body, resolution, index)));
        body.set_operands(resolution.request, &operands);
        self.fuse_pushes(&mut body, resolution);
        self.module[resolution.function].set_body(body);
    }

    /// Gives the derivatives straight to those who extract them.
    pub(crate) fn expose_derivatives(&mut self, resolution: &Resolution) {
        let Some(mut body) = self.module[resolution.function].take_body() else { return };
        self.fuse_pushes(&mut body, resolution);
        let uses = Uses::of(&body, resolution.request);
        remove_if_unused(self.types, &mut body, resolution.request);
        for (index, kind) in
            KINDS[KINDS.len() - resolution.parts.len()..].iter().enumerate().filter(|it| uses.has(Some(*it.1)))
        {
            let derivative = self.part_value(&mut body, resolution, index);
            bypass(self.types, &mut body, resolution.request, Some(*kind), derivative);
        }
        self.module[resolution.function].set_body(body);
    }

    fn fuse_pushes(&mut self, body: &mut Body, resolution: &Resolution) {
        let Some(fused) = resolution.fused else { return };
        for push in Uses::of(body, resolution.request).pushes(self.module, body) {
            self.extend(body, |emitter| {
                emitter.b.span = emitter.b.body.span(push);
                let captures = resolution.captures.iter().map(|&(it, param)| emitter.copy_capture(it, param, push));
                let captures: Vec<_> = captures.collect();
                emitter.fuse_push(push, fused, &captures);
            });
        }
    }

    fn part_value(&mut self, body: &mut Body, resolution: &Resolution, index: usize) -> ValueId {
        let ((derivative, ty), at) = (resolution.parts[index], resolution.request);
        let Some(derivative) = derivative else { return body.undef(SilType::object(ty)) };
        let copies: Vec<_> = self.extend(body, |emitter| {
            resolution.captures.iter().map(|&(it, param)| emitter.copy_capture(it, param, at)).collect()
        });
        self.close_over(body, at, derivative, &copies, ty)
    }

    /// A whole program gets only the derivatives that it may use.
    fn derivative_if_used(
        &mut self,
        entry: FuncId,
        config: &DerivativeConfig,
        kind: DerivativeKind,
        used: &Fate,
        ty: TypeId,
    ) -> Outcome<Option<FuncId>> {
        let is_alike =
            |&other: &TypeId| !self.types.is_concrete(other) || outline(self.types, other) == outline(self.types, ty);
        if used.extracted.contains(&kind)
            || (used.escapes && (kind == DerivativeKind::Vjp || self.pushed_forward.iter().any(is_alike)))
        {
            return self.derivative(entry, config, kind.into()).map(Some);
        }
        if self.environment.options.is_whole_program && (!used.escapes || self.pushed_forward.is_empty()) {
            return Ok(None);
        }
        // Forward mode may come to it through another function, or in another module.
        Ok(self.derivative(entry, config, kind.into()).ok().or_else(|| self.trapping_derivative(entry, config, kind)))
    }

    fn trapping_derivative(
        &mut self,
        entry: FuncId,
        config: &DerivativeConfig,
        kind: DerivativeKind,
    ) -> Option<FuncId> {
        let ty = self.types.derivative_type(self.module[entry].ty, config, kind, SignatureId::EMPTY)?;
        let function =
            self.declare("adc_no_derivative", self.types.as_sil_function(ty)?.clone(), self.module[entry].span);
        self.define(function, |emitter, _| emitter.trap(NO_DERIVATIVE));
        Some(function)
    }

    /// A function value of type `ty` for a derivative with these last arguments.
    fn close_over(
        &mut self,
        body: &mut Body,
        at: InstId,
        derivative: FuncId,
        captures: &[ValueId],
        ty: TypeId,
    ) -> ValueId {
        let (types, subs) = (self.types, self.types.identity_subs(self.signature_of(derivative)));
        let wanted = types.as_sil_function(ty);
        let mut builder = Builder::before(types, body, at);
        let mut value = builder.function_ref(self.module, derivative);
        if !captures.is_empty() || !subs.is_empty() {
            value = builder.partial_apply(value, subs, captures);
        } else if wanted.is_some_and(|it| it.representation.has_context()) {
            value = builder.thin_to_thick_function(value);
        }
        let escaping = types.edit_sil_function(ty, |ty| ty.is_noescape = false);
        if !types.same(builder.type_of(value), escaping) {
            value = builder.convert(Op::ConvertFunction, value, SilType::object(escaping));
        }
        if !types.same(escaping, ty) {
            // A closure that may not escape is a closure all the same, and keeps its context alive.
            let flags = [Imm::Flag(Flag::NotGuaranteed)];
            let escapable = value;
            value = builder.value(Op::ConvertEscapeToNoescape, &[escapable], &flags, SilType::object(ty));
            builder.destroy_value(escapable);
        }
        value
    }

    /// The transpose of a linear function is its pullback at zero. Its last `captures` parameters stay last.
    fn transpose(&mut self, entry: FuncId, config: &DerivativeConfig, captures: usize) -> Outcome<FuncId> {
        let (types, signature, span) = (self.types, self.signature_of(entry), self.module[entry].span);
        let vjp = self.derivative(entry, config, Mode::Reverse)?;
        let original = types.body_type(self.module[entry].ty);
        let shapes = types
            .transpose_type(original, config, signature)
            .and_then(|it| types.as_sil_function(it))
            .zip(types.as_sil_function(original));
        let (transposed, original) = shapes.ok_or_else(|| Failure::new(Loss::UnknownFunction, span))?;
        let mut ty = SilFunctionType { signature, ..transposed.clone() };
        let others = original.params.len() - config.params.len() - captures;
        ty.params[others..].rotate_left(captures);
        let transpose = self.declare(&format!("{}_transpose", self.module[entry].name), ty.clone(), span);
        self.define(transpose, |emitter, args| {
            let args = forwarded(&args[ty.indirect_results().count()..], &ty.params);
            let seeds = &args[others..args.len() - captures];
            let mut kept = args[..others].iter().chain(&args[args.len() - captures..]).copied();
            let mut operand = |(index, param): (usize, &SilParam)| {
                if config.params.contains(index) {
                    Some(Operand::Owned(emitter.export(param.ty, param.ty, Vec::new())))
                } else {
                    kept.next()
                }
            };
            let operands: Vec<_> = original.params.iter().enumerate().filter_map(&mut operand).collect();
            let values = emitter.call(vjp, &operands);
            let results =
                values.last().map_or_else(Vec::new, |&pullback| emitter.invoke(pullback, SubsId::EMPTY, seeds));
            values.into_iter().for_each(|value| emitter.discard(value));
            emitter.finish(&ty, results);
        });
        Ok(transpose)
    }
}
