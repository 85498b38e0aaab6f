//! The types that can turn up at run time behind a class reference or an existential.

use super::Run;
use super::methods::receiver_class;
use super::reachability::DEALLOCATOR;
use crate::base::{OrderedMap, OrderedSet, Span};
use crate::sil::{Body, InstId, Op};
use crate::types::{DeclKind, MetatypeRepr, TypeId, TypeKind, Types};

/// It only grows. All its types are canonical.
#[derive(Default)]
pub(super) struct World {
    /// The classes whose instances or metatypes are made.
    classes: OrderedSet<TypeId>,
    /// The classes of the instances made in what this run has reached, until their deallocators are reached too.
    allocated: Vec<TypeId>,
    /// For an existential, the types put in it; for an existential metatype, the instance types.
    contents: OrderedMap<TypeId, OrderedSet<TypeId>>,
    /// For an existential, the others whose contents it is given without a look at them.
    sources: OrderedMap<TypeId, OrderedSet<TypeId>>,
}

/// Existential metatypes differ in their representation, which does not matter here.
fn key(types: &Types, existential: TypeId) -> TypeId {
    types.canonical(match *types.kind(existential) {
        TypeKind::ExistentialMetatype { instance, .. } => {
            types.intern(TypeKind::ExistentialMetatype { instance, repr: MetatypeRepr::Thick })
        }
        _ => existential,
    })
}

/// `print(type(of: x))` puts the metatype of each type in `Any` into `Any`, which would never end. A program that
/// really makes a deeper one traps when it opens it.
const MAX_METATYPE_DEPTH: usize = 2;

fn metatype_depth(types: &Types, ty: TypeId) -> usize {
    if let TypeKind::Metatype { instance, .. } = *types.kind(ty) { 1 + metatype_depth(types, instance) } else { 0 }
}

impl World {
    pub(super) fn observe(&mut self, types: &Types, body: &Body, inst: InstId) {
        let operand = || body.ty(body.operand(inst, 0)).ty;
        let result = || body.ty(body.result(inst)).ty;
        let concrete = || body.formal_imm(inst).or_else(|| body.type_imm(inst).map(|ty| ty.ty));
        let (existential, concrete) = match body.op(inst) {
            Op::AllocRef | Op::Metatype => {
                let class = receiver_class(types, result());
                if types.nominal_kind(class) == Some(DeclKind::Class) {
                    self.classes.insert(class);
                    self.allocated.extend((body.op(inst) == Op::AllocRef).then_some(class));
                }
                return;
            }
            Op::ExistentialMetatype => return self.add_flow(types, operand(), result()),
            Op::InitExistentialAddr => (operand(), concrete().unwrap_or_else(result)),
            Op::InitExistentialRef => (result(), receiver_class(types, operand())),
            Op::AllocExistentialBox => (result(), concrete().unwrap_or(TypeId::UNKNOWN)),
            Op::InitExistentialMetatype => match *types.kind(operand()) {
                TypeKind::Metatype { instance, .. } => (result(), instance),
                _ => return,
            },
            _ => return,
        };
        let concrete = if let TypeKind::DynamicSelf(class) = types.kind(concrete) { *class } else { concrete };
        if metatype_depth(types, concrete) > MAX_METATYPE_DEPTH {
            return;
        }
        self.contents.entry(key(types, existential)).or_default().insert(types.canonical(concrete));
    }

    pub(super) fn add_flow(&mut self, types: &Types, from: TypeId, to: TypeId) {
        self.sources.entry(key(types, to)).or_default().insert(key(types, from));
    }

    /// The exact types of what an existential may hold.
    pub(super) fn contents_of(&self, types: &Types, existential: TypeId) -> OrderedSet<TypeId> {
        let (mut existentials, mut next) = (OrderedSet::from_iter([key(types, existential)]), 0);
        let mut found = OrderedSet::default();
        while let Some(&existential) = existentials.get_index(next) {
            existentials.extend(self.sources.get(&existential).into_iter().flatten());
            for &ty in self.contents.get(&existential).into_iter().flatten() {
                match types.nominal_kind(ty) {
                    Some(DeclKind::Class) => found.extend(self.subclasses_of(types, ty)),
                    _ => _ = found.insert(ty),
                }
            }
            next += 1;
        }
        found
    }

    /// The class itself among them, if it is ever made.
    pub(super) fn subclasses_of(&self, types: &Types, class: TypeId) -> impl Iterator<Item = TypeId> {
        self.classes.iter().copied().filter(move |&other| types.class_chain(other).any(|it| types.same(it, class)))
    }
}

impl Run<'_> {
    /// Reaches the deallocator of each class that has instances, and marks it for code generation.
    pub(super) fn note_deallocators(&mut self) {
        let allocated: OrderedSet<_> = self.state.world.allocated.drain(..).collect();
        if allocated.is_empty() || self.scope == super::Scope::Module {
            return;
        }
        let known = super::deallocators(self.module, self.types);
        for class in allocated {
            let mut specialized =
                || self.deallocator_of(class).and_then(|callee| self.specialization(callee, Span::NONE));
            if let Some(function) = known.get(&class).copied().or_else(&mut specialized) {
                if !self.module[function].has_semantics(DEALLOCATOR) {
                    self.module[function].semantics.push(DEALLOCATOR.into());
                }
                self.reach(function);
            }
        }
    }
}
