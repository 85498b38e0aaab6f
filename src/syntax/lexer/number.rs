//! The extent of integer and floating-point literals. Their values are for sema to work out.

use nom::Parser;
use nom::bytes::complete::{tag, take_while, take_while1};
use nom::character::complete::one_of;
use nom::combinator::opt;

use super::{Kind, Lexed, span_of};

/// The kind and length of the literal that `bytes` starts with.
pub(super) fn literal(bytes: &[u8], is_tuple_index: bool) -> (Kind, usize) {
    if is_tuple_index {
        return (Kind::Integer, span_of(bytes, |byte| byte.is_ascii_digit()));
    }
    let (lexed, complaint) = match bytes {
        [b'0', b'x', rest @ ..] => (hexadecimal(rest), "invalid hexadecimal digit (0-9, A-F) in number literal"),
        [b'0', b'o', rest @ ..] => (integer(8, rest), "invalid octal digit (0-7) in integer literal"),
        [b'0', b'b', rest @ ..] => (integer(2, rest), "invalid binary digit (0 or 1) in integer literal"),
        _ => (decimal(bytes), "invalid digit in number literal"),
    };
    let length = lexed.as_ref().map_or(0, |(rest, _)| bytes.len() - rest.len());
    let stray = span_of(&bytes[length..], |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match lexed {
        Ok((_, kind)) if stray == 0 => (kind, length),
        _ => (Kind::Invalid(complaint), length + stray),
    }
}

fn digits(radix: u32) -> impl Fn(&[u8]) -> Lexed<()> {
    let is_digit = move |byte: u8| char::from(byte).is_digit(radix);
    move |input| (take_while1(is_digit), take_while(|byte| is_digit(byte) || byte == b'_')).map(drop).parse(input)
}

fn exponent(markers: &'static str) -> impl Fn(&[u8]) -> Lexed<()> {
    move |input| (one_of(markers), opt(one_of("+-")), digits(10)).map(drop).parse(input)
}

fn integer(radix: u32, input: &[u8]) -> Lexed<'_, Kind> {
    digits(radix).map(|()| Kind::Integer).parse(input)
}

fn decimal(input: &[u8]) -> Lexed<'_, Kind> {
    let (rest, ((), fraction, exponent)) =
        (digits(10), opt((tag("."), digits(10))), opt(exponent("eE"))).parse(input)?;
    Ok((rest, if fraction.is_some() || exponent.is_some() { Kind::Float } else { Kind::Integer }))
}

/// A fraction counts only with an exponent, as `0xff.description` is a member of an integer.
fn hexadecimal(input: &[u8]) -> Lexed<'_, Kind> {
    let (rest, ((), tail)) = (digits(16), opt((opt((tag("."), digits(16))), exponent("pP")))).parse(input)?;
    Ok((rest, if tail.is_some() { Kind::Float } else { Kind::Integer }))
}
