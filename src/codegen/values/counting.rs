//! Retains and releases the references inside values: inline for a few, through a routine of the type's for many.
//!
//! Invariant: a type's routine accepts a value that is all zeros, and does nothing to it.

use cranelift_codegen::ir::Value;

use super::layout::CountedKind;
use super::{Layout, Strength};
use crate::codegen::Lowered;
use crate::codegen::emitter::Emitter;
use crate::codegen::routine::Routine;
use crate::codegen::runtime::Runtime;
use crate::types::TypeId;

/// The most references that optimized code counts inline in memory.
const INLINE_REFERENCES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Count {
    Retain,
    Release,
}

impl Emitter<'_, '_> {
    pub(crate) fn count_value(&mut self, count: Count, layout: &Layout, values: &[Value]) -> Lowered<()> {
        for part in &layout.counted {
            match part.kind {
                CountedKind::Reference { strength, may_be_null } => {
                    self.count_reference(count, strength, may_be_null, values[part.scalar]);
                }
                CountedKind::ByCase(ty) => {
                    let layout = self.layout(ty)?;
                    let address = self.spill(&layout, &values[part.scalar..]);
                    self.call_routine(Routine::CountValue(count, ty), &[address])?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn count_in_memory(&mut self, count: Count, layout: &Layout, address: Value) -> Lowered<()> {
        if layout.counted.len() > if self.unit.options.optimize { INLINE_REFERENCES } else { 1 } {
            return self.call_routine(Routine::CountValue(count, layout.ty), &[address]).map(drop);
        }
        self.count_parts(count, layout, address, false)
    }

    fn count_parts(&mut self, count: Count, layout: &Layout, address: Value, may_be_zeros: bool) -> Lowered<()> {
        for part in &layout.counted {
            let scalar = layout.scalars[part.scalar];
            match part.kind {
                CountedKind::Reference { strength, may_be_null } => {
                    let object = self.load(scalar.ty, address, scalar.offset);
                    self.count_reference(count, strength, may_be_null || may_be_zeros, object);
                }
                CountedKind::ByCase(ty) => {
                    let address = self.offset(address, scalar.offset);
                    self.call_routine(Routine::CountValue(count, ty), &[address])?;
                }
            }
        }
        Ok(())
    }

    /// The body of `Routine::CountValue`.
    pub(crate) fn define_count_value(&mut self, count: Count, ty: TypeId, address: Value) -> Lowered<()> {
        let layout = self.layout(ty)?;
        if layout.counted.first().is_none_or(|part| part.kind != CountedKind::ByCase(ty)) {
            self.count_parts(count, &layout, address, true)?;
            self.return_(&[]);
            return Ok(());
        }
        let case = self.case_in_memory(&layout, address);
        let blocks: Vec<_> = layout.payloads.iter().map(|_| self.block()).collect();
        self.branch_on_case(case, &blocks);
        for (payload, block) in layout.payloads.iter().zip(blocks) {
            self.switch_to(block);
            self.count_parts(count, payload, address, true)?;
            self.return_(&[]);
        }
        Ok(())
    }

    pub(crate) fn count_reference(&mut self, count: Count, strength: Strength, may_be_null: bool, object: Value) {
        if self.constant(object) == Some(0) {
            return;
        }
        if !self.unit.options.optimize || strength == Strength::Weak {
            self.call_runtime(Runtime::CountReference(count, strength), &[object]);
        } else if may_be_null {
            self.when(object, |emitter| emitter.count_object(count, strength, object));
        } else {
            self.count_object(count, strength, object);
        }
    }
}
