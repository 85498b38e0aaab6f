//! The parts of tuples, structs and enums.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value};

use super::{Translator, malformed, nothing, one};
use crate::codegen::Lowered;
use crate::codegen::emitter::Scalars;
use crate::codegen::values::Layout;
use crate::sil::{Imm, InstId, Op};
use crate::types::DeclId;

impl Translator<'_, '_, '_> {
    pub(super) fn element(&mut self, inst: InstId) -> Lowered<Scalars> {
        let layout = self.operand_layout(inst, 0)?;
        let by_name = || self.types.field_index(self.body.decl_imm(inst)?);
        let index = self.body.int_imm(inst).map(|index| index as usize).or_else(by_name);
        let Some(field) = index.and_then(|index| layout.fields.get(index)) else {
            return malformed(self.body.op(inst));
        };
        let base = self.body.operand(inst, 0);
        if self.body.ty(base).is_address {
            let base = self.scalar(inst, 0)?;
            return one(self.out.offset(base, field.offset));
        }
        // Taking each part of a large value must not copy all of it each time.
        Ok(match &self.values[base] {
            Some(scalars) => scalars[field.scalars.clone()].into(),
            None => self.value(base)?[field.scalars.clone()].into(),
        })
    }

    pub(super) fn bit_cast(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (value, from, to) =
            (self.operand(inst, 0)?, self.operand_layout(inst, 0)?, self.out.layout(self.result_type(inst))?);
        Ok(self.out.reinterpret(&value, &from.scalars, &to.scalars))
    }

    pub(super) fn case_index(&self, layout: &Layout, case: Option<DeclId>, inst: InstId) -> Lowered<usize> {
        let index = case.and_then(|case| self.types.field_index(case)).filter(|&index| index < layout.payloads.len());
        index.map_or_else(|| malformed(self.body.op(inst)), Ok)
    }

    pub(super) fn enum_case(&mut self, inst: InstId) -> Lowered<Scalars> {
        let op = self.body.op(inst);
        let layout =
            self.out.layout(if op == Op::Enum { self.result_type(inst) } else { self.operand_type(inst, 0) })?;
        let case = self.case_index(&layout, self.body.decl_imm(inst), inst)?;
        let operands = self.concatenate(self.body.operands(inst))?;
        match op {
            Op::Enum => Ok(self.out.make_enum(&layout, case, &operands)),
            Op::UncheckedEnumData => Ok(self.out.enum_payload(&layout, case, &operands)),
            _ => {
                self.out.inject_case(&layout, case, operands[0]);
                nothing()
            }
        }
    }

    /// The case of the first operand, which is an enum or the address of one.
    pub(super) fn case_of_operand(&mut self, inst: InstId) -> Lowered<Value> {
        let (layout, value) = (self.operand_layout(inst, 0)?, self.operand(inst, 0)?);
        Ok(if self.body.ty(self.body.operand(inst, 0)).is_address {
            self.out.case_in_memory(&layout, value[0])
        } else {
            self.out.case_of(&layout, &value)
        })
    }

    /// The last operand serves as the default, whether or not it is labelled.
    pub(super) fn select_enum(&mut self, inst: InstId) -> Lowered<Scalars> {
        let (layout, case) = (self.operand_layout(inst, 0)?, self.case_of_operand(inst)?);
        let last = self.body.operands(inst).len() - 1;
        let mut chosen = self.operand(inst, last)?;
        let labels =
            self.body.imms(inst).iter().filter_map(|imm| if let Imm::Decl(label) = *imm { Some(label) } else { None });
        for (position, label) in (1..last).zip(labels) {
            let (index, value) = (self.case_index(&layout, Some(label), inst)?, self.operand(inst, position)?);
            let is_match = self.out.ins().icmp_imm_u(IntCC::Equal, case, index as i64);
            chosen =
                value.iter().zip(chosen).map(|(&value, other)| self.out.ins().select(is_match, value, other)).collect();
        }
        Ok(chosen)
    }
}
