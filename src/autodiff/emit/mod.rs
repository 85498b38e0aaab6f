//! Emits the code that both modes share: calls, array operations and arithmetic on tangents.
//!
//! An *owned* value here is an object to be consumed once, or, for a type that cannot be loaded, the address of one.

mod arrays;
mod cells;
mod convert;
mod helpers;
mod scalars;
mod tangents;
mod tapes;

pub(crate) use cells::{Cells, Primals};
pub(crate) use helpers::Helper;
pub(crate) use scalars::term_input;

use super::context::Context;
use super::prepare::normalize::is_exit;
use crate::base::{Span, Symbol};
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Builder, Flag, FuncId, Function, Global, GlobalId, Linkage, Op, Position, ValueId};
use crate::types::{MetatypeRepr, SignatureId, SilFunctionType, SilParam, SilType, SubsId, TypeId, TypeKind};

/// An owned value, or `None` for a known zero.
pub(crate) type Tangent = Option<ValueId>;

/// An argument, as an object or an address. The call adapts it to the parameter's convention.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Owned(ValueId),
    /// Also an `inout` argument.
    Borrowed(ValueId),
}

pub(crate) struct Emitter<'e, 'a> {
    pub(crate) context: &'e mut Context<'a>,
    pub(crate) b: Builder<'e>,
    /// Allocated at the very start of the function, the newest outermost.
    temporaries: Vec<ValueId>,
}

/// A call's arguments, with what is to be done after it.
#[derive(Default)]
pub(crate) struct Passed {
    pub(crate) values: Vec<ValueId>,
    borrows: Vec<ValueId>,
    unconsumed: Vec<ValueId>,
}

impl<'a> Context<'a> {
    /// Declares a `shared` function, under the name if that is free.
    pub(crate) fn declare(&mut self, name: &str, ty: SilFunctionType, span: Span) -> FuncId {
        let function = Function::new(self.module.unused_name(name), self.types.sil_function(ty), Linkage::Shared, span);
        self.module.add_function(function)
    }

    /// Adds a global `Builtin.Int64` that starts as zero.
    pub(crate) fn add_counter(&mut self, prefix: &str, span: Span) -> GlobalId {
        let name = format!("{prefix}_{}", self.module.globals().count());
        let mut initializer = Body::new(SignatureId::EMPTY, false);
        let block = initializer.add_block();
        Builder::at_end(self.types, &mut initializer, block).integer(TypeId::INT64, 0);
        let global = Global::new(name.into(), TypeId::INT64, Linkage::Private, span);
        self.module.add_global(Global { initializer: Some(initializer), ..global })
    }

    /// Gives a declared function the body that `emit` makes from its arguments.
    pub(crate) fn define(&mut self, function: FuncId, emit: impl FnOnce(&mut Emitter<'_, 'a>, &[ValueId])) {
        let mut body = Body::for_function(self.types, self.module[function].ty, true);
        let (entry, span) = (body.entry(), self.module[function].span);
        let args = body.args(entry).to_vec();
        self.extend(&mut body, |emitter| {
            (emitter.b.position, emitter.b.span) = (Position::End(entry), span);
            emit(emitter, &args);
        });
        self.module[function].set_body(body);
    }

    /// Adds code to a body that is not in the module.
    pub(crate) fn extend<T>(&mut self, body: &mut Body, emit: impl FnOnce(&mut Emitter<'_, 'a>) -> T) -> T {
        let start = body.start_of(body.entry());
        let mut emitter =
            Emitter { b: Builder::at(self.types, body, start, Span::NONE), context: self, temporaries: Vec::new() };
        let result = emit(&mut emitter);
        let Emitter { mut b, temporaries, .. } = emitter;
        for exit in b.body.blocks().filter(|&block| is_exit(b.body, block)).collect::<Vec<_>>() {
            b.position = Position::Before(b.body.terminator(exit));
            temporaries.iter().for_each(|&slot| b.dealloc_stack(slot));
        }
        result
    }
}

impl Emitter<'_, '_> {
    pub(crate) fn signature(&self) -> SignatureId {
        self.b.body.signature
    }

    /// Uninitialized memory that lasts for the whole function.
    pub(crate) fn temporary(&mut self, ty: TypeId) -> ValueId {
        let start = self.b.body.start_of(self.b.body.entry());
        let inst = self.b.body.insert(start, Op::AllocStack, &[], &[], &[SilType::address(ty)], self.b.span);
        self.temporaries.push(self.b.body.result(inst));
        self.b.body.result(inst)
    }

    pub(crate) fn is_address(&self, value: ValueId) -> bool {
        self.b.body.ty(value).is_address
    }

    pub(crate) fn is_loadable(&self, ty: TypeId) -> bool {
        !self.b.types.is_address_only(ty, self.signature())
    }

    /// Moves an owned value into uninitialized memory.
    pub(crate) fn put(&mut self, owned: ValueId, address: ValueId) {
        if self.is_address(owned) {
            self.b.copy_addr(owned, address, &[Flag::Take, Flag::Init]);
        } else {
            self.b.store_init(owned, address);
        }
    }

    /// Moves an owned value into memory that holds one already.
    pub(crate) fn assign(&mut self, owned: ValueId, address: ValueId) {
        self.b.destroy_addr(address);
        self.put(owned, address);
    }

    pub(crate) fn spill(&mut self, owned: ValueId) -> ValueId {
        let slot = self.temporary(self.b.type_of(owned));
        self.put(owned, slot);
        slot
    }

    /// Moves the value out of memory, leaving that uninitialized.
    pub(crate) fn take(&mut self, address: ValueId) -> ValueId {
        if self.is_loadable(self.b.type_of(address)) { self.b.load_take(address) } else { self.spill(address) }
    }

    /// An owned copy of an object, or of what is at an address.
    pub(crate) fn copy(&mut self, value: ValueId) -> ValueId {
        let ty = self.b.type_of(value);
        match (self.is_address(value), self.is_loadable(ty)) {
            (false, _) => self.b.copy_value(value),
            (true, true) => self.b.load_copy(value),
            (true, false) => {
                let slot = self.temporary(ty);
                self.b.copy_addr(value, slot, &[Flag::Init]);
                slot
            }
        }
    }

    pub(crate) fn discard(&mut self, owned: ValueId) {
        if self.is_address(owned) { self.b.destroy_addr(owned) } else { self.b.destroy_value(owned) }
    }

    /// The parts of an owned tuple or struct, each owned.
    pub(crate) fn split(&mut self, owned: ValueId) -> Vec<ValueId> {
        if !self.is_address(owned) {
            return self.b.destructure(owned);
        }
        let count = self.b.types.element_types(self.b.type_of(owned)).map_or(0, |parts| parts.len());
        let part = |index| {
            let address = self.b.element(owned, index);
            self.take(address)
        };
        (0..count).map(part).collect()
    }

    /// Adapts arguments to a callee. Parameters past the operands must be metatypes, and are supplied.
    pub(crate) fn pass_all(&mut self, callee: &SilFunctionType, operands: &[Operand]) -> Passed {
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

    pub(crate) fn clean_up(&mut self, passed: &Passed) {
        passed.borrows.iter().for_each(|&borrow| self.b.end_borrow(borrow));
        passed.unconsumed.iter().for_each(|&owned| self.discard(owned));
    }

    /// The results of a call, in the order of its type, each owned.
    pub(crate) fn collect_results(
        &mut self,
        callee: &SilFunctionType,
        passed: &Passed,
        returned: ValueId,
    ) -> Vec<ValueId> {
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

    pub(crate) fn int(&mut self, value: i64) -> ValueId {
        self.b.integer(TypeId::INT64, value)
    }

    /// Like the other control flow here, only at the end of an unfinished block.
    pub(crate) fn if_else(
        &mut self,
        condition: ValueId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let (done, second, first) = (self.b.new_block(), self.b.new_block(), self.b.new_block());
        self.b.cond_br(condition, first, second);
        self.b.move_to_end(first);
        then(self);
        self.b.br(done, &[]);
        self.b.move_to_end(second);
        otherwise(self);
        self.b.br(done, &[]);
        self.b.move_to_end(done);
    }

    /// Branches to the target at the position `selector`; of two, to the first if it is true.
    pub(crate) fn switch(&mut self, selector: ValueId, targets: &[BlockId]) {
        // Each edge gets a block of its own, as OSSA allows no critical ones.
        let home = self.b.block();
        let edge = |&target| {
            let block = self.b.new_block();
            self.b.move_to_end(block);
            self.b.br(target, &[]);
            block
        };
        let edges: Vec<_> = targets.iter().map(edge).collect();
        self.b.move_to_end(home);
        match edges[..] {
            [if_true, if_false] => self.b.cond_br(selector, if_true, if_false),
            [ref cases @ .., default] => {
                let ty = self.b.type_of(selector);
                let cases: Vec<_> = cases.iter().zip(0..).map(|(&block, at)| (self.b.integer(ty, at), block)).collect();
                self.b.switch_value(selector, &cases, default)
            }
            [] => self.b.unreachable(),
        };
    }

    /// Runs `each` for the indices below `count`.
    pub(crate) fn for_each_index(&mut self, count: ValueId, each: impl FnOnce(&mut Self, ValueId)) {
        let (done, step, header) = (self.b.new_block(), self.b.new_block(), self.b.new_block());
        let (index, zero) = (self.b.owned_arg(header, TypeId::INT64), self.int(0));
        self.b.br(header, &[zero]);
        self.b.move_to_end(header);
        let is_more = self.b.compare(Builtin::CmpSlt, index, count);
        self.b.cond_br(is_more, step, done);
        self.b.move_to_end(step);
        each(self, index);
        let one = self.int(1);
        let next = self.b.arithmetic(Builtin::Add, &[index, one]);
        self.b.br(header, &[next]);
        self.b.move_to_end(done);
    }

    pub(crate) fn trap(&mut self, message: &str) {
        let always = self.b.integer(TypeId::INT1, 1);
        self.b.cond_fail(always, Symbol::new(message));
        self.b.unreachable();
    }
}
