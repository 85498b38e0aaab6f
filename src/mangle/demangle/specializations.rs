//! The suffixes that the optimizer gives to specialized functions.

use super::node::{Node, NodeId, Role};
use super::reader::Reader;

const GENERIC_KINDS: &[(&str, &str)] = &[
    ("g", "generic specialization"),
    ("B", "generic specialization"),
    ("G", "generic not re-abstracted specialization"),
    ("s", "generic pre-specialization"),
    ("i", "inlined generic function"),
];

const PARTIAL_KINDS: &[(&str, &str)] =
    &[("p", "generic partial specialization"), ("P", "generic not-reabstracted partial specialization")];

/// Changes that combine, in the order they are mangled. The first is in lower case, and the others in upper case.
const COMBINED_CHANGES: [(u8, &str); 5] = [
    (b'e', "Existential To Protocol Constrained Generic"),
    (b'd', "Dead"),
    (b'g', "Owned To Guaranteed"),
    (b'o', "Guaranteed To Owned"),
    (b'x', "Exploded"),
];

/// What a signature specialization did to one parameter. All but the first two have a payload on the stack.
enum Change {
    None,
    Described(String),
    Closure,
    Symbol(&'static str),
    String(&'static str),
    KeyPath,
}

impl Reader<'_> {
    pub(super) fn specialization(&mut self) -> Option<NodeId> {
        // Dropped arguments are not shown.
        while self.eat("t") {
            self.natural();
        }
        let (description, arguments) = if let Some(description) = self.choose(GENERIC_KINDS) {
            (description, [self.specialization_flags()?, self.pop_list(Self::pop_type)?].concat())
        } else if let Some(description) = self.choose(PARTIAL_KINDS) {
            let flags = self.specialization_flags()?;
            (description, [flags, vec![self.wrap_type(Role::Symbol, "Signature = {0}")?]].concat())
        } else {
            self.expect("f")?;
            ("function signature specialization", self.signature_changes()?)
        };
        Some(self.add(Node::Specialization { description, arguments }))
    }

    /// Reads the flags and the number of the pass, and gives what is shown of them.
    fn specialization_flags(&mut self) -> Option<Vec<NodeId>> {
        self.eat("m");
        let serialized = self.eat("q").then(|| self.text("serialized"));
        self.eat("a");
        self.next().filter(u8::is_ascii_digit).map(|_| Vec::from_iter(serialized))
    }

    fn signature_changes(&mut self) -> Option<Vec<NodeId>> {
        let flags = self.specialization_flags()?;
        let mut changes = Vec::new();
        while !self.eat("_") {
            changes.push((format!("Arg[{}] = ", changes.len()), self.change()?));
        }
        changes.push(("Return = ".into(), self.change()?));
        let mut arguments = Vec::new();
        for (label, change) in changes.into_iter().rev().filter(|(_, change)| !matches!(change, Change::None)) {
            let parts = [self.text(label), self.pop_payload(change)?];
            arguments.push(self.list(parts, ""));
        }
        Some(flags.into_iter().chain(arguments.into_iter().rev()).collect())
    }

    fn change(&mut self) -> Option<Change> {
        Some(match self.next()? {
            b'n' => Change::None,
            b'c' => Change::Closure,
            b'i' => Change::Described("Value Promoted from Box".into()),
            b's' => Change::Described("Stack Promoted from Box".into()),
            b'r' => Change::Described("InOut Converted to Out".into()),
            b'p' => self.constant()?,
            code => {
                let first = COMBINED_CHANGES.iter().position(|&(letter, _)| letter == code)?;
                let mut names = vec![COMBINED_CHANGES[first].1];
                for &(letter, name) in &COMBINED_CHANGES[first + 1..] {
                    if self.peek() == Some(letter.to_ascii_uppercase()) {
                        self.next();
                        names.push(name);
                    }
                }
                Change::Described(names.join(" and "))
            }
        })
    }

    fn constant(&mut self) -> Option<Change> {
        Some(match self.next()? {
            b'f' => Change::Symbol("[Constant Propagated Function : {0}]"),
            b'g' => Change::Symbol("[Constant Propagated Global : {0}]"),
            b'k' => Change::KeyPath,
            b's' => Change::String(self.choose(&[("b", "u8"), ("w", "u16"), ("c", "objc")])?),
            code @ (b'i' | b'd') => {
                let kind = if code == b'i' { "Integer" } else { "Float" };
                let digits = self.take_while(|next| next.is_ascii_digit());
                Change::Described(format!("[Constant Propagated {kind} : {digits}]"))
            }
            _ => return None,
        })
    }

    fn pop_payload(&mut self, change: Change) -> Option<NodeId> {
        if let Change::Described(description) = change {
            return Some(self.text(description));
        }
        let types = self.pop_all(Node::is_type);
        let name = self.pop_if(Node::is_identifier)?;
        let symbol = self.add(Node::Embedded(name));
        let (template, parts) = match change {
            Change::Closure => {
                ("[Closure Propagated : {0}, Argument Types : [{1}]", vec![symbol, self.list(types, "")])
            }
            Change::KeyPath => ("[Constant Propagated KeyPath : {0}<{1}>]", vec![name, self.list(types, ",")]),
            Change::Symbol(template) => (template, vec![symbol]),
            Change::String(encoding) => {
                let Node::Identifier(text) = self.tree[name].clone() else { return None };
                let parts = vec![self.text(encoding), self.text(text.strip_prefix('_').unwrap_or(&text))];
                ("[Constant Propagated String : {0}'{1}']", parts)
            }
            Change::None | Change::Described(_) => return None,
        };
        Some(self.phrase(Role::Symbol, template, parts))
    }
}
