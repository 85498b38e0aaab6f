//! From SIL to native code, through Cranelift.
//!
//! The input is specialized and has no ownership. Only what the entry points reach is compiled. Whatever cannot be
//! compiled gets an error at its place in the source, and then nothing is produced.

mod emitter;
mod globals;
mod header;
mod machine;
mod routine;
mod runtime;
mod translate;
mod unit;
mod values;

use std::ffi::OsString;

use machine::{Placement, Target};
use unit::{Program, Unit};

use crate::base::{Diagnostics, SourceMap, Span};
use crate::sil::Module;
use crate::types::Types;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Product {
    /// Starts at `main`.
    #[default]
    Executable,
    /// Exports the `@_cdecl` functions, which may be called from several threads.
    Library,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) optimize: bool,
    pub(crate) product: Product,
    /// A target triple. By default, this machine's.
    pub(crate) target: Option<String>,
    /// By default this machine's, or the baseline of a named target.
    pub(crate) cpu: Option<String>,
    pub(crate) debug_info: bool,
    /// The program destroys its globals at exit, and fails if any memory is then still allocated.
    pub(crate) check_leaks: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub(crate) module: &'a Module,
    pub(crate) types: &'a Types,
    pub(crate) sources: &'a SourceMap,
    pub(crate) diagnostics: &'a Diagnostics,
}

/// Why something cannot be compiled. It is reported at the instruction being translated.
struct Refusal(String);

type Lowered<T> = Result<T, Refusal>;

fn refuse<T>(message: impl Into<String>) -> Lowered<T> {
    Err(Refusal(message.into()))
}

/// A relocatable object, to be linked with libc and libm. Like the functions below, gives `None` after an error.
pub(crate) fn emit_object(input: Input<'_>, options: &Options) -> Option<Vec<u8>> {
    let Program { image, target, .. } = translate(input, options, Placement::Object)?;
    reported(input, machine::object::write(image, &target, options.debug_info.then_some(input.sources)))
}

/// The Cranelift IR of each function, before it is compiled.
pub(crate) fn emit_clif(input: Input<'_>, options: &Options) -> Option<String> {
    Some(translate(input, options, Placement::Object)?.image.to_text())
}

/// The C declarations of the `@_cdecl` functions.
pub(crate) fn emit_header(input: Input<'_>) -> Option<String> {
    header::write(input)
}

/// The bytes that a value of a lowered type takes in an array; `None` if the type is not concrete.
pub(crate) fn stride_of(types: &Types, ty: crate::types::TypeId) -> Option<u32> {
    values::Layouts::new(types).of(ty).ok().map(|layout| layout.stride())
}

/// Runs the program in this process, and gives its exit status. The first argument is its name.
pub(crate) fn run(input: Input<'_>, options: &Options, arguments: &[OsString]) -> Option<i32> {
    let options = Options { product: Product::Executable, ..options.clone() };
    let Program { image, target, main } = translate(input, &options, Placement::ThisProcess)?;
    let mut is_complete = true;
    for import in machine::jit::unresolved(&image) {
        input.diagnostics.error(import.span, format!("undefined function '{}'", import.name));
        is_complete = false;
    }
    reported(input, machine::jit::run(image, &target, main.filter(|_| is_complete)?, arguments))
}

fn translate(input: Input<'_>, options: &Options, placement: Placement) -> Option<Program> {
    let target = reported(input, Target::new(options, placement))?;
    Unit::new(input, options, target).translate(placement)
}

fn reported<T>(input: Input<'_>, result: Result<T, String>) -> Option<T> {
    result.map_err(|message| input.diagnostics.error(Span::NONE, message)).ok()
}
