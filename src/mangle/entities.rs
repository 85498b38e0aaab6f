//! Mangles declarations and the contexts around them.

use super::Mangler;
use super::spelling::{operator_letters, standard_letter};
use super::writer::Entity;
use crate::base::Symbol;
use crate::types::{
    AccessorKind, ConformanceId, DeclId, DeclKind, DeclRef, Entry, Fixity, FunctionParam, FunctionType, MetatypeRepr,
    SignatureId, TypeId, TypeKind,
};

impl Mangler<'_> {
    pub(super) fn decl_ref(&mut self, DeclRef { decl, entry }: DeclRef) {
        match entry {
            Entry::Function | Entry::Case | Entry::Initializer | Entry::Destroyer => self.entity(decl),
            Entry::Allocator => self.initializer(decl, "fC"),
            Entry::Deallocator => {
                self.context_of(decl);
                self.out.put("fD");
            }
            Entry::GlobalAddressor => self.storage(decl, "au"),
            Entry::DefaultArgument(index) => {
                self.entity(decl);
                self.out.put("fA");
                self.out.index(index.into());
            }
            Entry::PropertyInitializer | Entry::WrapperInitializer => {
                self.entity(decl);
                self.out.put(if entry == Entry::PropertyInitializer { "fi" } else { "fP" });
            }
        }
    }

    pub(super) fn entity(&mut self, id: DeclId) {
        let decl = self.types.decl(id);
        match decl.kind {
            DeclKind::Module => self.module(id),
            DeclKind::Extension => self.extension(id),
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol => self.nominal(id),
            DeclKind::Func => {
                self.qualified_name(id);
                self.declared_type(id, decl.ty(), false);
                self.out.put("F");
                self.mark_if_static(id);
            }
            DeclKind::Case => self.case(id),
            DeclKind::Init => self.initializer(id, "fc"),
            DeclKind::Deinit => {
                self.context_of(id);
                self.out.put("fd");
            }
            DeclKind::Var | DeclKind::Subscript => {
                self.storage(id, "p");
                self.mark_if_static(id);
            }
            DeclKind::Accessor(kind) => {
                let storage = decl.parent.unwrap_or(id);
                self.storage(storage, accessor_code(kind));
                self.mark_if_static(storage);
            }
            DeclKind::TypeAlias | DeclKind::AssociatedType => {
                self.qualified_name(id);
                self.out.put("a");
            }
        }
    }

    fn context_of(&mut self, decl: DeclId) {
        let Some(parent) = self.types.decl(decl).parent else { return self.out.put("So") };
        self.entity(parent);
        if self.types.decl(parent).kind == DeclKind::Var {
            self.out.put("fi");
        }
    }

    fn module(&mut self, inside: DeclId) {
        match self.module_name(inside) {
            name if name.as_str() == "Swift" => self.out.put("s"),
            name => self.out.identifier(name),
        }
    }

    fn module_name(&self, inside: DeclId) -> Symbol {
        self.types.decl(self.types.ancestors(inside).last().unwrap_or(inside)).name
    }

    /// The type or protocol that an extension extends.
    pub(super) fn extended(&self, extension: DeclId) -> Option<DeclId> {
        let decl = self.types.decl(extension);
        match self.types.kind(decl.ty()) {
            TypeKind::Nominal { decl, .. } => Some(*decl),
            TypeKind::Existential(existential) => existential.protocols.first().copied(),
            _ => None,
        }
    }

    /// An extension that adds no requirements to a concrete type of its own module is mangled as that type.
    fn extension(&mut self, id: DeclId) {
        let Some(nominal) = self.extended(id) else { return self.module(id) };
        self.nominal(nominal);
        let (own, inherited) = (self.types.decl(id).signature(), self.types.decl(nominal).signature());
        let is_constrained = self.types.canonical_signature(own) != self.types.canonical_signature(inherited);
        if is_constrained
            || self.types.decl(nominal).kind == DeclKind::Protocol
            || self.module_name(id) != self.module_name(nominal)
        {
            self.module(id);
            self.generic_signature(own, inherited);
            self.out.put("E");
        }
    }

    /// Writes the abbreviation of one of Swift's own types, if it has one.
    fn standard_name(&mut self, id: DeclId) -> bool {
        let decl = self.types.decl(id);
        let parent = decl.parent.map(|parent| self.types.decl(parent));
        let is_swifts = parent.is_some_and(|it| it.kind == DeclKind::Module && it.name.as_str() == "Swift");
        let letter = is_swifts.then(|| standard_letter(decl.name.as_str())).flatten();
        letter.map(|letter| self.out.abbreviation(true, letter)).is_some()
    }

    pub(super) fn nominal(&mut self, id: DeclId) {
        if self.standard_name(id) || self.out.recall(Entity::Decl(id)) {
            return;
        }
        self.qualified_name(id);
        self.out.put(match self.types.decl(id).kind {
            DeclKind::Enum => "O",
            DeclKind::Class => "C",
            DeclKind::Protocol => "P",
            _ => "V",
        });
        self.out.remember(Entity::Decl(id));
    }

    /// A protocol where nothing else can stand, so without its `P`.
    pub(super) fn protocol(&mut self, id: DeclId) {
        if !self.standard_name(id) {
            self.qualified_name(id);
        }
    }

    pub(super) fn qualified_name(&mut self, id: DeclId) {
        let signature = self.signature;
        self.context_of(id);
        self.signature = signature;
        let decl = self.types.decl(id);
        match decl.modifiers.fixity {
            Some(fixity) => {
                self.out.identifier(Symbol::new(&operator_letters(decl.name.as_str())));
                self.out.put(match fixity {
                    Fixity::Infix => "oi",
                    Fixity::Prefix => "op",
                    Fixity::Postfix => "oP",
                });
            }
            None => self.out.identifier(decl.name),
        }
        if decl.parent.is_some_and(|parent| has_locals(self.types.decl(parent).kind)) {
            self.out.put("L");
            self.out.index(decl.discriminator as usize);
        } else if decl.discriminator != 0 {
            self.out.identifier(Symbol::new(&format!("_{}", decl.discriminator)));
            self.out.put("LL");
        }
    }

    fn mark_if_static(&mut self, decl: DeclId) {
        if self.types.decl(decl).modifiers.is_static {
            self.out.put("Z");
        }
    }

    fn initializer(&mut self, id: DeclId, code: &str) {
        self.context_of(id);
        self.declared_type(id, self.types.decl(id).ty(), true);
        self.out.put(code);
    }

    fn storage(&mut self, id: DeclId, accessor: &str) {
        let decl = self.types.decl(id);
        if decl.kind == DeclKind::Subscript {
            self.context_of(id)
        } else {
            self.qualified_name(id)
        }
        let ty = match *self.types.kind(decl.ty()) {
            TypeKind::Reference { referent, .. } if accessor != "p" => referent,
            _ => decl.ty(),
        };
        self.declared_type(id, ty, true);
        self.out.put(if decl.kind == DeclKind::Subscript { "i" } else { "v" });
        self.out.put(accessor);
    }

    /// A case is a function from its enum's metatype to the value, or to a function of its payload.
    fn case(&mut self, id: DeclId) {
        self.qualified_name(id);
        let (types, decl) = (self.types, self.types.decl(id));
        let owner = types.decl(decl.parent.unwrap_or(id));
        let mut result = owner.ty();
        if let Some(&payload) = decl.ty.get() {
            let spread = types.as_tuple(payload).filter(|elements| elements.len() == decl.labels.len());
            let params = spread.map_or_else(|| vec![payload], |all| all.iter().map(|element| element.ty).collect());
            result = types.function(FunctionType::new(params.into_iter().map(FunctionParam::new), result));
        }
        let metatype = FunctionParam::new(types.metatype(owner.ty(), MetatypeRepr::Formal));
        self.signature = owner.signature();
        self.out.put("y");
        self.function_signature(&FunctionType::new([metatype], result), false);
        self.generic_signature(owner.signature(), SignatureId::EMPTY);
        self.out.put("F");
    }

    /// Labels, the type, and whatever the declaration adds to the generic signature around it.
    fn declared_type(&mut self, id: DeclId, ty: TypeId, as_type: bool) {
        let decl = self.types.decl(id);
        let outer = decl.parent.map_or(SignatureId::EMPTY, |parent| self.types.decl(parent).signature());
        let own = if decl.kind == DeclKind::Var { outer } else { decl.signature() };
        self.signature = own;
        let enclosing_owner = self.opaque_owner.replace(id);
        if let Some(function) = self.types.as_function(ty) {
            let has_labels = decl.labels.iter().any(|&label| label != Symbol::EMPTY);
            if has_labels {
                for &label in &decl.labels {
                    if label == Symbol::EMPTY { self.out.put("_") } else { self.out.identifier(label) }
                }
            } else if !function.params.is_empty() {
                self.out.put("y");
            }
            self.function_signature(function, has_labels);
            if as_type {
                self.function_kind(function, false);
            }
        } else {
            self.ty(ty);
        }
        self.opaque_owner = enclosing_owner;
        if self.generic_signature(own, outer) && as_type {
            self.out.put("u");
        }
    }

    pub(super) fn conformance(&mut self, id: ConformanceId) {
        let conformance = self.types.conformance(id);
        let nominal = self.types.decl(conformance.nominal);
        self.signature = nominal.signature();
        self.ty(nominal.ty());
        self.protocol(conformance.protocol);
        self.module(conformance.context);
        self.generic_signature(self.types.decl(conformance.context).signature(), nominal.signature());
    }
}

fn has_locals(kind: DeclKind) -> bool {
    matches!(kind, DeclKind::Func | DeclKind::Init | DeclKind::Deinit | DeclKind::Accessor(_))
}

fn accessor_code(kind: AccessorKind) -> &'static str {
    match kind {
        AccessorKind::Get => "g",
        AccessorKind::Set => "s",
        AccessorKind::Read => "r",
        AccessorKind::Modify => "M",
        AccessorKind::WillSet => "w",
        AccessorKind::DidSet => "W",
    }
}
