//! Builds references to declarations, and calls of them.

use std::rc::Rc;

use crate::base::{Diagnostic, Severity, Span};
use crate::sema::body::arguments::{Matching, Source};
use crate::sema::body::closure_effects::closure_throws;
use crate::sema::body::mutability::Write;
use crate::sema::body::solver::Solver;
use crate::sema::body::solver::draft::{
    Application, Choice, ClosureSyntax, DraftId, DraftKind, MemberStyle, Resolution, Target, Use, UseId,
};
use crate::sema::body::solver::relate::is_inout;
use crate::sema::body::{Checker, Purpose};
use crate::sema::tree::{Call, Callee, DeclRef, Expr, ExprKind, Member};
use crate::syntax::ast;
use crate::types::{AccessorKind, DeclId, DeclKind, FunctionParam, FunctionType, TypeId};

/// A chosen declaration with its final types.
#[derive(Clone, Copy)]
struct Reference {
    target: DeclRef,
    /// The instance type that a member is used on.
    base: Option<TypeId>,
    ty: TypeId,
    is_super: bool,
    span: Span,
}

impl<'a> Solver<'_, 'a> {
    pub(super) fn build_use(&mut self, id: UseId, ty: TypeId) -> Expr {
        let (used, resolution) = (Rc::clone(&self.uses[id]), self.resolutions[id].clone());
        let (span, base) = (used.span, used.target.base());
        let kind = match (resolution.as_deref(), base) {
            (Some(&Resolution::Forward(draft)), _) => return self.build(draft),
            (Some(Resolution::Decl(choice)), _) => {
                let value = match &choice.application {
                    Application::None => return self.build_unapplied(id, ty),
                    Application::OfValue(call) => return self.build(*call),
                    Application::Direct(matching) => self.build_application(&used, choice, matching),
                };
                return self.as_solved(value, ty);
            }
            (Some(&Resolution::TupleElement(index)), Some(base)) => ExprKind::TupleElement(self.boxed(base), index),
            (Some(Resolution::KeyPathApply), Some(base)) => ExprKind::KeyPathApply {
                root: self.boxed(base),
                path: self.build_key_path_index(used.argument_values()[0]),
            },
            (Some(Resolution::Call(function, matching)), Some(base)) => {
                let (callee, function) = (self.build(base), self.final_type(*function, span));
                let Some(function) = self.types.as_function(function) else { return self.checker.poison(span) };
                let (arguments, _) = self.build_arguments(&used, None, function, matching);
                return self.checker.finish_call(Callee::Value(callee), arguments, function.throws, ty, span);
            }
            _ => return self.checker.poison(span),
        };
        Expr { kind, ty, span }
    }

    /// Undoes the upcast to `KeyPath`, since the path's own class says whether it can be written through.
    fn build_key_path_index(&mut self, path: DraftId) -> Box<Expr> {
        let (indices, value) = match self.build(path) {
            Expr { kind: ExprKind::Sequence(indices, last), .. } => (indices, *last),
            value => (Vec::new(), value),
        };
        let exact = match value.kind {
            ExprKind::Convert(exact) => *exact,
            _ => value,
        };
        Box::new(exact.after(indices))
    }

    fn reference(&mut self, used: &Use<'a>, choice: &Choice) -> Reference {
        let span = used.span;
        self.checker.check_availability(choice.decl, used.name.span);
        let substitutions = self.types.map_subs(choice.substitutions, |ty| self.final_type(ty, span));
        Reference {
            target: DeclRef { decl: choice.decl, substitutions },
            base: choice.base.map(|ty| self.final_type(ty, span)),
            ty: self.final_type(choice.ty, span),
            is_super: matches!(used.target, Target::Member(_, MemberStyle::Super)),
            span,
        }
    }

    /// The base as written, or the metatype that an operator or an implicit member leaves unwritten.
    fn build_base(&mut self, used: &Use<'a>, reference: &Reference) -> Option<Expr> {
        let instance = match used.target {
            Target::Member(_, MemberStyle::Implicit) => reference.base?,
            Target::Member(base, style) => {
                let base = self.build(base);
                if style == MemberStyle::Unqualified
                    && self.checker.is_class(base.ty)
                    && self.checker.is_self_parameter(&base)
                {
                    self.checker.implicit_self_uses.insert(used.name.span, reference.target.decl);
                }
                return Some(base);
            }
            Target::Value(base) => return Some(self.build(base)),
            Target::Operator(_) | Target::Free(_) => self.checker.declaring_type(reference.target)?,
        };
        Some(Expr { kind: ExprKind::Metatype, ty: self.checker.metatype(instance), span: used.name.span })
    }

    fn build_application(&mut self, used: &Use<'a>, choice: &Choice, matching: &Matching) -> Expr {
        let reference = self.reference(used, choice);
        let Some(function) = self.types.as_function(reference.ty).filter(|_| self.mistakes.is_none()) else {
            return self.checker.poison(used.span);
        };
        let base = self.build_base(used, &reference);
        if let Some(base) = &base {
            self.checker.check_construction(choice.decl, base);
        }
        let (arguments, passes_throwing) = self.build_arguments(used, Some(choice.decl), function, matching);
        if self.types.decl(choice.decl).kind == DeclKind::Subscript {
            return self.checker.access(&reference, base, arguments, function.result);
        }
        let can_throw = function.throws && (passes_throwing || !self.checker.only_rethrows(choice.decl));
        let callee = self.checker.callee(&reference, base);
        let can_throw = can_throw && !self.checker.error_of(&callee).is_some_and(|error| self.checker.is_never(error));
        let call = self.checker.finish_call(callee, arguments, can_throw, function.result, used.span);
        self.checker.check_constant_arithmetic(&call);
        call
    }

    pub(super) fn build_unapplied(&mut self, id: UseId, ty: TypeId) -> Expr {
        let (used, resolution) = (Rc::clone(&self.uses[id]), self.resolutions[id].clone());
        let Some(Resolution::Decl(choice)) = resolution.as_deref() else { return self.checker.poison(used.span) };
        let reference = self.reference(&used, choice);
        if self.mistakes.is_some() {
            return self.checker.poison(used.span);
        }
        let (base, span) = (self.build_base(&used, &reference), used.span);
        let value = match (self.types.decl(choice.decl).kind, base) {
            (DeclKind::Var, base) => self.checker.access(&reference, base, Vec::new(), reference.ty),
            (_, None) => Expr { kind: ExprKind::Function(reference.target), ty: reference.ty, span },
            (_, base) if self.types.as_function(reference.ty).is_none() => {
                let callee = self.checker.callee(&reference, base);
                self.checker.finish_call(callee, Vec::new(), false, reference.ty, span)
            }
            (_, Some(base)) if self.is_static(choice.decl) || self.checker.instance_type(base.ty).is_none() => {
                self.checker.bind_method(&reference, base, ty)
            }
            (_, Some(_)) => self.checker.make_closure(ty, span, |checker, mut instance, method| {
                checker.bind_method(&reference, instance.remove(0), method)
            }),
        };
        self.as_solved(value, ty)
    }

    /// Also says whether any argument is a function that may throw.
    fn build_arguments(
        &mut self,
        used: &Use<'a>,
        decl: Option<DeclId>,
        function: &FunctionType,
        matching: &Matching,
    ) -> (Vec<Expr>, bool) {
        let (values, span, mut passes_throwing) = (used.argument_values(), used.span, false);
        let is_operator = matches!(used.target, Target::Operator(_));
        let argument = |(index, (param, &source)): (usize, (&FunctionParam, &Source))| match source {
            Source::Default => self.checker.default_argument(decl, index, param.ty, span),
            Source::Variadic(start, end) => {
                let element = self.argument_type(param);
                let elements = values[start..end].iter().map(|&value| self.build_as(value, element)).collect();
                Expr { kind: ExprKind::Array(elements), ty: param.ty, span }
            }
            Source::Argument(at) if param.is_autoclosure => {
                let (thunk, throws) = self.build_autoclosure(values[at], param.ty);
                passes_throwing |= throws;
                thunk
            }
            Source::Argument(at) if let Some(message) = self.escape_through_generic(decl, index, values[at]) => {
                self.checker.error(self.drafts[values[at]].span, message)
            }
            Source::Argument(at) => {
                passes_throwing |= self.is_throwing_function(values[at]);
                let argument = self.build_argument(values[at], param, is_operator);
                // Some library functions keep a closure here that swiftc's do not.
                if !decl.is_some_and(|decl| self.checker.sema.is_library(decl)) {
                    self.checker.require_explicit_self(&argument);
                }
                argument
            }
        };
        (function.params.iter().zip(matching).enumerate().map(argument).collect(), passes_throwing)
    }

    /// The error for a non-escaping parameter that is passed as a value of a generic parameter's type.
    fn escape_through_generic(&self, decl: Option<DeclId>, index: usize, value: DraftId) -> Option<String> {
        let DraftKind::Local(local) = self.drafts[value].kind else { return None };
        let (local, decl) = (&self.checker.locals[local], self.types.decl(decl?));
        self.types.as_function(local.ty).filter(|function| function.is_noescape)?;
        let declared = self.types.as_function(decl.ty())?.params.get(index)?.ty;
        let generic = self.types.is_type_parameter(declared).then(|| self.types.display(declared, decl.signature()))?;
        Some(format!(
            "converting non-escaping parameter '{}' to generic parameter '{generic}' may allow it to escape",
            local.name
        ))
    }

    fn is_throwing_function(&self, value: DraftId) -> bool {
        let ty = self.resolve(self.drafts[value].ty);
        match self.drafts[value].kind {
            DraftKind::Closure(id) => {
                matches!(self.closures[id].syntax, ClosureSyntax::Closure(it) if closure_throws(it))
            }
            DraftKind::Literal(_) => false,
            _ => self
                .types
                .as_function(self.types.optional_payload(ty).unwrap_or(ty))
                .is_some_and(|function| function.throws),
        }
    }

    fn build_argument(&mut self, value: DraftId, param: &FunctionParam, is_operator: bool) -> Expr {
        let (place, write) = match self.drafts[value].kind {
            DraftKind::InOut(place) => (place, Write::InOut),
            _ if is_operator && is_inout(param) => (value, Write::Operator),
            _ => {
                let value = self.build(value);
                return if self.checker.is_pointer_conversion(value.ty, param.ty) {
                    self.checker.pointer_to(value, param.ty)
                } else {
                    self.checker.coerce_for(Purpose::Argument, value, param.ty)
                };
            }
        };
        let place = self.build(place);
        self.checker.require_mutable(&place, write);
        let place =
            if is_inout(param) && self.checker.is_box(place.ty) { self.checker.coerce(place, param.ty) } else { place };
        let argument = Expr { ty: place.ty, span: self.drafts[value].span, kind: ExprKind::InOut(Box::new(place)) };
        if is_inout(param) { argument } else { self.checker.pointer_to(argument, param.ty) }
    }
}

impl Checker<'_> {
    /// The base, opened and converted to the type that declares the member.
    fn receiver(&mut self, reference: &Reference, mut base: Expr) -> Expr {
        let is_metatype = self.instance_type(base.ty).is_some();
        for instance in [reference.base, self.declaring_type(reference.target)].into_iter().flatten() {
            base = self.coerce(base, if is_metatype { self.metatype(instance) } else { instance });
        }
        base
    }

    fn callee(&mut self, reference: &Reference, base: Option<Expr>) -> Callee {
        let Some(base) = base else { return Callee::Function(reference.target) };
        let (mut receiver, decl) = (self.receiver(reference, base), self.types.decl(reference.target.decl));
        if decl.kind == DeclKind::Func && decl.modifiers.is_mutating {
            self.require_mutable(&receiver, Write::Method);
            receiver = Expr { ty: receiver.ty, span: receiver.span, kind: ExprKind::InOut(Box::new(receiver)) };
        }
        Callee::Method { receiver, method: reference.target, is_super: reference.is_super }
    }

    fn access(&mut self, reference: &Reference, base: Option<Expr>, indices: Vec<Expr>, ty: TypeId) -> Expr {
        let (storage, span) = (reference.target, reference.span);
        let getter = self.sema.written_accessor(storage.decl, AccessorKind::Get);
        if getter
            .and_then(|getter| self.types.as_function(self.sema.interface_type(getter)))
            .is_some_and(|it| it.throws)
        {
            self.note_throwing_call(None, span);
        }
        let Some(base) = base else { return Expr { kind: ExprKind::Global(storage), ty, span } };
        let base = self.receiver(reference, base);
        let is_direct = self.is_direct_access(storage.decl, &base);
        if self.sema.is_getter_mutating(storage.decl) {
            self.require_mutable(&base, Write::Getter);
        }
        let member = Member { base, storage, indices, is_super: reference.is_super, is_direct };
        Expr { kind: ExprKind::Member(Box::new(member)), ty, span }
    }

    pub(in crate::sema::body) fn finish_call(
        &mut self,
        callee: Callee,
        arguments: Vec<Expr>,
        can_throw: bool,
        ty: TypeId,
        span: Span,
    ) -> Expr {
        if can_throw {
            self.note_throwing_call(Some(&callee), span);
        }
        Expr { kind: ExprKind::Call(Box::new(Call { callee, arguments, can_throw })), ty, span }
    }

    /// A closure of type `ty` that calls the method on a base that is evaluated now.
    fn bind_method(&mut self, reference: &Reference, base: Expr, ty: TypeId) -> Expr {
        let span = reference.span;
        let Some(function) = self.types.as_function(reference.ty) else { return self.poison(span) };
        if self.types.decl(reference.target.decl).modifiers.is_mutating
            && !self.types.decl(reference.target.decl).modifiers.is_static
        {
            return self.error(span, "cannot reference 'mutating' method as function value");
        }
        let mut bindings = Vec::new();
        let base = if matches!(base.kind, ExprKind::Metatype) { base } else { self.hold(base, &mut bindings) };
        let closure = self.make_closure(ty, span, |checker, arguments, result| {
            let call = Call { callee: checker.callee(reference, Some(base)), arguments, can_throw: function.throws };
            checker.coerce(Expr { kind: ExprKind::Call(Box::new(call)), ty: function.result, span }, result)
        });
        closure.after(bindings)
    }

    /// `#line` and its kin describe the call, not the declaration.
    fn default_argument(&mut self, decl: Option<DeclId>, index: usize, ty: TypeId, span: Span) -> Expr {
        let mut written = decl.and_then(|decl| self.sema.default_value(decl, index));
        while let Some(ast::Expr { kind: ast::ExprKind::Paren(inner), .. }) = written {
            written = Some(inner);
        }
        match written.map(|it| &it.kind) {
            Some(ast::ExprKind::MagicLiteral(name)) if self.types.as_function(ty).is_none() => {
                let literal = self.magic_literal(*name, span);
                self.infer(span, Some((ty, Purpose::Argument)), &|solver| solver.literal(literal.clone(), span))
            }
            _ => Expr { kind: ExprKind::DefaultArgument, ty, span },
        }
    }

    /// Heeds `@available(*, deprecated)` and `@available(*, unavailable)`.
    fn check_availability(&mut self, decl: DeclId, span: Span) {
        let Some(attribute) = self.sema.annotations(decl).attribute("available") else { return };
        let text = self.sema.sources.text(attribute.span);
        let quoted = |key: &str| text.split_once(key)?.1.split('"').nth(1);
        let advice = quoted("renamed:")
            .map(|name| format!(": renamed to '{name}'"))
            .or_else(|| Some(format!(": {}", quoted("message:")?)));
        let (severity, state) = match text.split([',', '(', ')']).map(str::trim).collect::<Vec<_>>()[..] {
            [_, "*", "deprecated", ..] => (Severity::Warning, "deprecated"),
            [_, "*", "unavailable", ..] => (Severity::Error, "unavailable"),
            _ => return,
        };
        let declared = self.types.decl(decl);
        let name =
            if declared.kind == DeclKind::Var { declared.name.to_string() } else { self.sema.labelled_name(decl) };
        self.report(Diagnostic::new(severity, span, format!("'{name}' is {state}{}", advice.unwrap_or_default())));
    }

    /// Only a `required` initializer is known to exist in whichever subclass a metatype value holds.
    fn check_construction(&mut self, decl: DeclId, base: &Expr) {
        let (declared, instance) = (self.types.decl(decl), self.instance_type(base.ty));
        let is_open_class = |owner: DeclId| {
            self.types.decl(owner).kind == DeclKind::Class && !self.types.decl(owner).modifiers.is_final
        };
        if let Some(instance) = instance.filter(|_| declared.kind == DeclKind::Init && !declared.modifiers.is_required)
            && self.owner(decl).is_some_and(is_open_class)
            && !matches!(base.kind, ExprKind::Metatype)
        {
            let shown = self.display(instance);
            self.error(
                base.span,
                format!(
                    "constructing an object of class type '{shown}' with a metatype value must use \
                a 'required' initializer"
                ),
            );
        }
    }
}
