//! Automatic differentiation of SIL.
