//! Passes values to a callee and takes its results, whatever its conventions are.
//!
//! Two lowerings of one formal type may spread its tuples over parameters differently, but they have the same leaves
//! in the same order. So values are matched with parameters by their lowered types alone.

use std::collections::VecDeque;

use super::emitter::Emitter;
use super::places::Place;
use super::values::Value;
use crate::sema::tree::Expr;
use crate::sil::{Flag, FuncId, Imm, Op, ValueId};
use crate::types::{DeclRef, Known, ParamConvention, SilFunctionType, SilParam, SilType, SubsId, TypeId, Types};

pub(super) enum Argument<'t> {
    Value(Value),
    /// Accessed only when all the arguments are evaluated.
    InOut(Place),
    /// Storage that nothing changes during the call, and so need not be copied.
    Borrow(Place),
    /// A closure or a function's name, to be emitted with the very conventions that the callee wants.
    Function(&'t Expr),
}

#[derive(Clone, Copy)]
pub(super) enum Dispatch {
    Direct(FuncId),
    Witness(DeclRef),
    /// By the declaration that introduced the slot.
    Class(DeclRef),
    Value(ValueId),
}

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub(super) dispatch: Dispatch,
    pub(super) subs: SubsId,
    /// False if the callee is known not to throw, whatever its type says.
    pub(super) can_throw: bool,
}

impl Target {
    pub(super) fn new(dispatch: Dispatch, subs: SubsId) -> Self {
        Self { dispatch, subs, can_throw: true }
    }
}

/// Whether two lowered types nest their tuples alike.
fn have_same_shape(types: &Types, left: TypeId, right: TypeId) -> bool {
    match (types.as_tuple(left), types.as_tuple(right)) {
        _ if left == right => true,
        (Some(left), Some(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(it, other)| have_same_shape(types, it.ty, other.ty))
        }
        (left, right) => left.is_none() && right.is_none(),
    }
}

impl<'t> Emitter<'_, 't> {
    /// Makes a value of a lowered type from as many leaves as it has, taken from the front.
    pub(super) fn gather(&mut self, leaves: &mut VecDeque<Argument<'t>>, ty: TypeId) -> Value {
        let elements = self.types.as_tuple(ty);
        loop {
            let front = match leaves.pop_front() {
                Some(Argument::Function(function)) if elements.is_none() => return self.expr_as(function, ty),
                Some(Argument::Value(value)) => Some(value),
                Some(Argument::InOut(place) | Argument::Borrow(place)) if elements.is_none_or(|it| !it.is_empty()) => {
                    Some(self.view(&place))
                }
                other => {
                    other.into_iter().for_each(|other| leaves.push_front(other));
                    None
                }
            };
            match (front, elements) {
                (Some(value), _) if have_same_shape(self.types, self.type_of(value), ty) => {
                    return self.coerce(value, ty);
                }
                (_, Some(elements)) => {
                    front.into_iter().for_each(|value| leaves.push_front(Argument::Value(value)));
                    let parts: Vec<_> = elements.iter().map(|element| self.gather(leaves, element.ty)).collect();
                    return self.aggregate(ty, &parts, None);
                }
                (Some(tuple), None) => {
                    self.explode(tuple).into_iter().rev().for_each(|part| leaves.push_front(Argument::Value(part)));
                }
                (None, None) => return self.refuse("too few values for this function's lowered type".into(), ty),
            }
        }
    }

    /// The storage at the front, for an `inout` parameter.
    pub(super) fn gather_inout(&mut self, leaves: &mut VecDeque<Argument<'t>>, ty: TypeId) -> ValueId {
        match leaves.pop_front() {
            Some(Argument::InOut(place)) => self.address_as(&place, ty),
            // An empty tuple, which no parameter stands for.
            Some(Argument::Value(value)) if self.type_of(value) == TypeId::VOID => self.gather_inout(leaves, ty),
            // A reference that a protocol's mutating member takes by address.
            other => {
                let value = self.gather(&mut other.into_iter().collect(), ty);
                self.spill(value).id
            }
        }
    }

    /// Calls, and gives the result at the lowered type `result`. Accesses and temporaries last to the end of the scope.
    pub(super) fn apply(
        &mut self,
        target: Target,
        arguments: impl Into<VecDeque<Argument<'t>>>,
        result: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let (subs, Some(callee)) = self.instantiate(target) else {
            return self.refuse("this value is not a function".into(), result);
        };
        let into = into.filter(|&it| matches!(*callee.results, [only] if only.ty == self.b.type_of(it)));
        let into = into.filter(|_| !callee.error.is_some_and(|error| error.is_indirect()));
        let buffers: Vec<_> =
            callee.indirect_results().map(|it| into.unwrap_or_else(|| self.temporary(it.ty))).collect();
        let operands = self.operands(&callee.params, arguments.into(), &buffers);
        let function = self.callee(target, &operands);
        let returned = self.invoke(function, subs, &operands, callee, target.can_throw);
        if self.types.as_known(result, Known::Never).is_some() {
            self.unreachable();
        }
        match (into, buffers.is_empty()) {
            (Some(address), false) => return Value::borrowed(address),
            (_, true) if self.b.type_of(returned) == result => return self.own(returned),
            _ => {}
        }
        let mut direct = self.b.split_results(returned, callee.direct_results().count()).into_iter();
        let mut buffers = buffers.into_iter();
        let ids = callee.results.iter().filter_map(|it| if it.is_indirect() { buffers.next() } else { direct.next() });
        let mut parts = ids.map(|id| Argument::Value(self.own(id))).collect();
        let value = self.gather(&mut parts, result);
        self.loaded(value)
    }

    /// Starts a coroutine, which the end of the scope resumes, and gives what it yields.
    pub(super) fn begin_apply(&mut self, target: Target, arguments: Vec<Argument<'t>>) -> ValueId {
        let (subs, callee) = self.instantiate(target);
        let params = callee.map_or(&[][..], |callee| &callee.params);
        let operands = self.operands(params, arguments.into(), &[]);
        let function = self.callee(target, &operands);
        let inst = self.b.begin_apply(function, subs, &operands);
        self.b.body.results(inst).next_back().into_iter().for_each(|token| _ = self.end_with(Op::EndApply, token));
        self.b.body.result(inst)
    }

    /// The substitutions that the call needs, and the callee's type under them.
    fn instantiate(&self, target: Target) -> (SubsId, Option<&'t SilFunctionType>) {
        let ty = match target.dispatch {
            Dispatch::Direct(function) => self.module[function].ty,
            Dispatch::Witness(method) | Dispatch::Class(method) => self.silgen.function_type(method),
            Dispatch::Value(value) => self.b.type_of(value),
        };
        let signature = self.types.as_sil_function(ty).map(|it| it.signature).filter(|it| !it.is_empty());
        let Some(signature) = signature else { return (SubsId::EMPTY, self.types.as_sil_function(ty)) };
        let subs = self.formal_subs(target.subs);
        let substituted = self.types.subst_lowered(self.types.body_type(ty), signature, subs);
        (subs, self.types.as_sil_function(self.silgen.reduced(substituted, self.signature())))
    }

    fn operands(
        &mut self,
        params: &[SilParam],
        mut leaves: VecDeque<Argument<'t>>,
        results: &[ValueId],
    ) -> Vec<ValueId> {
        let values: Vec<_> = params.iter().map(|&param| self.operand(param, &mut leaves)).collect();
        let mut operands = results.to_vec();
        for (value, param) in values.into_iter().zip(params) {
            operands.push(if param.convention.is_consumed() { self.forward(value) } else { value.id });
        }
        operands
    }

    /// An argument in the form that its parameter wants, owned if that consumes it.
    pub(super) fn operand(&mut self, param: SilParam, leaves: &mut VecDeque<Argument<'t>>) -> Value {
        if param.convention.is_inout() {
            return Value::borrowed(self.gather_inout(leaves, param.ty));
        }
        let value = self.gather(leaves, param.ty);
        match param.convention {
            ParamConvention::InGuaranteed => self.in_memory(value),
            ParamConvention::In => self.in_own_memory(value),
            ParamConvention::Owned => {
                let object = self.take(value);
                self.own(object)
            }
            _ if value.is_owned() => self.loaded(value),
            _ => self.loaded_in_place(value),
        }
    }

    fn callee(&mut self, target: Target, operands: &[ValueId]) -> ValueId {
        match target.dispatch {
            Dispatch::Direct(function) => self.b.function_ref(self.module, function),
            Dispatch::Witness(requirement) => {
                let conforming = self.formal(self.types.list(target.subs)[0]);
                self.b.witness_method(conforming, requirement, self.silgen.function_type(requirement))
            }
            Dispatch::Class(method) => {
                self.b.class_method(operands[operands.len() - 1], method, self.silgen.function_type(method))
            }
            Dispatch::Value(function) => function,
        }
    }

    fn invoke(
        &mut self,
        function: ValueId,
        subs: SubsId,
        operands: &[ValueId],
        callee: &SilFunctionType,
        can_throw: bool,
    ) -> ValueId {
        let result = callee.return_type(self.types);
        if callee.error.is_none() || !can_throw {
            let no_throw = callee.error.map(|_| Imm::Flag(Flag::NoThrow));
            let imms: Vec<_> = no_throw.into_iter().chain((!subs.is_empty()).then_some(Imm::Subs(subs))).collect();
            let operands: Vec<_> = std::iter::once(function).chain(operands.iter().copied()).collect();
            return self.b.value(Op::Apply, &operands, &imms, SilType::object(result));
        }
        let (normal, failure) = (self.new_block(), self.new_block());
        self.b.try_apply(function, subs, operands, [normal, failure]);
        self.enter(failure);
        self.scope(|this| {
            let error = match callee.error.filter(|error| error.is_indirect()) {
                Some(typed) => {
                    let error = this.own(operands[callee.indirect_results().count() - 1]);
                    let error = this.convert(error, typed.ty, this.types.any_error(), None);
                    this.take(error)
                }
                None => this.b.owned_arg(failure, this.types.any_error()),
            };
            this.leave(this.exits.throw, &[error]);
        });
        self.resume(normal);
        self.b.owned_arg(normal, result)
    }
}
