//! Function values.
//!
//! The code of any Swift function value is a forwarder, which takes a context after the arguments and calls the real
//! function with what the context captured. A thin value's forwarder ignores its context, so thickening costs nothing.

use std::rc::Rc;

use cranelift_codegen::ir::{Signature, Value};

use super::calls::Callee;
use super::{Translator, malformed};
use crate::codegen::emitter::{Emitter, Scalars};
use crate::codegen::routine::Routine;
use crate::codegen::runtime::HEADER_BYTES;
use crate::codegen::unit::Unit;
use crate::codegen::values::{Count, Layout, Strength};
use crate::codegen::{Lowered, refuse};
use crate::sil::{self, Flag, InstId, Module, Op};
use crate::types::{ParamConvention, Representation, SilFunctionType, SilParam, TypeId, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Forwarder {
    /// Without one, the context starts with the function value to call.
    callee: Option<sil::FuncId>,
    callee_type: TypeId,
    /// How many of the callee's last parameters the context holds.
    captures: usize,
    /// A context on the stack borrows its captures, and holds only the address of one that is passed by address.
    is_on_stack: bool,
    consumes_context: bool,
}

impl Forwarder {
    fn callee_type(self, types: &Types) -> Lowered<&SilFunctionType> {
        let ty = types.as_sil_function(types.without_pattern(self.callee_type));
        ty.filter(|ty| self.captures <= ty.params.len()).map_or_else(|| malformed(Op::PartialApply), Ok)
    }

    fn captured(self, types: &Types) -> Lowered<&[SilParam]> {
        let params = &self.callee_type(types)?.params;
        Ok(&params[params.len() - self.captures..])
    }

    fn holds_address(self, param: SilParam) -> bool {
        param.convention.is_inout() || (self.is_on_stack && param.convention.is_indirect())
    }

    fn context(self, unit: &mut Unit<'_>) -> Lowered<Rc<Layout>> {
        let types = unit.input.types;
        let held = |&param: &SilParam| if self.holds_address(param) { TypeId::RAW_POINTER } else { param.ty };
        let callee = self.callee.is_none().then_some(self.callee_type);
        unit.layouts.of(types.tuple(callee.into_iter().chain(self.captured(types)?.iter().map(held))))
    }

    fn closure_type(self, types: &Types) -> Lowered<TypeId> {
        let mut closure = self.callee_type(types)?.clone().thickened();
        closure.params.truncate(closure.params.len() - self.captures);
        Ok(types.sil_function(closure))
    }

    pub(crate) fn name(self, module: &Module) -> String {
        self.callee.map_or_else(|| "adc_forwarder".to_owned(), |callee| format!("{}TA", module[callee].name))
    }

    pub(crate) fn signature(self, unit: &mut Unit<'_>) -> Lowered<Signature> {
        Ok(unit.abi(self.closure_type(unit.input.types)?)?.indirect_signature())
    }

    pub(crate) fn define(self, out: &mut Emitter<'_, '_>, params: &[Value]) -> Lowered<()> {
        let types = out.unit.input.types;
        let (abi, layout) = (out.unit.abi(self.closure_type(types)?)?, self.context(out.unit)?);
        let (context, mut params) = (params[params.len() - 1], params.iter().copied());
        let buffer = abi.has_result_buffer.then(|| params.next()).flatten();
        let sizes = abi.arguments.iter().map(|passed| passed.as_ref().map_or(0, |layout| layout.scalars.len()));
        let mut arguments: Vec<Scalars> = sizes.map(|size| params.by_ref().take(size).collect()).collect();

        let mut held = Vec::new();
        let callee_param = SilParam::new(self.callee_type, self.callee_type(types)?.callee);
        let params = self.callee.is_none().then_some(&callee_param).into_iter().chain(self.captured(types)?);
        for (&param, field) in params.zip(&layout.fields) {
            let place = out.offset(context, HEADER_BYTES + field.offset);
            held.push(self.pass_capture(out, param, place)?);
        }
        let callee = self.callee.map_or_else(|| Callee::Value(self.callee_type, held.remove(0)), Callee::Direct);
        arguments.extend(held);
        let returned = out.call_function(&callee, &arguments)?;
        if self.consumes_context {
            out.count_reference(Count::Release, Strength::Strong, true, context);
        }
        out.return_to_caller(&abi, buffer, returned);
        Ok(())
    }

    /// The argument for what the context holds at `place`: a copy, if the callee consumes it.
    fn pass_capture(self, out: &mut Emitter<'_, '_>, param: SilParam, place: Value) -> Lowered<Scalars> {
        let place = if self.holds_address(param) { out.load_word(place, 0) } else { place };
        if param.convention.is_indirect() && param.convention != ParamConvention::In {
            return super::one(place);
        }
        let layout = out.layout(param.ty)?;
        let value = out.load_scalars(&layout.scalars, place);
        if param.convention.is_consumed() {
            out.count_value(Count::Retain, &layout, &value)?;
        }
        if param.convention.is_indirect() { super::one(out.spill(&layout, &value)) } else { Ok(value) }
    }
}

impl Translator<'_, '_, '_> {
    fn forwarder_address(&mut self, forwarder: Forwarder) -> Lowered<Value> {
        let code = self.out.unit.routine(Routine::Forwarder(forwarder))?;
        Ok(self.out.code_address(code))
    }

    /// The value of a `function_ref`.
    pub(super) fn function_value(&mut self, function: sil::FuncId) -> Lowered<Scalars> {
        let ty = self.out.unit.input.module[function].ty;
        let representation = self.types.as_sil_function(ty).map(|ty| ty.representation);
        let code = if self.out.unit.note_if_missing(function) {
            self.out.word(0)
        } else if representation == Some(Representation::C) {
            let code = self.out.unit.routine(Routine::Function(function))?;
            self.out.code_address(code)
        } else {
            let callee = Some(function);
            self.forwarder_address(Forwarder {
                callee,
                callee_type: ty,
                captures: 0,
                is_on_stack: false,
                consumes_context: false,
            })?
        };
        let context = representation.is_some_and(Representation::has_context).then(|| self.out.word(0));
        Ok([code].into_iter().chain(context).collect())
    }

    pub(super) fn thicken(&mut self, inst: InstId) -> Lowered<Scalars> {
        if self
            .types
            .as_sil_function(self.operand_type(inst, 0))
            .is_none_or(|it| it.representation == Representation::C)
        {
            return malformed(Op::ThinToThickFunction);
        }
        Ok([self.scalar(inst, 0)?, self.out.word(0)].into_iter().collect())
    }

    pub(super) fn partial_apply(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (result, callee) = (self.body.result(inst), self.body.direct_callee(inst));
        if callee.is_some_and(|callee| self.out.unit.note_if_missing(callee)) {
            return self.zeroed_results(inst);
        }
        let forwarder = Forwarder {
            callee,
            callee_type: self.operand_type(inst, 0),
            captures: self.body.call_args(inst).len(),
            is_on_stack: self.body.has_flag(inst, Flag::OnStack),
            consumes_context: self
                .types
                .as_sil_function(self.result_type(inst))
                .is_some_and(|it| it.callee.is_consumed()),
        };
        let (code, layout) = (self.forwarder_address(forwarder)?, forwarder.context(self.out.unit)?);
        let context = if layout.size == 0 {
            self.out.word(0)
        } else if forwarder.is_on_stack {
            let context = self.frame.allocate(self.out, result, HEADER_BYTES, &layout);
            self.out.make_immortal(context);
            context
        } else {
            self.out.allocate_plain_box(layout.ty)?
        };
        let params = forwarder.captured(self.types)?.iter().map(Some);
        let held = self.body.operands(inst).iter().zip([None].into_iter().chain(params)).skip(callee.is_some().into());
        for ((&operand, param), field) in held.zip(&layout.fields) {
            let (value, place) = (self.value(operand)?, self.out.offset(context, HEADER_BYTES + field.offset));
            if param.is_some_and(|&param| param.convention.is_indirect() && !forwarder.holds_address(param)) {
                self.out.move_in_memory(&field.layout, value[0], place);
            } else {
                self.out.store_scalars(&field.layout.scalars, &value, place);
            }
        }
        Ok([code, context].into_iter().collect())
    }

    pub(super) fn differentiable_function(&mut self, inst: InstId) -> Lowered<Scalars> {
        if self.body.operands(inst).len() == 1 {
            return refuse("this function has not been differentiated: run the pass '-differentiation' first");
        }
        self.concatenate(self.body.operands(inst))
    }

    pub(super) fn extract_function(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (functions, width) = (self.operand(inst, 0)?, self.layout_of(self.body.result(inst))?.scalars.len());
        let has = |flag| self.body.has_flag(inst, flag);
        let index = if has(Flag::Vjp) { 2 } else { usize::from(has(Flag::Jvp) || has(Flag::Transpose)) };
        Ok(functions.into_iter().skip(index * width).take(width).collect())
    }
}
