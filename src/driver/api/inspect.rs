//! Read-only handles on the parts of a module. Each is cheap to copy, and borrows the module.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Location;
use crate::base::SourceMap;
use crate::mangle::demangle::display_name;
use crate::sil::print::{PrintOptions, print_function};
use crate::sil::{self, BlockId, Body, FuncId, GlobalId, Imm, InstId, ValueId};
use crate::types::{Contents, SignatureId, SilType, TypeId, TypeKind, Types};

#[derive(Clone, Copy)]
pub(super) struct View<'m> {
    pub(super) module: &'m sil::Module,
    pub(super) types: &'m Types,
    pub(super) sources: &'m SourceMap,
}

/// Declares a handle on a part of a body. Two are equal if they are the same part of the same body.
macro_rules! body_handle {
    ($(#[$doc:meta])* $name:ident($id:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'m> {
            view: View<'m>,
            body: &'m Body,
            id: $id,
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.body, other.body) && self.id == other.id
            }
        }

        impl Eq for $name<'_> {}

        impl Hash for $name<'_> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.debug_tuple(stringify!($name)).field(&self.id.as_u32()).finish()
            }
        }
    };
}

body_handle! {
    /// A basic block.
    Block(BlockId)
}
body_handle! {
    /// An instruction.
    Instruction(InstId)
}
body_handle! {
    /// A result of an instruction, an argument of a block, or `undef`.
    Value(ValueId)
}

/// A function's definition or declaration. It displays as its SIL.
#[derive(Clone, Copy)]
pub struct Function<'m> {
    view: View<'m>,
    id: FuncId,
}

/// A global variable.
#[derive(Clone, Copy)]
pub struct Global<'m> {
    view: View<'m>,
    id: GlobalId,
}

/// A type. It displays as in SIL, and equals the same type under another spelling.
#[derive(Clone, Copy)]
pub struct Type<'m> {
    types: &'m Types,
    ty: SilType,
    /// Names its generic parameters.
    signature: SignatureId,
}

impl<'m> Function<'m> {
    pub(super) fn new(view: View<'m>, id: FuncId) -> Self {
        Self { view, id }
    }

    /// Its symbol, without the `@`.
    pub fn name(self) -> &'m str {
        self.view.module[self.id].name.as_str()
    }

    /// Its name as SIL's comments show it, such as `Point.distance(to:)`.
    pub fn display_name(self) -> String {
        display_name(self.name())
    }

    /// Its linkage as SIL spells it, such as `hidden`.
    pub fn linkage(self) -> &'m str {
        self.view.module[self.id].linkage.name()
    }

    /// Its function type.
    pub fn ty(self) -> Type<'m> {
        Type {
            types: self.view.types,
            ty: SilType::object(self.view.module[self.id].ty),
            signature: SignatureId::EMPTY,
        }
    }

    /// Whether it has a body.
    pub fn is_definition(self) -> bool {
        self.view.module[self.id].is_definition()
    }

    /// Its blocks, the entry first. A declaration has none.
    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> {
        let view = self.view;
        view.module[self.id]
            .body()
            .into_iter()
            .flat_map(move |body| body.blocks().map(move |id| Block { view, body, id }))
    }

    /// The instructions of all its blocks.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        self.blocks().flat_map(Block::instructions)
    }
}

impl<'m> Global<'m> {
    pub(super) fn new(view: View<'m>, id: GlobalId) -> Self {
        Self { view, id }
    }

    /// Its symbol, without the `@`.
    pub fn name(self) -> &'m str {
        self.view.module[self.id].name.as_str()
    }

    /// The type of what it holds.
    pub fn ty(self) -> Type<'m> {
        Type { types: self.view.types, ty: self.view.module[self.id].ty, signature: SignatureId::EMPTY }
    }
}

impl<'m> Block<'m> {
    /// For the entry block, those of the function.
    pub fn arguments(self) -> impl Iterator<Item = Value<'m>> {
        self.body.args(self.id).iter().map(move |&id| Value { view: self.view, body: self.body, id })
    }

    /// In order; in a valid module the last is a terminator.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> {
        self.body.insts(self.id).map(move |id| Instruction { view: self.view, body: self.body, id })
    }

    /// The blocks that it branches to, once for each edge.
    pub fn successors(self) -> impl Iterator<Item = Self> {
        self.body.successors(self.id).map(move |id| Self { id, ..self })
    }

    /// The blocks that branch to it, once for each edge.
    pub fn predecessors(self) -> impl Iterator<Item = Self> {
        self.body.predecessors(self.id).map(move |id| Self { id, ..self })
    }
}

impl<'m> Instruction<'m> {
    /// Its name, such as `struct_extract`.
    pub fn opcode(self) -> &'m str {
        self.body.op(self.id).name()
    }

    /// The block that it is in.
    pub fn block(self) -> Block<'m> {
        Block { view: self.view, body: self.body, id: self.body.block_of(self.id) }
    }

    /// In the order of the text: a call has its callee first.
    pub fn operands(self) -> impl Iterator<Item = Value<'m>> {
        self.body.operands(self.id).iter().map(move |&id| Value { view: self.view, body: self.body, id })
    }

    /// The values that it defines.
    pub fn results(self) -> impl Iterator<Item = Value<'m>> {
        self.body.results(self.id).map(move |id| Value { view: self.view, body: self.body, id })
    }

    /// The function that it names, or that it calls or partially applies through a `function_ref`.
    pub fn function(self) -> Option<Function<'m>> {
        let id = self.body.function_imm(self.id).or_else(|| self.body.direct_callee(self.id))?;
        Some(Function::new(self.view, id))
    }

    /// The global that it names.
    pub fn global(self) -> Option<Global<'m>> {
        self.body.global_imm(self.id).map(|id| Global::new(self.view, id))
    }

    /// The first property, case or method that it names, such as `Point.x`.
    pub fn member(self) -> Option<String> {
        let member = self.body.imms(self.id).iter().find_map(|imm| match *imm {
            Imm::Decl(decl) => Some(crate::types::DeclRef::function(decl)),
            Imm::Method(method) => Some(method),
            _ => None,
        })?;
        Some(sil::print::member_text(self.view.types, None, member))
    }

    /// Its string: a literal, a message, or the name of a builtin or a variable.
    pub fn string(self) -> Option<&'m str> {
        self.body.str_imm(self.id).map(|text| text.as_str())
    }

    /// The value of an `integer_literal` that fits in 64 bits.
    pub fn integer(self) -> Option<i64> {
        self.body.int_constant(self.body.results(self.id).next()?)
    }

    /// Where it is in the text that the module was made from.
    pub fn location(self) -> Option<Location> {
        Location::of(self.body.span(self.id), self.view.sources)
    }
}

impl<'m> Value<'m> {
    /// Its type, which is unknown if it depends on what a dump does not declare.
    pub fn ty(self) -> Type<'m> {
        Type { types: self.view.types, ty: self.body.ty(self.id), signature: self.body.signature }
    }

    /// The instruction that it is a result of.
    pub fn definition(self) -> Option<Instruction<'m>> {
        self.body.defining_inst(self.id).map(|id| Instruction { view: self.view, body: self.body, id })
    }

    /// The instructions that use it, once for each use.
    pub fn users(self) -> impl Iterator<Item = Instruction<'m>> {
        self.body.users(self.id).map(move |id| Instruction { view: self.view, body: self.body, id })
    }
}

impl<'m> Type<'m> {
    /// Whether it is `$*T`.
    pub fn is_address(self) -> bool {
        self.ty.is_address
    }

    /// Whether it is, or has in it, a type that the module does not declare.
    pub fn is_undeclared(self) -> bool {
        self.types.has(self.ty.ty, Contents::UNDECLARED)
    }

    /// The name of a struct, enum or class, without its generic arguments or what it is nested in.
    pub fn name(self) -> Option<&'m str> {
        match self.types.kind(self.ty.ty) {
            TypeKind::Nominal { decl, .. } => Some(self.types.decl(*decl).name.as_str()),
            TypeKind::External { name, .. } => Some(name.as_str()),
            _ => None,
        }
    }

    /// The generic arguments of a struct, enum or class.
    pub fn generic_arguments(self) -> Vec<Self> {
        match self.types.kind(self.ty.ty) {
            TypeKind::Nominal { args, .. } | TypeKind::External { args, .. } => {
                self.objects(self.types.list(*args).iter().copied())
            }
            _ => Vec::new(),
        }
    }

    /// The elements of a tuple or the stored properties of a struct; `None` for any other type.
    pub fn elements(self) -> Option<Vec<Self>> {
        self.types.element_types(self.ty.ty).map(|elements| self.objects(elements))
    }

    /// What a call of a function type passes, indirect results first; `None` for any other type.
    pub fn arguments(self) -> Option<Vec<Self>> {
        let (inside, function) = self.opened()?;
        Some(function.argument_types().map(|ty| Self { ty, ..inside }).collect())
    }

    /// What a call of a function type gives; `None` for any other type.
    pub fn result(self) -> Option<Self> {
        let (inside, function) = self.opened()?;
        Some(Self { ty: SilType::object(function.return_type(self.types)), ..inside })
    }

    fn objects(self, types: impl IntoIterator<Item = TypeId>) -> Vec<Self> {
        types.into_iter().map(|ty| Self { ty: SilType::object(ty), ..self }).collect()
    }

    /// A function type as its body sees it, and the scope that its parts are in.
    fn opened(self) -> Option<(Self, &'m crate::types::SilFunctionType)> {
        let own = self.types.as_sil_function(self.ty.ty)?.signature;
        let signature = if own.is_empty() { self.signature } else { own };
        Some((Self { signature, ..self }, self.types.as_sil_function(self.types.body_type(self.ty.ty))?))
    }
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.types, other.types)
            && self.is_address() == other.is_address()
            && self.types.same(self.ty.ty, other.ty.ty)
    }
}

impl Eq for Type<'_> {}

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.types.display_sil(self.ty, self.signature))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let View { module, types, sources } = self.view;
        out.write_str(&print_function(module, self.id, types, sources, &PrintOptions::default()))
    }
}

impl fmt::Debug for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "@{}", self.name())
    }
}

impl fmt::Debug for Global<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "@{}", self.name())
    }
}
