//! Declarations: what types, SIL and mangled names need to know of them.
//!
//! Invariant: once sema has declared a module, each of its declarations has its signature and type. The library's
//! functions, subscripts and computed properties get theirs when sema first hands them out.

use std::sync::{OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::{ConformanceId, Requirement, SignatureId, TypeId, Types};
use crate::base::{Span, Symbol, define_id};

define_id!(DeclId, "decl");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum DeclKind {
    Module,
    Struct,
    Enum,
    Class,
    Protocol,
    Extension,
    TypeAlias,
    AssociatedType,
    Func,
    Init,
    Deinit,
    /// A property or a global.
    Var,
    Subscript,
    /// Its parent is the property or subscript.
    Accessor(AccessorKind),
    Case,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum AccessorKind {
    Get,
    Set,
    Read,
    Modify,
    WillSet,
    DidSet,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
pub(crate) enum Access {
    Private,
    FilePrivate,
    #[default]
    Internal,
    Public,
    Open,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Fixity {
    Infix,
    Prefix,
    Postfix,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Modifiers {
    pub(crate) access: Access,
    pub(crate) is_static: bool,
    pub(crate) is_mutating: bool,
    /// Takes `self` owned.
    pub(crate) is_consuming: bool,
    /// Cannot be overridden, whether or not it says `final`.
    pub(crate) is_final: bool,
    pub(crate) is_let: bool,
    pub(crate) is_stored: bool,
    /// A case whose payload is boxed.
    pub(crate) is_indirect: bool,
    pub(crate) no_derivative: bool,
    /// Of an operator function.
    pub(crate) fixity: Option<Fixity>,
    pub(crate) is_convenience: bool,
    pub(crate) is_required: bool,
    pub(crate) is_failable: bool,
    /// Its type, or its result's, is written `T!`.
    pub(crate) is_implicitly_unwrapped: bool,
    pub(crate) rethrows: bool,
    /// A type that a dump declares `~Copyable`.
    pub(crate) is_noncopyable: bool,
    /// Declared directly in a block of code.
    pub(crate) is_local: bool,
    /// Made by the compiler.
    pub(crate) is_implicit: bool,
    /// An implicit initializer that gives no initial value to the properties that it takes.
    pub(crate) is_memberwise: bool,
    /// A variable that top-level code initializes as it runs.
    pub(crate) is_top_level: bool,
    /// Named by a dump but not declared in it: nothing else is known of it.
    pub(crate) is_external: bool,
}

pub(crate) struct Decl {
    pub(crate) kind: DeclKind,
    pub(crate) name: Symbol,
    /// Argument labels, or a case's payload labels.
    pub(crate) labels: Box<[Symbol]>,
    /// `None` only for a module, or an external declaration at the top level.
    pub(crate) parent: Option<DeclId>,
    pub(crate) span: Span,
    pub(crate) modifiers: Modifiers,
    /// Tells apart closures, and local declarations of one name, within their parent.
    pub(crate) discriminator: u32,
    /// Includes the parameters of everything around it. A protocol's is `<Self where Self : P>`.
    pub(crate) signature: OnceLock<SignatureId>,
    /// The interface type. A type, alias or extension has the type that it declares or extends; a property has its
    /// stored type (`@sil_weak T` if weak); a case has its payload, or none; a function, initializer or subscript has
    /// a function type without `self`.
    pub(crate) ty: OnceLock<TypeId>,
    /// The stored instance properties of a struct or class, without inherited ones, or the cases of an enum. Their
    /// IDs ascend.
    pub(crate) fields: OnceLock<Box<[DeclId]>>,
    pub(crate) superclass: OnceLock<TypeId>,
    /// A protocol's requirements on `Self` and its associated types, inherited protocols among them.
    pub(crate) requirements: OnceLock<Box<[Requirement]>>,
    /// All that a protocol inherits, directly or not.
    pub(crate) inherited: OnceLock<Box<[DeclId]>>,
    /// The existential type of each `some P` in its result.
    pub(crate) opaque_bounds: OnceLock<Box<[TypeId]>>,
    /// Set on a stored property that its type's derived tangent leaves out.
    pub(crate) lacks_tangent: OnceLock<()>,
    members: RwLock<Members>,
    pub(super) conformances: RwLock<Vec<ConformanceId>>,
}

#[derive(Default)]
struct Members {
    all: Vec<DeclId>,
    /// The first of each name, among those after the first `SCANNED`.
    later: FxHashMap<Symbol, DeclId>,
}

/// Most declarations have few members, which are quicker to scan than to index.
const SCANNED: usize = 32;

impl Decl {
    pub(crate) fn new(kind: DeclKind, name: Symbol, parent: Option<DeclId>, span: Span) -> Self {
        Self {
            kind,
            name,
            labels: Box::default(),
            parent,
            span,
            modifiers: Modifiers::default(),
            discriminator: 0,
            signature: OnceLock::new(),
            ty: OnceLock::new(),
            fields: OnceLock::new(),
            superclass: OnceLock::new(),
            requirements: OnceLock::new(),
            inherited: OnceLock::new(),
            opaque_bounds: OnceLock::new(),
            lacks_tangent: OnceLock::new(),
            members: RwLock::default(),
            conformances: RwLock::default(),
        }
    }

    pub(crate) fn signature(&self) -> SignatureId {
        self.signature.get().copied().unwrap_or(SignatureId::EMPTY)
    }

    /// Unknown for an external declaration.
    pub(crate) fn ty(&self) -> TypeId {
        self.ty.get().copied().unwrap_or(TypeId::UNKNOWN)
    }

    /// Whether it is `@noDerivative`, in so many words or by implication.
    pub(crate) fn is_no_derivative(&self) -> bool {
        self.modifiers.no_derivative || self.lacks_tangent.get().is_some()
    }

    pub(crate) fn fields(&self) -> &[DeclId] {
        self.fields.get().map_or(&[], |fields| fields)
    }

    fn add_member(&self, id: DeclId, name: Symbol) {
        let mut members = self.members.write().unwrap_or_else(PoisonError::into_inner);
        if members.all.len() >= SCANNED {
            members.later.entry(name).or_insert(id);
        }
        members.all.push(id);
    }

    /// The declarations whose parent this is, in order.
    pub(crate) fn members(&self) -> Vec<DeclId> {
        self.members.read().unwrap_or_else(PoisonError::into_inner).all.clone()
    }
}

/// One of the functions that a declaration gives rise to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct DeclRef {
    pub(crate) decl: DeclId,
    pub(crate) entry: Entry,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Entry {
    /// A function, accessor or closure itself.
    Function,
    /// An initializer as callers see it: it takes a metatype.
    Allocator,
    /// The part of a class's initializer that takes the allocated object.
    Initializer,
    /// A case as a function.
    Case,
    /// The body of a `deinit`, with the destruction of the fields.
    Destroyer,
    /// Destroys the object, then frees it.
    Deallocator,
    /// Initializes a lazy global if need be, and returns its address.
    GlobalAddressor,
    DefaultArgument(u16),
    /// The initial value of a stored property.
    PropertyInitializer,
    /// Makes a property's wrapper from a wrapped value.
    WrapperInitializer,
}

impl DeclRef {
    pub(crate) fn function(decl: DeclId) -> Self {
        Self { decl, entry: Entry::Function }
    }
}

impl Types {
    /// Adds a declaration, and lists it among its parent's members.
    pub(crate) fn declare(&self, decl: Decl) -> DeclId {
        let (parent, name) = (decl.parent, decl.name);
        let id = self.decls.push(decl);
        if let Some(parent) = parent {
            self.decl(parent).add_member(id, name);
            self.note_if_known(id, parent);
        }
        id
    }

    #[inline]
    pub(crate) fn decl(&self, id: DeclId) -> &Decl {
        &self.decls[id]
    }

    /// The declaration, then each of those around it.
    pub(crate) fn ancestors(&self, decl: DeclId) -> impl Iterator<Item = DeclId> {
        std::iter::successors(Some(decl), |&decl| self.decl(decl).parent)
    }

    /// The first member of that name that is declared in the body of `parent`.
    pub(crate) fn member_named(&self, parent: DeclId, name: Symbol) -> Option<DeclId> {
        let members = self.decl(parent).members.read().unwrap_or_else(PoisonError::into_inner);
        let early = members.all.iter().take(SCANNED).find(|&&member| self.decl(member).name == name);
        early.or_else(|| members.later.get(&name)).copied()
    }
}
