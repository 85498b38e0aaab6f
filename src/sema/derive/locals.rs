//! Splits a lazy, wrapped or observed local variable into a plain one and computed ones that use it.

use std::sync::Arc;

use super::observers::{is_observer, observing_setter};
use super::wrappers::{lazy_accessors, with_initial_value};
use super::{plain_variable, quoted};
use crate::base::Symbol;
use crate::sema::Sema;
use crate::syntax::ast::{self, Expr, ExprKind};
use crate::types::{DeclId, TypeId};

pub(in crate::sema) struct ComputedLocal {
    pub(in crate::sema) syntax: Arc<ast::Decl>,
    /// Takes the place of the first accessor's body.
    pub(in crate::sema) getter: Option<ast::Block>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Lazy,
    Wrapped,
    Observed,
}

struct Local<'s> {
    form: Form,
    name: ast::Ident,
    binding: &'s ast::Binding,
}

impl<'s> Local<'s> {
    fn of(syntax: &'s ast::Decl) -> Option<Self> {
        let ast::DeclKind::Variable(ast::VariableDecl { bindings, .. }) = &syntax.kind else { return None };
        let [binding @ ast::Binding { pattern: ast::Pattern { kind: ast::PatternKind::Name { name, .. }, .. }, .. }] =
            &bindings[..]
        else {
            return None;
        };
        let form = if syntax.annotations.has(ast::Modifier::Lazy) {
            Form::Lazy
        } else if Sema::wrappers(&syntax.annotations).next().is_some() {
            Form::Wrapped
        } else {
            binding.accessors.iter().any(is_observer).then_some(Form::Observed)?
        };
        Some(Self { form, name: *name, binding })
    }

    fn storage(&self) -> Symbol {
        let prefix = if self.form == Form::Wrapped { "_" } else { "$__storage_$_" };
        format!("{prefix}{}", self.name.name).into()
    }
}

impl Sema<'_> {
    /// The plain variable that holds the state of a lazy, wrapped or observed local. `None` for any other.
    pub(crate) fn local_storage(&self, syntax: &Arc<ast::Decl>, context: DeclId) -> Option<Arc<ast::Decl>> {
        let local = Local::of(syntax)?;
        let (binding, span) = (local.binding, local.name.span);
        if local.form != Form::Observed && !binding.accessors.is_empty() {
            self.error(span, "adc does not support accessors and observers on a lazy or wrapped local variable");
        }
        let expr = |kind| Expr { kind, span };
        let (ty, value) = match (local.form, &binding.ty, &binding.initializer) {
            (Form::Observed, ty, value) => (ty.clone(), value.clone()),
            (Form::Lazy, _, None) => {
                self.error(span, "lazy properties must have an initializer");
                return None;
            }
            (Form::Lazy, Some(ty), _) => (
                Some(ast::TypeExpr { kind: ast::TypeExprKind::Optional(Box::new(ty.clone())), span }),
                Some(expr(ExprKind::Nil)),
            ),
            // `false ? value : nil` has the type without evaluating the value.
            (Form::Lazy, None, Some(value)) => {
                let choice = ast::SequenceItem::Ternary(span, value.clone(), expr(ExprKind::Nil));
                (None, Some(expr(ExprKind::Sequence(Box::new(expr(ExprKind::Bool(false))), vec![choice]))))
            }
            (Form::Wrapped, ty, _) => {
                self.check_wrapper_attributes(&syntax.annotations, context);
                self.wrapper_path(&syntax.annotations, false, context)?;
                let ty =
                    self.wrap_type(&syntax.annotations, ty.as_ref().map(|it| self.resolve_type(it, context)), context);
                let named = |ty| ast::TypeExprKind::Named {
                    base: None,
                    name: ast::Ident { name: self.spell(ty), span },
                    arguments: Vec::new(),
                };
                (
                    ty.map(|ty| ast::TypeExpr { kind: named(ty), span }),
                    self.initial_wrapper(&syntax.annotations, binding, context),
                )
            }
        };
        Some(plain_variable(ast::Ident { name: local.storage(), span }, ty, value))
    }

    /// The declarations that stand for the variable, given the type of its `local_storage`.
    pub(in crate::sema) fn computed_locals(
        &self,
        syntax: &ast::Decl,
        storage_type: TypeId,
        context: DeclId,
    ) -> Vec<ComputedLocal> {
        let Some(local) = Local::of(syntax) else { return Vec::new() };
        let (storage, name) = (local.storage(), local.name);
        let variable = |name: String, ty, accessors: String| {
            self.placed(format!("var {name}: {} {{\n{accessors}\n}}", self.spell(ty)), local.name)
        };
        match local.form {
            Form::Wrapped => {
                let through = |(name, is_projection)| {
                    let path = self.wrapper_path(&syntax.annotations, is_projection, context)?;
                    let accessors = self.forwarding_accessors(storage, &path, context, local.name.span);
                    variable(name, self.path_type(storage_type, &path, context), accessors)
                };
                [(quoted(name.name), false), (format!("${}", name.name), true)]
                    .into_iter()
                    .filter_map(through)
                    .collect()
            }
            Form::Lazy => {
                let ty = self.types.optional_payload(storage_type).unwrap_or(TypeId::ERROR);
                let mut computed = variable(quoted(name.name), ty, lazy_accessors(storage, self.spell(ty)));
                if let Some((computed, value)) = computed.as_mut().zip(local.binding.initializer.as_ref())
                    && let ast::DeclKind::Variable(variable) = &computed.syntax.kind
                    && let Some(template) = &variable.bindings[0].accessors[0].body
                {
                    computed.getter = Some(with_initial_value(template.block(self.sources, self.diagnostics), value));
                }
                computed.into_iter().collect()
            }
            // An observer gets the storage under the variable's name.
            Form::Observed => {
                let observers = &local.binding.accessors;
                let parameter = format!(", _ {}: inout {}", quoted(name.name), self.spell(storage_type));
                let functions =
                    observers.iter().filter_map(|it| self.observer_function("", it, name, storage_type, &parameter));
                let setter = observing_setter(name.name, storage, observers, &format!(", &{storage}"));
                let computed =
                    variable(quoted(name.name), storage_type, format!("get {{ {storage} }}\nset {{\n{setter}}}"));
                functions.map(|syntax| ComputedLocal { syntax, getter: None }).chain(computed).collect()
            }
        }
    }

    /// Parses a variable, and puts its name where the original's is, so that it sees what the original sees.
    fn placed(&self, text: String, variable: ast::Ident) -> Option<ComputedLocal> {
        let mut syntax = self.parse_generated(text).pop()?;
        if let ast::DeclKind::Variable(declared) = &mut Arc::make_mut(&mut syntax).kind
            && let ast::PatternKind::Name { name, .. } = &mut declared.bindings.first_mut()?.pattern.kind
        {
            name.span = variable.span;
        }
        Some(ComputedLocal { syntax, getter: None })
    }
}
