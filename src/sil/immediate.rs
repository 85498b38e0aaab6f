//! All that an instruction holds besides its value operands and the types of its results.

use super::{BlockId, Body, FuncId, GlobalId, InstId, Op, Ownership};
use crate::base::Symbol;
use crate::types::{DeclId, DeclRef, DerivativeConfig, SignatureId, SilType, SubsId, TypeId};

/// An instruction's immediates come in the order of its text. A type that is its result's is not repeated here.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Imm {
    Flag(Flag),
    /// Text that we only carry, as it prints: an attribute in brackets, or a clause of a debug variable.
    Verbatim(Symbol),
    /// Sign-extended from the width of its type, so a true `Builtin.Int1` is -1.
    Int(i64),
    /// The decimal digits of an integer that does not fit in 64 bits.
    BigInt(Symbol),
    /// The bits of a float of up to 64 bits.
    Float(u64),
    /// The hexadecimal digits of a wider float's bits.
    WideFloat(Symbol),
    /// A string literal, a message, a builtin's name, or the name of a variable.
    Str(Symbol),
    /// A formal type.
    Formal(TypeId),
    Type(SilType),
    /// The formal type printed after a method's name. It binds its own parameters, so it is never substituted.
    MethodType(TypeId),
    Subs(SubsId),
    Signature(SignatureId),
    /// A stored property or an enum case.
    Decl(DeclId),
    Method(DeclRef),
    Function(FuncId),
    Global(GlobalId),
    /// A successor.
    Block(BlockId),
    /// What `forwarding:` says, or either side of `unchecked_ownership_conversion`.
    Ownership(Ownership),
    /// One of the indices in `[parameters ...]`.
    Parameter(u32),
    /// One of the indices in `[results ...]`.
    Result(u32),
}

// Every pass walks these.
const _: () = assert!(size_of::<Imm>() <= 16);

macro_rules! flags {
    ($($name:ident $text:literal)*) => {
        /// A word in brackets that passes act on.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub(crate) enum Flag { $($name),* }

        impl Flag {
            pub(crate) fn name(self) -> &'static str {
                match self { $(Self::$name => $text),* }
            }

            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$name),)* _ => None }
            }
        }
    };
}

flags! {
    Copy "copy" Take "take" Trivial "trivial" Init "init" Assign "assign" Reinit "reinit"
    Read "read" Modify "modify" Deinit "deinit" Static "static" Dynamic "dynamic" Unknown "unknown" Unsafe "unsafe"
    Lexical "lexical" VarDecl "var_decl" DynamicLifetime "dynamic_lifetime" Strict "strict" Immutable "immutable"
    Exact "exact" Stack "stack" OnStack "on_stack" CalleeGuaranteed "callee_guaranteed" NoThrow "nothrow"
    NotGuaranteed "not_guaranteed" WithoutActuallyEscaping "without_actually_escaping"
    Var "var" RootSelf "rootself" CrossModuleRootSelf "crossmodulerootself" DerivedSelf "derivedself"
    DerivedSelfOnly "derivedselfonly" DelegatingSelf "delegatingself"
    DelegatingSelfAllocated "delegatingselfallocated" Out "out"
    Original "original" Jvp "jvp" Vjp "vjp" Transpose "transpose" Forward "forward" Reverse "reverse"
    Normal "normal" Linear "linear"
    // Written without brackets.
    Let "let" BorrowAlways "borrow_always"
    ImmutableAccess "immutable_access" MutableAccess "mutable_access"
    TakeAlways "take_always" TakeOnSuccess "take_on_success" CopyOnSuccess "copy_on_success" Utf8 "utf8"
}

impl Flag {
    pub(super) fn has_brackets(self) -> bool {
        (self as usize) < Self::Let as usize
    }
}

/// Defines a method that finds an instruction's first immediate of one kind.
macro_rules! finders {
    ($($method:ident: $variant:ident -> $ty:ty;)*) => {
        impl Body {$(
            pub(crate) fn $method(&self, inst: InstId) -> Option<$ty> {
                self.imms(inst).iter().find_map(|imm| if let Imm::$variant(it) = *imm { Some(it) } else { None })
            }
        )*}
    };
}

finders! {
    int_imm: Int -> i64;
    float_imm: Float -> u64;
    str_imm: Str -> Symbol;
    formal_imm: Formal -> TypeId;
    type_imm: Type -> SilType;
    subs_imm: Subs -> SubsId;
    signature_imm: Signature -> SignatureId;
    decl_imm: Decl -> DeclId;
    method_imm: Method -> DeclRef;
    function_imm: Function -> FuncId;
    global_imm: Global -> GlobalId;
}

impl Body {
    pub(crate) fn has_flag(&self, inst: InstId, flag: Flag) -> bool {
        self.imms(inst).contains(&Imm::Flag(flag))
    }

    /// Whether the mandatory passes must remove it, or settle its enforcement.
    pub(crate) fn is_raw_only(&self, inst: InstId) -> bool {
        use Op::*;
        match self.op(inst) {
            BeginAccess => self.has_flag(inst, Flag::Unknown),
            op => matches!(op, Assign | AssignByWrapper | AssignOrInit | MarkUninitialized | MarkFunctionEscape),
        }
    }

    /// The substitutions of a call or a builtin; empty if it has none.
    pub(crate) fn subs(&self, inst: InstId) -> SubsId {
        self.subs_imm(inst).unwrap_or(SubsId::EMPTY)
    }

    /// The indices and signature of `differentiable_function` and its kin.
    pub(crate) fn derivative_config(&self, inst: InstId) -> DerivativeConfig {
        let imms = || self.imms(inst).iter();
        DerivativeConfig {
            params: imms()
                .filter_map(|it| if let Imm::Parameter(at) = *it { Some(at as usize) } else { None })
                .collect(),
            results: imms().filter_map(|it| if let Imm::Result(at) = *it { Some(at as usize) } else { None }).collect(),
            signature: self.signature_imm(inst).unwrap_or(SignatureId::EMPTY),
        }
    }
}
