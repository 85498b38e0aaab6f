//! The stages that are not connected yet. Each refuses its input.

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
