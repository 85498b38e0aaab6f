//! Access control. The library and generated code may use anything.

use crate::base::Span;
use crate::sema::Sema;
use crate::types::{Access, DeclId};

impl Sema<'_> {
    pub(crate) fn is_accessible(&self, decl: DeclId, context: DeclId, at: Span) -> bool {
        self.allows(self.decl(decl).modifiers.access, decl, context, at)
    }

    pub(crate) fn is_setter_accessible(&self, storage: DeclId, context: DeclId, at: Span) -> bool {
        self.allows(self.setter_access(storage), storage, context, at)
    }

    fn allows(&self, access: Access, decl: DeclId, context: DeclId, at: Span) -> bool {
        if access > Access::FilePrivate || !self.sources.is_user_code(at) || self.is_foreign(decl) {
            return true;
        }
        // A private member is open to its type, to that type's extensions and to all within them.
        let owner = self.member_owner(decl).filter(|_| access == Access::Private);
        self.are_in_same_file(self.decl(decl).span, at)
            && owner.is_none_or(|owner| self.types.ancestors(context).any(|it| self.is_within(it, owner)))
    }

    fn is_within(&self, context: DeclId, owner: DeclId) -> bool {
        self.nominal_of(context).is_some_and(|nominal| self.types.ancestors(nominal).any(|it| it == owner))
    }

    pub(in crate::sema) fn are_in_same_file(&self, left: Span, right: Span) -> bool {
        let start = |span| self.sources.file(span).map(|file| file.start);
        start(left) == start(right)
    }

    /// The keyword for a declaration's protection level.
    pub(crate) fn access_name(&self, decl: DeclId) -> &'static str {
        match self.decl(decl).modifiers.access {
            Access::Private => "private",
            Access::FilePrivate => "fileprivate",
            Access::Internal => "internal",
            Access::Public => "public",
            Access::Open => "open",
        }
    }
}
