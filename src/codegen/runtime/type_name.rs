//! The name of a type as a running program prints it: no sugar, and no `any`.

use crate::types::{DeclId, DeclKind, Existential, FunctionType, ParamOwnership, TypeId, TypeKind, Types};

/// A qualified name includes the module and the enclosing types.
pub(super) fn type_name(types: &Types, ty: TypeId, is_qualified: bool) -> String {
    Namer { types, is_qualified }.name(ty)
}

#[derive(Clone, Copy)]
struct Namer<'a> {
    types: &'a Types,
    is_qualified: bool,
}

impl Namer<'_> {
    fn name(self, ty: TypeId) -> String {
        match self.types.kind(ty) {
            TypeKind::Nominal { decl, args } => self.nominal(*decl, self.types.list(*args)),
            TypeKind::Tuple(elements) => {
                let labelled = elements.iter().map(|element| match element.label.as_str() {
                    "" => self.name(element.ty),
                    label => format!("{label}: {}", self.name(element.ty)),
                });
                format!("({})", list(labelled))
            }
            TypeKind::Function(function) => self.function(function),
            TypeKind::Existential(existential) => self.existential(existential),
            TypeKind::Metatype { instance, .. } => match self.types.kind(*instance) {
                TypeKind::Existential(_) => format!("{}.Protocol", self.name(*instance)),
                TypeKind::Function(_) => format!("({}).Type", self.name(*instance)),
                _ => format!("{}.Type", self.name(*instance)),
            },
            TypeKind::ExistentialMetatype { instance, .. } => format!("{}.Type", self.name(*instance)),
            TypeKind::DynamicSelf(class) => self.name(*class),
            _ => self.types.display_concrete(ty),
        }
    }

    /// The arguments are those of the enclosing types, then the declaration's own.
    fn nominal(self, id: DeclId, args: &[TypeId]) -> String {
        let decl = self.types.decl(id);
        let inherited = decl.parent.map_or(0, |it| self.types.signature(self.types.decl(it).signature()).params.len());
        let (outer, own) = args.split_at(inherited.min(args.len()));
        let mut name = match decl.parent.filter(|_| self.is_qualified) {
            Some(parent) => format!("{}.{}", self.context(parent, outer), decl.name),
            None => decl.name.to_string(),
        };
        if !own.is_empty() {
            name += &format!("<{}>", list(own.iter().map(|&arg| self.name(arg))));
        }
        name
    }

    fn context(self, id: DeclId, args: &[TypeId]) -> String {
        let decl = self.types.decl(id);
        match (decl.kind, self.types.as_nominal(decl.ty()), decl.parent) {
            (DeclKind::Extension, Some((extended, _)), _) => self.nominal(extended, args),
            (DeclKind::Struct | DeclKind::Enum | DeclKind::Class, ..) | (.., None) => self.nominal(id, args),
            (.., Some(parent)) => self.context(parent, args),
        }
    }

    fn function(self, function: &FunctionType) -> String {
        let params = function.params.iter().map(|param| {
            let prefix = if param.ownership == ParamOwnership::Inout { "inout " } else { "" };
            format!("{prefix}{}", self.name(param.ty))
        });
        format!("({}){} -> {}", list(params), if function.throws { " throws" } else { "" }, self.name(function.result))
    }

    fn existential(self, existential: &Existential) -> String {
        let mut parts: Vec<_> = existential.superclass.iter().map(|&class| self.name(class)).collect();
        parts.extend(existential.protocols.iter().map(|&protocol| self.nominal(protocol, &[])));
        if existential.is_any_object {
            parts.push(if self.is_qualified { "Swift.AnyObject" } else { "AnyObject" }.to_owned());
        }
        if parts.is_empty() { "Any".to_owned() } else { parts.join(" & ") }
    }
}

fn list(names: impl Iterator<Item = String>) -> String {
    names.collect::<Vec<_>>().join(", ")
}
