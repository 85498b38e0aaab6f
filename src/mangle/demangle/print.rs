//! Prints a demangled tree. Shared nodes can make the text grow exponentially, so work and depth are bounded.

use super::node::{Entity, EntityKind, FunctionType, Node, NodeId, NominalKind, Role, Tree, TupleElement};
use super::{Style, demangle_nested};
use crate::base::limits::NESTING_DEPTH;

/// The nodes that one name may visit, and the bytes that it may take.
const BUDGET: usize = 1 << 20;

pub(super) fn print(tree: &Tree, root: NodeId, style: Style, depth: usize) -> Option<String> {
    let mut printer = Printer { tree, style, out: String::new(), depth, visits: 0, said_specialized: false };
    printer.node(root)?;
    Some(printer.out)
}

struct Printer<'a> {
    tree: &'a Tree,
    style: Style,
    out: String,
    depth: usize,
    visits: usize,
    said_specialized: bool,
}

impl Printer<'_> {
    fn is_verbose(&self) -> bool {
        self.style != Style::Simplified
    }

    fn put(&mut self, text: &str) -> Option<()> {
        self.out += text;
        (self.out.len() < BUDGET).then_some(())
    }

    fn nested<T>(&mut self, print: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        (self.depth, self.visits) = (self.depth + 1, self.visits + 1);
        let result = if self.depth < NESTING_DEPTH && self.visits < BUDGET { print(self) } else { None };
        self.depth -= 1;
        result
    }

    fn node(&mut self, id: NodeId) -> Option<()> {
        self.nested(|printer| printer.visit(id))
    }

    fn visit(&mut self, id: NodeId) -> Option<()> {
        match &self.tree[id] {
            Node::Identifier(text) | Node::Text(text) => self.put(text),
            Node::Module(name) => self.put(if self.is_verbose() { name } else { "" }),
            Node::PrivateName { name: Some(name), discriminator } => {
                self.phrase("({0} in {1})|{0}", &[*name, *discriminator])
            }
            Node::PrivateName { name: None, discriminator } => self.phrase("(in {0})|", &[*discriminator]),
            Node::FirstElement => self.put("_"),
            Node::EmptyList | Node::Variadic => None,
            Node::Nominal { .. } | Node::Entity(_) => self.declaration(id, false).map(drop),
            Node::BoundGeneric { base, arguments } => self.bound_generic(*base, arguments),
            Node::Extension { module, base, signature } => {
                self.phrase("(extension in {0}):{1}|{1}", &[*module, *base])?;
                self.list(signature.as_slice(), "")
            }
            Node::Static(entity) => self.phrase("static {0}", &[*entity]),
            Node::Tuple(elements) => self.tuple(elements, &[]),
            Node::Function(function) => self.function_type(function, &[]),
            Node::Generic { signature, body } => {
                self.phrase(if self.needs_space(*body) { "{0} {1}" } else { "{0}{1}" }, &[*signature, *body])
            }
            Node::Signature { parameter_counts, packs, requirements } => {
                self.signature(parameter_counts, packs, requirements)
            }
            Node::Parameter { depth, index } => self.put(&parameter_name(*depth, *index)),
            Node::Metatype { instance, representation } => {
                self.put(representation)?;
                self.operand(*instance)?;
                self.put(if matches!(self.tree[*instance], Node::Composition(_)) { ".Protocol" } else { ".Type" })
            }
            Node::Composition(members) if members.is_empty() => self.put("Any"),
            Node::Composition(members) => self.list(members, " & "),
            Node::Specialization { description, arguments } => self.specialization(description, arguments),
            Node::Embedded(name) => {
                let Node::Identifier(symbol) = &self.tree[*name] else { return None };
                self.put(demangle_nested(symbol, Style::Unsugared, self.depth).as_ref().unwrap_or(symbol))
            }
            Node::List { items, separator } => self.list(items, separator),
            Node::Phrase { template, parts, .. } => self.phrase(template, parts),
        }
    }

    fn list(&mut self, items: &[NodeId], separator: &str) -> Option<()> {
        items.iter().enumerate().try_for_each(|(index, &item)| {
            self.put(if index > 0 { separator } else { "" })?;
            self.node(item)
        })
    }

    fn angled(&mut self, items: &[NodeId]) -> Option<()> {
        self.put("<")?;
        self.list(items, ", ")?;
        self.put(">")
    }

    fn phrase(&mut self, template: &str, parts: &[NodeId]) -> Option<()> {
        let (long, short) = template.split_once('|').unwrap_or((template, template));
        let mut rest = if self.is_verbose() { long } else { short };
        let is_hole = |text: &[u8]| text[0] == b'{' && text[1].is_ascii_digit();
        while let Some(at) = rest.as_bytes().windows(2).position(is_hole) {
            self.put(&rest[..at])?;
            self.node(*parts.get(usize::from(rest.as_bytes()[at + 1] - b'0'))?)?;
            rest = &rest[at + "{0}".len()..];
        }
        self.put(rest)
    }

    /// Prints a type that a suffix will follow.
    fn operand(&mut self, ty: NodeId) -> Option<()> {
        let is_compound = match &self.tree[ty] {
            Node::Function(_) | Node::Phrase { role: Role::CompoundType, .. } => true,
            Node::Composition(members) => members.len() > 1,
            _ => false,
        };
        self.phrase(if is_compound { "({0})" } else { "{0}" }, &[ty])
    }

    fn needs_space(&self, ty: NodeId) -> bool {
        !matches!(&self.tree[ty], Node::Generic { .. } | Node::Function(FunctionType { convention: "", .. }))
    }

    fn standard_name(&self, nominal: NodeId) -> Option<&str> {
        let Node::Nominal { context, name, kind: NominalKind::Struct | NominalKind::Enum } = self.tree[nominal] else {
            return None;
        };
        match (&self.tree[context], &self.tree[name]) {
            (Node::Module(module), Node::Identifier(name)) if module == "Swift" => Some(name),
            _ => None,
        }
    }

    fn bound_generic(&mut self, base: NodeId, arguments: &[NodeId]) -> Option<()> {
        match (self.standard_name(base).filter(|_| self.style != Style::Unsugared), arguments) {
            (Some("Optional"), &[wrapped]) => self.operand(wrapped).and_then(|()| self.put("?")),
            (Some("Array"), [_]) => self.phrase("[{0}]", arguments),
            (Some("Dictionary"), [_, _]) => self.phrase("[{0} : {1}]", arguments),
            _ => self.node(base).and_then(|()| self.angled(arguments)),
        }
    }

    fn tuple(&mut self, elements: &[TupleElement], labels: &[NodeId]) -> Option<()> {
        self.put("(")?;
        for (index, element) in elements.iter().enumerate() {
            self.put(if index > 0 { ", " } else { "" })?;
            labels
                .get(index)
                .into_iter()
                .chain(&element.label)
                .try_for_each(|&label| self.phrase("{0}: ", &[label]))?;
            self.phrase(if element.is_variadic { "{0}..." } else { "{0}" }, &[element.ty])?;
        }
        self.put(")")
    }

    fn function_type(&mut self, function: &FunctionType, labels: &[NodeId]) -> Option<()> {
        self.put(function.convention)?;
        self.list(&function.attributes, "")?;
        let has_labels = labels.iter().any(|&label| self.tree[label].is_identifier());
        let labels = if has_labels { labels } else { &[] };
        match &self.tree[function.parameters] {
            Node::Tuple(elements) if self.is_verbose() => self.tuple(elements, labels)?,
            Node::Tuple(elements) => {
                self.put("(")?;
                for (index, element) in elements.iter().enumerate() {
                    let label = labels.get(index).copied().or(element.label);
                    self.phrase(if label.is_some() { "{0}:" } else { "_:" }, label.as_slice())?;
                }
                self.put(")")?;
            }
            _ => self.phrase("({0})|(_:)", &[function.parameters])?,
        }
        self.list(if self.is_verbose() { &function.effects } else { &[] }, "")?;
        self.phrase(" -> {0}|", &[function.result])
    }

    fn signature(&mut self, counts: &[usize], packs: &[NodeId], requirements: &[NodeId]) -> Option<()> {
        self.put("<")?;
        for (depth, &count) in counts.iter().enumerate() {
            self.put(if depth > 0 { "><" } else { "" })?;
            for index in 0..count {
                let is_this = |&pack: &NodeId| match self.tree[pack] {
                    Node::Parameter { depth: level, index: position } => (level, position) == (depth, index),
                    _ => false,
                };
                let each = if packs.iter().any(is_this) { "each " } else { "" };
                self.put(&format!("{}{each}{}", if index > 0 { ", " } else { "" }, parameter_name(depth, index)))?;
            }
        }
        if self.is_verbose() && !requirements.is_empty() {
            self.put(" where ")?;
            self.list(requirements, ", ")?;
        }
        self.put(">")
    }

    fn specialization(&mut self, description: &str, arguments: &[NodeId]) -> Option<()> {
        if !self.is_verbose() {
            let is_first = !std::mem::replace(&mut self.said_specialized, true);
            return self.put(if is_first { "specialized " } else { "" });
        }
        self.put(description)?;
        self.put(" ")?;
        self.angled(arguments)?;
        self.put(" of ")
    }

    /// Prints a declaration, or as much of it as can go before a dot. Gives the context that is left to follow "in".
    fn declaration(&mut self, id: NodeId, as_prefix: bool) -> Option<Option<NodeId>> {
        let nominal;
        let entity = match &self.tree[id] {
            Node::Entity(entity) => entity,
            &Node::Nominal { context, name, .. } => {
                nominal = Entity { name: Some(name), ..Entity::new(EntityKind::Function, context, "") };
                &nominal
            }
            _ => return self.node(id).map(|()| None),
        };
        let is_local = entity.name.is_some_and(|name| self.tree[name].has_role(Role::LocalName));
        let is_wordy = is_local || entity.aspect.contains(' ');
        if as_prefix && (is_wordy || entity.ty.is_some()) {
            return Some(Some(id));
        }
        let mut postfix = Some(entity.context);
        if !is_wordy {
            let start = self.out.len();
            postfix = self.nested(|printer| printer.declaration(entity.context, true))?;
            self.put(if self.out.len() > start { "." } else { "" })?;
        }
        self.entity_name(entity, is_wordy)?;
        if let Some(ty) = entity.ty {
            self.entity_type(entity, ty, is_wordy)?;
        }
        if let Some(context) = postfix.take_if(|_| !as_prefix) {
            self.phrase(if entity.kind == EntityKind::Initializer { " of {0}" } else { " in {0}" }, &[context])?;
        }
        Some(postfix)
    }

    fn entity_name(&mut self, entity: &Entity, is_wordy: bool) -> Option<()> {
        let Some(name) = entity.name else { return self.put(&entity.aspect) };
        if is_wordy && !entity.aspect.is_empty() {
            self.put(&entity.aspect)?;
            return self.phrase(" of {0}", &[name]);
        }
        let start = self.out.len();
        self.node(name)?;
        self.put(if self.out.len() > start && !entity.aspect.is_empty() { "." } else { "" })?;
        self.put(&entity.aspect)
    }

    fn entity_type(&mut self, entity: &Entity, ty: NodeId, is_wordy: bool) -> Option<()> {
        let (signature, body) = match self.tree[ty] {
            Node::Generic { signature, body } => (Some(signature), body),
            _ => (None, ty),
        };
        let function = if let Node::Function(function) = &self.tree[body] { Some(function) } else { None };
        let follows_colon = entity.kind == EntityKind::Storage || function.is_none();
        if !self.is_verbose() && (follows_colon || entity.kind == EntityKind::Closure) {
            return Some(());
        }
        self.put(if follows_colon {
            " : "
        } else if is_wordy || self.needs_space(ty) {
            " "
        } else {
            ""
        })?;
        let Some(function) = function else { return self.node(ty) };
        if entity.generic_arguments.is_empty() {
            self.list(signature.as_slice(), "")?;
        } else {
            self.angled(&entity.generic_arguments)?;
        }
        self.put(if signature.is_some() && self.needs_space(body) { " " } else { "" })?;
        self.function_type(function, &entity.labels)
    }
}

/// `A`, `B`, ... with the depth after the letter for the inner levels.
fn parameter_name(depth: usize, index: usize) -> String {
    let digits = std::iter::successors(Some(index), |rest| Some(rest / 26).filter(|&rest| rest > 0));
    let letters: String = digits.map(|digit| char::from(b'A' + (digit % 26) as u8)).collect();
    if depth == 0 { letters } else { format!("{letters}{depth}") }
}
