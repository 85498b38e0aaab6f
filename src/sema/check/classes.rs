//! The rules for overriding, and for the initializers of classes.

use crate::base::{Diagnostic, Span};
use crate::sema::Sema;
use crate::syntax::ast;
use crate::syntax::ast::Modifier;
use crate::types::{Access, AccessorKind, DeclId, DeclKind};

impl Sema<'_> {
    pub(super) fn check_override(&self, id: DeclId) {
        let decl = self.decl(id);
        let says_override = self.annotations(id).has(Modifier::Override);
        let in_class = self.member_owner(id).is_some_and(|owner| self.decl(owner).kind == DeclKind::Class);
        match self.overridden(id) {
            Some(base) => {
                if let Some(message) = self.override_fault(id, base, says_override) {
                    self.report(
                        Diagnostic::error(decl.span, message)
                            .with_note(self.decl(base).span, "overridden declaration is here"),
                    );
                }
                self.inherit_differentiability(id, base);
            }
            None if !says_override || self.is_requirement(id) => {}
            None if self.member_owner(id).is_some_and(|owner| self.lacks_superclass(owner)) => {}
            None if !in_class => self.error(decl.span, "'override' can only be specified on class members"),
            None => {
                let message = match decl.kind {
                    DeclKind::Init => {
                        "initializer does not override a designated initializer from its superclass".into()
                    }
                    DeclKind::Func if let Some(base) = self.differently_labelled_base(id) => format!(
                        "argument labels for method '{}' do not match those of overridden method '{}'",
                        self.labelled_name(id),
                        self.labelled_name(base)
                    ),
                    _ => format!("{0} does not override any {0} from its superclass", self.kind_name(id)),
                };
                self.error(decl.span, message);
            }
        }
    }

    /// A method of a superclass that has the name and the type of this one.
    fn differently_labelled_base(&self, id: DeclId) -> Option<DeclId> {
        let (decl, superclass) = (self.decl(id), self.superclass_declaration(self.member_owner(id)?)?);
        let is_twin = |&base: &DeclId| {
            self.decl(base).labels != decl.labels && self.inherited_type(base, id) == Some(self.interface_type(id))
        };
        self.concrete_members(superclass, decl.name, id).into_iter().find(is_twin)
    }

    fn override_fault(&self, id: DeclId, base: DeclId, says_override: bool) -> Option<String> {
        let (decl, overridden) = (self.decl(id), self.decl(base));
        let kind = match (decl.kind, decl.modifiers.is_static) {
            (DeclKind::Func, false) => "instance method",
            _ => self.kind_name(id),
        };
        let is_stored = |binding: &ast::Binding| binding.accessors.is_empty() || binding.initializer.is_some();
        let in_extension =
            |it: DeclId| self.decl(it).parent.is_some_and(|parent| self.decl(parent).kind == DeclKind::Extension);
        Some(if self.binding(id).is_some_and(is_stored) {
            format!("cannot override with a stored property '{}'", decl.name)
        } else if overridden.modifiers.is_required {
            (!decl.modifiers.is_required)
                .then_some("'required' modifier must be present on all overrides of a required initializer")?
                .into()
        } else if !says_override {
            "overriding declaration requires an 'override' keyword".into()
        } else if overridden.modifiers.is_let {
            format!("cannot override immutable 'let' property '{}' with the getter of a 'var'", decl.name)
        } else if in_extension(base) {
            format!("non-@objc {kind} '{}' declared in an extension cannot be overridden", self.full_name(base))
        } else if overridden.modifiers.is_final && self.annotations(base).has(Modifier::Static) {
            format!("cannot override static {kind}")
        } else if overridden.modifiers.is_final && decl.kind != DeclKind::Init {
            format!("{kind} overrides a 'final' {kind}")
        } else if in_extension(id) && decl.kind != DeclKind::Init {
            "overriding non-@objc declarations from extensions is not supported".into()
        } else if decl.modifiers.access == Access::Private
            && decl.kind != DeclKind::Init
            && self.member_owner(id).is_some_and(|class| self.decl(class).modifiers.access > Access::FilePrivate)
        {
            format!("overriding {kind} must be as accessible as the declaration it overrides")
        } else if self.throws(id) && !self.throws(base) {
            format!("cannot override non-throwing {kind} with throwing {kind}")
        } else if overridden.modifiers.rethrows && self.throws(id) && !decl.modifiers.rethrows {
            format!("override of 'rethrows' {} should also be 'rethrows'", self.kind_name(id))
        } else if decl.modifiers.is_failable && !overridden.modifiers.is_failable {
            format!("failable initializer '{}' cannot override a non-failable initializer", self.full_name(id))
        } else {
            self.storage_override_fault(id, base)?
        })
    }

    fn storage_override_fault(&self, id: DeclId, base: DeclId) -> Option<String> {
        let (decl, kind) = (self.decl(id), self.kind_name(id));
        if !matches!(decl.kind, DeclKind::Var | DeclKind::Subscript) {
            return None;
        }
        let is_observed =
            [AccessorKind::WillSet, AccessorKind::DidSet].into_iter().any(|it| self.written_accessor(id, it).is_some());
        let (ty, inherited) = (self.interface_type(id), self.inherited_type(base, id)?);
        let fits = self.is_substitutable(ty, inherited, id)
            && (!self.is_settable(base) || self.is_substitutable(inherited, ty, id));
        if decl.kind == DeclKind::Var && !fits {
            let (ty, inherited) = (self.show(ty, id), self.show(inherited, id));
            Some(format!(
                "property '{}' with type '{ty}' cannot override a property with type '{inherited}'",
                decl.name
            ))
        } else if self.is_settable(base) && !self.is_settable(id) && self.is_setter_accessible(base, id, decl.span) {
            Some(format!("cannot override mutable {kind} with read-only {kind} '{}'", decl.name))
        } else {
            (is_observed && !self.is_settable(base))
                .then(|| format!("cannot observe read-only property '{}'; it can't change", decl.name))
        }
    }

    pub(super) fn check_class_initializers(&self, class: DeclId) {
        let decl = self.decl(class);
        let own = self.initializers(class, class);
        if !self.declares_initializer(class) {
            let lacks_value = |&field: &DeclId| self.initial_value(field).is_none();
            let note = |error: Diagnostic, field: DeclId| {
                let field = self.decl(field);
                error.with_note(
                    field.span,
                    format!("stored property '{}' without initial value prevents synthesized initializers", field.name),
                )
            };
            let error = Diagnostic::error(decl.span, format!("class '{}' has no initializers", decl.name));
            let error = decl.fields().iter().copied().filter(lacks_value).fold(error, note);
            if !error.notes.is_empty() {
                self.report(error);
            }
            return;
        }
        let Some(superclass) = self.superclass_declaration(class) else { return };
        for base in self.initializers(superclass, class) {
            let is_provided = |&init: &DeclId| init == base || self.overridden(init) == Some(base);
            if self.decl(base).modifiers.is_required && !own.iter().any(is_provided) {
                let (name, superclass) = (self.full_name(base), self.decl(superclass).name);
                let end =
                    self.origin(class).map_or(decl.span, |it| Span::new(it.syntax.span.end - 1, it.syntax.span.end));
                self.error(
                    end,
                    format!("'required' initializer '{name}' must be provided by subclass of '{superclass}'"),
                );
            }
        }
    }
}
