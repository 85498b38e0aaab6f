//! Rewrites the stores and destructions of memory whose uses are all valid.

use rustc_hash::FxHashMap;

use super::memory::{Access, Kind, Memory, Role};
use super::{Facts, State};
use crate::passes::mandatory::Frame;
use crate::passes::mandatory::raw_instructions::initialize_wrapper;
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Builder, Flag, Imm, InstId, Op, Position, ValueId};
use crate::types::{MetatypeRepr, TypeId, Types};

struct Rewriter<'m> {
    memory: &'m Memory,
    /// For some elements, the slot that says at run time whether it is set.
    flags: FxHashMap<usize, ValueId>,
}

pub(super) fn rewrite(types: &Types, body: &mut Body, frame: &mut Frame, memory: &Memory, facts: &Facts) {
    let mut rewriter = Rewriter { memory, flags: FxHashMap::default() };
    for (access, states) in facts.iter().filter(|(access, _)| matches!(access.kind, Kind::Assign | Kind::Destroy)) {
        let needs_all = access.kind == Kind::Destroy && rewriter.is_on_heap();
        for element in access.range.clone().filter(|&element| states[element] == State::Either) {
            if needs_all || !types.is_trivial(memory.elements[element].ty, body.signature) {
                rewriter.flags.entry(element).or_insert_with(|| frame.slot(types, body, TypeId::INT1));
            }
        }
    }
    if !rewriter.flags.is_empty() {
        mark_dynamic_lifetime(body, memory);
    }
    rewriter.set_flags(&mut Builder::before(types, body, memory.mark), 0..memory.elements.len(), State::Unset);
    for (access, states) in facts {
        let b = &mut Builder::before(types, body, access.inst);
        let is_complete = |states: &[State]| states.iter().all(|&state| state == State::Set);
        let is_wrapper = b.body.op(access.inst) == Op::AssignByWrapper;
        let is_first = access.kind == Kind::Assign
            && !is_complete(if is_wrapper { states } else { &states[access.range.clone()] });
        if is_first {
            rewriter.destroy_elements(b, access, states);
        } else if access.kind == Kind::Destroy && !is_complete(&states[access.range.clone()]) {
            rewriter.destroy_incomplete(b, access, states);
            continue;
        }
        access.kind.leaves().into_iter().for_each(|state| rewriter.set_flags(b, access.range.clone(), state));
        if is_first {
            make_initialization(types, body, access.inst);
        }
    }
}

/// Tells the verifier that it cannot follow when the memory has a value.
fn mark_dynamic_lifetime(body: &mut Body, memory: &Memory) {
    let allocation = body.defining_inst(body.operand(memory.mark, 0));
    if let Some(allocation) = allocation.filter(|&it| matches!(body.op(it), Op::AllocStack | Op::AllocBox)) {
        body.set_imms(allocation, &[&[Imm::Flag(Flag::DynamicLifetime)], body.imms(allocation)].concat());
    }
}

fn make_initialization(types: &Types, body: &mut Body, store: InstId) {
    if body.op(store) == Op::AssignByWrapper {
        return initialize_wrapper(types, body, store);
    }
    let kept = body.imms(store).iter().copied().filter(|&imm| imm != Imm::Flag(Flag::Assign));
    let imms: Vec<_> = kept.chain([Imm::Flag(Flag::Init)]).collect();
    body.set_imms(store, &imms);
}

/// Emits `then` for when a `Builtin.Int1` is true and `otherwise` for when it is not. The builder must stand before
/// an instruction, and does so again afterwards.
fn branch(b: &mut Builder<'_>, condition: ValueId, mut emit: impl FnMut(&mut Builder<'_>, bool)) {
    let Position::Before(next) = b.position else { return };
    let head = b.block();
    let tail = b.body.split_block_before(next);
    let [if_false, if_true] = [false, true].map(|is_true| {
        let block = b.body.add_block_after(head);
        b.move_to_end(block);
        b.position = Position::Before(b.br(tail, &[]));
        emit(b, is_true);
        block
    });
    b.move_to_end(head);
    b.cond_br(condition, if_true, if_false);
    b.position = Position::Before(next);
}

impl Rewriter<'_> {
    /// Whether something holds the elements that is freed in another way once they are all set.
    fn is_on_heap(&self) -> bool {
        self.memory.is_box || matches!(self.memory.role, Role::Object | Role::Subclass)
    }

    fn set_flags(&self, b: &mut Builder<'_>, elements: std::ops::Range<usize>, state: State) {
        for &flag in elements.filter_map(|element| self.flags.get(&element)) {
            let bit = b.integer(TypeId::INT1, i64::from(state == State::Set));
            b.store_init(bit, flag);
        }
    }

    /// Emits code that runs only if the element is set.
    fn if_set(&self, b: &mut Builder<'_>, element: usize, state: State, mut emit: impl FnMut(&mut Builder<'_>)) {
        match (state, self.flags.get(&element)) {
            (State::Set, _) => emit(b),
            (State::Either, Some(&flag)) => {
                let is_set = b.load_copy(flag);
                branch(b, is_set, |b, is_set| {
                    if is_set {
                        emit(b)
                    }
                });
            }
            _ => {}
        }
    }

    fn address(&self, b: &mut Builder<'_>) -> ValueId {
        let marked = b.body.result(self.memory.mark);
        if self.memory.is_box { b.project_box(marked) } else { marked }
    }

    fn destroy_elements(&self, b: &mut Builder<'_>, access: &Access, states: &[State]) {
        for index in access.range.clone() {
            let element = &self.memory.elements[index];
            if !b.is_trivial(element.ty) {
                self.if_set(b, index, states[index], |b| self.destroy_at(b, &element.path));
            }
        }
    }

    fn destroy_at(&self, b: &mut Builder<'_>, path: &[usize]) {
        let whole = self.address(b);
        let object = match self.memory.role {
            Role::Object => Some(b.begin_borrow(whole)),
            Role::Subclass => Some(b.load_borrow(whole)),
            _ => None,
        };
        let (start, rest) = match object {
            Some(object) => (b.ref_element_addr(object, b.types.fields(self.memory.ty)[path[0]]), &path[1..]),
            None => (whole, path),
        };
        let address = rest.iter().fold(start, |address, &index| b.element(address, index));
        b.destroy_addr(address);
        object.into_iter().for_each(|object| b.end_borrow(object));
    }

    /// Replaces the destruction of memory that may not be completely initialized.
    fn destroy_incomplete(&self, b: &mut Builder<'_>, access: &Access, states: &[State]) {
        let (op, operand) = (b.body.op(access.inst), b.body.operand(access.inst, 0));
        if self.is_on_heap() && !states.contains(&State::Unset) {
            let open = (0..states.len()).filter(|&it| states[it] == State::Either).filter_map(|it| self.flags.get(&it));
            let bits: Vec<_> = open.map(|&flag| b.load_copy(flag)).collect();
            if let Some(is_complete) = bits.into_iter().reduce(|all, bit| b.arithmetic(Builtin::And, &[all, bit])) {
                branch(b, is_complete, |b, is_complete| {
                    if is_complete {
                        _ = b.effect(op, &[operand], &[])
                    } else {
                        self.dismantle(b, access, states, operand)
                    }
                });
            }
        } else {
            self.dismantle(b, access, states, operand);
        }
        b.body.remove(access.inst);
    }

    /// Destroys the elements that are set, and frees what held them.
    fn dismantle(&self, b: &mut Builder<'_>, access: &Access, states: &[State], holder: ValueId) {
        self.destroy_elements(b, access, states);
        let free_object = |b: &mut Builder<'_>, object| {
            let class = b.metatype(self.memory.ty, MetatypeRepr::Thick);
            b.effect(Op::DeallocPartialRef, &[object, class], &[]);
        };
        if let Some(reference) = self.memory.reference_element() {
            self.if_set(b, reference, states[reference], |b| {
                let address = self.address(b);
                let object = b.load_take(address);
                free_object(b, object);
            });
        }
        if self.memory.is_box {
            b.effect(Op::DeallocBox, &[holder], &[]);
        } else if self.memory.role == Role::Object {
            free_object(b, holder);
        }
    }
}
