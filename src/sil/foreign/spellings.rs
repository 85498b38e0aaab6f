//! Takes sugar, `@substituted` patterns and opaque types out of a parsed module.
//!
//! Our frontend writes none of them, and swiftc adds patterns where our lowering does not. Without them, the same type
//! has the same ID in the module and in the library code that is linked into it.

use rustc_hash::FxHashMap;

use super::opaque::{Underlying, underlying_types};
use crate::sil::{Body, Imm, Module, Op, WitnessEntry};
use crate::types::{Contents, TypeId, TypeKind, Types};

struct Simplifier<'a> {
    types: &'a Types,
    opaque: Underlying,
    done: FxHashMap<TypeId, TypeId>,
}

pub(super) fn simplify(types: &Types, module: &mut Module) {
    let mut simplifier = Simplifier { types, opaque: underlying_types(types, module), done: FxHashMap::default() };
    for (_, function) in module.functions_mut() {
        function.ty = simplifier.function_type(function.ty);
        function.body_mut().into_iter().for_each(|body| simplifier.body(body));
    }
    for id in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        module[id].ty.ty = simplifier.ty(module[id].ty.ty);
        module[id].initializer.iter_mut().for_each(|body| simplifier.body(body));
    }
    for table in &mut module.witness_tables {
        table.ty = simplifier.ty(table.ty);
        for entry in table.entries.iter_mut().flatten() {
            if let WitnessEntry::AssociatedType { witness, .. } = entry {
                *witness = simplifier.ty(*witness);
            }
        }
    }
}

impl Simplifier<'_> {
    fn ty(&mut self, ty: TypeId) -> TypeId {
        let types = self.types;
        if !types.has(ty, Contents::PATTERN.and(Contents::UNDECLARED)) {
            return types.canonical(ty);
        }
        if let Some(&done) = self.done.get(&ty) {
            return done;
        }
        let plain = match types.kind(types.without_pattern(ty)).map_operands(types, |operand, _| self.ty(operand)) {
            // It is out of the table meanwhile, so one that is defined by itself stays undeclared.
            TypeKind::External { parent: None, name, args }
                if let Some((signature, underlying)) = self.opaque.remove(&name) =>
            {
                let underlying = self.ty(underlying);
                self.opaque.insert(name, (signature, underlying));
                types.subst(underlying, signature, args)
            }
            TypeKind::External { parent: Some(base), name, .. }
                if let Some(witness) = types.type_witness(base, name) =>
            {
                witness
            }
            kind => types.intern(kind),
        };
        *self.done.entry(ty).or_insert(types.canonical(plain))
    }

    /// A function keeps its names for its generic parameters.
    fn function_type(&mut self, ty: TypeId) -> TypeId {
        let Some(named) = self.types.as_sil_function(ty) else { return ty };
        self.types.edit_sil_function(self.ty(ty), |function| function.signature = named.signature)
    }

    fn body(&mut self, body: &mut Body) {
        body.values.values_mut().for_each(|value| value.ty.ty = self.ty(value.ty.ty));
        for imm in body.insts.values_mut().flat_map(|inst| &mut inst.imms) {
            match imm {
                Imm::Formal(ty) => *ty = self.ty(*ty),
                Imm::Type(ty) => ty.ty = self.ty(ty.ty),
                Imm::Subs(subs) => *subs = self.types.map_subs(*subs, |ty| self.ty(ty)),
                _ => {}
            }
        }
        // Most conversions only added or removed a pattern.
        for inst in body.all_insts().filter(|&inst| body.op(inst) == Op::ConvertFunction).collect::<Vec<_>>() {
            let operand = body.operand(inst, 0);
            if body.ty(operand) == body.ty(body.result(inst)) {
                body.replace(inst, operand);
            }
        }
    }
}
