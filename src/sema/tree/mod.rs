//! The typed tree: what the checker makes of a body, and all that SIL generation reads.
//!
//! Invariant: nothing is left to resolve. Each name is a local or a declaration with its substitutions, each call has
//! one argument for each parameter, and an operand has exactly the type that its user wants. Types hold no type
//! variables and no errors, and are written in the generic parameters of the enclosing function.

mod expr;
mod stmt;
mod walk;

use cranelift_entity::PrimaryMap;

pub(crate) use expr::{Call, Callee, CastKind, DeclRef, Expr, ExprKind, Literal, Member};
pub(crate) use stmt::{Block, Case, CaseLabel, Condition, ForIn, Pattern, PatternKind, Stmt, StmtKind};
pub(crate) use walk::Node;

use crate::base::{Span, Symbol, define_id};
use crate::types::{DeclId, TypeId};

define_id!(
    /// A variable or parameter, unique among a body and all the closures and local functions in it.
    LocalId,
    "local"
);
define_id!(
    /// A statement that `break` or `continue` can name.
    TargetId,
    "target"
);

/// A function, accessor, initializer or deinitializer; or, as a function without parameters, top-level code, a
/// default argument or the initial value of a variable.
#[derive(Debug)]
pub(crate) struct Body {
    /// May hold entries that the tree never mentions.
    pub(crate) locals: PrimaryMap<LocalId, Local>,
    pub(crate) function: Function,
    /// The functions, and accessors of variables, that are declared anywhere inside. They share `locals`.
    pub(crate) local_functions: Vec<(DeclId, Function)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    /// Empty for `_` and for a temporary that the checker made.
    pub(crate) name: Symbol,
    /// Without `inout`; an array for a variadic parameter.
    pub(crate) ty: TypeId,
    pub(crate) kind: LocalKind,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum LocalKind {
    /// A constant, or a parameter that is passed by value.
    Let,
    /// A variable, or `self` in the initializer of a value type.
    Var,
    /// An `inout` parameter, or `self` in a mutating method.
    InOut,
    /// A `weak var`. Its type is optional.
    Weak,
    Unowned,
}

/// The code of a declaration or closure. Implicit returns are written out, but for falling off the end.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    /// A metatype in a static member; the instance in an initializer.
    pub(crate) self_parameter: Option<LocalId>,
    /// In source order. An accessor has the new value first, then the indices.
    pub(crate) parameters: Vec<LocalId>,
    /// The type of what `return` gives: `()` in an initializer, and what stands behind a `some P`.
    pub(crate) result: TypeId,
    pub(crate) block: Block,
}

impl Function {
    /// A function of one statement, without parameters.
    pub(super) fn returning(statement: Stmt, result: TypeId, span: Span) -> Self {
        Self {
            self_parameter: None,
            parameters: Vec::new(),
            result,
            block: Block { statements: vec![statement], span },
        }
    }
}
