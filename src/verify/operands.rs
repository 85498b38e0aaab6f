//! How the types of the operands of memory instructions and conversions relate, and the way to the rules for all others.

use super::Checker;
use crate::sil::builtin::Builtin;
use crate::sil::infer::result_types;
use crate::sil::{InstId, Op, ValueId};
use crate::types::{BuiltinType, Contents, SilType, TypeId, TypeKind};

impl Checker<'_> {
    pub(super) fn check_operands(&mut self, inst: InstId) {
        let body = self.body;
        let object = |value| SilType::object(body.ty(value).ty);
        match (body.op(inst), body.operands(inst)) {
            (op, _) if op.is_call() || op == Op::PartialApply => self.check_call(inst),
            (op, _) if op.is_terminator() => self.check_terminator(inst),
            (Op::StoreBorrow, &[_, address]) if self.is_strict() && body.args(body.entry()).contains(&address) => {
                self.expect_origin(inst, address, Op::AllocStack);
            }
            (Op::Store | Op::StoreBorrow | Op::Assign, &[value, address]) => {
                self.expect_type(inst, format_args!("the source"), object(address), value);
            }
            (Op::CopyAddr | Op::ExplicitCopyAddr, &[source, destination]) => {
                self.expect_type(inst, format_args!("the source"), body.ty(destination), source);
            }
            (Op::CondFail, &[condition]) => self.expect_condition(inst, condition),
            (Op::StoreWeak | Op::StoreUnowned, &[value, address]) => self.expect_referent(inst, value, address),
            (Op::RefToUnowned | Op::RefToUnmanaged, &[value]) => self.expect_referent(inst, value, body.result(inst)),
            (Op::UnownedToRef | Op::UnmanagedToRef, &[stored]) => self.expect_referent(inst, body.result(inst), stored),
            (Op::ProjectBox, &[boxed]) => self.check_box_field(inst, boxed),
            (Op::EndAccess, &[access]) => self.expect_origin(inst, access, Op::BeginAccess),
            (Op::EndApply | Op::AbortApply, &[token]) => self.expect_origin(inst, token, Op::BeginApply),
            (Op::OpenExistentialAddr, _) => self.check_opened_address(inst),
            (Op::ValueMetatype, &[value]) => self.check_value_metatype(inst, value),
            (Op::FunctionRef | Op::GlobalAddr, _) => self.check_symbol(inst),
            (Op::Upcast, &[value]) => self.check_upcast(inst, value),
            (Op::Builtin, _) => self.check_builtin(inst),
            (Op::ConvertFunction | Op::ConvertEscapeToNoescape | Op::ThinToThickFunction, &[function]) => {
                self.check_function_conversion(inst, function);
            }
            (Op::WitnessMethod | Op::InitExistentialAddr | Op::InitExistentialRef, _) => self.check_conformances(inst),
            (Op::DifferentiableFunction | Op::LinearFunction, _) => self.check_bundle(inst),
            (Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract, &[bundle]) => {
                self.check_extract(inst, bundle)
            }
            (Op::DifferentiabilityWitnessFunction, _) => self.check_witness_reference(inst),
            _ => self.check_aggregate(inst),
        }
    }

    /// Where the types of results follow from the operands, they must be those.
    pub(super) fn check_results(&mut self, inst: InstId) {
        if matches!(
            self.body.op(inst),
            Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract | Op::DifferentiabilityWitnessFunction
        ) {
            return self.check_derivative_result(inst);
        }
        if self.body.results(inst).len() > 0
            && let Some(expected) = result_types(self.types, self.module, self.body, inst)
            && !self.body.results(inst).map(|result| self.body.ty(result)).eq(expected.iter().copied())
        {
            self.expect_types(inst, "result", &expected, &self.body.results(inst).collect::<Vec<_>>());
        }
    }

    pub(super) fn expect_condition(&mut self, inst: InstId, condition: ValueId) {
        self.expect_type(inst, format_args!("the condition"), SilType::object(TypeId::INT1), condition);
    }

    /// `undef` may stand for the result of any instruction.
    fn expect_origin(&mut self, inst: InstId, operand: ValueId, origin: Op) {
        if self.body.defined_by(operand, origin).is_none() && self.body.defining_block(operand).is_some() {
            let (name, origin) = (self.body.op(inst).name(), origin.name());
            self.report(inst, format!("the operand of '{name}' must be a result of '{origin}'"));
        }
    }

    /// `storage` is a weak, unowned or unmanaged reference.
    fn expect_referent(&mut self, inst: InstId, strong: ValueId, storage: ValueId) {
        if let TypeKind::Reference { referent, .. } = *self.types.kind(self.body.ty(storage).ty) {
            self.expect_type(inst, format_args!("the strong reference"), SilType::object(referent), strong);
        }
    }

    fn check_box_field(&mut self, inst: InstId, boxed: ValueId) {
        let (ty, index) = (self.body.ty(boxed), self.body.int_imm(inst).unwrap_or(0));
        if let TypeKind::Box { fields, .. } = self.types.kind(ty.ty)
            && !(0..fields.len() as i64).contains(&index)
        {
            self.report(inst, format!("'{}' has no field {index}", self.show(ty)));
        }
    }

    /// Lowering changes the arguments of `Optional`, so only the declarations are compared.
    fn check_value_metatype(&mut self, inst: InstId, value: ValueId) {
        let (ty, metatype) = (self.body.ty(value), self.body.ty(self.body.result(inst)));
        if let TypeKind::Metatype { instance, .. } = *self.types.kind(metatype.ty)
            && let (Some((left, _)), Some((right, _))) = (self.types.as_nominal(instance), self.types.as_nominal(ty.ty))
            && left != right
        {
            self.report(inst, format!("'{}' is not the metatype of '{}'", self.show(metatype), self.show(ty)));
        }
    }

    fn check_symbol(&mut self, inst: InstId) {
        let declared = match (self.body.function_imm(inst), self.body.global_imm(inst)) {
            (Some(function), _) => SilType::object(self.module[function].ty),
            (_, Some(global)) => SilType::address(self.module[global].ty.ty),
            _ => {
                self.report(inst, "the instruction names no function or global");
                return;
            }
        };
        self.expect_type(inst, format_args!("the result"), declared, self.body.result(inst));
    }

    fn check_upcast(&mut self, inst: InstId, value: ValueId) {
        let types = self.types;
        let (from, to) = (self.body.ty(value), self.body.ty(self.body.result(inst)));
        let is_declared = |ty| types.nominal_kind(ty).is_some() && !types.has(ty, Contents::UNDECLARED);
        let is_decidable = types.optional_payload(from.ty).is_none()
            && is_declared(to.ty)
            && types.class_chain(from.ty).all(is_declared);
        if is_decidable && !types.class_chain(from.ty).any(|class| self.may_equal(class, to.ty)) {
            self.report(inst, format!("'{}' is not a superclass of '{}'", self.show(to), self.show(from)));
        }
    }

    /// Arithmetic and comparisons take operands of one type. Swift does not hold them to the type in the name.
    fn check_builtin(&mut self, inst: InstId) {
        use Builtin::*;
        let (Some(builtin), Some(&first)) = (self.body.builtin(inst), self.body.operands(inst).first()) else { return };
        let ty = self.body.ty(first);
        let Some(named) = self.types.as_builtin(ty.ty) else { return };
        let is_comparison = builtin.stem().trim_start_matches('f').starts_with("cmp_");
        let (count, gives_same) = match builtin {
            Add | Sub | Mul | And | Or | Xor | Shl | AShr | LShr | SDiv | UDiv | SRem | URem => (2, true),
            FAdd | FSub | FMul | FDiv | FRem | CopySign => (2, true),
            FNeg | FAbs | Sqrt | Floor | Ceil | FTrunc | Rint | Round => (1, true),
            Fma => (3, true),
            _ if is_comparison => (2, false),
            _ => return,
        };
        self.expect_types(inst, "operand", &[ty; 3][..count], self.body.operands(inst));
        if gives_same {
            self.expect_type(inst, format_args!("the result"), ty, self.body.result(inst));
        } else if !matches!(named, BuiltinType::IntegerVector { .. } | BuiltinType::FloatVector { .. }) {
            self.expect_type(inst, format_args!("the result"), SilType::object(TypeId::INT1), self.body.result(inst));
        }
    }
}
