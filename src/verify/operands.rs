//! The operand types of memory instructions, literals and conversions, and the way to the rules for all others.

use super::Checker;
use crate::sil::builtin::Builtin;
use crate::sil::infer::result_types;
use crate::sil::{InstId, Op, ValueId};
use crate::types::{BuiltinType, Contents, DeclKind, SilType, TypeId, TypeKind};

impl Checker<'_> {
    pub(super) fn check_operands(&mut self, inst: InstId) {
        let reported = self.findings.defects.len();
        self.check_categories(inst);
        if self.findings.defects.len() > reported {
            return;
        }
        let body = self.body;
        let object = |value| SilType::object(body.ty(value).ty);
        match (body.op(inst), body.operands(inst)) {
            (op, _) if op.is_call() || op == Op::PartialApply => self.check_call(inst),
            (op, _) if op.is_terminator() => self.check_terminator(inst),
            (Op::Store | Op::StoreBorrow | Op::Assign, &[value, address]) => {
                self.expect_type(inst, format_args!("the source"), object(address), value);
            }
            (Op::CopyAddr | Op::ExplicitCopyAddr, &[source, destination]) => {
                self.expect_type(inst, format_args!("the source"), body.ty(destination), source);
            }
            (Op::CondFail, &[condition]) => self.expect_condition(inst, condition),
            (Op::IndexAddr | Op::IndexRawPointer, &[_, index]) => {
                self.expect_form(inst, index, "a builtin integer", is_integer)
            }
            (Op::IntegerLiteral, []) => self.expect_form(inst, body.result(inst), "a builtin integer", is_integer),
            (Op::FloatLiteral, []) => self.expect_form(inst, body.result(inst), "a builtin float", |kind| {
                matches!(kind, TypeKind::Builtin(BuiltinType::Float(_)))
            }),
            (Op::Metatype, []) => self
                .expect_form(inst, body.result(inst), "a metatype", |kind| matches!(kind, TypeKind::Metatype { .. })),
            (Op::PointerToAddress | Op::RawPointerToRef, &[pointer]) => {
                self.expect_type(inst, format_args!("the operand"), SilType::object(TypeId::RAW_POINTER), pointer);
            }
            (Op::ProjectBox | Op::DeallocBox, &[boxed]) => {
                self.expect_form(inst, boxed, "a box", |kind| matches!(kind, TypeKind::Box { .. }))
            }
            (Op::FunctionRef | Op::GlobalAddr, _) => self.check_symbol(inst),
            (Op::AllocRef, _) => self.expect_class(inst, body.result(inst)),
            (Op::StrongRetain | Op::StrongRelease, &[reference]) => self.expect_reference(inst, reference),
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

    /// Which operands are addresses, and which are objects.
    fn check_categories(&mut self, inst: InstId) {
        let (op, operands) = (self.body.op(inst), self.body.operands(inst));
        let expected = categories(op);
        if operands.len() < expected.len() {
            self.report(inst, format!("'{}' needs {} operands, but has {}", op.name(), expected.len(), operands.len()));
        }
        for (index, (&operand, &is_address)) in operands.iter().zip(expected).enumerate() {
            let ty = self.body.ty(operand);
            if ty.is_address != is_address && ty.ty != TypeId::UNKNOWN {
                let wanted = if is_address { "an address" } else { "an object" };
                self.report(
                    inst,
                    format!("operand {index} of '{}' must be {wanted}, but has type '{}'", op.name(), self.show(ty)),
                );
            }
        }
    }

    pub(super) fn expect_form(&mut self, inst: InstId, value: ValueId, wanted: &str, test: impl Fn(&TypeKind) -> bool) {
        let ty = self.body.ty(value);
        if !test(self.types.kind(ty.ty)) && self.is_declared(ty.ty) {
            self.report(
                inst,
                format!("'{}' needs {wanted}, but has type '{}'", self.body.op(inst).name(), self.show(ty)),
            );
        }
    }

    pub(super) fn expect_condition(&mut self, inst: InstId, condition: ValueId) {
        self.expect_type(inst, format_args!("the condition"), SilType::object(TypeId::INT1), condition);
    }

    pub(super) fn expect_class(&mut self, inst: InstId, value: ValueId) {
        let types = self.types;
        self.expect_form(inst, value, "a class", |kind| match kind {
            TypeKind::Nominal { decl, .. } => types.decl(*decl).kind == DeclKind::Class,
            kind => matches!(kind, TypeKind::DynamicSelf(_)),
        });
    }

    fn expect_reference(&mut self, inst: InstId, value: ValueId) {
        let (types, ty) = (self.types, self.body.ty(value).ty);
        let is_aggregate = matches!(types.nominal_kind(ty), Some(DeclKind::Struct)) || types.as_tuple(ty).is_some();
        self.expect_form(inst, value, "a single reference", |kind| !is_aggregate && !is_integer(kind));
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

fn is_integer(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::Builtin(BuiltinType::Integer(_) | BuiltinType::Word | BuiltinType::IntLiteral))
}

/// For each of the first operands, whether it is an address.
fn categories(op: Op) -> &'static [bool] {
    use Op::*;
    const ADDRESS: bool = true;
    const OBJECT: bool = false;
    match op {
        Load
        | LoadBorrow
        | LoadWeak
        | LoadUnowned
        | DestroyAddr
        | BeginAccess
        | EndAccess
        | TupleElementAddr
        | StructElementAddr
        | InitEnumDataAddr
        | InjectEnumAddr
        | UncheckedTakeEnumDataAddr
        | SelectEnumAddr
        | SwitchEnumAddr
        | InitExistentialAddr
        | DeinitExistentialAddr
        | OpenExistentialAddr
        | AddressToPointer
        | UncheckedAddrCast
        | IsUnique
        | RetainValueAddr
        | ReleaseValueAddr => &[ADDRESS],
        Store | StoreBorrow | StoreWeak | StoreUnowned | Assign => &[OBJECT, ADDRESS],
        CopyAddr | ExplicitCopyAddr | UncheckedRefCastAddr | UnconditionalCheckedCastAddr | CheckedCastAddrBr => {
            &[ADDRESS, ADDRESS]
        }
        IndexAddr => &[ADDRESS, OBJECT],
        CopyValue
        | DestroyValue
        | MoveValue
        | BeginBorrow
        | StrongRetain
        | StrongRelease
        | RetainValue
        | ReleaseValue
        | TupleExtract
        | StructExtract
        | DestructureTuple
        | DestructureStruct
        | RefElementAddr
        | RefTailAddr
        | UncheckedEnumData
        | SelectEnum
        | SwitchEnum
        | SwitchValue
        | CondBr
        | CondFail
        | Return
        | Throw
        | ProjectBox
        | PointerToAddress
        | UncheckedRefCast
        | ConvertFunction
        | ThinToThickFunction
        | Apply
        | TryApply
        | BeginApply
        | PartialApply
        | DifferentiableFunction
        | LinearFunction
        | DifferentiableFunctionExtract
        | LinearFunctionExtract
        | InitExistentialRef
        | OpenExistentialRef => &[OBJECT],
        _ => &[],
    }
}
