//! From text to a SIL module: runs the parsers, sema and silgen.

use std::path::Path;

use super::compilation::Compilation;
use super::files;
use super::library::Core;
use super::process::{Outcome, Stop};
use super::validity::Verifier;
use super::workbench::log;
use crate::base::{Diagnostic, Severity, SourceFile, Span, Symbol};
use crate::sema::Sema;
use crate::sil::parse::{self, ParseOptions};
use crate::sil::{Library, Module, print};
use crate::silgen::{Extent, SilGen};
use crate::syntax::ast;
use crate::{stdlib, syntax};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Input")]
pub(super) struct InputOptions {
    /// The name of the module
    #[arg(long, value_name = "NAME", default_value = "main")]
    module_name: String,
    /// No file has top-level code, and every global is initialized on first use
    #[arg(long)]
    pub(super) parse_as_library: bool,
    /// Make each differential operator of a Swift program compare its result with central differences as it runs
    #[arg(long)]
    check_derivatives: bool,
    /// In the SIL, values of any type are passed directly, and not by address
    #[arg(long)]
    enable_sil_opaque_values: bool,
    /// Has no effect: such SIL is always read
    #[arg(long)]
    enable_objc_interop: bool,
    /// Has no effect: such SIL is always read
    #[arg(long)]
    enable_library_evolution: bool,
    /// Has no effect: such SIL is always read
    #[arg(long, value_name = "FEATURE")]
    enable_experimental_feature: Vec<String>,
    /// Check all of the library, and not only what the program reaches
    #[arg(long, hide = true)]
    check_library: bool,
}

impl InputOptions {
    pub(super) fn new(module_name: &str, enable_sil_opaque_values: bool) -> Self {
        Self { module_name: module_name.into(), enable_sil_opaque_values, ..Self::default() }
    }
}

/// The user's Swift files, and the modules that they import.
pub(super) struct Parsed {
    files: Vec<ast::File>,
    imports: Vec<&'static str>,
    /// The file that may have top-level code.
    script: Option<usize>,
}

impl Parsed {
    pub(super) fn imports(&self) -> Vec<Symbol> {
        self.imports.iter().map(|&name| Symbol::new(name)).collect()
    }
}

pub(super) fn parse_swift(compilation: &Compilation, sources: &[&SourceFile]) -> Outcome<Parsed> {
    let parse = |source: &&SourceFile| syntax::parse_file(source, &compilation.diagnostics);
    let files: Vec<_> = compilation.stage("parsing", || sources.iter().map(parse).collect());
    let imports = imports(compilation, &files);
    compilation.check()?;
    let script = script_file(sources, &files);
    Ok(Parsed { files, imports, script })
}

/// The modules that the files import. Reports those that adc does not have.
fn imports(compilation: &Compilation, files: &[ast::File]) -> Vec<&'static str> {
    let known = || stdlib::MODULES.iter().flat_map(|module| module.imported_as).copied();
    let mut imports = Vec::new();
    for item in files.iter().flat_map(|file| &file.items) {
        let ast::StmtKind::Decl(decl) = &item.kind else { continue };
        let ast::DeclKind::Import(path) = &decl.kind else { continue };
        let Some(&ast::Ident { name, span }) = path.first() else { continue };
        if known().any(|module| name == module) {
            imports.push(name.as_str());
        } else {
            let advice = "adc has Swift, _Differentiation, Foundation, Dispatch, Glibc and Darwin";
            let error = Diagnostic::error(span, format!("no such module '{name}'"));
            compilation.diagnostics.report(error.with_note(span, advice));
        }
    }
    imports
}

/// `main.swift`, or else the only file if it exports nothing to C, or else the first that has a statement.
fn script_file(sources: &[&SourceFile], files: &[ast::File]) -> Option<usize> {
    let is_main = |source: &&SourceFile| Path::new(&source.name).ends_with("main.swift");
    let has_statement = |file: &ast::File| file.items.iter().any(|item| !matches!(item.kind, ast::StmtKind::Decl(_)));
    let is_export = |item: &ast::Stmt| matches!(&item.kind, ast::StmtKind::Decl(decl) if decl.annotations.attribute("_cdecl").is_some());
    sources
        .iter()
        .position(is_main)
        .or(matches!(files, [only] if !only.items.iter().any(is_export)).then_some(0))
        .or_else(|| files.iter().position(has_statement))
}

/// Checks the declarations and bodies of the user's module.
pub(super) fn check_swift<'c>(
    compilation: &'c Compilation,
    parsed: Parsed,
    options: &InputOptions,
) -> Outcome<Sema<'c>> {
    let mut imports = parsed.imports;
    if options.check_derivatives && imports.contains(&"_Differentiation") {
        imports.push(stdlib::DERIVATIVE_CHECKS);
    }
    let sema = Core::parse(compilation)?.declare_with(compilation, &imports)?;
    if options.check_library {
        sema.check_library();
        sema.check_library_bodies();
    }
    let name = Symbol::new(&options.module_name);
    let script = parsed.script.filter(|_| !options.parse_as_library);
    compilation.stage("checking declarations", || sema.declare_module(name, parsed.files, script));
    compilation.stage("checking bodies", || sema.check_user_bodies());
    compilation.check().map(|()| sema)
}

/// Lowers Swift files to raw SIL, and runs `rest` on that and on the library that it draws from.
pub(super) fn with_swift<T>(
    compilation: &Compilation,
    sources: &[&SourceFile],
    options: &InputOptions,
    extent: Extent,
    rest: impl FnOnce(Module, &dyn Library) -> Outcome<T>,
) -> Outcome<T> {
    let parsed = parse_swift(compilation, sources)?;
    let imports = parsed.imports();
    let sema = check_swift(compilation, parsed, options)?;
    let extent = if options.check_library { Extent::WithLibrary } else { extent };
    let silgen = SilGen::new(&sema);
    rest(generate_sil(compilation, &sema, &silgen, imports, extent)?, &silgen)
}

pub(super) fn generate_sil(
    compilation: &Compilation,
    sema: &Sema,
    silgen: &SilGen,
    imports: Vec<Symbol>,
    extent: Extent,
) -> Outcome<Module> {
    let mut module = compilation.stage("generating SIL", || silgen.lower_module(extent));
    let Compilation { types, sources, diagnostics, .. } = compilation;
    if diagnostics.has_errors() {
        // The errors that the mandatory passes find do not depend on these, and belong in the same run.
        crate::passes::mandatory::canonicalize_module(&mut module, types, sources, diagnostics);
    }
    compilation.check()?;
    // With these, the module can be printed and read back.
    (module.imports, module.text.decl, module.text.declarations) =
        (imports, sema.user_module(), print::declarations(sema));
    Ok(module)
}

/// Parses a SIL file, and runs `rest` on its module and on the library that it draws from.
pub(super) fn with_sil<T>(
    compilation: &Compilation,
    source: &SourceFile,
    options: &InputOptions,
    rest: impl FnOnce(Module, &dyn Library) -> Outcome<T>,
) -> Outcome<T> {
    let (sema, module) = read_sil(compilation, source, options)?;
    rest(module, &SilGen::new(&sema))
}

pub(super) fn read_sil<'c>(
    compilation: &'c Compilation,
    source: &'c SourceFile,
    options: &InputOptions,
) -> Outcome<(Sema<'c>, Module)> {
    let (core, imports) = alongside(|| Core::parse(compilation), || parse::imports(&source.text));
    let read = parse_sil(compilation, core?, &imports, source, options)?;
    compilation.check().map(|()| read)
}

/// Reads a SIL file. After syntax errors, it still gives the rest of the module if that is worth verifying.
pub(super) fn read_sound_parts<'c>(
    compilation: &'c Compilation,
    path: &Path,
    options: &InputOptions,
) -> Outcome<(Sema<'c>, Module)> {
    let read = || files::read_text(path).map(|text| (parse::imports(&text), text));
    let (core, input) = alongside(|| Core::parse(compilation), read);
    let (imports, text) = input?;
    parse_sil(compilation, core?, &imports, compilation.add(files::display_name(path), text)?, options)
}

fn parse_sil<'c>(
    compilation: &'c Compilation,
    core: Core,
    imports: &[&str],
    source: &'c SourceFile,
    options: &InputOptions,
) -> Outcome<(Sema<'c>, Module)> {
    let outline = || log::foreign_line(&source.text).map_or_else(|| Ok(parse::outline(source)), Err);
    let (sema, outline) = alongside(|| core.declare_with(compilation, imports), outline);
    let (sema, outline) = (sema?, outline.map_err(|offset| refuse_log(compilation, source, offset))?);
    let options = ParseOptions {
        module_name: Symbol::new(&options.module_name),
        opaque_values: options.enable_sil_opaque_values,
    };
    let module = compilation.stage("parsing SIL", || parse::read_module(outline, &sema, &options));
    if module.text.lacks_declarations { Err(Stop::Reported) } else { Ok((sema, module)) }
}

fn refuse_log(compilation: &Compilation, source: &SourceFile, offset: usize) -> Stop {
    let error = Diagnostic::error(source.span(offset, offset), "this is a log with SIL in it, and not a SIL module");
    let advice = format!("extract the SIL with: adc-sil-extract --from-log {}", source.name);
    compilation.diagnostics.report(error.with_note(Span::NONE, advice));
    Stop::Reported
}

/// Like `rayon::join`, where the first task must stay on this thread.
fn alongside<A, B: Send>(here: impl FnOnce() -> A, elsewhere: impl FnOnce() -> B + Send) -> (A, B) {
    let mut second = None;
    let first = rayon::in_place_scope(|scope| {
        scope.spawn(|_| second = Some(elsewhere()));
        here()
    });
    (first, second.expect("the scope waits for its task"))
}

/// Verifies a module that was read, and makes it ready to be compiled with the library.
pub(super) fn prepare_sil<'c>(compilation: &'c Compilation, sema: &Sema<'c>, module: &mut Module) -> Outcome {
    Verifier::new(compilation).check_input(module, Severity::Error);
    compilation.check()?;
    if module.text.is_dump {
        let bridges =
            compilation.sources.add_library("<library>/Bridges.sil", stdlib::bridges().map_err(Stop::Internal)?);
        parse::complete_module(module, bridges, sema);
        SilGen::new(sema).mark_barriers(module);
    }
    module.naturalize(&compilation.types);
    compilation.check()
}

/// By its extension, or if that does not tell, by its text.
pub(super) fn is_sil(source: &SourceFile) -> bool {
    let has_sil = || {
        source
            .text
            .lines()
            .any(|line| line.starts_with("sil_stage ") || (line.starts_with("sil ") && line.contains('@')))
    };
    source.name.ends_with(".sil") || (!source.name.ends_with(".swift") && has_sil())
}
