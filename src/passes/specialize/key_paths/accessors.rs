//! Writes the functions that follow a key path's steps, to read or to write what is at their end.

use super::steps::Step;
use crate::passes::specialize::Run;
use crate::passes::specialize::optionals::{inject_optional, switch_optional};
use crate::sil::{Body, Builder, Callee, Flag, FuncId, Function, Linkage, ValueId};
use crate::types::{DeclKind, SilFunctionType, TypeId};

/// What an accessor does at the end of the path.
#[derive(Clone, Copy)]
enum Action {
    ReadInto(ValueId),
    WriteFrom(ValueId),
}

/// What is left to follow.
#[derive(Clone, Copy)]
struct Route<'a> {
    steps: &'a [Step],
    /// The address of the indices of each subscript among the steps.
    indices: &'a [ValueId],
    action: Action,
}

impl Run<'_> {
    /// A getter, if the type has a result, or else a setter. Its last parameters are the indices.
    pub(super) fn accessor(&mut self, ty: SilFunctionType, steps: &[Step]) -> Option<FuncId> {
        let (is_getter, ty) = (!ty.results.is_empty(), self.types.sil_function(ty));
        let mut body = Body::for_function(self.types, ty, true);
        let (entry, args) = (body.entry(), body.args(body.entry()).to_vec());
        let (&[first, second], indices) = args.split_first_chunk()?;
        let (root, action) =
            if is_getter { (second, Action::ReadInto(first)) } else { (first, Action::WriteFrom(second)) };
        let mut builder = Builder::at_end(self.types, &mut body, entry);
        self.follow(&mut builder, root, Route { steps, indices, action })?;
        builder.return_(&[]);
        let mut function =
            Function::new(self.module.unused_name("$key_path"), ty, Linkage::Private, Default::default());
        function.set_body(body);
        Some(self.module.add_function(function))
    }

    fn follow(&mut self, builder: &mut Builder<'_>, base: ValueId, route: Route<'_>) -> Option<()> {
        let Some((step, steps)) = route.steps.split_first() else {
            let (source, destination, flags) = match route.action {
                Action::ReadInto(output) => (base, output, &[Flag::Init][..]),
                Action::WriteFrom(input) => (input, base, &[][..]),
            };
            builder.copy_addr(source, destination, flags);
            return self.types.same(builder.type_of(source), builder.type_of(destination)).then_some(());
        };
        let rest = Route { steps, ..route };
        match *step {
            Step::Stored(property) if self.types.nominal_kind(builder.type_of(base)) == Some(DeclKind::Class) => {
                let object = builder.load_copy(base);
                let borrowed = builder.begin_borrow(object);
                let field = builder.ref_element_addr(borrowed, property);
                self.follow(builder, field, rest)?;
                builder.end_borrow(borrowed);
                builder.destroy_value(object);
                Some(())
            }
            Step::Stored(property) => {
                let field = builder.field(base, property);
                self.follow(builder, field, rest)
            }
            Step::Element(index) => {
                self.types.as_tuple(builder.type_of(base))?.get(index)?;
                let element = builder.element(base, index);
                self.follow(builder, element, rest)
            }
            Step::Computed { ty, getter, setter, ref indices } => {
                let (own, indices) = route.indices.split_at_checked(usize::from(!indices.is_empty()))?;
                let arguments = [&[base], own].concat();
                self.follow_computed(builder, ty, (getter, setter), &arguments, Route { indices, ..rest })
            }
            Step::Chain | Step::Force => self.follow_payload(builder, base, matches!(step, Step::Force), rest),
            Step::Wrap => {
                let Action::ReadInto(output) = route.action else { return None };
                let copy = builder.alloc_stack(builder.type_of(base));
                builder.copy_addr(base, copy, &[Flag::Init]);
                inject_optional(builder, output, Some(copy));
                builder.dealloc_stack(copy);
                Some(())
            }
        }
    }

    /// `arguments` are those that both accessors take after the value, whose formal type is `ty`.
    fn follow_computed(
        &mut self,
        builder: &mut Builder<'_>,
        ty: TypeId,
        (getter, setter): (Callee, Option<Callee>),
        arguments: &[ValueId],
        rest: Route<'_>,
    ) -> Option<()> {
        let value = builder.alloc_stack(self.types.lower_opaque(ty));
        let arguments = [&[value], arguments].concat();
        let expected = self.types.callee_type(self.module[getter.function].ty, getter.subs)?.argument_types();
        expected.map(|it| it.is_address).eq(arguments.iter().map(|_| true)).then_some(())?;
        builder.call(self.module, getter.function, getter.subs, &arguments);
        self.follow(builder, value, rest)?;
        if let (Action::WriteFrom(_), Some(setter)) = (rest.action, setter) {
            builder.call(self.module, setter.function, setter.subs, &arguments);
        }
        builder.destroy_addr(value);
        builder.dealloc_stack(value);
        Some(())
    }

    fn follow_payload(
        &mut self,
        builder: &mut Builder<'_>,
        optional: ValueId,
        is_forced: bool,
        rest: Route<'_>,
    ) -> Option<()> {
        self.types.optional_payload(builder.type_of(optional))?;
        let (payload, none) = switch_optional(builder, optional);
        self.follow(builder, payload, rest)?;
        let done = builder.new_block();
        builder.br(done, &[]);
        builder.move_to_end(none);
        match rest.action {
            Action::ReadInto(output) if !is_forced => {
                inject_optional(builder, output, None);
                builder.br(done, &[]);
            }
            _ => {
                let always = builder.integer(TypeId::INT1, 1);
                builder.cond_fail(always, "Unexpectedly found nil while unwrapping an Optional value".into());
                builder.unreachable();
            }
        }
        builder.move_to_end(done);
        Some(())
    }
}
