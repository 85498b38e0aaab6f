//! Types as text.

use super::{SignatureId, TypeId, Types};

impl Types {
    /// A type as a diagnostic shows it, with generic parameters named as in `signature`.
    pub(crate) fn display(&self, ty: TypeId, signature: SignatureId) -> String {
        format!("{:?} under {signature}", self.kind(ty))
    }
}
