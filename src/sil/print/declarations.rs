//! The Swift declarations that a module made from source starts with, without bodies, as swiftc prints them.
//!
//! Invariant: they declare every type that the module's SIL names, so that it can be read back. SIL has no local
//! types, so those are moved to the top level.

use crate::base::Symbol;
use crate::sema::Sema;
use crate::types::{
    Access, Decl, DeclId, DeclKind, Fixity, GenericParam, Requirement, SignatureId, TypeId, TypeKind, TypePrinter,
    TypeStyle, Types,
};

/// The attributes that bear on the meaning of SIL.
const KEPT_ATTRIBUTES: [&str; 6] =
    ["differentiable", "derivative", "transpose", "noDerivative", "_silgen_name", "_cdecl"];

/// The text of each top-level declaration of the user's module.
pub(crate) fn declarations(sema: &Sema<'_>) -> Vec<String> {
    let Some(module) = sema.user_module() else { return Vec::new() };
    let (mut texts, mut pending) = (Vec::new(), vec![module]);
    while let Some(id) = pending.pop() {
        let decl = sema.types.decl(id);
        pending.extend(decl.members().into_iter().rev());
        let is_nominal = matches!(decl.kind, DeclKind::Struct | DeclKind::Enum | DeclKind::Class);
        let is_printed_at_top = if sema.is_local(id) { is_nominal } else { decl.parent == Some(module) };
        if is_printed_at_top {
            let mut printer = DeclarationPrinter { sema, types: sema.types, module, out: String::new(), depth: 0 };
            printer.declaration(id);
            texts.extend(Some(printer.out.trim_end().to_owned()).filter(|text| !text.is_empty()));
        }
    }
    texts
}

struct DeclarationPrinter<'a> {
    sema: &'a Sema<'a>,
    types: &'a Types,
    module: DeclId,
    out: String,
    depth: usize,
}

impl DeclarationPrinter<'_> {
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn put_if(&mut self, is_wanted: bool, text: &str) {
        self.put(if is_wanted { text } else { "" });
    }

    fn name(&mut self, name: Symbol) {
        let quote = if super::references::is_keyword(name.as_str()) { "`" } else { "" };
        self.out.extend([quote, if name.is_empty() { "_" } else { name.as_str() }, quote]);
    }

    /// Prints types as `context` would name them.
    fn within(&mut self, context: DeclId) -> TypePrinter<'_> {
        let style = TypeStyle::Sil { module: Some(self.module) };
        TypePrinter::new(self.types, &mut self.out, style, self.sema.generic_signature(context))
    }

    fn declaration(&mut self, id: DeclId) {
        let decl = self.types.decl(id);
        if matches!(decl.kind, DeclKind::Module | DeclKind::Accessor(_)) {
            return;
        }
        self.sema.complete(id);
        self.put(&"  ".repeat(self.depth));
        self.attributes_and_modifiers(id, decl);
        match decl.kind {
            DeclKind::Struct => self.type_declaration("struct ", id),
            DeclKind::Enum => self.type_declaration("enum ", id),
            DeclKind::Class => self.type_declaration("class ", id),
            DeclKind::Protocol => self.type_declaration("protocol ", id),
            DeclKind::Extension => self.type_declaration("extension ", id),
            DeclKind::TypeAlias => self.alias(id, decl),
            DeclKind::AssociatedType => {
                self.put("associatedtype ");
                self.name(decl.name);
            }
            DeclKind::Var => self.variable(id, decl),
            DeclKind::Case => self.case(id, decl),
            DeclKind::Deinit => self.put("deinit"),
            _ => self.function(id, decl),
        }
        self.put("\n");
    }

    fn attributes_and_modifiers(&mut self, id: DeclId, decl: &Decl) {
        let (sema, modifiers) = (self.sema, decl.modifiers);
        self.put_if(decl.kind == DeclKind::Var && modifiers.is_stored, "@_hasStorage ");
        self.put_if(modifiers.no_derivative && !sema.has_attribute(id, "noDerivative"), "@noDerivative ");
        for attribute in &sema.annotations(id).attributes {
            let text = sema.sources.text(attribute.span);
            if KEPT_ATTRIBUTES.iter().any(|kept| text.trim_start_matches('@').starts_with(kept)) {
                self.out.extend([text, " "]);
            }
        }
        let in_class = self.types.enclosing_type_decl(id).is_some_and(|it| self.types.decl(it).kind == DeclKind::Class);
        let is_method = matches!(decl.kind, DeclKind::Func | DeclKind::Var | DeclKind::Subscript);
        self.put_if(modifiers.access >= Access::Public && !sema.is_requirement(id), "public ");
        self.put_if(modifiers.is_final && (decl.kind == DeclKind::Class || (in_class && is_method)), "final ");
        self.put_if(
            in_class && (is_method || decl.kind == DeclKind::Init) && sema.overridden(id).is_some(),
            "override ",
        );
        self.put_if(modifiers.is_static, if in_class && !modifiers.is_final { "class " } else { "static " });
        self.put_if(modifiers.is_required, "required ");
        self.put_if(modifiers.is_convenience, "convenience ");
        self.put_if(modifiers.is_indirect, "indirect ");
        self.put_if(decl.kind == DeclKind::Func && modifiers.is_mutating, "mutating ");
        self.put_if(decl.kind == DeclKind::Func && modifiers.is_consuming, "__consuming ");
        self.put_if(modifiers.fixity == Some(Fixity::Prefix), "prefix ");
        self.put_if(modifiers.fixity == Some(Fixity::Postfix), "postfix ");
    }

    fn type_declaration(&mut self, keyword: &str, id: DeclId) {
        let (types, decl) = (self.types, self.types.decl(id));
        let nominal = self.sema.nominal_of(id).unwrap_or(id);
        self.put(keyword);
        if decl.kind == DeclKind::Extension {
            self.within(id).nominal(nominal, &[]);
        } else {
            self.within(id).declared_name(id);
        }
        match decl.kind {
            DeclKind::Protocol => self.primary_associated_types(id),
            DeclKind::Extension => {}
            _ => self.generic_parameters(id),
        }
        let mut separator = " : ";
        if let Some(&superclass) = decl.superclass.get().filter(|_| decl.kind == DeclKind::Class) {
            self.put(std::mem::replace(&mut separator, ", "));
            self.within(id).ty(superclass);
        }
        let conformances = types.conformances_of(nominal).into_iter().map(|it| types.conformance(it));
        let adopted = conformances.filter(|conformance| conformance.context == id).map(|it| it.protocol);
        let requirements = decl.requirements.get().map_or(&[][..], |it| it);
        let inherited = |requirement: &Requirement| match *requirement {
            Requirement::Conforms { subject, protocol } if subject == types.param(0, 0) => Some(protocol),
            _ => None,
        };
        for protocol in adopted.chain(requirements.iter().filter_map(inherited)) {
            self.put(std::mem::replace(&mut separator, ", "));
            self.within(id).nominal(protocol, &[]);
        }
        match decl.kind {
            DeclKind::Protocol => {
                self.where_clause(id, requirements.iter().copied().filter(|it| inherited(it).is_none()))
            }
            DeclKind::Extension => self.added_requirements(id, self.sema.generic_signature(nominal)),
            _ => self.added_requirements(id, self.outer_signature(id)),
        }
        self.put(" {\n");
        self.depth += 1;
        decl.members()
            .into_iter()
            .filter(|&member| !self.sema.is_local(member))
            .for_each(|member| self.declaration(member));
        self.depth -= 1;
        self.put(&"  ".repeat(self.depth));
        self.put("}");
    }

    fn primary_associated_types(&mut self, protocol: DeclId) {
        let names: Vec<_> =
            self.sema.primary_associated_types(protocol).iter().map(|it| it.name.name.as_str()).collect();
        self.put_if(!names.is_empty(), &format!("<{}>", names.join(", ")));
    }

    /// A type that is moved out of a function takes that function's generic parameters as its own.
    fn outer_signature(&self, id: DeclId) -> SignatureId {
        let parent = self.types.decl(id).parent.filter(|_| self.depth > 0);
        parent.map_or(SignatureId::EMPTY, |parent| self.sema.generic_signature(parent))
    }

    fn generic_parameters(&mut self, id: DeclId) {
        let outer = self.types.signature(self.outer_signature(id)).params.len();
        let all = &self.types.signature(self.sema.generic_signature(id)).params;
        let own: Vec<_> =
            all.iter().skip(outer).map(|&GenericParam { depth, index, .. }| self.types.param(depth, index)).collect();
        self.within(id).arguments(&own);
    }

    fn added_requirements(&mut self, id: DeclId, outer: SignatureId) {
        let [own, outer] = [self.sema.generic_signature(id), outer].map(|it| &self.types.signature(it).requirements);
        self.where_clause(id, own.iter().copied().filter(|requirement| !outer.contains(requirement)));
    }

    fn where_clause(&mut self, id: DeclId, requirements: impl Iterator<Item = Requirement>) {
        for (index, requirement) in requirements.enumerate() {
            self.put(if index == 0 { " where " } else { ", " });
            self.within(id).requirement(requirement);
        }
    }

    fn alias(&mut self, id: DeclId, decl: &Decl) {
        self.put("typealias ");
        self.name(decl.name);
        self.generic_parameters(id);
        self.put(" = ");
        self.within(id).ty(decl.ty());
    }

    fn variable(&mut self, id: DeclId, decl: &Decl) {
        if let TypeKind::Reference { kind, .. } = self.types.kind(decl.ty()) {
            self.put(kind.keyword());
        }
        self.put(if decl.modifiers.is_let { "let " } else { "var " });
        self.name(decl.name);
        self.put(": ");
        let ty = self.sema.interface_type(id);
        self.within(id).ty(ty);
        self.accessors(id);
    }

    fn accessors(&mut self, storage: DeclId) {
        let (sema, decl) = (self.sema, self.types.decl(storage));
        self.put(if sema.is_getter_mutating(storage) { " { mutating get" } else { " { get" });
        if sema.is_settable(storage) {
            let owner = self.types.enclosing_type_decl(storage).filter(|_| !decl.modifiers.is_static);
            let would_mutate = owner.is_some_and(|owner| self.types.decl(owner).kind != DeclKind::Class);
            self.put(if would_mutate && !sema.is_setter_mutating(storage) { " nonmutating set" } else { " set" });
        }
        self.put(" }");
    }

    fn case(&mut self, id: DeclId, decl: &Decl) {
        self.put("case ");
        self.name(decl.name);
        let Some(function) = self.types.as_function(self.sema.interface_type(id)) else { return };
        for (index, param) in function.params.iter().enumerate() {
            self.put(if index == 0 { "(" } else { ", " });
            if let Some(&label) = decl.labels.get(index).filter(|label| !label.is_empty()) {
                self.name(label);
                self.put(": ");
            }
            self.within(id).ty(param.ty);
        }
        self.put(if function.params.is_empty() { "()" } else { ")" });
    }

    /// A function, an initializer or a subscript.
    fn function(&mut self, id: DeclId, decl: &Decl) {
        match decl.kind {
            DeclKind::Init => self.put(if decl.modifiers.is_failable { "init?" } else { "init" }),
            DeclKind::Subscript => self.put("subscript"),
            _ => {
                self.put("func ");
                self.name(decl.name);
                self.put_if(decl.modifiers.fixity.is_some(), " ");
            }
        }
        self.generic_parameters(id);
        let Some(function) = self.types.as_function(self.sema.interface_type(id)) else { return self.put("()") };
        let names = self.sema.parameters(id);
        self.put("(");
        for (index, &param) in function.params.iter().enumerate() {
            let (label, name) =
                (decl.labels.get(index).copied().unwrap_or_default(), names.get(index).map(|it| it.name));
            self.put_if(index > 0, ", ");
            if decl.modifiers.fixity.is_none() && (name != Some(label) || decl.kind == DeclKind::Subscript) {
                self.name(label);
                self.put(" ");
            }
            self.name(name.unwrap_or(label));
            self.put(": ");
            self.within(id).formal_parameter(param);
        }
        self.put(")");
        self.put_if(function.throws, if decl.modifiers.rethrows { " rethrows" } else { " throws" });
        if decl.kind == DeclKind::Subscript || (decl.kind == DeclKind::Func && function.result != TypeId::VOID) {
            self.put(" -> ");
            match self.types.kind(function.result) {
                TypeKind::DynamicSelf(_) => self.put("Self"),
                _ => self.within(id).ty(function.result),
            }
        }
        self.added_requirements(id, self.outer_signature(id));
        if decl.kind == DeclKind::Subscript {
            self.accessors(id);
        }
    }
}
