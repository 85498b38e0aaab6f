//! A printed function, with each line tied to the block and the instruction that it shows.

use rustc_hash::FxHashMap;

use super::outline::scan_line;
use crate::sil::{BlockId, Body, InstId};

pub(super) struct Listing<'a> {
    pub(super) header: &'a str,
    pub(super) blocks: Vec<ListedBlock<'a>>,
    pub(super) numbers: FxHashMap<BlockId, usize>,
}

pub(super) struct ListedBlock<'a> {
    pub(super) id: BlockId,
    pub(super) label: &'a str,
    pub(super) lines: Vec<(InstId, &'a str)>,
}

impl<'a> Listing<'a> {
    /// `printed` has the blocks in the order of the body, and an indented line for each instruction.
    pub(super) fn new(body: &Body, printed: &'a str) -> Self {
        let code = || printed.lines().map(|line| scan_line(line).0);
        let mut instructions = code().filter(|line| line.starts_with("  "));
        let labelled = body.blocks().zip(code().filter(|line| line.starts_with("bb")));
        let blocks = labelled.map(|(id, label)| ListedBlock {
            id,
            label,
            lines: body.insts(id).zip(&mut instructions).collect(),
        });
        let header = code().find(|line| line.starts_with("sil ")).unwrap_or_default();
        Self { header, blocks: blocks.collect(), numbers: body.blocks().zip(0..).collect() }
    }
}
