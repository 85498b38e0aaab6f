//! Type variables and pending constraints, and the trail that takes changes to them back.
//!
//! Invariant: each change to the solver's state is a `Change` on the trail, so a search can undo an attempt, and can
//! redo the best one without solving it again.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Solver;
use super::constraint::{Constraint, Origin, Score};
use super::draft::{Checked, ClosureId, ClosureShape, LiteralKind, Resolution, UseId};
use crate::base::{Span, Symbol, limits};
use crate::types::{Contents, TypeId, TypeKind};

/// What is known of an unbound variable.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Flags(u16);

impl Flags {
    pub(super) const NONE: Self = Self(0);
    pub(super) const LITERAL: Self = Self((1 << LiteralKind::ALL.len()) - 1);
    /// The type of a closure or of a key path literal.
    pub(super) const FUNCTION: Self = Self(1 << 10);
    /// The type that `.member` is looked up in.
    pub(super) const IMPLICIT_BASE: Self = Self(1 << 11);
    /// Must conform to a protocol.
    pub(super) const CONSTRAINED: Self = Self(1 << 12);
    /// Must conform to a protocol that no optional and no existential conforms to.
    pub(super) const EXACT: Self = Self(1 << 13);
    /// The element of a collection literal, which may fall back to `Any`.
    pub(super) const ELEMENT: Self = Self(1 << 14);
    /// Takes its type from its context.
    pub(super) const CONTEXTUAL: Self = Self::LITERAL.and(Self::FUNCTION).and(Self::IMPLICIT_BASE);

    pub(super) const fn literal(kind: LiteralKind) -> Self {
        Self(1 << kind as u16)
    }

    pub(super) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether any of `other` is set.
    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn literal_kinds(self) -> impl Iterator<Item = LiteralKind> {
        LiteralKind::ALL.into_iter().filter(move |&kind| self.has(Self::literal(kind)))
    }
}

/// What a variable stands for, to say so when it cannot be inferred.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Value,
    GenericParameter(Symbol),
    ClosureParameter(Symbol),
}

pub(super) struct Variable {
    binding: Option<TypeId>,
    pub(super) flags: Flags,
    watchers: SmallVec<[usize; 4]>,
    pub(super) role: Role,
    pub(super) span: Span,
}

pub(super) struct Entry {
    pub(super) constraint: Constraint,
    pub(super) origin: Origin,
    pub(super) is_pending: bool,
}

#[derive(Clone)]
pub(super) enum Change {
    Bind(usize, TypeId),
    Flag { variable: usize, old: Flags, new: Flags },
    Watch { variable: usize, entry: usize },
    Defer(usize),
    Retire(usize),
    Penalize(Score),
    Resolve(UseId, Rc<Resolution>),
    Shape(ClosureId, Rc<ClosureShape>),
    Check(ClosureId, Rc<Checked>),
    Ambiguous(UseId),
}

impl Solver<'_, '_> {
    pub(super) fn fresh(&mut self, span: Span) -> TypeId {
        self.fresh_with(Flags::NONE, Role::Value, span)
    }

    pub(super) fn fresh_with(&mut self, flags: Flags, role: Role, span: Span) -> TypeId {
        self.variables.push(Variable { binding: None, flags, watchers: SmallVec::new(), role, span });
        self.types.intern(TypeKind::Variable(self.variables.len() as u32 - 1))
    }

    /// The index of a type that is itself a variable, bound or not.
    pub(super) fn variable(&self, ty: TypeId) -> Option<usize> {
        if let TypeKind::Variable(index) = self.types.kind(ty) { Some(*index as usize) } else { None }
    }

    /// Follows bindings until the outermost part is no bound variable.
    pub(super) fn head(&self, mut ty: TypeId) -> TypeId {
        while let Some(binding) = self.variable(ty).and_then(|index| self.variables[index].binding) {
            ty = binding;
        }
        ty
    }

    pub(super) fn unbound(&self, ty: TypeId) -> Option<usize> {
        self.variable(self.head(ty))
    }

    pub(super) fn flags(&self, ty: TypeId) -> Flags {
        self.unbound(ty).map_or(Flags::NONE, |index| self.variables[index].flags)
    }

    /// Replaces all bound variables.
    pub(super) fn resolve(&self, ty: TypeId) -> TypeId {
        self.resolve_counting(ty, &mut 0)
    }

    fn resolve_counting(&self, ty: TypeId, visits: &mut usize) -> TypeId {
        let ty = self.head(ty);
        if self.variable(ty).is_some() {
            return ty;
        }
        self.types.transform(ty, false, Contents::VARIABLE, |part| {
            self.variable(part)
                .map(|_| if self.may_visit(visits) { self.resolve_counting(part, visits) } else { TypeId::ERROR })
        })
    }

    pub(super) fn for_each_unbound(&self, ty: TypeId, visit: &mut dyn FnMut(usize)) {
        self.visit_counting(ty, visit, &mut 0);
    }

    fn visit_counting(&self, ty: TypeId, visit: &mut dyn FnMut(usize), visits: &mut usize) {
        let ty = self.head(ty);
        if let Some(index) = self.variable(ty) {
            visit(index);
        } else if self.types.has(ty, Contents::VARIABLE) && self.may_visit(visits) {
            self.types.kind(ty).for_each_operand(self.types, |operand, _| self.visit_counting(operand, visit, visits));
        }
    }

    /// Bindings share parts, so a type may be exponentially larger than the solver's state.
    fn may_visit(&self, visits: &mut usize) -> bool {
        *visits += 1;
        self.is_oversized.set(self.is_oversized.get() || *visits > limits::TYPE_SIZE);
        !self.is_oversized.get()
    }

    pub(super) fn is_settled(&self, ty: TypeId) -> bool {
        let mut is_settled = true;
        self.for_each_unbound(ty, &mut |_| is_settled = false);
        is_settled
    }

    /// Binds an unbound variable to a type that is its own `head`.
    pub(super) fn bind(&mut self, variable: usize, ty: TypeId) -> bool {
        let flags = self.variables[variable].flags;
        if let Some(other) = self.variable(ty) {
            self.add_flags(other, flags);
        } else {
            if self.checker.is_error(ty) {
                self.mistakes.get_or_insert_default();
            }
            let mut occurs = !self.may_visit(&mut self.types.size(ty));
            self.for_each_unbound(ty, &mut |other| occurs |= other == variable);
            if occurs || !flags.literal_kinds().all(|kind| self.checker.is_expressible_by(ty, kind)) {
                return false;
            }
        }
        self.record(Change::Bind(variable, ty));
        self.wake(variable);
        true
    }

    pub(super) fn add_flags(&mut self, variable: usize, flags: Flags) {
        let old = self.variables[variable].flags;
        if old.and(flags) != old {
            self.record(Change::Flag { variable, old, new: old.and(flags) });
            self.wake(variable);
        }
    }

    fn wake(&mut self, variable: usize) {
        for &index in &self.variables[variable].watchers {
            let entry = &self.entries[index];
            if entry.is_pending {
                self.queues[entry.constraint.priority()].push_back(index);
            }
        }
    }

    /// Sets a constraint aside until one of its variables is bound. That is no failure, so it gives `true`.
    pub(super) fn defer(&mut self, constraint: Constraint) -> bool {
        let entry = self.entries.len();
        let mut watched: SmallVec<[usize; 8]> = SmallVec::new();
        self.for_each_variable_of(&constraint, &mut |variable| watched.push(variable));
        self.entries.push(Entry { constraint, origin: self.origin, is_pending: false });
        self.record(Change::Defer(entry));
        for variable in watched {
            self.record(Change::Watch { variable, entry });
        }
        true
    }

    /// Queues a constraint for the next propagation.
    pub(super) fn schedule(&mut self, constraint: Constraint) -> bool {
        self.queues[constraint.priority()].push_back(self.entries.len());
        self.defer(constraint)
    }

    pub(super) fn penalize(&mut self, score: Score) {
        self.record(Change::Penalize(score));
    }

    pub(super) fn record(&mut self, change: Change) {
        match &change {
            Change::Bind(variable, ty) => self.variables[*variable].binding = Some(*ty),
            Change::Flag { variable, new, .. } => self.variables[*variable].flags = *new,
            Change::Watch { variable, entry } => self.variables[*variable].watchers.push(*entry),
            Change::Defer(entry) => self.entries[*entry].is_pending = true,
            Change::Retire(entry) => self.entries[*entry].is_pending = false,
            Change::Penalize(score) => self.score.0 += score.0,
            Change::Resolve(id, resolution) => self.resolutions[*id] = Some(Rc::clone(resolution)),
            Change::Shape(id, shape) => self.shapes[*id] = Some(Rc::clone(shape)),
            Change::Check(id, checked) => self.checked[*id] = Some(Rc::clone(checked)),
            Change::Ambiguous(id) => self.ambiguities.push(*id),
        }
        self.trail.push(change);
    }

    /// Takes back all changes since the trail had length `mark`.
    pub(super) fn undo(&mut self, mark: usize) {
        self.queues.iter_mut().for_each(|queue| queue.clear());
        for change in self.trail.drain(mark..).rev() {
            match change {
                Change::Bind(variable, _) => self.variables[variable].binding = None,
                Change::Flag { variable, old, .. } => self.variables[variable].flags = old,
                Change::Watch { variable, .. } => drop(self.variables[variable].watchers.pop()),
                Change::Defer(entry) => self.entries[entry].is_pending = false,
                Change::Retire(entry) => self.entries[entry].is_pending = true,
                Change::Penalize(score) => self.score.0 -= score.0,
                Change::Resolve(id, _) => self.resolutions[id] = None,
                Change::Shape(id, _) => self.shapes[id] = None,
                Change::Check(id, _) => self.checked[id] = None,
                Change::Ambiguous(_) => drop(self.ambiguities.pop()),
            }
        }
    }

    /// Tries something without choosing overloads or entering closures, observes the outcome, and takes it all back.
    pub(super) fn probe<T>(
        &mut self,
        attempt: impl FnOnce(&mut Self) -> bool,
        observe: impl FnOnce(&Self) -> T,
    ) -> Option<T> {
        let (mark, variables, entries) = (self.trail.len(), self.variables.len(), self.entries.len());
        let (queues, origin) = (std::mem::take(&mut self.queues), self.origin);
        let was_probing = std::mem::replace(&mut self.is_probing, true);
        let was_diagnosing = std::mem::take(&mut self.is_diagnosing);
        let outcome = (attempt(self) && self.propagate()).then(|| observe(self));
        self.undo(mark);
        self.variables.truncate(variables);
        self.entries.truncate(entries);
        (self.queues, self.origin, self.is_probing, self.is_diagnosing) = (queues, origin, was_probing, was_diagnosing);
        outcome
    }
}
