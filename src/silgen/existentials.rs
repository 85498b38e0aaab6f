//! Puts values into existentials, and opens them.

use super::apply::Argument;
use super::emitter::Emitter;
use super::places::{Intent, Place, PlaceKind};
use super::values::Value;
use crate::sema::tree::{Expr, ExprKind, Node};
use crate::sil::{Flag, Imm, Op, ValueId};
use crate::types::{Contents, Existential, MetatypeRepr, SilType, TypeId, TypeKind};

impl<'t> Emitter<'_, 't> {
    /// Converts between formal types, to an existential or an existential metatype.
    pub(super) fn erase(&mut self, value: Value, from: TypeId, to: TypeId, into: Option<ValueId>) -> Value {
        let lowered = self.lower(to);
        let is_metatype = |ty| matches!(self.types.kind(ty), TypeKind::ExistentialMetatype { .. });
        // Opening a metatype on its way into `Any` would make all that prints an `Any` specialize for each metatype.
        if matches!(self.types.kind(from), TypeKind::Existential(_)) || is_metatype(from) && is_metatype(to) {
            return self.scoped(lowered, into, |this, into| {
                let (opened, ty) = this.open_anew(value, from);
                this.erase(opened, ty, to, into)
            });
        }
        let (stored, concrete) = (self.types.lower_opaque(from), [Imm::Formal(from)]);
        let value = self.coerce(value, stored);
        if self.is_address_only(lowered) {
            return self.build_in_memory(lowered, into, |this, address| {
                let payload = this.b.value(Op::InitExistentialAddr, &[address], &concrete, SilType::address(stored));
                this.store(value, payload);
            });
        }
        let ty = SilType::object(lowered);
        let erased = if matches!(self.types.kind(to), TypeKind::ExistentialMetatype { .. }) {
            self.b.value(Op::InitExistentialMetatype, &[value.id], &[], ty)
        } else if to == self.types.any_error() {
            let boxed = self.b.value(Op::AllocExistentialBox, &[], &concrete, ty);
            let payload = self.b.value(Op::ProjectExistentialBox, &[boxed], &[], SilType::address(stored));
            self.store(value, payload);
            boxed
        } else {
            let reference = self.take(value);
            self.b.value(Op::InitExistentialRef, &[reference], &concrete, ty)
        };
        self.own(erased)
    }

    /// Opens an existential under a type of its own, and gives the value inside with its formal type.
    pub(super) fn open_anew(&mut self, value: Value, existential: TypeId) -> (Value, TypeId) {
        let types = self.types;
        let instance = match *types.kind(existential) {
            TypeKind::ExistentialMetatype { instance, .. } => Some(instance),
            _ => None,
        };
        let id = format!("00000000-0000-0000-FFFF-{:012X}", self.b.body.size()).into();
        let opened = types.intern(TypeKind::Opened { id, existential: instance.unwrap_or(existential) });
        let ty = if instance.is_some() { types.metatype(opened, MetatypeRepr::Formal) } else { opened };
        (self.open(value, self.lower(ty), Flag::ImmutableAccess), ty)
    }

    /// Borrows the value inside an existential, for as long as that lives.
    fn open(&mut self, existential: Value, opened: TypeId, access: Flag) -> Value {
        let ty = self.type_of(existential);
        if self.is_address_only(ty) {
            let imms = [Imm::Flag(access)];
            return Value::borrowed(self.b.value(
                Op::OpenExistentialAddr,
                &[existential.id],
                &imms,
                SilType::address(opened),
            ));
        }
        let existential = self.loaded(existential);
        let operand = self.borrow(existential).id;
        Value::borrowed(match self.types.kind(ty) {
            TypeKind::ExistentialMetatype { .. } => {
                self.b.convert(Op::OpenExistentialMetatype, operand, SilType::object(opened))
            }
            _ if ty == self.types.any_error() => {
                self.b.convert(Op::OpenExistentialBox, operand, SilType::address(opened))
            }
            _ => self.b.convert(Op::OpenExistentialRef, operand, SilType::object(opened)),
        })
    }

    /// The place that an `Open` node names. Unlike other places, it is accessed at once.
    pub(super) fn opened_place(&mut self, node: &'t Expr, existential: &'t Expr, intent: Intent) -> Place {
        if let Some(place) = self.opened.get(&std::ptr::from_ref(node)) {
            return place.clone();
        }
        let ty = self.lower(node.ty);
        if intent == Intent::Write && self.is_address_only(self.lower(existential.ty)) {
            let place = self.place(existential, intent);
            let address = self.address(&place);
            return Place::memory(self.open(Value::borrowed(address), ty, Flag::MutableAccess).id, ty);
        }
        let value = self.expr(existential);
        let opened = self.open(value, ty, Flag::ImmutableAccess);
        match intent {
            Intent::Read => Place { kind: PlaceKind::Value(opened.id), ty, span: node.span },
            Intent::Write => Place::memory(self.spill(opened).id, ty),
        }
    }

    /// Opens the existentials that an expression's type mentions, as memory for its value cannot be had before.
    /// Returns their nodes, to be forgotten once the expression is emitted.
    pub(super) fn open_ahead(&mut self, expr: &'t Expr) -> Vec<*const Expr> {
        let mut nodes = Vec::new();
        if self.types.has(expr.ty, Contents::OPENED) && !matches!(expr.kind, ExprKind::Open(_)) {
            self.open_within(Node::Expr(expr), expr.ty, Intent::Read, &mut nodes);
        }
        nodes
    }

    fn open_within(&mut self, node: Node<'t>, ty: TypeId, intent: Intent, nodes: &mut Vec<*const Expr>) {
        let Node::Expr(expr) = node else { return };
        match &expr.kind {
            ExprKind::Open(existential) if self.mentions(ty, self.metatype_instance(expr.ty).unwrap_or(expr.ty)) => {
                if !self.opened.contains_key(&std::ptr::from_ref(expr)) {
                    let place = self.opened_place(expr, existential, intent);
                    self.opened.insert(expr, place);
                    nodes.push(expr);
                }
            }
            kind => {
                let intent = if matches!(kind, ExprKind::InOut(_)) { Intent::Write } else { Intent::Read };
                node.for_each_child(&mut |child| self.open_within(child, ty, intent, nodes));
            }
        }
    }

    fn mentions(&self, ty: TypeId, opened: TypeId) -> bool {
        self.types.transform(ty, false, Contents::OPENED, |part| (part == opened).then_some(TypeId::UNKNOWN)) != ty
    }

    /// `type(of:)`, with a lowered result type. An `Any` may hold another existential, which the library looks into.
    pub(super) fn type_of_value(&mut self, value: Value, ty: TypeId) -> Value {
        match self.types.kind(self.type_of(value)) {
            TypeKind::Existential(existential) if **existential == Existential::default() => {
                self.call_library("_innermostType", &[], vec![Argument::Value(value)], ty, None)
            }
            _ => self.dynamic_type(value, ty),
        }
    }

    /// The type that a value has at run time, as the lowered metatype `ty`.
    pub(super) fn dynamic_type(&mut self, value: Value, ty: TypeId) -> Value {
        let op = match *self.types.kind(ty) {
            TypeKind::ExistentialMetatype { .. } => Op::ExistentialMetatype,
            TypeKind::Metatype { repr: MetatypeRepr::Thick, .. } => Op::ValueMetatype,
            _ => return self.metatype(ty),
        };
        Value::borrowed(self.b.value(op, &[value.id], &[], SilType::object(ty)))
    }
}
