//! How passes reach code that is not in the module yet.

use super::{FuncId, Module};
use crate::types::{DeclId, DeclRef, SubsId, TypeId};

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

    /// The function for a declaration, with its semantics attributes.
    fn function(&self, module: &mut Module, decl: DeclRef) -> Option<FuncId>;

    /// The library's function with that `@_semantics`.
    fn function_with_semantics(&self, module: &mut Module, semantics: &str) -> Option<FuncId>;

    /// The thunk that implements a requirement for a nominal type. `subs` are those of a call of the requirement:
    /// `Self` first.
    fn witness(&self, module: &mut Module, requirement: DeclRef, subs: SubsId) -> Option<Callee>;

    /// Adds the vtable of a class, if it is the library's and the module lacks it.
    fn link_vtable(&self, module: &mut Module, class: DeclId);

    /// The member of a type, or of an extension of it, with a full name such as `move(by:)`. For a property, its getter.
    fn member(&self, ty: TypeId, full_name: &str) -> Option<DeclRef>;
}

/// For a module that stands alone.
pub(crate) struct NoLibrary;

impl Library for NoLibrary {
    fn link(&self, _: &mut Module, _: FuncId) -> bool {
        false
    }

    fn function(&self, _: &mut Module, _: DeclRef) -> Option<FuncId> {
        None
    }

    fn function_with_semantics(&self, _: &mut Module, _: &str) -> Option<FuncId> {
        None
    }

    fn witness(&self, _: &mut Module, _: DeclRef, _: SubsId) -> Option<Callee> {
        None
    }

    fn link_vtable(&self, _: &mut Module, _: DeclId) {}

    fn member(&self, _: TypeId, _: &str) -> Option<DeclRef> {
        None
    }
}
