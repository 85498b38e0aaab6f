//! Says why a name in an expression means nothing.

use super::Checker;
use super::checker::FrameKind;
use crate::base::{Diagnostic, Symbol};
use crate::sema::lookup::nearest_name;
use crate::sema::origin::bound_names;
use crate::sema::unsupported_name;
use crate::syntax::ast;

impl Checker<'_> {
    /// `nearby` are the parameters and captures of the closures around the name, within its expression.
    pub(super) fn unknown_name(&self, name: ast::Ident, nearby: Vec<Symbol>) -> Diagnostic {
        let (text, error) = (name.name.as_str(), |message: String| Diagnostic::error(name.span, message));
        let not_found = format!("cannot find '{text}' in scope");
        if text.strip_prefix('$').is_some_and(|digits| digits.parse::<usize>().is_ok()) {
            return error(match nearby.is_empty() && self.frame().kind != FrameKind::Closure {
                true => "anonymous closure argument not contained in a closure".into(),
                false => {
                    "anonymous closure arguments cannot be used inside a closure that has explicit arguments".into()
                }
            });
        } else if let Some(message) = unsupported_name(name.name) {
            return error(message);
        } else if text == "self" {
            return error(not_found + "; did you mean to use it in a type or extension context?");
        } else if !self.sema.may_suggest() {
            return error(not_found);
        } else if let Some(later) = self.later_declaration(name) {
            let message = format!("use of local variable '{text}' before its declaration");
            return error(message).with_note(later.span, format!("'{text}' declared here"));
        } else if let Some(local) = self.sema.type_context(self.context)
            && self.sema.bodies.outer_variables.borrow().contains(&name.name)
        {
            let kind = self.sema.kind_name(local);
            return error(format!("{kind} declaration cannot close over value '{text}' defined in outer scope"));
        }
        let declared = self.sema.similar_name(name, self.context);
        let hint = nearest_name(name.name, nearby.into_iter().chain(self.revealed.iter().copied()).chain(declared));
        error(not_found + &hint.map(|other| format!("; did you mean '{other}'?")).unwrap_or_default())
    }

    fn later_declaration(&self, name: ast::Ident) -> Option<ast::Ident> {
        let later =
            self.blocks.iter().flat_map(|block| &block.statements).filter(|stmt| stmt.span.end > name.span.start);
        let bindings = later.flat_map(|stmt| match &stmt.kind {
            ast::StmtKind::Decl(decl) if let ast::DeclKind::Variable(variable) = &decl.kind => &variable.bindings[..],
            _ => &[],
        });
        bindings.flat_map(|binding| bound_names(&binding.pattern)).map(|it| it.0).find(|it| it.name == name.name)
    }
}
