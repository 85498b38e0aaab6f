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
    ClosureResult,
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
    Yield,
}

impl Purpose {
    /// Whether an expression that never returns will do.
    pub(super) fn allows_never(self) -> bool {
        matches!(self, Self::ImplicitReturn | Self::Branch)
    }

    fn destination(self) -> &'static str {
        match self {
            Self::Annotation | Self::Branch => "specified type",
            Self::Argument => "expected argument type",
            Self::ClosureResult => "closure result type",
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
    pub(super) fn mismatch_message(&self, purpose: Purpose, from_type: TypeId, to_type: TypeId) -> String {
        let (types, from, to) = (self.types, self.display(from_type), self.display(to_type));
        let is_boolean = purpose == Purpose::Condition;
        let is_existential = matches!(types.kind(to_type), TypeKind::Existential(_));
        let throws = |ty| types.as_function(ty).map(|function| function.throws);
        let declaration = |ty| types.as_nominal(ty).map(|it| it.0);
        match purpose {
            _ if types.optional_payload(from_type) == Some(to_type) && !is_boolean => {
                format!("value of optional type '{from}' must be unwrapped to a value of type '{to}'")
            }
            _ if is_boolean && types.optional_payload(from_type).is_some() => {
                format!("optional type '{from}' cannot be used as a boolean; test for '!= nil' instead")
            }
            _ if is_boolean && types.as_known(from_type, Known::Int).is_some() => {
                format!("type '{from}' cannot be used as a boolean; test for '!= 0' instead")
            }
            _ if (throws(from_type), throws(to_type)) == (Some(true), Some(false)) => {
                format!(
                    "invalid conversion from throwing function of type '{from}' to non-throwing function type '{to}'"
                )
            }
            _ if types.as_function(from_type).is_some_and(|it| it.params.is_empty() && it.result == to_type) => {
                format!("function produces expected type '{to}'; did you mean to call it with '()'?")
            }
            Purpose::Coercion if self.is_box(from_type) || self.is_class(from_type) => {
                format!("'{from}' is not convertible to '{to}'; did you mean to use 'as!' to force downcast?")
            }
            Purpose::Annotation
                if !types.has(to_type, Contents::VARIABLE)
                    && declaration(from_type)
                        .is_some_and(|it| Some(it) == declaration(to_type) && !types.is_known(it, Known::Optional)) =>
            {
                format!("cannot assign value of type '{from}' to type '{to}'")
            }
            Purpose::ImplicitReturn | Purpose::Return if is_existential => {
                format!("return expression of type '{from}' does not conform to '{}'", to.trim_start_matches("any "))
            }
            Purpose::Throw => format!("thrown expression type '{from}' does not conform to 'Error'"),
            Purpose::Assignment => format!("cannot assign value of type '{from}' to type '{to}'"),
            Purpose::Argument | Purpose::Annotation if is_existential => {
                let subject = if purpose == Purpose::Argument { "argument type" } else { "value of type" };
                let place = if purpose == Purpose::Argument { "expected type" } else { purpose.destination() };
                format!("{subject} '{from}' does not conform to {place} '{}'", to.trim_start_matches("any "))
            }
            Purpose::ImplicitReturn | Purpose::Return => {
                format!("cannot convert return expression of type '{from}' to return type '{to}'")
            }
            Purpose::Coercion => format!("cannot convert value of type '{from}' to type '{to}' in coercion"),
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
