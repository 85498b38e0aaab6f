//! Graphs in Graphviz's language.
//!
//! Invariant: text from the input appears only inside quoted labels, escaped.

use super::listing::Listing;
use crate::analysis::Dominators;
use crate::base::OrderedSet;
use crate::mangle::demangle::display_name;
use crate::sil::{Body, FuncId, Module};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(in crate::driver) enum Graph {
    /// The control flow of each function
    Cfg,
    /// The dominator tree of each function
    Dominators,
    /// Which functions refer to which
    #[value(name = "call-graph")]
    Calls,
    /// Which analyses each pass needs and invalidates
    Passes,
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            // Graphviz reads HTML entities in any label.
            '&' => quoted.push_str("&amp;"),
            '\n' => quoted.push_str("\\l"),
            _ if character.is_control() => quoted.push(char::REPLACEMENT_CHARACTER),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

fn digraph(statements: &str) -> String {
    format!("digraph {{\n  node [shape=box, fontname=monospace];\n{statements}}}\n")
}

/// A cluster for each function that `print` gives the text of.
pub(in crate::driver) fn functions(graph: Graph, module: &Module, print: impl Fn(FuncId) -> Option<String>) -> String {
    let mut clusters = String::new();
    for (id, function) in module.functions() {
        if let Some(body) = function.body()
            && let Some(printed) = print(id)
        {
            let title = quoted(&display_name(function.name.as_str()));
            let blocks = blocks(graph, id, body, &Listing::new(body, &printed));
            clusters += &format!("  subgraph cluster_{id} {{\n    label={title};\n{blocks}  }}\n");
        }
    }
    digraph(&clusters)
}

fn blocks(graph: Graph, function: FuncId, body: &Body, listing: &Listing) -> String {
    let dominators = Dominators::new(body);
    let node = |block| format!("{function}_bb{}", listing.numbers[&block]);
    let mut statements = String::new();
    for block in &listing.blocks {
        let lines = block.lines.iter().filter(|_| graph == Graph::Cfg).map(|&(_, line)| line);
        let label: String = std::iter::once(block.label).chain(lines).flat_map(|line| [line, "\n"]).collect();
        statements += &format!("    {} [label={}];\n", node(block.id), quoted(&label));
        let edges: Vec<_> = match graph {
            Graph::Cfg => body.successors(block.id).map(|successor| (block.id, successor)).collect(),
            _ => dominators.immediate_dominator(block.id).map(|above| (above, block.id)).into_iter().collect(),
        };
        statements.extend(edges.into_iter().map(|(from, to)| format!("    {} -> {};\n", node(from), node(to))));
    }
    statements
}

/// A function that is only declared is dashed.
pub(in crate::driver) fn call_graph(module: &Module) -> String {
    let mut statements = String::new();
    for (id, function) in module.functions() {
        let style = if function.is_definition() { "solid" } else { "dashed" };
        statements += &format!("  {id} [label={}, style={style}];\n", quoted(&display_name(function.name.as_str())));
        let callees =
            function.body().into_iter().flat_map(|body| body.all_insts().filter_map(|inst| body.function_imm(inst)));
        statements
            .extend(callees.collect::<OrderedSet<_>>().into_iter().map(|callee| format!("  {id} -> {callee};\n")));
    }
    digraph(&statements)
}

/// Each edge is a source, a label and a target.
pub(in crate::driver) fn labelled_edges<'a>(edges: impl IntoIterator<Item = [&'a str; 3]>) -> String {
    let statement =
        |[from, label, to]: [&str; 3]| format!("  {} -> {} [label={}];\n", quoted(from), quoted(to), quoted(label));
    digraph(&format!("  rankdir=LR;\n{}", edges.into_iter().map(statement).collect::<String>()))
}
