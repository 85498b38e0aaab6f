//! What generated code needs at run time beyond the Swift library: the heap, type descriptors, traps and start-up.
//!
//! It is generated into each program, over non-variadic functions of libc, so there is no library to link.

mod descriptor;
mod heap;
mod pools;
mod process;
mod traps;
mod type_name;

use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, Type, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_module::{DataId, FuncId};

pub(super) use heap::HEADER_BYTES;
pub(super) use process::is_intrinsic;

use super::emitter::{Emitter, Scalars};
use super::machine::Data;
use super::routine::Routine;
use super::unit::Unit;
use super::values::{Count, Strength};

/// A function of the runtime.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Runtime {
    /// `(size) -> pointer`
    Allocate,
    /// `(size) -> object`
    TakeBlock,
    /// `(size class) -> object`, when its list is empty.
    CutBlock,
    /// `(object)`
    ReturnBlock,
    /// `(object or null)`
    CountReference(Count, Strength),
    /// `(object)`, whose count has reached zero.
    ReleaseLast,
    /// The same, if it has a destructor.
    Destroy,
    /// `(object or null) -> object or null`: a strong reference from a weak one.
    Strengthen,
    /// `(descriptor, ancestor) -> bool`
    IsSubclass,
    /// `(token, initializer)`
    Once,
    /// `(prefix, message)`. Does not return.
    Trap,
    /// The C handler of memory faults.
    FaultHandler,
}

/// A variable in the runtime's state.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum State {
    ArgumentCount,
    Arguments,
    FirstFrame,
    LiveAllocations,
    /// How many objects are being destroyed, one from within another.
    DestroyDepth,
    /// A list of the objects that were too deep to destroy at once.
    Postponed,
    /// A word for each size class.
    FreeLists,
    Slab,
    SlabRoom,
}

impl Runtime {
    fn name(self) -> &'static str {
        match self {
            Self::Allocate => "adc_allocate",
            Self::TakeBlock => "adc_take_block",
            Self::CutBlock => "adc_cut_block",
            Self::ReturnBlock => "adc_return_block",
            Self::Destroy => "adc_destroy",
            Self::CountReference(Count::Retain, Strength::Strong) => "adc_retain",
            Self::CountReference(Count::Release, Strength::Strong) => "adc_release",
            Self::CountReference(Count::Retain, Strength::Weak) => "adc_weak_retain",
            Self::CountReference(Count::Release, Strength::Weak) => "adc_weak_release",
            Self::ReleaseLast => "adc_release_last",
            Self::Strengthen => "adc_strengthen",
            Self::IsSubclass => "adc_is_subclass",
            Self::Once => "adc_once",
            Self::Trap => "adc_trap",
            Self::FaultHandler => "adc_fault_handler",
        }
    }

    fn signature(self, unit: &Unit<'_>) -> Signature {
        match self {
            Self::Allocate | Self::TakeBlock | Self::CutBlock | Self::Strengthen => signature(&[I64], &[I64]),
            Self::CountReference(..) | Self::ReleaseLast | Self::Destroy | Self::ReturnBlock => signature(&[I64], &[]),
            Self::IsSubclass => signature(&[I64, I64], &[I8]),
            Self::Once | Self::Trap => signature(&[I64, I64], &[]),
            Self::FaultHandler => unit.c_signature(&[I32, I64, I64], &[]),
        }
    }
}

/// A signature in the convention of Swift functions.
pub(super) fn signature(params: &[Type], returns: &[Type]) -> Signature {
    let list = |types: &[Type]| types.iter().map(|&ty| AbiParam::new(ty)).collect();
    Signature { params: list(params), returns: list(returns), call_conv: CallConv::Tail }
}

impl Unit<'_> {
    pub(super) fn c_signature(&self, params: &[Type], returns: &[Type]) -> Signature {
        Signature { call_conv: self.target.isa.default_call_conv(), ..signature(params, returns) }
    }

    pub(super) fn runtime(&mut self, function: Runtime) -> FuncId {
        let routine = Routine::Runtime(function);
        self.declared(&routine).unwrap_or_else(|| {
            let signature = function.signature(self);
            self.declare_local(routine, function.name().to_owned(), signature)
        })
    }

    fn state(&mut self, state: State) -> DataId {
        let is_thread_local = self.is_threaded() && matches!(state, State::DestroyDepth | State::Postponed);
        let size = if state == State::FreeLists { pools::FREE_LISTS_BYTES } else { 8 };
        *self.states.entry(state).or_insert_with(|| {
            self.image.data.push(Data { is_thread_local, ..Data::variable(&format!("adc_state.{state:?}"), size) })
        })
    }
}

impl Emitter<'_, '_> {
    pub(super) fn call_runtime(&mut self, function: Runtime, arguments: &[Value]) -> Scalars {
        let id = self.unit.runtime(function);
        self.call(id, None, arguments)
    }

    fn tail_call_runtime(&mut self, function: Runtime, arguments: &[Value]) {
        let id = self.unit.runtime(function);
        let function = self.function_ref(id, None);
        self.ins().return_call(function, arguments);
    }

    pub(super) fn define_runtime(&mut self, function: Runtime, params: &[Value]) {
        match function {
            Runtime::Allocate => self.define_allocate(params[0]),
            Runtime::TakeBlock => self.define_take_block(params[0]),
            Runtime::CutBlock => self.define_cut_block(params[0]),
            Runtime::ReturnBlock => self.define_return_block(params[0]),
            Runtime::Destroy => self.define_destroy(params[0]),
            Runtime::CountReference(count, strength) => {
                self.when(params[0], |emitter| emitter.count_object(count, strength, params[0]));
                self.return_(&[]);
            }
            Runtime::ReleaseLast => self.define_release_last(params[0]),
            Runtime::Strengthen => self.define_strengthen(params[0]),
            Runtime::IsSubclass => self.define_is_subclass(params[0], params[1]),
            Runtime::Once => self.define_once(params[0], params[1]),
            Runtime::Trap => self.define_trap(params),
            Runtime::FaultHandler => self.define_fault_handler(params[1]),
        }
    }

    fn state_address(&mut self, state: State) -> Value {
        let id = self.unit.state(state);
        self.data_address(id)
    }

    fn read_state(&mut self, state: State) -> Value {
        let address = self.state_address(state);
        self.load_word(address, 0)
    }

    fn write_state(&mut self, state: State, value: Value) {
        let address = self.state_address(state);
        self.store(value, address, 0);
    }
}
