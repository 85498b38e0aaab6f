//! Integer and floating-point literals.

use num_bigint::BigInt;

use super::BodyParser;
use crate::sil::Imm;
use crate::sil::parse::cursor::Parsed;
use crate::types::{BuiltinType, SilType};

/// More than the widest integer type has. Converting a number takes quadratic time.
const MAX_DIGITS: usize = 20_000;

impl BodyParser<'_, '_> {
    /// An integer, sign-extended from the width of its type if it has one.
    pub(super) fn integer(&mut self, ty: Option<SilType>) -> Parsed<Imm> {
        let (start, text) = (self.cursor.at, self.cursor.number_text()?);
        let width = match ty.and_then(|ty| self.types.as_builtin(ty.ty)) {
            Some(BuiltinType::Integer(bits)) => Some(usize::from(bits)),
            Some(BuiltinType::Word) => Some(64),
            _ => None,
        };
        let spare_bits = 64_usize.saturating_sub(width.unwrap_or(64));
        if let Some(small) = text.parse::<i64>().ok().filter(|small| small << spare_bits >> spare_bits == *small) {
            return Ok(Imm::Int(small));
        }
        let (digits, radix) = if text.contains("0x") { (text.replace("0x", ""), 16) } else { (text.to_owned(), 10) };
        let value =
            Some(digits).filter(|it| it.len() <= MAX_DIGITS).and_then(|it| BigInt::parse_bytes(it.as_bytes(), radix));
        let value =
            value.and_then(|value| if let Some(width) = width { sign_extended(value, width) } else { Some(value) });
        let value = value.ok_or_else(|| self.cursor.fault(start, "this integer does not fit in its type"))?;
        Ok(i64::try_from(&value).map_or_else(|_| Imm::BigInt(value.to_string().into()), Imm::Int))
    }

    /// The bits of a float.
    pub(super) fn float(&mut self, ty: Option<SilType>) -> Parsed<Imm> {
        let (start, text) = (self.cursor.at, self.cursor.number_text()?);
        let width = match ty.and_then(|ty| self.types.as_builtin(ty.ty)) {
            Some(BuiltinType::Float(kind)) => kind as u32,
            _ => u128::BITS,
        };
        let bits = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u128::from_str_radix(hex, 16));
        match bits.ok().filter(|bits| u128::BITS - bits.leading_zeros() <= width && !self.cursor.touches(b'.')) {
            Some(bits) if width <= 64 => Ok(Imm::Float(bits as u64)),
            Some(bits) => Ok(Imm::WideFloat(format!("{bits:X}").into())),
            None => {
                Err(self.cursor.fault(start, format!("expected the {width} bits of a float, such as '0x3F800000'")))
            }
        }
    }
}

/// `None` unless the value fits in the width, signed or unsigned.
fn sign_extended(value: BigInt, width: usize) -> Option<BigInt> {
    let half = BigInt::from(1) << (width - 1);
    let whole = &half * 2;
    (-&half <= value && value < whole).then(|| if value >= half { value - whole } else { value })
}
