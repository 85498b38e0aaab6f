//! The tree that a mangled name stands for. Substitutions share nodes, so it is really a DAG.

use cranelift_entity::PrimaryMap;

use crate::base::define_id;
pub(super) use crate::mangle::spelling::NominalKind;

define_id!(NodeId, "node");

pub(super) type Tree = PrimaryMap<NodeId, Node>;

#[derive(Clone)]
pub(super) enum Node {
    Identifier(String),
    Module(String),
    /// A name that is told apart by the file it is in. Initializers and subscripts have only the discriminator.
    PrivateName {
        name: Option<NodeId>,
        discriminator: NodeId,
    },
    /// `y`
    EmptyList,
    /// `_`
    FirstElement,
    /// `d`
    Variadic,
    Nominal {
        kind: NominalKind,
        context: NodeId,
        name: NodeId,
    },
    BoundGeneric {
        base: NodeId,
        arguments: Vec<NodeId>,
    },
    Extension {
        module: NodeId,
        base: NodeId,
        signature: Option<NodeId>,
    },
    Entity(Entity),
    Static(NodeId),
    Tuple(Vec<TupleElement>),
    Function(FunctionType),
    /// A type under a generic signature.
    Generic {
        signature: NodeId,
        body: NodeId,
    },
    Signature {
        parameter_counts: Vec<usize>,
        packs: Vec<NodeId>,
        requirements: Vec<NodeId>,
    },
    Parameter {
        depth: usize,
        index: usize,
    },
    Metatype {
        instance: NodeId,
        representation: &'static str,
    },
    /// `P & Q`. A superclass or `AnyObject` is one of the members.
    Composition(Vec<NodeId>),
    Specialization {
        description: &'static str,
        arguments: Vec<NodeId>,
    },
    /// Another mangled name, held as an identifier.
    Embedded(NodeId),
    List {
        items: Vec<NodeId>,
        separator: &'static str,
    },
    Text(String),
    /// All that needs no structure of its own. `{0}` in the template stands for the first part. What follows a `|`
    /// replaces the template in the simplified style.
    Phrase {
        role: Role,
        template: &'static str,
        parts: Vec<NodeId>,
    },
}

/// Which operators may pop a phrase.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A type that needs no parentheses before `?` or `.Type`.
    SimpleType,
    CompoundType,
    Name,
    LocalName,
    Requirement,
    PackMarker,
    /// An attribute that is written before a function type's parameters.
    FunctionAttribute,
    /// `async` or `throws`.
    FunctionEffect,
    SendingResult,
    Conformance,
    ConformanceReference,
    RetroactiveConformance,
    /// Describes the symbol to its left, and is printed before it.
    Modifier,
    OpaqueDeclaration,
    MacroExpansion,
    Symbol,
}

#[derive(Clone)]
pub(super) struct TupleElement {
    pub(super) label: Option<NodeId>,
    pub(super) ty: NodeId,
    pub(super) is_variadic: bool,
}

#[derive(Clone)]
pub(super) struct FunctionType {
    pub(super) convention: &'static str,
    pub(super) attributes: Vec<NodeId>,
    pub(super) parameters: NodeId,
    pub(super) effects: Vec<NodeId>,
    pub(super) result: NodeId,
}

/// A function, variable, accessor, closure or initializer expression.
#[derive(Clone)]
pub(super) struct Entity {
    pub(super) context: NodeId,
    pub(super) name: Option<NodeId>,
    /// What it is of the named thing (`getter`), or what it is when it has no name (`closure #1`).
    pub(super) aspect: String,
    pub(super) labels: Vec<NodeId>,
    pub(super) ty: Option<NodeId>,
    pub(super) generic_arguments: Vec<NodeId>,
    pub(super) kind: EntityKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EntityKind {
    Function,
    Subscript,
    /// A variable or an accessor, whose type follows a colon.
    Storage,
    Closure,
    /// An expression that is "of" its context.
    Initializer,
}

impl Entity {
    pub(super) fn new(kind: EntityKind, context: NodeId, aspect: impl Into<String>) -> Self {
        let (labels, generic_arguments) = Default::default();
        Self { context, name: None, aspect: aspect.into(), labels, ty: None, generic_arguments, kind }
    }
}

impl Node {
    pub(super) fn has_role(&self, wanted: Role) -> bool {
        matches!(self, Self::Phrase { role, .. } if *role == wanted)
    }

    pub(super) fn is_type(&self) -> bool {
        matches!(
            self,
            Self::Nominal { .. }
                | Self::BoundGeneric { .. }
                | Self::Tuple(_)
                | Self::Function(_)
                | Self::Generic { .. }
                | Self::Parameter { .. }
                | Self::Metatype { .. }
                | Self::Composition(_)
                | Self::Phrase { role: Role::SimpleType | Role::CompoundType, .. }
        )
    }

    pub(super) fn is_identifier(&self) -> bool {
        matches!(self, Self::Identifier(_))
    }

    pub(super) fn is_name(&self) -> bool {
        matches!(
            self,
            Self::Identifier(_) | Self::PrivateName { .. } | Self::Phrase { role: Role::Name | Role::LocalName, .. }
        )
    }

    pub(super) fn is_context(&self) -> bool {
        matches!(
            self,
            Self::Module(_)
                | Self::Nominal { .. }
                | Self::BoundGeneric { .. }
                | Self::Extension { .. }
                | Self::Entity(_)
                | Self::Static(_)
                | Self::Phrase { role: Role::OpaqueDeclaration | Role::MacroExpansion, .. }
        )
    }

    pub(super) fn is_entity(&self) -> bool {
        self.is_type() || self.is_context()
    }

    pub(super) fn is_protocol(&self) -> bool {
        matches!(self, Self::Nominal { kind: NominalKind::Protocol, .. })
    }

    pub(super) fn is_signature(&self) -> bool {
        matches!(self, Self::Signature { .. })
    }

    pub(super) fn is_modifier(&self) -> bool {
        matches!(self, Self::Specialization { .. } | Self::Phrase { role: Role::Modifier, .. })
    }
}
