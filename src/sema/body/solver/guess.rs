//! Proposes types for a variable that propagation cannot decide, from its bounds and from the defaults of literals.
//!
//! Variables that appear in the same conversions form a cluster. A cluster is busy while an open choice may still add
//! a bound to it, and guesses in a busy cluster wait until nothing else can be done.

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use super::Solver;
use super::constraint::{Constraint, Reason};
use super::draft::{ClosureId, DraftKind, LiteralKind};
use super::state::Flags;
use crate::base::{OrderedMap, OrderedSet};
use crate::sema::body::Purpose;
use crate::types::{DeclId, Existential, FunctionType, Known, TupleElement, TypeId, TypeKind};

/// Past this many elements or parts, deciding each in the light of all the others costs too much.
const MANY: usize = 64;

pub(super) enum Guess {
    /// The types to try for a variable, best first.
    Types(usize, Vec<TypeId>),
    /// Gives a closure the type that its own text suggests.
    Shape(ClosureId),
}

#[derive(Default)]
struct Facts {
    lower: SmallVec<[TypeId; 2]>,
    upper: SmallVec<[TypeId; 2]>,
    lower_variables: SmallVec<[usize; 2]>,
    upper_variables: SmallVec<[usize; 2]>,
    /// Variables that appear with it in one conversion, at any depth.
    linked: SmallVec<[usize; 2]>,
    /// A pending constraint will bind it.
    is_produced: bool,
    /// It prefers `Any`, if that is wanted of it, to a type that is not the default of its literals.
    is_loose: bool,
    /// An open choice of overload depends on it.
    is_argument: bool,
    literal: Option<(LiteralKind, TypeId)>,
    closure: Option<ClosureId>,
    protocol: Option<DeclId>,
    /// What to take if nothing else is known.
    fallback: Option<TypeId>,
    cluster: usize,
    is_busy: bool,
}

pub(super) struct Bounds(OrderedMap<usize, Facts>);

impl Bounds {
    /// The facts of a variable, and of those that it converts to, nearest first.
    fn above<'b>(&'b self, facts: &'b Facts) -> impl Iterator<Item = &'b Facts> {
        let mut found: OrderedSet<usize> = facts.upper_variables.iter().copied().collect();
        let mut next = 0;
        while let Some(variable) = found.get_index(next) {
            found.extend(self.0[variable].upper_variables.iter().copied());
            next += 1;
        }
        std::iter::once(facts).chain(found.into_iter().map(|variable| &self.0[&variable]))
    }

    fn of(&mut self, variable: usize) -> &mut Facts {
        self.0.entry(variable).or_default()
    }

    fn find_clusters(&mut self) {
        let mut sets = UnionFind::<usize>::new(self.0.len());
        for (position, facts) in self.0.values().enumerate() {
            for other in facts.linked.iter().filter_map(|other| self.0.get_index_of(other)) {
                sets.union(position, other);
            }
        }
        let mut is_busy = vec![false; self.0.len()];
        for (position, facts) in self.0.values_mut().enumerate() {
            facts.cluster = sets.find_mut(position);
            is_busy[facts.cluster] |= facts.is_produced || facts.is_argument;
        }
        self.0.values_mut().for_each(|facts| facts.is_busy = is_busy[facts.cluster]);
    }
}

impl Solver<'_, '_> {
    pub(super) fn gather_bounds(&self, group: &[usize]) -> Bounds {
        let mut bounds = Bounds(OrderedMap::default());
        for entry in group.iter().map(|&index| &self.entries[index]) {
            self.note_constraint(&entry.constraint, &mut bounds);
            if let Constraint::Convert { to, .. } = entry.constraint
                && let Some(variable) = self.unbound(to).filter(|_| self.joins_loosely(entry.origin.reason))
            {
                bounds.of(variable).is_loose = true;
            }
        }
        bounds.find_clusters();
        bounds
    }

    /// Where swiftc lets each operand go to `Any` on its own, so that `print(flag ? 1.5 : 0)` may print `0`: in a
    /// ternary, and in a `??` whose left payload is itself inferred.
    fn joins_loosely(&self, reason: Reason) -> bool {
        let Reason::Argument { call, .. } = reason else { return matches!(reason, Reason::Value(Purpose::Branch, ..)) };
        self.uses[call].name.name == "??"
            && self.uses[call].argument_values().first().is_some_and(|&left| match self.drafts[left].kind {
                DraftKind::OptionalChain(inner) | DraftKind::Try(_, inner) => {
                    self.types.optional_payload(self.head(self.drafts[inner].ty)).is_none()
                }
                DraftKind::Use(id) => self.uses[id].name.name == "map",
                _ => false,
            })
    }

    fn note_conversion(&self, from: TypeId, to: TypeId, bounds: &mut Bounds) {
        let mut first = None;
        for ty in [from, to] {
            self.for_each_unbound(ty, &mut |variable| bounds.of(variable).linked.push(*first.get_or_insert(variable)));
        }
        match (self.unbound(from), self.unbound(to)) {
            (Some(from), Some(to)) => {
                bounds.of(to).lower_variables.push(from);
                bounds.of(from).upper_variables.push(to);
            }
            (Some(from), None) => bounds.of(from).upper.push(self.resolve(to)),
            (None, Some(to)) => bounds.of(to).lower.push(self.resolve(from)),
            (None, None) => {}
        }
    }

    fn note_constraint(&self, constraint: &Constraint, bounds: &mut Bounds) {
        let mut note = |ty: TypeId, update: &mut dyn FnMut(&mut Facts)| {
            if let Some(variable) = self.unbound(ty) {
                update(bounds.of(variable));
            }
        };
        let produced = match *constraint {
            Constraint::Convert { from, to } => return self.note_conversion(from, to, bounds),
            Constraint::Equal(..) => return,
            Constraint::Conforms { ty, protocol } => return note(ty, &mut |facts| facts.protocol = Some(protocol)),
            Constraint::Class { ty, superclass } => return note(ty, &mut |facts| facts.upper.extend(superclass)),
            Constraint::Closure(id) => return note(self.closures[id].ty, &mut |facts| facts.closure = Some(id)),
            Constraint::Literal { ty, kind, element } => {
                note(ty, &mut |facts| facts.literal = facts.literal.into_iter().chain([(kind, element)]).min());
                return self.for_each_unbound(element, &mut |variable| bounds.of(variable).is_produced = true);
            }
            Constraint::Flatten { inner, result } => {
                note(inner, &mut |facts| facts.fallback = self.types.optional_payload(self.head(result)));
                result
            }
            Constraint::Payload { optional, payload } => {
                note(optional, &mut |facts| facts.fallback = Some(self.types.optional(payload)));
                payload
            }
            Constraint::Member { result, .. }
            | Constraint::Erase { result, .. }
            | Constraint::Unwrappable { result, .. }
            | Constraint::TypeOf { result, .. }
            | Constraint::Returns { result, .. } => result,
            Constraint::Statements(id) => self.shapes[id].as_ref().map_or(TypeId::VOID, |shape| shape.result),
            Constraint::Resolve(id, _) if self.uses[id].is_literal && self.unbound(self.uses[id].result).is_some() => {
                return;
            }
            Constraint::Resolve(id, ref viable) => {
                let base = self.uses[id].target.base().filter(|_| viable.is_some());
                for &value in self.uses[id].argument_values().iter().chain(&base) {
                    self.for_each_unbound(self.drafts[value].ty, &mut |variable| {
                        bounds.of(variable).is_argument = true
                    });
                }
                self.uses[id].result
            }
        };
        self.for_each_unbound(produced, &mut |variable| bounds.of(variable).is_produced = true);
    }

    /// A guess that no open choice is likely to contradict.
    pub(super) fn safe_guess(&self, bounds: &Bounds) -> Option<Guess> {
        let follows = |&variable: &usize| self.variables[variable].flags.has(Flags::CONTEXTUAL);
        self.guess_from_below(bounds, |facts| !facts.is_produced && facts.lower_variables.iter().all(follows))
            .or_else(|| self.guess_among(bounds, |facts| !facts.is_busy))
    }

    /// The element type of a long literal, from the elements decided so far. It makes the others independent.
    pub(super) fn element_guess(&self, bounds: &Bounds) -> Option<Guess> {
        bounds.0.iter().find_map(|(&variable, facts)| {
            let is_long = facts.lower_variables.len() > MANY && !self.is_lenient;
            let (&first, rest) = facts.lower.split_first().filter(|_| is_long)?;
            Some(Guess::Types(variable, vec![rest.iter().try_fold(first, |joined, &other| self.join(joined, other))?]))
        })
    }

    pub(super) fn last_guess(&self, bounds: &Bounds) -> Option<Guess> {
        self.guess_among(bounds, |facts| !facts.is_produced).or_else(|| self.guess_among(bounds, |_| true))
    }

    /// What the context says of the result of a closure whose statements are about to be checked.
    pub(super) fn result_guess(&self, index: usize, bounds: &Bounds) -> Option<Guess> {
        let Constraint::Statements(id) = self.entries[index].constraint else { return None };
        let variable = self.unbound(self.shapes[id].as_ref()?.result)?;
        let facts = bounds.0.get(&variable)?;
        let upper = facts.upper.iter().copied().filter(|&ty| self.is_settled(ty) && !self.checker.is_any(ty));
        let types: Vec<TypeId> = upper.flat_map(|ty| self.with_payloads(ty)).collect();
        (!types.is_empty()).then_some(Guess::Types(variable, types))
    }

    fn guess_among(&self, bounds: &Bounds, admits: impl Fn(&Facts) -> bool + Copy) -> Option<Guess> {
        let admitted = || bounds.0.iter().filter(move |(_, facts)| admits(facts));
        let from_literal = || {
            let literals = admitted().filter_map(|(&variable, facts)| Some((facts.literal?, variable, facts)));
            let ((kind, element), variable, facts) = literals.min_by_key(|it| (it.0.0, it.1))?;
            (kind != LiteralKind::Nil).then(|| Guess::Types(variable, self.literal_types(kind, element, facts, bounds)))
        };
        let from_above = |is_wanted: &dyn Fn(TypeId) -> bool| {
            admitted().find_map(|(&variable, facts)| {
                let upper = facts.upper.iter().copied().find(|&ty| is_wanted(ty))?;
                Some(Guess::Types(variable, self.with_payloads(upper).collect()))
            })
        };
        self.guess_from_below(bounds, admits)
            .or_else(from_literal)
            .or_else(|| from_above(&|ty| !self.checker.is_any(ty)))
            .or_else(|| admitted().find_map(|(_, facts)| facts.closure.map(Guess::Shape)))
    }

    pub(super) fn fallback_guess(&self, bounds: &Bounds) -> Option<Guess> {
        bounds.0.iter().find_map(|(&variable, facts)| self.fallback(variable, facts, bounds))
    }

    fn fallback(&self, variable: usize, facts: &Facts, bounds: &Bounds) -> Option<Guess> {
        let ty = match facts.fallback {
            Some(ty) => ty,
            None if self.variables[variable].flags.has(Flags::IMPLICIT_BASE) => {
                let protocols = Box::new([bounds.above(facts).find_map(|other| other.protocol)?]);
                self.types.existential(Existential { protocols, ..Existential::default() })
            }
            None if facts.literal.is_some() => return None,
            None => facts.upper.first().copied()?,
        };
        Some(Guess::Types(variable, vec![ty]))
    }

    /// `T??`, `T?` and `T`.
    fn with_payloads(&self, ty: TypeId) -> impl Iterator<Item = TypeId> {
        std::iter::successors(Some(ty), |&ty| self.types.optional_payload(ty).map(|payload| self.head(payload)))
    }

    fn literal_types(&self, kind: LiteralKind, element: TypeId, facts: &Facts, bounds: &Bounds) -> Vec<TypeId> {
        let suggested = bounds.above(facts).flat_map(|other| other.upper.iter().chain(&other.lower));
        let suggested = suggested.filter_map(|&ty| self.with_payloads(ty).last());
        let mut types: Vec<TypeId> =
            suggested.filter(|&ty| self.variable(ty).is_none() && self.checker.is_expressible_by(ty, kind)).collect();
        types.push(self.default_literal_type(kind, element));
        match kind {
            LiteralKind::Integer => types.push(self.types.known_type(Known::Double, &[])),
            LiteralKind::Grapheme | LiteralKind::Scalar => types.extend(self.checker.library_type("Character", &[])),
            _ => {}
        }
        distinct(types)
    }

    pub(super) fn default_literal_type(&self, kind: LiteralKind, element: TypeId) -> TypeId {
        let arguments: Vec<TypeId> = match (kind, self.types.as_tuple(element)) {
            (LiteralKind::Array, _) => vec![element],
            (LiteralKind::Dictionary, Some(pair)) => pair.iter().map(|it| it.ty).collect(),
            _ => Vec::new(),
        };
        kind.default_type().map_or(TypeId::ERROR, |known| self.types.known_type(known, &arguments))
    }

    fn guess_from_below(&self, bounds: &Bounds, admits: impl Fn(&Facts) -> bool) -> Option<Guess> {
        let (&variable, facts) = bounds.0.iter().find(|(_, facts)| !facts.lower.is_empty() && admits(facts))?;
        let first = facts.lower[0];
        let joined = facts.lower.iter().try_fold(first, |joined, &other| self.join(joined, other));
        let best = joined.unwrap_or(first);
        let lower_flags = facts.lower_variables.iter().map(|&other| self.variables[other].flags);
        let lower_flags = lower_flags.fold(Flags::NONE, Flags::and);
        let needs_optional =
            lower_flags.has(Flags::literal(LiteralKind::Nil)) && self.types.optional_payload(best).is_none();
        let is_default =
            |kind: LiteralKind| kind.default_type().is_none_or(|known| self.types.as_known(best, known).is_some());
        let any = self.checker.any();
        let prefers_any = facts.is_loose && facts.upper.contains(&any) && !lower_flags.literal_kinds().all(is_default);
        let mut types: Vec<TypeId> = prefers_any.then_some(any).into_iter().chain([best]).collect();
        types.extend((needs_optional || facts.is_busy).then(|| self.types.optional(best)));
        types.extend(self.types.class_chain(best).skip(1));
        types.extend(bounds.above(facts).flat_map(|other| &other.upper).filter(|&&ty| !self.checker.is_any(ty)));
        let is_mixed =
            joined.is_none() || lower_flags.literal_kinds().any(|kind| !self.checker.is_expressible_by(best, kind));
        if is_mixed {
            let is_open = self.variables[variable].flags.has(Flags::ELEMENT) || facts.upper.contains(&any);
            types.extend(is_open.then_some(any));
        }
        Some(Guess::Types(variable, distinct(types)))
    }

    /// A type that both may convert to. Parts of tuples and functions are left for the conversions to check.
    fn join(&self, left: TypeId, right: TypeId) -> Option<TypeId> {
        let types = self.types;
        if left == right || self.variable(right).is_some() {
            return Some(left);
        }
        if let (first, second) = (types.optional_payload(left), types.optional_payload(right))
            && first.or(second).is_some()
        {
            return Some(types.optional(self.join(first.unwrap_or(left), second.unwrap_or(right))?));
        }
        match (types.kind(left), types.kind(right)) {
            (TypeKind::Variable(_), _) | (_, TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. }) => {
                Some(right)
            }
            (TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. }, _) => Some(left),
            (TypeKind::Tuple(elements), TypeKind::Tuple(_)) => {
                Some(if elements.iter().any(|it| !it.label.is_empty()) { left } else { right })
            }
            (TypeKind::Function(first), TypeKind::Function(second)) => {
                Some(if second.throws && !first.throws { right } else { left })
            }
            (TypeKind::Metatype { instance: first, .. }, TypeKind::Metatype { instance: second, .. }) => {
                Some(self.checker.metatype(self.join(*first, *second)?))
            }
            (TypeKind::Nominal { .. }, TypeKind::Nominal { .. }) => {
                if let (Some(first), Some(second)) = (types.array_element(left), types.array_element(right)) {
                    return Some(types.array(self.join(first, second)?));
                }
                let decl = |ty| types.as_nominal(ty).map(|it| it.0);
                types
                    .class_chain(left)
                    .find(|&ancestor| types.class_chain(right).any(|other| decl(other) == decl(ancestor)))
            }
            _ => None,
        }
    }

    /// A guess with room for the other bounds: a tuple's elements are guessed on their own.
    pub(super) fn loosen(&mut self, ty: TypeId) -> TypeId {
        let types = self.types;
        match types.kind(ty) {
            TypeKind::Tuple(elements) if types.size(ty) <= MANY => {
                let fresh = |element: &TupleElement| TupleElement { ty: self.fresh(self.origin.span), ..*element };
                types.intern(TypeKind::Tuple(elements.iter().map(fresh).collect()))
            }
            TypeKind::Function(function) if function.is_noescape => {
                types.function(FunctionType { is_noescape: false, ..(**function).clone() })
            }
            _ => ty,
        }
    }
}

fn distinct(types: Vec<TypeId>) -> Vec<TypeId> {
    types.into_iter().collect::<OrderedSet<_>>().into_iter().collect()
}
