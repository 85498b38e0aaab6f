//! `AdditiveArithmetic` and `Differentiable` for structs and classes, property by property.
//!
//! Invariant: a derived tangent has one property, of the same name, for each property that takes part in
//! differentiation. It looks through wrappers.

use super::{Deriver, joined};
use crate::base::{Diagnostic, OrderedSet, Symbol};
use crate::sema::Sema;
use crate::syntax::ast;
use crate::types::{Access, DeclId, DeclKind, Known, Requirement, TypeId};

impl Deriver<'_> {
    fn is_additive(&self) -> bool {
        let is_fixed =
            |&field: &DeclId| self.sema.decl(field).modifiers.is_let && self.sema.initial_value(field).is_some();
        self.kind() == DeclKind::Struct
            && !self.fields().iter().any(is_fixed)
            && self.parts_conform(Known::AdditiveArithmetic)
    }

    pub(super) fn zero(&self) -> Option<String> {
        let zero = |field| format!("{}.zero", self.sema.spell(self.sema.interface_type(field)));
        self.is_additive()
            .then(|| format!("static var zero: Self {{ {} }}", self.sema.construction(self.nominal, zero)))
    }

    pub(super) fn additive_operator(&self, operator: &str) -> Option<String> {
        let combine = |field| format!("lhs.{0} {operator} rhs.{0}", self.name(field));
        let result = self.is_additive().then(|| self.sema.construction(self.nominal, combine))?;
        Some(format!("static func {operator} (lhs: Self, rhs: Self) -> Self {{ {result} }}"))
    }

    /// The stored and wrapped properties that get a tangent. Each that cannot have one gets a warning.
    fn differentiable_properties(&self) -> Vec<DeclId> {
        let sema = self.sema;
        let takes_part = |&property: &DeclId| {
            let (decl, ty) = (sema.decl(property), sema.interface_type(property));
            let is_object = sema.types.requires_class(ty, sema.generic_signature(self.context));
            let (name, owner) = (decl.name, sema.decl(self.nominal).name);
            let message = if decl.modifiers.no_derivative {
                return false;
            } else if !self.conforms(ty, Known::Differentiable) {
                let ty = sema.show(ty, self.context);
                format!(
                    "stored property '{name}' has no derivative because '{ty}' does not conform to 'Differentiable'; \
                     add an explicit '@noDerivative' attribute"
                )
            } else if is_object || sema.is_settable(property) {
                return true;
            } else if let Some(wrapper) = Sema::wrappers(sema.annotations(property)).next() {
                let wrapper = sema.sources.text(wrapper.ty.span);
                format!(
                    "synthesis of the 'Differentiable.move(by:)' requirement for '{owner}' requires 'wrappedValue' in \
                     property wrapper '{wrapper}' to be mutable or have a non-mutating 'move(by:)'; add an explicit \
                     '@noDerivative' attribute"
                )
            } else {
                format!(
                    "synthesis of the 'Differentiable.move(by:)' requirement for '{owner}' requires all stored \
                     properties not marked with `@noDerivative` to be mutable or have a non-mutating 'move(by:)'; use \
                     'var' instead, or add an explicit '@noDerivative' attribute"
                )
            };
            sema.report(Diagnostic::warning(decl.span, message));
            for left_out in std::iter::once(property).chain(sema.backing_storage(property)) {
                sema.decl(left_out).lacks_tangent.get_or_init(|| ());
            }
            false
        };
        let is_lazy = |&property: &DeclId| sema.annotations(property).has(ast::Modifier::Lazy);
        self.fields()
            .iter()
            .map(|&field| sema.property_of(field))
            .filter(|it| !is_lazy(it))
            .filter(takes_part)
            .collect()
    }

    pub(super) fn tangent_vector(&self) -> Option<TypeId> {
        let sema = self.sema;
        if self.kind() == DeclKind::Enum {
            return None;
        }
        let (properties, this) = (self.differentiable_properties(), sema.self_type(self.context));
        let is_own_tangent = |&property: &DeclId| {
            let ty = sema.interface_type(property);
            let tangent = sema.reduce(sema.types.member(ty, "TangentVector".into()), self.context);
            tangent == sema.reduce(ty, self.context)
        };
        if self.kind() == DeclKind::Struct
            && self.conforms(this, Known::AdditiveArithmetic)
            && properties[..] == *self.fields()
            && properties.iter().all(is_own_tangent)
        {
            self.generate("typealias TangentVector = Self");
            return Some(this);
        }
        // Each property's tangent is named, not resolved: a recursive type's would be this very one.
        let members = joined(properties, "", |property| {
            let access = if sema.decl(property).modifiers.access >= Access::Public { "public " } else { "" };
            format!(
                "{access}var {}: {}.TangentVector\n",
                self.name(property),
                sema.spell(sema.interface_type(property))
            )
        });
        let protocols =
            joined(self.tangent_protocols(), ", ", |it| sema.spell(sema.types.existential_of(it)).to_string());
        let declared = self
            .generate(&format!("struct TangentVector: {protocols} {{\n{members}typealias TangentVector = Self\n}}"));
        sema.link_declarations();
        declared.first().map(|&tangent| sema.declared_type(tangent))
    }

    /// What the type's protocols ask of its `TangentVector`.
    fn tangent_protocols(&self) -> OrderedSet<DeclId> {
        let sema = self.sema;
        let tangent = sema.types.member(sema.types.param(0, 0), "TangentVector".into());
        let protocols = sema.conformed_protocols(self.nominal).into_iter();
        let requirements = protocols.flat_map(|protocol| sema.decl(protocol).requirements.get().into_iter().flatten());
        let asked = |requirement: &Requirement| match *requirement {
            Requirement::Conforms { subject, protocol } if subject == tangent => Some(protocol),
            _ => None,
        };
        requirements.filter_map(asked).collect()
    }

    pub(super) fn move_by(&self) -> Option<String> {
        let sema = self.sema;
        let tangent = sema.type_witness(self.nominal, "TangentVector".into())?;
        let head = format!("{} func move(by offset: {})", self.mutating(), sema.spell(tangent));
        let is_old = |&member: &DeclId| *sema.decl(member).labels == [Symbol::new("along")];
        if let Some(old) = sema.value_members(self.nominal, "move".into(), self.context).into_iter().find(is_old) {
            sema.report(Diagnostic::warning(sema.decl(old).span, "'move(along:)' has been renamed to 'move(by:)'"));
            return Some(format!("{head} {{ self.move(along: offset) }}"));
        }
        let (decl, _) = sema.types.as_nominal(tangent).filter(|_| self.kind() != DeclKind::Enum)?;
        let properties = self.differentiable_properties();
        let has_tangent =
            |&property: &DeclId| !sema.value_members(decl, sema.decl(property).name, self.context).is_empty();
        let body = joined(&properties, "", |&property| format!("self.{0}.move(by: offset.{0})\n", self.name(property)));
        properties.iter().all(has_tangent).then(|| format!("{head} {{\n{body}}}"))
    }

    fn mutating(&self) -> &'static str {
        if self.kind() == DeclKind::Class { "" } else { "mutating" }
    }
}
