//! Prints a module as sil-opt does, in the dialect that it was read in.
//!
//! Invariant: printing never fails, even for a module that does not verify. What an instruction lacks is shown as
//! `<missing>`.

mod body;
mod declarations;
mod instruction;
mod references;
mod tables;

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use self::body::Numbering;
pub(crate) use self::declarations::declarations;
pub(crate) use self::references::member_text;
use super::text::{Scope, ScopeParent, SourcePlace};
use super::{Body, FuncId, Function, Global, Inlining, InstId, Linkage, Module};
use crate::base::{SourceMap, Symbol};
use crate::mangle::demangle::display_name;
use crate::types::{SignatureId, SilType, TypeId, TypePrinter, TypeStyle, Types};

/// The column at which comments start.
const COMMENT_COLUMN: usize = 50;

/// How many functions one thread prints at a time. A module with fewer starts no threads.
const FUNCTIONS_PER_TASK: usize = 128;

type ScopedFunction<'a> = (&'a [Scope], FuncId);

#[derive(Clone, Copy, Default)]
pub(crate) struct PrintOptions {
    /// Print locations and scopes.
    pub(crate) debug_info: bool,
    /// Print the types of operands, even if the module was read without them.
    pub(crate) operand_types: bool,
    /// Order functions and tables by name, and blocks in reverse postorder.
    pub(crate) sorted: bool,
}

pub(crate) fn print_module(module: &Module, types: &Types, sources: &SourceMap, options: &PrintOptions) -> String {
    let mut text = String::new();
    let Ok(()) = stream_module::<Infallible>(module, types, sources, options, |part| {
        text += part;
        Ok(())
    });
    text
}

/// Hands the text to `sink` in parts, so that a large module is never in memory as text.
pub(crate) fn stream_module<E>(
    module: &Module,
    types: &Types,
    sources: &SourceMap,
    options: &PrintOptions,
    mut sink: impl FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    let new_printer = || Printer::new(module, types, sources, *options);
    let mut printer = new_printer();
    printer.preamble();
    let (functions, last_scopes) = printer.functions_with_scopes();
    if functions.len() <= FUNCTIONS_PER_TASK {
        printer.functions(&functions);
    } else {
        sink(&std::mem::take(&mut printer.out))?;
        stream_functions(&functions, new_printer, &mut sink)?;
    }
    printer.scopes(last_scopes);
    printer.tables();
    sink(&printer.out)
}

/// Prints in rounds, on all threads. This one hands over the text of each round while the others print the next.
fn stream_functions<'a, E>(
    functions: &[ScopedFunction<'_>],
    new_printer: impl Fn() -> Printer<'a>,
    mut sink: impl FnMut(&str) -> Result<(), E>,
) -> Result<(), E> {
    let mut workers: Vec<_> = std::iter::repeat_with(new_printer).take(2 * rayon::current_num_threads()).collect();
    let mut printed = vec![String::new(); workers.len()];
    for round in functions.chunks(workers.len() * FUNCTIONS_PER_TASK) {
        rayon::in_place_scope(|scope| {
            for (worker, task) in workers.iter_mut().zip(round.chunks(FUNCTIONS_PER_TASK)) {
                scope.spawn(|_| worker.functions(task));
            }
            printed.iter().try_for_each(|text| sink(text))
        })?;
        for (worker, text) in workers.iter_mut().zip(&mut printed) {
            std::mem::swap(&mut worker.out, text);
            worker.out.clear();
        }
    }
    printed.iter().try_for_each(|text| sink(text))
}

/// One function, without the scopes that it refers to.
pub(crate) fn print_function(
    module: &Module,
    function: FuncId,
    types: &Types,
    sources: &SourceMap,
    options: &PrintOptions,
) -> String {
    let mut printer = Printer::new(module, types, sources, *options);
    printer.function(function);
    printer.out
}

/// Each instruction of a body on its own, numbered as `print_function` does, without comments.
pub(crate) fn print_instructions(module: &Module, body: &Body, types: &Types) -> FxHashMap<InstId, String> {
    let sources = SourceMap::default();
    let mut printer = Printer::new(module, types, &sources, PrintOptions::default());
    printer.instruction_texts(body)
}

struct Printer<'a> {
    module: &'a Module,
    types: &'a Types,
    sources: &'a SourceMap,
    options: PrintOptions,
    out: String,
    /// Names the generic parameters of the types that are printed.
    scope: SignatureId,
    type_texts: FxHashMap<(TypeId, SignatureId), Box<str>>,
    display_names: FxHashMap<Symbol, Box<str>>,
    member_texts: FxHashMap<crate::types::DeclRef, Box<str>>,
    /// The value of each float literal, for its comment.
    decimals: FxHashMap<(TypeId, super::Imm), Option<String>>,
    numbering: Numbering,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, types: &'a Types, sources: &'a SourceMap, options: PrintOptions) -> Self {
        let (out, type_texts, display_names, member_texts, decimals, numbering) = Default::default();
        Self {
            module,
            types,
            sources,
            options,
            out,
            scope: SignatureId::EMPTY,
            type_texts,
            display_names,
            member_texts,
            decimals,
            numbering,
        }
    }

    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// With a constant text, this needs no call to copy it.
    #[inline(always)]
    fn put_if(&mut self, is_wanted: bool, text: &str) {
        if is_wanted {
            self.put(text);
        }
    }

    #[inline(always)]
    fn put_all<const N: usize>(&mut self, texts: [&str; N]) {
        for text in texts {
            self.put(text);
        }
    }

    /// Much faster than going through a formatter, and most of a module is numbers and types.
    #[inline]
    fn number(&mut self, number: u32) {
        if number >= 100 {
            self.long_number(number / 100);
        }
        if number >= 10 {
            self.out.push(char::from(b'0' + (number / 10 % 10) as u8));
        }
        self.out.push(char::from(b'0' + (number % 10) as u8));
    }

    #[inline(never)]
    fn long_number(&mut self, number: u32) {
        self.number(number);
    }

    /// Starts a comment at its column, or after one space if the line is too long for that.
    fn start_comment(&mut self, line_start: usize) {
        let line = &self.out.as_bytes()[line_start..];
        if line.first_chunk::<COMMENT_COLUMN>().is_some_and(|start| start.iter().fold(0, |all, it| all | it) < 0x80) {
            return self.put(" // ");
        }
        let width = if line.is_ascii() { line.len() } else { self.out[line_start..].chars().count() };
        const PADDING: &str = "                                                  // ";
        self.put(&PADDING[width.min(COMMENT_COLUMN - 1)..]);
    }

    fn type_printer(&mut self) -> TypePrinter<'_> {
        let style = TypeStyle::Sil { module: self.module.text.decl };
        TypePrinter::new(self.types, &mut self.out, style, self.scope)
    }

    fn ty(&mut self, ty: TypeId) {
        if let Some(text) = self.type_texts.get(&(ty, self.scope)) {
            return self.out.push_str(text);
        }
        let start = self.out.len();
        self.type_printer().ty(ty);
        self.type_texts.insert((ty, self.scope), self.out[start..].into());
    }

    fn sil_type(&mut self, ty: SilType) {
        self.put("$");
        self.put_if(ty.is_address, "*");
        self.ty(ty.ty);
    }

    fn demangled(&mut self, name: Symbol) {
        if !name.as_str().starts_with(['$', '_']) {
            return self.put(name.as_str());
        }
        let text = self.display_names.entry(name).or_insert_with(|| display_name(name.as_str()).into());
        self.out.push_str(text);
    }

    fn quoted(&mut self, text: &str) {
        if !text.bytes().fold(false, |any, byte| any | byte.is_ascii_control() | (byte == b'"') | (byte == b'\\')) {
            return self.put_all(["\"", text, "\""]);
        }
        self.put("\"");
        for character in text.chars() {
            match character {
                '\\' | '"' | '\t' | '\n' | '\r' => self.out.extend(character.escape_default()),
                '\0' => self.put("\\0"),
                _ if character.is_ascii_control() => self.put(&format!("\\u{{{:02X}}}", u32::from(character))),
                _ => self.out.push(character),
            }
        }
        self.put("\"");
    }

    fn linkage(&mut self, linkage: Linkage, is_definition: bool) {
        if linkage != Linkage::implied(is_definition) {
            self.put_all([linkage.name(), " "]);
        }
    }

    fn attributes<'s>(&mut self, attributes: impl IntoIterator<Item = &'s str>) {
        attributes.into_iter().for_each(|attribute| self.put_all(["[", attribute, "] "]));
    }

    /// The items in their order, or by name if that was asked for.
    fn in_order<T, Key: Ord>(&self, items: impl IntoIterator<Item = T>, name: impl FnMut(&T) -> Key) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        if self.options.sorted {
            items.sort_by_cached_key(name);
        }
        items
    }

    /// All that comes before the functions.
    fn preamble(&mut self) {
        let (module, text) = (self.module, &self.module.text);
        self.put_all(["sil_stage ", module.stage.name(), "\n\n"]);
        let is_written = |name: &str| {
            text.declarations.iter().any(|it| it.strip_suffix(name).is_some_and(|it| it.ends_with("import ")))
        };
        let implied = ["Builtin", "Swift"].into_iter().filter(|_| !text.is_parsed);
        let imports: crate::base::OrderedSet<&str> =
            implied.chain(module.imports.iter().map(|it| it.as_str())).collect();
        let added = imports.into_iter().filter(|name| !is_written(name)).map(|name| format!("import {name}"));
        let (early, late) = text.declarations.split_at(text.declarations.len() - text.late_declarations);
        self.declarations(&added.chain(early.iter().cloned()).collect::<Vec<_>>());
        for (_, global) in self.in_order(module.globals(), |(_, global)| global.name) {
            self.global(global);
        }
        for witness in self.in_order(module.differentiability_witnesses.values(), |it| module[it.original].name) {
            self.differentiability_witness(witness);
        }
        self.declarations(late);
    }

    fn declarations(&mut self, declarations: &[String]) {
        let is_import = |index: usize| declarations.get(index).is_some_and(|it| it.starts_with("import "));
        for (index, declaration) in declarations.iter().enumerate() {
            self.put_all([declaration, if is_import(index) && is_import(index + 1) { "\n" } else { "\n\n" }]);
        }
    }

    fn global(&mut self, global: &Global) {
        self.put("// ");
        self.demangled(global.name);
        self.put("\nsil_global ");
        self.linkage(global.linkage, true);
        let (early, late): (Vec<_>, _) =
            global.attributes.iter().map(|it| it.as_str()).partition(|it| it.starts_with("serial"));
        self.attributes(early.into_iter().chain(global.is_let.then_some("let")).chain(late));
        self.put_all(["@", global.name.as_str(), " : "]);
        self.sil_type(global.ty);
        if let Some(initializer) = &global.initializer {
            self.put(" = {\n");
            self.static_initializer(initializer);
            self.put("}");
        }
        self.put("\n\n");
    }

    /// Each function with the scopes that came before it, and then the scopes that are left.
    fn functions_with_scopes(&self) -> (Vec<ScopedFunction<'a>>, &'a [Scope]) {
        let module = self.module;
        let mut scopes = if self.options.debug_info { &module.text.scopes[..] } else { &[] };
        let mut functions = Vec::new();
        for (id, _) in self.in_order(module.functions(), |(_, function)| function.name) {
            let count = scopes.partition_point(|scope| self.options.sorted || scope.position <= id.as_u32() as usize);
            functions.push((scopes.split_off(..count).unwrap_or_default(), id));
        }
        (functions, scopes)
    }

    fn functions(&mut self, functions: &[ScopedFunction<'_>]) {
        for &(scopes, function) in functions {
            self.scopes(scopes);
            self.function(function);
        }
    }

    fn scopes(&mut self, scopes: &[Scope]) {
        for scope in scopes {
            self.put("sil_scope ");
            self.number(scope.number);
            self.put(" { ");
            scope.place.inspect(|&place| self.place(place));
            self.put(" parent ");
            match scope.parent {
                ScopeParent::Scope(parent) => self.number(parent),
                ScopeParent::Function(name, ty) => {
                    self.put_all(["@", name.as_str(), " : $"]);
                    self.ty(ty);
                }
            }
            if let Some(call_site) = scope.inlined_at {
                self.put(" inlined_at ");
                self.number(call_site);
            }
            self.put(" }\n");
        }
        self.put_if(!scopes.is_empty(), "\n");
    }

    fn place(&mut self, place: SourcePlace) {
        self.put(if place.is_generated { "loc * " } else { "loc " });
        self.quoted(place.file.as_str());
        for number in [place.line, place.column] {
            self.put(":");
            self.number(number);
        }
    }

    fn function(&mut self, id: FuncId) {
        let function = &self.module[id];
        self.put("// ");
        self.demangled(function.name);
        self.put("\nsil ");
        self.linkage(function.linkage, function.is_definition());
        self.attributes(function_attributes(function).iter().map(|it| &**it));
        self.declared_function(id);
        if let Some(count) = self.module.text.entry_counts.get(&id) {
            self.put(&format!(" !function_entry_count({count})"));
        }
        if function.body().is_some() || !function.effect_lists.is_empty() {
            self.put(" {\n");
            function.effect_lists.iter().for_each(|list| self.put_all(["[", list.as_str(), "]\n"]));
            function.body().inspect(|body| self.body(body));
            self.put_all(["} // end sil function '", function.name.as_str(), "'"]);
        }
        self.put("\n\n");
    }

    /// `@name : $type`, with the function's own names for its generic parameters.
    fn declared_function(&mut self, id: FuncId) {
        let function = &self.module[id];
        self.put_all(["@", function.name.as_str(), " : "]);
        if self.types.as_sil_function(function.ty).is_some_and(|ty| ty.signature.is_empty()) {
            self.sil_type(SilType::object(function.ty));
        } else {
            self.type_printer().declared_function_type(function.ty);
        }
    }
}

/// All of a function's attributes, without their brackets, in sil-opt's order.
fn function_attributes(function: &Function) -> smallvec::SmallVec<[std::borrow::Cow<'static, str>; 4]> {
    let carried = function.attributes.iter().map(|attribute| attribute.as_str());
    let is_plain_thunk = function.is_thunk && !carried.clone().any(|attribute| attribute.ends_with("_thunk"));
    let modelled = [
        ("transparent", function.is_transparent),
        ("thunk", is_plain_thunk),
        ("noinline", function.inlining == Inlining::Never),
        ("always_inline", function.inlining == Inlining::Always),
        ("ossa", function.body().is_some_and(|body| body.has_ownership)),
    ];
    let modelled = modelled.into_iter().filter_map(|(name, is_set)| is_set.then_some(name));
    let semantics = function.semantics.iter().map(|semantics| format!("_semantics \"{semantics}\"").into());
    let mut all: smallvec::SmallVec<[std::borrow::Cow<'_, str>; 4]> =
        modelled.chain(carried).map(Into::into).chain(semantics).collect();
    all.sort_by_key(|attribute| match attribute.split(' ').next().unwrap_or_default() {
        "transparent" => 0,
        "serialized" | "serializable" | "serialized_for_package" => 1,
        name if name.ends_with("thunk") => 2,
        "noinline" | "always_inline" | "heuristic_always_inline" => 4,
        "Onone" | "Ospeed" | "Osize" | "no_locks" | "no_allocation" | "no_runtime" | "no_existentials" => 5,
        "perf_constraint" | "readonly" | "readnone" | "readwrite" | "releasenone" => 6,
        "dynamic_replacement_for" | "ref_adhoc_requirement_witness" | "objc_replacement_for" => 7,
        "_semantics" => 8,
        "_specialize" | "used" | "section" | "asmname" | "clang" | "canonical" => 9,
        "ossa" => 10,
        "opaque" | "stack_protection" => 11,
        _ => 3,
    });
    all
}
