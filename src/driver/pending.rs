//! The stages that are not connected yet. Each refuses its input.

pub(super) use crate::passes;

pub(super) mod silgen {
    pub(crate) enum Extent {
        Written,
        Whole,
    }
    pub(crate) use crate::sil::NoLibrary as SilGen;
    impl SilGen {
        pub(crate) fn new(_: &crate::sema::Sema) -> Self {
            Self
        }
        pub(crate) fn lower_module(&self, _: Extent) -> crate::sil::Module {
            panic!("silgen is not connected yet")
        }
    }
}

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
