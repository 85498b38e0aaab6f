//! The rules for properties, subscripts and globals: their accessors, and where a value may be stored.

use super::members::Place;
use crate::sema::Sema;
use crate::sema::derive::is_observer;
use crate::syntax::ast::{self, Modifier};
use crate::types::{AccessorKind, Contents, DeclId, DeclKind};

impl Sema<'_> {
    pub(super) fn storage_fault(&self, id: DeclId, place: Place) -> Option<String> {
        let fault = self.accessor_list_fault(id).or_else(|| self.accessor_fault(id, place).map(String::from));
        fault.or_else(|| self.attribute_fault(id, place)).or_else(|| self.variable_fault(id, place))
    }

    fn accessor_list_fault(&self, id: DeclId) -> Option<String> {
        let (origin, mut seen) = (self.origin(id)?, Vec::new());
        let in_class = self.member_owner(id).is_some_and(|owner| self.decl(owner).kind == DeclKind::Class);
        origin.written_accessors().iter().find_map(|accessor| {
            let name = match accessor.kind {
                ast::AccessorKind::Get => "getter".into(),
                ast::AccessorKind::Set => "setter".into(),
                _ => format!("'{}'", self.sources.text(accessor.span)),
            };
            if seen.contains(&accessor.kind) {
                let article = if name.starts_with('\'') { "" } else { "a " };
                return Some(format!("variable already has {article}{name}"));
            }
            seen.push(accessor.kind);
            if origin.binding().is_some_and(|it| !matches!(it.pattern.kind, ast::PatternKind::Name { .. })) {
                return Some("getter/setter can only be defined for a single variable".into());
            }
            (in_class && accessor.annotations.has(Modifier::Mutating))
                .then(|| format!("'mutating' is not valid on {name}s in classes"))
        })
    }

    fn attribute_fault(&self, id: DeclId, Place { parent, .. }: Place) -> Option<String> {
        let (name, has_accessors) = (self.decl(id).name, !self.origin(id)?.written_accessors().is_empty());
        let attributes = &self.annotations(id).attributes;
        let holds_function =
            || self.decl(id).modifiers.is_stored && self.types.as_function(self.interface_type(id)).is_some();
        let has_wrapper = Self::wrappers(self.annotations(id)).any(|it| self.wrapper_declaration(it, id).is_some());
        Some(match parent {
            DeclKind::Protocol if has_wrapper => {
                format!("property '{name}' declared inside a protocol cannot have a wrapper")
            }
            _ if has_wrapper && !self.is_wrapped(id) => {
                "property wrapper cannot be applied to a computed property".into()
            }
            _ if !has_accessors && self.result_builder(attributes, id).is_some() && !holds_function() => {
                "adc does not support result builders on stored properties other than functions".into()
            }
            _ => return None,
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
                    "protocols cannot require properties to be immutable; declare read-only properties by using \
                     'var' with a '{ get }' specifier",
                ),
                _ => Some("property in protocol must have explicit { get } or { get set } specifier"),
            };
        }
        let has = |kinds: [AccessorKind; 2]| kinds.into_iter().any(|kind| self.written_accessor(id, kind).is_some());
        let has_bodies = accessors.iter().map(|accessor| accessor.body.is_some());
        Some(if parent == DeclKind::Protocol {
            if has_bodies.clone().any(|it| it) || has([WillSet, DidSet]) {
                "expected get or set in a protocol property"
            } else {
                (!has([Get, Read])).then_some("variable with a setter must also have a getter")?
            }
        } else if !has_bodies.clone().all(|it| it) {
            "expected '{' to start the accessor's definition"
        } else if decl.modifiers.is_let {
            if has([WillSet, DidSet]) {
                "'let' declarations cannot be observing properties"
            } else {
                "'let' declarations cannot be computed properties"
            }
        } else if self.backing_storage(id).is_some() {
            let is_computed = !accessors.iter().all(is_observer);
            is_computed.then_some("'lazy' cannot be used on a computed property")?
        } else if has([WillSet, DidSet]) {
            has([Get, Read]).then_some("a variable with an observer cannot also have a getter")?
        } else if has([Set, Modify]) && accessors.iter().any(|it| it.effects.throws != ast::Throws::No) {
            "'set' accessor is not allowed on property with 'get' accessor that is 'async' or 'throws'"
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
            _ if decl.opaque_bounds.get().is_some() && lacks_value() => {
                "property declares an opaque return type, but has no initializer expression from which to infer an \
                 underlying type"
                    .into()
            }
            _ if self.written_type(id).is_some_and(|ty| self.types.has(ty, Contents::DYNAMIC_SELF)) => {
                "stored property cannot have covariant 'Self' type".into()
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
