//! Which functions are needed, and dead function elimination.

use rustc_hash::FxHashMap;

use crate::base::OrderedSet;
use crate::sil::{Body, FuncId, Function, Imm, Linkage, Module, Op, WitnessEntry};
use crate::types::{Representation, TypeId, Types};

/// The semantics of the function that ends the life of an instance of the class that it takes. It stands in for a
/// vtable, which a specialized class does not have. Its type must not be changed.
pub(super) const DEALLOCATOR: &str = "deallocator";

/// The deallocator of each class, by canonical type.
pub(crate) fn deallocators(module: &Module, types: &Types) -> FxHashMap<TypeId, FuncId> {
    let marked = module.functions().filter(|(_, function)| function.has_semantics(DEALLOCATOR));
    marked.filter_map(|(id, it)| Some((types.canonical(types.as_sil_function(it.ty)?.params.last()?.ty), id))).collect()
}

/// Whether C code may call the function by its name, as `@_cdecl` asks.
pub(crate) fn is_exported(function: &Function, types: &Types) -> bool {
    function.is_definition()
        && !matches!(function.linkage, Linkage::Private | Linkage::Shared)
        && function.name != "main"
        && !function.name.as_str().starts_with('$')
        && types.as_sil_function(function.ty).is_some_and(|ty| ty.representation == Representation::C)
}

/// `main` and the exported functions.
pub(crate) fn entry_points(module: &Module, types: &Types) -> Vec<FuncId> {
    let is_entry =
        |function: &Function| (function.name == "main" && function.is_definition()) || is_exported(function, types);
    module.functions().filter(|(_, function)| is_entry(function)).map(|(id, _)| id).collect()
}

/// The roots, the functions that they refer to, and the deallocators of what they allocate.
pub(crate) fn reachable_functions(module: &Module, types: &Types, roots: &[FuncId]) -> OrderedSet<FuncId> {
    let deallocators = deallocators(module, types);
    let (mut reached, mut next) = (roots.iter().copied().collect::<OrderedSet<_>>(), 0);
    while let Some(&function) = reached.get_index(next) {
        if let Some(body) = module[function].body() {
            let allocations = body.all_insts().filter(|&inst| body.op(inst) == Op::AllocRef);
            let classes = allocations.map(|inst| types.canonical(body.ty(body.result(inst)).ty));
            reached.extend(referenced_functions(body).chain(classes.filter_map(|it| deallocators.get(&it).copied())));
        }
        next += 1;
    }
    reached
}

fn referenced_functions(body: &Body) -> impl Iterator<Item = FuncId> {
    let imms = body.all_insts().flat_map(|inst| body.imms(inst));
    imms.filter_map(|imm| if let Imm::Function(function) = *imm { Some(function) } else { None })
}

/// Removes the functions that no table names, and that neither this module nor another can call.
pub(crate) fn eliminate_dead_functions(module: &mut Module, types: &Types) {
    let is_visible = |function: &Function| {
        let is_own = matches!(
            function.linkage,
            Linkage::Public | Linkage::PublicNonAbi | Linkage::Package | Linkage::PackageNonAbi | Linkage::Hidden
        );
        function.is_definition() && is_own
    };
    let mut roots: Vec<_> = module.functions().filter(|(_, function)| is_visible(function)).map(|(id, _)| id).collect();
    roots.extend(module.vtables.iter().flat_map(|table| &table.entries).map(|entry| entry.function));
    let witnesses = module.witness_tables.iter().flat_map(|table| table.entries.iter().flatten());
    roots.extend(
        witnesses.filter_map(|entry| if let WitnessEntry::Method { function, .. } = *entry { function } else { None }),
    );
    roots.extend(
        module.differentiability_witnesses.values().flat_map(|it| [Some(it.original), it.jvp, it.vjp]).flatten(),
    );
    roots.extend(module.text.referenced_functions());
    keep_only(module, types, roots);
}

/// For a whole program that is specialized and differentiated, and so has no more use for its tables.
pub(crate) fn keep_only_reachable(module: &mut Module, types: &Types) {
    module.vtables.clear();
    module.witness_tables.clear();
    module.text.other_tables.clear();
    module.differentiability_witnesses.clear();
    keep_only(module, types, entry_points(module, types));
}

/// Also keeps what the initializers of globals name.
fn keep_only(module: &mut Module, types: &Types, mut roots: Vec<FuncId>) {
    roots.extend(module.globals().filter_map(|(_, global)| global.initializer.as_ref()).flat_map(referenced_functions));
    let reached = reachable_functions(module, types, &roots);
    for function in module.function_ids().into_iter().filter(|function| !reached.contains(function)) {
        module.remove_function(function);
    }
}
