//! Shrinks a module while a test still holds of it.
//!
//! Invariant: each candidate that is kept has been judged as text, and is smaller than the one before, so the search
//! ends. Each kind of edit is tried on halves of its sites, then on quarters, and so on.

use std::ops::Range;

use super::outline::{self, Item};
use crate::driver::process::Outcome;
use crate::sil::{Body, Builder, Def, FuncId, InstId, Module, Op, ValueId};
use crate::types::Types;

/// What the search needs of its command.
pub(in crate::driver) trait Judge {
    /// Whether the text is as valid as the input was, and passes the test. If so, it is the best so far.
    fn accepts(&mut self, candidate: &str) -> Outcome<bool>;
}

/// A list of places at which one kind of edit can be made.
trait Sites {
    fn count(&self) -> usize;
    /// The text with the edit made at some of them, and what is left after that.
    fn edited(&self, range: Range<usize>) -> (String, Self);
}

pub(in crate::driver) struct Search<'j> {
    pub(in crate::driver) best: String,
    pub(in crate::driver) judge: &'j mut dyn Judge,
}

impl Search<'_> {
    /// Goes from the last site to the first, as a use comes after its definition.
    fn sweep(&mut self, mut sites: impl Sites) -> Outcome {
        let mut chunk = sites.count();
        while chunk > 0 {
            let mut end = sites.count();
            while end > 0 {
                let start = end.saturating_sub(chunk);
                let (text, rest) = sites.edited(start..end);
                if size(&text) < size(&self.best) && self.judge.accepts(&text)? {
                    (self.best, sites) = (text, rest);
                }
                end = start.min(sites.count());
            }
            chunk = if chunk == 1 { 0 } else { chunk.div_ceil(2).min(sites.count()) };
        }
        Ok(())
    }

    /// Removes functions, tables and declarations, and then the members of those that stay.
    pub(in crate::driver) fn remove_items(&mut self) -> Outcome {
        let is_table =
            |item: &Item| item.keyword().starts_with("sil_") && !matches!(item.keyword(), "sil_stage" | "sil_global");
        self.sweep(Pieces::items(&self.best, is_table))?;
        self.sweep(Pieces::items(&self.best, |item| item.symbol().is_some()))?;
        self.sweep(Pieces::items(&self.best, |item| !item.keyword().starts_with("sil")))?;
        self.sweep(Pieces::members(&self.best))
    }

    /// Edits the module that the best text so far was parsed into.
    pub(in crate::driver) fn edit_functions(
        &mut self,
        edit: Edit,
        types: &Types,
        module: Module,
        print: &dyn Fn(&Module) -> String,
    ) -> Outcome {
        self.sweep(Edits::new(edit, types, module, print))
    }
}

/// Lines count first, then the values that are used, then bytes.
pub(in crate::driver) fn size(text: &str) -> (usize, usize, usize) {
    (text.lines().count(), text.matches('%').count(), text.len())
}

/// Pieces of text, each with whether it may be removed.
struct Pieces(Vec<(String, bool)>);

impl Pieces {
    fn items(text: &str, is_site: impl Fn(&Item) -> bool) -> Self {
        Self(outline::split(text).iter().map(|item| (item.text.clone(), is_site(item))).collect())
    }

    /// The sites are the indented lines of tables and declarations.
    fn members(text: &str) -> Self {
        let mut lines = Vec::new();
        for item in outline::split(text) {
            let has_members = item.symbol().is_none();
            lines.extend(
                item.text.split_inclusive('\n').map(|line| (line.to_owned(), has_members && line.starts_with(' '))),
            );
        }
        Self(lines)
    }
}

impl Sites for Pieces {
    fn count(&self) -> usize {
        self.0.iter().filter(|(_, is_site)| *is_site).count()
    }

    fn edited(&self, range: Range<usize>) -> (String, Self) {
        let mut sites = 0..;
        let kept =
            self.0.iter().filter(|(_, is_site)| !(*is_site && sites.next().is_some_and(|site| range.contains(&site))));
        let kept: Vec<_> = kept.cloned().collect();
        (kept.iter().map(|(text, _)| text.as_str()).collect(), Self(kept))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::driver) enum Edit {
    /// Makes a definition a declaration.
    RemoveBody,
    /// Makes a terminator `unreachable`, after which nothing needs cleaning up.
    CutOff,
    /// Replaces an instruction's results with `undef`.
    RemoveInstruction,
    /// Makes a terminator a branch to its first or its last destination.
    Branch { to_last: bool },
    /// Joins a block to its only predecessor.
    Merge,
}

impl Edit {
    pub(in crate::driver) const ALL: [Self; 6] = [
        Self::RemoveBody,
        Self::CutOff,
        Self::RemoveInstruction,
        Self::Branch { to_last: false },
        Self::Branch { to_last: true },
        Self::Merge,
    ];

    fn applies_to(self, body: &Body, inst: InstId) -> bool {
        let op = body.op(inst);
        let mut successors = body.successors(body.block_of(inst));
        match self {
            Self::RemoveBody => body.first_inst(body.entry()) == Some(inst),
            Self::CutOff => op.is_terminator() && op != Op::Unreachable,
            Self::RemoveInstruction => !op.is_terminator(),
            Self::Branch { .. } => op.is_terminator() && op != Op::Br && successors.next().is_some(),
            Self::Merge => {
                op == Op::Br
                    && successors
                        .next()
                        .is_some_and(|next| body.incoming(next).len() == 1 && next != body.block_of(inst))
            }
        }
    }

    fn apply(self, types: &Types, body: &mut Body, inst: InstId) {
        let block = body.block_of(inst);
        let destination = if self == (Self::Branch { to_last: true }) {
            body.successors(block).next_back()
        } else {
            body.successors(block).next()
        };
        match (self, destination) {
            (Self::CutOff, _) => drop(Builder::before(types, body, inst).unreachable()),
            (Self::Branch { .. }, Some(destination)) => {
                let arguments: Vec<_> =
                    body.args(destination).to_vec().into_iter().map(|it| body.undef(body.ty(it))).collect();
                Builder::before(types, body, inst).br(destination, &arguments);
            }
            (Self::Merge, Some(destination)) => return body.merge_successor(inst, destination),
            _ => {}
        }
        body.remove(inst);
    }
}

fn undefine_removed_values(body: &mut Body) {
    let is_removed = |&value: &ValueId| match body.def(value) {
        Def::Result(inst) => !body.is_live(inst),
        Def::Argument(block) => !body.is_block_live(block),
        Def::Undef => false,
    };
    let operands = body.all_insts().flat_map(|inst| body.operands(inst)).copied();
    for value in operands.filter(is_removed).collect::<Vec<_>>() {
        let undef = body.undef(body.ty(value));
        body.replace_all_uses(value, undef);
    }
}

struct Edits<'a> {
    edit: Edit,
    types: &'a Types,
    module: Module,
    sites: Vec<(FuncId, InstId)>,
    print: &'a dyn Fn(&Module) -> String,
}

impl<'a> Edits<'a> {
    fn new(edit: Edit, types: &'a Types, module: Module, print: &'a dyn Fn(&Module) -> String) -> Self {
        let bodies = module.functions().filter_map(|(id, function)| Some((id, function.body()?)));
        let sites = bodies.flat_map(|(id, body)| {
            body.all_insts().filter(move |&inst| edit.applies_to(body, inst)).map(move |inst| (id, inst))
        });
        Self { edit, types, sites: sites.collect(), module, print }
    }
}

impl Sites for Edits<'_> {
    fn count(&self) -> usize {
        self.sites.len()
    }

    fn edited(&self, range: Range<usize>) -> (String, Self) {
        let mut module = self.module.clone();
        for sites in self.sites[range].chunk_by(|left, right| left.0 == right.0) {
            let function = &mut module[sites[0].0];
            if self.edit == Edit::RemoveBody {
                *function = function.as_declaration();
            } else if let Some(body) = function.body_mut() {
                for &(_, inst) in sites {
                    if body.is_live(inst) && self.edit.applies_to(body, inst) {
                        self.edit.apply(self.types, body, inst);
                    }
                }
                body.remove_unreachable_blocks();
                undefine_removed_values(body);
            }
        }
        ((self.print)(&module), Self::new(self.edit, self.types, module, self.print))
    }
}
