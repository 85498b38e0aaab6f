//! The rules for one declaration by itself: where it may stand, and what it must or must not have.

use crate::base::Span;
use crate::sema::{Sema, nearest_name};
use crate::syntax::ast::{self, Modifier};
use crate::types::{AccessorKind, Contents, DeclId, DeclKind, Fixity};

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "MainActor", "Sendable", "available", "backDeployed", "derivative", "differentiable", "discardableResult",
    "dynamicCallable", "dynamicMemberLookup", "exclusivity", "frozen", "inlinable", "inline", "main", "noDerivative",
    "nonobjc", "preconcurrency", "propertyWrapper", "resultBuilder", "transpose", "usableFromInline",
    "warn_unqualified_access",
];

/// Where a declaration stands.
#[derive(Clone, Copy)]
struct Place {
    parent: DeclKind,
    /// The kind of the type that it is a member of.
    owner: Option<DeclKind>,
}

impl Sema<'_> {
    /// What diagnostics call a declaration.
    pub(in crate::sema) fn kind_name(&self, id: DeclId) -> &'static str {
        match (self.decl(id).kind, self.member_owner(id).is_some()) {
            (DeclKind::Func, true) => "method",
            (DeclKind::Var, true) => "property",
            (DeclKind::Var, false) => "variable",
            (DeclKind::Init, _) => "initializer",
            (DeclKind::Subscript, _) => "subscript",
            (DeclKind::Struct, _) => "struct",
            (DeclKind::Enum, _) => "enum",
            (DeclKind::Class, _) => "class",
            (DeclKind::Protocol, _) => "protocol",
            _ => "function",
        }
    }

    pub(super) fn check_member(&self, id: DeclId) {
        let decl = self.decl(id);
        let Some(parent) = decl.parent else { return };
        let place = Place { parent: self.decl(parent).kind, owner: self.member_owner(id).map(|it| self.decl(it).kind) };
        for &(modifier, span) in &self.annotations(id).modifiers {
            self.modifier_fault(id, (modifier, span), place).into_iter().for_each(|message| self.error(span, message));
        }
        self.check_wrapper_attributes(self.annotations(id), id);
        self.check_attribute_names(self.annotations(id));
        let fault = self.placement_fault(id, place).map(String::from).or_else(|| match decl.kind {
            DeclKind::Func | DeclKind::Init | DeclKind::Deinit => self.function_fault(id, place),
            DeclKind::Var => {
                self.accessor_fault(id, place).map(String::from).or_else(|| self.variable_fault(id, place))
            }
            DeclKind::Subscript => self.accessor_fault(id, place).map(String::from),
            _ => None,
        });
        fault.into_iter().for_each(|message| self.error(decl.span, message));
        self.check_signature(id);
        if let Some(ast::DeclKind::AssociatedType(associated)) = self.syntax(id) {
            associated.default.iter().for_each(|default| _ = self.resolve_type(default, id));
        }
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

    pub(in crate::sema) fn check_wrapper_attributes(&self, annotations: &ast::Annotations, context: DeclId) {
        for wrapper in Self::wrappers(annotations).filter(|&it| self.wrapper_declaration(it, context).is_none()) {
            let name = self.sources.text(wrapper.ty.span);
            let message = match self.referents(wrapper.ty, context, false).first() {
                Some(&decl) if self.has_attribute(decl, "resultBuilder") => {
                    "adc does not support result builders".into()
                }
                Some(&decl) => format!("{} '{name}' cannot be used as an attribute", self.kind_name(decl)),
                None => format!("unknown attribute '{name}'"),
            };
            self.error(wrapper.span, message);
        }
    }

    fn placement_fault(&self, id: DeclId, Place { parent, owner }: Place) -> Option<&'static str> {
        use DeclKind::{
            AssociatedType, Case, Class, Deinit, Enum, Extension, Init, Module, Protocol, Struct, Subscript,
        };
        let is_wrapped = |annotations| Self::wrappers(annotations).any(|it| self.wrapper_declaration(it, id).is_some());
        Some(match self.decl(id).kind {
            Extension if parent != Module => "declaration is only valid at file scope",
            Case if parent != Enum => "enum 'case' is not allowed outside of an enum",
            AssociatedType if parent != Protocol => {
                "associated types can only be defined in a protocol; define a type or introduce a 'typealias' to \
                 satisfy an associated type requirement"
            }
            Deinit if parent != Class => "deinitializers may only be declared within a class",
            Init if owner.is_none() => "initializers may only be declared within a type",
            Subscript if owner.is_none() => "'subscript' functions may only be declared within a type",
            Struct | Enum | Class if owner == Some(Protocol) => {
                "a type cannot be nested in a protocol or its extension"
            }
            Protocol if self.decl(id).parent.is_some_and(|it| !self.generic_parameters(it).is_empty()) => {
                "a protocol cannot be nested in a generic context"
            }
            DeclKind::Var => return None,
            _ if is_wrapped(self.annotations(id)) => "property wrapper attribute can only be applied to a property",
            _ => return None,
        })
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
            Modifier::Mutating if decl.kind != DeclKind::Func => {
                "'mutating' may only be used on 'func' declarations".into()
            }
            Modifier::Mutating if owner.is_none() => "'mutating' is only valid on methods".into(),
            Modifier::Mutating if decl.modifiers.is_static => "static functions must not be declared mutating".into(),
            Modifier::Mutating if in_class => "'mutating' is not valid on instance methods in classes".into(),
            Modifier::Final if !in_class && decl.kind != DeclKind::Class => {
                "only classes and class members may be marked with 'final'".into()
            }
            Modifier::Required if !in_class => "'required' initializer in non-class type".into(),
            Modifier::Convenience if !in_class => {
                "initializers in value types are not marked with 'convenience'".into()
            }
            Modifier::Lazy if decl.modifiers.is_let => "'lazy' cannot be used on a let".into(),
            Modifier::Lazy if decl.modifiers.is_static => "'lazy' cannot be used on an already-lazy global".into(),
            Modifier::Access(_) if parent == DeclKind::Protocol => {
                format!("'{}' modifier cannot be used in protocols", self.sources.text(span))
            }
            Modifier::Weak if decl.modifiers.is_let => {
                "'weak' must be a mutable variable, because it may change at runtime".into()
            }
            Modifier::Weak | Modifier::Unowned | Modifier::UnownedUnsafe => self.ownership_fault(id, modifier)?,
            _ => return None,
        })
    }

    fn ownership_fault(&self, var: DeclId, modifier: Modifier) -> Option<String> {
        let ty = self.written_type(var).filter(|&ty| !self.types.has(ty, Contents::ERROR))?;
        let payload = self.types.optional_payload(ty);
        let (keyword, shown) =
            (if modifier == Modifier::Weak { "weak" } else { "unowned" }, self.show(payload.unwrap_or(ty), var));
        if !self.types.requires_class(payload.unwrap_or(ty), self.generic_signature(var)) {
            return Some(format!(
                "'{keyword}' may only be applied to class and class-bound protocol types, not '{shown}'"
            ));
        }
        (modifier == Modifier::Weak && payload.is_none())
            .then(|| format!("'weak' variable should have optional type '{shown}?'"))
    }

    fn function_fault(&self, id: DeclId, Place { parent, owner }: Place) -> Option<String> {
        let decl = self.decl(id);
        let is_linked = ["_silgen_name", "_extern"].iter().any(|it| self.has_attribute(id, it)) || self.is_library(id);
        let parameters = self.written_parameters(id);
        let takes_throwing = |ty| {
            let is_throwing =
                |ty| self.types.as_function(self.types.optional_payload(ty).unwrap_or(ty)).is_some_and(|it| it.throws);
            self.types
                .as_function(ty)
                .is_none_or(|function| function.params.iter().any(|param| is_throwing(param.ty) || param.is_variadic))
        };
        let message = match (parent == DeclKind::Protocol, self.written_body(id).is_some()) {
            (true, true) if decl.kind == DeclKind::Init => "protocol initializers must not have bodies",
            (true, true) => "protocol methods must not have bodies",
            (true, false) if parameters.iter().any(|it| it.default.is_some()) => {
                "default argument not permitted in a protocol method"
            }
            (false, false) if !is_linked => "expected '{' in body of function declaration",
            _ if decl.modifiers.rethrows && !takes_throwing(self.interface_type(id)) => {
                "'rethrows' function must take a throwing function argument"
            }
            _ if decl.kind == DeclKind::Init
                && owner == Some(DeclKind::Class)
                && parent == DeclKind::Extension
                && !decl.modifiers.is_convenience =>
            {
                "designated initializer cannot be declared in an extension; did you mean this to be a convenience initializer?"
            }
            _ => return self.operator_fault(id, decl.modifiers.fixity?, owner.is_some()),
        };
        Some(message.into())
    }

    fn operator_fault(&self, id: DeclId, fixity: Fixity, is_member: bool) -> Option<String> {
        let decl = self.decl(id);
        Some(match (fixity, decl.labels.len()) {
            _ if is_member && !decl.modifiers.is_static => {
                format!(
                    "operator '{}' declared in type '{}' must be 'static'",
                    decl.name,
                    self.decl(self.member_owner(id)?).name
                )
            }
            (Fixity::Infix, 1) => "unary operator implementation must have a 'prefix' or 'postfix' modifier".into(),
            (Fixity::Infix, 2) | (Fixity::Prefix | Fixity::Postfix, 1) => (!self
                .is_operator_declared(decl.name, fixity))
            .then_some("operator implementation without matching operator declaration")?
            .into(),
            _ => "operators must have one or two arguments".into(),
        })
    }

    fn accessor_fault(&self, id: DeclId, Place { parent, .. }: Place) -> Option<&'static str> {
        use AccessorKind::{DidSet, Get, Modify, Read, Set, WillSet};
        let decl = self.decl(id);
        let accessors = self.origin(id)?.written_accessors();
        if accessors.is_empty() {
            return match decl.kind {
                DeclKind::Subscript => Some("subscript must have a getter"),
                _ if parent != DeclKind::Protocol => None,
                _ if decl.modifiers.is_let => Some(
                    "protocols cannot require properties to be immutable; declare read-only properties by using 'var' with a '{ get }' specifier",
                ),
                _ => Some("property in protocol must have explicit { get } or { get set } specifier"),
            };
        }
        let has = |kinds: [AccessorKind; 2]| kinds.into_iter().any(|kind| self.written_accessor(id, kind).is_some());
        let has_bodies = accessors.iter().map(|accessor| accessor.body.is_some());
        Some(if parent == DeclKind::Protocol {
            has_bodies.clone().any(|it| it).then_some("expected get or set in a protocol property")?
        } else if !has_bodies.clone().all(|it| it) {
            "expected '{' to start the accessor's definition"
        } else if decl.modifiers.is_let {
            if has([WillSet, DidSet]) {
                "'let' declarations cannot be observing properties"
            } else {
                "'let' declarations cannot be computed properties"
            }
        } else if self.backing_storage(id).is_some() {
            let is_computed = !accessors.iter().all(crate::sema::derive::is_observer);
            is_computed.then_some("a lazy or wrapped property cannot have a getter or a setter")?
        } else if has([WillSet, DidSet]) {
            has([Get, Read]).then_some("a variable with an observer cannot also have a getter")?
        } else if has([Set, Modify]) && !has([Get, Read]) {
            "variable with a setter must also have a getter"
        } else {
            self.binding(id)?
                .initializer
                .as_ref()
                .map(|_| "variable with getter/setter cannot have an initial value")?
        })
    }

    fn variable_fault(&self, id: DeclId, Place { parent, owner }: Place) -> Option<String> {
        let (decl, binding) = (self.decl(id), self.binding(id)?);
        let storage = self.backing_storage(id).unwrap_or(id);
        let (is_static, lacks_value) = (decl.modifiers.is_static, || self.initial_value(storage).is_none());
        let keyword = if decl.modifiers.is_let { "let" } else { "var" };
        Some(match parent {
            _ if !self.decl(storage).modifiers.is_stored => return None,
            _ if self.annotations(id).has(Modifier::Lazy) && binding.initializer.is_none() => {
                "lazy properties must have an initializer".into()
            }
            _ if self.is_wrapped(id) && decl.modifiers.is_let => {
                "property wrapper can only be applied to a 'var'".into()
            }
            _ if storage != id && !matches!(binding.pattern.kind, ast::PatternKind::Name { .. }) => {
                "a lazy or wrapped declaration can only apply to a single variable".into()
            }
            DeclKind::Extension if !is_static => "extensions must not contain stored properties".into(),
            DeclKind::Enum if !is_static => "enums must not contain stored properties".into(),
            _ if is_static && !self.types.is_concrete(self.self_type(decl.parent?)) => {
                "static stored properties not supported in generic types".into()
            }
            _ if is_static && lacks_value() => {
                format!(
                    "'static {keyword}' declaration requires an initializer expression or an explicitly stated getter"
                )
            }
            _ if owner.is_none() && !self.decl(storage).modifiers.is_top_level && lacks_value() => {
                format!(
                    "global '{keyword}' declaration requires an initializer expression or an explicitly stated getter"
                )
            }
            _ if self.is_wrapped(id) && binding.ty.is_some() => {
                let (declared, wrapped) = (self.written_type(id)?, self.wrapped_type(id));
                let differs =
                    declared != wrapped && [declared, wrapped].iter().all(|&it| !self.types.has(it, Contents::ERROR));
                let (declared, wrapped) = (self.show(declared, id), self.show(wrapped, id));
                differs.then(|| format!("property type '{declared}' does not match 'wrappedValue' type '{wrapped}'"))?
            }
            _ => return None,
        })
    }
}
