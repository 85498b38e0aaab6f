//! Symbols that the compiler derives from declarations: metadata, witnesses, thunks and derivatives.

use super::node::{Node, NodeId, Role};
use super::reader::Reader;

/// A symbol's code, what it pops or reads, and its description. The letters are those of `Reader::part`, and the
/// description numbers the parts in that order.
type Row = (&'static str, (&'static str, &'static str));

const METADATA: &[Row] = &[
    ("a", ("t", "type metadata accessor for {0}")),
    ("A", ("c", "reflection metadata associated type descriptor {0}")),
    ("b", ("t", "canonical specialized generic type metadata accessor for {0}")),
    ("B", ("t", "reflection metadata builtin descriptor {0}")),
    ("c", ("c", "protocol conformance descriptor for {0}")),
    ("C", ("t", "reflection metadata superclass descriptor {0}")),
    ("D", ("t", "demangling cache variable for type metadata for {0}")),
    ("f", ("t", "full type metadata for {0}")),
    ("F", ("t", "reflection metadata field descriptor {0}")),
    ("g", ("a", "opaque type descriptor accessor for {0}")),
    ("i", ("t", "type metadata instantiation function for {0}")),
    ("I", ("t", "type metadata instantiation cache for {0}")),
    ("K", ("a", "metadata instantiation cache for {0}")),
    ("l", ("t", "type metadata singleton initialization cache for {0}")),
    ("L", ("t", "lazy cache variable for type metadata for {0}")),
    ("m", ("t", "metaclass for {0}")),
    ("n", ("t", "nominal type descriptor for {0}")),
    ("o", ("t", "class metadata base offset for {0}")),
    ("p", ("p", "protocol descriptor for {0}")),
    ("P", ("t", "generic type metadata pattern for {0}")),
    ("Q", ("a", "opaque type descriptor for {0}")),
    ("r", ("t", "type metadata completion function for {0}")),
    ("s", ("t", "ObjC resilient class stub for {0}")),
    ("S", ("p", "protocol self-conformance descriptor for {0}")),
    ("t", ("t", "full ObjC resilient class stub for {0}")),
    ("u", ("t", "method lookup function for {0}")),
    ("U", ("t", "ObjC metadata update function for {0}")),
    ("V", ("e", "property descriptor for {0}")),
    ("XE", ("x", "extension descriptor {0}")),
    ("XM", ("x", "module descriptor {0}")),
    ("XX", ("x", "anonymous descriptor {0}")),
];

const RUNTIME_RECORDS: &[Row] = &[
    ("c", ("c", "protocol conformance descriptor runtime record for {0}")),
    ("n", ("t", "nominal type descriptor runtime record for {0}")),
    ("o", ("a", "opaque type descriptor runtime record for {0}")),
    ("r", ("p", "protocol descriptor runtime record for {0}")),
];

const WITNESSES: &[Row] = &[
    ("a", ("c", "protocol witness table accessor for {0}")),
    ("b", ("pc", "base witness table accessor for {0} in {1}")),
    ("C", ("e", "enum case for {0}")),
    ("G", ("c", "generic protocol witness table for {0}")),
    ("I", ("c", "instantiation function for generic protocol witness table for {0}")),
    ("l", ("ct", "lazy protocol witness table accessor for type {1} and conformance {0}")),
    ("L", ("ct", "lazy protocol witness table cache variable for type {1} and conformance {0}")),
    ("P", ("c", "protocol witness table for {0}")),
    ("p", ("c", "protocol witness table pattern for {0}")),
    ("r", ("c", "resilient protocol witness table for {0}")),
    ("S", ("p", "protocol self-conformance witness table for {0}")),
    ("t", ("nc", "associated type metadata accessor for {0} in {1}")),
    ("T", ("tPc", "associated type witness table accessor for {1} : {0} in {2}")),
    ("V", ("t", "value witness table for {0}")),
    ("vd", ("e", "direct field offset for {0}")),
    ("vi", ("e", "indirect field offset for {0}")),
    ("Z", ("Vx", "one-time initialization function for {0}")),
    ("z", ("Vx", "one-time initialization token for {0}")),
    ("Oy", ("gt", "outlined copy of {1}{0}")),
    ("Oe", ("gt", "outlined consume of {1}{0}")),
    ("Or", ("gt", "outlined retain of {1}")),
    ("Os", ("gt", "outlined release of {1}")),
    ("Ob", ("gt", "outlined init with take of {1}")),
    ("OB", ("gt", "outlined init with take of {1}")),
    ("Oc", ("gt", "outlined init with copy of {1}")),
    ("OC", ("gt", "outlined init with copy of {1}")),
    ("Od", ("gt", "outlined assign with take of {1}")),
    ("OD", ("gt", "outlined assign with take of {1}")),
    ("Of", ("gt", "outlined assign with copy of {1}")),
    ("OF", ("gt", "outlined assign with copy of {1}")),
    ("Oh", ("gt", "outlined destroy of {1}")),
    ("OH", ("gt", "outlined destroy of {1}")),
    ("Og", ("gt", "outlined enum get tag of {1}")),
    ("Oi", ("igt", "outlined enum tag store of {2}")),
    ("Oj", ("igt", "outlined enum project data for load of {2}")),
    ("J", ("w*DIrIr", "{2} differentiability witness for {1} with respect to parameters {3} and results {5}{0}")),
];

const MODIFIERS: &[Row] = &[
    ("A", ("", "partial apply forwarder for |partial apply for ")),
    ("a", ("", "partial apply ObjC forwarder for |partial apply for ")),
    ("D", ("", "dynamic ")),
    ("d", ("", "super ")),
    ("E", ("", "distributed thunk |")),
    ("F", ("", "distributed accessor for |")),
    ("I", ("", "dynamically replaceable thunk for |")),
    ("m", ("", "merged |")),
    ("O", ("", "@nonobjc ")),
    ("o", ("", "@objc ")),
    ("Q", ("i", "({0}) await resume partial function for |")),
    ("Y", ("i", "({0}) suspend resume partial function for |")),
    ("u", ("", "async function pointer to ")),
    ("v", ("i", "outlined variable #{0} of ")),
    ("X", ("", "dynamically replaceable variable for |")),
    ("x", ("", "dynamically replaceable key for |")),
    ("wb", ("", "back deployment thunk for |")),
    ("wB", ("", "back deployment fallback for ")),
    ("wS", ("", "#_hasSymbol query for ")),
    ("e", ("b", "outlined bridged method ({0}) of ")),
];

const THUNKS: &[Row] = &[
    ("c", ("e", "curry thunk of {0}")),
    ("j", ("e", "dispatch thunk of {0}")),
    ("q", ("e", "method descriptor for {0}")),
    ("S", ("e", "protocol self-conformance witness for {0}")),
    ("C", ("t", "coroutine continuation prototype for {0}")),
    ("V", ("ee", "vtable thunk for {0} dispatching to {1}")),
    ("W", ("ec", "protocol witness for {0} in conformance {1}")),
    ("R", ("Gtt", "reabstraction thunk helper {0}from {2} to {1}|thunk for {2}")),
    ("r", ("Gtt", "reabstraction thunk {0}from {2} to {1}|thunk for {2}")),
    ("y", ("Gttt", "reabstraction thunk {0}from {3} to {2} self {1}")),
    ("U", ("ta", "{1} with global actor constraint {0}")),
    ("K", ("qTga", "key path getter for {3} : {2}{1}{0}")),
    ("k", ("qTga", "key path setter for {3} : {2}{1}{0}")),
    ("H", ("qgL", "key path index equality operator for {1}({2})")),
    ("h", ("qgL", "key path index hash operator for {1}({2})")),
    ("l", ("N", "associated type descriptor for {0}")),
    ("L", ("p", "protocol requirements base descriptor for {0}")),
    ("M", ("N", "default associated type metadata accessor for {0}")),
    ("n", ("pPt", "associated conformance descriptor for {2}.{1}: {0}")),
    ("N", ("pPt", "default associated conformance accessor for {2}.{1}: {0}")),
    ("b", ("pt", "base conformance descriptor for {1}: {0}")),
    (
        "JO",
        (
            "Gttk",
            "autodiff self-reordering reabstraction thunk for {3}{0} from {2} to {1}\
             |autodiff self-reordering reabstraction thunk for {2}",
        ),
    ),
    (
        "JS",
        (
            "o*kIrIrIr",
            "autodiff subset parameters thunk for {2} from {1} with respect to parameters {3} and results {5} \
             to parameters {7}{0}|autodiff subset parameters thunk for {2} from {1}",
        ),
    ),
    (
        "JV",
        (
            "w*kIrIr",
            "vtable thunk for {2} of {1} with respect to parameters {3} and results {5}{0}|vtable thunk for {2} of {1}",
        ),
    ),
    ("J", ("w*kIrIr", "{2} of {1} with respect to parameters {3} and results {5}{0}|{2} of {1}")),
];

const VALUE_WITNESSES: &[(&str, &str)] = &[
    ("al", "allocateBuffer"),
    ("ca", "assignWithCopy"),
    ("ta", "assignWithTake"),
    ("de", "deallocateBuffer"),
    ("xx", "destroy"),
    ("CP", "initializeBufferWithCopyOfBuffer"),
    ("TK", "initializeBufferWithTakeOfBuffer"),
    ("cp", "initializeWithCopy"),
    ("tk", "initializeWithTake"),
    ("pr", "projectBuffer"),
    ("xs", "storeExtraInhabitant"),
    ("xg", "getExtraInhabitantIndex"),
    ("ug", "getEnumTag"),
    ("up", "destructiveProjectEnumData"),
    ("ui", "destructiveInjectEnumTag"),
    ("et", "getEnumTagSinglePayload"),
    ("st", "storeEnumTagSinglePayload"),
];

const DERIVATIVE_KINDS: &[(&str, &str)] =
    &[("f", "forward-mode derivative"), ("r", "reverse-mode derivative"), ("d", "differential"), ("p", "pullback")];
const DIFFERENTIABILITY_KINDS: &[(&str, &str)] =
    &[("f", "forward-mode"), ("r", "reverse-mode"), ("d", "normal"), ("l", "linear")];

impl Reader<'_> {
    pub(super) fn metadata(&mut self) -> Option<NodeId> {
        self.choose(METADATA).and_then(|row| self.describe(Role::Symbol, row))
    }

    pub(super) fn witness(&mut self) -> Option<NodeId> {
        self.choose(WITNESSES).and_then(|row| self.describe(Role::Symbol, row))
    }

    pub(super) fn runtime_record(&mut self) -> Option<NodeId> {
        match self.choose(RUNTIME_RECORDS) {
            Some(row) => self.describe(Role::Symbol, row),
            None => self.next().and_then(|code| self.hidden_conformance(code)),
        }
    }

    pub(super) fn thunk(&mut self) -> Option<NodeId> {
        if let Some(row) = self.choose(MODIFIERS) {
            self.describe(Role::Modifier, row)
        } else if let Some(row) = self.choose(THUNKS) {
            self.describe(Role::Symbol, row)
        } else {
            self.specialization()
        }
    }

    pub(super) fn value_witness(&mut self) -> Option<NodeId> {
        let name = self.choose(VALUE_WITNESSES)?;
        let parts = [self.text(name), self.pop_type()?];
        Some(self.phrase(Role::Symbol, "{0} value witness for {1}|{0} for {1}", parts))
    }

    fn describe(&mut self, role: Role, (letters, template): (&str, &'static str)) -> Option<NodeId> {
        let parts: Vec<NodeId> = letters.bytes().map(|letter| self.part(letter)).collect::<Option<_>>()?;
        Some(self.phrase(role, template, parts))
    }

    fn part(&mut self, letter: u8) -> Option<NodeId> {
        let signature = |reader: &mut Self, template| {
            let signature = reader.pop_if(Node::is_signature);
            Some(reader.optional(template, signature))
        };
        match letter {
            b'a' => self.stack.pop(),
            b'c' => self.pop_conformance(),
            b'e' => self.pop_if(Node::is_entity),
            b'n' => self.pop_if(Node::is_name),
            b'N' => self.pop_associated_type(),
            b'p' => self.pop_protocol(),
            b'P' => self.pop_associated_path(),
            b't' => self.pop_type(),
            b'x' => self.pop_context(),
            b'V' => self.pop_variable_names(),
            b'g' => signature(self, "{0}"),
            b'G' => signature(self, "{0} "),
            b'w' => signature(self, " with {0}"),
            b'T' | b'L' => {
                let types = self.pop_all(Node::is_type);
                Some(self.list(types, if letter == b'L' { ", " } else { "" }))
            }
            b'o' => {
                let ty = if self.stack.len() > 1 { self.stack.pop() } else { None };
                Some(self.optional(" of type {0}", ty))
            }
            b'*' => {
                let all = self.pop_all(|_| true);
                Some(self.list(all, ""))
            }
            _ => self.read_part(letter).map(|text| self.text(text)),
        }
    }

    /// The parts that follow the code.
    fn read_part(&mut self, letter: u8) -> Option<String> {
        Some(match letter {
            b'i' => self.index()?.to_string(),
            b'k' => self.choose(DERIVATIVE_KINDS)?.into(),
            b'D' => self.choose(DIFFERENTIABILITY_KINDS)?.into(),
            b'q' => self.choose(&[("q", ", serialized"), ("", "")])?.into(),
            b'r' => self.choose(&[("p", ""), ("r", ""), ("P", "")])?.into(),
            b'b' => {
                let conventions = self.take_while(|next| next.is_ascii_lowercase()).to_owned();
                self.expect("_").map(|()| conventions)?
            }
            b'I' => {
                let set = self.take_while(|next| next == 'S' || next == 'U').match_indices('S');
                format!("{{{}}}", set.map(|(index, _)| index.to_string()).collect::<Vec<_>>().join(", "))
            }
            _ => return None,
        })
    }

    /// The globals that one initializer sets, each followed by `_`.
    fn pop_variable_names(&mut self) -> Option<NodeId> {
        let mut names = Vec::new();
        while self.pop_first_marker() {
            names.push(self.pop_if(Node::is_name)?);
        }
        let template = if names.len() == 1 { "{0}" } else { "({0})" };
        let names = self.list(names.into_iter().rev(), ", ");
        Some(self.phrase(Role::Symbol, template, [names]))
    }
}
