//! Explains why an expression has no solution.
//!
//! The search is run again, and each dead end describes itself. The one that got furthest is reported.

mod operators;
mod overloads;

use std::rc::Rc;

use super::constraint::{Constraint, Origin, Reason};
use super::draft::{ClosureId, DraftKind, LiteralKind, MemberStyle, Target, UseId};
use super::state::{Flags, Role};
use super::{Expected, Solver};
use crate::base::{Diagnostic, OrderedSet, Span, Symbol};
use crate::sema::body::Purpose;
use crate::syntax::ast;
use crate::types::{Contents, DeclId, DeclKind, Requirement, TypeId, TypeKind, Types};

pub(super) struct Failure {
    diagnostics: Vec<Diagnostic>,
    /// How many names had been resolved.
    progress: usize,
}

pub(super) const AMBIGUOUS: &str = "type of expression is ambiguous without a type annotation";

pub(in crate::sema::body) const TOO_COMPLEX: &str = "the compiler is unable to type-check this expression in \
    reasonable time; try breaking up the expression into distinct sub-expressions";

impl Failure {
    /// Whether it names a type that was still unknown.
    fn is_vague(&self) -> bool {
        self.diagnostics.iter().any(|it| it.message.contains("'_'"))
    }
}

impl Solver<'_, '_> {
    pub(super) fn into_diagnostics(self, span: Span) -> Vec<Diagnostic> {
        let message = match (self.mistakes, self.failure) {
            _ if self.is_oversized.get() => Types::size_limit_message(),
            (Some(mistakes), _) => return mistakes,
            (None, Some(failure)) if self.steps <= self.budget || !failure.is_vague() => {
                return failure.diagnostics.clone();
            }
            _ if self.steps <= self.budget => AMBIGUOUS.into(),
            _ => {
                return vec![
                    Diagnostic::error(span, TOO_COMPLEX)
                        .with_note(span, format!("the limit for this expression is {} steps", self.budget)),
                ];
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
        self.presentable_within(ty, &[])
    }

    /// `open` are the variables that are being presented, which may be bounds of each other.
    fn presentable_within(&self, ty: TypeId, open: &[usize]) -> TypeId {
        self.types.transform(self.resolve(ty), false, Contents::VARIABLE, |part| {
            let variable = self.variable(part).filter(|variable| !open.contains(variable))?;
            let open = [open, &[variable]].concat();
            self.entries.iter().filter(|entry| entry.is_pending).find_map(|entry| match entry.constraint {
                Constraint::Literal { ty, kind, element }
                    if kind != LiteralKind::Nil && self.unbound(ty) == Some(variable) =>
                {
                    Some(self.presentable_within(self.default_literal_type(kind, element), &open))
                }
                Constraint::Convert { from, to } if self.unbound(to) == Some(variable) => (self.is_settled(from)
                    || self.flags(from).has(Flags::LITERAL))
                .then(|| self.presentable_within(from, &open)),
                _ => None,
            })
        })
    }

    pub(super) fn display(&self, ty: TypeId) -> String {
        self.checker.display(self.presentable(ty))
    }

    /// What the value of a draft is wanted as.
    pub(super) fn context_of(&self, ty: TypeId) -> Expected {
        self.entries.iter().find_map(|entry| match entry.origin.reason {
            Reason::Value(purpose, from, to) if from == ty && purpose != Purpose::Value => Some((to, purpose)),
            Reason::Argument { from, to, call, .. } if from == ty && !self.is_operation(call) => {
                Some((to, Purpose::Argument))
            }
            _ => None,
        })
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
            Reason::Requirement { call: Some(call), decl, index, .. }
                if let Some(diagnostic) = self.explain_among_overloads(call, decl, index) =>
            {
                return diagnostic;
            }

            Reason::Value(Purpose::Branch, _, to) if let Some([then, otherwise]) = self.unconstrained_branches(to) => {
                format!("result values in '? :' expression have mismatching types '{then}' and '{otherwise}'")
            }

            Reason::Value(_, from, to) if let Some(message) = self.missing_payload(from, to, span) => message,
            // The type of a name, or of a ternary, has come from further out.
            Reason::Value(purpose @ (Purpose::Value | Purpose::Branch), from, to) => {
                self.explain_mismatch(self.context_of(to).map_or(purpose, |it| it.1), from, to)
            }
            Reason::Value(purpose, from, to) => self.explain_mismatch(purpose, from, to),
            Reason::Argument { call, from, to, .. } => self.explain_argument(call, from, to),
            Reason::Requirement { decl, index, subject, other, .. } => {
                self.explain_requirement(decl, index, subject, other)
            }
            Reason::Unwrap { operand, is_forced: true } => {
                format!("cannot force unwrap value of non-optional type '{}'", self.display(operand))
            }
            Reason::Unwrap { operand, .. } => {
                format!("cannot use optional chaining on non-optional value of type '{}'", self.display(operand))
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

    /// For a `.name` that gives a function where that function's result is wanted.
    fn missing_payload(&self, from: TypeId, to: TypeId, span: Span) -> Option<String> {
        let name = self.checker.sema.sources.text(span).strip_prefix('.')?;
        let function = self.types.as_function(self.resolve(from)).filter(|it| it.result == self.resolve(to))?;
        let params: Vec<TypeId> = function.params.iter().map(|param| param.ty).collect();
        (!params.is_empty()).then(|| {
            format!("member '{name}' expects argument of type '{}'", self.display(self.types.tuple_or_single(&params)))
        })
    }

    fn explain_argument(&self, call: UseId, from: TypeId, to: TypeId) -> String {
        let used = &self.uses[call];
        if let Some(base) = self.base_of(used, 0).filter(|_| self.types.has(self.resolve(to), Contents::OPENED)) {
            let (name, base) = (self.member_name(used), self.display(base.instance));
            return format!(
                "member '{name}' cannot be used on value of type '{base}'; consider using a generic constraint instead"
            );
        }
        let Some(name) = self.conflicting_parameter(call, from, to) else {
            return self.explain_mismatch(Purpose::Argument, from, to);
        };
        format!(
            "conflicting arguments to generic parameter '{name}' ('{}' vs. '{}')",
            self.display(to),
            self.display(from)
        )
    }

    /// The types of the branches of the ternary that gives `result`, if the whole expression has no context.
    fn unconstrained_branches(&self, result: TypeId) -> Option<[String; 2]> {
        self.drafts
            .last()
            .filter(|root| !matches!(root.kind, DraftKind::Coerce(_)) || self.variable(root.ty).is_some())?;
        self.drafts.iter().find_map(|draft| match draft.kind {
            DraftKind::Ternary([_, then, otherwise]) if draft.ty == result => {
                Some([then, otherwise].map(|it| self.display(self.drafts[it].ty)))
            }
            _ => None,
        })
    }

    /// The generic parameter that `to` stands for, if another argument has decided it.
    fn conflicting_parameter(&self, call: UseId, from: TypeId, to: TypeId) -> Option<Symbol> {
        let Role::GenericParameter(name) = self.variables[self.variable(to)?].role else { return None };
        let mut others = self.uses[call].argument_values().iter().map(|&value| self.drafts[value].ty);
        let is_optional = self.types.optional_payload(self.head(from)).is_some();
        (!is_optional && others.any(|other| other != from && self.presentable(other) == self.presentable(to)))
            .then_some(name)
    }

    pub(super) fn is_operation(&self, id: UseId) -> bool {
        matches!(self.uses[id].target, Target::Operator(_)) && self.uses[id].arguments.is_some()
    }

    fn explain_mismatch(&self, purpose: Purpose, from: TypeId, to: TypeId) -> String {
        if self.flags(from).has(Flags::literal(LiteralKind::Nil)) {
            return purpose.nil_message(&self.display(to));
        }
        self.checker.mismatch_message(purpose, self.presentable(from), self.presentable(to))
    }

    fn explain_requirement(&self, decl: DeclId, index: usize, subject: TypeId, other: TypeId) -> String {
        let never_conforms = matches!(
            self.types.kind(self.head(subject)),
            TypeKind::Existential(_) | TypeKind::Function(_) | TypeKind::Tuple(_)
        );
        let (what, subject, other) = (self.checker.describe(decl), self.display(subject), self.display(other));
        let requirements = |decl: DeclId| &self.types.signature(self.types.decl(decl).signature()).requirements;
        let requirement = requirements(decl)[index];
        let what = match (self.types.decl(decl).parent, self.checker.owner(decl)) {
            (Some(parent), Some(owner))
                if self.types.decl(decl).kind != DeclKind::Var && requirements(parent).contains(&requirement) =>
            {
                format!("referencing {what} on '{}'", self.types.decl(owner).name)
            }
            _ => what,
        };
        match requirement {
            Requirement::Conforms { protocol, .. } if never_conforms => {
                format!("type '{subject}' cannot conform to '{}'", self.types.decl(protocol).name)
            }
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

    pub(super) fn fail_closure_shape(&mut self, id: ClosureId, closure: &ast::Closure, count: usize) -> bool {
        let (ty, span) = (self.closures[id].ty, self.closures[id].span);
        self.fail_with(span, |this| {
            let wanted = this.types.as_function(this.head(ty)).map_or(0, |function| function.params.len());
            let (shown, plural) = (this.display(ty), if wanted == 1 { "" } else { "s" });
            match count {
                0 if closure.parameters.is_none() => {
                    format!(
                        "contextual type for closure argument list expects {wanted} argument{plural}, \
                        which cannot be implicitly ignored"
                    )
                }
                _ => {
                    let verb = if count == 1 { "was" } else { "were" };
                    format!(
                        "contextual closure type '{shown}' expects {wanted} argument{plural}, but \
                        {count} {verb} used in closure body"
                    )
                }
            }
        })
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
                Some(Diagnostic::error(
                    span,
                    format!("reference to member '{name}' cannot be resolved without a contextual type"),
                ))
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
        let sema = self.checker.sema;
        let fitting: Vec<DeclId> =
            self.candidates(used).into_iter().map(|it| it.decl).filter(|&decl| self.fits_labels(used, decl)).collect();
        let name = match fitting.iter().map(|&decl| sema.full_name(decl)).collect::<OrderedSet<_>>() {
            names if names.len() == 1 => names[0].clone(),
            _ => self.member_name(used).to_string(),
        };
        let diagnostic = Diagnostic::error(used.name.span, format!("ambiguous use of {kind}'{name}'"));
        fitting.into_iter().filter(|&decl| !sema.is_library(decl)).fold(diagnostic, |diagnostic, decl| {
            diagnostic.with_note(self.types.decl(decl).span, "found this candidate")
        })
    }
}
