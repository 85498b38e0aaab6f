//! Pattern matching. Labels are tried in order, and each run of enum patterns shares one `switch_enum`.

use std::collections::VecDeque;

use super::apply::Argument;
use super::cleanups::Exit;
use super::emitter::Emitter;
use super::values::Value;
use crate::base::OrderedMap;
use crate::sema::tree::{Case, CaseLabel, LocalId, Node, Pattern, PatternKind, Stmt, StmtKind};
use crate::sil::ValueId;
use crate::types::DeclId;

/// A case while its labels are emitted.
struct Arm<'t> {
    case: &'t Case,
    /// Set if there are several ways to its body.
    shared: Option<SharedBody>,
}

/// Where a case's body is, and the variables to put in the slots from which it takes its own.
pub(super) type SharedBody = (Exit, Vec<(LocalId, ValueId)>);

/// A label, with the index of its arm.
type Row<'t> = (usize, &'t CaseLabel);

fn enum_case(pattern: &Pattern) -> Option<(DeclId, &[Pattern])> {
    if let PatternKind::Case { case, payload } = &pattern.kind { Some((*case, payload)) } else { None }
}

fn falls_through(node: Node<'_>) -> bool {
    match node {
        Node::Stmt(Stmt { kind: StmtKind::Fallthrough, .. }) => true,
        Node::Stmt(Stmt { kind: StmtKind::Switch { .. }, .. }) | Node::Expr(_) => false,
        _ => {
            let mut found = false;
            node.for_each_child(&mut |child| found = found || falls_through(child));
            found
        }
    }
}

impl<'t> Emitter<'_, 't> {
    /// Continues if the value matches, with the pattern's variables bound in the current scope. A pattern without a
    /// `failure` exit always matches.
    pub(super) fn match_pattern(&mut self, pattern: &'t Pattern, value: Value, failure: Option<Exit>) {
        if matches!(pattern.kind, PatternKind::Wildcard) {
            return;
        }
        let value = self.loaded(value);
        let failure = failure.unwrap_or_else(|| self.exit());
        match &pattern.kind {
            PatternKind::Wildcard => {}
            PatternKind::Local(local) => self.bind(*local, value),
            PatternKind::Global(variable) => {
                let address = self.allocate_global(*variable);
                self.write(value, address, true);
            }
            PatternKind::Tuple(parts) => self.match_parts(parts, Some(value), failure),
            PatternKind::Case { case, payload: parts } => {
                let payload = self.expect_case(value, *case, |this| this.jump(failure, &[]));
                self.match_parts(parts, payload, failure);
            }
            PatternKind::Bool(expected) => {
                let bit = self.b.element(value.id, 0);
                self.require(bit, *expected, failure);
            }
            PatternKind::Cast(inner) => {
                let value = self.checked_cast(value, pattern.ty, inner.ty, Some(failure));
                self.match_pattern(inner, value, Some(failure));
            }
            PatternKind::Test { subject, test } => {
                self.bind(*subject, value);
                self.require_true(test, failure);
            }
        }
    }

    fn match_parts(&mut self, parts: &'t [Pattern], whole: Option<Value>, failure: Exit) {
        let mut leaves: VecDeque<_> = whole.into_iter().map(Argument::Value).collect();
        for part in parts {
            let value = self.gather(&mut leaves, self.lower(part.ty));
            self.match_pattern(part, value, Some(failure));
        }
    }

    /// Runs the first case that matches and then goes to `end`. If none does, `unmatched` ends the path.
    pub(super) fn cases(&mut self, subject: Value, cases: &'t [Case], end: Exit, unmatched: impl FnOnce(&mut Self)) {
        let subject = self.borrow(subject);
        let arms = self.arms(cases);
        let rows: Vec<Row<'t>> = cases
            .iter()
            .enumerate()
            .flat_map(|(arm, case)| case.labels.iter().map(move |label| (arm, label)))
            .collect();
        let is_case = |row: &Row<'t>| enum_case(&row.1.pattern).is_some();
        for run in rows.chunk_by(|left, right| is_case(left) && is_case(right)) {
            if is_case(&run[0]) {
                self.enum_rows(subject, run, &arms, end);
            } else {
                self.row(run[0], &arms, end, |this, next| this.match_pattern(&run[0].1.pattern, subject, Some(next)));
            }
        }
        unmatched(self);
        for (index, arm) in arms.iter().enumerate() {
            let Some((entry, slots)) = &arm.shared else { continue };
            self.resume(entry.block);
            self.scope(|this| {
                for &(local, slot) in slots {
                    let value = this.own(slot);
                    this.bind(local, value);
                }
                this.arm_body(&arms, index, end);
            });
        }
    }

    fn arms(&mut self, cases: &'t [Case]) -> Vec<Arm<'t>> {
        let slots = |(index, case): (usize, &'t Case)| {
            let is_fallen_into = index > 0 && falls_through(Node::Block(&cases[index - 1].body));
            (case.labels.len() > 1 || is_fallen_into).then(|| {
                case.bound_locals().into_iter().map(|local| (local, self.temporary(self.stored_type(local)))).collect()
            })
        };
        let slots: Vec<Option<Vec<_>>> = cases.iter().enumerate().map(slots).collect();
        cases.iter().zip(slots).map(|(case, slots)| Arm { case, shared: slots.map(|it| (self.exit(), it)) }).collect()
    }

    fn enum_rows(&mut self, subject: Value, rows: &[Row<'t>], arms: &[Arm<'t>], end: Exit) {
        let mut groups: OrderedMap<DeclId, Vec<(Row<'t>, &'t [Pattern])>> = OrderedMap::default();
        for &row in rows {
            enum_case(&row.1.pattern)
                .into_iter()
                .for_each(|(case, parts)| groups.entry(case).or_default().push((row, parts)));
        }
        let rest = self.exit();
        for (case, block) in self.switch_on(subject.id, &groups.keys().copied().collect::<Vec<_>>()) {
            self.scope(|this| {
                let argument = this.enter_case(block);
                if let Some((&case, group)) = case.and_then(|case| groups.get_key_value(&case)) {
                    let has_parts = group.iter().any(|(_, parts)| !parts.is_empty());
                    let payload = has_parts.then(|| this.payload_of(subject, case, argument)).flatten();
                    let payload = payload.map(|payload| Value::borrowed(payload.id));
                    for &(row, parts) in group {
                        this.row(row, arms, end, |this, next| this.match_parts(parts, payload, next));
                    }
                }
                this.jump(rest, &[]);
            });
        }
        self.resume(rest.block);
    }

    /// Tries one label, and continues where it has failed. `test` matches its pattern.
    fn row(&mut self, (index, label): Row<'t>, arms: &[Arm<'t>], end: Exit, test: impl FnOnce(&mut Self, Exit)) {
        let next = self.exit();
        self.scope(|this| {
            test(this, next);
            label.guard.iter().for_each(|guard| this.require_true(guard, next));
            match &arms[index].shared {
                Some(body) => this.jump_to_body(body),
                None => this.arm_body(arms, index, end),
            }
        });
        self.resume(next.block);
    }

    fn jump_to_body(&mut self, (entry, slots): &SharedBody) {
        for &(local, slot) in slots {
            let value = Value::borrowed(self.variable(local).id);
            self.store(value, slot);
        }
        self.jump(*entry, &[]);
    }

    pub(super) fn fall_through(&mut self) {
        match self.exits.fallthrough.clone() {
            Some(body) => self.jump_to_body(&body),
            None => self.unreachable(),
        }
    }

    fn arm_body(&mut self, arms: &[Arm<'t>], index: usize, end: Exit) {
        let following = arms.get(index + 1).and_then(|arm| arm.shared.as_ref()).map(|(entry, slots)| {
            let own = arms[index].case.bound_locals();
            let namesake =
                |local| own.iter().copied().find(|&it| self.source.local(it).name == self.source.local(local).name);
            (*entry, slots.iter().filter_map(|&(local, slot)| Some((namesake(local)?, slot))).collect())
        });
        let outer = std::mem::replace(&mut self.exits.fallthrough, following);
        self.block(&arms[index].case.body);
        self.exits.fallthrough = outer;
        self.jump(end, &[]);
    }
}
