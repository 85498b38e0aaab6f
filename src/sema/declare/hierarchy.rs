//! Ties extensions to their types, classes to their superclasses, and types to their protocols.
//!
//! Invariant: this goes by names alone and resolves no type, because resolving one needs all of it.

use crate::base::{OrderedSet, limits};
use crate::sema::{Request, Sema};
use crate::syntax::ast;
use crate::types::{Contents, DeclId, DeclKind, Known};

impl Sema<'_> {
    /// Links all that is queued, and gives protocols their requirements and conformances their conditions.
    pub(in crate::sema) fn link_declarations(&self) {
        let decls = std::mem::take(&mut self.queue.borrow_mut().unlinked);
        let (mut unbound, mut linked): (Vec<_>, Vec<_>) =
            decls.into_iter().partition(|&decl| self.decl(decl).kind == DeclKind::Extension);
        // An extension may extend a type that another one declares, or that a conformance derives.
        loop {
            while let bound @ [_, ..] = &*self.bind_extensions(&mut unbound, false) {
                linked.extend(bound);
            }
            self.link(&std::mem::take(&mut linked));
            linked = self.bind_extensions(&mut unbound, true);
            if linked.is_empty() {
                break;
            }
        }
        unbound.into_iter().for_each(|extension| self.abandon_extension(extension));
    }

    /// Binds those extensions whose type is found, and gives them.
    fn bind_extensions(&self, unbound: &mut Vec<DeclId>, may_derive: bool) -> Vec<DeclId> {
        let bind = |extension: &mut DeclId| {
            let Some(ast::DeclKind::Extension(syntax)) = self.syntax(*extension) else { return false };
            let context = self.decl(*extension).parent.unwrap_or(*extension);
            let [nominal] = self.referents(&syntax.extended, context, may_derive)[..] else { return false };
            self.bind_extension(*extension, nominal);
            true
        };
        unbound.extract_if(.., bind).collect()
    }

    fn bind_extension(&self, extension: DeclId, nominal: DeclId) {
        if let Some(origin) = self.origin(extension) {
            origin.base.get_or_init(|| Some(nominal));
        }
        self.decl(extension).members().into_iter().for_each(|member| self.add_to_tables(member));
    }

    fn abandon_extension(&self, extension: DeclId) {
        let Some(ast::DeclKind::Extension(syntax)) = self.syntax(extension) else { return };
        let context = self.decl(extension).parent.unwrap_or(extension);
        if let (true, ast::TypeExprKind::Named { name, .. }) = (self.is_foreign(extension), &syntax.extended.kind) {
            self.bind_extension(extension, self.external_declaration(DeclKind::Struct, name.name));
            return self.link(&[extension]);
        }
        let ty = self.resolve_type(&syntax.extended, context);
        if !self.types.has(ty, Contents::ERROR) {
            self.error(
                syntax.extended.span,
                format!("non-nominal type '{}' cannot be extended", self.show(ty, context)),
            );
        }
    }

    fn link(&self, decls: &[DeclId]) {
        let of_kinds =
            |kinds: &'static [DeclKind]| decls.iter().copied().filter(|&it| kinds.contains(&self.decl(it).kind));
        of_kinds(&[DeclKind::Protocol]).for_each(|protocol| _ = self.inherited_protocols(protocol));
        let mut contexts: Vec<_> =
            of_kinds(&[DeclKind::Struct, DeclKind::Enum, DeclKind::Class, DeclKind::Extension]).collect();
        // A subclass inherits conformances, and an unconditional one implies more than a conditional one.
        contexts.sort_by_cached_key(|&context| {
            let conditions = self.generics(context).map_or(0, |generics| generics.requirements.len());
            (self.class_depth(context), if self.decl(context).kind == DeclKind::Extension { conditions } else { 0 })
        });
        for group in contexts.chunk_by(|&left, &right| self.class_depth(left) == self.class_depth(right)) {
            self.add_conformances(group);
        }
        of_kinds(&[DeclKind::Enum]).for_each(|decl| self.add_implicit_conformances(decl));
        of_kinds(&[DeclKind::Var]).for_each(|var| self.declare_projection(var));
        contexts.iter().for_each(|&context| self.list_fields(context));
        of_kinds(&[DeclKind::Protocol]).for_each(|protocol| self.resolve_protocol_requirements(protocol));
        contexts.iter().for_each(|&context| self.complete(context));
        self.queue.borrow_mut().incomplete.extend(decls.iter().filter(|&&it| self.decl(it).kind != DeclKind::Var));
    }

    /// One that is listed goes before one that is only implied.
    fn add_conformances(&self, contexts: &[DeclId]) {
        let pairs = |&context: &DeclId| self.listed_protocols(context).into_iter().map(move |it| (context, it));
        let listed: Vec<_> = contexts.iter().flat_map(pairs).collect();
        listed.iter().for_each(|&(context, protocol)| self.add_conformance(context, protocol));
        for (context, protocol) in listed {
            self.inherited_protocols(protocol).iter().for_each(|&base| self.add_conformance(context, base));
        }
    }

    fn class_depth(&self, context: DeclId) -> usize {
        self.nominal_of(context).map_or(0, |nominal| self.class_ancestry(nominal).count())
    }

    fn list_fields(&self, nominal: DeclId) {
        let decl = self.decl(nominal);
        let is_field = |&member: &DeclId| {
            let member = self.decl(member);
            match decl.kind {
                DeclKind::Enum => member.kind == DeclKind::Case,
                DeclKind::Extension => false,
                _ => member.modifiers.is_stored && !member.modifiers.is_static,
            }
        };
        decl.fields.get_or_init(|| decl.members().into_iter().filter(is_field).collect());
    }

    /// The declarations that an entry of the inheritance clause of `decl` names.
    pub(in crate::sema) fn inherited_referents(&self, entry: &ast::TypeExpr, decl: DeclId) -> Vec<DeclId> {
        let found = self.referents(entry, self.decl(decl).parent.unwrap_or(decl), false);
        match &entry.kind {
            ast::TypeExprKind::Named { name, .. }
                if found.is_empty() && self.is_foreign(decl) && name.name != "AnyObject" =>
            {
                let is_first = self.inheritance_clause(decl).first().is_some_and(|first| first.span == entry.span);
                let may_be_class = is_first && self.decl(decl).kind == DeclKind::Class;
                if may_be_class { found } else { vec![self.external_protocol(name.name)] }
            }
            _ => found,
        }
    }

    /// The protocols in the inheritance clause itself.
    pub(in crate::sema) fn listed_protocols(&self, decl: DeclId) -> Vec<DeclId> {
        let named = self.inheritance_clause(decl).iter().flat_map(|entry| self.inherited_referents(entry, decl));
        named.filter(|&it| self.decl(it).kind == DeclKind::Protocol).collect()
    }

    /// The protocols and classes that a `where` clause asks of `Self`.
    pub(in crate::sema) fn self_bounds(&self, decl: DeclId) -> Vec<DeclId> {
        let mut bounds = Vec::new();
        for requirement in self.generics(decl).map_or(&[][..], |generics| &generics.requirements) {
            if let ast::Requirement::Conforms(subject, bound) = requirement
                && matches!(&subject.kind, ast::TypeExprKind::Named { base: None, name, .. } if name.name == "Self")
            {
                bounds.extend(self.referents(bound, self.decl(decl).parent.unwrap_or(decl), false));
            }
        }
        bounds
    }

    pub(in crate::sema) fn inherited_protocols(&self, protocol: DeclId) -> &[DeclId] {
        let decl = self.decl(protocol);
        if decl.inherited.get().is_none() {
            let closure = self.guarded(Request::Inheritance, protocol, || {
                let mut direct: OrderedSet<_> = self.listed_protocols(protocol).into_iter().collect();
                direct.extend(
                    self.self_bounds(protocol).into_iter().filter(|&it| self.decl(it).kind == DeclKind::Protocol),
                );
                let indirect: Vec<_> = direct.iter().flat_map(|&base| self.inherited_protocols(base)).collect();
                direct.into_iter().chain(indirect.into_iter().copied()).collect::<OrderedSet<_>>()
            });
            let Some(closure) = closure else {
                self.error(decl.span, format!("protocol '{}' refines itself", decl.name));
                return &[];
            };
            if closure.len() > limits::NESTING_DEPTH {
                self.give_up(
                    decl.span,
                    format!(
                        "protocol '{}' inherits too many protocols; the limit is {}",
                        decl.name,
                        limits::NESTING_DEPTH
                    ),
                );
                return &[];
            }
            decl.inherited.get_or_init(|| closure.into_iter().filter(|&it| it != protocol).collect());
        }
        self.types.inherited_protocols(protocol)
    }

    pub(in crate::sema) fn superclass_declaration(&self, class: DeclId) -> Option<DeclId> {
        let origin = self.origin(class).filter(|_| self.decl(class).kind == DeclKind::Class)?;
        if let Some(&known) = origin.base.get() {
            return known;
        }
        let found = self.guarded(Request::Inheritance, class, || {
            let mut named = self.inheritance_clause(class).iter().flat_map(|it| self.inherited_referents(it, class));
            let superclass = named.find(|&it| self.decl(it).kind == DeclKind::Class)?;
            if self.class_ancestry(superclass).any(|ancestor| ancestor == class) {
                self.error(self.decl(class).span, format!("'{}' inherits from itself", self.decl(class).name));
                return None;
            }
            if self.class_ancestry(superclass).count() > limits::NESTING_DEPTH {
                let decl = self.decl(class);
                self.give_up(
                    decl.span,
                    format!("class '{}' has too many superclasses; the limit is {}", decl.name, limits::NESTING_DEPTH),
                );
                return None;
            }
            Some(superclass)
        })?;
        *origin.base.get_or_init(|| found)
    }

    /// Whether a class may inherit from a name that was not found, so that nothing can be said of its members.
    pub(in crate::sema) fn lacks_superclass(&self, nominal: DeclId) -> bool {
        let root = self.class_ancestry(nominal).last().filter(|&root| self.decl(root).kind == DeclKind::Class);
        root.is_some_and(|root| {
            let first = self.inheritance_clause(root).first();
            self.diagnostics.has_errors() && first.is_some_and(|entry| self.inherited_referents(entry, root).is_empty())
        })
    }

    /// A nominal type, then its superclasses.
    pub(in crate::sema) fn class_ancestry(&self, nominal: DeclId) -> impl Iterator<Item = DeclId> {
        std::iter::successors(Some(nominal), |&class| self.superclass_declaration(class))
    }

    /// The entry of an enum's inheritance clause that is not a protocol.
    pub(in crate::sema) fn written_raw_type(&self, decl: DeclId) -> Option<&ast::TypeExpr> {
        let first = self.inheritance_clause(decl).first().filter(|_| self.decl(decl).kind == DeclKind::Enum)?;
        let named = self.inherited_referents(first, decl);
        matches!(named[..], [it] if self.decl(it).kind != DeclKind::Protocol).then_some(first)
    }

    fn add_conformance(&self, context: DeclId, protocol: DeclId) {
        let Some(nominal) = self.nominal_of(context).filter(|&it| self.decl(it).kind != DeclKind::Protocol) else {
            return;
        };
        if !self.types.is_marker_protocol(protocol) && self.declared_conformance(nominal, protocol).is_none() {
            let conformance = self.types.add_conformance(nominal, protocol, context);
            self.queue.borrow_mut().conformances.push(conformance);
            self.forget_lookups();
        }
    }

    fn add_implicit_conformances(&self, decl: DeclId) {
        let cases: Vec<_> =
            self.decl(decl).members().into_iter().filter(|&it| self.decl(it).kind == DeclKind::Case).collect();
        let mut implied = Vec::new();
        if !cases.is_empty() && cases.iter().all(|&case| self.decl(case).labels.is_empty()) {
            implied.extend([Known::Equatable, Known::Hashable]);
        }
        implied.extend(self.written_raw_type(decl).map(|_| Known::RawRepresentable));
        implied.into_iter().filter_map(|it| self.types.known(it)).for_each(|it| self.add_conformance(decl, it));
    }
}
