//! The library: a small facade over the compiler, which `lib.rs` exports.
//!
//! Invariant: no internal type shows through it, and it does no input or output.

mod diagnostics;
mod inspect;
mod options;

pub use self::diagnostics::{Diagnostic, Error, Location, Severity};
pub use self::inspect::{Block, Function, Global, Instruction, Type, Value};
pub use self::options::{CompileOptions, PrintOptions, ReadOptions};
use super::compilation::{Compilation, ReportOptions};
use super::controls::{Controls, PassOptions};
use super::frontend::{self, InputOptions};
use super::process::Outcome;
use super::validity::Verifier;
use crate::base::{self, SourceFile, Symbol};
use crate::mangle::demangle::{self, Style};
use crate::passes::{self, Goal, Pass};
use crate::sema::Sema;
use crate::silgen::{Extent, SilGen};
use crate::{codegen, sil};

/// Owns the sources and types that a [`Module`] refers to. It serves one module at a time.
#[derive(Default)]
pub struct Context {
    compilation: Option<Compilation>,
}

impl Context {
    /// An empty context.
    pub fn new() -> Self {
        Self::default()
    }

    /// Parses a SIL module of any dialect, without verifying it. `file_name` is only shown in diagnostics.
    pub fn parse_sil(&mut self, file_name: &str, text: &str, options: &ReadOptions) -> Result<Module<'_>, Error> {
        self.read(file_name, text, options, frontend::read_sil)
    }

    /// Checks one Swift file and lowers it to raw SIL, as `adc compile -emit-silgen` does.
    pub fn lower_swift(&mut self, file_name: &str, text: &str, options: &ReadOptions) -> Result<Module<'_>, Error> {
        self.read(file_name, text, options, |compilation, source, options| {
            let parsed = frontend::parse_swift(compilation, &[source])?;
            let imports = parsed.imports();
            let sema = frontend::check_swift(compilation, parsed, options)?;
            let module = frontend::generate_sil(compilation, &sema, &SilGen::new(&sema), imports, Extent::Whole)?;
            Ok((sema, module))
        })
    }

    fn read<'c>(
        &'c mut self,
        file_name: &str,
        text: &str,
        options: &ReadOptions,
        read: impl FnOnce(&'c Compilation, &'c SourceFile, &InputOptions) -> Outcome<(Sema<'c>, sil::Module)>,
    ) -> Result<Module<'c>, Error> {
        let compilation = &*self.compilation.insert(Compilation::new(&ReportOptions::default()));
        let options = InputOptions::new(&options.module_name, options.opaque_values);
        let outcome =
            compilation.add(file_name.into(), text.into()).and_then(|source| read(compilation, source, &options));
        let (sema, sil) = outcome.map_err(|stop| Error::from_stop(compilation, stop))?;
        Ok(Module { compilation, sema, sil })
    }
}

/// A SIL module.
///
/// The methods that transform it take it by value, since one that fails leaves it half done.
pub struct Module<'c> {
    compilation: &'c Compilation,
    sema: Sema<'c>,
    sil: sil::Module,
}

impl Module<'_> {
    /// `raw`, `canonical` or `lowered`.
    pub fn stage(&self) -> &str {
        self.sil.stage.name()
    }

    /// Definitions and declarations, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.sil.functions().map(|(id, _)| Function::new(self.view(), id))
    }

    /// The function with this symbol, without its `@`.
    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        self.sil.function_named(Symbol::new(name)).map(|id| Function::new(self.view(), id))
    }

    /// The global variables, in the order of the text.
    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.sil.globals().map(|(id, _)| Global::new(self.view(), id))
    }

    fn view(&self) -> inspect::View<'_> {
        inspect::View { module: &self.sil, types: &self.compilation.types, sources: &self.compilation.sources }
    }

    /// Checks every function and table, as `adc-sil-verify` does.
    pub fn verify(&self) -> Result<(), Error> {
        let defects = crate::verify::module(&self.compilation.types, &self.sil).defects;
        let diagnostics: Vec<_> = defects.into_iter().map(|defect| defect.diagnostic).collect();
        if diagnostics.is_empty() {
            Ok(())
        } else {
            Err(Error::from_diagnostics(diagnostics, &self.compilation.sources))
        }
    }

    /// Removes and returns the warnings that have been reported so far.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        Diagnostic::convert(self.compilation.diagnostics.take(), &self.compilation.sources)
    }

    /// Verifies the module, and runs passes on it in order. They are named as in [`pass_names`].
    pub fn run_passes(self, names: &[&str]) -> Result<Self, Error> {
        let find = |name: &&str| {
            Pass::named(name).ok_or_else(|| Error::from_message(format!("there is no pass named '{name}'")))
        };
        let passes: Vec<Pass> = names.iter().map(find).collect::<Result<_, _>>()?;
        self.verified()?.transform(|context| passes.into_iter().for_each(|pass| context.run(pass)))
    }

    /// Verifies the module, and runs the whole optimizing pipeline on it, as `adc-sil-opt -O` does.
    pub fn optimize(self) -> Result<Self, Error> {
        self.verified()?.transform(|context| context.optimize_module())
    }

    /// Compiles the program that starts at `main` to an object file, to be linked with libc and libm.
    pub fn compile(mut self, options: &CompileOptions) -> Result<Vec<u8>, Error> {
        frontend::prepare_sil(self.compilation, &self.sema, &mut self.sil)
            .map_err(|stop| Error::from_stop(self.compilation, stop))?;
        let lowered = self.transform(|context| context.run_pipeline(options.optimize, Goal::Codegen))?;
        let CompileOptions { optimize, target, debug_info } = options.clone();
        let options = codegen::Options { optimize, target, debug_info, ..Default::default() };
        let object =
            super::pipeline::generate(lowered.compilation, &lowered.sil, |input| codegen::emit_object(input, &options));
        object.map_err(|stop| Error::from_stop(lowered.compilation, stop))
    }

    /// A wrong derivative type is only a warning, as it is to `adc-sil-opt`.
    fn verified(self) -> Result<Self, Error> {
        Verifier::new(self.compilation).check_input(&self.sil, base::Severity::Warning);
        self.compilation.check().map_err(|stop| Error::from_stop(self.compilation, stop))?;
        Ok(self)
    }

    fn transform(mut self, run: impl FnOnce(&mut passes::Context)) -> Result<Self, Error> {
        let (compilation, options) = (self.compilation, PassOptions::default());
        let mut controls = Controls::new(compilation, &options, Verifier::new(compilation));
        let outcome = controls.run(&mut self.sil, &SilGen::new(&self.sema), run);
        outcome.map(|()| self).map_err(|stop| Error::from_stop(compilation, stop))
    }

    /// The module as text, in the dialect that it was read in.
    pub fn print(&self, options: &PrintOptions) -> String {
        let &PrintOptions { debug_info, operand_types, sorted } = options;
        let options = sil::print::PrintOptions { debug_info, operand_types, sorted };
        sil::print::print_module(&self.sil, &self.compilation.types, &self.compilation.sources, &options)
    }
}

impl std::fmt::Display for Module<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.print(&PrintOptions::default()))
    }
}

impl std::fmt::Debug for Module<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Module").field("name", &self.sil.name).finish_non_exhaustive()
    }
}

/// The names that [`Module::run_passes`] takes.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    Pass::ALL.iter().map(|pass| pass.name())
}

/// What `swift-demangle` prints for a symbol, or `None` if it is not a Swift name.
///
/// ```
/// assert_eq!(adc::demangle("$s4main1fyS2dF").unwrap(), "main.f(Swift.Double) -> Swift.Double");
/// ```
pub fn demangle(symbol: &str) -> Option<String> {
    demangle::demangle(symbol, Style::Full)
}
