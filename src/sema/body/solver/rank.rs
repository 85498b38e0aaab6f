//! Orders overloads that cost the same: the more specialized declaration wins.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Solver;

use super::draft::{Target, UseId};
use super::overload::Viable;
use super::relate::is_inout;
use crate::base::Span;
use crate::sema::body::arguments::{Matching, Source};
use crate::types::{DeclId, DeclKind, FunctionParam, Known, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    Better,
    Worse,
    Tied,
}

impl Rank {
    /// The side that alone has a virtue.
    fn by(first: bool, second: bool) -> Option<Self> {
        (first != second).then_some(if first { Self::Better } else { Self::Worse })
    }

    fn by_less<T: Ord>(first: T, second: T) -> Option<Self> {
        Self::by(first < second, second < first)
    }
}

/// For each argument, the parameters of two declarations that it goes to.
type Pairs = SmallVec<[(usize, usize); 4]>;

/// Whether one declaration is at least as specialized as another, as a key for the answer.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::sema::body) struct Comparison {
    first: DeclId,
    second: DeclId,
    pairs: Pairs,
    compares_self: bool,
}

impl Solver<'_, '_> {
    /// Removes the candidate to try next.
    pub(super) fn take_best(&mut self, id: UseId, viable: &mut Vec<Viable>) -> Option<Viable> {
        let keys: Vec<_> = viable.iter().map(|it| self.order_key(id, it)).collect();
        let least = keys.iter().min()?;
        let cheapest = (0..viable.len()).filter(|&index| keys[index] == *least);
        let best = cheapest.reduce(|best, other| match self.rank(id, &viable[other], &viable[best]) {
            Rank::Better => other,
            Rank::Worse | Rank::Tied => best,
        })?;
        Some(viable.remove(best))
    }

    /// An operator's first solution stands, so the likelier ones go first: concrete, sure to fit, and with operands of
    /// one type.
    fn order_key(&self, id: UseId, viable: &Viable) -> impl Ord + use<> {
        let (used, decl) = (&self.uses[id], viable.candidate.decl);
        if !matches!(used.target, Target::Operator(_)) {
            return (viable.score, [false; 2], viable.score, [false; 2]);
        }
        let has_typed_operand = used.argument_values().iter().any(|&value| self.is_settled(self.drafts[value].ty));
        let doubts =
            [self.is_generic(decl) && !self.has_collection_literal(id), has_typed_operand && !viable.is_certain];
        let params = self.declared_parameters(decl);
        let is_mixed = self.gives_optional_for_payload(id, decl)
            || (!self.is_generic(decl) && params.windows(2).any(|pair| pair[0].ty != pair[1].ty));
        let is_float = params.first().is_some_and(|param| self.types.as_known(param.ty, Known::Float).is_some());
        (viable.score.without_literals(), doubts, viable.score, [is_mixed, is_float])
    }

    /// For an operator that takes both a `T?` and a `T`, as `??` does: which operand is the `T`.
    pub(super) fn payload_operand(&self, decl: DeclId) -> Option<usize> {
        let [left, right] = self.declared_parameters(decl) else { return None };
        let operands = [left, right].map(|param| self.argument_type(param));
        (0..2).find(|&index| {
            self.types.is_type_parameter(operands[index])
                && self.types.optional_payload(operands[1 - index]) == Some(operands[index])
        })
    }

    /// Such an operator then fits only if the other operand is wrapped once more.
    fn gives_optional_for_payload(&self, id: UseId, decl: DeclId) -> bool {
        let operand = self.payload_operand(decl).and_then(|index| self.uses[id].argument_values().get(index));
        operand.is_some_and(|&operand| self.types.optional_payload(self.head(self.drafts[operand].ty)).is_some())
    }

    fn declared_parameters(&self, decl: DeclId) -> &[FunctionParam] {
        let is_variable = self.types.decl(decl).kind == DeclKind::Var;
        let function = self.types.as_function(self.checker.sema.interface_type(decl)).filter(|_| !is_variable);
        function.map_or(&[], |function| &function.params)
    }

    pub(super) fn rank(&mut self, id: UseId, first: &Viable, second: &Viable) -> Rank {
        let decls = [first.candidate.decl, second.candidate.decl];
        let [a, b] = decls;
        let used = Rc::clone(&self.uses[id]);
        let matchings = decls.map(|decl| self.matching(&used, Some(decl), self.parameters(&used, decl)?));
        let pairs = match &matchings {
            [Some(first), Some(second)] => pair_parameters(first, second),
            _ => (0..self.declared_parameters(a).len().min(self.declared_parameters(b).len()))
                .map(|it| (it, it))
                .collect(),
        };
        let compares_self =
            !matches!(used.target, Target::Operator(_)) && decls.iter().all(|&it| self.checker.is_member(it));
        let skipped = matchings.map(|it| it.iter().flatten().filter(|it| !matches!(it, Source::Argument(_))).count());
        let (types, sema) = (self.types, self.checker.sema);
        let is_optional = |it: &Viable| it.result.is_some_and(|ty| types.optional_payload(ty).is_some());
        Rank::by_less(self.has_own_generics(a), self.has_own_generics(b))
            .or_else(|| Rank::by_less(self.abstraction(a), self.abstraction(b)))
            .or_else(|| {
                Rank::by(self.refines(a, b), self.refines(b, a)).filter(|_| compares_self && self.abstraction(a) == 2)
            })
            .or_else(|| (compares_self && self.abstraction(a) == 2).then(|| self.compare(decls, Pairs::new(), true))?)
            .or_else(|| self.compare(decls, pairs, compares_self))
            .or_else(|| Rank::by_less(skipped[0], skipped[1]))
            .or_else(|| Rank::by_less(sema.is_library(a), sema.is_library(b)))
            .or_else(|| Rank::by_less(types.decl(a).kind == DeclKind::Func, types.decl(b).kind == DeclKind::Func))
            .or_else(|| Rank::by_less(types.decl(a).modifiers.rethrows, types.decl(b).modifiers.rethrows))
            .or_else(|| Rank::by_less(is_optional(first), is_optional(second)))
            .unwrap_or(Rank::Tied)
    }

    /// Whether the first is a member of a protocol that inherits from the second's.
    fn refines(&self, first: DeclId, second: DeclId) -> bool {
        let owners = self.checker.owner(first).zip(self.checker.owner(second));
        owners.is_some_and(|(first, second)| self.types.inherited_protocols(first).contains(&second))
    }

    pub(super) fn has_own_generics(&self, decl: DeclId) -> bool {
        let count = |decl| self.types.signature(self.checker.sema.generic_signature(decl)).params.len();
        self.types.decl(decl).parent.is_some_and(|parent| count(decl) > count(parent))
    }

    /// 0 for a concrete declaration, 1 for a protocol's requirement, 2 for a member of a protocol's extension.
    fn abstraction(&self, decl: DeclId) -> u8 {
        match self.checker.owner(decl) {
            Some(owner) if self.types.decl(owner).kind == DeclKind::Protocol => {
                if self.types.decl(decl).parent == Some(owner) { 1 } else { 2 }
            }
            _ => 0,
        }
    }

    fn compare(&mut self, [first, second]: [DeclId; 2], pairs: Pairs, compares_self: bool) -> Option<Rank> {
        let reversed = pairs.iter().map(|&(first, second)| (second, first)).collect();
        Rank::by(
            self.is_as_specialized(Comparison { first, second, pairs, compares_self }),
            self.is_as_specialized(Comparison { first: second, second: first, pairs: reversed, compares_self }),
        )
    }

    fn is_as_specialized(&mut self, comparison: Comparison) -> bool {
        let answers = &self.checker.sema.bodies.comparisons;
        if let Some(&known) = answers.borrow().get(&comparison) {
            return known;
        }
        let outer = std::mem::replace(&mut self.checker.context, comparison.first);
        let holds = Solver::new(self.checker, comparison.first, Span::NONE).can_forward(&comparison);
        self.checker.context = outer;
        answers.borrow_mut().insert(comparison, holds);
        holds
    }

    /// Whether the first declaration could pass its `self` and its parameters on to the second.
    fn can_forward(&mut self, comparison: &Comparison) -> bool {
        self.allows_unknowns = true;
        let (types, sema) = (self.types, self.checker.sema);
        let signature = types.decl(comparison.second).signature();
        let args: Vec<TypeId> = types.signature(signature).params.iter().map(|_| self.fresh(Span::NONE)).collect();
        let args = types.subs(&args);
        let self_type = |decl: DeclId| types.decl(decl).parent.map_or(TypeId::VOID, |parent| sema.self_type(parent));
        let (mut related, is_operator) = (Vec::new(), types.decl(comparison.first).modifiers.fixity.is_some());
        if comparison.compares_self {
            related.push((sema.reduce(self_type(comparison.first), comparison.first), self_type(comparison.second)));
        }
        for &(first, second) in &comparison.pairs {
            let given = self.declared_parameters(comparison.first)[first];
            let wanted = self.declared_parameters(comparison.second)[second];
            if is_inout(&given) != is_inout(&wanted) {
                return false;
            }
            related.push((self.argument_type(&given), self.argument_type(&wanted)));
        }
        types.signature(signature).requirements.iter().all(|requirement| {
            let requirement = requirement.map_types(|ty| self.open(ty, signature, args));
            self.enforce(requirement.into())
        }) && related.into_iter().all(|(given, wanted)| {
            let wanted = self.open(wanted, signature, args);
            // `T?` is more specialized than `T`, although any `T` converts to some optional.
            let wraps = !is_operator
                && types.is_type_parameter(given)
                && types.optional_payload(wanted).is_some_and(|it| self.unbound(it).is_some());
            !wraps && self.convert(given, wanted)
        }) && self.solve()
    }

    /// The type of one argument for the parameter.
    pub(super) fn argument_type(&self, param: &FunctionParam) -> TypeId {
        match self.types.as_function(param.ty) {
            Some(thunk) if param.is_autoclosure => thunk.result,
            _ if param.is_variadic => self.types.array_element(param.ty).unwrap_or(TypeId::ERROR),
            _ => param.ty,
        }
    }
}

fn pair_parameters(first: &Matching, second: &Matching) -> Pairs {
    let owners = |matching: &Matching| -> Vec<usize> {
        matching.iter().enumerate().flat_map(|(index, source)| source.arguments().map(move |_| index)).collect()
    };
    owners(first).into_iter().zip(owners(second)).collect()
}
