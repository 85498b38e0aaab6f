//! Evaluates the terms of the table of partial derivatives.

use super::{Emitter, Operand, Primals};
use crate::autodiff::partials::{DIGAMMA, Term};
use crate::base::Symbol;
use crate::sil::builtin::Builtin;
use crate::sil::{Body, Function, InstId, Linkage, Op, ValueId};
use crate::types::{BuiltinType, FloatKind, Known, SilFunctionType, SubsId, TypeId};

/// The value of the operation that a term's `Operand` or `Result` stands for.
pub(crate) fn term_input(body: &Body, inst: InstId, input: &Term) -> ValueId {
    match *input {
        Term::Operand(index) if body.op(inst) == Op::Builtin => body.operand(inst, index),
        Term::Operand(index) => body.call_args(inst)[index],
        _ => body.result(inst),
    }
}

impl Emitter<'_, '_> {
    /// A term for the operation `inst`, as a float of type `to`.
    pub(crate) fn scale(
        &mut self,
        primals: &Primals<'_>,
        inst: InstId,
        term: &Term,
        seed: ValueId,
        to: TypeId,
    ) -> ValueId {
        let scaled = self.evaluate(primals, inst, term, seed);
        self.float_as(scaled, to)
    }

    fn float_as(&mut self, value: ValueId, to: TypeId) -> ValueId {
        let bits = |ty| if let Some(BuiltinType::Float(kind)) = self.b.types.as_builtin(ty) { kind as u8 } else { 0 };
        match bits(self.b.type_of(value)).cmp(&bits(to)) {
            std::cmp::Ordering::Less => self.b.cast(Builtin::FPExt, value, to),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.b.cast(Builtin::FPTrunc, value, to),
        }
    }

    fn evaluate(&mut self, primals: &Primals<'_>, inst: InstId, term: &Term, seed: ValueId) -> ValueId {
        let ty = self.b.type_of(seed);
        let mut all =
            |terms: &[Term]| terms.iter().map(|it| self.evaluate(primals, inst, it, seed)).collect::<Vec<_>>();
        match term {
            Term::Seed => seed,
            Term::Constant(value) => self.b.float(ty, *value),
            Term::Operand(_) | Term::Result => primals.scalar(self, term_input(primals.body, inst, term)),
            Term::Builtin(builtin, terms) => match (*builtin, all(terms)) {
                (Builtin::FCmpOeq | Builtin::FCmpOgt, values) => self.b.compare(*builtin, values[0], values[1]),
                (Builtin::Select, values) => {
                    let name = Builtin::Select.name(self.b.types.as_builtin(ty).as_slice());
                    self.b.builtin(name, SubsId::EMPTY, &values, ty)
                }
                (_, values) => self.b.arithmetic(*builtin, &values),
            },
            Term::Call(DIGAMMA, terms) => {
                let argument = all(terms)[0];
                let wide = self.float_as(argument, self.b.types.builtin(BuiltinType::Float(FloatKind::F64)));
                let double = self.b.types.known_type(Known::Double, &[]);
                let boxed = self.b.aggregate(double, &[wide]);
                let result = self.call_library(DIGAMMA, &[], &[Operand::Owned(boxed)], double);
                let result = self.unboxed(result);
                self.float_as(result, ty)
            }
            Term::Call(name, terms) => {
                let arguments = all(terms);
                self.call_c(name, primals.body.ty(primals.body.operand(inst, 0)).ty, &arguments)
            }
        }
    }

    /// Calls a maths function, declaring it after the `model` if the module has not.
    fn call_c(&mut self, name: &str, model: TypeId, arguments: &[ValueId]) -> ValueId {
        let types = self.b.types;
        let is_single = types.as_builtin(self.b.type_of(arguments[0])) == Some(BuiltinType::Float(FloatKind::F32));
        let name = Symbol::from(format!("{name}{}", if is_single { "f" } else { "" }));
        let module = &mut *self.context.module;
        let function = module.function_named(name).unwrap_or_else(|| {
            let ty = types
                .edit_sil_function(model, |ty: &mut SilFunctionType| ty.params = vec![ty.params[0]; arguments.len()]);
            module.add_function(Function::new(name, ty, Linkage::PublicExternal, self.b.span))
        });
        let params = types.as_sil_function(module[function].ty).map_or(&[][..], |ty| &ty.params);
        let mut boxed =
            |(&value, ty)| if types.as_builtin(ty).is_some() { value } else { self.b.aggregate(ty, &[value]) };
        let operands: Vec<_> =
            arguments.iter().zip(params.iter().map(|it| it.ty)).map(|it| Operand::Owned(boxed(it))).collect();
        let result = self.call(function, &operands)[0];
        self.unboxed(result)
    }
}
