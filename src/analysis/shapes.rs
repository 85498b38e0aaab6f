//! What the optimizer asks of a type: how big it is, and whether anyone can tell when it is destroyed.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::types::{Contents, DeclKind, SignatureId, TypeId, Types};

/// Types that hold more distinct types than this are not looked through.
const SEARCH_BUDGET: usize = 256;

#[derive(Default)]
pub(crate) struct Shapes {
    leaves: RefCell<FxHashMap<TypeId, usize>>,
    inert: RefCell<FxHashMap<TypeId, bool>>,
}

impl Shapes {
    /// Roughly how many registers a value takes.
    pub(crate) fn leaf_count(&self, types: &Types, ty: TypeId) -> usize {
        if let Some(&count) = self.leaves.borrow().get(&ty) {
            return count;
        }
        let count = if types.nominal_kind(ty) == Some(DeclKind::Enum) {
            payloads(types, ty).map(|it| self.leaf_count(types, it)).max().unwrap_or(1)
        } else {
            let sum =
                |parts: Vec<_>| parts.iter().fold(0_usize, |sum, &it| sum.saturating_add(self.leaf_count(types, it)));
            types.element_types(ty).map_or(1, sum)
        };
        self.leaves.borrow_mut().insert(ty, count);
        count
    }

    /// Whether destroying a value can only free array storage: it runs no `deinit` and clears no weak reference.
    pub(crate) fn is_inert(&self, types: &Types, ty: TypeId) -> bool {
        *self.inert.borrow_mut().entry(ty).or_insert_with(|| holds_only_arrays(types, ty))
    }
}

fn payloads(types: &Types, ty: TypeId) -> impl Iterator<Item = TypeId> {
    types.fields(ty).iter().filter_map(move |&case| types.payload_type(ty, case))
}

fn holds_only_arrays(types: &Types, ty: TypeId) -> bool {
    let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
    while let Some(ty) = pending.pop() {
        if !types.is_concrete(ty) || types.has(ty, Contents::UNDECLARED) || seen.len() > SEARCH_BUDGET {
            return false;
        }
        if !seen.insert(ty) || types.is_trivial(ty, SignatureId::EMPTY) {
            continue;
        }
        if let Some(element) = types.array_element(ty).or_else(|| storage_element(types, ty)) {
            pending.push(element);
        } else if types.nominal_kind(ty) == Some(DeclKind::Enum) {
            pending.extend(payloads(types, ty));
        } else if let Some(parts) = types.element_types(ty).or_else(|| Some(vec![types.box_field_type(ty, 0)?])) {
            pending.extend(parts);
        } else {
            return false;
        }
    }
    true
}

/// The element type, if `ty` is the class in which `Array` keeps its elements.
fn storage_element(types: &Types, ty: TypeId) -> Option<TypeId> {
    let (_, &[element]) = types.as_nominal(ty)? else { return None };
    let storage = *types.element_types(types.array(element))?.first()?;
    types.same(types.optional_payload(storage)?, ty).then_some(element)
}
