//! Finds declarations of one scope that no use could tell apart.

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Span, Symbol};
use crate::sema::{Sema, spell_labels};
use crate::syntax::ast;
use crate::types::{Access, Contents, DeclId, DeclKind, TypeId};

impl Sema<'_> {
    /// `decls` are in source order, and the later of two gets the error.
    pub(super) fn check_redeclarations(&self, decls: &[DeclId]) {
        // Only functions without parameters can clash with what is not a function.
        let mut earlier: FxHashMap<(Option<DeclId>, Symbol, Option<TypeId>), Vec<DeclId>> = FxHashMap::default();
        for &id in decls {
            let decl = self.decl(id);
            self.check_distinct_names(self.generics(id).into_iter().flat_map(|it| &it.parameters).map(|it| it.name));
            self.check_distinct_names(self.written_parameters(id).iter().map(|parameter| parameter.name));
            if decl.name.is_empty() || decl.modifiers.is_implicit {
                continue;
            }
            let ty = (!decl.labels.is_empty() && decl.kind != DeclKind::Case)
                .then(|| self.overload_type(self.interface_type(id)));
            let rivals = earlier.entry((self.member_owner(id).or(decl.parent), decl.name, ty)).or_default();
            match rivals.iter().find(|&&rival| self.clash(id, rival)) {
                Some(&rival) => self.report_redeclaration(decl.span, &self.full_name(id), self.decl(rival).span),
                None => rivals.push(id),
            }
        }
    }

    fn check_distinct_names(&self, names: impl Iterator<Item = ast::Ident>) {
        let mut seen = FxHashMap::default();
        for name in names.filter(|name| !name.name.is_empty()) {
            if let Some(first) = seen.insert(name.name, name.span) {
                self.report_redeclaration(name.span, name.name.as_str(), first);
            }
        }
    }

    fn report_redeclaration(&self, span: Span, name: &str, first: Span) {
        let error = Diagnostic::error(span, format!("invalid redeclaration of '{name}'"));
        self.report(error.with_note(first, format!("'{name}' previously declared here")));
    }

    fn clash(&self, left: DeclId, right: DeclId) -> bool {
        let (one, other) = (self.decl(left), self.decl(right));
        let is_hidden = one.modifiers.access.min(other.modifiers.access) <= Access::FilePrivate
            && !self.are_in_same_file(one.span, other.span);
        let is_of_type = |it: DeclId| {
            self.decl(it).modifiers.is_static || self.decl(it).kind == DeclKind::Case || self.is_type_declaration(it)
        };
        let outer = |it: DeclId| self.decl(it).parent.map(|parent| self.generic_signature(parent));
        let is_member = self.member_owner(left).is_some();
        if is_hidden
            || self.is_requirement(left) != self.is_requirement(right)
            || (is_member && is_of_type(left) != is_of_type(right))
        {
            return false;
        }
        match (one.kind, other.kind) {
            (DeclKind::Func | DeclKind::Init | DeclKind::Subscript, kind) if kind == one.kind => {
                let has_errors = self.types.has(self.interface_type(left), Contents::ERROR);
                !has_errors && self.have_same_signature(left, right)
            }
            (DeclKind::Case, DeclKind::Case) => one.labels == other.labels,
            _ => one.labels.is_empty() && other.labels.is_empty() && outer(left) == outer(right),
        }
    }

    /// `f(x:_:)` for what takes arguments, and otherwise the plain name.
    pub(in crate::sema) fn full_name(&self, id: DeclId) -> String {
        let decl = self.decl(id);
        let takes_arguments = matches!(decl.kind, DeclKind::Func | DeclKind::Init | DeclKind::Subscript);
        let is_unlabelled = !decl.labels.is_empty() && decl.labels.iter().all(|label| label.is_empty());
        if !takes_arguments || (decl.kind == DeclKind::Func && is_unlabelled) {
            return decl.name.to_string();
        }
        self.labelled_name(id)
    }

    /// `area(width:_:)`
    pub(in crate::sema) fn labelled_name(&self, id: DeclId) -> String {
        format!("{}({})", self.decl(id).name, spell_labels(self.decl(id).labels.iter().copied()))
    }
}
