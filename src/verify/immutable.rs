//! Memory that is only lent: an `@in_guaranteed` argument, or an existential that is opened for reading.

use super::Checker;
use crate::sil::{Flag, InstId, Op, Use, ValueId};
use crate::types::{ParamConvention, SilType};

impl Checker<'_> {
    pub(super) fn check_lent_arguments(&mut self) {
        for (&argument, param) in self.body.args(self.body.entry()).iter().rev().zip(self.ty.params.iter().rev()) {
            if param.convention == ParamConvention::InGuaranteed && self.body.ty(argument).is_address {
                self.expect_unchanged(argument, "an '@in_guaranteed' argument");
            }
        }
    }

    pub(super) fn check_opened_address(&mut self, inst: InstId) {
        if self.body.has_flag(inst, Flag::ImmutableAccess) && self.is_strict() {
            self.expect_unchanged(self.body.result(inst), "an existential that is opened with 'immutable_access'");
        }
    }

    /// Reports the first change in the text.
    fn expect_unchanged(&mut self, root: ValueId, what: &str) {
        let (body, mut pending, mut changes) = (self.body, vec![root], Vec::new());
        while let Some(address) = pending.pop() {
            for operand in body.uses(address) {
                match body.op(operand.inst) {
                    Op::StructElementAddr | Op::TupleElementAddr | Op::BeginAccess | Op::UncheckedTakeEnumDataAddr => {
                        pending.push(body.result(operand.inst));
                    }
                    _ if self.changes_memory(operand) => changes.push(operand.inst),
                    _ => {}
                }
            }
        }
        if let Some(change) = changes.into_iter().min_by_key(|&inst| (body.span(inst), inst)) {
            self.report(change, format!("{what} cannot be destroyed or modified"));
        }
    }

    /// Whether the use of an address is sure to write to it, or to take what it holds.
    pub(super) fn changes_memory(&self, operand: Use) -> bool {
        let (body, Use { inst, index }) = (self.body, operand);
        let can_be_taken = || !body.is_trivial(self.types, SilType::object(body.ty(body.operand(inst, index)).ty));
        match (body.op(inst), index) {
            (Op::Store | Op::Assign | Op::StoreWeak | Op::StoreUnowned | Op::CopyAddr | Op::ExplicitCopyAddr, 1)
            | (Op::InjectEnumAddr | Op::InitEnumDataAddr | Op::InitExistentialAddr | Op::DeinitExistentialAddr, 0) => {
                true
            }
            (Op::Load | Op::CopyAddr | Op::ExplicitCopyAddr, 0) => body.has_flag(inst, Flag::Take) && can_be_taken(),
            (Op::DestroyAddr, _) => can_be_taken(),
            (op, 1..) if op.is_call() => match body.operand_convention(self.types, operand) {
                Some(ParamConvention::In) => can_be_taken(),
                convention => convention == Some(ParamConvention::Inout),
            },
            _ => false,
        }
    }
}
