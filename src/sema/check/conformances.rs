//! Checks that each conformance has all its witnesses.

use crate::base::{Diagnostic, Note};
use crate::sema::Sema;
use crate::types::{Access, Conformance, ConformanceId, Contents, Decl, DeclId, DeclKind, Known, Requirement, TypeId};

impl Sema<'_> {
    /// Those that one type or extension declares or implies.
    pub(super) fn check_conformances_of(&self, context: DeclId) {
        let Some(nominal) = self.nominal_of(context) else { return };
        for id in self.types.conformances_of(nominal) {
            if self.types.conformance(id).context == context {
                self.check_conformance(id);
            }
        }
    }

    fn check_conformance(&self, id: ConformanceId) {
        let conformance = self.types.conformance(id);
        let (protocol, context) = (conformance.protocol, conformance.context);
        let (span, name) = (self.decl(context).span, self.decl(protocol).name);
        let (this, signature) = (self.self_type(context), self.generic_signature(context));
        let shown = self.show(this, context);
        if self.decl(conformance.nominal).kind != DeclKind::Class
            && self.types.requires_class(self.types.existential_of(protocol), signature)
        {
            return self.error(span, format!("non-class type '{shown}' cannot conform to class protocol '{name}'"));
        }
        self.complete_type_witnesses(id);
        let mut notes = self.missing_types(id);
        if notes.is_empty() {
            notes = self.unmet_protocol_requirements(id);
        }
        if notes.is_empty() {
            notes = self.requirements_of(protocol).into_iter().flat_map(|it| self.missing_witness(id, it)).collect();
        }
        if !notes.is_empty() {
            let message = format!("type '{shown}' does not conform to protocol '{name}'");
            self.report(Diagnostic { notes, ..Diagnostic::error(span, message) });
        }
    }

    fn missing_types(&self, id: ConformanceId) -> Vec<Note> {
        let conformance = self.types.conformance(id);
        let is_missing = |name| {
            let is_declared = !self.direct_members(conformance.nominal, name, conformance.context).is_empty();
            !is_declared && conformance.type_witness(name) == Some(TypeId::ERROR)
        };
        let associated = self.associated_types(conformance.protocol).into_iter().map(|it| self.decl(it));
        let note = |it: &Decl| Note { span: it.span, message: format!("protocol requires nested type '{}'", it.name) };
        associated.filter(|it| is_missing(it.name)).map(note).collect()
    }

    /// What the protocol asks of the type and of its associated types.
    fn unmet_protocol_requirements(&self, id: ConformanceId) -> Vec<Note> {
        let (types, conformance) = (self.types, self.types.conformance(id));
        let (protocol, context) = (conformance.protocol, conformance.context);
        let (args, signature) = (types.subs(&[self.self_type(context)]), self.generic_signature(context));
        let applied = |ty| self.reduce(types.subst(ty, self.parameter_signature(protocol), args), context);
        let requirements = self.decl(protocol).requirements.get().into_iter().flatten().map(|it| it.map_types(applied));
        let note = |requirement: Requirement| {
            let subject = self.show(requirement.subject(), context);
            let message = match requirement {
                Requirement::Conforms { protocol, .. } => {
                    format!("'{subject}' does not conform to '{}'", self.decl(protocol).name)
                }
                Requirement::Superclass { class, .. } => {
                    format!("'{subject}' does not inherit from '{}'", self.show(class, context))
                }
                Requirement::SameType { other, .. } => {
                    format!("'{subject}' is not the same type as '{}'", self.show(other, context))
                }
                Requirement::Layout { .. } => format!("'{subject}' is not a class"),
            };
            Note { span: self.decl(context).span, message }
        };
        requirements.filter(|&it| !self.satisfies(it, signature)).map(note).collect()
    }

    /// Empty if there is a witness, or if an earlier error may be why there is none.
    fn missing_witness(&self, id: ConformanceId, requirement: DeclId) -> Vec<Note> {
        let conformance = self.types.conformance(id);
        if let Some(witness) = self.witness(id, requirement) {
            self.check_witness(id, requirement, witness.decl);
            return Vec::new();
        }
        let (goal, decl) = (self.goal(id, requirement), self.decl(requirement));
        if self.types.has(goal.ty, Contents::ERROR) {
            return Vec::new();
        }
        let kind = match decl.kind {
            DeclKind::Var => "property",
            DeclKind::Init => "initializer",
            DeclKind::Subscript => "subscript",
            _ => "function",
        };
        let ty = self.types.display(goal.ty, goal.signature);
        let message = format!("protocol requires {kind} '{}' with type '{ty}'", self.full_name(requirement));
        let mut notes = vec![Note { span: decl.span, message }];
        for candidate in self.own_candidates(conformance.nominal, requirement, conformance.context) {
            let mismatch = self.match_witness(&goal, candidate).err();
            notes.extend(
                mismatch.map(|it| Note { span: self.decl(candidate).span, message: format!("candidate {it}") }),
            );
        }
        notes.extend(self.obstacles_to_derivation(id));
        notes
    }

    fn obstacles_to_derivation(&self, id: ConformanceId) -> Vec<Note> {
        let Conformance { nominal, protocol, context, .. } = *self.types.conformance(id);
        let derivable = [Known::Equatable, Known::Hashable, Known::AdditiveArithmetic];
        if self.decl(nominal).kind == DeclKind::Class
            || !derivable.into_iter().any(|it| self.types.is_known(protocol, it))
        {
            return Vec::new();
        }
        let note = |(part, ty): (DeclId, TypeId)| {
            let kind = if self.decl(part).kind == DeclKind::Case { "associated value" } else { "stored property" };
            let (ty, protocol, name) = (self.show(ty, context), self.decl(protocol).name, self.decl(nominal).name);
            let message = format!(
                "{kind} type '{ty}' does not conform to protocol '{protocol}', preventing synthesized \
                 conformance of '{name}' to '{protocol}'"
            );
            Note { span: self.decl(part).span, message }
        };
        self.part_types(nominal)
            .into_iter()
            .filter(|&(_, ty)| !self.conforms(ty, protocol, context))
            .map(note)
            .collect()
    }

    /// Whether a class's member gives a fixed class where the requirement gives `Self`.
    fn forgets_subclasses(&self, requirement: DeclId, witness: DeclId) -> bool {
        let result = |decl| {
            let ty = self.interface_type(decl);
            let result = self.types.as_function(ty).map_or(ty, |function| function.result);
            Some(self.types.optional_payload(result).unwrap_or(result))
        };
        self.decl(witness).kind != DeclKind::Init
            && self.decl(witness).modifiers.fixity.is_none()
            && result(requirement) == Some(self.types.param(0, 0))
            && result(witness).is_some_and(|ty| self.types.as_nominal(ty).is_some())
    }

    fn check_witness(&self, id: ConformanceId, requirement: DeclId, witness: DeclId) {
        let fault = self
            .subclass_fault(id, requirement, witness)
            .or_else(|| self.witness_access_fault(id, requirement, witness));
        fault.into_iter().for_each(|message| self.error(self.decl(witness).span, message));
        self.inherit_differentiability(witness, requirement);
    }

    /// A class's witness must serve its subclasses too.
    fn subclass_fault(&self, id: ConformanceId, requirement: DeclId, witness: DeclId) -> Option<String> {
        let (conformance, decl) = (self.types.conformance(id), self.decl(witness));
        let class = Some(self.decl(conformance.nominal))
            .filter(|it| it.kind == DeclKind::Class && !it.modifiers.is_final)?
            .name;
        let (name, protocol) = (self.labelled_name(requirement), self.decl(conformance.protocol).name);
        if decl.kind == DeclKind::Init
            && !decl.modifiers.is_required
            && self.member_owner(witness) == Some(conformance.nominal)
        {
            return Some(format!(
                "initializer requirement '{name}' can only be satisfied by a 'required' initializer in non-final \
                 class '{class}'"
            ));
        }
        self.forgets_subclasses(requirement, witness).then(|| {
            let (name, duty) =
                if decl.kind == DeclKind::Var { (decl.name.to_string(), "specify type") } else { (name, "return") };
            let kind = self.kind_name(witness);
            format!(
                "{kind} '{name}' in non-final class '{class}' must {duty} 'Self' to conform to protocol '{protocol}'"
            )
        })
    }

    fn witness_access_fault(&self, id: ConformanceId, requirement: DeclId, witness: DeclId) -> Option<String> {
        let (conformance, modifiers) = (self.types.conformance(id), self.decl(witness).modifiers);
        let (own_access, protocol) = (self.decl(conformance.nominal).modifiers.access, self.decl(conformance.protocol));
        let hides_setter = self.is_settable(requirement)
            && self.setter_access(witness) == Access::Private
            && own_access.min(protocol.modifiers.access) > Access::FilePrivate;
        let part = if modifiers.access == Access::Private && !modifiers.is_implicit {
            ""
        } else {
            hides_setter.then_some("setter for ")?
        };
        let level = self.access_name(conformance.protocol);
        let rule = if protocol.modifiers.access <= own_access {
            format!("be declared {level} because it matches a requirement in {level} protocol")
        } else {
            "be as accessible as its enclosing type because it matches a requirement in protocol".into()
        };
        Some(format!("{part}{} '{}' must {rule} '{}'", self.kind_name(witness), self.full_name(witness), protocol.name))
    }
}
