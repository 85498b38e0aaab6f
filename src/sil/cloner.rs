//! Copies code from one body into another, for inlining, specialization, thunks and differentiation.
//!
//! Invariant: every type that is copied goes through the `TypeMap`, the entry block's arguments among them. Where a
//! type becomes trivial, its copies and borrows are dropped, so that the clone is valid OSSA.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::{BlockId, Body, Builder, Def, Flag, Imm, InstId, Op, ValueId};
use crate::base::Span;
use crate::types::{SignatureId, SilType, SubsId, TypeId, Types};

pub(crate) trait TypeMap {
    fn map(&mut self, types: &Types, ty: TypeId, is_lowered: bool) -> TypeId;
}

pub(crate) struct KeepTypes;

impl TypeMap for KeepTypes {
    fn map(&mut self, _: &Types, ty: TypeId, _: bool) -> TypeId {
        ty
    }
}

/// Replaces the parameters of a signature.
pub(crate) struct Substitute {
    signature: SignatureId,
    subs: SubsId,
    done: rustc_hash::FxHashMap<(TypeId, bool), TypeId>,
}

impl Substitute {
    pub(crate) fn new(signature: SignatureId, subs: SubsId) -> Self {
        Self { signature, subs, done: rustc_hash::FxHashMap::default() }
    }
}

impl TypeMap for Substitute {
    fn map(&mut self, types: &Types, ty: TypeId, is_lowered: bool) -> TypeId {
        if self.subs.is_empty() || types.is_concrete(ty) {
            return ty;
        }
        let subst = if is_lowered { Types::subst_lowered } else { Types::subst };
        *self.done.entry((ty, is_lowered)).or_insert_with(|| subst(types, ty, self.signature, self.subs))
    }
}

pub(crate) struct Cloner<'s, M> {
    source: &'s Body,
    pub(crate) type_map: M,
    /// Given to each copy in place of its own span.
    pub(crate) span: Option<Span>,
    values: SecondaryMap<ValueId, PackedOption<ValueId>>,
    blocks: SecondaryMap<BlockId, PackedOption<BlockId>>,
}

impl<'s, M: TypeMap> Cloner<'s, M> {
    pub(crate) fn new(source: &'s Body, type_map: M) -> Self {
        Self { source, type_map, span: None, values: SecondaryMap::new(), blocks: SecondaryMap::new() }
    }

    /// A whole new body, whose generic parameters are those of `signature`.
    pub(crate) fn clone_body(mut self, types: &Types, signature: SignatureId) -> Body {
        let mut body = Body::new(signature, self.source.has_ownership);
        let entry = self.clone_block_header(types, &mut body, self.source.entry());
        self.clone_blocks(&mut Builder::at_end(types, &mut body, entry), |_, _, _| false);
        body
    }

    /// Copies each block that the source's entry reaches, definitions before uses. The entry's code goes at the
    /// builder's position, and its arguments must be mapped. `handle` sees each instruction first, and returns true
    /// if it has dealt with it, as an inliner does with `return`.
    pub(crate) fn clone_blocks(
        &mut self,
        builder: &mut Builder<'_>,
        mut handle: impl FnMut(&mut Self, &mut Builder<'_>, InstId) -> bool,
    ) {
        let source = self.source;
        let mut is_reached = SecondaryMap::<BlockId, bool>::new();
        is_reached[source.entry()] = true;
        // Any walk along edges meets a block's dominators before the block.
        let mut order = vec![source.entry()];
        let mut next = 0;
        while let Some(&block) = order.get(next) {
            order.extend(source.successors(block).filter(|&it| !std::mem::replace(&mut is_reached[it], true)));
            next += 1;
        }
        let mut previous = builder.block();
        for block in source.blocks().skip(1).filter(|&block| is_reached[block]) {
            let copy = self.clone_block_header(builder.types, builder.body, block);
            builder.body.move_block_after(copy, Some(previous));
            previous = copy;
        }
        for block in order {
            if block != source.entry() {
                builder.move_to_end(self.block(block));
            }
            for inst in source.insts(block) {
                builder.span = self.span.unwrap_or_else(|| source.span(inst));
                if !handle(self, builder, inst) {
                    self.clone_inst(builder, inst);
                }
            }
        }
    }

    /// Adds an empty block with copies of a block's arguments, and maps them.
    pub(crate) fn clone_block_header(&mut self, types: &Types, target: &mut Body, block: BlockId) -> BlockId {
        let copy = target.add_block();
        self.map_block(block, copy);
        for &arg in self.source.args(block) {
            let ty = self.ty(types, self.source.ty(arg));
            let ownership = target.ownership_for(types, ty, self.source.arg_ownership(arg));
            self.values[arg] = target.add_arg(copy, ty, ownership).into();
        }
        copy
    }

    pub(crate) fn map_value(&mut self, original: ValueId, copy: ValueId) {
        self.values[original] = copy.into();
    }

    pub(crate) fn map_block(&mut self, original: BlockId, copy: BlockId) {
        self.blocks[original] = copy.into();
    }

    /// The copy of a value, if it has one yet.
    pub(crate) fn mapped(&self, original: ValueId) -> Option<ValueId> {
        self.values[original].expand()
    }

    /// The copy of a value. One that is not mapped is kept, which serves copying within a snapshot of one body.
    pub(crate) fn value(&mut self, builder: &mut Builder<'_>, original: ValueId) -> ValueId {
        match self.mapped(original) {
            Some(copy) => copy,
            None if self.source.def(original) == Def::Undef => {
                let ty = self.ty(builder.types, self.source.ty(original));
                builder.body.undef(ty)
            }
            None => original,
        }
    }

    pub(crate) fn operands(&mut self, builder: &mut Builder<'_>, inst: InstId) -> SmallVec<[ValueId; 8]> {
        self.source.operands(inst).iter().map(|&operand| self.value(builder, operand)).collect()
    }

    /// The copy of a block. One that is not mapped is kept.
    pub(crate) fn block(&self, original: BlockId) -> BlockId {
        self.blocks[original].expand().unwrap_or(original)
    }

    pub(crate) fn ty(&mut self, types: &Types, ty: SilType) -> SilType {
        ty.with(self.type_map.map(types, ty.ty, true))
    }

    pub(crate) fn imm(&mut self, types: &Types, imm: Imm) -> Imm {
        match imm {
            Imm::Formal(ty) => Imm::Formal(self.type_map.map(types, ty, false)),
            Imm::Type(ty) => Imm::Type(self.ty(types, ty)),
            Imm::Subs(subs) => Imm::Subs(types.map_subs(subs, |ty| self.type_map.map(types, ty, false))),
            Imm::Block(block) => Imm::Block(self.block(block)),
            other => other,
        }
    }

    /// Copies one instruction to the builder's position, with the builder's span, and maps its results. Returns
    /// `None` if the copy was not needed.
    pub(crate) fn clone_inst(&mut self, builder: &mut Builder<'_>, inst: InstId) -> Option<InstId> {
        let (source, types) = (self.source, builder.types);
        let operands = self.operands(builder, inst);
        let mut op = source.op(inst);
        let mut imms: SmallVec<[Imm; 4]> = source.imms(inst).iter().map(|&imm| self.imm(types, imm)).collect();
        let first_type = operands.first().map(|&first| builder.body.ty(first));
        let became_trivial = first_type.is_some_and(|ty| {
            ty != source.ty(source.operand(inst, 0)) && types.is_trivial(ty.ty, builder.body.signature)
        });
        if became_trivial && source.has_ownership {
            match op {
                Op::CopyValue | Op::BeginBorrow | Op::MoveValue => {
                    self.map_value(source.result(inst), operands[0]);
                    return None;
                }
                Op::DestroyValue | Op::EndLifetime => return None,
                Op::EndBorrow if !source.ty(source.operand(inst, 0)).is_address => return None,
                Op::Load | Op::LoadBorrow | Op::Store => {
                    op = if op == Op::Store { op } else { Op::Load };
                    imms = smallvec::smallvec![Imm::Flag(Flag::Trivial)];
                }
                _ => {}
            }
        }
        let results: SmallVec<[SilType; 2]> = source.results(inst).map(|it| self.ty(types, source.ty(it))).collect();
        let copy = builder.emit(op, &operands, &imms, &results);
        for (original, copy) in source.results(inst).zip(builder.body.results(copy)) {
            self.map_value(original, copy);
        }
        Some(copy)
    }
}
