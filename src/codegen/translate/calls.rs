//! Calls, returns and errors.

use cranelift_codegen::ir::Value;

use super::{Translator, malformed};
use crate::codegen::emitter::{Emitter, Scalars};
use crate::codegen::routine::Routine;
use crate::codegen::runtime::is_intrinsic;
use crate::codegen::values::Abi;
use crate::codegen::{Lowered, refuse};
use crate::sil::{self, BlockId, InstId, Op};
use crate::types::{TypeId, TypeKind};

pub(super) enum Callee {
    Direct(sil::FuncId),
    /// A function value: its type, then its code and any context.
    Value(TypeId, Scalars),
}

pub(super) struct Returned {
    pub(super) results: Scalars,
    /// Null unless the callee threw.
    pub(super) error: Value,
}

impl Emitter<'_, '_> {
    /// `arguments` has the scalars of each SIL argument.
    pub(super) fn call_function(&mut self, callee: &Callee, arguments: &[Scalars]) -> Lowered<Returned> {
        let abi = match *callee {
            Callee::Direct(function) => self.unit.function_abi(function)?,
            Callee::Value(ty, _) => self.unit.abi(ty)?,
        };
        let buffer = abi.has_result_buffer.then(|| self.stack_bytes(abi.results.size, abi.results.align));
        let passed = abi.arguments.iter().zip(arguments).filter(|(layout, _)| layout.is_some());
        let mut scalars: Vec<_> = buffer.into_iter().chain(passed.flat_map(|(_, it)| it.iter().copied())).collect();
        if !scalars.iter().map(|&it| self.type_of(it)).eq(abi.signature.params.iter().map(|it| it.value_type)) {
            return refuse("the arguments of a call do not have the layouts that its callee takes");
        }
        let mut results = match callee {
            Callee::Direct(function) => self.call_direct(*function, &abi, &scalars)?,
            Callee::Value(_, value) => {
                if !abi.is_c {
                    scalars.push(value.get(1).copied().unwrap_or_else(|| self.word(0)));
                }
                self.call_indirect(value[0], &abi.indirect_signature(), &scalars)
            }
        };
        let error = if abi.is_c { None } else { results.pop() };
        let results = buffer.map_or(results, |buffer| self.load_scalars(&abi.results.scalars, buffer));
        Ok(Returned { results, error: error.unwrap_or_else(|| self.word(0)) })
    }

    fn call_direct(&mut self, id: sil::FuncId, abi: &Abi, arguments: &[Value]) -> Lowered<Scalars> {
        let function = &self.unit.input.module[id];
        if function.body().is_none() && is_intrinsic(function.name.as_str()) {
            let results = self.call_intrinsic(function.name.as_str(), arguments);
            return results.map_or_else(|| refuse(format!("'{}' has the wrong type", function.name)), Ok);
        }
        let code = self.unit.routine(Routine::Function(id))?;
        Ok(self.call(code, Some(&abi.signature), arguments))
    }

    /// Ends the block. After an error the results are not read.
    pub(super) fn return_to_caller(&mut self, abi: &Abi, buffer: Option<Value>, returned: Returned) {
        let Returned { mut results, error } = returned;
        if let Some(buffer) = buffer {
            self.store_scalars(&abi.results.scalars, &results, buffer);
            results.clear();
        }
        results.extend((!abi.is_c).then_some(error));
        self.return_(&results);
    }
}

impl Translator<'_, '_, '_> {
    pub(super) fn callee(&mut self, inst: InstId) -> Lowered<Callee> {
        Ok(match self.body.direct_callee(inst) {
            Some(function) => Callee::Direct(function),
            None => Callee::Value(self.operand_type(inst, 0), self.operand(inst, 0)?),
        })
    }

    fn call(&mut self, inst: InstId) -> Lowered<Returned> {
        let callee = self.callee(inst)?;
        let arguments = self.body.call_args(inst).iter().map(|&arg| self.value(arg)).collect::<Lowered<Vec<_>>>()?;
        if let Callee::Direct(function) = callee
            && self.out.unit.note_if_missing(function)
        {
            // Nothing will be produced, but the rest of the function may name more that is missing.
            return self.pretend_to_call(inst);
        }
        self.out.call_function(&callee, &arguments)
    }

    fn pretend_to_call(&mut self, inst: InstId) -> Lowered<Returned> {
        let normal =
            self.body.successors(self.body.block_of(inst)).next().filter(|_| self.body.op(inst) == Op::TryApply);
        let mut results = self.zeroed_results(inst)?;
        for &arg in normal.map_or(&[][..], |normal| self.body.args(normal)) {
            let layout = self.layout_of(arg)?;
            results.extend(self.out.zeros(&layout.scalars));
        }
        Ok(Returned { results, error: self.out.word(0) })
    }

    pub(super) fn apply(&mut self, inst: InstId) -> Lowered<Scalars> {
        Ok(self.call(inst)?.results)
    }

    pub(super) fn try_apply(&mut self, inst: InstId, normal: BlockId, failure: BlockId) -> Lowered<()> {
        let Returned { results, error } = self.call(inst)?;
        let (returned, threw) = (self.out.continuation(), self.out.cold_block());
        self.out.branch(error, threw, returned);
        self.out.switch_to(returned);
        self.jump(normal, &results)?;
        self.out.switch_to(threw);
        match self.body.args(failure).first().map(|&arg| self.body.ty(arg).ty) {
            Some(ty) if !self.is_thrown_as_is(ty) => {
                let layout = self.out.layout(ty)?;
                let value = self.out.load_scalars(&layout.scalars, error);
                self.out.free(error);
                self.jump(failure, &value)
            }
            _ => self.jump(failure, &[error]),
        }
    }

    /// A typed error might be all zeros, so it travels on the heap.
    fn is_thrown_as_is(&self, error: TypeId) -> bool {
        matches!(self.types.kind(error), TypeKind::Existential(_))
    }

    pub(super) fn throw(&mut self, inst: InstId) -> Lowered<()> {
        let error = if self.body.op(inst) == Op::ThrowAddr {
            self.out.word(1)
        } else if self.is_thrown_as_is(self.operand_type(inst, 0)) {
            self.scalar(inst, 0)?
        } else {
            let (layout, value) = (self.operand_layout(inst, 0)?, self.operand(inst, 0)?);
            let size = self.out.word(layout.stride().into());
            let copy = self.out.allocate(size);
            self.out.store_scalars(&layout.scalars, &value, copy);
            copy
        };
        let unused = if self.abi.has_result_buffer { &[][..] } else { &self.abi.results.scalars };
        let results = self.out.zeros(unused);
        self.out.return_to_caller(&self.abi, None, Returned { results, error });
        Ok(())
    }

    pub(super) fn return_results(&mut self, results: &[Value]) -> Lowered<()> {
        if !results.iter().map(|&result| self.out.type_of(result)).eq(self.abi.results.scalar_types()) {
            return malformed(Op::Return);
        }
        let returned = Returned { results: results.into(), error: self.out.word(0) };
        self.out.return_to_caller(&self.abi, self.result_buffer, returned);
        Ok(())
    }
}
