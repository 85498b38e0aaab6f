//! Interned strings. They live as long as the process, so a name is a copyable 32-bit value.

use std::cmp::Ordering;
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// An interned string. Equality is by index; order is by text, so it never depends on interning order.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(crate) struct Symbol(u32);

struct Table {
    texts: boxcar::Vec<&'static str>,
    indices: Mutex<FxHashMap<&'static str, Symbol>>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| Table {
    texts: boxcar::vec![""],
    indices: Mutex::new(FxHashMap::from_iter([("", Symbol::EMPTY)])),
});

impl Symbol {
    /// The empty string, which also stands for a missing label or name.
    pub(crate) const EMPTY: Self = Self(0);

    pub(crate) fn new(text: &str) -> Self {
        let mut indices = TABLE.indices.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&symbol) = indices.get(text) {
            return symbol;
        }
        let text: &'static str = Box::leak(text.into());
        let symbol = Self(TABLE.texts.push(text) as u32);
        indices.insert(text, symbol);
        symbol
    }

    #[inline]
    pub(crate) fn as_str(self) -> &'static str {
        TABLE.texts[self.0 as usize]
    }

    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Symbol {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl PartialEq<&str> for Symbol {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}
