//! Swift's name mangling.
pub(crate) mod demangle;
