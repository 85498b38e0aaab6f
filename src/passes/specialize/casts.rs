//! Expands `as?`, `as!` and `is` for the types at hand, so that no cast needs more at run time than a type's identity.
//!
//! A cast whose outcome the types decide becomes a plain branch, and the code that it leaves dead is never linked.

use super::dispatch::coerce;
use super::existentials::{satisfies, with_opened, wrap};
use super::methods::receiver_class;
use super::type_tests::fold_known_cases;
use super::{Run, is_in_library};
use crate::sil::{BlockId, Body, Builder, Flag, FuncId, Function, Imm, InstId, Linkage, Op, ValueId};
use crate::types::{
    Contents, DeclKind, Existential, GenericParam, GenericSignature, MetatypeRepr, ParamConvention, ResultConvention,
    SignatureId, SilFunctionType, SilParam, SilResult, SilType, SubsId, TypeId, TypeKind, Types,
};

/// The semantics of `<S, T> (@in_guaranteed S) -> @out T?`, for a value whose dynamic type is exactly `S`.
pub(super) const EXACT_CAST: &str = "cast.exact";

/// Memory, with the formal type of what it holds.
#[derive(Clone, Copy)]
struct Place {
    address: ValueId,
    ty: TypeId,
}

/// One cast to emit. The source is only read; the destination is initialized on the way to `success`.
#[derive(Clone, Copy)]
struct Cast {
    source: Place,
    destination: Place,
    /// Whether a source of class type is known not to be an instance of a subclass.
    is_exact: bool,
    success: BlockId,
    failure: BlockId,
}

impl Run<'_> {
    pub(super) fn expand_casts(&mut self, body: &mut Body) {
        for inst in
            body.all_insts().filter(|&inst| is_existential_value_cast(self.types, body, inst)).collect::<Vec<_>>()
        {
            cast_in_memory(&mut Builder::before(self.types, body, inst), inst);
        }
        let is_cast =
            |&inst: &InstId| matches!(body.op(inst), Op::CheckedCastAddrBr | Op::UnconditionalCheckedCastAddr);
        let casts: Vec<_> = body.all_insts().filter(is_cast).collect();
        for &inst in &casts {
            self.expand_cast(body, inst);
        }
        if self.fold_type_tests(body) || !casts.is_empty() {
            body.remove_unreachable_blocks();
        }
        if !casts.is_empty() {
            fold_known_cases(self.types, body);
            body.remove_unreachable_blocks();
        }
    }

    fn expand_cast(&mut self, body: &mut Body, inst: InstId) {
        let types = self.types;
        let mut formals =
            body.imms(inst).iter().filter_map(|imm| if let Imm::Formal(ty) = *imm { Some(ty) } else { None });
        let [source, destination] = [0, 1].map(|index| {
            let address = body.operand(inst, index);
            Place { address, ty: self.settled(formals.next().unwrap_or(body.ty(address).ty)) }
        });
        let is_forced = body.op(inst) == Op::UnconditionalCheckedCastAddr;
        let takes = [!body.has_flag(inst, Flag::CopyOnSuccess), body.has_flag(inst, Flag::TakeAlways)];
        let (block, span) = (body.block_of(inst), body.span(inst));
        let targets: Vec<_> =
            if is_forced { vec![body.split_block_before(inst)] } else { body.successors(block).collect() };
        body.remove(inst);

        let mut builder = Builder::at_end(types, body, block);
        builder.span = span;
        let (failure, success) = (builder.new_block(), builder.new_block());
        self.cast(&mut builder, Cast { source, destination, is_exact: false, success, failure });
        for (index, edge) in [success, failure].into_iter().enumerate() {
            builder.move_to_end(edge);
            if takes[index] {
                builder.destroy_addr(source.address);
            }
            if let Some(&target) = targets.get(index) {
                builder.br(target, &[]);
            } else {
                let always = builder.integer(TypeId::INT1, 1);
                let (from, to) = (types.display_concrete(source.ty), types.display_concrete(destination.ty));
                builder.cond_fail(always, format!("Could not cast value of type '{from}' to '{to}'").into());
                builder.unreachable();
            }
        }
    }

    /// The body of a specialization of the `EXACT_CAST` function.
    pub(super) fn build_exact_cast(&mut self, builder: &mut Builder<'_>, from: TypeId, to: TypeId, args: &[ValueId]) {
        let (source, result) = (Place { address: args[1], ty: from }, args[0]);
        let (done, failure, success) = (builder.new_block(), builder.new_block(), builder.new_block());
        let value = builder.alloc_stack(self.types.lower_opaque(to));
        self.cast(
            builder,
            Cast { source, destination: Place { address: value, ty: to }, is_exact: true, success, failure },
        );
        for (edge, value) in [(success, Some(value)), (failure, None)] {
            builder.move_to_end(edge);
            inject_optional(builder, result, value);
            builder.br(done, &[]);
        }
        builder.move_to_end(done);
        builder.dealloc_stack(value);
        builder.return_(&[]);
    }

    /// Ends the builder's block.
    fn cast(&mut self, builder: &mut Builder<'_>, cast: Cast) {
        let (types, Cast { source, destination, .. }) = (self.types, cast);
        let (from, to) = (source.ty, destination.ty);
        let is_existential =
            |ty| matches!(types.kind(ty), TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. });
        let is_metatype = |ty| matches!(types.kind(ty), TypeKind::ExistentialMetatype { .. });
        if types.same(from, to) {
            builder.copy_addr(source.address, destination.address, &[Flag::Init]);
            builder.br(cast.success, &[]);
        } else if types.has(from, Contents::OPENED) || types.has(to, Contents::OPENED) {
            self.through_optional(builder, cast, |run, builder, result| {
                run.call_exact_cast(builder, source, to, result)
            });
        } else if is_metatype(from) && !may_hold_metatype(types, to) {
            builder.br(cast.failure, &[]);
        } else if is_existential(from) {
            self.through_optional(builder, cast, |run, builder, result| {
                with_opened(builder, source.address, |builder, address, ty| {
                    run.call_exact_cast(builder, Place { address, ty }, to, result)
                });
            });
        } else if satisfies(types, from, to) {
            wrap(builder, source.address, from, destination.address);
            builder.br(cast.success, &[]);
        } else if let Some(wrapped) = types.optional_payload(from) {
            self.cast_from_optional(builder, cast, wrapped);
        } else if let Some(wrapped) = types.optional_payload(to) {
            self.with_temporary(builder, cast, wrapped, |run, builder, cast, value| {
                let success = builder.new_block();
                run.cast(builder, Cast { destination: value, success, ..cast });
                builder.move_to_end(success);
                inject_optional(builder, destination.address, Some(value.address));
                builder.br(cast.success, &[]);
            });
        } else if may_be_subclass(types, from) && is_existential(to) && !cast.is_exact {
            self.cast_by_dynamic_class(builder, cast);
        } else if !(cast_reference(builder, cast)
            || self.cast_collection(builder, cast)
            || self.cast_tuple(builder, cast)
            || self.cast_any_hashable(builder, cast))
        {
            builder.br(cast.failure, &[]);
        }
    }

    /// Gives `emit` uninitialized memory for a value of the type, and a cast whose exits deallocate it.
    fn with_temporary(
        &mut self,
        builder: &mut Builder<'_>,
        cast: Cast,
        ty: TypeId,
        emit: impl FnOnce(&mut Self, &mut Builder<'_>, Cast, Place),
    ) {
        let address = builder.alloc_stack(self.types.lower_opaque(ty));
        let cast = on_exit(builder, cast, |builder| builder.dealloc_stack(address));
        emit(self, builder, cast, Place { address, ty });
    }

    /// For a cast that `fill` does, leaving an optional of the destination's type.
    fn through_optional(
        &mut self,
        builder: &mut Builder<'_>,
        cast: Cast,
        fill: impl FnOnce(&mut Self, &mut Builder<'_>, ValueId),
    ) {
        self.with_temporary(builder, cast, self.types.optional(cast.destination.ty), |run, builder, cast, result| {
            fill(run, builder, result.address);
            let (payload, none) = switch_optional(builder, result.address);
            builder.copy_addr(payload, cast.destination.address, &[Flag::Take, Flag::Init]);
            builder.br(cast.success, &[]);
            builder.move_to_end(none);
            builder.br(cast.failure, &[]);
        });
    }

    fn call_exact_cast(&mut self, builder: &mut Builder<'_>, source: Place, to: TypeId, result: ValueId) {
        let function = self.exact_cast_function();
        builder.call(self.module, function, self.types.subs(&[source.ty, to]), &[result, source.address]);
    }

    fn exact_cast_function(&mut self) -> FuncId {
        let (types, name) = (self.types, "$adc_cast".into());
        self.module.function_named(name).unwrap_or_else(|| {
            let params = (0..2).map(|index| GenericParam { depth: 0, index, name: Default::default() }).collect();
            let signature = types.intern_signature(GenericSignature { params, requirements: Vec::new() });
            let source = SilParam::new(types.param(0, 0), ParamConvention::InGuaranteed);
            let result = SilResult::new(types.optional(types.param(0, 1)), ResultConvention::Indirect);
            let ty =
                types.sil_function(SilFunctionType { signature, ..SilFunctionType::thin(vec![source], vec![result]) });
            let mut function = Function::new(name, ty, Linkage::HiddenExternal, Default::default());
            function.semantics.push(EXACT_CAST.into());
            self.module.add_function(function)
        })
    }

    fn cast_from_optional(&mut self, builder: &mut Builder<'_>, cast: Cast, wrapped: TypeId) {
        self.with_temporary(builder, cast, cast.source.ty, |run, builder, cast, copy| {
            builder.copy_addr(cast.source.address, copy.address, &[Flag::Init]);
            let (address, none) = switch_optional(builder, copy.address);
            let inner = on_exit(builder, cast, |builder| builder.destroy_addr(address));
            run.cast(builder, Cast { source: Place { address, ty: wrapped }, is_exact: false, ..inner });
            builder.move_to_end(none);
            let is_nil_allowed = run.types.optional_payload(cast.destination.ty).is_some();
            if is_nil_allowed {
                inject_optional(builder, cast.destination.address, None);
            }
            builder.br(if is_nil_allowed { cast.success } else { cast.failure }, &[]);
        });
    }

    /// A subclass may conform where its superclass does not.
    fn cast_by_dynamic_class(&mut self, builder: &mut Builder<'_>, cast: Cast) {
        let (types, class) = (self.types, receiver_class(self.types, cast.source.ty));
        let mut bound = types
            .intern(TypeKind::Existential(Box::new(Existential { superclass: Some(class), ..Existential::default() })));
        if class != cast.source.ty {
            bound = types.intern(TypeKind::ExistentialMetatype { instance: bound, repr: MetatypeRepr::Formal });
        }
        self.with_temporary(builder, cast, bound, |run, builder, cast, source| {
            wrap(builder, cast.source.address, cast.source.ty, source.address);
            let cast = on_exit(builder, cast, |builder| builder.destroy_addr(source.address));
            run.cast(builder, Cast { source, ..cast });
        });
    }

    /// The library casts a collection element by element.
    fn cast_collection(&mut self, builder: &mut Builder<'_>, cast: Cast) -> bool {
        let types = self.types;
        let (Some((decl, from)), Some((other, to))) =
            (types.as_nominal(cast.source.ty), types.as_nominal(cast.destination.ty))
        else {
            return false;
        };
        let kinds = [("Array", "cast.array"), ("Dictionary", "cast.dictionary"), ("Set", "cast.set")];
        let semantics = kinds
            .into_iter()
            .find(|&(name, _)| decl == other && types.decl(decl).name == name && is_in_library(types, decl));
        let Some(function) =
            semantics.and_then(|(_, semantics)| self.library.function_with_semantics(self.module, semantics))
        else {
            return false;
        };
        self.through_optional(builder, cast, |run, builder, result| {
            let source = builder.load_borrow(cast.source.address);
            let converted = builder.call(run.module, function, types.subs(&[from, to].concat()), &[source]);
            builder.end_borrow(source);
            builder.store_init(converted, result);
        });
        true
    }

    /// `AnyHashable` is a struct, but is cast as the existential that it stands for.
    fn cast_any_hashable(&mut self, builder: &mut Builder<'_>, cast: Cast) -> bool {
        let (types, Cast { source, destination, .. }) = (self.types, cast);
        let as_wrapper = |ty| {
            types
                .as_nominal(ty)
                .map(|it| it.0)
                .filter(|&it| types.decl(it).name == "AnyHashable" && is_in_library(types, it))
        };
        if let Some(base) = as_wrapper(source.ty).and_then(|wrapper| types.member_named(wrapper, "base".into())) {
            let source = Place { address: builder.field(source.address, base), ty: types.decl(base).ty() };
            self.cast(builder, Cast { source, ..cast });
            return true;
        }
        let initializer =
            as_wrapper(destination.ty).and_then(|_| self.library.function_with_semantics(self.module, "cast.hashable"));
        let subs = types.subs(&[source.ty]);
        let Some(function) = initializer.filter(|&it| meets_requirements(types, self.module[it].ty, subs)) else {
            return false;
        };
        let (copy, metatype) = (
            builder.alloc_stack(builder.type_of(source.address)),
            builder.metatype(destination.ty, MetatypeRepr::Thin),
        );
        builder.copy_addr(source.address, copy, &[Flag::Init]);
        builder.call(self.module, function, subs, &[destination.address, copy, metatype]);
        builder.dealloc_stack(copy);
        builder.br(cast.success, &[]);
        true
    }

    fn cast_tuple(&mut self, builder: &mut Builder<'_>, mut cast: Cast) -> bool {
        let (Some(from), Some(to)) = (self.types.as_tuple(cast.source.ty), self.types.as_tuple(cast.destination.ty))
        else {
            return false;
        };
        let pairs = from.iter().zip(to);
        if from.len() != to.len()
            || pairs.clone().any(|(a, b)| a.label != b.label && !a.label.is_empty() && !b.label.is_empty())
        {
            return false;
        }
        for (index, (from, to)) in pairs.enumerate() {
            let source = Place { address: builder.element(cast.source.address, index), ty: from.ty };
            let destination = Place { address: builder.element(cast.destination.address, index), ty: to.ty };
            let (success, failure) = (builder.new_block(), edge(builder, cast.failure, |_| {}));
            self.cast(builder, Cast { source, destination, is_exact: false, success, failure });
            builder.move_to_end(success);
            cast.failure = edge(builder, cast.failure, |builder| builder.destroy_addr(destination.address));
        }
        builder.br(cast.success, &[]);
        true
    }
}

/// swiftc casts references as values. Code generation does that itself, unless the target is an existential.
fn is_existential_value_cast(types: &Types, body: &Body, inst: InstId) -> bool {
    let target = body.imms(inst).iter().rev().find_map(|imm| if let Imm::Formal(ty) = *imm { Some(ty) } else { None });
    matches!(body.op(inst), Op::CheckedCastBr | Op::UnconditionalCheckedCast)
        && target
            .is_some_and(|ty| matches!(types.kind(ty), TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. }))
}

/// Casts a copy in memory instead. That only decides: the result is the same pointer as the operand.
fn cast_in_memory(builder: &mut Builder<'_>, inst: InstId) {
    let (value, successors) =
        (builder.body.operand(inst, 0), builder.body.successors(builder.block()).collect::<Vec<_>>());
    let is_forced = builder.body.op(inst) == Op::UnconditionalCheckedCast;
    let outcomes: Vec<_> = match is_forced {
        true => vec![Some(builder.body.result(inst))],
        false => successors.iter().map(|&block| builder.body.args(block).first().copied()).collect(),
    };
    let Some(&Some(result)) = outcomes.first() else { return };
    let [source, destination] = [value, result].map(|it| builder.alloc_stack(builder.type_of(it)));
    let copy = builder.copy_value(value);
    builder.store_init(copy, source);
    let formals = builder.body.imms(inst).iter().copied().filter(|imm| matches!(imm, Imm::Formal(_)));
    let mut imms: Vec<_> = formals.collect();
    if imms.len() < 2 {
        imms.insert(0, Imm::Formal(builder.type_of(value)));
    }
    if !is_forced {
        imms.insert(0, Imm::Flag(Flag::TakeAlways));
        imms.extend(successors.iter().copied().map(Imm::Block));
    }
    builder.effect(
        if is_forced { Op::UnconditionalCheckedCastAddr } else { Op::CheckedCastAddrBr },
        &[source, destination],
        &imms,
    );
    for (index, outcome) in outcomes.into_iter().enumerate() {
        if !is_forced {
            builder.position = builder.body.start_of(successors[index]);
        }
        if index == 0 {
            builder.destroy_addr(destination);
        }
        [destination, source].into_iter().for_each(|slot| builder.dealloc_stack(slot));
        if let Some(outcome) = outcome {
            let same = coerce(builder, value, builder.body.ty(outcome));
            builder.body.replace_all_uses(outcome, same);
            builder.body.remove_arg(outcome);
        }
    }
    builder.body.remove(inst);
}

fn meets_requirements(types: &Types, function: TypeId, subs: SubsId) -> bool {
    let signature = types.as_sil_function(function).map_or(SignatureId::EMPTY, |it| it.signature);
    let mut requirements = types.signature(signature).requirements.iter();
    requirements.all(|it| types.satisfies(it.map_types(|ty| types.subst(ty, signature, subs)), SignatureId::EMPTY))
}

/// A metatype conforms to no protocol.
fn may_hold_metatype(types: &Types, ty: TypeId) -> bool {
    match types.kind(ty) {
        TypeKind::Existential(existential) => existential.protocols.is_empty(),
        TypeKind::Metatype { .. } | TypeKind::ExistentialMetatype { .. } => true,
        _ => types.optional_payload(ty).is_some_and(|wrapped| may_hold_metatype(types, wrapped)),
    }
}

/// For an instance or a metatype.
fn may_be_subclass(types: &Types, ty: TypeId) -> bool {
    let class = types.as_nominal(receiver_class(types, ty)).map(|(decl, _)| types.decl(decl));
    class.is_some_and(|class| class.kind == DeclKind::Class && !class.modifiers.is_final)
}

/// Casts between classes, and between their metatypes.
fn cast_reference(builder: &mut Builder<'_>, cast: Cast) -> bool {
    let types = builder.types;
    let inherits = |class, ancestor| types.class_chain(class).any(|it| types.same(it, ancestor));
    let (from, to) = match (types.kind(cast.source.ty), types.kind(cast.destination.ty)) {
        (TypeKind::Metatype { instance: from, .. }, TypeKind::Metatype { instance: to, .. }) => (*from, *to),
        _ => (cast.source.ty, cast.destination.ty),
    };
    if inherits(from, to) {
        let (value, ty) = (builder.load_copy(cast.source.address), builder.type_of(cast.destination.address));
        let converted = builder.convert(Op::Upcast, value, SilType::object(ty));
        builder.store_init(converted, cast.destination.address);
        builder.br(cast.success, &[]);
        return true;
    }
    let is_metatype = from != cast.source.ty;
    if !inherits(to, from) || (cast.is_exact && !is_metatype) {
        return false;
    }
    let (value, failure, success) = (builder.load_copy(cast.source.address), builder.new_block(), builder.new_block());
    let imms =
        [Imm::Formal(cast.source.ty), Imm::Formal(cast.destination.ty), Imm::Block(success), Imm::Block(failure)];
    builder.effect(Op::CheckedCastBr, &[value], &imms);
    builder.move_to_end(success);
    let converted = builder.owned_arg(success, builder.type_of(cast.destination.address));
    builder.store_init(converted, cast.destination.address);
    builder.br(cast.success, &[]);
    builder.move_to_end(failure);
    let unconverted =
        if builder.body.has_ownership { builder.owned_arg(failure, builder.type_of(value)) } else { value };
    builder.destroy_value(unconverted);
    builder.br(cast.failure, &[]);
    true
}

/// A block that runs `emit`'s code and goes on to `target`. The builder stays where it is.
fn edge(builder: &mut Builder<'_>, target: BlockId, emit: impl FnOnce(&mut Builder<'_>)) -> BlockId {
    let (position, block) = (builder.position, builder.new_block());
    builder.move_to_end(block);
    emit(builder);
    builder.br(target, &[]);
    builder.position = position;
    block
}

/// The same cast, with `cleanup` on the way to both exits.
fn on_exit(builder: &mut Builder<'_>, cast: Cast, cleanup: impl Fn(&mut Builder<'_>)) -> Cast {
    Cast { failure: edge(builder, cast.failure, &cleanup), success: edge(builder, cast.success, &cleanup), ..cast }
}

/// Goes on in the `.some` case, and gives the payload and the block for `.none`.
fn switch_optional(builder: &mut Builder<'_>, optional: ValueId) -> (ValueId, BlockId) {
    let (none, some) = (builder.new_block(), builder.new_block());
    let cases = [true, false].map(|is_some| builder.types.optional_case(is_some));
    builder.switch_enum(optional, &[(cases[0], some), (cases[1], none)]);
    builder.move_to_end(some);
    (cases[0].map_or(optional, |case| builder.payload(Op::UncheckedTakeEnumDataAddr, optional, case)), none)
}

/// Initializes an optional, taking the value at `payload`.
fn inject_optional(builder: &mut Builder<'_>, optional: ValueId, payload: Option<ValueId>) {
    let Some(case) = builder.types.optional_case(payload.is_some()) else { return };
    if let Some(payload) = payload {
        let place = builder.payload(Op::InitEnumDataAddr, optional, case);
        builder.copy_addr(payload, place, &[Flag::Take, Flag::Init]);
    }
    builder.inject_enum_addr(optional, case);
}
