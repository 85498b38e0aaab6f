//! Addresses, loads and stores, and the instructions that count references.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value};
use smallvec::smallvec;

use super::{Translator, malformed, nothing, one};
use crate::codegen::Lowered;
use crate::codegen::emitter::Scalars;
use crate::codegen::runtime::Runtime;
use crate::codegen::values::{Count, Layout, Strength};
use crate::sil::{Flag, InstId, Op};

impl Translator<'_, '_, '_> {
    pub(super) fn address(&mut self, inst: InstId) -> Lowered<Scalars> {
        match (self.body.op(inst), self.body.global_imm(inst)) {
            (Op::AllocStack, _) => {
                let layout = self.out.layout(self.result_type(inst))?;
                one(self.frame.allocate(self.out, self.body.result(inst), 0, &layout))
            }
            (Op::DeallocStack | Op::DeallocStackRef, _) => {
                self.frame.deallocate(self.body.operand(inst, 0));
                nothing()
            }
            (_, Some(global)) => {
                let data = self.out.unit.global(global)?;
                one(self.out.data_address(data))
            }
            (op, None) => {
                let stride = if op == Op::IndexRawPointer { 1 } else { self.operand_layout(inst, 0)?.stride() };
                let address = self.indexed(inst, stride)?;
                let align = if op == Op::TailAddr { self.out.layout(self.result_type(inst))?.align } else { 1 };
                one(self.align_up(address, align))
            }
        }
    }

    /// The constant parts of the base and of the index are added last, where a load or store can take them over.
    fn indexed(&mut self, inst: InstId, stride: u32) -> Lowered<Value> {
        let (base, index) = (self.scalar(inst, 0)?, self.scalar(inst, 1)?);
        let index = self.out.resize(index, I64, true);
        let (mut address, displacement) = self.out.split_displacement(base);
        let steps = self.out.constant(index).unwrap_or_else(|| {
            let (index, steps) = self.out.split_displacement(index);
            let bytes = self.scaled(index, stride);
            address = self.out.ins().iadd(address, bytes);
            steps
        });
        Ok(match displacement.wrapping_add(steps.wrapping_mul(stride.into())) {
            0 => address,
            displacement => self.out.ins().iadd_imm_s(address, displacement),
        })
    }

    pub(super) fn scaled(&mut self, count: Value, stride: u32) -> Value {
        match stride {
            1 => count,
            _ if stride.is_power_of_two() => self.out.ins().ishl_imm_u(count, i64::from(stride.trailing_zeros())),
            _ => self.out.ins().imul_imm_u(count, i64::from(stride)),
        }
    }

    pub(super) fn align_up(&mut self, bytes: Value, align: u32) -> Value {
        if align == 1 {
            return bytes;
        }
        let raised = self.out.offset(bytes, align - 1);
        self.out.ins().band_imm_s(raised, -i64::from(align))
    }

    pub(super) fn access(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (op, layout) = (self.body.op(inst), self.operand_layout(inst, 0)?);
        if op == Op::Load {
            let address = self.scalar(inst, 0)?;
            return Ok(self.out.load_scalars(&layout.scalars, address));
        }
        let (source, destination) = (self.operand(inst, 0)?, self.scalar(inst, 1)?);
        let has = |flag| op == Op::UncheckedRefCastAddr || self.body.has_flag(inst, flag);
        match op {
            Op::Store => self.out.store_scalars(&layout.scalars, &source, destination),
            _ => self.copy_addr(&layout, source[0], destination, [has(Flag::Take), has(Flag::Init)])?,
        }
        nothing()
    }

    /// The old value goes last, as its `deinit` may look at the destination, and the source may be part of it.
    fn copy_addr(
        &mut self,
        layout: &Layout,
        source: Value,
        destination: Value,
        [takes, initializes]: [bool; 2],
    ) -> Lowered<()> {
        if !takes {
            self.out.count_in_memory(Count::Retain, layout, source)?;
        }
        let old = (!initializes && !layout.is_trivial()).then(|| self.out.load_scalars(&layout.scalars, destination));
        self.out.move_in_memory(layout, source, destination);
        old.map_or(Ok(()), |old| self.out.count_value(Count::Release, layout, &old))
    }

    pub(super) fn count(&mut self, inst: InstId) -> Lowered<Scalars> {
        use Op::{CopyValue, RetainValue, RetainValueAddr, StrongRetain, UnmanagedRetainValue, UnownedRetain};
        let retains = [StrongRetain, RetainValue, UnmanagedRetainValue, UnownedRetain, RetainValueAddr, CopyValue];
        let count = if retains.contains(&self.body.op(inst)) { Count::Retain } else { Count::Release };
        let (layout, value) = (self.operand_layout(inst, 0)?, self.operand(inst, 0)?);
        if self.body.ty(self.body.operand(inst, 0)).is_address {
            self.out.count_in_memory(count, &layout, value[0])?;
        } else {
            self.out.count_value(count, &layout, &value)?;
        }
        Ok(value)
    }

    pub(super) fn uniqueness(&mut self, inst: InstId) -> Lowered<Scalars> {
        let operand = self.scalar(inst, 0)?;
        let object = if self.body.op(inst) == Op::IsUnique { self.out.load_word(operand, 0) } else { operand };
        let may_be_null = !self.operand_layout(inst, 0)?.is_never_null();
        Ok(smallvec![self.out.is_unique(object, may_be_null), object])
    }

    pub(super) fn weak_reference(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (op, operand) = (self.body.op(inst), self.scalar(inst, 0)?);
        match op {
            Op::StoreWeak | Op::StoreUnowned => {
                let address = self.scalar(inst, 1)?;
                self.out.count_reference(Count::Retain, Strength::Weak, true, operand);
                if !self.body.has_flag(inst, Flag::Init) {
                    let old = self.out.load_word(address, 0);
                    self.out.count_reference(Count::Release, Strength::Weak, true, old);
                }
                self.out.store(operand, address, 0);
                nothing()
            }
            Op::LoadWeak | Op::LoadUnowned => {
                let weak = self.out.load_word(operand, 0);
                let strong = self.strengthen(weak, op == Op::LoadUnowned);
                if self.body.has_flag(inst, Flag::Take) {
                    self.out.count_reference(Count::Release, Strength::Weak, true, weak);
                }
                one(strong)
            }
            Op::StrongCopyUnownedValue | Op::StrongRetainUnowned => one(self.strengthen(operand, true)),
            Op::StrongCopyUnmanagedValue => {
                self.out.count_reference(Count::Retain, Strength::Strong, true, operand);
                one(operand)
            }
            _ => malformed(op),
        }
    }

    fn strengthen(&mut self, weak: Value, must_be_alive: bool) -> Value {
        let strong = self.out.call_runtime(Runtime::Strengthen, &[weak])[0];
        if must_be_alive {
            let is_gone = self.out.ins().bxor(weak, strong);
            self.out.trap_if(is_gone, "Attempted to read an unowned reference but the object was already deallocated");
        }
        strong
    }
}
