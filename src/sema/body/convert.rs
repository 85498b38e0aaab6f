//! Writes out a conversion that the solver has found possible.

use rustc_hash::FxHashMap;

use super::solver::Operand;
use super::{Checker, Purpose, local_kind};
use crate::base::{Span, Symbol};
use crate::sema::tree::{Expr, ExprKind, Function, Literal, LocalKind, Stmt, StmtKind};
use crate::types::{Contents, Differentiability, FunctionParam, FunctionType, Known, TupleElement, TypeId, TypeKind};

/// For each element of `to`, the element of `from` that it gets: the one with its label, or else the next that is left.
pub(super) fn tuple_sources(from: &[TupleElement], to: &[TupleElement]) -> Option<Vec<usize>> {
    if from.len() != to.len() {
        return None;
    }
    let labelled = from.iter().enumerate().filter(|(_, element)| !element.label.is_empty());
    let mut by_label: FxHashMap<_, _> = labelled.map(|(at, element)| (element.label, at)).collect();
    let named: Vec<_> = to.iter().map(|element| by_label.remove(&element.label)).collect();
    let mut left = (0..from.len()).filter(|&at| from[at].label.is_empty() || by_label.contains_key(&from[at].label));
    let source = |(named, wanted): (Option<usize>, &TupleElement)| {
        named.or_else(|| left.next().filter(|&at| from[at].label.is_empty() || wanted.label.is_empty()))
    };
    named.into_iter().zip(to).map(source).collect()
}

impl Checker<'_> {
    pub(super) fn coerce(&mut self, value: Expr, to: TypeId) -> Expr {
        let (types, from, span) = (self.types, value.ty, value.span);
        if from == to || self.is_error(from) || self.is_error(to) {
            return value;
        }
        let wrap = |kind: fn(Box<Expr>) -> ExprKind, operand| Expr { kind: kind(Box::new(operand)), ty: to, span };
        let is_opened = matches!(types.kind(self.instance_type(to).unwrap_or(to)), TypeKind::Opened { .. });
        if is_opened && !types.has(from, Contents::OPENED) {
            return wrap(ExprKind::Open, value);
        }
        if let Some(payload) = types.optional_payload(to) {
            return self.coerce_to_optional(value, payload, to);
        }
        match (types.kind(from), types.kind(to)) {
            (TypeKind::Tuple(_), TypeKind::Tuple(_)) => self.coerce_tuple(value, to),
            (TypeKind::Function(from), TypeKind::Function(function)) => {
                self.check_function_conversion(&value, from, function);
                wrap(ExprKind::Convert, value)
            }
            (TypeKind::Nominal { .. }, TypeKind::Nominal { .. }) if self.is_covariant_collection(to) => {
                self.upcast(value, to)
            }
            (_, TypeKind::Nominal { .. }) if self.is_box(to) => self.construct(to, Symbol::EMPTY, &value),
            _ => wrap(ExprKind::Convert, value),
        }
    }

    /// One level at a time, so that each `Convert` that gives an optional only wraps its operand.
    fn coerce_to_optional(&mut self, value: Expr, payload: TypeId, ty: TypeId) -> Expr {
        let (types, span) = (self.types, value.span);
        let depth = |ty| std::iter::successors(Some(ty), |&ty| types.optional_payload(ty)).count();
        match types.optional_payload(value.ty) {
            _ if matches!(value.kind, ExprKind::Literal(Literal::Nil)) => Expr { ty, ..value },
            Some(own) if depth(value.ty) >= depth(ty) => {
                let bound = Expr { kind: ExprKind::BindOptional(Box::new(value)), ty: own, span };
                let converted = Expr { kind: ExprKind::Convert(Box::new(self.coerce(bound, payload))), ty, span };
                Expr { kind: ExprKind::OptionalChain(Box::new(converted)), ty, span }
            }
            _ => Expr { kind: ExprKind::Convert(Box::new(self.coerce(value, payload))), ty, span },
        }
    }

    fn coerce_tuple(&mut self, value: Expr, ty: TypeId) -> Expr {
        let (span, mut bindings) = (value.span, Vec::new());
        let [own, wanted] = [value.ty, ty].map(|ty| self.types.as_tuple(ty).unwrap_or_default());
        let sources = tuple_sources(own, wanted).unwrap_or_else(|| (0..own.len()).collect());
        let elements = match value.kind {
            ExprKind::Tuple(elements) if sources.is_sorted() => elements,
            _ => {
                let whole = self.hold(value, &mut bindings);
                let part = |index: usize| Expr {
                    kind: ExprKind::TupleElement(Box::new(whole.clone()), index),
                    ty: own[index].ty,
                    span,
                };
                sources.into_iter().map(part).collect()
            }
        };
        let elements =
            elements.into_iter().zip(wanted).map(|(element, wanted)| self.coerce(element, wanted.ty)).collect();
        Expr { kind: ExprKind::Tuple(elements), ty, span }.after(bindings)
    }

    fn check_function_conversion(&mut self, value: &Expr, from: &FunctionType, to: &FunctionType) {
        let mut pairs = to.params.iter().zip(&from.params).filter(|_| self.sema.sources.is_user_code(value.span));
        if let Some((_, taken)) = pairs.find(|(given, taken)| self.sema.lets_escape(given.ty, taken.ty)) {
            let message =
                format!("converting non-escaping value to '{}' may allow it to escape", self.display(taken.ty));
            self.error(value.span, message);
        }
        let literal = if let ExprKind::Sequence(_, last) = &value.kind { last } else { value };
        let is_literal = matches!(literal.kind, ExprKind::Closure(_) | ExprKind::Function(_));
        if from.differentiability == Differentiability::None
            && to.differentiability != Differentiability::None
            && !is_literal
        {
            let message = "a '@differentiable' function can only be formed from a reference to a 'func' \
                or 'init' or a literal closure";
            self.error(value.span, message);
        }
    }

    fn construct(&mut self, ty: TypeId, label: Symbol, argument: &Expr) -> Expr {
        let metatype = Expr { kind: ExprKind::Metatype, ty: self.metatype(ty), span: argument.span };
        self.call_member(&metatype, "init", &[(label, Operand::Checked(argument))], argument.span)
    }

    /// Converts each element of an array, a set or a dictionary.
    fn upcast(&mut self, value: Expr, to: TypeId) -> Expr {
        let (types, span) = (self.types, value.span);
        let element = |ty| self.sema.reduce(types.member(ty, "Element".into()), self.context);
        let (own, wanted) = (element(value.ty), element(to));
        // An opened type has no meaning within a closure.
        if types.has(own, Contents::OPENED) && types.array_element(to).is_some() {
            return self.call_library(
                "_arrayForceCast",
                &[(Symbol::EMPTY, Operand::Checked(&value))],
                Some((to, Purpose::Value)),
                span,
            );
        }
        let wanted = types.as_known(to, Known::Dictionary).map_or(wanted, |pair| types.tuple(pair.iter().copied()));
        let transform = types.function(FunctionType::new([FunctionParam::new(own)], wanted));
        let transform =
            self.make_closure(transform, span, |this, mut arguments, result| this.coerce(arguments.remove(0), result));
        let array = self.call_member(&value, "map", &[(Symbol::EMPTY, Operand::Checked(&transform))], span);
        match types.as_known(to, Known::Dictionary) {
            _ if array.ty == to => array,
            Some(_) => self.construct(to, "uniqueKeysWithValues".into(), &array),
            None => self.construct(to, Symbol::EMPTY, &array),
        }
    }

    /// A closure of a function type. `body` gets its parameters as arguments, and the type to return.
    pub(super) fn make_closure(
        &mut self,
        ty: TypeId,
        span: Span,
        body: impl FnOnce(&mut Self, Vec<Expr>, TypeId) -> Expr,
    ) -> Expr {
        let Some(function) = self.types.as_function(ty) else { return self.poison(span) };
        let parameters: Vec<_> =
            function.params.iter().map(|param| self.temporary(param.ty, local_kind(param), span)).collect();
        let argument = |&local| match (self.read(local, span), self.locals[local].kind) {
            (place, LocalKind::InOut) => Expr { ty: place.ty, kind: ExprKind::InOut(Box::new(place)), span },
            (value, _) => value,
        };
        let arguments = parameters.iter().map(argument).collect();
        let value = body(self, arguments, function.result);
        let code = Function::returning(Stmt { kind: StmtKind::Return(Some(value)), span }, function.result, span);
        Expr { kind: ExprKind::Closure(Box::new(Function { parameters, ..code })), ty, span }
    }

    /// The statement for a function's only expression, which may be dropped or never return.
    pub(super) fn result_statement(&mut self, value: Expr, result: TypeId) -> Stmt {
        if result == TypeId::VOID || self.is_never(value.ty) {
            return Stmt::of(value);
        }
        Stmt { span: value.span, kind: StmtKind::Return(Some(self.coerce(value, result))) }
    }
}
