//! From formal types to the types of SIL values, and what must be done to copy those.
//!
//! Invariant: lowering a generic type and then substituting (`subst_lowered`) gives the type at which generic code
//! sees the value. Where that differs from lowering the substituted type, a value needs reabstraction.

use super::{
    BuiltinType, Contents, DeclId, DeclKind, Existential, FunctionParam, FunctionType, Known, MetatypeRepr,
    ParamConvention, ParamOwnership, ReferenceKind, ResultConvention, SignatureId, SilFunctionType, SilParam,
    SilResult, SubsId, TypeId, TypeKind, Types,
};

/// The type of a SIL value: `$T` or `$*T`, for a lowered `T`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct SilType {
    pub(crate) ty: TypeId,
    pub(crate) is_address: bool,
}

impl SilType {
    pub(crate) const fn object(ty: TypeId) -> Self {
        Self { ty, is_address: false }
    }

    pub(crate) const fn address(ty: TypeId) -> Self {
        Self { ty, is_address: true }
    }

    /// Another type of the same category.
    #[must_use]
    pub(crate) fn with(self, ty: TypeId) -> Self {
        Self { ty, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct TypeProperties {
    /// Copying needs no reference counting.
    pub(crate) is_trivial: bool,
    /// It cannot be loaded into an SSA value.
    pub(crate) is_address_only: bool,
    /// A part of it is undeclared, so the other two are guesses.
    pub(crate) is_uncertain: bool,
}

impl TypeProperties {
    const TRIVIAL: Self = Self { is_trivial: true, is_address_only: false, is_uncertain: false };
    const REFERENCE: Self = Self { is_trivial: false, ..Self::TRIVIAL };
    const ADDRESS_ONLY: Self = Self { is_address_only: true, ..Self::REFERENCE };
    const UNCERTAIN: Self = Self { is_uncertain: true, ..Self::REFERENCE };

    fn with(self, other: Self) -> Self {
        Self {
            is_trivial: self.is_trivial && other.is_trivial,
            is_address_only: self.is_address_only || other.is_address_only,
            is_uncertain: self.is_uncertain || other.is_uncertain,
        }
    }
}

/// The signature that conventions are chosen under; `None` for the most general abstraction, where all is indirect.
type Abstraction = Option<SignatureId>;

impl Types {
    /// Lowers a formal type as it is written under `signature`. A lowered type is left as it is.
    pub(crate) fn lower(&self, ty: TypeId, signature: SignatureId) -> TypeId {
        self.lower_at(ty, Some(signature))
    }

    /// Lowers a formal type as it stands in for a generic parameter.
    pub(crate) fn lower_opaque(&self, ty: TypeId) -> TypeId {
        self.lower_at(ty, None)
    }

    fn lower_at(&self, ty: TypeId, abstraction: Abstraction) -> TypeId {
        let kind = self.kind(ty);
        match *kind {
            TypeKind::Function(ref function) => self.sil_function(self.lower_function_at(function, abstraction)),
            TypeKind::Metatype { instance, repr: MetatypeRepr::Formal } => {
                let is_thin = abstraction.is_some() && self.has_single_metatype(instance);
                self.metatype(instance, if is_thin { MetatypeRepr::Thin } else { MetatypeRepr::Thick })
            }
            TypeKind::ExistentialMetatype { instance, repr: MetatypeRepr::Formal } => {
                self.intern(TypeKind::ExistentialMetatype { instance, repr: MetatypeRepr::Thick })
            }
            TypeKind::DynamicSelf(class) => class,
            TypeKind::Tuple(_) => self.intern(kind.map_operands(self, |it, _| self.lower_at(it, abstraction))),
            _ => self.optional_payload(ty).map_or(ty, |payload| self.optional(self.lower_at(payload, abstraction))),
        }
    }

    fn has_single_metatype(&self, instance: TypeId) -> bool {
        match self.kind(instance) {
            TypeKind::Nominal { decl, .. } => self.decl(*decl).kind != DeclKind::Class,
            TypeKind::Metatype { instance, .. } => self.has_single_metatype(*instance),
            TypeKind::Tuple(_) | TypeKind::Function(_) | TypeKind::Existential(_) | TypeKind::Builtin(_) => true,
            _ => false,
        }
    }

    /// Lowers a formal function type under `signature`, with tuples exploded into their elements.
    pub(crate) fn lower_function(&self, function: &FunctionType, signature: SignatureId) -> SilFunctionType {
        self.lower_function_at(function, Some(signature))
    }

    fn lower_function_at(&self, function: &FunctionType, abstraction: Abstraction) -> SilFunctionType {
        let mut lowered = SilFunctionType::thin(Vec::new(), Vec::new());
        for &param in &function.params {
            self.lower_param(param, abstraction, &mut lowered.params);
        }
        self.lower_result(function.result, abstraction, &mut lowered.results);
        lowered.error = function.throws.then(|| SilResult::new(self.any_error(), ResultConvention::Owned));
        lowered.representation = function.representation;
        if function.representation.has_context() {
            lowered.callee = ParamConvention::Guaranteed;
        }
        lowered.differentiability = function.differentiability;
        lowered.is_noescape = function.is_noescape;
        lowered
    }

    fn lower_param(&self, param: FunctionParam, abstraction: Abstraction, params: &mut Vec<SilParam>) {
        let is_inout = param.ownership == ParamOwnership::Inout;
        if let Some(elements) = self.as_tuple(param.ty).filter(|_| abstraction.is_some() && !is_inout) {
            for element in elements {
                self.lower_param(FunctionParam { ty: element.ty, ..param }, abstraction, params);
            }
            return;
        }
        let (ty, is_owned) = (self.lower_at(param.ty, abstraction), param.ownership == ParamOwnership::Owned);
        let lowered = match abstraction.filter(|&signature| !self.is_address_only(ty, signature)) {
            _ if is_inout => SilParam::new(ty, ParamConvention::Inout),
            Some(signature) if is_owned => self.owned_param(ty, signature),
            Some(signature) => self.guaranteed_param(ty, signature),
            None => SilParam::new(ty, if is_owned { ParamConvention::In } else { ParamConvention::InGuaranteed }),
        };
        params.push(SilParam { no_derivative: param.no_derivative, ..lowered });
    }

    fn lower_result(&self, result: TypeId, abstraction: Abstraction, results: &mut Vec<SilResult>) {
        if let Some(elements) = self.as_tuple(result).filter(|_| abstraction.is_some()) {
            return elements.iter().for_each(|element| self.lower_result(element.ty, abstraction, results));
        }
        let ty = self.lower_at(result, abstraction);
        results.push(match abstraction.filter(|&signature| !self.is_address_only(ty, signature)) {
            Some(signature) => self.owned_result(ty, signature),
            None => SilResult::new(ty, ResultConvention::Indirect),
        });
    }

    /// `any Error`.
    pub(crate) fn any_error(&self) -> TypeId {
        let protocols = self.known(Known::Error).into_iter().collect();
        self.intern(TypeKind::Existential(Box::new(Existential { protocols, ..Existential::default() })))
    }

    pub(crate) fn is_trivial(&self, ty: TypeId, signature: SignatureId) -> bool {
        self.properties(ty, signature).is_trivial
    }

    pub(crate) fn is_address_only(&self, ty: TypeId, signature: SignatureId) -> bool {
        self.properties(ty, signature).is_address_only
    }

    pub(crate) fn properties(&self, ty: TypeId, signature: SignatureId) -> TypeProperties {
        let cache = &self.types.data(ty).properties;
        if let Some(&cached) = cache.get() {
            return cached;
        }
        let mut properties = self.compute_properties(ty, signature);
        properties.is_trivial &= self.as_nominal(ty).is_none_or(|(decl, _)| !self.decl(decl).modifiers.is_noncopyable);
        if !self.has(ty, Contents::PARAM) {
            cache.get_or_init(|| properties);
        }
        properties
    }

    /// What a struct or an enum holds. The types are formal, since lowering a function type needs the properties of
    /// its parameters, which may be this very type.
    fn stored_types(&self, nominal: DeclId, args: SubsId) -> Option<Vec<TypeId>> {
        let decl = self.decl(nominal);
        let stored = |&field: &DeclId| {
            let field = self.decl(field);
            let is_empty = field.kind == DeclKind::Case && field.ty.get().is_none() && !field.modifiers.is_external;
            if field.modifiers.is_indirect {
                return Some(TypeId::NATIVE_OBJECT);
            }
            (!is_empty).then(|| self.reveal(self.subst(field.ty(), decl.signature(), args), false))
        };
        (decl.kind == DeclKind::Enum || decl.fields.get().is_some())
            .then(|| decl.fields().iter().filter_map(stored).collect())
    }

    fn compute_properties(&self, ty: TypeId, signature: SignatureId) -> TypeProperties {
        use TypeProperties as Is;
        let all =
            |parts: Vec<TypeId>| parts.iter().fold(Is::TRIVIAL, |sum, &it| sum.with(self.properties(it, signature)));
        match self.kind(ty) {
            TypeKind::Builtin(BuiltinType::NativeObject | BuiltinType::BridgeObject) => Is::REFERENCE,
            TypeKind::Builtin(BuiltinType::Other(_)) => Is::UNCERTAIN,
            TypeKind::Builtin(_) | TypeKind::Metatype { .. } | TypeKind::ExistentialMetatype { .. } => Is::TRIVIAL,
            TypeKind::Nominal { decl, .. } if self.decl(*decl).kind == DeclKind::Class => Is::REFERENCE,
            TypeKind::Nominal { decl, args } => self.stored_types(*decl, *args).map_or(Is::UNCERTAIN, all),
            TypeKind::Tuple(elements) => all(elements.iter().map(|element| element.ty).collect()),
            TypeKind::Function(function) if !function.representation.has_context() => Is::TRIVIAL,
            TypeKind::SilFunction(function) if !function.representation.has_context() => Is::TRIVIAL,
            TypeKind::Function(_) | TypeKind::SilFunction(_) | TypeKind::Box { .. } | TypeKind::DynamicSelf(_) => {
                Is::REFERENCE
            }
            TypeKind::Reference { kind: ReferenceKind::Weak, .. } => Is::ADDRESS_ONLY,
            TypeKind::Reference { kind: ReferenceKind::Unowned, .. } => Is::REFERENCE,
            TypeKind::Reference { kind: ReferenceKind::Unmanaged, .. } => Is::TRIVIAL,
            TypeKind::Existential(existential) => {
                let is_external = existential.protocols.iter().any(|&it| self.decl(it).modifiers.is_external);
                match () {
                    () if self.same(ty, self.any_error()) || self.requires_class(ty, signature) => Is::REFERENCE,
                    () if is_external => Is::UNCERTAIN,
                    () => Is::ADDRESS_ONLY,
                }
            }
            TypeKind::Param { .. } | TypeKind::Member { .. } | TypeKind::Opened { .. } | TypeKind::Opaque { .. } => {
                match self.reduce(ty, signature) {
                    reduced if !self.same(reduced, ty) => self.properties(reduced, signature),
                    _ if self.requires_class(ty, signature) => Is::REFERENCE,
                    _ => Is::ADDRESS_ONLY,
                }
            }
            TypeKind::External { .. }
            | TypeKind::Wrapped { .. }
            | TypeKind::Variable(_)
            | TypeKind::Sugar { .. }
            | TypeKind::Unknown
            | TypeKind::Error => Is::UNCERTAIN,
        }
    }
}
