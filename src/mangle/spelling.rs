//! What the mangler and the demangler must agree on: standard types, operators' letters, and the words of a name.

use NominalKind::{Class, Enum, Protocol, Struct};

/// How many words of a name can be referred back to.
pub(super) const MAX_WORDS: usize = 26;
/// The largest repeat count of an abbreviation.
pub(super) const MAX_REPEATS: usize = 2048;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NominalKind {
    Struct,
    Enum,
    Class,
    Protocol,
    Alias,
}

/// What follows `S` for each of Swift's own types and protocols. Those of concurrency start with `c`.
pub(super) const STANDARD_TYPES: &[(&str, (NominalKind, &str))] = &[
    ("A", (Struct, "AutoreleasingUnsafeMutablePointer")),
    ("a", (Struct, "Array")),
    ("B", (Protocol, "BinaryFloatingPoint")),
    ("b", (Struct, "Bool")),
    ("D", (Struct, "Dictionary")),
    ("d", (Struct, "Double")),
    ("E", (Protocol, "Encodable")),
    ("e", (Protocol, "Decodable")),
    ("F", (Protocol, "FloatingPoint")),
    ("f", (Struct, "Float")),
    ("G", (Protocol, "RandomNumberGenerator")),
    ("H", (Protocol, "Hashable")),
    ("h", (Struct, "Set")),
    ("I", (Struct, "DefaultIndices")),
    ("i", (Struct, "Int")),
    ("J", (Struct, "Character")),
    ("j", (Protocol, "Numeric")),
    ("K", (Protocol, "BidirectionalCollection")),
    ("k", (Protocol, "RandomAccessCollection")),
    ("L", (Protocol, "Comparable")),
    ("l", (Protocol, "Collection")),
    ("M", (Protocol, "MutableCollection")),
    ("m", (Protocol, "RangeReplaceableCollection")),
    ("N", (Struct, "ClosedRange")),
    ("n", (Struct, "Range")),
    ("O", (Struct, "ObjectIdentifier")),
    ("P", (Struct, "UnsafePointer")),
    ("p", (Struct, "UnsafeMutablePointer")),
    ("Q", (Protocol, "Equatable")),
    ("q", (Enum, "Optional")),
    ("R", (Struct, "UnsafeBufferPointer")),
    ("r", (Struct, "UnsafeMutableBufferPointer")),
    ("S", (Struct, "String")),
    ("s", (Struct, "Substring")),
    ("T", (Protocol, "Sequence")),
    ("t", (Protocol, "IteratorProtocol")),
    ("U", (Protocol, "UnsignedInteger")),
    ("u", (Struct, "UInt")),
    ("V", (Struct, "UnsafeRawPointer")),
    ("v", (Struct, "UnsafeMutableRawPointer")),
    ("W", (Struct, "UnsafeRawBufferPointer")),
    ("w", (Struct, "UnsafeMutableRawBufferPointer")),
    ("X", (Protocol, "RangeExpression")),
    ("x", (Protocol, "Strideable")),
    ("Y", (Protocol, "RawRepresentable")),
    ("y", (Protocol, "StringProtocol")),
    ("Z", (Protocol, "SignedInteger")),
    ("z", (Protocol, "BinaryInteger")),
    ("cA", (Protocol, "Actor")),
    ("cC", (Struct, "CheckedContinuation")),
    ("cc", (Struct, "UnsafeContinuation")),
    ("cE", (Struct, "CancellationError")),
    ("ce", (Struct, "UnownedSerialExecutor")),
    ("cF", (Protocol, "Executor")),
    ("cf", (Protocol, "SerialExecutor")),
    ("cG", (Struct, "TaskGroup")),
    ("cg", (Struct, "ThrowingTaskGroup")),
    ("ch", (Protocol, "TaskExecutor")),
    ("cI", (Protocol, "AsyncIteratorProtocol")),
    ("ci", (Protocol, "AsyncSequence")),
    ("cJ", (Struct, "UnownedJob")),
    ("cM", (Class, "MainActor")),
    ("cP", (Struct, "TaskPriority")),
    ("cS", (Struct, "AsyncStream")),
    ("cs", (Struct, "AsyncThrowingStream")),
    ("cT", (Struct, "Task")),
    ("ct", (Struct, "UnsafeCurrentTask")),
];

/// The letter after `S` for a type or protocol of the module `Swift`.
pub(super) fn standard_letter(name: &str) -> Option<char> {
    STANDARD_TYPES.iter().find(|(_, (_, standard))| *standard == name)?.0.parse().ok()
}

const OPERATOR_SIGNS: &str = "&@/=><*!|+?%-~^.";
const OPERATOR_LETTERS: &str = "acdeglmnopqrstxz";

/// An operator's spelling in letters. Signs beyond ASCII stay as they are.
pub(super) fn operator_letters(signs: &str) -> String {
    signs.chars().map(|sign| translate(sign, OPERATOR_SIGNS, OPERATOR_LETTERS).unwrap_or(sign)).collect()
}

/// The inverse of `operator_letters`.
pub(super) fn operator_signs(letters: &str) -> Option<String> {
    let sign_of = |letter: char| {
        if letter.is_ascii() { translate(letter, OPERATOR_LETTERS, OPERATOR_SIGNS) } else { Some(letter) }
    };
    letters.chars().map(sign_of).collect()
}

fn translate(character: char, from: &str, to: &str) -> Option<char> {
    from.find(character).map(|at| char::from(to.as_bytes()[at]))
}

/// Whether a symbol can hold the character as it is.
pub(super) fn is_symbol_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
}

/// The words of a name, with their offsets. One ends at `_`, or where a capital follows a non-capital.
pub(super) fn words(name: &str) -> impl Iterator<Item = (usize, &str)> {
    let bytes = name.as_bytes();
    let ends_word =
        |at: usize| bytes[at] == b'_' || (bytes[at].is_ascii_uppercase() && !bytes[at - 1].is_ascii_uppercase());
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = (from..bytes.len()).find(|&at| bytes[at] != b'_' && !bytes[at].is_ascii_digit())?;
        from = (start + 1..bytes.len()).find(|&at| ends_word(at)).unwrap_or(bytes.len());
        Some((start, &name[start..from]))
    })
}
