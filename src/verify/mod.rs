//! The SIL verifier.
