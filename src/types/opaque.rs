//! The types behind `some P`. Type checking never looks at them; SIL has nothing else, as it sees the whole program.

use std::sync::PoisonError;

use super::{Contents, DeclId, TypeId, TypeKind, Types};
use crate::base::limits;

impl Types {
    /// `ty` is in the generic parameters of the declaration.
    pub(crate) fn set_underlying_type(&self, decl: DeclId, index: u16, ty: TypeId) {
        self.underlying.write().unwrap_or_else(PoisonError::into_inner).insert((decl, index), ty);
    }

    /// Known once the code of the declaration has been checked.
    pub(crate) fn underlying_type(&self, decl: DeclId, index: u16) -> Option<TypeId> {
        self.underlying.read().unwrap_or_else(PoisonError::into_inner).get(&(decl, index)).copied()
    }

    /// Replaces each opaque type by the type behind it, where that is known.
    pub(crate) fn reveal(&self, mut ty: TypeId, is_lowered: bool) -> TypeId {
        // An underlying type, or a type witness of one, may be opaque in its turn.
        for _ in 0..limits::NESTING_DEPTH {
            let revealed = self.transform(ty, is_lowered, Contents::OPAQUE, |part| {
                let TypeKind::Opaque { decl, index, args } = *self.kind(part) else { return None };
                Some(self.subst(self.underlying_type(decl, index)?, self.decl(decl).signature(), args))
            });
            if std::mem::replace(&mut ty, revealed) == revealed {
                break;
            }
        }
        ty
    }
}
