//! Loops. One over an array or a range of `Int` counts directly, without an iterator.

use super::cleanups::Exit;
use super::emitter::Emitter;
use super::values::Value;
use crate::sema::tree::{Block, Condition, Expr, ForIn, TargetId};
use crate::sil::ValueId;
use crate::sil::builtin::Builtin;
use crate::types::{Known, TypeId};

/// The integers that a loop goes through, as `Builtin.Int64`.
#[derive(Clone, Copy)]
struct Bounds {
    first: ValueId,
    limit: ValueId,
    includes_limit: bool,
}

impl<'t> Emitter<'_, 't> {
    /// Emits a loop's body, which `continue` leaves.
    fn continuable(&mut self, target: TargetId, emit: impl FnOnce(&mut Self, Exit)) {
        let latch = self.exit();
        self.exits.continues.insert(target, latch);
        self.scope(|this| emit(this, latch));
        self.fall_into(latch);
    }

    /// Repeats what `emit` gives until it takes the exit.
    fn forever(&mut self, target: TargetId, emit: impl FnOnce(&mut Self, Exit)) {
        self.breakable(target, |this, end| {
            let header = this.exit();
            this.fall_into(header);
            emit(this, end);
            this.jump(header, &[]);
        });
    }

    pub(super) fn while_loop(&mut self, target: TargetId, conditions: &'t [Condition], body: &'t Block) {
        self.forever(target, |this, end| {
            this.continuable(target, |this, _| {
                this.conditions(conditions, end);
                this.block(body);
            });
        });
    }

    pub(super) fn repeat_loop(&mut self, target: TargetId, body: &'t Block, condition: &'t Expr) {
        self.forever(target, |this, end| {
            this.continuable(target, |this, _| this.block(body));
            this.require_true(condition, end);
        });
    }

    pub(super) fn for_in(&mut self, each: &'t ForIn) {
        let sequence = self.full_expr(&each.sequence);
        let (ty, int) = (self.type_of(sequence), self.types.known_type(Known::Int, &[]));
        let library_type = self.types.as_nominal(ty).filter(|&(decl, _)| self.silgen.sema.is_library(decl));
        match library_type.map(|(decl, args)| (decl, self.types.decl(decl).name.as_str(), args)) {
            Some((_, name @ ("Range" | "ClosedRange"), &[bound])) if bound == int => {
                let [first, limit] = [0, 1].map(|index| {
                    let bound = self.b.element(sequence.id, index);
                    self.b.element(bound, 0)
                });
                let bounds = Bounds { first, limit, includes_limit: name == "ClosedRange" };
                self.counted_loop(each, bounds, int, |_, index| index);
            }
            Some((array, "Array", generics @ &[element])) => {
                let sequence = Value::borrowed(sequence.id);
                let count = self.call_member((array, generics), "_getCount()", &[sequence], int, None);
                let (first, limit) = (self.b.integer(TypeId::INT64, 0), self.b.element(count.id, 0));
                self.counted_loop(each, Bounds { first, limit, includes_limit: false }, element, |this, index| {
                    let ty = this.lower(element);
                    this.scoped(ty, None, |this, into| {
                        this.call_member((array, generics), "_getElement(_:)", &[index, sequence], ty, into)
                    })
                });
            }
            _ => self.iterator_loop(each, sequence),
        }
    }

    fn iterator_loop(&mut self, each: &'t ForIn, sequence: Value) {
        self.bind(each.sequence_local, sequence);
        self.bind_to_expr(each.iterator, &each.make_iterator);
        self.forever(each.target, |this, end| {
            this.continuable(each.target, |this, latch| {
                let next = this.full_expr(&each.next);
                let element = this.unwrap(next, Some(end));
                this.iteration(each, element, latch);
            });
        });
    }

    /// `element` turns an `Int` into the element of that turn, whose formal type is `ty`.
    fn counted_loop(
        &mut self,
        each: &'t ForIn,
        bounds: Bounds,
        ty: TypeId,
        element: impl FnOnce(&mut Self, Value) -> Value,
    ) {
        self.breakable(each.target, |this, end| {
            let header = this.exit();
            let counter = this.b.owned_arg(header.block, TypeId::INT64);
            this.b.br(header.block, &[bounds.first]);
            this.enter(header.block);
            let require_more = |this: &mut Self| {
                let is_before = this.b.compare(Builtin::CmpSlt, counter, bounds.limit);
                this.require(is_before, true, end);
            };
            if !bounds.includes_limit {
                require_more(this);
            }
            this.continuable(each.target, |this, latch| {
                let index = this.b.aggregate(this.types.known_type(Known::Int, &[]), &[counter]);
                let value = element(this, Value::borrowed(index));
                let value = this.convert(value, ty, this.formal(each.pattern.ty), None);
                this.iteration(each, value, latch);
            });
            if bounds.includes_limit {
                require_more(this);
            }
            let one = this.b.integer(TypeId::INT64, 1);
            let next = this.b.arithmetic(Builtin::Add, &[counter, one]);
            this.jump(header, &[next]);
        });
    }

    fn iteration(&mut self, each: &'t ForIn, element: Value, latch: Exit) {
        self.match_pattern(&each.pattern, element, Some(latch));
        each.filter.iter().for_each(|filter| self.require_true(filter, latch));
        self.block(&each.body);
    }
}
