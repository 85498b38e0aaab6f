//! The state of one function while it is emitted, its entry and its exits.
//!
//! Invariant: there is always a block to emit into. Code after a jump goes into one that nothing reaches, and such
//! blocks are dropped at the end.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::SilGen;
use super::apply::Argument;
use super::captures::Captures;
use super::cleanups::{Cleanup, Exit, Stretch};
use super::joins::Join;
use super::patterns::SharedBody;
use super::places::Place;
use super::values::Value;
use super::variables::Variable;
use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::tree::{Expr, LocalId, TargetId};
use crate::sil::{BlockId, Body, Builder, FuncId, InstId, Module, Op, Position, ValueId};
use crate::types::{DeclId, SignatureId, SilFunctionType, SubsId, TypeId, Types};

pub(super) struct Emitter<'e, 't> {
    pub(super) silgen: &'t SilGen<'t>,
    pub(super) types: &'t Types,
    pub(super) module: &'e mut Module,
    pub(super) b: Builder<'e>,
    pub(super) function: FuncId,
    /// The function's type as its body sees it.
    pub(super) ty: &'t SilFunctionType,
    /// The body that this function is, or is nested in.
    pub(super) source: &'t Captures<'t>,
    pub(super) cleanups: Vec<Option<Cleanup<'t>>>,
    /// For each exit, the cleanups that have been emitted on the way there for later jumps to share.
    pub(super) shared_cleanups: FxHashMap<BlockId, Vec<Stretch>>,
    pub(super) variables: FxHashMap<LocalId, Variable>,
    /// Variables of top-level code that are declared without a value.
    pub(super) unset_globals: FxHashMap<DeclId, ValueId>,
    /// Existentials that were opened ahead of their place in the tree.
    pub(super) opened: FxHashMap<*const Expr, Place>,
    pub(super) exits: Exits,
    /// In an initializer, `self` and the metatype that it was called with, if any.
    pub(super) initialized_self: Option<(LocalId, Option<ValueId>)>,
    /// Whether writes get `begin_access`, which only a call that might overlap them needs.
    pub(super) marks_accesses: bool,
    /// Errors to report if their block turns out to be reached.
    dead_ends: Vec<(BlockId, Diagnostic)>,
}

/// Where the ways out of the current code lead.
#[derive(Default)]
pub(super) struct Exits {
    /// Takes the direct results.
    pub(super) return_: Option<Exit>,
    /// Takes the error.
    pub(super) throw: Option<Exit>,
    pub(super) unwind: Option<Exit>,
    /// Where `return` leads in an initializer or a `deinit`, which have work to do after their bodies.
    pub(super) body_end: Option<Exit>,
    /// `return nil` in an initializer.
    pub(super) failed: Option<Exit>,
    /// The end of the innermost optional chain, without a value.
    pub(super) nil: Option<Exit>,
    pub(super) fallthrough: Option<SharedBody>,
    pub(super) then: Option<Join>,
    pub(super) breaks: FxHashMap<TargetId, Exit>,
    pub(super) continues: FxHashMap<TargetId, Exit>,
}

impl<'t> SilGen<'t> {
    /// Makes the body of a declared function. `emit` gets its arguments, without the indirect results.
    pub(super) fn build(
        &'t self,
        module: &mut Module,
        function: FuncId,
        source: &'t Captures<'t>,
        emit: impl FnOnce(&mut Emitter<'_, 't>, VecDeque<Argument<'t>>),
    ) {
        let (types, span) = (self.types, module[function].span);
        let Some(ty) = types.as_sil_function(types.body_type(module[function].ty)) else { return };
        let mut body = Body::for_function(types, module[function].ty, true);
        let entry = body.entry();
        let mut emitter = Emitter {
            silgen: self,
            types,
            module,
            b: Builder::at_end(types, &mut body, entry),
            function,
            ty,
            source,
            cleanups: Vec::new(),
            shared_cleanups: FxHashMap::default(),
            variables: FxHashMap::default(),
            unset_globals: FxHashMap::default(),
            opened: FxHashMap::default(),
            exits: Exits::default(),
            initialized_self: None,
            marks_accesses: false,
            dead_ends: Vec::new(),
        };
        emitter.b.span = span;
        let arguments = emitter.prologue();
        emit(&mut emitter, arguments);
        emitter.epilogue();
        let dead_ends = emitter.dead_ends;
        body.remove_unreachable_blocks();
        for (_, diagnostic) in dead_ends.into_iter().filter(|&(block, _)| body.is_block_live(block)) {
            self.sema.diagnostics.report(diagnostic);
        }
        if !ty.yields.is_empty()
            && let Some(fault) = super::yields::fault(&body, span)
        {
            self.sema.diagnostics.report(fault);
        }
        tidy(&mut body);
        self.unlinked.borrow_mut().insert(function, body);
    }
}

impl<'t> Emitter<'_, 't> {
    fn prologue(&mut self) -> VecDeque<Argument<'t>> {
        let ty = self.ty;
        let return_ = self.exit();
        ty.direct_results().for_each(|result| _ = self.b.owned_arg(return_.block, result.ty));
        self.exits.return_ = Some(return_);
        self.exits.throw = ty.error.map(|_| self.error_exit());
        self.exits.unwind = (!ty.yields.is_empty()).then(|| self.exit());
        let entry = self.b.body.args(self.b.body.entry())[ty.indirect_results().count()..].to_vec();
        let arguments = entry.into_iter().zip(&ty.params).map(|(id, param)| match param.convention {
            convention if convention.is_inout() => Argument::InOut(Place::memory(id, param.ty)),
            convention if convention.is_consumed() => Argument::Value(self.own(id)),
            _ => Argument::Value(Value::borrowed(id)),
        });
        arguments.collect()
    }

    fn epilogue(&mut self) {
        self.b.unreachable();
        for (exit, op) in
            [(self.exits.return_, Op::Return), (self.exits.throw, Op::Throw), (self.exits.unwind, Op::Unwind)]
        {
            let Some(exit) = exit else { continue };
            self.enter(exit.block);
            let args = self.b.body.args(exit.block).to_vec();
            match (op, self.ty.error.filter(|error| error.is_indirect())) {
                (Op::Return, _) => self.b.return_(&args),
                (Op::Throw, Some(typed)) => self.throw_typed(args[0], typed.ty),
                _ => self.b.effect(op, &args, &[]),
            };
        }
    }

    /// Only a function that a dump declares has a typed error. It can throw nothing but what its arguments do.
    fn throw_typed(&mut self, error: ValueId, ty: TypeId) -> InstId {
        let address = self.b.body.args(self.b.body.entry())[self.ty.indirect_results().count() - 1];
        self.scope(|this| {
            let error = this.own(error);
            let error = this.checked_cast(error, this.types.any_error(), ty, None);
            this.store(error, address);
        });
        self.b.effect(Op::ThrowAddr, &[], &[])
    }

    /// Returns a value, in whatever form the function's results take.
    pub(super) fn return_value(&mut self, value: Value) {
        let mut parts = VecDeque::from([Argument::Value(value)]);
        let addresses = self.b.body.args(self.b.body.entry()).to_vec();
        let (mut addresses, mut direct) = (addresses.into_iter(), Vec::new());
        for result in &self.ty.results {
            let part = self.gather(&mut parts, result.ty);
            match result.is_indirect().then(|| addresses.next()).flatten() {
                Some(address) => self.store(part, address),
                None => direct.push(self.take(part)),
            }
        }
        self.leave(self.exits.return_, &direct);
    }

    pub(super) fn return_void(&mut self) {
        let nothing = self.void();
        self.return_value(nothing);
    }

    /// Where the result goes, if it is one value of this type in memory.
    pub(super) fn result_address(&self, ty: TypeId) -> Option<ValueId> {
        let is_whole = matches!(*self.ty.results, [only] if only.is_indirect() && only.ty == ty);
        is_whole.then(|| self.b.body.args(self.b.body.entry())[0])
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        self.b.body.add_block()
    }

    /// Continues in another block, which the text will have next.
    pub(super) fn enter(&mut self, block: BlockId) {
        self.b.body.move_block_after(block, Some(self.b.block()));
        self.b.move_to_end(block);
    }

    /// Continues after a terminator.
    pub(super) fn enter_dead_block(&mut self) {
        let block = self.b.new_block();
        self.b.move_to_end(block);
    }

    pub(super) fn unreachable(&mut self) {
        self.b.unreachable();
        self.enter_dead_block();
    }

    /// Ends a path that it is an error to reach.
    pub(super) fn forbid(&mut self, span: Span, message: String) {
        self.dead_ends.push((self.b.block(), Diagnostic::error(span, message)));
        self.unreachable();
    }

    pub(super) fn trap(&mut self, message: &str) {
        let always = self.b.integer(TypeId::INT1, 1);
        self.b.cond_fail(always, Symbol::new(message));
        self.unreachable();
    }

    /// Reports what cannot be lowered, and gives a stand-in for its value.
    pub(super) fn refuse(&mut self, message: String, ty: TypeId) -> Value {
        self.silgen.sema.diagnostics.error(self.b.span, message);
        Value::borrowed(self.b.body.undef(self.sil_type(ty)))
    }

    pub(super) fn signature(&self) -> SignatureId {
        self.b.body.signature
    }

    /// What passes this function's generic arguments on to a closure or thunk.
    pub(super) fn forwarded_subs(&self) -> SubsId {
        self.types.identity_subs(self.signature())
    }

    pub(super) fn formal(&self, ty: TypeId) -> TypeId {
        self.silgen.formal(ty, self.signature())
    }

    pub(super) fn formal_subs(&self, subs: SubsId) -> SubsId {
        if subs.is_empty() { subs } else { self.types.map_subs(subs, |ty| self.formal(ty)) }
    }

    /// The type that a value of a formal type has between expressions.
    pub(super) fn lower(&self, ty: TypeId) -> TypeId {
        self.types.lower(self.formal(ty), self.signature())
    }
}

/// Joins each block to its only predecessor, and drops the values that were made in case they were needed.
fn tidy(body: &mut Body) {
    let blocks: Vec<_> = body.blocks().collect();
    for &block in &blocks {
        let &[branch] = body.incoming(block) else { continue };
        if body.op(branch) != Op::Br {
            continue;
        }
        for (arg, value) in body.args(block).to_vec().into_iter().zip(body.operands(branch).to_vec()) {
            body.replace_all_uses(arg, value);
        }
        while let Some(inst) = body.first_inst(block) {
            body.move_inst(inst, Position::Before(branch));
        }
        body.remove(branch);
        body.remove_block(block);
    }
    for inst in body.all_insts().collect::<Vec<_>>() {
        let is_filler = matches!(body.op(inst), Op::Tuple | Op::Metatype) && body.operands(inst).is_empty();
        if is_filler && !body.is_used(body.result(inst)) {
            body.remove(inst);
        }
    }
}
