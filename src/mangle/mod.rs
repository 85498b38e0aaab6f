//! Swift's name mangling.
