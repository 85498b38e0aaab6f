//! Which locations on the heap a call may read or write.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::autodiff::closures::{is_bundled, outline, stored_callee};
use crate::autodiff::context::Context;
use crate::autodiff::flow::{Location, writes_through};
use crate::autodiff::halves::variant::original_value;
use crate::autodiff::primitives::Primitive;
use crate::base::OrderedSet;
use crate::sil::{Body, FuncId, InstId, Op, Use};
use crate::types::{DeclKind, TypeId, TypeKind};

#[derive(Default)]
pub(super) struct Footprint {
    pub(super) accessed: OrderedSet<Location>,
    /// Only those with floats in them.
    pub(super) written: OrderedSet<Location>,
    /// The stored closures that are called.
    called: OrderedSet<Closures>,
}

/// The closures in the module with the parameters and results of a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Closures {
    pub(super) ty: TypeId,
    /// Only those that become `@differentiable` values.
    pub(super) are_bundled: bool,
}

#[derive(Default)]
pub(super) struct Footprints {
    of_functions: FxHashMap<FuncId, Rc<Footprint>>,
    /// Each without those of the stored closures that it calls in turn.
    of_closures: FxHashMap<Closures, Rc<Footprint>>,
}

impl Footprints {
    pub(super) fn of_function(&mut self, context: &Context<'_>, function: FuncId) -> Rc<Footprint> {
        if !self.of_functions.contains_key(&function) {
            let whole = self.with_closures(context, direct_footprint(context, function, &[]));
            self.of_functions.insert(function, whole);
        }
        self.of_functions[&function].clone()
    }

    pub(super) fn of_deallocator(&mut self, context: &Context<'_>, function: FuncId) -> Rc<Footprint> {
        let bodies = context.module[function].body().into_iter();
        let deinits = bodies.flat_map(|body| body.all_insts().filter_map(|inst| body.function_imm(inst)));
        self.with_closures(context, direct_footprint(context, function, &deinits.chain([function]).collect::<Vec<_>>()))
    }

    pub(super) fn of_closures(&mut self, context: &Context<'_>, closures: Closures) -> Rc<Footprint> {
        self.with_closures(context, Footprint { called: OrderedSet::from_iter([closures]), ..Footprint::default() })
    }

    fn with_closures(&mut self, context: &Context<'_>, mut all: Footprint) -> Rc<Footprint> {
        let mut next = 0;
        while let Some(&closures) = all.called.get_index(next) {
            let part =
                self.of_closures.entry(closures).or_insert_with(|| Rc::new(closure_footprint(context, closures)));
            all.add(part, |_| true);
            all.called.extend(&part.called);
            next += 1;
        }
        Rc::new(all)
    }
}

impl Footprint {
    fn add(&mut self, other: &Self, is_wanted: impl Fn(&&Location) -> bool) {
        self.accessed.extend(other.accessed.iter().filter(&is_wanted));
        self.written.extend(other.written.iter().filter(&is_wanted));
    }
}

/// A closure that is handed no reference, and finds none in a global, works only on objects that it makes itself.
fn closure_footprint(context: &Context<'_>, closures: Closures) -> Footprint {
    let is_reference = |ty| {
        let is_indirect = matches!(
            context.types.kind(ty),
            TypeKind::Box { .. } | TypeKind::Existential(_) | TypeKind::Reference { .. }
        );
        is_indirect
            || context.types.nominal_kind(ty) == Some(DeclKind::Class)
            || context.types.same(ty, TypeId::RAW_POINTER)
    };
    let is_closure = |ty| context.types.as_sil_function(ty).is_some();
    let mut all = Footprint::default();
    for closure in closures.functions(context) {
        let own = direct_footprint(context, closure, &[]);
        let params = context.types.as_sil_function(context.module[closure].ty).into_iter().flat_map(|ty| &ty.params);
        let is_global = |location: &&Location| matches!(location, Location::Global(..));
        let globals = own.accessed.iter().filter(is_global).map(|location| location.ty());
        let given: Vec<_> = params.map(|param| param.ty).chain(globals).collect();
        let is_given =
            |wanted: &dyn Fn(TypeId) -> bool| given.iter().any(|&ty| wanted(ty) || context.shapes.holds(ty, wanted));
        let shares_objects = is_given(&is_reference);
        all.add(&own, |it| shares_objects || is_global(it));
        if shares_objects || is_given(&is_closure) {
            all.called.extend(own.called);
        }
        all.accessed.extend(context.marks.boxes_of(closure));
    }
    all
}

impl Closures {
    fn functions(self, context: &Context<'_>) -> OrderedSet<FuncId> {
        let (wanted, mut found) = (outline(context.types, self.ty), OrderedSet::default());
        for body in context.module.functions().filter_map(|(_, function)| function.body()) {
            let is_wanted = |&inst: &InstId| {
                matches!(body.op(inst), Op::PartialApply | Op::ThinToThickFunction)
                    && outline(context.types, body.ty(body.result(inst)).ty) == wanted
                    && !context.marks.is_marked(body, inst)
                    && (!self.are_bundled || is_bundled(body, body.result(inst)))
            };
            // A thin function is a value too, where it is not just called or wrapped.
            let is_passed = |&inst: &InstId| {
                let is_callee = |it: Use| {
                    it.index == 0
                        && (body.op(it.inst).is_call()
                            || matches!(body.op(it.inst), Op::PartialApply | Op::ThinToThickFunction))
                };
                body.op(inst) == Op::FunctionRef
                    && !self.are_bundled
                    && !body.uses(body.result(inst)).all(is_callee)
                    && outline(context.types, body.ty(body.result(inst)).ty) == wanted
            };
            found.extend(body.all_insts().filter(is_passed).filter_map(|inst| body.function_imm(inst)));
            found.extend(
                body.all_insts().filter(is_wanted).filter_map(|it| body.referenced_function(body.operand(it, 0))),
            );
        }
        found
    }
}

/// That of a function, and of all that it refers to. What the `dying` functions write to `self` does not count.
fn direct_footprint(context: &Context<'_>, function: FuncId, dying: &[FuncId]) -> Footprint {
    let (mut footprint, mut pending, mut seen) = (Footprint::default(), vec![function], FxHashSet::default());
    while let Some(id) = pending.pop() {
        let function = &context.module[id];
        let is_followed =
            matches!(Primitive::of(function), None | Some(Primitive::WrappedGetter(_) | Primitive::WrappedSetter(_)));
        let Some(body) = function.body().filter(|_| is_followed && seen.insert(id)) else { continue };
        footprint.accessed.extend(context.marks.boxes_of(id));
        for inst in body.all_insts() {
            pending.extend(body.function_imm(inst));
            if let Some(callee) = stored_callee(context.types, body, inst) {
                let are_bundled =
                    context.types.as_sil_function(body.ty(callee).ty).is_some_and(|it| it.is_differentiable());
                footprint.called.insert(Closures { ty: body.ty(body.operand(inst, 0)).ty, are_bundled });
            }
            let Some(location) = Location::of(context.types, body, inst) else { continue };
            let source = body.operands(inst).first().and_then(|&pointer| body.defining_inst(pointer));
            if source.is_some_and(|source| is_array_pointer(context, body, source)) {
                continue;
            }
            footprint.accessed.insert(location);
            let is_of_dying = dying.contains(&id)
                && body.op(inst) == Op::RefElementAddr
                && body.args(body.entry()).last() == Some(&original_value(body, body.operand(inst, 0)));
            if context.shapes.has_leaves(location.ty(), body.signature)
                && !is_of_dying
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
