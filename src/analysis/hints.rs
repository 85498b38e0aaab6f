//! What `Builtin.int_expect` says of the way that a branch goes.

use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, InstId, Op};

impl Body {
    pub(crate) fn unlikely_successor(&self, branch: InstId) -> Option<BlockId> {
        let condition = self.operands(branch).first().filter(|_| self.op(branch) == Op::CondBr)?;
        let hint = self.defining_inst(*condition).filter(|&inst| self.builtin(inst) == Some(Builtin::Expect))?;
        let is_expected = self.int_constant(*self.operands(hint).get(1)?)? != 0;
        self.successors(self.block_of(branch)).nth(is_expected.into())
    }

    /// Whether the one edge into the block is unlikely.
    pub(crate) fn is_unlikely(&self, block: BlockId) -> bool {
        matches!(*self.incoming(block), [branch] if self.unlikely_successor(branch) == Some(block))
    }
}
