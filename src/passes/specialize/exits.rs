//! Ends each case of a dispatcher with what its callee returns, throws or yields.

use super::dispatch::coerce;
use crate::sil::{BlockId, Builder, Imm, Op, ValueId};
use crate::types::{Coroutine, SilFunctionType, SilType, SubsId, TypeId};

/// The blocks in which all the cases of a dispatcher end.
pub(super) struct Exits<'t> {
    ty: &'t SilFunctionType,
    normal: Option<BlockId>,
    error: Option<BlockId>,
    unwind: Option<BlockId>,
}

impl<'t> Exits<'t> {
    pub(super) fn new(ty: &'t SilFunctionType) -> Self {
        Self { ty, normal: None, error: None, unwind: None }
    }

    /// Goes to the block that ends with `op`, which is made on first use.
    fn leave(builder: &mut Builder<'_>, exit: &mut Option<BlockId>, op: Op, value: Option<(ValueId, TypeId)>) {
        let value = value.map(|(value, ty)| coerce(builder, value, SilType::object(ty)));
        let block = *exit.get_or_insert_with(|| {
            let (position, block) = (builder.position, builder.body.add_block());
            let arg = value.map(|value| builder.owned_arg(block, builder.type_of(value)));
            builder.move_to_end(block);
            builder.effect(op, arg.as_slice(), &[]);
            builder.position = position;
            block
        });
        builder.br(block, value.as_slice());
    }

    pub(super) fn return_(&mut self, builder: &mut Builder<'_>, value: Option<ValueId>) {
        let ty = self.ty.return_type(builder.types);
        let value = value.unwrap_or_else(|| builder.tuple(&[]));
        Self::leave(builder, &mut self.normal, Op::Return, Some((value, ty)));
    }

    /// Calls a function, and returns, throws or yields what it does.
    pub(super) fn call(&mut self, builder: &mut Builder<'_>, function: ValueId, subs: SubsId, args: &[ValueId]) {
        let callee = builder.types.callee_type(builder.type_of(function), subs);
        if self.ty.coroutine != Coroutine::None {
            return self.call_coroutine(builder, function, subs, args);
        }
        let Some((callee, error)) = callee.and_then(|callee| Some((callee, callee.error?))) else {
            let result = builder.apply(function, subs, args);
            return self.return_(builder, Some(result));
        };
        let (threw, returned) = (builder.new_block(), builder.new_block());
        builder.try_apply(function, subs, args, [returned, threw]);
        builder.move_to_end(returned);
        let result = builder.owned_arg(returned, callee.return_type(builder.types));
        self.return_(builder, Some(result));
        builder.move_to_end(threw);
        let thrown =
            (!error.is_indirect()).then(|| (builder.owned_arg(threw, error.ty), self.ty.error.unwrap_or(error).ty));
        Self::leave(builder, &mut self.error, if error.is_indirect() { Op::ThrowAddr } else { Op::Throw }, thrown);
    }

    fn call_coroutine(&mut self, builder: &mut Builder<'_>, function: ValueId, subs: SubsId, args: &[ValueId]) {
        let call = builder.begin_apply(function, subs, args);
        let mut results = builder.body.results(call);
        let token = results.next_back();
        let yields: Vec<_> =
            results.zip(&self.ty.yields).map(|(value, to)| coerce(builder, value, to.sil_type())).collect();
        let (unwind, resume) = (builder.new_block(), builder.new_block());
        builder.effect(Op::Yield, &yields, &[Imm::Block(resume), Imm::Block(unwind)]);
        builder.move_to_end(resume);
        builder.effect(Op::EndApply, token.as_slice(), &[]);
        self.return_(builder, None);
        builder.move_to_end(unwind);
        builder.effect(Op::AbortApply, token.as_slice(), &[]);
        Self::leave(builder, &mut self.unwind, Op::Unwind, None);
    }
}
