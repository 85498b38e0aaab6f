//! Drafts for names, members and calls: finds locals and the implicit `self`.

use std::rc::Rc;

use super::Solver;
use super::constraint::{Constraint, Reason};
use super::draft::{Arguments, DraftId, DraftKind, LiteralKind, MemberStyle, ScopeEntry, ScopeId, Target, Use};
use super::state::{Flags, Role};
use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::body::Purpose;
use crate::sema::tree::{self, LocalId};
use crate::sema::{Candidate, Found};
use crate::syntax::ast::{self, ExprKind};
use crate::types::{Contents, DeclId, Fixity, FunctionType, TypeId};

impl<'a> Solver<'_, 'a> {
    /// The entries of a scope, innermost first.
    pub(super) fn scope_entries(&self, scope: ScopeId) -> impl Iterator<Item = &ScopeEntry> {
        let entry = |scope: ScopeId| scope.map(|index| &self.scopes[index]);
        std::iter::successors(entry(scope), move |inner| entry(inner.parent))
    }

    pub(super) fn find_local(&self, name: Symbol) -> Option<(LocalId, TypeId)> {
        let locals = &self.checker.locals;
        let inner = self.scope_entries(self.scope).find(|entry| locals[entry.local].name == name);
        inner
            .map(|entry| (entry.local, entry.ty))
            .or_else(|| self.checker.find_local(name).map(|it| (it, locals[it].ty)))
    }

    fn local(&mut self, name: Symbol, span: Span) -> Option<DraftId> {
        let (local, mut ty) = self.find_local(name)?;
        if self.types.has(ty, Contents::VARIABLE) && self.scope_entries(self.scope).all(|entry| entry.local != local) {
            let known = self.open_locals.iter().find(|open| open.0 == local).map(|open| open.1);
            ty = known.unwrap_or_else(|| self.open_holes(ty, span));
            self.open_locals.push((local, ty));
        }
        let draft = self.add(DraftKind::Local(local), ty, span);
        if !self.checker.unwrapped_locals.contains(&local) {
            return Some(draft);
        }
        let result = self.fresh(span);
        self.demand(Constraint::Unwrappable { optional: ty, result }, span, Reason::Other);
        Some(self.add(DraftKind::MaybeForce(draft), result, span))
    }

    pub(super) fn module(&self, expr: &ast::Expr) -> Option<DeclId> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        if self.find_local(name.base.name).is_some() {
            return None;
        }
        if let Found::Module(module) = self.checker.sema.lookup_unqualified(name.base, self.context) {
            Some(module)
        } else {
            None
        }
    }

    pub(super) fn add_use(
        &mut self,
        target: Target,
        (name, labels): (ast::Ident, Option<&'a [Symbol]>),
        arguments: Option<Arguments>,
        span: Span,
    ) -> DraftId {
        let shared = arguments.as_ref().and_then(|arguments| self.literal_arithmetic(name.name, &arguments.values));
        let (id, result) = (self.uses.len(), shared.unwrap_or_else(|| self.fresh(span)));
        for (index, &value) in arguments.iter().flat_map(|arguments| arguments.values.iter().enumerate()) {
            if let DraftKind::Closure(closure) = self.drafts[value].kind {
                self.closures[closure].argument.get_or_insert((id, index));
            }
        }
        self.uses.push(Rc::new(Use { target, name, labels, arguments, result, span, is_literal: shared.is_some() }));
        self.resolutions.push(None);
        self.demand(Constraint::Resolve(id, None), span, Reason::Use(id));
        self.add(DraftKind::Use(id), result, span)
    }

    /// The one type of the operands, if they are made of number literals. That spares the search a choice for each
    /// operator. Only an unusual overload gives them different types, and the lenient solver finds that.
    fn literal_arithmetic(&mut self, operator: Symbol, operands: &[DraftId]) -> Option<TypeId> {
        let is_number = |&operand: &DraftId| match self.drafts[operand].kind {
            DraftKind::Literal(tree::Literal::Integer(_) | tree::Literal::Float(_)) => true,
            DraftKind::Use(id) => self.uses[id].is_literal,
            _ => false,
        };
        if self.is_lenient
            || !matches!(operator.as_str(), "+" | "-" | "*" | "/" | "%" | "|" | "&")
            || !operands.iter().all(is_number)
        {
            return None;
        }
        let shared = self.drafts[*operands.first()?].ty;
        operands.iter().all(|&operand| self.unify(shared, self.drafts[operand].ty)).then_some(shared)
    }

    pub(super) fn member(
        &mut self,
        base: DraftId,
        style: MemberStyle,
        name: ast::Ident,
        arguments: Option<Arguments>,
        span: Span,
    ) -> DraftId {
        self.add_use(Target::Member(base, style), (name, None), arguments, span)
    }

    pub(super) fn applied(&mut self, callee: DraftId, arguments: Option<Arguments>, span: Span) -> DraftId {
        if arguments.is_none() {
            return callee;
        }
        let name = ast::Ident { name: Symbol::EMPTY, span: self.drafts[callee].span };
        self.add_use(Target::Value(callee), (name, None), arguments, span)
    }

    pub(super) fn operator(&mut self, name: ast::Ident, fixity: Fixity, operands: &[DraftId], span: Span) -> DraftId {
        let candidates = self.checker.sema.lookup_operator(name.name, fixity, self.context);
        if candidates.is_empty() {
            let message = match fixity {
                _ if name.name == "++" || name.name == "--" => format!(
                    "cannot find operator '{}' in scope; did you mean '{}= 1'?",
                    name.name,
                    &name.name.as_str()[1..]
                ),
                Fixity::Prefix => format!("'{}' is not a prefix unary operator", name.name),
                Fixity::Postfix => format!("'{}' is not a postfix unary operator", name.name),
                Fixity::Infix => format!("cannot find operator '{}' in scope", name.name),
            };
            return self.mistake(Diagnostic::error(name.span, message));
        }
        self.add_use(Target::Operator(candidates), (name, None), Some(Arguments::unlabelled(operands)), span)
    }

    pub(super) fn member_base(&mut self, base: &'a ast::Expr, implicit: Option<TypeId>) -> (DraftId, MemberStyle) {
        if !matches!(base.kind, ExprKind::Super) {
            return (self.generate_link(base, implicit), MemberStyle::Written);
        }
        let superclass = self.checker.self_type().and_then(|class| self.types.superclass(class));
        let (Some(this), Some(superclass)) = (self.local("self".into(), base.span), superclass) else {
            if self.checker.self_type().is_some_and(|ty| self.checker.lacks_superclass(ty)) {
                return (self.add(DraftKind::Discard, TypeId::ERROR, base.span), MemberStyle::Super);
            }
            let in_class = self.checker.self_type().is_some_and(|ty| self.checker.is_class(ty));
            let message = if in_class {
                "'super' members cannot be referenced in a root class"
            } else {
                "'super' cannot be used outside of class members"
            };
            return (self.mistake(Diagnostic::error(base.span, message)), MemberStyle::Super);
        };
        let is_static = self.checker.instance_type(self.drafts[this].ty).is_some();
        let ty = if is_static { self.checker.metatype(superclass) } else { superclass };
        (self.coerce_draft(this, ty, Purpose::Value, base.span), MemberStyle::Super)
    }

    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        written: &'a ast::Arguments,
        implicit: Option<TypeId>,
        span: Span,
    ) -> DraftId {
        if let Some(special) = self.special_call(callee, written, span) {
            return special;
        }
        let Some(ty) = self.written_type(callee) else { return self.name(callee, Some(written), implicit, span) };
        let arguments = self.arguments(written);
        // `T(literal)` makes the literal a `T` directly.
        if let ([Symbol::EMPTY], &[value]) = (&arguments.labels[..], &arguments.values[..])
            && let DraftKind::Literal(literal) = &self.drafts[value].kind
            && self.is_settled(ty)
            && self.checker.is_expressible_by(ty, LiteralKind::of(literal))
        {
            return self.coerce_draft(value, ty, Purpose::Coercion, span);
        }
        let metatype = self.add(DraftKind::Metatype, self.checker.metatype(ty), callee.span);
        self.applied(metatype, Some(arguments), span)
    }

    /// Calls whose types no declaration could state, and delegation to another initializer.
    fn special_call(&mut self, callee: &'a ast::Expr, written: &'a ast::Arguments, span: Span) -> Option<DraftId> {
        match (&callee.kind, &written.items[..]) {
            (ExprKind::Name(name), [operand]) if name.base.name == "type" && operand.label.name == "of" => {
                let (value, result) = (self.generate(&operand.value), self.fresh(span));
                self.demand(Constraint::TypeOf { operand: self.drafts[value].ty, result }, span, Reason::Other);
                Some(self.add(DraftKind::TypeOf(value), result, span))
            }
            (ExprKind::Name(name), [function, body]) if name.base.name == "withoutActuallyEscaping" => {
                let (function, body) = (self.generate(&function.value), self.generate(&body.value));
                let escaping =
                    FunctionType { is_noescape: false, ..self.types.as_function(self.drafts[function].ty)?.clone() };
                let escaping = self.add(DraftKind::Escape(function), self.types.function(escaping), span);
                Some(self.applied(body, Some(Arguments::unlabelled(&[escaping])), span))
            }
            (ExprKind::Member(base, name), _) if name.base.name == "init" && self.checker.initializer().is_some() => {
                let is_super = matches!(base.kind, ExprKind::Super);
                let own = self.checker.self_type()?;
                let ty = match &base.kind {
                    ExprKind::Name(this) if this.base.name == "self" => own,
                    ExprKind::Super => self.types.superclass(own)?,
                    _ => return None,
                };
                let metatype = self.add(DraftKind::Metatype, self.checker.metatype(ty), base.span);
                let arguments = self.arguments(written);
                let call = self.member(metatype, MemberStyle::Written, name.base, Some(arguments), span);
                Some(self.add(DraftKind::Delegate { call, is_super }, TypeId::VOID, span))
            }
            _ => None,
        }
    }

    /// A callee with its arguments, or a name alone.
    pub(super) fn name(
        &mut self,
        callee: &'a ast::Expr,
        written: Option<&'a ast::Arguments>,
        implicit: Option<TypeId>,
        span: Span,
    ) -> DraftId {
        let found = match &callee.kind {
            ExprKind::Name(name) => self.unqualified(name).map(|target| (target, name)),
            ExprKind::Member(base, name) if name.base.name == "self" => Err(self.generate_link(base, implicit)),
            ExprKind::Member(base, name) => self.qualified(base, name.base, implicit).map(|target| (target, name)),
            ExprKind::ImplicitMember(name) => {
                let ty = implicit.unwrap_or_else(|| self.fresh_with(Flags::IMPLICIT_BASE, Role::Value, span));
                let base = self.add(DraftKind::Metatype, self.checker.metatype(ty), callee.span);
                Ok((Target::Member(base, MemberStyle::Implicit), name))
            }
            _ => Err(self.generate_link(callee, implicit)),
        };
        let mut arguments = written.map(|written| self.arguments(written));
        if let (Ok((Target::Free(decls), name)), Some(arguments)) = (&found, &mut arguments) {
            self.accept_old_label(decls, name.base, arguments);
        }
        match found {
            Ok((target, name)) => self.add_use(target, (name.base, name.labels.as_deref()), arguments, span),
            Err(value) => self.applied(value, arguments, span),
        }
    }

    /// The differential operators once took their function under the label `in`.
    fn accept_old_label(&mut self, decls: &[DeclId], name: ast::Ident, arguments: &mut Arguments) {
        let Some(label) = arguments.labels.last_mut().filter(|label| **label == "in") else { return };
        let is_differential = |&decl: &DeclId| {
            let decl = self.types.decl(decl);
            decl.labels.last().is_some_and(|it| *it == "of")
                && decl.parent.is_some_and(|it| self.types.decl(it).name == "_Differentiation")
        };
        if decls.iter().all(is_differential) {
            *label = "of".into();
            let message = format!("the label 'in:' of '{}' has been renamed to 'of:'", name.name);
            self.checker.report(Diagnostic::warning(name.span, message));
        }
    }

    /// Where to look for a member, or else the draft that stands for it.
    fn qualified(
        &mut self,
        base: &'a ast::Expr,
        name: ast::Ident,
        implicit: Option<TypeId>,
    ) -> Result<Target, DraftId> {
        let Some(module) = self.module(base) else {
            let (base, style) = self.member_base(base, implicit);
            return Ok(Target::Member(base, style));
        };
        let found = self.checker.sema.lookup_in_module(module, name.name, self.context);
        if found.is_empty() {
            let message = format!("module '{}' has no member named '{}'", self.types.decl(module).name, name.name);
            return Err(self.mistake(Diagnostic::error(name.span, message)));
        }
        Ok(Target::Free(found.into()))
    }

    /// Where to look for a name, or else the draft that stands for it.
    fn unqualified(&mut self, name: &ast::DeclName) -> Result<Target, DraftId> {
        let (sema, ident) = (self.checker.sema, name.base);
        if let Some(local) = name.labels.is_none().then(|| self.local(ident.name, ident.span)).flatten() {
            return Err(local);
        }
        let fixities = [Fixity::Infix, Fixity::Prefix, Fixity::Postfix];
        if fixities.iter().any(|&fixity| sema.is_operator_declared(ident.name, fixity)) {
            let all = fixities.map(|fixity| sema.lookup_operator(ident.name, fixity, self.context));
            return Ok(Target::Operator(all.concat().into()));
        }
        match sema.lookup_unqualified(ident, self.context) {
            Found::Values(found) => Ok(match found.first() {
                Some(&Candidate { self_context: Some(owner), .. }) => {
                    Target::Member(self.implicit_self(owner, ident.span), MemberStyle::Unqualified)
                }
                _ => Target::Free(found.iter().map(|candidate| candidate.decl).collect()),
            }),
            Found::Module(_) => {
                Err(self.mistake(Diagnostic::error(ident.span, "expected module member name after module name")))
            }
            Found::Nothing if let Some(&global) = sema.bodies.guarded_constants.borrow().get(&ident.name) => {
                Ok(Target::Free([global].into()))
            }
            Found::Nothing if self.checker.self_type().is_some_and(|ty| self.checker.lacks_superclass(ty)) => {
                Err(self.add(DraftKind::Discard, TypeId::ERROR, ident.span))
            }
            Found::Nothing | Found::Type => {
                let in_scope = self.scope_entries(self.scope).map(|entry| self.checker.locals[entry.local].name);
                let diagnostic = self.checker.unknown_name(ident, in_scope.collect());
                Err(self.mistake(diagnostic))
            }
        }
    }

    fn implicit_self(&mut self, owner: DeclId, span: Span) -> DraftId {
        let sema = self.checker.sema;
        let is_innermost = sema.type_context(self.context) == Some(owner);
        let this = is_innermost.then(|| self.local("self".into(), span)).flatten();
        this.unwrap_or_else(|| {
            let ty = sema.reduce(sema.self_type(owner), self.context);
            self.add(DraftKind::Metatype, self.checker.metatype(ty), span)
        })
    }
}
