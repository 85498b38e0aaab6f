//! Which member of a superclass a member overrides, and which initializers a class inherits.

use crate::sema::Sema;
use crate::types::{
    Access, AccessorKind, Contents, DeclId, DeclKind, FunctionParam, ParamOwnership, Requirement, TypeId,
};

impl Sema<'_> {
    /// The nearest member of a superclass that `decl` replaces, whether or not it says `override`.
    pub(crate) fn overridden(&self, decl: DeclId) -> Option<DeclId> {
        if let (DeclKind::Accessor(kind), Some(storage)) = (self.decl(decl).kind, self.storage_of(decl)) {
            let is_observer = matches!(kind, AccessorKind::WillSet | AccessorKind::DidSet);
            return self.accessor(self.overridden(storage).filter(|_| !is_observer)?, kind);
        }
        let origin = self.origin(decl).filter(|_| !self.is_type_declaration(decl))?;
        let superclass = self.superclass_declaration(self.member_owner(decl)?)?;
        if origin.base.get().is_none() {
            let found =
                self.override_candidates(decl, superclass).into_iter().find(|&base| self.can_override(decl, base));
            origin.base.get_or_init(|| found);
        }
        *origin.base.get()?
    }

    /// The members of the superclasses that differ from `decl` at most in their types.
    pub(in crate::sema) fn override_candidates(&self, decl: DeclId, superclass: DeclId) -> Vec<DeclId> {
        let member = self.decl(decl);
        let mut candidates = match member.kind {
            DeclKind::Deinit => Vec::new(),
            DeclKind::Init => self.initializers(superclass, decl),
            _ => self.class_ancestry(superclass).flat_map(|it| self.value_members(it, member.name, decl)).collect(),
        };
        candidates.retain(|&base| {
            let modifiers = self.decl(base).modifiers;
            let is_visible = modifiers.access > Access::Private && self.is_accessible(base, decl, member.span);
            is_visible && (!modifiers.is_convenience || modifiers.is_required) && self.have_same_shape(decl, base)
        });
        candidates
    }

    /// The type of a superclass's member, in the generic parameters of `decl`, which has the same shape.
    pub(in crate::sema) fn inherited_type(&self, base: DeclId, decl: DeclId) -> Option<TypeId> {
        let (types, parent) = (self.types, self.decl(decl).parent?);
        let mut args = types.list(self.context_substitutions(self.self_type(parent), base, decl)).to_vec();
        let own = &self.generic_parameters(decl)[self.generic_parameters(parent).len()..];
        args.extend(own.iter().map(|param| types.param(param.depth, param.index)));
        (args.len() == self.generic_parameters(base).len()).then(|| {
            let ty = types.subst(self.interface_type(base), self.parameter_signature(base), types.subs(&args));
            self.without_dynamic_self(self.reduce(ty, decl))
        })
    }

    /// A property is matched by its name alone. Anything else may take more and give less than its base.
    fn can_override(&self, decl: DeclId, base: DeclId) -> bool {
        let kind = self.decl(decl).kind;
        if kind == DeclKind::Var {
            return true;
        }
        let own = self.types.as_function(self.without_dynamic_self(self.interface_type(decl)));
        let Some((own, inherited)) = own.zip(self.inherited_type(base, decl).and_then(|it| self.types.as_function(it)))
        else {
            return false;
        };
        let accepts = |(own, inherited): (&FunctionParam, &FunctionParam)| {
            let is_inout = own.ownership == ParamOwnership::Inout;
            is_inout == (inherited.ownership == ParamOwnership::Inout)
                && !self.lets_escape(inherited.ty, own.ty)
                && (self.escaping(own.ty) == self.escaping(inherited.ty)
                    || (!is_inout && kind != DeclKind::Init && self.is_substitutable(inherited.ty, own.ty, decl)))
        };
        own.params.iter().zip(&inherited.params).all(accepts)
            && !self.constrains_more(decl, base)
            && (kind == DeclKind::Init || self.is_substitutable(own.result, inherited.result, decl))
    }

    /// Whether a generic parameter of `decl` needs a conformance that the same parameter of `base` does not have.
    fn constrains_more(&self, decl: DeclId, base: DeclId) -> bool {
        let outer = self.decl(decl).parent.map_or(0, |parent| self.generic_parameters(parent).len());
        let own = self.generic_parameters(decl)[outer..].iter().rev();
        own.zip(self.generic_parameters(base).iter().rev()).any(|(own, inherited)| {
            let [own, inherited] = [own, inherited].map(|param| self.types.param(param.depth, param.index));
            self.types
                .protocols_of(own, self.generic_signature(decl))
                .into_iter()
                .any(|it| !self.conforms(inherited, it, base))
        })
    }

    /// Whether a function that may not escape would become one that may.
    pub(in crate::sema) fn lets_escape(&self, given: TypeId, taken: TypeId) -> bool {
        let is_noescape = |ty| self.types.as_function(ty).map(|function| function.is_noescape);
        (is_noescape(given), is_noescape(taken)) == (Some(true), Some(false))
    }

    /// Whether `ty` is `general`, a subclass of it, or its payload.
    pub(in crate::sema) fn is_substitutable(&self, ty: TypeId, general: TypeId, context: DeclId) -> bool {
        match (self.types.optional_payload(ty), self.types.optional_payload(general)) {
            _ if ty == general || [ty, general].iter().any(|&it| self.types.has(it, Contents::ERROR)) => true,
            (payload, Some(general)) => self.is_substitutable(payload.unwrap_or(ty), general, context),
            _ => {
                self.satisfies(Requirement::Superclass { subject: ty, class: general }, self.generic_signature(context))
            }
        }
    }

    /// Those that a type declares, is given, or inherits.
    pub(in crate::sema) fn initializers(&self, nominal: DeclId, context: DeclId) -> Vec<DeclId> {
        self.derive_initializers(nominal);
        let mut own = self.value_members(nominal, "init".into(), context);
        let Some(superclass) = self.superclass_declaration(nominal) else { return own };
        let overridden: Vec<_> = own.iter().filter_map(|&init| self.overridden(init)).collect();
        let (convenience, designated): (Vec<_>, Vec<_>) =
            self.initializers(superclass, context).into_iter().partition(|&it| self.decl(it).modifiers.is_convenience);
        // A convenience initializer may call any designated one, so it is inherited only if all of those are there.
        if designated.iter().all(|init| overridden.contains(init)) {
            let is_replaced =
                |base| own.iter().any(|&init| self.have_same_shape(init, base) && self.can_override(init, base));
            let inherited: Vec<_> = convenience.into_iter().filter(|&base| !is_replaced(base)).collect();
            own.extend(inherited);
        }
        own
    }
}
