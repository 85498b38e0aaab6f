//! Lowers canonical SIL to the form that code generation takes.
