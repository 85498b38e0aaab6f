//! Finds the declarations that a name may refer to, and drops those that cannot fit.
//!
//! Invariant: a name is committed to a declaration here only if no other could lead to a better solution. Real
//! choices are left to `search`.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Solver;
use super::constraint::{Constraint, Score};
use super::draft::{Candidate, DraftId, LiteralKind, MemberStyle, Resolution, Target, Use, UseId};
use super::rank::Rank;
use super::state::{Change, Flags};
use crate::base::Symbol;
use crate::sema::body::arguments::{Matching, Slot, Source, match_arguments};
use crate::types::{DeclId, DeclKind, FunctionParam, Requirement, TypeId, TypeKind};

/// A candidate that survived a probe.
pub(super) struct Viable {
    pub(super) candidate: Candidate,
    /// What choosing it costs at the least.
    pub(super) score: Score,
    /// The type that it gives, if that is known.
    pub(super) result: Option<TypeId>,
    /// It left no constraint pending, so it is sure to fit.
    pub(super) is_certain: bool,
    /// Its type as far as the probe filled it in, unless some requirement is still open.
    shape: Option<TypeId>,
}

/// What a member is looked up in.
#[derive(Clone, Copy)]
pub(super) struct Base {
    pub(super) instance: TypeId,
    pub(super) is_metatype: bool,
}

impl<'a> Solver<'_, 'a> {
    pub(super) fn narrow(&mut self, id: UseId, viable: Option<Rc<[Candidate]>>) -> bool {
        let used = Rc::clone(&self.uses[id]);
        if let Some(candidates) = viable {
            return self.narrow_among(id, &candidates);
        }
        if used.is_literal && self.unbound(used.result).is_some() {
            return self.defer(Constraint::Resolve(id, None));
        }
        if let Some(base) = self.base_of(&used, 0) {
            if self.variable(base.instance).is_some() {
                return self.defer(Constraint::Resolve(id, None));
            }
            if let Some(holds) = self.resolve_structurally(id, &used, base) {
                return holds;
            }
        }
        let mut candidates = self.candidates(&used);
        candidates.retain(|candidate| self.is_usable(&used, *candidate) && self.fits_labels(&used, candidate.decl));
        if candidates.is_empty()
            && let Some(global) = self.global_instead(&used)
        {
            return self.forward(id, global);
        }
        if candidates.is_empty() && self.base_of(&used, 0).is_some_and(|it| self.checker.lacks_superclass(it.instance))
        {
            self.mistakes.get_or_insert_default();
        }
        self.narrow_among(id, &candidates)
    }

    fn narrow_among(&mut self, id: UseId, candidates: &[Candidate]) -> bool {
        match *candidates {
            [] => return self.fail_overloads(id),
            [only] => return self.commit(id, only),
            _ if self.is_probing => return self.defer(Constraint::Resolve(id, Some(candidates.into()))),
            _ => {}
        }
        if let Some(exact) = self.exact_operator(id, candidates) {
            return self.commit(id, exact);
        }
        let mut viable = self.viable_candidates(id, candidates);
        let remaining: Rc<[Candidate]> = viable.iter().map(|it| it.candidate).collect();
        match *remaining {
            [] => self.fail_overloads(id),
            [only] => self.commit(id, only),
            _ => match self.dominant(id, &mut viable) {
                Some(best) => self.commit(id, best),
                None => self.defer(Constraint::Resolve(id, Some(remaining))),
            },
        }
    }

    pub(super) fn base_of(&self, used: &Use<'a>, unwraps: u8) -> Option<Base> {
        let ty = self.head(self.drafts[used.target.base()?].ty);
        let instance = self.checker.instance_type(ty);
        let unwrap = |ty, _| self.types.optional_payload(ty).map_or(ty, |payload| self.head(payload));
        Some(Base {
            instance: (0..unwraps).fold(self.head(instance.unwrap_or(ty)), unwrap),
            is_metatype: instance.is_some(),
        })
    }

    /// The name that is looked up: a call of a type or of a value has none of its own.
    pub(super) fn member_name(&self, used: &Use<'a>) -> Symbol {
        match (&used.target, self.base_of(used, 0)) {
            (Target::Value(_), Some(Base { is_metatype: true, .. })) => "init".into(),
            (Target::Value(_), _) => "callAsFunction".into(),
            _ => used.name.name,
        }
    }

    /// All that has the name, usable or not.
    pub(super) fn candidates(&self, used: &Use<'a>) -> Vec<Candidate> {
        let tagged =
            |decls: &[DeclId], unwraps| decls.iter().map(|&decl| Candidate { decl, unwraps }).collect::<Vec<_>>();
        if let Target::Free(decls) | Target::Operator(decls) = &used.target {
            return tagged(decls, 0);
        }
        let (name, mut found) = (self.member_name(used), Vec::new());
        for unwraps in 0..u8::MAX {
            let Some(base) = self.base_of(used, unwraps).filter(|base| self.variable(base.instance).is_none()) else {
                break;
            };
            found.extend(tagged(&self.checker.members(self.resolve(base.instance), name), unwraps));
            let looks_through = matches!(used.target, Target::Member(_, MemberStyle::Implicit));
            if !(looks_through && self.types.optional_payload(base.instance).is_some()) {
                break;
            }
        }
        found
    }

    pub(super) fn is_static(&self, decl: DeclId) -> bool {
        let decl = self.types.decl(decl);
        decl.modifiers.is_static || matches!(decl.kind, DeclKind::Init | DeclKind::Case)
    }

    /// Whether the candidate is visible, and is the right kind of member for its base.
    pub(super) fn is_usable(&self, used: &Use<'a>, candidate: Candidate) -> bool {
        let suits_base = self.base_of(used, candidate.unwraps).is_none_or(|base| {
            let may_curry = matches!(used.target, Target::Member(_, MemberStyle::Written))
                && self.types.decl(candidate.decl).kind == DeclKind::Func
                && used.arguments.as_ref().is_none_or(|arguments| arguments.labels[..] == [Symbol::EMPTY]);
            let is_implicit = matches!(used.target, Target::Member(_, MemberStyle::Implicit));
            let is_protocol =
                |base: DraftId| matches!(self.types.kind(self.head(self.drafts[base].ty)), TypeKind::Metatype { .. });
            let is_existential = matches!(self.types.kind(base.instance), TypeKind::Existential(_));
            (self.is_static(candidate.decl) == base.is_metatype || (base.is_metatype && may_curry))
                && !(is_existential && !is_implicit && used.target.base().is_some_and(is_protocol))
        });
        let is_operator = matches!(used.target, Target::Operator(_));
        suits_base && (is_operator || self.checker.sema.is_accessible(candidate.decl, self.context, used.span))
    }

    /// The parameters that the arguments go to; `None` if they go to the value that the name gives.
    pub(super) fn parameters(&self, used: &Use<'a>, decl: DeclId) -> Option<&'a [FunctionParam]> {
        let is_curried = !self.is_static(decl) && self.base_of(used, 0).is_some_and(|base| base.is_metatype);
        if is_curried || self.types.decl(decl).kind == DeclKind::Var {
            return None;
        }
        Some(&self.types.as_function(self.checker.sema.interface_type(decl))?.params)
    }

    pub(super) fn slots(&self, used: &Use<'a>, decl: Option<DeclId>, params: &[FunctionParam]) -> SmallVec<[Slot; 4]> {
        let labels = decl.filter(|_| used.labels.is_none()).map_or(&[][..], |decl| &self.types.decl(decl).labels);
        let slot = |(index, param): (usize, &FunctionParam)| {
            let bare = self.types.optional_payload(param.ty).unwrap_or(param.ty);
            Slot {
                label: labels.get(index).copied().unwrap_or_default(),
                has_default: decl.is_some_and(|decl| self.checker.sema.default_value(decl, index).is_some()),
                is_variadic: param.is_variadic,
                takes_closure: !param.is_autoclosure && self.types.as_function(bare).is_some(),
            }
        };
        params.iter().enumerate().map(slot).collect()
    }

    pub(super) fn matching(&self, used: &Use<'a>, decl: Option<DeclId>, params: &[FunctionParam]) -> Option<Matching> {
        let arguments = used.arguments.as_ref()?;
        let decl = decl.filter(|_| !matches!(used.target, Target::Operator(_)));
        let mut matching = match_arguments(&self.slots(used, decl, params), &arguments.labels, arguments.trailing)?;
        // An inherited initializer passes its variadic parameter on whole, which written code cannot.
        let context = self.types.decl(self.context);
        if context.kind == DeclKind::Init && context.modifiers.is_implicit && used.name.name == "init" {
            for source in matching.iter_mut().filter(|source| source.arguments().len() == 1) {
                *source = Source::Argument(source.arguments().start);
            }
        }
        Some(matching)
    }

    pub(super) fn fits_labels(&self, used: &Use<'a>, decl: DeclId) -> bool {
        if used.labels.is_some_and(|labels| *labels != *self.types.decl(decl).labels) {
            return false;
        }
        match (&used.target, &used.arguments) {
            (Target::Operator(_), _) | (_, None) => true,
            _ => self.parameters(used, decl).is_none_or(|params| self.matching(used, Some(decl), params).is_some()),
        }
    }

    /// A global function that a member of the same name hides, as `max(a, b)` does in an extension of `Array`.
    fn global_instead(&mut self, used: &Use<'a>) -> Option<DraftId> {
        let (Target::Member(_, MemberStyle::Unqualified), Some(_)) = (&used.target, &used.arguments) else {
            return None;
        };
        let module = self.types.ancestors(self.context).last()?;
        let mut globals = self.checker.sema.lookup_in_module(module, used.name.name, self.context);
        globals.retain(|&decl| self.types.decl(decl).kind == DeclKind::Func);
        let target = Target::Free(globals.as_slice().into());
        (!globals.is_empty()).then(|| self.add_use(target, (used.name, used.labels), used.arguments.clone(), used.span))
    }

    pub(super) fn forward(&mut self, id: UseId, draft: DraftId) -> bool {
        self.record(Change::Resolve(id, Rc::new(Resolution::Forward(draft))));
        self.unify(self.uses[id].result, self.drafts[draft].ty)
    }

    /// Of two that come to the same type, such as a protocol's `map` and that of its refinement, only the better is
    /// kept: the other would fail wherever it does, and double the search.
    pub(super) fn viable_candidates(&mut self, id: UseId, candidates: &[Candidate]) -> Vec<Viable> {
        let mut kept: Vec<Viable> = Vec::new();
        for &candidate in candidates {
            let Some(viable) = self.try_candidate(id, candidate) else { continue };
            let twin = kept
                .iter()
                .position(|other| viable.shape.is_some() && (other.shape, other.score) == (viable.shape, viable.score));
            match twin.map(|index| (index, self.rank(id, &viable, &kept[index]))) {
                Some((index, Rank::Better)) => kept[index] = viable,
                Some((index, rank)) if rank == Rank::Worse || !self.is_users(&viable, &kept[index]) => {}
                _ => kept.push(viable),
            }
        }
        kept
    }

    fn try_candidate(&mut self, id: UseId, candidate: Candidate) -> Option<Viable> {
        if !self.spend(1) || self.is_plainly_unfit(id, candidate.decl) {
            return None;
        }
        let (before, result, first_new) = (self.score, self.uses[id].result, self.entries.len());
        let observe = |this: &Self| {
            let pending =
                || this.entries[first_new..].iter().filter(|entry| entry.is_pending).map(|entry| &entry.constraint);
            let is_unconditional =
                pending().all(|it| matches!(it, Constraint::Convert { .. } | Constraint::Closure(_)));
            let shape = match this.resolutions[id].as_deref() {
                Some(Resolution::Decl(choice)) if is_unconditional => Some(this.resolve(choice.ty)),
                _ => None,
            };
            Viable {
                candidate,
                score: Score(this.score.0 - before.0),
                result: this.is_settled(result).then(|| this.resolve(result)),
                is_certain: pending().next().is_none(),
                shape,
            }
        };
        self.probe(|this| this.commit(id, candidate), observe)
    }

    /// A cheap test that spares most overloads of an operator or an initializer their probe.
    fn is_plainly_unfit(&self, id: UseId, decl: DeclId) -> bool {
        let used = &self.uses[id];
        let (Some(arguments), Some(params)) = (&used.arguments, self.parameters(used, decl)) else { return false };
        let is_operator = matches!(used.target, Target::Operator(_));
        if params.len() != arguments.values.len() {
            return is_operator;
        }
        if params.iter().any(|param| param.is_variadic || param.is_autoclosure) {
            return false;
        }
        let hashable_box = self.checker.library("AnyHashable");
        params.iter().zip(&arguments.values).any(|(param, &value)| {
            let Some((wanted, args)) = self.types.as_nominal(param.ty) else {
                return self.excludes_literal(decl, param.ty, value);
            };
            // Only generic types, classes and `AnyHashable` take values of other types.
            let is_struct = self.types.decl(wanted).kind == DeclKind::Struct;
            if !args.is_empty() || !is_struct || Some(wanted) == hashable_box {
                return false;
            }
            let given = self.head(self.drafts[value].ty);
            match self.types.kind(given) {
                TypeKind::Nominal { decl, .. } => {
                    *decl != wanted && (is_operator || !self.checker.is_pointer(param.ty))
                }
                TypeKind::Variable(_) => {
                    self.flags(given).literal_kinds().any(|kind| !self.checker.is_expressible_by(param.ty, kind))
                        && !self.checker.is_constant_pointer(param.ty)
                }
                _ => false,
            }
        })
    }

    /// Whether the value is a literal, and none of the types that the generic parameter may be can be written as one.
    fn excludes_literal(&self, decl: DeclId, parameter: TypeId, value: DraftId) -> bool {
        let requirements = &self.types.signature(self.types.decl(decl).signature()).requirements;
        let is_excluded = |kind| {
            requirements.iter().any(|&requirement| {
                matches!(requirement, Requirement::Conforms { subject, protocol }
                    if subject == parameter && !self.checker.has_literal_conformer(protocol, kind))
            })
        };
        let mut kinds = self.flags(self.drafts[value].ty).literal_kinds();
        !self.is_lenient
            && kinds.any(|kind| matches!(kind, LiteralKind::Integer | LiteralKind::Float) && is_excluded(kind))
    }

    fn is_literal(&self, value: DraftId) -> bool {
        self.flags(self.drafts[value].ty).has(Flags::LITERAL)
    }

    /// Whether each argument has its type or is a literal, and how many have their types.
    fn known_arguments(&self, id: UseId) -> Option<usize> {
        let values = self.uses[id].arguments.as_ref()?.values.iter();
        let count = |value: DraftId| {
            if self.is_settled(self.drafts[value].ty) { Some(1) } else { self.is_literal(value).then_some(0) }
        };
        values.map(|&value| count(value)).sum()
    }

    pub(super) fn is_generic(&self, decl: DeclId) -> bool {
        !self.types.decl(decl).signature().is_empty()
    }

    /// The one concrete operator that takes the operands as they are. No generic one is preferred to it.
    fn exact_operator(&mut self, id: UseId, candidates: &[Candidate]) -> Option<Candidate> {
        if !matches!(self.uses[id].target, Target::Operator(_))
            || self.known_arguments(id)? == 0
            || self.has_collection_literal(id)
        {
            return None;
        }
        let concrete: Vec<Candidate> = candidates.iter().copied().filter(|it| !self.is_generic(it.decl)).collect();
        match &self.viable_candidates(id, &concrete)[..] {
            [only] if only.score.without_literals() == Score::default() => Some(only.candidate),
            _ => None,
        }
    }

    /// The best candidate, if all give the same type, so that nothing around the call can tell them apart.
    fn dominant(&mut self, id: UseId, viable: &mut Vec<Viable>) -> Option<Candidate> {
        let has_concrete_operand = self.known_arguments(id)? > 0 && matches!(self.uses[id].target, Target::Operator(_));
        let best = self.take_best(id, viable)?;
        best.result.filter(|_| best.is_certain)?;
        let is_beaten = |other: &Viable| {
            (other.result == best.result || (has_concrete_operand && other.result.is_none()))
                && (best.score < other.score
                    || !self.is_users(&best, other)
                    || self.rank(id, &best, other) == Rank::Better)
        };
        viable.iter().all(is_beaten).then_some(best.candidate)
    }

    pub(super) fn has_collection_literal(&self, id: UseId) -> bool {
        use LiteralKind::{Array, Dictionary};
        let collection = Flags::literal(Array).and(Flags::literal(Dictionary));
        self.uses[id].argument_values().iter().any(|&value| self.flags(self.drafts[value].ty).has(collection))
    }
}
