//! Records the user's functions as the passes change them, and makes a page of that.
//!
//! Invariant: text from the input reaches the page only as JSON, and the script shows it only as text nodes.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::diff;
use super::listing::Listing;
use crate::base::{SourceFile, SourceMap, Span, Symbol};
use crate::mangle::demangle::{Style, demangle};
use crate::sil::print::{PrintOptions, print_function};
use crate::sil::{Body, FuncId, Module, ValueId};
use crate::types::Types;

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
}

impl<'a> Recorder<'a> {
    pub(in crate::driver) fn new(types: &'a Types, sources: &'a SourceMap, files: Vec<&'a SourceFile>) -> Self {
        Self { types, sources, files, latest: FxHashMap::default(), versions: Vec::new() }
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
        let active: FxHashSet<ValueId> = FxHashSet::default();
        let listing = Listing::new(body, &text);
        let blocks = listing.blocks.iter().map(|block| {
            let lines = block.lines.iter().map(|&(inst, line)| {
                json!({ "text": line, "place": self.place(body.span(inst)), "active": body.results(inst).any(|it| active.contains(&it)) })
            });
            json!({
                "label": { "text": block.label, "active": body.args(block.id).iter().any(|it| active.contains(it)) },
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
        let data = json!({ "files": files, "versions": self.versions }).to_string().replace('<', "\\u003c");
        PAGE.replace("/* script */", SCRIPT).replacen("/* data */", &data, 1)
    }
}
