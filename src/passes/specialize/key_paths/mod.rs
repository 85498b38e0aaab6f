//! Expands swiftc's `keypath` instruction into what the library's key paths are: a getter and a setter.
//!
//! Both are closures over the indices of the path's subscripts, with one value or tuple for each subscript.

mod accessors;
mod steps;

use steps::Step;

use super::Run;
use super::dispatch::coerce;
use crate::sil::{Body, Builder, InstId, Op, ValueId};
use crate::types::{ParamConvention, ResultConvention, SilFunctionType, SilParam, SilResult, SubsId, TypeId};

impl Run<'_> {
    pub(super) fn expand_key_paths(&mut self, body: &mut Body) {
        for inst in body.all_insts().filter(|&inst| body.op(inst) == Op::Keypath).collect::<Vec<_>>() {
            if self.expand_key_path(body, inst).is_none() {
                self.fail::<()>(body.span(inst), || "adc cannot compile this key path from SIL".to_owned());
            }
        }
    }

    fn expand_key_path(&mut self, body: &mut Body, inst: InstId) -> Option<()> {
        let (types, steps) = (self.types, self.steps(body, inst)?);
        let (class, args) = types.as_nominal(body.ty(body.result(inst)).ty)?;
        let (&[root, value], class) = (args, types.decl(class).name) else { return None };
        let maker = self.library.function_with_semantics(self.module, &format!("keypath.{class}"))?;
        let operands = body.operands(inst).to_vec();
        let mut builder = Builder::before(types, body, inst);
        let mut arguments = vec![builder.string(self.spelling(&steps).into())];
        let [getter, setter] = accessor_types([root, value].map(|ty| types.lower_opaque(ty)));
        for ty in std::iter::once(getter).chain((class != "KeyPath").then_some(setter)) {
            arguments.push(self.accessor_closure(&mut builder, ty, &steps)?);
        }
        let key_path = builder.call(self.module, maker, types.subs(args), &arguments);
        for &index in steps.iter().flat_map(Step::indices) {
            self.add_index(&mut builder, key_path, args, index)?;
        }
        arguments[1..].iter().chain(&operands).for_each(|&used| builder.destroy_value(used));
        body.replace(inst, key_path);
        Some(())
    }

    fn accessor_closure(
        &mut self,
        builder: &mut Builder<'_>,
        mut ty: SilFunctionType,
        steps: &[Step],
    ) -> Option<ValueId> {
        let subscripts = steps.iter().map(Step::indices).filter(|indices| !indices.is_empty());
        let captures: Vec<_> = subscripts.map(|indices| in_memory(builder, indices)).collect();
        ty.params.extend(captures.iter().map(|&it| SilParam::new(builder.type_of(it), ParamConvention::InGuaranteed)));
        let accessor = self.accessor(ty, steps)?;
        let accessor = builder.function_ref(self.module, accessor);
        if captures.is_empty() {
            return Some(builder.thin_to_thick_function(accessor));
        }
        let closure = builder.partial_apply(accessor, SubsId::EMPTY, &captures);
        captures.into_iter().rev().for_each(|slot| builder.dealloc_stack(slot));
        Some(closure)
    }

    /// Makes an index part of the key path's identity. `args` are the key path's root and value types.
    fn add_index(&mut self, builder: &mut Builder<'_>, path: ValueId, args: &[TypeId], index: ValueId) -> Option<()> {
        let add = self.library.function_with_semantics(self.module, "keypath.add_index")?;
        let (slot, subs) = (in_memory(builder, &[index]), self.types.subs(&[args[0], args[1], builder.type_of(index)]));
        let borrowed = builder.begin_borrow(path);
        let base = self.types.callee_type(self.module[add].ty, subs)?.params.first()?.sil_type();
        let base = coerce(builder, borrowed, base);
        builder.call(self.module, add, subs, &[base, slot]);
        builder.end_borrow(borrowed);
        builder.destroy_addr(slot);
        builder.dealloc_stack(slot);
        Some(())
    }
}

/// Those of the getter and the setter, for lowered root and value types.
fn accessor_types([root, value]: [TypeId; 2]) -> [SilFunctionType; 2] {
    let borrowed = |ty| SilParam::new(ty, ParamConvention::InGuaranteed);
    [
        SilFunctionType::thin(vec![borrowed(root)], vec![SilResult::new(value, ResultConvention::Indirect)]),
        SilFunctionType::thin(vec![SilParam::new(root, ParamConvention::Inout), borrowed(value)], Vec::new()),
    ]
}

/// A new stack slot with a copy of one value, or with a tuple of several.
fn in_memory(builder: &mut Builder<'_>, values: &[ValueId]) -> ValueId {
    let copies: Vec<_> = values.iter().map(|&value| builder.copy_value(value)).collect();
    let whole = builder.tuple_or_single(&copies);
    let slot = builder.alloc_stack(builder.type_of(whole));
    builder.store_init(whole, slot);
    slot
}
