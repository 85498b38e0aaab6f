//! The storage of global variables.
//!
//! Invariant: a global is all zeros until it is initialized.

use cranelift_module::DataId;

use super::emitter::Emitter;
use super::machine::{Data, Referent};
use super::routine::Routine;
use super::translate::literal_bits;
use super::unit::Unit;
use super::values::Count;
use super::{Lowered, refuse};
use crate::sil::{Body, GlobalId, Op, ValueId};

impl Unit<'_> {
    pub(super) fn global(&mut self, id: GlobalId) -> Lowered<DataId> {
        if let Some(&known) = self.globals.get(&id) {
            return Ok(known);
        }
        let global = &self.input.module[id];
        let mut data = Data::variable(global.name.as_str(), self.layouts.of(global.ty.ty)?.size);
        if let Some(body) = &global.initializer
            && let Some(value) = body.last_inst(body.entry()).and_then(|last| body.results(last).next())
        {
            data.bytes = vec![0; data.size as usize];
            self.write_constant(body, value, 0, &mut data)?;
        }
        let data = self.image.data.push(data);
        self.globals.insert(id, data);
        Ok(data)
    }

    fn write_constant(&mut self, body: &Body, value: ValueId, offset: u32, data: &mut Data) -> Lowered<()> {
        let Some(inst) = body.defining_inst(value) else { return Ok(()) };
        let layout = self.value_layout(body.ty(value))?;
        let mut write = |at: u32, size: u32, bits: u128| {
            let place = data.bytes.iter_mut().skip((offset + at) as usize).take(size as usize);
            place.zip(bits.to_le_bytes()).for_each(|(place, byte)| *place = byte);
        };
        match body.op(inst) {
            Op::IntegerLiteral | Op::FloatLiteral => {
                for (scalar, bits) in layout.scalars.iter().zip(literal_bits(self.input.types, body, inst)?) {
                    write(scalar.offset, scalar.ty.bytes(), bits);
                }
            }
            Op::Struct | Op::Tuple => {
                for (field, &element) in layout.fields.iter().zip(body.operands(inst)) {
                    self.write_constant(body, element, offset + field.offset, data)?;
                }
            }
            Op::Enum => {
                let case = body.decl_imm(inst).and_then(|case| self.input.types.field_index(case));
                if let Some((tag, case)) = layout.stored_tag().zip(case) {
                    write(tag.offset, tag.ty.bytes(), case as u128);
                }
                for &payload in body.operands(inst) {
                    self.write_constant(body, payload, offset, data)?;
                }
            }
            Op::StringLiteral => {
                let text = self.string(body.str_imm(inst).unwrap_or_default().as_str().as_bytes());
                data.pointers.push((offset, Referent::Data(text)));
            }
            op => return refuse(format!("adc does not support '{}' in a static initializer", op.name())),
        }
        Ok(())
    }
}

impl Emitter<'_, '_> {
    /// Latest first, as a `deinit` may use an earlier global.
    pub(super) fn define_destroy_globals(&mut self) -> Lowered<()> {
        let mut globals: Vec<_> = self.unit.globals.iter().map(|(&global, &data)| (global, data)).collect();
        globals.sort_unstable_by_key(|&(global, _)| std::cmp::Reverse(global));
        for (global, data) in globals {
            let layout = self.layout(self.unit.input.module[global].ty.ty)?;
            if !layout.is_trivial() {
                let address = self.data_address(data);
                self.call_routine(Routine::CountValue(Count::Release, layout.ty), &[address])?;
            }
        }
        self.return_(&[]);
        Ok(())
    }
}
