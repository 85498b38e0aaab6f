//! Function values, calls and terminators.

use smallvec::SmallVec;

use super::{Builder, subs_imm};
use crate::sil::{BlockId, Flag, FuncId, Imm, InstId, Module, Op, ValueId};
use crate::types::{
    BuiltinType, DeclId, DeclRef, DerivativeConfig, DerivativeKind, Differentiability, SilFunctionType, SilType,
    SubsId, TypeId,
};

fn callee_and_args(callee: ValueId, args: &[ValueId]) -> SmallVec<[ValueId; 8]> {
    std::iter::once(callee).chain(args.iter().copied()).collect()
}

impl<'a> Builder<'a> {
    pub(crate) fn function_ref(&mut self, module: &Module, function: FuncId) -> ValueId {
        self.value(Op::FunctionRef, &[], &[Imm::Function(function)], SilType::object(module[function].ty))
    }

    /// `ty` is the requirement's lowered type, generic in `Self`.
    pub(crate) fn witness_method(&mut self, conforming: TypeId, requirement: DeclRef, ty: TypeId) -> ValueId {
        self.value(Op::WitnessMethod, &[], &[Imm::Formal(conforming), Imm::Method(requirement)], SilType::object(ty))
    }

    /// `ty` is the lowered type of the declaration that introduced the slot.
    pub(crate) fn class_method(&mut self, object: ValueId, method: DeclRef, ty: TypeId) -> ValueId {
        self.value(Op::ClassMethod, &[object], &[Imm::Method(method)], SilType::object(ty))
    }

    fn callee_type(&self, callee: ValueId, subs: SubsId) -> Option<&'a SilFunctionType> {
        self.types.callee_type(self.type_of(callee), subs)
    }

    /// `args` has the indirect results first.
    pub(crate) fn apply(&mut self, callee: ValueId, subs: SubsId, args: &[ValueId]) -> ValueId {
        let ty = self.callee_type(callee, subs).map_or(TypeId::UNKNOWN, |it| it.return_type(self.types));
        self.value(Op::Apply, &callee_and_args(callee, args), subs_imm(subs).as_slice(), SilType::object(ty))
    }

    /// `function_ref`, then `apply`.
    pub(crate) fn call(&mut self, module: &Module, function: FuncId, subs: SubsId, args: &[ValueId]) -> ValueId {
        let callee = self.function_ref(module, function);
        self.apply(callee, subs, args)
    }

    /// The caller gives `normal` and `error` their one argument each.
    pub(crate) fn try_apply(
        &mut self,
        callee: ValueId,
        subs: SubsId,
        args: &[ValueId],
        [normal, error]: [BlockId; 2],
    ) -> InstId {
        let imms: SmallVec<[Imm; 3]> = subs_imm(subs).into_iter().chain([normal, error].map(Imm::Block)).collect();
        self.effect(Op::TryApply, &callee_and_args(callee, args), &imms)
    }

    /// Its results are the yielded values, then the token for `end_apply` or `abort_apply`.
    pub(crate) fn begin_apply(&mut self, callee: ValueId, subs: SubsId, args: &[ValueId]) -> InstId {
        let yields = self.callee_type(callee, subs).into_iter().flat_map(|it| &it.yields).map(|it| it.sil_type());
        let token = self.types.builtin(BuiltinType::from_name("SILToken"));
        let results: Vec<_> = yields.chain([SilType::address(token)]).collect();
        self.emit(Op::BeginApply, &callee_and_args(callee, args), subs_imm(subs).as_slice(), &results)
    }

    /// A `[callee_guaranteed]` closure over the last parameters. It consumes `captures`.
    pub(crate) fn partial_apply(&mut self, callee: ValueId, subs: SubsId, captures: &[ValueId]) -> ValueId {
        let ty = self.callee_type(callee, subs).cloned().map_or(TypeId::UNKNOWN, |mut closure| {
            closure.params.truncate(closure.params.len().saturating_sub(captures.len()));
            self.types.sil_function(closure.thickened())
        });
        let imms: SmallVec<[Imm; 2]> = [Imm::Flag(Flag::CalleeGuaranteed)].into_iter().chain(subs_imm(subs)).collect();
        self.value(Op::PartialApply, &callee_and_args(callee, captures), &imms, SilType::object(ty))
    }

    pub(crate) fn thin_to_thick_function(&mut self, function: ValueId) -> ValueId {
        let ty = self.types.edit_sil_function(self.type_of(function), |it| *it = it.clone().thickened());
        self.convert(Op::ThinToThickFunction, function, SilType::object(ty))
    }

    /// `functions` has the original alone, or also its JVP and VJP; or for `Linear`, its transpose.
    pub(crate) fn differentiable_function(
        &mut self,
        kind: Differentiability,
        config: &DerivativeConfig,
        functions: &[ValueId],
    ) -> ValueId {
        let original = self.type_of(functions[0]);
        let ty = self.types.edit_sil_function(original, |it| *it = it.clone().with_differentiability(kind, config));
        let is_linear = kind == Differentiability::Linear;
        let params = config.params.iter().map(|index| Imm::Parameter(index as u32));
        let results = config.results.iter().filter(|_| !is_linear).map(|index| Imm::Result(index as u32));
        let op = if is_linear { Op::LinearFunction } else { Op::DifferentiableFunction };
        self.value(op, functions, &params.chain(results).collect::<Vec<_>>(), SilType::object(ty))
    }

    /// `part` is `Original`, `Jvp`, `Vjp` or `Transpose`. In OSSA the function must not be owned.
    pub(crate) fn differentiable_function_extract(&mut self, part: Flag, function: ValueId) -> ValueId {
        let (types, ty, signature) = (self.types, self.type_of(function), self.body.signature);
        let whole = types.as_sil_function(ty);
        let extracted = whole.and_then(|whole| match part {
            Flag::Jvp => types.derivative_type(ty, &whole.derivative_config(), DerivativeKind::Jvp, signature),
            Flag::Vjp => types.derivative_type(ty, &whole.derivative_config(), DerivativeKind::Vjp, signature),
            Flag::Transpose => types.transpose_type(ty, &whole.derivative_config(), signature),
            _ => Some(types.sil_function(whole.clone().without_differentiability())),
        });
        let is_linear = whole.is_some_and(|whole| whole.differentiability == Differentiability::Linear);
        let op = if is_linear { Op::LinearFunctionExtract } else { Op::DifferentiableFunctionExtract };
        self.value(op, &[function], &[Imm::Flag(part)], SilType::object(extracted.unwrap_or(TypeId::UNKNOWN)))
    }

    pub(crate) fn br(&mut self, target: BlockId, args: &[ValueId]) -> InstId {
        self.effect(Op::Br, args, &[Imm::Block(target)])
    }

    /// The `Int` counts the operands after the condition that go to the first successor; the rest go to the second.
    pub(crate) fn cond_br(&mut self, condition: ValueId, if_true: BlockId, if_false: BlockId) -> InstId {
        self.effect(Op::CondBr, &[condition], &[Imm::Block(if_true), Imm::Block(if_false), Imm::Int(0)])
    }

    /// `switch_enum`, or for an address `switch_enum_addr`. The default has no case and comes last.
    pub(crate) fn switch_enum(&mut self, value: ValueId, cases: &[(Option<DeclId>, BlockId)]) -> InstId {
        let op = if self.body.ty(value).is_address { Op::SwitchEnumAddr } else { Op::SwitchEnum };
        let imms = cases.iter().flat_map(|&(case, block)| case.map(Imm::Decl).into_iter().chain([Imm::Block(block)]));
        self.effect(op, &[value], &imms.collect::<Vec<_>>())
    }

    /// The operands are the value, then each case's; the successors are each case's, then the default.
    pub(crate) fn switch_value(&mut self, value: ValueId, cases: &[(ValueId, BlockId)], default: BlockId) -> InstId {
        let operands: Vec<_> = std::iter::once(value).chain(cases.iter().map(|case| case.0)).collect();
        let imms: Vec<_> = cases.iter().map(|case| case.1).chain([default]).map(Imm::Block).collect();
        self.effect(Op::SwitchValue, &operands, &imms)
    }

    /// Returns the direct results.
    pub(crate) fn return_(&mut self, results: &[ValueId]) -> InstId {
        let value = self.tuple_or_single(results);
        self.effect(Op::Return, &[value], &[])
    }

    pub(crate) fn unreachable(&mut self) -> InstId {
        self.effect(Op::Unreachable, &[], &[])
    }
}
