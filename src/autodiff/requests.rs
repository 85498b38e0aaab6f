//! Finds what asks for a derivative, and answers it: witnesses, and the instructions that make `@differentiable` values.

use rustc_hash::FxHashSet;

use super::bundles::{Fate, Uses, bypass, fate, is_unresolved};
use super::closures::{Capture, Closure};
use super::context::{Context, Environment};
use super::errors::{Failure, Loss, Outcome};
use crate::base::{OrderedSet, Span};
use crate::mangle::Differentiated;
use crate::sil::{Body, Builder, Flag, FuncId, Imm, InstId, Module, Op, ValueId, WitnessId};
use crate::types::{
    DerivativeConfig, DerivativeKind, Differentiability, SignatureId, SilParam, SilType, SubsId, TypeId, Types,
};

const KINDS: [DerivativeKind; 2] = [DerivativeKind::Jvp, DerivativeKind::Vjp];
const NO_DERIVATIVE: &str = "this function has no derivative in this mode";

/// Fills in each witness and each `@differentiable` value that lacks derivatives, or reports why it cannot.
pub(crate) fn differentiate(environment: Environment<'_>, module: &mut Module) {
    let originals: OrderedSet<_> = module.function_ids().into_iter().collect();
    let mut run = Run { context: Context::new(environment, module), reported: FxHashSet::default() };
    run.context.note_witnesses();
    let filled = run.answer_witnesses();
    let mut pending: OrderedSet<_> = originals.clone();
    pending.extend(filled.iter().map(|it| it.2));
    let (mut resolutions, mut next) = (Vec::new(), 0);
    while let Some(&function) = pending.get_index(next) {
        next += 1;
        let resolved = run.answer_instructions(function, originals.contains(&function));
        pending.extend(resolved.iter().flat_map(|it| &it.parts).filter_map(|part| part.0));
        resolutions.extend(resolved);
        let body = run.context.module[function].body();
        pending.extend(body.into_iter().flat_map(|body| body.all_insts().filter_map(|inst| body.function_imm(inst))));
    }
    // Only now, so that all copies are made from functions as they were written.
    resolutions.iter().for_each(|resolution| run.context.complete(resolution));
    for (id, kind, derivative) in filled {
        let witness = &mut module.differentiability_witnesses[id];
        *(if kind == DerivativeKind::Jvp { &mut witness.jvp } else { &mut witness.vjp }) = Some(derivative);
    }
    // A whole program drops what it does not need anyway.
    if !environment.options.is_whole_program {
        let named =
            module.differentiability_witnesses.values().flat_map(|it| [Some(it.original), it.jvp, it.vjp]).flatten();
        let kept = environment.optimizer.reachable(module, &originals.into_iter().chain(named).collect::<Vec<_>>());
        module
            .function_ids()
            .into_iter()
            .filter(|it| !kept.contains(it))
            .for_each(|unused| module.remove_function(unused));
    }
}

/// The derivatives for one bundle, ready to be put into it.
pub(super) struct Resolution {
    function: FuncId,
    request: InstId,
    captures: Vec<(Capture, SilParam)>,
    /// Each with the type of its operand. One that nothing uses is left undefined.
    parts: Vec<(Option<FuncId>, TypeId)>,
}

/// The types of a function's parameters and results, whatever its conventions.
fn outline(types: &Types, function: TypeId) -> Vec<TypeId> {
    let function = types.as_sil_function(types.without_pattern(function));
    let parts =
        function.into_iter().flat_map(|it| it.params.iter().map(|it| it.ty).chain(it.results.iter().map(|it| it.ty)));
    parts.map(|ty| types.canonical(ty)).collect()
}

struct Run<'a> {
    context: Context<'a>,
    /// The operations at fault so far, so that each is reported once however many derivatives reach it.
    reported: FxHashSet<Span>,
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

    /// In generic code, what cannot be decided yet is left for a run after specialization.
    fn answer_instructions(&mut self, function: FuncId, is_original: bool) -> Vec<Resolution> {
        let mut resolved = Vec::new();
        let Some(body) = self.context.module[function].body() else { return resolved };
        let is_generic = !body.signature.is_empty();
        let is_whole_program = self.context.environment.options.is_whole_program;
        if is_generic && (is_whole_program || !is_original) {
            return resolved;
        }
        let requests: Vec<_> =
            body.all_insts().filter(|&inst| is_unresolved(body, inst)).map(|inst| (inst, body.span(inst))).collect();
        for (request, span) in requests {
            match self.context.resolve(function, request) {
                Err(failure) if !is_generic && (is_whole_program || failure.loss != Loss::Unresolved) => {
                    self.report(&failure, span)
                }
                resolution => resolved.extend(resolution),
            }
        }
        resolved
    }
}

impl Context<'_> {
    /// The original of a witness as a thin function under the derivative's signature, and the indices for that.
    fn witness_entry(&mut self, id: WitnessId) -> Outcome<(FuncId, DerivativeConfig)> {
        let (types, witness) = (self.types, self.module.differentiability_witnesses[id].clone());
        let (ty, own) = (self.module[witness.original].ty, self.signature_of(witness.original));
        let unknown = || Failure::new(Loss::UnknownFunction, witness.span);
        let base = if witness.config.signature.is_empty() { own } else { witness.config.signature };
        let original = types.as_sil_function(types.body_type(ty)).ok_or_else(unknown)?;
        let signature = types.constrained_derivative_signature(original, &witness.config, base, false);
        let subs = types.map_subs(types.identity_subs(own), |param| types.reduce(param, signature));
        let entry = self.entry(&Closure::of_function(types, witness.original, ty, subs), signature, witness.span);
        Ok((entry.ok_or_else(unknown)?, DerivativeConfig { signature: SignatureId::EMPTY, ..witness.config }))
    }

    /// A derivative with the very type and name that Swift gives it.
    fn witness_derivative(&mut self, id: WitnessId, kind: DerivativeKind) -> Option<FuncId> {
        let (types, witness) = (self.types, self.module.differentiability_witnesses[id].clone());
        let original = &self.module[witness.original];
        let names = Differentiated {
            name: original.name.as_str(),
            ty: types.as_sil_function(original.ty)?,
            config: &witness.config,
        };
        let name = names.derivative(types, kind);
        let ty = types.derivative_type(original.ty, &witness.config, kind, SignatureId::EMPTY)?;
        let declared_type = types.as_sil_function(ty)?.clone();
        let declared = self.module.function_named(name.as_str().into()).filter(|&it| !self.module[it].is_definition());
        let function = declared.unwrap_or_else(|| self.declare(&name, declared_type, witness.span));
        self.module[function].linkage = witness.linkage;
        let (entry, config) = self.witness_entry(id).ok()?;
        let made = self.derivative(entry, &config, kind);
        let later = self.prepare(self.generic_instance(entry));
        let seen = types.as_sil_function(types.body_type(ty))?;
        self.define(function, |emitter, args| {
            let (callee, subs) = match (&made, later) {
                (&Ok(derivative), _) => emitter.reference(derivative),
                (Err(Failure { loss: Loss::Unresolved, .. }), Some(copy)) => {
                    (emitter.deferred_derivative(copy, &config, kind), SubsId::EMPTY)
                }
                _ => return emitter.trap(NO_DERIVATIVE),
            };
            let operands = super::closures::forwarded(&args[seen.indirect_results().count()..], &seen.params);
            let mut results = emitter.invoke_or_throw(callee, subs, &operands, &[callee]);
            emitter.b.destroy_value(callee);
            if let Some((map, expected)) = results.last_mut().zip(seen.results.last()) {
                *map = emitter.adapt_function(*map, expected.ty);
            }
            emitter.finish(seen, results);
        });
        Some(function)
    }

    /// Makes the derivatives for a `differentiable_function` or `linear_function`.
    pub(super) fn resolve(&mut self, function: FuncId, request: InstId) -> Outcome<Resolution> {
        let types = self.types;
        let body = self.module[function].body().ok_or_else(|| Failure::new(Loss::EndlessNesting, Span::NONE))?;
        let (span, signature, ty) = (body.span(request), body.signature, body.ty(body.result(request)).ty);
        let unknown = || Failure::new(Loss::UnknownFunction, span);
        let config = types.as_sil_function(ty).ok_or_else(unknown)?.derivative_config();
        let (is_linear, used, mut captures) =
            (body.op(request) == Op::LinearFunction, fate(self.module, body, request), Vec::new());
        let closure = Closure::trace(types, body, body.operand(request, 0), request, &mut captures);
        let params = closure.captures();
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
        Ok(Resolution { function, request, captures: captures.into_iter().zip(params).collect(), parts })
    }

    fn complete(&mut self, resolution: &Resolution) {
        let Some(mut body) = self.module[resolution.function].take_body() else { return };
        let mut operands = vec![body.operand(resolution.request, 0)];
        operands.extend((0..resolution.parts.len()).map(|index| self.part_value(&mut body, resolution, index)));
        body.set_operands(resolution.request, &operands);
        self.module[resolution.function].set_body(body);
    }

    /// Gives the derivatives straight to those who extract them.
    pub(super) fn expose_derivatives(&mut self, resolution: &Resolution) {
        let Some(mut body) = self.module[resolution.function].take_body() else { return };
        let uses = Uses::of(&body, resolution.request);
        for (index, kind) in
            KINDS[KINDS.len() - resolution.parts.len()..].iter().enumerate().filter(|it| uses.has(Some(*it.1)))
        {
            let derivative = self.part_value(&mut body, resolution, index);
            bypass(self.types, &mut body, resolution.request, Some(*kind), derivative);
        }
        self.module[resolution.function].set_body(body);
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
            return self.derivative(entry, config, kind).map(Some);
        }
        if self.environment.options.is_whole_program && (!used.escapes || self.pushed_forward.is_empty()) {
            return Ok(None);
        }
        // Forward mode may come to it through another function, or in another module.
        Ok(self.derivative(entry, config, kind).ok().or_else(|| self.trapping_derivative(entry, config, kind)))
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
        let vjp = self.derivative(entry, config, DerivativeKind::Vjp)?;
        let original = types.body_type(self.module[entry].ty);
        let shapes = types
            .transpose_type(original, config, signature)
            .and_then(|it| types.as_sil_function(it))
            .zip(types.as_sil_function(original));
        let (transposed, original) = shapes.ok_or_else(|| Failure::new(Loss::UnknownFunction, span))?;
        let mut ty = crate::types::SilFunctionType { signature, ..transposed.clone() };
        let others = original.params.len() - config.params.len() - captures;
        ty.params[others..].rotate_left(captures);
        let transpose = self.declare(&format!("{}_transpose", self.module[entry].name), ty.clone(), span);
        self.define(transpose, |emitter, args| {
            use super::emit::Operand;
            let args = super::closures::forwarded(&args[ty.indirect_results().count()..], &ty.params);
            let seeds = &args[others..args.len() - captures];
            let mut kept = args[..others].iter().chain(&args[args.len() - captures..]).copied();
            let mut operand = |(index, param): (usize, &crate::types::SilParam)| {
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
