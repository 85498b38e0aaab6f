//! Bounds on input, set above anything real. Past one, the input is refused with an error that names it.

/// Bytes of input in one run. Offsets are 32 bits wide, and the library needs some of them.
pub(crate) const SOURCE_BYTES: usize = 2 << 30;

/// Depth of nested types, expressions, patterns and blocks.
pub(crate) const NESTING_DEPTH: usize = 256;

/// Parts of one type as it would be written out, which aliases and inference may double at each step.
pub(crate) const TYPE_SIZE: usize = 200_000;

/// Values that one struct or enum holds inline, at any depth.
pub(crate) const INLINE_VALUES: usize = 1_000_000;

/// Length of a chain of declarations, each of which needs the next to be resolved first.
pub(crate) const DEPENDENCY_DEPTH: usize = 4_096;

/// Characters of a number literal.
pub(crate) const NUMBER_LENGTH: usize = 10_000;

/// Depth of the type arguments of a specialization, which polymorphic recursion would grow for ever.
pub(crate) const SPECIALIZATION_DEPTH: usize = 64;

/// Parts of the type arguments of a specialization, which polymorphic recursion may double at each level.
pub(crate) const SPECIALIZATION_SIZE: usize = 10_000;

/// Specializations for deeply nested types, which generic functions that call each other may double at each call.
pub(crate) const NESTED_SPECIALIZATIONS: usize = 20_000;

/// Deeply nested types that one dynamic call chooses among, which wrapping existentials would multiply for ever.
pub(crate) const NESTED_DYNAMIC_TYPES: usize = 1_000;

/// Steps that the type checker may spend on one expression.
pub(crate) const SOLVER_STEPS: usize = 200_000;

/// Steps to check that one `switch` is exhaustive.
pub(crate) const EXHAUSTIVENESS_STEPS: usize = 1_000_000;

/// Derivatives of derivatives.
pub(crate) const DERIVATIVE_ORDER: usize = 16;

/// The stack of each compiler thread: room for input nested to the limits above.
pub(crate) const STACK_BYTES: usize = 256 << 20;
