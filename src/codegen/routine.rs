//! Every kind of function in the output, with its name, its signature and the code that defines it.

use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Signature, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{FuncId, Linkage};

use super::emitter::Emitter;
use super::runtime::{Runtime, signature};
use super::translate::{self, Forwarder};
use super::unit::Unit;
use super::values::Count;
use super::{Lowered, refuse};
use crate::passes::specialize;
use crate::sil;
use crate::types::TypeId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Routine {
    Function(sil::FuncId),
    /// The part of a coroutine after its `yield`: `(frame, is_abort)`.
    Resume(sil::FuncId),
    /// The code of a closure.
    Forwarder(Forwarder),
    /// C's `main`, around the module's.
    Main(sil::FuncId),
    Runtime(Runtime),
    /// Calls a function, and leaves every register as it was.
    KeepRegisters(FuncId),
    /// Counts the references of the value at an address.
    CountValue(Count, TypeId),
    /// These take an object. A box is known by the lowered type that it holds.
    DestroyBox(TypeId),
    CloneBox(TypeId),
    DestroyInstance(TypeId),
    DestroyFields(TypeId),
    DestroyGlobals,
}

impl Unit<'_> {
    pub(super) fn routine(&mut self, routine: Routine) -> Lowered<FuncId> {
        if let Some(known) = self.declared(&routine) {
            return Ok(known);
        }
        let module = self.input.module;
        let (name, signature) = match routine {
            Routine::Function(function) => return self.declare_function(function),
            Routine::Runtime(function) => return Ok(self.runtime(function)),
            Routine::KeepRegisters(callee) => return Ok(self.register_keeper(callee)),
            Routine::Main(main) => {
                let signature = self.c_signature(&[I32, I64], &[I32]);
                return Ok(self.declare(routine, "main".to_owned(), Linkage::Export, signature, module[main].span));
            }
            Routine::Resume(function) => (format!("{}.resume", module[function].name), signature(&[I64, I8], &[])),
            Routine::Forwarder(forwarder) => (forwarder.name(module), forwarder.signature(self)?),
            Routine::CountValue(Count::Retain, _) => ("adc_retain_value".to_owned(), signature(&[I64], &[])),
            Routine::CountValue(Count::Release, _) => ("adc_release_value".to_owned(), signature(&[I64], &[])),
            Routine::DestroyBox(_) => ("adc_destroy_box".to_owned(), signature(&[I64], &[I64])),
            Routine::CloneBox(_) => ("adc_clone_box".to_owned(), signature(&[I64], &[I64])),
            Routine::DestroyInstance(_) => ("adc_destroy_instance".to_owned(), signature(&[I64], &[I64])),
            Routine::DestroyFields(_) => ("adc_destroy_fields".to_owned(), signature(&[I64], &[])),
            Routine::DestroyGlobals => ("adc_destroy_globals".to_owned(), signature(&[], &[])),
        };
        Ok(self.declare_local(routine, name, signature))
    }

    pub(super) fn register_keeper(&mut self, callee: FuncId) -> FuncId {
        let (routine, code) = (Routine::KeepRegisters(callee), &self.image.code[callee]);
        let params: Vec<_> = code.signature.params.iter().map(|param| param.value_type).chain([I64]).collect();
        let (name, signature) =
            (format!("{}.cold", code.name), Signature { call_conv: CallConv::PreserveAll, ..signature(&params, &[]) });
        self.declared(&routine).unwrap_or_else(|| self.declare_local(routine, name, signature))
    }

    /// Whether the function is a Swift symbol without a body. All such are reported together, at the end.
    pub(super) fn note_if_missing(&mut self, id: sil::FuncId) -> bool {
        let function = &self.input.module[id];
        let is_missing = !function.is_definition() && function.name.as_str().starts_with('$');
        if is_missing {
            self.missing.entry(id).or_insert(self.span);
        }
        is_missing
    }

    fn declare_function(&mut self, id: sil::FuncId) -> Lowered<FuncId> {
        let function = &self.input.module[id];
        let signature = self.function_abi(id)?.signature.clone();
        if function.body().is_none() {
            return Ok(self.image.import(function.name.as_str(), &signature, self.span));
        }
        let is_exported = specialize::is_exported(function, self.input.types);
        let linkage = if is_exported { Linkage::Export } else { Linkage::Local };
        Ok(self.declare(Routine::Function(id), function.name.to_string(), linkage, signature, function.span))
    }
}

impl Emitter<'_, '_> {
    pub(super) fn define(&mut self, routine: Routine, params: &[Value]) -> Lowered<()> {
        match routine {
            Routine::Function(function) => translate::function(self, function, params),
            Routine::Resume(function) => translate::resumption(self, function, params[0], params[1]),
            Routine::Forwarder(forwarder) => forwarder.define(self, params),
            Routine::Main(main) => self.define_main(main, params),
            Routine::Runtime(function) => {
                self.define_runtime(function, params);
                Ok(())
            }
            Routine::KeepRegisters(callee) => {
                self.define_register_keeper(callee, params);
                Ok(())
            }
            Routine::CountValue(count, ty) => self.define_count_value(count, ty, params[0]),
            Routine::DestroyBox(contents) => self.define_destroy_box(contents, params[0]),
            Routine::CloneBox(contents) => self.define_clone_box(contents, params[0]),
            Routine::DestroyInstance(class) => self.define_destroy_instance(class, params[0]),
            Routine::DestroyFields(class) => self.define_destroy_fields(class, params[0]),
            Routine::DestroyGlobals => self.define_destroy_globals(),
        }
    }

    fn define_main(&mut self, main: sil::FuncId, params: &[Value]) -> Lowered<()> {
        let abi = self.unit.function_abi(main)?;
        let taken = abi.signature.params.iter().map(|param| param.value_type);
        if abi.has_result_buffer || !taken.clone().eq([I32, I64].into_iter().take(taken.len())) {
            return refuse("'main' must take nothing, or C's argument count and arguments");
        }
        self.start_program(params[0], params[1]);
        let results = self.call_routine(Routine::Function(main), &params[..taken.len()])?;
        self.finish_program()?;
        let status = match abi.results.scalars[..] {
            [only] if only.ty.is_int() => self.resize(results[0], I32, true),
            _ => self.zero(I32),
        };
        self.return_(&[status]);
        Ok(())
    }
}
