//! Decides whether a storage path may be written, and says why not.

use super::Checker;
use super::checker::FrameKind;
use crate::base::Diagnostic;
use crate::sema::tree::{Callee, Expr, ExprKind, LocalKind, Member};
use crate::types::{DeclId, DeclKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Write {
    Assignment,
    InOut,
    Operator,
    Method,
    Getter,
}

impl Checker<'_> {
    pub(super) fn is_mutable(&self, place: &Expr) -> bool {
        self.why_immutable(place).is_none()
    }

    pub(super) fn require_mutable(&mut self, place: &Expr, write: Write) {
        if self.is_error(place.ty) || (write == Write::Assignment && self.may_initialize(place)) {
            return;
        }
        let Some(reason) = self.why_immutable(place) else { return };
        let action = match (write, &place.kind) {
            (Write::Assignment, ExprKind::Member(member)) if !member.indices.is_empty() => {
                "cannot assign through subscript"
            }
            (Write::Assignment, ExprKind::KeyPathApply { .. }) => "cannot assign through subscript",
            (Write::Assignment, ExprKind::Member(_) | ExprKind::TupleElement(..)) => "cannot assign to property",
            (Write::Assignment, ExprKind::Call(_)) => "expression is not assignable",
            (Write::Assignment, _) => "cannot assign to value",
            (Write::InOut, _) => "cannot pass immutable value as inout argument",
            (Write::Operator, _) => "left side of mutating operator isn't mutable",
            (Write::Method, _) => "cannot use mutating member on immutable value",
            (Write::Getter, _) => "cannot use mutating getter on immutable value",
        };
        self.report(Diagnostic::error(place.span, format!("{action}: {reason}")));
    }

    /// Whether an assignment may be what gives a constant its value. Definite initialization sees that it is.
    fn may_initialize(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Local(local) => self.late_constants.contains(local),
            ExprKind::Global(global) => {
                let modifiers = self.types.decl(global.decl).modifiers;
                let is_script =
                    self.types.decl(self.context).kind == DeclKind::Module && self.frame().kind == FrameKind::Outside;
                is_script
                    && modifiers.is_top_level
                    && modifiers.is_stored
                    && self.sema.initial_value(global.decl).is_none()
            }
            ExprKind::Member(member) => {
                let decl = member.storage.decl;
                let is_unset = self.types.decl(decl).modifiers.is_stored && self.sema.initial_value(decl).is_none();
                self.initializer().is_some()
                    && !self.frame().has_delegated
                    && !self.frame().is_in_defer
                    && self.is_own_property(decl, &member.base)
                    && (is_unset || self.sema.is_wrapped(decl))
            }
            ExprKind::TupleElement(whole, _) => self.may_initialize(whole),
            _ => false,
        }
    }

    fn is_own_property(&self, property: DeclId, base: &Expr) -> bool {
        matches!(base.kind, ExprKind::Local(local) if self.locals[local].name == "self")
            && !self.types.decl(property).modifiers.is_static
            && self.owner(property) == self.owner(self.context)
    }

    /// Whether an access bypasses the property's observers.
    pub(super) fn is_direct_access(&self, property: DeclId, base: &Expr) -> bool {
        let context = self.types.decl(self.context);
        let is_plain_code = self.frame().kind == FrameKind::Declaration && !self.frame().is_in_defer;
        self.types.decl(property).modifiers.is_stored
            && match context.kind {
                DeclKind::Init | DeclKind::Deinit => is_plain_code && self.is_own_property(property, base),
                DeclKind::Accessor(_) => {
                    let is_self = matches!(base.kind, ExprKind::Local(local) if self.locals[local].name == "self");
                    context.parent == Some(property) && (is_self || self.instance_type(base.ty).is_some())
                }
                _ => false,
            }
    }

    fn why_immutable(&self, place: &Expr) -> Option<String> {
        match &place.kind {
            ExprKind::Local(local) => match (&self.locals[*local], self.locals[*local].kind) {
                (local, LocalKind::Let) if local.name == "self" || local.name.as_str().starts_with('$') => {
                    Some(format!("'{}' is immutable", local.name))
                }
                (variable, LocalKind::Let) if self.captures.contains(local) => {
                    Some(format!("'{}' is an immutable capture", variable.name))
                }
                (local, LocalKind::Let) => Some(format!("'{}' is a 'let' constant", local.name)),
                _ => None,
            },
            ExprKind::Global(global) => self.why_unsettable(global.decl, place),
            ExprKind::Member(member) => self.why_member_immutable(member, place),
            ExprKind::TupleElement(base, _)
            | ExprKind::Force(base)
            | ExprKind::BindOptional(base)
            | ExprKind::Open(base) => self.why_immutable(base),
            ExprKind::KeyPathApply { root, path } => {
                let is = |name| self.library(name).is_some_and(|class| self.as_instance_of(path.ty, class).is_some());
                match (is("ReferenceWritableKeyPath"), is("WritableKeyPath")) {
                    (true, _) => None,
                    (false, true) => self.why_immutable(root),
                    (false, false) => Some("key path is read-only".into()),
                }
            }
            ExprKind::Call(call) => Some(match &call.callee {
                Callee::Function(callee) | Callee::Method { method: callee, .. }
                    if self.types.decl(callee.decl).kind == DeclKind::Func =>
                {
                    format!("'{}' returns immutable value", self.types.decl(callee.decl).name)
                }
                _ => "function call returns immutable value".into(),
            }),
            ExprKind::Sequence(_, bound) if let ExprKind::Closure(_) = bound.kind => {
                let text = self.sema.sources.text(place.span);
                Some(format!("'{}' is a method", text.rsplit('.').next().unwrap_or(text)))
            }
            ExprKind::Literal(_) | ExprKind::Array(_) => Some("literals are not mutable".into()),
            _ => Some(format!("a value of type '{}' is not stored anywhere", self.display(place.ty))),
        }
    }

    fn why_member_immutable(&self, member: &Member, place: &Expr) -> Option<String> {
        let decl = member.storage.decl;
        let needs_base = self.sema.is_setter_mutating(decl) || self.sema.is_getter_mutating(decl);
        self.why_unsettable(decl, place).or_else(|| needs_base.then(|| self.why_immutable(&member.base))?)
    }

    fn why_unsettable(&self, storage: DeclId, place: &Expr) -> Option<String> {
        let decl = self.types.decl(storage);
        let name = if decl.kind == DeclKind::Subscript { "subscript".into() } else { format!("'{}'", decl.name) };
        let problem = match decl.kind {
            _ if decl.modifiers.is_let => "is a 'let' constant",
            DeclKind::Subscript if !self.sema.is_settable(storage) => "is get-only",
            _ if !self.sema.is_settable(storage) => "is a get-only property",
            _ if !self.sema.is_setter_accessible(storage, self.context, place.span) => "setter is inaccessible",
            _ => return None,
        };
        Some(format!("{name} {problem}"))
    }
}
