//! Tangent spaces.

use super::{DeclKind, Known, SignatureId, TupleElement, TypeId, TypeKind, Types};
use crate::base::Symbol;

impl Types {
    /// The `TangentVector` of a differentiable type. A tuple's is that of its differentiable elements.
    pub(crate) fn tangent_space(&self, ty: TypeId, signature: SignatureId) -> Option<TypeId> {
        if let Some(elements) = self.as_tuple(ty) {
            let tangent = |element: &TupleElement| self.tangent_space(element.ty, signature);
            return Some(self.tuple_or_single(&elements.iter().filter_map(tangent).collect::<Vec<_>>()));
        }
        self.conforms(ty, self.known(Known::Differentiable)?, signature)
            .then(|| self.reduce(self.member(ty, Symbol::new("TangentVector")), signature))
    }

    /// Whether taking a value of this type apart would change a derivative: it has a `@noDerivative` property, or a
    /// tangent that does not mirror its properties. No pass does so until differentiation is over.
    pub(crate) fn is_differentiation_barrier(&self, ty: TypeId) -> bool {
        let &TypeKind::Nominal { decl, .. } = self.kind(ty) else { return false };
        let fields = self.decl(decl).fields();
        if self.decl(decl).kind != DeclKind::Struct {
            return false;
        }
        if self.is_known(decl, Known::Array) || fields.iter().any(|&field| self.decl(field).is_no_derivative()) {
            return true;
        }
        let Some(tangent) = self.tangent_space(ty, SignatureId::EMPTY).filter(|&it| !self.same(it, ty)) else {
            return false;
        };
        let names = |ty: TypeId| self.fields(ty).iter().map(|&field| self.decl(field).name);
        !names(ty).eq(names(tangent))
    }
}
