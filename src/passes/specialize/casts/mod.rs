//! Expands `as?`, `as!` and `is` for the types at hand, so that no cast needs more at run time than a type's identity.
//!
//! A cast whose outcome the types decide becomes a plain branch, and the code that it leaves dead is never linked.

mod classes;
mod containers;
mod values;

use classes::{cast_reference, may_be_subclass};

use super::Run;
use super::existentials::{satisfies, with_opened, wrap};
use super::optionals::{inject_optional, switch_optional};
use super::type_tests::fold_known_cases;
use crate::sil::{BlockId, Body, Builder, Flag, FuncId, Function, Imm, InstId, Linkage, Op, ValueId};
use crate::types::{
    Contents, GenericParam, GenericSignature, ParamConvention, ResultConvention, SilFunctionType, SilParam, SilResult,
    TypeId, TypeKind, Types,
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
        values::move_casts_to_memory(self.types, body);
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
}

/// A metatype conforms to no protocol.
fn may_hold_metatype(types: &Types, ty: TypeId) -> bool {
    match types.kind(ty) {
        TypeKind::Existential(existential) => existential.protocols.is_empty(),
        TypeKind::Metatype { .. } | TypeKind::ExistentialMetatype { .. } => true,
        _ => types.optional_payload(ty).is_some_and(|wrapped| may_hold_metatype(types, wrapped)),
    }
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
