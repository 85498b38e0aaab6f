//! Adds instructions to a body, working out their result types.
//!
//! The methods for copies, loads and stores suit themselves to the body: they choose the ownership qualifier, and
//! emit nothing for a trivial value.

mod aggregates;
mod control;
mod memory;
mod scalars;

use super::{BlockId, Body, Imm, InstId, Op, Ownership, Position, ValueId};
use crate::base::Span;
use crate::types::{SignatureId, SilFunctionType, SilType, SubsId, TypeId, Types};

pub(crate) struct Builder<'a> {
    pub(crate) types: &'a Types,
    pub(crate) body: &'a mut Body,
    pub(crate) position: Position,
    /// Given to each new instruction.
    pub(crate) span: Span,
}

impl Body {
    /// A body with an entry block that has the arguments of a function of type `ty`.
    pub(crate) fn for_function(types: &Types, ty: TypeId, has_ownership: bool) -> Self {
        let signature = types.as_sil_function(ty).map_or(SignatureId::EMPTY, |it| it.signature);
        let mut body = Self::new(signature, has_ownership);
        let entry = body.add_block();
        if let Some(function) = types.as_sil_function(types.body_type(ty)) {
            body.add_function_args(types, entry, function);
        }
        body
    }

    fn add_function_args(&mut self, types: &Types, entry: BlockId, function: &SilFunctionType) {
        for result in function.indirect_results() {
            self.add_arg(entry, SilType::address(result.ty), Ownership::None);
        }
        for param in &function.params {
            let ownership = self.ownership_for(types, param.sil_type(), Ownership::of_convention(param.convention));
            self.add_arg(entry, param.sil_type(), ownership);
        }
    }
}

impl<'a> Builder<'a> {
    pub(crate) fn at(types: &'a Types, body: &'a mut Body, position: Position, span: Span) -> Self {
        Self { types, body, position, span }
    }

    pub(crate) fn at_end(types: &'a Types, body: &'a mut Body, block: BlockId) -> Self {
        Self::at(types, body, Position::End(block), Span::NONE)
    }

    /// Takes the instruction's span too.
    pub(crate) fn before(types: &'a Types, body: &'a mut Body, inst: InstId) -> Self {
        let span = body.span(inst);
        Self::at(types, body, Position::Before(inst), span)
    }

    /// Takes the instruction's span too.
    pub(crate) fn after(types: &'a Types, body: &'a mut Body, inst: InstId) -> Self {
        let (position, span) = (body.after(inst), body.span(inst));
        Self::at(types, body, position, span)
    }

    pub(crate) fn move_to_end(&mut self, block: BlockId) {
        self.position = Position::End(block);
    }

    /// The block that new instructions go in.
    pub(crate) fn block(&self) -> BlockId {
        match self.position {
            Position::Before(inst) => self.body.block_of(inst),
            Position::End(block) => block,
        }
    }

    /// An empty block after the current one.
    pub(crate) fn new_block(&mut self) -> BlockId {
        self.body.add_block_after(self.block())
    }

    /// Adds an argument that is owned, unless its type is trivial.
    pub(crate) fn owned_arg(&mut self, block: BlockId, ty: TypeId) -> ValueId {
        let ty = SilType::object(ty);
        self.body.add_arg(block, ty, self.body.ownership_for(self.types, ty, Ownership::Owned))
    }

    /// The value's type, or the type that it is the address of.
    pub(crate) fn type_of(&self, value: ValueId) -> TypeId {
        self.body.ty(value).ty
    }

    pub(crate) fn is_trivial(&self, ty: TypeId) -> bool {
        self.types.is_trivial(ty, self.body.signature)
    }

    pub(crate) fn emit(&mut self, op: Op, operands: &[ValueId], imms: &[Imm], results: &[SilType]) -> InstId {
        self.body.insert(self.position, op, operands, imms, results, self.span)
    }

    /// Emits an instruction with one result.
    pub(crate) fn value(&mut self, op: Op, operands: &[ValueId], imms: &[Imm], ty: SilType) -> ValueId {
        let inst = self.emit(op, operands, imms, &[ty]);
        self.body.result(inst)
    }

    /// Emits an instruction without results.
    pub(crate) fn effect(&mut self, op: Op, operands: &[ValueId], imms: &[Imm]) -> InstId {
        self.emit(op, operands, imms, &[])
    }

    /// Emits one of the form `op %value to $T`.
    pub(crate) fn convert(&mut self, op: Op, value: ValueId, to: SilType) -> ValueId {
        self.value(op, &[value], &[], to)
    }
}

/// Empty substitutions are left out.
fn subs_imm(subs: SubsId) -> Option<Imm> {
    (!subs.is_empty()).then_some(Imm::Subs(subs))
}
