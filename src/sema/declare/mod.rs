//! Turns syntax into declarations, and finishes them in an order in which each step needs only those before it.
//!
//! Invariant: declaring looks nothing up, so every name of a batch exists before the first is resolved.

mod accessors;
mod hierarchy;
mod locals;
mod modifiers;

use std::sync::Arc;

use super::Sema;
use super::origin::{Role, bound_names};
use crate::base::{Span, Symbol};
use crate::syntax::ast;
use crate::types::{Access, ConformanceId, Decl, DeclId, DeclKind, Modifiers};

/// Where a declaration's syntax comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placement {
    Written,
    /// At the top level of the file with top-level code.
    Script,
    Generated,
    /// A generated initializer that sets each property that it takes.
    Memberwise,
}

/// What has been declared but not finished.
#[derive(Default)]
pub(super) struct Queue {
    /// Types, extensions and wrapped properties that are not yet tied to the declarations that they name.
    unlinked: Vec<DeclId>,
    /// Types, extensions and aliases that may still lack a signature or a type.
    incomplete: Vec<DeclId>,
    /// Those that may still lack type witnesses.
    conformances: Vec<ConformanceId>,
}

fn function_kind(written: ast::FunctionKind) -> DeclKind {
    match written {
        ast::FunctionKind::Func | ast::FunctionKind::Operator => DeclKind::Func,
        ast::FunctionKind::Deinit => DeclKind::Deinit,
        ast::FunctionKind::Init | ast::FunctionKind::FailableInit | ast::FunctionKind::UnwrappedInit => DeclKind::Init,
    }
}

fn nominal_kind(keyword: ast::NominalKeyword) -> DeclKind {
    match keyword {
        ast::NominalKeyword::Struct => DeclKind::Struct,
        ast::NominalKeyword::Enum => DeclKind::Enum,
        ast::NominalKeyword::Class => DeclKind::Class,
        ast::NominalKeyword::Protocol => DeclKind::Protocol,
    }
}

impl Sema<'_> {
    pub(super) fn declare_file(&self, file: &ast::File, module: DeclId, is_script: bool) {
        for item in &file.items {
            match &item.kind {
                ast::StmtKind::Decl(decl) => {
                    self.declare(decl, module, if is_script { Placement::Script } else { Placement::Written });
                }
                _ if is_script => {}
                ast::StmtKind::Expr(_) => self.error(item.span, "expressions are not allowed at the top level"),
                _ => self.error(item.span, "statements are not allowed at the top level"),
            }
        }
    }

    /// Top-level code that calls `main()` on the type marked `@main`, if there is one.
    pub(super) fn entry_point(&self, files: &[ast::File]) -> Option<ast::File> {
        let mut marked = files.iter().flat_map(|file| &file.items).filter_map(|item| match &item.kind {
            ast::StmtKind::Decl(decl) if let ast::DeclKind::Nominal(nominal) = &decl.kind => {
                Some((nominal.name, decl.annotations.attribute("main")?.span))
            }
            _ => None,
        });
        let (name, span) = marked.next()?;
        marked.for_each(|(_, span)| self.error(span, "'main' attribute can only apply to one type in a module"));
        let expr = |kind| Box::new(ast::Expr { kind, span });
        let named = |name| ast::DeclName { base: ast::Ident { name, span }, labels: None };
        let main = expr(ast::ExprKind::Member(expr(ast::ExprKind::Name(named(name.name))), named("main".into())));
        let call = expr(ast::ExprKind::Call(main, ast::Arguments { span, ..ast::Arguments::default() }));
        // The `try` is nowhere in the source, so it draws no warning if `main` does not throw.
        let call = ast::Expr { kind: ast::ExprKind::Try(ast::TryKind::Plain, call), span: Span::NONE };
        Some(ast::File { items: vec![ast::Stmt { kind: ast::StmtKind::Expr(call), span }] })
    }

    /// Declares one piece of syntax and all its members, and gives what it adds to `parent`.
    pub(super) fn declare(&self, syntax: &Arc<ast::Decl>, parent: DeclId, placement: Placement) -> Vec<DeclId> {
        let add = |kind, name: ast::Ident, index, parameters: &[ast::Parameter]| {
            let mut decl = Decl::new(kind, name.name, Some(parent), name.span);
            decl.labels = parameters.iter().map(|parameter| parameter.label.name).collect();
            decl.modifiers = self.modifiers(syntax, index, parent, placement);
            self.add_declaration(decl, syntax, index, Role::Plain)
        };
        let add_type = |kind, name, members: &[Arc<ast::Decl>]| {
            let decl = add(kind, name, 0, &[]);
            self.queue.borrow_mut().unlinked.push(decl);
            let placement = if placement == Placement::Script { Placement::Written } else { placement };
            for member in members {
                self.declare(member, decl, placement);
            }
            vec![decl]
        };
        let keyword = |name: &str| ast::Ident { name: name.into(), span: syntax.keyword };
        match &syntax.kind {
            ast::DeclKind::Import(_) => Vec::new(),
            ast::DeclKind::Operator(_) | ast::DeclKind::PrecedenceGroup(_) => {
                self.declare_operator(syntax, parent);
                Vec::new()
            }
            ast::DeclKind::Variable(variable) => {
                let names = |(index, binding): (usize, &ast::Binding)| {
                    bound_names(&binding.pattern).into_iter().map(move |(name, _)| (name, index))
                };
                let names = variable.bindings.iter().enumerate().flat_map(names);
                let declared: Vec<_> = names.map(|(name, index)| add(DeclKind::Var, name, index, &[])).collect();
                if declared.is_empty() && !self.holds_locals(parent) {
                    self.error(syntax.keyword, "property declaration does not bind any variables");
                }
                declared.iter().for_each(|&var| self.declare_backing_storage(var, placement));
                declared
            }
            ast::DeclKind::Function(function) => {
                vec![add(function_kind(function.kind), function.name, 0, &function.parameters)]
            }
            ast::DeclKind::Subscript(subscript) => {
                vec![add(DeclKind::Subscript, keyword("subscript"), 0, &subscript.parameters)]
            }
            ast::DeclKind::Cases(cases) => {
                let add_case = |(index, case): (usize, &ast::EnumCaseDecl)| {
                    add(DeclKind::Case, case.name, index, case.payload.as_deref().unwrap_or_default())
                };
                cases.iter().enumerate().map(add_case).collect()
            }
            ast::DeclKind::Nominal(nominal) => add_type(nominal_kind(nominal.keyword), nominal.name, &nominal.members),
            ast::DeclKind::Extension(extension) => add_type(DeclKind::Extension, keyword(""), &extension.members),
            ast::DeclKind::TypeAlias(alias) => add_type(DeclKind::TypeAlias, alias.name, &[]),
            ast::DeclKind::AssociatedType(associated) => add_type(DeclKind::AssociatedType, associated.name, &[]),
        }
    }

    fn add_declaration(&self, mut decl: Decl, syntax: &Arc<ast::Decl>, index: usize, role: Role) -> DeclId {
        let parent = decl.parent.filter(|&parent| self.holds_locals(parent));
        if decl.modifiers.is_implicit && role == Role::Plain {
            decl.span = decl.parent.map_or(decl.span, |parent| self.decl(parent).span.or(decl.span));
        }
        let local_scope = parent.and_then(|parent| Some((parent, self.open_block(parent)?)));
        if let Some((parent, _)) = local_scope {
            decl.modifiers.is_local = true;
            decl.discriminator = self.next_discriminator(parent, decl.name);
        }
        if local_scope.is_none() && decl.modifiers.access <= Access::FilePrivate {
            decl.discriminator = self.file_index.get();
        }
        let id = self.types.declare(decl);
        self.add_origin(id, syntax, index, role);
        match local_scope {
            Some((parent, block)) => self.add_local(id, parent, block),
            None => self.add_to_tables(id),
        }
        id
    }

    /// Declares the stored property behind a lazy or wrapped one.
    fn declare_backing_storage(&self, var: DeclId, placement: Placement) {
        let decl = self.decl(var);
        if self.is_foreign(var) || self.is_local(var) {
            return;
        }
        let (name, role) = if self.annotations(var).has(ast::Modifier::Lazy) {
            (format!("$__lazy_storage_$_{}", decl.name), Role::LazyStorage(var))
        } else if self.is_wrapped(var) {
            self.queue.borrow_mut().unlinked.push(var);
            (format!("_{}", decl.name), Role::WrapperStorage(var))
        } else {
            return;
        };
        let modifiers =
            Modifiers { is_stored: true, is_top_level: placement == Placement::Script, ..Modifiers::default() };
        let backing = self.declare_companion(var, name.into(), role, modifiers);
        if let Some(origin) = self.origin(var) {
            origin.backing.get_or_init(|| backing);
        }
    }

    /// Declares an implicit property beside `var`, with the same place in the source.
    pub(super) fn declare_companion(&self, var: DeclId, name: Symbol, role: Role, modifiers: Modifiers) -> DeclId {
        let original = self.decl(var);
        let mut decl = Decl::new(DeclKind::Var, name, original.parent, original.span);
        decl.modifiers = Modifiers {
            access: if modifiers.is_stored { Access::Private } else { original.modifiers.access },
            is_static: original.modifiers.is_static,
            no_derivative: original.modifiers.no_derivative,
            is_final: true,
            is_implicit: true,
            ..modifiers
        };
        let syntax = super::derive::plain_variable(ast::Ident { name, span: original.span }, None, None);
        self.add_declaration(decl, &syntax, 0, role)
    }

    /// Gives every queued type and extension its signature, its type, its fields and its type witnesses.
    pub(super) fn finish_declarations(&self) {
        loop {
            self.link_declarations();
            let decls = std::mem::take(&mut self.queue.borrow_mut().incomplete);
            let conformances = std::mem::take(&mut self.queue.borrow_mut().conformances);
            if decls.is_empty() && conformances.is_empty() {
                return;
            }
            decls.iter().for_each(|&decl| self.complete(decl));
            conformances.into_iter().for_each(|conformance| self.complete_type_witnesses(conformance));
            decls.iter().flat_map(|&decl| self.decl(decl).fields()).for_each(|&field| self.complete(field));
        }
    }

    /// Completes everything within `parent`, outside function bodies.
    pub(super) fn complete_all(&self, parent: DeclId) {
        for member in self.decl(parent).members() {
            self.complete(member);
            self.complete_all(member);
        }
    }
}
