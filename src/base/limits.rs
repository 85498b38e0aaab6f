//! Bounds on input, set above anything real. Past one, the input is refused with an error that names it.

/// Bytes of input in one run. Offsets are 32 bits wide, and the library needs some of them.
pub(crate) const SOURCE_BYTES: usize = 2 << 30;

/// Depth of nested types, expressions, patterns and blocks.
pub(crate) const NESTING_DEPTH: usize = 256;

/// Depth of the type arguments of a specialization, which polymorphic recursion would grow for ever.
pub(crate) const SPECIALIZATION_DEPTH: usize = 64;

/// Parts of the type arguments of a specialization, which polymorphic recursion may double at each level.
pub(crate) const SPECIALIZATION_SIZE: usize = 10_000;

/// Deeply nested types that one dynamic call chooses among, which wrapping existentials would multiply for ever.
pub(crate) const NESTED_DYNAMIC_TYPES: usize = 1_000;

/// Steps that the type checker may spend on one expression.
pub(crate) const SOLVER_STEPS: usize = 1_000_000;

/// Derivatives of derivatives.
pub(crate) const DERIVATIVE_ORDER: usize = 16;

/// The stack of each compiler thread: room for input nested to the limits above.
pub(crate) const STACK_BYTES: usize = 256 << 20;
