//! The accessors of properties and subscripts, written or implied, and what they allow.

use crate::sema::origin::Role;
use crate::sema::{Request, Sema};
use crate::syntax::ast::{self, Modifier};
use crate::types::{AccessorKind, Decl, DeclId, DeclKind, Modifiers};

fn kind_of(written: ast::AccessorKind) -> Option<AccessorKind> {
    Some(match written {
        ast::AccessorKind::Get => AccessorKind::Get,
        ast::AccessorKind::Set => AccessorKind::Set,
        ast::AccessorKind::WillSet => AccessorKind::WillSet,
        ast::AccessorKind::DidSet => AccessorKind::DidSet,
        ast::AccessorKind::Read => AccessorKind::Read,
        ast::AccessorKind::Modify => AccessorKind::Modify,
        ast::AccessorKind::Address | ast::AccessorKind::MutableAddress | ast::AccessorKind::Init => return None,
    })
}

impl Sema<'_> {
    /// Those that are written, or those generated for a lazy or wrapped property.
    pub(in crate::sema) fn accessors(&self, storage: DeclId) -> &[DeclId] {
        let is_storage = matches!(self.decl(storage).kind, DeclKind::Var | DeclKind::Subscript);
        let Some(origin) = self.origin(storage).filter(|_| is_storage) else { return &[] };
        if origin.accessors.get().is_none() {
            let Some(generated) = self.guarded(Request::Accessors, storage, || self.generated_accessors(storage))
            else {
                self.error(self.decl(storage).span, "circular reference");
                return &[];
            };
            origin.accessors.get_or_init(|| {
                let Some(generated) = &generated else {
                    return self.declare_accessors(storage, &origin.syntax, origin.index, false);
                };
                let accessors = self.declare_accessors(storage, generated, 0, true);
                self.splice_lazy_getter(storage, &accessors);
                accessors
            });
        }
        origin.accessors.get().map_or(&[], |accessors| accessors)
    }

    fn declare_accessors(
        &self,
        storage: DeclId,
        syntax: &std::sync::Arc<ast::Decl>,
        index: usize,
        is_generated: bool,
    ) -> Vec<DeclId> {
        let written = match &syntax.kind {
            ast::DeclKind::Subscript(subscript) => &subscript.accessors,
            ast::DeclKind::Variable(variable) => &variable.bindings[index].accessors,
            _ => return Vec::new(),
        };
        let declare = |(at, accessor): (usize, &ast::Accessor)| {
            let Some(kind) = kind_of(accessor.kind) else {
                self.error(accessor.span, "adc does not support addressors and 'init' accessors");
                return None;
            };
            let writes = !matches!(kind, AccessorKind::Get | AccessorKind::Read);
            let is_mutating = accessor.annotations.has(Modifier::Mutating)
                || (writes && !accessor.annotations.has(Modifier::NonMutating));
            let mut decl = self.new_accessor(storage, kind, is_mutating);
            decl.modifiers.is_implicit |= is_generated;
            if !decl.modifiers.is_implicit {
                decl.span = accessor.span;
            }
            let id = self.types.declare(decl);
            self.add_origin(id, syntax, index, Role::Accessor(at));
            Some(id)
        };
        written.iter().enumerate().filter_map(declare).collect()
    }

    fn new_accessor(&self, storage: DeclId, kind: AccessorKind, is_mutating: bool) -> Decl {
        let Decl { name, span, modifiers, .. } = *self.decl(storage);
        let mut decl = Decl::new(DeclKind::Accessor(kind), name, Some(storage), span);
        let reads = matches!(kind, AccessorKind::Get | AccessorKind::Read);
        decl.modifiers = Modifiers {
            access: if reads { modifiers.access } else { self.setter_access(storage) },
            is_static: modifiers.is_static,
            is_mutating: is_mutating && self.has_value_self(storage),
            is_final: modifiers.is_final || matches!(kind, AccessorKind::WillSet | AccessorKind::DidSet),
            no_derivative: modifiers.no_derivative,
            is_implicit: modifiers.is_implicit,
            ..Modifiers::default()
        };
        decl
    }

    /// Whether the member is of an instance that may not be a class's.
    pub(in crate::sema) fn has_value_self(&self, member: DeclId) -> bool {
        let decl = self.decl(member);
        let Some(parent) = decl.parent.filter(|_| !decl.modifiers.is_static) else { return false };
        self.nominal_of(parent).is_some_and(|nominal| match self.decl(nominal).kind {
            DeclKind::Protocol => !self.types.requires_class(self.types.param(0, 0), self.generic_signature(nominal)),
            kind => kind != DeclKind::Class,
        })
    }

    fn find_accessor(&self, storage: DeclId, kind: AccessorKind) -> Option<DeclId> {
        self.accessors(storage).iter().copied().find(|&it| self.decl(it).kind == DeclKind::Accessor(kind))
    }

    /// An accessor that is written, or generated with a body.
    pub(crate) fn written_accessor(&self, storage: DeclId, kind: AccessorKind) -> Option<DeclId> {
        self.find_accessor(storage, kind).inspect(|&accessor| self.complete(accessor))
    }

    /// Like `written_accessor`, but makes a getter, setter or `_modify` without a body if the storage can have one.
    pub(crate) fn accessor(&self, storage: DeclId, kind: AccessorKind) -> Option<DeclId> {
        self.accessors(storage);
        let known = self.decl(storage).members().into_iter().find(|&it| self.decl(it).kind == DeclKind::Accessor(kind));
        let accessor = known.or_else(|| {
            let is_mutating = match kind {
                AccessorKind::Get => self.is_getter_mutating(storage),
                AccessorKind::Set if self.is_settable(storage) => self.is_setter_mutating(storage),
                AccessorKind::Modify if self.is_settable(storage) => {
                    self.is_setter_mutating(storage) || self.is_getter_mutating(storage)
                }
                _ => return None,
            };
            let mut decl = self.new_accessor(storage, kind, is_mutating);
            decl.modifiers.is_implicit = true;
            Some(self.types.declare(decl))
        })?;
        self.complete(accessor);
        Some(accessor)
    }

    fn writer(&self, storage: DeclId) -> Option<DeclId> {
        use AccessorKind::{DidSet, Modify, Set, WillSet};
        [Set, Modify, WillSet, DidSet].into_iter().find_map(|kind| self.find_accessor(storage, kind))
    }

    /// Whether it can be assigned after it has been initialized.
    pub(crate) fn is_settable(&self, storage: DeclId) -> bool {
        let modifiers = self.decl(storage).modifiers;
        if modifiers.is_stored { !modifiers.is_let } else { self.writer(storage).is_some() }
    }

    pub(crate) fn is_getter_mutating(&self, storage: DeclId) -> bool {
        let reader = self.find_accessor(storage, AccessorKind::Get);
        let reader = reader.or_else(|| self.find_accessor(storage, AccessorKind::Read));
        reader.is_some_and(|reader| self.decl(reader).modifiers.is_mutating)
    }

    pub(crate) fn is_setter_mutating(&self, storage: DeclId) -> bool {
        match self.writer(storage) {
            Some(writer) => self.decl(writer).modifiers.is_mutating,
            None => self.has_value_self(storage),
        }
    }

    /// The stored property behind a lazy or wrapped one.
    pub(crate) fn backing_storage(&self, var: DeclId) -> Option<DeclId> {
        self.origin(var)?.backing.get().copied()
    }
}
