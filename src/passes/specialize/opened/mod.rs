//! Removes opened existential types from a body.
//!
//! Each instruction that must know the type becomes a call of a dispatcher, which runs it for each type that the
//! existential may hold. The values between them are erased: the address of an opened type becomes a raw pointer, and
//! a class-bound one becomes `Builtin.NativeObject`.
//!
//! ```sil
//! %1 = open_existential_addr %0 : $*any Shape to $*@opened Self
//! %2 = witness_method $@opened Self, #Shape.area
//! apply %2<@opened Self>(%1)   // becomes: apply @dispatch(address_to_pointer %1, existential_metatype %0)
//! ```

mod erasure;
mod outline;

use rustc_hash::FxHashMap;

use erasure::{erase, erase_value, is_opaque, map_imm, opened_types};
pub(super) use outline::Outlined;

use super::calls::{has_callee, remove_if_unused};
use super::dispatch::{coerce, identity_of};
use super::{Run, mentioned_types};
use crate::analysis::Dominators;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Builder, Imm, InstId, Op, Use, ValueId};
use crate::types::{Contents, MetatypeRepr, SilType, SubsId, TypeId, TypeKind};

fn is_open(op: Op) -> bool {
    matches!(
        op,
        Op::OpenExistentialAddr | Op::OpenExistentialRef | Op::OpenExistentialBox | Op::OpenExistentialMetatype
    )
}

/// Whether the instruction does the same to all loadable values with one representation.
fn ignores_types(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        CopyValue
            | DestroyValue
            | MoveValue
            | BeginBorrow
            | EndBorrow
            | StrongRetain
            | StrongRelease
            | RetainValue
            | ReleaseValue
            | AllocStack
            | DeallocStack
            | Load
            | LoadBorrow
            | Store
            | StoreBorrow
            | CopyAddr
            | DestroyAddr
            | BeginAccess
            | EndAccess
            | Tuple
            | TupleExtract
            | TupleElementAddr
            | DestructureTuple
            | StructExtract
            | DestructureStruct
            | Enum
            | UncheckedEnumData
            | SwitchEnum
            | Br
            | CondBr
            | UncheckedRefCast
            | FixLifetime
            | UncheckedTrivialBitCast
            | UncheckedAddrCast
            | AddressToPointer
            | PointerToAddress
            | ConvertFunction
            | ConvertEscapeToNoescape
            | MarkDependence
            | EndLifetime
            | Apply
            | TryApply
    )
}

#[derive(Clone, Copy)]
struct Opening {
    block: BlockId,
    existential: TypeId,
    /// Of the dynamic type.
    identity: ValueId,
}

struct Eraser<'e, 'r> {
    run: &'e mut Run<'r>,
    dominators: Dominators,
    /// Inlining may open one type in several places.
    openings: FxHashMap<TypeId, Vec<Opening>>,
    /// The types that erased values had.
    originals: FxHashMap<ValueId, SilType>,
}

impl Run<'_> {
    pub(super) fn outline_opened_types(&mut self, body: &mut Body) {
        let types = self.types;
        let mentions_opened =
            |body: &Body, inst| mentioned_types(types, body, inst).iter().any(|&ty| types.has(ty, Contents::OPENED));
        let is_erasure = |inst| {
            let is_cast = matches!(
                body.op(inst),
                Op::AddressToPointer | Op::UncheckedRefCast | Op::UncheckedTrivialBitCast | Op::UncheckedAddrCast
            );
            is_open(body.op(inst)) || (is_cast && !types.has(body.ty(body.result(inst)).ty, Contents::OPENED))
        };
        if !body.all_insts().any(|inst| is_open(body.op(inst)))
            || body.all_insts().all(|inst| is_erasure(inst) || !mentions_opened(body, inst))
        {
            return;
        }
        let dependent: Vec<_> = body.all_insts().filter(|&inst| mentions_opened(body, inst)).collect();
        for inst in dependent {
            if body.is_live(inst) {
                prepare(&mut Builder::before(types, body, inst), inst);
            }
        }

        let dominators = Dominators::new(body);
        let insts = dominators.preorder().iter().flat_map(|&block| body.insts(block));
        let dependent: Vec<_> = insts.filter(|&inst| mentions_opened(body, inst)).collect();
        let mut eraser =
            Eraser { run: self, dominators, openings: FxHashMap::default(), originals: FxHashMap::default() };
        for arg in body.blocks().flat_map(|block| body.args(block).to_vec()).collect::<Vec<_>>() {
            eraser.retype(body, arg);
        }
        for inst in dependent {
            if body.is_live(inst) {
                eraser.rewrite(body, inst);
            }
        }
    }
}

/// Restates what a dispatcher cannot do for its caller, in terms that it can.
fn prepare(builder: &mut Builder<'_>, inst: InstId) {
    let (types, op) = (builder.types, builder.body.op(inst));
    let subject = builder.body.operands(inst).first().copied().or_else(|| builder.body.results(inst).next());
    let Some(subject) = subject else { return };
    let ty = builder.type_of(subject);
    match op {
        Op::DebugValue | Op::DebugValueAddr => builder.body.remove(inst),
        Op::AllocStack if is_opaque(types, ty) => {
            let (metatype, align) = (builder.metatype(ty, MetatypeRepr::Thick), builder.integer(TypeId::WORD, 16));
            let size = builder.builtin(Builtin::StrideOf.name(&[]), types.subs(&[ty]), &[metatype], TypeId::WORD);
            let memory =
                builder.builtin(Builtin::AllocRaw.name(&[]), SubsId::EMPTY, &[size, align], TypeId::RAW_POINTER);
            let address = builder.pointer_to_address(memory, ty);
            let ends = builder.body.users(subject).filter(|&user| builder.body.op(user) == Op::DeallocStack);
            for end in ends.collect::<Vec<_>>() {
                let mut builder = Builder::before(types, builder.body, end);
                builder.builtin(Builtin::DeallocRaw.name(&[]), SubsId::EMPTY, &[memory, size, align], TypeId::VOID);
                builder.body.remove(end);
            }
            builder.body.replace(inst, address);
        }
        Op::SwitchEnumAddr => {
            let cases: Vec<_> = builder.body.switch_cases(inst).collect();
            let numbers: Vec<_> = (0..cases.len()).map(|index| builder.integer(TypeId::INT64, index as i64)).collect();
            let labels: Vec<_> = cases.iter().filter_map(|&(case, _)| case.map(Imm::Decl)).collect();
            let operands = [&[subject], &numbers[..]].concat();
            let chosen = builder.value(Op::SelectEnumAddr, &operands, &labels, SilType::object(TypeId::INT64));
            let mut targets: Vec<_> = numbers.into_iter().zip(cases.iter().map(|case| case.1)).collect();
            if let Some((_, default)) = targets.pop() {
                builder.switch_value(chosen, &targets, default);
                builder.body.remove(inst);
            }
        }
        _ => {}
    }
}

impl Eraser<'_, '_> {
    fn original_type(&self, body: &Body, value: ValueId) -> SilType {
        self.originals.get(&value).copied().unwrap_or_else(|| body.ty(value))
    }

    fn retype(&mut self, body: &mut Body, value: ValueId) {
        let ty = body.ty(value);
        if self.run.types.has(ty.ty, Contents::OPENED) {
            self.originals.insert(value, ty);
            body.set_type(value, erase_value(self.run.types, ty));
        }
    }

    /// Gives the uses of `old` an erased value.
    fn substitute(&mut self, body: &mut Body, old: ValueId, new: ValueId) {
        self.originals.insert(new, self.original_type(body, old));
        body.replace_all_uses(old, new);
    }

    fn rewrite(&mut self, body: &mut Body, inst: InstId) {
        let (types, op) = (self.run.types, body.op(inst));
        let values = || body.operands(inst).iter().copied().chain(body.results(inst));
        let needs_layout = values().any(|value| is_opaque(types, self.original_type(body, value).ty));
        let is_generic_call = has_callee(body, inst) && !body.subs(inst).is_empty();
        match op {
            _ if is_open(op) => self.open(body, inst),
            // It goes into the dispatcher with each of its calls.
            Op::WitnessMethod => remove_if_unused(body, body.result(inst)),
            Op::EndAccess | Op::FixLifetime if needs_layout => body.remove(inst),
            Op::BeginAccess
            | Op::MarkDependence
            | Op::PointerToAddress
            | Op::AddressToPointer
            | Op::UncheckedAddrCast
                if needs_layout && (op != Op::MarkDependence || body.ty(body.result(inst)).is_address) =>
            {
                self.forward_address(body, inst);
            }
            Op::Upcast | Op::InitExistentialRef if !body.is_trivial(types, body.ty(body.result(inst))) => {
                self.convert_reference(body, inst)
            }
            _ if op == Op::MarkDependence || (ignores_types(op) && !needs_layout && !is_generic_call) => {
                body.map_imms(inst, |imm| Some(map_imm(types, imm, |ty, is_lowered| erase(types, ty, is_lowered))));
                body.results(inst).for_each(|result| self.retype(body, result));
            }
            _ if self.outline(body, inst).is_some() => {}
            _ => {
                _ = self.run.fail::<()>(body.span(inst), || {
                    format!("adc cannot compile '{}' on an opened existential", op.name())
                })
            }
        }
    }

    fn open(&mut self, body: &mut Body, inst: InstId) {
        let (types, existential, value) = (self.run.types, body.operand(inst, 0), body.result(inst));
        let (ty, uses) = (body.ty(value), body.uses(value).collect::<Vec<Use>>());
        let mut builder = Builder::before(types, body, inst);
        let existential_type = builder.type_of(existential);
        let metatype = if builder.body.op(inst) == Op::OpenExistentialMetatype {
            existential
        } else {
            let ty =
                types.intern(TypeKind::ExistentialMetatype { instance: existential_type, repr: MetatypeRepr::Thick });
            builder.value(Op::ExistentialMetatype, &[existential], &[], SilType::object(ty))
        };
        let opening = Opening {
            block: builder.block(),
            existential: existential_type,
            identity: identity_of(&mut builder, metatype),
        };
        for opened in opened_types(types, [ty.ty]) {
            self.openings.entry(opened).or_default().push(opening);
        }
        let erased = coerce(&mut Builder::after(types, body, inst), value, erase_value(types, ty));
        self.originals.insert(erased, ty);
        uses.into_iter().for_each(|operand| body.set_operand(operand, erased));
    }

    fn opening(&self, opened: TypeId, block: BlockId) -> Option<Opening> {
        self.openings.get(&opened)?.iter().rfind(|opening| self.dominators.dominates(opening.block, block)).copied()
    }

    /// For an instruction that gives the pointer that it takes.
    fn forward_address(&mut self, body: &mut Body, inst: InstId) {
        let (types, source, result) = (self.run.types, body.operand(inst, 0), body.result(inst));
        let (ty, mut builder) = (erase_value(types, body.ty(result)), Builder::before(types, body, inst));
        // The result needs a value of its own, to remember its type by.
        let address = coerce(&mut builder, source, SilType::address(TypeId::VOID));
        let new = coerce(&mut builder, address, ty);
        self.substitute(body, result, new);
        body.remove(inst);
    }

    fn convert_reference(&mut self, body: &mut Body, inst: InstId) {
        let (types, result) = (self.run.types, body.result(inst));
        if body.op(inst) == Op::InitExistentialRef {
            for opened in opened_types(types, [self.original_type(body, body.operand(inst, 0)).ty]) {
                if let Some(opening) = self.opening(opened, body.block_of(inst)) {
                    self.run.state.world.add_flow(types, opening.existential, body.ty(result).ty);
                }
            }
        }
        body.set_op(inst, Op::UncheckedRefCast);
        body.set_imms(inst, &[]);
        self.retype(body, result);
    }
}
