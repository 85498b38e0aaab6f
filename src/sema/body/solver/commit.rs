//! Commits a name to one declaration: opens its generic signature, and relates its type to the arguments and result.

use std::rc::Rc;

use super::Solver;
use super::constraint::{Constraint, Origin, Reason, Score};
use super::draft::{
    Application, Arguments, Candidate, Choice, ClosureSyntax, DraftId, DraftKind, MemberStyle, Resolution, Target, Use,
    UseId,
};
use super::overload::Base;
use super::relate::is_inout;
use super::state::{Change, Flags, Role};
use crate::base::Symbol;
use crate::sema::body::Purpose;
use crate::sema::body::arguments::{Matching, Source};
use crate::sema::body::closure_effects::closure_throws;
use crate::sema::tree::Literal;
use crate::syntax::ast;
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
                if !self.pass_arguments(id, function, Some(params), &matching, &mut erases) {
                    return false;
                }
                if !self.infer_thrown_types(&used, decl, substitutions, &matching) {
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
                _ => self.convert(wanted, self.checker.any_error()),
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

    fn give_result(&mut self, used: &Use<'a>, value: TypeId) -> bool {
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
    fn pass_arguments(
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

    fn pass_argument(&mut self, call: UseId, value: DraftId, param: &FunctionParam, may_open: bool) -> bool {
        let (from, span) = (self.drafts[value].ty, self.drafts[value].span);
        let to = self.argument_type(param);
        let reason = Reason::Argument { call, from, to, may_open };
        let has_ampersand = matches!(self.drafts[value].kind, DraftKind::InOut(_));
        if let Some(holds) = self.pass_pointer(value, to, has_ampersand && !is_inout(param)) {
            return holds || self.fail(Origin { span, reason });
        }
        let is_operator = matches!(self.uses[call].target, Target::Operator(_));
        if has_ampersand != is_inout(param) && (has_ampersand || !is_operator) {
            return self.fail_with(span, |this| match has_ampersand {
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

    /// `&variable`, `&array` or a mutable pointer where a pointer is wanted. `None` for any other argument.
    fn pass_pointer(&mut self, value: DraftId, to: TypeId, is_address: bool) -> Option<bool> {
        let to = self.head(to);
        if !self.checker.is_pointer(to) {
            return None;
        }
        let from = self.head(self.drafts[value].ty);
        let given = if is_address {
            self.types.array_element(from).unwrap_or(from)
        } else if self.checker.pointer_converts(from, to) {
            self.types.as_nominal(from)?.1.first().copied().unwrap_or(TypeId::VOID)
        } else {
            return None;
        };
        self.penalize(Score::TO_OPTIONAL);
        Some(self.types.as_nominal(to)?.1.first().is_none_or(|&pointee| self.unify(given, pointee)))
    }

    /// Resolves what no declaration stands behind: a call of a function value, a tuple's element, a key path
    /// subscript, or a dynamic member. `None` for anything else.
    pub(super) fn resolve_structurally(&mut self, id: UseId, used: &Use<'a>, base: Base) -> Option<bool> {
        let (resolution, value) = match (&used.target, self.types.kind(base.instance), &used.arguments) {
            (Target::Value(_), TypeKind::Function(function), _) if !base.is_metatype => {
                let Some(matching) = self.matching(used, None, &function.params) else {
                    return Some(self.fail_labels(id, None, &function.params));
                };
                if !self.pass_arguments(id, function, None, &matching, &mut false) {
                    return Some(false);
                }
                (Resolution::Call(base.instance, matching), function.result)
            }
            (Target::Member(..), _, Some(arguments))
                if used.name.name == "subscript" && arguments.labels[..] == ["keyPath"] =>
            {
                let (path, value) = (arguments.values[0], self.fresh(used.span));
                if let Some(read) = self.read_partial_key_path(used, path) {
                    return Some(self.forward(id, read));
                }
                let wanted = self.checker.library_type("KeyPath", &[self.drafts[used.target.base()?].ty, value])?;
                if !self.pass_argument(id, path, &FunctionParam::new(wanted), false) {
                    return Some(false);
                }
                (Resolution::KeyPathApply, value)
            }
            (Target::Member(base, style), TypeKind::Tuple(_), Some(_)) if used.name.name != "subscript" => {
                let element = self.member(*base, *style, used.name, None, used.span);
                let call = self.applied(element, used.arguments.clone(), used.span);
                return Some(self.forward(id, call));
            }
            (Target::Member(..), TypeKind::Tuple(elements), None) if !base.is_metatype => {
                let by_label = elements.iter().position(|element| element.label == used.name.name);
                let index = by_label.or_else(|| used.name.name.as_str().parse().ok())?;
                (Resolution::TupleElement(index), elements.get(index)?.ty)
            }
            (&Target::Member(value, MemberStyle::Written), TypeKind::Nominal { decl, .. }, _)
                if self.checker.sema.has_attribute(*decl, "dynamicMemberLookup")
                    && self.candidates(used).is_empty() =>
            {
                let member = self.dynamic_member(used, value, base)?;
                return Some(self.forward(id, member));
            }
            (&Target::Value(value), TypeKind::Nominal { decl, .. }, Some(arguments))
                if !base.is_metatype && self.checker.sema.has_attribute(*decl, "dynamicCallable") =>
            {
                let call = self.dynamic_call(used, value, arguments, base);
                return Some(self.forward(id, call));
            }
            _ => return None,
        };
        self.record(Change::Resolve(id, Rc::new(resolution)));
        Some(self.give_result(used, value))
    }

    /// A `PartialKeyPath` gives an `Any` and an `AnyKeyPath` an `Any?`. Neither is written through.
    fn read_partial_key_path(&mut self, used: &Use<'a>, path: DraftId) -> Option<DraftId> {
        let (class, _) = self.types.as_nominal(self.head(self.drafts[path].ty))?;
        let erased =
            ["PartialKeyPath", "AnyKeyPath"].into_iter().find(|&it| self.checker.library(it) == Some(class))?;
        let name = ast::Ident { name: format!("_getAt{erased}").into(), ..used.name };
        let arguments = Arguments {
            labels: ["root", "keyPath"].into_iter().map(Symbol::new).collect(),
            ..Arguments::unlabelled(&[used.target.base()?, path])
        };
        Some(self.add_use(
            Target::Free(self.checker.library_functions(name.name)),
            (name, None),
            Some(arguments),
            used.span,
        ))
    }

    /// `value.dynamicallyCall(withArguments: [...])`, or the same with a dictionary literal of labels and values.
    fn dynamic_call(&mut self, used: &Use<'a>, value: DraftId, arguments: &Arguments, base: Base) -> DraftId {
        let (name, span) = (ast::Ident { name: "dynamicallyCall".into(), ..used.name }, used.span);
        let methods = self.checker.members(self.resolve(base.instance), name.name);
        let is_positional = arguments.labels.iter().all(|label| label.is_empty())
            && methods.iter().any(|&it| self.types.decl(it).labels[..] == ["withArguments"]);
        let (label, all) = if is_positional {
            ("withArguments", self.array(&arguments.values, span))
        } else {
            let entry =
                |(label, &value): (&Symbol, _)| [self.literal(Literal::String(label.as_str().into()), span), value];
            let entries: Vec<_> = arguments.labels.iter().zip(&arguments.values).map(entry).collect();
            ("withKeywordArguments", self.dictionary(&entries, span))
        };
        self.member(value, MemberStyle::Written, name, Some(Arguments::labelled(label, all)), span)
    }

    /// `value[dynamicMember: "name"]`, or the same with `\.name` if that is what the subscript takes.
    fn dynamic_member(&mut self, used: &Use<'a>, value: DraftId, base: Base) -> Option<DraftId> {
        let subscripts = self.checker.members(self.resolve(base.instance), "subscript".into());
        let &subscript = subscripts.iter().find(|&&decl| self.types.decl(decl).labels[..] == ["dynamicMember"])?;
        let index = self.types.as_function(self.checker.sema.interface_type(subscript))?.params.first()?.ty;
        let key = match self.checker.is_class(index) {
            true => self.closure(ClosureSyntax::Property(used.name), used.name.span),
            false => self.literal(Literal::String(used.name.name.as_str().into()), used.name.span),
        };
        let arguments = Arguments::labelled("dynamicMember", key);
        let name = ast::Ident { name: "subscript".into(), ..used.name };
        let member = self.member(value, MemberStyle::Unqualified, name, Some(arguments), used.span);
        Some(self.applied(member, used.arguments.clone(), used.span))
    }
}
