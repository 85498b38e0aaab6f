//! Scopes, and what must run on each way out of them.
//!
//! Invariant: a cleanup that was pushed before a branch is not cancelled on only one side of it, unless that side is
//! emitted last and the others have left its scope.

use super::emitter::Emitter;
use super::places::Place;
use super::values::Value;
use crate::sema::tree::Block;
use crate::sil::{BlockId, Op, ValueId};

#[derive(Clone)]
pub(super) enum Cleanup<'t> {
    /// Destroys a value, or what is at an address.
    Destroy(ValueId),
    /// An instruction that closes what this value opened: `dealloc_stack`, `end_borrow` and the like.
    End(Op, ValueId),
    /// Moves the value at an address back to where it was read from.
    WriteBack(Box<Place>, ValueId),
    Defer(&'t Block),
}

/// Jumps share their cleanups in stretches of this many, or a long function's code would grow with the square of its
/// length. Fewer are repeated, which keeps the paths of ordinary code apart.
const STRETCH_LENGTH: usize = 16;

/// What tells a cleanup from the others.
#[derive(PartialEq, Eq)]
enum Identity {
    Of(Op, ValueId),
    Defer(*const Block),
}

/// A block that runs some cleanups, and goes on to the stretch before it or to the exit.
pub(super) struct Stretch {
    cleanups: Vec<Identity>,
    block: BlockId,
}

impl Cleanup<'_> {
    fn identity(&self) -> Identity {
        match *self {
            Self::Destroy(value) => Identity::Of(Op::DestroyValue, value),
            Self::End(op, value) => Identity::Of(op, value),
            Self::WriteBack(_, address) => Identity::Of(Op::Assign, address),
            Self::Defer(block) => Identity::Defer(block),
        }
    }
}

/// A block outside some of the current scopes.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub(super) block: BlockId,
    /// How many cleanups are still pending there.
    depth: usize,
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn push_cleanup(&mut self, cleanup: Cleanup<'t>) -> usize {
        self.cleanups.push(Some(cleanup));
        self.cleanups.len() - 1
    }

    /// Has `op` close the value at the end of the current scope.
    pub(super) fn end_with(&mut self, op: Op, value: ValueId) -> ValueId {
        self.push_cleanup(Cleanup::End(op, value));
        value
    }

    pub(super) fn scope<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.cleanups.len();
        let result = emit(self);
        self.run_cleanups(depth);
        self.cleanups.truncate(depth);
        result
    }

    /// A new block in the current scope, for inner scopes to leave to.
    pub(super) fn exit(&mut self) -> Exit {
        Exit { block: self.new_block(), depth: self.cleanups.len() }
    }

    /// The same for a block that takes an error.
    pub(super) fn error_exit(&mut self) -> Exit {
        let exit = self.exit();
        self.b.owned_arg(exit.block, self.types.any_error());
        exit
    }

    /// Continues at an `error_exit`, and gives the error.
    pub(super) fn catch(&mut self, exit: Exit) -> Value {
        self.enter(exit.block);
        self.own(self.b.body.args(exit.block)[0])
    }

    /// Runs the cleanups on the way to an exit, and jumps there.
    pub(super) fn jump(&mut self, exit: Exit, args: &[ValueId]) {
        let pending: Vec<_> = (exit.depth..self.cleanups.len()).filter(|&it| self.cleanups[it].is_some()).collect();
        let (stretches, rest) = pending.as_chunks::<STRETCH_LENGTH>();
        let target = if self.is_reached() { self.share_cleanups(exit.block, stretches) } else { exit.block };
        self.run_cleanups(rest.first().copied().unwrap_or(self.cleanups.len()));
        self.b.br(target, args);
        self.enter_dead_block();
    }

    /// The block that runs the cleanups with these indices, from the last to the first, and then goes to `exit`.
    fn share_cleanups(&mut self, exit: BlockId, stretches: &[[usize; STRETCH_LENGTH]]) -> BlockId {
        if stretches.is_empty() {
            return exit;
        }
        let (mut made, mut target) = (self.shared_cleanups.remove(&exit).unwrap_or_default(), exit);
        for (position, indices) in stretches.iter().enumerate() {
            let cleanups: Vec<_> = indices.iter().flat_map(|&it| &self.cleanups[it]).map(Cleanup::identity).collect();
            if made.get(position).is_none_or(|stretch| stretch.cleanups != cleanups) {
                made.truncate(position);
                made.push(Stretch { cleanups, block: self.emit_stretch(indices, target) });
            }
            target = made[position].block;
        }
        self.shared_cleanups.insert(exit, made);
        target
    }

    fn emit_stretch(&mut self, indices: &[usize], target: BlockId) -> BlockId {
        let (block, current) = (self.new_block(), self.b.block());
        let types: Vec<_> = self.b.body.args(target).iter().map(|&arg| self.b.type_of(arg)).collect();
        let args: Vec<_> = types.into_iter().map(|ty| self.b.owned_arg(block, ty)).collect();
        // Until a jump comes, this makes the block count as reached.
        let placeholder = self.b.br(block, &args);
        self.enter(block);
        indices.iter().rev().for_each(|&index| self.run_cleanup(index));
        self.b.br(target, &args);
        self.b.body.remove(placeholder);
        self.b.move_to_end(current);
        block
    }

    /// Jumps to an exit that the checker has made sure of, if the code can run at all.
    pub(super) fn leave(&mut self, exit: Option<Exit>, args: &[ValueId]) {
        match exit {
            Some(exit) => self.jump(exit, args),
            None => self.unreachable(),
        }
    }

    /// Ends the current block with a jump to an exit of this very scope, and continues there.
    pub(super) fn fall_into(&mut self, exit: Exit) {
        self.b.br(exit.block, &[]);
        self.enter(exit.block);
    }

    /// Continues if a `Builtin.Int1` is `expected`, and else leaves.
    pub(super) fn require(&mut self, condition: ValueId, expected: bool, otherwise: Exit) {
        let (next, failure) = (self.new_block(), self.new_block());
        let [if_true, if_false] = if expected { [next, failure] } else { [failure, next] };
        self.b.cond_br(condition, if_true, if_false);
        self.enter(failure);
        self.jump(otherwise, &[]);
        self.resume(next);
    }

    /// Continues in another block, when the current one is not reached.
    pub(super) fn resume(&mut self, block: BlockId) {
        self.b.unreachable();
        self.enter(block);
    }

    /// Interrupts the current path to emit another, which starts with only `depth` cleanups and does not come back.
    pub(super) fn aside(&mut self, depth: usize, emit: impl FnOnce(&mut Self)) {
        let (next, pending) = (self.new_block(), self.cleanups.split_off(depth));
        self.b.br(next, &[]);
        self.scope(emit);
        self.cleanups.extend(pending);
        self.resume(next);
    }

    /// Runs the cleanups on the way to an exit, but then goes on with `emit`, which must end the path.
    pub(super) fn jump_and_continue(&mut self, exit: Exit, emit: impl FnOnce(&mut Self)) {
        self.run_cleanups(exit.depth);
        let pending = self.cleanups.split_off(exit.depth);
        self.scope(emit);
        self.cleanups.extend(pending);
    }

    /// Nothing reaches the block after a jump, and a `defer` there would only be thrown away.
    fn is_reached(&self) -> bool {
        let block = self.b.block();
        block == self.b.body.entry() || !self.b.body.incoming(block).is_empty()
    }

    fn run_cleanups(&mut self, depth: usize) {
        if self.is_reached() {
            (depth..self.cleanups.len()).rev().for_each(|index| self.run_cleanup(index));
        }
    }

    fn run_cleanup(&mut self, index: usize) {
        match self.cleanups[index].clone() {
            None => {}
            Some(Cleanup::Destroy(value)) if self.b.body.ty(value).is_address => {
                self.b.effect(Op::DestroyAddr, &[value], &[]);
            }
            Some(Cleanup::Destroy(value)) => self.b.destroy_value(value),
            Some(Cleanup::End(op, value)) => _ = self.b.effect(op, &[value], &[]),
            Some(Cleanup::WriteBack(place, address)) => self.scope(|this| {
                let value = this.own(address);
                let value = this.loaded(value);
                this.assign(&place, value);
            }),
            Some(Cleanup::Defer(block)) => self.block(block),
        }
    }
}
