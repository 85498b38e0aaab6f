//! Structural, builtin and lowered types.

use super::node::{FunctionType, Node, NodeId, NominalKind, Role, TupleElement};
use super::reader::Reader;

const BUILTINS: &[(&str, &str)] = &[
    ("b", "Builtin.BridgeObject"),
    ("B", "Builtin.UnsafeValueBuffer"),
    ("c", "Builtin.RawUnsafeContinuation"),
    ("D", "Builtin.DefaultActorStorage"),
    ("d", "Builtin.NonDefaultDistributedActorStorage"),
    ("e", "Builtin.Executor"),
    ("I", "Builtin.IntLiteral"),
    ("j", "Builtin.Job"),
    ("O", "Builtin.UnknownObject"),
    ("o", "Builtin.NativeObject"),
    ("P", "Builtin.PackIndex"),
    ("p", "Builtin.RawPointer"),
    ("t", "Builtin.SILToken"),
    ("w", "Builtin.Word"),
];

const FUNCTION_CONVENTIONS: &[(&str, &str)] = &[
    ("E", ""),
    ("U", ""),
    ("A", "@autoclosure "),
    ("K", "@autoclosure "),
    ("f", "@convention(thin) "),
    ("B", "@convention(block) "),
    ("L", "@escaping @convention(block) "),
    ("C", "@convention(c) "),
];

const REPRESENTATIONS: &[(&str, &str)] = &[("t", "@thin "), ("T", "@thick "), ("o", "@objc_metatype ")];

/// The attributes of a lowered function type. Each group has at most one, and the groups come in this order.
const LOWERED_ATTRIBUTES: &[&[(&str, &str)]] = &[
    &[("e", "@escaping ")],
    &[("A", "@isolated(any) ")],
    &[
        ("d", "@differentiable "),
        ("l", "@differentiable(_linear) "),
        ("f", "@differentiable(_forward) "),
        ("r", "@differentiable(reverse) "),
    ],
    &[("y", "@callee_unowned "), ("g", "@callee_guaranteed "), ("x", "@callee_owned "), ("t", "@convention(thin) ")],
    &[
        ("B", "@convention(block) "),
        ("C", "@convention(c) "),
        ("M", "@convention(method) "),
        ("O", "@convention(objc_method) "),
        ("K", "@convention(closure) "),
        ("W", "@convention(witness_method) "),
    ],
    &[("A", "@yield_once "), ("I", "@yield_once_2 "), ("G", "@yield_many ")],
    &[("h", "@Sendable ")],
    &[("H", "@async ")],
];

const PARAMETER_CONVENTIONS: &[(&str, &str)] = &[
    ("i", "@in"),
    ("c", "@in_constant"),
    ("l", "@inout"),
    ("b", "@inout_aliasable"),
    ("n", "@in_guaranteed"),
    ("X", "@in_cxx"),
    ("x", "@owned"),
    ("g", "@guaranteed"),
    ("e", "@deallocating"),
    ("y", "@unowned"),
    ("v", "@pack_owned"),
    ("p", "@pack_guaranteed"),
    ("m", "@pack_inout"),
];

const RESULT_CONVENTIONS: &[(&str, &str)] = &[
    ("r", "@out"),
    ("o", "@owned"),
    ("d", "@unowned"),
    ("u", "@unowned_inner_pointer"),
    ("a", "@autoreleased"),
    ("k", "@pack_out"),
];

impl Reader<'_> {
    pub(super) fn builtin_type(&mut self) -> Option<NodeId> {
        let name = if let Some(name) = self.choose(BUILTINS) {
            name.to_owned()
        } else if self.eat("v") {
            let count = self.index()?.checked_sub(1)?;
            let element = self.pop_type()?;
            let Node::Phrase { parts, .. } = &self.tree[element] else { return None };
            let Node::Text(element) = &self.tree[*parts.first()?] else { return None };
            format!("Builtin.Vec{count}x{}", element.strip_prefix("Builtin.")?)
        } else {
            let family = self.choose(&[("i", "Int"), ("f", "FPIEEE")])?;
            format!("Builtin.{family}{}", self.index()?.checked_sub(1)?)
        };
        let name = self.text(name);
        Some(self.phrase(Role::SimpleType, "{0}", [name]))
    }

    pub(super) fn integer_type(&mut self) -> Option<NodeId> {
        let template = if self.eat("n") { "-{0}" } else { "{0}" };
        self.index_text().map(|value| self.phrase(Role::SimpleType, template, [value]))
    }

    pub(super) fn tuple(&mut self) -> Option<NodeId> {
        let elements = self.pop_list(|reader| {
            let is_variadic = reader.pop_if(|node| matches!(node, Node::Variadic)).is_some();
            Some(TupleElement { is_variadic, label: reader.pop_if(Node::is_identifier), ty: reader.pop_type()? })
        })?;
        Some(self.add(Node::Tuple(elements)))
    }

    pub(super) fn metatype(&mut self, representation: &'static str) -> Option<NodeId> {
        self.pop_type().map(|instance| self.add(Node::Metatype { instance, representation }))
    }

    fn pop_type_or_void(&mut self) -> Option<NodeId> {
        if self.pop_empty_list() { Some(self.add(Node::Tuple(Vec::new()))) } else { self.pop_type() }
    }

    pub(super) fn function_type(&mut self, convention: &'static str) -> Option<NodeId> {
        let (mut attributes, mut effects, mut is_sending) = (Vec::new(), Vec::new(), false);
        loop {
            if let Some(attribute) = self.pop_role(Role::FunctionAttribute) {
                attributes.push(attribute);
            } else if let Some(effect) = self.pop_role(Role::FunctionEffect) {
                effects.insert(0, effect);
            } else if self.pop_role(Role::SendingResult).is_some() {
                is_sending = true;
            } else {
                break;
            }
        }
        let (parameters, mut result) = (self.pop_type_or_void()?, self.pop_type_or_void()?);
        if is_sending {
            result = self.phrase(Role::CompoundType, "sending {0}", [result]);
        }
        Some(self.add(Node::Function(FunctionType { convention, attributes, parameters, effects, result })))
    }

    pub(super) fn type_annotation(&mut self) -> Option<NodeId> {
        const PLAIN: &[(&str, (Role, &str))] = &[
            ("a", (Role::FunctionEffect, " async")),
            ("A", (Role::FunctionAttribute, "@isolated(any) ")),
            ("b", (Role::FunctionAttribute, "@Sendable ")),
            ("C", (Role::FunctionAttribute, "nonisolated(nonsending) ")),
            ("jf", (Role::FunctionAttribute, "@differentiable(_forward) ")),
            ("jr", (Role::FunctionAttribute, "@differentiable(reverse) ")),
            ("jd", (Role::FunctionAttribute, "@differentiable ")),
            ("jl", (Role::FunctionAttribute, "@differentiable(_linear) ")),
            ("T", (Role::SendingResult, "")),
        ];
        const OF_TYPE: &[(&str, (Role, &str))] = &[
            ("c", (Role::FunctionAttribute, "@{0} ")),
            ("K", (Role::FunctionEffect, " throws({0})")),
            ("i", (Role::CompoundType, "isolated {0}")),
            ("k", (Role::CompoundType, "@noDerivative {0}")),
            ("t", (Role::CompoundType, "_const {0}")),
            ("u", (Role::CompoundType, "sending {0}")),
        ];
        if let Some((role, template)) = self.choose(PLAIN) {
            return Some(self.phrase(role, template, []));
        }
        let (role, template) = self.choose(OF_TYPE)?;
        self.wrap_type(role, template)
    }

    pub(super) fn special_type(&mut self) -> Option<NodeId> {
        const WRAPPERS: &[(&str, (Role, &str))] = &[
            ("o", (Role::CompoundType, "unowned {0}")),
            ("u", (Role::CompoundType, "unowned(unsafe) {0}")),
            ("w", (Role::CompoundType, "weak {0}")),
            ("b", (Role::SimpleType, "@box {0}")),
            ("D", (Role::SimpleType, "Self")),
            ("p", (Role::SimpleType, "{0}.Type")),
            ("mt", (Role::SimpleType, "@thin {0}.Type")),
            ("mT", (Role::SimpleType, "@thick {0}.Type")),
            ("mo", (Role::SimpleType, "@objc_metatype {0}.Type")),
            ("Sq", (Role::SimpleType, "{0}?")),
            ("Sa", (Role::SimpleType, "[{0}]")),
            ("Sp", (Role::SimpleType, "({0})")),
        ];
        if let Some(convention) = self.choose(FUNCTION_CONVENTIONS) {
            return self.function_type(convention);
        }
        if let Some((role, template)) = self.choose(WRAPPERS) {
            return self.wrap_type(role, template);
        }
        match self.next()? {
            b'M' => self.choose(REPRESENTATIONS).and_then(|representation| self.metatype(representation)),
            b'P' => {
                let requirements = self.pop_list(|reader| reader.pop_role(Role::Requirement))?;
                let parts = [self.pop_type()?, self.list(requirements, ", ")];
                Some(self.phrase(Role::CompoundType, "any {0}<{1}>", parts))
            }
            b'c' => {
                let superclass = self.pop_type()?;
                let members = [vec![superclass], self.pop_protocols()?].concat();
                Some(self.add(Node::Composition(members)))
            }
            b'l' => {
                let mut members = self.pop_protocols()?;
                members.push(self.swift_type(NominalKind::Protocol, "AnyObject"));
                Some(self.add(Node::Composition(members)))
            }
            b'X' => {
                let (signature, arguments) = (self.pop_if(Node::is_signature)?, self.pop_types()?);
                let parts = [signature, self.pop_box_layout()?, arguments];
                Some(self.phrase(Role::SimpleType, "{0} {1} <{2}>", parts))
            }
            b'x' => self.pop_box_layout(),
            b'Y' => self.nominal(NominalKind::Struct),
            _ => None,
        }
    }

    /// Pops a list of types, to be printed with commas.
    pub(super) fn pop_types(&mut self) -> Option<NodeId> {
        self.pop_list(Self::pop_type).map(|types| self.list(types, ", "))
    }

    /// A mutable field is mangled as `inout`.
    fn pop_box_layout(&mut self) -> Option<NodeId> {
        let fields = self.pop_list(|reader| {
            let field = reader.pop_type()?;
            let (template, ty) = match &reader.tree[field] {
                Node::Phrase { template: "inout {0}", parts, .. } => (" var {0}", parts[0]),
                _ => (" let {0}", field),
            };
            Some(reader.phrase(Role::Symbol, template, [ty]))
        })?;
        let fields = self.list(fields, ",");
        Some(self.phrase(Role::SimpleType, "{{0} }", [fields]))
    }

    /// Pops the `y` and the types of a substitution list.
    fn pop_substitutions(&mut self) -> Option<NodeId> {
        let arguments = self.pop_generic_arguments()?.pop()?;
        Some(self.list(arguments, ""))
    }

    pub(super) fn lowered_function_type(&mut self) -> Option<NodeId> {
        let pattern =
            if self.eat("s") { Some((self.pop_substitutions()?, self.pop_if(Node::is_signature)?)) } else { None };
        let invocation = if self.eat("I") { Some(self.pop_substitutions()?) } else { None };
        let signature = self.pop_if(Node::is_signature);
        self.eat("P");
        let attributes: String = LOWERED_ATTRIBUTES.iter().filter_map(|group| self.choose(group)).collect();
        let sending = if self.eat("T") { "sending " } else { "" };
        let parameters = self.conventions("", PARAMETER_CONVENTIONS);
        let mut results = self.conventions("", RESULT_CONVENTIONS);
        results.extend(self.conventions("Y", PARAMETER_CONVENTIONS).iter().map(|it| format!("@yields {it}")));
        results.extend(self.conventions("z", RESULT_CONVENTIONS).iter().map(|it| format!("@error {it}")));
        self.expect("_")?;
        let (results, parameters) = (self.pop_passed(results)?, self.pop_passed(parameters)?);
        let parts = [
            self.text(attributes),
            self.optional("{0} ", signature),
            self.optional("@substituted {0} ", pattern.map(|(_, signature)| signature)),
            parameters,
            self.text(sending),
            results,
            self.optional(" for <{0}>", pattern.map(|(substitutions, _)| substitutions)),
            self.optional(" for <{0}>", invocation),
        ];
        Some(self.phrase(Role::CompoundType, "{0}{1}{2}({3}) -> {4}({5}){6}{7}", parts))
    }

    /// Reads a run of conventions, each after `marker`.
    fn conventions(&mut self, marker: &str, table: &[(&str, &'static str)]) -> Vec<String> {
        const FLAGS: &[(&str, &str)] = &[("w", " @noDerivative"), ("T", " sending"), ("I", " isolated"), ("L", "")];
        std::iter::from_fn(|| {
            let convention = self.expect(marker).and_then(|()| self.choose(table))?;
            Some(std::iter::once(convention).chain(std::iter::from_fn(|| self.choose(FLAGS))).collect())
        })
        .collect()
    }

    /// Pops a type for each convention.
    fn pop_passed(&mut self, conventions: Vec<String>) -> Option<NodeId> {
        let mut items = Vec::new();
        for convention in conventions.into_iter().rev() {
            let parts = [self.text(convention), self.pop_type()?];
            items.push(self.list(parts, " "));
        }
        Some(self.list(items.into_iter().rev(), ", "))
    }
}
