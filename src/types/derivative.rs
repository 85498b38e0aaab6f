//! The types of derivatives: JVPs, VJPs, differentials, pullbacks and transposes, of lowered function types.
//!
//! Invariant: the derivative of an `@substituted` type is built under the same pattern, and each function type in it
//! carries substitutions of its own, so no parameter is left unbound.

use super::{
    Differentiability, GenericSignature, IndexSet, Known, ParamConvention, Representation, Requirement,
    ResultConvention, SignatureId, SilFunctionType, SilParam, SilResult, SubsId, TypeId, Types,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum DerivativeKind {
    Jvp,
    Vjp,
}

/// What is differentiated with respect to what. The indices are SIL's.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct DerivativeConfig {
    pub(crate) params: IndexSet,
    /// Counts the results, then the `inout` parameters.
    pub(crate) results: IndexSet,
    /// A stricter signature than the original's; empty if it is the same.
    pub(crate) signature: SignatureId,
}

/// A result of a function, or the final value of an `inout` parameter.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum SemanticResult {
    Result(usize),
    Inout(usize),
}

impl SilFunctionType {
    /// What result indices count.
    pub(crate) fn semantic_results(&self) -> impl Iterator<Item = SemanticResult> {
        let inouts = self.params.iter().enumerate().filter(|(_, it)| it.convention.is_inout() && !it.no_derivative);
        (0..self.results.len()).map(SemanticResult::Result).chain(inouts.map(|(index, _)| SemanticResult::Inout(index)))
    }

    /// What a `@differentiable` type is differentiable in: all that is not `@noDerivative`.
    pub(crate) fn derivative_config(&self) -> DerivativeConfig {
        let is_wanted = |result| !matches!(result, SemanticResult::Result(index) if self.results[index].no_derivative);
        DerivativeConfig {
            params: (0..self.params.len()).filter(|&index| !self.params[index].no_derivative).collect(),
            results: self.semantic_results().enumerate().filter(|&(_, it)| is_wanted(it)).map(|it| it.0).collect(),
            signature: SignatureId::EMPTY,
        }
    }

    #[must_use]
    pub(crate) fn with_differentiability(mut self, kind: Differentiability, config: &DerivativeConfig) -> Self {
        self.differentiability = kind;
        self.params.iter_mut().enumerate().for_each(|(index, it)| it.no_derivative = !config.params.contains(index));
        self.results.iter_mut().enumerate().for_each(|(index, it)| it.no_derivative = !config.results.contains(index));
        self
    }

    #[must_use]
    pub(crate) fn without_differentiability(mut self) -> Self {
        self.differentiability = Differentiability::None;
        self.params.iter_mut().for_each(|param| param.no_derivative = false);
        self.results.iter_mut().for_each(|result| result.no_derivative = false);
        self
    }
}

/// One side of a linear map: the tangent of a parameter or of a result.
#[derive(Clone, Copy)]
struct Tangent {
    ty: TypeId,
    is_indirect: bool,
    is_inout: bool,
    /// That of the original parameter, which a differential keeps.
    convention: Option<ParamConvention>,
}

impl Types {
    /// The type of a JVP or VJP. `context` is the signature that the original's free parameters belong to. `None` if
    /// an index is out of range, or names something without a tangent space.
    pub(crate) fn derivative_type(
        &self,
        original: TypeId,
        config: &DerivativeConfig,
        kind: DerivativeKind,
        context: SignatureId,
    ) -> Option<TypeId> {
        let mut derivative = self.constrained_original(original, config, false)?;
        let mut linear_map = self.linear_map_type(&derivative, config, kind, context)?;
        if !derivative.pattern.is_empty() {
            linear_map.pattern = derivative.pattern;
            linear_map.pattern_args = self.identity_subs(derivative.pattern);
        }
        derivative = derivative.without_differentiability();
        derivative.results.push(SilResult::new(self.sil_function(linear_map), ResultConvention::Owned));
        if derivative.representation == Representation::C {
            derivative.representation = Representation::Thin;
        }
        Some(self.sil_function(derivative))
    }

    /// The type of a differential (for `Jvp`) or a pullback (for `Vjp`), in the terms of the original's parameters.
    pub(crate) fn linear_map_type(
        &self,
        original: &SilFunctionType,
        config: &DerivativeConfig,
        kind: DerivativeKind,
        context: SignatureId,
    ) -> Option<SilFunctionType> {
        let signature = original.innermost_signature(context);
        let (params, results) = self.tangents(original, config, signature)?;
        let (inputs, outputs) = if kind == DerivativeKind::Jvp { (params, results) } else { (results, params) };
        let inputs = inputs.into_iter().map(|tangent| self.tangent_param(tangent, signature));
        let outputs = outputs.into_iter().filter(|it| !it.is_inout).map(|it| self.tangent_result(it, signature));
        Some(SilFunctionType::thin(inputs.collect(), outputs.collect()).thickened())
    }

    /// The type of a transpose: it takes the other parameters and the results, and gives the linear parameters.
    pub(crate) fn transpose_type(
        &self,
        original: TypeId,
        config: &DerivativeConfig,
        context: SignatureId,
    ) -> Option<TypeId> {
        let original = self.constrained_original(original, config, true)?;
        let pullback = self.linear_map_type(&original, config, DerivativeKind::Vjp, context)?;
        let original = original.without_differentiability();
        let kept = original.params.iter().enumerate().filter(|&(index, _)| !config.params.contains(index));
        let params = kept.map(|(_, &param)| param).chain(pullback.params).collect();
        Some(self.sil_function(SilFunctionType { params, results: pullback.results, ..original }))
    }

    /// The signature of a derivative: the given one, with all that is differentiated required to be `Differentiable`,
    /// and for a transpose to be its own tangent.
    pub(crate) fn constrained_derivative_signature(
        &self,
        original: &SilFunctionType,
        config: &DerivativeConfig,
        base: SignatureId,
        is_transpose: bool,
    ) -> SignatureId {
        let Some(protocol) = self.known(Known::Differentiable).filter(|_| !base.is_empty()) else { return base };
        let results = config.results.iter().filter_map(|index| original.results.get(index).map(|it| it.ty));
        let params = config.params.iter().filter_map(|index| original.params.get(index).map(|it| it.ty));
        let mut added = Vec::new();
        for subject in params.chain(results).filter(|&ty| !self.is_concrete(ty)) {
            if !self.conforms(subject, protocol, base) {
                added.push(Requirement::Conforms { subject, protocol });
            }
            let other = self.member(subject, "TangentVector".into());
            if is_transpose && !self.same(self.reduce(other, base), self.reduce(subject, base)) {
                added.push(Requirement::SameType { subject, other });
            }
        }
        if added.is_empty() {
            return base;
        }
        let GenericSignature { params, mut requirements } = self.signature(base).clone();
        requirements.extend(added);
        self.build_signature(params, requirements)
    }

    /// The original under the derivative's signature. A signature that fixes every parameter is dropped.
    fn constrained_original(
        &self,
        original: TypeId,
        config: &DerivativeConfig,
        is_transpose: bool,
    ) -> Option<SilFunctionType> {
        let mut function = self.as_sil_function(original)?.clone();
        if function.signature.is_empty() {
            function.pattern = self.constrained_derivative_signature(&function, config, function.pattern, is_transpose);
            return Some(function);
        }
        let base = if config.signature.is_empty() { function.signature } else { config.signature };
        function = self.as_sil_function(self.body_type(original))?.clone();
        let signature = self.constrained_derivative_signature(&function, config, base, is_transpose);
        function.component_types_mut().for_each(|ty| *ty = self.reduce(*ty, signature));
        if !self.list(self.reduced_params(signature)).iter().all(|&param| self.is_concrete(param)) {
            function.signature = signature;
        }
        Some(function)
    }

    fn reduced_params(&self, signature: SignatureId) -> SubsId {
        self.map_subs(self.identity_subs(signature), |param| self.reduce(param, signature))
    }

    /// The tangents of the differentiated parameters, and those of the results. An `inout` parameter is in both.
    fn tangents(
        &self,
        original: &SilFunctionType,
        config: &DerivativeConfig,
        signature: SignatureId,
    ) -> Option<(Vec<Tangent>, Vec<Tangent>)> {
        let tangent = |ty, is_indirect: bool, is_inout, convention| {
            let ty = self.tangent_space(ty, signature)?;
            Some(Tangent { ty, is_indirect: is_indirect || self.is_address_only(ty, signature), is_inout, convention })
        };
        let of_param = |index: usize| {
            let param = original.params.get(index)?;
            let is_inout = param.convention.is_inout() && config.params.contains(index);
            tangent(param.ty, param.convention.is_indirect(), is_inout, Some(param.convention))
        };
        let semantic_results: Vec<_> = original.semantic_results().collect();
        let of_result = |index: usize| match *semantic_results.get(index)? {
            SemanticResult::Result(at) => {
                tangent(original.results[at].ty, original.results[at].is_indirect(), false, None)
            }
            SemanticResult::Inout(at) => of_param(at),
        };
        let params: Vec<_> = config.params.iter().map(of_param).collect::<Option<_>>()?;
        let is_wrt_inout =
            |index: &usize| matches!(semantic_results[*index], SemanticResult::Inout(at) if config.params.contains(at));
        let results: IndexSet = config.results.iter().chain((0..semantic_results.len()).filter(is_wrt_inout)).collect();
        Some((params, results.iter().map(of_result).collect::<Option<_>>()?))
    }

    fn tangent_param(&self, tangent: Tangent, signature: SignatureId) -> SilParam {
        match tangent {
            Tangent { ty, is_inout: true, .. } => SilParam::new(ty, ParamConvention::Inout),
            Tangent {
                ty, is_indirect: true, convention: Some(ParamConvention::In | ParamConvention::Owned), ..
            } => SilParam::new(ty, ParamConvention::In),
            Tangent { ty, is_indirect: true, .. } => SilParam::new(ty, ParamConvention::InGuaranteed),
            Tangent { ty, convention: Some(kept @ (ParamConvention::Owned | ParamConvention::Guaranteed)), .. } => {
                SilParam::new(ty, kept)
            }
            Tangent { ty, .. } => self.guaranteed_param(ty, signature),
        }
    }

    fn tangent_result(&self, tangent: Tangent, signature: SignatureId) -> SilResult {
        if tangent.is_indirect {
            return SilResult::new(tangent.ty, ResultConvention::Indirect);
        }
        self.owned_result(tangent.ty, signature)
    }
}

impl SilFunctionType {
    /// The signature that the parameter and result types are read under.
    fn innermost_signature(&self, context: SignatureId) -> SignatureId {
        [self.pattern, self.signature].into_iter().find(|signature| !signature.is_empty()).unwrap_or(context)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::base::Span;
    use crate::types::{Decl, DeclKind, GenericParam};

    /// A pattern of two `Differentiable` parameters, and two structs whose tangent is the first of them.
    fn declare(types: &Types) -> (SignatureId, [TypeId; 2]) {
        let declare = |kind, name: &str, parent| types.declare(Decl::new(kind, name.into(), parent, Span::NONE));
        let module = Some(declare(DeclKind::Module, "_Differentiation", None));
        let protocol = declare(DeclKind::Protocol, "Differentiable", module);
        declare(DeclKind::AssociatedType, "TangentVector", Some(protocol));
        let decls = ["Scalar", "Point"].map(|name| declare(DeclKind::Struct, name, module));
        let structs = decls.map(|decl| types.nominal(decl, &[]));
        for decl in decls {
            types.decl(decl).fields.get_or_init(Box::default);
            let conformance = types.add_conformance(decl, protocol, decl);
            types.conformance(conformance).set_type_witness("TangentVector".into(), structs[0]);
        }
        let params = [0, 1].map(|index| GenericParam { depth: 0, index, name: "".into() }).to_vec();
        let requirements = [0, 1].map(|index| Requirement::Conforms { subject: types.param(0, index), protocol });
        (types.intern_signature(GenericSignature { params, requirements: requirements.to_vec() }), structs)
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn substituting_commutes_with_taking_the_derivative_type(
            params in prop::collection::vec((0..4_usize, 0..3_usize), 1..5),
            results in prop::collection::vec(0..4_usize, 1..3),
            args in [0..2_usize, 0..2_usize],
            wrt in 1..16_usize,
        ) {
            let types = Types::default();
            let (pattern, structs) = declare(&types);
            let choices = [types.param(0, 0), types.param(0, 1), structs[0], structs[1]];
            let param = |&(ty, convention): &(usize, usize)| {
                let plain = if ty < 2 { ParamConvention::In } else { ParamConvention::Unowned };
                SilParam::new(choices[ty], [plain, ParamConvention::InGuaranteed, ParamConvention::Inout][convention])
            };
            let result = |&ty: &usize| {
                SilResult::new(choices[ty], if ty < 2 { ResultConvention::Indirect } else { ResultConvention::Unowned })
            };
            let plain = SilFunctionType::thin(params.iter().map(param).collect(), results.iter().map(result).collect());
            let pattern_args = types.subs(&args.map(|arg| structs[arg]));
            let original = types.sil_function(SilFunctionType { pattern, pattern_args, ..plain.thickened() });
            let config = DerivativeConfig {
                params: (0..params.len()).filter(|&index| index == 0 || (wrt >> index) & 1 == 1).collect(),
                results: (0..results.len()).collect(),
                signature: SignatureId::EMPTY,
            };
            for kind in [DerivativeKind::Jvp, DerivativeKind::Vjp] {
                let derive = |ty| types.derivative_type(ty, &config, kind, SignatureId::EMPTY).expect("a type");
                let substituted = types.edit_sil_function(types.without_pattern(derive(original)), |derivative| {
                    derivative.results.iter_mut().for_each(|result| result.ty = types.without_pattern(result.ty));
                });
                prop_assert_eq!(substituted, derive(types.without_pattern(original)));
            }
        }
    }
}
