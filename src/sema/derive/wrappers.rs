//! Wrapped and lazy properties: their storage's type and initial value, and the accessors that go through it.

use std::sync::Arc;

use super::quoted;
use crate::base::{Span, Symbol};
use crate::sema::Sema;
use crate::sema::origin::Role;
use crate::syntax::ast::{self, Expr, ExprKind};
use crate::types::{AccessorKind, Contents, DeclId, DeclKind, FunctionParam, Modifiers, TypeId};

/// One attribute that names a type.
#[derive(Clone, Copy)]
pub(in crate::sema) struct Wrapper<'s> {
    pub(in crate::sema) ty: &'s ast::TypeExpr,
    arguments: Option<&'s [ast::Argument]>,
    pub(in crate::sema) span: Span,
}

impl Wrapper<'_> {
    /// `Wrapper(wrappedValue: value, arguments)`.
    fn call(&self, value: Option<Expr>) -> Expr {
        let span = value.as_ref().map_or(self.span, |value| value.span);
        let label = ast::Ident { name: "wrappedValue".into(), span };
        let written = self.arguments.unwrap_or_default().iter().cloned();
        let items = value.map(|value| ast::Argument { label, value }).into_iter().chain(written).collect();
        let callee = Expr { kind: ExprKind::Type(Box::new(self.ty.clone())), span: self.ty.span };
        Expr { kind: ExprKind::Call(Box::new(callee), ast::Arguments { items, trailing: 0, span }), span }
    }
}

/// What reading and writing through a chain of properties does to its start.
#[derive(Clone, Copy)]
struct Mutability {
    read_mutates: bool,
    /// `None` if it cannot be written.
    write_mutates: Option<bool>,
}

fn nil(span: Span) -> Expr {
    Expr { kind: ExprKind::Nil, span }
}

/// The accessors of a lazy variable. `with_initial_value` completes the getter.
pub(super) fn lazy_accessors(storage: Symbol, ty: Symbol) -> String {
    format!(
        "mutating get {{\nif let $value = {storage} {{ return $value }}\nlet $value: {ty} = ()\n\
         {storage} = .some($value)\nreturn $value\n}}\nset {{ {storage} = .some(newValue) }}"
    )
}

/// Puts a lazy variable's initial value in the getter that `lazy_accessors` wrote.
pub(super) fn with_initial_value(getter: &ast::Block, value: &Expr) -> ast::Block {
    let mut getter = getter.clone();
    for statement in &mut getter.statements {
        if let ast::StmtKind::Decl(decl) = &mut statement.kind
            && let ast::DeclKind::Variable(variable) = &mut Arc::make_mut(decl).kind
        {
            variable.bindings.iter_mut().for_each(|binding| binding.initializer = Some(value.clone()));
        }
    }
    getter
}

impl Sema<'_> {
    /// Outermost first.
    pub(in crate::sema) fn wrappers(
        annotations: &ast::Annotations,
    ) -> impl DoubleEndedIterator<Item = Wrapper<'_>> + Clone {
        annotations.attributes.iter().filter_map(|attribute| match &attribute.arguments {
            ast::AttributeArguments::Custom { ty, arguments } => {
                Some(Wrapper { ty, arguments: arguments.as_deref(), span: attribute.span })
            }
            _ => None,
        })
    }

    pub(crate) fn is_wrapped(&self, var: DeclId) -> bool {
        // Any other attribute is a result builder, or an error.
        !self.decl(var).modifiers.is_stored
            && self.binding(var).is_some_and(|binding| binding.accessors.iter().all(super::is_observer))
            && self.decl(var).kind == DeclKind::Var
            && Self::wrappers(self.annotations(var)).next().is_some()
            && !self.is_foreign(var)
    }

    /// `None` unless the attribute names a property wrapper.
    pub(in crate::sema) fn wrapper_declaration(&self, wrapper: Wrapper, context: DeclId) -> Option<DeclId> {
        self.referents(wrapper.ty, context, false)
            .first()
            .copied()
            .filter(|&it| self.has_attribute(it, "propertyWrapper"))
    }

    /// A wrapper's `wrappedValue` or `projectedValue`.
    pub(in crate::sema) fn wrapper_property(&self, wrapper: DeclId, name: &str, context: DeclId) -> Option<DeclId> {
        let members = self.class_ancestry(wrapper).flat_map(|it| self.value_members(it, name.into(), context));
        members.into_iter().find(|&it| self.decl(it).kind == DeclKind::Var && !self.decl(it).modifiers.is_static)
    }

    /// The `wrappedValue` of each wrapper, outermost first, or the outermost's `projectedValue`.
    pub(super) fn wrapper_path(
        &self,
        annotations: &ast::Annotations,
        is_projection: bool,
        context: DeclId,
    ) -> Option<Vec<DeclId>> {
        let (name, count) = if is_projection { ("projectedValue", 1) } else { ("wrappedValue", usize::MAX) };
        let property = |wrapper| self.wrapper_property(self.wrapper_declaration(wrapper, context)?, name, context);
        Self::wrappers(annotations).take(count).map(property).collect()
    }

    pub(in crate::sema) fn declare_projection(&self, var: DeclId) {
        if self.wrapper_path(self.annotations(var), true, var).is_some() {
            let name = format!("${}", self.decl(var).name).into();
            self.declare_companion(var, name, Role::Projection(var), Modifiers::default());
        }
    }

    /// The type of `base.a.b`.
    pub(super) fn path_type(&self, base: TypeId, path: &[DeclId], context: DeclId) -> TypeId {
        path.iter().fold(base, |base, &property| {
            let subs = self.context_substitutions(base, property, context);
            self.reduce(
                self.types.subst(self.interface_type(property), self.parameter_signature(property), subs),
                context,
            )
        })
    }

    fn type_through_wrapper(&self, var: DeclId, is_projection: bool) -> TypeId {
        let path = self.wrapper_path(self.annotations(var), is_projection, var);
        let through = |(backing, path): (_, Vec<_>)| self.path_type(self.interface_type(backing), &path, var);
        self.backing_storage(var).zip(path).map_or(TypeId::ERROR, through)
    }

    pub(in crate::sema) fn wrapped_type(&self, var: DeclId) -> TypeId {
        self.type_through_wrapper(var, false)
    }

    pub(in crate::sema) fn projected_type(&self, var: DeclId) -> TypeId {
        self.type_through_wrapper(var, true)
    }

    /// The type of the storage behind a wrapped property.
    pub(in crate::sema) fn wrapper_type(&self, var: DeclId, backing: DeclId) -> TypeId {
        let annotations = self.annotations(var);
        if self.wrapper_path(annotations, false, var).is_none() {
            return TypeId::ERROR;
        }
        self.wrap_type(annotations, self.annotated_type(var), var).unwrap_or_else(|| {
            if self.initial_value(backing).is_some() {
                return self.infer_variable_type(backing);
            }
            self.error(self.decl(var).span, "the type of the property wrapper cannot be inferred");
            TypeId::ERROR
        })
    }

    /// The outermost wrapper's type, if the attributes and the wrapped type determine it.
    pub(super) fn wrap_type(
        &self,
        annotations: &ast::Annotations,
        wrapped: Option<TypeId>,
        context: DeclId,
    ) -> Option<TypeId> {
        let types = self.types;
        Self::wrappers(annotations).rev().fold(wrapped, |wrapped, wrapper| {
            let written = self.resolve_type_with(wrapper.ty, context, Some(&|| TypeId::UNKNOWN));
            if !types.has(written, Contents::UNDECLARED) {
                return Some(written);
            }
            let (decl, args) = types.as_nominal(written)?;
            let given: Vec<_> = args.iter().copied().take_while(|&arg| !types.has(arg, Contents::UNDECLARED)).collect();
            let pattern = self.interface_type(self.wrapper_property(decl, "wrappedValue", context)?);
            let args = self.infer_arguments(decl, types.subs(&given), pattern, wrapped?)?;
            self.check_generic_arguments(decl, args, context, self.generic_signature(context), wrapper.span);
            Some(types.nominal(decl, types.list(args)))
        })
    }

    /// Whether each wrapper is made from the value within it, rather than from its attribute's arguments alone.
    fn is_made_from_value(&self, annotations: &ast::Annotations, context: DeclId) -> bool {
        Self::wrappers(annotations).all(|wrapper| {
            let labels: Vec<_> = wrapper.arguments.unwrap_or_default().iter().map(|it| it.label.name).collect();
            let inits =
                self.wrapper_declaration(wrapper, context).map(|it| self.initializers(it, context)).unwrap_or_default();
            let takes_value = |&init: &DeclId| self.decl(init).labels.first().is_some_and(|it| *it == "wrappedValue");
            let is_complete_call =
                wrapper.arguments.is_some() && inits.iter().any(|&it| *self.decl(it).labels == *labels);
            !is_complete_call && !labels.iter().any(|it| *it == "wrappedValue") && inits.iter().any(takes_value)
        })
    }

    /// What a wrapped variable's storage starts as, if its declaration says.
    pub(in crate::sema) fn initial_wrapper(
        &self,
        annotations: &ast::Annotations,
        binding: &ast::Binding,
        context: DeclId,
    ) -> Option<Expr> {
        let (wrappers, wrap) = (Self::wrappers(annotations), |value, wrapper: Wrapper| wrapper.call(Some(value)));
        self.wrapper_path(annotations, false, context)?;
        if let Some(value) = &binding.initializer {
            return Some(wrappers.rev().fold(value.clone(), wrap));
        }
        let outermost = wrappers.clone().next()?;
        let is_made_from_value = self.is_made_from_value(annotations, context);
        let needs_nothing = |init| (0..self.decl(init).labels.len()).all(|at| self.default_value(init, at).is_some());
        let is_complete = match outermost.arguments {
            Some(_) => !is_made_from_value,
            None => {
                self.initializers(self.wrapper_declaration(outermost, context)?, context).into_iter().any(needs_nothing)
            }
        };
        if is_complete {
            return Some(outermost.call(None));
        }
        let is_optional = matches!(binding.ty.as_ref()?.kind, ast::TypeExprKind::Optional(_));
        (is_optional && is_made_from_value).then(|| wrappers.rev().fold(nil(outermost.span), wrap))
    }

    /// The value innermost in the initial value of a wrapped property's storage.
    pub(super) fn initial_wrapped_value(&self, var: DeclId) -> Option<&Expr> {
        let initial = self.initial_value(self.backing_storage(var)?)?;
        Self::wrappers(self.annotations(var)).try_fold(initial, |outer, _| match &outer.kind {
            ExprKind::Call(_, arguments) => {
                arguments.items.first().filter(|it| it.label.name == "wrappedValue").map(|it| &it.value)
            }
            _ => None,
        })
    }

    /// A static function that makes a property's storage from a wrapped value. `None` if there can be none.
    pub(crate) fn wrapper_initializer(&self, var: DeclId) -> Option<DeclId> {
        let (backing, annotations) =
            (self.backing_storage(var).filter(|_| self.is_wrapped(var))?, self.annotations(var));
        let (parent, binding) = (self.decl(var).parent?, self.binding(var)?);
        let has_own_start = self.initial_value(backing).is_some() && self.initial_wrapped_value(var).is_none();
        if binding.initializer.is_none() && (has_own_start || !self.is_made_from_value(annotations, var)) {
            return None;
        }
        let (nominal, name) = (self.nominal_of(parent)?, Symbol::from(format!("__wrap_{}", self.decl(var).name)));
        if self.is_first_request(nominal, name) {
            let wrapped = self.spell_parameter(FunctionParam::new(self.interface_type(var)));
            let text =
                format!("static func {name}(_ $value: {wrapped}) -> {} {{}}", self.spell(self.interface_type(backing)));
            let (function, span) = (*self.generate(text, parent).first()?, self.decl(var).span);
            let base = ast::Ident { name: "$value".into(), span };
            let value = Expr { kind: ExprKind::Name(ast::DeclName { base, labels: None }), span };
            let made = Self::wrappers(annotations).rev().fold(value, |value, wrapper| wrapper.call(Some(value)));
            let statements = vec![ast::Stmt { kind: ast::StmtKind::Return(Some(made)), span }];
            self.origin(function)?.body.get_or_init(|| ast::Block { statements, span });
        }
        self.value_members(nominal, name, var).first().copied().inspect(|&function| self.complete(function))
    }

    /// Accessors that forward to `storage.a.b`.
    pub(super) fn forwarding_accessors(&self, storage: Symbol, path: &[DeclId], context: DeclId, at: Span) -> String {
        let direct = Mutability { read_mutates: false, write_mutates: Some(true) };
        let Mutability { read_mutates, write_mutates } = path.iter().fold(direct, |outer, &property| {
            let through = |mutates| {
                if mutates { outer.write_mutates.map(|it| it || outer.read_mutates) } else { Some(outer.read_mutates) }
            };
            let is_settable = self.is_settable(property) && self.is_setter_accessible(property, context, at);
            Mutability {
                read_mutates: through(self.is_getter_mutating(property)).unwrap_or(true),
                write_mutates: through(self.is_setter_mutating(property)).filter(|_| is_settable),
            }
        });
        let target =
            path.iter().fold(quoted(storage), |base, &property| format!("{base}.{}", self.decl(property).name));
        let getter = format!("{} get {{ {target} }}\n", if read_mutates { "mutating" } else { "" });
        let setter = |mutates| format!("{} set {{ {target} = newValue }}", if mutates { "" } else { "nonmutating" });
        getter + &write_mutates.map(setter).unwrap_or_default()
    }

    /// A variable that has the accessors which a lazy, wrapped or projected property gets.
    pub(in crate::sema) fn generated_accessors(&self, storage: DeclId) -> Option<Arc<ast::Decl>> {
        let (var, is_projection) = match self.origin(storage)?.role {
            Role::Projection(var) => (var, true),
            Role::Unobserved(var) => (var, false),
            _ => (storage, false),
        };
        let backing = self.decl(self.backing_storage(var)?).name;
        let accessors = if let Some(observing) = self.observing_accessors(storage) {
            observing
        } else if self.annotations(var).has(ast::Modifier::Lazy) {
            lazy_accessors(backing, self.spell(self.interface_type(var)))
        } else {
            let path = self.wrapper_path(self.annotations(var), is_projection, var).unwrap_or_default();
            self.forwarding_accessors(backing, &path, var, self.decl(var).span)
        };
        self.parse_generated(format!("var property: () {{\n{accessors}\n}}")).pop()
    }

    pub(in crate::sema) fn splice_lazy_getter(&self, storage: DeclId, accessors: &[DeclId]) {
        let var = if let Some(Role::Unobserved(var)) = self.origin(storage).map(|it| it.role) { var } else { storage };
        let is_getter = |&&it: &&DeclId| self.decl(it).kind == DeclKind::Accessor(AccessorKind::Get);
        if self.annotations(var).has(ast::Modifier::Lazy)
            && let Some(value) = self.binding(var).and_then(|binding| binding.initializer.as_ref())
            && let Some(&getter) = accessors.iter().find(is_getter)
            && let Some((origin, template)) = self.origin(getter).zip(self.body(getter))
        {
            origin.body.get_or_init(|| with_initial_value(template, value));
        }
    }
}
