//! The library's options. Each struct may gain fields, so callers start from its default.

/// How to read a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The module's name; by default, `main`.
    pub module_name: String,
    /// The SIL passes values of any type directly, as under `-enable-sil-opaque-values`.
    pub opaque_values: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { module_name: "main".into(), opaque_values: false }
    }
}

/// How to print a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Print locations and scopes.
    pub debug_info: bool,
    /// Print the types of operands, even if the module was read without them.
    pub operand_types: bool,
    /// Order functions and tables by name, and blocks in reverse postorder.
    pub sorted: bool,
}

/// How to compile a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// On by default.
    pub optimize: bool,
    /// A target triple; by default, this machine's.
    pub target: Option<String>,
    /// Emit DWARF line tables.
    pub debug_info: bool,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self { optimize: true, target: None, debug_info: false }
    }
}
