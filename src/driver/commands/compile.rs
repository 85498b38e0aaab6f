//! `adc compile`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::graphs::{self, GraphOptions};
use crate::codegen::{self, Product};
use crate::driver::compilation::{Compilation, ReportOptions};
use crate::driver::link::{self, Linked};
use crate::driver::pipeline::{Build, generate};
use crate::driver::process::{Outcome, Stop};
use crate::driver::{files, frontend};
use crate::passes::Goal;
use crate::sil::Module;
use crate::sil::print::{PrintOptions, print_module};
use crate::silgen::Extent;

/// Compile Swift or SIL to an executable, a library, an object or SIL
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  adc compile model.swift -o model
  adc compile -Onone -emit-sil model.swift
  adc compile -emit-library model.swift -o libmodel.so -emit-header-path model.h")]
pub(super) struct Compile {
    /// Where to write. Text goes to standard output by default, and other products are named after the first file
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Emit line tables and unwind data for debuggers and profilers
    #[arg(short = 'g')]
    debug_info: bool,
    /// The machine to generate code for, such as aarch64-apple-darwin
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Pass an argument, such as an object or -lblas, to the linker
    #[arg(long, value_name = "ARGUMENT", allow_hyphen_values = true)]
    link_with: Vec<OsString>,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    emit: Emit,
    #[command(flatten)]
    graphs: GraphOptions,
    #[command(flatten)]
    report: ReportOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Products")]
struct Emit {
    /// Only check the syntax
    #[arg(long, group = "product")]
    parse: bool,
    /// Only check the syntax and the types
    #[arg(long, group = "product")]
    typecheck: bool,
    /// Print raw SIL
    #[arg(long, group = "product")]
    emit_silgen: bool,
    /// Print canonical SIL, after differentiation and optimization
    #[arg(long, group = "product")]
    emit_sil: bool,
    /// Print Cranelift IR
    #[arg(long, group = "product")]
    emit_clif: bool,
    /// Write an object, and do not link it
    #[arg(short = 'c', long, group = "product")]
    emit_object: bool,
    /// Make a library that exports the @_cdecl functions
    #[arg(long)]
    emit_library: bool,
    /// Make the library a static one
    #[arg(long = "static", requires = "emit_library")]
    is_static: bool,
    /// Print the C header of the @_cdecl functions. With -emit-library, write it beside the library
    #[arg(long, group = "product")]
    emit_header: bool,
    /// Also write the C header to this file
    #[arg(long, value_name = "PATH")]
    emit_header_path: Option<PathBuf>,
}

impl Compile {
    pub(super) fn run(mut self) -> Outcome {
        self.build.input.parse_as_library |= self.emit.emit_library || self.emit.emit_header;
        self.build.passes.list_if_asked()?;
        Compilation::run(&self.report, |compilation| {
            let emit = &self.emit;
            if emit.parse || emit.typecheck {
                self.check(compilation)
            } else if emit.emit_silgen || emit.emit_sil || self.graphs.emit_dot.is_some() {
                self.print_sil(compilation)
            } else {
                self.generate(compilation, &self.build.lower(compilation)?)
            }
        })
    }

    fn check(&self, compilation: &Compilation) -> Outcome {
        let sources = self.build.read(compilation)?;
        if frontend::is_sil(sources[0]) {
            return self.build.with_unit(compilation, &sources, Extent::Written, |_| Ok(()));
        }
        let parsed = frontend::parse_swift(compilation, &sources)?;
        if self.emit.parse { Ok(()) } else { frontend::check_swift(compilation, parsed, &self.build.input).map(drop) }
    }

    fn print_sil(&self, compilation: &Compilation) -> Outcome {
        self.build.with_unit(compilation, &self.build.read(compilation)?, Extent::Whole, |mut unit| {
            if !self.emit.emit_silgen {
                unit.run_passes(Goal::Canonical)?;
            }
            let options = PrintOptions { debug_info: self.debug_info, ..PrintOptions::default() };
            let text = graphs::draw(&self.graphs, compilation, &unit.module)
                .unwrap_or_else(|| print_module(&unit.module, &compilation.types, &compilation.sources, &options));
            self.write_text(&text)
        })
    }

    fn write_text(&self, text: &str) -> Outcome {
        self.output.as_deref().map_or(Ok(()), |output| self.refuse_overwriting_input(output))?;
        files::write_output(self.output.as_deref(), text.as_bytes())
    }

    fn generate(&self, compilation: &Compilation, module: &Module) -> Outcome {
        let emit = &self.emit;
        let product = if emit.emit_library { Product::Library } else { Product::Executable };
        let options = codegen::Options {
            product,
            target: self.target.clone(),
            debug_info: self.debug_info,
            ..self.build.codegen_options()
        };
        if emit.emit_header && !emit.emit_library {
            return self.write_text(&generate(compilation, module, codegen::emit_header)?);
        }
        if emit.emit_clif {
            return self.write_text(&generate(compilation, module, |input| codegen::emit_clif(input, &options))?);
        }
        let output = self.output.clone().unwrap_or_else(|| self.default_output());
        self.refuse_overwriting_input(&output)?;
        let header_path =
            emit.emit_header_path.clone().or_else(|| emit.emit_header.then(|| output.with_extension("h")));
        let header =
            header_path.map(|path| Ok((path, generate(compilation, module, codegen::emit_header)?))).transpose()?;
        let object = generate(compilation, module, |input| codegen::emit_object(input, &options))?;
        // The header is written once only the product's own file can fail.
        let write_header =
            || header.map_or(Ok(()), |(path, header)| files::write_output(Some(&path), header.as_bytes()));
        if emit.emit_object {
            return write_header().and_then(|()| files::write_output(Some(&output), &object));
        }
        let library = if emit.is_static { Linked::StaticLibrary } else { Linked::SharedLibrary };
        let linked = if emit.emit_library { library } else { Linked::Executable };
        let bytes = compilation.stage("linking", || link::link(&object, linked, &self.link_with));
        let bytes = bytes.inspect_err(|stop| locate_undefined(compilation, module, stop))?;
        write_header().and_then(|()| files::write_file(&output, &bytes, linked.mode()))
    }

    fn default_output(&self) -> PathBuf {
        let first = &self.build.files[0];
        let stem = first.file_stem().filter(|_| !files::is_stream(first)).unwrap_or("main".as_ref()).to_string_lossy();
        PathBuf::from(match self.emit {
            Emit { emit_object: true, .. } => format!("{stem}.o"),
            Emit { is_static: true, .. } => format!("lib{stem}.a"),
            Emit { emit_library: true, .. } => format!("lib{stem}{}", std::env::consts::DLL_SUFFIX),
            _ => stem.into_owned(),
        })
    }

    fn refuse_overwriting_input(&self, output: &Path) -> Outcome {
        let Ok(existing) = output.canonicalize() else { return Ok(()) };
        if existing.is_file()
            && self.build.files.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing))
        {
            return Err(Stop::Usage(format!("the output '{}' would overwrite an input", output.display())));
        }
        Ok(())
    }
}

/// Points to the declaration of each function that the linker has missed.
fn locate_undefined(compilation: &Compilation, module: &Module, stop: &Stop) {
    let Stop::Failed(complaint) = stop else { return };
    let lines = complaint.lines().filter(|line| line.contains("undefined"));
    let words: FxHashSet<_> =
        lines.filter_map(|line| line.rsplit([' ', '`', '\'']).find(|it| !it.is_empty())).collect();
    for (_, function) in module.functions().filter(|(_, it)| !it.is_definition() && words.contains(it.name.as_str())) {
        compilation.diagnostics.error(function.span, format!("undefined function '{}'", function.name));
    }
}
