//! Typed expressions.
//!
//! There are no load nodes. `Local`, `Global`, `Member`, `TupleElement`, `Force`, `BindOptional`, `Open` and
//! `KeyPathApply` are storage paths: written to under `Assign` and `InOut`, and read anywhere else. The checker has
//! made sure that a written path is mutable, but for a `let` that may be initialized there.

use num_bigint::BigInt;

use super::{Function, LocalId, Stmt};
use crate::base::{Span, Symbol};
use crate::types::{DeclId, SubsId, TypeId};

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
}

impl Expr {
    pub(in crate::sema) fn unit(span: Span) -> Self {
        Self { kind: ExprKind::Tuple(Vec::new()), ty: TypeId::VOID, span }
    }

    /// This value, after running the statements.
    pub(in crate::sema) fn after(self, statements: Vec<Stmt>) -> Self {
        if statements.is_empty() {
            return self;
        }
        Self { ty: self.ty, span: self.span, kind: ExprKind::Sequence(statements, Box::new(self)) }
    }
}

/// A declaration with an argument for each generic parameter in its signature, outer ones first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DeclRef {
    pub(crate) decl: DeclId,
    pub(crate) substitutions: SubsId,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    /// Of any type that can be written so: a builtin, a library scalar, or a conformer of the literal's protocol.
    Literal(Literal),
    /// Always an `Array`: a literal of another type is a call of its initializer. Also the arguments of a variadic.
    Array(Vec<Expr>),
    Tuple(Vec<Expr>),
    /// `T.self`, or the base of a static member. The type is the metatype.
    Metatype,
    /// `type(of: operand)`.
    TypeOf(Box<Expr>),

    Local(LocalId),
    /// A variable that is no member and no plain local: global, or local with accessors.
    Global(DeclRef),
    /// A property, static or not, or a subscript.
    Member(Box<Member>),
    TupleElement(Box<Expr>, usize),
    /// `operand!`.
    Force(Box<Expr>),
    /// `operand?`: the payload, or else leaves the innermost `OptionalChain` with `nil`.
    BindOptional(Box<Expr>),
    /// The value inside an existential, or the type inside an existential metatype. This node's type is the opened
    /// type. All mentions of that type come after this node in evaluation order, within the same full expression.
    Open(Box<Expr>),
    /// `root[keyPath: path]`.
    KeyPathApply {
        root: Box<Expr>,
        path: Box<Expr>,
    },

    /// A global or local function as a value. References to methods, initializers and cases become closures.
    Function(DeclRef),
    /// Also an autoclosure. The type says whether it throws and whether it escapes.
    Closure(Box<Function>),
    Call(Box<Call>),
    /// As an argument or receiver only. The type is that of the storage.
    InOut(Box<Expr>),
    /// As an argument only: the default value of the callee's parameter in this position.
    DefaultArgument,
    /// `self.init(...)` or `super.init(...)`, given as a call of the initializer, whose receiver is the metatype.
    /// The call may be under a `Force`. If its type is optional, `nil` fails the enclosing initializer. Gives `()`.
    Delegate {
        call: Box<Expr>,
        is_super: bool,
    },

    /// An implicit conversion from the operand's type to this one: into or between optionals, erasure to an
    /// existential, class and metatype upcasts, tuples element by element, and functions (to and from
    /// `@differentiable` too). Collection upcasts are library calls instead, at any depth.
    Convert(Box<Expr>),
    Cast {
        kind: CastKind,
        operand: Box<Expr>,
        target: TypeId,
    },
    /// Where `BindOptional` exits to. The operand has this node's optional type.
    OptionalChain(Box<Expr>),
    /// `try?`. The operand has this node's optional type.
    OptionalTry(Box<Expr>),
    ForceTry(Box<Expr>),

    /// The destination is a storage path, `Discard`, or a `Tuple` of destinations. Gives `()`.
    Assign {
        destination: Box<Expr>,
        value: Box<Expr>,
    },
    /// `_` as a destination.
    Discard,
    Ternary {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Runs the statements, then gives the value, in one scope. If the last is a `defer`, that is the call's around it.
    Sequence(Vec<Stmt>, Box<Expr>),
    /// An `if` or `switch` as a value. Each branch ends in `StmtKind::Then`, or does not end.
    Statement(Box<Stmt>),
}

#[derive(Clone, Debug)]
pub(crate) enum Literal {
    /// With its sign. It may be too large for its type: the checker refuses that only for the library's integers.
    Integer(BigInt),
    /// Decimal or hexadecimal, with its sign and without underscores.
    Float(Symbol),
    Bool(bool),
    /// The type is a `String`, `StaticString`, `Character` or `Unicode.Scalar`, or a conformer of one of the three
    /// text literal protocols: the widest that it conforms to applies.
    String(Box<str>),
    /// The type is always an `Optional`.
    Nil,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Has the type that declares the member, or its metatype. Never `InOut`: the access decides.
    pub(crate) base: Expr,
    pub(crate) storage: DeclRef,
    /// For a subscript, one for each parameter.
    pub(crate) indices: Vec<Expr>,
    /// No dynamic dispatch.
    pub(crate) is_super: bool,
    /// Bypasses observers, as in the type's own initializers and the property's own observers.
    pub(crate) is_direct: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) callee: Callee,
    /// One for each parameter, in order.
    pub(crate) arguments: Vec<Expr>,
    /// False also for a `rethrows` function that is given nothing that throws.
    pub(crate) can_throw: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Callee {
    /// A global, local or `Builtin` function.
    Function(DeclRef),
    /// A method, a member operator, an initializer or an enum case (with no arguments if it has no payload).
    /// The receiver is `InOut` for a mutating method, and a metatype for all but instance methods.
    Method { receiver: Expr, method: DeclRef, is_super: bool },
    /// A value of function type.
    Value(Expr),
}

impl Callee {
    pub(in crate::sema) fn declaration(&self) -> Option<DeclRef> {
        if let Self::Function(callee) | Self::Method { method: callee, .. } = self { Some(*callee) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum CastKind {
    /// `is`
    Test,
    /// `as?`
    Conditional,
    /// `as!`
    Forced,
}
