//! Append-only stores that grow through a shared reference. An entry never moves once added.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ops::Index;
use std::sync::{Mutex, PoisonError};

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Values addressed by a typed index.
pub(crate) struct Arena<Id, T> {
    entries: boxcar::Vec<T>,
    id: PhantomData<fn() -> Id>,
}

impl<Id, T> Default for Arena<Id, T> {
    fn default() -> Self {
        Self { entries: boxcar::Vec::new(), id: PhantomData }
    }
}

impl<Id: EntityRef, T> Arena<Id, T> {
    pub(crate) fn push(&self, value: T) -> Id {
        Id::new(self.entries.push(value))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.entries.iter().map(|(index, value)| (Id::new(index), value))
    }
}

impl<Id: EntityRef, T> Index<Id> for Arena<Id, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id) -> &T {
        &self.entries[id.index()]
    }
}

/// An arena in which equal keys share one index. Each key may carry data computed when it is first seen.
pub(crate) struct Interner<Id, Key, Data = ()> {
    entries: Arena<Id, (Key, Data)>,
    table: Mutex<HashTable<(u64, Id)>>,
}

impl<Id, Key, Data> Default for Interner<Id, Key, Data> {
    fn default() -> Self {
        Self { entries: Arena::default(), table: Mutex::default() }
    }
}

impl<Id: EntityRef, Key: Hash + Eq, Data> Interner<Id, Key, Data> {
    /// `data` runs without the lock held, so it may intern other keys.
    pub(crate) fn intern_with(&self, key: Key, data: impl FnOnce(&Key) -> Data) -> Id {
        let hash = FxBuildHasher.hash_one(&key);
        let lock = || self.table.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |table: &HashTable<(u64, Id)>| {
            table.find(hash, |&(other, id)| other == hash && self.entries[id].0 == key).map(|&(_, id)| id)
        };
        if let Some(id) = find(&lock()) {
            return id;
        }
        let data = data(&key);
        let mut table = lock();
        if let Some(id) = find(&table) {
            return id;
        }
        let id = self.entries.push((key, data));
        table.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    #[inline]
    pub(crate) fn key(&self, id: Id) -> &Key {
        &self.entries[id].0
    }

    #[inline]
    pub(crate) fn data(&self, id: Id) -> &Data {
        &self.entries[id].1
    }
}

impl<Id: EntityRef, Key: Hash + Eq> Interner<Id, Key> {
    pub(crate) fn intern(&self, key: Key) -> Id {
        self.intern_with(key, |_| ())
    }
}
