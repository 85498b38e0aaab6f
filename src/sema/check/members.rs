//! The rules for one declaration by itself: where it may stand, and what it must or must not have.

use crate::sema::Sema;
use crate::syntax::ast;
use crate::types::{Contents, DeclId, DeclKind, Fixity, Known, TypeId, TypeKind};

/// Where a declaration stands.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) parent: DeclKind,
    /// The kind of the type that it is a member of.
    pub(super) owner: Option<DeclKind>,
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
        self.check_modifiers(id, place);
        let fault = self.placement_fault(id, place).map(String::from).or_else(|| match decl.kind {
            DeclKind::Func | DeclKind::Init | DeclKind::Deinit => self.function_fault(id, place),
            DeclKind::Var | DeclKind::Subscript => self.storage_fault(id, place),
            _ => None,
        });
        fault.into_iter().for_each(|message| self.error(decl.span, message));
        self.check_signature(id);
        if let Some(ast::DeclKind::AssociatedType(associated)) = self.syntax(id) {
            associated.default.iter().for_each(|default| _ = self.resolve_type(default, id));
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
            Struct | Enum | Class | DeclKind::TypeAlias if owner.is_some() && self.decl(id).name == "Type" => {
                "type member must not be named 'Type', since it would conflict with the 'foo.Type' expression"
            }
            DeclKind::Var => return None,
            _ if is_wrapped(self.annotations(id)) => "property wrapper attribute can only be applied to a property",
            _ => return None,
        })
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
                "designated initializer cannot be declared in an extension; did you mean this to be a \
                 convenience initializer?"
            }
            _ => return self.operator_fault(id, decl.modifiers.fixity?, owner.is_some()),
        };
        Some(message.into())
    }

    /// Whether a parameter of a member has, or may be made to have, the type that declares the member.
    fn takes_own_type(&self, id: DeclId) -> bool {
        let (types, owner) = (self.types, self.member_owner(id));
        let is_own = |ty: TypeId| match *types.kind(types.optional_payload(ty).unwrap_or(ty)) {
            TypeKind::Nominal { decl, .. } => Some(decl) == owner,
            _ => true,
        };
        let ty = self.interface_type(id);
        self.is_library(id)
            || types.has(ty, Contents::ERROR)
            || owner.is_none_or(|it| self.decl(it).kind == DeclKind::Protocol || types.is_known(it, Known::Optional))
            || types.as_function(ty).is_none_or(|function| function.params.iter().any(|param| is_own(param.ty)))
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
            _ if is_member && !self.takes_own_type(id) => format!(
                "member operator '{}' must have at least one argument of type '{}'",
                decl.name,
                self.show(self.declared_type(self.member_owner(id)?), id)
            ),
            (Fixity::Infix, 1) => "unary operator implementation must have a 'prefix' or 'postfix' modifier".into(),
            (Fixity::Infix, 2) | (Fixity::Prefix | Fixity::Postfix, 1) => (!self
                .is_operator_declared(decl.name, fixity))
            .then_some("operator implementation without matching operator declaration")?
            .into(),
            _ => "operators must have one or two arguments".into(),
        })
    }
}
