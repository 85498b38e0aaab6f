//! Finds what the *stored* closures in a derivative may be: those that inlining cannot see through, because they are
//! kept in an array or an object, or are chosen at run time.
//!
//! A call of one can be differentiated if the derivative's own code makes all the closures of its type. One that may
//! come from outside is opaque, as it is to swiftc, unless it is part of a key path.

use rustc_hash::FxHashSet;

use super::marks::Origin;
use crate::autodiff::context::Context;
use crate::base::OrderedMap;
use crate::sil::{Body, Flag, FuncId, InstId, Op, Use, ValueId};
use crate::types::{DeclKind, Known, SilFunctionType, TypeId, TypeKind, Types};

/// The types of a function's parameters and results, whatever its conventions.
type Outline = Vec<TypeId>;

pub(crate) fn outline(types: &Types, function: TypeId) -> Outline {
    let function = types.as_sil_function(types.without_pattern(function));
    let parts =
        function.into_iter().flat_map(|it| it.params.iter().map(|it| it.ty).chain(it.results.iter().map(|it| it.ty)));
    // Abstraction decides whether a tuple is one part, and so whether `Void` is a result.
    let exploded = parts.flat_map(|ty| types.as_tuple(ty).and(types.element_types(ty)).unwrap_or_else(|| vec![ty]));
    exploded.map(|ty| types.canonical(ty)).collect()
}

#[derive(Default)]
pub(crate) struct World {
    /// Each with the type of the closure.
    origins: OrderedMap<Origin, TypeId>,
    opaque: FxHashSet<Outline>,
}

impl World {
    /// What a call of a closure of this type may reach. None if it is opaque.
    pub(super) fn candidates(&self, types: &Types, ty: TypeId) -> Vec<Origin> {
        let plain = |ty| types.as_sil_function(types.canonical(types.without_pattern(ty)));
        let Some(called) = plain(ty).filter(|_| !self.opaque.contains(&outline(types, ty))) else { return Vec::new() };
        let fits = |made: &SilFunctionType| {
            (&made.params, &made.results) == (&called.params, &called.results)
                && (made.error.is_none() || called.error.is_some())
        };
        self.origins.iter().filter(|it| plain(*it.1).is_some_and(fits)).map(|it| *it.0).collect()
    }

    pub(super) fn origins(&self) -> impl Iterator<Item = Origin> {
        self.origins.keys().copied()
    }

    fn observe(&mut self, types: &Types, body: &Body, inst: InstId) {
        let Some(ty) = body.results(inst).next().map(|result| body.ty(result).ty) else { return };
        match (body.op(inst), Origin::of(types, body, inst)) {
            (_, Some(origin)) => _ = self.origins.insert(origin, ty),
            (Op::PartialApply | Op::ThinToThickFunction, None) if is_stored(body, body.result(inst)) => {
                self.opaque.insert(outline(types, ty));
            }
            // The differentials and pullbacks are yet to be made.
            (Op::DifferentiableFunctionExtract, _) if !body.has_flag(inst, Flag::Original) => {
                self.opaque
                    .extend(types.as_sil_function(ty).and_then(|it| it.results.last()).map(|it| outline(types, it.ty)));
            }
            _ => {}
        }
    }
}

fn wraps(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        CopyValue
            | BeginBorrow
            | MoveValue
            | ConvertFunction
            | PartialApply
            | DifferentiableFunction
            | DifferentiableFunctionExtract
    )
}

/// The uses of a closure, and of what `is_followed` makes of it.
fn deep_uses(body: &Body, closure: ValueId, is_followed: impl Fn(Op) -> bool) -> impl Iterator<Item = Use> {
    let mut pending: Vec<_> = body.uses(closure).collect();
    std::iter::from_fn(move || {
        let operand = pending.pop()?;
        pending.extend(
            is_followed(body.op(operand.inst)).then(|| body.uses(body.result(operand.inst))).into_iter().flatten(),
        );
        Some(operand)
    })
}

/// Whether a closure goes anywhere but to calls and to parameters that do not escape.
pub(super) fn is_stored(body: &Body, closure: ValueId) -> bool {
    deep_uses(body, closure, wraps).any(|operand| match body.op(operand.inst) {
        Op::DestroyValue | Op::EndBorrow | Op::DebugValue | Op::ConvertEscapeToNoescape => false,
        op => !(wraps(op) || (op.is_call() && operand.index == 0)),
    })
}

/// Whether a closure becomes part of a `@differentiable` value.
pub(crate) fn is_bundled(body: &Body, closure: ValueId) -> bool {
    let mut uses = deep_uses(body, closure, |op| wraps(op) || op == Op::ConvertEscapeToNoescape);
    uses.any(|operand| matches!(body.op(operand.inst), Op::DifferentiableFunction | Op::LinearFunction))
}

/// For a call of a closure that may have been stored: the closure, or the `@differentiable` value that it is from.
pub(crate) fn stored_callee(types: &Types, body: &Body, inst: InstId) -> Option<ValueId> {
    if !matches!(body.op(inst), Op::Apply | Op::TryApply) {
        return None;
    }
    let mut callee = body.operand(inst, 0);
    let is_same = |&source: &InstId| {
        use Op::*;
        matches!(body.op(source), CopyValue | BeginBorrow | MoveValue | ConvertFunction | ConvertEscapeToNoescape)
            || (body.op(source) == DifferentiableFunctionExtract && body.has_flag(source, Flag::Original))
    };
    while let Some(source) = body.defining_inst(callee).filter(is_same) {
        callee = body.operand(source, 0);
    }
    let ty = types.as_sil_function(body.ty(callee).ty)?;
    (ty.representation.has_context() && !ty.is_noescape).then_some(callee)
}

/// What can reach a function through its parameters and through globals.
#[derive(Default)]
struct Outside {
    closures: FxHashSet<Outline>,
    has_key_path: bool,
    /// An existential may hold anything.
    is_unknown: bool,
}

impl Context<'_> {
    /// `None` if the function and its callees store no closure that can be told from one from outside.
    pub(crate) fn world_of(&self, root: FuncId) -> Option<World> {
        let types = self.types;
        let mut functions: Vec<_> = self.environment.optimizer.reachable(self.module, &[root]).into_iter().collect();
        let bodies = functions.iter().filter_map(|&function| self.module[function].body());
        let globals = bodies.flat_map(|body| body.all_insts().filter_map(|inst| body.global_imm(inst)));
        let params = types.as_sil_function(self.module[root].ty)?.params.iter().map(|param| param.ty);
        let outside = self.outside(params.chain(globals.map(|global| self.module[global].ty.ty)).collect());
        if outside.has_key_path {
            functions = self.module.function_ids();
        }
        let mut world = World { opaque: outside.closures, ..World::default() };
        for body in functions.iter().filter_map(|&it| self.module[it].body()).filter(|body| body.signature.is_empty()) {
            let unmarked = body.all_insts().filter(|&inst| !self.marks.is_marked(body, inst));
            unmarked.for_each(|inst| world.observe(types, body, inst));
        }
        (!outside.is_unknown && !world.origins.is_empty()).then_some(world)
    }

    fn outside(&self, mut pending: Vec<TypeId>) -> Outside {
        let (types, mut outside, mut seen) = (self.types, Outside::default(), FxHashSet::default());
        let is_key_path = |ty| types.as_known(ty, Known::AnyKeyPath).is_some();
        while let Some(ty) = pending.pop() {
            let ty = types.lower_opaque(types.canonical(ty));
            if !seen.insert(ty) {
                continue;
            }
            match types.kind(ty) {
                TypeKind::SilFunction(_) => {
                    pending.extend(outline(types, ty));
                    outside.closures.insert(outline(types, ty));
                }
                TypeKind::Existential(_) => outside.is_unknown |= !types.same(ty, types.any_error()),
                TypeKind::Box { .. } => pending.extend(types.box_field_type(ty, 0)),
                _ if types.nominal_kind(ty) != Some(DeclKind::Class) => {
                    pending
                        .extend(self.shapes.element_of(ty).map_or_else(|| self.shapes.part_types(ty), |it| vec![it]));
                }
                _ if types.class_chain(ty).any(is_key_path) => outside.has_key_path = true,
                _ => pending.extend(self.properties_of_instances(ty)),
            }
        }
        outside
    }

    /// The types of the stored properties of a class, and of those of its subclasses that the program makes.
    fn properties_of_instances(&self, class: TypeId) -> Vec<TypeId> {
        let types = self.types;
        let bodies = self.module.functions().filter_map(|(_, function)| function.body());
        let made = bodies.flat_map(|body| {
            body.all_insts().filter(|&inst| body.op(inst) == Op::AllocRef).map(|inst| body.ty(body.result(inst)).ty)
        });
        let instances =
            made.filter(|&ty| types.is_concrete(ty) && types.class_chain(ty).any(|it| types.same(it, class)));
        let classes = instances.chain([class]).flat_map(|ty| types.class_chain(ty));
        classes.flat_map(|ty| types.fields(ty).iter().map(move |&field| types.field_type(ty, field))).collect()
    }
}
