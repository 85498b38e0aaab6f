//! Works out the types of an instruction's results from its operands and immediates.
//!
//! Invariant: malformed operands and undeclared types give the unknown type, never a guess or a panic.

use smallvec::{SmallVec, smallvec};

use super::op::TypeRule;
use super::syntax::EXPLICIT_MARK;
use super::{Body, Flag, Imm, InstId, Module, Op, Stage, ValueId};
use crate::base::Symbol;
use crate::types::{
    BuiltinType, Coroutine, DerivativeConfig, DerivativeKind, Differentiability, ParamConvention, ReferenceKind,
    ResultConvention, SignatureId, SilFunctionType, SilParam, SilType, SubsId, TypeId, TypeKind, Types,
};

pub(crate) type ResultTypes = SmallVec<[SilType; 2]>;

#[inline]
pub(super) fn one(ty: SilType) -> ResultTypes {
    SmallVec::from_buf_and_len([ty; 2], 1)
}

/// An instruction, which need not be in its body yet.
#[derive(Clone, Copy)]
pub(super) struct Shape<'a> {
    pub(super) types: &'a Types,
    pub(super) module: &'a Module,
    pub(super) body: &'a Body,
    pub(super) op: Op,
    pub(super) operands: &'a [ValueId],
    pub(super) imms: &'a [Imm],
}

/// The types that an instruction's results should have. `None` if its text states them, or if not even their number
/// can be known.
pub(crate) fn result_types(types: &Types, module: &Module, body: &Body, inst: InstId) -> Option<ResultTypes> {
    if body.op(inst).row().types == TypeRule::Stated {
        return None;
    }
    let has_labels =
        |result| types.as_tuple(body.ty(result).ty).is_some_and(|all| all.iter().any(|it| !it.label.is_empty()));
    let is_explicit = body.imms(inst).iter().any(|imm| matches!(imm, Imm::Verbatim(text) if *text == EXPLICIT_MARK));
    if is_explicit || (body.op(inst) == Op::Tuple && body.results(inst).any(has_labels)) {
        return None;
    }
    Shape { types, module, body, op: body.op(inst), operands: body.operands(inst), imms: body.imms(inst) }
        .result_types()
}

macro_rules! find_imm {
    ($shape:expr, $variant:ident) => {
        $shape.imms.iter().find_map(|imm| if let Imm::$variant(it) = *imm { Some(it) } else { None })
    };
}

impl<'a> Shape<'a> {
    pub(super) fn result_types(self) -> Option<ResultTypes> {
        Some(one(match self.op.row().types {
            TypeRule::Nothing => return Some(SmallVec::new()),
            TypeRule::Stated => return None,
            TypeRule::Same => self.operand(0),
            TypeRule::Loaded => SilType::object(self.operand(0).ty),
            TypeRule::Boolean => SilType::object(TypeId::INT1),
            TypeRule::Word => SilType::object(TypeId::WORD),
            TypeRule::PackIndex => SilType::object(self.builtin("PackIndex")),
            TypeRule::Derived => return self.derived_types(),
        }))
    }

    fn operand(self, index: usize) -> SilType {
        self.operands.get(index).map_or(SilType::object(TypeId::UNKNOWN), |&value| self.body.ty(value))
    }

    fn builtin(self, name: &str) -> TypeId {
        self.types.builtin(BuiltinType::from_name(name))
    }

    fn has(self, flag: Flag) -> bool {
        self.imms.contains(&Imm::Flag(flag))
    }

    /// Whether only `inout` values are passed by address.
    fn has_opaque_values(self) -> bool {
        self.module.opaque_values && self.module.stage != Stage::Lowered
    }

    fn passed(self, param: SilParam) -> SilType {
        if self.has_opaque_values() && !param.convention.is_inout() {
            SilType::object(param.ty)
        } else {
            param.sil_type()
        }
    }

    fn derived_types(self) -> Option<ResultTypes> {
        let first = self.operand(0);
        Some(match self.op {
            Op::DestructureTuple | Op::DestructureStruct => {
                self.types.element_types(first.ty)?.into_iter().map(|it| SilType::object(self.reduced(it))).collect()
            }
            Op::BeginCowMutation => smallvec![SilType::object(TypeId::INT1), first],
            Op::BeginApply => {
                let callee = self.callee()?;
                let yields = callee.yields.iter().map(|it| self.passed(*it).with(self.reduced(it.ty)));
                let tokens = 1 + usize::from(callee.coroutine == Coroutine::YieldOnce2);
                yields.chain(std::iter::repeat_n(SilType::address(self.builtin("SILToken")), tokens)).collect()
            }
            _ => {
                let ty = self.derived_type().map_or(TypeId::UNKNOWN, |ty| self.reduced(ty));
                one(SilType { ty, is_address: self.gives_address() })
            }
        })
    }

    fn reduced(self, ty: TypeId) -> TypeId {
        if self.types.is_concrete(ty) { ty } else { self.types.reduce_lowered(ty, self.body.signature) }
    }

    fn gives_address(self) -> bool {
        use Op::*;
        matches!(
            self.op,
            StoreBorrow
                | ProjectBox
                | TupleElementAddr
                | StructElementAddr
                | RefElementAddr
                | InitEnumDataAddr
                | UncheckedTakeEnumDataAddr
                | UncheckedInplaceEnumDataAddr
                | UncheckedBorrowEnumDataAddr
                | InitExistentialAddr
                | ProjectBlockStorage
                | CopyableToMoveonlywrapperAddr
                | MoveonlywrapperToCopyableAddr
                | VectorBaseAddr
                | DereferenceAddrBorrow
                | DereferenceBorrowAddr
        )
    }

    fn derived_type(self) -> Option<TypeId> {
        use Op::*;
        let (types, first) = (self.types, self.operand(0).ty);
        let index = || usize::try_from(find_imm!(self, Int)?).ok();
        let reference = |kind| Some(types.intern(TypeKind::Reference { kind, referent: first }));
        match self.op {
            Apply if self.has_opaque_values() => {
                Some(types.tuple_or_single(&self.callee()?.results.iter().map(|it| it.ty).collect::<Vec<_>>()))
            }
            Apply => Some(self.callee()?.return_type(types)),
            PartialApply => self.closure_type(),
            StoreBorrow => Some(self.operand(1).ty),
            Tuple => Some(types.tuple(self.operands.iter().map(|&element| self.body.ty(element).ty))),
            TupleExtract | TupleElementAddr => Some(types.as_tuple(first)?.get(index()?)?.ty),
            StructExtract | StructElementAddr | RefElementAddr => {
                Some(types.field_type(self.class_of(first), find_imm!(self, Decl)?))
            }
            UncheckedEnumData
            | InitEnumDataAddr
            | UncheckedTakeEnumDataAddr
            | UncheckedInplaceEnumDataAddr
            | UncheckedBorrowEnumDataAddr => types.payload_type(first, find_imm!(self, Decl)?),
            ProjectBox => types.box_field_type(first, index()?),
            InitExistentialAddr => Some(types.lower_opaque(find_imm!(self, Formal)?)),
            UnconditionalCheckedCast | UnconditionalCheckedCastValue => {
                let &Imm::Formal(target) = self.imms.iter().rfind(|imm| matches!(imm, Imm::Formal(_)))? else {
                    return None;
                };
                Some(types.lower_opaque(target))
            }
            LoadWeak
            | LoadUnowned
            | StrongCopyUnownedValue
            | StrongCopyWeakValue
            | StrongCopyUnmanagedValue
            | ProjectBlockStorage
            | MoveonlywrapperToCopyable
            | MoveonlywrapperToCopyableAddr => match *types.kind(first) {
                TypeKind::Reference { referent: inner, .. } | TypeKind::Wrapped { inner, .. } => Some(inner),
                _ => None,
            },
            UnownedCopyValue => reference(ReferenceKind::Unowned),
            WeakCopyValue => reference(ReferenceKind::Weak),
            CopyableToMoveonlywrapper | CopyableToMoveonlywrapperAddr => {
                Some(types.intern(TypeKind::Wrapped { prefix: Symbol::new("@moveOnly"), inner: first }))
            }
            StringLiteral => Some(TypeId::RAW_POINTER),
            ClassifyBridgeObject => Some(types.tuple([TypeId::INT1; 2])),
            ValueToBridgeObject | RefToBridgeObject => Some(types.builtin(BuiltinType::BridgeObject)),
            ExtractExecutor => Some(self.builtin("Executor")),
            OpenPackElement => Some(self.builtin("SILToken")),
            GetAsyncContinuation | GetAsyncContinuationAddr => Some(self.builtin("RawUnsafeContinuation")),
            Vector => Some(first),
            _ => self.differentiation_type(),
        }
    }

    /// The class that a class-bound parameter is known to be.
    fn class_of(self, ty: TypeId) -> TypeId {
        if self.types.as_nominal(ty).is_some() {
            ty
        } else {
            self.types.superclass_bound(ty, self.body.signature).unwrap_or(ty)
        }
    }

    fn subs(self) -> SubsId {
        find_imm!(self, Subs).unwrap_or(SubsId::EMPTY)
    }

    /// The callee's type under the call's substitutions, if there are as many of those as it needs.
    pub(super) fn callee(self) -> Option<&'a SilFunctionType> {
        let (types, callee) = (self.types, self.operand(0).ty);
        let expected = types.signature(types.as_sil_function(callee)?.signature).params.len();
        if types.list(self.subs()).len() == expected { types.callee_type(callee, self.subs()) } else { None }
    }

    fn closure_type(self) -> Option<TypeId> {
        let (types, substituted) = (self.types, self.callee()?);
        // A closure keeps its callee's pattern.
        let mut closure = match types.as_sil_function(self.operand(0).ty).filter(|callee| !callee.pattern.is_empty()) {
            Some(callee) => {
                let pattern_args =
                    types.map_subs(callee.pattern_args, |ty| types.subst(ty, callee.signature, self.subs()));
                SilFunctionType { signature: SignatureId::EMPTY, pattern_args, ..callee.clone() }.thickened()
            }
            None => substituted.clone().thickened(),
        };
        closure.params.truncate((closure.params.len() + 1).checked_sub(self.operands.len())?);
        closure.is_noescape = self.has(Flag::OnStack);
        if !self.has(Flag::CalleeGuaranteed) {
            closure.callee = ParamConvention::Owned;
        }
        for result in &mut closure.results {
            result.convention = match result.convention {
                ResultConvention::Autoreleased => ResultConvention::Owned,
                ResultConvention::UnownedInnerPointer => ResultConvention::Unowned,
                other => other,
            };
        }
        Some(self.types.sil_function(closure))
    }

    fn config(self) -> DerivativeConfig {
        let params =
            self.imms.iter().filter_map(|imm| if let Imm::Parameter(at) = *imm { Some(at as usize) } else { None });
        let results =
            self.imms.iter().filter_map(|imm| if let Imm::Result(at) = *imm { Some(at as usize) } else { None });
        let is_linear = self.op == Op::LinearFunction;
        DerivativeConfig {
            params: params.collect(),
            results: results.chain(is_linear.then_some(0)).collect(),
            signature: find_imm!(self, Signature).unwrap_or(SignatureId::EMPTY),
        }
    }

    fn differentiation_type(self) -> Option<TypeId> {
        let (types, first) = (self.types, self.operand(0).ty);
        let bundled = |kind| {
            Some(types.sil_function(types.as_sil_function(first)?.clone().with_differentiability(kind, &self.config())))
        };
        match self.op {
            Op::DifferentiableFunction => bundled(Differentiability::Reverse),
            Op::LinearFunction => bundled(Differentiability::Linear),
            Op::DifferentiabilityWitnessFunction => {
                self.derivative(self.module[find_imm!(self, Function)?].ty, &self.config())
            }
            Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract => {
                let whole = types.as_sil_function(first)?;
                match self.has(Flag::Original) {
                    true => Some(types.sil_function(whole.clone().without_differentiability())),
                    false => self.derivative(first, &whole.derivative_config()),
                }
            }
            _ => None,
        }
    }

    fn derivative(self, original: TypeId, config: &DerivativeConfig) -> Option<TypeId> {
        if self.has(Flag::Transpose) {
            return self.types.transpose_type(original, config, self.body.signature);
        }
        let kind = if self.has(Flag::Jvp) { DerivativeKind::Jvp } else { DerivativeKind::Vjp };
        self.types.derivative_type(original, config, kind, self.body.signature)
    }

    /// The type that an operand which is written without one must have.
    pub(super) fn operand_type(self, index: usize, result: Option<SilType>) -> Option<SilType> {
        use Op::*;
        match self.op {
            Apply | TryApply | BeginApply if !self.has_opaque_values() => {
                self.callee()?.argument_types().nth(index.checked_sub(1)?)
            }
            Apply | TryApply | BeginApply | PartialApply => {
                let params = &self.callee()?.params;
                params.get((params.len() + index).checked_sub(self.operands.len())?).map(|&param| self.passed(param))
            }
            Store | StoreBorrow | Assign if index == 0 => Some(SilType::object(self.operand(1).ty)),
            CopyAddr | ExplicitCopyAddr | MarkUnresolvedMoveAddr if index == 0 => Some(self.operand(1)),
            CondBr if index == 0 => Some(SilType::object(TypeId::INT1)),
            SwitchValue if index > 0 => Some(self.operand(0)),
            SelectEnum | SelectEnumAddr if index > 0 => result,
            Tuple => Some(SilType::object(self.types.as_tuple(result?.ty)?.get(index)?.ty)),
            _ => None,
        }
        .filter(|ty| ty.ty != TypeId::UNKNOWN)
        .map(|ty| ty.with(self.reduced(ty.ty)))
    }
}
