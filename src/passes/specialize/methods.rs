//! Finds the function behind `witness_method`, `class_method` and `super_method`.

use rustc_hash::FxHashMap;

use super::calls::{has_callee, remove_if_unused};
use super::{Run, Scope, is_in_library};
use crate::base::Span;
use crate::sil::{Body, Builder, Callee, FuncId, InstId, Op, WitnessEntry};
use crate::types::{Access, Contents, DeclId, DeclRef, Entry, SilParam, SubsId, TypeId, TypeKind, Types};

/// The methods in the module's witness tables, by conforming type and requirement.
#[derive(Default)]
pub(super) struct WitnessIndex {
    indexed_tables: usize,
    methods: FxHashMap<(DeclId, DeclRef), FuncId>,
}

/// A call through a class's table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct MethodCall {
    pub(super) method: DeclRef,
    /// The lowered type of the declaration that introduced the method.
    pub(super) ty: TypeId,
    pub(super) subs: SubsId,
    /// What the receiver is known to be.
    pub(super) class: TypeId,
}

/// The class of a receiver, which is an instance or a metatype.
pub(super) fn receiver_class(types: &Types, receiver: TypeId) -> TypeId {
    match *types.kind(receiver) {
        TypeKind::Metatype { instance, .. } => receiver_class(types, instance),
        TypeKind::DynamicSelf(class) => types.canonical(class),
        _ => types.canonical(receiver),
    }
}

impl Run<'_> {
    pub(super) fn devirtualize_body(&mut self, body: &mut Body) {
        let is_lookup = |&inst: &InstId| matches!(body.op(inst), Op::WitnessMethod | Op::ClassMethod | Op::SuperMethod);
        for lookup in body.all_insts().filter(is_lookup).collect::<Vec<_>>() {
            let method = body.result(lookup);
            let calls: Vec<_> = body.uses(method).filter(|it| it.index == 0 && has_callee(body, it.inst)).collect();
            for call in calls {
                if let Some(callee) = self.implementation(body, lookup, body.subs(call.inst)) {
                    self.redirect(body, call.inst, callee);
                }
            }
            if body.is_live(lookup) && body.is_used(method) && body.op(lookup) != Op::WitnessMethod {
                self.devirtualize_value(body, lookup);
            }
            remove_if_unused(body, method);
        }
    }

    /// For a method that is used as a value.
    fn devirtualize_value(&mut self, body: &mut Body, lookup: InstId) {
        let ty = body.ty(body.result(lookup));
        if self.types.as_sil_function(ty.ty).is_some_and(|ty| ty.signature.is_empty())
            && let Some(callee) = self.implementation(body, lookup, SubsId::EMPTY)
            && self.types.same(self.module[callee.function].ty, ty.ty)
        {
            let function = Builder::before(self.types, body, lookup).function_ref(self.module, callee.function);
            body.replace(lookup, function);
        }
    }

    /// A function that a call with `subs` can use in place of the method.
    fn implementation(&mut self, body: &Body, lookup: InstId, subs: SubsId) -> Option<Callee> {
        let (method, ty, span) = (body.method_imm(lookup)?, body.ty(body.result(lookup)).ty, body.span(lookup));
        if body.op(lookup) == Op::WitnessMethod {
            let witness = self.witness(method, subs, span)?;
            if self.scope != Scope::WholeProgram {
                return self.is_interchangeable(witness, ty, subs).then_some(witness);
            }
            if !self.has_conventions_of(witness.function, ty) {
                let name = self.types.decl(method.decl).name;
                return self
                    .fail(span, || format!("a witness for '{name}' does not have the conventions of this call"));
            }
            return Some(witness);
        }
        let receiver = body.operand(lookup, 0);
        let mut class = receiver_class(self.types, body.ty(receiver).ty);
        if body.op(lookup) == Op::SuperMethod {
            class = self.types.superclass(class)?;
        }
        let call = MethodCall { method, ty, subs, class };
        let is_exact = body.op(lookup) == Op::SuperMethod || body.defined_by(receiver, Op::AllocRef).is_some();
        let direct = self.method_of(class, call).filter(|&callee| {
            (is_exact || self.is_never_overridden(call, callee.function)) && self.is_interchangeable(callee, ty, subs)
        });
        if direct.is_some() || self.scope != Scope::WholeProgram {
            return direct;
        }
        Some(Callee { function: self.method_dispatcher(call, span)?, subs: SubsId::EMPTY })
    }

    /// Whether a function takes its arguments as a value of type `ty` does: in memory or not, and consumed or not.
    fn has_conventions_of(&self, function: FuncId, ty: TypeId) -> bool {
        let conventions = |ty| {
            let function = self.types.as_sil_function(ty)?;
            let in_memory = |param: &SilParam| param.convention.is_indirect().then(|| param.convention.is_consumed());
            Some((function.indirect_results().count(), function.params.iter().map(in_memory).collect::<Vec<_>>()))
        };
        conventions(self.module[function].ty) == conventions(ty)
    }

    /// Whether calling `callee` takes and gives the same types as calling a value of type `ty` with `subs`.
    fn is_interchangeable(&self, callee: Callee, ty: TypeId, subs: SubsId) -> bool {
        let shape = |ty, subs| {
            let mut function = self.types.callee_type(ty, subs)?.clone();
            function.representation = crate::types::Representation::Thin;
            Some(self.types.canonical(self.types.sil_function(function)))
        };
        shape(self.module[callee.function].ty, callee.subs).is_some_and(|found| Some(found) == shape(ty, subs))
    }

    /// `subs` are those of a call of the requirement: `Self`, then the requirement's own.
    pub(super) fn witness(&mut self, requirement: DeclRef, subs: SubsId, span: Span) -> Option<Callee> {
        let types = self.types;
        let subs = types.map_subs(subs, |ty| self.settled(ty));
        let (&conforming, own) = types.list(subs).split_first()?;
        if let Some(witness) = self.witness_in_module(requirement, conforming, own) {
            return Some(witness);
        }
        if self.scope == Scope::Module
            || types.has(conforming, Contents::ERROR)
            || (self.scope == Scope::ModuleAndLibrary && types.as_nominal(conforming).is_none())
        {
            return None;
        }
        self.library.witness(self.module, requirement, subs).or_else(|| {
            let name = types.decl(requirement.decl).name;
            self.fail(span, || {
                format!("type '{}' has no witness for the requirement '{name}'", types.display_concrete(conforming))
            })
        })
    }

    fn witness_in_module(&mut self, requirement: DeclRef, conforming: TypeId, own: &[TypeId]) -> Option<Callee> {
        let (types, index) = (self.types, &mut self.state.witnesses);
        for table in self.module.witness_tables.iter().skip(index.indexed_tables) {
            let Some((nominal, _)) = types.as_nominal(table.ty) else { continue };
            for entry in table.entries.iter().flatten() {
                if let WitnessEntry::Method { requirement, function: Some(function), .. } = *entry {
                    index.methods.insert((nominal, requirement), function);
                }
            }
        }
        index.indexed_tables = self.module.witness_tables.len();
        let (function, args) = types.class_chain(conforming).find_map(|ty| {
            let (nominal, args) = types.as_nominal(ty)?;
            Some((*index.methods.get(&(nominal, requirement))?, args))
        })?;
        // A class's witness may also be generic in `Self`, which then comes first.
        let count = self.generic_parameter_count(function);
        let this = (count == 1 + args.len() + own.len()).then_some(conforming);
        let subs: Vec<_> = this.into_iter().chain(args.iter().chain(own).copied()).collect();
        let subs = if count == 0 { &[] } else { &subs[..] };
        (subs.len() == count).then(|| Callee { function, subs: types.subs(subs) })
    }

    fn generic_parameter_count(&self, function: FuncId) -> usize {
        self.types
            .as_sil_function(self.module[function].ty)
            .map_or(0, |ty| self.types.signature(ty.signature).params.len())
    }

    /// The entry of a class's own table.
    fn vtable_entry(&mut self, class: DeclId, method: DeclRef) -> Option<FuncId> {
        if self.scope == Scope::WholeProgram {
            self.library.link_vtable(self.module, class);
        }
        let table = self.module.vtables.iter().find(|table| table.class == class)?;
        let is_deallocator = |method: DeclRef| method.entry == Entry::Deallocator;
        let matches = |other: DeclRef| other == method || (is_deallocator(other) && is_deallocator(method));
        table.entries.iter().rfind(|entry| matches(entry.method)).map(|entry| entry.function)
    }

    /// The class that a method of this type is declared in.
    fn declaring_class(&self, method_type: TypeId) -> Option<DeclId> {
        let receiver = self.types.as_sil_function(self.types.body_type(method_type))?.params.last()?.ty;
        Some(self.types.as_nominal(receiver_class(self.types, receiver))?.0)
    }

    /// What the call runs for an instance of exactly `class`.
    pub(super) fn method_of(&mut self, class: TypeId, call: MethodCall) -> Option<Callee> {
        let types = self.types;
        let chain: Vec<_> = types.class_chain(class).map_while(|class| types.as_nominal(class)).collect();
        let function = chain.iter().find_map(|&(class, _)| self.vtable_entry(class, call.method))?;
        let class_args = |ty| chain.iter().find(|(class, _)| Some(*class) == self.declaring_class(ty)).map(|it| it.1);
        let own = types.list(call.subs).get(class_args(call.ty)?.len()..)?;
        let subs = [class_args(self.module[function].ty)?, own].concat();
        (subs.len() == self.generic_parameter_count(function)).then(|| Callee { function, subs: types.subs(&subs) })
    }

    /// The function that destroys and frees an instance of exactly `class`.
    pub(super) fn deallocator_of(&mut self, class: TypeId) -> Option<Callee> {
        let (decl, args) = self.types.as_nominal(class)?;
        let function = self.vtable_entry(decl, DeclRef { decl, entry: Entry::Deallocator })?;
        let is_own = self.declaring_class(self.module[function].ty) == Some(decl);
        is_own.then(|| Callee { function, subs: self.types.subs(args) })
    }

    /// Only parsed SIL has the tables of all its classes at hand, and other modules may subclass an open one.
    fn is_never_overridden(&self, call: MethodCall, function: FuncId) -> bool {
        let types = self.types;
        let Some((class, _)) = types.as_nominal(call.class) else { return false };
        let modifiers = types.decl(class).modifiers;
        let is_closed = self.module.text.is_parsed
            && !is_in_library(types, class)
            && (self.scope == Scope::WholeProgram || modifiers.access != Access::Open);
        let inherits = |other: DeclId| {
            types.class_chain(types.decl(other).ty()).any(|it| types.as_nominal(it).is_some_and(|it| it.0 == class))
        };
        let mut entries =
            self.module.vtables.iter().filter(|table| inherits(table.class)).flat_map(|table| &table.entries);
        modifiers.is_final
            || (is_closed && entries.all(|entry| entry.method != call.method || entry.function == function))
    }
}
