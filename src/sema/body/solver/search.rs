//! The search: what propagation leaves open is split into independent groups, and each is decided on its own.
//!
//! Invariant: once a group is solved it is never revisited for the sake of another, so unrelated parts of an
//! expression add their costs instead of multiplying them.

use std::rc::Rc;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Solver;
use super::constraint::{Constraint, Score};
use super::draft::{Candidate, Target, UseId};
use super::guess::Guess;
use super::overload::Viable;
use super::rank::Rank;
use super::state::Change;
use crate::base::{OrderedMap, limits};
use crate::types::{TypeId, TypeKind};

/// What the stack has room for.
const DEEPEST_SEARCH: usize = 20_000;

/// The best solution of a group so far, as the changes that reach it.
struct Best {
    candidate: Viable,
    score: Score,
    changes: Vec<Change>,
    is_tied: bool,
}

impl Solver<'_, '_> {
    pub(super) fn solve(&mut self) -> bool {
        self.propagate() && self.solve_pending(&[], 0)
    }

    /// Solves what is left of `group`, and all that was deferred since there were `first_new` entries.
    fn solve_pending(&mut self, group: &[usize], first_new: usize) -> bool {
        let all = group.iter().copied().chain(first_new..self.entries.len());
        let pending: Vec<usize> = all.filter(|&index| self.entries[index].is_pending).collect();
        self.spend(pending.len() / 16) && self.split(&pending).iter().all(|group| self.solve_excusing_failures(group))
    }

    /// The dead ends on the way to a solution explain nothing.
    fn solve_excusing_failures(&mut self, group: &[usize]) -> bool {
        let earlier = self.failure.clone();
        let is_solved = self.solve_group(group);
        if is_solved {
            self.failure = earlier;
        }
        is_solved
    }

    fn split(&self, pending: &[usize]) -> Vec<Vec<usize>> {
        let mut sets = UnionFind::<usize>::new(pending.len());
        let mut first_user = FxHashMap::default();
        for (position, &index) in pending.iter().enumerate() {
            self.for_each_variable_of(&self.entries[index].constraint, &mut |variable| {
                sets.union(position, *first_user.entry(variable).or_insert(position));
            });
        }
        let mut groups: OrderedMap<usize, Vec<usize>> = OrderedMap::default();
        for (position, &index) in pending.iter().enumerate() {
            groups.entry(sets.find_mut(position)).or_default().push(index);
        }
        groups.into_values().collect()
    }

    /// Takes one step and solves the rest of the group, or leaves all as it was.
    fn attempt(&mut self, group: &[usize], step: impl FnOnce(&mut Self) -> bool) -> bool {
        let (mark, first_new) = (self.trail.len(), self.entries.len());
        // Each step decides some part of the expression, unless guesses only lead to more guesses.
        if self.depth > (limits::NESTING_DEPTH + 8 * self.drafts.len()).min(DEEPEST_SEARCH) {
            self.steps = self.steps.max(self.budget);
        }
        self.depth += 1;
        let is_solved = self.spend(1) && step(self) && self.propagate() && self.solve_pending(group, first_new);
        self.depth -= 1;
        if !is_solved {
            self.undo(mark);
        }
        is_solved
    }

    /// Safe guesses go before choices of overload, which go before guesses that later facts could contradict.
    fn solve_group(&mut self, group: &[usize]) -> bool {
        let bounds = self.gather_bounds(group);
        if let Some(guess) = self.safe_guess(&bounds) {
            return self.try_guess(group, guess);
        }
        if self.element_guess(&bounds).is_some_and(|guess| self.try_guess(group, guess)) {
            return true;
        }
        if let Some(index) = self.find(group, |_, it| matches!(it, Constraint::Unwrappable { .. })) {
            return [false, true].into_iter().any(|forces| self.attempt(group, |this| this.unwrap(index, forces)));
        }
        let is_ready = |this: &Self, it: &Constraint| matches!(*it, Constraint::Statements(id) if this.is_ready(id));
        if let Some(index) = self.find(group, is_ready) {
            return match self.result_guess(index, &bounds) {
                Some(guess) => self.try_guess(group, guess),
                None => self.attempt(group, |this| this.run_statements(index)),
            };
        }
        if let Some((index, id, candidates)) = self.narrowest_choice(group) {
            // Nothing around the name says which of its functions is meant.
            if group.len() == 1 && self.uses[id].arguments.is_none() && self.has_equal_rivals(id, &candidates) {
                self.record(Change::Ambiguous(id));
            }
            return self.choose_overload(group, index, id, &candidates);
        }
        if let Some(index) = self.find(group, |_, it| matches!(it, Constraint::Returns { .. })) {
            return self.attempt(group, |this| this.insist_on_return(index)) || self.guess_at_last(group);
        }
        self.guess_at_last(group)
    }

    fn guess_at_last(&mut self, group: &[usize]) -> bool {
        let bounds = self.gather_bounds(group);
        let guessed = self.last_guess(&bounds).map(|guess| self.try_guess(group, guess));
        // Failing that, only a closure's own statements can tell the rest of its parameters' types.
        if let Some(index) = self.find(group, |_, it| matches!(it, Constraint::Statements(_))) {
            return guessed == Some(true) || self.attempt(group, |this| this.run_statements(index));
        }
        if let Some(is_solved) = guessed {
            return is_solved;
        }
        match self.fallback_guess(&bounds) {
            Some(guess) => self.try_guess(group, guess),
            None => self.allows_unknowns || self.fail_stuck(group),
        }
    }

    fn find(&self, group: &[usize], test: impl Fn(&Self, &Constraint) -> bool) -> Option<usize> {
        group.iter().copied().find(|&index| test(self, &self.entries[index].constraint))
    }

    fn try_guess(&mut self, group: &[usize], guess: Guess) -> bool {
        match guess {
            Guess::Types(variable, types) => types.into_iter().any(|ty: TypeId| {
                self.attempt(group, |this| {
                    let ty = this.loosen(ty);
                    this.unify(this.types.intern(TypeKind::Variable(variable as u32)), ty)
                })
            }),
            Guess::Shape(id) => self.attempt(group, |this| this.give_own_shape(id)),
        }
    }

    fn unwrap(&mut self, index: usize, forces: bool) -> bool {
        let Constraint::Unwrappable { optional, result } = self.retire(index) else { return false };
        match self.types.optional_payload(self.head(optional)) {
            Some(payload) if forces => {
                self.penalize(Score::FORCED);
                self.unify(payload, result)
            }
            _ => self.unify(optional, result),
        }
    }

    fn insist_on_return(&mut self, index: usize) -> bool {
        let Constraint::Returns { value, result } = self.retire(index) else { return false };
        self.enforce(Constraint::Convert { from: value, to: result })
    }

    /// The open choice with the fewest candidates; among equals, the innermost.
    fn narrowest_choice(&self, group: &[usize]) -> Option<(usize, UseId, Rc<[Candidate]>)> {
        let choices = group.iter().filter_map(|&index| match &self.entries[index].constraint {
            Constraint::Resolve(id, Some(candidates)) => Some((index, *id, candidates)),
            _ => None,
        });
        let (index, id, candidates) = choices.min_by_key(|(_, id, candidates)| (candidates.len(), *id))?;
        Some((index, id, candidates.clone()))
    }

    fn choose_overload(&mut self, group: &[usize], index: usize, id: UseId, candidates: &[Candidate]) -> bool {
        let mut remaining = self.viable_candidates(id, candidates);
        if remaining.is_empty() {
            return self.fail_overloads(id);
        }
        let (mark, base) = (self.trail.len(), self.score);
        let mut best: Option<Best> = None;
        while let Some(candidate) = self.take_best(id, &mut remaining) {
            if best.as_ref().is_some_and(|best| !self.could_beat(id, &candidate, best)) {
                continue;
            }
            let is_solved = self.attempt(group, |this| {
                this.retire(index);
                this.commit(id, candidate.candidate)
            });
            if !is_solved {
                continue;
            }
            let score = Score(self.score.0 - base.0);
            let mut found = Best { candidate, score, changes: Vec::new(), is_tied: false };
            if best.is_none() && !remaining.iter().any(|other| self.could_beat(id, other, &found)) {
                return true;
            }
            found.changes = self.trail[mark..].to_vec();
            self.undo(mark);
            best = Some(match best {
                None => found,
                Some(best) => self.better_solution(id, best, found),
            });
        }
        let Some(best) = best else { return false };
        best.changes.into_iter().for_each(|change| self.record(change));
        if best.is_tied {
            self.record(Change::Ambiguous(id));
        }
        true
    }

    /// Whether the best of the candidates ties with one of another type.
    fn has_equal_rivals(&mut self, id: UseId, candidates: &[Candidate]) -> bool {
        let mut viable = self.viable_candidates(id, candidates);
        let Some(best) = self.take_best(id, &mut viable) else { return false };
        viable.iter().any(|other| {
            other.score == best.score && other.result != best.result && self.rank(id, &best, other) == Rank::Tied
        })
    }

    /// Whether a candidate is worth solving for, given a solution. An operator's first solution stands unless the
    /// operands alone cannot tell the candidates apart: that keeps long arithmetic linear.
    fn could_beat(&mut self, id: UseId, other: &Viable, best: &Best) -> bool {
        if other.score > best.score {
            return false;
        }
        let is_outranked = self.rank(id, &best.candidate, other) == Rank::Better;
        if matches!(self.uses[id].target, Target::Operator(_)) {
            // Overloads that differ in a level of optional may both fit, and only a solution shows which has to wrap.
            let may_wrap_less = other.score.without_literals().0 + Score::TO_OPTIONAL.0
                <= best.score.without_literals().0
                && [other, &best.candidate].iter().any(|it| self.payload_operand(it.candidate.decl).is_some());
            return may_wrap_less
                || (!is_outranked && other.score == best.candidate.score && self.is_users(other, &best.candidate));
        }
        !is_outranked || other.score.without_literals() < best.score.without_literals()
    }

    fn better_solution(&mut self, id: UseId, best: Best, found: Best) -> Best {
        if found.score != best.score {
            return if found.score < best.score { found } else { best };
        }
        match self.rank(id, &best.candidate, &found.candidate) {
            Rank::Better => best,
            Rank::Worse => found,
            Rank::Tied => Best { is_tied: self.is_users(&best.candidate, &found.candidate), ..best },
        }
    }

    /// In a call, a tie is an error only between the user's own declarations: the library's equal overloads mean the
    /// same.
    pub(super) fn is_users(&self, first: &Viable, second: &Viable) -> bool {
        [first, second].iter().all(|it| !self.checker.sema.is_library(it.candidate.decl))
    }
}
