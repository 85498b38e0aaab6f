//! Sets of parameter or result positions.

use smallvec::SmallVec;

/// Ascending, without repeats.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Debug, Default)]
pub(crate) struct IndexSet(SmallVec<[u32; 4]>);

impl IndexSet {
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.0.iter().map(|&index| index as usize)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, index: usize) -> bool {
        self.rank(index).is_some()
    }

    /// How many members come before `index`, if it is one.
    pub(crate) fn rank(&self, index: usize) -> Option<usize> {
        self.0.binary_search(&u32::try_from(index).ok()?).ok()
    }

    pub(crate) fn is_subset_of(&self, other: &Self) -> bool {
        self.iter().all(|index| other.contains(index))
    }
}

impl FromIterator<usize> for IndexSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        let mut sorted: SmallVec<[u32; 4]> = indices.into_iter().map(|it| it.try_into().unwrap_or(u32::MAX)).collect();
        sorted.sort_unstable();
        sorted.dedup();
        Self(sorted)
    }
}

/// Writes the indices as SIL does: `0 2 3`.
impl std::fmt::Display for IndexSet {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, index)| write!(out, "{}{index}", if at == 0 { "" } else { " " }))
    }
}
