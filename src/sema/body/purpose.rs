//! What a value is wanted for, which decides how a mismatch of types is worded.

use super::Checker;
use crate::types::{Contents, Known, TypeId, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Value,
    Annotation,
    Argument,
    Assignment,
    /// Of a ternary, or of an `if` or `switch` that gives a value.
    Branch,
    /// Of an `if` or `switch` whose first branch gives the type.
    InferredBranch,
    ClosureResult,
    /// What a closure with a written result type returns.
    DeclaredResult,
    Coercion,
    Condition,
    DefaultArgument,
    Element,
    /// The value of an entry in a dictionary literal.
    Entry,
    /// The only expression of a function.
    ImplicitReturn,
    Key,
    KeyPathValue,
    Return,
    Throw,
    /// Under `throws(E)`.
    TypedThrow,
    Yield,
}

impl Purpose {
    /// Whether an expression that never returns will do.
    pub(super) fn allows_never(self) -> bool {
        matches!(self, Self::ImplicitReturn | Self::Branch | Self::InferredBranch)
    }

    fn destination(self) -> &'static str {
        match self {
            Self::Annotation | Self::Branch => "specified type",
            Self::Argument => "expected argument type",
            Self::ClosureResult | Self::DeclaredResult => "closure result type",
            Self::Condition => "expected condition type",
            Self::Element => "expected element type",
            Self::Entry => "expected dictionary value type",
            Self::Key => "expected dictionary key type",
            Self::Yield => "expected yield type",
            Self::ImplicitReturn | Self::Return => "return type",
            _ => "type",
        }
    }

    pub(super) fn nil_message(self, to: &str) -> String {
        match self {
            Self::Annotation => format!("'nil' cannot initialize specified type '{to}'"),
            Self::Assignment => format!("'nil' cannot be assigned to type '{to}'"),
            Self::ImplicitReturn | Self::Return => format!("'nil' is incompatible with return type '{to}'"),
            _ => format!("'nil' is not compatible with {} '{to}'", self.destination()),
        }
    }
}

impl Checker<'_> {
    pub(super) fn mismatch_message(&self, purpose: Purpose, from: TypeId, to: TypeId) -> String {
        self.telling_mismatch(purpose, from, to).unwrap_or_else(|| self.plain_mismatch(purpose, from, to))
    }

    /// A mismatch whose types show what was probably meant.
    fn telling_mismatch(&self, purpose: Purpose, from_type: TypeId, to_type: TypeId) -> Option<String> {
        let (types, from, to) = (self.types, self.display(from_type), self.display(to_type));
        let is_boolean = purpose == Purpose::Condition;
        let is_bool_result = matches!(purpose, Purpose::Return | Purpose::ImplicitReturn)
            && types.as_known(to_type, Known::Bool).is_some();
        let throws = |ty| types.as_function(ty).map(|function| function.throws);
        let length = |ty| types.as_tuple(ty).map(<[_]>::len).filter(|&length| length > 0);
        Some(match () {
            () if types.optional_payload(from_type) == Some(to_type) => {
                format!("value of optional type '{from}' must be unwrapped to a value of type '{to}'")
            }
            () if is_boolean && types.optional_payload(from_type).is_some() => {
                format!("optional type '{from}' cannot be used as a boolean; test for '!= nil' instead")
            }
            () if (is_boolean || is_bool_result) && types.as_known(from_type, Known::Int).is_some() => {
                format!("type '{from}' cannot be used as a boolean; test for '!= 0' instead")
            }
            () if (throws(from_type), throws(to_type)) == (Some(true), Some(false)) => format!(
                "invalid conversion from throwing function of type '{from}' to non-throwing function type '{to}'"
            ),
            () if types.as_function(from_type).is_some_and(|it| it.params.is_empty() && it.result == to_type) => {
                format!("function produces expected type '{to}'; did you mean to call it with '()'?")
            }
            () if purpose != Purpose::Argument
                && length(from_type).zip(length(to_type)).is_some_and(|(from, to)| from != to) =>
            {
                format!("'{from}' is not convertible to '{to}', tuples have a different number of elements")
            }
            () if types.array_element(from_type).is_some_and(|it| types.has(it, Contents::VARIABLE))
                && types.as_known(to_type, Known::Dictionary).is_some() =>
            {
                "use [:] to get an empty dictionary literal".into()
            }
            () => return None,
        })
    }

    fn plain_mismatch(&self, purpose: Purpose, from_type: TypeId, to_type: TypeId) -> String {
        let (types, from, to) = (self.types, self.display(from_type), self.display(to_type));
        let (is_existential, protocol) =
            (matches!(types.kind(to_type), TypeKind::Existential(_)), to.trim_start_matches("any "));
        let declaration = |ty| types.as_nominal(ty).map(|it| it.0);
        let differs_in_arguments = !types.has(to_type, Contents::VARIABLE)
            && declaration(from_type)
                .is_some_and(|it| Some(it) == declaration(to_type) && !types.is_known(it, Known::Optional));
        match purpose {
            Purpose::Coercion if self.is_box(from_type) || self.is_class(from_type) => {
                format!("'{from}' is not convertible to '{to}'; did you mean to use 'as!' to force downcast?")
            }
            Purpose::Coercion => format!("cannot convert value of type '{from}' to type '{to}' in coercion"),
            Purpose::Annotation if differs_in_arguments => {
                format!("cannot assign value of type '{from}' to type '{to}'")
            }
            Purpose::Annotation if is_existential => {
                format!("value of type '{from}' does not conform to specified type '{protocol}'")
            }
            Purpose::Argument if is_existential => {
                format!("argument type '{from}' does not conform to expected type '{protocol}'")
            }
            Purpose::ImplicitReturn | Purpose::Return if is_existential => {
                format!("return expression of type '{from}' does not conform to '{protocol}'")
            }
            Purpose::ImplicitReturn | Purpose::Return => {
                format!("cannot convert return expression of type '{from}' to return type '{to}'")
            }
            Purpose::Throw => format!("thrown expression type '{from}' does not conform to 'Error'"),
            Purpose::TypedThrow => format!("thrown expression type '{from}' cannot be converted to error type '{to}'"),
            Purpose::Assignment => format!("cannot assign value of type '{from}' to type '{to}'"),
            Purpose::InferredBranch => format!("branches have mismatching types '{to}' and '{from}'"),
            Purpose::DeclaredResult => {
                format!("declared closure result '{to}' is incompatible with return type '{from}'")
            }
            Purpose::DefaultArgument => {
                format!("default argument value of type '{from}' cannot be converted to type '{to}'")
            }
            Purpose::KeyPathValue => {
                format!("key path value type '{from}' cannot be converted to contextual type '{to}'")
            }
            _ => format!("cannot convert value of type '{from}' to {} '{to}'", purpose.destination()),
        }
    }
}
