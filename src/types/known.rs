//! The library's declarations that the compiler refers to by name.

use std::sync::OnceLock;

use super::{DeclId, DeclKind, TypeId, Types};

macro_rules! known_decls {
    ($($name:ident)*) => {
        /// A top-level type or protocol of the library. One is missing when its module is not loaded.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub(crate) enum Known { $($name),* }

        impl Known {
            const COUNT: usize = [$(Self::$name),*].len();

            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

known_decls! {
    Bool Int Int32 Float Double String Optional Array Dictionary Never Error AnyKeyPath
    AdditiveArithmetic Differentiable Equatable Hashable Comparable CaseIterable RawRepresentable
    Sendable BitwiseCopyable Copyable Escapable
}

pub(super) struct KnownDecls([OnceLock<DeclId>; Known::COUNT]);

impl Default for KnownDecls {
    fn default() -> Self {
        Self(std::array::from_fn(|_| OnceLock::new()))
    }
}

impl Types {
    pub(super) fn note_if_known(&self, id: DeclId, parent: DeclId) {
        let (decl, parent) = (self.decl(id), self.decl(parent));
        let is_type = matches!(decl.kind, DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Protocol);
        if is_type
            && parent.kind == DeclKind::Module
            && matches!(parent.name.as_str(), "Swift" | "_Differentiation")
            && let Some(known) = Known::from_name(decl.name.as_str())
        {
            self.known.0[known as usize].get_or_init(|| id);
        }
    }

    pub(crate) fn known(&self, known: Known) -> Option<DeclId> {
        self.known.0[known as usize].get().copied()
    }

    pub(crate) fn is_known(&self, decl: DeclId, known: Known) -> bool {
        self.known(known) == Some(decl)
    }

    /// The error type if the library lacks it.
    pub(crate) fn known_type(&self, known: Known, args: &[TypeId]) -> TypeId {
        self.known(known).map_or(TypeId::ERROR, |decl| self.nominal(decl, args))
    }

    /// The generic arguments of `ty`, if it is that library type.
    pub(crate) fn as_known(&self, ty: TypeId, known: Known) -> Option<&[TypeId]> {
        self.as_nominal(ty).filter(|&(decl, _)| self.is_known(decl, known)).map(|(_, args)| args)
    }

    pub(crate) fn optional(&self, payload: TypeId) -> TypeId {
        self.known_type(Known::Optional, &[payload])
    }

    pub(crate) fn optional_payload(&self, ty: TypeId) -> Option<TypeId> {
        self.as_known(ty, Known::Optional)?.first().copied()
    }

    pub(crate) fn array(&self, element: TypeId) -> TypeId {
        self.known_type(Known::Array, &[element])
    }

    pub(crate) fn array_element(&self, ty: TypeId) -> Option<TypeId> {
        self.as_known(ty, Known::Array)?.first().copied()
    }
}
