use crate::sema::{Sema, tree::Body};
use crate::types::*;
use std::rc::Rc;
impl Sema<'_> {
    pub(crate) fn checked_body(&self, _: DeclId) -> Option<Rc<Body>> {
        None
    }
    pub(crate) fn initial_value_body(&self, _: DeclId) -> Option<Rc<Body>> {
        None
    }
    pub(crate) fn default_argument_body(&self, _: DeclId, _: usize) -> Option<Rc<Body>> {
        None
    }
    pub(crate) fn opaque_underlying(&self, _: DeclId, _: u16) -> Option<TypeId> {
        None
    }
}
