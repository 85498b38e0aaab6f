//! Reading calls and other instructions whose layout is irregular.

use super::{BlockId, Body, FuncId, Imm, InstId, Op, Use, ValueId};
use crate::types::{DeclId, ParamConvention, SilFunctionType, Types};

impl Op {
    /// A call that runs its callee, unlike `partial_apply`.
    pub(crate) fn is_call(self) -> bool {
        matches!(self, Self::Apply | Self::TryApply | Self::BeginApply)
    }
}

impl Body {
    /// The arguments of a call or `partial_apply`: indirect results first.
    pub(crate) fn call_args(&self, call: InstId) -> &[ValueId] {
        &self.operands(call)[1..]
    }

    /// The function that a value names, if it is a `function_ref`.
    pub(crate) fn referenced_function(&self, value: ValueId) -> Option<FuncId> {
        self.function_imm(self.defined_by(value, Op::FunctionRef)?)
    }

    /// The callee of a call or `partial_apply`, if it is a `function_ref`.
    pub(crate) fn direct_callee(&self, call: InstId) -> Option<FuncId> {
        let op = self.op(call);
        self.referenced_function(*self.operands(call).first().filter(|_| op.is_call() || op == Op::PartialApply)?)
    }

    /// The type of the callee with the call's substitutions applied.
    pub(crate) fn callee_type<'t>(&self, types: &'t Types, call: InstId) -> Option<&'t SilFunctionType> {
        types.callee_type(self.ty(*self.operands(call).first()?).ty, self.subs(call))
    }

    /// How a call or `partial_apply` passes an operand; `None` for an indirect result.
    pub(crate) fn operand_convention(&self, types: &Types, operand: Use) -> Option<ParamConvention> {
        // Substitution never changes conventions.
        let callee = types.as_sil_function(self.ty(self.operand(operand.inst, 0)).ty)?;
        let Some(argument) = operand.index.checked_sub(1) else { return Some(callee.callee) };
        let param = if self.op(operand.inst) == Op::PartialApply {
            let first = callee.params.len().checked_sub(self.call_args(operand.inst).len())?;
            callee.params.get(first + argument).copied()
        } else {
            callee.param_of_argument(argument)
        };
        param.map(|param| param.convention)
    }

    /// The destinations of `switch_enum` or `switch_enum_addr`. The default has no case.
    pub(crate) fn switch_cases(&self, switch: InstId) -> impl Iterator<Item = (Option<DeclId>, BlockId)> {
        let mut case = None;
        self.imms(switch).iter().filter_map(move |imm| {
            match *imm {
                Imm::Decl(decl) => case = Some(decl),
                Imm::Block(block) => return Some((case.take(), block)),
                _ => {}
            }
            None
        })
    }

    /// The value of an `integer_literal` that fits in 64 bits.
    pub(crate) fn int_constant(&self, value: ValueId) -> Option<i64> {
        self.int_imm(self.defined_by(value, Op::IntegerLiteral)?)
    }
}
