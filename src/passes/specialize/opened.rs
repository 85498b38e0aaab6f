//! Removes opened existential types from a body.
//!
//! Each instruction that must know the type becomes a call of a dispatcher, which runs it for each type that the
//! existential may hold. The values between them are erased: the address of an opened type becomes a raw pointer, and
//! a class-bound one becomes `Builtin.NativeObject`.
//!
//! ```sil
//! %1 = open_existential_addr %0 : $*any Shape to $*@opened Self
//! %2 = witness_method $@opened Self, #Shape.area
//! apply %2<@opened Self>(%1)   // becomes: apply @dispatch(address_to_pointer %1, existential_metatype %0)
//! ```

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::calls::{has_callee, remove_if_unused};
use super::dispatch::{Dispatch, Exits, coerce, identity_of};
use super::{Run, mentioned_types};
use crate::analysis::Dominators;
use crate::base::OrderedSet;
use crate::sil::builtin::Builtin;
use crate::sil::{BlockId, Body, Builder, Flag, Imm, InstId, Op, Use, ValueId};
use crate::types::{
    Contents, Existential, MetatypeRepr, ParamConvention, ResultConvention, SignatureId, SilFunctionType, SilParam,
    SilResult, SilType, SubsId, TypeId, TypeKind, Types,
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
pub(super) struct Outlined {
    opened: Vec<TypeId>,
    /// What each type was opened from.
    pub(super) existentials: Vec<TypeId>,
    /// What makes the first operand, if it is a generic function, which cannot be passed.
    callee: Option<Template>,
    instruction: Template,
    /// The type of each other operand, and which argument of the dispatcher it is.
    operands: Vec<(SilType, usize)>,
}

impl Outlined {
    pub(super) fn emit_case(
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

fn map_imm(types: &Types, imm: Imm, map: impl Fn(TypeId, bool) -> TypeId) -> Imm {
    match imm {
        Imm::Formal(ty) => Imm::Formal(map(ty, false)),
        Imm::Type(ty) => Imm::Type(ty.with(map(ty.ty, true))),
        Imm::Subs(subs) => Imm::Subs(types.map_subs(subs, |ty| map(ty, false))),
        other => other,
    }
}

fn is_opaque(types: &Types, ty: TypeId) -> bool {
    types.has(ty, Contents::OPENED) && types.is_address_only(ty, SignatureId::EMPTY)
}

/// A type without opened types that has the same representation.
fn erase(types: &Types, ty: TypeId, is_lowered: bool) -> TypeId {
    types.transform(ty, is_lowered, Contents::OPENED, |part| {
        matches!(types.kind(types.member_root(part)), TypeKind::Opened { .. }).then(|| {
            let any = || types.intern(TypeKind::Existential(Box::<Existential>::default()));
            if types.requires_class(part, SignatureId::EMPTY) { TypeId::NATIVE_OBJECT } else { any() }
        })
    })
}

fn erase_value(types: &Types, ty: SilType) -> SilType {
    if is_opaque(types, ty.ty) { SilType::object(TypeId::RAW_POINTER) } else { ty.with(erase(types, ty.ty, true)) }
}

fn is_open(op: Op) -> bool {
    matches!(
        op,
        Op::OpenExistentialAddr | Op::OpenExistentialRef | Op::OpenExistentialBox | Op::OpenExistentialMetatype
    )
}

/// Whether the instruction does the same to all loadable values with one representation.
fn ignores_types(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        CopyValue
            | DestroyValue
            | MoveValue
            | BeginBorrow
            | EndBorrow
            | StrongRetain
            | StrongRelease
            | RetainValue
            | ReleaseValue
            | AllocStack
            | DeallocStack
            | Load
            | LoadBorrow
            | Store
            | StoreBorrow
            | CopyAddr
            | DestroyAddr
            | BeginAccess
            | EndAccess
            | Tuple
            | TupleExtract
            | TupleElementAddr
            | DestructureTuple
            | StructExtract
            | DestructureStruct
            | Enum
            | UncheckedEnumData
            | SwitchEnum
            | Br
            | CondBr
            | UncheckedRefCast
            | FixLifetime
            | UncheckedTrivialBitCast
            | UncheckedAddrCast
            | AddressToPointer
            | PointerToAddress
            | ConvertFunction
            | ConvertEscapeToNoescape
            | MarkDependence
            | EndLifetime
            | Apply
            | TryApply
    )
}

#[derive(Clone, Copy)]
struct Opening {
    block: BlockId,
    existential: TypeId,
    /// Of the dynamic type.
    identity: ValueId,
}

struct Eraser<'e, 'r> {
    run: &'e mut Run<'r>,
    dominators: Dominators,
    /// Inlining may open one type in several places.
    openings: FxHashMap<TypeId, Vec<Opening>>,
    /// The types that erased values had.
    originals: FxHashMap<ValueId, SilType>,
}

impl Run<'_> {
    pub(super) fn outline_opened_types(&mut self, body: &mut Body) {
        let types = self.types;
        let mentions_opened =
            |body: &Body, inst| mentioned_types(types, body, inst).iter().any(|&ty| types.has(ty, Contents::OPENED));
        let is_erasure = |inst| {
            let is_cast = matches!(
                body.op(inst),
                Op::AddressToPointer | Op::UncheckedRefCast | Op::UncheckedTrivialBitCast | Op::UncheckedAddrCast
            );
            is_open(body.op(inst)) || (is_cast && !types.has(body.ty(body.result(inst)).ty, Contents::OPENED))
        };
        if !body.all_insts().any(|inst| is_open(body.op(inst)))
            || body.all_insts().all(|inst| is_erasure(inst) || !mentions_opened(body, inst))
        {
            return;
        }
        let dependent: Vec<_> = body.all_insts().filter(|&inst| mentions_opened(body, inst)).collect();
        for inst in dependent {
            if body.is_live(inst) {
                prepare(&mut Builder::before(types, body, inst), inst);
            }
        }

        let dominators = Dominators::new(body);
        let insts = dominators.preorder().iter().flat_map(|&block| body.insts(block));
        let dependent: Vec<_> = insts.filter(|&inst| mentions_opened(body, inst)).collect();
        let mut eraser =
            Eraser { run: self, dominators, openings: FxHashMap::default(), originals: FxHashMap::default() };
        for arg in body.blocks().flat_map(|block| body.args(block).to_vec()).collect::<Vec<_>>() {
            eraser.retype(body, arg);
        }
        for inst in dependent {
            if body.is_live(inst) {
                eraser.rewrite(body, inst);
            }
        }
    }
}

/// Restates what a dispatcher cannot do for its caller, in terms that it can.
fn prepare(builder: &mut Builder<'_>, inst: InstId) {
    let (types, op) = (builder.types, builder.body.op(inst));
    let subject = builder.body.operands(inst).first().copied().or_else(|| builder.body.results(inst).next());
    let Some(subject) = subject else { return };
    let ty = builder.type_of(subject);
    match op {
        Op::DebugValue | Op::DebugValueAddr => builder.body.remove(inst),
        Op::AllocStack if is_opaque(types, ty) => {
            let (metatype, align) = (builder.metatype(ty, MetatypeRepr::Thick), builder.integer(TypeId::WORD, 16));
            let size = builder.builtin(Builtin::StrideOf.name(&[]), types.subs(&[ty]), &[metatype], TypeId::WORD);
            let memory =
                builder.builtin(Builtin::AllocRaw.name(&[]), SubsId::EMPTY, &[size, align], TypeId::RAW_POINTER);
            let address = builder.pointer_to_address(memory, ty);
            let ends = builder.body.users(subject).filter(|&user| builder.body.op(user) == Op::DeallocStack);
            for end in ends.collect::<Vec<_>>() {
                let mut builder = Builder::before(types, builder.body, end);
                builder.builtin(Builtin::DeallocRaw.name(&[]), SubsId::EMPTY, &[memory, size, align], TypeId::VOID);
                builder.body.remove(end);
            }
            builder.body.replace(inst, address);
        }
        Op::SwitchEnumAddr => {
            let cases: Vec<_> = builder.body.switch_cases(inst).collect();
            let numbers: Vec<_> = (0..cases.len()).map(|index| builder.integer(TypeId::INT64, index as i64)).collect();
            let labels: Vec<_> = cases.iter().filter_map(|&(case, _)| case.map(Imm::Decl)).collect();
            let operands = [&[subject], &numbers[..]].concat();
            let chosen = builder.value(Op::SelectEnumAddr, &operands, &labels, SilType::object(TypeId::INT64));
            let mut targets: Vec<_> = numbers.into_iter().zip(cases.iter().map(|case| case.1)).collect();
            if let Some((_, default)) = targets.pop() {
                builder.switch_value(chosen, &targets, default);
                builder.body.remove(inst);
            }
        }
        _ => {}
    }
}

impl Eraser<'_, '_> {
    fn original_type(&self, body: &Body, value: ValueId) -> SilType {
        self.originals.get(&value).copied().unwrap_or_else(|| body.ty(value))
    }

    fn retype(&mut self, body: &mut Body, value: ValueId) {
        let ty = body.ty(value);
        if self.run.types.has(ty.ty, Contents::OPENED) {
            self.originals.insert(value, ty);
            body.set_type(value, erase_value(self.run.types, ty));
        }
    }

    /// Gives the uses of `old` an erased value.
    fn substitute(&mut self, body: &mut Body, old: ValueId, new: ValueId) {
        self.originals.insert(new, self.original_type(body, old));
        body.replace_all_uses(old, new);
    }

    fn rewrite(&mut self, body: &mut Body, inst: InstId) {
        let (types, op) = (self.run.types, body.op(inst));
        let values = || body.operands(inst).iter().copied().chain(body.results(inst));
        let needs_layout = values().any(|value| is_opaque(types, self.original_type(body, value).ty));
        let is_generic_call = has_callee(body, inst) && !body.subs(inst).is_empty();
        match op {
            _ if is_open(op) => self.open(body, inst),
            // It goes into the dispatcher with each of its calls.
            Op::WitnessMethod => remove_if_unused(body, body.result(inst)),
            Op::EndAccess | Op::FixLifetime if needs_layout => body.remove(inst),
            Op::BeginAccess
            | Op::MarkDependence
            | Op::PointerToAddress
            | Op::AddressToPointer
            | Op::UncheckedAddrCast
                if needs_layout && (op != Op::MarkDependence || body.ty(body.result(inst)).is_address) =>
            {
                self.forward_address(body, inst);
            }
            Op::Upcast | Op::InitExistentialRef if !body.is_trivial(types, body.ty(body.result(inst))) => {
                self.convert_reference(body, inst)
            }
            _ if op == Op::MarkDependence || (ignores_types(op) && !needs_layout && !is_generic_call) => {
                body.map_imms(inst, |imm| Some(map_imm(types, imm, |ty, is_lowered| erase(types, ty, is_lowered))));
                body.results(inst).for_each(|result| self.retype(body, result));
            }
            _ if self.outline(body, inst).is_some() => {}
            _ => {
                _ = self.run.fail::<()>(body.span(inst), || {
                    format!("adc cannot compile '{}' on an opened existential", op.name())
                })
            }
        }
    }

    fn open(&mut self, body: &mut Body, inst: InstId) {
        let (types, existential, value) = (self.run.types, body.operand(inst, 0), body.result(inst));
        let (ty, uses) = (body.ty(value), body.uses(value).collect::<Vec<Use>>());
        let mut builder = Builder::before(types, body, inst);
        let existential_type = builder.type_of(existential);
        let metatype = if builder.body.op(inst) == Op::OpenExistentialMetatype {
            existential
        } else {
            let ty =
                types.intern(TypeKind::ExistentialMetatype { instance: existential_type, repr: MetatypeRepr::Thick });
            builder.value(Op::ExistentialMetatype, &[existential], &[], SilType::object(ty))
        };
        let opening = Opening {
            block: builder.block(),
            existential: existential_type,
            identity: identity_of(&mut builder, metatype),
        };
        for opened in opened_types(types, [ty.ty]) {
            self.openings.entry(opened).or_default().push(opening);
        }
        let erased = coerce(&mut Builder::after(types, body, inst), value, erase_value(types, ty));
        self.originals.insert(erased, ty);
        uses.into_iter().for_each(|operand| body.set_operand(operand, erased));
    }

    fn opening(&self, opened: TypeId, block: BlockId) -> Option<Opening> {
        self.openings.get(&opened)?.iter().rfind(|opening| self.dominators.dominates(opening.block, block)).copied()
    }

    /// For an instruction that gives the pointer that it takes.
    fn forward_address(&mut self, body: &mut Body, inst: InstId) {
        let (types, source, result) = (self.run.types, body.operand(inst, 0), body.result(inst));
        let (ty, mut builder) = (erase_value(types, body.ty(result)), Builder::before(types, body, inst));
        // The result needs a value of its own, to remember its type by.
        let address = coerce(&mut builder, source, SilType::address(TypeId::VOID));
        let new = coerce(&mut builder, address, ty);
        self.substitute(body, result, new);
        body.remove(inst);
    }

    fn convert_reference(&mut self, body: &mut Body, inst: InstId) {
        let (types, result) = (self.run.types, body.result(inst));
        if body.op(inst) == Op::InitExistentialRef {
            for opened in opened_types(types, [self.original_type(body, body.operand(inst, 0)).ty]) {
                if let Some(opening) = self.opening(opened, body.block_of(inst)) {
                    self.run.state.world.add_flow(types, opening.existential, body.ty(result).ty);
                }
            }
        }
        body.set_op(inst, Op::UncheckedRefCast);
        body.set_imms(inst, &[]);
        self.retype(body, result);
    }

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

    fn outline(&mut self, body: &mut Body, inst: InstId) -> Option<()> {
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
        callee.error.is_none_or(|error| !error.is_indirect()).then_some(erased)
    }

    fn call_dispatcher(
        &mut self,
        body: &mut Body,
        inst: InstId,
        function: crate::sil::FuncId,
        args: SmallVec<[ValueId; 8]>,
    ) {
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

fn opened_types(types: &Types, mentioned: impl IntoIterator<Item = TypeId>) -> OrderedSet<TypeId> {
    let mut found = OrderedSet::default();
    for ty in mentioned {
        types.transform(ty, false, Contents::OPENED, |part| {
            matches!(types.kind(part), TypeKind::Opened { .. })
                .then(|| found.insert(types.canonical(part)))
                .map(|_| part)
        });
    }
    found
}
