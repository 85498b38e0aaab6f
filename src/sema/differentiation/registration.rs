//! Finds the function that a `@derivative(of:)` or `@transpose(of:)` names, and checks the one against the other.

use super::parameters::Subject;
use super::{Refusal, RegisteredDerivative, Role, refuse};
use crate::base::{Diagnostic, Span};
use crate::sema::{Found, Sema};
use crate::syntax::ast::{self, WrtParameter};
use crate::types::{AccessorKind, DeclId, DeclKind, FunctionParam, IndexSet, ParamOwnership, TypeId};

/// The type that the original must have, in the generic parameters of the function that names it.
struct Expected {
    /// Without `self`.
    params: Vec<FunctionParam>,
    this: Option<FunctionParam>,
    result: TypeId,
}

impl Sema<'_> {
    pub(super) fn register(
        &self,
        function: DeclId,
        is_transpose: bool,
        written: &ast::DerivativeAttribute,
        span: Span,
    ) -> Result<(), Refusal> {
        let signature = self.generic_signature(function);
        let subject = self.subject(function, signature)?;
        let (original, role, parameters) = match is_transpose {
            true => self.resolve_transpose(function, subject, written, span)?,
            false => self.resolve_derivative(function, subject, written, span)?,
        };
        let key = (original, role, parameters.clone());
        let mut registered = self.differentiation.registered.borrow_mut();
        if let Some(first) = registered.get(&key) {
            let error =
                Diagnostic::error(span, format!("a derivative already exists for '{}'", self.full_name(original)));
            return Err(Some(error.with_note(first.span, "other attribute declared here")));
        }
        registered.insert(key, RegisteredDerivative { original, function, role, parameters, signature, span });
        Ok(())
    }

    fn resolve_derivative(
        &self,
        function: DeclId,
        mut subject: Subject,
        written: &ast::DerivativeAttribute,
        span: Span,
    ) -> Result<(DeclId, Role, IndexSet), Refusal> {
        let Some([value, map]) = self.types.as_tuple(subject.result) else {
            let message = "'@derivative(of:)' attribute requires function to return a two-element tuple; first element \
                           must have label 'value:' and second element must have label 'pullback:' or 'differential:'";
            return refuse(span, message);
        };
        let needs =
            |what| format!("'@derivative(of:)' attribute requires function to return a two-element tuple; {what}");
        let role = match map.label.as_str() {
            _ if value.label != "value" => return refuse(span, needs("first element must have label 'value:'")),
            "pullback" => Role::Vjp,
            "differential" => Role::Jvp,
            _ => return refuse(span, needs("second element must have label 'pullback:' or 'differential:'")),
        };
        subject.result = value.ty;
        let mut params = subject.params.clone();
        let this = if subject.has_self { params.pop() } else { None };
        let original = self.find_original(function, written, &Expected { params, this, result: value.ty })?;
        let parameters = subject.select(&written.parameters, span)?;
        let results = subject.results(&parameters, span)?;
        let expected = match role {
            Role::Vjp => subject.pullback_type(&parameters, &results),
            _ => subject.differential_type(&parameters, &results),
        };
        if self.without_labels(map.ty) != expected {
            let message =
                format!("function result's '{}' type does not match '{}'", map.label, self.full_name(original));
            let note = format!("'{}' does not have expected type '{}'", map.label, self.show(expected, function));
            return Err(Some(Diagnostic::error(span, message).with_note(self.decl(function).span, note)));
        }
        Ok((original, role, parameters))
    }

    /// A linear map may label the elements of its result.
    fn without_labels(&self, map: TypeId) -> TypeId {
        let Some(mut function) = self.types.as_function(map).cloned() else { return map };
        if let Some(elements) = self.types.as_tuple(function.result) {
            function.result = self.types.tuple(elements.iter().map(|element| element.ty));
        }
        self.types.function(function)
    }

    /// A transpose takes the original's other parameters and then its result, and returns the linear parameters.
    fn resolve_transpose(
        &self,
        function: DeclId,
        subject: Subject,
        written: &ast::DerivativeAttribute,
        span: Span,
    ) -> Result<(DeclId, Role, IndexSet), Refusal> {
        let returned =
            self.types.as_tuple(subject.result).map_or(vec![subject.result], |it| it.iter().map(|it| it.ty).collect());
        let mut params = subject.params;
        let mut this = if subject.has_self { params.pop() } else { None };
        let Some(seed) = params.pop() else {
            return refuse(span, "a transpose must take the result of the original function");
        };
        let inferred: Vec<_> = (0..returned.len()).map(|index| WrtParameter::Index(index, span)).collect();
        let listed = if written.parameters.is_empty() { &inferred } else { &written.parameters };
        if listed.len() != returned.len() {
            return refuse(span, "a transpose must return one value for each linearity parameter");
        }
        let mut indices = Vec::new();
        for (&parameter, &ty) in listed.iter().zip(&returned) {
            match parameter {
                WrtParameter::Named(name) => {
                    return refuse(
                        name.span,
                        format!(
                            "cannot use named 'wrt' parameters in '@transpose(of:)' attribute, found '{}'",
                            name.name
                        ),
                    );
                }
                WrtParameter::SelfValue(span) if subject.has_self => {
                    return refuse(
                        span,
                        "the transpose of an instance method must be a 'static' method in the same type when \
                         'self' is a linearity parameter",
                    );
                }
                WrtParameter::SelfValue(_) => this = Some(FunctionParam::new(ty)),
                WrtParameter::Index(index, _)
                    if index <= params.len() && indices.last().is_none_or(|&last| last < index) =>
                {
                    params.insert(index, FunctionParam::new(ty));
                    indices.push(index);
                }
                WrtParameter::Index(_, span) => return refuse(span, "parameters must be specified in original order"),
            }
        }
        indices.extend((this.is_some() && !subject.has_self).then_some(params.len()));
        returned.iter().chain([&seed.ty]).try_for_each(|&ty| self.check_own_tangent(ty, function, span))?;
        let original = self.find_original(function, written, &Expected { params, this, result: seed.ty })?;
        Ok((original, Role::Transpose, indices.into_iter().collect()))
    }

    fn check_own_tangent(&self, ty: TypeId, function: DeclId, span: Span) -> Result<(), Refusal> {
        if self.differentiable_tangent(ty, self.generic_signature(function)) == Some(ty) {
            return Ok(());
        }
        let ty = self.show(ty, function);
        let message = format!(
            "can only transpose with respect to parameters that conform to 'Differentiable' and where \
             '{ty} == {ty}.TangentVector'"
        );
        refuse(span, message)
    }

    fn find_original(
        &self,
        function: DeclId,
        written: &ast::DerivativeAttribute,
        expected: &Expected,
    ) -> Result<DeclId, Refusal> {
        let (name, candidates) = (written.original.base, self.original_candidates(function, written)?);
        let as_function = |candidate: DeclId| match (self.decl(candidate).kind, written.accessor) {
            (DeclKind::Func | DeclKind::Init, None) => Some(candidate),
            (DeclKind::Var | DeclKind::Subscript, None | Some(ast::AccessorKind::Get)) => {
                self.accessor(candidate, AccessorKind::Get)
            }
            (DeclKind::Var | DeclKind::Subscript, Some(ast::AccessorKind::Set)) => {
                self.accessor(candidate, AccessorKind::Set)
            }
            _ => None,
        };
        let mut matches: Vec<_> = candidates
            .iter()
            .copied()
            .filter_map(as_function)
            .filter(|&it| self.is_original(it, function, expected))
            .collect();
        // The labels of the derivative settle a tie, and then a member of the derivative's own type does.
        let owner = |it: DeclId| self.member_owner(self.storage_of(it).unwrap_or(it));
        matches.sort_by_key(|&it| {
            (
                self.is_requirement(it),
                self.decl(it).labels != self.decl(function).labels,
                owner(it) != self.member_owner(function),
            )
        });
        let Some(&original) = matches.first() else {
            let error =
                Diagnostic::error(name.span, format!("referenced declaration '{}' could not be resolved", name.name));
            let note = |error: Diagnostic, &it: &DeclId| {
                error.with_note(
                    self.decl(it).span,
                    format!("candidate {} does not have the expected type", self.kind_name(it)),
                )
            };
            return Err(Some(candidates.iter().filter(|&&it| !self.is_library(it)).fold(error, note)));
        };
        self.check_original(original, function, name)
    }

    fn original_candidates(
        &self,
        function: DeclId,
        written: &ast::DerivativeAttribute,
    ) -> Result<Vec<DeclId>, Refusal> {
        let ast::DeclName { base: name, labels } = &written.original;
        let mut candidates = self.named_declarations(function, written)?;
        if candidates.is_empty() {
            return refuse(name.span, format!("cannot find '{}' in scope", name.name));
        }
        candidates.retain(|&it| labels.as_ref().is_none_or(|labels| **labels == *self.decl(it).labels));
        // A requirement hides its default implementations, which are what can have a derivative.
        for requirement in candidates.clone().into_iter().filter(|&it| self.is_requirement(it)) {
            let protocol = self.member_owner(requirement);
            candidates.extend(protocol.into_iter().flat_map(|it| self.default_candidates(it, requirement, function)));
        }
        Ok(candidates)
    }

    /// Gives the original back, if it is one that `function` may be registered for.
    fn check_original(&self, original: DeclId, function: DeclId, name: ast::Ident) -> Result<DeclId, Refusal> {
        if self.storage_of(original).is_some_and(|storage| self.decl(storage).modifiers.is_stored) {
            return refuse(name.span, format!("cannot register derivative for stored property '{}'", name.name));
        }
        if self.is_requirement(original) {
            return refuse(name.span, format!("cannot register derivative for protocol requirement '{}'", name.name));
        }
        if self.throws(function) && !self.throws(original) {
            return refuse(name.span, format!("the derivative of '{}' cannot throw, because it does not", name.name));
        }
        Ok(original)
    }

    fn named_declarations(&self, function: DeclId, written: &ast::DerivativeAttribute) -> Result<Vec<DeclId>, Refusal> {
        let name = written.original.base;
        if let Some(base) = &written.base {
            if let Some(module) = self.qualifying_module(base, function) {
                return Ok(self.lookup_in_module(module, name.name, function));
            }
            let nominal = self.referents(base, function, true).first().copied();
            let ty = nominal.map_or_else(|| self.resolve_type(base, function), |nominal| self.declared_type(nominal));
            return if ty == TypeId::ERROR { Err(None) } else { Ok(self.lookup_member(ty, name.name, function)) };
        }
        Ok(match self.lookup_unqualified(name, function) {
            Found::Values(candidates) => candidates.iter().map(|candidate| candidate.decl).collect(),
            _ => Vec::new(),
        })
    }

    /// Whether a candidate has the expected type and the same generic parameters, under no stronger requirements.
    fn is_original(&self, candidate: DeclId, function: DeclId, expected: &Expected) -> bool {
        let (types, signature) = (self.types, self.generic_signature(function));
        let positions = |decl| self.generic_parameters(decl).iter().map(|param| (param.depth, param.index));
        let owner = |it: DeclId| self.member_owner(self.storage_of(it).unwrap_or(it));
        let is_protocol = |it: Option<DeclId>| it.is_some_and(|it| self.decl(it).kind == DeclKind::Protocol);
        let has_same_owner =
            owner(candidate) == owner(function) || (is_protocol(owner(candidate)) && is_protocol(owner(function)));
        if !has_same_owner || !positions(candidate).eq(positions(function)) {
            return false;
        }
        let Ok(actual) = self.subject(candidate, signature) else { return false };
        let shape = |param: &FunctionParam| (self.escaping(param.ty), param.ownership == ParamOwnership::Inout);
        let declared = self.generic_signature(candidate);
        actual.result == expected.result
            && actual.has_self == expected.this.is_some()
            && actual.params.iter().map(shape).eq(expected.params.iter().chain(&expected.this).map(shape))
            && self.unmet_requirement(declared, types.identity_subs(declared), signature).is_none()
    }
}
