//! Expressions.

use super::{Attribute, Block, DeclName, Effects, Ident, Pattern, Specifier, Stmt, TypeExpr};
use crate::base::{Span, Symbol};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// Valid digits without underscores, after an optional `-` and `0x`, `0o` or `0b`.
    Integer(Symbol),
    /// Valid decimal or `0x` text without underscores, after an optional `-`.
    Float(Symbol),
    Bool(bool),
    Nil,
    /// With escapes and indentation resolved.
    String(Symbol),
    Interpolation(Vec<StringPart>),
    /// `#file`, `#line`, `#function` and the like, without the `#`.
    MagicLiteral(Symbol),
    Array(Vec<Expr>),
    Dictionary(Vec<(Expr, Expr)>),
    /// An identifier, `self`, `Self`, `Any`, `$0`, `$projected`, or an operator used as a value.
    Name(DeclName),
    Super,
    /// `_`.
    Discard,
    /// `base.name`, where the name may be `init`, `self`, `Type` or `Protocol`.
    Member(Box<Expr>, DeclName),
    /// `.name`.
    ImplicitMember(DeclName),
    /// `base.0`, with the place of the index.
    TupleIndex(Box<Expr>, usize, Span),
    /// `Name<Arguments>` or `base.Name<Arguments>`.
    Specialize(Box<Expr>, Vec<TypeExpr>),
    /// What can only be a type: `any P`, `(Int) -> Int`. `[Int]`, `Int?` and `(Int, Int)` are read as values.
    Type(Box<TypeExpr>),
    Paren(Box<Expr>),
    /// Never one unlabelled element.
    Tuple(Vec<Argument>),
    Call(Box<Expr>, Arguments),
    Subscript(Box<Expr>, Arguments),
    Prefix(Ident, Box<Expr>),
    Postfix(Ident, Box<Expr>),
    /// The first operand and all that follows it, unfolded.
    Sequence(Box<Expr>, Vec<SequenceItem>),
    /// `&x`.
    Inout(Box<Expr>),
    /// `x!`.
    ForceUnwrap(Box<Expr>),
    /// `x?`. Always inside an `OptionalChain`.
    BindOptional(Box<Expr>),
    /// The whole of a postfix expression that has a `BindOptional` along its bases.
    OptionalChain(Box<Expr>),
    /// Covers all of the sequence to its right.
    Try(TryKind, Box<Expr>),
    Closure(Box<Closure>),
    KeyPath(Box<KeyPath>),
    /// An `if` or `switch` in the place of a value.
    Statement(Box<Stmt>),
    /// `let x` or `is T` among the arguments of a call in a pattern. Only in `PatternKind::Expr`, as an error.
    Pattern(Box<Pattern>),
    /// A default argument in a SIL file that is no expression.
    Error,
}

#[derive(Clone, Debug)]
pub(crate) enum StringPart {
    Text(Symbol),
    /// The arguments of `\(...)`.
    Value(Arguments),
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub(crate) label: Ident,
    pub(crate) value: Expr,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    /// Trailing closures included.
    pub(crate) items: Vec<Argument>,
    /// How many of the last items are trailing closures. The first of them has no label.
    pub(crate) trailing: usize,
    /// From the opening bracket to the closing one, or the closures if there are no brackets.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum SequenceItem {
    /// `op right`.
    Binary(Ident, Expr),
    /// `= right`.
    Assign(Span, Expr),
    /// `? then : right`, with the place of the `?`.
    Ternary(Span, Expr, Expr),
    /// `as T`, with the place of the keyword.
    Cast(CastKind, Span, TypeExpr),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum CastKind {
    /// `as`.
    Coerce,
    /// `as?`.
    Conditional,
    /// `as!`.
    Forced,
    Is,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum TryKind {
    Plain,
    Optional,
    Forced,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Closure {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) captures: Vec<Capture>,
    /// `None` when no parameters are written.
    pub(crate) parameters: Option<Vec<ClosureParameter>>,
    /// One more than the highest `$n` that the body uses, or 0.
    pub(crate) anonymous_parameters: usize,
    pub(crate) effects: Effects,
    pub(crate) result: Option<TypeExpr>,
    pub(crate) body: Block,
}

#[derive(Clone, Debug)]
pub(crate) struct ClosureParameter {
    pub(crate) name: Ident,
    pub(crate) specifier: Specifier,
    pub(crate) ty: Option<TypeExpr>,
    pub(crate) is_variadic: bool,
}

/// `[weak x = value]`. In `[x]`, the value is the name.
#[derive(Clone, Debug)]
pub(crate) struct Capture {
    pub(crate) strength: CaptureStrength,
    pub(crate) name: Ident,
    pub(crate) value: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum CaptureStrength {
    Strong,
    Weak,
    Unowned,
}

/// `\Root.a[0]?.b`. The root is one name: in `\A.B.c`, lookup decides whether `B` is a nested type.
#[derive(Clone, Debug)]
pub(crate) struct KeyPath {
    pub(crate) root: Option<TypeExpr>,
    pub(crate) components: Vec<KeyPathComponent>,
}

#[derive(Clone, Debug)]
pub(crate) enum KeyPathComponent {
    /// A property, `self`, or the digits of a tuple index.
    Member(Ident),
    Subscript(Arguments),
    OptionalChain(Span),
    ForceUnwrap(Span),
}
