//! The way back from a declaration to its syntax.
//!
//! Invariant: a declaration that the compiler makes has syntax too, so its users need not tell the two apart.

use std::cell::{OnceCell, RefCell};
use std::sync::{Arc, LazyLock};

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::Sema;
use crate::base::{Arena, Span, Symbol, define_id};
use crate::syntax::ast;
use crate::types::{AccessorKind, DeclId, DeclKind, SignatureId};

define_id!(OriginId, "origin");

pub(super) struct Origin {
    pub(super) syntax: Arc<ast::Decl>,
    /// Which of the syntax's bindings or cases this is.
    pub(super) index: usize,
    pub(super) role: Role,
    /// Generic parameters, without requirements.
    pub(super) parameters: OnceCell<SignatureId>,
    /// What an extension extends, the superclass of a class, or the member that a member overrides.
    pub(super) base: OnceCell<Option<DeclId>>,
    /// The stored property behind a lazy or wrapped one.
    pub(super) backing: OnceCell<DeclId>,
    pub(super) accessors: OnceCell<Vec<DeclId>>,
    /// Takes the place of the syntax's initial value.
    pub(super) initial_value: OnceCell<Option<ast::Expr>>,
    /// Takes the place of the syntax's body.
    pub(super) body: OnceCell<ast::Block>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    /// The accessor at this place among those of a binding or subscript.
    Accessor(usize),
    /// Holds the value of that lazy property.
    LazyStorage(DeclId),
    /// Holds the wrapper of that property.
    WrapperStorage(DeclId),
    /// The `$x` of that property.
    Projection(DeclId),
    /// That lazy or wrapped property, without its observers.
    Unobserved(DeclId),
}

#[derive(Default)]
pub(super) struct Origins {
    entries: Arena<OriginId, Origin>,
    ids: RefCell<SecondaryMap<DeclId, PackedOption<OriginId>>>,
    /// The user's declarations, by where their names start.
    by_place: RefCell<FxHashMap<u32, DeclId>>,
}

impl Origin {
    pub(super) fn binding(&self) -> Option<&ast::Binding> {
        if let ast::DeclKind::Variable(variable) = &self.syntax.kind { variable.bindings.get(self.index) } else { None }
    }

    pub(super) fn case(&self) -> Option<&ast::EnumCaseDecl> {
        if let ast::DeclKind::Cases(cases) = &self.syntax.kind { cases.get(self.index) } else { None }
    }

    /// Those written on a property or subscript.
    pub(super) fn written_accessors(&self) -> &[ast::Accessor] {
        match &self.syntax.kind {
            ast::DeclKind::Subscript(subscript) => &subscript.accessors,
            _ => self.binding().map_or(&[], |binding| &binding.accessors),
        }
    }

    pub(super) fn accessor(&self) -> Option<&ast::Accessor> {
        if let Role::Accessor(at) = self.role { self.written_accessors().get(at) } else { None }
    }
}

/// The names that a variable's pattern binds, each with the tuple indices that lead to it.
pub(super) fn bound_names(pattern: &ast::Pattern) -> Vec<(ast::Ident, Vec<usize>)> {
    match &pattern.kind {
        ast::PatternKind::Name { name, .. } => vec![(*name, Vec::new())],
        ast::PatternKind::Tuple(elements) => {
            let mut names = Vec::new();
            for (index, element) in elements.iter().enumerate() {
                for (name, mut path) in bound_names(&element.pattern) {
                    path.insert(0, index);
                    names.push((name, path));
                }
            }
            names
        }
        _ => Vec::new(),
    }
}

impl Sema<'_> {
    pub(super) fn add_origin(&self, decl: DeclId, syntax: &Arc<ast::Decl>, index: usize, role: Role) -> &Origin {
        let id = self.origins.entries.push(Origin {
            syntax: syntax.clone(),
            index,
            role,
            parameters: OnceCell::new(),
            base: OnceCell::new(),
            backing: OnceCell::new(),
            accessors: OnceCell::new(),
            initial_value: OnceCell::new(),
            body: OnceCell::new(),
        });
        self.origins.ids.borrow_mut()[decl] = id.into();
        if role == Role::Plain && !self.decl(decl).modifiers.is_implicit && !self.is_library(decl) {
            self.origins.by_place.borrow_mut().insert(self.decl(decl).span.start, decl);
        }
        &self.origins.entries[id]
    }

    /// `None` for a module, an implicit accessor or an external declaration.
    pub(super) fn origin(&self, decl: DeclId) -> Option<&Origin> {
        let id = self.origins.ids.borrow()[decl].expand()?;
        Some(&self.origins.entries[id])
    }

    pub(super) fn syntax(&self, decl: DeclId) -> Option<&ast::DeclKind> {
        Some(&self.origin(decl)?.syntax.kind)
    }

    /// The user's declaration whose name stands there.
    pub(crate) fn declaration_at(&self, name: Span) -> Option<DeclId> {
        self.origins.by_place.borrow().get(&name.start).copied()
    }

    pub(crate) fn annotations(&self, decl: DeclId) -> &ast::Annotations {
        static NONE: LazyLock<ast::Annotations> = LazyLock::new(ast::Annotations::default);
        let Some(origin) = self.origin(decl) else { return &NONE };
        origin.accessor().map_or(&origin.syntax.annotations, |accessor| &accessor.annotations)
    }

    /// An accessor has the attributes of its property or subscript too.
    fn attribute(&self, decl: DeclId, name: &str) -> Option<&ast::Attribute> {
        self.annotations(decl).attribute(name).or_else(|| self.annotations(self.storage_of(decl)?).attribute(name))
    }

    pub(crate) fn has_attribute(&self, decl: DeclId, name: &str) -> bool {
        self.attribute(decl, name).is_some()
    }

    /// What stands between an attribute's parentheses, without quotes.
    pub(crate) fn attribute_string(&self, decl: DeclId, name: &str) -> Option<Symbol> {
        match self.attribute(decl, name)?.arguments {
            ast::AttributeArguments::String(text) | ast::AttributeArguments::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The property or subscript that an accessor belongs to.
    pub(super) fn storage_of(&self, accessor: DeclId) -> Option<DeclId> {
        let decl = self.decl(accessor);
        decl.parent.filter(|_| matches!(decl.kind, DeclKind::Accessor(_)))
    }

    /// A declaration's own `<T>` and `where` clause.
    pub(super) fn generics(&self, decl: DeclId) -> Option<&ast::Generics> {
        if self.storage_of(decl).is_some() {
            return None;
        }
        match self.syntax(decl)? {
            ast::DeclKind::Function(ast::FunctionDecl { generics, .. })
            | ast::DeclKind::Subscript(ast::SubscriptDecl { generics, .. })
            | ast::DeclKind::Nominal(ast::NominalDecl { generics, .. })
            | ast::DeclKind::Extension(ast::ExtensionDecl { generics, .. })
            | ast::DeclKind::TypeAlias(ast::TypeAliasDecl { generics, .. }) => Some(generics),
            _ => None,
        }
    }

    /// What follows the colon of a type, extension or associated type.
    pub(super) fn inheritance_clause(&self, decl: DeclId) -> &[ast::TypeExpr] {
        match self.syntax(decl) {
            Some(
                ast::DeclKind::Nominal(ast::NominalDecl { inherited, .. })
                | ast::DeclKind::Extension(ast::ExtensionDecl { inherited, .. })
                | ast::DeclKind::AssociatedType(ast::AssociatedTypeDecl { inherited, .. }),
            ) => inherited,
            _ => &[],
        }
    }

    /// The parameter list of a function or subscript, or the payload of a case.
    pub(super) fn written_parameters(&self, decl: DeclId) -> &[ast::Parameter] {
        let Some(origin) = self.origin(decl).filter(|origin| origin.role == Role::Plain) else { return &[] };
        match &origin.syntax.kind {
            ast::DeclKind::Function(function) => &function.parameters,
            ast::DeclKind::Subscript(subscript) => &subscript.parameters,
            _ => origin.case().and_then(|case| case.payload.as_deref()).unwrap_or_default(),
        }
    }

    /// The type after `->`, or after a variable's colon.
    pub(super) fn written_result(&self, decl: DeclId) -> Option<&ast::TypeExpr> {
        let origin = self.origin(decl).filter(|origin| origin.role == Role::Plain)?;
        match &origin.syntax.kind {
            ast::DeclKind::Function(function) => function.result.as_ref(),
            ast::DeclKind::Subscript(subscript) => Some(&subscript.result),
            _ => origin.binding()?.ty.as_ref(),
        }
    }

    /// The `E` of a function's `throws(E)`.
    pub(super) fn written_thrown_type(&self, decl: DeclId) -> Option<&ast::TypeExpr> {
        let ast::DeclKind::Function(function) = self.syntax(decl)? else { return None };
        function.effects.thrown_type.as_deref()
    }

    /// The names that a body knows its parameters by, in the order of the function type.
    pub(crate) fn parameters(&self, decl: DeclId) -> Vec<ast::Ident> {
        let listed = self.written_parameters(self.storage_of(decl).unwrap_or(decl));
        let implicit = match self.decl(decl).kind {
            DeclKind::Accessor(AccessorKind::Set | AccessorKind::WillSet) => Some("newValue"),
            DeclKind::Accessor(AccessorKind::DidSet) if self.takes_old_value(decl) => Some("oldValue"),
            _ => None,
        };
        let value = implicit.map(|name| {
            let written = self.origin(decl).and_then(|origin| origin.accessor()?.parameter);
            written.unwrap_or(ast::Ident { name: name.into(), span: self.decl(decl).span })
        });
        value.into_iter().chain(listed.iter().map(|parameter| parameter.name)).collect()
    }

    /// A `didSet` that does not mention the old value is not given it, which saves a copy.
    pub(super) fn takes_old_value(&self, observer: DeclId) -> bool {
        let Some(accessor) = self.origin(observer).and_then(Origin::accessor) else { return true };
        accessor.parameter.is_some()
            || accessor.body.as_ref().is_none_or(|it| self.sources.text(it.span).contains("oldValue"))
    }

    pub(crate) fn default_value(&self, decl: DeclId, index: usize) -> Option<&ast::Expr> {
        self.written_parameters(decl).get(index)?.default.as_deref()
    }

    /// `None` for a requirement, a builtin, a C function or an implicit accessor.
    pub(crate) fn body(&self, decl: DeclId) -> Option<&ast::Block> {
        let spliced = self.origin(decl)?.body.get();
        spliced.or_else(|| Some(self.written_body(decl)?.block(self.sources, self.diagnostics)))
    }

    pub(super) fn written_body(&self, decl: DeclId) -> Option<&ast::Body> {
        let origin = self.origin(decl)?;
        match &origin.syntax.kind {
            ast::DeclKind::Function(function) => function.body.as_ref(),
            _ => origin.accessor()?.body.as_ref(),
        }
    }

    /// The names of one tuple pattern share a binding.
    pub(crate) fn binding(&self, var: DeclId) -> Option<&ast::Binding> {
        self.origin(var)?.binding()
    }

    /// What initializes the whole pattern of a stored variable.
    pub(crate) fn initial_value(&self, var: DeclId) -> Option<&ast::Expr> {
        let origin = self.origin(var).filter(|_| self.decl(var).modifiers.is_stored)?;
        if let Some(written) = &origin.binding()?.initializer {
            return Some(written);
        }
        if origin.initial_value.get().is_none() {
            let implied = self.implied_initial_value(var, origin);
            origin.initial_value.get_or_init(|| implied);
        }
        origin.initial_value.get()?.as_ref()
    }

    fn implied_initial_value(&self, var: DeclId, origin: &Origin) -> Option<ast::Expr> {
        let starts_empty = match origin.role {
            Role::WrapperStorage(wrapped) => {
                return self.initial_wrapper(self.annotations(wrapped), self.binding(wrapped)?, wrapped);
            }
            Role::LazyStorage(_) => true,
            _ => {
                !self.decl(var).modifiers.is_let
                    && matches!(
                        origin.binding()?.ty.as_ref()?.kind,
                        ast::TypeExprKind::Optional(_) | ast::TypeExprKind::ImplicitlyUnwrapped(_)
                    )
            }
        };
        starts_empty.then(|| ast::Expr { kind: ast::ExprKind::Nil, span: self.decl(var).span })
    }

    /// All within `parent` that may hold code written by hand, outside function bodies.
    pub(crate) fn declarations_with_code(&self, parent: DeclId) -> Vec<DeclId> {
        let mut found = Vec::new();
        for member in self.decl(parent).members() {
            let decl = self.decl(member);
            match decl.kind {
                _ if self.origin(member).is_none() || self.is_local(member) => {}
                DeclKind::Extension if self.nominal_of(member).is_none() => {}
                DeclKind::Var | DeclKind::Subscript => {
                    found.push(member);
                    let holds_initial_value = self.annotations(member).has(ast::Modifier::Lazy);
                    let is_written = |&it: &DeclId| holds_initial_value || !self.decl(it).modifiers.is_implicit;
                    found.extend(self.accessors(member).iter().copied().filter(is_written));
                }
                _ if decl.modifiers.is_implicit => {}
                DeclKind::Func | DeclKind::Init | DeclKind::Deinit | DeclKind::Case => found.push(member),
                _ => found.extend(self.declarations_with_code(member)),
            }
        }
        found
    }
}
