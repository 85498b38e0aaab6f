//! The embedded Swift library.
