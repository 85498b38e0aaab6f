//! The members that the compiler supplies. Each is written out as Swift and declared like any other.
//!
//! Invariant: generated source never depends on what a type's name means where it lands: it spells a type by a name
//! that stands for the type itself. A generated body is parsed and checked only if it is reached.

mod builders;
mod comparisons;
mod differentiable;
mod enums;
mod initializers;
mod locals;
mod observers;
mod vectors;
mod wrappers;

use std::cell::RefCell;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use observers::is_observer;

use super::Sema;
use super::declare::Placement;
use crate::base::{Span, Symbol};
use crate::syntax::{self, ast};
use crate::types::{Access, ConformanceId, DeclId, DeclKind, Known, TypeId};

#[derive(Default)]
pub(super) struct State {
    spellings: RefCell<FxHashMap<Symbol, TypeId>>,
    /// The bodies that result builders have transformed, by their place and their builder.
    transformed: RefCell<FxHashMap<(Span, TypeId), usize>>,
    bodies: boxcar::Vec<ast::Block>,
    /// Those of the result builders at the top level.
    builder_names: RefCell<FxHashSet<Symbol>>,
    /// The names under which each type has been given its implicit members.
    supplied: RefCell<FxHashSet<(DeclId, Symbol)>>,
}

/// A conformance for which a member is being derived.
#[derive(Clone, Copy)]
struct Deriver<'s> {
    sema: &'s Sema<'s>,
    nominal: DeclId,
    /// The type or extension that declares the conformance, and gets the member.
    context: DeclId,
}

/// `var name: ty = value`.
pub(super) fn plain_variable(name: ast::Ident, ty: Option<ast::TypeExpr>, value: Option<ast::Expr>) -> Arc<ast::Decl> {
    let pattern = ast::Pattern { kind: ast::PatternKind::Name { name, is_mutable: true }, span: name.span };
    let bindings = vec![ast::Binding { pattern, ty, initializer: value, accessors: Vec::new() }];
    let kind = ast::DeclKind::Variable(ast::VariableDecl { is_let: false, bindings });
    Arc::new(ast::Decl { annotations: ast::Annotations::default(), kind, span: name.span, keyword: name.span })
}

/// A name as source has it, even if it is a keyword.
fn quoted(name: Symbol) -> String {
    if name.as_str().starts_with(['$', '_']) { name.to_string() } else { format!("`{name}`") }
}

fn joined<T>(items: impl IntoIterator<Item = T>, separator: &str, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(separator)
}

impl Sema<'_> {
    /// The name by which generated source refers to a type.
    fn spell(&self, ty: TypeId) -> Symbol {
        let name = Symbol::from(format!("$type{}", ty.index()));
        self.derived.spellings.borrow_mut().insert(name, ty);
        name
    }

    fn spell_known(&self, known: Known) -> Symbol {
        let decl = self.types.known(known);
        let is_protocol = decl.is_some_and(|decl| self.decl(decl).kind == DeclKind::Protocol);
        let existential = decl.filter(|_| is_protocol).map(|protocol| self.types.existential_of(protocol));
        self.spell(existential.unwrap_or_else(|| self.types.known_type(known, &[])))
    }

    pub(super) fn spelled_type(&self, name: Symbol) -> Option<TypeId> {
        name.as_str().starts_with("$type").then(|| self.derived.spellings.borrow().get(&name).copied())?
    }

    fn parse_generated(&self, text: String) -> Vec<Arc<ast::Decl>> {
        syntax::parse_members(self.sources.add_library("<generated>", text), self.diagnostics)
    }

    fn generate(&self, text: String, parent: DeclId) -> Vec<DeclId> {
        self.parse_generated(text).iter().flat_map(|it| self.declare(it, parent, Placement::Generated)).collect()
    }

    /// Whether this is the first time that a type is asked for its implicit members of that name.
    fn is_first_request(&self, nominal: DeclId, name: Symbol) -> bool {
        !self.is_foreign(nominal) && self.derived.supplied.borrow_mut().insert((nominal, name))
    }

    /// Makes sure that lookup will find a derived member.
    pub(super) fn derive_members_named(&self, nominal: DeclId, name: Symbol) {
        let protocol = match name.as_str() {
            "init" | "rawValue" => Known::RawRepresentable,
            "allCases" => Known::CaseIterable,
            "hash" => Known::Hashable,
            "zero" => Known::AdditiveArithmetic,
            "move" => Known::Differentiable,
            "scaled" | "dot" | "__scaled" | "__dot" => return self.derive_vector_operation(nominal, name),
            _ => return,
        };
        let Some(protocol) = self.types.known(protocol) else { return };
        if let Some(conformance) = self.declared_conformance(nominal, protocol) {
            let required =
                self.value_members(protocol, name, protocol).into_iter().filter(|&it| self.is_requirement(it));
            required.for_each(|requirement| _ = self.witness(conformance, requirement));
        }
    }

    /// `None` where nothing may be derived: in a dump, or outside the module that declares the type.
    fn deriver(&self, conformance: ConformanceId) -> Option<Deriver<'_>> {
        let conformance = self.types.conformance(conformance);
        let (nominal, context) = (conformance.nominal, conformance.context);
        let may_derive = !self.is_foreign(context) && self.is_library(context) == self.is_library(nominal);
        may_derive.then_some(Deriver { sema: self, nominal, context })
    }

    /// Declares a member that meets the requirement, if there is a rule for one.
    pub(super) fn derive_witness(&self, conformance: ConformanceId, requirement: DeclId) -> Vec<DeclId> {
        let protocol = self.types.conformance(conformance).protocol;
        let Some(deriver) = self.deriver(conformance).filter(|_| self.is_library(protocol)) else { return Vec::new() };
        let text = match (self.decl(protocol).name.as_str(), self.decl(requirement).name.as_str()) {
            ("Equatable", "==") => deriver.equals(),
            ("Hashable", "hash") => deriver.hash(),
            ("Comparable", "<") => deriver.less_than(),
            ("CaseIterable", "allCases") => deriver.all_cases(),
            ("RawRepresentable", "rawValue") => deriver.raw_value(),
            ("RawRepresentable", "init") => deriver.raw_value_initializer(),
            ("AdditiveArithmetic", "zero") => deriver.zero(),
            ("AdditiveArithmetic", operator @ ("+" | "-")) => deriver.additive_operator(operator),
            ("Differentiable", "move") => deriver.move_by(),
            _ => None,
        };
        text.map(|text| deriver.generate(&text)).unwrap_or_default()
    }

    pub(super) fn derive_type_witness(&self, nominal: DeclId, name: Symbol) -> Option<TypeId> {
        match name.as_str() {
            "RawValue" => Some(self.resolve_type(self.written_raw_type(nominal)?, nominal)),
            "TangentVector" => {
                let conformance = self.declared_conformance(nominal, self.types.known(Known::Differentiable)?)?;
                self.deriver(conformance)?.tangent_vector()
            }
            _ => None,
        }
    }
}

impl Deriver<'_> {
    /// Declares one member, as visible as its type.
    fn generate(&self, text: &str) -> Vec<DeclId> {
        let is_public = self.sema.decl(self.nominal).modifiers.access >= Access::Public;
        self.sema.generate(format!("{}{text}", if is_public { "public " } else { "" }), self.context)
    }

    fn kind(&self) -> DeclKind {
        self.sema.decl(self.nominal).kind
    }

    fn fields(&self) -> &[DeclId] {
        self.sema.decl(self.nominal).fields()
    }

    fn name(&self, decl: DeclId) -> String {
        quoted(self.sema.decl(decl).name)
    }

    fn conforms(&self, ty: TypeId, protocol: Known) -> bool {
        self.sema.conforms_to_known(ty, protocol, self.sema.generic_signature(self.context))
    }

    /// Whether it is a struct or an enum, and every stored property or payload conforms.
    fn parts_conform(&self, protocol: Known) -> bool {
        self.kind() != DeclKind::Class
            && self.sema.part_types(self.nominal).into_iter().all(|(_, ty)| self.conforms(ty, protocol))
    }
}
