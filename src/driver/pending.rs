//! The stages that are not connected yet. Each refuses its input.

pub(super) mod passes {
    use crate::base::{Diagnostics, SourceMap, Span};
    use crate::sil::{FuncId, Library, Module};
    #[derive(Clone, Copy, PartialEq, Debug)]
    pub(crate) struct Pass;
    impl Pass {
        pub(crate) const ALL: &[Pass] = &[];
        pub(crate) fn name(self) -> &'static str {
            ""
        }
        pub(crate) fn summary(self) -> &'static str {
            ""
        }
        pub(crate) fn named(_: &str) -> Option<Self> {
            None
        }
        pub(crate) fn is_required(self) -> bool {
            true
        }
    }
    pub(crate) enum Goal {
        Canonical,
        Codegen,
    }
    pub(crate) trait Observer {
        fn should_run(&mut self, p: Pass, f: Option<FuncId>, m: &Module) -> bool;
        fn after(&mut self, p: Pass, f: Option<FuncId>, m: &Module, c: bool) -> bool;
    }
    pub(crate) struct Context;
    impl Context {
        pub(crate) fn new(
            _: &mut Module,
            _: &crate::types::Types,
            _: &dyn Library,
            _: &SourceMap,
            diagnostics: &Diagnostics,
            _: &mut dyn Observer,
        ) -> Self {
            diagnostics.warning(Span::NONE, "the passes are not connected yet");
            Self
        }
        pub(crate) fn run(&mut self, _: Pass) {}
        pub(crate) fn run_pipeline(&mut self, _: bool, _: Goal) {}
    }
    pub(crate) fn pass_graph() -> Vec<(&'static str, &'static str, &'static str)> {
        vec![]
    }
}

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
