//! Declarations and their contexts.

use super::node::{Entity, EntityKind, Node, NodeId, NominalKind, Role};
use super::reader::Reader;

const ACCESSORS: &[(&str, &str)] = &[
    ("m", "materializeForSet"),
    ("s", "setter"),
    ("g", "getter"),
    ("G", "getter"),
    ("w", "willset"),
    ("W", "didset"),
    ("r", "read"),
    ("y", "read2"),
    ("M", "modify"),
    ("x", "modify2"),
    ("i", "init"),
    ("aO", "owningMutableAddressor"),
    ("ao", "nativeOwningMutableAddressor"),
    ("ap", "nativePinningMutableAddressor"),
    ("au", "unsafeMutableAddressor"),
    ("lO", "owningAddressor"),
    ("lo", "nativeOwningAddressor"),
    ("lp", "nativePinningAddressor"),
    ("lu", "unsafeAddressor"),
    ("p", ""),
];

const INITIALIZERS: &[(&str, &str)] = &[
    ("i", "variable initialization expression"),
    ("P", "property wrapper backing initializer"),
    ("W", "property wrapper init from projected value"),
];

/// The aspect of each kind of destructor, for a class and for any other type.
const DESTRUCTORS: &[(&str, (&str, &str))] = &[
    ("D", ("__deallocating_deinit", "deinit")),
    ("Z", ("__isolated_deallocating_deinit", "deinit")),
    ("d", ("deinit", "deinit")),
    ("E", ("__ivar_destroyer", "__ivar_destroyer")),
    ("e", ("__ivar_initializer", "__ivar_initializer")),
];

const ATTACHED_MACROS: &[(&str, &str)] = &[
    ("a", "accessor"),
    ("b", "body"),
    ("c", "conformance"),
    ("e", "extension"),
    ("m", "member"),
    ("p", "peer"),
    ("q", "preamble"),
    ("r", "memberAttribute"),
];

impl Reader<'_> {
    pub(super) fn pop_module(&mut self) -> Option<NodeId> {
        let node = self.pop_if(|node| matches!(node, Node::Identifier(_) | Node::Module(_)))?;
        match &self.tree[node] {
            Node::Identifier(name) => Some(self.add(Node::Module(name.clone()))),
            _ => Some(node),
        }
    }

    pub(super) fn pop_context(&mut self) -> Option<NodeId> {
        self.pop_module().or_else(|| self.pop_if(Node::is_context))
    }

    fn pop_nominal(&mut self, kind: NominalKind) -> Option<NodeId> {
        let (name, context) = (self.pop_if(Node::is_name)?, self.pop_context()?);
        Some(self.add(Node::Nominal { kind, context, name }))
    }

    pub(super) fn nominal(&mut self, kind: NominalKind) -> Option<NodeId> {
        self.pop_nominal(kind).map(|nominal| self.substitutable(nominal))
    }

    /// Where only a protocol can come, its `P` is left out.
    pub(super) fn pop_protocol(&mut self) -> Option<NodeId> {
        self.pop_if(Node::is_protocol).or_else(|| self.pop_nominal(NominalKind::Protocol))
    }

    pub(super) fn pop_protocols(&mut self) -> Option<Vec<NodeId>> {
        self.pop_list(Self::pop_protocol)
    }

    pub(super) fn extension(&mut self) -> Option<NodeId> {
        let signature = self.pop_if(Node::is_signature);
        let (module, base) = (self.pop_module()?, self.pop_type()?);
        Some(self.add(Node::Extension { module, base, signature }))
    }

    /// Pops one label for each parameter of a function type, or the `y` that says that there are none.
    fn pop_labels(&mut self, ty: NodeId) -> Option<Vec<NodeId>> {
        if self.pop_empty_list() {
            return Some(Vec::new());
        }
        let body = if let Node::Generic { body, .. } = self.tree[ty] { body } else { ty };
        let count = match &self.tree[body] {
            Node::Function(function) => match &self.tree[function.parameters] {
                Node::Tuple(elements) => elements.len(),
                _ => 1,
            },
            _ => 0,
        };
        let is_label = |node: &Node| matches!(node, Node::Identifier(_) | Node::FirstElement);
        let mut labels: Vec<NodeId> = (0..count).map(|_| self.pop_if(is_label)).collect::<Option<_>>()?;
        labels.reverse();
        Some(labels)
    }

    /// Pops the labels, name and context that come before a declaration's type.
    fn pop_named(&mut self, kind: EntityKind, ty: NodeId) -> Option<Entity> {
        let (labels, name) = (self.pop_labels(ty)?, self.pop_if(Node::is_name)?);
        Some(Entity { name: Some(name), labels, ty: Some(ty), ..Entity::new(kind, self.pop_context()?, "") })
    }

    /// Pops an initializer or a subscript. Neither shows its private discriminator.
    fn pop_unnamed(&mut self, kind: EntityKind) -> Option<Entity> {
        let name = self.pop_if(|node| matches!(node, Node::PrivateName { .. }));
        let ty = self.pop_type()?;
        let labels = self.pop_labels(ty)?;
        Some(Entity { name, labels, ty: Some(ty), ..Entity::new(kind, self.pop_context()?, "") })
    }

    pub(super) fn function(&mut self) -> Option<NodeId> {
        let signature = self.pop_if(Node::is_signature);
        let body = self.function_type("")?;
        let ty = signature.map_or(body, |signature| self.add(Node::Generic { signature, body }));
        self.pop_named(EntityKind::Function, ty).map(|entity| self.add(Node::Entity(entity)))
    }

    pub(super) fn variable(&mut self) -> Option<NodeId> {
        let ty = self.pop_type()?;
        let variable = self.pop_named(EntityKind::Storage, ty)?;
        self.accessor(variable)
    }

    pub(super) fn subscript(&mut self) -> Option<NodeId> {
        let subscript = self.pop_unnamed(EntityKind::Subscript)?;
        let name = Some(self.text("subscript"));
        self.accessor(Entity { name, ..subscript })
    }

    fn accessor(&mut self, storage: Entity) -> Option<NodeId> {
        let aspect = self.choose(ACCESSORS)?;
        let kind = if aspect.is_empty() { storage.kind } else { EntityKind::Storage };
        Some(self.add(Node::Entity(Entity { aspect: aspect.into(), kind, ..storage })))
    }

    pub(super) fn function_entity(&mut self) -> Option<NodeId> {
        if self.eat("M") {
            return self.macro_expansion();
        }
        let entity = if let Some(aspect) = self.choose(INITIALIZERS) {
            Entity::new(EntityKind::Initializer, self.pop_context()?, aspect)
        } else if let Some(aspects) = self.choose(DESTRUCTORS) {
            let context = self.pop_context()?;
            Entity::new(EntityKind::Function, context, if self.is_class(context) { aspects.0 } else { aspects.1 })
        } else if let Some(noun) = self.choose(&[("U", "closure"), ("u", "implicit closure")]) {
            let (aspect, ty) = (format!("{noun} #{}", self.index()? + 1), self.pop_type());
            Entity { ty, ..Entity::new(EntityKind::Closure, self.pop_context()?, aspect) }
        } else if self.eat("A") {
            let aspect = format!("default argument {}", self.index()?);
            Entity::new(EntityKind::Initializer, self.pop_context()?, aspect)
        } else {
            let allocates = self.choose(&[("C", true), ("c", false)])?;
            let initializer = self.pop_unnamed(EntityKind::Function)?;
            let aspect = if allocates && self.is_class(initializer.context) { "__allocating_init" } else { "init" };
            Entity { aspect: aspect.into(), name: initializer.name.filter(|_| !allocates), ..initializer }
        };
        Some(self.add(Node::Entity(entity)))
    }

    fn macro_expansion(&mut self) -> Option<NodeId> {
        if self.eat("X") {
            let (line, column) = (self.index_text()?, self.index_text()?);
            let parts = [self.pop_if(Node::is_identifier)?, self.pop_if(Node::is_identifier)?, line, column];
            return Some(self.phrase(Role::MacroExpansion, "module {1} file {0} line {2} column {3}", parts));
        }
        let mut name = self.pop_if(Node::is_identifier)?;
        let what = match self.choose(ATTACHED_MACROS) {
            Some(role) => {
                let (role, attribute) = (self.text(role), std::mem::replace(&mut name, self.pop_if(Node::is_name)?));
                self.phrase(Role::Symbol, "{0} macro @{1} expansion", [role, attribute])
            }
            None => {
                self.pop_if(|node| matches!(node, Node::PrivateName { .. }));
                let what = self.choose(&[("f", "freestanding macro expansion"), ("u", "unique name")])?;
                self.text(what)
            }
        };
        let (number, context) = (self.index()? + 1, self.pop_context()?);
        let parts = [what, self.text(number), name, context];
        Some(self.phrase(Role::MacroExpansion, "{0} #{1} of {2} in {3}", parts))
    }

    fn is_class(&self, context: NodeId) -> bool {
        matches!(self.tree[context], Node::Nominal { kind: NominalKind::Class, .. })
    }
}
