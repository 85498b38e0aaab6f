//! The stages that are not connected yet. Each refuses its input.

pub(super) use crate::passes;

pub(super) use crate::silgen;

pub(super) mod parse {
    pub(crate) struct ParseOptions {
        pub module_name: crate::base::Symbol,
        pub opaque_values: bool,
    }
    pub(crate) fn imports(_: &str) -> Vec<&str> {
        vec![]
    }
    pub(crate) fn read_module<'a>(
        _: &'a crate::base::SourceFile,
        _: &'a crate::sema::Sema<'a>,
        _: &ParseOptions,
    ) -> crate::sil::Module {
        panic!("the SIL parser is not connected yet")
    }
}
