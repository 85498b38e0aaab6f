//! Replaces the loads of a global that is only ever set to one constant by that constant.
//!
//! Sound for a whole program, or a global that other modules cannot name: nothing may read it before it is set.

use super::Context;
use super::edit::Editor;
use crate::base::OrderedMap;
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Builder, Cloner, Effects, FuncId, Global, GlobalId, InstId, KeepTypes, Linkage, Op, ValueId};

/// A constant is made of at most this many instructions.
const SIZE_LIMIT: usize = 64;

#[derive(Default)]
struct Accesses {
    /// Each with the path of parts that it reads.
    loads: Vec<(FuncId, InstId, Vec<usize>)>,
    stores: Vec<(FuncId, InstId)>,
    is_escaped: bool,
}

pub(super) fn run(context: &mut Context<'_>) {
    let mut accesses = OrderedMap::<GlobalId, Accesses>::default();
    for function in context.module.function_ids() {
        context.edit(function, |editor| {
            for inst in editor.insts_of(Op::GlobalAddr) {
                let Some(global) = editor.body.global_imm(inst) else { continue };
                accesses.entry(global).or_default().add(editor, editor.body.result(inst), &mut Vec::new());
            }
        });
    }
    for (_, global) in context.module.globals() {
        let initializer = global.initializer.iter();
        for named in initializer.flat_map(|body| body.all_insts().filter_map(|inst| body.global_imm(inst))) {
            accesses.entry(named).or_default().is_escaped = true;
        }
    }
    for (global, accesses) in accesses {
        if let Some(constant) = constant_of(context, global, &accesses) {
            propagate(context, &constant, accesses, is_own(&context.module[global]));
        }
    }
    drop_idle_initializers(context);
}

impl Accesses {
    fn add(&mut self, editor: &Editor<'_>, address: ValueId, path: &mut Vec<usize>) {
        let body = &*editor.body;
        for user in body.users(address) {
            match body.op(user) {
                Op::Load if editor.holds_trivial(address) => self.loads.push((editor.function, user, path.clone())),
                Op::Store if path.is_empty() => self.stores.push((editor.function, user)),
                _ if let Some(index) = editor.part_index(user) => {
                    path.push(index);
                    self.add(editor, body.result(user), path);
                    path.pop();
                }
                _ => self.is_escaped = true,
            }
        }
    }
}

fn is_own(global: &Global) -> bool {
    matches!(global.linkage, Linkage::Hidden | Linkage::Private | Linkage::Shared)
}

/// A body of one block, whose last instruction gives the global's value.
fn constant_of(context: &Context<'_>, global: GlobalId, accesses: &Accesses) -> Option<Body> {
    let module = &*context.module;
    let global = &module[global];
    let (body, value) = match (&global.initializer, &accesses.stores[..]) {
        _ if accesses.is_escaped || !(is_own(global) || global.is_let) => return None,
        (Some(body), []) => (body, body.results(body.last_inst(body.entry())?).next()?),
        (None, &[(function, store)]) => module[function].body().map(|body| (body, body.operand(store, 0)))?,
        _ => return None,
    };
    let (mut insts, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        let inst = body.defining_inst(value).filter(|_| insts.len() < SIZE_LIMIT)?;
        matches!(body.op(inst), Op::IntegerLiteral | Op::FloatLiteral | Op::Struct | Op::Tuple | Op::Enum)
            .then_some(())?;
        pending.extend(body.operands(inst));
        insts.push(inst);
    }
    let (mut constant, mut cloner) = (Body::new(body.signature, false), Cloner::new(body, KeepTypes));
    let block = constant.add_block();
    let mut builder = Builder::at_end(context.types, &mut constant, block);
    insts.into_iter().rev().for_each(|inst| _ = cloner.clone_inst(&mut builder, inst));
    Some(constant)
}

fn propagate(context: &mut Context<'_>, constant: &Body, accesses: Accesses, is_own: bool) {
    for (function, load, path) in accesses.loads {
        context.edit(function, |editor| {
            let (mut cloner, mut builder) = (Cloner::new(constant, KeepTypes), editor.before(load));
            let last = constant.all_insts().filter_map(|inst| cloner.clone_inst(&mut builder, inst)).last()?;
            let part = path.iter().fold(builder.body.result(last), |whole, &index| builder.element(whole, index));
            editor.replace(load, part);
            Some(())
        });
    }
    for (function, store) in accesses.stores.into_iter().filter(|_| is_own) {
        context
            .edit(function, |editor| editor.holds_trivial(editor.body.operand(store, 0)).then(|| editor.erase(store)));
    }
}

/// Removes each `builtin "once"` whose function has nothing left to do.
fn drop_idle_initializers(context: &mut Context<'_>) {
    for function in context.module.function_ids() {
        context.edit(function, |editor| {
            for inst in editor.insts_of(Op::Builtin) {
                let body = &*editor.body;
                let is_idle = |body: &Body| {
                    body.all_insts().all(|it| body.op(it) == Op::AllocGlobal || body.effects(it) == Effects::PURE)
                };
                let initializer = body.operands(inst).get(1).and_then(|&it| body.referenced_function(it));
                if body.builtin(inst) == Some(Builtin::Once)
                    && !body.results(inst).any(|it| body.is_used(it))
                    && initializer.and_then(|it| editor.module[it].body()).is_some_and(is_idle)
                {
                    editor.erase(inst);
                }
            }
        });
    }
}
