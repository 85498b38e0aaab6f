//! What terminators pass to their destinations, and to the caller.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Checker;
use crate::sil::{BlockId, Imm, InstId, Op, Ownership, ValueId};
use crate::types::{Coroutine, DeclId, SilType, TypeId};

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
            (Op::CheckedCastBr, &[subject]) if self.is_strict() => self.check_cast_destinations(inst, subject),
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
            if self.is_strict() && expected.iter().any(|ty| ty.is_address) {
                self.report(inst, "a branch cannot pass an address");
            }
            for (&value, &argument) in passed.iter().zip(body.args(destination)).filter(|_| body.has_ownership) {
                self.check_passed_ownership(inst, value, argument);
            }
        }
    }

    /// The first destination takes the cast value. In OSSA the second takes the operand back.
    fn check_cast_destinations(&mut self, inst: InstId, subject: ValueId) {
        let body = self.body;
        let Some(&Imm::Formal(target)) = body.imms(inst).iter().rfind(|imm| matches!(imm, Imm::Formal(_))) else {
            return;
        };
        let received = [SilType::object(self.types.lower_opaque(target)), body.ty(subject)];
        for (index, block) in body.successors(body.block_of(inst)).enumerate() {
            let count = usize::from(index == 0 || body.has_ownership);
            self.expect_types(inst, "destination argument", &received[index.min(1)..][..count], body.args(block));
            body.args(block).iter().for_each(|&argument| self.check_forwarded_ownership(inst, argument));
        }
    }

    /// A case's destination may take the payload, and the default's the enum itself or the one payload that is left.
    fn check_switch_enum(&mut self, inst: InstId, subject: ValueId) {
        let (body, types, ty) = (self.body, self.types, self.body.ty(subject).ty);
        if !self.check_cases(inst, subject, self.destinations(inst).count()) {
            return;
        }
        for (case, destination) in body.switch_cases(inst) {
            let cases = case.map_or_else(|| self.unlisted_cases(inst, ty), |case| vec![case]);
            let Some(&argument) = body.args(destination).first() else {
                self.check_dropped_payloads(inst, subject, &cases);
                continue;
            };
            let takes_payload = case.is_some() || !types.same(body.ty(argument).ty, ty);
            let received =
                cases.first().filter(|_| takes_payload).map_or(Some(ty), |&case| types.payload_type(ty, case));
            self.expect_types(
                inst,
                "destination argument",
                received.map(SilType::object).as_slice(),
                body.args(destination),
            );
            self.check_forwarded_ownership(inst, argument);
        }
    }

    fn unlisted_cases(&self, switch: InstId, ty: TypeId) -> Vec<DeclId> {
        let listed: FxHashSet<DeclId> = self.body.switch_cases(switch).filter_map(|(case, _)| case).collect();
        self.types.fields(ty).iter().copied().filter(|case| !listed.contains(case)).collect()
    }

    /// A destination for `cases` takes no argument.
    fn check_dropped_payloads(&mut self, inst: InstId, subject: ValueId, cases: &[DeclId]) {
        let has_payload = |&&case: &&DeclId| self.types.payload_type(self.body.ty(subject).ty, case).is_some();
        if matches!(self.ownerships[subject], Ownership::Owned | Ownership::Guaranteed)
            && self.is_strict()
            && let Some(&case) = cases.iter().find(has_payload)
            && self.triviality(self.body.ty(subject).ty) == Some(false)
        {
            let name = self.types.decl(case).name;
            self.report(inst, format!("in an [ossa] function, the destination for case '{name}' needs an argument"));
        }
    }
}
