//! Observers on a variable that has no storage of its own, as functions that its setter calls.

use std::sync::Arc;

use crate::base::Symbol;
use crate::sema::Sema;
use crate::sema::declare::Placement;
use crate::sema::origin::Role;
use crate::syntax::ast;
use crate::types::{DeclId, Modifiers, TypeId};

pub(in crate::sema) fn is_observer(accessor: &ast::Accessor) -> bool {
    matches!(accessor.kind, ast::AccessorKind::WillSet | ast::AccessorKind::DidSet)
}

/// The name of the value that an observer is given, unless it names it itself.
fn value_name(observer: &ast::Accessor) -> &'static str {
    if observer.kind == ast::AccessorKind::WillSet { "newValue" } else { "oldValue" }
}

/// The statements of a setter that assigns `target` between the observers. `extra` ends the arguments of each.
pub(super) fn observing_setter(variable: Symbol, target: Symbol, observers: &[ast::Accessor], extra: &str) -> String {
    let call = |value: &str| match observers.iter().any(|observer| value_name(observer) == value) {
        true => format!("$__{value}_$_{variable}({value}{extra})\n"),
        false => String::new(),
    };
    let (before, after) = (call("newValue"), call("oldValue"));
    let save = if after.is_empty() { String::new() } else { format!("let oldValue = {target}\n") };
    format!("{save}{before}{target} = newValue\n{after}")
}

impl Sema<'_> {
    /// A function with the observer's body. `extra` ends its parameters.
    pub(super) fn observer_function(
        &self,
        prefix: &str,
        observer: &ast::Accessor,
        variable: ast::Ident,
        ty: TypeId,
        extra: &str,
    ) -> Option<Arc<ast::Decl>> {
        let (role, ty) = (value_name(observer), self.spell(ty));
        let value = super::quoted(observer.parameter.map_or(role.into(), |parameter| parameter.name));
        let text = format!("{prefix} func $__{role}_$_{}(_ {value}: {ty}{extra}) {{}}", variable.name);
        let mut syntax = self.parse_generated(text).pop()?;
        if let ast::DeclKind::Function(function) = &mut Arc::make_mut(&mut syntax).kind {
            function.body.clone_from(&observer.body);
            function.name.span = variable.span;
        }
        Some(syntax)
    }

    /// The accessors of a lazy or wrapped property that has observers. Declares all that they use.
    ///
    /// As in Swift, an observer that assigns the property is called again.
    pub(super) fn observing_accessors(&self, var: DeclId) -> Option<String> {
        let (decl, observers) = (self.decl(var), &self.binding(var)?.accessors);
        observers.iter().find(|accessor| is_observer(accessor))?;
        let name = Symbol::from(format!("$__unobserved_$_{}", decl.name));
        let twin = self.declare_companion(var, name, Role::Unobserved(var), Modifiers::default());
        let mutating = |mutates| if mutates { "mutating" } else { "" };
        let prefix = if decl.modifiers.is_static { "static" } else { mutating(self.is_setter_mutating(twin)) };
        let variable = ast::Ident { name: decl.name, span: decl.span };
        for observer in observers {
            let function = self.observer_function(prefix, observer, variable, self.interface_type(var), "")?;
            self.declare(&function, decl.parent?, Placement::Generated);
        }
        let (getter, setter) =
            (mutating(self.is_getter_mutating(twin)), observing_setter(decl.name, name, observers, ""));
        let nonmutating = if self.is_setter_mutating(twin) { "" } else { "nonmutating" };
        Some(format!("{getter} get {{ {name} }}\n{nonmutating} set {{\n{setter}}}"))
    }
}
