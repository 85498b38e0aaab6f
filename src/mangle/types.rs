//! Mangles formal and lowered types.

use cranelift_entity::EntityRef;

use super::Mangler;
use super::writer::Entity;
use crate::base::Symbol;
use crate::types::{
    BuiltinType, Coroutine, DeclId, DeclKind, Differentiability, Existential, FunctionParam, FunctionType, Known,
    MetatypeRepr, ParamConvention, ParamOwnership, ReferenceKind, Representation, ResultConvention, SignatureId,
    SilFunctionType, SilParam, SilResult, SubsId, TypeId, TypeKind,
};

/// Past these, a type is named by its ID. That bounds the stack, and the name of a type that shares subtrees.
const MAX_DEPTH: usize = 64;
const MAX_LENGTH: usize = 4096;

impl Mangler<'_> {
    pub(super) fn ty(&mut self, ty: TypeId) {
        let ty = self.types.canonical(ty);
        if self.types.depth(ty) > MAX_DEPTH || self.out.text.len() > MAX_LENGTH {
            return self.unknown_struct(Symbol::new(&format!("_type{}", ty.index())));
        }
        match self.types.kind(ty) {
            TypeKind::Builtin(builtin) => self.builtin(*builtin),
            TypeKind::Nominal { decl, args } if args.is_empty() => self.nominal(*decl),
            TypeKind::Nominal { decl, args } => self.shared(ty, |this| this.bound_generic(*decl, *args)),
            TypeKind::External { parent, name, args } => self.external(*parent, *name, *args),
            TypeKind::Tuple(elements) => {
                self.list(elements, |this, element| {
                    this.ty(element.ty);
                    if element.label != Symbol::EMPTY {
                        this.out.identifier(element.label);
                    }
                });
                self.out.put("t");
            }
            TypeKind::Function(function) => {
                self.function_signature(function, false);
                self.function_kind(function, false);
            }
            TypeKind::SilFunction(function) => self.sil_function(function),
            TypeKind::Param { depth: 0, index: 0 } => self.out.put("x"),
            TypeKind::Param { .. } => self.about_param("q", ty),
            TypeKind::Member { base, name } => self.shared(ty, |this| this.member(ty, *base, *name)),
            TypeKind::Metatype { instance, repr } => self.metatype(*instance, *repr, ["m", "XM"]),
            TypeKind::ExistentialMetatype { instance, repr } => self.metatype(*instance, *repr, ["Xp", "Xm"]),
            TypeKind::Existential(existential) => self.existential(existential),
            TypeKind::Opaque { decl, index, args } => self.opaque(ty, *decl, usize::from(*index), *args),
            TypeKind::DynamicSelf(class) => self.suffixed(*class, "XD"),
            TypeKind::Box { signature, fields, args } => {
                self.list(fields, |this, field| this.suffixed(field.ty, if field.is_mutable { "z" } else { "" }));
                if !signature.is_empty() {
                    self.list(self.types.list(*args), |this, &arg| this.ty(arg));
                    self.generic_signature(*signature, SignatureId::EMPTY);
                }
                self.out.put(if signature.is_empty() { "Xx" } else { "XX" });
            }
            TypeKind::Reference { kind: ReferenceKind::Weak, referent } => self.suffixed(*referent, "Xw"),
            TypeKind::Reference { kind: ReferenceKind::Unowned, referent } => self.suffixed(*referent, "Xo"),
            TypeKind::Reference { kind: ReferenceKind::Unmanaged, referent } => self.suffixed(*referent, "Xu"),
            TypeKind::Opened { existential: inner, .. }
            | TypeKind::Wrapped { inner, .. }
            | TypeKind::Sugar { underlying: inner, .. } => self.ty(*inner),
            TypeKind::Variable(_) | TypeKind::Unknown | TypeKind::Error => self.out.put("Xe"),
        }
    }

    /// Writes a type that is spelled out only the first time.
    fn shared(&mut self, ty: TypeId, spell: impl FnOnce(&mut Self)) {
        if !self.out.recall(Entity::Type(ty)) {
            spell(self);
            self.out.remember(Entity::Type(ty));
        }
    }

    pub(super) fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        if items.is_empty() {
            self.out.put("y");
        }
        for (position, item) in items.iter().enumerate() {
            write(self, item);
            self.out.separator(position);
        }
    }

    fn suffixed(&mut self, ty: TypeId, suffix: &str) {
        self.ty(ty);
        self.out.put(suffix);
    }

    fn builtin(&mut self, builtin: BuiltinType) {
        let text = match builtin {
            BuiltinType::Integer(bits) => format!("Bi{bits}_"),
            BuiltinType::Float(kind) => format!("Bf{}_", kind as u8),
            BuiltinType::IntegerVector { lanes, bits } => format!("Bi{bits}_Bv{lanes}_"),
            BuiltinType::FloatVector { lanes, element } => format!("Bf{}_Bv{lanes}_", element as u8),
            BuiltinType::Word => "Bw".into(),
            BuiltinType::IntLiteral => "BI".into(),
            BuiltinType::RawPointer => "Bp".into(),
            BuiltinType::NativeObject => "Bo".into(),
            BuiltinType::BridgeObject => "Bb".into(),
            BuiltinType::Other(name) => return self.unknown_struct(name),
        };
        self.out.put(&text);
    }

    /// A type whose module and kind are not known is written as an imported struct.
    fn unknown_struct(&mut self, name: Symbol) {
        self.external(None, name, SubsId::EMPTY);
    }

    fn external(&mut self, parent: Option<TypeId>, name: Symbol, args: SubsId) {
        match parent {
            Some(parent) => self.ty(parent),
            None => self.out.put("So"),
        }
        self.out.identifier(name);
        self.out.put("V");
        self.out.remember(Entity::Unnamed);
        if !args.is_empty() {
            self.arguments(args);
            self.out.put("G");
            self.out.remember(Entity::Unnamed);
        }
    }

    fn arguments(&mut self, args: SubsId) {
        self.out.put("y");
        self.types.list(args).iter().for_each(|&arg| self.ty(arg));
    }

    fn bound_generic(&mut self, decl: DeclId, args: SubsId) {
        let args = self.types.list(args);
        if self.types.is_known(decl, Known::Optional) {
            return self.suffixed(args[0], "Sg");
        }
        self.nominal(decl);
        self.arguments_by_level(decl, args);
        self.out.put("G");
    }

    /// One list for each type around `decl`, outermost first, and one for `decl` itself.
    fn arguments_by_level(&mut self, decl: DeclId, args: &[TypeId]) {
        let outer = self.types.decl(decl).parent.and_then(|parent| match self.types.decl(parent).kind {
            DeclKind::Extension => self.extended(parent),
            DeclKind::Module => None,
            DeclKind::Struct | DeclKind::Enum | DeclKind::Class => Some(parent),
            _ => Some(parent).filter(|&function| !self.types.decl(function).signature().is_empty()),
        });
        let count_of = |decl| self.types.signature(self.types.decl(decl).signature()).params.len();
        let (inherited, own) = args.split_at(outer.map_or(0, count_of).min(args.len()));
        if let Some(outer) = outer {
            self.arguments_by_level(outer, inherited);
        }
        self.out.put(if outer.is_some() { "_" } else { "y" });
        own.iter().for_each(|&arg| self.ty(arg));
    }

    fn member(&mut self, ty: TypeId, base: TypeId, name: Symbol) {
        let root = self.types.member_root(ty);
        if !self.types.is_type_parameter(root) {
            self.ty(base);
            self.out.identifier(name);
            return self.out.put("Qx");
        }
        let is_nested = self.member_path(ty);
        match (root == self.types.param(0, 0), is_nested) {
            (true, false) => self.out.put("Qz"),
            (true, true) => self.out.put("QZ"),
            (false, false) => self.about_param("Qy", root),
            (false, true) => self.about_param("QY", root),
        }
    }

    fn metatype(&mut self, instance: TypeId, repr: MetatypeRepr, [formal, lowered]: [&str; 2]) {
        self.suffixed(instance, if repr == MetatypeRepr::Formal { formal } else { lowered });
        self.out.put(match repr {
            MetatypeRepr::Formal => "",
            MetatypeRepr::Thin => "t",
            MetatypeRepr::Thick => "T",
            MetatypeRepr::ObjC => "o",
        });
    }

    fn existential(&mut self, existential: &Existential) {
        self.list(&existential.protocols, |this, &protocol| this.protocol(protocol));
        match existential.superclass {
            Some(class) => self.suffixed(class, "Xc"),
            None => self.out.put(if existential.is_any_object { "Xl" } else { "p" }),
        }
        if !existential.constraints.is_empty() {
            self.list(&existential.constraints, |this, &(name, ty)| {
                this.ty(ty);
                this.out.identifier(name);
                if let Some(protocol) = this.declaring_protocol(&existential.protocols, name) {
                    this.nominal(protocol);
                }
                this.out.put("Rts");
                this.out.remember(Entity::Unnamed);
            });
            self.out.put("XP");
        }
    }

    fn opaque(&mut self, ty: TypeId, decl: DeclId, index: usize, args: SubsId) {
        match (self.opaque_owner == Some(decl), index.checked_sub(1)) {
            (true, None) => self.out.put("Qr"),
            (true, Some(later)) => {
                self.out.put("QR");
                self.out.index(later);
            }
            (false, _) => self.shared(ty, |this| {
                let signature = this.signature;
                this.entity(decl);
                this.signature = signature;
                this.out.put("QO");
                this.arguments(args);
                this.out.put("Qo");
                this.out.index(index);
            }),
        }
    }

    /// The result, parameters and effects. A lone parameter is not a list, unless it has a label or could be read as one.
    pub(super) fn function_signature(&mut self, function: &FunctionType, has_labels: bool) {
        if self.types.same(function.result, TypeId::VOID) {
            self.out.put("y")
        } else {
            self.ty(function.result)
        }
        match function.params[..] {
            [] => self.out.put("y"),
            [only] if !has_labels && !only.is_variadic && self.types.as_tuple(only.ty).is_none() => self.param(&only),
            _ => {
                self.list(&function.params, Self::param);
                self.out.put("t");
            }
        }
        if function.throws {
            self.out.put("K");
        }
        if function.differentiability != Differentiability::None {
            self.out.put("Yj");
            self.out.put(differentiability_code(function.differentiability));
        }
    }

    fn param(&mut self, param: &FunctionParam) {
        let ty = self.types.array_element(param.ty).filter(|_| param.is_variadic).unwrap_or(param.ty);
        match self.types.as_function(ty) {
            Some(function) if param.is_autoclosure => {
                self.function_signature(function, false);
                self.function_kind(function, true);
            }
            _ => self.ty(ty),
        }
        if param.no_derivative {
            self.out.put("Yk");
        }
        self.out.put(match param.ownership {
            ParamOwnership::Default => "",
            ParamOwnership::Inout => "z",
            ParamOwnership::Owned => "n",
            ParamOwnership::Shared => "h",
        });
        if param.is_variadic {
            self.out.put("d");
        }
    }

    pub(super) fn function_kind(&mut self, function: &FunctionType, is_autoclosure: bool) {
        self.out.put(match (function.representation, is_autoclosure, function.is_noescape) {
            (Representation::C, ..) => "XC",
            (Representation::Block, ..) => "XB",
            (Representation::Thin, ..) => "Xf",
            (_, true, true) => "XK",
            (_, true, false) => "XA",
            (_, false, true) => "XE",
            (_, false, false) => "c",
        });
    }

    fn sil_function(&mut self, function: &SilFunctionType) {
        let outer = self.signature;
        self.signature = [function.pattern, function.signature].into_iter().find(|it| !it.is_empty()).unwrap_or(outer);
        function.params.iter().for_each(|param| self.ty(param.ty));
        function.results.iter().for_each(|result| self.ty(result.ty));
        function.yields.iter().for_each(|yielded| self.ty(yielded.ty));
        function.error.iter().for_each(|error| self.ty(error.ty));
        self.generic_signature(function.signature, SignatureId::EMPTY);
        let has_pattern = self.generic_signature(function.pattern, SignatureId::EMPTY);
        self.signature = outer;
        if has_pattern {
            self.arguments(function.pattern_args);
        }
        self.out.put(if has_pattern { "Is" } else { "I" });
        self.conventions(function);
        self.out.put("_");
    }

    fn conventions(&mut self, function: &SilFunctionType) {
        let out = &mut self.out;
        out.put(if function.is_noescape { "" } else { "e" });
        out.put(differentiability_code(function.differentiability));
        out.put(if function.representation.has_context() { param_code(function.callee) } else { "t" });
        out.put(match function.representation {
            Representation::Thick | Representation::Thin | Representation::Other(_) => "",
            Representation::Method => "M",
            Representation::WitnessMethod(_) => "W",
            Representation::C => "C",
            Representation::Block => "B",
        });
        out.put(match function.coroutine {
            Coroutine::None => "",
            Coroutine::YieldOnce => "A",
            Coroutine::YieldOnce2 => "I",
            Coroutine::YieldMany => "G",
        });
        let param = |prefix, it: &SilParam| (prefix, param_code(it.convention), it.no_derivative);
        let result = |prefix, it: &SilResult| (prefix, result_code(it.convention), it.no_derivative);
        let parts = (function.params.iter().map(|it| param("", it)))
            .chain(function.results.iter().map(|it| result("", it)))
            .chain(function.yields.iter().map(|it| param("Y", it)))
            .chain(function.error.iter().map(|it| result("z", it)));
        for (prefix, code, no_derivative) in parts {
            out.put(prefix);
            out.put(code);
            out.put(if no_derivative { "w" } else { "" });
        }
    }
}

fn differentiability_code(kind: Differentiability) -> &'static str {
    match kind {
        Differentiability::None => "",
        Differentiability::Normal => "d",
        Differentiability::Forward => "f",
        Differentiability::Reverse => "r",
        Differentiability::Linear => "l",
    }
}

fn param_code(convention: ParamConvention) -> &'static str {
    match convention {
        ParamConvention::Unowned => "y",
        ParamConvention::Guaranteed => "g",
        ParamConvention::Owned => "x",
        ParamConvention::In => "i",
        ParamConvention::InGuaranteed => "n",
        ParamConvention::Inout => "l",
        ParamConvention::InoutAliasable => "b",
    }
}

fn result_code(convention: ResultConvention) -> &'static str {
    match convention {
        ResultConvention::Unowned => "d",
        ResultConvention::Owned => "o",
        ResultConvention::Indirect => "r",
        ResultConvention::Autoreleased => "a",
        ResultConvention::UnownedInnerPointer => "u",
    }
}
