//! Owned values and scopes: each is ended once on every path, and after its last use.
//!
//! A *lifetime* is an owned value, a borrow, an access or a running coroutine. One walk in reverse post-order carries
//! the set of open lifetimes, which must be the same on all edges into a block that can reach an exit.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::control::is_exit;
use super::qualifiers::describe;
use super::snapshot::ValueSet;
use super::{Checker, Flow};
use crate::base::OrderedMap;
use crate::sil::{BlockId, Body, Def, InstId, Op, Ownership, Use, ValueId};
use crate::types::{Coroutine, ResultConvention, SilFunctionType};

type Values = SmallVec<[ValueId; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Kind {
    /// Has no lifetime of its own, or one that cannot be told.
    #[default]
    Untracked,
    Owned,
    Borrow,
    Access,
    Coroutine,
}

struct Walk<'c, 'a> {
    checker: &'c mut Checker<'a>,
    body: &'a Body,
    reborrows: EntitySet<ValueId>,
    kinds: SecondaryMap<ValueId, Kind>,
    /// For a value without a lifetime of its own, those that must be open where it is used.
    enclosing: FxHashMap<ValueId, Values>,
    /// The borrows of each lifetime, which must end before it.
    nested: FxHashMap<ValueId, Values>,
    /// The latest `load_borrow` of each address.
    loaded: FxHashMap<ValueId, InstId>,
    last_end: FxHashMap<ValueId, InstId>,
    /// Each value that is left open, and where. One that is misused too is reported only for that.
    leaks: OrderedMap<ValueId, InstId>,
    misused: EntitySet<ValueId>,
    open: ValueSet,
}

impl Checker<'_> {
    pub(super) fn check_lifetimes(&mut self, flow: &Flow) {
        let body = self.body;
        let is_plain = |value| self.ownerships[value] == Ownership::None && !body.ty(value).is_address;
        let has_no_lifetime = |inst| {
            !matches!(body.op(inst), Op::BeginApply | Op::EndBorrow)
                && body.operands(inst).iter().all(|&it| is_plain(it))
                && body.results(inst).all(is_plain)
        };
        if body.blocks().all(|it| body.args(it).iter().all(|&arg| is_plain(arg)) && body.insts(it).all(has_no_lifetime))
        {
            return;
        }
        let walk = Walk {
            checker: self,
            body,
            reborrows: reborrows(body),
            kinds: body.value_table(),
            enclosing: FxHashMap::default(),
            nested: FxHashMap::default(),
            loaded: FxHashMap::default(),
            last_end: FxHashMap::default(),
            leaks: OrderedMap::default(),
            misused: EntitySet::new(),
            open: ValueSet::new(body),
        };
        walk.run(flow);
    }
}

/// Looks through `borrowed ... from`, which only annotates a block argument.
fn without_annotation(body: &Body, value: ValueId) -> ValueId {
    body.defined_by(value, Op::Borrowed).map_or(value, |inst| body.operand(inst, 0))
}

/// Each builtin has its own rule of ownership.
fn comes_from_builtin(body: &Body, value: ValueId) -> bool {
    let whole = body.defined_by(value, Op::TupleExtract).map_or(value, |inst| body.operand(inst, 0));
    body.defined_by(whole, Op::Builtin).is_some()
}

/// The block arguments that take over a borrow: those that an `end_borrow` ends, here or after more branches.
fn reborrows(body: &Body) -> EntitySet<ValueId> {
    let mut reborrows = EntitySet::new();
    let mut pending: Vec<_> =
        body.all_insts().filter(|&inst| body.op(inst) == Op::EndBorrow).map(|inst| body.operand(inst, 0)).collect();
    while let Some(value) = pending.pop() {
        let value = without_annotation(body, value);
        let inputs = body.phi_inputs(value);
        if !inputs.is_empty() && reborrows.insert(value) {
            pending.extend(inputs.iter().map(|input| body.operand(input.inst, input.index)));
        }
    }
    reborrows
}

fn has_unowned_results(function: &SilFunctionType) -> bool {
    function.results.iter().all(|result| result.convention == ResultConvention::Unowned)
}

impl Walk<'_, '_> {
    fn run(mut self, flow: &Flow) {
        let body = self.body;
        let mut at_entry = SecondaryMap::<BlockId, Option<ValueSet>>::new();
        let mut visited = EntitySet::new();
        for &block in flow.dominators.order() {
            visited.insert(block);
            // Only a block with several edges into it is compared with later ones.
            let is_merge = body.incoming(block).len() > 1;
            let open = if is_merge { at_entry[block].clone() } else { at_entry[block].take() };
            self.open = open.unwrap_or_else(|| ValueSet::new(body));
            body.args(block).iter().for_each(|&argument| self.define(argument));
            body.insts(block).for_each(|inst| self.visit(inst));
            let terminator = body.terminator(block);
            if is_exit(body.op(terminator)) {
                self.leaks
                    .extend(self.open.differences(&ValueSet::new(body)).into_iter().map(|value| (value, terminator)));
            }
            for successor in body.successors(block) {
                match &mut at_entry[successor] {
                    Some(other) => {
                        self.merge(other, terminator, flow.exiting.contains(successor), visited.contains(successor))
                    }
                    slot => *slot = Some(self.open.clone()),
                }
            }
        }
        self.report_leaks();
    }

    fn merge(&mut self, other: &mut ValueSet, terminator: InstId, can_exit: bool, is_back_edge: bool) {
        let differing = other.differences(&self.open);
        if differing.is_empty() {
            // The later table has more in common with those still to come.
            other.clone_from(&self.open);
        }
        for value in differing {
            let was_ended_here = other.set(value, false);
            match self.last_end.get(&value) {
                Some(&end) if is_back_edge && was_ended_here => {
                    self.misuse(value, end, "a value from outside the loop is ended on each turn")
                }
                _ if can_exit => _ = self.leaks.entry(value).or_insert(terminator),
                _ => {}
            }
        }
    }

    fn report_leaks(mut self) {
        self.leaks.sort_unstable_keys();
        for (value, place) in self.leaks.into_iter().filter(|&(value, _)| !self.misused.contains(value)) {
            let what = match self.kinds[value] {
                Kind::Borrow => "the borrow is not ended by an 'end_borrow'",
                Kind::Access => "the access is not ended by an 'end_access'",
                Kind::Coroutine => "the coroutine is not ended by an 'end_apply' or 'abort_apply'",
                Kind::Owned | Kind::Untracked => "an owned value leaks: it is not consumed",
            };
            self.checker.report_value(value, format!("{what} on every path"));
            self.checker.note(
                place,
                if is_exit(self.body.op(place)) {
                    "the function exits here"
                } else {
                    "paths that disagree meet after this"
                },
            );
        }
    }

    fn misuse(&mut self, value: ValueId, inst: InstId, message: &str) {
        if self.misused.insert(value) {
            self.checker.report(inst, message);
            if let Some(&end) = self.last_end.get(&value).filter(|&&end| end != inst) {
                self.checker.note(
                    end,
                    if self.kinds[value] == Kind::Owned { "it was consumed here" } else { "the scope ended here" },
                );
            }
        }
    }

    fn define(&mut self, value: ValueId) {
        let begins_coroutine = self.body.defined_by(value, Op::BeginApply).is_some();
        if self.checker.ownerships[value] == Ownership::None && !self.body.ty(value).is_address && !begins_coroutine {
            return;
        }
        let kind = self.classify(value);
        if kind != Kind::Untracked {
            self.kinds[value] = kind;
            self.open.set(value, true);
        }
        let sources = self.sources(value);
        let enclosing: Values = sources.iter().flat_map(|&source| self.lifetimes_of(source)).collect();
        if kind == Kind::Borrow {
            enclosing.iter().for_each(|&outer| self.nested.entry(outer).or_default().push(value));
        } else if kind == Kind::Untracked && !enclosing.is_empty() {
            let mut enclosing = enclosing;
            enclosing.sort_unstable();
            enclosing.dedup();
            self.enclosing.insert(value, enclosing);
        }
    }

    fn classify(&mut self, value: ValueId) -> Kind {
        let body = self.body;
        let definition = body.defining_inst(value);
        match definition.map(|inst| (inst, body.op(inst))) {
            Some((_, Op::BeginAccess)) => return Kind::Access,
            Some((inst, Op::BeginApply)) if self.token(inst) == Some(value) => return Kind::Coroutine,
            Some((_, Op::StoreBorrow)) if self.checker.is_strict() => return Kind::Borrow,
            Some((inst, Op::Apply)) if self.returns_unowned(inst) => return Kind::Untracked,
            _ if !body.has_ownership || body.ty(value).is_address => return Kind::Untracked,
            _ => {}
        }
        let op = definition.map(|inst| body.op(inst));
        let kind = match self.checker.ownerships[value] {
            Ownership::Owned => Kind::Owned,
            Ownership::Guaranteed
                if matches!(op, Some(Op::BeginBorrow | Op::LoadBorrow)) || self.reborrows.contains(value) =>
            {
                Kind::Borrow
            }
            _ => return Kind::Untracked,
        };
        let is_certain = self.surely_has_ownership(value);
        // Whether a builtin consumes its operand depends on the builtin.
        let has_unknown_use = kind == Kind::Owned && body.users(value).any(|user| body.op(user) == Op::Builtin);
        if is_certain && !has_unknown_use && op != Some(Op::Builtin) { kind } else { Kind::Untracked }
    }

    /// Where the type does not tell, the instructions around the value may.
    fn surely_has_ownership(&mut self, value: ValueId) -> bool {
        let body = self.body;
        let Some(inst) = body.defining_inst(value) else { return true };
        let is_shown = match body.op(inst) {
            Op::CopyValue | Op::BeginBorrow | Op::AllocRef => true,
            _ if !self.checker.is_strict() => false,
            Op::PartialApply | Op::ConvertEscapeToNoescape | Op::Load => true,
            Op::Apply => body.users(value).any(|user| body.op(user) == Op::DestroyValue),
            _ => false,
        };
        is_shown || self.checker.triviality(body.ty(value).ty).is_some()
    }

    fn returns_unowned(&self, call: InstId) -> bool {
        self.body.callee_type(self.checker.types, call).is_some_and(has_unowned_results)
    }

    fn token(&self, begin_apply: InstId) -> Option<ValueId> {
        let callee = self
            .body
            .callee_type(self.checker.types, begin_apply)
            .filter(|callee| callee.coroutine != Coroutine::None)?;
        self.body.results(begin_apply).nth(callee.yields.len())
    }

    /// The values that this one borrows from, or points into.
    fn sources(&self, value: ValueId) -> Values {
        let body = self.body;
        let is_guaranteed = || self.checker.ownerships[value] == Ownership::Guaranteed;
        let inst = match body.def(value) {
            Def::Result(inst) => inst,
            Def::Argument(block) => match *body.incoming(block) {
                [switch] if matches!(body.op(switch), Op::SwitchEnum | Op::CheckedCastBr) => switch,
                _ => return Values::new(),
            },
            Def::Undef => return Values::new(),
        };
        match body.op(inst) {
            Op::BeginApply if is_guaranteed() => self.token(inst).filter(|&token| token != value).into_iter().collect(),
            Op::LoadBorrow | Op::BeginApply => Values::new(),
            Op::StoreBorrow => body.operands(inst)[..1].into(),
            Op::ProjectBox if self.kinds[body.operand(inst, 0)] == Kind::Borrow && self.checker.is_strict() => {
                body.operands(inst).into()
            }
            Op::RefElementAddr | Op::RefTailAddr | Op::StructElementAddr | Op::TupleElementAddr
                if body.has_ownership =>
            {
                body.operands(inst).iter().copied().filter(|&base| self.kinds[base] != Kind::Access).collect()
            }
            Op::Borrowed | Op::MarkDependence if is_guaranteed() => body.operands(inst)[..1].into(),
            _ if is_guaranteed() && self.checker.types.properties(body.ty(value).ty, body.signature).is_uncertain => {
                Values::new()
            }
            _ if is_guaranteed() => body.operands(inst).into(),
            _ => Values::new(),
        }
    }

    fn lifetimes_of(&self, value: ValueId) -> Values {
        match self.kinds[value] {
            Kind::Untracked => self.enclosing.get(&value).cloned().unwrap_or_default(),
            _ => smallvec::smallvec![value],
        }
    }

    fn visit(&mut self, inst: InstId) {
        let body = self.body;
        let mut ended = SmallVec::<[ValueId; 4]>::new();
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            if self.is_inert(operand) && body.op(inst) != Op::EndBorrow {
                continue;
            }
            // Swift lets an address outlive its access.
            let is_free = self.kinds[operand] == Kind::Access && body.op(inst) != Op::EndAccess;
            let is_tracked = self.kinds[operand] != Kind::Untracked || !self.enclosing.is_empty();
            if is_tracked
                && !is_free
                && !matches!(body.op(inst), Op::DebugValue | Op::DeallocStackRef | Op::DeallocStack)
            {
                self.require_open(inst, operand);
            }
            if !self.loaded.is_empty() {
                self.check_write(Use { inst, index });
            }
            if self.ends(Use { inst, index }) {
                ended.push(without_annotation(body, operand));
            }
        }
        for &value in &ended {
            if self.kinds[value] != Kind::Untracked && !self.open.set(value, false) {
                self.misuse(value, inst, "the instruction consumes one value twice");
            }
            self.last_end.insert(value, inst);
        }
        for value in ended {
            let still_open =
                self.nested.get(&value).and_then(|nested| nested.iter().find(|&&inner| self.open.contains(inner)));
            if let Some(borrow) =
                still_open.and_then(|&inner| body.defining_inst(inner)).filter(|_| body.op(inst) != Op::Br)
            {
                self.checker.report(inst, "the value's lifetime ends while it is borrowed");
                self.checker.note(borrow, "the borrow begins here");
            }
        }
        if body.op(inst) == Op::LoadBorrow {
            self.loaded.insert(body.operand(inst, 0), inst);
        }
        body.results(inst).for_each(|result| self.define(result));
    }

    /// Most values are trivial, and depend on no lifetime.
    fn is_inert(&self, value: ValueId) -> bool {
        self.checker.ownerships[value] == Ownership::None
            && self.kinds[value] == Kind::Untracked
            && !self.body.ty(value).is_address
    }

    fn check_write(&mut self, operand: Use) {
        if let Some(&borrow) = self.loaded.get(&self.body.operand(operand.inst, operand.index))
            && self.open.contains(self.body.result(borrow))
            && self.checker.changes_memory(operand)
            && self.checker.is_strict()
        {
            self.checker.report(operand.inst, "the memory is changed while its value is borrowed");
            self.checker.note(borrow, "the borrow begins here");
        }
    }

    fn require_open(&mut self, inst: InstId, operand: ValueId) {
        for lifetime in self.lifetimes_of(operand) {
            if !self.open.contains(lifetime) {
                let complaint = match self.kinds[lifetime] {
                    Kind::Owned => "an owned value is used after it is consumed",
                    Kind::Access => "the access has already ended",
                    Kind::Coroutine => "the coroutine has already ended",
                    Kind::Borrow | Kind::Untracked => "a value is used outside its borrow scope",
                };
                self.misuse(lifetime, inst, complaint);
            }
        }
    }

    /// Whether the use ends its value's lifetime.
    fn ends(&mut self, operand: Use) -> bool {
        let (body, types) = (self.body, self.checker.types);
        let (op, value) = (body.op(operand.inst), body.operand(operand.inst, operand.index));
        match op {
            Op::EndAccess | Op::EndApply | Op::AbortApply => return true,
            Op::EndBorrow if self.kinds[value] == Kind::Borrow => return true,
            _ if !body.has_ownership || body.ty(value).is_address => return false,
            Op::EndBorrow => {
                self.check_end_borrow(operand.inst, value);
                return self.kinds[without_annotation(body, value)] == Kind::Borrow;
            }
            Op::Br if body.branch_target(operand).is_some_and(|target| self.reborrows.contains(target)) => {
                return self.kinds[without_annotation(body, value)] == Kind::Borrow;
            }
            _ => {}
        }
        let consumes = match op {
            Op::Yield => {
                self.checker.ty.yields.get(operand.index).is_some_and(|yielded| yielded.convention.is_consumed())
            }
            // An unowned result may be any value, and an owned one is given up.
            Op::Return if has_unowned_results(self.checker.ty) => {
                return self.kinds[value] == Kind::Owned && !self.checker.is_strict();
            }
            _ if op.is_call() && operand.index > 0 && self.checker.module.opaque_values => {
                let param =
                    body.callee_type(types, operand.inst).and_then(|callee| callee.params.get(operand.index - 1));
                param.is_some_and(|param| param.convention.is_consumed())
            }
            _ => body.consumes_given(types, operand, |value| self.checker.ownerships[value]),
        };
        self.check_ownership(operand, consumes);
        consumes
    }

    fn check_end_borrow(&mut self, inst: InstId, value: ValueId) {
        let body = self.body;
        let is_projection = body.defining_inst(value).is_some_and(|inst| {
            matches!(body.op(inst), Op::StructExtract | Op::TupleExtract | Op::UncheckedEnumData | Op::Upcast)
                && self.checker.ownerships[value] == Ownership::Guaranteed
        });
        let is_parameter = body.def(value) == Def::Argument(body.entry());
        if self.kinds[value] == Kind::Owned || is_parameter || (is_projection && self.checker.is_strict()) {
            self.checker.report(inst, "the operand of 'end_borrow' does not begin a borrow scope");
        }
    }

    /// Reports a value whose ownership does not suit its use.
    fn check_ownership(&mut self, operand: Use, consumes: bool) {
        let (body, op) = (self.body, self.body.op(operand.inst));
        let value = body.operand(operand.inst, operand.index);
        let needs_guaranteed = matches!(
            op,
            Op::StructExtract | Op::TupleExtract | Op::RefElementAddr | Op::RefTailAddr | Op::Br | Op::CondBr
        );
        let ownership = self.checker.ownerships[value];
        let is_wrong = if consumes {
            matches!(ownership, Ownership::Guaranteed | Ownership::Unowned)
        } else {
            needs_guaranteed && ownership == Ownership::Owned
        };
        if is_wrong && !comes_from_builtin(body, value) && self.surely_has_ownership(value) {
            let wanted = if consumes { "consumes it" } else { "needs a guaranteed value" };
            self.misused.insert(value);
            self.checker.report(
                operand.inst,
                format!("operand {} is {}, but '{}' {wanted}", operand.index, describe(ownership), op.name()),
            );
        }
    }
}
