//! A table whose copies share what they have in common, so that each block can have its own.
//!
//! Invariant: copying takes constant time, and comparing two copies takes time in proportion to the edits between them.

use std::rc::Rc;

use cranelift_entity::EntityRef;

use crate::sil::{Body, ValueId};

const WIDTH_BITS: u32 = 3;
const WIDTH: usize = 1 << WIDTH_BITS;

/// Maps each index below a bound to a `T`, which is the default until it is set.
#[derive(Clone)]
pub(super) struct Snapshot<T> {
    root: Node<T>,
    /// The levels of branches above the leaves.
    height: u32,
}

#[derive(Clone, Default)]
enum Node<T> {
    #[default]
    Empty,
    Leaf(T),
    Branch(Rc<[Node<T>; WIDTH]>),
}

impl<T: Copy + Default + PartialEq> Snapshot<T> {
    pub(super) fn new(bound: usize) -> Self {
        Self { root: Node::Empty, height: bound.next_power_of_two().ilog2().div_ceil(WIDTH_BITS) }
    }

    pub(super) fn get(&self, index: usize) -> T {
        (0..self.height).rev().fold(&self.root, |node, level| node.child(slot(index, level))).value()
    }

    pub(super) fn set(&mut self, index: usize, value: T) {
        let mut node = &mut self.root;
        for level in (0..self.height).rev() {
            if !matches!(node, Node::Branch(_)) {
                *node = Node::Branch(Rc::default());
            }
            let Node::Branch(children) = node else { return };
            node = &mut Rc::make_mut(children)[slot(index, level)];
        }
        *node = Node::Leaf(value);
    }

    /// The indices at which two tables of one bound differ, in order.
    pub(super) fn differences(&self, other: &Self) -> Vec<usize> {
        let mut indices = Vec::new();
        self.root.compare(&other.root, 0, self.height, &mut indices);
        indices
    }
}

fn slot(index: usize, level: u32) -> usize {
    (index >> (level * WIDTH_BITS)) % WIDTH
}

impl<T: Copy + Default + PartialEq> Node<T> {
    /// Below an empty node, all is empty.
    fn child(&self, slot: usize) -> &Self {
        if let Self::Branch(children) = self { &children[slot] } else { self }
    }

    fn value(&self) -> T {
        if let Self::Leaf(value) = *self { value } else { T::default() }
    }

    fn compare(&self, other: &Self, prefix: usize, height: u32, indices: &mut Vec<usize>) {
        match (self, other) {
            (Self::Empty, Self::Empty) => {}
            (Self::Branch(left), Self::Branch(right)) if Rc::ptr_eq(left, right) => {}
            _ if height == 0 => indices.extend((self.value() != other.value()).then_some(prefix)),
            _ => {
                for slot in 0..WIDTH {
                    self.child(slot).compare(other.child(slot), prefix * WIDTH + slot, height - 1, indices);
                }
            }
        }
    }
}

/// A set of values, with a bit for each.
#[derive(Clone)]
pub(super) struct ValueSet(Snapshot<u64>);

impl ValueSet {
    pub(super) fn new(body: &Body) -> Self {
        Self(Snapshot::new(body.value_bound().div_ceil(64)))
    }

    pub(super) fn contains(&self, value: ValueId) -> bool {
        self.0.get(value.index() / 64) >> (value.index() % 64) & 1 != 0
    }

    /// Gives whether the value was in it.
    pub(super) fn set(&mut self, value: ValueId, is_open: bool) -> bool {
        let (word, bit) = (self.0.get(value.index() / 64), 1 << (value.index() % 64));
        self.0.set(value.index() / 64, if is_open { word | bit } else { word & !bit });
        word & bit != 0
    }

    /// The values that are in just one of the sets, in order.
    pub(super) fn differences(&self, other: &Self) -> Vec<ValueId> {
        let values = self.0.differences(&other.0).into_iter().flat_map(|word| 64 * word..64 * (word + 1));
        values.map(ValueId::new).filter(|&value| self.contains(value) != other.contains(value)).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Snapshot;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_a_vector(bound in 1..200_usize, edits in prop::collection::vec((0..200_usize, 0..3_u8), 0..40)) {
            let mut versions = vec![(Snapshot::new(bound), vec![0; bound])];
            for (index, value) in edits {
                let (mut table, mut vector) = versions[index % versions.len()].clone();
                table.set(index % bound, value);
                vector[index % bound] = value;
                versions.push((table, vector));
            }
            let (last_table, last_vector) = &versions[versions.len() - 1];
            for (table, vector) in &versions {
                prop_assert_eq!(&(0..bound).map(|index| table.get(index)).collect::<Vec<_>>(), vector);
                let differing: Vec<_> = (0..bound).filter(|&index| vector[index] != last_vector[index]).collect();
                prop_assert_eq!(table.differences(last_table), differing);
            }
        }
    }
}
