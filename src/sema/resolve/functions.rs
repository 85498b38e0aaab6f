//! Resolves function types, their parameters and their attributes.

use super::Resolver;
use crate::syntax::ast::{self, TypeExprKind};
use crate::types::{Contents, FunctionParam, FunctionType, Known, ParamOwnership, Representation, TypeId};

impl Resolver<'_> {
    pub(super) fn function(&self, written: &ast::FunctionTypeExpr) -> TypeId {
        let params = written.parameters.iter().map(|it| self.parameter(&it.ty, it.specifier, it.is_variadic));
        let mut function = FunctionType::new(params, self.ty(&written.result));
        function.throws = self.throws(&written.effects);
        self.sema.types.function(function)
    }

    /// Any error is thrown as `any Error`, whatever type `throws` names.
    pub(super) fn throws(&self, effects: &ast::Effects) -> bool {
        let is_never = |ty| self.sema.types.as_known(self.ty(ty), Known::Never).is_some();
        effects.throws != ast::Throws::No && !effects.thrown_type.as_deref().is_some_and(is_never)
    }

    pub(super) fn parameter(
        &self,
        written: &ast::TypeExpr,
        specifier: ast::Specifier,
        is_variadic: bool,
    ) -> FunctionParam {
        let types = self.sema.types;
        let (attributes, mut ty) = match &written.kind {
            TypeExprKind::Attributed(attributes, inner) => (&attributes[..], self.attributed(attributes, inner)),
            _ => (&[][..], self.ty(written)),
        };
        let has = |name: &str| attributes.iter().any(|attribute| attribute.name == name);
        match types.as_function(ty) {
            Some(function) => {
                if has("autoclosure") && !function.params.is_empty() {
                    self.sema.error(written.span, "argument type of @autoclosure parameter must be '()'");
                }
                let escapes = has("escaping") || is_variadic || specifier == ast::Specifier::Inout;
                if !escapes && function.representation.has_context() {
                    ty = types.function(FunctionType { is_noescape: true, ..function.clone() });
                }
            }
            None if types.has(ty, Contents::ERROR) => {}
            None if has("escaping") && types.optional_payload(ty).is_some() => {
                self.sema.error(written.span, "closure is already escaping in optional type argument");
            }
            None => {
                if let Some(name) = ["escaping", "autoclosure"].into_iter().find(|name| has(name)) {
                    ty = self.fail(written.span, format!("@{name} attribute only applies to function types"));
                }
            }
        }
        FunctionParam {
            ty: if is_variadic { self.sugared(Known::Array, &[ty], written.span) } else { ty },
            ownership: match specifier {
                ast::Specifier::Default => ParamOwnership::Default,
                ast::Specifier::Inout => ParamOwnership::Inout,
                ast::Specifier::Borrowing => ParamOwnership::Shared,
                ast::Specifier::Consuming => ParamOwnership::Owned,
            },
            is_variadic,
            is_autoclosure: has("autoclosure") && types.as_function(ty).is_some(),
            no_derivative: has("noDerivative"),
        }
    }

    /// Applies the attributes that are part of a function type.
    pub(super) fn attributed(&self, attributes: &[ast::Attribute], inner: &ast::TypeExpr) -> TypeId {
        if attributes.iter().any(|attribute| attribute.name == "_opaqueReturnTypeOf") {
            return TypeId::UNKNOWN;
        }
        let mut ty = self.written(inner);
        for attribute in attributes.iter().filter(|it| it.name == "differentiable" || it.name == "convention") {
            let Some(mut function) = self.sema.types.as_function(ty).cloned() else {
                let message = format!("@{} attribute only applies to function types", attribute.name);
                return if ty == TypeId::ERROR { ty } else { self.fail(attribute.span, message) };
            };
            match &attribute.arguments {
                ast::AttributeArguments::Differentiable(written) => {
                    function.differentiability = self.sema.differentiability(written.kind, attribute.span);
                    self.sema.check_differentiable_type(&function, self.context, self.signature, attribute.span);
                }
                ast::AttributeArguments::Text(convention) => {
                    function.representation = match convention.as_str() {
                        "thin" => Representation::Thin,
                        "block" => Representation::Block,
                        text if text == "c" || text.starts_with("c,") => Representation::C,
                        _ => Representation::Thick,
                    };
                }
                _ => {}
            }
            ty = self.sema.types.function(function);
        }
        ty
    }
}
