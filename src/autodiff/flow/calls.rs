//! The actions of calls.

use super::{Action, Call, Index, Place, Reader, Root, Target};
use crate::autodiff::custom::satisfies;
use crate::autodiff::errors::Loss;
use crate::autodiff::partials;
use crate::autodiff::prepare::Instance;
use crate::autodiff::primitives::Primitive;
use crate::base::Symbol;
use crate::sil::{Flag, FuncId, InstId, Op, ValueId, WitnessId};
use crate::types::{SubsId, TypeId};

impl Reader<'_> {
    pub(super) fn primitive(&self, inst: InstId) -> Option<Primitive> {
        Primitive::called_by(self.module, self.body, inst)
    }

    pub(super) fn read_call(&mut self, inst: InstId) {
        let body = self.body;
        if self.primitive(inst).is_some_and(|primitive| self.read_primitive(inst, primitive)) {
            return;
        }
        let target = match body.direct_callee(inst) {
            Some(callee) => {
                let witnesses = self.witnesses_of(callee, body.subs(inst));
                let is_c = witnesses.is_empty() && !self.module[callee].is_definition() && body.op(inst) == Op::Apply;
                let rule = is_c.then(|| partials::of_c_function(self.module[callee].name.as_str())).flatten();
                let is_scalar = |&value: &ValueId| self.place(value).len == 1 && !body.ty(value).is_address;
                if let Some(rule) = rule.filter(|_| body.call_args(inst).iter().all(is_scalar)) {
                    return self.scalar(inst, body.call_args(inst), rule);
                }
                Target::Known {
                    instance: Instance::called(self.types, callee, body.subs(inst), body.signature),
                    witnesses,
                }
            }
            None => self.indirect_target(inst),
        };
        let blocks: Vec<_> =
            if body.op(inst) == Op::TryApply { body.successors(self.block).collect() } else { vec![self.block] };
        let result = body.results(inst).next().or_else(|| body.args(blocks[0]).first().copied());
        let result = result.map_or_else(|| self.whole(Root::Nowhere, TypeId::VOID), |it| self.place(it));
        let args: Vec<_> = body.call_args(inst).iter().map(|&arg| self.place(arg)).collect();
        if let Some(&error) = blocks.get(1).and_then(|&block| body.args(block).first()) {
            let (from, to) = (args.clone(), vec![self.place(error)]);
            self.act(inst, Action::Opaque { from, to, loss: Loss::Existential, overwrites: true });
        }
        self.calls.push(Call { inst, callee: self.place(body.operand(inst, 0)), args, result, target });
        for block in blocks {
            self.block = block;
            self.act(inst, Action::Call(self.calls.len() - 1));
        }
    }

    fn witnesses_of(&self, callee: FuncId, subs: SubsId) -> Vec<(WitnessId, SubsId)> {
        let candidates = [(callee, subs)].into_iter().chain(self.module[callee].specialized_from);
        let of = |(function, subs)| self.witnesses.get(&function).into_iter().flatten().map(move |&it| (it, subs));
        let applies = |&(witness, subs): &(WitnessId, SubsId)| {
            let signature = self.module.differentiability_witnesses[witness].config.signature;
            satisfies(self.types, signature, subs, self.body.signature)
        };
        candidates.flat_map(of).filter(applies).collect()
    }

    fn indirect_target(&mut self, inst: InstId) -> Target {
        let body = self.body;
        let mut callee = body.operand(inst, 0);
        loop {
            let is_differentiable =
                self.types.as_sil_function(body.ty(callee).ty).is_some_and(|it| it.is_differentiable());
            let source = body.defining_inst(callee);
            match source.map(|source| (body.op(source), source)) {
                _ if is_differentiable && callee == body.operand(inst, 0) => {
                    return Target::Differentiable(callee, inst);
                }
                Some((Op::DifferentiableFunctionExtract | Op::LinearFunctionExtract, source))
                    if body.has_flag(source, Flag::Original) =>
                {
                    return Target::Differentiable(body.operand(source, 0), source);
                }
                Some((Op::CopyValue | Op::BeginBorrow | Op::MoveValue, source)) => callee = body.operand(source, 0),
                Some((Op::WitnessMethod | Op::ClassMethod | Op::SuperMethod, _)) => return Target::Requirement,
                _ => return Target::Unknown,
            }
        }
    }

    /// Returns false if the call is to be differentiated like any other.
    fn read_primitive(&mut self, inst: InstId, primitive: Primitive) -> bool {
        let body = self.body;
        let outs = body.callee_type(self.types, inst).map_or(0, |callee| callee.indirect_results().count());
        let (outs, args) = body.call_args(inst).split_at(outs);
        let result = outs.first().copied().or_else(|| body.results(inst).next());
        match (primitive, result, args) {
            (Primitive::NonVarying, ..) => outs.iter().for_each(|&out| self.clear(inst, self.place(out))),
            (Primitive::Opaque, ..) => self.opaque(inst, Loss::Text),
            (Primitive::Get, Some(result), &[index, array]) => {
                let index = Index::Element { array, index, access: inst };
                match self.element(&self.place(array), body.ty(result).ty, index) {
                    Some(element) => self.define(inst, result, element, array),
                    None => self.opaque(inst, Loss::RecursiveType(body.ty(result).ty)),
                }
            }
            (Primitive::Append, _, &[element, array]) => {
                self.array_action(inst, array, element, |array, element| Action::Append { array, element });
            }
            (Primitive::RemoveLast, Some(element), &[array]) => {
                self.array_action(inst, array, element, |array, element| Action::RemoveLast { array, element });
            }
            (Primitive::Repeating, Some(array), &[element, ..]) => {
                self.array_action(inst, array, element, |array, element| Action::Repeat { array, element });
            }
            // Forward mode must not see the tangent from an earlier turn of a loop.
            (Primitive::Empty | Primitive::AllocateLiteral, Some(array), _) => self.clear(inst, self.place(array)),
            (Primitive::FinalizeLiteral, Some(result), &[array]) => self.forward(inst, array, result),
            (Primitive::WrappedGetter(name), Some(result), &[owner]) if outs.len() <= 1 => {
                let Some(property) = self.wrapped_property(owner, name, result) else { return false };
                self.define(inst, result, property, owner);
            }
            (Primitive::WrappedSetter(name), _, &[value, owner]) => {
                let Some(property) = self.wrapped_property(owner, name, value) else { return false };
                self.copy(inst, self.place(value), property);
            }
            (Primitive::ElementAddress, Some(pointer), &[_, array])
                if body.users(pointer).any(|it| body.op(it) != Op::PointerToAddress) =>
            {
                self.lose(inst, self.place(array), self.place(pointer), Loss::RawMemory);
                self.expose_elements(inst, array);
            }
            (Primitive::Count | Primitive::MakeMutable | Primitive::ElementAddress | Primitive::Reserve, ..) => {}
            _ => return false,
        }
        true
    }

    /// `result` is a copy of the part of `owner` at `place`.
    fn define(&mut self, inst: InstId, result: ValueId, place: Place, owner: ValueId) {
        if self.body.ty(result).is_address {
            return self.copy(inst, place, self.place(result));
        }
        let load = if self.body.ty(owner).is_address { Some(inst) } else { self.loads.get(&owner).copied() };
        self.share(inst, result, place, load);
    }

    fn array_action(&mut self, inst: InstId, array: ValueId, element: ValueId, make: fn(Place, Place) -> Action) {
        let (array, element) = (self.place(array), self.place(element));
        if array.len == 0 && element.len > 0 {
            return self.opaque(inst, Loss::RecursiveType(element.ty));
        }
        self.act(inst, make(array, element));
    }

    /// The place of a wrapped property, as if it were stored.
    fn wrapped_property(&self, owner: ValueId, name: Symbol, value: ValueId) -> Option<Place> {
        let (owner, ty) = (self.place(owner), self.body.ty(value).ty);
        let shape = self.shapes.of(owner.ty, self.body.signature);
        let counterpart =
            shape.counterparts.as_ref()?.iter().find(|it| it.name == name && self.types.same(it.ty, ty))?;
        Some(self.within(&owner, counterpart.offset, ty))
    }
}
