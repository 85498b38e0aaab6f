//! Identifiers, operator names, and the substitutions that abbreviate what came before.

use super::node::{Node, NodeId, NominalKind, Role};
use super::reader::Reader;

const MAX_WORDS: usize = 26;
const MAX_REPEATS: usize = 2048;

/// The operator character that each letter from `a` to `z` stands for.
const OPERATOR_CHARACTERS: &[u8; 26] = b"& @/= >    <*!|+?%-~   ^ .";

const STANDARD_STRUCTS: &str = "A AutoreleasingUnsafeMutablePointer a Array b Bool D Dictionary d Double f Float h Set \
    I DefaultIndices i Int J Character N ClosedRange n Range O ObjectIdentifier P UnsafePointer p UnsafeMutablePointer \
    R UnsafeBufferPointer r UnsafeMutableBufferPointer S String s Substring u UInt V UnsafeRawPointer \
    v UnsafeMutableRawPointer W UnsafeRawBufferPointer w UnsafeMutableRawBufferPointer cC CheckedContinuation \
    cc UnsafeContinuation cE CancellationError ce UnownedSerialExecutor cG TaskGroup cg ThrowingTaskGroup \
    cJ UnownedJob cP TaskPriority cS AsyncStream cs AsyncThrowingStream cT Task ct UnsafeCurrentTask";
const STANDARD_PROTOCOLS: &str = "B BinaryFloatingPoint E Encodable e Decodable F FloatingPoint \
    G RandomNumberGenerator H Hashable j Numeric K BidirectionalCollection k RandomAccessCollection L Comparable \
    l Collection M MutableCollection m RangeReplaceableCollection Q Equatable T Sequence t IteratorProtocol \
    U UnsignedInteger X RangeExpression x Strideable Y RawRepresentable y StringProtocol Z SignedInteger \
    z BinaryInteger cA Actor cF Executor cf SerialExecutor ch TaskExecutor cI AsyncIteratorProtocol ci AsyncSequence";
const STANDARD_TYPES: [(NominalKind, &str); 4] = [
    (NominalKind::Struct, STANDARD_STRUCTS),
    (NominalKind::Enum, "q Optional"),
    (NominalKind::Protocol, STANDARD_PROTOCOLS),
    (NominalKind::Class, "cM MainActor"),
];

impl<'a> Reader<'a> {
    pub(super) fn identifier(&mut self) -> Option<NodeId> {
        let text = if self.eat("00") {
            let length = self.natural()?;
            self.eat("_");
            decode_punycode(self.take(length)?)?
        } else if self.eat("0") {
            self.identifier_with_words()?
        } else {
            self.literal_part()?.to_owned()
        };
        let node = self.add(Node::Identifier(text));
        Some(self.substitutable(node))
    }

    /// Lower-case letters name earlier words, and an upper-case one names the last of them.
    fn identifier_with_words(&mut self) -> Option<String> {
        let mut text = String::new();
        loop {
            let mut is_last = false;
            while let Some(letter) = self.peek().filter(|next| !is_last && next.is_ascii_alphabetic()) {
                self.next();
                is_last = letter.is_ascii_uppercase();
                text += self.words.get(usize::from(letter.to_ascii_lowercase() - b'a'))?;
            }
            if self.eat("0") {
                return Some(text);
            }
            text += self.literal_part()?;
            if is_last {
                return Some(text);
            }
        }
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length).filter(|_| length > 0)?;
        self.rest = rest;
        Some(taken)
    }

    /// Reads a length and that many characters, and remembers the words among them.
    fn literal_part(&mut self) -> Option<&'a str> {
        let length = self.natural()?;
        let part = self.take(length)?;
        let (mut start, mut previous) = (None, '_');
        for (at, next) in part.char_indices().chain([(part.len(), '_')]) {
            let ends_word = next == '_' || (next.is_ascii_uppercase() && !previous.is_ascii_uppercase());
            if let Some(from) = start.take_if(|_| ends_word)
                && at - from >= 2
                && self.words.len() < MAX_WORDS
            {
                self.words.push(&part[from..at]);
            }
            if start.is_none() && next != '_' && !next.is_ascii_digit() {
                start = Some(at);
            }
            previous = next;
        }
        Some(part)
    }

    pub(super) fn operator_name(&mut self) -> Option<NodeId> {
        let identifier = self.pop_if(Node::is_identifier)?;
        let Node::Identifier(encoded) = &self.tree[identifier] else { return None };
        let decode = |letter: char| match letter {
            'a'..='z' => Some(char::from(OPERATOR_CHARACTERS[letter as usize - 'a' as usize])).filter(|&it| it != ' '),
            _ => Some(letter).filter(|letter| !letter.is_ascii()),
        };
        let spelling: String = encoded.chars().map(decode).collect::<Option<_>>()?;
        let template = self.choose(&[("i", "{0} infix"), ("p", "{0} prefix"), ("P", "{0} postfix")])?;
        let spelling = self.text(spelling);
        Some(self.phrase(Role::Name, template, [spelling]))
    }

    pub(super) fn local_name(&mut self) -> Option<NodeId> {
        if let Some(has_name) = self.choose(&[("L", true), ("l", false)]) {
            let discriminator = self.pop_if(Node::is_identifier)?;
            let name = if has_name { Some(self.pop_if(Node::is_name)?) } else { None };
            return Some(self.add(Node::PrivateName { name, discriminator }));
        }
        if let Some(kind) = self.peek().filter(u8::is_ascii_alphabetic) {
            self.next();
            let parts = [self.text(char::from(kind)), self.pop_if(Node::is_name)?];
            return Some(self.phrase(Role::Name, "related decl '{0}' for {1}", parts));
        }
        let number = self.index()? + 1;
        let parts = [self.pop_if(Node::is_name)?, self.text(number)];
        Some(self.phrase(Role::LocalName, "{0} #{1}", parts))
    }

    /// A run of back references, each with an optional repeat count. An upper-case letter ends it.
    pub(super) fn substitution(&mut self) -> Option<NodeId> {
        loop {
            let number = self.natural();
            let letter = self.next()?;
            if letter == b'_' {
                return self.substitutions.get(number.map_or(26, |number| number + 27)).copied();
            }
            let node = *self.substitutions.get(usize::from(letter.to_ascii_lowercase().checked_sub(b'a')?))?;
            self.push_repeats(node, number)?;
            if letter.is_ascii_uppercase() {
                return Some(node);
            }
            self.stack.push(node);
        }
    }

    /// Pushes all but the last of `count` copies.
    fn push_repeats(&mut self, node: NodeId, count: Option<usize>) -> Option<()> {
        let count = Some(count.unwrap_or(1)).filter(|&count| count <= MAX_REPEATS)?;
        self.stack.extend(std::iter::repeat_n(node, count.saturating_sub(1)));
        Some(())
    }

    pub(super) fn standard_substitution(&mut self) -> Option<NodeId> {
        if let Some(module) = self.choose(&[("o", "__C"), ("C", "__C_Synthesized")]) {
            return Some(self.add(Node::Module(module.into())));
        }
        if self.eat("g") {
            let arguments = vec![self.pop_type()?];
            let base = self.swift_type(NominalKind::Enum, "Optional");
            let optional = self.add(Node::BoundGeneric { base, arguments });
            return Some(self.substitutable(optional));
        }
        let count = self.natural();
        let (kind, name) = STANDARD_TYPES.iter().find_map(|&(kind, table)| {
            let mut words = table.split(' ');
            let mut rows = std::iter::from_fn(|| words.next().zip(words.next()));
            rows.find(|(code, _)| self.eat(code)).map(|(_, name)| (kind, name))
        })?;
        let node = self.swift_type(kind, name);
        self.push_repeats(node, count).map(|()| node)
    }

    pub(super) fn swift_module(&mut self) -> NodeId {
        self.add(Node::Module("Swift".into()))
    }

    pub(super) fn swift_type(&mut self, kind: NominalKind, name: &str) -> NodeId {
        let (context, name) = (self.swift_module(), self.add(Node::Identifier(name.into())));
        self.add(Node::Nominal { kind, context, name })
    }
}

/// RFC 3492, with `_` for the delimiter and `A` to `J` for the digits.
fn decode_punycode(encoded: &str) -> Option<String> {
    const BASE: u32 = 36;
    /// ASCII that a symbol cannot hold is moved to the surrogates, which are otherwise unused.
    const MOVED_ASCII: u32 = 0xD800;
    let (basic, extended) = encoded.rsplit_once('_').unwrap_or(("", encoded));
    let mut output: Vec<u32> = basic.chars().map(u32::from).collect();
    let mut digits = extended.bytes().peekable();
    let (mut code, mut position, mut bias, mut damping) = (128_u32, 0_u32, 72_u32, 700);
    while digits.peek().is_some() {
        let (before, mut weight) = (position, 1_u32);
        for step in (BASE..).step_by(BASE as usize) {
            let digit = u32::from(match digits.next()? {
                letter @ b'a'..=b'z' => letter - b'a',
                letter @ b'A'..=b'J' => letter - b'A' + 26,
                _ => return None,
            });
            position = position.checked_add(digit.checked_mul(weight)?)?;
            let threshold = step.saturating_sub(bias).clamp(1, 26);
            if digit < threshold {
                break;
            }
            weight = weight.checked_mul(BASE - threshold)?;
        }
        let length = output.len() as u32 + 1;
        let mut delta = (position - before) / std::mem::replace(&mut damping, 2);
        delta += delta / length;
        bias = 0;
        while delta > 455 {
            (delta, bias) = (delta / (BASE - 1), bias + BASE);
        }
        bias += BASE * delta / (delta + 38);
        code = code.checked_add(position / length)?;
        output.insert((position % length) as usize, code);
        position = position % length + 1;
    }
    let restore = |code: u32| code.checked_sub(MOVED_ASCII).filter(|&ascii| ascii < 0x80).unwrap_or(code);
    output.into_iter().map(|code| char::from_u32(restore(code))).collect()
}
