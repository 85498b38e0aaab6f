//! Calls of the Builtin module's functions: each is a SIL instruction or two, or else a `builtin`.

use std::collections::VecDeque;

use super::apply::{Argument, Dispatch, Target};
use super::emitter::Emitter;
use super::places::Intent;
use super::values::Value;
use crate::base::Symbol;
use crate::sema::tree::{self, Call, Expr, ExprKind, Literal};
use crate::sil::{Flag, Imm, Op};
use crate::types::{DeclId, DeclKind, MetatypeRepr, SilType, SubsId, TypeId};

impl<'t> Emitter<'_, 't> {
    pub(super) fn is_builtin(&self, function: DeclId) -> bool {
        let parent = self.types.decl(function).parent.map(|parent| self.types.decl(parent));
        parent.is_some_and(|it| it.kind == DeclKind::Module && it.name == "Builtin")
    }

    pub(super) fn builtin_call(&mut self, function: tree::DeclRef, call: &'t Call, ty: TypeId) -> Value {
        let (name, subs) = (self.types.decl(function.decl).name, self.formal_subs(function.substitutions));
        // The lowered type of the first generic argument in memory.
        let stored = self.types.list(subs).first().map_or(TypeId::VOID, |&it| self.types.lower_opaque(it));
        match (name.as_str(), &call.arguments[..]) {
            ("condfail_message", [condition, message]) => {
                let condition = self.expr(condition);
                let ExprKind::Literal(Literal::String(text)) = &message.kind else {
                    return self.refuse("the message of 'condfail_message' must be a literal".into(), ty);
                };
                self.b.cond_fail(condition.id, Symbol::new(text));
                self.void()
            }
            ("unreachable", []) => {
                self.unreachable();
                Value::borrowed(self.b.body.undef(SilType::object(ty)))
            }
            ("addressof" | "isUnique", [storage]) => {
                let place = self.place(storage, Intent::Write);
                let address = self.address_as(&place, stored);
                let op = if name == "isUnique" { Op::IsUnique } else { Op::AddressToPointer };
                Value::borrowed(self.b.convert(op, address, SilType::object(ty)))
            }
            (name, [function, arguments @ ..]) if name.starts_with("apply") => {
                self.apply_derivative(name, function, arguments, ty)
            }
            (_, arguments) => {
                let values: Vec<_> = arguments.iter().map(|argument| self.expr(argument)).collect();
                self.access_pointee(name.as_str(), stored, &values)
                    .unwrap_or_else(|| self.builtin_instruction(name, subs, stored, &values, ty))
            }
        }
    }

    /// The builtins that act on the value behind a raw pointer. `None` for any other.
    fn access_pointee(&mut self, name: &str, stored: TypeId, values: &[Value]) -> Option<Value> {
        let pointer = match (name, values) {
            ("load" | "take", &[pointer])
            | ("initialize" | "assign" | "destroy", &[_, pointer])
            | ("yieldAt", &[pointer, _]) => pointer,
            _ => return None,
        };
        let address = self.b.pointer_to_address(pointer.id, stored);
        match name {
            "load" => return Some(Value::borrowed(address)),
            "take" => return Some(self.own(address)),
            "destroy" => self.b.destroy_addr(address),
            "yieldAt" => self.yield_value(address),
            _ => self.write(values[0], address, name == "initialize"),
        }
        Some(self.void())
    }

    fn builtin_instruction(
        &mut self,
        name: Symbol,
        subs: SubsId,
        stored: TypeId,
        values: &[Value],
        ty: TypeId,
    ) -> Value {
        let object = SilType::object(ty);
        let pointer_to =
            |this: &mut Self, address| Value::borrowed(this.b.convert(Op::AddressToPointer, address, object));
        let second_type = || self.types.lower_opaque(self.types.list(subs)[1]);
        match (name.as_str(), values) {
            ("fixLifetime", &[value]) => {
                self.b.effect(Op::FixLifetime, &[value.id], &[]);
                self.void()
            }
            ("gep_Word", &[pointer, index, _]) => {
                let base = self.b.pointer_to_address(pointer.id, stored);
                let address = self.b.index_addr(base, index.id);
                pointer_to(self, address)
            }
            ("gepRaw_Word", &[pointer, offset]) => {
                Value::borrowed(self.b.value(Op::IndexRawPointer, &[pointer.id, offset.id], &[], object))
            }
            ("castReference", &[value]) if !self.is_address(value) && !self.is_address_only(ty) => {
                self.recast(Op::UncheckedRefCast, value, ty)
            }
            ("reinterpretCast" | "castReference", &[value]) => {
                let (target, source) = (SilType::address(second_type()), self.coerce(value, stored));
                let source = self.in_memory(source);
                Value::borrowed(self.b.convert(Op::UncheckedAddrCast, source.id, target))
            }
            ("allocWithTailElems_1", &[_, count, _]) => {
                let element = [Imm::Type(SilType::object(second_type()))];
                let allocated = self.b.value(Op::AllocRef, &[count.id], &element, object);
                self.own(allocated)
            }
            ("projectTailElems", &[storage, _]) => {
                let (element, storage) = (SilType::address(second_type()), self.borrow(storage));
                let address = self.b.convert(Op::RefTailAddr, storage.id, element);
                pointer_to(self, address)
            }
            ("bridgeToRawPointer", &[reference]) => {
                Value::borrowed(self.b.convert(Op::RefToRawPointer, reference.id, object))
            }
            _ => {
                let operand = |&value: &Value| self.coerce(value, self.thick(self.type_of(value))).id;
                let operands: Vec<_> = values.iter().map(operand).collect();
                let result = self.b.builtin(name, subs, &operands, ty);
                self.own(result)
            }
        }
    }

    /// A lowered metatype with a run-time value; any other type as it is.
    fn thick(&self, ty: TypeId) -> TypeId {
        self.metatype_instance(ty).map_or(ty, |instance| self.types.metatype(instance, MetatypeRepr::Thick))
    }

    /// `applyDerivative_jvp`, `applyDerivative_vjp` and `applyTranspose`, of any arity.
    fn apply_derivative(&mut self, name: &str, function: &'t Expr, arguments: &'t [Expr], ty: TypeId) -> Value {
        let part = match name {
            _ if name.starts_with("applyDerivative_jvp") => Flag::Jvp,
            _ if name.starts_with("applyDerivative_vjp") => Flag::Vjp,
            _ => Flag::Transpose,
        };
        let function = self.expr(function);
        let arguments: VecDeque<_> = arguments.iter().map(|argument| Argument::Value(self.expr(argument))).collect();
        let function = self.borrow(function);
        let derivative = self.b.differentiable_function_extract(part, function.id);
        self.apply(Target::new(Dispatch::Value(derivative), SubsId::EMPTY), arguments, ty, None)
    }
}
