//! Memberwise, default and inherited initializers.

use std::sync::Arc;

use super::{joined, quoted};
use crate::base::Symbol;
use crate::sema::Sema;
use crate::sema::declare::Placement;
use crate::sema::origin::Role;
use crate::syntax::ast;
use crate::types::{Access, DeclId, DeclKind, Existential, FunctionParam, ParamOwnership, Requirement, TypeId};

struct Parameter<'s> {
    label: Symbol,
    param: FunctionParam,
    default: Option<&'s ast::Expr>,
    /// The property that it sets, if that may have a result builder.
    property: Option<DeclId>,
}

impl Sema<'_> {
    /// Gives a type the initializers that it gets by not declaring any.
    pub(in crate::sema) fn derive_initializers(&self, nominal: DeclId) {
        let kind = self.decl(nominal).kind;
        if !matches!(kind, DeclKind::Struct | DeclKind::Class)
            || !self.is_first_request(nominal, "init".into())
            || self.declares_initializer(nominal)
        {
            return;
        }
        let is_complete = self.decl(nominal).fields().iter().all(|&field| self.initial_value(field).is_some());
        match self.superclass_declaration(nominal) {
            Some(superclass) if is_complete => self.inherit_initializers(nominal, superclass),
            None if is_complete => _ = self.generate("init() {}".into(), nominal),
            _ => {}
        }
        if kind == DeclKind::Struct {
            self.derive_memberwise_initializer(nominal);
        }
    }

    /// Whether its own body has a designated one.
    pub(in crate::sema) fn declares_initializer(&self, nominal: DeclId) -> bool {
        self.value_members(nominal, "init".into(), nominal)
            .into_iter()
            .map(|init| self.decl(init))
            .any(|init| init.parent == Some(nominal) && !init.modifiers.is_convenience && !init.modifiers.is_implicit)
    }

    /// Whether a struct's implicit initializers could have a requirement's labels. Making them infers types.
    pub(in crate::sema) fn may_have_implicit_initializer(&self, nominal: DeclId, requirement: DeclId) -> bool {
        let is_property =
            |label| self.decl(nominal).fields().iter().any(|&it| self.decl(self.property_of(it)).name == label);
        self.decl(requirement).labels.iter().copied().all(is_property)
    }

    /// The lazy or wrapped property that a field stores, or else the field.
    pub(in crate::sema) fn property_of(&self, field: DeclId) -> DeclId {
        match self.origin(field).map(|origin| origin.role) {
            Some(Role::LazyStorage(property) | Role::WrapperStorage(property)) => property,
            _ => field,
        }
    }

    fn derive_memberwise_initializer(&self, nominal: DeclId) {
        let (mut parameters, mut body, mut access) = (Vec::new(), String::new(), Access::Internal);
        for &field in self.decl(nominal).fields() {
            if self.decl(field).modifiers.is_let && self.initial_value(field).is_some() {
                continue;
            }
            let property = self.property_of(field);
            let mut value = format!("p{}", parameters.len());
            let (ty, default) = match self.wrapper_initializer(property) {
                Some(wrap) => {
                    value = format!("Self.{}({value})", self.decl(wrap).name);
                    (self.interface_type(property), self.initial_wrapped_value(property))
                }
                None => {
                    let is_single = |it: &ast::Binding| matches!(it.pattern.kind, ast::PatternKind::Name { .. });
                    (
                        self.interface_type(field),
                        self.initial_value(field).filter(|_| self.binding(field).is_some_and(is_single)),
                    )
                }
            };
            body += &format!("self.{} = {value}\n", quoted(self.decl(field).name));
            access = access.min(self.decl(property).modifiers.access);
            parameters.push(Parameter {
                label: self.decl(property).name,
                param: FunctionParam::new(ty),
                default,
                property: (property == field).then_some(field),
            });
        }
        let keyword = match access {
            Access::Private => "private init",
            Access::FilePrivate => "fileprivate init",
            _ => "init",
        };
        if !parameters.is_empty() {
            self.generate_initializer(nominal, keyword, &parameters, &format!("{{\n{body}}}"), Placement::Memberwise);
        }
    }

    /// Declares an initializer whose parameters are named `p0`, `p1` and so on.
    fn generate_initializer(
        &self,
        parent: DeclId,
        head: &str,
        parameters: &[Parameter],
        tail: &str,
        placement: Placement,
    ) {
        let list = joined(parameters.iter().enumerate(), ", ", |(at, parameter)| {
            let label = if parameter.label.is_empty() { "_".into() } else { quoted(parameter.label) };
            format!("{label} p{at}: {}", self.spell_parameter(parameter.param))
        });
        for mut syntax in self.parse_generated(format!("{head}({list}) {tail}")) {
            if let ast::DeclKind::Function(function) = &mut Arc::make_mut(&mut syntax).kind {
                for (written, parameter) in function.parameters.iter_mut().zip(parameters) {
                    written.default = parameter.default.cloned().map(Arc::new);
                    written.attributes.extend(parameter.property.iter().flat_map(|&it| {
                        self.annotations(it)
                            .attributes
                            .iter()
                            .filter(|it| matches!(it.arguments, ast::AttributeArguments::Custom { .. }))
                            .cloned()
                    }));
                }
            }
            self.declare(&syntax, parent, placement);
        }
    }

    pub(super) fn spell_parameter(&self, param: FunctionParam) -> String {
        if let Some(element) = self.types.array_element(param.ty).filter(|_| param.is_variadic) {
            return format!("{}...", self.spell(element));
        }
        let is_inout = param.ownership == ParamOwnership::Inout;
        let escapes = !is_inout && self.types.as_function(param.ty).is_some_and(|function| !function.is_noescape);
        let prefixes = [(is_inout, "inout "), (param.is_autoclosure, "@autoclosure "), (escapes, "@escaping ")];
        let prefix: String = prefixes.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect();
        format!("{prefix}{}", self.spell(self.escaping(param.ty)))
    }

    fn inherit_initializers(&self, class: DeclId, superclass: DeclId) {
        let own = self.value_members(class, "init".into(), class);
        let overridden: Vec<_> = own.into_iter().filter_map(|init| self.overridden(init)).collect();
        for base in self.initializers(superclass, class) {
            let modifiers = self.decl(base).modifiers;
            if !modifiers.is_convenience && modifiers.access > Access::Private && !overridden.contains(&base) {
                self.inherit_initializer(class, base);
            }
        }
    }

    /// Declares an override that only passes its arguments on.
    fn inherit_initializer(&self, class: DeclId, base: DeclId) {
        let (types, decl) = (self.types, self.decl(base));
        let mut args = types.list(self.context_substitutions(self.self_type(class), base, class)).to_vec();
        let (outer, count) = (args.len(), self.generic_parameters(base).len());
        let depth = self.generic_parameters(class).last().map_or(0, |param| param.depth + 1);
        args.extend((0..count - outer).map(|index| types.param(depth, index as u16)));
        let inherited = |ty| self.reduce(types.subst(ty, self.parameter_signature(base), types.subs(&args)), class);
        let Some(function) = types.as_function(inherited(self.interface_type(base))) else { return };

        let parameter =
            |(at, (&label, &param))| Parameter { label, param, default: self.default_value(base, at), property: None };
        let parameters: Vec<_> = decl.labels.iter().zip(&function.params).enumerate().map(parameter).collect();
        let arguments = joined(parameters.iter().enumerate(), ", ", |(at, Parameter { label, param, .. })| {
            let label = if label.is_empty() { String::new() } else { format!("{}: ", quoted(*label)) };
            let marker = if param.ownership == ParamOwnership::Inout { "&" } else { "" };
            format!("{label}{marker}p{at}{}", if param.is_autoclosure { "()" } else { "" })
        });
        let (mut generics, mut clause) = (String::new(), String::new());
        if count > outer {
            generics = format!("<{}>", joined(outer..count, ", ", |at| format!("T{at}")));
            let requirements = &types.signature(self.generic_signature(base)).requirements;
            let requirements = joined(requirements, ", ", |it| self.spell_requirement(it.map_types(inherited)));
            clause = if requirements.is_empty() { requirements } else { format!("where {requirements}") };
        }
        let keyword = if decl.modifiers.is_required { "required" } else { "override" };
        let head = format!("{keyword} init{}{generics}", if decl.modifiers.is_failable { "?" } else { "" });
        let (throws, attempt) = if function.throws { ("throws", "try") } else { ("", "") };
        let tail = format!("{throws} {clause} {{ {attempt} super.init({arguments}) }}");
        self.generate_initializer(class, &head, &parameters, &tail, Placement::Generated);
    }

    fn spell_requirement(&self, requirement: Requirement) -> String {
        let (relation, other): (_, TypeId) = match requirement {
            Requirement::Conforms { protocol, .. } => (":", self.types.existential_of(protocol)),
            Requirement::Superclass { class, .. } => (":", class),
            Requirement::SameType { other, .. } => (" ==", other),
            Requirement::Layout { .. } => {
                (":", self.types.existential(Existential { is_any_object: true, ..Existential::default() }))
            }
        };
        format!("{}{relation} {}", self.spell(requirement.subject()), self.spell(other))
    }

    /// An expression that makes a struct from one value for each field. It declares an initializer if need be.
    pub(super) fn construction(&self, nominal: DeclId, value: impl Fn(DeclId) -> String) -> String {
        let fields = self.decl(nominal).fields();
        let is_memberwise = !self.declares_initializer(nominal) && fields.iter().all(|&it| self.property_of(it) == it);
        let label = |field: DeclId| match is_memberwise {
            true => self.decl(field).name,
            false => format!("__{}", self.decl(field).name).into(),
        };
        let mut arguments = joined(fields, ", ", |&field| format!("{}: {}", quoted(label(field)), value(field)));
        if !is_memberwise {
            let marker = Symbol::new("__fields");
            arguments = format!("{marker}: (){}{arguments}", if fields.is_empty() { "" } else { ", " });
            if self.is_first_request(nominal, marker) {
                let parameter =
                    |(label, ty)| Parameter { label, param: FunctionParam::new(ty), default: None, property: None };
                let values = fields.iter().map(|&field| (label(field), self.interface_type(field)));
                let parameters: Vec<_> = std::iter::once((marker, TypeId::VOID)).chain(values).map(parameter).collect();
                let body = joined(fields.iter().zip(1..), "\n", |(&it, at)| {
                    format!("self.{} = p{at}", quoted(self.decl(it).name))
                });
                self.generate_initializer(
                    nominal,
                    "init",
                    &parameters,
                    &format!("{{\n{body}\n}}"),
                    Placement::Generated,
                );
            }
        }
        format!("Self({arguments})")
    }
}
