//! The instruction table.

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

pub(super) struct Row {
    name: &'static str,
    effects: Effects,
    pub(super) result: ResultRule,
    pub(super) operands: OperandRule,
}

macro_rules! instructions {
    ($($op:ident $name:literal $effects:ident $result:ident $operands:ident;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Op { $($op),* }

        const ROWS: &[Row] = &[$(
            Row { name: $name, effects: Effects::$effects, result: ResultRule::$result, operands: OperandRule::$operands }
        ),*];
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
    AllocStack "alloc_stack" ALLOCATES None Nothing;
    AllocVector "alloc_vector" ALLOCATES None Nothing;
    AllocPack "alloc_pack" ALLOCATES None Nothing;
    AllocPackMetadata "alloc_pack_metadata" ALLOCATES None Nothing;
    AllocRef "alloc_ref" ALLOCATES Owned Nothing;
    AllocRefDynamic "alloc_ref_dynamic" ALLOCATES Owned Nothing;
    AllocBox "alloc_box" ALLOCATES Owned Nothing;
    AllocExistentialBox "alloc_existential_box" ALLOCATES Owned Nothing;
    AllocGlobal "alloc_global" WRITES None Nothing;
    DeallocStack "dealloc_stack" WRITES None Nothing;
    DeallocPack "dealloc_pack" WRITES None Nothing;
    DeallocPackMetadata "dealloc_pack_metadata" WRITES None Nothing;
    DeallocStackRef "dealloc_stack_ref" WRITES None Nothing;
    DeallocRef "dealloc_ref" WRITES None First;
    DeallocPartialRef "dealloc_partial_ref" ANY None First;
    DeallocBox "dealloc_box" WRITES None First;
    DeallocExistentialBox "dealloc_existential_box" WRITES None First;

    // Debug information
    DebugValue "debug_value" MARKER None Nothing;
    DebugValueAddr "debug_value_addr" MARKER None Nothing;
    DebugStep "debug_step" MARKER None Nothing;
    SpecifyTest "specify_test" MARKER None Nothing;
    IncrementProfilerCounter "increment_profiler_counter" WRITES None Nothing;

    // Memory
    Load "load" READS Special Nothing;
    Store "store" WRITES None First;
    LoadBorrow "load_borrow" READS Guaranteed Nothing;
    StoreBorrow "store_borrow" WRITES None Nothing;
    BeginBorrow "begin_borrow" MARKER Guaranteed Nothing;
    EndBorrow "end_borrow" MARKER None Nothing;
    Borrowed "borrowed" PURE Guaranteed Nothing;
    EndLifetime "end_lifetime" MARKER None First;
    ExtendLifetime "extend_lifetime" MARKER None Nothing;
    Assign "assign" ANY None First;
    AssignByWrapper "assign_by_wrapper" ANY None First;
    AssignOrInit "assign_or_init" ANY None Special;
    MarkUninitialized "mark_uninitialized" MARKER Forwarded Forwarded;
    MarkFunctionEscape "mark_function_escape" MARKER None Nothing;
    CopyAddr "copy_addr" WRITES None Nothing;
    ExplicitCopyAddr "explicit_copy_addr" WRITES None Nothing;
    MarkUnresolvedMoveAddr "mark_unresolved_move_addr" WRITES None Nothing;
    DestroyAddr "destroy_addr" RELEASES None Nothing;
    TupleAddrConstructor "tuple_addr_constructor" WRITES None All;
    IndexAddr "index_addr" PURE None Nothing;
    TailAddr "tail_addr" PURE None Nothing;
    IndexRawPointer "index_raw_pointer" PURE None Nothing;
    BindMemory "bind_memory" WRITES None Nothing;
    RebindMemory "rebind_memory" WRITES None Nothing;
    BeginAccess "begin_access" MARKER None Nothing;
    EndAccess "end_access" MARKER None Nothing;
    BeginUnpairedAccess "begin_unpaired_access" WRITES None Nothing;
    EndUnpairedAccess "end_unpaired_access" WRITES None Nothing;
    ProjectBox "project_box" PURE None Nothing;
    VectorBaseAddr "vector_base_addr" PURE None Nothing;

    // Reference counting
    StrongRetain "strong_retain" RETAINS None Nothing;
    StrongRelease "strong_release" RELEASES None First;
    RetainValue "retain_value" RETAINS None Nothing;
    ReleaseValue "release_value" RELEASES None First;
    RetainValueAddr "retain_value_addr" RETAINS None Nothing;
    ReleaseValueAddr "release_value_addr" RELEASES None Nothing;
    UnmanagedRetainValue "unmanaged_retain_value" RETAINS None Nothing;
    UnmanagedReleaseValue "unmanaged_release_value" RELEASES None Nothing;
    AutoreleaseValue "autorelease_value" ANY None First;
    UnmanagedAutoreleaseValue "unmanaged_autorelease_value" ANY None Nothing;
    CopyValue "copy_value" RETAINS Owned Nothing;
    ExplicitCopyValue "explicit_copy_value" RETAINS Owned Nothing;
    MoveValue "move_value" MARKER Owned First;
    DestroyValue "destroy_value" RELEASES None First;
    DropDeinit "drop_deinit" MARKER Forwarded Forwarded;
    SetDeallocating "set_deallocating" WRITES None Nothing;
    BeginDeallocRef "begin_dealloc_ref" WRITES Owned First;
    EndInitLetRef "end_init_let_ref" MARKER Owned First;
    StrongRetainUnowned "strong_retain_unowned" WRITES None Nothing;
    UnownedRetain "unowned_retain" RETAINS None Nothing;
    UnownedRelease "unowned_release" RELEASES None First;
    StrongCopyUnownedValue "strong_copy_unowned_value" WRITES Owned Nothing;
    StrongCopyWeakValue "strong_copy_weak_value" WRITES Owned Nothing;
    StrongCopyUnmanagedValue "strong_copy_unmanaged_value" RETAINS Owned Nothing;
    UnownedCopyValue "unowned_copy_value" RETAINS Owned Nothing;
    WeakCopyValue "weak_copy_value" RETAINS Owned Nothing;
    LoadWeak "load_weak" WRITES Owned Nothing;
    StoreWeak "store_weak" WRITES None Nothing;
    LoadUnowned "load_unowned" WRITES Owned Nothing;
    StoreUnowned "store_unowned" WRITES None Nothing;
    FixLifetime "fix_lifetime" WRITES None Nothing;
    MarkDependence "mark_dependence" PURE Forwarded Special;
    MarkDependenceAddr "mark_dependence_addr" MARKER None Nothing;
    IsUnique "is_unique" WRITES None Nothing;
    BeginCowMutation "begin_cow_mutation" WRITES Owned First;
    EndCowMutation "end_cow_mutation" MARKER Owned First;
    EndCowMutationAddr "end_cow_mutation_addr" MARKER None Nothing;
    IsEscapingClosure "is_escaping_closure" WRITES None Nothing;
    DestroyNotEscapedClosure "destroy_not_escaped_closure" RELEASES None First;
    CopyBlock "copy_block" RETAINS Owned Nothing;
    CopyBlockWithoutEscaping "copy_block_without_escaping" ANY Owned Special;
    UncheckedOwnershipConversion "unchecked_ownership_conversion" MARKER Special Special;

    // Literals and references
    FunctionRef "function_ref" PURE None Nothing;
    DynamicFunctionRef "dynamic_function_ref" PURE None Nothing;
    PrevDynamicFunctionRef "prev_dynamic_function_ref" PURE None Nothing;
    GlobalAddr "global_addr" PURE None Nothing;
    GlobalValue "global_value" PURE None Nothing;
    IntegerLiteral "integer_literal" PURE None Nothing;
    FloatLiteral "float_literal" PURE None Nothing;
    StringLiteral "string_literal" PURE None Nothing;
    BaseAddrForOffset "base_addr_for_offset" PURE None Nothing;
    HasSymbol "has_symbol" PURE None Nothing;
    TypeValue "type_value" PURE None Nothing;

    // Dynamic dispatch
    ClassMethod "class_method" PURE None Nothing;
    ObjcMethod "objc_method" PURE None Nothing;
    SuperMethod "super_method" PURE None Nothing;
    ObjcSuperMethod "objc_super_method" PURE None Nothing;
    WitnessMethod "witness_method" PURE None Nothing;

    // Calls
    Apply "apply" ANY Special Special;
    BeginApply "begin_apply" ANY Special Special;
    AbortApply "abort_apply" ANY None Nothing;
    EndApply "end_apply" ANY Owned Nothing;
    PartialApply "partial_apply" ALLOCATES Owned Special;
    Builtin "builtin" ANY Owned Nothing;
    Thunk "thunk" PURE Owned First;

    // Metatypes
    Metatype "metatype" PURE None Nothing;
    ValueMetatype "value_metatype" READS None Nothing;
    ExistentialMetatype "existential_metatype" READS None Nothing;
    ObjcProtocol "objc_protocol" PURE Unowned Nothing;

    // Aggregates
    Tuple "tuple" PURE Forwarded Forwarded;
    TupleExtract "tuple_extract" PURE Guaranteed Nothing;
    TupleElementAddr "tuple_element_addr" PURE None Nothing;
    DestructureTuple "destructure_tuple" PURE Forwarded Forwarded;
    Struct "struct" PURE Forwarded Forwarded;
    StructExtract "struct_extract" PURE Guaranteed Nothing;
    StructElementAddr "struct_element_addr" PURE None Nothing;
    DestructureStruct "destructure_struct" PURE Forwarded Forwarded;
    Object "object" PURE Forwarded Forwarded;
    Vector "vector" PURE Forwarded Forwarded;
    RefElementAddr "ref_element_addr" PURE None Nothing;
    RefTailAddr "ref_tail_addr" PURE None Nothing;

    // Enums
    Enum "enum" PURE Forwarded Forwarded;
    UncheckedEnumData "unchecked_enum_data" PURE Forwarded Forwarded;
    InitEnumDataAddr "init_enum_data_addr" PURE None Nothing;
    InjectEnumAddr "inject_enum_addr" WRITES None Nothing;
    UncheckedTakeEnumDataAddr "unchecked_take_enum_data_addr" WRITES None Nothing;
    SelectEnum "select_enum" PURE None Nothing;
    SelectEnumAddr "select_enum_addr" READS None Nothing;
    SelectValue "select_value" PURE None Nothing;

    // Existentials
    InitExistentialAddr "init_existential_addr" WRITES None Nothing;
    InitExistentialValue "init_existential_value" ALLOCATES Owned First;
    DeinitExistentialAddr "deinit_existential_addr" WRITES None Nothing;
    DeinitExistentialValue "deinit_existential_value" WRITES None First;
    OpenExistentialAddr "open_existential_addr" READS None Nothing;
    OpenExistentialValue "open_existential_value" PURE Guaranteed Nothing;
    InitExistentialRef "init_existential_ref" PURE Forwarded Forwarded;
    OpenExistentialRef "open_existential_ref" PURE Forwarded Forwarded;
    InitExistentialMetatype "init_existential_metatype" PURE None Nothing;
    OpenExistentialMetatype "open_existential_metatype" PURE None Nothing;
    ProjectExistentialBox "project_existential_box" PURE None Nothing;
    OpenExistentialBox "open_existential_box" READS None Nothing;
    OpenExistentialBoxValue "open_existential_box_value" READS Guaranteed Nothing;

    // Blocks and key paths
    ProjectBlockStorage "project_block_storage" PURE None Nothing;
    InitBlockStorageHeader "init_block_storage_header" WRITES None Nothing;
    Keypath "keypath" ALLOCATES Owned All;

    // Packs
    PackLength "pack_length" PURE None Nothing;
    ScalarPackIndex "scalar_pack_index" PURE None Nothing;
    PackPackIndex "pack_pack_index" PURE None Nothing;
    DynamicPackIndex "dynamic_pack_index" PURE None Nothing;
    OpenPackElement "open_pack_element" PURE None Nothing;
    PackElementGet "pack_element_get" READS None Nothing;
    PackElementSet "pack_element_set" WRITES None Nothing;
    TuplePackElementAddr "tuple_pack_element_addr" PURE None Nothing;
    TuplePackExtract "tuple_pack_extract" PURE Guaranteed Nothing;

    // Conversions
    Upcast "upcast" PURE Forwarded Forwarded;
    AddressToPointer "address_to_pointer" PURE None Nothing;
    PointerToAddress "pointer_to_address" PURE None Nothing;
    UncheckedRefCast "unchecked_ref_cast" PURE Forwarded Forwarded;
    UncheckedRefCastAddr "unchecked_ref_cast_addr" WRITES None Nothing;
    UncheckedAddrCast "unchecked_addr_cast" PURE None Nothing;
    UncheckedTrivialBitCast "unchecked_trivial_bit_cast" PURE None Nothing;
    UncheckedBitwiseCast "unchecked_bitwise_cast" PURE Unowned Nothing;
    UncheckedValueCast "unchecked_value_cast" PURE Forwarded Forwarded;
    RefToRawPointer "ref_to_raw_pointer" PURE None Nothing;
    RawPointerToRef "raw_pointer_to_ref" PURE Unowned Nothing;
    RefToUnowned "ref_to_unowned" PURE Unowned Nothing;
    UnownedToRef "unowned_to_ref" PURE Unowned Nothing;
    RefToUnmanaged "ref_to_unmanaged" PURE None Nothing;
    UnmanagedToRef "unmanaged_to_ref" PURE Unowned Nothing;
    ConvertFunction "convert_function" PURE Forwarded Forwarded;
    ConvertEscapeToNoescape "convert_escape_to_noescape" PURE Owned Nothing;
    ThinFunctionToPointer "thin_function_to_pointer" PURE None Nothing;
    PointerToThinFunction "pointer_to_thin_function" PURE None Nothing;
    ThinToThickFunction "thin_to_thick_function" PURE None Nothing;
    ClassifyBridgeObject "classify_bridge_object" PURE None Nothing;
    ValueToBridgeObject "value_to_bridge_object" PURE None Nothing;
    RefToBridgeObject "ref_to_bridge_object" PURE Forwarded Forwarded;
    BridgeObjectToRef "bridge_object_to_ref" PURE Forwarded Forwarded;
    BridgeObjectToWord "bridge_object_to_word" PURE None Nothing;
    ThickToObjcMetatype "thick_to_objc_metatype" PURE None Nothing;
    ObjcToThickMetatype "objc_to_thick_metatype" PURE None Nothing;
    ObjcMetatypeToObject "objc_metatype_to_object" PURE None Nothing;
    ObjcExistentialMetatypeToObject "objc_existential_metatype_to_object" PURE None Nothing;
    UnconditionalCheckedCast "unconditional_checked_cast" TRAPS Forwarded Forwarded;
    UnconditionalCheckedCastAddr "unconditional_checked_cast_addr" ANY None Nothing;
    CondFail "cond_fail" TRAPS None Nothing;

    // Noncopyable values
    MarkUnresolvedNonCopyableValue "mark_unresolved_non_copyable_value" MARKER Forwarded Forwarded;
    MarkUnresolvedReferenceBinding "mark_unresolved_reference_binding" MARKER Forwarded Forwarded;
    CopyableToMoveonlywrapper "copyable_to_moveonlywrapper" PURE Forwarded Forwarded;
    MoveonlywrapperToCopyable "moveonlywrapper_to_copyable" PURE Forwarded Forwarded;
    CopyableToMoveonlywrapperAddr "copyable_to_moveonlywrapper_addr" PURE None Nothing;
    MoveonlywrapperToCopyableAddr "moveonlywrapper_to_copyable_addr" PURE None Nothing;
    MoveonlywrapperToCopyableBox "moveonlywrapper_to_copyable_box" PURE Forwarded Forwarded;
    IgnoredUse "ignored_use" MARKER None Nothing;

    // Concurrency
    GetAsyncContinuation "get_async_continuation" ANY None Nothing;
    GetAsyncContinuationAddr "get_async_continuation_addr" ANY None Nothing;
    HopToExecutor "hop_to_executor" ANY None Nothing;
    ExtractExecutor "extract_executor" PURE None Nothing;
    FunctionExtractIsolation "function_extract_isolation" PURE Guaranteed Nothing;
    MergeIsolationRegion "merge_isolation_region" MARKER None Nothing;

    // Differentiation
    DifferentiableFunction "differentiable_function" PURE Forwarded Forwarded;
    LinearFunction "linear_function" PURE Forwarded Forwarded;
    DifferentiableFunctionExtract "differentiable_function_extract" PURE Guaranteed Nothing;
    LinearFunctionExtract "linear_function_extract" PURE Guaranteed Nothing;
    DifferentiabilityWitnessFunction "differentiability_witness_function" PURE None Nothing;

    // Terminators
    Unreachable "unreachable" PURE None Nothing;
    Return "return" PURE None First;
    Throw "throw" PURE None First;
    ThrowAddr "throw_addr" PURE None Nothing;
    Yield "yield" ANY None Special;
    Unwind "unwind" PURE None Nothing;
    Br "br" PURE None Special;
    CondBr "cond_br" PURE None Nothing;
    SwitchValue "switch_value" PURE None Nothing;
    SwitchEnum "switch_enum" PURE None Forwarded;
    SwitchEnumAddr "switch_enum_addr" READS None Nothing;
    DynamicMethodBr "dynamic_method_br" PURE None Nothing;
    CheckedCastBr "checked_cast_br" PURE None Forwarded;
    CheckedCastAddrBr "checked_cast_addr_br" ANY None Nothing;
    TryApply "try_apply" ANY None Special;
    AwaitAsyncContinuation "await_async_continuation" ANY None Nothing;
}
