//! Facts computed from SIL. Nothing here edits it.
