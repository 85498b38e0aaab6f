//! Swift tokens and syntax trees.
