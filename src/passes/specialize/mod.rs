//! Specializes generic code, and turns dynamic dispatch into direct calls.
//!
//! ```sil
//! %1 = witness_method $Square, #Shape.area
//! apply %1<Square>(%0)         // becomes a call of Square's witness
//! apply %report<Square>(%0)    // becomes a call of a copy of `report` for Square
//! ```
//!
//! For a whole program this is a fixed point over the functions that the roots reach, and the types that they
//! instantiate or put in existentials. Afterwards nothing that the roots reach mentions a generic parameter.
//!
//! Invariant: a specialization keeps the conventions of its generic function.

mod calls;
mod casts;
mod dispatch;
mod existentials;
mod exits;
mod growth;
mod key_paths;
mod methods;
mod opened;
mod optionals;
mod reachability;
mod reflection;
mod type_tests;
mod world;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub(crate) use reachability::{
    deallocators, eliminate_dead_functions, entry_points, is_exported, keep_only_reachable, reachable_functions,
};

use crate::base::{Diagnostic, Diagnostics, SourceMap, Span};
use crate::passes::mandatory;
use crate::sil::{Body, Callee, FuncId, Imm, Inlining, InstId, Library, Module, Op};
use crate::types::{DeclId, SignatureId, TypeId, Types};

/// What specialization reads and extends.
pub(crate) struct Program<'a> {
    pub(crate) module: &'a mut Module,
    pub(crate) types: &'a Types,
    pub(crate) library: &'a dyn Library,
    pub(crate) sources: &'a SourceMap,
    pub(crate) diagnostics: &'a Diagnostics,
}

/// Specializes a whole program. It is kept between runs, as differentiation adds code.
#[derive(Default)]
pub(crate) struct Specializer {
    specializations: FxHashMap<Callee, FuncId>,
    /// How many of them are for deeply nested types.
    nested_count: usize,
    world: world::World,
    dispatchers: dispatch::Dispatchers,
    witnesses: methods::WitnessIndex,
}

impl Specializer {
    /// Specializes and links all that `roots` reach.
    pub(crate) fn run(&mut self, program: Program<'_>, roots: &[FuncId]) {
        Run::new(self, program, Scope::WholeProgram).reach_all(roots);
    }

    /// Calls the witnesses and methods of one function directly, where they are known. The function may be generic.
    pub(crate) fn devirtualize(&mut self, program: Program<'_>, function: FuncId) {
        Run::new(self, program, Scope::ModuleAndLibrary).edit_body(function, Run::devirtualize_body);
    }

    /// After the last run: dispatchers have all their cases and may be inlined, and only what the entry points reach
    /// is kept.
    pub(crate) fn finish(self, module: &mut Module, types: &Types) {
        self.dispatchers.functions().for_each(|function| module[function].inlining = Inlining::Heuristic);
        reachability::keep_only_reachable(module, types);
    }
}

/// `-generic-specializer`: specializes the calls of the module's own generic functions, where all types are known.
pub(crate) fn specialize_generics(program: Program<'_>) {
    let roots = program.module.function_ids();
    Run::new(&mut Specializer::default(), program, Scope::Module).reach_all(&roots);
}

/// `-devirtualizer`: calls a witness or a class's method directly, where only one can be meant.
pub(crate) fn devirtualize(program: Program<'_>) {
    let mut state = Specializer::default();
    let mut run = Run::new(&mut state, program, Scope::Module);
    for function in run.module.function_ids() {
        run.edit_body(function, Run::devirtualize_body);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    /// Other code may add types, and what cannot be resolved is left alone.
    Module,
    /// The same, but the library's witnesses may be used too.
    ModuleAndLibrary,
    /// Every type is known, and what cannot be resolved is an error.
    WholeProgram,
}

struct Run<'a> {
    state: &'a mut Specializer,
    module: &'a mut Module,
    types: &'a Types,
    library: &'a dyn Library,
    sources: &'a SourceMap,
    diagnostics: &'a Diagnostics,
    scope: Scope,
    /// A stack, so that endless specialization meets the limit on depth before it has spread.
    pending: Vec<FuncId>,
    /// For each function that is reached, the last place in the user's code on the way to it.
    reached_from: SecondaryMap<FuncId, Option<Span>>,
    /// That place for what is being worked on.
    cause: Span,
    is_endless: bool,
}

impl<'a> Run<'a> {
    fn new<'p: 'a>(state: &'a mut Specializer, program: Program<'p>, scope: Scope) -> Self {
        let Program { module, types, library, sources, diagnostics } = program;
        let (pending, reached_from, cause) = Default::default();
        Self {
            state,
            module,
            types,
            library,
            sources,
            diagnostics,
            scope,
            pending,
            reached_from,
            cause,
            is_endless: false,
        }
    }

    fn reach_all(&mut self, roots: &[FuncId]) {
        roots.iter().rev().for_each(|&root| self.reach(root));
        while !self.pending.is_empty() && !self.is_endless {
            while let Some(function) = self.pending.pop() {
                self.cause = self.reached_from[function].unwrap_or_default();
                self.define(function);
                self.edit_body(function, Self::process);
            }
            self.note_deallocators();
            self.update_dispatchers();
        }
    }

    fn reach(&mut self, function: FuncId) {
        let is_generic = self.types.as_sil_function(self.module[function].ty).is_none_or(|it| !it.signature.is_empty());
        if (self.scope == Scope::Module || !is_generic) && self.reached_from[function].is_none() {
            self.reached_from[function] = Some(self.cause);
            self.pending.push(function);
        }
    }

    fn edit_body(&mut self, function: FuncId, edit: impl FnOnce(&mut Self, &mut Body)) {
        if let Some(mut body) = self.module[function].take_body() {
            edit(self, &mut body);
            self.module[function].set_body(body);
        }
    }

    /// Gives a library function its body, as canonical SIL.
    fn link(&mut self, function: FuncId) {
        if self.scope == Scope::WholeProgram && !self.module[function].is_definition() {
            mandatory::link(self.module, self.types, self.library, self.diagnostics, function);
        }
    }

    fn process(&mut self, body: &mut Body) {
        if self.scope == Scope::WholeProgram {
            self.expand_key_paths(body);
            self.expand_casts(body);
            self.outline_opened_types(body);
        }
        self.devirtualize_body(body);
        self.specialize_calls(body);
        for inst in body.all_insts() {
            self.state.world.observe(self.types, body, inst);
            if body.op(inst) == Op::FunctionRef {
                self.cause = self.blamed(body.span(inst));
                body.function_imm(inst).into_iter().for_each(|function| self.reach(function));
            }
        }
    }

    /// The span itself, unless it is in the library, where the user can mend nothing.
    fn blamed(&self, span: Span) -> Span {
        if self.sources.is_user_code(span) { span } else { self.cause.or(span) }
    }

    /// Reports what a whole program cannot do without.
    fn fail<T>(&self, span: Span, message: impl FnOnce() -> String) -> Option<T> {
        if self.scope == Scope::WholeProgram && !self.is_endless {
            let error = Diagnostic::error(self.blamed(span), message());
            let is_elsewhere = error.span != span && !span.is_none();
            self.diagnostics.report(if is_elsewhere {
                error.with_note(span, "this is reached from there")
            } else {
                error
            });
        }
        None
    }
}

/// The types that an instruction mentions.
fn mentioned_types(types: &Types, body: &Body, inst: InstId) -> smallvec::SmallVec<[TypeId; 8]> {
    let values = body.operands(inst).iter().copied().chain(body.results(inst));
    let mut mentioned: smallvec::SmallVec<_> = values.map(|value| body.ty(value).ty).collect();
    for imm in body.imms(inst) {
        match *imm {
            Imm::Formal(ty) => mentioned.push(ty),
            Imm::Type(ty) => mentioned.push(ty.ty),
            Imm::Subs(subs) => mentioned.extend_from_slice(types.list(subs)),
            _ => {}
        }
    }
    mentioned
}

pub(crate) fn is_in_library(types: &Types, decl: DeclId) -> bool {
    types.ancestors(decl).last().is_some_and(|module| types.decl(module).name == "Swift")
}

impl Types {
    /// For messages about specialized code, whose types need no signature.
    pub(crate) fn display_concrete(&self, ty: TypeId) -> String {
        self.display(ty, SignatureId::EMPTY)
    }
}
