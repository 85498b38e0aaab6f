//! Operators, their precedence groups, and the functions that implement them.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tables::{Query, Scope};
use crate::base::{Arena, OrderedSet, Span, Symbol, define_id};
use crate::sema::Sema;
use crate::syntax::ast;
use crate::types::{DeclId, DeclKind, Fixity};

define_id!(GroupId, "group");

/// The user's declarations replace the library's.
#[derive(Default)]
pub(super) struct Operators {
    declared: RefCell<FxHashMap<(Symbol, Fixity), ast::OperatorDecl>>,
    groups: Arena<GroupId, ast::PrecedenceGroupDecl>,
    group_ids: RefCell<FxHashMap<Symbol, GroupId>>,
    /// For each group, all that bind less tightly.
    looser: RefCell<FxHashMap<Symbol, OrderedSet<Symbol>>>,
}

impl Sema<'_> {
    pub(in crate::sema) fn declare_operator(&self, syntax: &Arc<ast::Decl>, parent: DeclId) {
        let operators = &self.tables.operators;
        if self.decl(parent).kind != DeclKind::Module {
            return self.error(syntax.keyword, "declaration is only valid at file scope");
        }
        let is_users = |name: ast::Ident| self.sources.is_user_code(name.span);
        match &syntax.kind {
            ast::DeclKind::Operator(operator) => {
                let key = (operator.name.name, Self::written_fixity(&syntax.annotations));
                if operators.declared.borrow_mut().insert(key, operator.clone()).is_some_and(|old| is_users(old.name)) {
                    self.error(operator.name.span, "operator redeclared");
                }
            }
            ast::DeclKind::PrecedenceGroup(group) => {
                let old =
                    operators.group_ids.borrow_mut().insert(group.name.name, operators.groups.push(group.clone()));
                if old.is_some_and(|old| is_users(operators.groups[old].name)) {
                    self.error(group.name.span, "precedence group redeclared");
                }
                operators.looser.borrow_mut().clear();
            }
            _ => {}
        }
    }

    /// Reports each group that is named but not declared, or that binds more tightly than itself.
    pub(in crate::sema) fn check_precedence_groups(&self) {
        let operators = &self.tables.operators;
        let mut named: Vec<_> = operators.declared.borrow().values().filter_map(|operator| operator.group).collect();
        for (_, group) in operators.groups.iter().filter(|(_, group)| self.sources.is_user_code(group.name.span)) {
            named.extend(group.higher_than.iter().chain(&group.lower_than));
            if self.binds_tighter(group.name.name, group.name.name) {
                self.error(group.name.span, "cycle in 'higherThan' relation");
            }
        }
        named.sort_by_key(|name| name.span);
        for name in named.into_iter().filter(|name| self.precedence(name.name).is_none()) {
            self.error(name.span, format!("unknown precedence group '{}'", name.name));
        }
    }

    pub(crate) fn is_operator_declared(&self, name: Symbol, fixity: Fixity) -> bool {
        self.tables.operators.declared.borrow().contains_key(&(name, fixity))
    }

    /// The group of an infix operator; `None` if the operator is not declared.
    pub(crate) fn precedence_group(&self, operator: Symbol) -> Option<Symbol> {
        let group = self.tables.operators.declared.borrow().get(&(operator, Fixity::Infix))?.group;
        Some(group.map_or_else(|| Symbol::new("DefaultPrecedence"), |group| group.name))
    }

    pub(crate) fn precedence(&self, group: Symbol) -> Option<&ast::PrecedenceGroupDecl> {
        let operators = &self.tables.operators;
        Some(&operators.groups[*operators.group_ids.borrow().get(&group)?])
    }

    /// The greater group binds more tightly. `None` if the two are unordered.
    pub(crate) fn compare_precedence(&self, left: Symbol, right: Symbol) -> Option<Ordering> {
        if left == right {
            Some(Ordering::Equal)
        } else if self.binds_tighter(left, right) {
            Some(Ordering::Greater)
        } else {
            self.binds_tighter(right, left).then_some(Ordering::Less)
        }
    }

    fn binds_tighter(&self, group: Symbol, other: Symbol) -> bool {
        let mut looser = self.tables.operators.looser.borrow_mut();
        looser.entry(group).or_insert_with(|| self.looser_groups(group)).contains(&other)
    }

    fn looser_groups(&self, start: Symbol) -> OrderedSet<Symbol> {
        let (mut found, mut next) = (OrderedSet::default(), 0);
        let mut current = Some(start);
        while let Some(name) = current {
            for (_, group) in self.tables.operators.groups.iter() {
                if group.name.name == name {
                    found.extend(group.higher_than.iter().map(|lower| lower.name));
                } else if group.lower_than.iter().any(|higher| higher.name == name) {
                    found.insert(group.name.name);
                }
            }
            current = found.get_index(next).copied();
            next += 1;
        }
        found
    }

    /// Every function for the operator: global ones, members of any type, and requirements.
    pub(crate) fn lookup_operator(&self, name: Symbol, fixity: Fixity, context: DeclId) -> Rc<[DeclId]> {
        let from_library = self.is_library(context);
        let fits = |&decl: &DeclId| self.decl(decl).modifiers.fixity == Some(fixity);
        let found = self.cached(name, Query::Operator { fixity, from_library }, || {
            let visible =
                self.entries(Scope::Operators, name).into_iter().filter(|&it| !from_library || self.is_library(it));
            self.without_shadowed(self.completed(visible.filter(fits)))
        });
        let locals = self.types.ancestors(context).flat_map(|scope| self.locals(scope, name, Span::NONE));
        let locals = self.completed(locals.filter(fits));
        if locals.is_empty() { found } else { locals.into_iter().chain(found.iter().copied()).collect() }
    }

    /// The functions for an operator that belong to no type.
    pub(in crate::sema) fn global_operators(&self, name: Symbol, context: DeclId) -> Vec<DeclId> {
        self.user_globals(name, context).into_iter().chain(self.entries(Scope::Library, name)).collect()
    }
}
