//! Lowered function types: conventions, and how they lay out a call's arguments and results.

use super::{Differentiability, Representation, SignatureId, SilType, SubsId, TypeId, Types};
use crate::base::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum ParamConvention {
    /// Direct, with no attribute: what trivial values use.
    Unowned,
    Guaranteed,
    Owned,
    In,
    InGuaranteed,
    Inout,
    InoutAliasable,
}

impl ParamConvention {
    pub(crate) fn is_indirect(self) -> bool {
        !matches!(self, Self::Unowned | Self::Guaranteed | Self::Owned)
    }

    pub(crate) fn is_inout(self) -> bool {
        matches!(self, Self::Inout | Self::InoutAliasable)
    }

    pub(crate) fn is_consumed(self) -> bool {
        matches!(self, Self::Owned | Self::In)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum ResultConvention {
    /// Direct, with no attribute: what trivial values use.
    Unowned,
    Owned,
    /// `@out`, or `@error_indirect`.
    Indirect,
    Autoreleased,
    UnownedInnerPointer,
}

/// A parameter or a yield.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct SilParam {
    pub(crate) ty: TypeId,
    pub(crate) convention: ParamConvention,
    pub(crate) no_derivative: bool,
    /// Attributes that we only carry, such as `@sil_isolated`, as they print.
    pub(crate) extra: Symbol,
}

impl SilParam {
    pub(crate) fn new(ty: TypeId, convention: ParamConvention) -> Self {
        Self { ty, convention, no_derivative: false, extra: Symbol::EMPTY }
    }

    /// The type of the argument.
    pub(crate) fn sil_type(self) -> SilType {
        SilType { ty: self.ty, is_address: self.convention.is_indirect() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct SilResult {
    pub(crate) ty: TypeId,
    pub(crate) convention: ResultConvention,
    pub(crate) no_derivative: bool,
    /// Attributes that we only carry, as they print.
    pub(crate) extra: Symbol,
}

impl SilResult {
    pub(crate) fn new(ty: TypeId, convention: ResultConvention) -> Self {
        Self { ty, convention, no_derivative: false, extra: Symbol::EMPTY }
    }

    pub(crate) fn is_indirect(self) -> bool {
        self.convention == ResultConvention::Indirect
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) enum Coroutine {
    #[default]
    None,
    YieldOnce,
    YieldOnce2,
    YieldMany,
}

/// `<signature> @substituted <pattern> (params) -> results for <pattern_args>`.
///
/// With a pattern, the parameters, yields and results are read under it alone, and only `pattern_args` can mention
/// the invocation signature or the enclosing function's. `Types::callee_type` applies both.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct SilFunctionType {
    /// The invocation signature, which a call gives substitutions for.
    pub(crate) signature: SignatureId,
    pub(crate) pattern: SignatureId,
    pub(crate) pattern_args: SubsId,
    pub(crate) representation: Representation,
    /// How a call treats the context: `Guaranteed` or `Owned` when thick, else `Unowned`.
    pub(crate) callee: ParamConvention,
    pub(crate) coroutine: Coroutine,
    pub(crate) differentiability: Differentiability,
    pub(crate) is_noescape: bool,
    /// Attributes that we only carry, such as `@async` and `@Sendable`, as they print.
    pub(crate) extra: Symbol,
    pub(crate) params: Vec<SilParam>,
    pub(crate) yields: Vec<SilParam>,
    pub(crate) results: Vec<SilResult>,
    pub(crate) error: Option<SilResult>,
}

impl SilFunctionType {
    /// A `@convention(thin)` type.
    pub(crate) fn thin(params: Vec<SilParam>, results: Vec<SilResult>) -> Self {
        Self {
            signature: SignatureId::EMPTY,
            pattern: SignatureId::EMPTY,
            pattern_args: SubsId::EMPTY,
            representation: Representation::Thin,
            callee: ParamConvention::Unowned,
            coroutine: Coroutine::None,
            differentiability: Differentiability::None,
            is_noescape: false,
            extra: Symbol::EMPTY,
            params,
            yields: Vec::new(),
            results,
            error: None,
        }
    }

    /// The same as a `@callee_guaranteed` closure.
    #[must_use]
    pub(crate) fn thickened(self) -> Self {
        Self { representation: Representation::Thick, callee: ParamConvention::Guaranteed, ..self }
    }

    pub(crate) fn is_differentiable(&self) -> bool {
        self.differentiability != Differentiability::None
    }

    /// The results passed by address, an indirect error last. They come first among the arguments.
    pub(crate) fn indirect_results(&self) -> impl Iterator<Item = SilResult> {
        self.results.iter().chain(&self.error).copied().filter(|result| result.is_indirect())
    }

    pub(crate) fn direct_results(&self) -> impl Iterator<Item = SilResult> {
        self.results.iter().copied().filter(|result| !result.is_indirect())
    }

    /// The types of a call's arguments, or of the entry block's.
    pub(crate) fn argument_types(&self) -> impl Iterator<Item = SilType> {
        let results = self.indirect_results().map(|result| SilType::address(result.ty));
        results.chain(self.params.iter().map(|param| param.sil_type()))
    }

    /// The parameter behind an argument; `None` for an indirect result.
    pub(crate) fn param_of_argument(&self, argument: usize) -> Option<SilParam> {
        self.params.get(argument.checked_sub(self.indirect_results().count())?).copied()
    }

    /// What `apply` gives and `return` takes.
    pub(crate) fn return_type(&self, types: &Types) -> TypeId {
        let mut direct = self.direct_results().map(|result| result.ty);
        match (direct.next(), direct.next()) {
            (Some(single), None) => single,
            _ => types.tuple(self.direct_results().map(|result| result.ty)),
        }
    }

    pub(super) fn component_types_mut(&mut self) -> impl Iterator<Item = &mut TypeId> {
        let inputs = self.params.iter_mut().chain(&mut self.yields).map(|param| &mut param.ty);
        inputs.chain(self.results.iter_mut().chain(&mut self.error).map(|result| &mut result.ty))
    }
}

impl Types {
    /// The type of a callee as a call with `subs` sees it: neither generic nor `@substituted`.
    pub(crate) fn callee_type(&self, function: TypeId, subs: SubsId) -> Option<&SilFunctionType> {
        let generic = self.as_sil_function(function)?;
        if generic.signature.is_empty() {
            return self.as_sil_function(self.without_pattern(function));
        }
        self.as_sil_function(self.subst_lowered(self.body_type(function), generic.signature, subs))
    }

    /// A function's type as its body sees it: its generic parameters are free, and its pattern is applied.
    pub(crate) fn body_type(&self, function: TypeId) -> TypeId {
        match self.as_sil_function(function) {
            Some(generic) if !generic.signature.is_empty() => {
                let opened = SilFunctionType { signature: SignatureId::EMPTY, ..generic.clone() };
                self.without_pattern(self.sil_function(opened))
            }
            _ => self.without_pattern(function),
        }
    }

    /// Applies the substitutions of an `@substituted` type. Any other type is returned as it is.
    pub(crate) fn without_pattern(&self, function: TypeId) -> TypeId {
        let Some(patterned) = self.as_sil_function(function).filter(|it| !it.pattern.is_empty()) else {
            return function;
        };
        let mut plain =
            SilFunctionType { pattern: SignatureId::EMPTY, pattern_args: SubsId::EMPTY, ..patterned.clone() };
        for ty in plain.component_types_mut() {
            *ty = self.subst_lowered(*ty, patterned.pattern, patterned.pattern_args);
        }
        self.sil_function(plain)
    }

    /// A SIL function type after an edit. Any other type is returned as it is.
    pub(crate) fn edit_sil_function(&self, function: TypeId, edit: impl FnOnce(&mut SilFunctionType)) -> TypeId {
        let Some(mut edited) = self.as_sil_function(function).cloned() else { return function };
        edit(&mut edited);
        self.sil_function(edited)
    }

    /// A direct parameter that the callee borrows.
    pub(crate) fn guaranteed_param(&self, ty: TypeId, signature: SignatureId) -> SilParam {
        let is_trivial = self.is_trivial(ty, signature);
        SilParam::new(ty, if is_trivial { ParamConvention::Unowned } else { ParamConvention::Guaranteed })
    }

    /// A direct parameter that the callee consumes.
    pub(crate) fn owned_param(&self, ty: TypeId, signature: SignatureId) -> SilParam {
        SilParam::new(
            ty,
            if self.is_trivial(ty, signature) { ParamConvention::Unowned } else { ParamConvention::Owned },
        )
    }

    /// A direct result that the caller owns.
    pub(crate) fn owned_result(&self, ty: TypeId, signature: SignatureId) -> SilResult {
        let is_trivial = self.is_trivial(ty, signature);
        SilResult::new(ty, if is_trivial { ResultConvention::Unowned } else { ResultConvention::Owned })
    }
}
