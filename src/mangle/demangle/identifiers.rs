//! Identifiers, operator names, and the substitutions that abbreviate what came before.

use super::node::{Node, NodeId, NominalKind, Role};
use super::reader::Reader;
use crate::mangle::punycode;
use crate::mangle::spelling::{MAX_REPEATS, MAX_WORDS, STANDARD_TYPES, operator_signs, words};

impl<'a> Reader<'a> {
    pub(super) fn identifier(&mut self) -> Option<NodeId> {
        let text = if self.eat("00") {
            let length = self.natural()?;
            self.eat("_");
            punycode::decode(self.take(length)?)?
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
        let room = MAX_WORDS - self.words.len();
        self.words.extend(words(part).map(|(_, word)| word).filter(|word| word.len() >= 2).take(room));
        Some(part)
    }

    pub(super) fn operator_name(&mut self) -> Option<NodeId> {
        let identifier = self.pop_if(Node::is_identifier)?;
        let Node::Identifier(encoded) = &self.tree[identifier] else { return None };
        let spelling = operator_signs(encoded)?;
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
        let (kind, name) = self.choose(STANDARD_TYPES)?;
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
