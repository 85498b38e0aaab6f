//! The variables that hold tangents while a derivative runs, and the original values that it reads.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Emitter, Operand, Tangent};
use crate::autodiff::context::Context;
use crate::autodiff::flow::{Index, Location, Place, Root, Step};
use crate::autodiff::halves::variant::{Variant, is_constant, original_value};
use crate::autodiff::shape::Leaf;
use crate::autodiff::shape::form::Form;
use crate::sil::{BlockId, Body, ValueId};
use crate::types::{Known, SignatureId, TypeId};

/// Where a derivative finds the values of the original function.
pub(crate) struct Primals<'v> {
    pub(crate) body: &'v Body,
    /// A value, or the address of one. What is not here is a constant, or else is in this very function.
    pub(crate) values: FxHashMap<ValueId, ValueId>,
}

impl Primals<'_> {
    /// The value, or its address, for borrowing.
    pub(crate) fn borrowed(&self, emitter: &mut Emitter<'_, '_>, value: ValueId) -> ValueId {
        let (body, value) = (self.body, original_value(self.body, value));
        match (self.values.get(&value), body.defining_inst(value)) {
            (Some(&known), _) => known,
            _ if body.ty(value).ty == TypeId::VOID => emitter.b.tuple(&[]),
            (None, Some(inst)) if is_constant(body, value) => {
                emitter.b.value(body.op(inst), &[], body.imms(inst), body.ty(value))
            }
            (None, None) if is_constant(body, value) => emitter.b.body.undef(body.ty(value)),
            (None, _) => value,
        }
    }

    pub(crate) fn owned(&self, emitter: &mut Emitter<'_, '_>, value: ValueId) -> ValueId {
        let borrowed = self.borrowed(emitter, value);
        emitter.copy(borrowed)
    }

    /// The builtin in a number.
    pub(crate) fn scalar(&self, emitter: &mut Emitter<'_, '_>, value: ValueId) -> ValueId {
        let number = self.owned(emitter, value);
        emitter.unboxed(number)
    }
}

/// A place whose steps have been taken.
pub(crate) struct Located<'p> {
    place: &'p Place,
    pub(crate) leaves: Vec<Leaf>,
    /// The innermost element, if the place is within one.
    element: Option<(ValueId, Form)>,
}

pub(crate) struct Cells<'v> {
    pub(crate) variant: &'v Variant,
    pub(crate) primals: Primals<'v>,
    /// The original block whose derivative is being emitted.
    pub(crate) block: BlockId,
    /// The address of each leaf of each root.
    pub(crate) slots: FxHashMap<(ValueId, usize), ValueId>,
    /// The roots that live within one block. Their floats need no memory.
    pub(crate) local_roots: FxHashSet<ValueId>,
    locals: FxHashMap<(ValueId, usize), ValueId>,
    /// For each location, the addresses of its shadow cells and of their index.
    pub(crate) heap: FxHashMap<Location, [ValueId; 2]>,
}

impl<'v> Cells<'v> {
    pub(crate) fn new(variant: &'v Variant) -> Self {
        Self {
            variant,
            primals: Primals { body: &variant.body, values: FxHashMap::default() },
            block: variant.body.entry(),
            slots: FxHashMap::default(),
            local_roots: variant.local_roots(),
            locals: FxHashMap::default(),
            heap: FxHashMap::default(),
        }
    }

    /// The place must have an active leaf.
    pub(crate) fn locate<'p>(&mut self, emitter: &mut Emitter<'_, '_>, place: &'p Place) -> Located<'p> {
        let mut element = None;
        for step in &place.steps {
            let array = self.address_in(emitter, place.root, element.as_ref(), step.leaf);
            let index = self.prepare_step(emitter, place.root, step, array);
            let form = emitter.context.shapes.storage_form(step.element, emitter.signature());
            element = Some((emitter.element_address(array, index), form));
        }
        Located { place, leaves: emitter.leaves(place.ty), element }
    }

    /// Makes sure that the element exists and can be written, and gives its index.
    fn prepare_step(&mut self, emitter: &mut Emitter<'_, '_>, root: Root, step: &Step, array: ValueId) -> ValueId {
        match (step.index, root) {
            (Index::Element { index, access, .. }, _) => {
                if !self.variant.is_presized(self.block, access) {
                    let count = self.primals.scalar(emitter, self.variant.count_at(access));
                    emitter.ensure(step.element, array, count);
                }
                self.primals.scalar(emitter, index)
            }
            (Index::Literal { index, count }, _) => {
                let count = emitter.int(count);
                emitter.ensure(step.element, array, count);
                emitter.int(index)
            }
            (Index::Object(address), Root::Heap(location)) => {
                let key = self.primals.scalar(emitter, self.variant.key_of(address));
                emitter.shadow_index(location, self.heap[&location], key)
            }
            (Index::Object(_), _) => emitter.int(0),
        }
    }

    fn address_in(
        &self,
        emitter: &mut Emitter<'_, '_>,
        root: Root,
        element: Option<&(ValueId, Form)>,
        leaf: usize,
    ) -> ValueId {
        match (element, root) {
            (Some((address, form)), _) => emitter.leaf_address(form, *address, leaf),
            (None, Root::Value(value)) => self.slots[&(value, leaf)],
            (None, Root::Heap(location)) => self.heap[&location][0],
            (None, Root::Nowhere) => unreachable!("nothing is active there"),
        }
    }

    /// The address of an active leaf that is not a local float.
    pub(crate) fn address(&self, emitter: &mut Emitter<'_, '_>, at: &Located<'_>, leaf: usize) -> ValueId {
        self.address_in(emitter, at.place.root, at.element.as_ref(), at.place.offset + leaf)
    }

    fn local(&self, at: &Located<'_>, leaf: usize) -> Option<(ValueId, usize)> {
        let Root::Value(root) = at.place.root else { return None };
        let is_local = at.element.is_none() && at.leaves[leaf].is_float() && self.local_roots.contains(&root);
        is_local.then_some((root, at.place.offset + leaf))
    }

    /// Runs `each` on the active leaves of a place that are also `wanted`, and gives what it returns for all.
    pub(crate) fn map_leaves(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        wanted: impl Fn(usize) -> bool,
        mut each: impl FnMut(&mut Self, &mut Emitter<'_, '_>, &Located<'_>, usize) -> Tangent,
    ) -> Vec<Tangent> {
        let mut tangents = vec![None; place.len];
        let chosen: Vec<_> =
            (0..place.len).filter(|&leaf| self.variant.active.is_active(place, leaf) && wanted(leaf)).collect();
        if !chosen.is_empty() {
            let located = self.locate(emitter, place);
            chosen.into_iter().for_each(|leaf| tangents[leaf] = each(self, emitter, &located, leaf));
        }
        tangents
    }

    /// Copies of the leaves.
    pub(crate) fn read(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Tangent> {
        self.map_leaves(emitter, place, wanted, |cells, emitter, at, leaf| match cells.local(at, leaf) {
            Some(local) => cells.locals.get(&local).copied(),
            None => {
                let address = cells.address(emitter, at, leaf);
                Some(emitter.copy(address))
            }
        })
    }

    /// Moves the leaves out. Each must then be given to `move_in`, or never be used again.
    pub(crate) fn move_out(&mut self, emitter: &mut Emitter<'_, '_>, place: &Place) -> Vec<Tangent> {
        self.map_leaves(
            emitter,
            place,
            |_| true,
            |cells, emitter, at, leaf| match cells.local(at, leaf) {
                Some(local) => cells.locals.remove(&local),
                None => {
                    let address = cells.address(emitter, at, leaf);
                    Some(emitter.take(address))
                }
            },
        )
    }

    /// Moves the leaves out, and leaves zeros.
    pub(crate) fn take(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<Tangent> {
        self.map_leaves(emitter, place, wanted, |cells, emitter, at, leaf| {
            if let Some(local) = cells.local(at, leaf) {
                return cells.locals.remove(&local);
            }
            let address = cells.address(emitter, at, leaf);
            Some(emitter.take_leaving_zero(at.leaves[leaf], address))
        })
    }

    /// Consumes the tangents, adding each to its leaf if that is active.
    pub(crate) fn add(&mut self, emitter: &mut Emitter<'_, '_>, place: &Place, mut tangents: Vec<Tangent>) {
        let given: Vec<_> = tangents.iter().map(Option::is_some).collect();
        self.map_leaves(
            emitter,
            place,
            |leaf| given.get(leaf) == Some(&true),
            |cells, emitter, at, leaf| {
                let addend = tangents[leaf].take()?;
                if let Some(local) = cells.local(at, leaf) {
                    let sum = emitter.sum(cells.locals.get(&local).copied(), Some(addend))?;
                    cells.locals.insert(local, sum);
                } else {
                    let address = cells.address(emitter, at, leaf);
                    emitter.accumulate(at.leaves[leaf], address, addend);
                }
                None
            },
        );
        emitter.discard_all(tangents);
    }

    /// Consumes the tangents, replacing each active leaf that is `wanted`. Missing ones are zero.
    pub(crate) fn write(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        tangents: Vec<Tangent>,
        wanted: impl Fn(usize) -> bool,
    ) {
        self.store(emitter, place, tangents, wanted, true);
    }

    /// Like `write`, after `move_out`.
    pub(crate) fn move_in(&mut self, emitter: &mut Emitter<'_, '_>, place: &Place, tangents: Vec<Tangent>) {
        self.store(emitter, place, tangents, |_| true, false);
    }

    fn store(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        place: &Place,
        mut tangents: Vec<Tangent>,
        wanted: impl Fn(usize) -> bool,
        is_initialized: bool,
    ) {
        self.map_leaves(emitter, place, wanted, |cells, emitter, at, leaf| {
            match (cells.local(at, leaf), tangents.get_mut(leaf).and_then(Option::take)) {
                (Some(local), Some(tangent)) => _ = cells.locals.insert(local, tangent),
                (Some(local), None) => _ = cells.locals.remove(&local),
                (None, tangent) => {
                    let (value, address) =
                        (emitter.materialize(at.leaves[leaf], tangent), cells.address(emitter, at, leaf));
                    if is_initialized { emitter.assign(value, address) } else { emitter.put(value, address) }
                }
            }
            None
        });
        emitter.discard_all(tangents);
    }

    /// The address of the one leaf of an active array.
    pub(crate) fn array(&mut self, emitter: &mut Emitter<'_, '_>, place: &Place) -> ValueId {
        let located = self.locate(emitter, place);
        self.address(emitter, &located, 0)
    }

    /// Sizes the arrays whose elements a loop will use.
    pub(crate) fn presize(&mut self, emitter: &mut Emitter<'_, '_>, header: BlockId) {
        let block = std::mem::replace(&mut self.block, header);
        for sizing in self.variant.sizings(header) {
            let (array, count) = (self.array(emitter, &sizing.array), self.primals.scalar(emitter, sizing.count));
            emitter.ensure(sizing.element, array, count);
        }
        self.block = block;
    }
}

impl Emitter<'_, '_> {
    pub(crate) fn discard_all(&mut self, tangents: Vec<Tangent>) {
        tangents.into_iter().flatten().for_each(|tangent| self.discard(tangent));
    }

    /// The index of the shadow cell for an address, which is added if it is new.
    pub(crate) fn shadow_index(&mut self, location: Location, [cells, index]: [ValueId; 2], key: ValueId) -> ValueId {
        let (zero, key) = (self.export_stored(location.ty(), Vec::new()), self.boxed_int(key));
        let operands = [Operand::Owned(key), Operand::Borrowed(index), Operand::Borrowed(cells), Operand::Owned(zero)];
        let found = self.call_library("tangent.shadow_index", &[self.b.type_of(zero)], &operands, TypeId::INT64);
        self.unboxed(found)
    }
}

impl Context<'_> {
    /// The types of a location's shadow cells and of their index.
    pub(crate) fn shadow_types(&self, location: Location, signature: SignatureId) -> [TypeId; 2] {
        let index = self.types.array(self.types.known_type(Known::Int, &[]));
        [self.shapes.leaf_type(Leaf::Array(location.ty()), signature), index]
    }
}
