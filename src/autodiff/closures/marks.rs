//! Turns stored closures into boxes and direct calls, which differentiation knows.
//!
//! A *marked* closure keeps its captures in one box, so they get shadow cells as any box does, and a global remembers
//! its code. A call tests the closure's code against each candidate's, and takes the box out of its context. That
//! relies on code generation: a closure is its code and then its context, which is laid out as a box of its captures.
//!
//! ```sil
//! %2 = partial_apply %f(%1)    // becomes: partial_apply @f_boxed(box of %1)
//! apply %3(%0)                 // becomes: if %3 is @f_boxed { apply %f(%0, load from its box) } else ...
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::forwarded;
use super::stored::{World, is_stored, stored_callee};
use crate::autodiff::context::Context;
use crate::autodiff::emit::{Emitter, Operand};
use crate::autodiff::flow::Location;
use crate::base::{OrderedMap, Span};
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Flag, FuncId, GlobalId, InstId, Op, Position, ValueId};
use crate::types::{SilFunctionType, SilParam, SilType, SubsId, TypeId, Types};

const UNKNOWN_CLOSURE: &str = "this stored closure has no derivative";

/// How a closure is made: from a function, by giving it its last arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    function: FuncId,
    captures: usize,
}

impl Origin {
    /// For an instruction that makes a stored closure whose captures could be kept in a box.
    pub(super) fn of(types: &Types, body: &Body, inst: InstId) -> Option<Self> {
        if !matches!(body.op(inst), Op::PartialApply | Op::ThinToThickFunction) || body.has_flag(inst, Flag::OnStack) {
            return None;
        }
        let origin =
            Self { function: body.referenced_function(body.operand(inst, 0))?, captures: body.call_args(inst).len() };
        let ty = types.as_sil_function(body.ty(body.operand(inst, 0)).ty).filter(|it| it.signature.is_empty())?;
        let can_be_boxed = origin.captured(ty).iter().all(|param| !param.convention.is_inout());
        (can_be_boxed && is_stored(body, body.result(inst))).then_some(origin)
    }

    fn captured(self, ty: &SilFunctionType) -> &[SilParam] {
        &ty.params[ty.params.len() - self.captures..]
    }
}

#[derive(Clone, Copy)]
struct Mark {
    /// The function that takes the box in place of the captures.
    boxed: FuncId,
    /// The tuple in the box.
    contents: TypeId,
    code: GlobalId,
}

#[derive(Default)]
pub(crate) struct Marks {
    /// A closure without captures needs no mark, for its code is its function's.
    by_origin: OrderedMap<Origin, Mark>,
    boxed: FxHashSet<FuncId>,
    dispatchers: FxHashMap<(TypeId, Vec<Origin>), FuncId>,
}

impl Marks {
    pub(crate) fn is_marked(&self, body: &Body, inst: InstId) -> bool {
        body.op(inst) == Op::PartialApply && body.direct_callee(inst).is_some_and(|it| self.boxed.contains(&it))
    }

    /// Where the marked closures over a function keep their captures.
    pub(crate) fn boxes_of(&self, function: FuncId) -> impl Iterator<Item = Location> {
        self.by_origin.iter().filter(move |it| it.0.function == function).map(|it| Location::Box(it.1.contents))
    }
}

impl Context<'_> {
    /// Returns whether any mark is new.
    pub(crate) fn add_marks(&mut self, world: &World) -> bool {
        let is_new = |origin: &Origin| origin.captures > 0 && !self.marks.by_origin.contains_key(origin);
        let new: Vec<_> = world.origins().filter(is_new).collect();
        new.iter().filter_map(|&origin| self.add_mark(origin)).count() > 0
    }

    fn add_mark(&mut self, origin: Origin) -> Option<()> {
        let (types, function) = (self.types, &self.module[origin.function]);
        let (original, name, span) = (types.as_sil_function(function.ty)?, function.name, function.span);
        let contents = types.canonical(types.tuple(origin.captured(original).iter().map(|param| param.ty)));
        let mut ty = SilFunctionType {
            error: original.error,
            ..SilFunctionType::thin(original.params.clone(), original.results.clone())
        };
        ty.params.truncate(ty.params.len() - origin.captures);
        ty.params.push(types.guaranteed_param(types.box_of(contents), ty.signature));
        let boxed = self.declare(&format!("{name}_boxed"), ty.clone(), span);
        self.define(boxed, |emitter, args| {
            let mut operands = forwarded(&args[ty.indirect_results().count()..], &ty.params);
            operands.pop();
            let captures = emitter.b.project_box(args[args.len() - 1]);
            operands.extend((0..origin.captures).map(|index| Operand::Borrowed(emitter.b.element(captures, index))));
            let (callee, subs) = emitter.reference(origin.function);
            let results = emitter.invoke_or_throw(callee, subs, &operands, &[]);
            emitter.finish(&ty, results);
        });
        let code = self.add_counter("adc_closure_code", span);
        self.marks.boxed.insert(boxed);
        self.marks.by_origin.insert(origin, Mark { boxed, contents, code });
        Some(())
    }

    /// Marks the closures that a body makes, and with a world, dispatches its calls of stored closures.
    pub(crate) fn open_closures(&mut self, body: &mut Body, world: Option<&World>) {
        let types = self.types;
        let mark = |inst| Some((inst, *self.marks.by_origin.get(&Origin::of(types, body, inst)?)?));
        let made: Vec<_> = body.all_insts().filter_map(mark).collect();
        let calls: Vec<_> =
            body.all_insts().filter(|&inst| world.is_some() && stored_callee(types, body, inst).is_some()).collect();
        if made.is_empty() && calls.is_empty() {
            return;
        }
        self.extend(body, |emitter| {
            made.into_iter().for_each(|(inst, mark)| emitter.mark(inst, mark));
            calls.into_iter().zip(world.into_iter().cycle()).for_each(|(call, world)| emitter.dispatch(call, world));
        });
    }

    /// Marks the closures in all functions, for a derivative also gets those of callees that are not differentiated.
    pub(crate) fn mark_all_closures(&mut self) {
        for function in
            self.module.function_ids().into_iter().filter(|_| !self.marks.boxed.is_empty()).collect::<Vec<_>>()
        {
            let Some(mut body) = self.module[function].take_body() else { continue };
            self.open_closures(&mut body, None);
            self.module[function].set_body(body);
        }
    }

    /// Takes the arguments for a closure of type `closure`, and then the closure.
    fn dispatcher(&mut self, closure: TypeId, candidates: Vec<Origin>, span: Span) -> Option<FuncId> {
        let (types, key) = (self.types, (closure, candidates));
        if let Some(&known) = self.marks.dispatchers.get(&key) {
            return Some(known);
        }
        let called = types.as_sil_function(types.without_pattern(closure))?;
        let mut ty = SilFunctionType {
            error: called.error,
            ..SilFunctionType::thin(called.params.clone(), called.results.clone())
        };
        ty.params.push(types.guaranteed_param(closure, ty.signature));
        let dispatcher = self.declare("adc_call_stored", ty.clone(), span);
        self.define(dispatcher, |emitter, args| emitter.emit_dispatcher(&ty, args, &key.1));
        self.marks.dispatchers.insert(key, dispatcher);
        Some(dispatcher)
    }
}

impl Emitter<'_, '_> {
    fn code_of(&mut self, function: ValueId) -> ValueId {
        self.b.convert(Op::UncheckedTrivialBitCast, function, SilType::object(TypeId::INT64))
    }

    fn mark(&mut self, made: InstId, mark: Mark) {
        (self.b.position, self.b.span) = (Position::Before(made), self.b.body.span(made));
        let boxed = self.b.alloc_box(mark.contents);
        let borrow = self.b.begin_borrow(boxed);
        let contents = self.b.project_box(borrow);
        for (index, capture) in self.b.body.call_args(made).to_vec().into_iter().enumerate() {
            let address = self.b.element(contents, index);
            self.put(capture, address);
        }
        self.b.end_borrow(borrow);
        let (function, _) = self.reference(mark.boxed);
        self.b.body.set_operands(made, &[function, boxed]);
        self.b.position = self.b.body.after(made);
        let (code, global) =
            (self.code_of(self.b.body.result(made)), self.b.global_addr(self.context.module, mark.code));
        self.put(code, global);
    }

    fn dispatch(&mut self, call: InstId, world: &World) {
        (self.b.position, self.b.span) = (Position::Before(call), self.b.body.span(call));
        let ty = self.b.type_of(self.b.body.operand(call, 0));
        let candidates = Some(world.candidates(self.b.types, ty)).filter(|it| !it.is_empty());
        let Some(dispatcher) = candidates.and_then(|it| self.context.dispatcher(ty, it, self.b.span)) else { return };
        let mut operands = self.b.body.operands(call).to_vec();
        let closure = std::mem::replace(&mut operands[0], self.reference(dispatcher).0);
        operands.push(closure);
        self.b.body.set_operands(call, &operands);
    }

    fn emit_dispatcher(&mut self, ty: &SilFunctionType, args: &[ValueId], candidates: &[Origin]) {
        let (outs, params) = args.split_at(ty.indirect_results().count());
        let (mut closure, done) = (args[args.len() - 1], self.b.new_block());
        if self.b.types.as_sil_function(self.b.type_of(closure)).is_some_and(|it| it.is_differentiable()) {
            closure = self.b.differentiable_function_extract(Flag::Original, closure);
        }
        let code = self.code_of(closure);
        for origin in candidates {
            let mark = self.context.marks.by_origin.get(origin).copied();
            let expected = match mark {
                Some(mark) => {
                    let global = self.b.global_addr(self.context.module, mark.code);
                    self.copy(global)
                }
                None => {
                    let (function, _) = self.reference(origin.function);
                    self.code_of(function)
                }
            };
            let (other, same) = (self.b.new_block(), self.b.new_block());
            let is_same = self.b.compare(Builtin::CmpEq, code, expected);
            self.b.cond_br(is_same, same, other);
            self.b.move_to_end(same);
            let mut operands = forwarded(&params[..params.len() - 1], &ty.params);
            operands.extend(mark.map(|mark| Operand::Owned(self.box_in(closure, mark))));
            let (callee, _) = self.reference(mark.map_or(origin.function, |mark| mark.boxed));
            let results = self.invoke_or_throw(callee, SubsId::EMPTY, &operands, &[]);
            let direct = self.deliver(ty, outs, results);
            self.b.br(done, &direct);
            self.b.move_to_end(other);
        }
        self.trap(UNKNOWN_CLOSURE);
        self.b.move_to_end(done);
        let results: Vec<_> = ty.direct_results().map(|result| self.b.owned_arg(done, result.ty)).collect();
        self.b.return_(&results);
        self.merge_throws();
    }

    /// An owned copy of a marked closure's box.
    fn box_in(&mut self, closure: ValueId, mark: Mark) -> ValueId {
        let types = self.b.types;
        let pair = types.tuple([TypeId::INT64, types.box_of(types.box_of(mark.contents))]);
        let pair = self.b.convert(Op::UncheckedValueCast, closure, SilType::object(pair));
        let context = self.b.element(pair, 1);
        let address = self.b.project_box(context);
        self.copy(address)
    }
}
