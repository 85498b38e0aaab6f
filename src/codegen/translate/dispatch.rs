//! Sends each instruction that is neither a terminator nor a constant to the code that translates it.

use super::{Translator, unsupported};
use crate::codegen::Lowered;
use crate::codegen::emitter::Scalars;
use crate::sil::InstId;
use crate::sil::Op::{self, *};

impl Translator<'_, '_, '_> {
    /// Gives the scalars of all the instruction's results.
    pub(super) fn evaluate(&mut self, inst: InstId) -> Lowered<Scalars> {
        let op = self.body.op(inst);
        match op {
            _ if makes_no_code(op) => Ok(Scalars::new()),
            BindMemory | RebindMemory | IsEscapingClosure => self.zeroed_results(inst),
            _ if keeps_scalars(op) => self.operand(inst, 0),
            UncheckedTrivialBitCast | UncheckedBitwiseCast | UncheckedValueCast => self.bit_cast(inst),
            Builtin => self.builtin(inst),
            CondFail => self.cond_fail(inst),
            Apply | BeginApply => self.apply(inst),
            EndApply | AbortApply => self.end_apply(inst),
            PartialApply => self.partial_apply(inst),
            ThinToThickFunction => self.thicken(inst),
            DifferentiableFunction | LinearFunction => self.differentiable_function(inst),
            DifferentiableFunctionExtract | LinearFunctionExtract => self.extract_function(inst),
            Tuple | Struct => self.concatenate(self.body.operands(inst)),
            TupleExtract | StructExtract | TupleElementAddr | StructElementAddr => self.element(inst),
            Enum | UncheckedEnumData | InjectEnumAddr => self.enum_case(inst),
            SelectEnum | SelectEnumAddr => self.select_enum(inst),
            AllocStack | DeallocStack | DeallocStackRef | GlobalAddr | IndexAddr | IndexRawPointer | TailAddr => {
                self.address(inst)
            }
            Load | Store | CopyAddr | ExplicitCopyAddr | UncheckedRefCastAddr => self.access(inst),
            _ if counts(op) => self.count(inst),
            IsUnique | BeginCowMutation => self.uniqueness(inst),
            LoadWeak
            | StoreWeak
            | LoadUnowned
            | StoreUnowned
            | StrongCopyUnownedValue
            | StrongRetainUnowned
            | StrongCopyUnmanagedValue => self.weak_reference(inst),
            AllocRef => self.alloc_ref(inst),
            RefElementAddr | RefTailAddr | DeallocRef | DeallocPartialRef => self.instance(inst),
            AllocBox | ProjectBox | DeallocBox => self.boxed(inst),
            InitExistentialAddr | OpenExistentialAddr | DeinitExistentialAddr => self.existential(inst),
            AllocExistentialBox | ProjectExistentialBox | OpenExistentialBox | DeallocExistentialBox => {
                self.error_box(inst)
            }
            Metatype | ValueMetatype | ExistentialMetatype | InitExistentialMetatype => self.metatype(inst),
            UnconditionalCheckedCast => self.forced_cast(inst),
            _ => unsupported(op),
        }
    }
}

/// Markers for the optimizer, the verifier and debuggers.
fn makes_no_code(op: Op) -> bool {
    matches!(
        op,
        DebugValue
            | DebugValueAddr
            | DebugStep
            | SpecifyTest
            | IncrementProfilerCounter
            | AllocGlobal
            | EndAccess
            | EndBorrow
            | EndLifetime
            | ExtendLifetime
            | FixLifetime
            | MarkFunctionEscape
            | MarkDependenceAddr
            | BeginUnpairedAccess
            | EndUnpairedAccess
            | SetDeallocating
            | EndCowMutationAddr
            | IgnoredUse
    )
}

/// The results have the very scalars of the first operand.
fn keeps_scalars(op: Op) -> bool {
    matches!(
        op,
        BeginAccess
            | MarkDependence
            | EndCowMutation
            | EndInitLetRef
            | BeginDeallocRef
            | MoveValue
            | BeginBorrow
            | Upcast
            | AddressToPointer
            | PointerToAddress
            | UncheckedAddrCast
            | UncheckedRefCast
            | RefToRawPointer
            | RawPointerToRef
            | RefToUnowned
            | UnownedToRef
            | RefToUnmanaged
            | UnmanagedToRef
            | ConvertFunction
            | ConvertEscapeToNoescape
            | ThinFunctionToPointer
            | PointerToThinFunction
            | InitExistentialRef
            | OpenExistentialRef
            | OpenExistentialMetatype
            | InitEnumDataAddr
            | UncheckedTakeEnumDataAddr
            | DestructureTuple
            | DestructureStruct
            | DropDeinit
    )
}

/// Retains and releases.
fn counts(op: Op) -> bool {
    matches!(
        op,
        StrongRetain
            | RetainValue
            | UnmanagedRetainValue
            | UnownedRetain
            | RetainValueAddr
            | StrongRelease
            | ReleaseValue
            | UnmanagedReleaseValue
            | UnownedRelease
            | ReleaseValueAddr
            | DestroyAddr
            | CopyValue
            | DestroyValue
    )
}
