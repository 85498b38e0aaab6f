//! Mangles generic signatures, their parameters, and associated types.

use super::Mangler;
use super::writer::Entity;
use crate::base::Symbol;
use crate::types::{DeclId, DeclKind, GenericParam, Requirement, SignatureId, TypeId, TypeKind};

impl Mangler<'_> {
    /// Writes what `signature` adds to `context`. Returns whether that was anything.
    pub(super) fn generic_signature(&mut self, signature: SignatureId, context: SignatureId) -> bool {
        let types = self.types;
        if signature.is_empty() || types.canonical_signature(signature) == types.canonical_signature(context) {
            return false;
        }
        let (own, outer) = (types.signature(signature), types.signature(context));
        // Restating one unconstrained parameter is shorter than saying that none is added.
        let restates = own.params.len() == 1 && outer.params.len() == 1 && outer.requirements.is_empty();
        let first_depth = outer.params.last().filter(|_| !restates).map_or(0, |last| last.depth + 1);
        let params = &own.params[own.params.partition_point(|param| param.depth < first_depth)..];
        let added: Vec<_> = own.requirements.iter().filter(|&&it| !self.is_implied(it, context)).collect();
        if params.is_empty() && added.is_empty() {
            return false;
        }
        let enclosing = std::mem::replace(&mut self.signature, signature);
        added.into_iter().for_each(|&requirement| self.requirement(requirement));
        self.signature = enclosing;
        self.param_counts(params, first_depth);
        true
    }

    fn is_implied(&self, requirement: Requirement, context: SignatureId) -> bool {
        let (types, outer) = (self.types, self.types.signature(context));
        let is_bound = |ty| match *types.kind(types.member_root(ty)) {
            TypeKind::Param { depth, index } => outer.position(depth, index).is_some(),
            _ => true,
        };
        is_bound(requirement.subject())
            && match requirement {
                _ if outer.requirements.contains(&requirement) => true,
                Requirement::Conforms { subject, protocol } => types.conforms(subject, protocol, context),
                Requirement::SameType { subject, other } => {
                    is_bound(other) && types.same(types.reduce(subject, context), types.reduce(other, context))
                }
                Requirement::Superclass { .. } | Requirement::Layout { .. } => false,
            }
    }

    fn param_counts(&mut self, params: &[GenericParam], first_depth: u16) {
        if !matches!(params, [only] if only.depth == first_depth) {
            self.out.put("r");
            for depth in first_depth..params.last().map_or(0, |last| last.depth + 1) {
                match params.iter().filter(|param| param.depth == depth).count().checked_sub(1) {
                    Some(more) => self.out.index(more),
                    None => self.out.put("z"),
                }
            }
        }
        self.out.put("l");
    }

    fn requirement(&mut self, requirement: Requirement) {
        // By subject: a parameter, its member, a longer path, and a type that was written before.
        let codes = match requirement {
            Requirement::Conforms { protocol, .. } => {
                self.protocol(protocol);
                ["R", "Rp", "RP", "RQ"]
            }
            Requirement::Superclass { class, .. } => {
                self.ty(class);
                ["Rb", "Rc", "RC", "RB"]
            }
            Requirement::SameType { other, .. } => {
                self.ty(other);
                ["Rs", "Rt", "RT", "RS"]
            }
            Requirement::Layout { layout, .. } if layout.as_str() == "AnyObject" => ["Rl", "Rm", "RM", "RL"],
            Requirement::Layout { .. } => return,
        };
        let subject = self.types.canonical(requirement.subject());
        let root = self.types.member_root(subject);
        if subject == root {
            self.about_param(codes[0], root);
        } else if self.out.recall(Entity::Type(subject)) {
            self.out.put(codes[3]);
        } else {
            let is_nested = self.member_path(subject);
            self.out.remember(Entity::Type(subject));
            self.about_param(codes[1 + usize::from(is_nested)], root);
        }
        if matches!(requirement, Requirement::Layout { .. }) {
            self.out.put("C");
        }
    }

    /// Writes an operator, then the place of the generic parameter that it applies to.
    pub(super) fn about_param(&mut self, code: &str, param: TypeId) {
        self.out.put(code);
        match *self.types.kind(param) {
            TypeKind::Param { depth: depth @ 1.., index } => {
                self.out.put("d");
                self.out.index(usize::from(depth - 1));
                self.out.index(usize::from(index));
            }
            TypeKind::Param { index: index @ 1.., .. } => self.out.index(usize::from(index - 1)),
            _ => self.out.put("z"),
        }
    }

    /// Writes the names of `T.A.B`, without the `T`. Returns whether there were several.
    pub(super) fn member_path(&mut self, mut ty: TypeId) -> bool {
        let mut path = Vec::new();
        while let TypeKind::Member { base, name } = *self.types.kind(ty) {
            path.push((base, name));
            ty = base;
        }
        for (position, &(base, name)) in path.iter().rev().enumerate() {
            self.associated_type(base, name);
            if path.len() > 1 {
                self.out.separator(position);
            }
        }
        path.len() > 1
    }

    /// The name is followed by its protocol only where the base has several that it could come from.
    fn associated_type(&mut self, base: TypeId, name: Symbol) {
        self.out.identifier(name);
        let protocols = self.required_protocols(base);
        if protocols.len() > 1
            && let Some(protocol) = self.declaring_protocol(&protocols, name)
        {
            self.nominal(protocol);
        }
    }

    /// The protocols of a type parameter, none of them implied by another.
    fn required_protocols(&self, ty: TypeId) -> Vec<DeclId> {
        let all = self.types.protocols_of(ty, self.signature);
        let is_implied = |protocol| all.iter().any(|&other| other != protocol && self.types.inherits(other, protocol));
        all.iter().copied().filter(|&it| !self.types.is_marker_protocol(it) && !is_implied(it)).collect()
    }

    /// Of these protocols and their ancestors, the first by name that introduces the associated type.
    pub(super) fn declaring_protocol(&self, protocols: &[DeclId], name: Symbol) -> Option<DeclId> {
        let types = self.types;
        let declares = |&protocol: &DeclId| {
            types.member_named(protocol, name).is_some_and(|it| types.decl(it).kind == DeclKind::AssociatedType)
        };
        let introduces = |&protocol: &DeclId| !types.inherited_protocols(protocol).iter().any(declares);
        let candidates = protocols.iter().flat_map(|&it| types.with_inherited(it)).filter(declares).filter(introduces);
        candidates.min_by(|&left, &right| types.compare_protocols(left, right))
    }
}
