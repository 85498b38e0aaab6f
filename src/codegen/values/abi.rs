//! How a SIL function type is called.
//!
//! A Swift function takes the scalars of its arguments, then a context if it is called as a value. It returns the
//! scalars of its direct results, through a buffer if they do not fit in registers, and then always one word that is
//! null unless it threw. So types that differ only in throwing or escaping are called alike, as `convert_function`
//! requires.
//!
//! A coroutine returns what it yields, then the frame that resumes it.

use std::rc::Rc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, Signature, Type};
use cranelift_codegen::isa::CallConv;

use super::Layout;
use crate::codegen::unit::Unit;
use crate::codegen::{Lowered, refuse};
use crate::sil;
use crate::types::{Coroutine, Representation, SilFunctionType, SilType, TypeId};

pub(crate) struct Abi {
    pub(crate) signature: Signature,
    /// One for each SIL argument; `None` for one that is not passed.
    pub(crate) arguments: Vec<Option<Rc<Layout>>>,
    pub(crate) results: Rc<Layout>,
    /// Whether a first argument points to memory for the results.
    pub(crate) has_result_buffer: bool,
    pub(crate) is_c: bool,
}

impl Abi {
    /// The signature of the code in a function value.
    pub(crate) fn indirect_signature(&self) -> Signature {
        let mut signature = self.signature.clone();
        signature.params.extend((!self.is_c).then_some(AbiParam::new(I64)));
        signature
    }
}

impl Unit<'_> {
    /// A function without a body is C's, whatever its type says.
    pub(crate) fn function_abi(&mut self, function: sil::FuncId) -> Lowered<Rc<Abi>> {
        let (types, function) = (self.input.types, &self.input.module[function]);
        if function.is_definition() {
            return self.abi(function.ty);
        }
        self.abi(types.edit_sil_function(function.ty, |ty| ty.representation = Representation::C))
    }

    /// An address is a pointer, whatever it points to.
    pub(crate) fn value_layout(&mut self, ty: SilType) -> Lowered<Rc<Layout>> {
        self.layouts.of(if ty.is_address { TypeId::RAW_POINTER } else { ty.ty })
    }

    pub(crate) fn abi(&mut self, function: TypeId) -> Lowered<Rc<Abi>> {
        if let Some(known) = self.abis.get(&function) {
            return Ok(known.clone());
        }
        let types = self.input.types;
        let abi = Rc::new(match types.as_sil_function(types.without_pattern(function)) {
            Some(concrete) if !concrete.signature.is_empty() => {
                return refuse(format!(
                    "cannot compile a call of the generic type '{}'",
                    types.display_concrete(function)
                ));
            }
            Some(concrete) if concrete.representation == Representation::C => self.c_abi(concrete)?,
            Some(concrete) => self.swift_abi(concrete)?,
            None => return refuse(format!("cannot call a value of type '{}'", types.display_concrete(function))),
        });
        self.abis.insert(function, abi.clone());
        Ok(abi)
    }

    fn swift_abi(&mut self, function: &SilFunctionType) -> Lowered<Abi> {
        let types = self.input.types;
        let mut arguments = self.argument_layouts(function)?;
        if let Some(error) = function.error.filter(|error| error.is_indirect())
            && self.layouts.of(error.ty)?.size == 0
        {
            arguments[function.indirect_results().count() - 1] = None;
        }
        let results = self.layouts.of(match function.coroutine {
            Coroutine::None => function.return_type(types),
            Coroutine::YieldOnce => {
                let passed = |ty: SilType| if ty.is_address { TypeId::RAW_POINTER } else { ty.ty };
                types.tuple(function.yields.iter().map(|it| passed(it.sil_type())).chain([TypeId::RAW_POINTER]))
            }
            _ => return refuse("adc supports only `@yield_once` coroutines"),
        })?;
        let (integers, floats) = self.target.result_registers();
        let integer_words: u32 = results.scalar_types().filter(|ty| ty.is_int()).map(|ty| ty.bytes().div_ceil(8)).sum();
        let has_result_buffer =
            integer_words as usize >= integers || results.scalar_types().filter(|ty| !ty.is_int()).count() > floats;

        let mut signature = Signature::new(CallConv::Tail);
        let params = has_result_buffer.then_some(I64).into_iter();
        let params = params.chain(arguments.iter().flatten().flat_map(|layout| layout.scalar_types()));
        signature.params.extend(params.map(AbiParam::new));
        let returns = results.scalar_types().filter(|_| !has_result_buffer);
        signature.returns.extend(returns.chain([I64]).map(AbiParam::new));
        Ok(Abi { signature, arguments, results, has_result_buffer, is_c: false })
    }

    fn c_abi(&mut self, function: &SilFunctionType) -> Lowered<Abi> {
        let arguments = self.argument_layouts(function)?;
        let results = self.layouts.of(function.return_type(self.input.types))?;
        let mut signature = Signature::new(self.target.isa.default_call_conv());
        for layout in arguments.iter().flatten() {
            signature.params.extend(self.c_value(layout)?);
        }
        signature.returns.extend(self.c_value(&results)?);
        Ok(Abi { signature, arguments, results, has_result_buffer: false, is_c: true })
    }

    fn c_value(&self, layout: &Layout) -> Lowered<Option<AbiParam>> {
        let types = self.input.types;
        let is_narrow = |ty: Type| ty.is_int() && ty.bits() < 32;
        let is_signed = types.as_nominal(layout.ty).is_some_and(|it| types.decl(it.0).name.as_str().starts_with("Int"));
        match layout.scalars[..] {
            [] => Ok(None),
            [only] if is_narrow(only.ty) && is_signed => Ok(Some(AbiParam::new(only.ty).sext())),
            [only] if is_narrow(only.ty) => Ok(Some(AbiParam::new(only.ty).uext())),
            [only] => Ok(Some(AbiParam::new(only.ty))),
            _ => refuse(format!("cannot pass a value of type '{}' to or from C", types.display_concrete(layout.ty))),
        }
    }

    fn argument_layouts(&mut self, function: &SilFunctionType) -> Lowered<Vec<Option<Rc<Layout>>>> {
        function.argument_types().map(|ty| self.value_layout(ty).map(Some)).collect()
    }
}
