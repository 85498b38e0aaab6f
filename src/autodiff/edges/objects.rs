//! Class instances among a derivative's parameters and results. Their tangents live in shadow cells, so at the edges
//! a `TangentVector` is scattered into those, or gathered from them.

use rustc_hash::FxHashMap;

use crate::autodiff::context::Context;
use crate::autodiff::emit::Emitter;
use crate::autodiff::errors::Loss;
use crate::autodiff::flow::Location;
use crate::autodiff::halves::variant::address_key;
use crate::sil::ValueId;
use crate::types::{DeclId, DeclKind, DerivativeKind, SignatureId, TypeId};

/// Where the differentiable objects are within a value.
#[derive(Default)]
pub(crate) struct Objects {
    /// Each field of the tangent that has one in it, or that is a property of one.
    fields: Vec<Field>,
}

struct Field {
    /// Its position in the `TangentVector`.
    index: usize,
    property: DeclId,
    /// For a property of a class.
    location: Option<Location>,
    inner: Objects,
}

/// For each location, the addresses of its shadow cells and of their index.
pub(crate) type Shadows = FxHashMap<Location, [ValueId; 2]>;

impl Objects {
    pub(crate) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    pub(crate) fn locations(&self) -> Vec<Location> {
        self.fields.iter().flat_map(|field| field.location.into_iter().chain(field.inner.locations())).collect()
    }
}

impl Context<'_> {
    pub(crate) fn objects_in(&self, ty: TypeId, signature: SignatureId) -> Result<Objects, Loss> {
        let types = self.types;
        let is_object =
            |ty| types.nominal_kind(ty) == Some(DeclKind::Class) && types.tangent_space(ty, signature).is_some();
        if !is_object(ty) && !self.shapes.holds_tangent(ty, signature, is_object) {
            return Ok(Objects::default());
        }
        let is_fixed =
            types.element_types(ty).is_some() && types.array_element(ty).is_none() && types.as_tuple(ty).is_none();
        let tangent =
            types.tangent_space(ty, signature).filter(|_| is_object(ty) || is_fixed).ok_or(Loss::ObjectInContainer)?;
        let mut fields = Vec::new();
        for (index, &field) in types.fields(tangent).iter().enumerate() {
            let mut properties = types.class_chain(ty).flat_map(|class| types.fields(class)).copied();
            let property = properties.find(|&it| types.decl(it).name == types.decl(field).name);
            let Some(property) = property.filter(|&it| !types.decl(it).is_no_derivative()) else {
                if is_object(ty) { return Err(Loss::TangentPropertyNotFound(field)) } else { continue }
            };
            let stored = types.canonical(types.field_type(ty, property));
            let inner = self.objects_in(stored, signature)?;
            let location = is_object(ty).then_some(Location::Field(property, stored));
            fields.extend((location.is_some() || !inner.is_empty()).then_some(Field {
                index,
                property,
                location,
                inner,
            }));
        }
        Ok(Objects { fields })
    }
}

impl Emitter<'_, '_> {
    pub(super) fn new_shadows(&mut self, locations: &[Location]) -> Shadows {
        let shadow = |&location| {
            let empty = self.context.shadow_types(location, self.signature()).map(|ty| self.empty_array(ty));
            (location, empty.map(|array| self.spill(array)))
        };
        locations.iter().map(shadow).collect()
    }

    /// Adds the tangent at an address to the shadow cells of the objects in a borrowed original.
    pub(crate) fn scatter(&mut self, objects: &Objects, shadows: &Shadows, original: ValueId, tangent: ValueId) {
        self.for_each_cell(objects, shadows, original, tangent, &|emitter, [cell, property, tangent]| {
            let (ty, tangent) = (emitter.b.type_of(property), emitter.copy(tangent));
            let leaves = emitter.import(ty, tangent);
            let addend = emitter.export_stored(ty, leaves);
            emitter.accumulate_stored(ty, cell, addend);
        });
    }

    /// Fills in the tangent at an address from the shadow cells. In reverse mode it empties them, so that an object
    /// that is passed twice has its gradient counted once.
    pub(crate) fn gather(
        &mut self,
        objects: &Objects,
        shadows: &Shadows,
        original: ValueId,
        tangent: ValueId,
        kind: DerivativeKind,
    ) {
        self.for_each_cell(objects, shadows, original, tangent, &|emitter, [cell, property, tangent]| {
            let (ty, stored) = (emitter.b.type_of(property), emitter.copy(cell));
            if kind == DerivativeKind::Vjp {
                let zero = emitter.export_stored(ty, Vec::new());
                emitter.assign(zero, cell);
            }
            let leaves = emitter.import_stored(ty, stored);
            let value = emitter.export(ty, emitter.b.type_of(tangent), leaves);
            let value = emitter.padded(value, property);
            emitter.assign(value, tangent);
        });
    }

    /// Calls `each` with the addresses of each active property's cell, of the property, and of its tangent.
    fn for_each_cell(
        &mut self,
        objects: &Objects,
        shadows: &Shadows,
        original: ValueId,
        tangent: ValueId,
        each: &dyn Fn(&mut Self, [ValueId; 3]),
    ) {
        for field in &objects.fields {
            let tangent = self.b.element(tangent, field.index);
            let Some(location) = field.location else {
                let part = self.b.field(original, field.property);
                self.for_each_cell(&field.inner, shadows, part, tangent, each);
                continue;
            };
            let object = self.copy(original);
            let borrow = self.b.begin_borrow(object);
            let property = self.b.ref_element_addr(borrow, field.property);
            if let Some(&shadow) = shadows.get(&location).filter(|_| !self.leaves(location.ty()).is_empty()) {
                let key = address_key(self, property);
                let index = self.shadow_index(location, shadow, key);
                let cell = self.element_address(shadow[0], index);
                each(self, [cell, property, tangent]);
            }
            self.for_each_cell(&field.inner, shadows, property, tangent, each);
            self.b.end_borrow(borrow);
            self.b.destroy_value(object);
        }
    }
}
