//! Serves passes the code that a module refers to but does not hold yet.

use super::SilGen;
use crate::base::Symbol;
use crate::sil::{Callee, FuncId, Library, Linkage, Module};
use crate::types::{AccessorKind, DeclId, DeclKind, DeclRef, Entry, SubsId};

impl Library for SilGen<'_> {
    fn link(&self, module: &mut Module, function: FuncId) -> bool {
        if module[function].is_definition() {
            return false;
        }
        if !self.unlinked.borrow().contains_key(&function) {
            match module[function].decl.or_else(|| self.adopt(module, function)) {
                Some(origin) => self.define(module, function, origin),
                None => _ = self.adapt(module, function),
            }
        }
        let Some(body) = self.unlinked.borrow_mut().remove(&function) else { return false };
        module[function].set_body(body);
        if matches!(module[function].linkage, Linkage::PublicExternal | Linkage::HiddenExternal) {
            module[function].linkage = Linkage::Shared;
        }
        true
    }

    fn function_with_semantics(&self, module: &mut Module, semantics: &str) -> Option<FuncId> {
        let decl = *self.semantics.get_or_init(|| self.index_semantics()).get(&Symbol::new(semantics))?;
        Some(self.declare(module, self.entry_point(decl)?))
    }

    fn witness(&self, module: &mut Module, requirement: DeclRef, subs: SubsId) -> Option<Callee> {
        self.witness_callee(module, requirement, subs)
    }

    fn link_vtable(&self, module: &mut Module, class: DeclId) {
        if module.text.is_dump && !self.has_listed_overrides.replace(true) {
            module.vtables.iter_mut().for_each(|table| self.list_overrides(table));
        }
        let decl = self.types.decl(class);
        if decl.kind == DeclKind::Class
            && !decl.modifiers.is_external
            && module.vtables.iter().all(|it| it.class != class)
        {
            let vtable = self.vtable(module, class);
            module.vtables.push(vtable);
        }
    }
}

impl SilGen<'_> {
    /// The function that calling or reading a declaration runs.
    fn entry_point(&self, decl: DeclId) -> Option<DeclRef> {
        match self.types.decl(decl).kind {
            DeclKind::Func | DeclKind::Accessor(_) => Some(DeclRef::function(decl)),
            DeclKind::Init => Some(DeclRef { decl, entry: Entry::Allocator }),
            DeclKind::Var | DeclKind::Subscript => self.sema.accessor(decl, AccessorKind::Get).map(DeclRef::function),
            _ => None,
        }
    }

    /// The member of a type or protocol with a full name such as `move(by:)`.
    pub(super) fn member_of(&self, owner: DeclId, full_name: &str) -> Option<DeclRef> {
        let key = (owner, Symbol::new(full_name));
        if let Some(&known) = self.members.borrow().get(&key) {
            return known;
        }
        let (name, labels) = full_name.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((full_name, ""));
        let labels = || labels.split_terminator(':').map(|label| if label == "_" { "" } else { label });
        let candidates = self.sema.lookup_member(self.sema.self_type(owner), Symbol::new(name), owner);
        let mut matches =
            candidates.into_iter().filter(|&it| self.types.decl(it).labels.iter().map(|it| it.as_str()).eq(labels()));
        let member = matches.find(|&it| self.owner(it).and_then(|it| self.sema.nominal_of(it)) == Some(owner));
        let member = member.and_then(|member| self.entry_point(member));
        self.members.borrow_mut().insert(key, member);
        member
    }

    pub(super) fn library_function(&self, name: Symbol) -> Option<DeclId> {
        self.sema
            .library_modules()
            .into_iter()
            .find_map(|module| self.sema.lookup_in_module(module, name, module).first().copied())
    }

    fn index_semantics(&self) -> rustc_hash::FxHashMap<Symbol, DeclId> {
        let tagged = |decl| Some((self.sema.attribute_string(decl, "_semantics")?, decl));
        self.declarations_in(self.sema.library_modules()).into_iter().filter_map(tagged).collect()
    }
}
