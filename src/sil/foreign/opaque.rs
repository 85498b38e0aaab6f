//! Finds the types behind `some P`. A dump names one by `@_opaqueReturnTypeOf`, and shows what it is only in the body
//! of the function that returns it.

use rustc_hash::FxHashMap;

use crate::base::Symbol;
use crate::sil::{Module, Op};
use crate::types::{Contents, SignatureId, TypeId, TypeKind, Types};

/// By the opaque type's name: the signature of its function, and the underlying type under that signature.
pub(super) type Underlying = FxHashMap<Symbol, (SignatureId, TypeId)>;

pub(super) fn underlying_types(types: &Types, module: &Module) -> Underlying {
    let mut found = Underlying::default();
    for (_, function) in module.functions().filter(|(_, function)| types.has(function.ty, Contents::UNDECLARED)) {
        let (Some(body), Some(declared)) = (function.body(), types.as_sil_function(types.body_type(function.ty)))
        else {
            continue;
        };
        let results = declared.indirect_results().map(|result| result.ty).zip(body.args(body.entry()).iter().copied());
        let returned = body.all_insts().filter(|&inst| body.op(inst) == Op::Return);
        let pairs = results.chain(returned.map(|inst| (declared.return_type(types), body.operand(inst, 0))));
        let mut pending: Vec<_> = pairs.map(|(declared, value)| (declared, body.ty(value).ty)).collect();
        while let Some((declared, actual)) = pending.pop() {
            match *types.kind(declared) {
                _ if types.same(declared, actual) => {}
                TypeKind::External { parent: None, name, args } => {
                    let is_own =
                        types.map_subs(args, |arg| types.canonical(arg)) == types.identity_subs(body.signature);
                    if is_own && name.as_str().starts_with("@_opaqueReturnTypeOf") {
                        found.entry(name).or_insert((body.signature, actual));
                    }
                }
                _ => pending.extend(operands(types, declared).into_iter().zip(operands(types, actual))),
            }
        }
    }
    found
}

fn operands(types: &Types, ty: TypeId) -> Vec<TypeId> {
    let mut operands = Vec::new();
    types.kind(ty).for_each_operand(types, |operand, _| operands.push(operand));
    operands
}
