//! Parses and declares the parts of the embedded library that a compilation needs.

use rayon::prelude::*;

use super::compilation::Compilation;
use super::process::{Outcome, Stop};
use crate::base::Symbol;
use crate::sema::Sema;
use crate::syntax::ast;
use crate::{stdlib, syntax};

/// The modules that every program has. They can be parsed before the input is known.
pub(super) struct Core(Vec<(Symbol, ast::File)>);

impl Core {
    pub(super) fn parse(compilation: &Compilation) -> Outcome<Self> {
        parse_modules(compilation, stdlib::MODULES.iter().filter(|module| module.is_core()), false).map(Self)
    }

    /// Declares these modules, and each that one of the imports brings in.
    pub(super) fn declare_with<'c>(self, compilation: &'c Compilation, imports: &[&str]) -> Outcome<Sema<'c>> {
        let is_imported = |module: &&stdlib::Module| module.imported_as.iter().any(|name| imports.contains(name));
        let imported = stdlib::MODULES.iter().filter(|module| !module.is_core()).filter(is_imported);
        let mut files = self.0;
        files.extend(parse_modules(compilation, imported, imports.contains(&stdlib::DERIVATIVE_CHECKS))?);
        let sema = Sema::new(&compilation.types, &compilation.sources, &compilation.diagnostics);
        compilation.stage("declaring the library", || sema.declare_library(files));
        compilation.check().map(|()| sema)
    }
}

fn parse_modules<'m>(
    compilation: &Compilation,
    modules: impl Iterator<Item = &'m stdlib::Module>,
    checks_derivatives: bool,
) -> Outcome<Vec<(Symbol, ast::File)>> {
    compilation.stage("parsing the library", || {
        let Compilation { sources, diagnostics, .. } = compilation;
        let mut files = Vec::new();
        for module in modules {
            for (path, text) in module.sources(checks_derivatives, edited_source).map_err(Stop::Internal)? {
                files.push((Symbol::new(module.name), sources.add_library(format!("<library>/{path}"), text)));
            }
        }
        let files = files.into_par_iter().with_max_len(1);
        Ok(files.map(|(module, source)| (module, syntax::parse_file(source, diagnostics))).collect())
    })
}

/// A debug build reads the library from `$ADC_STDLIB_DIR`, so that editing it needs no rebuild.
fn edited_source(path: &str) -> Option<String> {
    let folder = std::env::var_os("ADC_STDLIB_DIR").filter(|_| cfg!(debug_assertions))?;
    std::fs::read_to_string(std::path::Path::new(&folder).join(path)).ok()
}
