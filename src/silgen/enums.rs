//! Makes enum values and takes them apart, optionals above all.

use std::collections::VecDeque;

use super::apply::Argument;
use super::cleanups::Exit;
use super::emitter::Emitter;
use super::values::Value;
use crate::sil::{BlockId, Op, Ownership, ValueId};
use crate::types::{DeclId, SilType, TypeId};

impl<'t> Emitter<'_, 't> {
    /// A case of the lowered enum type `ty`, with the leaves of its payload.
    pub(super) fn make_case(
        &mut self,
        ty: TypeId,
        case: DeclId,
        mut leaves: VecDeque<Argument<'t>>,
        into: Option<ValueId>,
    ) -> Value {
        let payload = self.types.payload_type(ty, case).map(|payload| match self.types.box_field_type(payload, 0) {
            Some(content) => {
                let value = self.gather(&mut leaves, content);
                let boxed = self.b.alloc_box(content);
                let address = self.b.project_box(boxed);
                self.store(value, address);
                self.own(boxed)
            }
            None => self.gather(&mut leaves, payload),
        });
        if self.is_address_only(ty) {
            return self.build_in_memory(ty, into, |this, address| {
                if let Some(payload) = payload {
                    let slot = this.b.payload(Op::InitEnumDataAddr, address, case);
                    this.store(payload, slot);
                }
                this.b.inject_enum_addr(address, case);
            });
        }
        let payload = payload.map(|payload| self.take(payload));
        let value = self.b.enum_(ty, case, payload);
        self.own(value)
    }

    fn optional_case(&self, is_some: bool) -> DeclId {
        self.types.optional_case(is_some).expect("the library declares Optional")
    }

    pub(super) fn some(&mut self, payload: Value, into: Option<ValueId>) -> Value {
        let ty = self.types.optional(self.type_of(payload));
        self.make_case(ty, self.optional_case(true), VecDeque::from([Argument::Value(payload)]), into)
    }

    pub(super) fn none(&mut self, ty: TypeId, into: Option<ValueId>) -> Value {
        self.make_case(ty, self.optional_case(false), VecDeque::new(), into)
    }

    pub(super) fn optional_depth(&self, ty: TypeId) -> usize {
        std::iter::successors(self.types.optional_payload(ty), |&ty| self.types.optional_payload(ty)).count()
    }

    /// Branches on an enum. Gives a block for each of `cases`, and last one for the other cases if there are any.
    /// The value must not be an owned object that its cleanup still holds.
    pub(super) fn switch_on(&mut self, value: ValueId, cases: &[DeclId]) -> Vec<(Option<DeclId>, BlockId)> {
        let ty = self.b.body.ty(value);
        let mut others = self.types.fields(ty.ty).iter().copied().filter(|case| !cases.contains(case));
        let rest = others.next().map(|only| others.next().is_none().then_some(only));
        let targets: Vec<_> =
            cases.iter().copied().map(Some).chain(rest).map(|case| (case, self.new_block())).collect();
        let ownership = match self.b.body.ownership(self.types, value) {
            Ownership::Owned => Ownership::Owned,
            _ => Ownership::Guaranteed,
        };
        for &(case, block) in targets.iter().filter(|_| !ty.is_address) {
            if let Some(arg) = case.map_or(Some(ty.ty), |case| self.types.payload_type(ty.ty, case)) {
                let arg = SilType::object(arg);
                self.b.body.add_arg(block, arg, self.b.body.ownership_for(self.types, arg, ownership));
            }
        }
        self.b.switch_enum(value, &targets);
        self.enter_dead_block();
        targets
    }

    /// Continues in a block of `switch_on`, and gives its argument.
    pub(super) fn enter_case(&mut self, block: BlockId) -> Option<Value> {
        self.resume(block);
        let arg = *self.b.body.args(block).first()?;
        Some(if self.b.body.arg_ownership(arg) == Ownership::Owned { self.own(arg) } else { Value::borrowed(arg) })
    }

    /// The payload of an enum that is known to hold `case`. `argument` is what `enter_case` gave.
    pub(super) fn payload_of(&mut self, subject: Value, case: DeclId, argument: Option<Value>) -> Option<Value> {
        let ty = self.type_of(subject);
        self.types.payload_type(ty, case)?;
        let payload = argument.unwrap_or_else(|| {
            // Projecting the payload destroys any enum but an optional.
            let source = if self.types.optional_payload(ty).is_some() { subject } else { self.in_own_memory(subject) };
            let address = self.forward(source);
            let payload = self.b.payload(Op::UncheckedTakeEnumDataAddr, address, case);
            self.inherit(source, payload)
        });
        if !self.types.decl(case).modifiers.is_indirect {
            return Some(payload);
        }
        let boxed = self.loaded(payload);
        Some(Value::borrowed(self.b.project_box(boxed.id)))
    }

    /// Continues with the payload if the value holds `case`. Otherwise `fail` ends the path.
    pub(super) fn expect_case(&mut self, value: Value, case: DeclId, fail: impl FnOnce(&mut Self)) -> Option<Value> {
        let value = match () {
            () if self.is_address(value) => value,
            () if value.is_owned() && self.b.body.ownership(self.types, value.id) == Ownership::Owned => {
                Value::borrowed(self.forward(value))
            }
            () => self.borrow(value),
        };
        let targets = self.switch_on(value.id, &[case]);
        if let Some(&(_, block)) = targets.get(1) {
            self.scope(|this| {
                this.enter_case(block);
                fail(this);
            });
        }
        let argument = self.enter_case(targets[0].1);
        self.payload_of(value, case, argument)
    }

    /// The payload of an optional, in memory if that is. For `nil` it leaves, or traps if there is no exit.
    pub(super) fn unwrap(&mut self, optional: Value, if_nil: Option<Exit>) -> Value {
        let payload = self.expect_case(optional, self.optional_case(true), |this| match if_nil {
            Some(exit) => this.jump(exit, &[]),
            None => this.trap("Unexpectedly found nil while unwrapping an Optional value"),
        });
        payload.unwrap_or(optional)
    }

    /// Turns an optional into one of the lowered type `ty`.
    pub(super) fn map_optional(
        &mut self,
        optional: Value,
        ty: TypeId,
        into: Option<ValueId>,
        map: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let id = self.forward(optional);
        self.unless_nil(ty, into, |this, if_nil, into| {
            let optional = this.inherit(optional, id);
            let optional = this.loaded(optional);
            let payload = this.unwrap(optional, Some(if_nil));
            let payload = this.loaded(payload);
            let mapped = map(this, payload);
            this.some(mapped, into)
        })
    }

    /// An optional that `emit` computes, or `nil` if it takes the exit that it is given.
    pub(super) fn unless_nil(
        &mut self,
        ty: TypeId,
        into: Option<ValueId>,
        emit: impl FnOnce(&mut Self, Exit, Option<ValueId>) -> Value,
    ) -> Value {
        let (join, if_nil) = (self.begin_join(ty, into), self.exit());
        self.join_with(join, |this, into| emit(this, if_nil, into));
        self.resume(if_nil.block);
        self.join_with(join, |this, into| this.none(ty, into));
        self.end_join(join)
    }
}
