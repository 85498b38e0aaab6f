//! Identifiers in other alphabets: RFC 3492, with `_` for the delimiter and `A` to `J` for the digits.

use super::spelling::is_symbol_character;

const BASE: u64 = 36;
const FIRST_CODE: u64 = 128;
const FIRST_BIAS: u64 = 72;
const FIRST_DAMPING: u64 = 700;
/// ASCII that a symbol cannot hold is moved to the surrogates, which are otherwise unused.
const MOVED_ASCII: u64 = 0xD800;

pub(super) fn encode(name: &str) -> String {
    let code_of = |letter: char| {
        u64::from(letter) + if letter.is_ascii() && !is_symbol_character(letter) { MOVED_ASCII } else { 0 }
    };
    let digit = |value: u64| char::from(if value < 26 { b'a' + value as u8 } else { b'A' + value as u8 - 26 });
    let codes: Vec<u64> = name.chars().map(code_of).collect();
    let mut output: String = name.chars().filter(|&letter| is_symbol_character(letter)).collect();
    let mut handled = output.len() as u64;
    if handled > 0 {
        output.push('_');
    }
    let (mut floor, mut delta, mut bias, mut damping) = (FIRST_CODE, 0, FIRST_BIAS, FIRST_DAMPING);
    while let Some(&next) = codes.iter().filter(|&&code| code >= floor).min() {
        delta += (next - floor) * (handled + 1);
        for &code in &codes {
            delta += u64::from(code < next);
            if code != next {
                continue;
            }
            let (mut rest, mut step) = (delta, BASE);
            while let Some(threshold) = Some(threshold_at(step, bias)).filter(|&it| rest >= it) {
                output.push(digit(threshold + (rest - threshold) % (BASE - threshold)));
                (rest, step) = ((rest - threshold) / (BASE - threshold), step + BASE);
            }
            output.push(digit(rest));
            handled += 1;
            bias = adapted_bias(std::mem::take(&mut delta) / std::mem::replace(&mut damping, 2), handled);
        }
        (delta, floor) = (delta + 1, next + 1);
    }
    output
}

pub(super) fn decode(encoded: &str) -> Option<String> {
    let (basic, extended) = encoded.rsplit_once('_').unwrap_or(("", encoded));
    let mut output: Vec<u64> = basic.chars().map(u64::from).collect();
    let mut digits = extended.bytes().peekable();
    let (mut code, mut position, mut bias, mut damping) = (FIRST_CODE, 0_u64, FIRST_BIAS, FIRST_DAMPING);
    while digits.peek().is_some() {
        let (before, mut weight) = (position, 1_u64);
        for step in (BASE..).step_by(BASE as usize) {
            let digit = u64::from(match digits.next()? {
                letter @ b'a'..=b'z' => letter - b'a',
                letter @ b'A'..=b'J' => letter - b'A' + 26,
                _ => return None,
            });
            position = position.checked_add(digit.checked_mul(weight)?)?;
            let threshold = threshold_at(step, bias);
            if digit < threshold {
                break;
            }
            weight = weight.checked_mul(BASE - threshold)?;
        }
        let length = output.len() as u64 + 1;
        bias = adapted_bias((position - before) / std::mem::replace(&mut damping, 2), length);
        code = code.checked_add(position / length)?;
        output.insert((position % length) as usize, code);
        position = position % length + 1;
    }
    let restore = |code: u64| code.checked_sub(MOVED_ASCII).filter(|&ascii| ascii < 0x80).unwrap_or(code);
    output.into_iter().map(|code| char::from_u32(restore(code).try_into().ok()?)).collect()
}

/// A digit below this is the last of its number.
fn threshold_at(step: u64, bias: u64) -> u64 {
    step.saturating_sub(bias).clamp(1, 26)
}

fn adapted_bias(damped: u64, handled: u64) -> u64 {
    let (mut delta, mut bias) = (damped + damped / handled, 0);
    while delta > 455 {
        (delta, bias) = (delta / (BASE - 1), bias + BASE);
    }
    bias + BASE * delta / (delta + 38)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_undoes_encoding() {
        for name in ["vergüenza", "∇loss_θ", "two words", "微分"] {
            assert_eq!(decode(&encode(name)).as_deref(), Some(name));
        }
    }
}
