//! Expressions: the dispatch on their kinds, and those that branch.

use super::apply::Argument;
use super::emitter::Emitter;
use super::places::Intent;
use super::values::Value;
use crate::base::Span;
use crate::sema::tree::{Expr, ExprKind, Stmt, StmtKind};
use crate::sil::ValueId;
use crate::types::{Contents, Known, TypeId, TypeKind};

/// Whether it is `self.init` or `super.init`, whose error under `try?` fails the initializer.
fn is_delegation(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert(operand) => is_delegation(operand),
        kind => matches!(kind, ExprKind::Delegate { .. }),
    }
}

impl<'t> Emitter<'_, 't> {
    /// The value is good for the current scope, in which its temporaries may live on.
    pub(super) fn expr(&mut self, expr: &'t Expr) -> Value {
        self.expr_to(expr, None)
    }

    /// The same with the temporaries gone.
    pub(super) fn full_expr(&mut self, expr: &'t Expr) -> Value {
        let needs_temporaries = self.types.has(expr.ty, Contents::OPENED) || self.silgen.escaping(expr.ty) != expr.ty;
        if needs_temporaries || self.is_in_constant(expr) {
            return self.expr(expr);
        }
        self.scoped(self.lower(expr.ty), None, |this, into| this.expr_to(expr, into))
    }

    /// Initializes memory with an expression's value.
    pub(super) fn expr_into(&mut self, expr: &'t Expr, address: ValueId) {
        self.scope(|this| {
            let ty = this.b.type_of(address);
            let value = match this.types.as_sil_function(ty) {
                Some(_) => this.expr_as(expr, ty),
                None => {
                    this.expr_to(expr, Some(address).filter(|_| ty == this.lower(expr.ty) && this.is_address_only(ty)))
                }
            };
            this.write(value, address, true);
        });
    }

    /// Gives the next instructions a place in the source, and returns the one that they had.
    pub(super) fn locate(&mut self, span: Span) -> Span {
        let span = span.or(self.b.span);
        std::mem::replace(&mut self.b.span, span)
    }

    /// The value may be built at `into`, as `build_in_memory` says.
    pub(super) fn expr_to(&mut self, expr: &'t Expr, into: Option<ValueId>) -> Value {
        let outer = self.locate(expr.span);
        let opened = self.open_ahead(expr);
        let value = self.dispatch_expr(expr, self.lower(expr.ty), into);
        opened.iter().for_each(|node| _ = self.opened.remove(node));
        self.b.span = outer;
        value
    }

    fn dispatch_expr(&mut self, expr: &'t Expr, ty: TypeId, into: Option<ValueId>) -> Value {
        match &expr.kind {
            ExprKind::Literal(literal) => self.literal(literal, expr.ty, into),
            ExprKind::Array(elements) => self.array_literal(elements, expr.ty),
            ExprKind::Tuple(elements) => {
                let parts: Vec<_> = elements.iter().map(|element| self.expr(element)).collect();
                self.aggregate(ty, &parts, into)
            }
            ExprKind::Metatype if self.names_dynamic_self(expr) => self.dynamic_self(ty),
            ExprKind::Metatype => self.metatype(ty),
            ExprKind::TypeOf(operand) => {
                let value = self.expr(operand);
                self.type_of_value(value, ty)
            }
            ExprKind::Force(optional) => self.unwrapped_expr(optional, false),
            ExprKind::BindOptional(optional) => self.unwrapped_expr(optional, true),
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Member(_)
            | ExprKind::TupleElement(..)
            | ExprKind::Open(_)
            | ExprKind::KeyPathApply { .. }
            | ExprKind::InOut(_) => self.storage_value(expr, ty, into),
            ExprKind::Function(_) | ExprKind::Closure(_) => self.expr_as(expr, ty),
            ExprKind::Call(call) => match self.silgen.short_circuit(expr) {
                Some(operation) => self.short_circuit(operation, ty, into),
                None => self.call(call, ty, into),
            },
            ExprKind::Delegate { call, is_super } => {
                self.scope(|this| this.delegate(call, *is_super));
                self.void()
            }
            ExprKind::Convert(operand) => self.conversion(operand, expr.ty, into),
            ExprKind::Cast { kind, operand, target } => self.cast(*kind, operand, *target, ty, into),
            ExprKind::OptionalChain(operand) => self.optional_chain(operand, ty, into),
            ExprKind::OptionalTry(operand) => self.optional_try(operand, ty, into),
            ExprKind::ForceTry(operand) => {
                self.catching(|this| this.expr_to(operand, into), |this, error| this.die_of("_unexpectedError", error))
            }
            ExprKind::Assign { destination, value } => {
                self.scope(|this| this.assignment(destination, value));
                self.void()
            }
            ExprKind::Ternary { condition, then, otherwise } => self.ternary(condition, then, otherwise, ty, into),
            ExprKind::Sequence(statements, value) => self.sequence(statements, value, ty, into),
            ExprKind::Statement(statement) => self.statement_value(statement, ty, into),
            ExprKind::DefaultArgument | ExprKind::Discard => self.refuse("this expression has no value".into(), ty),
        }
    }

    /// `x!`, or with `is_chained` the `x?` that leaves its chain on nil.
    fn unwrapped_expr(&mut self, optional: &'t Expr, is_chained: bool) -> Value {
        let optional = self.expr(optional);
        let payload = self.unwrap(optional, self.exits.nil.filter(|_| is_chained));
        self.loaded(payload)
    }

    fn optional_chain(&mut self, operand: &'t Expr, ty: TypeId, into: Option<ValueId>) -> Value {
        self.unless_nil(ty, into, |this, if_nil, into| {
            let outer = this.exits.nil.replace(if_nil);
            let value = this.expr_to(operand, into);
            this.exits.nil = outer;
            value
        })
    }

    fn optional_try(&mut self, operand: &'t Expr, ty: TypeId, into: Option<ValueId>) -> Value {
        self.unless_nil(ty, into, |this, if_nil, into| {
            let exit = this.exits.failed.filter(|_| is_delegation(operand)).unwrap_or(if_nil);
            this.catching(|this| this.expr_to(operand, into), |this, _| this.jump(exit, &[]))
        })
    }

    fn ternary(
        &mut self,
        condition: &'t Expr,
        then: &'t Expr,
        otherwise: &'t Expr,
        ty: TypeId,
        into: Option<ValueId>,
    ) -> Value {
        let (join, is_false) = (self.begin_join(ty, into), self.exit());
        self.require_true(condition, is_false);
        self.join_with(join, |this, into| this.expr_to(then, into));
        self.resume(is_false.block);
        self.join_with(join, |this, into| this.expr_to(otherwise, into));
        self.end_join(join)
    }

    fn sequence(&mut self, statements: &'t [Stmt], value: &'t Expr, ty: TypeId, into: Option<ValueId>) -> Value {
        let emit = |this: &mut Self, into| {
            this.statements(statements);
            this.expr_to(value, into)
        };
        // A closure that may not escape needs its captures to stay, and a pointer argument what it points into.
        let lends = statements.last().is_some_and(|last| matches!(last.kind, StmtKind::Defer(_)));
        if lends || self.types.as_sil_function(ty).is_some_and(|it| it.is_noescape) {
            return emit(self, None);
        }
        self.scoped(ty, into, emit)
    }

    /// An `if` or a `switch` that is used as an expression.
    fn statement_value(&mut self, statement: &'t Stmt, ty: TypeId, into: Option<ValueId>) -> Value {
        let join = self.begin_join(ty, into);
        let outer = self.exits.then.replace(join);
        self.scope(|this| this.statement(statement));
        self.exits.then = outer;
        self.end_join(join)
    }

    /// Reads a storage path. Part of a constant is only borrowed.
    fn storage_value(&mut self, expr: &'t Expr, ty: TypeId, into: Option<ValueId>) -> Value {
        let is_whole = matches!(expr.kind, ExprKind::Local(_));
        let view = |this: &mut Self, into| {
            let place = this.place(expr, Intent::Read);
            this.view_into(&place, into)
        };
        if matches!(expr.kind, ExprKind::Open(_)) || self.is_in_constant(expr) && (is_whole || !self.b.is_trivial(ty)) {
            let value = view(self, None);
            return self.loaded(value);
        }
        self.scoped(ty, into, view)
    }

    pub(super) fn names_dynamic_self(&self, metatype: &Expr) -> bool {
        let instance = self.metatype_instance(metatype.ty).unwrap_or(metatype.ty);
        matches!(self.types.kind(instance), TypeKind::DynamicSelf(_))
    }

    /// `Self` in a class.
    fn dynamic_self(&mut self, ty: TypeId) -> Value {
        if let Some((_, Some(metatype))) = self.initialized_self {
            return Value::borrowed(metatype);
        }
        let Some(local) = self.source.code().and_then(|code| code.self_parameter) else { return self.metatype(ty) };
        let value = Value::borrowed(self.variable(local).id);
        if self.type_of(value) == ty {
            return value;
        }
        self.scope(|this| {
            let object = this.loaded_in_place(value);
            this.dynamic_type(object, ty)
        })
    }

    /// Emits code whose errors go to `handle`, which must end its path.
    pub(super) fn catching<T>(
        &mut self,
        emit: impl FnOnce(&mut Self) -> T,
        handle: impl FnOnce(&mut Self, Value),
    ) -> T {
        let (thrown, depth) = (self.error_exit(), self.cleanups.len());
        let outer = self.exits.throw.replace(thrown);
        let result = emit(self);
        self.exits.throw = outer;
        if !self.b.body.incoming(thrown.block).is_empty() {
            self.aside(depth, |this| {
                let error = this.catch(thrown);
                handle(this, error);
            });
        }
        result
    }

    /// Hands an error to a library function that does not return.
    pub(super) fn die_of(&mut self, function: &str, error: Value) {
        let never = self.types.known_type(Known::Never, &[]);
        self.call_library(function, &[], vec![Argument::Value(error)], never, None);
    }
}
