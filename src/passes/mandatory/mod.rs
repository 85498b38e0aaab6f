//! The passes that turn raw SIL into canonical SIL, and that diagnose what only data flow shows.

pub(super) mod allocbox_to_stack;
mod definite_init;
mod dynamic_exclusivity;
mod exclusivity;
mod raw_instructions;

pub(crate) use definite_init::check_initialization;
pub(crate) use dynamic_exclusivity::enforce_exclusivity;
pub(crate) use exclusivity::check_exclusivity;

use self::raw_instructions::lower_raw_instructions;
use super::edit::Editor;
use crate::base::{Diagnostics, SourceMap};
use crate::sil::{Body, Builder, FuncId, InstId, Library, Module, Op, Stage, ValueId};
use crate::types::{TypeId, Types};
use crate::verify::{self, Defect};

/// Makes a raw module canonical.
pub(crate) fn canonicalize_module(module: &mut Module, types: &Types, sources: &SourceMap, diagnostics: &Diagnostics) {
    if module.stage != Stage::Raw {
        return;
    }
    for body in module.functions().filter_map(|(_, function)| function.body()) {
        check_exclusivity(module, types, sources, diagnostics, body);
    }
    for function in module.function_ids() {
        module.edit_body(function, |module, body| {
            let had_marks = check_initialization(module, types, diagnostics, body);
            lower_raw(module, types, diagnostics, function, body, had_marks);
            allocbox_to_stack::run(module, types, function, body);
        });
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
        module.edit_body(function, |module, body| {
            check_initialization(module, types, diagnostics, body);
            lower_raw_instructions(types, body);
            allocbox_to_stack::promote_boxes(types, body);
        });
    }
    is_linked
}

/// The pass on its own. If definite initialization has not run, its rewriting is done here, without its diagnostics.
pub(super) fn run_raw_lowering(it: &mut Editor<'_>) -> bool {
    let had_marks = check_initialization(it.module, it.types, &Diagnostics::default(), it.body);
    lower_raw(it.module, it.types, it.diagnostics, it.function, it.body, had_marks)
}

/// Returns whether it changed anything.
fn lower_raw(
    module: &Module,
    types: &Types,
    diagnostics: &Diagnostics,
    id: FuncId,
    body: &mut Body,
    had_marks: bool,
) -> bool {
    let changed = lower_raw_instructions(types, body) || had_marks;
    if changed && !diagnostics.has_errors() {
        exposed_defects(module, types, id, body).into_iter().for_each(|it| diagnostics.report(it.diagnostic));
    }
    changed
}

/// The verifier does not follow memory that is in a box, or that raw instructions use. So SIL that was written by hand
/// may turn out to misuse it once those are gone.
fn exposed_defects(module: &Module, types: &Types, id: FuncId, body: &Body) -> Vec<Defect> {
    if !module.text.is_parsed || module.text.is_dump {
        return Vec::new();
    }
    verify::function(types, module, id, body).defects.into_iter().filter(|it| !it.is_derivative_type).collect()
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
