//! Chooses the code for each kind of function that a declaration gives rise to.

use super::SilGen;
use super::captures::Captures;
use crate::sil::{FuncId, Module};
use crate::types::{DeclKind, DeclRef, Entry};

impl SilGen<'_> {
    /// Makes the body of a declaration's function, if it has one.
    pub(super) fn define(&self, module: &mut Module, function: FuncId, origin: DeclRef) {
        let DeclRef { decl, entry } = origin;
        let kind = self.types.decl(decl).kind;
        let is_designated = self.owning_class(decl).is_some() && !self.types.decl(decl).modifiers.is_convenience;
        let tree = match entry {
            Entry::DefaultArgument(index) => self.sema.default_argument_body(decl, index as usize),
            Entry::PropertyInitializer => self.sema.initial_value_body(decl),
            Entry::Allocator if is_designated => None,
            Entry::Function | Entry::Allocator | Entry::Initializer | Entry::Destroyer => self.sema.checked_body(decl),
            _ => None,
        };
        let source = tree.as_deref().map_or_else(Captures::default, |tree| Captures::of(self, tree));
        let is_implicit_accessor = self.sema.body(decl).is_none() && !self.is_requirement(decl);
        let has_code = match entry {
            Entry::Function if matches!(kind, DeclKind::Accessor(_)) => tree.is_some() || is_implicit_accessor,
            Entry::Allocator => tree.is_some() || is_designated,
            Entry::Destroyer | Entry::Deallocator | Entry::GlobalAddressor => true,
            _ => tree.is_some(),
        };
        if !has_code {
            return;
        }
        self.build(module, function, &source, |this, arguments| match (entry, source.code(), kind) {
            (Entry::Allocator, None, _) => this.allocator(decl, arguments),
            (Entry::Allocator | Entry::Initializer, Some(code), _) => this.initializer(origin, code, arguments),
            (Entry::Destroyer, code, _) => this.destroyer(code, arguments),
            (Entry::Deallocator, _, _) => this.deallocator(decl, arguments),
            (Entry::GlobalAddressor, _, _) => this.addressor(decl),
            (_, Some(code), _) => this.function_body(code, arguments),
            (_, None, DeclKind::Accessor(kind)) => this.implicit_accessor(self.storage_or_self(decl), kind, arguments),
            (_, None, _) => {}
        });
    }
}
