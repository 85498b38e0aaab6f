//! A module: its functions, globals and tables.

use std::ops::{Index, IndexMut};

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{Body, DifferentiabilityWitness, ModuleText, VTable, WitnessId, WitnessTable};
use crate::base::{Span, Symbol, define_id};
use crate::types::{DeclRef, SilType, SubsId, TypeId};

define_id!(FuncId, "fn");
define_id!(GlobalId, "global");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub(crate) enum Stage {
    #[default]
    Raw,
    Canonical,
    Lowered,
}

impl Stage {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Canonical => "canonical",
            Self::Lowered => "lowered",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Linkage {
    Public,
    PublicNonAbi,
    Package,
    PackageNonAbi,
    Hidden,
    Shared,
    Private,
    PublicExternal,
    PackageExternal,
    HiddenExternal,
    SharedExternal,
    PrivateExternal,
}

impl Linkage {
    pub(super) const NAMES: [(Self, &str); 12] = [
        (Self::Public, "public"),
        (Self::PublicNonAbi, "non_abi"),
        (Self::Package, "package"),
        (Self::PackageNonAbi, "package_non_abi"),
        (Self::Hidden, "hidden"),
        (Self::Shared, "shared"),
        (Self::Private, "private"),
        (Self::PublicExternal, "public_external"),
        (Self::PackageExternal, "package_external"),
        (Self::HiddenExternal, "hidden_external"),
        (Self::SharedExternal, "shared_external"),
        (Self::PrivateExternal, "private_external"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// The one that goes unsaid.
    pub(super) fn implied(is_definition: bool) -> Self {
        if is_definition { Self::Public } else { Self::PublicExternal }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Inlining {
    #[default]
    Heuristic,
    Always,
    Never,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub(crate) name: Symbol,
    /// A SIL function type.
    pub(crate) ty: TypeId,
    pub(crate) linkage: Linkage,
    pub(crate) span: Span,
    pub(crate) is_transparent: bool,
    pub(crate) is_thunk: bool,
    pub(crate) inlining: Inlining,
    pub(crate) semantics: Vec<Symbol>,
    /// Attributes that we only carry, as they print between their brackets.
    pub(crate) attributes: Vec<Symbol>,
    /// The effect lists before the first block, as they print between their brackets.
    pub(crate) effect_lists: Vec<Symbol>,
    /// What it was made from, if our frontend made it. Not printed.
    pub(crate) decl: Option<DeclRef>,
    /// The generic function that it specializes, with the same conventions. Not printed.
    pub(crate) specialized_from: Option<(FuncId, SubsId)>,
    /// It has a registered derivative, or specializes a function that has. Not printed.
    pub(crate) has_registered_derivative: bool,
    state: State,
}

#[derive(Clone)]
enum State {
    Declared,
    Defined(Box<Body>),
    /// A pass holds the body.
    Lent,
    Removed,
}

impl Function {
    /// A declaration.
    pub(crate) fn new(name: Symbol, ty: TypeId, linkage: Linkage, span: Span) -> Self {
        Self {
            name,
            ty,
            linkage,
            span,
            is_transparent: false,
            is_thunk: false,
            inlining: Inlining::Heuristic,
            semantics: Vec::new(),
            attributes: Vec::new(),
            effect_lists: Vec::new(),
            decl: None,
            specialized_from: None,
            has_registered_derivative: false,
            state: State::Declared,
        }
    }

    /// A declaration with the same attributes, to become a specialization or another variant.
    pub(crate) fn variant(&self, name: Symbol, ty: TypeId) -> Self {
        Self {
            is_transparent: self.is_transparent,
            is_thunk: self.is_thunk,
            inlining: self.inlining,
            semantics: self.semantics.clone(),
            decl: self.decl,
            has_registered_derivative: self.has_registered_derivative,
            ..Self::new(name, ty, Linkage::Shared, self.span)
        }
    }

    /// The same function, as if another module defined it.
    pub(crate) fn as_declaration(&self) -> Self {
        Self { linkage: Linkage::PublicExternal, ..self.variant(self.name, self.ty) }
    }

    /// `None` for a declaration, and while the body is taken.
    pub(crate) fn body(&self) -> Option<&Body> {
        if let State::Defined(body) = &self.state { Some(body) } else { None }
    }

    pub(crate) fn body_mut(&mut self) -> Option<&mut Body> {
        if let State::Defined(body) = &mut self.state { Some(body) } else { None }
    }

    /// Lends the body, so that it can be edited while the module is read or extended. `set_body` gives it back.
    pub(crate) fn take_body(&mut self) -> Option<Body> {
        self.body()?;
        if let State::Defined(body) = std::mem::replace(&mut self.state, State::Lent) { Some(*body) } else { None }
    }

    pub(crate) fn set_body(&mut self, body: Body) {
        self.state = State::Defined(Box::new(body));
    }

    pub(crate) fn is_definition(&self) -> bool {
        matches!(self.state, State::Defined(_) | State::Lent)
    }

    pub(crate) fn has_semantics(&self, name: &str) -> bool {
        self.semantics.iter().any(|semantics| *semantics == name)
    }

    /// The rest of its first `[_semantics]` that starts with `prefix`.
    pub(crate) fn semantics_after(&self, prefix: &str) -> Option<&'static str> {
        self.semantics.iter().find_map(|semantics| semantics.as_str().strip_prefix(prefix))
    }

    /// Whether its derivative is not that of its body. Until differentiation is over, calls of it stay calls, with
    /// the same parameters.
    pub(crate) fn is_barrier(&self) -> bool {
        self.has_registered_derivative
            || self.semantics_after("array.").is_some()
            || self.semantics_after("autodiff.").is_some_and(|rest| rest != "fast_math")
    }
}

#[derive(Clone)]
pub(crate) struct Global {
    pub(crate) name: Symbol,
    /// An object type.
    pub(crate) ty: SilType,
    pub(crate) linkage: Linkage,
    pub(crate) span: Span,
    pub(crate) is_let: bool,
    /// Attributes that we only carry, as they print between their brackets.
    pub(crate) attributes: Vec<Symbol>,
    /// One block without a terminator, whose last instruction gives the value.
    pub(crate) initializer: Option<Body>,
}

impl Global {
    pub(crate) fn new(name: Symbol, ty: TypeId, linkage: Linkage, span: Span) -> Self {
        Self { name, ty: SilType::object(ty), linkage, span, is_let: false, attributes: Vec::new(), initializer: None }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Module {
    pub(crate) name: Symbol,
    pub(crate) stage: Stage,
    /// Values of address-only types may be held directly, as under `-enable-sil-opaque-values`.
    pub(crate) opaque_values: bool,
    pub(crate) imports: Vec<Symbol>,
    pub(crate) witness_tables: Vec<WitnessTable>,
    pub(crate) vtables: Vec<VTable>,
    pub(crate) differentiability_witnesses: PrimaryMap<WitnessId, DifferentiabilityWitness>,
    pub(crate) text: ModuleText,
    functions: PrimaryMap<FuncId, Function>,
    globals: PrimaryMap<GlobalId, Global>,
    function_names: FxHashMap<Symbol, FuncId>,
    global_names: FxHashMap<Symbol, GlobalId>,
}

impl Module {
    /// The name must be new to the module.
    pub(crate) fn add_function(&mut self, function: Function) -> FuncId {
        let name = function.name;
        let id = self.functions.push(function);
        self.function_names.insert(name, id);
        id
    }

    pub(crate) fn reserve_functions(&mut self, count: usize) {
        self.functions.reserve(count);
        self.function_names.reserve(count);
    }

    /// References to it are the caller's to remove.
    pub(crate) fn remove_function(&mut self, id: FuncId) {
        self.function_names.remove(&self.functions[id].name);
        self.functions[id].state = State::Removed;
    }

    pub(crate) fn function_named(&self, name: Symbol) -> Option<FuncId> {
        self.function_names.get(&name).copied()
    }

    /// `name`, with a number after it if a function has it already.
    pub(crate) fn unused_name(&self, name: &str) -> Symbol {
        let mut candidate = Symbol::new(name);
        let mut number = self.functions.len();
        while self.function_names.contains_key(&candidate) {
            candidate = format!("{name}_{number}").into();
            number += 1;
        }
        candidate
    }

    pub(crate) fn is_removed(&self, id: FuncId) -> bool {
        matches!(self.functions[id].state, State::Removed)
    }

    /// In the order in which they were added.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (FuncId, &Function)> {
        self.functions.iter().filter(|(_, function)| !matches!(function.state, State::Removed))
    }

    pub(crate) fn functions_mut(&mut self) -> impl Iterator<Item = (FuncId, &mut Function)> {
        self.functions.iter_mut().filter(|(_, function)| !matches!(function.state, State::Removed))
    }

    /// A snapshot, for loops that edit the module.
    pub(crate) fn function_ids(&self) -> Vec<FuncId> {
        self.functions().map(|(id, _)| id).collect()
    }

    /// Runs `edit` on a function's body, with the rest of the module at hand. `None` if there is no body to take.
    pub(crate) fn edit_body<T>(&mut self, id: FuncId, edit: impl FnOnce(&mut Self, &mut Body) -> T) -> Option<T> {
        let mut body = self[id].take_body()?;
        let result = edit(self, &mut body);
        self[id].set_body(body);
        Some(result)
    }

    /// The name must be new to the module.
    pub(crate) fn add_global(&mut self, global: Global) -> GlobalId {
        let name = global.name;
        let id = self.globals.push(global);
        self.global_names.insert(name, id);
        id
    }

    pub(crate) fn global_named(&self, name: Symbol) -> Option<GlobalId> {
        self.global_names.get(&name).copied()
    }

    pub(crate) fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.globals.iter()
    }
}

impl Index<FuncId> for Module {
    type Output = Function;

    fn index(&self, id: FuncId) -> &Function {
        &self.functions[id]
    }
}

impl IndexMut<FuncId> for Module {
    fn index_mut(&mut self, id: FuncId) -> &mut Function {
        &mut self.functions[id]
    }
}

impl Index<GlobalId> for Module {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id]
    }
}
