//! Types and declarations.
