//! The indices of differentiable functions and witnesses, and the types of their derivatives.

use super::agreement::{Agreement, compare};
use super::{Checker, Findings};
use crate::base::Span;
use crate::sil::infer::result_types;
use crate::sil::{Flag, InstId, Module, Op, Stage, ValueId, WitnessId};
use crate::types::{
    Contents, DerivativeConfig, DerivativeKind, Differentiability, IndexSet, Known, ParamConvention, Representation,
    SignatureId, SilType, TypeId, TypeKind, Types,
};

/// A function, and what of it is differentiated.
struct Original<'a> {
    types: &'a Types,
    ty: TypeId,
    config: &'a DerivativeConfig,
    /// What the free parameters of its type belong to.
    context: SignatureId,
}

impl Original<'_> {
    fn index_complaint(&self) -> Option<String> {
        let function = self.types.as_sil_function(self.ty)?;
        let sets = [
            ("parameter", &self.config.params, function.params.len()),
            ("result", &self.config.results, function.semantic_results().count()),
        ];
        let is_discrete = |ty| {
            [Known::Int, Known::Bool, Known::String].into_iter().any(|known| {
                let conforms = |protocol| self.types.conforms(ty, protocol, self.context);
                self.types.as_known(ty, known).is_some()
                    && !self.types.known(Known::Differentiable).is_some_and(conforms)
            })
        };
        if let Some(index) =
            self.config.params.iter().find(|&index| function.params.get(index).is_some_and(|it| is_discrete(it.ty)))
        {
            return Some(format!("parameter {index} does not conform to 'Differentiable'"));
        }
        sets.into_iter().find_map(|(noun, indices, count)| match indices.iter().next_back() {
            None => Some(format!("there must be at least one {noun} index")),
            Some(last) => {
                (last >= count).then(|| format!("{noun} index {last} is out of range: the function has {count}"))
            }
        })
    }

    /// Checks the type of a JVP or VJP, or with no kind, of a transpose.
    fn check_derivative(&self, kind: Option<DerivativeKind>, found: TypeId, span: Span, findings: &mut Findings) {
        let types = self.types;
        let (name, expected) = match kind {
            Some(kind) => (
                if kind == DerivativeKind::Jvp { "JVP" } else { "VJP" },
                types.derivative_type(self.ty, self.config, kind, self.context),
            ),
            None => ("transpose", types.transpose_type(self.ty, self.config, self.context)),
        };
        let message = match expected {
            None if types.has(self.ty, Contents::UNDECLARED) => return findings.skip(self.ty),
            None => "a parameter or result that is differentiated has no tangent space".to_owned(),
            Some(expected) => match compare(
                types,
                essence(types, expected, self.context),
                essence(types, found, self.context),
                self.context,
            ) {
                Agreement::Same => return,
                Agreement::Unknown(undeclared) => return findings.skip(undeclared),
                Agreement::Different => {
                    let [expected, found] =
                        [expected, found].map(|ty| types.display_sil(SilType::object(ty), self.context));
                    format!("the {name} must have type '{expected}', but has type '{found}'")
                }
            },
        };
        findings.report(span, message).is_derivative_type = true;
    }
}

/// What matters to a caller: the type with its patterns applied and its own signature opened.
fn essence(types: &Types, derivative: TypeId, context: SignatureId) -> TypeId {
    let Some(signature) = types.as_sil_function(derivative).map(|function| function.signature) else {
        return derivative;
    };
    let signature = if signature.is_empty() { context } else { signature };
    let plain = |ty| {
        types.edit_sil_function(types.reduce(types.body_type(ty), signature), |function| {
            let is_thick = function.representation.has_context();
            function.representation = if is_thick { Representation::Thick } else { Representation::Thin };
            function.is_noescape = false;
            // Where a type is trivial, no convention of ownership applies.
            for param in function.params.iter_mut().filter(|param| !param.convention.is_indirect()) {
                if types.is_trivial(param.ty, signature) {
                    param.convention = ParamConvention::Unowned;
                }
            }
        })
    };
    types.edit_sil_function(plain(derivative), |function| {
        function.results.iter_mut().for_each(|result| result.ty = plain(result.ty))
    })
}

/// A linear function has no result indices in its text: it is linear in its one result.
fn with_default_result(mut config: DerivativeConfig, is_linear: bool) -> DerivativeConfig {
    if is_linear && config.results.is_empty() {
        config.results = IndexSet::from_iter([0]);
    }
    config
}

/// Lowering changes the conventions of each function on its own, so that one type no longer follows from another.
fn has_derivative_types(module: &Module) -> bool {
    module.stage != Stage::Lowered
}

fn derivative_kinds(is_linear: bool) -> &'static [Option<DerivativeKind>] {
    if is_linear { &[None] } else { &[Some(DerivativeKind::Jvp), Some(DerivativeKind::Vjp)] }
}

impl Checker<'_> {
    /// `differentiable_function` or `linear_function`.
    pub(super) fn check_bundle(&mut self, inst: InstId) {
        let (body, is_linear) = (self.body, self.body.op(inst) == Op::LinearFunction);
        let Some(function) = self.expect_function(inst, body.operand(inst, 0)) else { return };
        if function.differentiability != Differentiability::None {
            self.report(inst, "the original function is '@differentiable' already");
            return;
        }
        let config = with_default_result(body.derivative_config(inst), is_linear);
        let original = Original {
            types: self.types,
            ty: body.ty(body.operand(inst, 0)).ty,
            config: &config,
            context: self.signature(),
        };
        if let Some(complaint) = original.index_complaint() {
            self.report(inst, complaint);
            return;
        }
        if !has_derivative_types(self.module) {
            return;
        }
        let (span, reported) = (self.span(inst), self.findings.defects.len());
        for (&derivative, &kind) in body.operands(inst)[1..].iter().zip(derivative_kinds(is_linear)) {
            original.check_derivative(kind, body.ty(derivative).ty, span, self.findings);
        }
        self.findings.defects[reported..].iter_mut().for_each(|defect| defect.instructions.push(inst));
    }

    pub(super) fn check_extract(&mut self, inst: InstId, bundle: ValueId) {
        let is_linear = self.body.op(inst) == Op::LinearFunctionExtract;
        let wanted = if is_linear { "a '@differentiable(_linear)' function" } else { "a '@differentiable' function" };
        self.expect_form(inst, bundle, wanted, |kind| {
            let TypeKind::SilFunction(function) = kind else { return false };
            function.differentiability != Differentiability::None
                && (function.differentiability == Differentiability::Linear) == is_linear
        });
    }

    /// The type of a derivative may be stated, with other patterns than those that we would give it.
    pub(super) fn check_derivative_result(&mut self, inst: InstId) {
        let (types, found) = (self.types, self.body.ty(self.body.result(inst)));
        let Some(&[expected]) = result_types(types, self.module, self.body, inst).as_deref() else { return };
        if has_derivative_types(self.module)
            && !self
                .may_equal(essence(types, expected.ty, self.signature()), essence(types, found.ty, self.signature()))
        {
            let message =
                format!("the result must have type '{}', but has type '{}'", self.show(expected), self.show(found));
            self.report(inst, message).is_derivative_type = true;
        }
    }

    pub(super) fn check_witness_reference(&mut self, inst: InstId) {
        let Some(original) = self.body.function_imm(inst) else { return };
        let config = self.body.derivative_config(inst);
        let is_linear = self.body.has_flag(inst, Flag::Linear);
        let is_declared = self.module.differentiability_witnesses.values().any(|witness| {
            witness.original == original
                && (witness.kind == Differentiability::Linear) == is_linear
                && (&witness.config.params, &witness.config.results) == (&config.params, &config.results)
        });
        if !is_declared {
            let (name, params, results) = (self.module[original].name, config.params, config.results);
            self.report(
                inst,
                format!("'@{name}' has no differentiability witness for [parameters {params}] [results {results}]"),
            );
        }
    }
}

pub(super) fn check_witness(types: &Types, module: &Module, id: WitnessId, findings: &mut Findings) {
    let witness = &module.differentiability_witnesses[id];
    let spans = module.text.derivative_spans.get(&id).copied().unwrap_or_default();
    let is_linear = witness.kind == Differentiability::Linear;
    let config = with_default_result(witness.config.clone(), is_linear);
    let original = Original { types, ty: module[witness.original].ty, config: &config, context: SignatureId::EMPTY };
    if let Some(complaint) = original.index_complaint() {
        findings.report(witness.span, complaint);
        return;
    }
    let kinds = [Some(DerivativeKind::Jvp), (!is_linear).then_some(DerivativeKind::Vjp)];
    for ((derivative, kind), span) in [witness.jvp, witness.vjp].into_iter().zip(kinds).zip(spans) {
        if let Some(derivative) = derivative.filter(|_| has_derivative_types(module)) {
            original.check_derivative(kind, module[derivative].ty, span.or(witness.span), findings);
        }
    }
}
