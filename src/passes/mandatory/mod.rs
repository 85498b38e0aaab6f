//! The passes that turn raw SIL into canonical SIL, and the diagnostics that they give.
