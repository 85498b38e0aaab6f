//! Storage paths. Evaluating one computes its indices and its bases that are values, but accesses nothing yet.

use super::emitter::Emitter;
use super::values::Value;
use crate::base::Span;
use crate::sema::tree::{self, Expr, ExprKind, LocalKind, Member};
use crate::sil::ValueId;
use crate::types::{AccessorKind, DeclId, DeclKind, SubsId, TypeId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Read,
    Write,
}

#[derive(Clone)]
pub(super) struct Place {
    pub(super) kind: PlaceKind,
    /// The lowered type of the value as expressions see it. What is stored may be weak, or more abstract.
    pub(super) ty: TypeId,
    pub(super) span: Span,
}

#[derive(Clone)]
pub(super) enum PlaceKind {
    /// A borrowed value, which cannot be written.
    Value(ValueId),
    Memory {
        address: ValueId,
        /// Whether a callee might reach it by another name.
        is_shared: bool,
    },
    /// The numbered part of a tuple or struct.
    Element(Box<Place>, usize),
    /// The payload of an optional, which must have one.
    Payload(Box<Place>),
    Accessors(Box<Accessors>),
    KeyPath {
        root: Box<Place>,
        path: ValueId,
    },
}

/// A property or subscript that is reached through calls.
#[derive(Clone)]
pub(super) struct Accessors {
    pub(super) base: Option<Place>,
    pub(super) storage: tree::DeclRef,
    pub(super) indices: Vec<ValueId>,
    pub(super) is_dynamic: bool,
}

/// Which implementation of a member is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// That of the dynamic type.
    Dynamic,
    /// This very declaration's.
    Exact,
    /// Its storage, without observers.
    Storage,
}

impl Place {
    pub(super) fn memory(address: ValueId, ty: TypeId) -> Self {
        Self { kind: PlaceKind::Memory { address, is_shared: false }, ty, span: Span::NONE }
    }

    pub(super) fn is_shared(&self) -> bool {
        match &self.kind {
            PlaceKind::Memory { is_shared, .. } => *is_shared,
            PlaceKind::Element(base, _) | PlaceKind::Payload(base) => base.is_shared(),
            PlaceKind::Value(_) | PlaceKind::Accessors(_) | PlaceKind::KeyPath { .. } => false,
        }
    }
}

impl<'t> Emitter<'_, 't> {
    pub(super) fn place(&mut self, expr: &'t Expr, intent: Intent) -> Place {
        let ty = self.lower(expr.ty);
        let kind = match &expr.kind {
            ExprKind::Local(local) => self.variable_place(*local),
            ExprKind::Global(variable) => {
                let route = if self.observes(variable.decl) { Route::Storage } else { Route::Exact };
                self.storage_place(None, *variable, Vec::new(), route, intent)
            }
            ExprKind::Member(member) => self.member_place(member, intent),
            ExprKind::TupleElement(tuple, index) => PlaceKind::Element(Box::new(self.place(tuple, intent)), *index),
            ExprKind::Force(optional) => PlaceKind::Payload(Box::new(self.place(optional, intent))),
            ExprKind::BindOptional(optional) if intent == Intent::Write => {
                let optional = self.place(optional, intent);
                let address = self.address(&optional);
                let payload = self.unwrap(Value::borrowed(address), self.exits.nil);
                PlaceKind::Memory { address: payload.id, is_shared: true }
            }
            ExprKind::Open(existential) => return self.opened_place(expr, existential, intent),
            ExprKind::KeyPathApply { root, path } => {
                let is_mutated = intent == Intent::Write && !self.writes_through_reference(self.lower(path.ty));
                let root = self.place(root, if is_mutated { Intent::Write } else { Intent::Read });
                PlaceKind::KeyPath { root: Box::new(root), path: self.expr(path).id }
            }
            ExprKind::InOut(storage) => return self.place(storage, Intent::Write),
            _ => PlaceKind::Value(self.expr(expr).id),
        };
        Place { kind, ty, span: expr.span }
    }

    pub(super) fn value_place(&self, value: Value) -> Place {
        Place { kind: PlaceKind::Value(value.id), ty: self.type_of(value), span: self.b.span }
    }

    fn member_place(&mut self, member: &'t Member, intent: Intent) -> PlaceKind {
        let (sema, storage) = (self.silgen.sema, member.storage.decl);
        let is_mutated = sema.is_getter_mutating(storage) || intent == Intent::Write && self.is_held_by_value(storage);
        let base = self.place(&member.base, if is_mutated { Intent::Write } else { Intent::Read });
        let index = |(position, index): (usize, &'t Expr)| match index.kind {
            ExprKind::DefaultArgument => self.default_argument(member.storage, position, index.ty).id,
            _ => self.expr(index).id,
        };
        let indices = member.indices.iter().enumerate().map(index).collect();
        let route = match member {
            Member { is_direct: true, .. } => Route::Storage,
            Member { is_super: true, .. } => Route::Exact,
            _ => Route::Dynamic,
        };
        self.storage_place(Some(base), member.storage, indices, route, intent)
    }

    /// Whether writing a member changes the value that it belongs to.
    fn is_held_by_value(&self, storage: DeclId) -> bool {
        let is_field = self.types.decl(storage).modifiers.is_stored && !self.silgen.is_static(storage);
        if is_field {
            self.silgen.owning_class(storage).is_none()
        } else {
            self.silgen.sema.is_setter_mutating(storage)
        }
    }

    pub(super) fn is_observed(&self, storage: DeclId) -> bool {
        let has = |kind| self.silgen.sema.written_accessor(storage, kind).is_some();
        has(AccessorKind::WillSet) || has(AccessorKind::DidSet)
    }

    /// Whether this function is an observer of a global, and so writes to it without setting itself off.
    fn observes(&self, global: DeclId) -> bool {
        let Some(function) = self.module[self.function].decl.map(|it| it.decl) else { return false };
        let is_it = |kind| self.silgen.sema.written_accessor(global, kind) == Some(function);
        !self.silgen.is_local(global) && (is_it(AccessorKind::WillSet) || is_it(AccessorKind::DidSet))
    }

    pub(super) fn storage_place(
        &mut self,
        base: Option<Place>,
        storage: tree::DeclRef,
        indices: Vec<ValueId>,
        route: Route,
        intent: Intent,
    ) -> PlaceKind {
        let (silgen, decl) = (self.silgen, storage.decl);
        let is_stored = self.types.decl(decl).modifiers.is_stored;
        let is_dynamic = silgen.is_requirement(decl) || route == Route::Dynamic && silgen.is_overridable(decl);
        let is_watched = route != Route::Storage && intent == Intent::Write && self.is_observed(decl);
        if is_dynamic || !is_stored || is_watched {
            return PlaceKind::Accessors(Box::new(Accessors { base, storage, indices, is_dynamic }));
        }
        match base.filter(|_| !silgen.is_static(decl)) {
            None => self.global_place(decl),
            Some(object) if silgen.owning_class(decl).is_some() => {
                PlaceKind::Memory { address: self.field_address(&object, decl), is_shared: true }
            }
            Some(base) => PlaceKind::Element(Box::new(base), self.types.field_index(decl).unwrap_or(0)),
        }
    }

    /// The address of a stored property of an object, which stays alive for the current scope.
    pub(super) fn field_address(&mut self, object: &Place, field: DeclId) -> ValueId {
        let object = self.scoped_object(object);
        let class = self.types.decl(field).parent;
        let mut chain = self.types.class_chain(self.type_of(object));
        let owner = chain.find(|&ty| self.types.as_nominal(ty).map(|it| it.0) == class);
        let object = owner.map_or(object, |owner| self.coerce(object, owner));
        let object = self.borrow(object);
        self.b.ref_element_addr(object.id, field)
    }

    /// The reference in a place, without keeping an access to the place open.
    fn scoped_object(&mut self, place: &Place) -> Value {
        match place.kind {
            PlaceKind::Value(id) => self.loaded_in_place(Value::borrowed(id)),
            _ => self.read(place, None),
        }
    }

    /// The local variable that holds an expression's value, if only tuples and structs lie between them.
    fn holder(&self, expr: &Expr) -> Option<tree::LocalId> {
        match &expr.kind {
            ExprKind::Local(local) => Some(*local),
            ExprKind::TupleElement(tuple, _) => self.holder(tuple),
            ExprKind::Member(member) => {
                let field = self.types.decl(member.storage.decl);
                let in_struct = field.parent.is_some_and(|parent| self.types.decl(parent).kind == DeclKind::Struct);
                let is_field = in_struct && field.modifiers.is_stored && !field.modifiers.is_static;
                if is_field { self.holder(&member.base) } else { None }
            }
            _ => None,
        }
    }

    /// Whether the expression is part of a constant that has its value from the start.
    pub(super) fn is_in_constant(&self, expr: &Expr) -> bool {
        self.holder(expr).and_then(|local| self.variables.get(&local)).is_some_and(|it| it.is_constant)
    }

    /// Whether the expression is part of a variable that only this function can name.
    pub(super) fn is_in_private_variable(&self, expr: &Expr) -> bool {
        self.holder(expr).is_some_and(|local| {
            matches!(self.source.local(local).kind, LocalKind::Var | LocalKind::InOut)
                && !self.source.is_captured(local)
        })
    }

    /// A member of `Self` as the function being emitted sees it.
    pub(super) fn own_member(&self, decl: DeclId) -> tree::DeclRef {
        let substitutions: SubsId = self.types.identity_subs(self.silgen.sema.generic_signature(decl));
        tree::DeclRef { decl, substitutions }
    }
}
