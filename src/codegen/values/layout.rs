//! The size of each type, the scalars that it is made of, and which of those are counted references.
//!
//! Structs and tuples are laid out as Swift lays them out. A class instance, a box and an existential of any kind are
//! one reference; a closure is a code pointer and a reference to its context, which may be null.
//!
//! Invariant: the scalars of an enum that its current case does not use are zero, if any of them is counted. So an
//! enum whose payloads agree is copied without looking at its tag.

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use rustc_hash::FxHashMap;

use crate::codegen::{Lowered, refuse};
use crate::types::{
    BuiltinType, DeclKind, Differentiability, FloatKind, MetatypeRepr, ReferenceKind, SilFunctionType, TypeId,
    TypeKind, Types,
};

/// The most scalars in one value.
const MAX_SCALARS: usize = 1 << 16;
/// How deeply values may contain values. Only a type that contains itself comes near.
const MAX_DEPTH: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Scalar {
    pub(crate) ty: Type,
    pub(crate) offset: u32,
}

impl Scalar {
    pub(super) fn end(self) -> u32 {
        self.offset + self.ty.bytes()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Strength {
    Strong,
    /// Weak or unowned: keeps the object's memory, but not the object.
    Weak,
}

/// A part of a value that copying and destroying must attend to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Counted {
    /// The index of its first scalar.
    pub(super) scalar: usize,
    pub(super) kind: CountedKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CountedKind {
    Reference {
        strength: Strength,
        may_be_null: bool,
    },
    /// An enum of this type, whose tag says where its references are.
    ByCase(TypeId),
}

pub(crate) struct Field {
    pub(crate) offset: u32,
    /// Its part of the scalars of the whole.
    pub(crate) scalars: Range<usize>,
    pub(crate) layout: Rc<Layout>,
}

/// How an enum's case is told.
#[derive(Clone, Copy, Default)]
pub(super) enum Tag {
    /// There is at most one case.
    #[default]
    Implied,
    /// Of two cases, the one numbered `empty` has a null in the payload's scalar.
    Null { scalar: usize, empty: usize },
    /// The last scalar holds the case's number.
    Stored,
}

pub(crate) struct Layout {
    pub(crate) ty: TypeId,
    pub(crate) size: u32,
    pub(crate) align: u32,
    pub(crate) scalars: Vec<Scalar>,
    /// Of a struct or tuple.
    pub(crate) fields: Vec<Field>,
    /// Of an enum: one for each case, at offset 0, and empty if the case has no payload.
    pub(crate) payloads: Vec<Rc<Layout>>,
    pub(super) tag: Tag,
    pub(super) counted: Vec<Counted>,
    /// A scalar that is never null.
    never_null: Option<usize>,
}

impl Layout {
    pub(crate) fn stride(&self) -> u32 {
        self.size.next_multiple_of(self.align).max(1)
    }

    pub(crate) fn is_trivial(&self) -> bool {
        self.counted.is_empty()
    }

    pub(crate) fn is_never_null(&self) -> bool {
        self.never_null.is_some()
    }

    pub(crate) fn scalar_types(&self) -> impl Iterator<Item = Type> {
        self.scalars.iter().map(|scalar| scalar.ty)
    }

    fn of_scalars(ty: TypeId, types: &[Type]) -> Self {
        let mut layout = Self {
            ty,
            size: 0,
            align: 1,
            scalars: Vec::new(),
            fields: Vec::new(),
            payloads: Vec::new(),
            tag: Tag::Implied,
            counted: Vec::new(),
            never_null: None,
        };
        types.iter().for_each(|&scalar| layout.push_scalar(scalar));
        layout
    }

    fn pointer(ty: TypeId) -> Self {
        Self { never_null: Some(0), ..Self::of_scalars(ty, &[I64]) }
    }

    fn reference(ty: TypeId, strength: Strength) -> Self {
        let kind = CountedKind::Reference { strength, may_be_null: false };
        Self { counted: vec![Counted { scalar: 0, kind }], ..Self::pointer(ty) }
    }

    /// A differentiable function is its original followed by its derivatives, or by its transpose.
    fn function(ty: TypeId, function: &SilFunctionType) -> Self {
        let parts = match function.differentiability {
            Differentiability::None => 1,
            Differentiability::Linear => 2,
            _ => 3,
        };
        let mut layout = Self { never_null: Some(0), ..Self::of_scalars(ty, &[]) };
        for _ in 0..parts {
            layout.push_scalar(I64);
            if function.representation.has_context() {
                let kind = CountedKind::Reference { strength: Strength::Strong, may_be_null: true };
                layout.counted.push(Counted { scalar: layout.scalars.len(), kind });
                layout.push_scalar(I64);
            }
        }
        layout
    }

    fn reserve(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.size.next_multiple_of(align);
        self.size = offset + size;
        self.align = self.align.max(align);
        offset
    }

    fn push_scalar(&mut self, ty: Type) {
        let offset = self.reserve(ty.bytes(), ty.bytes());
        self.scalars.push(Scalar { ty, offset });
    }

    fn push_field(&mut self, layout: Rc<Layout>) {
        let (offset, first) = (self.reserve(layout.size, layout.align), self.scalars.len());
        self.scalars.extend(layout.scalars.iter().map(|&scalar| Scalar { offset: offset + scalar.offset, ..scalar }));
        self.counted.extend(layout.counted.iter().map(|&part| Counted { scalar: first + part.scalar, ..part }));
        self.never_null = self.never_null.or(layout.never_null.map(|scalar| first + scalar));
        self.fields.push(Field { offset, scalars: first..self.scalars.len(), layout });
    }

    /// Whether the scalars and references of `other` are the first of this layout's.
    fn extends(&self, other: &Self) -> bool {
        let shared = self.counted.iter().take_while(|part| part.scalar < other.scalars.len());
        self.scalars.starts_with(&other.scalars) && shared.eq(&other.counted)
    }

    fn enumeration(ty: TypeId, payloads: Vec<Rc<Layout>>) -> Self {
        let mut layout = Self::of_scalars(ty, &[]);
        if let Some(largest) = payloads.iter().max_by_key(|payload| payload.size) {
            if payloads.iter().all(|payload| largest.extends(payload)) {
                layout.adopt_payload(largest);
            } else {
                layout.overlay_payloads(&payloads, largest.size);
            }
            let empty = payloads.iter().position(|payload| payload.scalars.is_empty());
            layout.tag = match (payloads.len(), largest.spare_null(), empty) {
                (1, ..) => Tag::Implied,
                (2, Some(scalar), Some(empty)) => Tag::Null { scalar, empty },
                (cases, ..) => {
                    layout.push_scalar(if cases <= 1 << 8 {
                        I8
                    } else if cases <= 1 << 16 {
                        I16
                    } else {
                        I32
                    });
                    Tag::Stored
                }
            };
        }
        Self { payloads, ..layout }
    }

    /// A raw pointer may be null inside a larger value, so it counts only where it is the whole value.
    fn spare_null(&self) -> Option<usize> {
        let is_lone_pointer = self.scalars.len() == 1 && self.is_raw_pointer();
        self.never_null.or(is_lone_pointer.then_some(0))
    }

    fn is_raw_pointer(&self) -> bool {
        self.ty == TypeId::RAW_POINTER || self.fields.iter().any(|field| field.layout.is_raw_pointer())
    }

    fn adopt_payload(&mut self, payload: &Self) {
        self.reserve(payload.size, payload.align);
        self.scalars.clone_from(&payload.scalars);
        self.counted.clone_from(&payload.counted);
        for part in &mut self.counted {
            if let CountedKind::Reference { may_be_null, .. } = &mut part.kind {
                *may_be_null = true;
            }
        }
    }

    /// Payloads of different shapes share plain integers.
    fn overlay_payloads(&mut self, payloads: &[Rc<Layout>], size: u32) {
        self.align = payloads.iter().map(|payload| payload.align).fold(1, u32::max);
        let chunk = Type::int_with_byte_size(self.align.min(8) as u16).unwrap_or(I64);
        (0..size.div_ceil(chunk.bytes())).for_each(|_| self.push_scalar(chunk));
        if payloads.iter().any(|payload| !payload.is_trivial()) {
            self.counted.push(Counted { scalar: 0, kind: CountedKind::ByCase(self.ty) });
        }
    }
}

/// Computes layouts, each once.
pub(crate) struct Layouts<'a> {
    types: &'a Types,
    known: FxHashMap<TypeId, Rc<Layout>>,
    depth: usize,
}

impl<'a> Layouts<'a> {
    pub(crate) fn new(types: &'a Types) -> Self {
        Self { types, known: FxHashMap::default(), depth: 0 }
    }

    pub(crate) fn of(&mut self, ty: TypeId) -> Lowered<Rc<Layout>> {
        let ty = self.types.canonical(ty);
        if let Some(known) = self.known.get(&ty) {
            return Ok(known.clone());
        }
        if self.depth == MAX_DEPTH {
            return refuse(format!("value type '{}' has infinite size", self.types.display_concrete(ty)));
        }
        self.depth += 1;
        let layout = self.compute(ty);
        self.depth -= 1;
        let layout = Rc::new(layout?);
        self.known.insert(ty, layout.clone());
        Ok(layout)
    }

    fn compute(&mut self, ty: TypeId) -> Lowered<Layout> {
        let types = self.types;
        Ok(match types.kind(ty) {
            TypeKind::Builtin(BuiltinType::NativeObject | BuiltinType::BridgeObject)
            | TypeKind::Existential(_)
            | TypeKind::Box { .. }
            | TypeKind::DynamicSelf(_) => Layout::reference(ty, Strength::Strong),
            // Only a class-bound opened type is ever a value.
            TypeKind::Opened { .. } => Layout::reference(ty, Strength::Strong),
            TypeKind::Builtin(builtin) => match builtin_scalars(*builtin) {
                Some(scalars) => Layout::of_scalars(ty, &scalars),
                None => return refuse(format!("adc does not support values of type 'Builtin.{builtin}'")),
            },
            TypeKind::Metatype { repr: MetatypeRepr::Thin, .. } => Layout::of_scalars(ty, &[]),
            TypeKind::Metatype { .. } | TypeKind::ExistentialMetatype { .. } => Layout::pointer(ty),
            TypeKind::SilFunction(function) => Layout::function(ty, function),
            TypeKind::Function(_) => return self.compute(types.lower_opaque(ty)),
            TypeKind::Reference { kind, referent } => {
                let may_be_null = types.optional_payload(*referent).is_some();
                let counted =
                    Counted { scalar: 0, kind: CountedKind::Reference { strength: Strength::Weak, may_be_null } };
                let counted = if *kind == ReferenceKind::Unmanaged { Vec::new() } else { vec![counted] };
                Layout { counted, ..Layout::of_scalars(ty, &[I64]) }
            }
            TypeKind::Nominal { decl, .. } if types.decl(*decl).kind == DeclKind::Class => {
                Layout::reference(ty, Strength::Strong)
            }
            TypeKind::Nominal { decl, .. } if types.decl(*decl).kind == DeclKind::Enum => {
                let payloads =
                    types.fields(ty).iter().map(|&case| types.payload_type(ty, case).unwrap_or(TypeId::VOID));
                Layout::enumeration(ty, payloads.map(|payload| self.of(payload)).collect::<Lowered<_>>()?)
            }
            _ => match types.element_types(ty) {
                Some(elements) => self.record(ty, elements)?,
                None => return refuse(format!("the layout of type '{}' is not known", types.display_concrete(ty))),
            },
        })
    }

    fn record(&mut self, ty: TypeId, elements: Vec<TypeId>) -> Lowered<Layout> {
        let mut layout = Layout::of_scalars(ty, &[]);
        for element in elements {
            layout.push_field(self.of(element)?);
            if layout.scalars.len() > MAX_SCALARS {
                return refuse(format!("a value has more than the limit of {MAX_SCALARS} scalar parts"));
            }
        }
        Ok(layout)
    }

    /// The stored properties of a class's instances, inherited ones first.
    pub(crate) fn instance(&mut self, class: TypeId) -> Lowered<Rc<Layout>> {
        let types = self.types;
        let mut chain: Vec<_> = types.class_chain(class).collect();
        if let Some(&unknown) = chain.iter().find(|&&class| types.nominal_kind(class) != Some(DeclKind::Class)) {
            return refuse(format!("the layout of class '{}' is not known", types.display_concrete(unknown)));
        }
        chain.reverse();
        let fields =
            chain.iter().flat_map(|&class| types.fields(class).iter().map(move |&it| types.field_type(class, it)));
        self.of(types.tuple(fields))
    }
}

fn builtin_scalars(builtin: BuiltinType) -> Option<Vec<Type>> {
    let float = |kind| match kind {
        FloatKind::F32 => Some(F32),
        FloatKind::F64 => Some(F64),
        _ => None,
    };
    let vector = |lane: Type, lanes: u16| lane.by(lanes.into()).filter(|vector| vector.bits() == 128);
    Some(match builtin {
        BuiltinType::Integer(1) => vec![I8],
        BuiltinType::Integer(bits) => vec![Type::int(bits)?],
        BuiltinType::Word | BuiltinType::RawPointer => vec![I64],
        BuiltinType::Other(name) if name == "SILToken" => vec![I64],
        // The low and high halves, saturated to 128 bits, and the nearest `Double`.
        BuiltinType::IntLiteral => vec![I64, I64, F64],
        // Only literals have this type, so it is kept as what it rounds to.
        BuiltinType::Float(FloatKind::F80) => vec![F64, F32],
        BuiltinType::Float(kind) => vec![float(kind)?],
        BuiltinType::IntegerVector { lanes, bits } => vec![vector(Type::int(bits)?, lanes)?],
        BuiltinType::FloatVector { lanes, element } => vec![vector(float(element)?, lanes)?],
        _ => return None,
    })
}
