//! Explains why an operator cannot be applied.

use std::rc::Rc;

use crate::base::Diagnostic;
use crate::sema::body::Purpose;
use crate::sema::body::solver::Solver;
use crate::sema::body::solver::draft::UseId;
use crate::sema::body::solver::state::Flags;
use crate::types::{Known, TypeId, TypeKind};

impl Solver<'_, '_> {
    pub(super) fn explain_operator(&mut self, id: UseId) -> Diagnostic {
        let used = Rc::clone(&self.uses[id]);
        let mut operands: Vec<TypeId> =
            used.argument_values().iter().map(|&it| self.presentable(self.drafts[it].ty)).collect();
        // A `.member` is meant to have the type of the other operand.
        if let [left, right] = operands[..]
            && let Some(index) = operands.iter().position(|&it| self.flags(it).has(Flags::IMPLICIT_BASE))
        {
            operands[index] = if index == 0 { right } else { left };
        }
        if let Some(diagnostic) = self.explain_result(id) {
            return diagnostic;
        }
        match self.odd_operand(id, &operands) {
            Some((0, _, Purpose::Condition))
                if used.name.name == "!" && self.types.as_known(operands[0], Known::Int).is_some() =>
            {
                Diagnostic::error(used.span, "type 'Int' cannot be used as a boolean; test for '== 0' instead")
            }
            Some((index, wanted, purpose)) => {
                let value = &self.drafts[used.argument_values()[index]];
                Diagnostic::error(value.span, self.explain_mismatch(purpose, value.ty, wanted))
            }
            None => Diagnostic::error(used.name.span, self.explain_operands(used.name.name.as_str(), &operands)),
        }
    }

    /// If the operands suit the operator, it is the result that does not suit its context.
    fn explain_result(&mut self, id: UseId) -> Option<Diagnostic> {
        let used = Rc::clone(&self.uses[id]);
        let (wanted, purpose) = self.context_of(used.result).map(|(ty, purpose)| (self.resolve(ty), purpose))?;
        if !self.is_settled(wanted) || self.is_probing {
            return None;
        }
        let viable = self.viable_alone(id, &self.candidates(&used));
        let own = viable
            .iter()
            .filter(|it| it.is_certain)
            .min_by_key(|it| it.score)?
            .result
            .filter(|&own| !self.checker.converts(own, wanted))?;
        Some(Diagnostic::error(used.span, self.checker.mismatch_message(purpose, own, wanted)))
    }

    /// The one operand that is to blame, with the type that it should have.
    fn odd_operand(&mut self, id: UseId, operands: &[TypeId]) -> Option<(usize, TypeId, Purpose)> {
        let (name, result) = (self.uses[id].name.name, self.resolve(self.uses[id].result));
        let other_than = |wanted: TypeId| operands.iter().position(|&operand| operand != wanted);
        let optional =
            operands.iter().enumerate().find_map(|(index, &it)| Some((index, self.types.optional_payload(it)?)));
        let group = self.checker.sema.precedence_group(name).and_then(|group| self.checker.sema.precedence(group));
        let wanted = match (name.as_str(), optional) {
            ("==" | "!=" | "??" | "~=" | "===" | "!==", _) => return None,
            ("&&" | "||" | "!", _) => {
                let boolean = self.types.known_type(Known::Bool, &[]);
                return Some((other_than(boolean)?, boolean, Purpose::Condition));
            }

            (_, Some((index, payload))) => return Some((index, payload, Purpose::Argument)),
            _ if let [left, right] = *operands
                && self.checker.is_any(left) != self.checker.is_any(right) =>
            {
                if self.checker.is_any(left) {
                    right
                } else {
                    left
                }
            }
            _ if operands.len() == 2 && group.is_some_and(|group| group.is_assignment) => operands[0],
            // Until the operator is chosen, only the context can have decided its result.
            _ if self.resolutions[id].is_none() => result,
            _ => return None,
        };
        let index = other_than(wanted).filter(|_| operands.contains(&wanted) && self.is_settled(wanted))?;
        let value = self.uses[id].argument_values()[index];
        let own = std::mem::replace(&mut self.drafts[value].ty, wanted);
        let candidates = self.candidates(&self.uses[id]);
        let would_fit = self.viable_candidates(id, &candidates).iter().any(|viable| viable.is_certain);
        self.drafts[value].ty = own;
        would_fit.then_some((index, wanted, Purpose::Argument))
    }

    fn explain_operands(&self, name: &str, operands: &[TypeId]) -> String {
        let shown: Vec<String> = operands.iter().map(|&ty| self.checker.display(ty)).collect();
        let is_float =
            |&ty: &TypeId| [Known::Float, Known::Double].iter().any(|&it| self.types.as_known(ty, it).is_some());
        let compares = matches!(name, "==" | "!=");
        match &shown[..] {
            [left, right] if name == "~=" && left == right => {
                format!("operator function '~=' requires that '{left}' conform to 'Equatable'")
            }
            [left, right] if name == "~=" => {
                format!("expression pattern of type '{left}' cannot match values of type '{right}'")
            }
            _ if name == "%" && operands.first().is_some_and(is_float) => {
                "'%' is unavailable: For floating point numbers use truncatingRemainder instead".into()
            }
            [left, right] if left == right => {
                match (self.types.array_element(operands[0]), self.types.kind(operands[0])) {
                    (Some(element), _) if compares => {
                        format!(
                            "operator function '{name}' requires that '{}' conform to 'Equatable'",
                            self.checker.display(element)
                        )
                    }
                    (_, TypeKind::Existential(_)) if compares => {
                        format!(
                            "binary operator '{name}' cannot be applied to two '{left}' operands: type \
                                '{left}' cannot conform to 'Equatable'"
                        )
                    }
                    _ => format!("binary operator '{name}' cannot be applied to two '{left}' operands"),
                }
            }
            [left, right] => {
                format!("binary operator '{name}' cannot be applied to operands of type '{left}' and '{right}'")
            }
            _ => format!("unary operator '{name}' cannot be applied to an operand of type '{}'", shown.concat()),
        }
    }
}
