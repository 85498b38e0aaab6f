//! From text to a SIL module: loads the library, and runs the parsers, sema and silgen.

use super::compilation::Compilation;
use super::process::{Outcome, Stop};
use crate::base::{Diagnostic, SourceFile, Symbol};
use crate::syntax::ast;
use crate::{stdlib, syntax};

/// The user's Swift files, and the library that they import.
pub(super) struct Parsed {
    pub(super) library: Vec<(Symbol, ast::File)>,
    pub(super) files: Vec<ast::File>,
    /// The file that may have top-level code.
    pub(super) script: Option<usize>,
}

pub(super) fn parse_swift(compilation: &Compilation, sources: &[&SourceFile]) -> Outcome<Parsed> {
    let parse = |source: &&SourceFile| syntax::parse_file(source, &compilation.diagnostics);
    let files: Vec<_> = compilation.stage("parsing", || sources.iter().map(parse).collect());
    let imports = imports(compilation, &files);
    compilation.check()?;
    let library = parse_library(compilation, |name| imports.contains(&name))?;
    let script = script_file(sources, &files);
    Ok(Parsed { library, files, script })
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

/// `main.swift`, or else the only file, or else the first that has a statement.
fn script_file(sources: &[&SourceFile], files: &[ast::File]) -> Option<usize> {
    let is_main = |source: &&SourceFile| std::path::Path::new(&source.name).ends_with("main.swift");
    let has_statement = |file: &ast::File| file.items.iter().any(|item| !matches!(item.kind, ast::StmtKind::Decl(_)));
    sources
        .iter()
        .position(is_main)
        .or((files.len() == 1).then_some(0))
        .or_else(|| files.iter().position(has_statement))
}

/// Parses Builtin, Swift, and each module that one of the imports brings in.
pub(super) fn parse_library(
    compilation: &Compilation,
    is_imported: impl Fn(&str) -> bool,
) -> Outcome<Vec<(Symbol, ast::File)>> {
    let is_needed = |name: &&str| matches!(*name, "Builtin" | "Swift") || is_imported(name);
    compilation.stage("parsing the library", || {
        let mut files = Vec::new();
        for module in stdlib::MODULES.iter().filter(|module| module.imported_as.iter().any(is_needed)) {
            for (path, text) in module.sources(library_override).map_err(Stop::Internal)? {
                let source = compilation.sources.add_library(format!("<library>/{path}"), text);
                files.push((Symbol::new(module.name), syntax::parse_file(source, &compilation.diagnostics)));
            }
        }
        Ok(files)
    })
}

/// A debug build reads the library from `$ADC_STDLIB_DIR`, so that editing it needs no rebuild.
fn library_override(path: &str) -> Option<String> {
    let folder = std::env::var_os("ADC_STDLIB_DIR").filter(|_| cfg!(debug_assertions))?;
    std::fs::read_to_string(std::path::Path::new(&folder).join(path)).ok()
}

/// Checks the declarations and bodies of the user's module.
pub(super) fn check_swift(compilation: &Compilation, parsed: Parsed, module_name: &str) -> Outcome {
    let sema = crate::sema::Sema::new(&compilation.types, &compilation.sources, &compilation.diagnostics);
    compilation.stage("declaring the library", || sema.declare_library(parsed.library));
    if std::env::var_os("ADC_CHECK_LIBRARY").is_some() && cfg!(debug_assertions) {
        sema.check_library();
    }
    compilation.stage("checking declarations", || sema.declare_module(module_name.into(), parsed.files, parsed.script));
    compilation.check()
}
