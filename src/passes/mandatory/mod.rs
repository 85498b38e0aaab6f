//! The passes that turn raw SIL into canonical SIL, and that diagnose what only data flow shows.

pub(super) mod allocbox_to_stack;
mod definite_init;
mod dynamic_exclusivity;
mod exclusivity;
mod raw_instructions;

pub(crate) use definite_init::check_initialization;
pub(crate) use dynamic_exclusivity::enforce_exclusivity;
pub(crate) use exclusivity::check_exclusivity;
pub(crate) use raw_instructions::lower_raw_instructions;

use crate::base::{Diagnostics, SourceMap};
use crate::sil::{Body, Builder, FuncId, InstId, Library, Module, Op, Stage, ValueId};
use crate::types::{TypeId, Types};

/// Makes a raw module canonical.
pub(crate) fn canonicalize_module(module: &mut Module, types: &Types, sources: &SourceMap, diagnostics: &Diagnostics) {
    if module.stage != Stage::Raw {
        return;
    }
    for body in module.functions().filter_map(|(_, function)| function.body()) {
        check_exclusivity(module, types, sources, diagnostics, body);
    }
    for function in module.function_ids() {
        canonicalize(module, types, diagnostics, function);
    }
    module.stage = Stage::Canonical;
}

/// Gives a declared function its canonical body, if the library has one. Returns whether it did.
pub(crate) fn link(
    module: &mut Module,
    types: &Types,
    library: &dyn Library,
    diagnostics: &Diagnostics,
    function: FuncId,
) -> bool {
    let is_linked = library.link(module, function);
    if is_linked {
        canonicalize(module, types, diagnostics, function);
    }
    is_linked
}

fn canonicalize(module: &mut Module, types: &Types, diagnostics: &Diagnostics, function: FuncId) {
    module.edit_body(function, |module, body| {
        check_initialization(module, types, diagnostics, body);
        lower_raw_instructions(types, body);
        allocbox_to_stack::promote_boxes(types, body);
    });
}

/// Makes stack slots that last for the whole function, and so nest with all others.
#[derive(Default)]
struct Frame {
    /// The terminators that leave the function, once they are needed.
    exits: Option<Vec<InstId>>,
}

impl Frame {
    fn slot(&mut self, types: &Types, body: &mut Body, ty: TypeId) -> ValueId {
        let first = body.first_inst(body.entry()).expect("a block has a terminator");
        let slot = Builder::before(types, body, first).alloc_stack(ty);
        let is_exit = |&inst: &InstId| matches!(body.op(inst), Op::Return | Op::Throw | Op::ThrowAddr | Op::Unwind);
        let exits =
            self.exits.get_or_insert_with(|| body.blocks().map(|it| body.terminator(it)).filter(is_exit).collect());
        exits.iter().for_each(|&exit| Builder::before(types, body, exit).dealloc_stack(slot));
        slot
    }
}
