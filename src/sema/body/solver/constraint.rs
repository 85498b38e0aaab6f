//! The constraints that an expression puts on types, why each is there, and what a solution costs.

use std::rc::Rc;

use super::Solver;
use super::draft::{Candidate, ClosureId, DraftKind, LiteralKind, MemberStyle, Target, UseId};
use super::state::{Change, Flags};
use crate::base::{Span, Symbol};
use crate::sema::body::Purpose;
use crate::types::{DeclId, Known, MetatypeRepr, Requirement, TypeId, TypeKind};

#[derive(Clone)]
pub(super) enum Constraint {
    Equal(TypeId, TypeId),
    Convert {
        from: TypeId,
        to: TypeId,
    },
    Conforms {
        ty: TypeId,
        protocol: DeclId,
    },
    /// A class: a subclass of `superclass`, if that is given.
    Class {
        ty: TypeId,
        superclass: Option<TypeId>,
    },
    /// `result` is the associated type `base.name`.
    Member {
        base: TypeId,
        name: Symbol,
        result: TypeId,
    },
    /// `element` is that of an array literal, or the pair of a dictionary literal's key and value.
    Literal {
        ty: TypeId,
        kind: LiteralKind,
        element: TypeId,
    },
    Payload {
        optional: TypeId,
        payload: TypeId,
    },
    /// `result` is `inner` if that is optional, and else `inner?`.
    Flatten {
        inner: TypeId,
        result: TypeId,
    },
    /// `result` is `from` with its opened types erased.
    Erase {
        from: TypeId,
        result: TypeId,
    },
    /// `result` is an implicitly unwrapped optional, or else its payload.
    Unwrappable {
        optional: TypeId,
        result: TypeId,
    },
    TypeOf {
        operand: TypeId,
        result: TypeId,
    },
    /// A closure's only expression converts to its result, is dropped, or never returns.
    Returns {
        value: TypeId,
        result: TypeId,
    },
    /// Chooses what a name refers to, among the candidates that are still viable, if those are known.
    Resolve(UseId, Option<Rc<[Candidate]>>),
    /// Gives a closure or a key path its parameters, once the context has given it a type.
    Closure(ClosureId),
    /// Checks the statements of a closure, once its parameters have types.
    Statements(ClosureId),
}

impl Constraint {
    pub(super) const PRIORITIES: usize = 3;

    /// Cheap constraints go first, since they prune the costly ones.
    pub(super) fn priority(&self) -> usize {
        match self {
            Self::Resolve(..) | Self::Returns { .. } => 1,
            Self::Closure(_) | Self::Statements(_) => 2,
            _ => 0,
        }
    }
}

/// Where a constraint comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub(super) span: Span,
    pub(super) reason: Reason,
}

#[derive(Clone, Copy)]
pub(super) enum Reason {
    /// A value of the first type is used where the second is wanted.
    Value(Purpose, TypeId, TypeId),
    /// As `Value`, for an argument. If `may_open`, an existential may be opened to satisfy a generic parameter.
    Argument {
        call: UseId,
        from: TypeId,
        to: TypeId,
        may_open: bool,
    },
    /// A requirement of the chosen declaration, as it is written there and with its types filled in.
    Requirement {
        call: Option<UseId>,
        decl: DeclId,
        index: usize,
        subject: TypeId,
        other: TypeId,
    },
    /// The operand of `!` or, if not forced, of `?`.
    Unwrap {
        operand: TypeId,
        is_forced: bool,
    },
    Use(UseId),
    Other,
}

impl Reason {
    pub(super) fn requirement(call: Option<UseId>, decl: DeclId, index: usize, opened: Requirement) -> Self {
        let other = match opened {
            Requirement::Superclass { class: other, .. } | Requirement::SameType { other, .. } => other,
            Requirement::Conforms { .. } | Requirement::Layout { .. } => TypeId::VOID,
        };
        Self::Requirement { call, decl, index, subject: opened.subject(), other }
    }
}

impl From<Requirement> for Constraint {
    fn from(requirement: Requirement) -> Self {
        match requirement {
            Requirement::Conforms { subject, protocol } => Self::Conforms { ty: subject, protocol },
            Requirement::Superclass { subject, class } => Self::Class { ty: subject, superclass: Some(class) },
            Requirement::SameType { subject, other } => Self::Equal(subject, other),
            Requirement::Layout { subject, .. } => Self::Class { ty: subject, superclass: None },
        }
    }
}

/// What a solution costs. Each kind of penalty outweighs any number of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) struct Score(pub(super) u128);

impl Score {
    pub(super) const TO_ANY: Self = Self(1);
    pub(super) const TO_OPTIONAL: Self = Self(1 << 30);
    pub(super) const UPCAST: Self = Self(1 << 48);
    /// An integer literal as a `Double`, which is the better choice among the other types.
    pub(super) const SECOND_DEFAULT: Self = Self(2 << 60);
    pub(super) const NO_DEFAULT: Self = Self(3 << 60);
    pub(super) const FUNCTION_CONVERSION: Self = Self(1 << 84);
    pub(super) const UNAPPLIED: Self = Self(1 << 94);
    pub(super) const FORCED: Self = Self(1 << 104);
    pub(super) const DISFAVORED: Self = Self(1 << 114);

    pub(super) fn without_literals(self) -> Self {
        Self(self.0 & !((1 << 84) - (1 << 60)))
    }
}

impl Solver<'_, '_> {
    /// Runs queued constraints until none can make progress.
    pub(super) fn propagate(&mut self) -> bool {
        while let Some(index) = self.queues.iter_mut().find_map(|queue| queue.pop_front()) {
            let entry = &self.entries[index];
            if entry.is_pending && !(self.is_probing && self.is_beyond_probe(&entry.constraint)) {
                let constraint = self.retire(index);
                if !(self.spend(1) && self.enforce(constraint)) {
                    return false;
                }
            }
        }
        true
    }

    /// A probe looks up `.member` arguments and calls properties, but leaves all other names alone.
    fn is_beyond_probe(&self, constraint: &Constraint) -> bool {
        let Constraint::Resolve(id, viable) = constraint else { return false };
        viable.is_some()
            || match self.uses[*id].target {
                Target::Member(_, style) => style != MemberStyle::Implicit,
                Target::Value(callee) => !matches!(self.drafts[callee].kind, DraftKind::Unapplied(_)),
                Target::Free(_) | Target::Operator(_) => true,
            }
    }

    /// Takes a pending constraint out, to work on it.
    pub(super) fn retire(&mut self, index: usize) -> Constraint {
        self.record(Change::Retire(index));
        self.origin = self.entries[index].origin;
        self.entries[index].constraint.clone()
    }

    /// Enforces as much of a constraint as can be known now, and defers the rest.
    pub(super) fn require(&mut self, constraint: Constraint, span: Span, reason: Reason) -> bool {
        let outer = std::mem::replace(&mut self.origin, Origin { span, reason });
        let holds = self.enforce(constraint);
        self.origin = outer;
        holds
    }

    pub(super) fn enforce(&mut self, constraint: Constraint) -> bool {
        let origin = self.origin;
        let holds = match constraint {
            Constraint::Equal(left, right) => self.unify(left, right),
            Constraint::Convert { from, to } => self.convert(from, to),
            Constraint::Conforms { ty, protocol } => self.conform(ty, protocol),
            Constraint::Class { ty, superclass } => self.be_class(ty, superclass),
            Constraint::Resolve(id, viable) => self.narrow(id, viable),
            Constraint::Closure(id) => self.enter_closure(id),
            Constraint::Returns { value, result } => self.returns(value, result),
            Constraint::Statements(_) | Constraint::Unwrappable { .. } => self.defer(constraint),
            Constraint::Member { base: awaited, .. }
            | Constraint::Literal { ty: awaited, .. }
            | Constraint::Flatten { inner: awaited, .. }
            | Constraint::Payload { optional: awaited, .. }
            | Constraint::TypeOf { operand: awaited, .. }
                if self.unbound(awaited).is_some() =>
            {
                self.defer(constraint)
            }
            Constraint::Erase { from, .. } if !self.is_settled(from) => self.defer(constraint),
            Constraint::Member { base, name, result } => {
                let member = self.member_type(base, name);
                self.unify(member, result)
            }
            Constraint::Literal { ty, kind, element } => self.settle_literal(self.head(ty), kind, element),
            Constraint::Payload { optional, payload } => self.unify(optional, self.types.optional(payload)),
            Constraint::Flatten { inner, result } => {
                let is_optional = self.types.optional_payload(self.head(inner)).is_some();
                self.unify(if is_optional { inner } else { self.types.optional(inner) }, result)
            }
            Constraint::Erase { from, result } => self.unify(self.checker.erased(self.resolve(from)), result),
            Constraint::TypeOf { operand, result } => self.unify(self.dynamic_type(self.head(operand)), result),
        };
        holds || self.fail(origin)
    }

    pub(super) fn dynamic_type(&self, instance: TypeId) -> TypeId {
        match self.types.kind(instance) {
            TypeKind::Existential(_) => {
                self.types.intern(TypeKind::ExistentialMetatype { instance, repr: MetatypeRepr::Formal })
            }
            _ => self.checker.metatype(instance),
        }
    }

    fn settle_literal(&mut self, ty: TypeId, kind: LiteralKind, element: TypeId) -> bool {
        let is = |known| self.types.as_known(ty, known).is_some();
        match kind.default_type() {
            Some(default) if !is(default) => {
                let is_second = kind == LiteralKind::Integer && is(Known::Double);
                self.penalize(if is_second { Score::SECOND_DEFAULT } else { Score::NO_DEFAULT });
            }
            _ => {}
        }
        let wanted = match kind {
            LiteralKind::Array => self.member_type(ty, "ArrayLiteralElement".into()),
            LiteralKind::Dictionary => self.types.tuple(["Key", "Value"].map(|name| self.member_type(ty, name.into()))),
            _ => return true,
        };
        self.checker.literal_protocol(kind).is_some_and(|protocol| self.conform(ty, protocol))
            && self.unify(wanted, element)
            && self.require_hashable_keys(ty)
    }

    /// A literal's default type is never written, so nothing else checks its requirement.
    fn require_hashable_keys(&mut self, ty: TypeId) -> bool {
        let (Some(&[key, _]), Some((decl, _))) =
            (self.types.as_known(ty, Known::Dictionary), self.types.as_nominal(ty))
        else {
            return true;
        };
        let Some(requirement) = self.types.signature(self.types.decl(decl).signature()).requirements.first() else {
            return true;
        };
        let requirement = requirement.map_types(|_| key);
        self.require(requirement.into(), self.origin.span, Reason::requirement(None, decl, 0, requirement))
    }

    fn returns(&mut self, value: TypeId, result: TypeId) -> bool {
        let (value, result) = (self.head(value), self.head(result));
        if self.checker.is_never(value) && self.variable(result).is_none() {
            return true;
        }
        if result == TypeId::VOID {
            if self.variable(value).is_none() && value != TypeId::VOID {
                self.penalize(Score::FUNCTION_CONVERSION);
            }
            return true;
        }
        // The value may yet turn out to be `Never`, or the result to be `()`.
        let is_open = self.variable(value).is_some() && !self.flags(value).has(Flags::CONTEXTUAL);
        if self.is_lenient && (is_open || self.variable(result).is_some()) {
            return self.defer(Constraint::Returns { value, result });
        }
        self.convert(value, result)
    }

    /// Visits the unbound variables that a constraint depends on or may bind.
    pub(super) fn for_each_variable_of(&self, constraint: &Constraint, visit: &mut dyn FnMut(usize)) {
        let pair = match *constraint {
            Constraint::Equal(first, second)
            | Constraint::Convert { from: first, to: second }
            | Constraint::Member { base: first, result: second, .. }
            | Constraint::Literal { ty: first, element: second, .. }
            | Constraint::Flatten { inner: first, result: second }
            | Constraint::Payload { optional: first, payload: second }
            | Constraint::Erase { from: first, result: second }
            | Constraint::Unwrappable { optional: first, result: second }
            | Constraint::TypeOf { operand: first, result: second }
            | Constraint::Returns { value: first, result: second } => [first, second],
            Constraint::Conforms { ty, .. } => [ty, TypeId::VOID],
            Constraint::Class { ty, superclass } => [ty, superclass.unwrap_or(TypeId::VOID)],
            Constraint::Resolve(id, _) => {
                let used = &self.uses[id];
                used.argument_values().iter().for_each(|&value| self.for_each_unbound(self.drafts[value].ty, visit));
                [used.result, used.target.base().map_or(TypeId::VOID, |base| self.drafts[base].ty)]
            }
            Constraint::Closure(id) | Constraint::Statements(id) => {
                let site = &self.closures[id];
                self.scope_entries(site.scope).for_each(|entry| self.for_each_unbound(entry.ty, visit));
                [site.ty, self.shapes[id].as_ref().map_or(TypeId::VOID, |shape| shape.ty)]
            }
        };
        pair.into_iter().for_each(|ty| self.for_each_unbound(ty, visit));
    }
}
