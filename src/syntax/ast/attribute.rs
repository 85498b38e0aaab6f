//! Attributes and modifiers.

use super::{AccessorKind, Argument, DeclName, Ident, Requirement, TypeExpr};
use crate::base::{Span, Symbol};

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    /// Without the `@`. For a custom attribute, the last component of its type.
    pub(crate) name: Symbol,
    pub(crate) arguments: AttributeArguments,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum AttributeArguments {
    None,
    /// One string literal, unescaped: `@_silgen_name("sin")`, `@_semantics("array.init")`.
    String(Symbol),
    /// The text between the parentheses of any other built-in attribute: `@inline(__always)`, `@convention(c)`.
    Text(Symbol),
    Differentiable(Box<DifferentiableAttribute>),
    /// `@derivative(of:)` and `@transpose(of:)`.
    Derivative(Box<DerivativeAttribute>),
    /// A name that is not built in, such as a property wrapper: `@Clamped<Double>(to: 0...1)`.
    Custom {
        ty: Box<TypeExpr>,
        arguments: Option<Vec<Argument>>,
    },
}

/// `@differentiable(reverse, wrt: x where T: Differentiable)`, on a declaration or a function type.
#[derive(Clone, Debug)]
pub(crate) struct DifferentiableAttribute {
    pub(crate) kind: DifferentiabilitySpelling,
    /// Empty when there is no `wrt:`.
    pub(crate) parameters: Vec<WrtParameter>,
    pub(crate) requirements: Vec<Requirement>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum DifferentiabilitySpelling {
    /// No kind was written. The parser does not warn.
    Bare,
    Reverse,
    Forward,
    Linear,
}

/// `@derivative(of: Base.name(x:).get, wrt: x)`.
#[derive(Clone, Debug)]
pub(crate) struct DerivativeAttribute {
    pub(crate) base: Option<TypeExpr>,
    pub(crate) original: DeclName,
    pub(crate) accessor: Option<AccessorKind>,
    /// Empty when there is no `wrt:`.
    pub(crate) parameters: Vec<WrtParameter>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum WrtParameter {
    Named(Ident),
    Index(usize, Span),
    SelfValue(Span),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) enum AccessLevel {
    Private,
    FilePrivate,
    Internal,
    Package,
    Public,
    Open,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Modifier {
    Access(AccessLevel),
    /// `private(set)`.
    SetterAccess(AccessLevel),
    Static,
    /// `class func`, `class var`.
    Class,
    Final,
    Override,
    Required,
    Convenience,
    Mutating,
    NonMutating,
    /// Also `__consuming`.
    Consuming,
    Borrowing,
    Lazy,
    Weak,
    Unowned,
    UnownedUnsafe,
    Indirect,
    Prefix,
    Postfix,
    Infix,
    Dynamic,
    Optional,
    /// One that means nothing to adc, such as `nonisolated`.
    Ignored,
}

/// All that stands before a declaration's keyword.
#[derive(Clone, Debug, Default)]
pub(crate) struct Annotations {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) modifiers: Vec<(Modifier, Span)>,
}

impl Annotations {
    pub(crate) fn has(&self, modifier: Modifier) -> bool {
        self.modifiers.iter().any(|&(other, _)| other == modifier)
    }

    /// The first attribute of this name.
    pub(crate) fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}
