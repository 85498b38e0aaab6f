//! What kind of value each operand and result must be, whatever the others are.

use super::Checker;
use crate::sil::{InstId, Op, ValueId};
use crate::types::{BuiltinType, DeclKind, MetatypeRepr, ReferenceKind, TypeId, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Any,
    Integer,
    Float,
    RawPointer,
    Trivial,
    Class,
    /// Anything that is one counted reference, or an optional one.
    Reference,
    ReferenceOrMetatype,
    IntegerOrFunction,
    Function,
    Box,
    Metatype,
    ExistentialMetatype,
    Existential,
    Opened,
    Storage(ReferenceKind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    ObjectOf(Form),
    AddressOf(Form),
    Anything,
}

use {Form::*, Need::*, ReferenceKind::*};

const OBJECT: Need = ObjectOf(Any);
const ADDRESS: Need = AddressOf(Any);

impl Form {
    fn name(self) -> &'static str {
        match self {
            Any => "any type",
            Integer => "a builtin integer",
            Float => "a builtin float",
            RawPointer => "a 'Builtin.RawPointer'",
            Trivial => "a trivial type",
            Class => "a class",
            Reference => "a single reference",
            ReferenceOrMetatype => "a class or a metatype",
            IntegerOrFunction => "a builtin integer or a function",
            Function => "a function",
            Box => "a box",
            Metatype => "a metatype with a representation, such as '@thick'",
            ExistentialMetatype => "an existential metatype",
            Existential => "an existential",
            Opened => "an '@opened' type",
            Storage(Weak) => "a '@sil_weak' type",
            Storage(Unowned) => "a '@sil_unowned' type",
            Storage(Unmanaged) => "a '@sil_unmanaged' type",
        }
    }
}

/// What an instruction needs of its first operands.
fn operand_needs(op: Op) -> &'static [Need] {
    use Op::*;
    match op {
        Load | LoadBorrow | DestroyAddr | BeginAccess | EndAccess | RetainValueAddr | ReleaseValueAddr => &[ADDRESS],
        TupleElementAddr | StructElementAddr | AddressToPointer | UncheckedAddrCast | IsUnique => &[ADDRESS],
        InitEnumDataAddr | InjectEnumAddr | UncheckedTakeEnumDataAddr | SelectEnumAddr | SwitchEnumAddr => &[ADDRESS],
        Store | StoreBorrow | Assign => &[OBJECT, ADDRESS],
        CopyAddr | ExplicitCopyAddr => &[ADDRESS, ADDRESS],
        UncheckedRefCastAddr | UnconditionalCheckedCastAddr | CheckedCastAddrBr => &[ADDRESS, ADDRESS],
        IndexAddr => &[ADDRESS, ObjectOf(Integer)],
        IndexRawPointer | BindMemory => &[ObjectOf(RawPointer), ObjectOf(Integer)],
        PointerToAddress | RawPointerToRef => &[ObjectOf(RawPointer)],
        LoadWeak => &[AddressOf(Storage(Weak))],
        StoreWeak => &[OBJECT, AddressOf(Storage(Weak))],
        LoadUnowned => &[AddressOf(Storage(Unowned))],
        StoreUnowned => &[OBJECT, AddressOf(Storage(Unowned))],
        StrongCopyUnownedValue | UnownedToRef => &[ObjectOf(Storage(Unowned))],
        StrongRetainUnowned | UnownedRetain | UnownedRelease => &[ObjectOf(Storage(Unowned))],
        StrongCopyUnmanagedValue | UnmanagedToRef => &[ObjectOf(Storage(Unmanaged))],
        StrongRetain | StrongRelease | DeallocRef | DeallocStackRef | DeallocPartialRef => &[ObjectOf(Reference)],
        UncheckedRefCast | RefToRawPointer | RefToUnowned | RefToUnmanaged | RefToBridgeObject => {
            &[ObjectOf(Reference)]
        }
        RefTailAddr | InitExistentialRef | BridgeObjectToRef | BridgeObjectToWord => &[ObjectOf(Reference)],
        ClassMethod | SuperMethod => &[ObjectOf(ReferenceOrMetatype)],
        RefElementAddr => &[ObjectOf(Class)],
        ProjectBox | DeallocBox => &[ObjectOf(Box)],
        SwitchValue => &[ObjectOf(IntegerOrFunction)],
        InitExistentialAddr | DeinitExistentialAddr | OpenExistentialAddr => &[AddressOf(Existential)],
        OpenExistentialRef | OpenExistentialBox | ProjectExistentialBox | DeallocExistentialBox => {
            &[ObjectOf(Existential)]
        }
        InitExistentialMetatype => &[ObjectOf(Form::Metatype)],
        OpenExistentialMetatype => &[ObjectOf(Form::ExistentialMetatype)],
        CopyValue | DestroyValue | MoveValue | BeginBorrow | RetainValue | ReleaseValue => &[OBJECT],
        TupleExtract | StructExtract | DestructureTuple | DestructureStruct => &[OBJECT],
        UncheckedEnumData | SelectEnum | SwitchEnum | CondBr | CondFail | Return | Throw => &[OBJECT],
        UncheckedTrivialBitCast | UncheckedBitwiseCast | UnconditionalCheckedCast | CheckedCastBr => &[OBJECT],
        Apply | TryApply | BeginApply | PartialApply | ConvertFunction | ThinToThickFunction => &[OBJECT],
        DifferentiableFunction | LinearFunction | DifferentiableFunctionExtract | LinearFunctionExtract => &[OBJECT],
        _ => &[],
    }
}

/// What an instruction needs of a result whose type is in its text.
fn result_need(op: Op) -> Need {
    use Op::*;
    match op {
        IntegerLiteral | BridgeObjectToWord => ObjectOf(Integer),
        FloatLiteral => ObjectOf(Float),
        AllocRef => ObjectOf(Class),
        AllocBox => ObjectOf(Box),
        AllocRefDynamic | UncheckedRefCast | RawPointerToRef | BridgeObjectToRef => ObjectOf(Reference),
        AddressToPointer | RefToRawPointer => ObjectOf(RawPointer),
        UncheckedTrivialBitCast => ObjectOf(Trivial),
        UncheckedBitwiseCast | Struct | Enum => OBJECT,
        UncheckedAddrCast => ADDRESS,
        RefToUnowned => ObjectOf(Storage(Unowned)),
        RefToUnmanaged => ObjectOf(Storage(Unmanaged)),
        Op::Metatype | ValueMetatype | OpenExistentialMetatype => ObjectOf(Form::Metatype),
        Op::ExistentialMetatype | InitExistentialMetatype => ObjectOf(Form::ExistentialMetatype),
        InitExistentialRef | AllocExistentialBox => ObjectOf(Existential),
        OpenExistentialAddr | OpenExistentialBox => AddressOf(Opened),
        OpenExistentialRef => ObjectOf(Opened),
        ClassMethod | SuperMethod | WitnessMethod => ObjectOf(Function),
        _ => Anything,
    }
}

impl Checker<'_> {
    pub(super) fn check_forms(&mut self, inst: InstId) {
        let (op, operands) = (self.body.op(inst), self.body.operands(inst));
        let needs = operand_needs(op);
        if operands.len() < needs.len() {
            self.report(inst, format!("'{}' needs {} operands, but has {}", op.name(), needs.len(), operands.len()));
        }
        for (index, (&operand, &need)) in operands.iter().zip(needs).enumerate() {
            self.check_need(inst, format_args!("operand {index}"), operand, need);
        }
        if let (Some(result), need @ (ObjectOf(_) | AddressOf(_))) = (self.body.results(inst).next(), result_need(op)) {
            self.check_need(inst, format_args!("the result"), result, need);
        }
    }

    fn check_need(&mut self, inst: InstId, role: std::fmt::Arguments, value: ValueId, need: Need) {
        let ty = self.body.ty(value);
        let wanted = match need {
            Anything => return,
            _ if ty.ty == TypeId::UNKNOWN => return,
            ObjectOf(_) if ty.is_address => "an object",
            AddressOf(_) if !ty.is_address => "an address",
            ObjectOf(form) | AddressOf(form) => {
                if form != Any && !self.may_have_form(ty.ty, form) {
                    self.expect_form(inst, value, form.name(), |_| false);
                }
                return;
            }
        };
        let name = self.body.op(inst).name();
        self.report(inst, format!("{role} of '{name}' must be {wanted}, but has type '{}'", self.show(ty)));
    }

    fn may_have_form(&mut self, ty: TypeId, form: Form) -> bool {
        use BuiltinType::{BridgeObject, IntLiteral, NativeObject, Other, Word};
        let types = self.types;
        match (form, types.kind(ty)) {
            (Trivial, _) => self.triviality(ty) != Some(false) || !self.is_strict(),
            (Integer | IntegerOrFunction, TypeKind::Builtin(BuiltinType::Integer(_) | Word | IntLiteral))
            | (Float, TypeKind::Builtin(BuiltinType::Float(_)))
            | (RawPointer, TypeKind::Builtin(BuiltinType::RawPointer))
            | (Function | IntegerOrFunction, TypeKind::SilFunction(_))
            | (Box, TypeKind::Box { .. })
            | (ReferenceOrMetatype, TypeKind::Metatype { .. })
            | (ExistentialMetatype, TypeKind::ExistentialMetatype { .. })
            | (Existential, TypeKind::Existential(_))
            | (Opened, TypeKind::Opened { .. })
            | (Class, TypeKind::DynamicSelf(_))
            | (Any, _) => true,
            (Metatype, TypeKind::Metatype { repr, .. }) => *repr != MetatypeRepr::Formal,
            (Storage(wanted), TypeKind::Reference { kind, .. }) => *kind == wanted,
            (Reference, _) if let Some(payload) = types.optional_payload(ty) => self.may_have_form(payload, form),
            // Swift's own tests declare an `Optional` of their own.
            (Reference, &TypeKind::Nominal { decl, .. }) if types.decl(decl).name == "Optional" => true,
            // A dump may mean a type of Apple's that only shares its name with one of our library.
            (Class | Reference | ReferenceOrMetatype | Existential, &TypeKind::Nominal { decl, .. }) => {
                (form != Existential && types.decl(decl).kind == DeclKind::Class)
                    || !(self.is_strict() || self.is_own(decl))
            }
            (Reference | ReferenceOrMetatype, TypeKind::Builtin(builtin)) => {
                matches!(builtin, NativeObject | BridgeObject | Other(_))
            }
            (Reference | ReferenceOrMetatype, kind) => !matches!(kind, TypeKind::Tuple(_)),
            _ => false,
        }
    }

    pub(super) fn expect_form(&mut self, inst: InstId, value: ValueId, wanted: &str, test: impl Fn(&TypeKind) -> bool) {
        let ty = self.body.ty(value);
        if !test(self.types.kind(ty.ty)) && self.is_declared(ty.ty) {
            let name = self.body.op(inst).name();
            self.report(inst, format!("'{name}' needs {wanted}, but has type '{}'", self.show(ty)));
        }
    }
}
