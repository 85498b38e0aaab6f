//! Brings a parsed module to the form that our frontend would have given it, before it is compiled.
//!
//! Invariant: the module verified before, means the same after, and is never printed for swiftc again.

mod idioms;
mod opaque;
mod spellings;

use super::Module;
use crate::types::Types;

impl Module {
    pub(crate) fn naturalize(&mut self, types: &Types) {
        for (_, function) in self.functions_mut() {
            function.body_mut().into_iter().for_each(|body| idioms::rewrite(types, body));
        }
        spellings::simplify(types, self);
    }
}
