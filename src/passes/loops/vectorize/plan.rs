//! Decides whether a loop of one block can be vectorized, and whether that pays.

use super::dependence::{Access, Independence, end_of_additions, independence};
use crate::analysis::Step;
use crate::passes::edit::Editor;
use crate::passes::loops::copy;
use crate::passes::loops::counter::{Evolution, Stride};
use crate::passes::loops::region::Region;
use crate::sil::builtin::Builtin;
use crate::sil::{Effects, InstId, Op, Use, ValueId};
use crate::types::{BuiltinType, FloatKind, TypeId};

const SIZE_LIMIT: usize = 150;
/// A vector body of at most this many operations is emitted twice in each round.
const UNROLL_LIMIT: usize = 24;

/// What an argument of the header is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variable {
    Counter(i64),
    /// A sum that nothing else in the loop reads.
    Sum,
}

pub(super) struct Plan {
    pub(super) lanes: usize,
    /// How many vectors of iterations a round does.
    pub(super) unrolling: usize,
    /// The float type of every lane.
    pub(super) element: TypeId,
    pub(super) variables: Vec<Variable>,
    /// The main pass's loads, stores and arithmetic, in order. All else only computes addresses.
    pub(super) operations: Vec<InstId>,
    /// Whether lanes go down through memory, so that the lowest holds the latest iteration.
    pub(super) is_descending: bool,
    /// The accesses whose lanes lie side by side. The others go lane by lane.
    pub(super) contiguous: Vec<InstId>,
    /// Each value that is used after the loop, the variable that it is the next value of, and those uses.
    pub(super) results: Vec<(ValueId, usize, Vec<Use>)>,
    pub(super) independence: Independence,
}

impl Plan {
    pub(super) fn new(editor: &Editor<'_>, region: &Region, evolution: &Evolution<'_>) -> Option<Self> {
        let body = &*editor.body;
        let (mut operations, element) = operations(editor, region)?;
        let lanes = match editor.types.as_builtin(element)? {
            BuiltinType::Float(FloatKind::F64) => 2,
            BuiltinType::Float(FloatKind::F32) => 4,
            _ => return None,
        };
        let variables = body.args(region.header).iter().map(|&phi| variable(editor, region, evolution, phi));
        let variables = variables.collect::<Option<Vec<_>>>()?;

        let memory = operations.iter().filter(|&&it| body.op(it) != Op::Builtin);
        let accesses = memory.map(|&it| access(editor, region, evolution, it)).collect::<Option<Vec<_>>>()?;
        let count = |stride| accesses.iter().filter(|it| it.is_dense && it.stride == stride).count();
        let is_descending = count(-1) > count(1);
        let along = if is_descending { -1 } else { 1 };
        let contiguous: Vec<_> =
            accesses.iter().filter(|it| it.is_dense && it.stride == along).map(|it| it.inst).collect();
        let cost = operations.len() + (accesses.len() - contiguous.len()) * (2 * lanes - 2);
        (cost * 4 <= operations.len() * lanes * 3).then_some(())?;
        let independence = independence(editor, &operations, &accesses, lanes)?;
        operations.retain(|inst| !independence.early_passes.iter().any(|pass| pass.last() == Some(inst)));
        let unrolling = if cost <= UNROLL_LIMIT { 2 } else { 1 };
        let variable_of = |value| body.args(region.header).iter().position(|&phi| region.next(body, phi) == value);
        let results = copy::live_out(body, &region.blocks)
            .into_iter()
            .map(|(value, uses)| Some((value, variable_of(value)?, uses)));
        let results = results.collect::<Option<_>>()?;
        Some(Self {
            results,
            lanes,
            unrolling,
            element,
            variables,
            operations,
            is_descending,
            contiguous,
            independence,
        })
    }
}

/// The loop's loads, stores and arithmetic, if all are on one type and nothing else has an effect, and that type.
fn operations(editor: &Editor<'_>, region: &Region) -> Option<(Vec<InstId>, TypeId)> {
    let body = &*editor.body;
    let insts = body.insts(region.header).filter(|&inst| !body.op(inst).is_terminator());
    let (operations, others): (Vec<_>, Vec<_>) =
        insts.partition(|&inst| matches!(body.op(inst), Op::Load | Op::Store) || is_float_arithmetic(editor, inst));
    let first = *operations.first().filter(|_| operations.len() <= SIZE_LIMIT)?;
    let element = body.ty(editor.plain_access(first).map(|(_, value)| value).or(body.results(first).next())?).ty;
    let is_lane = |value: ValueId| {
        let is_made = body.defining_inst(value).is_none_or(|it| !region.holds(body, it) || operations.contains(&it));
        body.ty(value).is_address || (body.ty(value).ty == element && is_made)
    };
    let is_uniform = |&inst: &InstId| body.operands(inst).iter().copied().chain(body.results(inst)).all(is_lane);
    let is_plain = operations.iter().all(is_uniform) && others.iter().all(|&it| body.effects(it) == Effects::PURE);
    is_plain.then_some((operations, element))
}

fn is_float_arithmetic(editor: &Editor<'_>, inst: InstId) -> bool {
    use Builtin::{FAbs, FAdd, FDiv, FMul, FMulAdd, FNeg, FSub, Sqrt};
    matches!(editor.body.builtin(inst), Some(FAdd | FSub | FMul | FDiv | FNeg | FAbs | Sqrt | FMulAdd))
}

fn variable(editor: &Editor<'_>, region: &Region, evolution: &Evolution<'_>, phi: ValueId) -> Option<Variable> {
    let body = &*editor.body;
    if let Some(Stride::Constant(step)) = evolution.stride(editor, phi) {
        return Some(Variable::Counter(step));
    }
    let end = end_of_additions(body, phi, |user| region.holds(body, user)).filter(|_| editor.is_fast_math())?;
    (body.branch_target(end) == Some(phi)).then_some(Variable::Sum)
}

fn access(editor: &Editor<'_>, region: &Region, evolution: &Evolution<'_>, inst: InstId) -> Option<Access> {
    let (body, (address, _)) = (&*editor.body, editor.plain_access(inst)?);
    let element = body.look_through(address, &[Op::StructElementAddr, Op::TupleElementAddr]);
    let indexing =
        body.defined_by(element, Op::IndexAddr).filter(|&it| region.is_invariant(body, body.operand(it, 0)))?;
    let index = body.operand(indexing, 1);
    let Stride::Constant(stride) = evolution.stride(editor, index)? else { return None };
    let place = editor.aliases().place(body, address);
    // One scalar may still have padding or a tag beside it, but not within structs and tuples alone.
    let is_dense = editor.leaf_count(body.ty(element).ty) == 1;
    let is_simple = place.path.iter().filter(|step| matches!(step, Step::Index(_) | Step::Inside)).count() == 1;
    is_simple.then_some(Access { inst, place, index, stride, is_dense })
}
