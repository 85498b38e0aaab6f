//! Checked Swift to raw SIL.
