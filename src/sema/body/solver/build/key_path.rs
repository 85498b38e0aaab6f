//! Builds a key path from the closure that reads along it.

use crate::base::{Span, Symbol};
use crate::sema::body::Checker;
use crate::sema::body::solver::Operand;
use crate::sema::tree::{Block, Expr, ExprKind, Function, Literal, LocalId, Stmt, StmtKind};
use crate::types::{DeclKind, FunctionParam, FunctionType, Known, ParamOwnership, TypeId};

impl Checker<'_> {
    /// A key path's indices are evaluated when it is formed.
    pub(super) fn hold_indices(&mut self, getter: &mut Function, bindings: &mut Vec<Stmt>) {
        let mut link = returned_value(&mut getter.block);
        while let Some(expr) = link {
            if let ExprKind::Member(member) = &mut expr.kind {
                for index in member
                    .indices
                    .iter_mut()
                    .filter(|it| !matches!(it.kind, ExprKind::Literal(_) | ExprKind::DefaultArgument))
                {
                    *index = self.hold(index.clone(), bindings);
                }
            }
            link = base_mut(expr);
        }
    }

    /// The most capable key path that the getter's path allows.
    pub(super) fn make_key_path(
        &mut self,
        mut getter: Function,
        getter_type: TypeId,
        wanted: TypeId,
        span: Span,
    ) -> Expr {
        let Some(path) = returned_value(&mut getter.block).cloned() else { return self.poison(span) };
        let root = self.locals[getter.parameters[0]].ty;
        let (mut members, mut indices) = (String::new(), Vec::new());
        self.describe_path(&mut path.clone(), &mut members, &mut indices);
        let id = Expr {
            kind: ExprKind::Literal(Literal::String(members.into())),
            ty: self.types.known_type(Known::String, &[]),
            span,
        };
        let indices = self.hashable_indices(indices, span);
        let getter = Expr { kind: ExprKind::Closure(Box::new(getter)), ty: getter_type, span };
        let mut arguments = vec![(Symbol::new("id"), Operand::Checked(&id))];
        arguments.extend(indices.as_ref().map(|indices| ("indices".into(), Operand::Checked(indices))));
        arguments.push(("get".into(), Operand::Checked(&getter)));
        let makers = [
            ("_makeReferenceWritableKeyPath", ParamOwnership::Default),
            ("_makeWritableKeyPath", ParamOwnership::Inout),
        ];
        let writable = makers.into_iter().find_map(|(maker, ownership)| {
            Some((maker, self.key_path_setter(&path, FunctionParam { ownership, ..FunctionParam::new(root) })?))
        });
        arguments.extend(writable.as_ref().map(|(_, setter)| ("set".into(), Operand::Checked(setter))));
        let made = self.call_library(writable.as_ref().map_or("_makeKeyPath", |it| it.0), &arguments, None, span);
        match self.types.as_nominal(wanted) {
            Some((class, _)) if !self.is_error(made.ty) && self.as_instance_of(made.ty, class).is_none() => {
                let (made, wanted) = (self.display(made.ty), self.display(wanted));
                self.error(span, format!("cannot convert key path type '{made}' to contextual type '{wanted}'"))
            }
            _ => made,
        }
    }

    /// Collects what tells key paths apart: the names along the path, and the arguments of its subscripts.
    fn describe_path(&self, path: &mut Expr, members: &mut String, indices: &mut Vec<Expr>) {
        if let Some(base) = base_mut(path) {
            self.describe_path(base, members, indices);
        }
        match &path.kind {
            ExprKind::Member(member) => {
                let decl = self.types.decl(member.storage.decl);
                let name = if decl.kind == DeclKind::Subscript {
                    self.sema.labelled_name(member.storage.decl)
                } else {
                    decl.name.to_string()
                };
                *members += &format!(".{name}");
                indices
                    .extend(member.indices.iter().filter(|it| !matches!(it.kind, ExprKind::DefaultArgument)).cloned());
            }
            ExprKind::TupleElement(_, index) => *members += &format!(".{index}"),
            ExprKind::BindOptional(_) => members.push('?'),
            ExprKind::Force(_) => members.push('!'),
            _ => {}
        }
    }

    /// The indices as an array of `AnyHashable`, unless there are none.
    fn hashable_indices(&mut self, indices: Vec<Expr>, span: Span) -> Option<Expr> {
        let (protocol, erased) = (self.library("Hashable")?, self.library_type("AnyHashable", &[])?);
        let erase = |index: Expr| {
            if self.conforms_in(index.ty, protocol, self.context) {
                return self.coerce(index, erased);
            }
            self.error(
                index.span,
                format!("subscript index of type '{}' in a key path must be Hashable", self.display(index.ty)),
            )
        };
        let elements: Vec<Expr> = indices.into_iter().map(erase).collect();
        (!elements.is_empty()).then(|| Expr { kind: ExprKind::Array(elements), ty: self.types.array(erased), span })
    }

    fn key_path_setter(&mut self, path: &Expr, root: FunctionParam) -> Option<Expr> {
        let (span, mut is_writable) = (path.span, false);
        let ty = self.types.function(FunctionType::new([root, FunctionParam::new(path.ty)], TypeId::VOID));
        let setter = self.make_closure(ty, span, |checker, mut arguments, _| {
            let (value, mut destination) = (arguments.remove(1), path.clone());
            if let Some(root) = local_of(&arguments[0]) {
                reroot(&mut destination, root);
            }
            is_writable = checker.is_mutable(&destination);
            let kind = ExprKind::Assign { destination: Box::new(destination), value: Box::new(value) };
            Expr { kind, ty: TypeId::VOID, span }
        });
        is_writable.then_some(setter)
    }
}

fn local_of(argument: &Expr) -> Option<LocalId> {
    match &argument.kind {
        ExprKind::Local(local) => Some(*local),
        ExprKind::InOut(place) => local_of(place),
        _ => None,
    }
}

fn returned_value(block: &mut Block) -> Option<&mut Expr> {
    match &mut block.statements.last_mut()?.kind {
        StmtKind::Return(value) => value.as_mut(),
        StmtKind::Expr(value) => Some(value),
        _ => None,
    }
}

fn base_mut(path: &mut Expr) -> Option<&mut Expr> {
    match &mut path.kind {
        ExprKind::Member(member) => Some(&mut member.base),
        ExprKind::TupleElement(base, _)
        | ExprKind::Force(base)
        | ExprKind::BindOptional(base)
        | ExprKind::OptionalChain(base)
        | ExprKind::Open(base)
        | ExprKind::Convert(base) => Some(base),
        _ => None,
    }
}

fn reroot(path: &mut Expr, root: LocalId) {
    match base_mut(path) {
        Some(base) => reroot(base, root),
        None => path.kind = ExprKind::Local(root),
    }
}
