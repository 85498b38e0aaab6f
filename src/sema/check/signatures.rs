//! The rules for the parameters and generic parameters of one declaration, and for the types that it exposes.

use crate::base::OrderedSet;
use crate::sema::Sema;
use crate::syntax::ast::{self, Modifier};
use crate::types::{Access, Contents, DeclId, DeclKind, Known, Requirement, TypeId, TypeKind};

impl Sema<'_> {
    pub(super) fn check_signature(&self, id: DeclId) {
        let fault = self.clause_fault(id).or_else(|| self.unused_parameter(id)).or_else(|| self.exposure_fault(id));
        fault.into_iter().for_each(|message| self.error(self.decl(id).span, message));
        if self.is_requirement(id) && self.decl(id).opaque_bounds.get().is_some() {
            let message = "'some' type cannot be the return type of a protocol requirement; did you mean to add \
                an associated type?";
            self.error(self.decl(id).span, message);
        }
        self.check_parameters(id);
        self.check_thrown_type(id);
    }

    fn check_parameters(&self, id: DeclId) {
        let mut follows_variadic = false;
        let function = self.written_type(id).and_then(|ty| self.types.as_function(ty));
        for (index, parameter) in self.written_parameters(id).iter().enumerate() {
            let (name, is_inout) = (parameter.name, parameter.specifier == ast::Specifier::Inout);
            let ty = function.and_then(|function| function.params.get(index)).map_or(TypeId::ERROR, |param| param.ty);
            let has_custom_attribute =
                parameter.attributes.iter().any(|it| matches!(it.arguments, ast::AttributeArguments::Custom { .. }));
            let message = match () {
                () if std::mem::replace(&mut follows_variadic, parameter.is_variadic)
                    && parameter.label.name.is_empty() =>
                {
                    "a parameter following a variadic parameter requires a label".into()
                }
                () if is_inout && parameter.default.is_some() => {
                    format!("cannot provide default value to inout parameter '{}'", name.name)
                }
                () if is_inout && parameter.is_variadic => "'inout' must not be used on variadic parameters".into(),
                () if has_custom_attribute && self.result_builder(&parameter.attributes, id).is_none() => {
                    "adc does not support property wrappers on parameters".into()
                }
                () if self.types.as_function(ty).is_none()
                    && self.types.has(ty, Contents::DYNAMIC_SELF)
                    && !self.is_local(id) =>
                {
                    format!(
                        "covariant 'Self' or 'Self?' can only appear as the type of a property, subscript or \
                         method result; \
                     did you mean '{}'?",
                        self.show(self.without_dynamic_self(ty), id)
                    )
                }
                () => continue,
            };
            self.error(name.span, message);
        }
    }

    fn check_thrown_type(&self, id: DeclId) {
        let Some(written) = self.written_thrown_type(id) else { return };
        let ty = self.resolve_type(written, id);
        if !self.conforms_to_known(ty, Known::Error, self.generic_signature(id)) {
            self.error(
                written.span,
                format!("thrown type '{}' does not conform to the 'Error' protocol", self.show(ty, id)),
            );
        }
    }

    fn clause_fault(&self, id: DeclId) -> Option<String> {
        self.generics(id).filter(|it| !it.requirements.is_empty() && self.decl(id).kind != DeclKind::Protocol)?;
        self.generic_signature(id).is_empty().then(|| "a 'where' clause needs a generic context".into())
    }

    /// The types and all the types within them.
    fn all_parts(&self, types: impl IntoIterator<Item = TypeId>) -> OrderedSet<TypeId> {
        let (mut parts, mut next): (OrderedSet<_>, _) = (types.into_iter().collect(), 0);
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
        let thrown =
            self.written_parameters(id).iter().filter_map(|it| Some(self.resolve_type(it.ty.thrown_type()?, id)));
        let used = self.all_parts(equated.chain(thrown).chain([self.interface_type(id)]));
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
