//! Checks that a struct or an enum has a size, and one within the limits.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::sema::Sema;
use crate::types::{DeclId, DeclKind, TypeId, TypeKind};

/// What a type holds inline.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    values: usize,
    levels: usize,
}

enum Fault {
    HoldsItself,
    /// It holds another type that holds itself, and that type gets the error.
    Elsewhere,
    /// A generic type holds ever larger instances of itself.
    Endless,
    TooDeep,
    TooLarge,
}

/// Measures the fields of one type.
struct Survey<'s> {
    sema: &'s Sema<'s>,
    container: DeclId,
    /// The types being measured, outermost first.
    open: Vec<TypeId>,
    /// Those with generic parameters, which mean something only in this container.
    generic: FxHashMap<TypeId, Extent>,
}

impl Sema<'_> {
    pub(super) fn check_size(&self, id: DeclId) {
        let decl = self.decl(id);
        let mut survey = Survey { sema: self, container: id, open: Vec::new(), generic: FxHashMap::default() };
        let (name, shown) = (decl.name, || self.show(self.declared_type(id), id));
        for &field in decl.fields() {
            let (Some(Err(fault)), span) =
                (self.inline_type(field).map(|ty| survey.measure(ty)), self.decl(field).span)
            else {
                continue;
            };
            let give_up = |what: &str, limit: usize, unit: &str| {
                self.give_up(span, format!("value type '{name}' is {what}; the limit is {limit} {unit}"))
            };
            return match fault {
                Fault::Elsewhere => continue,
                Fault::HoldsItself if decl.kind == DeclKind::Enum => {
                    self.error(decl.span, format!("recursive enum '{}' is not marked 'indirect'", shown()))
                }
                Fault::HoldsItself => self.error(
                    span,
                    format!("value type '{}' cannot have a stored property that recursively contains it", shown()),
                ),
                Fault::Endless => self.error(span, format!("value type '{}' has infinite size", shown())),
                Fault::TooDeep => give_up("nested too deeply", limits::NESTING_DEPTH, "levels"),
                Fault::TooLarge => give_up("too large", limits::INLINE_VALUES, "stored values"),
            };
        }
    }

    /// A `some` type hides the size of the one behind it from all other checks.
    pub(in crate::sema) fn check_opaque_sizes(&self, opaque_types: &[TypeId]) {
        self.checks.extents.take();
        for &ty in opaque_types {
            let TypeKind::Opaque { decl, .. } = *self.types.kind(ty) else { continue };
            let mut survey = Survey { sema: self, container: decl, open: Vec::new(), generic: FxHashMap::default() };
            let message = self.types.excess(self.types.reveal(ty, false)).or_else(|| {
                let is_endless = matches!(survey.measure(ty), Err(Fault::Elsewhere | Fault::Endless));
                (is_endless && !self.diagnostics.has_errors())
                    .then(|| "the type behind this opaque type contains itself, and has infinite size".to_owned())
            });
            if let Some(message) = message {
                return self.error(self.decl(decl).span, message);
            }
        }
    }

    fn inline_type(&self, field: DeclId) -> Option<TypeId> {
        self.complete(field);
        self.decl(field).ty.get().copied().filter(|_| !self.decl(field).modifiers.is_indirect)
    }
}

impl Survey<'_> {
    fn measure(&mut self, ty: TypeId) -> Result<Extent, Fault> {
        let (types, shared) = (self.sema.types, &self.sema.checks.extents);
        if let Some(&known) = self.generic.get(&ty).or(shared.borrow().get(&ty)) {
            return Ok(known);
        }
        let declaration = |ty| types.as_nominal(ty).map(|it| it.0);
        if declaration(ty) == Some(self.container) {
            return Err(Fault::HoldsItself);
        } else if self.open.contains(&ty) {
            return Err(Fault::Elsewhere);
        } else if self.open.len() > limits::NESTING_DEPTH {
            let has_grown = self
                .open
                .iter()
                .any(|&outer| types.depth(outer) < types.depth(ty) && declaration(outer) == declaration(ty));
            return Err(if has_grown { Fault::Endless } else { Fault::TooDeep });
        }
        self.open.push(ty);
        let extent = self.measure_parts(ty);
        self.open.pop();
        let extent = extent?;
        if types.is_concrete(ty) {
            shared.borrow_mut().insert(ty, extent);
        } else {
            self.generic.insert(ty, extent);
        }
        Ok(extent)
    }

    fn measure_parts(&mut self, ty: TypeId) -> Result<Extent, Fault> {
        let is_enum = self.sema.types.nominal_kind(ty) == Some(DeclKind::Enum);
        let mut whole = Extent::default();
        for part in self.parts(ty) {
            let Extent { values, levels } = self.measure(part)?;
            whole.values = if is_enum { whole.values.max(values) } else { whole.values + values };
            whole.levels = whole.levels.max(levels + 1);
        }
        match whole {
            Extent { levels, .. } if levels > limits::NESTING_DEPTH => Err(Fault::TooDeep),
            Extent { values, .. } if values > limits::INLINE_VALUES => Err(Fault::TooLarge),
            Extent { values, levels } => Ok(Extent { values: values.max(1), levels }),
        }
    }

    fn parts(&self, ty: TypeId) -> Vec<TypeId> {
        let sema = self.sema;
        match *sema.types.kind(ty) {
            TypeKind::Tuple(ref elements) => elements.iter().map(|element| element.ty).collect(),
            TypeKind::Nominal { decl, args } if sema.decl(decl).kind != DeclKind::Class => {
                let applied =
                    |ty| sema.reduce(sema.types.subst(ty, sema.parameter_signature(decl), args), self.container);
                sema.decl(decl).fields().iter().filter_map(|&field| sema.inline_type(field)).map(applied).collect()
            }
            TypeKind::Opaque { .. } => Some(sema.types.reveal(ty, false)).filter(|&it| it != ty).into_iter().collect(),
            _ => Vec::new(),
        }
    }
}
