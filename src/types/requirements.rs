//! What a generic signature implies about the types under it.
//!
//! An opened existential or an opaque type is constrained by its own bound, whatever the signature.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::equivalences::{Equivalences, Facts};
use super::{
    Contents, DeclId, DeclKind, GenericParam, GenericSignature, Known, Requirement, SignatureId, TypeId, TypeKind,
    Types,
};
use crate::base::{Symbol, limits};

/// Answers already worked out.
#[derive(Default)]
pub(super) struct Implications {
    equivalences: FxHashMap<SignatureId, Equivalences>,
    facts: FxHashMap<(SignatureId, TypeId), Arc<Facts>>,
    pub(super) minimized: FxHashMap<SignatureId, SignatureId>,
}

pub(super) type SharedImplications = Mutex<Implications>;

/// Reduces a type for `satisfies_with`.
pub(crate) type Reducer<'a> = &'a dyn Fn(TypeId) -> TypeId;

struct Reduction<'a> {
    types: &'a Types,
    equal: &'a mut dyn FnMut(TypeId) -> Option<TypeId>,
    is_endless: bool,
}

impl Reduction<'_> {
    /// `depth` counts the replacements that led to `ty`.
    fn reduce(&mut self, ty: TypeId, depth: usize) -> TypeId {
        self.reduce_as(ty, false, depth)
    }

    fn reduce_as(&mut self, ty: TypeId, is_lowered: bool, depth: usize) -> TypeId {
        self.is_endless |= depth > limits::NESTING_DEPTH;
        if self.is_endless {
            return ty;
        }
        let types = self.types;
        types.transform(ty, is_lowered, Contents::PARAM.and(Contents::MEMBER), |part| {
            let part = match *types.kind(part) {
                TypeKind::Param { .. } => part,
                TypeKind::Member { base, name } => {
                    let base = self.reduce(base, depth);
                    let member = types.member(base, name);
                    if !matches!(*types.kind(member), TypeKind::Member { base: same, .. } if same == base) {
                        return Some(self.reduce(member, depth + 1));
                    }
                    member
                }
                _ => return None,
            };
            Some(match (self.equal)(part) {
                Some(other) if other != part => self.reduce(other, depth + 1),
                _ => part,
            })
        })
    }
}

impl Types {
    pub(super) fn implications(&self) -> MutexGuard<'_, Implications> {
        self.implications.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the type is known only by its constraints: a type parameter, an opened existential or an opaque type,
    /// or a member of one.
    pub(crate) fn is_abstract(&self, ty: TypeId) -> bool {
        matches!(
            self.kind(self.member_root(ty)),
            TypeKind::Param { .. } | TypeKind::Opened { .. } | TypeKind::Opaque { .. }
        )
    }

    fn facts(&self, ty: TypeId, signature: SignatureId) -> Option<Arc<Facts>> {
        let root = self.member_root(ty);
        match *self.kind(root) {
            TypeKind::Param { .. } => self.parameter_facts(ty, signature),
            TypeKind::Opened { existential, .. } => self.bounded_facts(ty, root, existential),
            TypeKind::Opaque { decl, index, args } => {
                let decl = self.decl(decl);
                let bound = *decl.opaque_bounds.get()?.get(usize::from(index))?;
                self.bounded_facts(ty, root, self.subst(bound, decl.signature(), args))
            }
            _ => None,
        }
    }

    fn parameter_facts(&self, ty: TypeId, id: SignatureId) -> Option<Arc<Facts>> {
        // The lock is not held while deducing, which may ask further questions.
        let kept = {
            let mut implications = self.implications();
            if let Some(facts) = implications.facts.get(&(id, ty)) {
                return Some(facts.clone());
            }
            implications.equivalences.remove(&id)
        };
        let signature = self.signature(id);
        let mut classes = kept.unwrap_or_else(|| Equivalences::new(self, &signature.params, &signature.requirements));
        let facts = classes.facts(self, ty).map(Arc::new);
        if !classes.is_provisional {
            let mut implications = self.implications();
            implications.equivalences.insert(id, classes);
            implications.facts.extend(facts.clone().map(|facts| ((id, ty), facts)));
        }
        facts
    }

    /// Asks under a signature whose first parameter is the root, and whose others are the bound's arguments.
    fn bounded_facts(&self, ty: TypeId, root: TypeId, bound: TypeId) -> Option<Arc<Facts>> {
        let TypeKind::Existential(bound) = self.kind(bound) else { return None };
        let subject = self.param(0, 0);
        let mut requirements: Vec<_> =
            bound.protocols.iter().map(|&protocol| Requirement::Conforms { subject, protocol }).collect();
        let mut args = vec![root];
        for &(name, argument) in &bound.constraints {
            let other = self.param(0, args.len() as u16);
            requirements.push(Requirement::SameType { subject: self.member(subject, name), other });
            args.push(argument);
        }
        let params = (0..args.len() as u16).map(|index| GenericParam { depth: 0, index, name: Symbol::EMPTY });
        let signature = self.intern_signature(GenericSignature { params: params.collect(), requirements });
        let restated = self.member_path(subject, self.member_names(ty));
        let mut facts = Facts::clone(&*self.parameter_facts(restated, signature)?);
        facts.equal = self.subst(facts.equal, signature, self.subs(&args));
        if ty == root {
            facts.superclass = bound.superclass.or(facts.superclass);
            facts.layout = facts.layout.or_else(|| bound.is_any_object.then(Requirement::any_object));
        }
        Some(Arc::new(facts))
    }

    /// The one spelling that all types equal to `ty` under the signature share.
    pub(crate) fn reduce(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        self.reduce_as(ty, false, signature)
    }

    /// Like `reduce`, for the type of a SIL value: a parameter that equals a function type is lowered too.
    pub(crate) fn reduce_lowered(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        self.reduce_as(ty, true, signature)
    }

    fn reduce_as(&self, ty: TypeId, is_lowered: bool, signature: SignatureId) -> TypeId {
        let ty = self.canonical(ty);
        if !self.has(ty, Contents::PARAM.and(Contents::MEMBER)) {
            return ty;
        }
        let is_equation = |requirement: &Requirement| matches!(requirement, Requirement::SameType { .. });
        if !self.has(ty, Contents::MEMBER) && !self.signature(signature).requirements.iter().any(is_equation) {
            return ty;
        }
        self.reduce_by(ty, is_lowered, &mut |ty| self.facts(ty, signature).map(|facts| facts.equal))
    }

    /// `equal` gives `Facts::equal` of an abstract type. The error type if the equations would expand it for ever.
    pub(super) fn reduce_by(
        &self,
        ty: TypeId,
        is_lowered: bool,
        equal: &mut dyn FnMut(TypeId) -> Option<TypeId>,
    ) -> TypeId {
        let mut reduction = Reduction { types: self, equal, is_endless: false };
        let reduced = reduction.reduce_as(ty, is_lowered, 0);
        if reduction.is_endless { TypeId::ERROR } else { reduced }
    }

    /// The protocols that the constraints on an abstract type or an existential name or imply.
    pub(crate) fn protocols_of(&self, ty: TypeId, signature: SignatureId) -> Vec<DeclId> {
        self.constraints_on(ty, signature).map(|facts| facts.protocols.clone()).unwrap_or_default()
    }

    /// The class that an abstract type or an existential is known to inherit from.
    pub(crate) fn superclass_bound(&self, ty: TypeId, signature: SignatureId) -> Option<TypeId> {
        self.constraints_on(ty, signature)?.superclass.map(|class| self.reduce(class, signature))
    }

    fn constraints_on(&self, ty: TypeId, signature: SignatureId) -> Option<Arc<Facts>> {
        let ty = self.reduce(ty, signature);
        if let TypeKind::Existential(_) = self.kind(ty) {
            self.bounded_facts(ty, ty, ty)
        } else {
            self.facts(ty, signature)
        }
    }

    /// Whether each value of the type is one reference: a class, or a class-bound parameter or existential.
    pub(crate) fn requires_class(&self, ty: TypeId, signature: SignatureId) -> bool {
        let ty = self.reduce(ty, signature);
        match *self.kind(ty) {
            TypeKind::Nominal { decl, .. } => self.decl(decl).kind == DeclKind::Class,
            TypeKind::DynamicSelf(class) => self.requires_class(class, signature),
            _ => self.constraints_on(ty, signature).is_some_and(|facts| {
                facts.superclass.is_some() || facts.layout.is_some_and(|layout| layout == "AnyObject")
            }),
        }
    }

    /// Whether a type conforms under the signature.
    pub(crate) fn conforms(&self, ty: TypeId, protocol: DeclId, signature: SignatureId) -> bool {
        self.satisfies(Requirement::Conforms { subject: ty, protocol }, signature)
    }

    /// Whether a requirement holds under the signature. One on an erroneous type does.
    pub(crate) fn satisfies(&self, requirement: Requirement, signature: SignatureId) -> bool {
        self.satisfies_with(requirement, signature, &|ty| self.reduce(ty, signature))
    }

    /// Like `satisfies`, for a caller that can resolve pending type witnesses.
    pub(crate) fn satisfies_with(&self, requirement: Requirement, signature: SignatureId, reduce: Reducer) -> bool {
        let mut goals: smallvec::SmallVec<[_; 4]> = smallvec::smallvec![(requirement, 0)];
        while let Some((goal, depth)) = goals.pop() {
            let goal = goal.map_types(reduce);
            let holds = match goal {
                _ if self.has(goal.subject(), Contents::ERROR) => true,
                _ if depth > limits::NESTING_DEPTH => false,
                Requirement::Conforms { subject, protocol } => self
                    .conditions_to_conform(subject, protocol, signature)
                    .map(|conditions| goals.extend(conditions.into_iter().map(|it| (it, depth + 1))))
                    .is_some(),
                Requirement::Superclass { subject, class } => {
                    let start = match *self.kind(subject) {
                        TypeKind::DynamicSelf(class) => class,
                        _ => self.facts(subject, signature).and_then(|facts| facts.superclass).unwrap_or(subject),
                    };
                    self.class_chain(start).any(|ancestor| reduce(ancestor) == class)
                }
                Requirement::SameType { subject, other } => subject == other || self.has(other, Contents::ERROR),
                Requirement::Layout { subject, layout } => {
                    layout != "AnyObject" || self.requires_class(subject, signature)
                }
            };
            if !holds {
                return false;
            }
        }
        true
    }

    /// What must hold for a reduced type to conform; `None` if it cannot.
    fn conditions_to_conform(&self, ty: TypeId, protocol: DeclId, signature: SignatureId) -> Option<Vec<Requirement>> {
        if self.is_marker_protocol(protocol) {
            return Some(Vec::new());
        }
        let mut nominal = ty;
        if let TypeKind::Existential(existential) = self.kind(ty) {
            let conforms_to_itself = self.is_known(protocol, Known::Error) && *existential.protocols == [protocol];
            return conforms_to_itself.then(Vec::new);
        } else if let Some(facts) = self.facts(ty, signature) {
            if facts.protocols.contains(&protocol) {
                return Some(Vec::new());
            }
            nominal = facts.superclass?;
        }
        self.applied_conditions(nominal, protocol)
    }
}
