//! An expression on its way from syntax to the typed tree: operators are folded and types are told from values, but
//! its types hold variables and its names are not chosen yet.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::body::arguments::Matching;
use crate::sema::tree::{CastKind, Expr, Function, Literal, LocalId};
use crate::syntax::ast;
use crate::types::{DeclId, Known, SubsId, TypeId};

pub(in crate::sema::body) type DraftId = usize;
pub(super) type UseId = usize;
pub(super) type ClosureId = usize;
/// The innermost closure parameter or capture that is in scope within the expression.
pub(super) type ScopeId = Option<usize>;

pub(super) struct Draft<'a> {
    pub(super) kind: DraftKind<'a>,
    pub(super) ty: TypeId,
    pub(super) span: Span,
}

#[derive(Clone)]
pub(super) enum DraftKind<'a> {
    Checked(Rc<Expr>),
    Local(LocalId),
    Literal(Literal),
    Interpolation(&'a [ast::StringPart]),
    /// With the type of an element. That of a dictionary is a pair.
    Collection {
        kind: LiteralKind,
        elements: Rc<[DraftId]>,
        element: TypeId,
    },
    Tuple(Rc<[DraftId]>),
    Metatype,
    TypeOf(DraftId),
    Use(UseId),
    /// What a name refers to, before the arguments that follow it are applied.
    Unapplied(UseId),
    InOut(DraftId),
    Force(DraftId),
    /// An implicitly unwrapped optional, forced if this draft's type is not its own.
    MaybeForce(DraftId),
    BindOptional(DraftId),
    OptionalChain(DraftId),
    Try(ast::TryKind, DraftId),
    Closure(ClosureId),
    Assign {
        destination: DraftId,
        value: DraftId,
    },
    Discard,
    Ternary([DraftId; 3]),
    Coerce(DraftId),
    /// A non-escaping function that the programmer vouches for.
    Escape(DraftId),
    Cast {
        kind: CastKind,
        operand: DraftId,
        target: TypeId,
    },
    Delegate {
        call: DraftId,
        is_super: bool,
    },
}

/// In the order in which literals fall back to their default types.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::sema::body) enum LiteralKind {
    Array,
    Dictionary,
    Interpolation,
    String,
    /// A string of one character.
    Grapheme,
    /// A string of one Unicode scalar.
    Scalar,
    Bool,
    Float,
    Integer,
    Nil,
}

impl LiteralKind {
    pub(super) const ALL: [Self; 10] = {
        use LiteralKind::*;
        [Array, Dictionary, Interpolation, String, Grapheme, Scalar, Bool, Float, Integer, Nil]
    };

    pub(super) fn default_type(self) -> Option<Known> {
        Some(match self {
            Self::Array => Known::Array,
            Self::Dictionary => Known::Dictionary,
            Self::Interpolation | Self::String | Self::Grapheme | Self::Scalar => Known::String,
            Self::Bool => Known::Bool,
            Self::Float => Known::Double,
            Self::Integer => Known::Int,
            Self::Nil => return None,
        })
    }

    pub(in crate::sema::body) fn protocol_name(self) -> &'static str {
        match self {
            Self::Array => "ExpressibleByArrayLiteral",
            Self::Dictionary => "ExpressibleByDictionaryLiteral",
            Self::Interpolation => "ExpressibleByStringInterpolation",
            Self::String => "ExpressibleByStringLiteral",
            Self::Grapheme => "ExpressibleByExtendedGraphemeClusterLiteral",
            Self::Scalar => "ExpressibleByUnicodeScalarLiteral",
            Self::Bool => "ExpressibleByBooleanLiteral",
            Self::Float => "ExpressibleByFloatLiteral",
            Self::Integer => "ExpressibleByIntegerLiteral",
            Self::Nil => "ExpressibleByNilLiteral",
        }
    }

    pub(super) fn of(literal: &Literal) -> Self {
        match literal {
            Literal::Integer(_) => Self::Integer,
            Literal::Float(_) => Self::Float,
            Literal::Bool(_) => Self::Bool,
            Literal::Nil => Self::Nil,
            Literal::String(text) if text.chars().count() == 1 => Self::Scalar,
            Literal::String(text) if is_one_character(text) => Self::Grapheme,
            Literal::String(_) => Self::String,
        }
    }
}

/// Whether the scalars make one grapheme cluster: a base and its marks, joined emoji, a flag, or CR LF.
fn is_one_character(text: &str) -> bool {
    let is_mark = |scalar: char| {
        matches!(scalar as u32, 0x300..=0x36F | 0x1AB0..=0x1AFF | 0x1DC0..=0x1DFF | 0x200D | 0x20D0..=0x20FF
            | 0xFE00..=0xFE0F | 0xFE20..=0xFE2F | 0x1F3FB..=0x1F3FF | 0xE0020..=0xE007F)
    };
    let is_flag = text.chars().count() == 2 && text.chars().all(|it| matches!(it as u32, 0x1F1E6..=0x1F1FF));
    let is_joined = text.chars().zip(text.chars().skip(1)).all(|(last, next)| is_mark(next) || last == '\u{200D}');
    !text.is_empty() && (is_joined || is_flag || text == "\r\n")
}

/// A name, subscript or callee, with the arguments that it is applied to.
#[derive(Clone)]
pub(super) struct Use<'a> {
    pub(super) target: Target,
    pub(super) name: ast::Ident,
    /// Those of a compound name, such as `f(x:)`.
    pub(super) labels: Option<&'a [Symbol]>,
    pub(super) arguments: Option<Arguments>,
    pub(super) result: TypeId,
    pub(super) span: Span,
    /// Arithmetic on number literals alone. It counts as one literal: all its parts share one type.
    pub(super) is_literal: bool,
}

impl Use<'_> {
    pub(super) fn argument_values(&self) -> &[DraftId] {
        self.arguments.as_ref().map_or(&[], |arguments| &arguments.values)
    }
}

#[derive(Clone)]
pub(super) enum Target {
    /// Global or local declarations.
    Free(Rc<[DeclId]>),
    Operator(Rc<[DeclId]>),
    Member(DraftId, MemberStyle),
    /// A call of a function value, of a type, or of a value that has `callAsFunction`.
    Value(DraftId),
}

impl Target {
    pub(super) fn base(&self) -> Option<DraftId> {
        if let Self::Member(base, _) | Self::Value(base) = self { Some(*base) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MemberStyle {
    Written,
    /// The base is an implicit `self`.
    Unqualified,
    /// `.name`
    Implicit,
    Super,
}

#[derive(Clone, Default)]
pub(super) struct Arguments {
    pub(super) labels: SmallVec<[Symbol; 4]>,
    pub(super) values: SmallVec<[DraftId; 4]>,
    pub(super) trailing: usize,
}

impl Arguments {
    pub(super) fn labelled(label: &str, value: DraftId) -> Self {
        Self { labels: smallvec![label.into()], values: smallvec![value], trailing: 0 }
    }
    pub(super) fn unlabelled(values: &[DraftId]) -> Self {
        Self { labels: values.iter().map(|_| Symbol::EMPTY).collect(), values: values.into(), trailing: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) decl: DeclId,
    /// For an implicit member, how many levels of `Optional` lie between the context's type and the member's.
    pub(super) unwraps: u8,
}

pub(super) enum Resolution {
    Decl(Choice),
    TupleElement(usize),
    KeyPathApply,
    /// A call of a value of this function type.
    Call(TypeId, Matching),
    /// Stands for another draft.
    Forward(DraftId),
}

pub(super) struct Choice {
    pub(super) decl: DeclId,
    pub(super) substitutions: SubsId,
    /// The instance type that a member is used on, opened if it is an existential.
    pub(super) base: Option<TypeId>,
    /// The declaration's type under the substitutions.
    pub(super) ty: TypeId,
    pub(super) application: Application,
}

pub(super) enum Application {
    None,
    Direct(Matching),
    /// The arguments go to the value that the name gives, in this call.
    OfValue(DraftId),
}

/// A closure, a key path or a statement that gives a value: code that is entered once its context is known.
#[derive(Clone, Copy)]
pub(super) struct ClosureSite<'a> {
    pub(super) syntax: ClosureSyntax<'a>,
    pub(super) ty: TypeId,
    pub(super) scope: ScopeId,
    /// The scope without the closure's capture list.
    pub(super) outer_scope: ScopeId,
    /// The call that it is passed to, and its place among the arguments.
    pub(super) argument: Option<(UseId, usize)>,
    pub(super) span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum ClosureSyntax<'a> {
    Closure(&'a ast::Closure),
    KeyPath(&'a ast::KeyPath),
    /// The key path `\.name` of a dynamic member.
    Property(ast::Ident),
    Statement(&'a ast::Stmt),
}

pub(super) struct ClosureShape {
    /// The closure's own function type, which may need converting to the context's.
    pub(super) ty: TypeId,
    pub(super) result: TypeId,
    /// With the named parameters. There are more of them than the type has if they spread a tuple.
    pub(super) scope: ScopeId,
    /// The only expression, if there is just one.
    pub(super) body: Option<DraftId>,
}

#[derive(Clone, Copy)]
pub(super) struct ScopeEntry {
    pub(super) local: LocalId,
    pub(super) ty: TypeId,
    /// The value of an entry of a capture list.
    pub(super) value: Option<DraftId>,
    pub(super) parent: ScopeId,
}

/// The outcome of checking statements on trial, which counts only if the solution that asked for it is chosen.
pub(super) struct Checked {
    pub(super) function: Function,
    pub(super) local_functions: Vec<(DeclId, Function)>,
    pub(super) warnings: Vec<Diagnostic>,
}
