//! Which locations on the heap a call may read or write.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::autodiff::context::Context;
use crate::autodiff::flow::{Location, writes_through};
use crate::autodiff::primitives::Primitive;
use crate::base::OrderedSet;
use crate::sil::{Body, FuncId, InstId, Op};
use crate::types::{DeclKind, SilFunctionType, TypeId, TypeKind};

#[derive(Default)]
pub(super) struct Footprint {
    pub(super) accessed: OrderedSet<Location>,
    /// Only those with floats in them.
    pub(super) written: OrderedSet<Location>,
}

#[derive(Default)]
pub(super) struct Footprints {
    of_functions: FxHashMap<FuncId, Rc<Footprint>>,
    of_closures: FxHashMap<TypeId, Rc<Footprint>>,
}

impl Footprints {
    pub(super) fn of_function(&mut self, context: &Context<'_>, function: FuncId) -> Rc<Footprint> {
        self.of_functions.entry(function).or_insert_with(|| Rc::new(footprint(context, vec![function]))).clone()
    }

    /// That of any closure in the module with the parameters and results of `ty`.
    pub(super) fn of_closure(&mut self, context: &Context<'_>, ty: TypeId) -> Rc<Footprint> {
        self.of_closures.entry(ty).or_insert_with(|| Rc::new(closure_footprint(context, ty))).clone()
    }
}

/// A closure that is handed no reference, and finds none in a global, works only on objects that it makes itself.
fn closure_footprint(context: &Context<'_>, ty: TypeId) -> Footprint {
    let is_reference = |ty| {
        let is_indirect = matches!(
            context.types.kind(ty),
            TypeKind::Box { .. } | TypeKind::Existential(_) | TypeKind::Reference { .. }
        );
        is_indirect
            || context.types.nominal_kind(ty) == Some(DeclKind::Class)
            || context.types.same(ty, TypeId::RAW_POINTER)
    };
    let holds_reference = |ty| is_reference(ty) || context.shapes.holds(ty, is_reference);
    let mut all = Footprint::default();
    for closure in closures_like(context, ty) {
        let own = footprint(context, vec![closure]);
        let params = context.types.as_sil_function(context.module[closure].ty).into_iter().flat_map(|ty| &ty.params);
        let is_global = |location: &&Location| matches!(location, Location::Global(..));
        let globals = own.accessed.iter().filter(is_global).map(|location| location.ty());
        let shares_objects = params.map(|param| param.ty).chain(globals).any(holds_reference);
        all.accessed.extend(own.accessed.iter().filter(|it| shares_objects || is_global(it)));
        all.written.extend(own.written.iter().filter(|it| shares_objects || is_global(it)));
    }
    all
}

fn closures_like(context: &Context<'_>, ty: TypeId) -> OrderedSet<FuncId> {
    let types = context.types;
    // Conventions differ with abstraction, and `Void` may or may not be a result.
    let outline = |ty: TypeId| {
        let function: &SilFunctionType = types.as_sil_function(types.without_pattern(ty))?;
        let parts = function.params.iter().map(|it| it.ty).chain(function.results.iter().map(|it| it.ty));
        let exploded = parts.flat_map(|ty| types.as_tuple(ty).and(types.element_types(ty)).unwrap_or_else(|| vec![ty]));
        Some(exploded.map(|ty| types.canonical(ty)).collect::<Vec<_>>())
    };
    let wanted = outline(ty);
    let mut found = OrderedSet::default();
    for body in context.module.functions().filter_map(|(_, function)| function.body()) {
        for inst in body.all_insts().filter(|&inst| matches!(body.op(inst), Op::PartialApply | Op::ThinToThickFunction))
        {
            if outline(body.ty(body.result(inst)).ty) == wanted {
                found.extend(body.referenced_function(body.operand(inst, 0)));
            }
        }
    }
    found
}

fn footprint(context: &Context<'_>, mut pending: Vec<FuncId>) -> Footprint {
    let (mut footprint, mut seen) = (Footprint::default(), FxHashSet::default());
    while let Some(id) = pending.pop() {
        let function = &context.module[id];
        let is_followed =
            matches!(Primitive::of(function), None | Some(Primitive::WrappedGetter(_) | Primitive::WrappedSetter(_)));
        let Some(body) = function.body().filter(|_| is_followed && seen.insert(id)) else { continue };
        for inst in body.all_insts() {
            pending.extend(body.function_imm(inst));
            let Some(location) = Location::of(context.types, body, inst) else { continue };
            let source = body.operands(inst).first().and_then(|&pointer| body.defining_inst(pointer));
            if source.is_some_and(|source| is_array_pointer(context, body, source)) {
                continue;
            }
            footprint.accessed.insert(location);
            if context.shapes.has_leaves(location.ty(), body.signature)
                && !writes_through(context.types, body, body.result(inst)).is_empty()
            {
                footprint.written.insert(location);
            }
        }
    }
    footprint
}

fn is_array_pointer(context: &Context<'_>, body: &Body, mut source: InstId) -> bool {
    while matches!(body.op(source), Op::MarkDependence | Op::DestructureTuple | Op::TupleExtract) {
        let Some(inner) = body.defining_inst(body.operand(source, 0)) else { return false };
        source = inner;
    }
    matches!(
        Primitive::called_by(context.module, body, source),
        Some(Primitive::ElementAddress | Primitive::AllocateLiteral)
    )
}
