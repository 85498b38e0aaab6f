//! Key path literals. Each is inferred as the closure that reads along it.

use std::rc::Rc;

use super::Solver;
use super::constraint::{Constraint, Reason};
use super::draft::{ClosureId, ClosureShape, ClosureSite, ClosureSyntax, DraftId, DraftKind, MemberStyle};
use super::state::Change;
use crate::base::{Span, Symbol};
use crate::sema::body::Purpose;
use crate::sema::tree::{ExprKind, LocalKind};
use crate::syntax::ast::{self, KeyPathComponent};
use crate::types::{Differentiability, FunctionParam, FunctionType, TypeId};

impl<'a> Solver<'_, 'a> {
    /// How capable a key path is shows only once it is built, so it is checked ahead, on its own.
    pub(super) fn own_key_path_type(
        &mut self,
        syntax: ClosureSyntax<'a>,
        root: TypeId,
        value: TypeId,
        span: Span,
    ) -> Option<TypeId> {
        let plain = self.checker.library_type("KeyPath", &[root, value])?;
        let (path, trial) = self.checker.on_trial(|checker| {
            checker.infer(span, Some((plain, Purpose::Value)), &|solver| solver.closure(syntax, span))
        });
        let path = if let ExprKind::Sequence(_, last) = path.kind { *last } else { path };
        (!trial.has_failed).then_some(if let ExprKind::Convert(exact) = path.kind { exact.ty } else { path.ty })
    }

    /// Fails if the context writes through a path that is known not to allow it.
    fn check_capability(&mut self, id: ClosureId, context: TypeId, root: TypeId) -> bool {
        let ClosureSite { syntax, span, .. } = self.closures[id];
        let writes = self
            .checker
            .library("WritableKeyPath")
            .is_some_and(|it| self.checker.as_instance_of(context, it).is_some());
        let Some((class, _)) = self.types.as_nominal(context).filter(|_| writes && self.is_settled(root)) else {
            return true;
        };
        let value = self.fresh(span);
        let Some(own) = self.own_key_path_type(syntax, self.resolve(root), value, span) else { return true };
        self.checker.as_instance_of(own, class).is_some()
            || self.fail_with(span, |this| {
                format!(
                    "cannot convert key path type '{}' to contextual type '{}'",
                    this.display(own),
                    this.display(context)
                )
            })
    }

    pub(super) fn enter_key_path(&mut self, id: ClosureId, context: TypeId) -> bool {
        let ClosureSite { syntax, scope, span, .. } = self.closures[id];
        let Some((root, value)) = self.key_path_ends(context, span) else {
            return self.fail_with(span, |this| {
                format!("cannot convert a key path to a value of type '{}'", this.display(context))
            });
        };
        if let ClosureSyntax::KeyPath(ast::KeyPath { root: Some(written), .. }) = syntax {
            let own = self.annotated_type(written);
            let constraint = if self.is_settled(root) {
                Constraint::Convert { from: root, to: own }
            } else {
                Constraint::Equal(root, own)
            };
            if !self.require(constraint, span, Reason::Value(Purpose::Value, root, own)) {
                return false;
            }
        }
        if !self.check_capability(id, context, root) {
            return false;
        }
        if self.is_probing {
            return true;
        }
        let inner = self.enter_scope(ast::Ident { name: Symbol::EMPTY, span }, LocalKind::Let, root, None, scope);
        let start = self.add(DraftKind::Local(self.scopes[self.scopes.len() - 1].local), root, span);
        let body = match syntax {
            ClosureSyntax::KeyPath(path) => self.in_scope(scope, |this| this.components(start, &path.components, span)),
            ClosureSyntax::Property(name) => self.member(start, MemberStyle::Written, name, None, span),
            ClosureSyntax::Closure(_) | ClosureSyntax::Statement(_) => start,
        };
        let (from, function) = (self.drafts[body].ty, self.types.as_function(context));
        let constraint =
            if function.is_some() { Constraint::Convert { from, to: value } } else { Constraint::Equal(from, value) };
        self.demand(constraint, span, Reason::Value(Purpose::KeyPathValue, from, value));
        let own = function.map_or_else(
            || FunctionType::new([FunctionParam::new(root)], value),
            |function| FunctionType { differentiability: Differentiability::None, ..function.clone() },
        );
        let shape = ClosureShape { ty: self.types.function(own), result: value, scope: inner, body: Some(body) };
        self.record(Change::Shape(id, Rc::new(shape)));
        true
    }

    /// The root and the value that a key path needs, to be of this type.
    fn key_path_ends(&mut self, context: TypeId, span: Span) -> Option<(TypeId, TypeId)> {
        if let Some(function) = self.types.as_function(context) {
            return (function.params.len() == 1).then(|| (function.params[0].ty, function.result));
        }
        self.checker.as_instance_of(context, self.checker.library("AnyKeyPath")?)?;
        let mut args = self.types.as_nominal(context)?.1.iter().copied();
        let root = args.next().unwrap_or_else(|| self.fresh(span));
        Some((root, args.next().unwrap_or_else(|| self.fresh(span))))
    }

    fn components(&mut self, start: DraftId, components: &'a [KeyPathComponent], span: Span) -> DraftId {
        let end = components.iter().fold(start, |base, component| match component {
            KeyPathComponent::Member(name) if name.name == "self" => base,
            KeyPathComponent::Member(name) => self.member(base, MemberStyle::Written, *name, None, span),
            KeyPathComponent::Subscript(written) => {
                let arguments = self.arguments(written);
                let name = ast::Ident { name: "subscript".into(), span: written.span };
                self.member(base, MemberStyle::Written, name, Some(arguments), span)
            }
            KeyPathComponent::OptionalChain(at) => self.unwrapped(base, false, *at),
            KeyPathComponent::ForceUnwrap(at) => self.unwrapped(base, true, *at),
        });
        let is_chain = components.iter().any(|component| matches!(component, KeyPathComponent::OptionalChain(_)));
        if is_chain { self.flattened(DraftKind::OptionalChain(end), end, span) } else { end }
    }
}
