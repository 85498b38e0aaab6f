// The functions of the Builtin module, under Swift's names. None has a body: a call becomes the
// SIL instruction named in its comment, or else `builtin "name"`.

// MARK: Integers

%for N in Int1 Int8 Int16 Int32 Int64
%for op in and or xor
func ${op}_${N}(_: Builtin.${N}, _: Builtin.${N}) -> Builtin.${N}
%end
func cmp_eq_${N}(_: Builtin.${N}, _: Builtin.${N}) -> Builtin.Int1
func cmp_ne_${N}(_: Builtin.${N}, _: Builtin.${N}) -> Builtin.Int1
%end

%for N in Int8 Int16 Int32 Int64
%for op in add sub mul sdiv udiv srem urem shl ashr lshr
func ${op}_${N}(_: Builtin.${N}, _: Builtin.${N}) -> Builtin.${N}
%end
%for op in slt sle sgt sge ult ule ugt uge
func cmp_${op}_${N}(_: Builtin.${N}, _: Builtin.${N}) -> Builtin.Int1
%end
%for op in sadd ssub smul uadd usub umul
func ${op}_with_overflow_${N}(_: Builtin.${N}, _: Builtin.${N}, _: Builtin.Int1) -> (Builtin.${N}, Builtin.Int1)
%end
func int_ctlz_${N}(_: Builtin.${N}, _: Builtin.Int1) -> Builtin.${N}
func int_cttz_${N}(_: Builtin.${N}, _: Builtin.Int1) -> Builtin.${N}
func int_ctpop_${N}(_: Builtin.${N}) -> Builtin.${N}
func s_to_s_checked_trunc_IntLiteral_${N}(_: Builtin.IntLiteral) -> (Builtin.${N}, Builtin.Int1)
func s_to_u_checked_trunc_IntLiteral_${N}(_: Builtin.IntLiteral) -> (Builtin.${N}, Builtin.Int1)
%end

%for N in Int8 Int16 Int32
func trunc_Int64_${N}(_: Builtin.Int64) -> Builtin.${N}
func sext_${N}_Int64(_: Builtin.${N}) -> Builtin.Int64
func zext_${N}_Int64(_: Builtin.${N}) -> Builtin.Int64
%end
func zext_Int1_Int64(_: Builtin.Int1) -> Builtin.Int64
func assumeNonNegative_Int64(_: Builtin.Int64) -> Builtin.Int64
func int_umul_high_Int64(_: Builtin.Int64, _: Builtin.Int64) -> Builtin.Int64
func truncOrBitCast_Int64_Word(_: Builtin.Int64) -> Builtin.Word
func sextOrBitCast_Word_Int64(_: Builtin.Word) -> Builtin.Int64

// MARK: Floating point

%for F in floats
%for op in fadd fsub fmul fdiv int_copysign
func ${op}_${F.builtin}(_: Builtin.${F.builtin}, _: Builtin.${F.builtin}) -> Builtin.${F.builtin}
%end
%for op in fneg int_fabs int_sqrt int_floor int_ceil int_trunc int_rint
func ${op}_${F.builtin}(_: Builtin.${F.builtin}) -> Builtin.${F.builtin}
%end
%for op in oeq une olt ole ogt oge
func fcmp_${op}_${F.builtin}(_: Builtin.${F.builtin}, _: Builtin.${F.builtin}) -> Builtin.Int1
%end
func int_fma_${F.builtin}(
    _: Builtin.${F.builtin}, _: Builtin.${F.builtin}, _: Builtin.${F.builtin}
) -> Builtin.${F.builtin}
func sitofp_Int64_${F.builtin}(_: Builtin.Int64) -> Builtin.${F.builtin}
func uitofp_Int64_${F.builtin}(_: Builtin.Int64) -> Builtin.${F.builtin}
func fptosi_${F.builtin}_Int64(_: Builtin.${F.builtin}) -> Builtin.Int64
func fptoui_${F.builtin}_Int64(_: Builtin.${F.builtin}) -> Builtin.Int64
func bitcast_${F.builtin}_Int${F.bits}(_: Builtin.${F.builtin}) -> Builtin.Int${F.bits}
func bitcast_Int${F.bits}_${F.builtin}(_: Builtin.Int${F.bits}) -> Builtin.${F.builtin}
func itofp_with_overflow_IntLiteral_${F.builtin}(_: Builtin.IntLiteral) -> Builtin.${F.builtin}
func fptrunc_FPIEEE80_${F.builtin}(_: Builtin.FPIEEE80) -> Builtin.${F.builtin}
%end
func fpext_FPIEEE32_FPIEEE64(_: Builtin.FPIEEE32) -> Builtin.FPIEEE64
func fptrunc_FPIEEE64_FPIEEE32(_: Builtin.FPIEEE64) -> Builtin.FPIEEE32

// MARK: Traps

/// `cond_fail`. The message must be a string literal, which becomes the instruction's text.
func condfail_message(_: Builtin.Int1, _: StaticString)
/// `unreachable`
func unreachable() -> Never

// MARK: Memory

func sizeof<T>(_: T.Type) -> Builtin.Word
func strideof<T>(_: T.Type) -> Builtin.Word
func alignof<T>(_: T.Type) -> Builtin.Word
func ispod<T>(_: T.Type) -> Builtin.Int1
func allocRaw(_ size: Builtin.Word, _ alignment: Builtin.Word) -> Builtin.RawPointer
/// The size may be -1, for unknown.
func deallocRaw(_: Builtin.RawPointer, _ size: Builtin.Word, _ alignment: Builtin.Word)
func destroyArray<T>(_: T.Type, _: Builtin.RawPointer, _ count: Builtin.Word)
%for op in copyArray takeArrayNoAlias
func ${op}<T>(_: T.Type, _ target: Builtin.RawPointer, _ source: Builtin.RawPointer, _ count: Builtin.Word)
%end
func ptrtoint_Word(_: Builtin.RawPointer) -> Builtin.Word
func inttoptr_Word(_: Builtin.Word) -> Builtin.RawPointer
/// `pointer_to_address`, then a copying load
func load<T>(_: Builtin.RawPointer) -> T
/// `pointer_to_address`, then a taking load
func take<T>(_: Builtin.RawPointer) -> T
/// `pointer_to_address`, then an initializing store
func initialize<T>(_: __owned T, _: Builtin.RawPointer)
/// `pointer_to_address`, then an assigning store
func assign<T>(_: __owned T, _: Builtin.RawPointer)
/// `pointer_to_address`, then `destroy_addr`
func destroy<T>(_: T.Type, _: Builtin.RawPointer)
/// `pointer_to_address`, then `yield`: stands for the `yield` statement of a `_modify` accessor
func yieldAt<T>(_: Builtin.RawPointer, _: T.Type)
/// `address_to_pointer`
func addressof<T>(_: inout T) -> Builtin.RawPointer
/// `pointer_to_address`, `index_addr`, `address_to_pointer`
func gep_Word<T>(_: Builtin.RawPointer, _: Builtin.Word, _: T.Type) -> Builtin.RawPointer
/// `index_raw_pointer`
func gepRaw_Word(_: Builtin.RawPointer, _: Builtin.Word) -> Builtin.RawPointer
/// `unchecked_addr_cast` of the argument in memory, then a copying load
func reinterpretCast<T, U>(_: T) -> U

// MARK: Objects

/// `alloc_ref [tail_elems]`. No initializer runs: the caller stores the trivial fields.
func allocWithTailElems_1<C: AnyObject, E>(_: C.Type, _: Builtin.Word, _: E.Type) -> C
/// `ref_tail_addr`, then `address_to_pointer`
func projectTailElems<C: AnyObject, E>(_: C, _: E.Type) -> Builtin.RawPointer
/// `unchecked_ref_cast`, between class references and their optionals
func castReference<T, U>(_: T) -> U
/// `is_unique`, on a class reference or an optional one. False for nil.
func isUnique<T>(_: inout T) -> Builtin.Int1
/// `fix_lifetime`
func fixLifetime<T>(_: T)
