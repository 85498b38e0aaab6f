//! `-emit-dot`, which `adc compile` and `adc-sil-opt` share.

use crate::driver::compilation::Compilation;
use crate::driver::workbench::dot::{self, Graph};
use crate::driver::workbench::extract::names_of;
use crate::passes::pass_graph;
use crate::sil::print::{PrintOptions, print_function};
use crate::sil::{FuncId, Module};

#[derive(clap::Args)]
#[command(next_help_heading = "Pictures")]
pub(super) struct GraphOptions {
    /// Print a graph for Graphviz, in place of SIL
    #[arg(long, value_name = "GRAPH", value_enum, num_args = 0..=1, require_equals = true, default_missing_value = "cfg")]
    pub(super) emit_dot: Option<Graph>,
    /// Draw only this function, by its symbol or its Swift name
    #[arg(long, value_name = "NAME", requires = "emit_dot")]
    dot_function: Vec<String>,
}

/// The graph that was asked for, if any.
pub(super) fn draw(options: &GraphOptions, compilation: &Compilation, module: &Module) -> Option<String> {
    let print = |id: FuncId| {
        let wanted = &options.dot_function;
        let is_wanted =
            wanted.is_empty() || names_of(module[id].name.as_str()).iter().any(|name| wanted.contains(name));
        is_wanted
            .then(|| print_function(module, id, &compilation.types, &compilation.sources, &PrintOptions::default()))
    };
    Some(match options.emit_dot? {
        Graph::Passes => passes(),
        Graph::Calls => dot::call_graph(module),
        graph => dot::functions(graph, module, print),
    })
}

/// The one graph that needs no input.
pub(super) fn passes() -> String {
    dot::labelled_edges(pass_graph().into_iter().map(|(from, to, label)| [from, label, to]))
}
