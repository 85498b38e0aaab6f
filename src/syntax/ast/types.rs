//! Types as written, and generic parameter lists.

use super::{Attribute, Ident};
use crate::base::{Span, Symbol};

#[derive(Clone, Debug)]
pub(crate) struct TypeExpr {
    pub(crate) kind: TypeExprKind,
    pub(crate) span: Span,
}

impl TypeExpr {
    /// The last name of `Name` or `Base.Name`.
    pub(crate) fn name(&self) -> Option<Symbol> {
        if let TypeExprKind::Named { name, .. } = self.kind { Some(name.name) } else { None }
    }

    /// The `E` of a function type's `throws(E)`.
    pub(crate) fn thrown_type(&self) -> Option<&Self> {
        match &self.kind {
            TypeExprKind::Attributed(_, inner) => inner.thrown_type(),
            TypeExprKind::Function(function) => function.effects.thrown_type.as_deref(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum TypeExprKind {
    /// `Name<Arguments>` or `Base.Name<Arguments>`. Also `Self`, `Any` and `AnyObject`.
    Named {
        base: Option<Box<TypeExpr>>,
        name: Ident,
        arguments: Vec<TypeExpr>,
    },
    /// Never one unlabelled element: such parentheses are dropped.
    Tuple(Vec<TupleTypeElement>),
    Function(Box<FunctionTypeExpr>),
    Array(Box<TypeExpr>),
    Dictionary(Box<TypeExpr>, Box<TypeExpr>),
    Optional(Box<TypeExpr>),
    ImplicitlyUnwrapped(Box<TypeExpr>),
    /// `T.Type`.
    Metatype(Box<TypeExpr>),
    /// `P.Protocol`.
    ProtocolMetatype(Box<TypeExpr>),
    /// `P & Q`.
    Composition(Vec<TypeExpr>),
    /// `some P`.
    Opaque(Box<TypeExpr>),
    /// `any P`.
    Existential(Box<TypeExpr>),
    /// `@escaping`, `@autoclosure`, `@noDerivative`, `@differentiable(reverse)`, `@convention(c)`.
    Attributed(Vec<Attribute>, Box<TypeExpr>),
    /// `_`.
    Placeholder,
    /// `~Copyable`. Only in the declarations of a SIL file, like the next.
    Suppressed(Box<TypeExpr>),
    /// `each T`, `repeat T`, or an integer argument.
    Unsupported,
}

#[derive(Clone, Debug)]
pub(crate) struct TupleTypeElement {
    pub(crate) label: Ident,
    pub(crate) ty: TypeExpr,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionTypeExpr {
    pub(crate) parameters: Vec<FunctionTypeParameter>,
    pub(crate) effects: Effects,
    pub(crate) result: TypeExpr,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionTypeParameter {
    pub(crate) specifier: Specifier,
    pub(crate) ty: TypeExpr,
    pub(crate) is_variadic: bool,
}

/// How a parameter is passed.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Specifier {
    #[default]
    Default,
    Inout,
    /// Also `__shared`.
    Borrowing,
    /// Also `__owned`.
    Consuming,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Effects {
    pub(crate) throws: Throws,
    /// The `E` of `throws(E)`.
    pub(crate) thrown_type: Option<Box<TypeExpr>>,
    /// Only in the declarations of a SIL file.
    pub(crate) is_async: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[expect(clippy::enum_variant_names, reason = "the variants are the keywords")]
pub(crate) enum Throws {
    #[default]
    No,
    Throws,
    Rethrows,
}

/// A declaration's `<T: P>` and its `where` clause. Either may be empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct Generics {
    pub(crate) parameters: Vec<GenericParameter>,
    pub(crate) requirements: Vec<Requirement>,
}

#[derive(Clone, Debug)]
pub(crate) struct GenericParameter {
    pub(crate) name: Ident,
    pub(crate) constraint: Option<TypeExpr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Requirement {
    /// `T: P`, where `P` may be a class.
    Conforms(TypeExpr, TypeExpr),
    SameType(TypeExpr, TypeExpr),
}
