//! How passes reach code that is not in the module yet.

use super::{FuncId, Module};
use crate::types::{DeclId, DeclRef, SubsId};

/// A function with the substitutions to call it with.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Callee {
    pub(crate) function: FuncId,
    pub(crate) subs: SubsId,
}

/// Lowers library code into a module on demand. What a method adds is only declared, until `link` defines it.
pub(crate) trait Library {
    /// Gives a declared function its body, as raw SIL, if the library has one. Returns whether it did.
    fn link(&self, module: &mut Module, function: FuncId) -> bool;

    /// The library's function with that `@_semantics`.
    fn function_with_semantics(&self, module: &mut Module, semantics: &str) -> Option<FuncId>;

    /// The thunk that implements a requirement for a nominal type. `subs` are those of a call of the requirement:
    /// `Self` first.
    fn witness(&self, module: &mut Module, requirement: DeclRef, subs: SubsId) -> Option<Callee>;

    /// Adds the vtable of a class, if it is the library's and the module lacks it.
    fn link_vtable(&self, module: &mut Module, class: DeclId);
}
