//! A printed function, with each line tied to the block and the instruction that it shows.

use rustc_hash::FxHashMap;

use super::outline::scan_line;
use crate::sil::{BlockId, Body, InstId};

pub(in crate::driver) struct Listing<'a> {
    pub(in crate::driver) header: &'a str,
    pub(in crate::driver) blocks: Vec<ListedBlock<'a>>,
    pub(in crate::driver) numbers: FxHashMap<BlockId, usize>,
}

pub(in crate::driver) struct ListedBlock<'a> {
    pub(in crate::driver) id: BlockId,
    pub(in crate::driver) label: &'a str,
    pub(in crate::driver) lines: Vec<(InstId, &'a str)>,
}

impl<'a> Listing<'a> {
    /// `printed` has the blocks in the order of the body, and an indented line for each instruction.
    pub(in crate::driver) fn new(body: &Body, printed: &'a str) -> Self {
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
