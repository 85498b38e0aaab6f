//! Which modifiers and attributes a declaration may have.

use super::members::Place;
use crate::base::Span;
use crate::sema::{Sema, nearest_name};
use crate::syntax::ast::{self, FunctionKind, Modifier, NominalKeyword};
use crate::types::{Contents, DeclId, DeclKind, TypeId};

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "MainActor", "Sendable", "available", "backDeployed", "derivative", "differentiable", "discardableResult",
    "dynamicCallable", "dynamicMemberLookup", "exclusivity", "frozen", "inlinable", "inline", "main", "noDerivative",
    "nonobjc", "preconcurrency", "propertyWrapper", "resultBuilder", "transpose", "usableFromInline",
    "warn_unqualified_access",
];

const FINAL_OUTSIDE_CLASS: &str = "only classes and class members may be marked with 'final'";

/// Why a `let` cannot have the modifier.
fn constant_fault(modifier: Modifier) -> Option<&'static str> {
    match modifier {
        Modifier::Lazy => Some("'lazy' cannot be used on a let"),
        Modifier::Weak => Some("'weak' must be a mutable variable, because it may change at runtime"),
        _ => None,
    }
}

/// Why no declaration of this kind can have the modifier, wherever it stands.
fn kind_fault(kind: &ast::DeclKind, modifier: Modifier, word: &str) -> Option<String> {
    let function = if let ast::DeclKind::Function(function) = kind { Some(function.kind) } else { None };
    let nominal = if let ast::DeclKind::Nominal(nominal) = kind { Some(nominal.keyword) } else { None };
    let is_func = matches!(function, Some(FunctionKind::Func | FunctionKind::Operator));
    let is_init = function.is_some_and(|it| !is_func && it != FunctionKind::Deinit);
    let is_variable = matches!(kind, ast::DeclKind::Variable(_));
    let is_storage = is_variable || matches!(kind, ast::DeclKind::Subscript(_));
    let only_on = |keyword: &str| format!("'{word}' may only be used on '{keyword}' declarations");
    let is_allowed = match modifier {
        Modifier::Static | Modifier::Class if !is_func && !is_storage => {
            return Some(format!("declaration cannot be marked '{word}'"));
        }
        Modifier::Mutating | Modifier::NonMutating if !is_func => return Some(only_on("func")),
        Modifier::Lazy | Modifier::Weak | Modifier::Unowned | Modifier::UnownedUnsafe if !is_variable => {
            return Some(only_on("var"));
        }
        Modifier::Convenience | Modifier::Required if !is_init => return Some(only_on("init")),
        Modifier::Prefix | Modifier::Postfix if function == Some(FunctionKind::Func) => {
            return Some(format!("'{word}' requires a function with an operator identifier"));
        }
        Modifier::Final => is_func || is_storage || nominal == Some(NominalKeyword::Class),
        Modifier::Override => is_func || is_storage || is_init || matches!(kind, ast::DeclKind::AssociatedType(_)),
        Modifier::Indirect => nominal == Some(NominalKeyword::Enum) || matches!(kind, ast::DeclKind::Cases(_)),
        Modifier::SetterAccess(_) => is_storage,
        _ => true,
    };
    (!is_allowed).then(|| format!("'{word}' modifier cannot be applied to this declaration"))
}

/// Why a modifier cannot follow another.
fn clash(earlier: Modifier, modifier: Modifier, word: &str) -> Option<String> {
    use Modifier::{Access, Class, Ignored, Static, Unowned, Weak};
    Some(match (earlier, modifier) {
        (Static | Class, Static | Class) => format!("'{word}' cannot appear after another 'static' or 'class' keyword"),
        _ if earlier == modifier && modifier != Ignored => "duplicate modifier".into(),
        (Weak | Unowned, Weak | Unowned) => "duplicate modifier".into(),
        (Access(_), Access(_)) => "multiple incompatible access-level modifiers specified".into(),
        _ => return None,
    })
}

impl Sema<'_> {
    pub(super) fn check_modifiers(&self, id: DeclId, place: Place) {
        if let Some(origin) = self.origin(id) {
            self.check_annotations(&origin.syntax, id, |modifier, span| {
                self.modifier_fault(id, (modifier, span), place)
            });
        }
    }

    /// Checks a variable that is declared in a body, and so has no `Decl`.
    pub(in crate::sema) fn check_local_modifiers(&self, syntax: &ast::Decl, context: DeclId) {
        let is_let = matches!(&syntax.kind, ast::DeclKind::Variable(variable) if variable.is_let);
        self.check_annotations(syntax, context, |modifier, span| {
            Some(match modifier {
                Modifier::Static | Modifier::Class => "static properties may only be declared on a type".into(),
                Modifier::Access(_) | Modifier::SetterAccess(_) => {
                    format!("attribute '{}' can only be used in a non-local scope", self.keyword_at(span))
                }
                Modifier::Final => FINAL_OUTSIDE_CLASS.into(),
                Modifier::Override => "'override' can only be specified on class members".into(),
                _ => constant_fault(modifier).filter(|_| is_let)?.into(),
            })
        });
    }

    /// Reports the first modifier that is amiss, and each unknown attribute.
    fn check_annotations(
        &self,
        syntax: &ast::Decl,
        context: DeclId,
        place_fault: impl Fn(Modifier, Span) -> Option<String>,
    ) {
        let modifiers = &syntax.annotations.modifiers;
        let fault = modifiers.iter().enumerate().find_map(|(index, &(modifier, span))| {
            let word = self.keyword_at(span);
            let fault = modifiers[..index].iter().find_map(|earlier| clash(earlier.0, modifier, word));
            Some((
                span,
                fault.or_else(|| kind_fault(&syntax.kind, modifier, word)).or_else(|| place_fault(modifier, span))?,
            ))
        });
        fault.into_iter().for_each(|(span, message)| self.error(span, message));
        self.check_wrapper_attributes(&syntax.annotations, context);
        self.check_attribute_names(&syntax.annotations);
    }

    /// The `private` of `private(set)`.
    fn keyword_at(&self, modifier: Span) -> &str {
        self.sources.text(modifier).split('(').next().unwrap_or_default()
    }

    /// Why a variable of this type cannot be `weak`, or else `unowned`.
    pub(in crate::sema) fn ownership_fault(&self, ty: TypeId, is_weak: bool, context: DeclId) -> Option<String> {
        let payload = self.types.optional_payload(ty);
        let referent = Some(payload.unwrap_or(ty)).filter(|&it| !self.types.has(it, Contents::ERROR))?;
        let (keyword, shown) = (if is_weak { "weak" } else { "unowned" }, self.show(referent, context));
        if self.types.requires_class(referent, self.generic_signature(context)) {
            (is_weak && payload.is_none()).then(|| format!("'weak' variable should have optional type '{shown}?'"))
        } else if self.types.as_existential(referent).is_some() || self.types.is_abstract(referent) {
            Some(format!(
                "'{keyword}' must not be applied to non-class-bound '{shown}'; consider adding a protocol conformance \
                 that has a class bound"
            ))
        } else {
            Some(format!("'{keyword}' may only be applied to class and class-bound protocol types, not '{shown}'"))
        }
    }

    fn modifier_fault(
        &self,
        id: DeclId,
        (modifier, span): (Modifier, Span),
        Place { parent, owner }: Place,
    ) -> Option<String> {
        let decl = self.decl(id);
        let in_class = owner == Some(DeclKind::Class);
        let (member, members) =
            if decl.kind == DeclKind::Var { ("property", "properties") } else { ("method", "methods") };
        Some(match modifier {
            Modifier::Static | Modifier::Class if owner.is_none() => {
                format!("static {members} may only be declared on a type")
            }
            Modifier::Class if !in_class => {
                format!("class {members} are only allowed within classes; use 'static' to declare a static {member}")
            }
            Modifier::Class if decl.modifiers.is_stored => {
                "class stored properties not supported in classes; did you mean 'static'?".into()
            }
            _ if decl.modifiers.is_let
                && let Some(message) = constant_fault(modifier) =>
            {
                message.into()
            }
            Modifier::Indirect if decl.kind == DeclKind::Case && decl.labels.is_empty() => {
                format!("enum case '{}' without associated value cannot be 'indirect'", decl.name)
            }
            Modifier::SetterAccess(_) if !self.is_settable(id) => {
                format!("'{}' modifier cannot be applied to read-only {members}", self.sources.text(span))
            }
            Modifier::Mutating if owner.is_none() => "'mutating' is only valid on methods".into(),
            Modifier::Mutating if decl.modifiers.is_static => "static functions must not be declared mutating".into(),
            Modifier::Mutating if in_class => "'mutating' is not valid on instance methods in classes".into(),
            Modifier::Final if !in_class && decl.kind != DeclKind::Class => FINAL_OUTSIDE_CLASS.into(),
            Modifier::Required if !in_class => "'required' initializer in non-class type".into(),
            Modifier::Convenience if !in_class => {
                "initializers in value types are not marked with 'convenience'".into()
            }
            Modifier::Lazy if self.is_wrapped(id) => {
                format!("property '{}' with a wrapper cannot also be lazy", decl.name)
            }
            Modifier::Lazy if decl.modifiers.is_static => "'lazy' cannot be used on an already-lazy global".into(),
            Modifier::Access(_) if decl.kind == DeclKind::Extension && !self.inheritance_clause(id).is_empty() => {
                format!(
                    "'{}' modifier cannot be used with extensions that declare protocol conformances",
                    self.sources.text(span)
                )
            }
            Modifier::Access(ast::AccessLevel::Open)
                if !in_class && !matches!(decl.kind, DeclKind::Class | DeclKind::Extension) =>
            {
                "only classes and overridable class members can be declared 'open'; use 'public'".into()
            }
            Modifier::Optional => "'optional' can only be applied to members of an @objc protocol".into(),
            Modifier::Access(_) if parent == DeclKind::Protocol => {
                format!("'{}' modifier cannot be used in protocols", self.sources.text(span))
            }
            Modifier::Weak | Modifier::Unowned | Modifier::UnownedUnsafe => {
                self.ownership_fault(self.written_type(id)?, modifier == Modifier::Weak, id)?
            }
            _ => return None,
        })
    }

    /// One that starts with an underscore only steers swiftc, and may be anything.
    fn check_attribute_names(&self, annotations: &ast::Annotations) {
        for attribute in &annotations.attributes {
            let (name, is_custom) =
                (attribute.name, matches!(attribute.arguments, ast::AttributeArguments::Custom { .. }));
            if !is_custom && !name.as_str().starts_with('_') && !ATTRIBUTES.contains(&name.as_str()) {
                let similar = nearest_name(name, ATTRIBUTES.iter().map(|&known| known.into()));
                let hint = similar.map(|similar| format!("; did you mean '{similar}'?")).unwrap_or_default();
                self.error(attribute.span, format!("unknown attribute '{name}'{hint}"));
            }
        }
    }

    /// An attribute that names a type must name a property wrapper or a result builder.
    pub(in crate::sema) fn check_wrapper_attributes(&self, annotations: &ast::Annotations, context: DeclId) {
        for wrapper in Self::wrappers(annotations).filter(|&it| self.wrapper_declaration(it, context).is_none()) {
            let name = self.sources.text(wrapper.ty.span);
            let message = match self.referents(wrapper.ty, context, false).first() {
                Some(&decl) if self.has_attribute(decl, "resultBuilder") => continue,
                Some(&decl) => format!("{} '{name}' cannot be used as an attribute", self.kind_name(decl)),
                None => format!("unknown attribute '{name}'"),
            };
            self.error(wrapper.span, message);
        }
    }
}
