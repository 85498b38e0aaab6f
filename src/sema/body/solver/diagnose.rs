//! Explains why an expression has no solution.
//!
//! The search is run again, and each dead end describes itself. The one that got furthest is reported.

use std::rc::Rc;

use super::Solver;
use super::constraint::{Constraint, Origin, Reason};
use super::draft::{Candidate, ClosureId, LiteralKind, MemberStyle, Target, Use, UseId};
use super::overload::Base;
use super::state::{Flags, Role};
use crate::base::{Diagnostic, Span, limits};
use crate::sema::body::Purpose;
use crate::sema::body::arguments::explain_mismatch;
use crate::syntax::ast;
use crate::types::{Contents, DeclId, DeclKind, FunctionParam, Requirement, TypeId};

pub(super) struct Failure {
    diagnostics: Vec<Diagnostic>,
    /// How many names had been resolved.
    progress: usize,
}

pub(super) const AMBIGUOUS: &str = "type of expression is ambiguous without a type annotation";

impl<'a> Solver<'_, 'a> {
    pub(super) fn into_diagnostics(self, span: Span) -> Vec<Diagnostic> {
        let message = match (self.mistakes, self.failure) {
            (Some(mistakes), _) => return mistakes,
            (None, Some(failure)) => return failure.diagnostics.clone(),
            _ if self.steps <= limits::SOLVER_STEPS => AMBIGUOUS,
            _ => {
                "the compiler is unable to type-check this expression in reasonable time; try breaking up the expression into distinct sub-expressions"
            }
        };
        vec![Diagnostic::error(span, message)]
    }

    /// Notes a dead end, and gives `false`.
    fn fail_by(&mut self, bonus: usize, explain: impl FnOnce(&mut Self) -> Vec<Diagnostic>) -> bool {
        if self.is_diagnosing {
            let progress = bonus + self.resolutions.iter().flatten().count();
            if self.failure.as_ref().is_none_or(|failure| progress > failure.progress) {
                self.failure = Some(Rc::new(Failure { diagnostics: explain(self), progress }));
            }
        }
        false
    }

    pub(super) fn fail_with(&mut self, span: Span, message: impl FnOnce(&mut Self) -> String) -> bool {
        self.fail_by(0, |this| vec![Diagnostic::error(span, message(this))])
    }

    pub(super) fn fail_statements(&mut self, diagnostics: Vec<Diagnostic>) -> bool {
        self.fail_by(self.uses.len(), |_| diagnostics)
    }

    /// A type as the programmer thinks of it: an undecided literal has its default type.
    fn presentable(&self, ty: TypeId) -> TypeId {
        self.types.transform(self.resolve(ty), false, Contents::VARIABLE, |part| {
            let variable = self.variable(part)?;
            self.entries.iter().filter(|entry| entry.is_pending).find_map(|entry| match entry.constraint {
                Constraint::Literal { ty, kind, element }
                    if kind != LiteralKind::Nil && self.unbound(ty) == Some(variable) =>
                {
                    Some(self.presentable(self.default_literal_type(kind, element)))
                }
                Constraint::Convert { from, to } if self.unbound(to) == Some(variable) => {
                    (self.is_settled(from) || self.flags(from).has(Flags::LITERAL)).then(|| self.presentable(from))
                }
                _ => None,
            })
        })
    }

    pub(super) fn display(&self, ty: TypeId) -> String {
        self.checker.display(self.presentable(ty))
    }

    pub(super) fn fail(&mut self, origin: Origin) -> bool {
        self.fail_by(0, |this| vec![this.explain(origin)])
    }

    /// A conformance that is known to be missing, though its turn has not come. What follows from it fails first.
    fn missing_conformance(&self) -> Option<Origin> {
        let is_missing = |constraint: &Constraint| match *constraint {
            Constraint::Conforms { ty, protocol } => {
                self.is_settled(ty) && !self.checker.conforms_in(self.resolve(ty), protocol, self.context)
            }
            _ => false,
        };
        self.entries.iter().find(|entry| entry.is_pending && is_missing(&entry.constraint)).map(|entry| entry.origin)
    }

    fn explain(&mut self, origin: Origin) -> Diagnostic {
        let is_vague = matches!(origin.reason, Reason::Use(_) | Reason::Other);
        let Origin { span, reason } = is_vague.then(|| self.missing_conformance()).flatten().unwrap_or(origin);
        let message = match reason {
            Reason::Argument { call, .. } | Reason::Requirement { call: Some(call), .. } if self.is_operation(call) => {
                return self.explain_operator(call);
            }
            Reason::Value(purpose, from, to) => self.explain_mismatch(purpose, from, to),
            Reason::Argument { from, to, .. } => self.explain_mismatch(Purpose::Argument, from, to),
            Reason::Requirement { decl, index, subject, other, .. } => {
                self.explain_requirement(decl, index, subject, other)
            }
            Reason::Unwrap { operand, is_forced } => {
                let action = if is_forced { "force unwrap value" } else { "use optional chaining on value" };
                format!("cannot {action} of non-optional type '{}'", self.display(operand))
            }
            Reason::Use(id) if self.is_operation(id) => return self.explain_operator(id),
            Reason::Use(id) => format!(
                "the arguments of '{}' do not have the types that it requires of them",
                self.member_name(&self.uses[id])
            ),
            Reason::Other => AMBIGUOUS.into(),
        };
        Diagnostic::error(span, message)
    }

    fn is_operation(&self, id: UseId) -> bool {
        matches!(self.uses[id].target, Target::Operator(_)) && self.uses[id].arguments.is_some()
    }

    fn explain_mismatch(&self, purpose: Purpose, from: TypeId, to: TypeId) -> String {
        if self.flags(from).has(Flags::literal(LiteralKind::Nil)) {
            return purpose.nil_message(&self.display(to));
        }
        self.checker.mismatch_message(purpose, self.presentable(from), self.presentable(to))
    }

    fn explain_requirement(&self, decl: DeclId, index: usize, subject: TypeId, other: TypeId) -> String {
        let (what, subject, other) = (self.checker.describe(decl), self.display(subject), self.display(other));
        match self.types.signature(self.types.decl(decl).signature()).requirements[index] {
            Requirement::Conforms { protocol, .. } => {
                format!("{what} requires that '{subject}' conform to '{}'", self.types.decl(protocol).name)
            }
            Requirement::SameType { .. } => {
                format!("{what} requires the types '{subject}' and '{other}' be equivalent")
            }
            Requirement::Superclass { .. } => format!("{what} requires that '{subject}' inherit from '{other}'"),
            Requirement::Layout { .. } => format!("{what} requires that '{subject}' be a class type"),
        }
    }

    fn explain_operator(&mut self, id: UseId) -> Diagnostic {
        let used = Rc::clone(&self.uses[id]);
        let operands: Vec<TypeId> =
            used.argument_values().iter().map(|&it| self.presentable(self.drafts[it].ty)).collect();
        let ast::Ident { name, span } = used.name;
        let compares = ["==", "!=", "??", "~=", "===", "!=="].contains(&name.as_str());
        for (index, &operand) in operands.iter().enumerate().filter(|_| !compares) {
            if let Some(payload) = self.types.optional_payload(operand) {
                let message = self.checker.mismatch_message(Purpose::Argument, operand, payload);
                return Diagnostic::error(self.drafts[used.argument_values()[index]].span, message);
            }
        }
        let shown: Vec<String> = operands.iter().map(|&ty| self.checker.display(ty)).collect();
        let message = match &shown[..] {
            [left, right] if name == "~=" => {
                format!("expression pattern of type '{left}' cannot match values of type '{right}'")
            }
            [left, right] if left == right => {
                format!("binary operator '{name}' cannot be applied to two '{left}' operands")
            }
            [left, right] => {
                format!("binary operator '{name}' cannot be applied to operands of type '{left}' and '{right}'")
            }
            _ => format!("unary operator '{name}' cannot be applied to an operand of type '{}'", shown.concat()),
        };
        Diagnostic::error(span, message)
    }

    pub(super) fn fail_labels(&mut self, id: UseId, decl: Option<DeclId>, params: &[FunctionParam]) -> bool {
        self.fail_by(0, |this| vec![this.explain_labels(&this.uses[id], decl, params)])
    }

    fn explain_labels(&self, used: &Use<'a>, decl: Option<DeclId>, params: &[FunctionParam]) -> Diagnostic {
        let arguments = used.arguments.clone().unwrap_or_default();
        let (message, culprit) =
            explain_mismatch(&self.slots(used, decl, params), &arguments.labels, arguments.trailing);
        let end = Span::new(used.span.end.saturating_sub(1), used.span.end);
        Diagnostic::error(culprit.map_or(end, |index| self.drafts[arguments.values[index]].span), message)
    }

    pub(super) fn fail_closure_shape(&mut self, id: ClosureId, closure: &ast::Closure, count: usize) -> bool {
        let (ty, span) = (self.closures[id].ty, self.closures[id].span);
        self.fail_with(span, |this| {
            let wanted = this.types.as_function(this.head(ty)).map_or(0, |function| function.params.len());
            let (shown, plural) = (this.display(ty), if wanted == 1 { "" } else { "s" });
            match count {
                _ if count == wanted => format!("the parameters of this closure do not match those of the expected type '{shown}'"),
                0 if closure.parameters.is_none() => {
                    format!("contextual type for closure argument list expects {wanted} argument{plural}, which cannot be implicitly ignored")
                }
                _ => {
                    let verb = if count == 1 { "was" } else { "were" };
                    format!("contextual closure type '{shown}' expects {wanted} argument{plural}, but {count} {verb} used in closure body")
                }
            }
        })
    }

    /// No candidate for a name fits.
    pub(super) fn fail_overloads(&mut self, id: UseId) -> bool {
        self.fail_by(0, |this| {
            let used = Rc::clone(&this.uses[id]);
            let all = this.candidates(&used);
            let usable: Vec<Candidate> = all.iter().copied().filter(|&it| this.is_usable(&used, it)).collect();
            let fitting: Vec<Candidate> =
                usable.iter().copied().filter(|it| this.fits_labels(&used, it.decl)).collect();
            if !fitting.is_empty() {
                return this.explain_types(id, &fitting);
            }
            vec![match (usable.is_empty(), this.base_of(&used, 0)) {
                (true, Some(base)) => this.explain_member(&used, base, all.first().map(|it| it.decl)),
                _ => this.explain_all_labels(&used, &usable),
            }]
        })
    }

    /// If the candidates fail alike, that is the explanation.
    fn explain_types(&mut self, id: UseId, candidates: &[Candidate]) -> Vec<Diagnostic> {
        let earlier = self.failure.take();
        let mut reasons: Vec<Rc<Failure>> = Vec::new();
        for &candidate in candidates {
            let attempt = |this: &mut Self| {
                this.is_diagnosing = true;
                this.commit(id, candidate)
            };
            self.probe(attempt, |_| ());
            reasons.extend(self.failure.take());
        }
        self.failure = earlier;
        let furthest = reasons.iter().map(|reason| reason.progress).max().unwrap_or(0);
        reasons.retain(|reason| reason.progress == furthest);
        let agree = reasons.windows(2).all(|pair| pair[0].diagnostics == pair[1].diagnostics);
        match reasons.first() {
            _ if self.is_operation(id) && !self.has_implicit_operand(id) => vec![self.explain_operator(id)],
            Some(reason) if agree || reasons.len() <= 3 || self.is_operation(id) => reason.diagnostics.clone(),
            _ => vec![self.explain_unwrapping(id).unwrap_or_else(|| self.no_exact_match(&self.uses[id], candidates))],
        }
    }

    fn has_implicit_operand(&self, id: UseId) -> bool {
        self.uses[id].argument_values().iter().any(|&it| self.flags(self.drafts[it].ty).has(Flags::IMPLICIT_BASE))
    }

    fn explain_unwrapping(&self, id: UseId) -> Option<Diagnostic> {
        self.uses[id].argument_values().iter().find_map(|&value| {
            let ty = self.presentable(self.drafts[value].ty);
            let message = self.checker.mismatch_message(Purpose::Argument, ty, self.types.optional_payload(ty)?);
            Some(Diagnostic::error(self.drafts[value].span, message))
        })
    }

    fn no_exact_match(&self, used: &Use<'a>, candidates: &[Candidate]) -> Diagnostic {
        let action = if used.arguments.is_some() { "call" } else { "reference" };
        let message = match candidates.first() {
            Some(first) => format!("no exact matches in {action} to {}", self.checker.describe_briefly(first.decl)),
            None => format!("cannot find '{}' in scope", used.name.name),
        };
        Diagnostic::error(used.name.span, message)
    }

    /// Blames the labels of the one candidate that is nearest to the call, if there is one.
    fn explain_all_labels(&self, used: &Use<'a>, candidates: &[Candidate]) -> Diagnostic {
        let labels = used.arguments.as_ref().map_or(&[][..], |arguments| &arguments.labels);
        let nearness = |candidate: &Candidate| {
            let own = &self.types.decl(candidate.decl).labels;
            (labels.iter().filter(|it| !it.is_empty() && own.contains(it)).count(), own.len() == labels.len())
        };
        let best = candidates.iter().map(nearness).max();
        let nearest: Vec<DeclId> =
            candidates.iter().filter(|it| Some(nearness(it)) == best).map(|it| it.decl).collect();
        let agree = nearest.windows(2).all(|pair| self.types.decl(pair[0]).labels == self.types.decl(pair[1]).labels);
        match nearest
            .first()
            .filter(|_| agree && used.labels.is_none())
            .and_then(|&decl| Some((decl, self.parameters(used, decl)?)))
        {
            Some((decl, params)) => self.explain_labels(used, Some(decl), params),
            None => self.no_exact_match(used, candidates),
        }
    }

    fn explain_member(&self, used: &Use<'a>, base: Base, unusable: Option<DeclId>) -> Diagnostic {
        let (sema, name, shown) = (self.checker.sema, self.member_name(used), self.display(base.instance));
        let instance = self.resolve(base.instance);
        let payload = self.types.optional_payload(instance).filter(|&it| self.variable(it).is_none());
        let has_member = |ty: TypeId| {
            !self.checker.members(ty, name).is_empty()
                || self.types.as_tuple(ty).is_some()
                || self.types.as_function(ty).is_some()
        };
        let message = match (unusable, &used.target) {
            (Some(decl), _) => self.explain_unusable(used, decl, base),
            _ if !base.is_metatype && payload.is_some_and(has_member) => {
                let wrapped = self.display(payload.unwrap_or(instance));
                match used.target {
                    Target::Value(_) => {
                        format!("value of optional type '{shown}' must be unwrapped to a value of type '{wrapped}'")
                    }
                    _ => format!(
                        "value of optional type '{shown}' must be unwrapped to refer to member '{name}' of wrapped base type '{wrapped}'"
                    ),
                }
            }
            (_, Target::Value(_)) if base.is_metatype => {
                format!("'{shown}' cannot be constructed because it has no accessible initializers")
            }
            (_, Target::Value(_)) => format!("cannot call value of non-function type '{shown}'"),
            _ if name == "subscript" => format!("value of type '{shown}' has no subscripts"),
            _ => {
                let kind = match (base.is_metatype, self.types.as_tuple(instance)) {
                    (true, _) => "type",
                    (false, Some(_)) => "value of tuple type",
                    (false, None) => "value of type",
                };
                let hint =
                    sema.similar_member(instance, name, self.context).map(|it| format!("; did you mean '{it}'?"));
                format!("{kind} '{shown}' has no member '{name}'{}", hint.unwrap_or_default())
            }
        };
        Diagnostic::error(used.name.span, message)
    }

    fn explain_unusable(&self, used: &Use<'a>, decl: DeclId, base: Base) -> String {
        let (sema, name, shown) = (self.checker.sema, self.member_name(used), self.display(base.instance));
        let is_unqualified = matches!(used.target, Target::Member(_, MemberStyle::Unqualified));
        match self.types.decl(decl).kind {
            _ if !sema.is_accessible(decl, self.context, used.span) => {
                let what = if name == "init" { format!("'{shown}' initializer") } else { format!("'{name}'") };
                format!("{what} is inaccessible due to '{}' protection level", sema.access_name(decl))
            }
            DeclKind::Init if base.is_metatype => {
                format!("'{shown}' cannot be constructed because it has no accessible initializers")
            }
            DeclKind::Case => format!("enum case '{name}' cannot be used as an instance member"),
            _ if self.is_static(decl) && base.is_metatype => {
                format!("static member '{name}' cannot be used on protocol metatype '({shown}).Type'")
            }
            _ if self.is_static(decl) => format!("static member '{name}' cannot be used on instance of type '{shown}'"),
            _ if is_unqualified && self.types.decl(self.context).kind == DeclKind::Var => format!(
                "cannot use instance member '{name}' within property initializer; property initializers run before 'self' is available"
            ),
            _ => format!("instance member '{name}' cannot be used on type '{shown}'"),
        }
    }

    /// Nothing is known of what remains.
    pub(super) fn fail_stuck(&mut self, group: &[usize]) -> bool {
        self.fail_by(0, |this| {
            let specific = group.iter().find_map(|&index| this.explain_waiting(&this.entries[index].constraint));
            let mut variables = Vec::new();
            group.iter().for_each(|&index| {
                this.for_each_variable_of(&this.entries[index].constraint, &mut |it| variables.push(it))
            });
            vec![specific.unwrap_or_else(|| this.explain_unknown(&variables, this.entries[group[0]].origin.span))]
        })
    }

    fn explain_waiting(&self, constraint: &Constraint) -> Option<Diagnostic> {
        match *constraint {
            Constraint::Literal { ty, kind: LiteralKind::Nil, .. } => {
                Some(Diagnostic::error(self.variables[self.unbound(ty)?].span, "'nil' requires a contextual type"))
            }
            Constraint::Resolve(id, _) if matches!(self.uses[id].target, Target::Member(_, MemberStyle::Implicit)) => {
                let ast::Ident { name, span } = self.uses[id].name;
                Some(Diagnostic::error(span, format!("cannot infer contextual base in reference to member '{name}'")))
            }
            _ => None,
        }
    }

    pub(super) fn explain_unknown(&self, variables: &[usize], span: Span) -> Diagnostic {
        let named = variables.iter().map(|&index| &self.variables[index]).find_map(|variable| {
            let message = match variable.role {
                Role::GenericParameter(name) => format!("generic parameter '{name}' could not be inferred"),
                Role::ClosureParameter(name) => {
                    format!("cannot infer type of closure parameter '{name}' without a type annotation")
                }
                Role::Value => return None,
            };
            Some(Diagnostic::error(variable.span, message))
        });
        named.unwrap_or_else(|| Diagnostic::error(span, AMBIGUOUS))
    }

    pub(super) fn explain_ambiguity(&self, id: UseId) -> Diagnostic {
        let used = &self.uses[id];
        let kind = if matches!(used.target, Target::Operator(_)) { "operator " } else { "" };
        let diagnostic =
            Diagnostic::error(used.name.span, format!("ambiguous use of {kind}'{}'", self.member_name(used)));
        let candidates = self.candidates(used).into_iter().map(|it| it.decl);
        let candidates = candidates.filter(|&decl| !self.checker.sema.is_library(decl) && self.fits_labels(used, decl));
        candidates.fold(diagnostic, |diagnostic, decl| {
            diagnostic.with_note(self.types.decl(decl).span, "found this candidate")
        })
    }
}
