//! Removes copies of values and of memory, in OSSA.
//!
//! Invariant: an object that can run a `deinit` is released no earlier than before. Only arrays of plain data have
//! their lifetimes shortened, which is what keeps them uniquely referenced.

mod borrows;
mod owned;
mod temporaries;

pub(super) use borrows::release_early;

use super::edit::Editor;

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    if !editor.body.has_ownership {
        return false;
    }
    editor.normalize() | temporaries::run(editor) | owned::run(editor) | borrows::run(editor)
}
