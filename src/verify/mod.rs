//! Checks that SIL is valid. Each file holds one group of rules:
//!
//! - `structure`: each block ends in one terminator, definitions dominate uses, and instructions suit the stage.
//! - `control`: there is one exit of each kind, OSSA has no critical edge, and a coroutine yields once.
//! - `forms`, `operands`, `aggregates`, `calls`, `terminators`: operands have the types that their instruction needs.
//! - `generics`: something binds each type parameter, and substitutions meet their requirements.
//! - `derivatives`: indices name differentiable things, and derivatives have the types that follow from them.
//! - `stack`: allocations are freed on each path, in reverse order.
//! - `qualifiers`, `lifetimes`: an owned value is consumed once on each path, and a scope ends after its last use.
//! - `locations`, `memory`: memory is initialized when it is read, and empty when it is initialized or freed.
//! - `immutable`: memory that is only lent is not changed.
//! - `tables`: globals and tables refer to suitable functions.
//!
//! Invariant: a check that needs an undeclared type is skipped and counted, never failed.

mod aggregates;
mod agreement;
mod calls;
mod control;
mod derivatives;
mod forms;
mod generics;
mod immutable;
mod lifetimes;
mod locations;
mod memory;
mod operands;
mod qualifiers;
mod snapshot;
mod stack;
mod structure;
mod tables;
mod terminators;

use cranelift_entity::{EntitySet, SecondaryMap};
use rayon::prelude::*;

use crate::analysis::Dominators;
use crate::base::{Diagnostic, Note, OrderedMap, Span};
use crate::sil::{BlockId, Body, FuncId, InstId, Module, Ownership, ValueId};
use crate::types::{SignatureId, SilFunctionType, SilType, TypeId, Types};

pub(crate) struct Defect {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) function: Option<FuncId>,
    /// The instruction at fault, then the one that a note is about.
    pub(crate) instructions: Vec<InstId>,
    /// Swift does not check the types of derivatives, and some of its own SIL has wrong ones.
    pub(crate) is_derivative_type: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) defects: Vec<Defect>,
    /// How many checks were skipped for want of each type's declaration.
    pub(crate) skipped: OrderedMap<TypeId, usize>,
}

impl Findings {
    fn merge(mut self, other: Self) -> Self {
        self.defects.extend(other.defects);
        for (ty, count) in other.skipped {
            *self.skipped.entry(ty).or_default() += count;
        }
        self
    }

    fn report(&mut self, span: Span, message: impl Into<String>) -> &mut Defect {
        let diagnostic = Diagnostic::error(span, message);
        self.defects.push_mut(Defect {
            diagnostic,
            function: None,
            instructions: Vec::new(),
            is_derivative_type: false,
        })
    }

    fn skip(&mut self, undeclared: TypeId) {
        *self.skipped.entry(undeclared).or_default() += 1;
    }
}

/// Checks every function and table.
pub(crate) fn module(types: &Types, module: &Module) -> Findings {
    let check = |&id: &FuncId| module[id].body().map(|body| function(types, module, id, body));
    let functions =
        module.function_ids().par_iter().with_min_len(32).filter_map(check).reduce(Findings::default, Findings::merge);
    functions.merge(tables::check(types, module))
}

/// Checks one function. Its body may be one that a pass has taken from the module.
pub(crate) fn function(types: &Types, module: &Module, id: FuncId, body: &Body) -> Findings {
    let mut findings = Findings::default();
    match types.as_sil_function(types.body_type(module[id].ty)) {
        Some(ty) => {
            Checker { types, module, id, ty, body, ownerships: SecondaryMap::new(), findings: &mut findings }.run()
        }
        None => _ = findings.report(module[id].span, "a function must have a SIL function type"),
    }
    findings.defects.iter_mut().for_each(|defect| defect.function = Some(id));
    findings
}

struct Checker<'a> {
    types: &'a Types,
    module: &'a Module,
    id: FuncId,
    /// The function's type, as its body sees it.
    ty: &'a SilFunctionType,
    body: &'a Body,
    /// None for a value in a block that is never reached.
    ownerships: SecondaryMap<ValueId, Ownership>,
    findings: &'a mut Findings,
}

/// What the rules about paths need to know of the control flow.
struct Flow {
    dominators: Dominators,
    /// The blocks from which the function can be left. On other paths, nothing needs cleaning up.
    exiting: EntitySet<BlockId>,
}

impl Checker<'_> {
    /// Each step relies on those before it, so that one defect gives one error.
    fn run(mut self) {
        self.check_blocks();
        if !self.is_sound() {
            return;
        }
        let flow = Flow { dominators: Dominators::new(self.body), exiting: self.exiting_blocks() };
        self.check_dominance(&flow.dominators);
        self.ownerships = self.body.ownerships(self.types, flow.dominators.order());
        self.check_entry();
        for block in self.body.blocks() {
            self.body.insts(block).for_each(|inst| self.check_instruction(inst));
        }
        if self.is_sound() {
            self.check_control(&flow);
            self.check_lent_arguments();
        }
        if self.is_sound() {
            self.check_stack(&flow);
            self.check_lifetimes(&flow);
            self.check_memory(&flow);
        }
    }

    fn check_instruction(&mut self, inst: InstId) {
        self.check_stage(inst);
        self.check_qualifiers(inst);
        let reported = self.findings.defects.len();
        let is_clean = |this: &Self| this.findings.defects.len() == reported;
        self.check_bound_parameters(inst);
        if is_clean(self) {
            self.check_forms(inst);
        }
        if is_clean(self) {
            self.check_operands(inst);
        }
        if is_clean(self) {
            self.check_results(inst);
        }
    }

    fn is_sound(&self) -> bool {
        self.findings.defects.iter().all(|defect| defect.is_derivative_type)
    }

    /// Whether the rules that Swift has gained since version 5 apply.
    fn is_strict(&self) -> bool {
        !self.module.text.may_be_swift5()
    }

    fn signature(&self) -> SignatureId {
        self.body.signature
    }

    fn show(&self, ty: SilType) -> String {
        self.types.display_sil(ty, self.signature())
    }

    fn span(&self, inst: InstId) -> Span {
        self.body.span(inst).or(self.module[self.id].span)
    }

    fn report(&mut self, inst: InstId, message: impl Into<String>) -> &mut Defect {
        let span = self.span(inst);
        let defect = self.findings.report(span, message);
        defect.instructions.push(inst);
        defect
    }

    fn report_block(&mut self, block: BlockId, message: impl Into<String>) -> &mut Defect {
        self.findings.report(self.body.block_span(block).or(self.module[self.id].span), message)
    }

    /// Reports at the instruction or the block label that defines a value.
    fn report_value(&mut self, value: ValueId, message: impl Into<String>) -> &mut Defect {
        match self.body.defining_inst(value) {
            Some(inst) => self.report(inst, message),
            None => self.report_block(self.body.defining_block(value).unwrap_or(self.body.entry()), message),
        }
    }

    /// Adds a note to the last defect.
    fn note(&mut self, inst: InstId, message: &str) {
        let span = self.span(inst);
        if let Some(defect) = self.findings.defects.last_mut() {
            defect.diagnostic.notes.push(Note { span, message: message.to_owned() });
            defect.instructions.push(inst);
        }
    }
}
