//! Commits a name to one declaration: opens its generic signature, and relates its type to the arguments and result.

use std::rc::Rc;

use super::Solver;
use super::constraint::{Constraint, Origin, Reason, Score};
use super::draft::{
    Application, Candidate, Choice, ClosureSyntax, DraftId, DraftKind, MemberStyle, Resolution, Target, Use, UseId,
};
use super::overload::Base;
use super::relate::is_inout;
use super::state::{Change, Flags, Role};
use crate::base::Span;
use crate::sema::body::Purpose;
use crate::sema::body::arguments::{Matching, Source};
use crate::sema::body::closure_effects::closure_throws;
use crate::types::{
    Contents, DeclId, DeclKind, FunctionParam, FunctionType, Known, ParamOwnership, SubsId, TypeId, TypeKind,
};

impl<'a> Solver<'_, 'a> {
    pub(super) fn commit(&mut self, id: UseId, candidate: Candidate) -> bool {
        let (used, decl) = (Rc::clone(&self.uses[id]), candidate.decl);
        let written = self.checker.sema.interface_type(decl);
        if self.checker.is_error(written) {
            self.mistakes.get_or_insert_default();
            return false;
        }
        let base = self.base_of(&used, candidate.unwraps).map(|base| self.opened_base(&used, base));
        let instance = base.map(|base| base.instance);
        let Some(substitutions) = self.open_signature(id, decl, instance) else { return false };
        let ty = self.open(written, self.types.decl(decl).signature(), substitutions);
        let ty = instance.map_or(ty, |instance| self.with_self(ty, decl, instance));
        self.penalize_choice(&used, candidate);

        let mut erases = instance.is_some_and(|it| self.types.has(it, Contents::OPENED) && self.opens_base(&used));
        let (application, value) = match (self.parameters(&used, decl), self.types.as_function(ty), &used.arguments) {
            (Some(params), Some(function), Some(_)) => {
                let Some(matching) = self.matching(&used, Some(decl), params) else { return false };
                if !self.pass_arguments(id, function, Some(params), &matching, &mut erases)
                    || !self.pass_defaults(decl, function, &matching, used.span)
                    || !self.infer_thrown_types(&used, decl, substitutions, &matching)
                {
                    return false;
                }
                (Application::Direct(matching), function.result)
            }
            _ => (Application::None, self.value_type(decl, ty, base)),
        };
        let value = self.finish_value(value, erases, decl, &application);
        let (application, value) = match application {
            Application::None if used.arguments.is_some() => {
                let callee = self.add(DraftKind::Unapplied(id), value, used.name.span);
                let call = self.applied(callee, used.arguments.clone(), used.span);
                (Application::OfValue(call), self.drafts[call].ty)
            }
            application => (application, value),
        };
        let choice = Choice { decl, substitutions, base: instance, ty, application };
        self.record(Change::Resolve(id, Rc::new(Resolution::Decl(choice))));
        self.give_result(&used, value)
    }

    /// A function type does not say what it throws, so the `E` of a parameter's `throws(E)` is read off the argument's
    /// text. Failing that, it is `any Error`.
    fn infer_thrown_types(&mut self, used: &Use<'a>, decl: DeclId, args: SubsId, matching: &Matching) -> bool {
        let sema = self.checker.sema;
        if args.is_empty() {
            return true;
        }
        sema.written_parameters(decl).iter().zip(matching).all(|(parameter, source)| {
            let Some(written) = parameter.ty.thrown_type() else { return true };
            let wanted = self.open(sema.resolve_type(written, decl), self.types.decl(decl).signature(), args);
            match used.argument_values()[source.arguments()].first().and_then(|&value| self.thrown_by(value)) {
                Some(thrown) if self.unbound(wanted).is_some() => self.unify(thrown, wanted),
                _ => self.convert(wanted, self.types.any_error()),
            }
        })
    }

    fn thrown_by(&self, function: DraftId) -> Option<TypeId> {
        match self.drafts[function].kind {
            DraftKind::Local(local) => self.checker.thrown_types.get(&local).copied(),
            DraftKind::Closure(id) if let ClosureSyntax::Closure(closure) = self.closures[id].syntax => {
                match &closure.effects.thrown_type {
                    Some(written) => Some(self.checker.sema.resolve_type(written, self.context)),
                    None => (!closure_throws(closure)).then(|| self.types.known_type(Known::Never, &[])),
                }
            }
            DraftKind::Use(id)
                if let Target::Free(decls) = &self.uses[id].target
                    && let [decl] = decls[..] =>
            {
                self.checker.thrown_type(decl).filter(|&ty| self.types.is_concrete(ty))
            }
            _ => None,
        }
    }

    pub(super) fn give_result(&mut self, used: &Use<'a>, value: TypeId) -> bool {
        let reason = Reason::Value(Purpose::Value, value, used.result);
        self.require(Constraint::Equal(value, used.result), used.span, reason)
    }

    fn opens_base(&self, used: &Use<'a>) -> bool {
        self.base_of(used, 0).is_some_and(|base| matches!(self.types.kind(base.instance), TypeKind::Existential(_)))
    }

    /// An implicit member of a protocol comes from an extension that says which type `Self` is.
    fn opened_base(&mut self, used: &Use<'a>, base: Base) -> Base {
        let instance = self.resolve(base.instance);
        let instance = match (self.types.kind(instance), &used.target) {
            (TypeKind::Existential(_), Target::Member(_, MemberStyle::Implicit)) => self.fresh(used.span),
            (TypeKind::Existential(_), _) => self.checker.open_existential(instance),
            _ => instance,
        };
        Base { instance, ..base }
    }

    fn penalize_choice(&mut self, used: &Use<'a>, candidate: Candidate) {
        let decl = self.types.decl(candidate.decl);
        if self.checker.sema.has_attribute(candidate.decl, "_disfavoredOverload") {
            self.penalize(Score::DISFAVORED);
        }
        if candidate.unwraps > 0 {
            self.penalize(Score::FORCED);
        }
        if decl.kind == DeclKind::Func && (used.arguments.is_none() || self.parameters(used, candidate.decl).is_none())
        {
            self.penalize(Score::UNAPPLIED);
        }
    }

    /// Makes the generic arguments, and enforces their requirements.
    pub(super) fn open_signature(&mut self, id: UseId, decl: DeclId, base: Option<TypeId>) -> Option<SubsId> {
        let (types, span) = (self.types, self.uses[id].name.span);
        let signature = types.decl(decl).signature();
        if signature.is_empty() {
            return Some(SubsId::EMPTY);
        }
        let parent = types.decl(decl).parent?;
        let mut args = match base {
            Some(base) if self.variable(base).is_some() => vec![base],
            Some(base) => types.list(self.checker.sema.context_substitutions(base, decl, self.context)).to_vec(),
            None if self.checker.is_member(decl) => Vec::new(),
            None => types.list(types.identity_subs(self.checker.sema.generic_signature(parent))).to_vec(),
        };
        for param in types.signature(signature).params.iter().skip(args.len()) {
            args.push(self.fresh_with(Flags::NONE, Role::GenericParameter(param.name), span));
        }
        let args = types.subs(&args);
        let holds = types.signature(signature).requirements.iter().enumerate().all(|(index, requirement)| {
            let requirement = requirement.map_types(|ty| self.open(ty, signature, args));
            self.require(requirement.into(), span, Reason::requirement(Some(id), decl, index, requirement))
        });
        holds.then_some(args)
    }

    /// A class's `Self`, and what its initializers make, are the class that the member is used on.
    fn with_self(&self, ty: TypeId, decl: DeclId, instance: TypeId) -> TypeId {
        let types = self.types;
        match types.as_function(ty) {
            Some(function) if types.decl(decl).kind == DeclKind::Init && self.checker.is_class(instance) => {
                let result = if types.decl(decl).modifiers.is_failable { types.optional(instance) } else { instance };
                types.function(FunctionType { result, ..function.clone() })
            }
            _ => types.transform(ty, false, Contents::DYNAMIC_SELF, |part| {
                matches!(types.kind(part), TypeKind::DynamicSelf(_)).then_some(instance)
            }),
        }
    }

    /// The type of a name that is not applied. An instance method named on its type takes the instance first.
    pub(super) fn value_type(&self, decl: DeclId, ty: TypeId, base: Option<Base>) -> TypeId {
        match base {
            Some(Base { instance, is_metatype: true }) if !self.is_static(decl) => {
                let is_mutating = self.types.decl(decl).modifiers.is_mutating;
                let ownership = if is_mutating { ParamOwnership::Inout } else { ParamOwnership::Default };
                self.types
                    .function(FunctionType::new([FunctionParam { ownership, ..FunctionParam::new(instance) }], ty))
            }
            _ => ty,
        }
    }

    fn finish_value(&mut self, mut value: TypeId, erases: bool, decl: DeclId, application: &Application) -> TypeId {
        let (span, declared) = (self.origin.span, self.types.decl(decl));
        if erases {
            let result = self.fresh(span);
            self.schedule(Constraint::Erase { from: value, result });
            value = result;
        }
        let gives_value = declared.kind == DeclKind::Var || matches!(application, Application::Direct(_));
        if declared.modifiers.is_implicitly_unwrapped && gives_value {
            let result = self.fresh(span);
            self.defer(Constraint::Unwrappable { optional: value, result });
            value = result;
        }
        value
    }

    /// `written` are the parameters as declared. Sets `erases` if the result may name an opened argument.
    pub(super) fn pass_arguments(
        &mut self,
        id: UseId,
        function: &FunctionType,
        written: Option<&[FunctionParam]>,
        matching: &Matching,
        erases: &mut bool,
    ) -> bool {
        let used = Rc::clone(&self.uses[id]);
        function.params.iter().zip(matching).enumerate().all(|(index, (param, source))| {
            let param = &FunctionParam { is_variadic: matches!(source, Source::Variadic(..)), ..*param };
            let is_generic = written.is_some_and(|written| {
                let ty = written[index].ty;
                matches!(self.types.kind(self.checker.instance_type(ty).unwrap_or(ty)), TypeKind::Param { .. })
            });
            used.argument_values()[source.arguments()].iter().all(|&value| {
                let may_open = is_generic && self.may_open(value, param.ty, function.result, erases);
                self.pass_argument(id, value, param, may_open)
            })
        })
    }

    fn pass_defaults(&mut self, decl: DeclId, function: &FunctionType, matching: &Matching, span: Span) -> bool {
        (0..matching.len()).filter(|&index| matches!(matching[index], Source::Default)).all(|index| {
            let Some(own) = self.checker.sema.deciding_default_type(decl, index) else { return true };
            let wanted = function.params[index].ty;
            self.require(Constraint::Equal(own, wanted), span, Reason::Value(Purpose::DefaultArgument, own, wanted))
        })
    }

    /// If the result mentions the parameter's type, it must be known now whether the argument is an existential.
    fn may_open(&self, value: DraftId, param: TypeId, result: TypeId, erases: &mut bool) -> bool {
        let mut is_mentioned = false;
        self.for_each_unbound(param, &mut |own| {
            self.for_each_unbound(result, &mut |other| is_mentioned |= own == other)
        });
        let given = self.types.kind(self.head(self.drafts[value].ty));
        let is_existential = matches!(given, TypeKind::Existential(_) | TypeKind::ExistentialMetatype { .. });
        *erases |= is_existential && is_mentioned;
        is_existential || !is_mentioned
    }

    pub(super) fn pass_argument(&mut self, call: UseId, value: DraftId, param: &FunctionParam, may_open: bool) -> bool {
        let (from, span) = (self.drafts[value].ty, self.drafts[value].span);
        let to = self.argument_type(param);
        let reason = Reason::Argument { call, from, to, may_open };
        let has_ampersand = matches!(self.drafts[value].kind, DraftKind::InOut(_));
        let is_operator = matches!(self.uses[call].target, Target::Operator(_));
        if !is_inout(param)
            && let Some(holds) = self.pass_pointer(value, to, is_operator)
        {
            return holds || self.fail(Origin { span, reason });
        }
        if has_ampersand != is_inout(param) && (has_ampersand || !is_operator) {
            return self.fail_with(span, |this| match has_ampersand {
                false if matches!(this.drafts[value].kind, DraftKind::Literal(_)) => {
                    "cannot pass immutable value as inout argument: literals are not mutable".into()
                }
                true => format!("'&' used with non-inout argument of type '{}'", this.display(to)),
                false => {
                    format!("passing value of type '{}' to an inout parameter requires explicit '&'", this.display(to))
                }
            });
        }
        let opens = may_open
            && self.flags(to).has(Flags::CONSTRAINED)
            && matches!(self.types.kind(self.head(from)), TypeKind::Existential(_));
        self.require(
            if is_inout(param) && !opens { Constraint::Equal(from, to) } else { Constraint::Convert { from, to } },
            span,
            reason,
        )
    }
}
