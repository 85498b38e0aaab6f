//! Moves one instruction on an opened type into a dispatcher, and writes the dispatcher's case for each type.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Eraser;
use super::erasure::{erase_value, map_imm, opened_types};
use crate::passes::specialize::calls::{has_callee, remove_if_unused};
use crate::passes::specialize::dispatch::{Dispatch, coerce};
use crate::passes::specialize::exits::Exits;
use crate::passes::specialize::mentioned_types;
use crate::sil::{Body, Builder, Flag, FuncId, Imm, InstId, Op, Use, ValueId};
use crate::types::{
    Contents, ParamConvention, ResultConvention, SignatureId, SilFunctionType, SilParam, SilResult, SilType, SubsId,
    TypeId,
};

/// An instruction without its operands or successors.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Template {
    op: Op,
    imms: Vec<Imm>,
    results: Vec<SilType>,
}

/// An instruction that is moved into a dispatcher.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(in crate::passes::specialize) struct Outlined {
    opened: Vec<TypeId>,
    /// What each type was opened from.
    pub(in crate::passes::specialize) existentials: Vec<TypeId>,
    /// What makes the first operand, if it is a generic function, which cannot be passed.
    callee: Option<Template>,
    instruction: Template,
    /// The type of each other operand, and which argument of the dispatcher it is.
    operands: Vec<(SilType, usize)>,
}

impl Outlined {
    pub(in crate::passes::specialize) fn emit_case(
        &self,
        builder: &mut Builder<'_>,
        exits: &mut Exits<'_>,
        case: &[TypeId],
        args: &[ValueId],
    ) {
        let types = builder.types;
        let concrete = |ty, is_lowered| {
            let replacement = |part| Some(case[self.opened.iter().position(|&opened| types.same(opened, part))?]);
            types.transform(ty, is_lowered, Contents::OPENED, replacement)
        };
        let lowered = |ty: SilType| ty.with(concrete(ty.ty, true));
        let instantiate = |template: &Template| Template {
            op: template.op,
            imms: template.imms.iter().map(|&imm| map_imm(types, imm, concrete)).collect(),
            results: template.results.iter().map(|&ty| lowered(ty)).collect(),
        };
        let mut operands: Vec<_> =
            self.operands.iter().map(|&(ty, index)| coerce(builder, args[index], lowered(ty))).collect();
        if let Some(callee) = self.callee.as_ref().map(instantiate) {
            let receiver = operands.last().copied().filter(|_| callee.op == Op::ClassMethod);
            let callee = builder.emit(callee.op, receiver.as_slice(), &callee.imms, &callee.results);
            operands.insert(0, builder.body.result(callee));
        }
        let Template { op, imms, results } = instantiate(&self.instruction);
        if op.is_call() {
            let subs = imms.iter().find_map(|imm| if let Imm::Subs(subs) = *imm { Some(subs) } else { None });
            return exits.call(builder, operands[0], subs.unwrap_or(SubsId::EMPTY), &operands[1..]);
        }
        let inst = builder.emit(op, &operands, &imms, &results);
        let result = builder.body.results(inst).next();
        exits.return_(builder, result);
    }
}

impl Eraser<'_, '_> {
    fn template(&self, body: &Body, inst: InstId) -> Template {
        let imms = body.imms(inst).iter().copied().filter(|imm| !matches!(imm, Imm::Block(_))).collect();
        Template {
            op: body.op(inst),
            imms,
            results: body.results(inst).map(|it| self.original_type(body, it)).collect(),
        }
    }

    /// How the dispatcher takes an operand; `None` for memory that it initializes.
    fn convention(&self, body: &Body, operand: Use) -> Option<ParamConvention> {
        let (types, inst) = (self.run.types, operand.inst);
        let ty = body.ty(body.operand(inst, operand.index));
        match body.op(inst) {
            _ if !ty.is_address && body.is_trivial(types, ty) => Some(ParamConvention::Unowned),
            Op::PartialApply if ty.is_address => body.operand_convention(types, operand).map(|convention| {
                if convention.is_inout() { ParamConvention::InoutAliasable } else { ParamConvention::In }
            }),
            op if op.is_call() => body.operand_convention(types, operand),
            Op::InitExistentialAddr => None,
            _ if ty.is_address => Some(ParamConvention::InoutAliasable),
            _ if body.consumes(types, operand) => Some(ParamConvention::Owned),
            _ => Some(ParamConvention::Guaranteed),
        }
    }

    pub(super) fn outline(&mut self, body: &mut Body, inst: InstId) -> Option<()> {
        let (types, op, instruction) = (self.run.types, body.op(inst), self.template(body, inst));
        let is_supported = op.is_call()
            || (!op.is_terminator() && instruction.results.len() <= 1 && !body.has_flag(inst, Flag::OnStack));
        let callee = body.operands(inst).first().and_then(|&first| body.defining_inst(first)).filter(|&callee| {
            has_callee(body, inst) && matches!(body.op(callee), Op::FunctionRef | Op::WitnessMethod | Op::ClassMethod)
        });
        let uses = (usize::from(callee.is_some())..body.operands(inst).len()).map(|index| Use { inst, index });
        let passed: Vec<_> = uses.map(|it| (body.operand(inst, it.index), self.convention(body, it))).collect();
        let mut order: Vec<_> = (0..passed.len()).collect();
        order.sort_by_key(|&index| passed[index].1.is_some());
        let position = |index| order.iter().take_while(|&&other| other != index).count();
        let operands: Vec<_> =
            passed.iter().enumerate().map(|(at, it)| (self.original_type(body, it.0), position(at))).collect();

        let mentioned = mentioned_types(types, body, inst).into_iter().chain(operands.iter().map(|it| it.0.ty));
        let opened = opened_types(types, mentioned.filter(|_| is_supported));
        let openings = opened.iter().map(|&it| self.opening(it, body.block_of(inst))).collect::<Option<Vec<_>>>();
        let openings = openings.filter(|openings| !openings.is_empty())?;

        let mut ty = self.erased_outputs(body, inst, &instruction)?;
        let mut outputs = Vec::new();
        for &(value, convention) in order.iter().map(|&index| &passed[index]) {
            match convention {
                Some(convention) => ty.params.push(SilParam::new(body.ty(value).ty, convention)),
                None => outputs.push(SilResult::new(body.ty(value).ty, ResultConvention::Indirect)),
            }
        }
        // The memory for a typed error is the last of them, and belongs to the error.
        outputs.truncate(outputs.len().checked_sub(ty.error.iter().filter(|error| error.is_indirect()).count())?);
        ty.results.splice(0..0, outputs);
        ty.params.extend(openings.iter().map(|_| SilParam::new(TypeId::RAW_POINTER, ParamConvention::Unowned)));

        let name = callee.and_then(|it| body.method_imm(it)).map_or(op.name(), |it| types.decl(it.decl).name.as_str());
        let (existentials, callee) =
            (openings.iter().map(|it| it.existential).collect(), callee.map(|it| self.template(body, it)));
        let outlined = Outlined { opened: opened.into_iter().collect(), existentials, callee, instruction, operands };
        let function =
            self.run.dispatcher(Dispatch::Opened(Rc::new(outlined)), name, types.sil_function(ty), body.span(inst));
        let args = order.iter().map(|&index| passed[index].0).chain(openings.iter().map(|it| it.identity));
        self.call_dispatcher(body, inst, function, args.collect());
        Some(())
    }

    /// The dispatcher's type, with only what it returns, throws and yields directly.
    fn erased_outputs(&self, body: &Body, inst: InstId, template: &Template) -> Option<SilFunctionType> {
        let types = self.run.types;
        let returned = |ty: SilType| {
            let erased = erase_value(types, ty);
            types.owned_result(if erased.is_address { TypeId::RAW_POINTER } else { erased.ty }, SignatureId::EMPTY)
        };
        if !template.op.is_call() {
            return Some(SilFunctionType::thin(Vec::new(), template.results.iter().copied().map(returned).collect()));
        }
        let callee = types.callee_type(self.original_type(body, body.operand(inst, 0)).ty, body.subs(inst))?;
        let results = callee.direct_results().map(|result| returned(SilType::object(result.ty))).collect();
        let yields = callee.yields.iter().map(|&yielded| match erase_value(types, yielded.sil_type()) {
            erased if erased.is_address == yielded.convention.is_indirect() => SilParam { ty: erased.ty, ..yielded },
            erased => SilParam::new(erased.ty, ParamConvention::Unowned),
        });
        let outputs = SilFunctionType::thin(Vec::new(), results);
        let erased =
            SilFunctionType { coroutine: callee.coroutine, yields: yields.collect(), error: callee.error, ..outputs };
        callee.error.is_none_or(|error| !types.has(error.ty, Contents::OPENED)).then_some(erased)
    }

    fn call_dispatcher(&mut self, body: &mut Body, inst: InstId, function: FuncId, args: SmallVec<[ValueId; 8]>) {
        let types = self.run.types;
        let mut builder = Builder::before(types, body, inst);
        let dispatcher = builder.function_ref(self.run.module, function);
        if builder.body.op(inst).is_call() {
            let old_callee = body.operand(inst, 0);
            body.set_operands(inst, &[&[dispatcher], &args[..]].concat());
            body.map_imms(inst, |imm| (!matches!(imm, Imm::Subs(_))).then_some(imm));
            body.results(inst).for_each(|result| self.retype(body, result));
            return remove_if_unused(body, old_callee);
        }
        let returned = builder.apply(dispatcher, SubsId::EMPTY, &args);
        if let Some(result) = builder.body.results(inst).next() {
            let ty = erase_value(types, builder.body.ty(result));
            let value = coerce(&mut builder, returned, ty);
            self.substitute(body, result, value);
        }
        let first = body.operands(inst).first().copied();
        body.remove(inst);
        first.into_iter().for_each(|callee| remove_if_unused(body, callee));
    }
}
