//! From source files to SIL that is ready to print or to compile, as `adc compile`, `run`, `bisect` and `explore` share it.

use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::compilation::Compilation;
use super::controls::{Controls, PassOptions};
use super::frontend::{self, InputOptions};
use super::process::{Outcome, Stop};
use super::validity::Verifier;
use crate::base::SourceFile;
use crate::codegen;
use crate::passes::Goal;
use crate::sil::{Library, Module};
use crate::silgen::{Extent, SilGen};

#[derive(clap::Args, Clone)]
pub(super) struct Build {
    /// Swift files, which make one module, or one SIL file
    #[arg(required_unless_present = "list_passes", value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Optimize, which is the default
    #[arg(short = 'O', overrides_with_all = ["optimize", "unoptimized"])]
    optimize: bool,
    /// Do not optimize
    #[arg(long = "Onone", overrides_with_all = ["optimize", "unoptimized"])]
    unoptimized: bool,
    /// The processor to generate code for. By default, this machine's
    #[arg(long, value_name = "CPU")]
    target_cpu: Option<String>,
    /// Make the program fail if memory is still allocated at its end
    #[arg(long)]
    check_leaks: bool,
    #[command(flatten)]
    pub(super) input: InputOptions,
    #[command(flatten)]
    pub(super) passes: PassOptions,
}

/// A module that has come through the frontend, with all that is needed to take it further.
pub(super) struct Unit<'a, 'library> {
    pub(super) module: Module,
    pub(super) controls: Controls<'a>,
    library: &'library dyn Library,
    build: &'a Build,
}

impl Unit<'_, '_> {
    pub(super) fn run_passes(&mut self, goal: Goal) -> Outcome {
        self.controls.run(&mut self.module, self.library, |context| context.run_pipeline(!self.build.unoptimized, goal))
    }
}

impl Build {
    pub(super) fn read<'c>(&self, compilation: &'c Compilation) -> Outcome<Vec<&'c SourceFile>> {
        let mut seen = FxHashSet::default();
        if let Some(path) = self.files.iter().find(|&path| !seen.insert(path.canonicalize().unwrap_or(path.clone()))) {
            return Err(Stop::Usage(format!("the file '{}' is given twice", path.display())));
        }
        let sources = self.files.iter().map(|path| compilation.read(path)).collect::<Outcome<Vec<_>>>()?;
        if sources.len() > 1 && sources.iter().any(|source| frontend::is_sil(source)) {
            return Err(Stop::Usage("a SIL file is a whole module, and cannot be compiled with other files".into()));
        }
        Ok(sources)
    }

    /// Runs the frontend, and then `rest` on its module.
    pub(super) fn with_unit<'a, T>(
        &'a self,
        compilation: &'a Compilation,
        sources: &[&'a SourceFile],
        extent: Extent,
        rest: impl FnOnce(Unit<'a, '_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let proceed = |module: Module, library: &dyn Library| {
            let verifier = Verifier::new(compilation);
            if !module.text.is_parsed && self.passes.enable_sil_verify_all {
                verifier.check_output("SIL generation", &module)?;
            }
            rest(Unit { module, controls: Controls::new(compilation, &self.passes, verifier), library, build: self })
        };
        match sources {
            [source] if frontend::is_sil(source) => {
                let (sema, mut module) = frontend::read_sil(compilation, source, &self.input)?;
                frontend::prepare_sil(compilation, &sema, &mut module)?;
                proceed(module, &SilGen::new(&sema))
            }
            _ => frontend::with_swift(compilation, sources, &self.input, extent, proceed),
        }
    }

    /// The module as code generation needs it.
    pub(super) fn lower(&self, compilation: &Compilation) -> Outcome<Module> {
        self.with_unit(compilation, &self.read(compilation)?, Extent::Written, |mut unit| {
            unit.run_passes(Goal::Codegen).map(|()| unit.module)
        })
    }

    pub(super) fn codegen_options(&self) -> codegen::Options {
        codegen::Options {
            optimize: !self.unoptimized,
            cpu: self.target_cpu.clone(),
            check_leaks: self.check_leaks,
            ..Default::default()
        }
    }
}

/// Runs one of the code generator's entry points.
pub(super) fn generate<T>(
    compilation: &Compilation,
    module: &Module,
    entry: impl FnOnce(codegen::Input) -> Option<T>,
) -> Outcome<T> {
    let Compilation { types, sources, diagnostics, .. } = compilation;
    compilation
        .stage("generating code", || entry(codegen::Input { module, types, sources, diagnostics }))
        .ok_or(Stop::Reported)
}
