//! The stack machine that reads a mangled name. Every method gives `None` for a malformed one.

use super::node::{Node, NodeId, NominalKind, Role, Tree};

pub(super) struct Reader<'a> {
    pub(super) rest: &'a str,
    pub(super) tree: Tree,
    pub(super) stack: Vec<NodeId>,
    pub(super) substitutions: Vec<NodeId>,
    /// The words of earlier identifiers, which later ones refer to by letter.
    pub(super) words: Vec<&'a str>,
}

/// Reads a name without its prefix.
pub(super) fn read(mangled: &str) -> Option<(Tree, NodeId)> {
    let (tree, stack, substitutions, words) = Default::default();
    let mut reader = Reader { rest: mangled, tree, stack, substitutions, words };
    while !reader.rest.is_empty() && !reader.rest.starts_with('.') {
        let node = reader.operator()?;
        reader.stack.push(node);
    }
    let mut items: Vec<NodeId> = std::iter::from_fn(|| reader.pop_if(Node::is_modifier)).collect();
    let is_marker = |&node: &NodeId| matches!(reader.tree[node], Node::EmptyList | Node::FirstElement | Node::Variadic);
    if reader.stack.is_empty() || reader.stack.iter().any(is_marker) {
        return None;
    }
    items.append(&mut reader.stack);
    if !reader.rest.is_empty() {
        let suffix = reader.text(reader.rest);
        items.push(reader.phrase(Role::Symbol, " with unmangled suffix \"{0}\"|", [suffix]));
    }
    let root = reader.list(items, "");
    Some((reader.tree, root))
}

impl Reader<'_> {
    fn operator(&mut self) -> Option<NodeId> {
        if self.peek()?.is_ascii_digit() {
            return self.identifier();
        }
        match self.next()? {
            b'A' => self.substitution(),
            b'B' => self.builtin_type(),
            b'C' => self.nominal(NominalKind::Class),
            b'D' => self.pop_type(),
            b'E' => self.extension(),
            b'F' => self.function(),
            b'G' => self.bound_generic(),
            b'H' => self.runtime_record(),
            b'I' => self.lowered_function_type(),
            b'K' => Some(self.phrase(Role::FunctionEffect, " throws", [])),
            b'L' => self.local_name(),
            b'M' => self.metadata(),
            b'N' => self.wrap_type(Role::Symbol, "type metadata for {0}"),
            b'O' => self.nominal(NominalKind::Enum),
            b'P' => self.nominal(NominalKind::Protocol),
            b'Q' => self.dependent_type(),
            b'R' => self.requirement(),
            b'S' => self.standard_substitution(),
            b'T' => self.thunk(),
            b'V' => self.nominal(NominalKind::Struct),
            b'W' => self.witness(),
            b'X' => self.special_type(),
            b'Y' => self.type_annotation(),
            b'Z' => self.pop_if(Node::is_entity).map(|entity| self.add(Node::Static(entity))),
            b'a' => self.nominal(NominalKind::Alias),
            b'c' => self.function_type(""),
            b'd' => Some(self.add(Node::Variadic)),
            b'f' => self.function_entity(),
            b'g' => self.retroactive_conformance(),
            b'h' => self.wrap_type(Role::CompoundType, "__shared {0}"),
            b'i' => self.subscript(),
            b'l' => self.signature(vec![1]),
            b'm' => self.metatype(""),
            b'n' => self.wrap_type(Role::CompoundType, "__owned {0}"),
            b'o' => self.operator_name(),
            b'p' => self.pop_protocols().map(|members| self.add(Node::Composition(members))),
            b'q' => self.generic_parameter(),
            b'r' => self.counted_signature(),
            b's' => Some(self.swift_module()),
            b't' => self.tuple(),
            b'u' => self.generic_type(),
            b'v' => self.variable(),
            b'w' => self.value_witness(),
            b'x' => Some(self.add(Node::Parameter { depth: 0, index: 0 })),
            b'y' => Some(self.add(Node::EmptyList)),
            b'z' => self.wrap_type(Role::CompoundType, "inout {0}"),
            b'_' => Some(self.add(Node::FirstElement)),
            b'$' => self.integer_type(),
            _ => None,
        }
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest.bytes().next()
    }

    pub(super) fn next(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.rest = self.rest.get(1..)?;
        Some(byte)
    }

    pub(super) fn eat(&mut self, code: &str) -> bool {
        self.rest.strip_prefix(code).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn expect(&mut self, code: &str) -> Option<()> {
        self.eat(code).then_some(())
    }

    /// Consumes the first code in the table that comes next.
    pub(super) fn choose<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(code, _)| self.eat(code)).map(|&(_, value)| value)
    }

    pub(super) fn take_while(&mut self, accepts: impl Fn(char) -> bool) -> &str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|next| !accepts(next)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// A number that is too large is left unread, so that it is not taken for a missing one.
    pub(super) fn natural(&mut self) -> Option<usize> {
        let rest = self.rest.trim_start_matches(|next: char| next.is_ascii_digit());
        let number: u32 = self.rest[..self.rest.len() - rest.len()].parse().ok()?;
        self.rest = rest;
        Some(number as usize)
    }

    /// `_` is 0, and `N_` is N + 1.
    pub(super) fn index(&mut self) -> Option<usize> {
        let index = self.natural().map_or(0, |number| number + 1);
        self.expect("_").map(|()| index)
    }

    pub(super) fn index_text(&mut self) -> Option<NodeId> {
        self.index().map(|index| self.text(index))
    }

    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.tree.push(node)
    }

    /// Makes the node one that a later `A` can refer to.
    pub(super) fn substitutable(&mut self, node: NodeId) -> NodeId {
        self.substitutions.push(node);
        node
    }

    pub(super) fn text(&mut self, text: impl ToString) -> NodeId {
        self.add(Node::Text(text.to_string()))
    }

    pub(super) fn list(&mut self, items: impl IntoIterator<Item = NodeId>, separator: &'static str) -> NodeId {
        self.add(Node::List { items: items.into_iter().collect(), separator })
    }

    pub(super) fn phrase(&mut self, role: Role, template: &'static str, parts: impl Into<Vec<NodeId>>) -> NodeId {
        self.add(Node::Phrase { role, template, parts: parts.into() })
    }

    /// The phrase around a part that may be missing, or else nothing.
    pub(super) fn optional(&mut self, template: &'static str, part: Option<NodeId>) -> NodeId {
        let phrase = part.map(|part| self.phrase(Role::Symbol, template, [part]));
        self.list(phrase, "")
    }

    pub(super) fn wrap_type(&mut self, role: Role, template: &'static str) -> Option<NodeId> {
        self.pop_type().map(|ty| self.phrase(role, template, [ty]))
    }

    pub(super) fn pop_if(&mut self, accepts: impl Fn(&Node) -> bool) -> Option<NodeId> {
        self.stack.pop_if(|&mut top| accepts(&self.tree[top]))
    }

    pub(super) fn pop_role(&mut self, role: Role) -> Option<NodeId> {
        self.pop_if(|node| node.has_role(role))
    }

    pub(super) fn pop_type(&mut self) -> Option<NodeId> {
        self.pop_if(Node::is_type)
    }

    pub(super) fn pop_empty_list(&mut self) -> bool {
        self.pop_if(|node| matches!(node, Node::EmptyList)).is_some()
    }

    pub(super) fn pop_first_marker(&mut self) -> bool {
        self.pop_if(|node| matches!(node, Node::FirstElement)).is_some()
    }

    /// Pops all the nodes of one sort, and gives them in the order they were pushed.
    pub(super) fn pop_all(&mut self, accepts: impl Fn(&Node) -> bool) -> Vec<NodeId> {
        let kept = self.stack.iter().rposition(|&node| !accepts(&self.tree[node])).map_or(0, |last| last + 1);
        self.stack.split_off(kept)
    }

    /// Pops `y`, or `first _ second third ...`.
    pub(super) fn pop_list<T>(&mut self, mut pop_item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        let mut is_done = self.pop_empty_list();
        while !is_done {
            is_done = self.pop_first_marker();
            items.push(pop_item(self)?);
        }
        items.reverse();
        Some(items)
    }
}
