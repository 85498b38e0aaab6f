//! Finds the declarations behind the symbols of a parsed module.
//!
//! Of the library's, only those whose own name and whose type's name both appear in the demangled symbol are mangled.

use super::SilGen;
use crate::base::Symbol;
use crate::mangle::demangle::{Style, demangle};
use crate::sil::{FuncId, Module};
use crate::types::{AccessorKind, DeclId, DeclKind, DeclRef, Entry};

fn mentions(text: &str, name: Symbol) -> bool {
    let is_continued = |rest: &str| rest.starts_with(|it: char| it.is_alphanumeric() || it == '_');
    let mut starts = text.match_indices(['.', '_']).map(|(at, _)| &text[at + 1..]);
    starts.any(|start| start.strip_prefix(name.as_str()).is_some_and(|rest| !is_continued(rest)))
}

impl SilGen<'_> {
    /// Ties a function that the module declares to the library's declaration of that symbol, and gives it the
    /// library's attributes.
    pub(super) fn adopt(&self, module: &mut Module, function: FuncId) -> Option<DeclRef> {
        let origin = self.find_symbol(module[function].name)?;
        let function = &mut module[function];
        (function.is_transparent, function.semantics) = (false, Vec::new());
        function.attributes.clear();
        self.add_attributes(function, origin);
        Some(origin)
    }

    /// Marks the functions of a dump that differentiation must not look into. swiftc keeps that in its declarations.
    pub(crate) fn mark_barriers(&self, module: &mut Module) {
        for decl in self.declarations_in(self.sema.user_module().into_iter().collect()) {
            if !self.types.decl(decl).modifiers.no_derivative && !self.is_wrapped_member(decl) {
                continue;
            }
            for origin in
                self.functions_of(decl).into_iter().filter(|it| matches!(it.entry, Entry::Function | Entry::Allocator))
            {
                let Some(function) = module.function_named(self.symbol(origin)) else { continue };
                let semantics = &mut module[function].semantics;
                semantics.extend(self.barrier_semantics(origin.decl).filter(|it| !semantics.contains(it)));
            }
        }
    }

    fn find_symbol(&self, symbol: Symbol) -> Option<DeclRef> {
        let types = self.types;
        let Some(text) = demangle(symbol.as_str(), Style::Full) else {
            let mut functions = self.sema.library_modules().into_iter().flat_map(|module| types.decl(module).members());
            return functions
                .find(|&it| self.sema.attribute_string(it, "_silgen_name") == Some(symbol))
                .map(DeclRef::function);
        };
        let members = self.members_mentioned_in(&text, |nominal| mentions(&text, types.decl(nominal).name));
        members.into_iter().flat_map(|member| self.functions_of(member)).find(|&it| self.symbol(it) == symbol)
    }

    /// The library's declarations that a demangled symbol has the name of, in the types that pass a test.
    pub(super) fn members_mentioned_in(&self, text: &str, is_searched: impl Fn(DeclId) -> bool) -> Vec<DeclId> {
        let (types, mut contexts, mut found) = (self.types, self.sema.library_modules(), Vec::new());
        while let Some(context) = contexts.pop() {
            for member in types.decl(context).members() {
                match types.decl(member).kind {
                    DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol | DeclKind::Extension => {
                        contexts.extend(self.sema.nominal_of(member).is_some_and(&is_searched).then_some(member));
                    }
                    _ => found.extend(mentions(text, types.decl(member).name).then_some(member)),
                }
            }
        }
        found
    }

    /// All the functions that a declaration gives rise to.
    pub(super) fn functions_of(&self, decl: DeclId) -> Vec<DeclRef> {
        use AccessorKind::{Get, Modify, Read, Set};
        self.sema.complete(decl);
        let data = self.types.decl(decl);
        let entries: &[Entry] = match data.kind {
            DeclKind::Func => &[Entry::Function],
            DeclKind::Init if self.owning_class(decl).is_some() => &[Entry::Allocator, Entry::Initializer],
            DeclKind::Init => &[Entry::Allocator],
            DeclKind::Var if data.modifiers.is_stored && self.is_lazy_global(decl) => &[Entry::GlobalAddressor],
            DeclKind::Var | DeclKind::Subscript => &[],
            _ => return Vec::new(),
        };
        let defaults = (0..data.labels.len()).filter(|&index| self.sema.default_value(decl, index).is_some());
        let entries = entries.iter().copied().chain(defaults.map(|index| Entry::DefaultArgument(index as u16)));
        let kinds =
            [Get, Set, Modify, Read].into_iter().filter(|_| matches!(data.kind, DeclKind::Var | DeclKind::Subscript));
        let accessors = kinds.filter_map(|kind| self.sema.accessor(decl, kind)).map(DeclRef::function);
        entries.map(|entry| DeclRef { decl, entry }).chain(accessors).collect()
    }
}
