//! The functions whose derivatives are rules, known by their `[_semantics]`.

use crate::base::Symbol;
use crate::sil::{Body, Function, InstId, Module};

/// The semantics of `array.get_element` for a loadable element, with a direct result.
pub(crate) const DIRECT_GET: &str = "autodiff.get_element";

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Primitive {
    Empty,
    Repeating,
    Count,
    Get,
    MakeMutable,
    ElementAddress,
    Append,
    RemoveLast,
    Reserve,
    AllocateLiteral,
    FinalizeLiteral,
    /// Its results are constants.
    NonVarying,
    /// Turns values into text.
    Opaque,
    WrappedGetter(Symbol),
    WrappedSetter(Symbol),
}

const BY_SEMANTICS: [(&str, Primitive); 14] = [
    ("array.init.empty", Primitive::Empty),
    ("array.init", Primitive::Repeating),
    ("array.get_count", Primitive::Count),
    ("array.get_element", Primitive::Get),
    (DIRECT_GET, Primitive::Get),
    ("array.make_mutable", Primitive::MakeMutable),
    ("array.get_element_address", Primitive::ElementAddress),
    ("array.append_element", Primitive::Append),
    ("array.remove_last", Primitive::RemoveLast),
    ("array.reserve_capacity", Primitive::Reserve),
    ("array.uninitialized_intrinsic", Primitive::AllocateLiteral),
    ("array.finalize_intrinsic", Primitive::FinalizeLiteral),
    ("autodiff.nonvarying", Primitive::NonVarying),
    ("autodiff.opaque", Primitive::Opaque),
];

impl Primitive {
    pub(crate) fn of(function: &Function) -> Option<Self> {
        if function.semantics.is_empty() {
            return None;
        }
        let listed = BY_SEMANTICS.iter().find(|(name, _)| function.has_semantics(name)).map(|it| it.1);
        let property = |prefix| function.semantics_after(prefix).map(Symbol::new);
        listed
            .or_else(|| property("autodiff.wrapped_getter.").map(Self::WrappedGetter))
            .or_else(|| property("autodiff.wrapped_setter.").map(Self::WrappedSetter))
    }

    /// The primitive that an instruction calls.
    pub(crate) fn called_by(module: &Module, body: &Body, inst: InstId) -> Option<Self> {
        Self::of(&module[body.direct_callee(inst).filter(|_| body.op(inst).is_call())?])
    }

    /// The name that the library has it under.
    pub(crate) fn semantics(self) -> &'static str {
        BY_SEMANTICS.iter().find(|it| it.1 == self).map_or("", |it| it.0)
    }
}
