//! What each closure and local function in a body captures, and which variables must therefore be boxed.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::SilGen;
use crate::base::{OrderedMap, OrderedSet, Span};
use crate::sema::tree::{self, Callee, Expr, ExprKind, Local, LocalId, LocalKind, Node, PatternKind, StmtKind};
use crate::sil::FuncId;
use crate::types::{Contents, DeclId, TypeId};

/// A closure or local function, by its place in the tree.
type Key = *const tree::Function;

/// A body, with its captures. The default stands for code without source, such as a thunk.
#[derive(Default)]
pub(super) struct Captures<'t> {
    body: Option<&'t tree::Body>,
    local_functions: FxHashMap<DeclId, &'t tree::Function>,
    lists: FxHashMap<Key, Vec<LocalId>>,
    captured: FxHashSet<LocalId>,
    boxed: FxHashSet<LocalId>,
    /// The closures emitted so far. One in a `defer` is met again on each way out.
    pub(super) closures: RefCell<FxHashMap<Key, FuncId>>,
}

/// What one function mentions.
#[derive(Default)]
struct Mentions {
    locals: OrderedSet<LocalId>,
    declared: FxHashSet<LocalId>,
    /// The closures in it, and the local functions that it refers to.
    functions: OrderedSet<Key>,
}

struct Analysis<'t> {
    silgen: &'t SilGen<'t>,
    body: &'t tree::Body,
    mentions: OrderedMap<Key, Mentions>,
    /// The local functions by their declarations, and the accessors of local variables by those of the variables.
    by_name: FxHashMap<DeclId, Vec<Key>>,
    escaping: Vec<(Key, Span)>,
}

impl<'t> Captures<'t> {
    pub(super) fn of(silgen: &'t SilGen<'t>, body: &'t tree::Body) -> Self {
        let mut by_name: FxHashMap<_, Vec<Key>> = FxHashMap::default();
        for (decl, function) in &body.local_functions {
            by_name.entry(silgen.storage_or_self(*decl)).or_default().push(function);
        }
        let mut analysis = Analysis { silgen, body, mentions: OrderedMap::default(), by_name, escaping: Vec::new() };
        analysis.function(&body.function);
        body.local_functions.iter().for_each(|(_, function)| analysis.function(function));
        analysis.propagate();
        let local_functions = body.local_functions.iter().map(|(decl, function)| (*decl, function)).collect();
        let mut captures = Self { body: Some(body), local_functions, ..Self::default() };
        for (&key, mentions) in analysis.mentions.iter().filter(|(key, _)| !std::ptr::eq(**key, &body.function)) {
            captures.captured.extend(&mentions.locals);
            captures.lists.insert(key, mentions.locals.iter().copied().collect());
        }
        let is_noescape =
            |local: &Local| silgen.types.as_function(local.ty).is_some_and(|function| function.is_noescape);
        for (key, span) in analysis.escaping {
            for &local in &captures.lists[&key] {
                match body.locals[local].kind {
                    LocalKind::Let if !is_noescape(&body.locals[local]) || !silgen.sema.sources.is_user_code(span) => {}
                    LocalKind::Let | LocalKind::InOut => report_escape(silgen, &body.locals[local], span),
                    LocalKind::Var if body.function.self_parameter == Some(local) => {
                        report_escape(silgen, &body.locals[local], span)
                    }
                    _ => _ = captures.boxed.insert(local),
                }
            }
        }
        captures
    }

    pub(super) fn local(&self, local: LocalId) -> &'t Local {
        &self.body.expect("code with locals has a body").locals[local]
    }

    /// The outermost function.
    pub(super) fn code(&self) -> Option<&'t tree::Function> {
        self.body.map(|body| &body.function)
    }

    pub(super) fn local_function(&self, decl: DeclId) -> Option<&'t tree::Function> {
        self.local_functions.get(&decl).copied()
    }

    pub(super) fn list(&self, function: &tree::Function) -> &[LocalId] {
        self.lists.get(&std::ptr::from_ref(function)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_captured(&self, local: LocalId) -> bool {
        self.captured.contains(&local)
    }

    pub(super) fn is_boxed(&self, local: LocalId) -> bool {
        self.boxed.contains(&local)
    }
}

fn report_escape(silgen: &SilGen<'_>, local: &Local, span: Span) {
    let what = match local.name.as_str() {
        name if local.kind == LocalKind::Let => format!("non-escaping parameter '{name}'"),
        "self" => "mutating 'self' parameter".to_owned(),
        name => format!("'inout' parameter '{name}'"),
    };
    silgen.sema.diagnostics.error(span, format!("escaping closure captures {what}"));
}

impl<'t> Analysis<'t> {
    fn function(&mut self, function: &'t tree::Function) {
        let mut mentions = Mentions::default();
        mentions.declared.extend(function.parameters.iter().chain(&function.self_parameter));
        self.visit(Node::Block(&function.block), &mut mentions);
        mentions.locals.retain(|local| !mentions.declared.contains(local));
        self.mentions.insert(function, mentions);
    }

    fn visit(&mut self, node: Node<'t>, mentions: &mut Mentions) {
        match node {
            Node::Expr(expr) => {
                if self.visit_function_value(expr, self.escapes(expr.ty), mentions) {
                    return;
                }
                if let Some((_, left, right)) = self.silgen.short_circuit(expr) {
                    return [left, right].into_iter().for_each(|operand| self.visit(Node::Expr(operand), mentions));
                }
                match &expr.kind {
                    ExprKind::Local(local) => _ = mentions.locals.insert(*local),
                    ExprKind::Metatype if self.silgen.types.has(expr.ty, Contents::DYNAMIC_SELF) => {
                        mentions.locals.extend(self.body.function.self_parameter);
                    }
                    ExprKind::Global(variable) => mentions.functions.extend(self.functions_of(variable.decl)),
                    ExprKind::Call(call) => match &call.callee {
                        Callee::Function(function) => mentions.functions.extend(self.functions_of(function.decl)),
                        Callee::Value(callee) if self.visit_function_value(callee, false, mentions) => {
                            return call.arguments.iter().for_each(|it| self.visit(Node::Expr(it), mentions));
                        }
                        _ => {}
                    },
                    _ => {}
                }
            }
            Node::Pattern(pattern) => {
                if let PatternKind::Local(local) | PatternKind::Test { subject: local, .. } = pattern.kind {
                    mentions.declared.insert(local);
                }
            }
            Node::Stmt(tree::Stmt { kind: StmtKind::ForIn(each), .. }) => {
                mentions.declared.extend([each.sequence_local, each.iterator]);
            }
            Node::Stmt(_) | Node::Block(_) => {}
        }
        node.for_each_child(&mut |child| self.visit(child, mentions));
    }

    fn escapes(&self, ty: TypeId) -> bool {
        self.silgen.types.as_function(ty).is_none_or(|function| !function.is_noescape)
    }

    /// Handles a closure or a function's name, under any conversions. Returns whether it was one.
    fn visit_function_value(&mut self, expr: &'t Expr, escapes: bool, mentions: &mut Mentions) -> bool {
        let key = match &expr.kind {
            ExprKind::Convert(operand) => return self.visit_function_value(operand, escapes, mentions),
            ExprKind::Closure(function) => {
                self.function(function);
                Some(std::ptr::from_ref(&**function))
            }
            ExprKind::Function(function) => self.functions_of(function.decl).next(),
            _ => return false,
        };
        mentions.functions.extend(key);
        self.escaping.extend(key.filter(|_| escapes).map(|key| (key, expr.span)));
        true
    }

    fn functions_of(&self, decl: DeclId) -> impl Iterator<Item = Key> {
        self.by_name.get(&decl).into_iter().flatten().copied()
    }

    /// Makes each function capture what those that it refers to need.
    fn propagate(&mut self) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in 0..self.mentions.len() {
                let inner = self.mentions[index].functions.iter().flat_map(|key| &self.mentions[key].locals);
                let needed: Vec<_> = inner.copied().collect();
                let Mentions { locals, declared, .. } = &mut self.mentions[index];
                for local in needed.into_iter().filter(|local| !declared.contains(local)) {
                    changed |= locals.insert(local);
                }
            }
        }
    }
}
