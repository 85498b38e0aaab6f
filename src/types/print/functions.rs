//! Function types as text, formal and lowered.

use super::{TypePrinter, TypeStyle};
use crate::base::Symbol;
use crate::types::{
    Coroutine, Differentiability, FunctionParam, FunctionType, ParamConvention, ParamOwnership, Representation,
    ResultConvention, SilFunctionType, SilParam, SilResult, TypeId, TypeKind,
};

impl TypePrinter<'_> {
    /// A function's type as its declaration shows it, with the names that its body uses.
    pub(crate) fn declared_function_type(&mut self, ty: TypeId) {
        self.put("$");
        match self.types.written_kind(ty) {
            TypeKind::SilFunction(function) => self.sil_function(function, true),
            _ => self.ty(ty),
        }
    }

    pub(super) fn formal_function(&mut self, function: &FunctionType) {
        self.differentiability_and_convention(function.differentiability, function.representation);
        self.signature_and_space(function.signature);
        self.under(function.signature, |this| {
            this.put("(");
            this.separated(&function.params, ", ", |this, &param| this.formal_parameter(param));
            this.put(if function.throws { ") throws -> " } else { ") -> " });
            this.ty(function.result);
        });
    }

    pub(crate) fn formal_parameter(&mut self, param: FunctionParam) {
        self.put(if param.is_autoclosure { "@autoclosure " } else { "" });
        self.put(if param.no_derivative { "@noDerivative " } else { "" });
        let escapes = self.types.as_function(param.ty).is_some_and(|function| !function.is_noescape);
        self.put(match param.ownership {
            ParamOwnership::Default => "",
            ParamOwnership::Inout => "inout ",
            ParamOwnership::Owned => "__owned ",
            ParamOwnership::Shared => "__shared ",
        });
        self.put(if escapes && param.ownership != ParamOwnership::Inout { "@escaping " } else { "" });
        match self.types.array_element(param.ty).filter(|_| param.is_variadic) {
            Some(element) => self.suffixed(element, "..."),
            None => self.ty(param.ty),
        }
    }

    fn differentiability_and_convention(&mut self, kind: Differentiability, representation: Representation) {
        self.put(match kind {
            Differentiability::None => "",
            Differentiability::Normal => "@differentiable ",
            Differentiability::Forward => "@differentiable(_forward) ",
            Differentiability::Reverse => "@differentiable(reverse) ",
            Differentiability::Linear => "@differentiable(_linear) ",
        });
        let name = match representation {
            Representation::Thick => return,
            Representation::Thin => "thin",
            Representation::Method => "method",
            Representation::WitnessMethod(_) => "witness_method: ",
            Representation::C => "c",
            Representation::Block => "block",
            Representation::Other(name) => name.as_str(),
        };
        self.put("@convention(");
        self.put(name);
        if let Representation::WitnessMethod(protocol) = representation {
            self.nominal(protocol, &[]);
        }
        self.put(") ");
    }

    pub(super) fn sil_function(&mut self, function: &SilFunctionType, keeps_names: bool) {
        self.put(match function.coroutine {
            Coroutine::None => "",
            Coroutine::YieldOnce => "@yield_once ",
            Coroutine::YieldOnce2 => "@yield_once_2 ",
            Coroutine::YieldMany => "@yield_many ",
        });
        self.differentiability_and_convention(function.differentiability, function.representation);
        self.put(if function.is_noescape { "@noescape " } else { "" });
        self.attributes(false, function.extra);
        self.put(match function.callee {
            _ if function.representation != Representation::Thick => "",
            ParamConvention::Guaranteed => "@callee_guaranteed ",
            ParamConvention::Owned => "@callee_owned ",
            _ => "",
        });
        let keeps_names = keeps_names || self.style == TypeStyle::Source;
        let signature = if keeps_names { function.signature } else { self.anonymous(function.signature) };
        let pattern = self.anonymous(function.pattern);
        self.signature_and_space(signature);
        self.under(signature, |this| {
            this.put(if pattern.is_empty() { "" } else { "@substituted " });
            this.signature_and_space(pattern);
            this.under(pattern, |this| {
                this.put("(");
                this.separated(&function.params, ", ", |this, &param| this.sil_parameter(param));
                this.put(") -> ");
                this.sil_results(function);
            });
            this.put(if pattern.is_empty() { "" } else { " for " });
            this.arguments(this.types.list(function.pattern_args));
        });
    }

    fn attributes(&mut self, no_derivative: bool, extra: Symbol) {
        self.put(if no_derivative { "@noDerivative " } else { "" });
        self.put(extra.as_str());
        self.put(if extra.is_empty() { "" } else { " " });
    }

    fn sil_parameter(&mut self, param: SilParam) {
        self.attributes(param.no_derivative, param.extra);
        self.put(match param.convention {
            _ if names_convention(param.extra) => "",
            ParamConvention::Unowned => "",
            ParamConvention::Guaranteed => "@guaranteed ",
            ParamConvention::Owned => "@owned ",
            ParamConvention::In => "@in ",
            ParamConvention::InGuaranteed => "@in_guaranteed ",
            ParamConvention::Inout => "@inout ",
            ParamConvention::InoutAliasable => "@inout_aliasable ",
        });
        self.ty(param.ty);
    }

    fn sil_result(&mut self, result: SilResult) {
        self.attributes(result.no_derivative, result.extra);
        self.put(match result.convention {
            _ if names_convention(result.extra) => "",
            ResultConvention::Unowned => "",
            ResultConvention::Owned => "@owned ",
            ResultConvention::Indirect => "@out ",
            ResultConvention::Autoreleased => "@autoreleased ",
            ResultConvention::UnownedInnerPointer => "@unowned_inner_pointer ",
        });
        self.ty(result.ty);
    }

    fn sil_results(&mut self, function: &SilFunctionType) {
        let count = function.yields.len() + function.results.len() + usize::from(function.error.is_some());
        // A lone result needs parentheses if it would read as a list, or would take the `for` that follows.
        let is_ambiguous = |ty: TypeId, is_bare: bool| match self.types.kind(ty) {
            TypeKind::Tuple(_) => is_bare,
            TypeKind::SilFunction(_) => !function.pattern.is_empty(),
            _ => false,
        };
        let needs_parentheses = count != 1
            || function.results.iter().any(|it| is_ambiguous(it.ty, it.convention == ResultConvention::Unowned))
            || function.yields.iter().any(|it| is_ambiguous(it.ty, false));
        self.put(if needs_parentheses { "(" } else { "" });
        self.separated(&function.yields, ", ", |this, &yielded| {
            this.put("@yields ");
            this.sil_parameter(yielded);
        });
        self.put(if function.yields.is_empty() || function.results.is_empty() { "" } else { ", " });
        self.separated(&function.results, ", ", |this, &result| this.sil_result(result));
        if let Some(error) = function.error {
            self.put(if count > 1 { ", " } else { "" });
            let attribute = match error.convention {
                ResultConvention::Indirect => "@error_indirect",
                ResultConvention::Unowned => "@error_unowned",
                _ => "@error",
            };
            self.prefixed(attribute, error.ty);
        }
        self.put(if needs_parentheses { ")" } else { "" });
    }
}

/// Whether carried attributes include a convention that we treat as the nearest one that we have.
fn names_convention(extra: Symbol) -> bool {
    !extra.is_empty() && ["@pack_", "@in_c", "@guaranteed", "@inout"].iter().any(|it| extra.as_str().contains(it))
}
