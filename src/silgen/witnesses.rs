//! Protocol witnesses: thunks with a requirement's conventions, and the tables that list them.

use std::collections::VecDeque;

use super::SilGen;
use super::apply::Argument;
use super::captures::Captures;
use super::declarations::thunk;
use super::emitter::Emitter;
use super::places::Route;
use crate::mangle;
use crate::sema::tree;
use crate::sil::{Callee, FuncId, Linkage, Module, WitnessEntry, WitnessTable};
use crate::types::{ConformanceId, DeclId, DeclKind, DeclRef, Entry, SignatureId, SubsId};

impl SilGen<'_> {
    /// The thunk to call for a requirement. `subs` are those of the requirement, `Self` first.
    pub(super) fn witness_callee(&self, module: &mut Module, requirement: DeclRef, subs: SubsId) -> Option<Callee> {
        let types = self.types;
        let (&conforming, own_args) = types.list(subs).split_first()?;
        let (conformance, args) = types.find_conformance(conforming, self.owner(requirement.decl)?)?;
        let thunk_subs = types.subs(&[types.list(args), own_args].concat());
        let is_inherited =
            types.as_nominal(conforming).is_some_and(|it| it.0 != types.conformance(conformance).nominal);
        let function =
            self.witness_thunk(module, conformance, requirement, is_inherited.then_some((subs, thunk_subs)))?;
        let is_generic = types.as_sil_function(module[function].ty).is_some_and(|it| !it.signature.is_empty());
        Some(Callee { function, subs: if is_generic { thunk_subs } else { SubsId::EMPTY } })
    }

    /// A subclass inherits a conformance but has a `Self` of its own. So it gets its own thunk, for the substitutions
    /// of the requirement and of the conformance in `subclass`.
    fn witness_thunk(
        &self,
        module: &mut Module,
        conformance: ConformanceId,
        requirement: DeclRef,
        subclass: Option<(SubsId, SubsId)>,
    ) -> Option<FuncId> {
        let types = self.types;
        let mut witness = self.sema.witness(conformance, self.storage_or_self(requirement.decl))?;
        let mut name = mangle::witness_thunk(types, conformance, requirement);
        if let Some((requirement_subs, args)) = subclass {
            name = mangle::specialization(types, &name, requirement_subs);
            let mut subs: Vec<_> =
                types.list(witness.subs).iter().map(|&it| types.subst(it, witness.signature, args)).collect();
            let is_default =
                self.owner(witness.decl).and_then(|it| self.sema.nominal_of(it)).map(|it| types.decl(it).kind);
            if is_default == Some(DeclKind::Protocol) {
                subs[0] = types.list(requirement_subs)[0];
            }
            (witness.subs, witness.requirement_subs) = (types.subs(&subs), requirement_subs);
            witness.signature = SignatureId::EMPTY;
        }
        if let Some(known) = module.function_named(name.as_str().into()) {
            return Some(known);
        }
        let ty = types.callee_type(self.function_type(requirement), witness.requirement_subs)?;
        let ty = self.reduced(self.revealed(types.sil_function(ty.clone()), true), witness.signature);
        let ty = types.edit_sil_function(ty, |it| it.signature = self.lowered_signature(witness.signature));
        let function = module.add_function(thunk(name, ty, types.decl(witness.decl).span));
        let substitutions = types.map_subs(witness.subs, |it| self.formal(it, witness.signature));
        self.build(module, function, &Captures::default(), |this, arguments| {
            this.call_witness(requirement, tree::DeclRef { decl: witness.decl, substitutions }, arguments);
        });
        Some(function)
    }

    /// Adds a table for each conformance that a type or an extension declares.
    pub(super) fn add_witness_tables(&self, module: &mut Module, context: DeclId) {
        let conformances = self.sema.nominal_of(context).into_iter().flat_map(|it| self.types.conformances_of(it));
        for id in conformances.filter(|&id| self.types.conformance(id).context == context) {
            self.add_witness_table(module, id);
        }
    }

    fn add_witness_table(&self, module: &mut Module, id: ConformanceId) {
        let (types, conformance) = (self.types, self.types.conformance(id));
        let mut entries = Vec::new();
        for member in types.decl(conformance.protocol).members() {
            let name = types.decl(member).name;
            if types.decl(member).kind == DeclKind::AssociatedType {
                let witness = conformance.type_witness(name).map(|it| self.revealed(it, false));
                entries.extend(witness.map(|witness| WitnessEntry::AssociatedType { name, witness }));
            }
            for requirement in self.dispatched_functions(member) {
                let function = self.witness_thunk(module, id, requirement, None);
                entries.push(WitnessEntry::Method { requirement, function });
            }
        }
        module.witness_tables.push(WitnessTable {
            ty: self.sema.self_type(conformance.context),
            signature: self.sema.generic_signature(conformance.context),
            protocol: conformance.protocol,
            module: module.name,
            linkage: Linkage::Hidden,
            span: types.decl(conformance.context).span,
            entries: Some(entries),
        });
    }
}

impl<'t> Emitter<'_, 't> {
    fn call_witness(&mut self, requirement: DeclRef, witness: tree::DeclRef, mut arguments: VecDeque<Argument<'t>>) {
        let (types, silgen) = (self.types, self.silgen);
        match (types.decl(requirement.decl).kind, types.decl(witness.decl).kind) {
            (_, DeclKind::Case) => {
                let declared =
                    silgen.owner(witness.decl).map(|owner| types.nominal(owner, types.list(witness.substitutions)));
                let value = declared.map(|ty| self.make_case(ty, witness.decl, arguments, None));
                value.into_iter().for_each(|value| self.return_value(value));
            }
            (DeclKind::Accessor(kind), _) => self.access_storage(witness, Route::Dynamic, kind, arguments),
            (_, kind) => {
                // A global operator has no use for the metatype.
                if silgen.owner(witness.decl).is_none() {
                    arguments.pop_back();
                }
                let entry = if kind == DeclKind::Init { Entry::Allocator } else { Entry::Function };
                let target = self.method_target(DeclRef { decl: witness.decl, entry }, witness.substitutions, false);
                self.forward_call(target, arguments);
            }
        }
    }
}
