//! Swift's tokens and syntax tree. Also reads the declarations inside a SIL file.

pub(crate) mod ast;
