//! SIL to native code.
