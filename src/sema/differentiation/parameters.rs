//! Chooses the parameters that a function is differentiated with respect to, and finds its semantic results.

use super::{Refusal, refuse};
use crate::base::Span;
use crate::sema::Sema;
use crate::syntax::ast::WrtParameter;
use crate::types::{
    Contents, DeclId, DeclKind, FunctionParam, FunctionType, IndexSet, ParamOwnership, SignatureId, TypeId,
};

/// A function as differentiation sees it.
pub(super) struct Subject<'s> {
    sema: &'s Sema<'s>,
    decl: DeclId,
    signature: SignatureId,
    /// The declared parameters, then an instance's `self`.
    pub(super) params: Vec<FunctionParam>,
    pub(super) has_self: bool,
    pub(super) result: TypeId,
}

/// One of the values that a function gives back.
#[derive(Clone, Copy)]
pub(super) struct SemanticResult {
    pub(super) tangent: TypeId,
    /// Which `inout` parameter it is, if any.
    pub(super) parameter: Option<usize>,
}

impl Sema<'_> {
    pub(super) fn subject(&self, decl: DeclId, signature: SignatureId) -> Result<Subject<'_>, Refusal> {
        let ty = self.without_dynamic_self(self.reduce_under(self.interface_type(decl), signature));
        let function = self.types.as_function(ty).filter(|_| !self.types.has(ty, Contents::ERROR)).ok_or(None)?;
        let this = self.instance_parameter(decl, signature);
        let params = function.params.iter().copied().chain(this).collect();
        Ok(Subject { sema: self, decl, signature, params, has_self: this.is_some(), result: function.result })
    }

    fn instance_parameter(&self, id: DeclId, signature: SignatureId) -> Option<FunctionParam> {
        let decl = self.decl(id);
        let owner = self.member_owner(self.storage_of(id).unwrap_or(id))?;
        let ownership = if decl.modifiers.is_mutating { ParamOwnership::Inout } else { ParamOwnership::Default };
        let this =
            FunctionParam { ownership, ..FunctionParam::new(self.reduce_under(self.declared_type(owner), signature)) };
        (!decl.modifiers.is_static && decl.kind != DeclKind::Init).then_some(this)
    }
}

impl Subject<'_> {
    fn tangent(&self, ty: TypeId) -> Option<TypeId> {
        self.sema.differentiable_tangent(ty, self.signature)
    }

    pub(super) fn can_differentiate(&self, parameters: &IndexSet) -> bool {
        parameters.iter().all(|index| self.params.get(index).is_some_and(|param| self.tangent(param.ty).is_some()))
    }

    /// Those that `wrt:` lists, or else all that are differentiable.
    pub(super) fn select(&self, written: &[WrtParameter], span: Span) -> Result<IndexSet, Refusal> {
        if self.params.is_empty() {
            return refuse(
                span,
                format!("'{}' has no parameters to differentiate with respect to", self.sema.full_name(self.decl)),
            );
        }
        if written.is_empty() {
            let inferred: IndexSet =
                (0..self.params.len()).filter(|&at| self.tangent(self.params[at].ty).is_some()).collect();
            let message = "no differentiation parameters could be inferred; must differentiate with respect to \
                at least \
                           one parameter conforming to 'Differentiable'";
            return if inferred.is_empty() { refuse(span, message) } else { Ok(inferred) };
        }
        let (mut chosen, mut last) = (Vec::new(), None);
        for (position, &parameter) in written.iter().enumerate() {
            let (index, span) = self.locate(parameter)?;
            if let WrtParameter::SelfValue(_) = parameter {
                if position > 0 {
                    return refuse(span, "'self' parameter must come first in the parameter list");
                }
            } else if last.replace(index).is_some_and(|last| last >= index) {
                return refuse(span, "parameters must be specified in original order");
            }
            if self.tangent(self.params[index].ty).is_none() {
                let ty = self.sema.show(self.params[index].ty, self.decl);
                let message = format!(
                    "can only differentiate with respect to parameters that conform to 'Differentiable', but \
                     '{ty}' does not conform to 'Differentiable'"
                );
                return refuse(span, message);
            }
            chosen.push(index);
        }
        Ok(chosen.into_iter().collect())
    }

    fn locate(&self, parameter: WrtParameter) -> Result<(usize, Span), Refusal> {
        let declared = self.params.len() - usize::from(self.has_self);
        match parameter {
            WrtParameter::SelfValue(span) if self.has_self => Ok((declared, span)),
            WrtParameter::SelfValue(span) => refuse(span, "'self' parameter is only applicable to instance methods"),
            WrtParameter::Index(index, span) if index < declared => Ok((index, span)),
            WrtParameter::Index(_, span) => refuse(span, "parameter index is larger than total number of parameters"),
            WrtParameter::Named(name) => {
                match self.sema.parameters(self.decl).iter().position(|it| it.name == name.name) {
                    Some(index) => Ok((index, name.span)),
                    None => refuse(name.span, format!("unknown parameter name '{}'", name.name)),
                }
            }
        }
    }

    /// The result, or each element of it, then each chosen parameter that is `inout`.
    pub(super) fn results(&self, parameters: &IndexSet, span: Span) -> Result<Vec<SemanticResult>, Refusal> {
        let sema = self.sema;
        let returned =
            sema.types.as_tuple(self.result).map_or(vec![self.result], |it| it.iter().map(|it| it.ty).collect());
        let changed = parameters.iter().filter(|&at| self.params[at].ownership == ParamOwnership::Inout);
        let all = returned.into_iter().map(|ty| (ty, None)).chain(changed.map(|at| (self.params[at].ty, Some(at))));
        let result = |(ty, parameter)| match self.tangent(ty) {
            Some(tangent) => Ok(SemanticResult { tangent, parameter }),
            None => {
                let ty = sema.show(ty, self.decl);
                let message = format!(
                    "can only differentiate functions with results that conform to 'Differentiable', but '{ty}' \
                     does not conform to 'Differentiable'"
                );
                refuse(span, message)
            }
        };
        let results = all.map(result).collect::<Result<Vec<_>, _>>()?;
        if results.is_empty() {
            return refuse(span, format!("cannot differentiate void function '{}'", sema.full_name(self.decl)));
        }
        Ok(results)
    }

    /// The chosen parameters as a linear map lists them, `self` first, each with its tangent type.
    fn tangent_parameters(&self, parameters: &IndexSet) -> Vec<FunctionParam> {
        let mut order: Vec<_> = parameters.iter().collect();
        order.sort_by_key(|&index| !(self.has_self && index + 1 == self.params.len()));
        let tangent = |index: usize| {
            let FunctionParam { ty, ownership, .. } = self.params[index];
            let ownership = if ownership == ParamOwnership::Inout { ownership } else { ParamOwnership::Default };
            FunctionParam { ownership, ..FunctionParam::new(self.tangent(ty).unwrap_or(TypeId::ERROR)) }
        };
        order.into_iter().map(tangent).collect()
    }

    pub(super) fn differential_type(&self, parameters: &IndexSet, results: &[SemanticResult]) -> TypeId {
        let types = self.sema.types;
        let returned: Vec<_> = results.iter().filter(|it| it.parameter.is_none()).map(|it| it.tangent).collect();
        types.function(FunctionType::new(self.tangent_parameters(parameters), types.tuple_or_single(&returned)))
    }

    pub(super) fn pullback_type(&self, parameters: &IndexSet, results: &[SemanticResult]) -> TypeId {
        let types = self.sema.types;
        let (changed, read): (Vec<_>, Vec<_>) =
            self.tangent_parameters(parameters).into_iter().partition(|param| param.ownership == ParamOwnership::Inout);
        let seeds = results.iter().filter(|it| it.parameter.is_none()).map(|it| FunctionParam::new(it.tangent));
        let returned: Vec<_> = read.iter().map(|param| param.ty).collect();
        types.function(FunctionType::new(seeds.chain(changed), types.tuple_or_single(&returned)))
    }
}
