//! The actions of instructions other than calls.

use rustc_hash::FxHashSet;

use super::places::is_write;
use super::{Action, Place, Reader, Root};
use crate::autodiff::errors::Loss;
use crate::autodiff::partials::{self, Partials};
use crate::sil::builtin::Builtin;
use crate::sil::{Flag, InstId, Op, Use, ValueId};
use crate::types::TypeId;

/// How many instructions are searched for a write between a load and a use of its value.
const ALIAS_SEARCH_BUDGET: usize = 4000;

impl Reader<'_> {
    pub(super) fn read_inst(&mut self, inst: InstId) {
        let body = self.body;
        let (op, operands) = (body.op(inst), body.operands(inst));
        match op {
            Op::Store | Op::StoreBorrow | Op::Assign | Op::CopyAddr | Op::ExplicitCopyAddr => {
                self.copy(inst, self.place(operands[0]), self.place(operands[1]));
            }
            Op::Apply | Op::TryApply => self.read_call(inst),
            _ if op != Op::BeginApply && body.results(inst).any(|it| body.ty(it).is_address) => self.read_address(inst),
            Op::Load if body.has_flag(inst, Flag::Take) => {
                self.copy(inst, self.place(operands[0]), self.place(body.result(inst)));
            }
            Op::Load | Op::LoadBorrow => self.share(inst, body.result(inst), self.place(operands[0]), Some(inst)),
            Op::CopyValue | Op::ExplicitCopyValue | Op::BeginBorrow | Op::MoveValue | Op::Borrowed => {
                self.forward(inst, operands[0], body.result(inst));
            }
            Op::MarkDependence | Op::UncheckedOwnershipConversion => self.forward(inst, operands[0], body.result(inst)),
            Op::StructExtract | Op::TupleExtract | Op::UncheckedEnumData => {
                self.project(inst, operands[0], self.projected_index(inst), body.result(inst));
            }
            Op::DestructureStruct | Op::DestructureTuple => {
                body.results(inst).enumerate().for_each(|(at, part)| self.project(inst, operands[0], Some(at), part));
            }
            Op::Struct | Op::Tuple => self.construct(inst, 0),
            Op::Enum => self.construct(inst, self.projected_index(inst).unwrap_or(usize::MAX)),
            Op::InjectEnumAddr => self.inject(inst),
            Op::SwitchEnum => self.read_switch(inst),
            Op::Br => self.read_branch(inst),
            Op::Builtin => self.read_builtin(inst),
            Op::AddressToPointer => self.read_escape(inst),
            Op::PartialApply => self.opaque(inst, Loss::Capture),
            Op::InitExistentialRef | Op::InitExistentialValue => self.opaque(inst, Loss::Existential),
            Op::CheckedCastAddrBr | Op::UnconditionalCheckedCastAddr => self.opaque(inst, Loss::Existential),
            Op::IsUnique | Op::SelectEnumAddr | Op::ValueMetatype | Op::ExistentialMetatype => {}
            Op::SelectEnum if operands.len() > 1 && self.place(body.result(inst)).len == 0 => {}
            _ => self.opaque(inst, Loss::Instruction(op.name())),
        }
    }

    /// All that the instruction defines or writes depends on all its operands.
    pub(super) fn opaque(&mut self, inst: InstId, loss: Loss) {
        let body = self.body;
        let operands = body.operands(inst);
        let is_written =
            |&index: &usize| body.ty(operands[index]).is_address && is_write(self.types, body, Use { inst, index });
        let written = (0..operands.len()).filter(is_written).map(|index| operands[index]);
        let successors = body.op(inst).is_terminator().then(|| body.successors(body.block_of(inst)));
        let passed = successors.into_iter().flatten().flat_map(|block| body.args(block)).copied();
        let to: Vec<_> = body.results(inst).chain(written).chain(passed).map(|it| self.place(it)).collect();
        let is_read = |&index: &usize| match body.op(inst) {
            Op::CheckedCastAddrBr | Op::UnconditionalCheckedCastAddr => index == 0,
            op => !op.is_call() || body.operand_convention(self.types, Use { inst, index }).is_some(),
        };
        let from: Vec<_> = (0..operands.len()).filter(is_read).map(|index| self.place(operands[index])).collect();
        if !to.is_empty() && !from.is_empty() {
            self.act(inst, Action::Opaque { from, to, loss, overwrites: true });
        }
    }

    pub(super) fn forward(&mut self, inst: InstId, from: ValueId, to: ValueId) {
        self.share(inst, to, self.place(from), self.loads.get(&from).copied());
    }

    fn project(&mut self, inst: InstId, parent: ValueId, index: Option<usize>, value: ValueId) {
        match self.part(&self.place(parent), index, self.body.ty(value).ty) {
            Ok(place) => self.share(inst, value, place, self.loads.get(&parent).copied()),
            Err(loss) => {
                self.lose(inst, self.place(parent), self.place(value), loss);
                self.expose_elements(inst, parent);
            }
        }
    }

    /// Gives a value the tangent at `place`: by sharing the place if that is sound and pays, else by a copy. `load`
    /// is the instruction that read the place, if it is memory.
    pub(super) fn share(&mut self, inst: InstId, value: ValueId, place: Place, load: Option<InstId>) {
        let is_all_floats = self.shapes.of(place.ty, self.body.signature).leaves.iter().all(|leaf| leaf.is_float());
        let can_share = match load {
            _ if is_all_floats => load.is_none() && place.steps.is_empty(),
            Some(load) => self.is_unchanged_at_uses(value, &place, load),
            None => true,
        };
        if can_share {
            self.places.insert(value, place);
            self.loads.extend(load.map(|load| (value, load)));
        } else {
            self.copy(inst, place, self.place(value));
        }
    }

    /// Whether no path from `load` to a use of `value` writes to `place`.
    fn is_unchanged_at_uses(&self, value: ValueId, place: &Place, load: InstId) -> bool {
        let body = self.body;
        let ends_life = |&inst: &InstId| matches!(body.op(inst), Op::DestroyValue | Op::EndBorrow | Op::ReleaseValue);
        let mut pending: Vec<_> = body.users(value).filter(|inst| !ends_life(inst)).collect();
        let mut seen = FxHashSet::from_iter([load]);
        while let Some(inst) = pending.pop() {
            if !seen.insert(inst) {
                continue;
            }
            if seen.len() > ALIAS_SEARCH_BUDGET || self.writes(inst, place) {
                return false;
            }
            match body.previous_inst(inst) {
                Some(previous) => pending.push(previous),
                None => pending.extend(body.incoming(body.block_of(inst))),
            }
        }
        true
    }

    fn writes(&self, inst: InstId, place: &Place) -> bool {
        let body = self.body;
        let is_call = body.op(inst).is_call() && self.primitive(inst).is_none();
        (is_call && matches!(place.root, Root::Heap(_)))
            || body.operands(inst).iter().enumerate().any(|(index, &operand)| {
                body.ty(operand).is_address
                    && is_write(self.types, body, Use { inst, index })
                    && self.place(operand).overlaps(place)
            })
    }

    /// The operands are the parts from the `first`th on.
    fn construct(&mut self, inst: InstId, first: usize) {
        let whole = self.place(self.body.result(inst));
        let operands = self.body.operands(inst);
        if let &[only] = operands
            && self.body.op(inst) != Op::Enum
            && let Ok(part) = self.part(&whole, Some(0), self.body.ty(only).ty)
            && (part.root, part.len) == (whole.root, whole.len)
            && !self.loads.contains_key(&only)
        {
            self.places.insert(self.body.result(inst), Place { ty: whole.ty, ..self.place(only) });
            return;
        }
        self.expose_elements(inst, self.body.result(inst));
        // Forward mode needs the leaves that no operand gives to be zero.
        if self.body.op(inst) == Op::Enum {
            self.clear(inst, whole.clone());
        }
        for (index, &operand) in operands.iter().enumerate() {
            match self.part(&whole, first.checked_add(index), self.body.ty(operand).ty) {
                Ok(part) => self.copy(inst, self.place(operand), part),
                Err(loss) => self.lose(inst, self.place(operand), whole.clone(), loss),
            }
        }
    }

    /// The payloads of all other cases are gone.
    fn inject(&mut self, inst: InstId) {
        let whole = self.place(self.body.operand(inst, 0));
        for (index, ty) in self.shapes.part_types(whole.ty).into_iter().enumerate() {
            if let Some(payload) = self.part(&whole, Some(index), ty).ok().filter(|it| it.len > 0)
                && Some(index) != self.projected_index(inst)
            {
                self.clear(inst, payload);
            }
        }
    }

    fn read_switch(&mut self, inst: InstId) {
        let value = self.body.operand(inst, 0);
        for (case, block) in self.body.switch_cases(inst) {
            self.block = block;
            match (case, self.body.args(block)) {
                (Some(case), &[payload]) => self.project(inst, value, self.types.field_index(case), payload),
                (None, &[whole]) => self.forward(inst, value, whole),
                _ => {}
            }
        }
    }

    fn read_branch(&mut self, inst: InstId) {
        let body = self.body;
        let phis = body.successors(self.block).flat_map(|block| body.args(block));
        let mut copies = Vec::new();
        for (&input, &phi) in body.operands(inst).iter().zip(phis) {
            if body.ty(phi).is_address {
                self.lose(inst, self.place(input), self.place(phi), Loss::RawMemory);
                self.lose(inst, self.place(phi), self.place(input), Loss::RawMemory);
            } else {
                copies.push((self.place(input), self.place(phi)));
            }
        }
        self.act(inst, Action::Branch(copies));
    }

    fn read_builtin(&mut self, inst: InstId) {
        let result = self.body.result(inst);
        match self.body.builtin(inst).and_then(partials::of_builtin) {
            Some(partials) if self.place(result).len == 1 => self.scalar(inst, self.body.operands(inst), partials),
            // A comparison is constant almost everywhere.
            _ if self.body.ty(result).ty == TypeId::INT1 => {}
            _ => self.opaque(inst, Loss::Conversion),
        }
    }

    pub(super) fn scalar(&mut self, inst: InstId, operands: &[ValueId], partials: Partials) {
        let terms = partials.into_iter().filter_map(|(index, term)| Some((self.place(*operands.get(index)?), term)));
        let action = Action::Scalar { result: self.place(self.body.result(inst)), terms: terms.collect() };
        self.act(inst, action);
    }

    /// An address becomes a pointer, which may be read or written anywhere.
    fn read_escape(&mut self, inst: InstId) {
        let (address, pointer) = (self.body.operand(inst, 0), self.body.result(inst));
        let is_round_trip = |user| {
            self.body.op(user) == Op::PointerToAddress && self.place(self.body.result(user)) == self.place(address)
        };
        // The key of a shadow cell, in a derivative that is differentiated again.
        let is_key = |user| {
            matches!(self.place(address).root, Root::Heap(_))
                && self.body.op(user) == Op::Builtin
                && self.body.builtin(user) == Some(Builtin::PtrToInt)
        };
        if !self.body.users(pointer).all(|user| is_round_trip(user) || is_key(user)) {
            self.lose(inst, self.place(address), self.place(pointer), Loss::RawMemory);
            self.expose(inst, address, self.body.ty(address).ty, Loss::RawMemory);
        }
    }
}
