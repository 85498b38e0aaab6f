//! Calls of differentials and pullbacks within a linear half. They take whole `TangentVector`s, and not leaves.

use super::linear::Linear;
use crate::autodiff::custom::{Custom, Split};
use crate::autodiff::edges::sides::{Side, position_of, sides};
use crate::autodiff::emit::{Emitter, Operand};
use crate::autodiff::flow::{Call, Place, Root};
use crate::sil::ValueId;
use crate::types::{SilFunctionType, SubsId};

impl Linear<'_, '_> {
    /// The map is the linear part of a split derivative, or else the residual itself.
    pub(super) fn call_map(
        &mut self,
        emitter: &mut Emitter<'_, '_>,
        call: &Call,
        custom: &Custom,
        split: Option<&Split>,
        residual: ValueId,
    ) {
        let types = emitter.b.types;
        let Some(original) = self.cells.variant.body.callee_type(types, call.inst) else { return };
        let residual = self.cells.primals.owned(emitter, residual);
        let (callee, subs) = split
            .and_then(|split| split.linear)
            .map_or((residual, SubsId::EMPTY), |function| emitter.reference(function));
        let Some(map) = types.callee_type(emitter.b.type_of(callee), subs) else { return };
        let [inputs, outputs] = sides(original, &custom.config, self.kind());
        let (mut operands, mut updated) = (Vec::new(), Vec::new());
        for (&side, param) in inputs.iter().zip(&map.params) {
            let (place, is_inout) = (place_of(emitter, call, original, side), param.convention.is_inout());
            let moves = is_inout && !matches!(place.root, Root::Heap(_));
            let leaves =
                if moves { self.cells.move_out(emitter, &place) } else { self.pull(emitter, &place, |_| true) };
            let tangent = emitter.export(place.ty, param.ty, leaves);
            let slot = is_inout.then(|| emitter.spill(tangent));
            operands.push(slot.map_or(Operand::Owned(tangent), Operand::Borrowed));
            updated.extend(slot.map(|slot| (place, slot, moves)));
        }
        if let Some(split) = split {
            let args = self.cells.variant.body.call_args(call.inst);
            operands.extend(
                split.captures(emitter, residual, |emitter, index| self.cells.primals.owned(emitter, args[index])),
            );
        }
        let results = emitter.invoke(callee, subs, &operands);
        emitter.b.destroy_value(callee);
        for (place, slot, moves) in updated {
            let tangent = emitter.take(slot);
            let leaves = emitter.import(place.ty, tangent);
            if moves {
                self.cells.move_in(emitter, &place, leaves)
            } else {
                self.push(emitter, &place, leaves, |_| true)
            }
        }
        for (side, tangent) in outputs.into_iter().zip(results) {
            let place = place_of(emitter, call, original, side);
            let leaves = emitter.import(place.ty, tangent);
            self.push(emitter, &place, leaves, |_| true);
        }
    }
}

fn place_of(emitter: &Emitter<'_, '_>, call: &Call, function: &SilFunctionType, side: Side) -> Place {
    let ((argument, offset), ty) =
        (position_of(&emitter.context.shapes, function, side, emitter.signature()), side.ty(function));
    let whole = argument.map_or(&call.result, |index| &call.args[index]);
    Place { offset: whole.offset + offset, len: emitter.leaves(ty).len(), ty, ..whole.clone() }
}
