//! Identities of integer arithmetic. A constant operand ends up on the right.

use crate::passes::edit::Editor;
use crate::sil::builtin::Builtin;
use crate::sil::{InstId, Op, Position, ValueId};
use crate::types::TypeId;

impl Builtin {
    /// The integer comparison that holds when this one does not.
    pub(in crate::passes) fn negated(self) -> Option<Self> {
        use Builtin::{CmpEq, CmpNe, CmpSge, CmpSgt, CmpSle, CmpSlt, CmpUge, CmpUgt, CmpUle, CmpUlt};
        partner(self, &[(CmpEq, CmpNe), (CmpSlt, CmpSge), (CmpSle, CmpSgt), (CmpUlt, CmpUge), (CmpUle, CmpUgt)])
    }

    /// The integer operation that gives the same with its two operands swapped.
    pub(in crate::passes) fn swapped(self) -> Option<Self> {
        use Builtin::{CmpEq, CmpNe, CmpSge, CmpSgt, CmpSle, CmpSlt, CmpUge, CmpUgt, CmpUle, CmpUlt};
        match self {
            Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | CmpEq | CmpNe => Some(self),
            _ => partner(self, &[(CmpSlt, CmpSgt), (CmpSle, CmpSge), (CmpUlt, CmpUgt), (CmpUle, CmpUge)]),
        }
    }

    /// The same arithmetic without its check for overflow.
    pub(in crate::passes) fn wrapping(self) -> Option<Self> {
        match self {
            Self::SAddOverflow | Self::UAddOverflow => Some(Self::Add),
            Self::SSubOverflow | Self::USubOverflow => Some(Self::Sub),
            Self::SMulOverflow | Self::UMulOverflow => Some(Self::Mul),
            _ => None,
        }
    }
}

fn partner(builtin: Builtin, pairs: &[(Builtin, Builtin)]) -> Option<Builtin> {
    pairs.iter().find_map(|&(a, b)| (builtin == a).then_some(b).or((builtin == b).then_some(a)))
}

impl Editor<'_> {
    /// Replaces checked arithmetic by the wrapping kind, and its overflow flag by false.
    pub(in crate::passes) fn drop_overflow_check(&mut self, inst: InstId) -> Option<()> {
        let wrapping = self.body.builtin(inst)?.wrapping()?;
        let (operands, ty) = (self.body.operands(inst).get(..2)?.to_vec(), self.body.ty(self.body.result(inst)).ty);
        let mut builder = self.before(inst);
        let parts = [builder.arithmetic(wrapping, &operands), builder.integer(TypeId::INT1, 0)];
        let pair = builder.aggregate(ty, &parts);
        for user in self.users(self.body.result(inst)) {
            if let Some(index) = self.part_index(user) {
                self.body.replace(user, parts[index]);
            }
        }
        self.replace(inst, pair);
        Some(())
    }

    /// The `sadd_with_overflow` or its kin whose `index`th result a value is.
    pub(in crate::passes) fn checked_arithmetic(&self, value: ValueId, index: usize) -> Option<(Builtin, InstId)> {
        let extract = self.body.defined_by(value, Op::TupleExtract).filter(|&it| self.part_index(it) == Some(index))?;
        let inst = self.body.defining_inst(self.body.operand(extract, 0))?;
        Some((self.body.builtin(inst).filter(|it| it.wrapping().is_some())?, inst))
    }

    /// The value that `value` is a constant away from, and that constant. The sum may be checked or may wrap.
    pub(in crate::passes) fn increment(&self, value: ValueId) -> Option<(ValueId, i64)> {
        let checked = |(builtin, inst)| (builtin, self.body.operand(inst, 0), self.body.operand(inst, 1));
        let (builtin, left, right) = self.checked_arithmetic(value, 0).map(checked).or_else(|| self.binary(value))?;
        match builtin {
            Builtin::Add | Builtin::SAddOverflow => Some((left, self.body.int_constant(right)?)),
            Builtin::SSubOverflow => Some((left, self.body.int_constant(right)?.checked_neg()?)),
            _ => None,
        }
    }

    /// The operation and the two operands that give a value.
    pub(in crate::passes) fn binary(&self, value: ValueId) -> Option<(Builtin, ValueId, ValueId)> {
        let inst = self.body.defining_inst(value)?;
        let &[left, right] = self.body.operands(inst) else { return None };
        Some((self.body.builtin(inst)?, left, right))
    }
}

pub(super) fn simplify(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin) -> Option<()> {
    let operands = editor.body.operands(inst);
    if let (Builtin::Select, &[condition, if_true, if_false]) = (builtin, operands) {
        let chosen = if editor.body.int_constant(condition)? == 0 { if_false } else { if_true };
        editor.replace(inst, chosen);
        return Some(());
    }
    editor.integer_width(editor.body.ty(*operands.first()?).ty)?;
    let value = match *operands {
        [left, right, _] if builtin.wrapping().is_some() => return checked(editor, inst, builtin, left, right),
        [operand] => cancel_resizing(editor, inst, builtin, operand),
        [left, right] if left == right => with_itself(editor, inst, builtin, left),
        [left, right] => match (editor.body.int_constant(left), editor.body.int_constant(right)) {
            (_, Some(constant)) => with_constant(editor, inst, builtin, left, constant),
            (Some(_), None) => {
                let swapped = builtin.swapped()?;
                let mut builder = editor.before(inst);
                let compares = swapped.negated().is_some();
                Some(if compares {
                    builder.compare(swapped, right, left)
                } else {
                    builder.arithmetic(swapped, &[right, left])
                })
            }
            (None, None) => cancel_addition(editor, builtin, left, right),
        },
        _ => None,
    }?;
    editor.replace(inst, value);
    Some(())
}

/// Drops a check that nobody looks at, or that a neutral operand cannot fail.
fn checked(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin, left: ValueId, right: ValueId) -> Option<()> {
    let is_neutral = |value, on_left: bool| match (builtin.wrapping(), editor.body.int_constant(value)) {
        (Some(Builtin::Mul), Some(0 | 1)) | (Some(Builtin::Add), Some(0)) => true,
        (Some(Builtin::Sub), Some(0)) => !on_left,
        _ => false,
    };
    let is_unread = editor.body.users(editor.body.result(inst)).all(|user| editor.part_index(user) == Some(0));
    (is_unread || is_neutral(left, true) || is_neutral(right, false)).then(|| editor.drop_overflow_check(inst))?
}

/// Narrowing what was just widened, or converting between two types of one width and back.
fn cancel_resizing(editor: &Editor<'_>, inst: InstId, builtin: Builtin, operand: ValueId) -> Option<ValueId> {
    use Builtin::{SExt, SExtOrBitCast, Trunc, TruncOrBitCast, ZExt, ZExtOrBitCast};
    let resizes = |it| matches!(it, Trunc | TruncOrBitCast | SExt | SExtOrBitCast | ZExt | ZExtOrBitCast);
    let (body, inner) = (&*editor.body, editor.body.defining_inst(operand)?);
    let original =
        *body.operands(inner).first().filter(|_| resizes(builtin) && body.builtin(inner).is_some_and(resizes))?;
    let keeps_bits = editor.integer_width(body.ty(original).ty)? <= editor.integer_width(body.ty(operand).ty)?;
    (keeps_bits && body.ty(original) == body.ty(body.result(inst))).then_some(original)
}

fn with_itself(editor: &mut Editor<'_>, inst: InstId, builtin: Builtin, value: ValueId) -> Option<ValueId> {
    use Builtin as B;
    let constant = match builtin {
        B::And | B::Or => return Some(value),
        B::Sub | B::Xor | B::CmpNe | B::CmpSlt | B::CmpSgt | B::CmpUlt | B::CmpUgt => 0,
        B::CmpEq | B::CmpSle | B::CmpSge | B::CmpUle | B::CmpUge => -1,
        _ => return None,
    };
    let ty = editor.body.ty(editor.body.result(inst)).ty;
    Some(editor.before(inst).integer(ty, constant))
}

/// `(a + b) - b` and `(a - b) + b`.
fn cancel_addition(editor: &Editor<'_>, builtin: Builtin, left: ValueId, right: ValueId) -> Option<ValueId> {
    match (editor.binary(left)?, builtin) {
        ((Builtin::Add, a, b), Builtin::Sub) => (b == right).then_some(a).or((a == right).then_some(b)),
        ((Builtin::Sub, a, b), Builtin::Add) => (b == right).then_some(a),
        _ => None,
    }
}

fn with_constant(
    editor: &mut Editor<'_>,
    inst: InstId,
    builtin: Builtin,
    value: ValueId,
    constant: i64,
) -> Option<ValueId> {
    use Builtin as B;
    let (ty, inner) = (editor.body.ty(value).ty, editor.binary(value));
    let inner_constant = inner.and_then(|(_, _, right)| editor.body.int_constant(right));
    let mut builder = editor.before(inst);
    Some(match (builtin, constant) {
        (B::Add | B::Sub | B::Or | B::Xor | B::Shl | B::AShr | B::LShr, 0) | (B::And, -1) => value,
        (B::Mul | B::SDiv | B::UDiv, 1) => value,
        (B::CmpEq, -1) | (B::CmpNe, 0) if ty == TypeId::INT1 => value,
        (B::CmpEq, 0) | (B::CmpNe, -1) if ty == TypeId::INT1 => builder.not(value),
        (B::Mul | B::And, 0) | (B::Or, -1) => builder.integer(ty, constant),
        (B::CmpUlt, 0) => builder.integer(TypeId::INT1, 0),
        (B::CmpUge, 0) => builder.integer(TypeId::INT1, -1),
        (B::Sub, _) => builder.add_constant(value, constant.wrapping_neg()),
        (B::Add, _) if let Some((B::Add, base, _)) = inner => {
            builder.add_constant(base, inner_constant?.wrapping_add(constant))
        }
        (B::Xor, _) if let Some((B::Xor, base, _)) = inner.filter(|_| inner_constant == Some(constant)) => base,
        (B::Xor, -1) if ty == TypeId::INT1 => {
            let (comparison, left, right) = inner?;
            builder.compare(comparison.negated()?, left, right)
        }
        _ => return None,
    })
}

/// Drops a check that cannot fail, and checks the two sides of an `or` apart, so that each can be ruled out.
pub(super) fn simplify_check(editor: &mut Editor<'_>, check: InstId) -> Option<()> {
    let condition = editor.body.operand(check, 0);
    if editor.body.int_constant(condition) != Some(0) {
        let (Builtin::Or, left, right) = editor.binary(condition)? else { return None };
        for side in [left, right] {
            editor.duplicate(check, Position::Before(check), |_| side);
        }
    }
    editor.erase(check);
    Some(())
}
