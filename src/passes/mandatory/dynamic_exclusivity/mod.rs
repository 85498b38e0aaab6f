//! Traps when a global, a class's property or a boxed variable is accessed while something else modifies it.
//!
//! ```sil
//! apply %bump(%global)    // becomes: apply %begin(0, %global); apply %bump(%global); apply %end(0, %global)
//! %1 = load %global       // in `bump`, follows: cond_fail (apply %is_being_modified(0, %global))
//! ```
//!
//! Invariant: only accesses that the whole program's calls can bring to overlap are touched, so most programs get no
//! code at all.

mod accesses;
mod conflicts;

use accesses::{Access, Storage};

use crate::base::OrderedSet;
use crate::passes::specialize::{Program, entry_points};
use crate::sil::{Body, Builder, FuncId, Module, Op, Position, ValueId};
use crate::types::{SilType, SubsId, TypeId, Types};

/// The library's record of the modifications in progress. Each function takes a storage's number and its address.
struct Record {
    begin: FuncId,
    end: FuncId,
    is_being_modified: FuncId,
}

/// For a whole program that is specialized. Returns whether it added calls, whose functions are yet to be linked.
pub(crate) fn enforce_exclusivity(Program { module, types, library, .. }: Program<'_>) -> bool {
    // C may call an exported function on any thread, and there is only one record.
    if entry_points(module, types).iter().any(|&function| module[function].name != "main") {
        return false;
    }
    let conflicts = conflicts::find(module, types);
    if conflicts.is_empty() {
        return false;
    }
    let functions = ["access.begin", "access.end", "access.is_being_modified"]
        .map(|it| library.function_with_semantics(module, it));
    let [Some(begin), Some(end), Some(is_being_modified)] = functions else { return false };
    let (record, mut numbers) = (Record { begin, end, is_being_modified }, OrderedSet::default());
    for conflict in conflicts {
        let number = numbers.insert_full(conflict.access.storage).0;
        module.edit_body(conflict.access.function, |module, body| {
            let arguments = identify(types, body, conflict.access, number);
            if conflict.is_checked {
                record.check(module, types, body, conflict.access, &arguments);
            }
            if conflict.is_recorded {
                record.keep(module, types, body, conflict.access, &arguments);
            }
        });
    }
    true
}

/// The number tells apart empty properties, which share their addresses with others.
fn identify(types: &Types, body: &mut Body, access: Access, number: usize) -> [ValueId; 2] {
    let mut builder = Builder::before(types, body, access.operand.inst);
    let pointer = builder.convert(Op::AddressToPointer, access.root, SilType::object(TypeId::RAW_POINTER));
    [builder.integer(TypeId::INT64, number as i64), pointer]
}

impl Record {
    fn check(&self, module: &Module, types: &Types, body: &mut Body, access: Access, arguments: &[ValueId]) {
        let mut builder = Builder::before(types, body, access.operand.inst);
        let conflicts = builder.call(module, self.is_being_modified, SubsId::EMPTY, arguments);
        let message = format!(
            "Simultaneous accesses to {}, but modification requires exclusive access. Fatal access conflict detected.",
            describe(module, types, access.storage)
        );
        builder.cond_fail(conflicts, message.into());
    }

    fn keep(&self, module: &Module, types: &Types, body: &mut Body, access: Access, arguments: &[ValueId]) {
        let (inst, span) = (access.operand.inst, body.span(access.operand.inst));
        Builder::before(types, body, inst).call(module, self.begin, SubsId::EMPTY, arguments);
        let after = |inst| body.next_inst(inst).map(Position::Before);
        let ends: Vec<_> = match (body.op(inst), body.results(inst).next_back()) {
            (Op::BeginApply, Some(token)) => body.users(token).filter_map(after).collect(),
            (Op::Apply, _) => after(inst).into_iter().collect(),
            _ => body.successors(body.block_of(inst)).map(|block| body.start_of(block)).collect(),
        };
        for end in ends {
            Builder::at(types, body, end, span).call(module, self.end, SubsId::EMPTY, arguments);
        }
    }
}

fn describe(module: &Module, types: &Types, storage: Storage) -> String {
    let named = |symbol: &str| format!("'{}'", crate::mangle::demangle::display_name(symbol));
    match storage {
        Storage::Global(global) => named(module[global].name.as_str()),
        Storage::LazyGlobal(addressor) => named(module[addressor].name.as_str()).replace(".unsafeMutableAddressor", ""),
        Storage::Property(property) => format!("'{}'", types.decl(property).name),
        Storage::Box(_) => "a captured variable".to_owned(),
    }
}
