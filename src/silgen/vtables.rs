//! Class dispatch. The whole program is known, so only a member that has an override gets a slot.

use rustc_hash::FxHashSet;

use super::SilGen;
use super::apply::{Dispatch, Target};
use super::captures::Captures;
use super::declarations::thunk;
use crate::base::OrderedMap;
use crate::mangle;
use crate::sil::{FuncId, Module, VTable, VTableEntry};
use crate::types::{AccessorKind, DeclId, DeclKind, DeclRef, Entry, SubsId, TypeId};

impl SilGen<'_> {
    fn find_overridden(&self) -> FxHashSet<DeclId> {
        let types = self.types;
        let library = self.sema.library_modules().into_iter().flat_map(|module| types.decl(module).members());
        let mut overridden = FxHashSet::default();
        for class in library
            .chain(self.declarations_in(self.sema.user_module().into_iter().collect()))
            .filter(|&it| types.decl(it).kind == DeclKind::Class)
        {
            let Some((superclass, _)) = types.decl(class).superclass.get().and_then(|&ty| types.as_nominal(ty)) else {
                continue;
            };
            overridden.insert(superclass);
            overridden
                .extend(types.decl(class).members().into_iter().filter_map(|member| self.sema.overridden(member)));
        }
        overridden
    }

    /// Whether a call of a member might run another class's.
    pub(super) fn is_overridable(&self, member: DeclId) -> bool {
        let Some(class) = self.owning_class(member) else { return false };
        let overridden = self.overridden.get_or_init(|| self.find_overridden());
        overridden.contains(&class) && overridden.contains(&self.storage_or_self(member))
    }

    /// The member of a superclass that a function overrides.
    fn overridden_function(&self, function: DeclId) -> Option<DeclId> {
        let base = self.sema.overridden(self.storage_or_self(function))?;
        match self.types.decl(function).kind {
            DeclKind::Accessor(kind) => self.sema.accessor(base, kind),
            _ => Some(base),
        }
    }

    /// The declaration that introduced a member's slot, with the substitutions to call that with.
    pub(super) fn slot_of(&self, member: DeclRef, subs: SubsId) -> (DeclRef, SubsId) {
        let root =
            std::iter::successors(Some(member.decl), |&it| self.overridden_function(it)).last().unwrap_or(member.decl);
        (DeclRef { decl: root, ..member }, self.inherited_subs(member.decl, root, subs))
    }

    /// Turns substitutions for a member of a class into those for the member that it overrides.
    pub(super) fn inherited_subs(&self, member: DeclId, base: DeclId, subs: SubsId) -> SubsId {
        let types = self.types;
        let Some(class) = self.owning_class(member) else { return subs };
        let count = types.signature(self.sema.generic_signature(class)).params.len();
        let (class_args, own_args) = types.list(subs).split_at(count);
        let mut ancestors = types.class_chain(types.nominal(class, class_args)).filter_map(|ty| types.as_nominal(ty));
        let base_args = ancestors.find(|&(it, _)| Some(it) == self.owning_class(base)).map_or(class_args, |it| it.1);
        types.subs(&[base_args, own_args].concat())
    }

    /// The functions of a member that calls may dispatch on.
    pub(super) fn dispatched_functions(&self, member: DeclId) -> Vec<DeclRef> {
        match self.types.decl(member).kind {
            DeclKind::Func => vec![DeclRef::function(member)],
            DeclKind::Init => vec![DeclRef { decl: member, entry: Entry::Allocator }],
            DeclKind::Var | DeclKind::Subscript => [AccessorKind::Get, AccessorKind::Set, AccessorKind::Modify]
                .into_iter()
                .filter_map(|kind| self.sema.accessor(member, kind).map(DeclRef::function))
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The members of a class's ancestors and then its own.
    fn members_from_root(&self, class: DeclId) -> Vec<DeclId> {
        let types = self.types;
        let chain: Vec<_> =
            types.class_chain(self.sema.self_type(class)).filter_map(|it| types.as_nominal(it)).collect();
        chain.iter().rev().flat_map(|&(ancestor, _)| types.decl(ancestor).members()).collect()
    }

    pub(super) fn vtable(&self, module: &mut Module, class: DeclId) -> VTable {
        let types = self.types;
        let mut slots = OrderedMap::default();
        for member in self.members_from_root(class) {
            if self.is_overridable(member) || self.sema.overridden(member).is_some() {
                for function in self.dispatched_functions(member) {
                    slots.insert(self.slot_of(function, self.own_subs(function.decl)).0, function);
                }
            }
        }
        let entry = |(slot, member)| VTableEntry { method: slot, function: self.vtable_function(module, slot, member) };
        let mut entries: Vec<_> = slots.into_iter().map(entry).collect();
        let deallocator = DeclRef { decl: self.deinit_of(class), entry: Entry::Deallocator };
        entries.push(VTableEntry { method: deallocator, function: self.declare(module, deallocator) });
        VTable { class, span: types.decl(class).span, entries }
    }

    /// A dump's calls name an override, but its tables only the member that introduced the slot.
    pub(super) fn list_overrides(&self, table: &mut VTable) {
        let overrides =
            self.members_from_root(table.class).into_iter().filter(|&member| self.sema.overridden(member).is_some());
        for method in overrides.flat_map(|member| self.dispatched_functions(member)) {
            let function_for = |method| table.entries.iter().find(|it| it.method == method).map(|it| it.function);
            let inherited =
                self.overridden_function(method.decl).and_then(|decl| function_for(DeclRef { decl, ..method }));
            if let (None, Some(function)) = (function_for(method), inherited) {
                table.entries.push(VTableEntry { method, function });
            }
        }
    }

    fn own_subs(&self, decl: DeclId) -> SubsId {
        self.types.identity_subs(self.sema.generic_signature(decl))
    }

    /// A member's function, behind a thunk if it differs from its slot in more than the class.
    fn vtable_function(&self, module: &mut Module, slot: DeclRef, member: DeclRef) -> FuncId {
        let (types, function) = (self.types, self.declare(module, member));
        let own_type = module[function].ty;
        let (Some(own), subs) = (types.as_sil_function(own_type), self.own_subs(member.decl)) else { return function };
        let slot_subs = self.slot_of(member, subs).1;
        let Some(mut wanted) = types.callee_type(self.function_type(slot), slot_subs).cloned() else { return function };
        wanted.signature = own.signature;
        wanted.params.pop();
        wanted.params.extend(own.params.last());
        let is_class = |ty: TypeId| types.nominal_kind(ty) == Some(DeclKind::Class);
        if let ([wanted], [own]) = (&mut wanted.results[..], &own.results[..])
            && member.entry == Entry::Allocator
            && is_class(wanted.ty)
        {
            wanted.ty = own.ty;
        }
        if wanted == *own {
            return function;
        }
        let name = mangle::vtable_thunk(types, member, slot).into();
        module.function_named(name).unwrap_or_else(|| {
            let id = module.add_function(thunk(name, types.sil_function(wanted), module[function].span));
            self.build(module, id, &Captures::default(), |this, arguments| {
                this.forward_call(Target::new(Dispatch::Direct(function), subs), arguments);
            });
            id
        })
    }
}
