//! The operations of the `builtin` instruction. A name is an operation, then types: `sext_Int8_Int64`.

use super::{Body, Effects, InstId, Op};
use crate::base::Symbol;
use crate::types::BuiltinType;

macro_rules! builtins {
    ($($effects:ident { $($op:ident $name:literal)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Builtin { $($($op,)*)* }

        impl Builtin {
            fn from_stem(stem: &str) -> Option<Self> {
                match stem { $($($name => Some(Self::$op),)*)* _ => None }
            }

            /// The name without its types.
            pub(crate) fn stem(self) -> &'static str {
                match self { $($(Self::$op => $name,)*)* }
            }

            pub(crate) fn effects(self) -> Effects {
                match self { $($(Self::$op)|* => Effects::$effects,)* }
            }
        }
    };
}

builtins! {
    PURE {
        Add "add" Sub "sub" Mul "mul" And "and" Or "or" Xor "xor" Shl "shl" AShr "ashr" LShr "lshr"
        CmpEq "cmp_eq" CmpNe "cmp_ne" CmpSlt "cmp_slt" CmpSle "cmp_sle" CmpSgt "cmp_sgt" CmpSge "cmp_sge"
        CmpUlt "cmp_ult" CmpUle "cmp_ule" CmpUgt "cmp_ugt" CmpUge "cmp_uge"
        SAddOverflow "sadd_with_overflow" SSubOverflow "ssub_with_overflow" SMulOverflow "smul_with_overflow"
        UAddOverflow "uadd_with_overflow" USubOverflow "usub_with_overflow" UMulOverflow "umul_with_overflow"
        Ctlz "int_ctlz" Cttz "int_cttz" Ctpop "int_ctpop" Bswap "int_bswap" Expect "int_expect"
        UMulHigh "int_umul_high" SMulHigh "int_smul_high" AssumeNonNegative "assumeNonNegative"
        Trunc "trunc" ZExt "zext" SExt "sext" Bitcast "bitcast" PtrToInt "ptrtoint" IntToPtr "inttoptr"
        TruncOrBitCast "truncOrBitCast" ZExtOrBitCast "zextOrBitCast" SExtOrBitCast "sextOrBitCast"
        SToSCheckedTrunc "s_to_s_checked_trunc" SToUCheckedTrunc "s_to_u_checked_trunc"
        UToSCheckedTrunc "u_to_s_checked_trunc" UToUCheckedTrunc "u_to_u_checked_trunc"
        FAdd "fadd" FSub "fsub" FMul "fmul" FDiv "fdiv" FRem "frem" FNeg "fneg" Fma "int_fma" FAbs "int_fabs"
        Sqrt "int_sqrt" CopySign "int_copysign" Floor "int_floor" Ceil "int_ceil" FTrunc "int_trunc" Rint "int_rint"
        Round "int_round" FMulAdd "int_fmuladd"
        FCmpOeq "fcmp_oeq" FCmpOne "fcmp_one" FCmpOlt "fcmp_olt" FCmpOle "fcmp_ole" FCmpOgt "fcmp_ogt"
        FCmpOge "fcmp_oge" FCmpOrd "fcmp_ord" FCmpUeq "fcmp_ueq" FCmpUne "fcmp_une" FCmpUlt "fcmp_ult"
        FCmpUle "fcmp_ule" FCmpUgt "fcmp_ugt" FCmpUge "fcmp_uge" FCmpUno "fcmp_uno"
        SIToFP "sitofp" UIToFP "uitofp" FPToSI "fptosi" FPToUI "fptoui" FPExt "fpext" FPTrunc "fptrunc"
        IntLiteralToFP "itofp_with_overflow" Select "select"
        ExtractElement "extractelement" InsertElement "insertelement" ZeroInitializer "zeroInitializer"
        SizeOf "sizeof" StrideOf "strideof" AlignOf "alignof" IsPod "ispod" IsSameMetatype "is_same_metatype"
    }
    // Undefined for a zero divisor, so never moved above the check for one.
    TRAPS { SDiv "sdiv" UDiv "udiv" SRem "srem" URem "urem" Trap "int_trap" CondFailMessage "condfail_message" }
    WRITES { AllocRaw "allocRaw" DeallocRaw "deallocRaw" }
    ANY {
        Once "once" WillThrow "willThrow" UnexpectedError "unexpectedError" ErrorInMain "errorInMain"
        DestroyArray "destroyArray" CopyArray "copyArray" TakeArrayNoAlias "takeArrayNoAlias"
        TakeArrayFrontToBack "takeArrayFrontToBack" TakeArrayBackToFront "takeArrayBackToFront"
    }
}

impl Builtin {
    /// The operation in a builtin's name. Its types are those of the operands and the result.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let first_type = name.as_bytes().windows(2).position(|pair| pair[0] == b'_' && pair[1].is_ascii_uppercase());
        Self::from_stem(&name[..first_type.unwrap_or(name.len())])
    }

    pub(crate) fn name(self, types: &[BuiltinType]) -> Symbol {
        types.iter().fold(self.stem().to_owned(), |name, ty| format!("{name}_{ty}")).into()
    }
}

impl Body {
    /// `None` for another instruction, or a builtin that we do not know.
    pub(crate) fn builtin(&self, inst: InstId) -> Option<Builtin> {
        Builtin::from_name(self.str_imm(inst).filter(|_| self.op(inst) == Op::Builtin)?.as_str())
    }
}
