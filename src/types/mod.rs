//! Interned types, declarations, generic signatures and conformances, and the questions asked of them.
//!
//! Invariant: equal types have equal canonical IDs. A generic parameter is only a depth and an index, and means
//! something under the generic signature of the function or declaration that it appears in.

mod builtin;
mod conformance;
mod decl;
mod derivative;
mod equivalences;
mod indices;
mod kind;
mod known;
mod lowering;
mod members;
mod minimize;
mod opaque;
mod print;
mod protocols;
mod requirements;
mod signature;
mod sil_function;
mod subst;
mod tangent;

use std::sync::{OnceLock, RwLock};

pub(crate) use builtin::{BuiltinType, FloatKind};
pub(crate) use conformance::{Conformance, ConformanceId};
pub(crate) use decl::{Access, AccessorKind, Decl, DeclId, DeclKind, DeclRef, Entry, Fixity, Modifiers};
pub(crate) use derivative::{DerivativeConfig, DerivativeKind, SemanticResult};
pub(crate) use indices::IndexSet;
pub(crate) use kind::{
    BoxField, Differentiability, Existential, FunctionParam, FunctionType, MetatypeRepr, ParamOwnership, Position,
    ReferenceKind, Representation, Sugar, TupleElement, TypeKind,
};
pub(crate) use known::Known;
pub(crate) use lowering::{SilType, TypeProperties};
pub(crate) use print::{PACK, TypePrinter, TypeStyle};
pub(crate) use signature::{GenericParam, GenericSignature, Requirement, SignatureId, SubsId};
pub(crate) use sil_function::{Coroutine, ParamConvention, ResultConvention, SilFunctionType, SilParam, SilResult};

use crate::base::{Arena, Interner, Symbol, define_id, limits};

define_id!(
    /// An interned type. Only parsed SIL has sugar: compare its types with `Types::same`.
    TypeId,
    "type"
);

impl TypeId {
    /// The empty tuple.
    pub(crate) const VOID: Self = Self(0);
    /// Stands in after an error was reported, and silences further ones.
    pub(crate) const ERROR: Self = Self(1);
    /// What cannot be worked out because a dump does not declare it.
    pub(crate) const UNKNOWN: Self = Self(2);
    pub(crate) const INT1: Self = Self(3);
    pub(crate) const INT64: Self = Self(4);
    pub(crate) const WORD: Self = Self(5);
    pub(crate) const RAW_POINTER: Self = Self(6);
    pub(crate) const NATIVE_OBJECT: Self = Self(7);
}

/// What a type holds anywhere inside it.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub(crate) struct Contents(u16);

impl Contents {
    /// A generic parameter that the type itself does not bind.
    pub(crate) const PARAM: Self = Self(1);
    pub(crate) const VARIABLE: Self = Self(2);
    pub(crate) const OPENED: Self = Self(4);
    pub(crate) const OPAQUE: Self = Self(8);
    pub(crate) const ERROR: Self = Self(16);
    /// An unknown or an external type.
    pub(crate) const UNDECLARED: Self = Self(32);
    pub(crate) const DYNAMIC_SELF: Self = Self(64);
    /// A SIL function type with an `@substituted` pattern.
    pub(crate) const PATTERN: Self = Self(128);
    /// An associated type of anything.
    pub(crate) const MEMBER: Self = Self(256);
    /// An associated type of a nominal type, which sema has yet to infer.
    pub(crate) const PENDING: Self = Self(512);

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

struct TypeInfo {
    contents: Contents,
    depth: u32,
    /// How many parts it has when written out. Saturates.
    size: u32,
    /// `None` when the type is its own canonical type.
    canonical: Option<TypeId>,
    /// Cached for types without generic parameters.
    properties: OnceLock<TypeProperties>,
}

/// All types and declarations of one compilation. It only grows, so everything takes it by shared reference.
pub(crate) struct Types {
    types: Interner<TypeId, TypeKind, TypeInfo>,
    signatures: Interner<SignatureId, GenericSignature>,
    lists: Interner<SubsId, Box<[TypeId]>>,
    decls: Arena<DeclId, Decl>,
    conformances: Arena<ConformanceId, Conformance>,
    known: known::KnownDecls,
    underlying: RwLock<rustc_hash::FxHashMap<(DeclId, u16), TypeId>>,
    implications: requirements::SharedImplications,
}

impl Default for Types {
    fn default() -> Self {
        let types = Self {
            types: Interner::default(),
            signatures: Interner::default(),
            lists: Interner::default(),
            decls: Arena::default(),
            conformances: Arena::default(),
            known: known::KnownDecls::default(),
            underlying: RwLock::default(),
            implications: requirements::SharedImplications::default(),
        };
        // In the order of the constants of `TypeId`, `SignatureId` and `SubsId`.
        types.signatures.intern(GenericSignature::default());
        types.lists.intern(Box::default());
        for kind in [TypeKind::Tuple(Box::default()), TypeKind::Error, TypeKind::Unknown] {
            types.intern(kind);
        }
        use BuiltinType::{Integer, NativeObject, RawPointer, Word};
        for builtin in [Integer(1), Integer(64), Word, RawPointer, NativeObject] {
            types.builtin(builtin);
        }
        types
    }
}

impl Types {
    pub(crate) fn intern(&self, kind: TypeKind) -> TypeId {
        self.types.intern_with(kind, |kind| self.describe(kind))
    }

    fn describe(&self, kind: &TypeKind) -> TypeInfo {
        let (mut contents, mut depth, mut has_sugar) = (kind.own_contents(self), 0, false);
        let mut size = 1_u32;
        kind.for_each_operand(self, |operand, position| {
            let info = self.types.data(operand);
            let hidden = if position == Position::Bound { Contents::PARAM.0 } else { 0 };
            contents.0 |= info.contents.0 & !hidden;
            depth = depth.max(info.depth + 1);
            size = size.saturating_add(info.size);
            has_sugar |= info.canonical.is_some();
        });
        let canonical = match kind {
            TypeKind::Sugar { underlying, .. } => Some(self.canonical(*underlying)),
            _ if has_sugar || kind.signatures().any(|signature| self.canonical_signature(signature) != signature) => {
                let plain = kind.map_operands(self, |operand, _| self.canonical(operand));
                Some(self.intern(plain.map_signatures(|signature| self.canonical_signature(signature))))
            }
            _ => None,
        };
        TypeInfo { contents, depth, size, canonical, properties: OnceLock::new() }
    }

    /// The type's structure, looking through sugar at the top. Never `TypeKind::Sugar`.
    #[inline]
    pub(crate) fn kind(&self, ty: TypeId) -> &TypeKind {
        let mut kind = self.types.key(ty);
        while let TypeKind::Sugar { underlying, .. } = kind {
            kind = self.types.key(*underlying);
        }
        kind
    }

    /// The type's structure as it was written.
    pub(crate) fn written_kind(&self, ty: TypeId) -> &TypeKind {
        self.types.key(ty)
    }

    #[inline]
    pub(crate) fn canonical(&self, ty: TypeId) -> TypeId {
        self.types.data(ty).canonical.unwrap_or(ty)
    }

    pub(crate) fn same(&self, left: TypeId, right: TypeId) -> bool {
        left == right || self.canonical(left) == self.canonical(right)
    }

    /// Whether the type holds any of `contents`.
    #[inline]
    pub(crate) fn has(&self, ty: TypeId, contents: Contents) -> bool {
        self.types.data(ty).contents.0 & contents.0 != 0
    }

    /// Whether the type depends on no generic parameter and no opened existential.
    pub(crate) fn is_concrete(&self, ty: TypeId) -> bool {
        !self.has(ty, Contents::PARAM.and(Contents::OPENED))
    }

    /// How deeply the type nests; 0 for one without operands.
    pub(crate) fn depth(&self, ty: TypeId) -> usize {
        self.types.data(ty).depth as usize
    }

    /// How many parts the type has when written out.
    pub(crate) fn size(&self, ty: TypeId) -> usize {
        self.types.data(ty).size as usize
    }

    /// The error for a type that is past a limit. Walking such a type as a tree may never end.
    pub(crate) fn excess(&self, ty: TypeId) -> Option<String> {
        if self.size(ty) > limits::TYPE_SIZE {
            return Some(Self::size_limit_message());
        }
        (self.depth(ty) > limits::NESTING_DEPTH)
            .then(|| format!("type is nested too deeply; the limit is {} levels", limits::NESTING_DEPTH))
    }

    pub(crate) fn size_limit_message() -> String {
        format!("type is too large; the limit is {} parts", limits::TYPE_SIZE)
    }

    pub(crate) fn builtin(&self, builtin: BuiltinType) -> TypeId {
        self.intern(TypeKind::Builtin(builtin))
    }

    pub(crate) fn param(&self, depth: u16, index: u16) -> TypeId {
        self.intern(TypeKind::Param { depth, index })
    }

    /// `args` has an entry for each parameter of the declaration's signature, those of enclosing types first.
    pub(crate) fn nominal(&self, decl: DeclId, args: &[TypeId]) -> TypeId {
        self.intern(TypeKind::Nominal { decl, args: self.subs(args) })
    }

    /// A tuple without labels.
    pub(crate) fn tuple(&self, elements: impl IntoIterator<Item = TypeId>) -> TypeId {
        let elements: Box<[_]> = elements.into_iter().map(|ty| TupleElement { label: Symbol::EMPTY, ty }).collect();
        // The commonest is spared the interner's lock.
        if elements.is_empty() { TypeId::VOID } else { self.intern(TypeKind::Tuple(elements)) }
    }

    /// The one element itself, or else a tuple: how a function returns its direct results.
    pub(crate) fn tuple_or_single(&self, elements: &[TypeId]) -> TypeId {
        if let [single] = elements { *single } else { self.tuple(elements.iter().copied()) }
    }

    pub(crate) fn metatype(&self, instance: TypeId, repr: MetatypeRepr) -> TypeId {
        self.intern(TypeKind::Metatype { instance, repr })
    }

    pub(crate) fn function(&self, function: FunctionType) -> TypeId {
        self.intern(TypeKind::Function(Box::new(function)))
    }

    pub(crate) fn sil_function(&self, function: SilFunctionType) -> TypeId {
        self.intern(TypeKind::SilFunction(Box::new(function)))
    }

    /// `{ var T }`, for a lowered `T`.
    pub(crate) fn box_of(&self, ty: TypeId) -> TypeId {
        let fields = Box::new([BoxField { is_mutable: true, ty }]);
        self.intern(TypeKind::Box { signature: SignatureId::EMPTY, fields, args: SubsId::EMPTY })
    }

    pub(crate) fn as_builtin(&self, ty: TypeId) -> Option<BuiltinType> {
        if let TypeKind::Builtin(builtin) = self.kind(ty) { Some(*builtin) } else { None }
    }

    pub(crate) fn as_nominal(&self, ty: TypeId) -> Option<(DeclId, &[TypeId])> {
        if let TypeKind::Nominal { decl, args } = self.kind(ty) { Some((*decl, self.list(*args))) } else { None }
    }

    pub(crate) fn as_tuple(&self, ty: TypeId) -> Option<&[TupleElement]> {
        if let TypeKind::Tuple(elements) = self.kind(ty) { Some(elements) } else { None }
    }

    pub(crate) fn as_function(&self, ty: TypeId) -> Option<&FunctionType> {
        if let TypeKind::Function(function) = self.kind(ty) { Some(function) } else { None }
    }

    pub(crate) fn as_sil_function(&self, ty: TypeId) -> Option<&SilFunctionType> {
        if let TypeKind::SilFunction(function) = self.kind(ty) { Some(function) } else { None }
    }

    /// Whether it is a generic parameter or a member of one, such as `T.Element.Index`.
    pub(crate) fn is_type_parameter(&self, ty: TypeId) -> bool {
        matches!(self.kind(self.member_root(ty)), TypeKind::Param { .. })
    }

    /// The `T` of `T.Element.Index`; any other type is its own root.
    pub(crate) fn member_root(&self, mut ty: TypeId) -> TypeId {
        while let TypeKind::Member { base, .. } = self.kind(ty) {
            ty = *base;
        }
        ty
    }

    /// The `Element` and `Index` of `T.Element.Index`.
    pub(crate) fn member_names(&self, mut ty: TypeId) -> Vec<Symbol> {
        let mut names = Vec::new();
        while let TypeKind::Member { base, name } = *self.kind(ty) {
            names.push(name);
            ty = base;
        }
        names.reverse();
        names
    }

    pub(crate) fn member_path(&self, root: TypeId, names: impl IntoIterator<Item = Symbol>) -> TypeId {
        names.into_iter().fold(root, |base, name| self.member(base, name))
    }

    /// The operands of two types, paired up, if the types differ in nothing else.
    pub(crate) fn matching_operands(&self, left: TypeId, right: TypeId) -> Option<Vec<(TypeId, TypeId)>> {
        let split = |ty: TypeId| {
            let mut operands = Vec::new();
            let shape = self.kind(ty).map_operands(self, |operand, _| {
                operands.push(operand);
                TypeId::VOID
            });
            (shape, operands)
        };
        let ((left_shape, left), (right_shape, right)) = (split(left), split(right));
        (left_shape == right_shape).then(|| left.into_iter().zip(right).collect())
    }
}
