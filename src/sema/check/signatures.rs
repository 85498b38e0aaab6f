//! The rules for the parameters and generic parameters of one declaration, and for the types that it exposes.

use crate::sema::Sema;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Access, Contents, DeclId, DeclKind, Requirement, SignatureId, TypeId, TypeKind};

impl Sema<'_> {
    pub(super) fn check_signature(&self, id: DeclId) {
        let fault = self.clause_fault(id).or_else(|| self.unused_parameter(id)).or_else(|| self.exposure_fault(id));
        fault.into_iter().for_each(|message| self.error(self.decl(id).span, message));
        if self.is_requirement(id) && self.decl(id).opaque_bounds.get().is_some() {
            let message = "'some' type cannot be the return type of a protocol requirement; did you mean to add an associated type?";
            self.error(self.decl(id).span, message);
        }
        let mut follows_variadic = false;
        for parameter in self.written_parameters(id) {
            let name = parameter.name;
            if follows_variadic && parameter.label.name.is_empty() {
                self.error(name.span, "a parameter following a variadic parameter requires a label");
            } else if let (Some(default), ast::Specifier::Inout) = (&parameter.default, parameter.specifier) {
                self.error(default.span, format!("cannot provide default value to inout parameter '{}'", name.name));
            } else if parameter
                .attributes
                .iter()
                .any(|it| matches!(it.arguments, ast::AttributeArguments::Custom { .. }))
            {
                self.error(name.span, "adc does not support property wrappers and result builders on parameters");
            }
            follows_variadic = parameter.is_variadic;
        }
    }

    fn clause_fault(&self, id: DeclId) -> Option<String> {
        self.generics(id).filter(|it| !it.requirements.is_empty() && self.decl(id).kind != DeclKind::Protocol)?;
        self.generic_signature(id).is_empty().then(|| "a 'where' clause needs a generic context".into())
    }

    /// Reports requirements that contradict each other. `written` is not minimized.
    pub(in crate::sema) fn check_consistency(&self, written: SignatureId, context: DeclId) {
        let is_settled = |ty| !self.types.has(ty, Contents::ERROR.and(Contents::PENDING));
        for &requirement in &self.types.signature(written).requirements {
            if let Requirement::SameType { subject, other } = requirement
                && is_settled(subject)
                && is_settled(other)
                && self.types.reduce(subject, written) == TypeId::ERROR
            {
                let (subject, other) = (self.show(subject, context), self.show(other, context));
                return self.error(
                    self.decl(context).span,
                    format!("same-type constraint '{subject}' == '{other}' is recursive"),
                );
            }
        }
        let Some((left, right)) = self.types.conflict_in(written).filter(|it| is_settled(it.0) && is_settled(it.1))
        else {
            return;
        };
        let fixed = self.types.signature(written).requirements.iter().find_map(|requirement| match *requirement {
            Requirement::SameType { subject, other } if other == right && subject != left => Some(subject),
            _ => None,
        });
        let (left, right) = (self.show(left, context), self.show(right, context));
        let message = match fixed.map(|subject| self.show(subject, context)) {
            Some(it) => format!("no type for '{it}' can satisfy both '{it} == {right}' and '{it} == {left}'"),
            None => format!("generic signature requires types '{left}' and '{right}' to be the same"),
        };
        self.error(self.decl(context).span, message);
    }

    /// The types and all the types within them.
    fn all_parts(&self, types: impl IntoIterator<Item = TypeId>) -> crate::base::OrderedSet<TypeId> {
        let (mut parts, mut next): (crate::base::OrderedSet<_>, _) = (types.into_iter().collect(), 0);
        while let Some(&part) = parts.get_index(next) {
            next += 1;
            self.types.kind(part).for_each_operand(self.types, |operand, _| _ = parts.insert(operand));
        }
        parts
    }

    /// No call could infer a generic parameter that neither the type nor an equation mentions.
    fn unused_parameter(&self, id: DeclId) -> Option<String> {
        let decl = self.decl(id);
        let own = self.generic_parameters(id).get(self.generic_parameters(decl.parent?).len()..)?;
        if own.is_empty() || !matches!(decl.kind, DeclKind::Func | DeclKind::Init | DeclKind::Subscript) {
            return None;
        }
        let equated = self.types.signature(self.generic_signature(id)).requirements.iter().flat_map(|it| match *it {
            Requirement::SameType { subject, other } => vec![subject, other],
            Requirement::Superclass { class, .. } => vec![class],
            _ => Vec::new(),
        });
        let used = self.all_parts(equated.chain([self.interface_type(id)]));
        let unused = own.iter().find(|param| !used.contains(&self.types.param(param.depth, param.index)))?;
        (!used.contains(&TypeId::ERROR))
            .then(|| format!("generic parameter '{}' is not used in function signature", unused.name))
    }

    /// The access of a declaration, as far as all around it allow. `None` within a body.
    fn reach(&self, id: DeclId) -> Option<Access> {
        let mut reach = Access::Public;
        for decl in self.types.ancestors(id) {
            match self.decl(decl).kind {
                _ if self.is_local(decl) => return None,
                DeclKind::Module => {}
                DeclKind::Extension => reach = reach.min(self.reach(self.nominal_of(decl)?)?),
                _ if self.decl(decl).modifiers.is_implicit => {}
                _ => reach = reach.min(self.decl(decl).modifiers.access),
            }
        }
        Some(reach)
    }

    /// A declaration may not be usable where a type in its signature is not.
    fn exposure_fault(&self, id: DeclId) -> Option<String> {
        let kind = self.decl(id).kind;
        let has_signature = matches!(kind, DeclKind::Func | DeclKind::Init | DeclKind::Subscript | DeclKind::Var);
        let reach = self.reach(id).filter(|&reach| has_signature && reach > Access::FilePrivate)?;
        let ty = self.written_type(id).filter(|&ty| !self.types.has(ty, Contents::ERROR))?;
        let (params, result) = match self.types.as_function(ty).filter(|_| kind != DeclKind::Var) {
            Some(function) => (&function.params[..], function.result),
            None => (&[][..], ty),
        };
        let hidden_in = |types: Vec<TypeId>| {
            self.all_parts(types).into_iter().find_map(|part| match *self.types.kind(part) {
                TypeKind::Nominal { decl, .. } => Some((decl, self.reach(decl).filter(|&it| it < reach)?)),
                _ => None,
            })
        };
        let in_parameter = hidden_in(params.iter().map(|param| param.ty).collect()).map(|it| (it, "parameter"));
        let in_result = || Some((hidden_in(vec![result])?, if kind == DeclKind::Var { "type" } else { "result" }));
        let ((hidden, hidden_reach), place) = in_parameter.or_else(in_result)?;
        let is_stated = self.annotations(id).modifiers.iter().any(|it| matches!(it.0, Modifier::Access(_)));
        let rule = match (is_stated || hidden_reach == Access::Internal, self.member_owner(id)) {
            (true, _) => format!("cannot be declared {}", self.access_name(id)),
            (false, None) => "must be declared private or fileprivate".into(),
            (false, Some(_)) if self.member_owner(hidden).is_some() && hidden_reach == Access::Private => {
                "must be declared private".into()
            }
            (false, Some(_)) => "must be declared fileprivate".into(),
        };
        let level = match hidden_reach {
            Access::Private => "a private",
            Access::FilePrivate => "a fileprivate",
            _ => "an internal",
        };
        Some(format!("{} {rule} because its {place} uses {level} type", self.kind_name(id)))
    }
}
