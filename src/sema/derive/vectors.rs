//! `scaled(by:)` and `dot(_:)` for a derived tangent whose leaves are all floating-point.

use super::{joined, quoted};
use crate::base::{OrderedSet, Symbol, limits};
use crate::sema::Sema;
use crate::types::{DeclId, Known, Requirement, SignatureId, TypeId};

/// How a tangent is taken apart down to its scalars.
enum Shape {
    Scalar(TypeId),
    /// With its scalar type.
    Simd(TypeId),
    /// A derived tangent.
    Derived(DeclId),
    Array(TypeId),
    Optional(TypeId),
}

impl Sema<'_> {
    fn shape(&self, ty: TypeId, signature: SignatureId) -> Option<Shape> {
        let ty = self.reduce_under(ty, signature);
        let conforms = |name| {
            self.library_type(name)
                .is_some_and(|protocol| self.satisfies(Requirement::Conforms { subject: ty, protocol }, signature))
        };
        let member = |base, name: &str| self.reduce_under(self.types.member(base, name.into()), signature);
        if conforms("BinaryFloatingPoint") {
            return Some(Shape::Scalar(ty));
        } else if conforms("SIMD") {
            return Some(Shape::Simd(member(ty, "Scalar")));
        }
        let (decl, args) = self.types.as_nominal(ty)?;
        let owner = self.member_owner(decl)?;
        if self.types.is_known(owner, Known::Array) {
            Some(Shape::Array(args[0]))
        } else if self.types.is_known(owner, Known::Optional) {
            Some(Shape::Optional(member(args[0], "TangentVector")))
        } else {
            self.decl(decl).modifiers.is_implicit.then_some(Shape::Derived(decl))
        }
    }

    /// The one type of all scalars in a derived tangent, or `Double` if they differ. `None` if a leaf is no scalar.
    fn scalar_type(&self, tangent: DeclId) -> Option<TypeId> {
        let signature = self.generic_signature(tangent);
        let mut parts = OrderedSet::from_iter([self.declared_type(tangent)]);
        let (mut scalars, mut next) = (Vec::new(), 0);
        while let Some(&part) = parts.get_index(next) {
            next += 1;
            match self.shape(part, signature).filter(|_| self.types.depth(part) < limits::SPECIALIZATION_DEPTH)? {
                Shape::Scalar(scalar) | Shape::Simd(scalar) => scalars.push(scalar),
                Shape::Array(inner) | Shape::Optional(inner) => _ = parts.insert(inner),
                Shape::Derived(decl) => {
                    parts.extend(self.decl(decl).fields().iter().map(|&it| self.path_type(part, &[it], tangent)))
                }
            }
        }
        let common = scalars.first().copied().filter(|first| scalars.iter().all(|scalar| scalar == first));
        Some(common.unwrap_or_else(|| self.types.known_type(Known::Double, &[])))
    }

    /// Gives a derived tangent `scaled(by:)` or `dot(_:)`, unless it has a method of that name already.
    ///
    /// An enclosing tangent calls them under names with two underscores, which mean the same whatever the user adds.
    pub(super) fn derive_vector_operation(&self, tangent: DeclId, name: Symbol) {
        let is_derived =
            self.decl(tangent).modifiers.is_implicit && self.value_members(tangent, name, tangent).is_empty();
        let is_wanted = is_derived && self.is_first_request(tangent, name);
        let Some(scalar) = is_wanted.then(|| self.scalar_type(tangent)).flatten() else { return };
        let writer = VectorWriter { sema: self, tangent, scalar };
        let (scalar, fields) = (self.spell(scalar), self.decl(tangent).fields());
        let member = |base: &str, field: DeclId| format!("{base}.{}", quoted(self.decl(field).name));
        let text = if name.as_str().ends_with("scaled") {
            let result =
                self.construction(tangent, |it| writer.scaled(&member("self", it), self.interface_type(it), 0));
            format!("func {name}(by factor: {scalar}) -> Self {{ {result} }}")
        } else {
            let sums = joined(fields, "", |&it| {
                writer.add_dot(&member("self", it), &member("other", it), self.interface_type(it), 0)
            });
            format!("func {name}(_ other: Self) -> {scalar} {{\nvar sum: {scalar} = 0\n{sums}return sum\n}}")
        };
        self.generate(text, tangent);
    }
}

/// Writes the bodies of `scaled(by:)` and `dot(_:)`. `depth` keeps the names of nested loops apart.
struct VectorWriter<'s> {
    sema: &'s Sema<'s>,
    tangent: DeclId,
    scalar: TypeId,
}

impl VectorWriter<'_> {
    fn shape(&self, ty: TypeId) -> Option<Shape> {
        self.sema.shape(ty, self.sema.generic_signature(self.tangent))
    }

    fn converted(&self, value: &str, from: TypeId, to: TypeId) -> String {
        if from == to { value.to_owned() } else { format!("{}({value})", self.sema.spell(to)) }
    }

    /// The scalar type of another derived tangent, as it is used here.
    fn scalar_of(&self, decl: DeclId, ty: TypeId) -> TypeId {
        let sema = self.sema;
        let args = sema.arguments_as(ty, decl).zip(sema.scalar_type(decl));
        args.map_or(TypeId::ERROR, |(args, it)| {
            sema.reduce(sema.types.subst(it, sema.parameter_signature(decl), args), self.tangent)
        })
    }

    fn scaled(&self, value: &str, ty: TypeId, depth: usize) -> String {
        let sema = self.sema;
        let mapped = |container: &str, inner: TypeId| {
            let (element, spelled) = (format!("element{depth}"), sema.spell(inner));
            let scaled = self.scaled(&element, inner, depth + 1);
            format!("{}({value}.{container}.map {{ ({element}: {spelled}) -> {spelled} in {scaled} }})", sema.spell(ty))
        };
        match self.shape(ty) {
            Some(Shape::Scalar(scalar) | Shape::Simd(scalar)) => {
                format!("{value} * {}", self.converted("factor", self.scalar, scalar))
            }
            Some(Shape::Derived(decl)) => {
                format!("{value}.__scaled(by: {})", self.converted("factor", self.scalar, self.scalar_of(decl, ty)))
            }
            Some(Shape::Array(element)) => mapped("base", element),
            Some(Shape::Optional(payload)) => mapped("value", payload),
            None => value.to_owned(),
        }
    }

    /// Statements that add to `sum`. An empty array and `nil` are zero.
    fn add_dot(&self, left: &str, right: &str, ty: TypeId, depth: usize) -> String {
        let add = |term: String, ty| format!("sum += {}\n", self.converted(&term, ty, self.scalar));
        match self.shape(ty) {
            Some(Shape::Scalar(scalar)) => add(format!("{left} * {right}"), scalar),
            Some(Shape::Simd(scalar)) => add(format!("({left} * {right}).sum()"), scalar),
            Some(Shape::Derived(decl)) => add(format!("{left}.__dot({right})"), self.scalar_of(decl, ty)),
            Some(Shape::Array(element)) => {
                let [left, right] = [left, right].map(|it| format!("{it}.base"));
                let step =
                    self.add_dot(&format!("{left}[i{depth}]"), &format!("{right}[i{depth}]"), element, depth + 1);
                format!(
                    "if !{left}.isEmpty && !{right}.isEmpty {{\n\
                     Swift.precondition({left}.count == {right}.count, \"Count mismatch in dot product\")\n\
                     for i{depth} in 0 ..< {left}.count {{\n{step}}}\n}}\n"
                )
            }
            Some(Shape::Optional(payload)) => {
                let step = self.add_dot(&format!("left{depth}"), &format!("right{depth}"), payload, depth + 1);
                format!("if let left{depth} = {left}.value, let right{depth} = {right}.value {{\n{step}}}\n")
            }
            None => String::new(),
        }
    }
}
