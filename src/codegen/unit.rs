//! Translates all that a module's entry points reach into one image.
//!
//! Invariant: a routine is declared when code first refers to it, and defined later from a queue.

use std::collections::VecDeque;
use std::rc::Rc;

use cranelift_codegen::ir::{self, Signature, UserFuncName};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::{DataId, FuncId, Linkage};
use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::machine::{Data, Image, Placement, Target};
use super::routine::Routine;
use super::runtime::State;
use super::values::{Abi, Layouts};
use super::{Input, Lowered, Options, Product, Refusal};
use crate::base::{Diagnostic, OrderedMap, Span};
use crate::passes::specialize;
use crate::sil::{self, GlobalId};
use crate::types::TypeId;

pub(super) struct Program {
    pub(super) image: Image,
    pub(super) target: Target,
    pub(super) main: Option<FuncId>,
}

pub(super) struct Unit<'a> {
    pub(super) input: Input<'a>,
    pub(super) options: &'a Options,
    pub(super) target: Target,
    pub(super) image: Image,
    pub(super) layouts: Layouts<'a>,
    /// The source of what is being translated.
    pub(super) span: Span,
    pub(super) abis: FxHashMap<TypeId, Rc<Abi>>,
    pub(super) descriptors: FxHashMap<TypeId, DataId>,
    /// By destructor.
    pub(super) box_descriptors: FxHashMap<Option<FuncId>, DataId>,
    pub(super) states: FxHashMap<State, DataId>,
    pub(super) globals: OrderedMap<GlobalId, DataId>,
    /// The Swift functions that are used, but defined nowhere, each with its first use.
    pub(super) missing: OrderedMap<sil::FuncId, Span>,
    deallocators: FxHashMap<TypeId, sil::FuncId>,
    strings: FxHashMap<Vec<u8>, DataId>,
    routines: FxHashMap<Routine, FuncId>,
    pending: VecDeque<(Routine, FuncId)>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(input: Input<'a>, options: &'a Options, target: Target) -> Self {
        Self {
            input,
            options,
            target,
            image: Image::default(),
            layouts: Layouts::new(input.types),
            span: Span::NONE,
            abis: FxHashMap::default(),
            descriptors: FxHashMap::default(),
            box_descriptors: FxHashMap::default(),
            states: FxHashMap::default(),
            globals: OrderedMap::default(),
            missing: OrderedMap::default(),
            deallocators: specialize::deallocators(input.module, input.types),
            strings: FxHashMap::default(),
            routines: FxHashMap::default(),
            pending: VecDeque::new(),
        }
    }

    pub(super) fn translate(mut self, placement: Placement) -> Option<Program> {
        let Input { module, types, diagnostics, .. } = self.input;
        let errors = diagnostics.error_count();
        let mut main = None;
        for root in specialize::entry_points(module, types) {
            self.span = module[root].span;
            let is_main = module[root].name == "main";
            let routine = match self.options.product {
                Product::Executable if is_main => Routine::Main(root),
                Product::Library if is_main => continue,
                _ => Routine::Function(root),
            };
            let declared = self.routine(routine).map_err(|refusal| self.report(refusal));
            main = main.or(declared.ok().filter(|_| is_main));
        }
        if main.is_none() && placement == Placement::ThisProcess && diagnostics.error_count() == errors {
            diagnostics.error(Span::NONE, "there is nothing to run: the module has no function 'main'");
        }
        self.define_pending();
        self.report_missing();
        for export in self.image.clashing_exports() {
            let message = format!("cannot export '{}': the compiled code calls C's function of that name", export.name);
            diagnostics.error(export.span, message);
        }
        self.image.make_names_unique();
        (diagnostics.error_count() == errors).then_some(Program { image: self.image, target: self.target, main })
    }

    fn define_pending(&mut self) {
        let mut context = FunctionBuilderContext::new();
        while let Some((routine, id)) = self.pending.pop_front() {
            // It needs to know every global, so it goes last.
            if routine == Routine::DestroyGlobals && !self.pending.is_empty() {
                self.pending.push_back((routine, id));
            } else if let Err(refusal) = self.define(routine, id, &mut context) {
                self.report(refusal);
                context = FunctionBuilderContext::new();
            }
        }
    }

    fn define(&mut self, routine: Routine, id: FuncId, context: &mut FunctionBuilderContext) -> Lowered<()> {
        let code = &self.image.code[id];
        let mut body = ir::Function::with_name_signature(UserFuncName::user(0, id.as_u32()), code.signature.clone());
        let span = code.span;
        let (mut emitter, params) = Emitter::new(self, FunctionBuilder::new(&mut body, context));
        emitter.enter_span(span);
        emitter.define(routine, &params)?;
        emitter.finish();
        self.image.code[id].body = Some(body);
        Ok(())
    }

    fn report(&self, Refusal(message): Refusal) {
        self.input.diagnostics.error(self.span, message);
    }

    fn report_missing(&self) {
        let Some((_, &first_use)) = self.missing.first() else { return };
        let name = |function: sil::FuncId| {
            let symbol = self.input.module[function].name.as_str();
            crate::mangle::demangle::display_name(symbol)
        };
        let names: Vec<_> = self.missing.keys().map(|&function| format!("'{}'", name(function))).collect();
        let message = format!("neither the module nor adc's library defines {}", names.join(", "));
        let notes = self.missing.values().zip(&names).skip(1);
        self.input.diagnostics.report(notes.fold(Diagnostic::error(first_use, message), |error, (&span, name)| {
            error.with_note(span, format!("{name} is first used here"))
        }));
    }

    pub(super) fn declared(&self, routine: &Routine) -> Option<FuncId> {
        self.routines.get(routine).copied()
    }

    pub(super) fn declare_local(&mut self, routine: Routine, name: String, signature: Signature) -> FuncId {
        self.declare(routine, name, Linkage::Local, signature, Span::NONE)
    }

    pub(super) fn declare(
        &mut self,
        routine: Routine,
        name: String,
        linkage: Linkage,
        signature: Signature,
        span: Span,
    ) -> FuncId {
        let id = self.image.declare(name, linkage, signature, span);
        self.routines.insert(routine, id);
        self.pending.push_back((routine, id));
        id
    }

    /// The bytes, followed by a NUL.
    pub(super) fn string(&mut self, bytes: &[u8]) -> DataId {
        *self.strings.entry(bytes.to_vec()).or_insert_with(|| {
            self.image.data.push(Data { size: bytes.len() as u32 + 1, bytes: bytes.to_vec(), ..Data::default() })
        })
    }

    pub(super) fn deallocator(&self, class: TypeId) -> Option<sil::FuncId> {
        self.deallocators.get(&self.input.types.canonical(class)).copied()
    }

    /// Whether several threads may run the code.
    pub(super) fn is_threaded(&self) -> bool {
        self.options.product == Product::Library
    }
}
