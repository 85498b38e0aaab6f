//! Swift's name mangling, both ways. The grammar is that of Swift's `docs/ABI/Mangling.rst`.
//!
//! Invariant: a declaration gets the name that swiftc gives it, but for the hashes of private ones. A name made from
//! another name is valid and unique, but may spell out what swiftc would abbreviate.

pub(crate) mod demangle;
mod entities;
mod generics;
mod punycode;
mod spelling;
mod types;
mod writer;

use crate::types::{
    ConformanceId, DeclId, DeclRef, DerivativeConfig, DerivativeKind, IndexSet, SignatureId, SilFunctionType, SubsId,
    TypeId, Types,
};
use writer::Writer;

struct Mangler<'a> {
    types: &'a Types,
    out: Writer,
    /// The signature under which types are being read.
    signature: SignatureId,
    /// The declaration whose own type is being written, where its `some` types are short.
    opaque_owner: Option<DeclId>,
}

fn write(types: &Types, out: Writer, parts: impl FnOnce(&mut Mangler), suffix: &str) -> String {
    let mut mangler = Mangler { types, out, signature: SignatureId::EMPTY, opaque_owner: None };
    parts(&mut mangler);
    mangler.out.text + suffix
}

/// A function, accessor, initializer, default argument or addressor.
pub(crate) fn function(types: &Types, function: DeclRef) -> String {
    write(types, Writer::new(), |it| it.decl_ref(function), "")
}

/// A closure in the function or module that has the name `parent`.
pub(crate) fn closure(types: &Types, parent: &str, ty: TypeId, discriminator: u32, is_implicit: bool) -> String {
    let parts = |it: &mut Mangler| {
        it.ty(ty);
        it.out.put(if is_implicit { "fu" } else { "fU" });
        it.out.index(discriminator as usize);
    };
    write(types, Writer::continuing(parent), parts, "")
}

/// The storage of a global or static variable.
pub(crate) fn global(types: &Types, variable: DeclId) -> String {
    write(types, Writer::new(), |it| it.entity(variable), "")
}

/// The function that initializes a lazy global.
pub(crate) fn global_initializer(types: &Types, variable: DeclId) -> String {
    write(types, Writer::new(), |it| it.qualified_name(variable), "_WZ")
}

/// The token that says whether a lazy global is initialized.
pub(crate) fn global_token(types: &Types, variable: DeclId) -> String {
    write(types, Writer::new(), |it| it.qualified_name(variable), "_Wz")
}

/// A type alone, for the names of things that belong to it.
pub(crate) fn type_name(types: &Types, ty: TypeId) -> String {
    write(types, Writer::new(), |it| it.ty(ty), "")
}

pub(crate) fn witness_thunk(types: &Types, conformance: ConformanceId, requirement: DeclRef) -> String {
    let parts = |it: &mut Mangler| {
        it.conformance(conformance);
        it.decl_ref(requirement);
    };
    write(types, Writer::new(), parts, "TW")
}

pub(crate) fn vtable_thunk(types: &Types, overriding: DeclRef, base: DeclRef) -> String {
    write(types, Writer::new(), |it| [overriding, base].into_iter().for_each(|method| it.decl_ref(method)), "TV")
}

/// The thunk that calls a function of one lowered type as one of another.
pub(crate) fn reabstraction_thunk(types: &Types, from: TypeId, to: TypeId, signature: SignatureId) -> String {
    let parts = |it: &mut Mangler| {
        it.signature = signature;
        it.ty(from);
        it.ty(to);
        it.generic_signature(signature, SignatureId::EMPTY);
    };
    write(types, Writer::new(), parts, "TR")
}

/// The copy of a generic function for these arguments.
pub(crate) fn specialization(types: &Types, generic: &str, args: SubsId) -> String {
    write(types, Writer::continuing(generic), |it| it.list(types.list(args), |it, &arg| it.ty(arg)), "Tg5")
}

/// What a derivative's name is made from.
#[derive(Clone, Copy)]
pub(crate) struct Differentiated<'a> {
    pub(crate) name: &'a str,
    pub(crate) ty: &'a SilFunctionType,
    pub(crate) config: &'a DerivativeConfig,
}

impl Differentiated<'_> {
    /// The JVP or VJP.
    pub(crate) fn derivative(self, types: &Types, kind: DerivativeKind) -> String {
        self.named(types, if kind == DerivativeKind::Jvp { "TJf" } else { "TJr" })
    }

    /// The differential or pullback.
    pub(crate) fn linear_map(self, types: &Types, kind: DerivativeKind) -> String {
        self.named(types, if kind == DerivativeKind::Jvp { "TJd" } else { "TJp" })
    }

    fn named(self, types: &Types, code: &str) -> String {
        let signature = if self.config.signature.is_empty() { self.ty.signature } else { self.config.signature };
        let parts = |it: &mut Mangler| {
            it.generic_signature(signature, SignatureId::EMPTY);
        };
        let params = index_subset(&self.config.params, self.ty.params.len());
        let results = index_subset(&self.config.results, self.ty.semantic_results().count());
        write(types, Writer::continuing(self.name), parts, &format!("{code}{params}p{results}r"))
    }
}

/// `S` for each position that is set, `U` for each that is not.
fn index_subset(indices: &IndexSet, capacity: usize) -> String {
    (0..capacity.max(1)).map(|index| if indices.contains(index) { 'S' } else { 'U' }).collect()
}
