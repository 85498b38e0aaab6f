//! The value of an expression that branches: a block argument, or memory that each branch initializes.

use super::cleanups::Exit;
use super::emitter::Emitter;
use super::values::Value;
use crate::sil::ValueId;
use crate::types::TypeId;

/// Where the branches of an expression meet, each with a value.
#[derive(Clone, Copy)]
pub(super) struct Join {
    exit: Exit,
    ty: TypeId,
    /// Where an address-only value goes, and whether that is the caller's memory.
    memory: Option<(ValueId, bool)>,
}

impl Emitter<'_, '_> {
    pub(super) fn begin_join(&mut self, ty: TypeId, into: Option<ValueId>) -> Join {
        let into = into.filter(|&address| self.b.type_of(address) == ty);
        let memory = self.is_address_only(ty).then(|| (into.unwrap_or_else(|| self.temporary(ty)), into.is_some()));
        let exit = self.exit();
        if memory.is_none() {
            self.b.owned_arg(exit.block, ty);
        }
        Join { exit, ty, memory }
    }

    /// Ends a branch with the value that `emit` gives.
    pub(super) fn join_with(&mut self, join: Join, emit: impl FnOnce(&mut Self, Option<ValueId>) -> Value) {
        let value = self.scoped(join.ty, join.memory.map(|(address, _)| address), emit);
        let object = join.memory.is_none().then(|| self.take(value));
        self.jump(join.exit, object.as_slice());
    }

    pub(super) fn end_join(&mut self, join: Join) -> Value {
        self.resume(join.exit.block);
        match join.memory {
            Some((address, true)) => Value::borrowed(address),
            Some((address, false)) => self.own(address),
            None => self.own(self.b.body.args(join.exit.block)[0]),
        }
    }
}
