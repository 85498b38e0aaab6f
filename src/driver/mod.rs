//! Commands, options and all I/O.
