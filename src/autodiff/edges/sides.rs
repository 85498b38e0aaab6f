//! Matches the parameters and results of a linear map with those of the original function.

use crate::autodiff::shape::Shapes;
use crate::types::{DerivativeConfig, DerivativeKind, SemanticResult, SignatureId, SilFunctionType, TypeId};

pub(crate) fn opposite(kind: DerivativeKind) -> DerivativeKind {
    if kind == DerivativeKind::Jvp { DerivativeKind::Vjp } else { DerivativeKind::Jvp }
}

/// A parameter, or a result of the function, on one side of a linear map.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Param(usize),
    Result(usize),
}

/// What a linear map's parameters are the tangents of, and then its results. An `inout` is only among the first.
pub(crate) fn sides(original: &SilFunctionType, config: &DerivativeConfig, kind: DerivativeKind) -> [Vec<Side>; 2] {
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
    pub(crate) fn among<T: Copy>(self, params: &[T], results: &[T]) -> T {
        match self {
            Self::Param(index) => params[index],
            Self::Result(index) => results[index],
        }
    }

    pub(crate) fn ty(self, function: &SilFunctionType) -> TypeId {
        match self {
            Self::Param(index) => function.params[index].ty,
            Self::Result(index) => function.results[index].ty,
        }
    }
}

/// The argument that stands for a side, or with `None` the direct results; and where its leaves start in that.
pub(crate) fn position_of(
    shapes: &Shapes<'_>,
    function: &SilFunctionType,
    side: Side,
    signature: SignatureId,
) -> (Option<usize>, usize) {
    match side {
        Side::Param(index) => (Some(function.indirect_results().count() + index), 0),
        Side::Result(index) if function.results[index].is_indirect() => {
            (Some(function.results[..index].iter().filter(|it| it.is_indirect()).count()), 0)
        }
        Side::Result(index) => {
            let before = function.results[..index].iter().filter(|it| !it.is_indirect());
            (None, before.map(|it| shapes.of(it.ty, signature).leaves.len()).sum())
        }
    }
}
