//! The types of a function's halves.
//!
//! A primal half has the original's parameters and then each tape `inout`; it has the original's results and then a
//! residual. A linear half takes that residual, the arguments that it is given again, its tangents, each tape with a
//! cursor, and the shadow cells. A fused half takes the tangents and the shadow cells after the original's parameters,
//! and its residual is the floats that a linear half would return.

use rustc_hash::FxHashMap;

use super::variant::Variant;
use super::{Keeping, Mode};
use crate::autodiff::FAST_MATH;
use crate::autodiff::context::Context;
use crate::autodiff::edges::sides::opposite;
use crate::autodiff::flow::{Location, Port};
use crate::autodiff::shape::Leaf;
use crate::base::{OrderedSet, Symbol};
use crate::sil::{FuncId, Ownership, ValueId};
use crate::types::{DerivativeKind, ParamConvention, SignatureId, SilFunctionType, SilParam, TypeId};

/// What callers need to know of a pair of halves.
#[derive(Clone)]
pub(crate) struct Interface {
    mode: Mode,
    pub(crate) residual: TypeId,
    /// The arguments that the linear half takes again.
    pub(crate) given: Vec<usize>,
    pub(crate) crossings: Vec<Crossing>,
    /// The types of the records on its tapes, and on those of its callees.
    pub(crate) tapes: OrderedSet<TypeId>,
    /// The linear half is told whether the primal half threw.
    pub(crate) takes_outcome: bool,
    /// It is recursive or it throws, so it saves all on tapes.
    pub(crate) has_no_residual: bool,
    pub(crate) primal: Option<FuncId>,
    pub(crate) linear: Option<FuncId>,
}

/// An active leaf of an argument or of the direct results.
#[derive(Clone, Copy)]
pub(crate) struct Crossing {
    pub(crate) port: Port,
    pub(crate) index: usize,
    pub(crate) leaf: Leaf,
    /// Its tangent is passed by address.
    pub(crate) is_indirect: bool,
}

impl Crossing {
    /// Whether a tangent goes into the linear half here.
    pub(crate) fn enters(self, kind: DerivativeKind) -> bool {
        if kind == DerivativeKind::Vjp { self.port.is_output } else { self.port.is_input }
    }

    pub(crate) fn exits(self, kind: DerivativeKind) -> bool {
        self.enters(opposite(kind))
    }
}

/// The arguments of a linear half, by what they are.
pub(crate) struct LinearArgs {
    /// The residual, and then the arguments that are given again.
    pub(crate) saved: Vec<ValueId>,
    pub(crate) threw: Option<ValueId>,
    /// For each crossing: an address, a float that comes in, or nothing.
    pub(crate) crossings: Vec<Option<ValueId>>,
    /// For each type of record, the tape and the address of its cursor.
    pub(crate) tapes: FxHashMap<TypeId, [ValueId; 2]>,
    pub(crate) heap: FxHashMap<Location, [ValueId; 2]>,
}

fn inout(ty: TypeId) -> SilParam {
    SilParam::new(ty, ParamConvention::Inout)
}

impl Interface {
    pub(super) fn new(context: &Context<'_>, variant: &Variant, keeping: &Keeping, mode: Mode) -> Self {
        let (types, body, active) = (context.types, &variant.body, &variant.active);
        let throws =
            types.as_sil_function(context.module[active.flow.function].ty).is_some_and(|it| it.error.is_some());
        let can_be_given = |&index: &usize| {
            let arg = body.args(body.entry())[index];
            let is_borrowed = body.arg_ownership(arg) == Ownership::Guaranteed || body.is_trivial(types, body.ty(arg));
            mode == Mode::Reverse && is_borrowed && !body.ty(arg).is_address
        };
        let crossing = |&port: &Port| {
            let index = port.leaf.filter(|_| active.is_port_active(&port))?;
            let leaf = context.shapes.of(variant.place_of(port.argument)?.ty, body.signature).leaves[index];
            // A fused half that throws has no results to give its floats in.
            Some(Crossing { port, index, leaf, is_indirect: !leaf.is_float() || (throws && mode == Mode::Fused) })
        };
        let mut interface = Self {
            mode,
            residual: TypeId::VOID,
            given: keeping.stable.iter().filter(can_be_given).collect(),
            crossings: active.flow.graph.ports.iter().filter_map(crossing).collect(),
            tapes: OrderedSet::default(),
            takes_outcome: throws && mode == Mode::Reverse,
            has_no_residual: throws,
            primal: None,
            linear: None,
        };
        if mode == Mode::Fused {
            interface.residual = types.tuple_or_single(&interface.returned_floats());
        }
        interface
    }

    /// The types of the tangents that come out as results.
    pub(crate) fn returned_floats(&self) -> Vec<TypeId> {
        let returned = self.crossings.iter().filter(|it| !it.is_indirect && it.exits(self.mode.kind()));
        returned.filter_map(|it| if let Leaf::Float(ty) = it.leaf { Some(ty) } else { None }).collect()
    }

    /// Those for the crossings, the tapes and the heap.
    fn tangent_params(&self, context: &Context<'_>, heap: &[Location], signature: SignatureId) -> Vec<SilParam> {
        let borrowed = |ty| context.types.guaranteed_param(ty, signature);
        let crossings = self.crossings.iter().filter_map(|crossing| {
            let ty = context.shapes.leaf_type(crossing.leaf, signature);
            if crossing.is_indirect { Some(inout(ty)) } else { crossing.enters(self.mode.kind()).then(|| borrowed(ty)) }
        });
        let tapes = self.tapes.iter().flat_map(|&record| [borrowed(context.types.array(record)), inout(TypeId::INT64)]);
        let shadows = heap.iter().flat_map(|&location| context.shadow_types(location, signature).map(inout));
        crossings.chain(tapes).chain(shadows).collect()
    }

    /// The parameters that a primal half has after the original's.
    pub(super) fn added_params(
        &self,
        context: &Context<'_>,
        heap: &[Location],
        signature: SignatureId,
    ) -> Vec<SilParam> {
        match self.mode {
            Mode::Fused => self.tangent_params(context, heap, signature),
            _ => self.tapes.iter().map(|&record| inout(context.types.array(record))).collect(),
        }
    }

    fn linear_type(&self, context: &Context<'_>, variant: &Variant, heap: &[Location]) -> SilFunctionType {
        let (types, body) = (context.types, &variant.body);
        let given = self.given.iter().map(|&index| body.ty(body.args(body.entry())[index]).ty);
        let saved = std::iter::once(self.residual).chain(given).chain(self.takes_outcome.then_some(TypeId::INT1));
        let saved = saved.map(|ty| types.guaranteed_param(ty, body.signature));
        let params = saved.chain(self.tangent_params(context, heap, body.signature)).collect();
        let results = self.returned_floats().into_iter().map(|ty| types.owned_result(ty, body.signature)).collect();
        SilFunctionType { signature: body.signature, ..SilFunctionType::thin(params, results) }
    }

    pub(super) fn declare(&mut self, context: &mut Context<'_>, variant: &Variant, heap: &[Location]) {
        let (original, signature) = (&context.module[variant.active.flow.function], variant.body.signature);
        let (name, span) = (original.name.as_str().replace("_prepared", "").replace("_entry", ""), original.span);
        let is_fast_math = original.has_semantics(FAST_MATH);
        let Some(mut primal) = context.types.as_sil_function(original.ty).cloned() else { return };
        primal.params.extend(self.added_params(context, heap, signature));
        primal.results.push(context.types.owned_result(self.residual, signature));
        let linear = self.linear_type(context, variant, heap);
        let (first, second) = match self.mode {
            Mode::Reverse => ("primal", Some("reverse")),
            Mode::Replayed => ("primal", Some("tangent")),
            Mode::Fused => ("fused", None),
        };
        self.primal = Some(context.declare(&format!("{name}_{first}"), primal, span));
        self.linear = second.map(|suffix| context.declare(&format!("{name}_{suffix}"), linear, span));
        for half in self.primal.filter(|_| is_fast_math).into_iter().chain(self.linear) {
            context.module[half].semantics.push(Symbol::new(FAST_MATH));
        }
    }

    /// Sorts the arguments of a linear half, or those that a fused half has after the original's.
    pub(super) fn linear_args(&self, heap: &[Location], args: &[ValueId]) -> LinearArgs {
        let (saved, rest) = args.split_at(if self.mode == Mode::Fused { 0 } else { 1 + self.given.len() });
        let mut rest = rest.iter().copied();
        let mut next = || rest.next().expect("a half has the parameters that it was declared with");
        let is_passed = |crossing: &Crossing| crossing.is_indirect || crossing.enters(self.mode.kind());
        LinearArgs {
            saved: saved.to_vec(),
            threw: self.takes_outcome.then(&mut next),
            crossings: self.crossings.iter().map(|it| is_passed(it).then(&mut next)).collect(),
            tapes: self.tapes.iter().map(|&record| (record, [next(), next()])).collect(),
            heap: heap.iter().map(|&location| (location, [next(), next()])).collect(),
        }
    }
}
