//! What a module holds besides the bodies of functions.

use rustc_hash::FxHashSet;

use super::agreement::{Agreement, compare, is_own};
use super::generics::unbound_parameter;
use super::{Findings, derivatives};
use crate::sil::print::member_text;
use crate::sil::{FuncId, Global, Module, Op, VTable, VTableEntry, WitnessEntry, WitnessTable};
use crate::types::{DeclId, DeclKind, Representation, SignatureId, Types};

pub(super) fn check(types: &Types, module: &Module) -> Findings {
    let mut findings = Findings::default();
    let functions = module.functions().map(|(_, function)| (function.name, function.ty, function.span));
    let globals = module.globals().map(|(_, global)| (global.name, global.ty.ty, global.span));
    for (name, ty, span) in functions.chain(globals) {
        if let Some(param) = unbound_parameter(types, ty, SignatureId::EMPTY) {
            let param = types.display(param, SignatureId::EMPTY);
            findings.report(span, format!("type parameter '{param}' in the type of '@{name}' is unbound"));
        }
    }
    module.globals().for_each(|(_, global)| check_global(types, global, &mut findings));
    let mut conformances = FxHashSet::default();
    for table in &module.witness_tables {
        let is_repeat = table.entries.is_some() && !conformances.insert((types.canonical(table.ty), table.protocol));
        if let Some(complaint) = witness_table_complaint(types, module, table, is_repeat) {
            findings.report(table.span, complaint);
        }
    }
    let mut classes = FxHashSet::default();
    for table in &module.vtables {
        if let Some(complaint) = vtable_complaint(types, module, table, !classes.insert(table.class)) {
            findings.report(table.span, complaint);
        }
    }
    for witness in module.differentiability_witnesses.keys() {
        derivatives::check_witness(types, module, witness, &mut findings);
    }
    findings
}

fn witness_table_complaint(types: &Types, module: &Module, table: &WitnessTable, is_repeat: bool) -> Option<String> {
    let witness =
        |entry: &WitnessEntry| if let WitnessEntry::Method { function, .. } = *entry { function } else { None };
    let mut witnesses = table.entries.iter().flatten().filter_map(witness);
    if witnesses.clone().any(|function| module.is_removed(function)) {
        return Some("the witness table names a function that is not in the module".into());
    }
    let is_own = |decl| is_own(types, module, decl);
    let is_certain = !module.text.may_be_swift5()
        && is_own(table.protocol)
        && types
            .class_chain(table.ty)
            .all(|ty| types.as_nominal(ty).is_some_and(|(decl, args)| is_own(decl) && args.is_empty()));
    let names = || (types.display(table.ty, table.signature), types.decl(table.protocol).name);
    if is_certain && is_repeat {
        let (ty, protocol) = names();
        return Some(format!("'{ty}' has a witness table for '{protocol}' already"));
    }
    if is_certain && !types.conforms(table.ty, table.protocol, table.signature) {
        let (ty, protocol) = names();
        return Some(format!("'{ty}' does not conform to '{protocol}'"));
    }
    let has_other_convention = |&function: &FuncId| {
        let ty = types.as_sil_function(module[function].ty);
        ty.is_some_and(|ty| matches!(ty.representation, Representation::Thin | Representation::Method))
    };
    let stranger = witnesses.find(has_other_convention).filter(|_| is_certain)?;
    Some(format!("the witness '@{}' must have '@convention(witness_method)'", module[stranger].name))
}

fn vtable_complaint(types: &Types, module: &Module, table: &VTable, is_repeat: bool) -> Option<String> {
    let class = types.decl(table.class);
    if table.entries.iter().any(|entry| module.is_removed(entry.function)) {
        return Some("the vtable names a function that is not in the module".into());
    }
    if class.modifiers.is_external || module.text.may_be_swift5() {
        return None;
    }
    if is_repeat && class.signature().is_empty() {
        return Some(format!("class '{}' has a vtable already", class.name));
    }
    let declared = |ty| types.as_nominal(ty).map(|(decl, _)| decl);
    let lineage: Vec<DeclId> = types.class_chain(class.ty()).map(declared).collect::<Option<_>>()?;
    let mut methods = FxHashSet::default();
    table.entries.iter().find_map(|&VTableEntry { method, .. }| {
        let owner = types.ancestors(method.decl).find(|&decl| types.decl(decl).kind == DeclKind::Class)?;
        let complaint = match () {
            () if !lineage.contains(&owner) => "is not a member of the class or of a superclass",
            () if !methods.insert(method) => "has two entries",
            () => return None,
        };
        Some(format!("'#{}' {complaint}", member_text(types, module.text.decl, method)))
    })
}

fn check_global(types: &Types, global: &Global, findings: &mut Findings) {
    if global.ty.is_address {
        findings.report(global.span, "a global must have an object type, without '*'");
        return;
    }
    let Some(body) = &global.initializer else { return };
    if let Some(action) = body.all_insts().find(|&inst| body.op(inst).is_call() || body.op(inst).is_terminator()) {
        findings.report(body.span(action), format!("a static initializer cannot have '{}'", body.op(action).name()));
        return;
    }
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
