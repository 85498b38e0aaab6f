//! The forms that a type can take, and the one walk over each form's operands.

use super::{BuiltinType, Contents, DeclId, SignatureId, SilFunctionType, SubsId, TypeId, Types};
use crate::base::Symbol;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum TypeKind {
    Builtin(BuiltinType),
    /// A struct, enum or class. The arguments are formal types, but for a lowered `Optional`'s.
    Nominal {
        decl: DeclId,
        args: SubsId,
    },
    /// A type that a dump names without declaring it.
    External {
        parent: Option<TypeId>,
        name: Symbol,
        args: SubsId,
    },
    Tuple(Box<[TupleElement]>),
    /// A function type of the source language.
    Function(Box<FunctionType>),
    SilFunction(Box<SilFunctionType>),
    /// `τ_depth_index`. Its name is kept by the signature that binds it.
    Param {
        depth: u16,
        index: u16,
    },
    /// An associated type of a parameter, an opened existential, an opaque type or a type variable.
    Member {
        base: TypeId,
        name: Symbol,
    },
    Metatype {
        instance: TypeId,
        repr: MetatypeRepr,
    },
    /// `any P.Type`; the instance is `any P`.
    ExistentialMetatype {
        instance: TypeId,
        repr: MetatypeRepr,
    },
    Existential(Box<Existential>),
    /// `@opened("id", any P) Self`.
    Opened {
        id: Symbol,
        existential: TypeId,
    },
    /// The `index`th `some P` in the type of `decl`, under the arguments for its signature.
    Opaque {
        decl: DeclId,
        index: u16,
        args: SubsId,
    },
    DynamicSelf(TypeId),
    /// `<signature> { var field } <args>`. With a signature, the fields are read under it alone.
    Box {
        signature: SignatureId,
        fields: Box<[BoxField]>,
        args: SubsId,
    },
    /// `@sil_weak T` and its kin.
    Reference {
        kind: ReferenceKind,
        referent: TypeId,
    },
    /// A type under an attribute or keyword that we only carry, such as `@block_storage` or `repeat`.
    Wrapped {
        prefix: Symbol,
        inner: TypeId,
    },
    /// An unknown of the constraint solver.
    Variable(u32),
    /// Another way to write `underlying`.
    Sugar {
        form: Sugar,
        underlying: TypeId,
    },
    Unknown,
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Sugar {
    /// `[T]`, `[K : V]` or `T?`.
    Shorthand,
    /// The text as it was written: an alias, or a qualified name.
    Spelled(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct TupleElement {
    pub(crate) label: Symbol,
    pub(crate) ty: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct BoxField {
    pub(crate) is_mutable: bool,
    pub(crate) ty: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum MetatypeRepr {
    /// Not lowered yet.
    Formal,
    Thin,
    Thick,
    ObjC,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum ReferenceKind {
    Weak,
    Unowned,
    Unmanaged,
}

/// `any P & Q`. With nothing in it, `Any`.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Existential {
    /// In canonical order, none implied by another.
    pub(crate) protocols: Box<[DeclId]>,
    pub(crate) superclass: Option<TypeId>,
    pub(crate) is_any_object: bool,
    /// Primary associated types, as in `any Collection<Int>`.
    pub(crate) constraints: Box<[(Symbol, TypeId)]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) enum Differentiability {
    #[default]
    None,
    /// Bare `@differentiable`.
    Normal,
    Forward,
    Reverse,
    Linear,
}

/// What `@convention` says.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) enum Representation {
    #[default]
    Thick,
    Thin,
    Method,
    WitnessMethod(DeclId),
    C,
    Block,
    /// One without a context that only dumps mention, such as `objc_method`.
    Other(Symbol),
}

impl Representation {
    pub(crate) fn has_context(self) -> bool {
        matches!(self, Self::Thick | Self::Block)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) enum ParamOwnership {
    #[default]
    Default,
    Inout,
    /// `__owned` or `consuming`.
    Owned,
    /// `__shared` or `borrowing`.
    Shared,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct FunctionParam {
    /// For a variadic parameter, the array.
    pub(crate) ty: TypeId,
    pub(crate) ownership: ParamOwnership,
    pub(crate) is_variadic: bool,
    pub(crate) is_autoclosure: bool,
    pub(crate) no_derivative: bool,
}

impl FunctionParam {
    pub(crate) fn new(ty: TypeId) -> Self {
        Self { ty, ownership: ParamOwnership::Default, is_variadic: false, is_autoclosure: false, no_derivative: false }
    }
}

/// Argument labels belong to declarations, not to types.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) struct FunctionType {
    /// Not empty only in the formal type that SIL prints after a method's name.
    pub(crate) signature: SignatureId,
    pub(crate) params: Vec<FunctionParam>,
    pub(crate) result: TypeId,
    pub(crate) throws: bool,
    pub(crate) is_noescape: bool,
    pub(crate) differentiability: Differentiability,
    pub(crate) representation: Representation,
}

impl FunctionType {
    pub(crate) fn new(params: impl IntoIterator<Item = FunctionParam>, result: TypeId) -> Self {
        Self {
            signature: SignatureId::EMPTY,
            params: params.into_iter().collect(),
            result,
            throws: false,
            is_noescape: false,
            differentiability: Differentiability::None,
            representation: Representation::Thick,
        }
    }
}

/// Where an operand stands in its type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Position {
    /// Holds a formal type, even inside a lowered one: a generic argument, say.
    Formal,
    /// Lowered if the enclosing type is: a tuple element, or an optional's payload.
    Inherited,
    /// Always lowered: a parameter of a SIL function.
    Lowered,
    /// Read under a signature that the enclosing type carries, and so out of reach of substitution.
    Bound,
}

impl TypeKind {
    pub(super) fn own_contents(&self, types: &Types) -> Contents {
        match self {
            Self::Param { .. } => Contents::PARAM,
            Self::Member { base, .. } if matches!(types.kind(*base), Self::Nominal { .. } | Self::DynamicSelf(_)) => {
                Contents::MEMBER.and(Contents::PENDING)
            }
            Self::Member { .. } => Contents::MEMBER,
            Self::Variable(_) => Contents::VARIABLE,
            Self::Opened { .. } => Contents::OPENED,
            Self::Opaque { .. } => Contents::OPAQUE,
            Self::Error => Contents::ERROR,
            Self::Unknown | Self::External { .. } => Contents::UNDECLARED,
            Self::DynamicSelf(_) => Contents::DYNAMIC_SELF,
            Self::SilFunction(function) if !function.pattern.is_empty() => Contents::PATTERN,
            _ => Contents::default(),
        }
    }

    /// Calls `visit` with each direct operand, in the order in which `map_operands` meets them.
    pub(crate) fn for_each_operand(&self, types: &Types, mut visit: impl FnMut(TypeId, Position)) {
        match self {
            Self::Builtin(_) | Self::Param { .. } | Self::Variable(_) | Self::Unknown | Self::Error => {}
            Self::Nominal { decl, args } => {
                let position = types.argument_position(*decl);
                types.list(*args).iter().for_each(|&arg| visit(arg, position));
            }
            _ => {
                self.map_operands(types, |operand, position| {
                    visit(operand, position);
                    operand
                });
            }
        }
    }

    /// The same form over other operands.
    pub(crate) fn map_operands(&self, types: &Types, mut map: impl FnMut(TypeId, Position) -> TypeId) -> Self {
        let bound_by = |signature: SignatureId, free| if signature.is_empty() { free } else { Position::Bound };
        let mut kind = self.clone();
        let mut edit = |ty: &mut TypeId, position| *ty = map(*ty, position);
        match &mut kind {
            Self::Builtin(_) | Self::Param { .. } | Self::Variable(_) | Self::Unknown | Self::Error => {}
            Self::Nominal { decl, args } => types.edit_list(args, types.argument_position(*decl), &mut edit),
            Self::Opaque { args, .. } => types.edit_list(args, Position::Formal, &mut edit),
            Self::External { parent, args, .. } => {
                parent.iter_mut().for_each(|parent| edit(parent, Position::Formal));
                types.edit_list(args, Position::Formal, &mut edit);
            }
            Self::Tuple(elements) => elements.iter_mut().for_each(|element| edit(&mut element.ty, Position::Inherited)),
            Self::Function(function) => {
                let position = bound_by(function.signature, Position::Formal);
                function.params.iter_mut().for_each(|param| edit(&mut param.ty, position));
                edit(&mut function.result, position);
            }
            Self::SilFunction(function) => {
                let position = bound_by(function.pattern, bound_by(function.signature, Position::Lowered));
                function.component_types_mut().for_each(|ty| edit(ty, position));
                types.edit_list(&mut function.pattern_args, bound_by(function.signature, Position::Formal), &mut edit);
            }
            Self::Box { signature, fields, args } => {
                fields.iter_mut().for_each(|field| edit(&mut field.ty, bound_by(*signature, Position::Lowered)));
                types.edit_list(args, Position::Formal, &mut edit);
            }
            Self::Existential(existential) => {
                existential.superclass.iter_mut().for_each(|class| edit(class, Position::Formal));
                existential.constraints.iter_mut().for_each(|(_, ty)| edit(ty, Position::Formal));
            }
            Self::Member { base: inner, .. }
            | Self::Metatype { instance: inner, .. }
            | Self::ExistentialMetatype { instance: inner, .. }
            | Self::Opened { existential: inner, .. }
            | Self::DynamicSelf(inner)
            | Self::Reference { referent: inner, .. } => edit(inner, Position::Formal),
            Self::Wrapped { inner, .. } | Self::Sugar { underlying: inner, .. } => edit(inner, Position::Inherited),
        }
        kind
    }

    /// The generic signatures that the type carries.
    pub(super) fn signatures(&self) -> impl Iterator<Item = SignatureId> {
        let pair = match self {
            Self::Function(function) => [function.signature, SignatureId::EMPTY],
            Self::SilFunction(function) => [function.signature, function.pattern],
            Self::Box { signature, .. } => [*signature, SignatureId::EMPTY],
            _ => [SignatureId::EMPTY; 2],
        };
        pair.into_iter().filter(|signature| !signature.is_empty())
    }

    pub(super) fn map_signatures(mut self, map: impl Fn(SignatureId) -> SignatureId) -> Self {
        match &mut self {
            Self::Function(function) => function.signature = map(function.signature),
            Self::SilFunction(function) => {
                function.signature = map(function.signature);
                function.pattern = map(function.pattern);
            }
            Self::Box { signature, .. } => *signature = map(*signature),
            _ => {}
        }
        self
    }
}

impl Types {
    fn argument_position(&self, nominal: DeclId) -> Position {
        if self.is_known(nominal, super::Known::Optional) { Position::Inherited } else { Position::Formal }
    }

    fn edit_list(&self, list: &mut SubsId, position: Position, edit: &mut impl FnMut(&mut TypeId, Position)) {
        let mut types: smallvec::SmallVec<[TypeId; 4]> = self.list(*list).into();
        types.iter_mut().for_each(|ty| edit(ty, position));
        if *types != *self.list(*list) {
            *list = self.subs(&types);
        }
    }
}
