//! Types that are named. A name that nothing declares is an external type, never an error.

use super::Level;
use super::generics::canonical_position;
use crate::base::Symbol;
use crate::sil::parse::Parser;
use crate::sil::parse::cursor::{Parsed, Reader};
use crate::types::{BuiltinType, DeclId, DeclKind, Existential, TypeId, TypeKind};

/// How swiftc starts the path of a member of a local type.
pub(in crate::sil::parse) const LOCAL_CONTEXTS: [&str; 4] =
    ["<abstract function>", "<anonymous function>", "<top level code>", "<subscript>"];

impl<'a> Parser<'a> {
    pub(in crate::sil::parse) fn is_local_type(&self, name: &str) -> bool {
        self.special_names.local.contains(name)
    }

    pub(super) fn generic_arguments(&mut self, level: Level) -> Parsed<Vec<TypeId>> {
        if !self.cursor.continues_with(b'<') {
            return Ok(Vec::new());
        }
        self.cursor.advance(1);
        self.list_until(b'>', |parser| parser.ty(level))
    }

    /// A name and its arguments.
    fn component(&mut self, level: Level) -> Parsed<(&'a str, Vec<TypeId>)> {
        let name =
            if self.cursor.peek() == b'-' { self.cursor.number_text()? } else { self.cursor.identifier("a type")? };
        let level = if level == Level::Lowered && name != "Optional" { Level::Canonical } else { level };
        Ok((name, self.generic_arguments(level)?))
    }

    pub(super) fn named_type(&mut self, level: Level) -> Parsed<TypeId> {
        if self.cursor.eat_text("each ") {
            let name = self.cursor.identifier("a pack")?;
            let wrapped = |inner| self.types.intern(TypeKind::Wrapped { prefix: Symbol::new("each"), inner });
            return Ok(self.parameter_named(name).unwrap_or_else(|| wrapped(self.external(None, name, &[]))));
        }
        let (name, args) = self.component(level)?;
        // A parameter takes no arguments, so `D<I, D>` starts with a type of the same name.
        if let Some(parameter) = self.parameter_named(name).filter(|_| args.is_empty()) {
            return Ok(parameter);
        }
        if name == "Builtin" && self.cursor.eat(b'.') {
            let (name, args) = self.component(level)?;
            return Ok(match name {
                "AnyObject" => self.resolve(None, name, &args),
                _ if args.is_empty() => self.types.builtin(BuiltinType::from_name(name)),
                _ => self.external(None, &format!("Builtin.{name}"), &args),
            });
        }
        let ty = self.resolve(None, name, &args);
        match self.module_named(name).filter(|_| self.is_external(ty) && self.is_at_member()) {
            Some(module) => {
                self.cursor.advance(1);
                let (name, args) = self.component(level)?;
                let found = self.sema.sil_type(None, Some(module), Symbol::new(name), &args);
                Ok(found.unwrap_or_else(|| self.resolve(None, name, &args)))
            }
            None => Ok(ty),
        }
    }

    fn is_at_member(&self) -> bool {
        self.cursor.peek() == b'.' && ![".Type", ".Protocol", "..."].iter().any(|it| self.cursor.is_at(it))
    }

    /// A named type with the types nested in it, up to any `.Type`.
    pub(in crate::sil::parse) fn type_path(&mut self) -> Parsed<TypeId> {
        if self.cursor.peek() == b'(' {
            return self.ty(Level::Canonical);
        }
        let mut ty = self.nested(|parser| parser.named_type(Level::Canonical))?;
        while self.is_at_member() {
            ty = self.member_type(ty, Level::Canonical)?;
        }
        Ok(ty)
    }

    /// `.Name<Arguments>`
    pub(super) fn member_type(&mut self, base: TypeId, level: Level) -> Parsed<TypeId> {
        if self.types.depth(base) >= crate::base::limits::NESTING_DEPTH {
            return Err(self.too_deep());
        }
        self.cursor.expect(b'.')?;
        let (name, args) = self.component(level)?;
        Ok(match self.types.kind(base) {
            TypeKind::Param { .. } | TypeKind::Member { .. } | TypeKind::Opened { .. } => {
                self.types.member(base, Symbol::new(name))
            }
            _ => self.resolve(Some(base), name, &args),
        })
    }

    fn parameter_named(&self, name: &str) -> Option<TypeId> {
        let is_named = |declared: &str| declared.split(' ').nth(1).unwrap_or(declared) == name;
        let declared = self.type_state.parameters.iter().rfind(|param| is_named(param.name.as_str()));
        let (depth, index) = declared.map(|param| (param.depth, param.index)).or_else(|| canonical_position(name))?;
        Some(self.types.param(depth, index))
    }

    pub(in crate::sil::parse) fn module_named(&self, name: &str) -> Option<DeclId> {
        let mut modules = self.glossary.library_modules.iter().copied().chain([self.module_decl]);
        modules.find(|&module| self.types.decl(module).name == name)
    }

    pub(in crate::sil::parse) fn resolve(&self, base: Option<TypeId>, name: &str, args: &[TypeId]) -> TypeId {
        let existential =
            |is_any_object| TypeKind::Existential(Box::new(Existential { is_any_object, ..Default::default() }));
        let found = match (base, name) {
            (None, "Any" | "AnyObject") => Some(self.types.intern(existential(name == "AnyObject"))),
            (None, _) if self.is_local_type(name) => None,
            (None, _) if self.glossary.is_library => {
                let mut modules = self.glossary.library_modules.iter().copied();
                modules.find_map(|module| {
                    self.sema
                        .sil_type(None, Some(module), Symbol::new(name), args)
                        .filter(|&ty| self.types.as_builtin(ty).is_none())
                })
            }
            (Some(base), _) if self.is_external(base) => None,
            _ => self.sema.sil_type(base, None, Symbol::new(name), args),
        };
        let is_impostor =
            |&ty: &TypeId| self.types.nominal_kind(ty) != Some(DeclKind::Enum) && self.has_cases(base, name);
        found.filter(|ty| !is_impostor(ty)).unwrap_or_else(|| self.external(base, name, args))
    }

    fn has_cases(&self, base: Option<TypeId>, name: &str) -> bool {
        let path = |(decl, _)| format!("{}.{name}", self.types.decl(decl).name);
        base.and_then(|base| self.types.as_nominal(base))
            .is_some_and(|base| self.special_names.enums.contains(path(base).as_str()))
    }

    fn external(&self, parent: Option<TypeId>, name: &str, args: &[TypeId]) -> TypeId {
        self.types.intern(TypeKind::External { parent, name: Symbol::new(name), args: self.types.subs(args) })
    }

    fn is_external(&self, ty: TypeId) -> bool {
        matches!(self.types.kind(ty), TypeKind::External { .. })
    }

    /// Where only a protocol makes sense, an undeclared name is taken for one.
    pub(super) fn as_existential(&self, ty: TypeId) -> TypeId {
        match *self.types.kind(ty) {
            TypeKind::External { args, .. } if args.is_empty() => {
                let protocol = self.sema.external_protocol(self.types.display(ty, self.generic_scope()).into());
                self.types.intern(TypeKind::Existential(Box::new(Existential {
                    protocols: [protocol].into(),
                    ..Default::default()
                })))
            }
            TypeKind::Metatype { instance, repr } if self.is_external(instance) => {
                self.types.intern(TypeKind::ExistentialMetatype { instance: self.as_existential(instance), repr })
            }
            _ => ty,
        }
    }

    pub(in crate::sil::parse) fn protocol(&mut self) -> Parsed<DeclId> {
        let (start, ty) = (self.cursor.at, self.type_path()?);
        match self.types.kind(self.as_existential(ty)) {
            TypeKind::Existential(existential) if existential.protocols.len() == 1 => Ok(existential.protocols[0]),
            // Our library has an alias, or nothing at all, for some of the real one's protocols.
            TypeKind::Existential(_) => Ok(self.sema.external_protocol(Symbol::new(self.cursor.since(start)))),
            _ => Err(self.cursor.fault(start, format!("'{}' is not a protocol", self.cursor.since(start)))),
        }
    }

    /// `first & Q & R`
    pub(super) fn composition(&mut self, start: usize, first: TypeId, level: Level) -> Parsed<TypeId> {
        let mut members = vec![first];
        let mut has_inverse = false;
        while self.cursor.eat(b'&') {
            let is_inverse = self.cursor.eat(b'~');
            let member = self.type_path()?;
            members.extend(Some(member).filter(|_| !is_inverse));
            has_inverse |= is_inverse;
        }
        let (mut all, mut protocols) = (Existential::default(), Vec::new());
        for member in members {
            match self.types.kind(self.as_existential(member)) {
                TypeKind::Existential(existential) => {
                    protocols.extend(&existential.protocols);
                    all.superclass = all.superclass.or(existential.superclass);
                    all.is_any_object |= existential.is_any_object;
                    all.constraints = [&all.constraints[..], &existential.constraints].concat().into();
                }
                _ => all.superclass = Some(member),
            }
        }
        let ty = self.types.existential(Existential { protocols: protocols.into(), ..all });
        Ok(if has_inverse && level != Level::Lowered { self.spelled(ty, start) } else { ty })
    }
}
