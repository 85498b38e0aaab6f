//! Common subexpression elimination: reuses a value, a check or a load that a dominating instruction already has.
//!
//! ```sil
//! store %0 to %address
//! %1 = load %address                  // becomes: %0, if nothing between may write there
//! ```

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::{Editor, opens_type};
use crate::analysis::{Aliases, Dominators, any_between};
use crate::sil::{BlockId, Effects, Imm, InstId, Op, Ownership, Use, ValueId};
use crate::types::{SilType, TypeId};

/// How many instructions may lie between a load and the access that makes it redundant.
const SEARCH_BUDGET: usize = 300;

/// All that decides an instruction's result.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Expression(Op, SmallVec<[ValueId; 3]>, SmallVec<[Imm; 1]>, Option<SilType>);

impl Expression {
    pub(super) fn of(editor: &Editor<'_>, inst: InstId) -> Self {
        let body = &*editor.body;
        let ty = body.results(inst).next().map(|result| body.ty(result));
        Self(body.op(inst), body.operands(inst).into(), body.imms(inst).into(), ty)
    }
}

/// A map whose entries hold only in the blocks that the one that added them dominates. It is used in preorder.
struct Scoped<'a, K, V> {
    dominators: &'a Dominators,
    entries: FxHashMap<K, SmallVec<[(BlockId, V); 1]>>,
}

impl<'a, K: Hash + Eq, V: Copy> Scoped<'a, K, V> {
    fn new(dominators: &'a Dominators) -> Self {
        Self { dominators, entries: FxHashMap::default() }
    }

    fn get(&mut self, key: &K, block: BlockId) -> Option<V> {
        let stack = self.entries.get_mut(key)?;
        while !self.dominators.dominates(stack.last()?.0, block) {
            stack.pop();
        }
        stack.last().map(|&(_, value)| value)
    }

    fn insert(&mut self, key: K, block: BlockId, value: V) {
        self.entries.entry(key).or_default().push((block, value));
    }
}

pub(super) fn run(editor: &mut Editor<'_>) -> bool {
    let mut changed = editor.normalize();
    let (dominators, aliases) = (editor.dominators(), editor.aliases());
    let (mut expressions, mut conditions) = (Scoped::new(&dominators), Scoped::new(&dominators));
    for &block in dominators.preorder() {
        if let Some((condition, holds)) = editor.entry_condition(block) {
            conditions.insert(condition, block, holds);
        }
        for inst in editor.body.insts(block).collect::<Vec<_>>() {
            if matches!(editor.body.op(inst), Op::CondFail | Op::CondBr) {
                let condition = editor.condition(inst);
                if let Some(holds) = conditions.get(&condition, block) {
                    changed |= editor.decide(inst, holds);
                } else if editor.body.op(inst) == Op::CondFail {
                    conditions.insert(condition, block, false);
                }
            } else if is_reusable(editor, &aliases, inst) {
                let expression = Expression::of(editor, inst);
                if let Some(earlier) = expressions.get(&expression, block) {
                    editor.body.replace(inst, earlier);
                    changed = true;
                } else {
                    expressions.insert(expression, block, editor.body.result(inst));
                }
            }
        }
    }
    changed
}

fn is_reusable(editor: &Editor<'_>, aliases: &Aliases<'_>, inst: InstId) -> bool {
    let (body, op) = (&*editor.body, editor.body.op(inst));
    let is_function_of_operands = match body.effects(inst) {
        Effects::PURE => !opens_type(op) && !matches!(op, Op::InitEnumDataAddr | Op::MarkDependence | Op::Borrowed),
        Effects::TRAPS => op == Op::Builtin,
        _ => aliases.is_pure_call(body, inst),
    };
    let is_unowned = |index| !body.has_ownership || !body.consumes(editor.types, Use { inst, index });
    is_function_of_operands
        && body.results(inst).len() == 1
        && editor.ownership(body.result(inst)) == Ownership::None
        && body.ty(body.result(inst)).ty != TypeId::UNKNOWN
        && (0..body.operands(inst).len()).all(is_unowned)
}

/// Replaces a load by the value that an earlier load or store of its address had.
pub(super) fn remove_redundant_loads(editor: &mut Editor<'_>) -> bool {
    let (dominators, aliases, mut changed) = (editor.dominators(), editor.aliases(), false);
    let mut contents = Scoped::new(&dominators);
    for &block in dominators.preorder() {
        for inst in editor.body.insts(block).collect::<Vec<_>>() {
            let Some((address, value)) = editor.plain_access(inst) else { continue };
            let body = &*editor.body;
            let is_intact = |&(earlier, _): &(InstId, ValueId)| {
                let place = aliases.place(body, address);
                !any_between(body, earlier, &[inst], SEARCH_BUDGET, |it| aliases.may_write(body, it, &place))
            };
            let is_load = body.op(inst) == Op::Load;
            // Storing what is there already is as redundant as loading it.
            match contents.get(&address, block).filter(|&(_, held)| is_load || held == value).filter(is_intact) {
                Some((_, held)) if is_load => editor.body.replace(inst, held),
                Some(_) => editor.body.remove(inst),
                None => {
                    contents.insert(address, block, (inst, value));
                    continue;
                }
            }
            changed = true;
        }
    }
    changed
}
