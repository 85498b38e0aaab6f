//! A module's tables: protocol witnesses, class methods and derivatives.

use super::{FuncId, Linkage, Module};
use crate::base::{Span, Symbol, define_id};
use crate::types::{DeclId, DeclRef, DerivativeConfig, Differentiability, SignatureId, TypeId};

define_id!(WitnessId, "witness");

#[derive(Clone)]
pub(crate) struct WitnessTable {
    /// The conforming type, under `signature`.
    pub(crate) ty: TypeId,
    pub(crate) signature: SignatureId,
    pub(crate) protocol: DeclId,
    /// The module that declares the conformance.
    pub(crate) module: Symbol,
    pub(crate) linkage: Linkage,
    pub(crate) span: Span,
    /// `None` for a declaration.
    pub(crate) entries: Option<Vec<WitnessEntry>>,
}

#[derive(Clone, Copy)]
pub(crate) enum WitnessEntry {
    /// The function is a thunk with the requirement's conventions. Its signature has the table's parameters, then
    /// the requirement's own.
    Method {
        requirement: DeclRef,
        function: Option<FuncId>,
    },
    AssociatedType {
        name: Symbol,
        witness: TypeId,
    },
    /// An entry that names a conformance, as it prints. Conformances are looked up, so nothing reads it.
    Carried(Symbol),
}

#[derive(Clone)]
pub(crate) struct VTable {
    pub(crate) class: DeclId,
    pub(crate) span: Span,
    /// Inherited entries too, and the deallocator.
    pub(crate) entries: Vec<VTableEntry>,
}

#[derive(Clone, Copy)]
pub(crate) struct VTableEntry {
    /// The declaration that introduced the slot.
    pub(crate) method: DeclRef,
    pub(crate) function: FuncId,
}

#[derive(Clone)]
pub(crate) struct DifferentiabilityWitness {
    pub(crate) original: FuncId,
    pub(crate) kind: Differentiability,
    pub(crate) config: DerivativeConfig,
    pub(crate) linkage: Linkage,
    pub(crate) is_serialized: bool,
    pub(crate) span: Span,
    /// It has braces. The derivatives that a definition lacks are to be generated.
    pub(crate) is_definition: bool,
    pub(crate) jvp: Option<FuncId>,
    /// For a linear witness, the transpose.
    pub(crate) vjp: Option<FuncId>,
}

impl Module {
    /// Adds a witness. One that names a derivative makes its original a barrier.
    pub(crate) fn add_differentiability_witness(&mut self, witness: DifferentiabilityWitness) -> WitnessId {
        self[witness.original].has_registered_derivative |= witness.jvp.is_some() || witness.vjp.is_some();
        self.differentiability_witnesses.push(witness)
    }
}
