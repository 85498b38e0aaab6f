//! Reads the bodies of a module, many at a time.
//!
//! Only the parser's own thread can resolve a name. Other threads read the bodies whose text the glossary knows all
//! of, and leave the rest to it. Invariant: the module and the diagnostics do not depend on which thread read what.

use rayon::prelude::*;

use super::Parser;
use super::body::{self, Names, ReadBody, Workspace};
use super::cursor::Cursor;
use crate::sil::{FuncId, GlobalId, Linkage};
use crate::types::SignatureId;

/// How many bodies one thread reads at least.
const BODIES_PER_TASK: usize = 32;

/// Rounds double in size up to this. Each profits from what those before it added to the glossary.
const LARGEST_ROUND: usize = 2048;

#[derive(Clone, Copy)]
pub(super) enum Owner {
    /// With the linkage that it has if its body turns out to be sound.
    Function(FuncId, Linkage),
    Global(GlobalId),
}

pub(super) struct PendingBody<'a> {
    pub(super) owner: Owner,
    pub(super) signature: SignatureId,
    pub(super) has_ownership: bool,
    /// Inside the opening brace.
    pub(super) cursor: Cursor<'a>,
}

impl<'a> Parser<'a> {
    pub(super) fn bodies(&mut self, mut pending: &[PendingBody<'a>]) {
        let (mut workspace, mut size) = (Workspace::default(), BODIES_PER_TASK);
        while let Some(round) = pending.split_off(..size.min(pending.len())).filter(|round| !round.is_empty()) {
            let mut attempts = if round.len() > BODIES_PER_TASK { self.attempt(round) } else { Vec::new() };
            attempts.resize_with(round.len(), || None);
            for (body, attempt) in round.iter().zip(attempts) {
                let read = attempt.unwrap_or_else(|| {
                    self.enter_generic_scope(body.signature);
                    body::read(self.file, self.types, Names::Resolved(self), body, &mut workspace)
                });
                self.install(body.owner, read);
            }
            size = LARGEST_ROUND.min(2 * size);
        }
    }

    /// The bodies that can be read with the glossary alone.
    fn attempt(&self, round: &[PendingBody<'a>]) -> Vec<Option<ReadBody>> {
        let (file, types, module, glossary) = (self.file, self.types, &self.module, &self.glossary);
        let attempt = |workspace: &mut Workspace<'a>, pending: &PendingBody<'a>| {
            let read = body::read(file, types, Names::Recalled(module, glossary), pending, workspace);
            Some(read).filter(|read| read.body.is_some())
        };
        round
            .par_iter()
            .with_min_len(BODIES_PER_TASK)
            .with_max_len(8 * BODIES_PER_TASK)
            .map_init(Workspace::default, attempt)
            .collect()
    }

    fn install(&mut self, owner: Owner, ReadBody { body, diagnostics, spelling }: ReadBody) {
        diagnostics.into_iter().for_each(|diagnostic| self.diagnostics.report(diagnostic));
        let text = &mut self.module.text;
        text.locations.extend(spelling.locations);
        text.omits_operand_types |= spelling.omits_operand_types;
        text.spells_out_init |= spelling.spells_out_init;
        match (owner, body) {
            (Owner::Function(id, linkage), Some(body)) => {
                self.module[id].linkage = linkage;
                self.module[id].set_body(body);
            }
            (Owner::Function(id, _), None) => self.module[id].linkage = Linkage::implied(false),
            (Owner::Global(id), body) => self.module[id].initializer = body,
        }
    }
}
