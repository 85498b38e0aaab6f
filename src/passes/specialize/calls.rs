//! Makes specializations, and points calls and `partial_apply`s with known type arguments at them.

use super::{Run, Scope};
use crate::base::Span;
use crate::mangle;
use crate::sil::{Body, Builder, Callee, Cloner, Flag, FuncId, Imm, InstId, Op, Substitute, TypeMap, Use, ValueId};
use crate::types::{Contents, Representation, SignatureId, SilType, SubsId, TypeId, TypeKind, Types};

/// What a type must not hold, if code is to be specialized for it.
const UNSETTLED: Contents = Contents::PARAM.and(Contents::OPENED).and(Contents::ERROR);

/// An associated type may turn out to be an opaque one, which specialized code sees through.
struct Revealing(Substitute);

impl TypeMap for Revealing {
    fn map(&mut self, types: &Types, ty: TypeId, is_lowered: bool) -> TypeId {
        types.reveal(self.0.map(types, ty, is_lowered), is_lowered)
    }
}

impl Run<'_> {
    pub(super) fn specialize_calls(&mut self, body: &mut Body) {
        for inst in body.all_insts().collect::<Vec<_>>() {
            if body.op(inst) == Op::DifferentiabilityWitnessFunction && self.scope == Scope::WholeProgram {
                self.resolve_derivative(body, inst);
            }
        }
        for call in body.all_insts().filter(|&inst| has_callee(body, inst)).collect::<Vec<_>>() {
            let subs = body.subs(call);
            if !subs.is_empty()
                && let Some(function) = generic_callee(body, body.operand(call, 0))
                && let Some(function) = self.specialization(Callee { function, subs }, body.span(call))
            {
                self.redirect(body, call, Callee { function, subs: SubsId::EMPTY });
            }
        }
    }

    /// Names the derivative that a witness has by now.
    fn resolve_derivative(&mut self, body: &mut Body, inst: InstId) {
        let (original, config) = (body.function_imm(inst), body.derivative_config(inst));
        let witnesses = self.module.differentiability_witnesses.values().filter(|witness| {
            Some(witness.original) == original
                && witness.config.params == config.params
                && witness.config.results == config.results
        });
        let derivative = witnesses.filter_map(|it| if body.has_flag(inst, Flag::Jvp) { it.jvp } else { it.vjp }).next();
        if let Some(derivative) = derivative {
            body.set_op(inst, Op::FunctionRef);
            body.set_imms(inst, &[Imm::Function(derivative)]);
            body.set_type(body.result(inst), SilType::object(self.module[derivative].ty));
        }
    }

    /// Makes a call, or a `partial_apply`, call a function with the same conventions.
    pub(super) fn redirect(&mut self, body: &mut Body, call: InstId, callee: Callee) {
        let old = body.operand(call, 0);
        let new = Builder::before(self.types, body, call).function_ref(self.module, callee.function);
        body.set_operand(Use { inst: call, index: 0 }, new);
        let mut imms: Vec<_> = body.imms(call).iter().copied().filter(|imm| !matches!(imm, Imm::Subs(_))).collect();
        if !callee.subs.is_empty() {
            imms.insert(imms.iter().take_while(|imm| !matches!(imm, Imm::Block(_))).count(), Imm::Subs(callee.subs));
        }
        body.set_imms(call, &imms);
        remove_if_unused(body, old);
    }

    /// Declares the specialization. It gets its body when it is reached.
    pub(super) fn specialization(&mut self, Callee { function, subs }: Callee, span: Span) -> Option<FuncId> {
        let types = self.types;
        if subs.is_empty() {
            return Some(function);
        }
        let subs = types.map_subs(subs, |ty| self.settled(ty));
        let callee = Callee { function, subs };
        if let Some(&known) = self.state.specializations.get(&callee).filter(|&&known| !self.module.is_removed(known)) {
            return Some(known);
        }
        // A dump declares the library's functions without the attributes that a specialization must keep.
        self.link(function);
        let generic = &self.module[function];
        let is_unavailable = self.scope == Scope::Module
            && (!generic.is_definition() || types.list(subs).iter().any(|&ty| types.has(ty, Contents::UNDECLARED)));
        if is_unavailable || self.is_endless || types.list(subs).iter().any(|&ty| types.has(ty, UNSETTLED)) {
            return None;
        }
        let excess = self.excess_of_specialization(subs);
        let generic = &self.module[function];
        if let Some(excess) = excess {
            let name = mangle::demangle::display_name(generic.name.as_str());
            self.give_up(span.or(generic.span), format!("cannot specialize '{name}': {excess}"));
            return None;
        }
        let mut ty = types.callee_type(generic.ty, subs)?.clone();
        if matches!(ty.representation, Representation::WitnessMethod(_)) {
            ty.representation = Representation::Thin;
        }
        let (ty, name) = (types.sil_function(ty), mangle::specialization(types, generic.name.as_str(), subs));
        let mut special = generic.variant(self.module.unused_name(&name), ty);
        special.specialized_from = Some((function, subs));
        // A module that was printed after specialization has it already.
        let existing = self.module.function_named(name.as_str().into()).filter(|&it| {
            self.module[it].is_definition()
                && self.module[it].specialized_from.is_none()
                && types.same(self.module[it].ty, ty)
        });
        let id = existing.unwrap_or_else(|| self.module.add_function(special));
        self.module[id].specialized_from = Some((function, subs));
        self.state.specializations.insert(callee, id);
        Some(id)
    }

    /// The one spelling of a type argument.
    pub(super) fn settled(&self, ty: TypeId) -> TypeId {
        let types = self.types;
        types.canonical(types.transform(types.reveal(ty, false), false, Contents::DYNAMIC_SELF, |part| {
            match types.kind(part) {
                TypeKind::DynamicSelf(class) => Some(*class),
                _ => None,
            }
        }))
    }

    /// Gives a reached function its body, if there is one to be had.
    pub(super) fn define(&mut self, function: FuncId) {
        if self.module[function].is_definition() {
            return;
        }
        let Some((generic, subs)) = self.module[function].specialized_from else { return self.link(function) };
        let body = match self.module[generic].body() {
            Some(source) => {
                let cloner = Cloner::new(source, Revealing(Substitute::new(source.signature, subs)));
                Some(cloner.clone_body(self.types, SignatureId::EMPTY))
            }
            None => self.expand_intrinsic(function, generic, subs),
        };
        if let Some(body) = body {
            self.module[function].set_body(body);
        }
    }
}

pub(super) fn has_callee(body: &Body, inst: InstId) -> bool {
    body.op(inst).is_call() || body.op(inst) == Op::PartialApply
}

/// The function behind a generic function value, which may have been bundled with its derivatives and taken out again.
fn generic_callee(body: &Body, value: ValueId) -> Option<FuncId> {
    let Some(extract) = body.defined_by(value, Op::DifferentiableFunctionExtract) else {
        return body.referenced_function(value);
    };
    let bundle = body.defined_by(body.operand(extract, 0), Op::DifferentiableFunction)?;
    let index = [Flag::Original, Flag::Jvp, Flag::Vjp].iter().position(|&part| body.has_flag(extract, part))?;
    body.referenced_function(*body.operands(bundle).get(index)?)
}

/// Removes the instructions that made a function value, as far as nothing else uses them.
pub(super) fn remove_if_unused(body: &mut Body, value: ValueId) {
    use Op::{
        ClassMethod, DifferentiableFunction, DifferentiableFunctionExtract, FunctionRef, SuperMethod, WitnessMethod,
    };
    let Some(inst) = body.defining_inst(value).filter(|&inst| body.is_live(inst) && !body.is_used(value)) else {
        return;
    };
    match body.op(inst) {
        FunctionRef | WitnessMethod | ClassMethod | SuperMethod => body.remove(inst),
        DifferentiableFunctionExtract | DifferentiableFunction => {
            let operands = body.operands(inst).to_vec();
            body.remove(inst);
            operands.into_iter().for_each(|operand| remove_if_unused(body, operand));
        }
        _ => {}
    }
}
