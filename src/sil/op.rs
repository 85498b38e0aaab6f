//! The instruction table, which drives the parser, the printer, the verifier and the passes.
//!
//! A row gives an instruction's name, its effects, the ownership of its results, which operands it consumes, how the
//! types of its results are found, and its syntax in the notation of `syntax.rs`.

/// What an instruction may do besides computing its results.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Effects(u8);

impl Effects {
    pub(crate) const PURE: Self = Self(0);
    pub(crate) const READS: Self = Self(1);
    /// Reads too.
    pub(crate) const WRITES: Self = Self(2 | 1);
    pub(crate) const TRAPS: Self = Self(4);
    /// Each run gives a result of its own.
    pub(crate) const ALLOCATES: Self = Self(8);
    pub(crate) const RETAINS: Self = Self(16);
    /// May run a `deinit`.
    pub(crate) const RELEASES: Self = Self(32);
    /// Does nothing at run time, but its place has a meaning.
    pub(crate) const MARKER: Self = Self(64);
    pub(crate) const ANY: Self = Self(63);

    pub(crate) fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

/// The ownership of an instruction's results, where their types are not trivial.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum ResultRule {
    None,
    Owned,
    Guaranteed,
    Unowned,
    /// That of its operands.
    Forwarded,
    /// Depends on flags or conventions.
    Special,
}

/// Which operands an instruction consumes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum OperandRule {
    Nothing,
    First,
    All,
    /// Those that are owned.
    Forwarded,
    /// Depends on flags or conventions.
    Special,
}

/// Where the types of an instruction's results come from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum TypeRule {
    /// It has no results.
    Nothing,
    /// The text has the type.
    Stated,
    /// That of the first operand.
    Same,
    /// What the first operand is the address of.
    Loaded,
    Boolean,
    Word,
    PackIndex,
    /// By a rule of its own, in `infer.rs`.
    Derived,
}

pub(super) struct Row {
    name: &'static str,
    effects: Effects,
    pub(super) result: ResultRule,
    pub(super) operands: OperandRule,
    pub(super) types: TypeRule,
    pub(super) syntax: &'static str,
}

macro_rules! instructions {
    ($($op:ident $name:literal $effects:ident $result:ident $operands:ident $types:ident $syntax:literal;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Op { $($op),* }

        impl Op {
            pub(super) const ALL: &[Self] = &[$(Self::$op),*];

            pub(super) fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$op),)* _ => None }
            }
        }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            effects: Effects::$effects,
            result: ResultRule::$result,
            operands: OperandRule::$operands,
            types: TypeRule::$types,
            syntax: $syntax,
        }),*];
    };
}

impl Op {
    pub(super) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    pub(crate) fn name(self) -> &'static str {
        self.row().name
    }

    /// The most that any such instruction does. `Body::effects` is exact about builtins and stores.
    pub(crate) fn effects(self) -> Effects {
        self.row().effects
    }

    pub(crate) fn is_terminator(self) -> bool {
        self as usize >= Self::Unreachable as usize
    }
}

instructions! {
    // Allocation
    AllocStack "alloc_stack" ALLOCATES None Nothing Stated "<flags>$*R<variable>";
    AllocVector "alloc_vector" ALLOCATES None Nothing Stated "$*R, %t";
    AllocPack "alloc_pack" ALLOCATES None Nothing Stated "<flags>$*R";
    AllocPackMetadata "alloc_pack_metadata" ALLOCATES None Nothing Stated "<flags>$*R";
    AllocRef "alloc_ref" ALLOCATES Owned Nothing Stated "<flags>(*[tail_elems $T * %t] *)$R";
    AllocRefDynamic "alloc_ref_dynamic" ALLOCATES Owned Nothing Stated "<flags>(*[tail_elems $T * %t] *)%t, $R";
    AllocBox "alloc_box" ALLOCATES Owned Nothing Stated "<flags>$R<variable>";
    AllocExistentialBox "alloc_existential_box" ALLOCATES Owned Nothing Stated "$R, $F";
    AllocGlobal "alloc_global" WRITES None Nothing Nothing "<global>";
    DeallocStack "dealloc_stack" WRITES None Nothing Nothing "<flags>%t";
    DeallocPack "dealloc_pack" WRITES None Nothing Nothing "<flags>%t";
    DeallocPackMetadata "dealloc_pack_metadata" WRITES None Nothing Nothing "<flags>%t";
    DeallocStackRef "dealloc_stack_ref" WRITES None Nothing Nothing "<flags>%t";
    DeallocRef "dealloc_ref" WRITES None First Nothing "<flags>%t";
    DeallocPartialRef "dealloc_partial_ref" ANY None First Nothing "%t, %t";
    DeallocBox "dealloc_box" WRITES None First Nothing "<flags>%t";
    DeallocExistentialBox "dealloc_existential_box" WRITES None First Nothing "%t, $F";
    AllocValueBuffer "alloc_value_buffer" WRITES None Nothing Stated "$*R in %t";
    ProjectValueBuffer "project_value_buffer" READS None Nothing Stated "$*R in %t";
    DeallocValueBuffer "dealloc_value_buffer" WRITES None Nothing Nothing "$T in %t";

    // Debug information
    DebugValue "debug_value" MARKER None Nothing Nothing "<flags>%t<variable>";
    DebugValueAddr "debug_value_addr" MARKER None Nothing Nothing "<flags>%t<variable>";
    DebugStep "debug_step" MARKER None Nothing Nothing "";
    SpecifyTest "specify_test" MARKER None Nothing Nothing "<string>";
    TestSpecification "test_specification" MARKER None Nothing Nothing "<string>";
    IncrementProfilerCounter "increment_profiler_counter" WRITES None Nothing Nothing
        "<int>, <string>, num_counters <int>, hash <int>";

    // Memory
    Load "load" READS Special Nothing Loaded "<flags>%t";
    Store "store" WRITES None First Nothing "%v to <flags>%t";
    LoadBorrow "load_borrow" READS Guaranteed Nothing Loaded "<flags>%t";
    StoreBorrow "store_borrow" WRITES None Nothing Derived "%v to %t";
    BeginBorrow "begin_borrow" MARKER Guaranteed Nothing Same "<flags>%t";
    EndBorrow "end_borrow" MARKER None Nothing Nothing "<flags>%t";
    Borrowed "borrowed" PURE Guaranteed Nothing Same "%t from (%t..)";
    EndLifetime "end_lifetime" MARKER None First Nothing "<flags>%t";
    ExtendLifetime "extend_lifetime" MARKER None Nothing Nothing "<flags>%t";
    Assign "assign" ANY None First Nothing "%v to <flags>%t";
    AssignByWrapper "assign_by_wrapper" ANY None First Nothing "(?origin <word>, ?)%t to <flags>%t, init %t, set %t";
    AssignOrInit "assign_or_init" ANY None Special Nothing "<flags><field>, <word> %t, value %t, init %t, set %t";
    MarkUninitialized "mark_uninitialized" MARKER Forwarded Forwarded Same "<flags>%t";
    MarkFunctionEscape "mark_function_escape" MARKER None Nothing Nothing "%t..";
    CopyAddr "copy_addr" WRITES None Nothing Nothing "<take>%v to <flags>%t";
    ExplicitCopyAddr "explicit_copy_addr" WRITES None Nothing Nothing "<take>%v to <flags>%t";
    MarkUnresolvedMoveAddr "mark_unresolved_move_addr" WRITES None Nothing Nothing "%v to <flags>%t";
    DestroyAddr "destroy_addr" RELEASES None Nothing Nothing "<flags>%t";
    TupleAddrConstructor "tuple_addr_constructor" WRITES None All Nothing "<flags>%t with (%t..)";
    IndexAddr "index_addr" PURE None Nothing Same "<flags>%t, %t";
    TailAddr "tail_addr" PURE None Nothing Stated "%t, %t, $*R";
    IndexRawPointer "index_raw_pointer" PURE None Nothing Same "<flags>%t, %t";
    BindMemory "bind_memory" WRITES None Nothing Word "%t, %t to $T";
    RebindMemory "rebind_memory" WRITES None Nothing Word "%t to %t";
    BeginAccess "begin_access" MARKER None Nothing Same "<flags>%t";
    EndAccess "end_access" MARKER None Nothing Nothing "<flags>%t";
    BeginUnpairedAccess "begin_unpaired_access" WRITES None Nothing Nothing "<flags>%t, %t";
    EndUnpairedAccess "end_unpaired_access" WRITES None Nothing Nothing "<flags>%t";
    ProjectBox "project_box" PURE None Nothing Derived "%t, <int>";
    VectorBaseAddr "vector_base_addr" PURE None Nothing Derived "<flags>%t";
    MakeBorrow "make_borrow" MARKER None Nothing Derived "<flags>%t";
    MakeAddrBorrow "make_addr_borrow" MARKER None Nothing Derived "<flags>%t";
    InitBorrowAddr "init_borrow_addr" WRITES None Nothing Nothing "%t with %t";
    DereferenceBorrow "dereference_borrow" READS Guaranteed Nothing Derived "<flags>%t";
    DereferenceAddrBorrow "dereference_addr_borrow" READS None Nothing Derived "<flags>%t";
    DereferenceBorrowAddr "dereference_borrow_addr" READS None Nothing Derived "<flags>%t";

    // Reference counting
    StrongRetain "strong_retain" RETAINS None Nothing Nothing "<flags>%t";
    StrongRelease "strong_release" RELEASES None First Nothing "<flags>%t";
    RetainValue "retain_value" RETAINS None Nothing Nothing "<flags>%t";
    ReleaseValue "release_value" RELEASES None First Nothing "<flags>%t";
    RetainValueAddr "retain_value_addr" RETAINS None Nothing Nothing "<flags>%t";
    ReleaseValueAddr "release_value_addr" RELEASES None Nothing Nothing "<flags>%t";
    UnmanagedRetainValue "unmanaged_retain_value" RETAINS None Nothing Nothing "<flags>%t";
    UnmanagedReleaseValue "unmanaged_release_value" RELEASES None Nothing Nothing "<flags>%t";
    AutoreleaseValue "autorelease_value" ANY None First Nothing "<flags>%t";
    UnmanagedAutoreleaseValue "unmanaged_autorelease_value" ANY None Nothing Nothing "<flags>%t";
    CopyValue "copy_value" RETAINS Owned Nothing Same "<flags>%t";
    ExplicitCopyValue "explicit_copy_value" RETAINS Owned Nothing Same "<flags>%t";
    MoveValue "move_value" MARKER Owned First Same "<flags>%t";
    DestroyValue "destroy_value" RELEASES None First Nothing "<flags>%t";
    DropDeinit "drop_deinit" MARKER Forwarded Forwarded Same "<flags>%t";
    SetDeallocating "set_deallocating" WRITES None Nothing Nothing "<flags>%t";
    BeginDeallocRef "begin_dealloc_ref" WRITES Owned First Same "%t of %t";
    EndInitLetRef "end_init_let_ref" MARKER Owned First Same "<flags>%t";
    StrongRetainUnowned "strong_retain_unowned" WRITES None Nothing Nothing "<flags>%t";
    UnownedRetain "unowned_retain" RETAINS None Nothing Nothing "<flags>%t";
    UnownedRelease "unowned_release" RELEASES None First Nothing "<flags>%t";
    StrongCopyUnownedValue "strong_copy_unowned_value" WRITES Owned Nothing Derived "<flags>%t";
    StrongCopyWeakValue "strong_copy_weak_value" WRITES Owned Nothing Derived "<flags>%t";
    StrongCopyUnmanagedValue "strong_copy_unmanaged_value" RETAINS Owned Nothing Derived "<flags>%t";
    UnownedCopyValue "unowned_copy_value" RETAINS Owned Nothing Derived "<flags>%t";
    WeakCopyValue "weak_copy_value" RETAINS Owned Nothing Derived "<flags>%t";
    LoadWeak "load_weak" WRITES Owned Nothing Derived "<flags>%t";
    StoreWeak "store_weak" WRITES None Nothing Nothing "%v to <flags>%t";
    LoadUnowned "load_unowned" WRITES Owned Nothing Derived "<flags>%t";
    StoreUnowned "store_unowned" WRITES None Nothing Nothing "%v to <flags>%t";
    FixLifetime "fix_lifetime" WRITES None Nothing Nothing "<flags>%t";
    MarkDependence "mark_dependence" PURE Forwarded Special Same "<flags>%t on %t";
    MarkDependenceAddr "mark_dependence_addr" MARKER None Nothing Nothing "<flags>%t on %t";
    IsUnique "is_unique" WRITES None Nothing Boolean "<flags>%t";
    BeginCowMutation "begin_cow_mutation" WRITES Owned First Derived "<flags>%t";
    EndCowMutation "end_cow_mutation" MARKER Owned First Same "<flags>%t";
    EndCowMutationAddr "end_cow_mutation_addr" MARKER None Nothing Nothing "<flags>%t";
    IsEscapingClosure "is_escaping_closure" WRITES None Nothing Boolean "<flags>%t";
    DestroyNotEscapedClosure "destroy_not_escaped_closure" RELEASES None First Boolean "<flags>%t";
    CopyBlock "copy_block" RETAINS Owned Nothing Same "<flags>%t";
    CopyBlockWithoutEscaping "copy_block_without_escaping" ANY Owned Special Same "%t withoutEscaping %t";
    UncheckedOwnershipConversion "unchecked_ownership_conversion" MARKER Special Nothing Same
        "%t, <ownership> to <ownership>";
    UncheckedOwnership "unchecked_ownership" MARKER Forwarded Forwarded Same "<flags>%t";

    // Literals and references
    FunctionRef "function_ref" PURE None Nothing Stated "<function> : $R";
    DynamicFunctionRef "dynamic_function_ref" PURE None Nothing Stated "<function> : $R";
    PrevDynamicFunctionRef "prev_dynamic_function_ref" PURE None Nothing Stated "<function> : $R";
    GlobalAddr "global_addr" PURE None Nothing Stated "<global> : $R(? depends_on %v?)";
    GlobalValue "global_value" PURE None Nothing Stated "<flags><global> : $R";
    IntegerLiteral "integer_literal" PURE None Nothing Stated "$R, <integer>";
    FloatLiteral "float_literal" PURE None Nothing Stated "$R, <float>";
    StringLiteral "string_literal" PURE None Nothing Derived "<word> <string>";
    BaseAddrForOffset "base_addr_for_offset" PURE None Nothing Stated "$R";
    HasSymbol "has_symbol" PURE None Nothing Boolean "<field>";
    TypeValue "type_value" PURE None Nothing Stated "$R for <formal>";

    // Dynamic dispatch
    ClassMethod "class_method" PURE None Nothing Stated "%t, <method>, $R";
    ObjcMethod "objc_method" PURE None Nothing Stated "%t, <method>, $R";
    SuperMethod "super_method" PURE None Nothing Stated "%t, <method>, $R";
    ObjcSuperMethod "objc_super_method" PURE None Nothing Stated "%t, <method>, $R";
    WitnessMethod "witness_method" PURE None Nothing Stated "$F, <method>(?, %f?) : $R";

    // Calls
    Apply "apply" ANY Special Special Derived "<flags>%v<subs>(%v..) : $C";
    BeginApply "begin_apply" ANY Special Special Derived "<flags>%v<subs>(%v..) : $C";
    AbortApply "abort_apply" ANY None Nothing Nothing "%v";
    EndApply "end_apply" ANY Owned Nothing Stated "%v(? as $R?)";
    PartialApply "partial_apply" ALLOCATES Owned Special Derived "<flags>%v<subs>(%v..) : $C";
    Builtin "builtin" ANY Owned Nothing Stated "<string><subs>(%t..) : $R";
    Thunk "thunk" PURE Owned First Derived "<flags>%v<subs>(%v..) : $C";

    // Metatypes
    Metatype "metatype" PURE None Nothing Stated "$R";
    ValueMetatype "value_metatype" READS None Nothing Stated "$R, %t";
    ExistentialMetatype "existential_metatype" READS None Nothing Stated "$R, %t";
    ObjcProtocol "objc_protocol" PURE Unowned Nothing Stated "<field> : $R";

    // Aggregates
    Tuple "tuple" PURE Forwarded Forwarded Derived "<tuple>";
    TupleExtract "tuple_extract" PURE Guaranteed Nothing Derived "%t, <int>";
    TupleElementAddr "tuple_element_addr" PURE None Nothing Derived "%t, <int>";
    DestructureTuple "destructure_tuple" PURE Forwarded Forwarded Derived "<flags>%t";
    Struct "struct" PURE Forwarded Forwarded Stated "$R (%t..)";
    StructExtract "struct_extract" PURE Guaranteed Nothing Derived "<flags>%t, <field>";
    StructElementAddr "struct_element_addr" PURE None Nothing Derived "<flags>%t, <field>";
    DestructureStruct "destructure_struct" PURE Forwarded Forwarded Derived "<flags>%t";
    Object "object" PURE Forwarded Forwarded Stated "$R (<object>)";
    Vector "vector" PURE Forwarded Forwarded Derived "(%t..)";
    RefElementAddr "ref_element_addr" PURE None Nothing Derived "<flags>%t, <field>";
    RefTailAddr "ref_tail_addr" PURE None Nothing Stated "<flags>%t, $*R";

    // Enums
    Enum "enum" PURE Forwarded Forwarded Stated "$R, <case>(?, %t?)";
    UncheckedEnumData "unchecked_enum_data" PURE Forwarded Forwarded Derived "%t, <case>";
    InitEnumDataAddr "init_enum_data_addr" PURE None Nothing Derived "%t, <case>";
    InjectEnumAddr "inject_enum_addr" WRITES None Nothing Nothing "%t, <case>";
    UncheckedTakeEnumDataAddr "unchecked_take_enum_data_addr" WRITES None Nothing Derived "%t, <case>";
    UncheckedInplaceEnumDataAddr "unchecked_inplace_enum_data_addr" READS None Nothing Derived "%t, <case>";
    UncheckedBorrowEnumDataAddr "unchecked_borrow_enum_data_addr" WRITES None Nothing Derived "%t, <case> in %t";
    SelectEnum "select_enum" PURE None Nothing Stated "%t(*, case <case>: %v*)(?, default %v?) : $R";
    SelectEnumAddr "select_enum_addr" READS None Nothing Stated "%t(*, case <case>: %v*)(?, default %v?) : $R";
    SelectValue "select_value" PURE None Nothing Stated "%t(*, case %v: %v*)(?, default %v?) : $R";

    // Existentials
    InitExistentialAddr "init_existential_addr" WRITES None Nothing Derived "%t, $F";
    InitExistentialValue "init_existential_value" ALLOCATES Owned First Stated "%t, $F, $R";
    DeinitExistentialAddr "deinit_existential_addr" WRITES None Nothing Nothing "<flags>%t";
    DeinitExistentialValue "deinit_existential_value" WRITES None First Nothing "<flags>%t";
    OpenExistentialAddr "open_existential_addr" READS None Nothing Stated "<word> %t to $R";
    OpenExistentialValue "open_existential_value" PURE Guaranteed Nothing Stated "<flags>%t to $R";
    InitExistentialRef "init_existential_ref" PURE Forwarded Forwarded Stated "%f : $F, $R";
    OpenExistentialRef "open_existential_ref" PURE Forwarded Forwarded Stated "<flags>%t to $R";
    InitExistentialMetatype "init_existential_metatype" PURE None Nothing Stated "%t, $R";
    OpenExistentialMetatype "open_existential_metatype" PURE None Nothing Stated "<flags>%t to $R";
    ProjectExistentialBox "project_existential_box" PURE None Nothing Stated "$*R in %t";
    OpenExistentialBox "open_existential_box" READS None Nothing Stated "<flags>%t to $R";
    OpenExistentialBoxValue "open_existential_box_value" READS Guaranteed Nothing Stated "<flags>%t to $R";

    // Blocks and key paths
    ProjectBlockStorage "project_block_storage" PURE None Nothing Derived "<flags>%t";
    InitBlockStorageHeader "init_block_storage_header" WRITES None Nothing Stated "%t, invoke %v<subs> : $C, type $R";
    Keypath "keypath" ALLOCATES Owned All Stated "$R, <keypath>";

    // Packs
    PackLength "pack_length" PURE None Nothing Word "$F";
    ScalarPackIndex "scalar_pack_index" PURE None Nothing PackIndex "<int> of $F";
    PackPackIndex "pack_pack_index" PURE None Nothing PackIndex "<int>, %v of $F";
    DynamicPackIndex "dynamic_pack_index" PURE None Nothing PackIndex "%v of $F";
    OpenPackElement "open_pack_element" PURE None Nothing Derived
        "%v of <signature> at <subs>, shape $F(?, uuid <string>?)(?, id <int>?)";
    PackElementGet "pack_element_get" READS None Nothing Stated "%v of %t as $R";
    PackElementSet "pack_element_set" WRITES None Nothing Nothing "%t into %v of %t";
    TuplePackElementAddr "tuple_pack_element_addr" PURE None Nothing Stated "%v of %t as $R";
    TuplePackExtract "tuple_pack_extract" PURE Guaranteed Nothing Stated "%v of %t as $R";

    // Conversions
    Upcast "upcast" PURE Forwarded Forwarded Stated "<flags>%t to $R";
    AddressToPointer "address_to_pointer" PURE None Nothing Stated "<flags>%t to $R";
    PointerToAddress "pointer_to_address" PURE None Nothing Stated "%t to <flags>$R";
    UncheckedRefCast "unchecked_ref_cast" PURE Forwarded Forwarded Stated "<flags>%t to $R";
    UncheckedRefCastAddr "unchecked_ref_cast_addr" WRITES None Nothing Nothing
        "<flags><formal> in %t to <formal> in %t";
    UncheckedAddrCast "unchecked_addr_cast" PURE None Nothing Stated "<flags>%t to $R";
    UncheckedTrivialBitCast "unchecked_trivial_bit_cast" PURE None Nothing Stated "<flags>%t to $R";
    UncheckedBitwiseCast "unchecked_bitwise_cast" PURE Unowned Nothing Stated "<flags>%t to $R";
    UncheckedValueCast "unchecked_value_cast" PURE Forwarded Forwarded Stated "<flags>%t to $R";
    RefToRawPointer "ref_to_raw_pointer" PURE None Nothing Stated "<flags>%t to $R";
    RawPointerToRef "raw_pointer_to_ref" PURE Unowned Nothing Stated "<flags>%t to $R";
    RefToUnowned "ref_to_unowned" PURE Unowned Nothing Stated "<flags>%t to $R";
    UnownedToRef "unowned_to_ref" PURE Unowned Nothing Stated "<flags>%t to $R";
    RefToUnmanaged "ref_to_unmanaged" PURE None Nothing Stated "<flags>%t to $R";
    UnmanagedToRef "unmanaged_to_ref" PURE Unowned Nothing Stated "<flags>%t to $R";
    ConvertFunction "convert_function" PURE Forwarded Forwarded Stated "%t to <flags>$R";
    ConvertEscapeToNoescape "convert_escape_to_noescape" PURE Owned Nothing Stated "<flags>%t to $R";
    ThinFunctionToPointer "thin_function_to_pointer" PURE None Nothing Stated "<flags>%t to $R";
    PointerToThinFunction "pointer_to_thin_function" PURE None Nothing Stated "<flags>%t to $R";
    ThinToThickFunction "thin_to_thick_function" PURE None Nothing Stated "<flags>%t to $R";
    ClassifyBridgeObject "classify_bridge_object" PURE None Nothing Derived "<flags>%t";
    ValueToBridgeObject "value_to_bridge_object" PURE None Nothing Derived "<flags>%t";
    RefToBridgeObject "ref_to_bridge_object" PURE Forwarded Forwarded Derived "%t, %t";
    BridgeObjectToRef "bridge_object_to_ref" PURE Forwarded Forwarded Stated "<flags>%t to $R";
    BridgeObjectToWord "bridge_object_to_word" PURE None Nothing Stated "<flags>%t to $R";
    ThickToObjcMetatype "thick_to_objc_metatype" PURE None Nothing Stated "<flags>%t to $R";
    ObjcToThickMetatype "objc_to_thick_metatype" PURE None Nothing Stated "<flags>%t to $R";
    ObjcMetatypeToObject "objc_metatype_to_object" PURE None Nothing Stated "<flags>%t to $R";
    ObjcExistentialMetatypeToObject "objc_existential_metatype_to_object" PURE None Nothing Stated "<flags>%t to $R";
    UnconditionalCheckedCast "unconditional_checked_cast" TRAPS Forwarded Forwarded Derived "<flags>%t to <formal>";
    UnconditionalCheckedCastAddr "unconditional_checked_cast_addr" ANY None Nothing Nothing
        "<flags><formal> in %t to <formal> in %t";
    UnconditionalCheckedCastValue "unconditional_checked_cast_value" TRAPS Owned First Derived "<source>%t to <formal>";
    CondFail "cond_fail" TRAPS None Nothing Nothing "%t(?, <string>?)";

    // Noncopyable values
    MarkUnresolvedNonCopyableValue "mark_unresolved_non_copyable_value" MARKER Forwarded Forwarded Same "<flags>%t";
    MarkMustCheck "mark_must_check" MARKER Forwarded Forwarded Same "<flags>%t";
    MarkUnresolvedReferenceBinding "mark_unresolved_reference_binding" MARKER Forwarded Forwarded Same "<flags>%t";
    CopyableToMoveonlywrapper "copyable_to_moveonlywrapper" PURE Forwarded Forwarded Derived "<flags>%t";
    MoveonlywrapperToCopyable "moveonlywrapper_to_copyable" PURE Forwarded Forwarded Derived "<flags>%t";
    CopyableToMoveonlywrapperAddr "copyable_to_moveonlywrapper_addr" PURE None Nothing Derived "<flags>%t";
    MoveonlywrapperToCopyableAddr "moveonlywrapper_to_copyable_addr" PURE None Nothing Derived "<flags>%t";
    MoveonlywrapperToCopyableBox "moveonlywrapper_to_copyable_box" PURE Forwarded Forwarded Derived "<flags>%t";
    IgnoredUse "ignored_use" MARKER None Nothing Nothing "<flags>%t";

    // Concurrency
    GetAsyncContinuation "get_async_continuation" ANY None Nothing Derived "<flags><formal>";
    GetAsyncContinuationAddr "get_async_continuation_addr" ANY None Nothing Derived "<flags><formal>, %t";
    HopToExecutor "hop_to_executor" ANY None Nothing Nothing "<flags>%t";
    ExtractExecutor "extract_executor" PURE None Nothing Derived "<flags>%t";
    FunctionExtractIsolation "function_extract_isolation" PURE Guaranteed Nothing Derived "<flags>%t";
    MergeIsolationRegion "merge_isolation_region" MARKER None Nothing Nothing "%t..";
    ImplicitactorToOpaqueisolationCast "implicitactor_to_opaqueisolation_cast" PURE Guaranteed Nothing Derived
        "<flags>%t";

    // Differentiation
    DifferentiableFunction "differentiable_function" PURE Forwarded Forwarded Derived
        "<parameters> <results> %t(? with_derivative {%t, %t}?)";
    LinearFunction "linear_function" PURE Forwarded Forwarded Derived "<parameters> %t(? with_transpose %t?)";
    DifferentiableFunctionExtract "differentiable_function_extract" PURE Guaranteed Nothing Derived
        "<flags>%t<explicit>";
    LinearFunctionExtract "linear_function_extract" PURE Guaranteed Nothing Derived "<flags>%t";
    DifferentiabilityWitnessFunction "differentiability_witness_function" PURE None Nothing Derived
        "<flags><parameters> <results> (?<signature> ?)<original><explicit>";

    // Terminators
    Unreachable "unreachable" PURE None Nothing Nothing "";
    Return "return" PURE None First Nothing "<flags>%t";
    ReturnBorrow "return_borrow" PURE None Nothing Nothing "%t from_scopes (%t..)";
    Throw "throw" PURE None First Nothing "<flags>%t";
    ThrowAddr "throw_addr" PURE None Nothing Nothing "";
    Yield "yield" ANY None Special Nothing "<yielded>, resume <block>, unwind <block>";
    Unwind "unwind" PURE None Nothing Nothing "";
    Br "br" PURE None Special Nothing "<block><arguments>";
    CondBr "cond_br" PURE None Nothing Nothing "%v, <block><arguments>, <block><arguments><counts>";
    SwitchValue "switch_value" PURE None Nothing Nothing "%t(*, case %v: <block>*)(?, default <block>?)";
    SwitchEnum "switch_enum" PURE None Forwarded Nothing
        "%t(*, case <case>: <block><counts>*)(?, default <block><counts>?)";
    SwitchEnumAddr "switch_enum_addr" READS None Nothing Nothing
        "%t(*, case <case>: <block><counts>*)(?, default <block><counts>?)";
    DynamicMethodBr "dynamic_method_br" PURE None Nothing Nothing "%t, <selector>, <block>, <block>";
    CheckedCastBr "checked_cast_br" PURE None Forwarded Nothing
        "<flags><source>%t to <formal>, <block>, <block><counts>";
    CheckedCastValueBr "checked_cast_value_br" PURE None First Nothing
        "<flags><source>%t to <formal>, <block>, <block><counts>";
    CheckedCastAddrBr "checked_cast_addr_br" ANY None Nothing Nothing
        "<flags><word> <formal> in %t to <formal> in %t, <block>, <block><counts>";
    TryApply "try_apply" ANY None Special Nothing "<flags>%v<subs>(%v..) : $C, normal <block>, error <block><counts>";
    AwaitAsyncContinuation "await_async_continuation" ANY None Nothing Nothing "%t, resume <block>(?, error <block>?)";
}
