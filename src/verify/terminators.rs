//! What terminators pass to their destinations, and to the caller.

use smallvec::SmallVec;

use super::Checker;
use crate::sil::{BlockId, Imm, InstId, Op, ValueId};
use crate::types::{Coroutine, DeclId, SilType};

impl Checker<'_> {
    pub(super) fn check_terminator(&mut self, inst: InstId) {
        let (body, op) = (self.body, self.body.op(inst));
        match (op, body.operands(inst)) {
            (Op::Return, &[value]) => {
                self.expect_type(inst, format_args!("the operand"), self.return_type(self.ty), value)
            }
            (Op::Throw | Op::ThrowAddr, _) if self.ty.error.is_none() => {
                self.report(inst, format!("'{}' needs a function with an error result", op.name()));
            }
            (Op::Throw | Op::ThrowAddr, error) => {
                self.expect_types(inst, "operand", self.direct_error(self.ty).as_slice(), error)
            }
            (Op::Yield | Op::Unwind, _) if self.ty.coroutine == Coroutine::None => {
                self.report(inst, format!("'{}' is allowed only in a coroutine", op.name()));
            }
            (Op::Yield, values) => {
                let expected: Vec<_> = self.ty.yields.iter().map(|&yielded| self.argument_type(yielded)).collect();
                self.expect_types(inst, "value", &expected, values);
                self.expect_no_arguments(inst);
            }
            (Op::Br, _) => self.check_branch(inst),
            (Op::CondBr, &[condition, ..]) => {
                self.expect_condition(inst, condition);
                self.check_branch(inst);
            }
            (Op::SwitchEnum, &[subject]) => self.check_switch_enum(inst, subject),
            (Op::SwitchEnumAddr, &[subject]) => {
                self.check_cases(inst, subject, self.destinations(inst).count());
                self.expect_no_arguments(inst);
            }
            (Op::SwitchValue, &[subject, ref cases @ ..]) => {
                cases
                    .iter()
                    .for_each(|&case| self.expect_type(inst, format_args!("each case"), body.ty(subject), case));
                self.expect_no_arguments(inst);
            }
            (Op::CheckedCastAddrBr, _) => self.expect_no_arguments(inst),
            _ => {}
        }
    }

    fn destinations(&self, terminator: InstId) -> impl Iterator<Item = BlockId> {
        self.body.successors(self.body.block_of(terminator))
    }

    fn expect_no_arguments(&mut self, inst: InstId) {
        if self.destinations(inst).any(|block| !self.body.args(block).is_empty()) {
            self.report(inst, format!("a destination of '{}' cannot have arguments", self.body.op(inst).name()));
        }
    }

    fn check_branch(&mut self, inst: InstId) {
        let body = self.body;
        for (nth, destination) in body.successors(body.block_of(inst)).enumerate() {
            let expected: SmallVec<[SilType; 4]> =
                body.args(destination).iter().map(|&argument| body.ty(argument)).collect();
            let passed = body.operands(inst).get(body.branch_operand_range(inst, nth)).unwrap_or_default();
            self.expect_types(inst, "argument", &expected, passed);
        }
    }

    /// A case's destination may take the payload, and the default's the enum itself or the one payload that is left.
    fn check_switch_enum(&mut self, inst: InstId, subject: ValueId) {
        let (body, ty) = (self.body, self.body.ty(subject).ty);
        if !self.check_cases(inst, subject, self.destinations(inst).count()) {
            return;
        }
        for (case, destination) in body.switch_cases(inst).filter(|&(_, block)| !body.args(block).is_empty()) {
            let takes_payload = case.is_some() || !self.types.same(body.ty(body.args(destination)[0]).ty, ty);
            let is_unlisted = |&case: &DeclId| !body.imms(inst).contains(&Imm::Decl(case));
            let case =
                case.or_else(|| self.types.fields(ty).iter().copied().find(is_unlisted)).filter(|_| takes_payload);
            let received = case.map_or(Some(ty), |case| self.types.payload_type(ty, case)).map(SilType::object);
            self.expect_types(inst, "destination argument", received.as_slice(), body.args(destination));
            self.check_payload_ownership(inst, body.args(destination)[0]);
        }
    }
}
