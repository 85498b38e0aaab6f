//! The functions that derivatives share, made once for each type.

use super::{Emitter, Operand};
use crate::analysis::SIZE_TANGENTS;
use crate::autodiff::context::Context;
use crate::autodiff::primitives::{DIRECT_GET, Primitive};
use crate::base::{Span, Symbol};
use crate::mangle;
use crate::sil::builtin::Builtin;
use crate::sil::{FuncId, Op, ValueId};
use crate::types::{Known, ParamConvention, SignatureId, SilFunctionType, SilParam, SubsId, TypeId};

const COUNT_MISMATCH: &str = "an array and its tangent have different counts";

/// An array of the tangents of `element`s. It is either a leaf, or part of a `TangentVector`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Tangents {
    pub(super) element: TypeId,
    pub(super) array: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Helper {
    /// `(index, array) -> element`, for an array of this type.
    Get(TypeId),
    /// `(inout sum, addend)`.
    Accumulate(Tangents),
    /// `(inout tangents, count)`: turns the empty zero into `count` zeros.
    Fill(Tangents),
    /// `(inout tangents, count)`: the same, unless it has that count already. The loop passes know it.
    Size(Tangents),
    /// `(inout tangents, original)`: gives a tangent the shape of its original.
    Pad(Tangents),
    /// `(tangents) -> tangents`, into an array of another type.
    Convert(Tangents, TypeId),
}

impl Context<'_> {
    /// The helper, and the substitutions to call it with under `signature`.
    pub(crate) fn helper(&mut self, helper: Helper, signature: SignatureId) -> (FuncId, SubsId) {
        let types = self.types;
        let (name, subject, mut ty) = self.describe_helper(helper, signature);
        let is_concrete = types.is_concrete(subject) && types.is_concrete(types.sil_function(ty.clone()));
        let signature = if is_concrete { SignatureId::EMPTY } else { signature };
        let subs = types.identity_subs(signature);
        if let Some(&known) = self.helpers.get(&(helper, signature)) {
            return (known, subs);
        }
        ty.signature = signature;
        let function = self.declare(&format!("adc_{name}_{}", mangle::type_name(types, subject)), ty, Span::NONE);
        self.helpers.insert((helper, signature), function);
        if let Helper::Get(_) = helper {
            self.module[function].semantics.push(Symbol::new(DIRECT_GET));
            self.module[function].is_transparent = true;
        }
        if let Helper::Size(_) = helper {
            self.module[function].semantics.push(Symbol::new(SIZE_TANGENTS));
        }
        self.define(function, |emitter, args| {
            let result = emitter.helper_body(helper, args);
            emitter.b.return_(result.as_slice());
        });
        (function, subs)
    }

    fn describe_helper(&self, helper: Helper, signature: SignatureId) -> (&'static str, TypeId, SilFunctionType) {
        let types = self.types;
        let given = |ty| types.guaranteed_param(ty, signature);
        let giving = |params, result| SilFunctionType::thin(params, vec![types.owned_result(result, signature)]);
        let updating = |it: Tangents, other| {
            SilFunctionType::thin(vec![SilParam::new(it.array, ParamConvention::Inout), given(other)], Vec::new())
        };
        match helper {
            Helper::Get(array) => {
                let params = vec![given(types.known_type(Known::Int, &[])), given(array)];
                ("element", array, giving(params, self.shapes.element_of(array).unwrap_or(TypeId::UNKNOWN)))
            }
            Helper::Accumulate(it) => ("accumulate", it.element, updating(it, it.array)),
            Helper::Fill(it) => ("fill", it.element, updating(it, TypeId::INT64)),
            Helper::Size(it) => ("size", it.element, updating(it, TypeId::INT64)),
            Helper::Pad(it) => ("pad", it.element, updating(it, types.array(it.element))),
            Helper::Convert(it, to) => ("convert", it.element, giving(vec![given(it.array)], to)),
        }
    }
}

impl Emitter<'_, '_> {
    pub(super) fn call_helper(&mut self, helper: Helper, operands: &[Operand]) -> Vec<ValueId> {
        let (function, _) = self.context.helper(helper, self.b.body.signature);
        self.call(function, operands)
    }

    fn helper_body(&mut self, helper: Helper, args: &[ValueId]) -> Option<ValueId> {
        match helper {
            Helper::Get(array) => {
                let operands = [args[0], args[1]].map(Operand::Borrowed);
                return Some(self.primitive(Primitive::Get, array, &operands, self.element_type(array)));
            }
            Helper::Accumulate(it) => self.accumulate_arrays(it, args[0], args[1]),
            Helper::Fill(it) => self.fill(it, args[0], args[1]),
            Helper::Size(it) => self.size(it, args[0], args[1], true),
            Helper::Pad(it) => self.pad_array(it, args[0], args[1]),
            Helper::Convert(it, to) => return Some(self.convert_array(it, args[0], to)),
        }
        None
    }

    pub(crate) fn is_zero(&mut self, count: ValueId) -> ValueId {
        let zero = self.int(0);
        self.b.compare(Builtin::CmpEq, count, zero)
    }

    fn accumulate_arrays(&mut self, tangents: Tangents, sum: ValueId, addend: ValueId) {
        let (count, addend_count) = (self.count(sum), self.count(addend));
        let (is_sum_zero, is_addend_zero) = (self.is_zero(count), self.is_zero(addend_count));
        let adopt = |emitter: &mut Self| {
            let copy = emitter.copy(addend);
            emitter.assign(copy, sum);
        };
        let add = |emitter: &mut Self| {
            let differs = emitter.b.compare(Builtin::CmpNe, count, addend_count);
            emitter.b.cond_fail(differs, Symbol::new(COUNT_MISMATCH));
            emitter.make_mutable(sum);
            emitter.for_each_index(count, |emitter, index| {
                let element = emitter.get(addend, index);
                let address = emitter.element_address(sum, index);
                emitter.accumulate_stored(tangents.element, address, element);
            });
        };
        self.if_else(is_sum_zero, adopt, |emitter| emitter.if_else(is_addend_zero, |_| {}, add));
    }

    fn fill(&mut self, tangents: Tangents, array: ValueId, count: ValueId) {
        let (old_count, zero) = (self.count(array), self.int(0));
        let has_elements = self.b.compare(Builtin::CmpNe, old_count, zero);
        self.b.cond_fail(has_elements, Symbol::new(COUNT_MISMATCH));
        let element = self.export_element(tangents, Vec::new());
        let zeros = self.repeated(tangents.array, element, count);
        self.assign(zeros, array);
    }

    fn size(&mut self, tangents: Tangents, array: ValueId, count: ValueId, is_usually_sized: bool) {
        let old_count = self.count(array);
        let mut is_sized = self.b.compare(Builtin::CmpEq, old_count, count);
        if is_usually_sized {
            let always = self.b.integer(TypeId::INT1, -1);
            is_sized = self.b.arithmetic(Builtin::Expect, &[is_sized, always]);
        }
        let fill = |emitter: &mut Self| {
            emitter.call_helper(Helper::Fill(tangents), &[array, count].map(Operand::Borrowed));
        };
        self.if_else(is_sized, |_| {}, fill);
    }

    /// Makes an array of tangents mutable, with `count` elements.
    pub(crate) fn ensure(&mut self, element: TypeId, array: ValueId, count: ValueId) {
        let tangents = Tangents { element, array: self.b.type_of(array) };
        let whole = self.b.body.look_through(array, &[Op::StructElementAddr, Op::TupleElementAddr]);
        // A row of another array is sized once and then visited many times.
        if self.b.body.defined_by(whole, Op::PointerToAddress).is_some() {
            self.call_helper(Helper::Size(tangents), &[array, count].map(Operand::Borrowed));
        } else {
            self.size(tangents, array, count, false);
        }
        self.make_mutable(array);
    }

    fn pad_array(&mut self, tangents: Tangents, array: ValueId, original: ValueId) {
        let count = self.count(original);
        self.ensure(tangents.element, array, count);
        let form = self.element_form(tangents);
        if form.follows_original() {
            self.for_each_index(count, |emitter, index| {
                let element = emitter.get(original, index);
                let element = emitter.spill(element);
                let address = emitter.element_address(array, index);
                emitter.pad(&form, address, element);
                emitter.discard(element);
            });
        }
    }

    fn convert_array(&mut self, from: Tangents, array: ValueId, to: TypeId) -> ValueId {
        let converted = self.empty_array(to);
        let (converted, count) = (self.spill(converted), self.count(array));
        self.reserve(converted, count);
        self.for_each_index(count, |emitter, index| {
            let element = emitter.get(array, index);
            let leaves = emitter.import_element(from, element);
            let element = emitter.export_element(Tangents { array: to, ..from }, leaves);
            emitter.append(converted, element);
        });
        self.take(converted)
    }
}
