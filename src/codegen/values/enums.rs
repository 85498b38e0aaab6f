//! Makes enum values, and reads their cases and payloads. A case is its index among the enum's cases.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Switch;

use super::layout::Tag;
use super::{Layout, Scalar};
use crate::base::OrderedMap;
use crate::codegen::emitter::{Emitter, Scalars};

impl Layout {
    /// The scalars that payloads share, and the stored tag.
    fn split_tag(&self) -> (&[Scalar], Option<Scalar>) {
        match (self.tag, self.scalars.split_last()) {
            (Tag::Stored, Some((&tag, shared))) => (shared, Some(tag)),
            _ => (&self.scalars, None),
        }
    }

    pub(crate) fn stored_tag(&self) -> Option<Scalar> {
        self.split_tag().1
    }

    /// The scalar that tells the case.
    fn deciding_scalar(&self) -> Option<usize> {
        match self.tag {
            Tag::Implied => None,
            Tag::Null { scalar, .. } => Some(scalar),
            Tag::Stored => self.scalars.len().checked_sub(1),
        }
    }
}

/// Up to this many comparisons cost less than the indirect jump of a table, which is predicted worse.
const COMPARED_CASES: usize = 6;

impl Emitter<'_, '_> {
    pub(crate) fn make_enum(&mut self, layout: &Layout, case: usize, payload: &[Value]) -> Scalars {
        let (shared, tag) = layout.split_tag();
        let mut values = self.reinterpret(payload, &layout.payloads[case].scalars, shared);
        values.extend(tag.map(|tag| self.integer(tag.ty, case as i64)));
        values
    }

    pub(crate) fn enum_payload(&mut self, layout: &Layout, case: usize, values: &[Value]) -> Scalars {
        self.reinterpret(values, layout.split_tag().0, &layout.payloads[case].scalars)
    }

    /// Completes an enum in memory whose payload is in place.
    pub(crate) fn inject_case(&mut self, layout: &Layout, case: usize, address: Value) {
        let (shared, tag) = layout.split_tag();
        if !layout.is_trivial() || tag.is_none() {
            let unused = &shared[shared.partition_point(|scalar| scalar.offset < layout.payloads[case].size)..];
            let zeros = self.zeros(unused);
            self.store_scalars(unused, &zeros, address);
        }
        if let Some(tag) = tag {
            self.store_integer(tag.ty, case as i64, address, tag.offset);
        }
    }

    pub(crate) fn case_of(&mut self, layout: &Layout, values: &[Value]) -> Value {
        self.decode_case(layout, layout.deciding_scalar().map(|scalar| values[scalar]))
    }

    pub(crate) fn case_in_memory(&mut self, layout: &Layout, address: Value) -> Value {
        let scalar = layout.deciding_scalar().map(|scalar| layout.scalars[scalar]);
        let deciding = scalar.map(|scalar| self.load(scalar.ty, address, scalar.offset));
        self.decode_case(layout, deciding)
    }

    fn decode_case(&mut self, layout: &Layout, deciding: Option<Value>) -> Value {
        match (layout.tag, deciding) {
            (_, None) => self.zero(I8),
            (Tag::Null { empty: 0, .. }, Some(pointer)) => self.ins().icmp_imm_u(IntCC::NotEqual, pointer, 0),
            (Tag::Null { .. }, Some(pointer)) => self.ins().icmp_imm_u(IntCC::Equal, pointer, 0),
            (_, Some(tag)) => tag,
        }
    }

    /// Ends the block by going to the one for `case`.
    pub(crate) fn branch_on_case(&mut self, case: Value, targets: &[Block]) {
        match *targets {
            [] => self.unreachable(),
            [only] => self.jump(only, &[]),
            [first, second] => self.branch(case, second, first),
            [.., last] => {
                let default = targets.windows(2).find(|pair| pair[0] == pair[1]).map_or(last, |pair| pair[0]);
                let others = (0..).zip(targets.iter().copied()).filter(|&(_, target)| target != default);
                let case = self.resize(case, I64, false);
                self.branch_on_constant(case, others.collect(), default);
            }
        }
    }

    /// Ends the block by going to the one for the constant, read without a sign, that `value` equals.
    pub(crate) fn branch_on_constant(&mut self, value: Value, cases: OrderedMap<u128, Block>, default: Block) {
        if cases.len() > COMPARED_CASES || self.type_of(value).bits() > 64 {
            let mut switch = Switch::new();
            cases.into_iter().for_each(|(constant, target)| switch.set_entry(constant, target));
            return switch.emit(&mut self.builder, value, default);
        }
        let value = self.resize(value, I64, false);
        for (constant, target) in cases {
            let (constant, next) = (self.ins().iconst(I64, constant as i64), self.continuation());
            let is_match = self.ins().icmp(IntCC::Equal, value, constant);
            self.branch(is_match, target, next);
            self.switch_to(next);
        }
        self.jump(default, &[]);
    }
}
