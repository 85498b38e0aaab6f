//! Sorts the type parameters under a signature into classes of equal ones, each with its constraints.
//!
//! A recursive protocol implies endlessly many parameters, so a class takes on its protocols' requirements only when
//! a question reaches it or its base. Invariant: equal parameters have equal members.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::{Contents, DeclId, GenericParam, Requirement, TypeId, TypeKind, Types};
use crate::base::Symbol;

/// Past this many nodes nothing more is deduced. Only requirements that contradict each other get there.
const NODE_LIMIT: usize = 1 << 13;

type Node = usize;

/// What a signature says of one type parameter.
#[derive(Clone)]
pub(super) struct Facts {
    /// The type that it is fixed to, not yet reduced, or else the least parameter that equals it.
    pub(super) equal: TypeId,
    /// Inherited ones too.
    pub(super) protocols: Vec<DeclId>,
    pub(super) superclass: Option<TypeId>,
    pub(super) layout: Option<Symbol>,
}

#[derive(Clone, Copy)]
enum Origin {
    Root(TypeId),
    Member(Node, Symbol),
}

#[derive(Default)]
struct Class {
    /// Each with whether its requirements have been taken on.
    protocols: Vec<(DeclId, bool)>,
    members: SmallVec<[(Symbol, Node); 4]>,
    concrete: Option<TypeId>,
    superclass: Option<TypeId>,
    layout: Option<Symbol>,
}

#[derive(Default)]
pub(super) struct Equivalences {
    origins: Vec<Origin>,
    leaders: Vec<Node>,
    /// Meaningful only at a leader.
    classes: Vec<Class>,
    /// The first nodes are the generic parameters, in order.
    root_count: usize,
    /// A type witness was still missing, so these answers must not be kept.
    pub(super) is_provisional: bool,
    /// Two types that are required to be equal and cannot be.
    pub(super) conflict: Option<(TypeId, TypeId)>,
}

impl Equivalences {
    pub(super) fn new(types: &Types, params: &[GenericParam], requirements: &[Requirement]) -> Self {
        let mut this = Self { root_count: params.len(), ..Self::default() };
        for param in params {
            this.push(Origin::Root(types.param(param.depth, param.index)));
        }
        for &requirement in requirements {
            this.add(types, requirement.map_types(|ty| types.canonical(ty)), None);
        }
        // Twice, as a later parameter can constrain an earlier one.
        let written = this.origins.len();
        for node in (0..written).chain(0..written) {
            this.settle(types, node);
        }
        this
    }

    /// `None` unless `ty` is a type parameter of this signature.
    pub(super) fn facts(&mut self, types: &Types, ty: TypeId) -> Option<Facts> {
        let node = self.settled_node(types, ty)?;
        let node = self.leader(node);
        let class = &self.classes[node];
        Some(Facts {
            equal: class.concrete.or_else(|| self.least_spelling(types, node)).unwrap_or(ty),
            protocols: class.protocols.iter().map(|&(protocol, _)| protocol).collect(),
            superclass: class.superclass,
            layout: class.layout,
        })
    }

    fn push(&mut self, origin: Origin) -> Node {
        self.origins.push(origin);
        self.leaders.push(self.classes.len());
        self.classes.push(Class::default());
        self.classes.len() - 1
    }

    fn leader(&self, mut node: Node) -> Node {
        while self.leaders[node] != node {
            node = self.leaders[node];
        }
        node
    }

    fn class(&mut self, node: Node) -> &mut Class {
        let leader = self.leader(node);
        &mut self.classes[leader]
    }

    /// Within a protocol's requirements, the one generic parameter stands for `this`.
    fn node(&mut self, types: &Types, ty: TypeId, this: Option<Node>) -> Option<Node> {
        match *types.kind(ty) {
            TypeKind::Param { .. } => this.or_else(|| {
                self.origins[..self.root_count].iter().position(|it| matches!(*it, Origin::Root(root) if root == ty))
            }),
            TypeKind::Member { base, name } => {
                let base = self.node(types, base, this)?;
                Some(self.member(types, base, name))
            }
            _ => None,
        }
    }

    fn settled_node(&mut self, types: &Types, ty: TypeId) -> Option<Node> {
        let node = match *types.kind(ty) {
            TypeKind::Member { base, name } => {
                let base = self.settled_node(types, base)?;
                self.member(types, base, name)
            }
            _ => self.node(types, ty, None)?,
        };
        self.settle(types, node);
        Some(node)
    }

    fn member(&mut self, types: &Types, base: Node, name: Symbol) -> Node {
        if let Some(&(_, member)) = self.class(base).members.iter().find(|member| member.0 == name) {
            return member;
        }
        let member = self.push(Origin::Member(base, name));
        self.class(base).members.push((name, member));
        self.bind_to_witness(types, base, name, member);
        member
    }

    /// A member of a parameter that is fixed to a type, or bound by a class, is that type's witness.
    fn bind_to_witness(&mut self, types: &Types, base: Node, name: Symbol, member: Node) {
        let Class { concrete, superclass, .. } = *self.class(base);
        let Some(ty) = concrete.or(superclass).filter(|_| self.origins.len() < NODE_LIMIT) else { return };
        match types.type_witness(ty, name).filter(|&witness| !types.has(witness, Contents::PENDING)) {
            Some(witness) => self.equate_node(types, member, witness, None),
            None => self.is_provisional |= concrete.is_some() && types.as_nominal(ty).is_some(),
        }
    }

    /// Takes on the requirements of a class's protocols and of its members', which may constrain each other.
    fn settle(&mut self, types: &Types, node: Node) {
        self.expand(types, node);
        for (_, member) in self.class(node).members.clone() {
            self.expand(types, member);
        }
        self.expand(types, node);
    }

    fn expand(&mut self, types: &Types, node: Node) {
        while self.origins.len() < NODE_LIMIT
            && let Some((protocol, is_expanded)) = self.class(node).protocols.iter_mut().find(|entry| !entry.1)
        {
            *is_expanded = true;
            let decl = types.decl(*protocol);
            match decl.requirements.get() {
                Some(requirements) => requirements.iter().for_each(|&it| self.add(types, it, Some(node))),
                None => self.is_provisional |= !decl.modifiers.is_external,
            }
        }
    }

    fn add(&mut self, types: &Types, requirement: Requirement, this: Option<Node>) {
        if let Requirement::SameType { subject, other } = requirement {
            return self.equate(types, subject, other, this);
        }
        let Some(node) = self.node(types, requirement.subject(), this) else { return };
        match requirement {
            Requirement::Conforms { protocol, .. } => {
                let known = &mut self.class(node).protocols;
                for protocol in types.with_inherited(protocol) {
                    if !known.iter().any(|entry| entry.0 == protocol) {
                        known.push((protocol, false));
                    }
                }
            }
            Requirement::Superclass { class, .. } => {
                let class = self.anchored(types, class, this);
                self.bound_by_class(types, node, class);
            }
            Requirement::Layout { layout, .. } => self.class(node).layout = Some(layout),
            Requirement::SameType { .. } => {}
        }
    }

    fn bound_by_class(&mut self, types: &Types, node: Node, class: TypeId) {
        let bound = &mut self.class(node).superclass;
        if !bound.is_some_and(|known| types.class_chain(known).any(|ancestor| ancestor == class)) {
            *bound = Some(class);
            self.bind_members(types, node);
        }
    }

    fn bind_members(&mut self, types: &Types, node: Node) {
        for (name, member) in self.class(node).members.clone() {
            self.bind_to_witness(types, node, name, member);
        }
    }

    /// Restates a type from a protocol's requirements in the signature's own parameters.
    fn anchored(&self, types: &Types, ty: TypeId, this: Option<Node>) -> TypeId {
        let Some(this) = this else { return ty };
        types.transform(ty, false, Contents::PARAM, |part| {
            matches!(types.kind(part), TypeKind::Param { .. }).then(|| self.spelling(types, this))
        })
    }

    fn spelling(&self, types: &Types, node: Node) -> TypeId {
        match self.origins[node] {
            Origin::Root(ty) => ty,
            Origin::Member(base, name) => types.intern(TypeKind::Member { base: self.spelling(types, base), name }),
        }
    }

    fn equate(&mut self, types: &Types, left: TypeId, right: TypeId, this: Option<Node>) {
        if let Some(node) = self.node(types, left, this) {
            self.equate_node(types, node, right, this);
        } else if let Some(node) = self.node(types, right, this) {
            self.equate_node(types, node, left, this);
        } else if left != right {
            match types.matching_operands(left, right) {
                Some(pairs) => pairs.into_iter().for_each(|(left, right)| self.equate(types, left, right, this)),
                None => self.conflict = self.conflict.or(Some((left, right))),
            }
        }
    }

    fn equate_node(&mut self, types: &Types, node: Node, other: TypeId, this: Option<Node>) {
        if let Some(other) = self.node(types, other, this) {
            return self.merge(types, node, other);
        }
        let other = self.anchored(types, other, this);
        if let Some(known) = self.class(node).concrete {
            self.equate(types, known, other, None);
        } else {
            self.class(node).concrete = Some(other);
            self.bind_members(types, node);
        }
    }

    fn merge(&mut self, types: &Types, left: Node, right: Node) {
        let (left, right) = (self.leader(left), self.leader(right));
        if left == right {
            return;
        }
        let (kept, gone) = (left.min(right), left.max(right));
        self.leaders[gone] = kept;
        let gone = std::mem::take(&mut self.classes[gone]);
        let class = &mut self.classes[kept];
        class.layout = class.layout.or(gone.layout);
        for (protocol, is_expanded) in gone.protocols {
            match class.protocols.iter_mut().find(|entry| entry.0 == protocol) {
                Some(entry) => entry.1 |= is_expanded,
                None => class.protocols.push((protocol, is_expanded)),
            }
        }
        for (name, member) in gone.members {
            if let Some(&(_, twin)) = self.class(kept).members.iter().find(|twin| twin.0 == name) {
                self.merge(types, twin, member);
            } else {
                self.class(kept).members.push((name, member));
                self.bind_to_witness(types, kept, name, member);
            }
        }
        if let Some(superclass) = gone.superclass {
            self.bound_by_class(types, kept, superclass);
        }
        if let Some(concrete) = gone.concrete {
            self.equate_node(types, kept, concrete, None);
        }
    }

    /// Searches breadth first and by name, which meets parameters in Swift's canonical order.
    fn least_spelling(&self, types: &Types, target: Node) -> Option<TypeId> {
        let mut routes: Vec<Option<Origin>> = vec![None; self.origins.len()];
        let mut queue: VecDeque<_> = (0..self.root_count).map(|root| (root, self.origins[root])).collect();
        while routes[target].is_none() {
            let (node, route) = queue.pop_front()?;
            let node = self.leader(node);
            if routes[node].is_none() && self.classes[node].concrete.is_none() {
                routes[node] = Some(route);
                let mut members = self.classes[node].members.clone();
                members.sort_unstable();
                queue.extend(members.into_iter().map(|(name, member)| (member, Origin::Member(node, name))));
            }
        }
        let (mut names, mut node) = (Vec::new(), target);
        loop {
            match routes[node]? {
                Origin::Root(root) => return Some(types.member_path(root, names.into_iter().rev())),
                Origin::Member(base, name) => {
                    names.push(name);
                    node = base;
                }
            }
        }
    }
}
