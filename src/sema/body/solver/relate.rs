//! Equality, conversion and conformance between types that may hold variables.
//!
//! Invariant: a variable is bound here only if no other binding could satisfy the relation. All else is deferred, and
//! left for `guess`.

use super::Solver;
use super::constraint::{Constraint, Reason, Score};
use super::draft::LiteralKind;
use super::state::Flags;
use crate::base::Symbol;
use crate::sema::body::convert::tuple_sources;
use crate::types::{
    Contents, DeclId, DeclKind, Differentiability, Existential, FunctionParam, FunctionType, Known, ParamOwnership,
    SignatureId, SubsId, TupleElement, TypeId, TypeKind,
};

pub(super) fn is_inout(param: &FunctionParam) -> bool {
    param.ownership == ParamOwnership::Inout
}

impl Solver<'_, '_> {
    pub(super) fn unify(&mut self, left: TypeId, right: TypeId) -> bool {
        let (left, right) = (self.head(left), self.head(right));
        if left == right {
            return true;
        }
        let types = self.types;
        match (types.kind(left), types.kind(right)) {
            // The older variable stays, so that chains of bindings remain short.
            (&TypeKind::Variable(first), &TypeKind::Variable(second)) => {
                self.bind(first.max(second) as usize, if first < second { left } else { right })
            }
            (&TypeKind::Variable(variable), _) => self.bind(variable as usize, right),
            (_, &TypeKind::Variable(variable)) => self.bind(variable as usize, left),
            (TypeKind::Nominal { decl, args }, TypeKind::Nominal { decl: other, args: others }) => {
                decl == other && self.unify_lists(*args, *others)
            }
            (TypeKind::Opaque { decl, index, args }, TypeKind::Opaque { decl: other, index: at, args: others }) => {
                (decl, index) == (other, at) && self.unify_lists(*args, *others)
            }
            (TypeKind::Tuple(left), TypeKind::Tuple(right)) => {
                left.len() == right.len()
                    && left.iter().zip(right).all(|(a, b)| a.label == b.label && self.unify(a.ty, b.ty))
            }
            (TypeKind::Function(left), TypeKind::Function(right)) => {
                let shape = |it: &FunctionType| (it.params.len(), it.throws, it.differentiability);
                shape(left) == shape(right)
                    && left
                        .params
                        .iter()
                        .zip(&right.params)
                        .all(|(a, b)| is_inout(a) == is_inout(b) && self.unify(a.ty, b.ty))
                    && self.unify(left.result, right.result)
            }
            (TypeKind::Metatype { instance, .. }, TypeKind::Metatype { instance: it, .. })
            | (TypeKind::ExistentialMetatype { instance, .. }, TypeKind::ExistentialMetatype { instance: it, .. }) => {
                self.unify(*instance, *it)
            }
            (TypeKind::Existential(left), TypeKind::Existential(right)) => {
                let shape = |it: &Existential| (it.superclass, it.is_any_object, it.constraints.len());
                (&left.protocols, shape(left)) == (&right.protocols, shape(right))
                    && left.constraints.iter().zip(&right.constraints).all(|(a, b)| self.unify(a.1, b.1))
            }
            _ => types.has(left, Contents::ERROR) || types.has(right, Contents::ERROR),
        }
    }

    fn unify_lists(&mut self, left: SubsId, right: SubsId) -> bool {
        let types = self.types;
        types.list(left).iter().zip(types.list(right)).all(|(&left, &right)| self.unify(left, right))
    }

    pub(super) fn convert(&mut self, from: TypeId, to: TypeId) -> bool {
        let (from, to) = (self.head(from), self.head(to));
        match (self.variable(from), self.variable(to)) {
            _ if from == to => true,
            (Some(_), Some(_)) => self.defer(Constraint::Convert { from, to }),
            (Some(variable), None) => self.bound_above(variable, from, to),
            (None, Some(variable)) => self.bound_below(variable, from, to),
            (None, None) => self.convert_structure(from, to),
        }
    }

    fn bound_above(&mut self, variable: usize, from: TypeId, to: TypeId) -> bool {
        let flags = self.variables[variable].flags;
        let takes_optional = flags.has(Flags::literal(LiteralKind::Nil).and(Flags::IMPLICIT_BASE));
        if let Some(payload) = self.types.optional_payload(to).filter(|_| !takes_optional) {
            if flags.has(Flags::CONTEXTUAL.and(Flags::EXACT)) {
                self.penalize(Score::TO_OPTIONAL);
                return self.convert(from, payload);
            }
        } else if !self.has_subtypes(to) || (flags.has(Flags::CONTEXTUAL) && !self.checker.is_box(to)) {
            return self.bind(variable, to);
        }
        self.defer(Constraint::Convert { from, to })
    }

    fn bound_below(&mut self, variable: usize, from: TypeId, to: TypeId) -> bool {
        let flags = self.variables[variable].flags;
        let may_open = matches!(self.origin.reason, Reason::Argument { may_open: true, .. });
        match self.types.kind(from) {
            TypeKind::Existential(existential) if may_open && flags.has(Flags::CONSTRAINED) => {
                let conforms_itself =
                    matches!(*existential.protocols, [only] if self.types.is_known(only, Known::Error));
                let from = self.resolve(from);
                self.bind(variable, if conforms_itself { from } else { self.checker.open_existential(from) })
            }
            _ if flags.has(Flags::EXACT) && !self.checker.is_class(from) => self.bind(variable, from),
            _ => self.defer(Constraint::Convert { from, to }),
        }
    }

    /// Whether a value of some other type may convert to this one.
    pub(super) fn has_subtypes(&self, ty: TypeId) -> bool {
        let ty = self.head(ty);
        match self.types.kind(ty) {
            TypeKind::Nominal { args, .. } if self.checker.is_covariant_collection(ty) => {
                self.types.list(*args).iter().any(|&arg| self.has_subtypes(arg))
            }
            TypeKind::Nominal { decl, .. } => {
                let declared = self.types.decl(*decl);
                (declared.kind == DeclKind::Class && !declared.modifiers.is_final)
                    || self.types.is_known(*decl, Known::Optional)
                    || self.checker.is_box(ty)
            }
            TypeKind::Tuple(elements) => !elements.is_empty(),
            TypeKind::Builtin(_) | TypeKind::Param { .. } | TypeKind::Member { .. } | TypeKind::Opaque { .. } => false,
            _ => true,
        }
    }

    fn convert_structure(&mut self, from: TypeId, to: TypeId) -> bool {
        let types = self.types;
        if let Some(payload) = types.optional_payload(to) {
            let inner = types.optional_payload(from).unwrap_or_else(|| {
                self.penalize(Score::TO_OPTIONAL);
                from
            });
            return self.convert(inner, payload);
        }
        match (types.kind(from), types.kind(to)) {
            (_, TypeKind::Existential(existential)) => self.erase_to(from, existential),
            (TypeKind::DynamicSelf(class), _) => self.convert(*class, to),
            (TypeKind::Tuple(from), TypeKind::Tuple(to)) => self.convert_tuple(from, to),
            (TypeKind::Function(from), TypeKind::Function(to)) => self.convert_function(from, to),
            (
                TypeKind::Metatype { instance: from, .. } | TypeKind::ExistentialMetatype { instance: from, .. },
                TypeKind::ExistentialMetatype { instance: to, .. },
            ) => self.convert(*from, *to),
            (TypeKind::ExistentialMetatype { instance, .. }, TypeKind::Metatype { instance: to, .. }) => {
                let opened = self.checker.open_existential(self.resolve(*instance));
                matches!(self.origin.reason, Reason::Argument { may_open: true, .. }) && self.unify(opened, *to)
            }
            (TypeKind::Metatype { instance: from, .. }, TypeKind::Metatype { instance: to, .. }) => {
                let are_classes = [*from, *to].iter().all(|&it| self.checker.is_class(self.head(it)));
                if are_classes { self.convert(*from, *to) } else { self.unify(*from, *to) }
            }
            (TypeKind::Nominal { decl, args }, TypeKind::Nominal { decl: other, args: others }) if decl == other => {
                if self.checker.is_covariant_collection(to) {
                    self.upcast(*args, *others)
                } else {
                    self.unify(from, to)
                }
            }
            // Not for an operand, or any two hashable values could be compared.
            (_, TypeKind::Nominal { .. }) if self.checker.is_box(to) && !self.is_operand() => {
                self.penalize(Score::FUNCTION_CONVERSION);
                self.checker.library("Hashable").is_some_and(|hashable| self.conform(from, hashable))
            }
            (_, TypeKind::Nominal { .. }) if self.checker.is_class(to) => self.be_class(from, Some(to)),
            _ => self.unify(from, to),
        }
    }

    fn is_operand(&self) -> bool {
        matches!(self.origin.reason, Reason::Argument { call, .. } if self.is_operation(call))
    }

    /// An unknown element is taken to be the other, which is nearly always meant, unless the solver is lenient.
    fn upcast(&mut self, from: SubsId, to: SubsId) -> bool {
        let types = self.types;
        types.list(from).iter().zip(types.list(to)).all(|(&from, &to)| {
            let is_unknown = self.unbound(from).or(self.unbound(to)).is_some();
            if is_unknown && !self.is_lenient {
                return self.unify(from, to);
            }
            if self.is_settled(from) && self.is_settled(to) && self.resolve(from) != self.resolve(to) {
                self.penalize(Score::UPCAST);
            }
            self.convert(from, to)
        })
    }

    fn convert_tuple(&mut self, from: &[TupleElement], to: &[TupleElement]) -> bool {
        tuple_sources(from, to)
            .is_some_and(|sources| sources.into_iter().zip(to).all(|(at, to)| self.convert(from[at].ty, to.ty)))
    }

    fn convert_function(&mut self, from: &FunctionType, to: &FunctionType) -> bool {
        if from.throws && !to.throws {
            return false;
        }
        // A derivative is taken with respect to the function's own parameter types, where the context leaves a choice.
        let is_exact = to.differentiability != Differentiability::None && !self.is_lenient;
        let parameters_fit = match (&from.params[..], &to.params[..]) {
            (several, [tuple]) if several.len() > 1 => self.convert_splat(tuple, several, true),
            ([tuple], several) if several.len() > 1 => self.convert_splat(tuple, several, false),
            (from, to) => {
                from.len() == to.len()
                    && from.iter().zip(to).all(|(from, to)| match (is_inout(from), is_inout(to)) {
                        (true, true) => self.unify(to.ty, from.ty),
                        (false, false) if is_exact && self.unbound(to.ty).is_some() => self.unify(to.ty, from.ty),
                        (false, false) => from.is_variadic == to.is_variadic && self.convert(to.ty, from.ty),
                        _ => false,
                    })
            }
        };
        parameters_fit && self.convert(from.result, to.result)
    }

    /// A function of several parameters stands for one of a tuple, or the other way round.
    fn convert_splat(&mut self, tuple: &FunctionParam, several: &[FunctionParam], gives_tuple: bool) -> bool {
        let spread = self.types.tuple(several.iter().map(|param| param.ty));
        self.penalize(Score::FUNCTION_CONVERSION);
        !several.iter().chain([tuple]).any(is_inout)
            && if gives_tuple { self.convert(tuple.ty, spread) } else { self.convert(spread, tuple.ty) }
    }

    fn erase_to(&mut self, from: TypeId, existential: &Existential) -> bool {
        if *existential == Existential::default() {
            self.penalize(Score::TO_ANY);
            return true;
        }
        let is_existential = matches!(self.types.kind(from), TypeKind::Existential(_));
        let from = if is_existential { self.checker.open_existential(self.resolve(from)) } else { from };
        existential.protocols.iter().all(|&protocol| self.conform(from, protocol))
            && (!(existential.is_any_object || existential.superclass.is_some())
                || self.be_class(from, existential.superclass))
            && existential.constraints.iter().all(|&(name, wanted)| {
                let member = self.member_type(from, name);
                self.unify(member, wanted)
            })
    }

    pub(super) fn be_class(&mut self, ty: TypeId, superclass: Option<TypeId>) -> bool {
        let ty = self.head(ty);
        if self.variable(ty).is_some() {
            return self.defer(Constraint::Class { ty, superclass });
        }
        let Some((wanted, class)) = superclass.and_then(|class| Some((self.types.as_nominal(class)?.0, class))) else {
            return self.types.requires_class(self.resolve(ty), self.checker.sema.generic_signature(self.context));
        };
        self.checker.as_instance_of(self.resolve(ty), wanted).is_some_and(|ancestor| self.unify(ancestor, class))
    }

    pub(super) fn conform(&mut self, ty: TypeId, protocol: DeclId) -> bool {
        let ty = self.resolve(ty);
        if let Some(variable) = self.variable(ty) {
            let exact = if self.checker.excludes_wrappers(protocol) { Flags::EXACT } else { Flags::NONE };
            self.add_flags(variable, exact.and(Flags::CONSTRAINED));
            return self.defer(Constraint::Conforms { ty, protocol });
        }
        if !self.types.has(ty, Contents::VARIABLE) {
            return self.checker.conforms_in(ty, protocol, self.context);
        }
        if matches!(self.types.kind(ty), TypeKind::Opaque { .. }) {
            return self.defer(Constraint::Conforms { ty, protocol });
        }
        let Some((conformance, args)) = self.types.find_conformance(ty, protocol) else {
            return self.checker.conforms_in(TypeId::VOID, protocol, self.context);
        };
        let signature = self.types.decl(self.types.conformance(conformance).nominal).signature();
        self.types.conditions(conformance).into_iter().all(|requirement| {
            let requirement = requirement.map_types(|ty| self.open(ty, signature, args));
            self.enforce(requirement.into())
        })
    }

    /// Replaces a declaration's generic parameters by arguments that may hold variables.
    pub(super) fn open(&mut self, ty: TypeId, signature: SignatureId, args: SubsId) -> TypeId {
        if args.is_empty() { ty } else { self.normalize(self.types.subst(ty, signature, args)) }
    }

    /// `base.name`, or a variable for it while the base is unknown.
    pub(super) fn member_type(&mut self, base: TypeId, name: Symbol) -> TypeId {
        let base = self.resolve(base);
        if self.variable(base).is_some() {
            let result = self.fresh(self.origin.span);
            self.defer(Constraint::Member { base, name, result });
            return result;
        }
        let member = self.types.member(base, name);
        let is_dependent = matches!(*self.types.kind(member), TypeKind::Member { base: same, .. } if same == base);
        if is_dependent { self.reduce(member) } else { self.normalize(member) }
    }

    /// Leaves no associated type of a variable, and spells the others as the context does.
    pub(super) fn normalize(&mut self, ty: TypeId) -> TypeId {
        let types = self.types;
        let ty = types.transform(ty, false, Contents::VARIABLE, |part| match *types.kind(part) {
            TypeKind::Member { base, name } => {
                let base = self.normalize(base);
                Some(self.member_type(base, name))
            }
            _ => None,
        });
        self.reduce(ty)
    }

    fn reduce(&self, ty: TypeId) -> TypeId {
        self.checker.sema.reduce(ty, self.context)
    }
}
