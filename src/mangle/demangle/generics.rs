//! Generic signatures, dependent types, generic arguments and conformances.

use super::node::{Entity, EntityKind, Node, NodeId, Role};
use super::reader::Reader;
use crate::base::limits::NESTING_DEPTH;

/// How the constrained type of a requirement is spelled.
#[derive(Clone, Copy)]
enum Subject {
    Parameter,
    Member,
    MemberPath,
    Popped,
}

#[derive(Clone, Copy)]
enum Constraint {
    Protocol,
    Type(&'static str),
    Layout,
    Inverse,
    Pack,
}

const SUPERCLASS: Constraint = Constraint::Type("{0}: {1}");
const SAME_TYPE: Constraint = Constraint::Type("{0} == {1}");

const REQUIREMENTS: &[(&str, (Constraint, Subject))] = &[
    ("p", (Constraint::Protocol, Subject::Member)),
    ("P", (Constraint::Protocol, Subject::MemberPath)),
    ("Q", (Constraint::Protocol, Subject::Popped)),
    ("b", (SUPERCLASS, Subject::Parameter)),
    ("c", (SUPERCLASS, Subject::Member)),
    ("C", (SUPERCLASS, Subject::MemberPath)),
    ("B", (SUPERCLASS, Subject::Popped)),
    ("s", (SAME_TYPE, Subject::Parameter)),
    ("t", (SAME_TYPE, Subject::Member)),
    ("T", (SAME_TYPE, Subject::MemberPath)),
    ("S", (SAME_TYPE, Subject::Popped)),
    ("l", (Constraint::Layout, Subject::Parameter)),
    ("m", (Constraint::Layout, Subject::Member)),
    ("M", (Constraint::Layout, Subject::MemberPath)),
    ("L", (Constraint::Layout, Subject::Popped)),
    ("h", (Constraint::Type("{0}.shape == {1}.shape"), Subject::Parameter)),
    ("i", (Constraint::Inverse, Subject::Parameter)),
    ("I", (Constraint::Inverse, Subject::Popped)),
    ("v", (Constraint::Pack, Subject::Parameter)),
    ("", (Constraint::Protocol, Subject::Parameter)),
];

/// Each layout's name, and how many numbers follow it.
const LAYOUTS: &[(&str, (&str, usize))] = &[
    ("U", ("_UnknownLayout", 0)),
    ("R", ("_RefCountedObject", 0)),
    ("N", ("_NativeRefCountedObject", 0)),
    ("C", ("AnyObject", 0)),
    ("D", ("_NativeClass", 0)),
    ("T", ("_Trivial", 0)),
    ("B", ("_BridgeObject", 0)),
    ("E", ("_Trivial", 2)),
    ("e", ("_Trivial", 1)),
    ("M", ("_TrivialAtMost", 2)),
    ("m", ("_TrivialAtMost", 1)),
    ("S", ("_TrivialStride", 1)),
];

impl Reader<'_> {
    pub(super) fn generic_parameter(&mut self) -> Option<NodeId> {
        let (depth, index) = if self.eat("d") {
            (self.index()? + 1, self.index()?)
        } else if self.eat("z") {
            (0, 0)
        } else if self.eat("s") {
            return Some(self.phrase(Role::SimpleType, "Self", []));
        } else {
            (0, self.index()? + 1)
        };
        Some(self.add(Node::Parameter { depth, index }))
    }

    pub(super) fn counted_signature(&mut self) -> Option<NodeId> {
        let mut counts = Vec::new();
        while !self.eat("l") {
            counts.push(if self.eat("z") { 0 } else { self.index()? + 1 });
        }
        self.signature(counts)
    }

    pub(super) fn signature(&mut self, parameter_counts: Vec<usize>) -> Option<NodeId> {
        let all = self.pop_all(|node| node.has_role(Role::Requirement) || node.has_role(Role::PackMarker));
        let (mut packs, mut requirements) = (Vec::new(), Vec::new());
        for node in all {
            match &self.tree[node] {
                Node::Phrase { role: Role::PackMarker, parts, .. } => packs.push(*parts.first()?),
                _ => requirements.push(node),
            }
        }
        Some(self.add(Node::Signature { parameter_counts, packs, requirements }))
    }

    pub(super) fn generic_type(&mut self) -> Option<NodeId> {
        let (signature, body) = (self.pop_if(Node::is_signature)?, self.pop_type()?);
        Some(self.add(Node::Generic { signature, body }))
    }

    pub(super) fn requirement(&mut self) -> Option<NodeId> {
        let (constraint, subject) = self.choose(REQUIREMENTS)?;
        let inverse = if matches!(constraint, Constraint::Inverse) { self.index()? } else { 0 };
        let subject = match subject {
            Subject::Parameter => self.generic_parameter()?,
            Subject::Popped => self.pop_type()?,
            Subject::Member | Subject::MemberPath => {
                let base = self.generic_parameter()?;
                self.member_type(Some(base), matches!(subject, Subject::MemberPath))?
            }
        };
        let (template, other) = match constraint {
            Constraint::Pack => return Some(self.phrase(Role::PackMarker, "", [subject])),
            Constraint::Protocol => ("{0}: {1}", self.pop_protocol()?),
            Constraint::Type(template) => (template, self.pop_type()?),
            Constraint::Layout => ("{0}: {1}", self.layout()?),
            Constraint::Inverse => ("{0}: ~Swift.{1}", self.text(["Copyable", "Escapable"].get(inverse)?)),
        };
        Some(self.phrase(Role::Requirement, template, [subject, other]))
    }

    fn layout(&mut self) -> Option<NodeId> {
        let (name, count) = self.choose(LAYOUTS)?;
        let numbers: Vec<String> = (0..count).map(|_| Some(self.index()?.to_string())).collect::<Option<_>>()?;
        Some(if numbers.is_empty() { self.text(name) } else { self.text(format!("{name}({})", numbers.join(", "))) })
    }

    /// Pops an associated type's name, which may say which protocol it is from.
    pub(super) fn pop_associated_type(&mut self) -> Option<NodeId> {
        let protocol = self.pop_if(Node::is_protocol);
        let name = self.pop_if(Node::is_identifier)?;
        Some(self.list(protocol.into_iter().chain([name]), "."))
    }

    pub(super) fn pop_associated_path(&mut self) -> Option<NodeId> {
        self.pop_list(Self::pop_associated_type).map(|path| self.list(path, "."))
    }

    /// A member of `base`, or of the type on the stack.
    fn member_type(&mut self, base: Option<NodeId>, is_path: bool) -> Option<NodeId> {
        let member = if is_path { self.pop_associated_path()? } else { self.pop_associated_type()? };
        let base = base.or_else(|| self.pop_type())?;
        let ty = self.phrase(Role::SimpleType, "{0}.{1}", [base, member]);
        Some(self.substitutable(ty))
    }

    pub(super) fn dependent_type(&mut self) -> Option<NodeId> {
        let code = self.next()?;
        match code {
            b'a' => self.member_type(None, false),
            b'x' | b'X' => self.member_type(None, code == b'X'),
            b'y' | b'Y' => self.generic_parameter().and_then(|base| self.member_type(Some(base), code == b'Y')),
            b'z' | b'Z' => {
                let base = self.add(Node::Parameter { depth: 0, index: 0 });
                self.member_type(Some(base), code == b'Z')
            }
            b'O' => {
                let declaration = self.pop_context()?;
                Some(self.phrase(Role::OpaqueDeclaration, "<<opaque return type of {0}>>", [declaration]))
            }
            b'o' => {
                let index = self.index_text()?;
                self.pop_generic_arguments()?;
                let declaration = self.stack.pop()?;
                let ty = self.phrase(Role::CompoundType, "{0}.{1}", [declaration, index]);
                Some(self.substitutable(ty))
            }
            b'r' => Some(self.phrase(Role::CompoundType, "some", [])),
            b'R' => self.index().map(|_| self.phrase(Role::CompoundType, "some", [])),
            b'p' => self.pop_type().and_then(|_count| self.wrap_type(Role::CompoundType, "repeat {0}")),
            b'P' => self.pop_types().map(|elements| self.phrase(Role::SimpleType, "Pack{{0}}", [elements])),
            b'S' => {
                let template = self.choose(&[("d", "@direct Pack{{0}}"), ("i", "@indirect Pack{{0}}")])?;
                self.pop_types().map(|elements| self.phrase(Role::SimpleType, template, [elements]))
            }
            _ => None,
        }
    }

    /// Pops one list of arguments for each level of nesting, innermost first.
    pub(super) fn pop_generic_arguments(&mut self) -> Option<Vec<Vec<NodeId>>> {
        self.pop_all(|node| node.has_role(Role::RetroactiveConformance));
        let mut levels = Vec::new();
        loop {
            levels.push(self.pop_all(Node::is_type));
            if self.pop_empty_list() {
                return Some(levels);
            }
            if !self.pop_first_marker() {
                return None;
            }
        }
    }

    pub(super) fn bound_generic(&mut self) -> Option<NodeId> {
        let levels = self.pop_generic_arguments()?;
        let nominal = self.pop_if(|node| matches!(node, Node::Nominal { .. }))?;
        self.bind(nominal, &levels, 0).map(|bound| self.substitutable(bound))
    }

    /// Gives a declaration the first of the argument lists, and its contexts the others.
    fn bind(&mut self, declaration: NodeId, levels: &[Vec<NodeId>], depth: usize) -> Option<NodeId> {
        let Some((own, outer)) = levels.split_first() else { return Some(declaration) };
        let depth = Some(depth + 1).filter(|&depth| depth < NESTING_DEPTH)?;
        let node = match self.tree[declaration].clone() {
            Node::Nominal { kind, context, name } => {
                let context = self.bind(context, outer, depth)?;
                let base = self.add(Node::Nominal { kind, context, name });
                return Some(if own.is_empty() {
                    base
                } else {
                    self.add(Node::BoundGeneric { base, arguments: own.clone() })
                });
            }
            Node::Extension { module, base, signature } => {
                Node::Extension { module, base: self.bind(base, levels, depth)?, signature }
            }
            Node::Static(entity) => Node::Static(self.bind(entity, levels, depth)?),
            Node::Entity(entity) if entity.kind == EntityKind::Function => {
                let context = self.bind(entity.context, outer, depth)?;
                Node::Entity(Entity { context, generic_arguments: own.clone(), ..entity })
            }
            Node::Entity(entity) => {
                Node::Entity(Entity { context: self.bind(entity.context, levels, depth)?, ..entity })
            }
            _ => return Some(declaration).filter(|_| own.is_empty()),
        };
        Some(self.add(node))
    }

    pub(super) fn pop_conformance(&mut self) -> Option<NodeId> {
        let signature = self.pop_if(Node::is_signature);
        let (module, protocol, body) = (self.pop_module()?, self.pop_protocol()?, self.pop_type()?);
        let ty = signature.map_or(body, |signature| self.add(Node::Generic { signature, body }));
        Some(self.phrase(Role::Symbol, "{0} : {1} in {2}|{0}", [ty, protocol, module]))
    }

    pub(super) fn retroactive_conformance(&mut self) -> Option<NodeId> {
        self.index()?;
        self.pop_role(Role::Conformance).map(|_| self.phrase(Role::RetroactiveConformance, "", []))
    }

    /// The conformances that tell generic arguments apart. They are checked but never shown.
    pub(super) fn hidden_conformance(&mut self, code: u8) -> Option<NodeId> {
        let pop_conformances = |reader: &mut Self| reader.pop_list(|reader| reader.pop_role(Role::Conformance));
        match code {
            b'P' | b'p' => return self.pop_protocol().map(|_| self.phrase(Role::ConformanceReference, "", [])),
            b'X' => _ = pop_conformances(self)?,
            b'C' => {
                pop_conformances(self)?;
                self.pop_role(Role::ConformanceReference)
                    .or_else(|| self.pop_module().and_then(|_| self.pop_protocol()))?;
                self.pop_type()?;
            }
            b'O' => _ = (self.pop_type()?, self.pop_role(Role::Conformance)?),
            b'D' => _ = (self.index()?, self.pop_protocol()?, self.pop_type()?),
            b'I' => _ = (self.index()?, self.pop_protocol()?, self.pop_role(Role::Conformance)?),
            b'A' => _ = (self.index()?, self.pop_protocol()?, self.pop_type()?, self.pop_role(Role::Conformance)?),
            _ => return None,
        }
        Some(self.phrase(Role::Conformance, "", []))
    }
}
