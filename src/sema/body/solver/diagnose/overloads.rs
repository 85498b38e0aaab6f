//! Explains why no declaration of a name fits its use.

use std::rc::Rc;

use super::Failure;
use crate::base::{Diagnostic, Span};
use crate::sema::body::Purpose;
use crate::sema::body::arguments::explain_mismatch;
use crate::sema::body::solver::Solver;
use crate::sema::body::solver::draft::{Candidate, DraftKind, MemberStyle, Target, Use, UseId};
use crate::sema::body::solver::overload::{Base, Viable};
use crate::sema::body::solver::state::Flags;
use crate::types::{DeclId, DeclKind, FunctionParam, Known, TypeId};

impl<'a> Solver<'_, 'a> {
    pub(in crate::sema::body::solver) fn fail_labels(
        &mut self,
        id: UseId,
        decl: Option<DeclId>,
        params: &[FunctionParam],
    ) -> bool {
        self.fail_by(0, |this| vec![this.explain_labels(&this.uses[id], decl, params)])
    }

    fn explain_labels(&self, used: &Use<'a>, decl: Option<DeclId>, params: &[FunctionParam]) -> Diagnostic {
        let arguments = used.arguments.clone().unwrap_or_default();
        let (message, culprit) =
            explain_mismatch(&self.slots(used, decl, params), &arguments.labels, arguments.trailing);
        let end = Span::new(used.span.end.saturating_sub(1), used.span.end);
        Diagnostic::error(culprit.map_or(end, |index| self.drafts[arguments.values[index]].span), message)
    }

    /// No candidate for a name fits.
    pub(in crate::sema::body::solver) fn fail_overloads(&mut self, id: UseId) -> bool {
        // Entering the waiting closures first lets the message name the types that they give.
        let has_closures = self.queues.last().is_some_and(|queue| !queue.is_empty());
        if self.is_diagnosing && !self.is_probing && has_closures && self.uses[id].target.base().is_some() {
            let origin = self.origin;
            if !self.propagate() {
                return false;
            }
            self.origin = origin;
        }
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
        let suiting: Vec<Candidate> =
            self.viable_alone(id, candidates).iter().filter(|it| it.is_certain).map(|it| it.candidate).collect();
        let is_in_result = !suiting.is_empty() && !self.is_operation(id);
        let candidates = if is_in_result { &suiting } else { candidates };
        let earlier = self.failure.take();
        let mut reasons: Vec<Rc<Failure>> = Vec::new();
        let sema = self.checker.sema;
        for &candidate in candidates.iter().filter(|it| !sema.has_attribute(it.decl, "_disfavoredOverload")) {
            let attempt = |this: &mut Self| {
                this.is_diagnosing = true;
                this.commit(id, candidate)
            };
            self.probe(attempt, |_| ());
            reasons.extend(self.failure.take());
        }
        self.failure = earlier;
        let is_in_context = |reason: &Rc<Failure>| reason.progress > self.resolutions.iter().flatten().count();
        // A `.member` is looked up last, so the candidates that got that far suit the other arguments.
        if self.has_implicit_operand(id) && reasons.iter().any(is_in_context) {
            reasons.retain(is_in_context);
        }
        let agree = reasons.windows(2).all(|pair| pair[0].diagnostics == pair[1].diagnostics);
        match reasons.first() {
            _ if self.is_operation(id) && !self.has_implicit_operand(id) => vec![self.explain_operator(id)],
            Some(reason) if agree || self.uses[id].arguments.is_none() || self.looks_up_key(id) => {
                reason.diagnostics.clone()
            }
            _ if is_in_result => {
                let (used, wanted) = (&self.uses[id], self.display(self.uses[id].result));
                vec![Diagnostic::error(
                    used.name.span,
                    format!(
                        "no '{}' candidates produce the expected contextual result type '{wanted}'",
                        self.member_name(used)
                    ),
                )]
            }
            _ if self.is_operation(id) => vec![self.explain_operator(id)],
            _ => vec![self.explain_unwrapping(id).unwrap_or_else(|| self.no_exact_match(&self.uses[id], candidates))],
        }
    }

    /// The candidates that would fit if nothing were wanted of the result.
    pub(super) fn viable_alone(&mut self, id: UseId, candidates: &[Candidate]) -> Vec<Viable> {
        let used = Rc::clone(&self.uses[id]);
        self.uses[id] = Rc::new(Use { result: self.fresh(used.span), ..Use::clone(&used) });
        let viable = self.viable_candidates(id, candidates);
        self.uses[id] = used;
        viable
    }

    /// Whether it subscripts a dictionary, whose first subscript is surely the one that is meant.
    fn looks_up_key(&self, id: UseId) -> bool {
        let used = &self.uses[id];
        used.name.name == "subscript"
            && self.base_of(used, 0).is_some_and(|base| self.types.as_known(base.instance, Known::Dictionary).is_some())
    }

    /// A generic subscript or initializer is often the last overload left, without being the one that was meant.
    pub(super) fn explain_among_overloads(&self, id: UseId, decl: DeclId, index: usize) -> Option<Diagnostic> {
        let (used, declared) = (&self.uses[id], self.types.decl(decl));
        let requirements = |decl: DeclId| &self.types.signature(self.types.decl(decl).signature()).requirements;
        let is_own = !requirements(declared.parent?).contains(&requirements(decl)[index]);
        let mut fitting = self.candidates(used);
        fitting.retain(|it| self.fits_labels(used, it.decl) && !self.has_own_generics(it.decl));
        let is_overloaded =
            matches!(declared.kind, DeclKind::Subscript | DeclKind::Init) && is_own && !fitting.is_empty();
        is_overloaded.then(|| self.no_exact_match(used, &fitting))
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
        let is_string =
            self.base_of(used, 0).is_some_and(|base| self.types.as_known(base.instance, Known::String).is_some());
        let is_int =
            |&value: &usize| self.types.as_known(self.presentable(self.drafts[value].ty), Known::Int).is_some();
        if is_string && used.name.name == "subscript" && used.argument_values().iter().any(is_int) {
            let message =
                "'subscript(_:)' is unavailable: cannot subscript String with an Int, use a String.Index instead.";
            return Diagnostic::error(used.name.span, message);
        }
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
            (
                labels.iter().filter(|it| !it.is_empty() && own.contains(it)).count(),
                std::cmp::Reverse(own.len().abs_diff(labels.len())),
                own.iter().zip(labels).filter(|pair| pair.0 == pair.1).count(),
            )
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
                        "value of optional type '{shown}' must be unwrapped to refer to member '{name}' \
                            of wrapped base type '{wrapped}'"
                    ),
                }
            }
            (_, &Target::Value(callee))
                if let DraftKind::Unapplied(case) = self.drafts[callee].kind
                    && self.names_case(case) =>
            {
                format!("enum case '{}' has no associated values", self.uses[case].name.name)
            }
            (_, Target::Value(_)) if base.is_metatype && !self.types.is_type_parameter(instance) => {
                format!("'{shown}' cannot be constructed because it has no accessible initializers")
            }
            (_, Target::Value(_)) if !base.is_metatype => format!("cannot call value of non-function type '{shown}'"),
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

    fn names_case(&self, id: UseId) -> bool {
        self.candidates(&self.uses[id]).iter().any(|candidate| self.types.decl(candidate.decl).kind == DeclKind::Case)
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
                "cannot use instance member '{name}' within property initializer; property \
                    initializers run before 'self' is available"
            ),
            _ if is_unqualified => format!("instance member '{name}' cannot be used on type '{shown}'"),
            _ => format!(
                "instance member '{name}' cannot be used on type '{shown}'; did you mean to use \
                    a value of this type instead?"
            ),
        }
    }
}
