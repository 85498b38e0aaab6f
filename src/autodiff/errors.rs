//! Why a derivative is lost, and how that is told to the user.

use crate::base::{Diagnostic, Span, Symbol, limits};
use crate::types::{DeclId, SignatureId, TypeId, Types};

/// An operation that lets a value through but not its derivative.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Loss {
    /// To an integer, or to bits.
    Conversion,
    /// A call of a function value that is not `@differentiable`.
    OpaqueFunction,
    /// A call of a `@differentiable` value, through a parameter that it is not differentiable in.
    NoDerivativeParameter,
    /// A call of a function without a body.
    ExternalFunction(Symbol),
    /// A call that only specialization can resolve.
    Unresolved,
    Capture,
    /// A write in a deinitializer, to another object.
    Deinit,
    Existential,
    /// A `Differentiable` class within an array, an optional or a tuple among the parameters or results.
    ObjectInContainer,
    Global,
    RawMemory,
    /// An array of a type that holds such an array, and has no `TangentVector`.
    RecursiveType(TypeId),
    Text,
    TangentNotStruct(TypeId),
    PropertyNotDifferentiable(DeclId),
    TangentPropertyNotFound(DeclId),
    TangentPropertyNotStored(DeclId),
    /// With the type that it should have.
    TangentPropertyWrongType(DeclId, TypeId),
    /// A function that needs its own derivative, or derivatives nested past the limit.
    EndlessNesting,
    /// The stdlib is needed and absent.
    NoLibrary,
    /// The function cannot be found, or has no derivative type.
    UnknownFunction,
    /// An instruction without a rule.
    Instruction(&'static str),
}

/// A failure to differentiate: the operation at fault, and the calls that lead to it, innermost first.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub(crate) loss: Loss,
    pub(crate) span: Span,
    pub(crate) calls: Vec<Span>,
}

pub(crate) type Outcome<T> = Result<T, Failure>;

const CUT_OFF: &str = "use 'withoutDerivative(at:)' if it is meant to be a constant";

impl Failure {
    pub(crate) fn new(loss: Loss, span: Span) -> Self {
        Self { loss, span, calls: Vec::new() }
    }

    /// `request` is the attribute or conversion that asked for the derivative.
    pub(crate) fn diagnostic(&self, types: &Types, request: Span, is_user_code: impl Fn(Span) -> bool) -> Diagnostic {
        let mut trail: Vec<_> = [self.span].iter().chain(&self.calls).copied().filter(|&it| is_user_code(it)).collect();
        trail.dedup();
        let culprit = trail.first().copied().unwrap_or(request);
        let diagnostic = match self.loss {
            Loss::OpaqueFunction | Loss::NoDerivativeParameter => {
                Diagnostic::error(culprit, "expression is not differentiable")
            }
            _ => Diagnostic::error(request.or(culprit), "function is not differentiable"),
        };
        let calls = trail.iter().skip(1).rev();
        let diagnostic = calls.fold(diagnostic, |it, &call| it.with_note(call, "when differentiating this call"));
        diagnostic.with_note(culprit, self.loss.explain(types))
    }
}

impl Loss {
    fn explain(self, types: &Types) -> String {
        let show = |ty| types.display(ty, SignatureId::EMPTY);
        let property = |field: DeclId| {
            let (name, parent) = (types.decl(field).name, types.decl(field).parent.map(|it| types.decl(it).name));
            let parent = parent.unwrap_or_default();
            (format!("cannot differentiate access to property '{parent}.{name}' because"), parent, name)
        };
        match self {
            Self::Conversion => format!("cannot differentiate through a non-differentiable result; {CUT_OFF}"),
            Self::OpaqueFunction => {
                "opaque non-'@differentiable' function is not differentiable; mark its type '@differentiable(reverse)'"
                    .into()
            }
            Self::NoDerivativeParameter => {
                format!("cannot differentiate with respect to a '@noDerivative' parameter; {CUT_OFF}")
            }
            Self::ExternalFunction(name) => {
                format!(
                    "cannot differentiate '{name}', which has no body; register a derivative with '@derivative(of:)'"
                )
            }
            Self::Unresolved => "cannot differentiate this call until its generic arguments are known".into(),
            Self::Capture => format!(
                "cannot differentiate this closure with respect to what it captures; pass the value as an argument, or {CUT_OFF}"
            ),
            Self::Deinit => "cannot differentiate what a deinitializer writes to other objects; use 'defer'".into(),
            Self::Existential => {
                "cannot differentiate through an existential value; use a generic type or an enum".into()
            }
            Self::Global => {
                "cannot differentiate writes to global variables; use a local or an 'inout' parameter".into()
            }
            Self::RawMemory => "cannot differentiate through an unsafe pointer; use an array".into(),
            Self::RecursiveType(ty) => format!(
                "cannot differentiate through an array of '{}', which contains itself; make it conform to 'Differentiable'",
                show(ty)
            ),
            Self::ObjectInContainer => {
                "cannot differentiate with respect to class instances in an array, optional or tuple; use a struct"
                    .into()
            }
            Self::Text => format!("cannot differentiate through a conversion to text; {CUT_OFF}"),
            Self::TangentNotStruct(ty) => format!(
                "cannot differentiate access to a property of '{0}' because '{0}.TangentVector' is not a struct",
                show(ty)
            ),
            Self::PropertyNotDifferentiable(field) => format!(
                "{} property type '{}' does not conform to 'Differentiable'",
                property(field).0,
                show(types.decl(field).ty())
            ),
            Self::TangentPropertyNotFound(field) => {
                let (because, parent, name) = property(field);
                format!("{because} '{parent}.TangentVector' does not have a stored property named '{name}'")
            }
            Self::TangentPropertyNotStored(field) => {
                let (because, parent, name) = property(field);
                format!("{because} '{parent}.TangentVector.{name}' is not a stored property")
            }
            Self::TangentPropertyWrongType(field, expected) => {
                let (because, parent, name) = property(field);
                format!("{because} '{parent}.TangentVector.{name}' does not have expected type '{}'", show(expected))
            }
            Self::EndlessNesting => {
                format!("derivatives nest without end, or past the limit of {}", limits::DERIVATIVE_ORDER)
            }
            Self::NoLibrary => "this derivative needs the Swift library; add 'import Swift'".into(),
            Self::UnknownFunction => {
                "a '@differentiable' function can only be formed from a reference to a function or a literal closure, \
                 with differentiable parameters and results"
                    .into()
            }
            Self::Instruction(name) => format!("cannot differentiate the '{name}' instruction"),
        }
    }
}
