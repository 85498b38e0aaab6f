//! Expands swiftc's `keypath` instruction into what the library's key paths are: a getter and a setter.

use super::Run;
use crate::sil::{Body, Builder, Callee, Flag, FuncId, Function, Imm, InstId, Linkage, Op, ValueId};
use crate::types::{
    DeclId, DeclKind, ParamConvention, ResultConvention, SignatureId, SilFunctionType, SilParam, SilResult, SubsId,
    TypeId,
};

#[derive(Clone, Copy)]
enum Step {
    Stored(DeclId),
    Element(usize),
    Computed { ty: TypeId, getter: Callee, setter: Option<Callee> },
}

/// What an accessor does at the end of the path.
#[derive(Clone, Copy)]
enum Action {
    ReadInto(ValueId),
    WriteFrom(ValueId),
}

impl Run<'_> {
    pub(super) fn expand_key_paths(&mut self, body: &mut Body) {
        for inst in body.all_insts().filter(|&inst| body.op(inst) == Op::Keypath).collect::<Vec<_>>() {
            if self.expand_key_path(body, inst).is_none() {
                self.fail::<()>(body.span(inst), || {
                    "adc cannot compile a key path with subscripts or optionals from SIL".to_owned()
                });
            }
        }
    }

    fn expand_key_path(&mut self, body: &mut Body, inst: InstId) -> Option<()> {
        let (types, steps) = (self.types, self.steps(body, inst)?);
        let (class, args) = types.as_nominal(body.ty(body.result(inst)).ty)?;
        let &[root, value] = args else { return None };
        let maker =
            self.library.function_with_semantics(self.module, &format!("keypath.{}", types.decl(class).name))?;
        let spelling = self.spelling(&steps);
        let [root, value] = [root, value].map(|ty| types.lower_opaque(ty));
        let output = vec![SilResult::new(value, ResultConvention::Indirect)];
        let mut accessors =
            vec![SilFunctionType::thin(vec![SilParam::new(root, ParamConvention::InGuaranteed)], output)];
        if types.decl(class).name != "KeyPath" {
            let params =
                vec![SilParam::new(root, ParamConvention::Inout), SilParam::new(value, ParamConvention::InGuaranteed)];
            accessors.push(SilFunctionType::thin(params, Vec::new()));
        }
        let mut builder = Builder::before(types, body, inst);
        let mut arguments = vec![builder.string(spelling.into())];
        for ty in accessors {
            let accessor = self.accessor(ty, &steps)?;
            let accessor = builder.function_ref(self.module, accessor);
            arguments.push(builder.thin_to_thick_function(accessor));
        }
        let key_path = builder.call(self.module, maker, types.subs(args), &arguments);
        body.replace(inst, key_path);
        Some(())
    }

    /// The pattern's words come before what they name.
    fn steps(&self, body: &Body, inst: InstId) -> Option<Vec<Step>> {
        let (types, subs) = (self.types, body.subs(inst));
        let signature = body.signature_imm(inst).unwrap_or(SignatureId::EMPTY);
        let callee = |function: FuncId| {
            let is_generic = types.as_sil_function(self.module[function].ty).is_some_and(|it| !it.signature.is_empty());
            Callee { function, subs: if is_generic { subs } else { SubsId::EMPTY } }
        };
        let (mut steps, mut word, mut ty) = (Vec::new(), "", TypeId::UNKNOWN);
        for &imm in body.imms(inst) {
            match (word, imm) {
                (_, Imm::Verbatim(text)) if text.as_str().contains(char::is_alphabetic) => {
                    word = text.as_str().trim_matches([',', ' '])
                }
                ("stored_property", Imm::Decl(property)) => steps.push(Step::Stored(property)),
                ("tuple_element", Imm::Int(index)) => steps.push(Step::Element(index as usize)),
                ("gettable_property" | "settable_property", Imm::MethodType(stated)) => {
                    ty = types.subst(stated, signature, subs)
                }
                ("getter", Imm::Function(getter)) => {
                    steps.push(Step::Computed { ty, getter: callee(getter), setter: None })
                }
                ("setter", Imm::Function(function)) => {
                    if let Some(Step::Computed { setter, .. }) = steps.last_mut() {
                        *setter = Some(callee(function));
                    }
                }
                ("optional_chain" | "optional_wrap" | "optional_force" | "indices" | "method", _) => return None,
                _ => {}
            }
        }
        Some(steps)
    }

    fn spelling(&self, steps: &[Step]) -> String {
        steps.iter().fold(String::new(), |path, step| match *step {
            Step::Stored(property) => format!("{path}.{}", self.types.decl(property).name),
            Step::Element(index) => format!("{path}.{index}"),
            Step::Computed { getter, .. } => format!("{path}.<computed {}>", self.module[getter.function].name),
        })
    }

    fn accessor(&mut self, ty: SilFunctionType, steps: &[Step]) -> Option<FuncId> {
        let (is_getter, ty) = (ty.params.len() == 1, self.types.sil_function(ty));
        let mut body = Body::for_function(self.types, ty, true);
        let (entry, &[first, second]) = (body.entry(), body.args(body.entry())) else { return None };
        let (root, action) =
            if is_getter { (second, Action::ReadInto(first)) } else { (first, Action::WriteFrom(second)) };
        let mut builder = Builder::at_end(self.types, &mut body, entry);
        self.follow(&mut builder, root, steps, action)?;
        builder.return_(&[]);
        let mut function =
            Function::new(self.module.unused_name("$key_path"), ty, Linkage::Private, Default::default());
        function.set_body(body);
        Some(self.module.add_function(function))
    }

    fn follow(&mut self, builder: &mut Builder<'_>, base: ValueId, steps: &[Step], action: Action) -> Option<()> {
        let Some((&step, rest)) = steps.split_first() else {
            let (source, destination, flags) = match action {
                Action::ReadInto(output) => (base, output, &[Flag::Init][..]),
                Action::WriteFrom(input) => (input, base, &[][..]),
            };
            builder.copy_addr(source, destination, flags);
            return self.types.same(builder.type_of(source), builder.type_of(destination)).then_some(());
        };
        match step {
            Step::Stored(property) if self.types.nominal_kind(builder.type_of(base)) == Some(DeclKind::Class) => {
                let object = builder.load_copy(base);
                let borrowed = builder.begin_borrow(object);
                let field = builder.ref_element_addr(borrowed, property);
                self.follow(builder, field, rest, action)?;
                builder.end_borrow(borrowed);
                builder.destroy_value(object);
            }
            Step::Stored(property) => {
                let field = builder.field(base, property);
                self.follow(builder, field, rest, action)?;
            }
            Step::Element(index) => {
                self.types.as_tuple(builder.type_of(base))?.get(index)?;
                let element = builder.element(base, index);
                self.follow(builder, element, rest, action)?;
            }
            Step::Computed { ty, getter, setter } => {
                let value = builder.alloc_stack(self.types.lower_opaque(ty));
                builder.call(self.module, getter.function, getter.subs, &[value, base]);
                self.follow(builder, value, rest, action)?;
                if let (Action::WriteFrom(_), Some(setter)) = (action, setter) {
                    builder.call(self.module, setter.function, setter.subs, &[value, base]);
                }
                builder.destroy_addr(value);
                builder.dealloc_stack(value);
            }
        }
        Some(())
    }
}
