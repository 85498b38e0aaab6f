//! `adc-sil-opt`.

use std::path::PathBuf;

use super::graphs::{self, GraphOptions};
use crate::base::Severity;
use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::controls::{self, Controls, PassOptions};
use crate::driver::files;
use crate::driver::frontend::{self, InputOptions};
use crate::driver::process::Outcome;
use crate::driver::validity::Verifier;
use crate::driver::workbench::dot::Graph;
use crate::passes::Pass;
use crate::sil::print::{PrintOptions, stream_module};
use crate::sil::{Library, Module};
use crate::silgen::SilGen;

/// Read SIL, verify it, run passes on it in the order given, and print it
#[derive(clap::Parser)]
#[command(
    name = "adc-sil-opt",
    override_usage = "adc-sil-opt [-PASS]... [OPTIONS] [FILE]",
    after_help = "\
Long options take one dash or two. -list-passes names the passes.

Examples:
  adc-sil-opt -differentiation -sil-combine in.sil -o out.sil
  swiftc -emit-silgen model.swift | adc-sil-opt -inline -print-changed"
)]
pub(super) struct SilOpt {
    /// The module. By default, standard input
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    #[arg(long = "pass", hide = true, value_name = "PASS", value_parser = controls::pass_parser())]
    passes: Vec<Pass>,
    /// Run the whole optimizing pipeline, before any pass that is named
    #[arg(short = 'O')]
    optimize: bool,
    /// Where to write. By default, to standard output
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Order functions and tables by name, and blocks in reverse post-order
    #[arg(long)]
    emit_sorted_sil: bool,
    /// Print locations and scopes
    #[arg(long, alias = "emit-verbose-sil")]
    sil_print_debuginfo: bool,
    /// Print the types of operands, even if the input leaves them out
    #[arg(long)]
    sil_print_types: bool,
    /// Never verify
    #[arg(long)]
    sil_verify_none: bool,
    /// Do not verify the input
    #[arg(long)]
    sil_disable_input_verify: bool,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    controls: PassOptions,
    #[command(flatten)]
    graphs: GraphOptions,
    #[command(flatten)]
    report: ReportOptions,
}

impl SilOpt {
    pub(super) fn run(mut self) -> Outcome {
        self.controls.list_if_asked()?;
        if self.graphs.emit_dot == Some(Graph::Passes) {
            return files::write_output(self.output.as_deref(), graphs::passes().as_bytes());
        }
        self.controls.enable_sil_verify_all &= !self.sil_verify_none;
        Compilation::run(&self.report, |compilation| {
            let read = frontend::read_sound_parts(compilation, &self.file, &self.input)?;
            // The process is about to end, and freeing a large module takes a good part of the run.
            let (sema, module) = &mut *std::mem::ManuallyDrop::new(read);
            self.transform(compilation, module, &SilGen::new(sema))?;
            self.write(compilation, module)
        })
    }

    fn write(&self, compilation: &Compilation, module: &Module) -> Outcome {
        if let Some(graph) = graphs::draw(&self.graphs, compilation, module) {
            return files::write_output(self.output.as_deref(), graph.as_bytes());
        }
        let options = PrintOptions {
            debug_info: self.sil_print_debuginfo,
            operand_types: self.sil_print_types,
            sorted: self.emit_sorted_sil,
        };
        let Compilation { types, sources, .. } = compilation;
        files::stream_output(self.output.as_deref(), |out| {
            let write = |part: &str| out.write_all(part.as_bytes());
            compilation.stage("printing", || stream_module(module, types, sources, &options, write))
        })
    }

    fn transform(&self, compilation: &Compilation, module: &mut Module, library: &dyn Library) -> Outcome {
        let mut verifier = Verifier::new(compilation);
        if !self.sil_verify_none && !self.sil_disable_input_verify {
            verifier.check_input(module, Severity::Warning);
        }
        compilation.check()?;
        if self.passes.is_empty() && !self.optimize {
            return Ok(());
        }
        let mut controls = Controls::new(compilation, &self.controls, verifier);
        controls.may_skip_any = !self.optimize;
        controls.run(module, library, |context| {
            if self.optimize {
                context.optimize_module();
            }
            for &pass in self.passes.iter().take_while(|_| !compilation.diagnostics.has_errors()) {
                context.run(pass);
            }
        })?;
        if self.sil_verify_none || self.controls.enable_sil_verify_all {
            return Ok(());
        }
        verifier.check_output("a pass, which -enable-sil-verify-all will name,", module)
    }
}
