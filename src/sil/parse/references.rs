//! References to members, such as `#Point.x` or `#Equatable."==" : <Self> (Self.Type) -> ...`.
//!
//! Invariant: a member that nothing declares, or that cannot be told from its overloads, is an external declaration.
//! It is never taken for another.

use rustc_hash::FxHashMap;

use super::Parser;
use super::cursor::{Cursor, Parsed};
use super::types::LOCAL_CONTEXTS;
use super::types::TypeReader;
use crate::base::{Span, Symbol};
use crate::sil::members::{ACCESSOR_NAMES, ENTRY_NAMES, formal_type};
use crate::types::{Decl, DeclId, DeclKind, DeclRef, Entry, Requirement, SignatureId, TypeId, TypeKind, Types};

pub(super) struct ReferenceState<'a> {
    /// What each reference may mean. There is more than one answer if members differ only in their labels.
    candidates: FxHashMap<MemberKey<'a>, Vec<DeclRef>>,
    /// The types and protocols that the module declares at any depth, by name and in order.
    declared: FxHashMap<&'static str, Vec<DeclId>>,
    /// How often the current table has had each reference.
    occurrences: FxHashMap<MemberKey<'a>, usize>,
}

/// A reference's text, and its canonical formal type.
pub(super) type MemberKey<'a> = (&'a str, Option<TypeId>);

fn is_type(types: &Types, decl: DeclId) -> bool {
    matches!(types.decl(decl).kind, DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol)
}

impl ReferenceState<'_> {
    pub(super) fn new(types: &Types, module: DeclId) -> Self {
        let (mut declared, mut pending) = (FxHashMap::<_, Vec<_>>::default(), vec![module]);
        while let Some(next) = pending.pop() {
            if is_type(types, next) {
                declared.entry(types.decl(next).name.as_str()).or_default().push(next);
            }
            pending.extend(types.decl(next).members().into_iter().rev());
        }
        Self { candidates: FxHashMap::default(), declared, occurrences: FxHashMap::default() }
    }

    pub(super) fn types_named(&self, name: &str) -> impl Iterator<Item = DeclId> {
        self.declared.get(name).into_iter().flatten().copied()
    }

    pub(super) fn start_table(&mut self) {
        self.occurrences = FxHashMap::default();
    }
}

/// A reference as it is written.
#[derive(Clone, Copy)]
pub(super) struct Path<'a> {
    /// All that follows the `#`.
    pub(super) text: &'a str,
    owner: &'a str,
    name: &'a str,
    /// `(a:b:)`, or nothing.
    labels: &'a str,
    /// What follows the `!`.
    suffix: &'a str,
}

impl<'a> Cursor<'a> {
    pub(super) fn member_path(&mut self) -> Parsed<Path<'a>> {
        if !self.eat(b'#') {
            return Err(self.expected("a member, such as '#Point.x'"));
        }
        let (start, mut owner) = (self.at, "");
        let name = loop {
            while self.peek() == b'<' && LOCAL_CONTEXTS.iter().any(|context| self.eat_text(context)) {}
            let name_start = self.at;
            if self.peek() == b'"' {
                self.string()?;
                break self.since(name_start).trim_matches('"');
            }
            let name = self.identifier("a name")?;
            if !self.touches(b'.') {
                break name;
            }
            owner = self.since(start);
            self.advance(1);
        };
        let labels = if self.touches(b'(') { self.bracketed(b'(', b')')? } else { "" };
        let suffix = if self.touches(b'!') { self.member_suffix()? } else { "" };
        Ok(Path { text: self.since(start), owner, name, labels, suffix })
    }

    /// `!getter.1.foreign`, or `!vjp.SSU.<T where T : Differentiable>`.
    fn member_suffix(&mut self) -> Parsed<&'a str> {
        let start = self.at + 1;
        loop {
            self.advance(1);
            if self.peek() == b'<' {
                while self.peek() == b'<' {
                    self.bracketed(b'<', b'>')?;
                }
            } else {
                self.word("the kind of the member")?;
            }
            if !self.touches(b'.') {
                return Ok(self.since(start));
            }
        }
    }

    /// Consumes the colon after a method, if its formal type follows.
    pub(super) fn eat_method_colon(&mut self) -> bool {
        let mut ahead = *self;
        let has_type = ahead.eat(b':') && ahead.peek() != b'$' && !ahead.is_at("nil") && {
            let mut after = ahead;
            after.sigil_name(b'@', "").is_err() || !(after.starts_line || matches!(after.peek(), b'[' | b'}' | 0))
        };
        if has_type {
            *self = ahead;
        }
        has_type
    }
}

impl<'a> Parser<'a> {
    pub(super) fn field_or_case(&mut self) -> Parsed<DeclId> {
        self.cursor.member_path().map(|path| self.resolve_member(path, None).decl)
    }

    pub(super) fn selector(&mut self) -> Parsed<DeclRef> {
        self.cursor.member_path().map(|path| self.resolve_member(path, None))
    }

    /// A method, and its formal type if that follows.
    pub(super) fn method(&mut self) -> Parsed<(DeclRef, Option<TypeId>)> {
        self.typed_path().map(|(path, ty)| (self.resolve_member(path, ty), ty))
    }

    /// The method of an entry in a table, which lists those that look alike in the order of their declarations.
    pub(super) fn slot_method(&mut self) -> Parsed<(DeclRef, Option<TypeId>)> {
        let (path, ty) = self.typed_path()?;
        let (key, first) = (self.key(path, ty), self.resolve_member(path, ty));
        let occurrence = *self.references.occurrences.entry(key).and_modify(|count| *count += 1).or_default();
        let method = self.references.candidates[&key].get(occurrence).copied().unwrap_or(first);
        self.keep_spelling(method, path);
        Ok((method, ty))
    }

    fn typed_path(&mut self) -> Parsed<(Path<'a>, Option<TypeId>)> {
        let path = self.cursor.member_path()?;
        Ok((path, if self.cursor.eat_method_colon() { Some(self.formal_type()?) } else { None }))
    }

    fn key(&self, path: Path<'a>, ty: Option<TypeId>) -> MemberKey<'a> {
        (path.text, ty.map(|ty| self.types.canonical(ty)))
    }

    pub(super) fn resolve_member(&mut self, path: Path<'a>, ty: Option<TypeId>) -> DeclRef {
        let key = self.key(path, ty);
        if let Some(&member) = self.glossary.members.get(&key) {
            return member;
        }
        let candidates = self.find_members(path, ty).unwrap_or_default();
        let member = if let [only] = *candidates { only } else { self.external_member(path) };
        self.keep_spelling(member, path);
        self.references.candidates.insert(key, candidates);
        self.glossary.members.insert(key, member);
        member
    }

    fn keep_spelling(&mut self, member: DeclRef, path: Path<'_>) {
        self.module.text.member_names.entry(member).or_insert_with(|| Symbol::new(path.text));
    }

    /// Its name is the whole of its text.
    fn external_member(&self, path: Path<'_>) -> DeclRef {
        let is_case = path.suffix.starts_with("enumelt");
        let mut decl =
            Decl::new(if is_case { DeclKind::Case } else { DeclKind::Var }, Symbol::new(path.text), None, Span::NONE);
        decl.modifiers.is_external = true;
        DeclRef { decl: self.types.declare(decl), entry: if is_case { Entry::Case } else { Entry::Function } }
    }

    fn find_members(&self, path: Path<'_>, ty: Option<TypeId>) -> Option<Vec<DeclRef>> {
        // Swift 5 adds the number of times that the function is uncurried. Anything else makes it another function.
        let mut words = path.suffix.split('.').filter(|word| word.parse::<u8>().is_err());
        let kind = words.next().unwrap_or_default();
        let accessor = ACCESSOR_NAMES.iter().find(|(_, name)| *name == kind).map(|&(accessor, _)| accessor);
        let entry = ENTRY_NAMES.iter().find(|(_, name)| *name == kind).map(|&(entry, _)| entry);
        if words.next().is_some() || (accessor.is_none() && entry.is_none() && !kind.is_empty()) {
            return None;
        }
        let candidates =
            self.sema.sil_members(self.owner(path.owner)?, Symbol::new(path.name)).into_iter().filter(|&decl| {
                let label = |label: &Symbol| if label.is_empty() { "_" } else { label.as_str() };
                path.labels.is_empty()
                    || self.types.decl(decl).labels.iter().map(label).eq(path.labels.split_terminator(':'))
            });
        let reference = |decl| {
            // An internal property of our library may share its name, and nothing else, with one of the real library's.
            let is_internal = path.name.starts_with('_') && !matches!(path.name, "_value" | "_rawValue");
            if self.glossary.is_dump
                && is_internal
                && self.types.decl(decl).modifiers.is_stored
                && self.sema.is_library(decl)
            {
                return None;
            }
            let decl = if let Some(kind) = accessor { self.sema.accessor(decl, kind)? } else { decl };
            let implied = match self.types.decl(decl).kind {
                DeclKind::Case => Entry::Case,
                DeclKind::Init => Entry::Initializer,
                _ => Entry::Function,
            };
            Some(DeclRef { decl, entry: entry.unwrap_or(implied) })
        };
        Some(self.matching_overloads(candidates.filter_map(reference).collect(), ty))
    }

    /// Our library may lack the overload that is meant, so one of its methods must match even if it is alone.
    fn matching_overloads(&self, mut candidates: Vec<DeclRef>, ty: Option<TypeId>) -> Vec<DeclRef> {
        let is_settled = matches!(*candidates, [only] if !self.sema.is_library(only.decl));
        if let Some(written) = ty.filter(|_| !is_settled) {
            let shape = self.call_shape(written);
            let is_alike = |ty| self.call_shape(ty) == shape && self.may_share_bounds(ty, written);
            candidates.retain(|&candidate| formal_type(self.types, candidate).is_some_and(is_alike));
        }
        candidates
    }

    /// False if the methods bound their own generic parameters by protocols, and by none in common.
    fn may_share_bounds(&self, method: TypeId, other: TypeId) -> bool {
        let types = self.types;
        let [bounds, others] = [method, other].map(|ty| {
            let signature = types.as_function(ty).map_or(SignatureId::EMPTY, |function| function.signature);
            let bound = |requirement: &Requirement| match *requirement {
                Requirement::Conforms { subject, protocol } => {
                    matches!(types.kind(subject), TypeKind::Param { depth: 1.., .. }).then_some(protocol)
                }
                _ => None,
            };
            types.signature(signature).requirements.iter().filter_map(bound).collect::<Vec<_>>()
        });
        bounds.is_empty() || others.is_empty() || bounds.iter().any(|bound| others.contains(bound))
    }

    /// What tells overloads apart: whether it is static, and the types of its parameters and its result.
    fn call_shape(&self, method: TypeId) -> Option<(bool, Vec<TypeId>)> {
        let outer = self.types.as_function(method)?;
        let inner = self.types.as_function(outer.result)?;
        let is_static = matches!(self.types.kind(outer.params.first()?.ty), TypeKind::Metatype { .. });
        let parts = inner.params.iter().map(|param| param.ty).chain([inner.result]);
        Some((is_static, parts.map(|ty| self.types.canonical(self.types.reduce(ty, outer.signature))).collect()))
    }

    /// The type or protocol that a dotted path names.
    pub(super) fn owner(&self, path: &str) -> Option<DeclId> {
        let mut names = path.split('.').map(|name| name.trim_matches('`'));
        let first = names.next().filter(|first| !self.is_local_type(first))?;
        let is_own =
            |&decl: &DeclId| self.types.decl(decl).parent == Some(self.module_decl) && !self.glossary.is_library;
        let top = |name: &str| self.references.types_named(name).find(is_own).or_else(|| self.sema.library_type(name));
        let outermost = top(first).or_else(|| match self.module_named(first)? {
            module if module == self.module_decl => top(names.next()?),
            _ => self.sema.library_type(names.next()?),
        })?;
        names.try_fold(outermost, |outer, name| {
            self.sema.sil_members(outer, Symbol::new(name)).into_iter().find(|&decl| is_type(self.types, decl))
        })
    }
}
