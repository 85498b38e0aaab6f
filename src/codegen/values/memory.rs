//! Loads, stores and copies whole values, and reads one layout's scalars as another's.

use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Type, Value};

use super::{Layout, Scalar};
use crate::codegen::emitter::{Emitter, Scalars};

/// The most scalars that a copy moves one by one.
const INLINE_COPY_SCALARS: usize = 16;

impl Emitter<'_, '_> {
    pub(crate) fn load_scalars(&mut self, scalars: &[Scalar], address: Value) -> Scalars {
        scalars.iter().map(|scalar| self.load(scalar.ty, address, scalar.offset)).collect()
    }

    pub(crate) fn store_scalars(&mut self, scalars: &[Scalar], values: &[Value], address: Value) {
        for (scalar, &value) in scalars.iter().zip(values) {
            self.store(value, address, scalar.offset);
        }
    }

    pub(crate) fn zeros(&mut self, scalars: &[Scalar]) -> Scalars {
        scalars.iter().map(|scalar| self.zero(scalar.ty)).collect()
    }

    /// Copies the bits, and counts nothing.
    pub(crate) fn move_in_memory(&mut self, layout: &Layout, source: Value, destination: Value) {
        if layout.scalars.len() <= INLINE_COPY_SCALARS {
            let values = self.load_scalars(&layout.scalars, source);
            self.store_scalars(&layout.scalars, &values, destination);
        } else {
            let size = self.word(layout.size.into());
            self.call_libc("memmove", &[destination, source, size], None);
        }
    }

    /// The address of a temporary that holds the value.
    pub(crate) fn spill(&mut self, layout: &Layout, values: &[Value]) -> Value {
        let address = self.stack_bytes(layout.size, layout.align);
        self.store_scalars(&layout.scalars, values, address);
        address
    }

    /// The scalars `to` of memory that holds `values` as the scalars `from`, and zeros elsewhere.
    pub(crate) fn reinterpret(&mut self, values: &[Value], from: &[Scalar], to: &[Scalar]) -> Scalars {
        to.iter().map(|&target| self.gather_scalar(values, from, target)).collect()
    }

    fn gather_scalar(&mut self, values: &[Value], from: &[Scalar], target: Scalar) -> Value {
        let first = from.partition_point(|source| source.end() <= target.offset);
        let overlapping = from.iter().zip(values).skip(first).take_while(|(source, _)| source.offset < target.end());
        let mut bits = None;
        for (&source, &value) in overlapping {
            if source == target {
                return value;
            }
            let mut part = self.bitcast(value, integer_like(source.ty));
            if source.offset < target.offset {
                part = self.ins().ushr_imm_u(part, i64::from(target.offset - source.offset) * 8);
            }
            part = self.resize(part, integer_like(target.ty), false);
            if source.offset > target.offset {
                part = self.ins().ishl_imm_u(part, i64::from(source.offset - target.offset) * 8);
            }
            bits = Some(bits.map_or(part, |bits| self.ins().bor(bits, part)));
        }
        match bits {
            Some(bits) => self.bitcast(bits, target.ty),
            None => self.zero(target.ty),
        }
    }

    pub(crate) fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        let flags = MemFlagsData::new().with_endianness(cranelift_codegen::ir::Endianness::Little);
        self.ins().bitcast(ty, flags, value)
    }

    /// Truncates or extends an integer.
    pub(crate) fn resize(&mut self, value: Value, ty: Type, is_signed: bool) -> Value {
        match self.type_of(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.ins().ireduce(ty, value),
            std::cmp::Ordering::Less if is_signed => self.ins().sextend(ty, value),
            std::cmp::Ordering::Less => self.ins().uextend(ty, value),
        }
    }
}

fn integer_like(ty: Type) -> Type {
    Type::int_with_byte_size(ty.bytes() as u16).unwrap_or(ty)
}
