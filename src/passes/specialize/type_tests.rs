//! Decides the library's branches on a type's kind, triviality or casts, so that code for other types is never linked.
//!
//! Nothing is inlined yet, so a condition is evaluated through the transparent functions that wrap and compare it.

use super::Run;
use super::reflection::{KIND, kind_number};
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Builder, Def, InstId, Op, Ownership, ValueId};
use crate::types::{DeclId, SubsId, TypeId, Types};

/// How many values one condition may take to evaluate.
const BUDGET: usize = 64;

/// A call being evaluated. A struct of one scalar stands for that scalar, and a metatype for nothing.
struct Frame<'f> {
    body: &'f Body,
    subs: SubsId,
    args: &'f [i64],
}

struct Evaluation<'e, 'r> {
    run: &'e mut Run<'r>,
    budget: usize,
    tests_type: bool,
}

impl Run<'_> {
    /// Returns whether it decided any branch.
    pub(super) fn fold_type_tests(&mut self, body: &mut Body) -> bool {
        let mut changed = false;
        for block in body.blocks().collect::<Vec<_>>() {
            let branch = body.terminator(block);
            let (Op::CondBr, &[condition]) = (body.op(branch), body.operands(branch)) else { continue };
            let mut evaluation = Evaluation { run: self, budget: BUDGET, tests_type: false };
            let value = evaluation.value(&Frame { body, subs: SubsId::EMPTY, args: &[] }, condition);
            let taken =
                value.filter(|_| evaluation.tests_type).and_then(|it| body.successors(block).nth((it == 0).into()));
            if let Some(taken) = taken {
                Builder::before(self.types, body, branch).br(taken, &[]);
                body.remove(branch);
                changed = true;
            }
        }
        changed
    }
}

impl Evaluation<'_, '_> {
    fn value(&mut self, frame: &Frame<'_>, value: ValueId) -> Option<i64> {
        let body = frame.body;
        self.budget = self.budget.checked_sub(1)?;
        if body.def(value) == Def::Argument(body.entry()) {
            return frame.args.get(body.value_index(value)).copied();
        }
        let inst = body.defining_inst(value)?;
        match (body.op(inst), body.builtin(inst), body.operands(inst)) {
            (Op::Metatype, ..) => Some(0),
            (Op::Struct | Op::StructExtract | Op::MoveValue, _, &[only]) => self.value(frame, only),
            (Op::Apply, ..) => self.call(frame, inst),
            (_, Some(Builtin::IsPod), _) => {
                let ty = self.tested_type(frame, inst)?;
                Some(-i64::from(self.run.types.is_trivial(ty, body.signature)))
            }
            (_, Some(Builtin::Xor), &[left, right]) => Some(self.value(frame, left)? ^ self.value(frame, right)?),
            (_, Some(test @ (Builtin::CmpEq | Builtin::CmpNe)), &[left, right]) => {
                let are_equal = self.value(frame, left)? == self.value(frame, right)?;
                Some(-i64::from(are_equal == (test == Builtin::CmpEq)))
            }
            _ => body.int_constant(value),
        }
    }

    fn subs(&self, frame: &Frame<'_>, inst: InstId) -> SubsId {
        let types = self.run.types;
        types.map_subs(frame.body.subs(inst), |ty| self.run.settled(types.subst(ty, frame.body.signature, frame.subs)))
    }

    fn tested_type(&mut self, frame: &Frame<'_>, inst: InstId) -> Option<TypeId> {
        let types = self.run.types;
        self.tests_type = true;
        types.list(self.subs(frame, inst)).first().copied().filter(|&ty| types.is_concrete(ty))
    }

    fn call(&mut self, frame: &Frame<'_>, call: InstId) -> Option<i64> {
        let callee = frame.body.direct_callee(call)?;
        if self.run.module[callee].has_semantics(KIND) {
            return Some(kind_number(self.run.types, self.tested_type(frame, call)?));
        }
        if !self.run.module[callee].is_transparent {
            return None;
        }
        let args = frame.body.call_args(call).iter().map(|&arg| self.value(frame, arg)).collect::<Option<Vec<_>>>()?;
        self.run.link(callee);
        let (subs, body) = (self.subs(frame, call), self.run.module[callee].take_body()?);
        let exit = body.terminator(body.entry());
        let returned = (body.op(exit) == Op::Return).then(|| body.operand(exit, 0));
        let result = returned.and_then(|returned| self.value(&Frame { body: &body, subs, args: &args }, returned));
        self.run.module[callee].set_body(body);
        result
    }
}

/// `as?` gives an optional. Once the cast is decided, so is the switch on that optional which follows it.
pub(super) fn fold_known_cases(types: &Types, body: &mut Body) {
    for block in body.blocks().collect::<Vec<_>>() {
        let switch = body.terminator(block);
        let Some(case) = known_case(body, switch) else { continue };
        let Some((_, target)) = body.switch_cases(switch).find(|&(label, _)| label == Some(case)) else { continue };
        let (subject, takes_payload) = (body.operand(switch, 0), !body.args(target).is_empty());
        let ownership = body.ownership(types, subject);
        if ownership == Ownership::Guaranteed {
            continue;
        }
        let mut builder = Builder::before(types, body, switch);
        let payload = takes_payload.then(|| builder.payload(Op::UncheckedEnumData, subject, case));
        if !takes_payload && ownership == Ownership::Owned {
            builder.destroy_value(subject);
        }
        builder.br(target, payload.as_slice());
        body.remove(switch);
    }
}

/// The case that the one predecessor of a switch has just made.
fn known_case(body: &Body, switch: InstId) -> Option<DeclId> {
    let (subject, previous) = (*body.operands(switch).first()?, body.single_predecessor(body.block_of(switch))?);
    let maker = match (body.op(switch), &body.phi_inputs(subject)[..]) {
        (Op::SwitchEnum, &[input]) => body.defined_by(body.operand(input.inst, input.index), Op::Enum)?,
        (Op::SwitchEnumAddr, _) if body.previous_inst(switch).is_none() => {
            let last = body.insts_reversed(previous).find(|&inst| !matches!(body.op(inst), Op::Br | Op::DeallocStack));
            last.filter(|&last| body.op(last) == Op::InjectEnumAddr && body.operand(last, 0) == subject)?
        }
        _ => return None,
    };
    body.decl_imm(maker)
}
