//! What a module holds besides the bodies of functions.

use rustc_hash::FxHashSet;

use super::agreement::{Agreement, compare};
use super::generics::unbound_parameter;
use super::{Findings, derivatives};
use crate::sil::{Global, Module, Op, WitnessEntry};
use crate::types::{SignatureId, Types};

pub(super) fn check(types: &Types, module: &Module) -> Findings {
    let mut findings = Findings::default();
    let functions = module.functions().map(|(_, function)| (function.name, function.ty, function.span));
    for (name, ty, span) in
        functions.chain(module.globals().map(|(_, global)| (global.name, global.ty.ty, global.span)))
    {
        if let Some(param) = unbound_parameter(types, ty, SignatureId::EMPTY) {
            findings.report(
                span,
                format!(
                    "type parameter '{}' in the type of '@{name}' is unbound",
                    types.display(param, SignatureId::EMPTY)
                ),
            );
        }
    }
    module.globals().for_each(|(_, global)| check_global(types, global, &mut findings));
    for table in &module.witness_tables {
        for entry in table.entries.iter().flatten() {
            if matches!(*entry, WitnessEntry::Method { function: Some(function), .. } if module.is_removed(function)) {
                findings.report(table.span, "the witness table names a function that is not in the module");
            }
        }
    }
    let mut classes = FxHashSet::default();
    for table in &module.vtables {
        if !classes.insert(table.class)
            && !types.decl(table.class).modifiers.is_external
            && types.decl(table.class).signature().is_empty()
        {
            findings.report(table.span, format!("class '{}' has a vtable already", types.decl(table.class).name));
        }
        if table.entries.iter().any(|entry| module.is_removed(entry.function)) {
            findings.report(table.span, "the vtable names a function that is not in the module");
        }
    }
    for witness in module.differentiability_witnesses.keys() {
        derivatives::check_witness(types, module, witness, &mut findings);
    }
    findings
}

fn check_global(types: &Types, global: &Global, findings: &mut Findings) {
    let Some(body) = &global.initializer else { return };
    let Some(last) = body.all_insts().last().filter(|&last| body.op(last) != Op::Object) else { return };
    let Some(found) = body.results(last).next().map(|value| body.ty(value)) else {
        findings.report(body.span(last), "the last instruction of a static initializer must give a value");
        return;
    };
    if compare(types, global.ty.ty, found.ty, SignatureId::EMPTY) == Agreement::Different {
        let [expected, found] = [global.ty, found].map(|ty| types.display_sil(ty, SignatureId::EMPTY));
        findings
            .report(body.span(last), format!("the initializer must have type '{expected}', but has type '{found}'"));
    }
}
