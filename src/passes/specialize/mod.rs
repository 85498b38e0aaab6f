//! Removes generics and dynamic dispatch from a whole program.
