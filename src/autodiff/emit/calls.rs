//! Calls and returns, with owned and borrowed values adapted to each convention.

use super::{Emitter, Operand};
use crate::sil::{FuncId, Op, ValueId};
use crate::types::{MetatypeRepr, SilFunctionType, SilParam, SilType, SubsId, TypeId, TypeKind};

/// A call's arguments, with what is to be done after it.
#[derive(Default)]
struct Passed {
    values: Vec<ValueId>,
    borrows: Vec<ValueId>,
    unconsumed: Vec<ValueId>,
}

impl Emitter<'_, '_> {
    /// Adapts arguments to a callee. Parameters past the operands must be metatypes, and are supplied.
    fn pass_all(&mut self, callee: &SilFunctionType, operands: &[Operand]) -> Passed {
        let mut passed =
            Passed { values: callee.indirect_results().map(|it| self.temporary(it.ty)).collect(), ..Passed::default() };
        for (index, &param) in callee.params.iter().enumerate() {
            let value = match (operands.get(index), self.b.types.kind(param.ty)) {
                (Some(&operand), _) => self.pass(operand, param, &mut passed),
                (None, &TypeKind::Metatype { instance, repr }) => self.b.metatype(instance, repr),
                (None, _) => self.b.metatype(TypeId::VOID, MetatypeRepr::Thin),
            };
            passed.values.push(value);
        }
        passed
    }

    fn pass(&mut self, operand: Operand, param: SilParam, passed: &mut Passed) -> ValueId {
        let (Operand::Owned(mut value) | Operand::Borrowed(mut value)) = operand;
        let mut is_owned = matches!(operand, Operand::Owned(_));
        let (is_indirect, is_consumed) = (param.convention.is_indirect(), param.convention.is_consumed());
        if param.convention.is_inout() {
            return value;
        }
        if !is_owned && (is_consumed || (is_indirect && !self.is_address(value))) {
            (value, is_owned) = (self.copy(value), true);
        }
        match (self.is_address(value), is_indirect) {
            (false, true) => value = self.spill(value),
            (true, false) if is_owned => value = self.b.load_take(value),
            (true, false) => {
                value = self.b.load_borrow(value);
                passed.borrows.push(value);
            }
            _ => {}
        }
        passed.unconsumed.extend((is_owned && !is_consumed).then_some(value));
        value
    }

    fn clean_up(&mut self, passed: &Passed) {
        passed.borrows.iter().for_each(|&borrow| self.b.end_borrow(borrow));
        passed.unconsumed.iter().for_each(|&owned| self.discard(owned));
    }

    /// The results of a call, in the order of its type, each owned.
    fn collect_results(&mut self, callee: &SilFunctionType, passed: &Passed, returned: ValueId) -> Vec<ValueId> {
        let mut direct = self.b.split_results(returned, callee.direct_results().count()).into_iter();
        let mut indirect = passed.values.iter();
        let mut result =
            |is_indirect: bool| if is_indirect { indirect.next().map(|&slot| self.take(slot)) } else { direct.next() };
        callee.results.iter().filter_map(|it| result(it.is_indirect())).collect()
    }

    /// Calls a function value that does not throw, and gives each result owned.
    pub(crate) fn invoke(&mut self, callee: ValueId, subs: SubsId, operands: &[Operand]) -> Vec<ValueId> {
        self.invoke_or_throw(callee, subs, operands, &[])
    }

    /// Like `invoke`. If the callee throws, discards the owned values in `live` and throws too.
    pub(crate) fn invoke_or_throw(
        &mut self,
        callee: ValueId,
        subs: SubsId,
        operands: &[Operand],
        live: &[ValueId],
    ) -> Vec<ValueId> {
        let Some(ty) = self.b.types.callee_type(self.b.type_of(callee), subs) else { return Vec::new() };
        let passed = self.pass_all(ty, operands);
        let returned = match ty.error {
            None => self.b.apply(callee, subs, &passed.values),
            Some(error) => {
                let (normal, failed) = (self.b.new_block(), self.b.new_block());
                self.b.try_apply(callee, subs, &passed.values, [normal, failed]);
                let error = self.b.owned_arg(failed, error.ty);
                self.b.move_to_end(failed);
                self.clean_up(&passed);
                live.iter().for_each(|&value| self.discard(value));
                self.b.effect(Op::Throw, &[error], &[]);
                self.b.move_to_end(normal);
                self.b.owned_arg(normal, ty.return_type(self.b.types))
            }
        };
        self.clean_up(&passed);
        self.collect_results(ty, &passed, returned)
    }

    /// Calls a function that is concrete, or generic over this function's own signature.
    pub(crate) fn call(&mut self, function: FuncId, operands: &[Operand]) -> Vec<ValueId> {
        let (callee, subs) = self.reference(function);
        self.invoke(callee, subs, operands)
    }

    pub(crate) fn reference(&mut self, function: FuncId) -> (ValueId, SubsId) {
        let subs = self.b.types.identity_subs(self.context.signature_of(function));
        (self.b.function_ref(self.context.module, function), subs)
    }

    /// Calls the library's function with these semantics, and gives its one result, of type `result`.
    pub(crate) fn call_library(
        &mut self,
        semantics: &str,
        args: &[TypeId],
        operands: &[Operand],
        result: TypeId,
    ) -> ValueId {
        let results = self.context.library_function(semantics).map(|function| {
            let callee = self.b.function_ref(self.context.module, function);
            self.invoke(callee, self.b.types.subs(args), operands)
        });
        results
            .and_then(|results| results.first().copied())
            .unwrap_or_else(|| self.b.body.undef(SilType::object(result)))
    }

    /// Ends the function with these owned results, in the order of its type.
    pub(crate) fn finish(&mut self, ty: &SilFunctionType, results: Vec<ValueId>) {
        let outs = self.b.body.args(self.b.body.entry()).to_vec();
        let direct = self.deliver(ty, &outs, results);
        self.b.return_(&direct);
    }

    /// Moves the indirect ones among a function's owned results to `outs`, and gives the direct ones.
    pub(crate) fn deliver(&mut self, ty: &SilFunctionType, outs: &[ValueId], results: Vec<ValueId>) -> Vec<ValueId> {
        let (mut outs, mut direct) = (outs.iter().copied(), Vec::new());
        for (result, owned) in ty.results.iter().zip(results) {
            match result.is_indirect().then(|| outs.next()).flatten() {
                Some(out) => self.put(owned, out),
                None => direct.push(owned),
            }
        }
        direct
    }
}
