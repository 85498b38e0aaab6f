//! Records the user's functions as the passes change them, and makes a page of that.
//!
//! Invariant: text from the input reaches the page only as JSON, and the script shows it only as text nodes.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::diff;
use super::listing::Listing;
use crate::autodiff::{Explanation, Fact};
use crate::base::{OrderedSet, SourceFile, SourceMap, Span, Symbol};
use crate::mangle::demangle::{Style, demangle};
use crate::sil::print::{PrintOptions, print_function};
use crate::sil::{Body, FuncId, Module, ValueId};
use crate::types::{BuiltinType, TypeId, Types};

const PAGE: &str = include_str!("explore.html");
const SCRIPT: &str = include_str!("explore.js");

pub(in crate::driver) struct Recorder<'a> {
    types: &'a Types,
    sources: &'a SourceMap,
    files: Vec<&'a SourceFile>,
    /// The last text of each function.
    latest: FxHashMap<Symbol, String>,
    /// Each version of a function, with the pass that made it.
    versions: Vec<Value>,
    /// Differentiation works on private copies of functions, so what is active is known by its place in the source.
    active: OrderedSet<[u32; 2]>,
}

impl<'a> Recorder<'a> {
    pub(in crate::driver) fn new(types: &'a Types, sources: &'a SourceMap, files: Vec<&'a SourceFile>) -> Self {
        Self {
            types,
            sources,
            files,
            latest: FxHashMap::default(),
            versions: Vec::new(),
            active: OrderedSet::default(),
        }
    }

    /// Records one function, or with none given, each that has changed.
    pub(in crate::driver) fn record(&mut self, pass: &str, module: &Module, only: Option<FuncId>) {
        for id in only.map_or_else(|| module.function_ids(), |id| vec![id]) {
            if let Some(body) = module[id].body().filter(|_| self.sources.is_user_code(module[id].span)) {
                self.record_function(pass, module, id, body);
            }
        }
    }

    fn record_function(&mut self, pass: &str, module: &Module, id: FuncId, body: &Body) {
        let name = module[id].name;
        let text =
            diff::without_comments(&print_function(module, id, self.types, self.sources, &PrintOptions::default()));
        let previous = self.latest.get(&name);
        if previous == Some(&text) {
            return;
        }
        let listing = Listing::new(body, &text);
        // Only what has a type with a tangent can be active, though much else may share its place in the source.
        let has_tangent = |&value: &ValueId| {
            let ty = body.ty(value).ty;
            let is_float = matches!(self.types.as_builtin(ty), Some(BuiltinType::Float(_)));
            is_float || self.types.tangent_space(ty, body.signature).is_some_and(|tangent| tangent != TypeId::VOID)
        };
        let blocks = listing.blocks.iter().map(|block| {
            let lines = block.lines.iter().map(|&(inst, line)| {
                let span = body.span(inst);
                let computes = !body.operands(inst).is_empty() && body.results(inst).any(|result| has_tangent(&result));
                json!({ "text": line, "place": self.place(span), "span": computes.then_some([span.start, span.end]) })
            });
            json!({
                "label": block.label,
                "lines": lines.collect::<Value>(),
                "successors": body.successors(block.id).map(|successor| listing.numbers[&successor]).collect::<Value>(),
            })
        });
        self.versions.push(json!({
            "symbol": name.as_str(),
            "title": demangle(name.as_str(), Style::Simplified).unwrap_or_else(|| name.to_string()),
            "pass": pass,
            "place": self.place(module[id].span),
            "header": listing.header,
            "blocks": blocks.collect::<Value>(),
            "diff": previous.map(|previous| diff::unified(previous, &text)),
        }));
        self.latest.insert(name, text);
    }

    pub(in crate::driver) fn note_activity(&mut self, explanation: &Explanation) {
        let active = explanation.iter().flatten().filter(|(_, fact)| matches!(fact, Fact::Active));
        self.active.extend(active.map(|(span, _)| [span.start, span.end]));
    }

    /// `[file, line]`, or null outside the user's files.
    fn place(&self, span: Span) -> Value {
        let location = self.sources.locate(span);
        let place = location
            .and_then(|at| Some([self.files.iter().position(|file| file.start == at.file.start)?, at.line as usize]));
        json!(place)
    }

    pub(in crate::driver) fn page(self) -> String {
        let files: Value = self.files.iter().map(|file| json!({ "name": file.name, "text": file.text })).collect();
        // With no `<` in it, nothing in the data can end its script element.
        let data = json!({ "files": files, "versions": self.versions, "active": Vec::from_iter(self.active) })
            .to_string()
            .replace('<', "\\u003c");
        PAGE.replace("/* script */", SCRIPT).replacen("/* data */", &data, 1)
    }
}
