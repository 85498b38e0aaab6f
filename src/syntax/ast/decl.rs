//! Declarations. They are shared, so that later stages can keep one without borrowing its file.

use std::sync::{Arc, OnceLock};

use super::{Annotations, Attribute, Block, Effects, Expr, Generics, Ident, Pattern, Specifier, TypeExpr};
use crate::base::Span;

#[derive(Clone, Debug)]
pub(crate) struct Decl {
    pub(crate) annotations: Annotations,
    pub(crate) kind: DeclKind,
    /// From the first attribute to the last token.
    pub(crate) span: Span,
    /// The introducer, such as `func` or `var`.
    pub(crate) keyword: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum DeclKind {
    /// The dotted path.
    Import(Vec<Ident>),
    Variable(VariableDecl),
    /// `func`, `init` and `deinit`.
    Function(FunctionDecl),
    Subscript(SubscriptDecl),
    Nominal(NominalDecl),
    Extension(ExtensionDecl),
    TypeAlias(TypeAliasDecl),
    AssociatedType(AssociatedTypeDecl),
    /// `case a, b(Int)`.
    Cases(Vec<EnumCaseDecl>),
    Operator(OperatorDecl),
    PrecedenceGroup(PrecedenceGroupDecl),
}

#[derive(Clone, Debug)]
pub(crate) struct VariableDecl {
    pub(crate) is_let: bool,
    pub(crate) bindings: Vec<Binding>,
}

/// One `pattern: Type = value { accessors }`.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// Made of `Name`, `Wildcard` and `Tuple`.
    pub(crate) pattern: Pattern,
    /// In `var x, y: Double`, both bindings have the type.
    pub(crate) ty: Option<TypeExpr>,
    pub(crate) initializer: Option<Expr>,
    /// Empty without braces. A bare body is one `Get`.
    pub(crate) accessors: Vec<Accessor>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum AccessorKind {
    Get,
    Set,
    WillSet,
    DidSet,
    Read,
    Modify,
    Address,
    MutableAddress,
    Init,
}

#[derive(Clone, Debug)]
pub(crate) struct Accessor {
    pub(crate) annotations: Annotations,
    pub(crate) kind: AccessorKind,
    /// The name in `set(value)`.
    pub(crate) parameter: Option<Ident>,
    pub(crate) effects: Effects,
    pub(crate) body: Option<Body>,
    /// The keyword, or the brace of a bare body.
    pub(crate) span: Span,
}

/// The braces of a function or accessor. `Body::block` gives the statements, parsing a library's on first use.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) span: Span,
    pub(in crate::syntax) block: Arc<OnceLock<Block>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum FunctionKind {
    Func,
    /// A `func` whose name is an operator. Its parameters have no labels.
    Operator,
    Init,
    /// `init?`.
    FailableInit,
    /// `init!`.
    UnwrappedInit,
    Deinit,
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionDecl {
    pub(crate) kind: FunctionKind,
    /// `init` and `deinit` for those.
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) effects: Effects,
    pub(crate) result: Option<TypeExpr>,
    /// The parser accepts a missing body anywhere.
    pub(crate) body: Option<Body>,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub(crate) attributes: Vec<Attribute>,
    /// The label that callers write, by the rules of the kind of declaration.
    pub(crate) label: Ident,
    pub(crate) name: Ident,
    pub(crate) specifier: Specifier,
    /// For a variadic parameter, the element.
    pub(crate) ty: TypeExpr,
    pub(crate) is_variadic: bool,
    pub(crate) default: Option<Arc<Expr>>,
}

#[derive(Clone, Debug)]
pub(crate) struct SubscriptDecl {
    pub(crate) generics: Generics,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) result: TypeExpr,
    pub(crate) accessors: Vec<Accessor>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum NominalKeyword {
    Struct,
    Enum,
    /// Also an `actor` in a SIL file.
    Class,
    Protocol,
}

#[derive(Clone, Debug)]
pub(crate) struct NominalDecl {
    pub(crate) keyword: NominalKeyword,
    pub(crate) name: Ident,
    /// A protocol's parameters are its primary associated types.
    pub(crate) generics: Generics,
    /// `class` is read as `AnyObject`. `@unchecked` and `@retroactive` are dropped.
    pub(crate) inherited: Vec<TypeExpr>,
    pub(crate) members: Vec<Arc<Decl>>,
}

#[derive(Clone, Debug)]
pub(crate) struct ExtensionDecl {
    pub(crate) extended: TypeExpr,
    /// Requirements only.
    pub(crate) generics: Generics,
    pub(crate) inherited: Vec<TypeExpr>,
    pub(crate) members: Vec<Arc<Decl>>,
}

#[derive(Clone, Debug)]
pub(crate) struct TypeAliasDecl {
    pub(crate) name: Ident,
    pub(crate) generics: Generics,
    pub(crate) ty: TypeExpr,
}

#[derive(Clone, Debug)]
pub(crate) struct AssociatedTypeDecl {
    pub(crate) name: Ident,
    /// Requirements only.
    pub(crate) generics: Generics,
    pub(crate) inherited: Vec<TypeExpr>,
    pub(crate) default: Option<TypeExpr>,
}

#[derive(Clone, Debug)]
pub(crate) struct EnumCaseDecl {
    pub(crate) name: Ident,
    pub(crate) payload: Option<Vec<Parameter>>,
    pub(crate) raw_value: Option<Expr>,
}

/// Its fixity is a modifier of the declaration.
#[derive(Clone, Debug)]
pub(crate) struct OperatorDecl {
    pub(crate) name: Ident,
    pub(crate) group: Option<Ident>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Associativity {
    #[default]
    None,
    Left,
    Right,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PrecedenceGroupDecl {
    pub(crate) name: Ident,
    pub(crate) associativity: Associativity,
    pub(crate) is_assignment: bool,
    pub(crate) higher_than: Vec<Ident>,
    pub(crate) lower_than: Vec<Ident>,
}
