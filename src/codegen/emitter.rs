//! Builds one Cranelift function: short forms for constants, memory, control flow and calls.
//!
//! Every target has 64-bit pointers, so a pointer and a word are both `I64`.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I64, I128};
use cranelift_codegen::ir::{
    Block, BlockArg, ExtFuncData, ExternalName, FuncRef, GlobalValue, GlobalValueData, InstBuilder, InstructionData,
    MemFlagsData, Opcode, Signature, SourceLoc, StackSlotData, StackSlotKind, TrapCode, Type, UserExternalName, Value,
};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder};
use cranelift_module::{DataId, FuncId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Lowered;
use super::routine::Routine;
use super::unit::Unit;
use super::values::Layout;
use crate::base::{OrderedMap, Span};
use crate::types::TypeId;

/// The machine values that make up one Swift value.
pub(super) type Scalars = SmallVec<[Value; 4]>;

pub(super) const MAX_SCALAR_BYTES: u32 = 16;

const MAX_DISPLACEMENT: u64 = 1 << 20;

const TRUSTED: MemFlagsData = MemFlagsData::new().with_notrap();

pub(super) struct Emitter<'e, 'a> {
    pub(super) unit: &'e mut Unit<'a>,
    pub(super) builder: FunctionBuilder<'e>,
    functions: FxHashMap<FuncId, FuncRef>,
    data: FxHashMap<DataId, GlobalValue>,
    /// Whether a call in a cold block is to leave all registers as they were, for the sake of a loop around it.
    pub(super) keeps_registers: bool,
    /// The cold block that reports each message.
    pub(super) traps: OrderedMap<String, (Block, Span)>,
}

impl<'e, 'a> Emitter<'e, 'a> {
    /// Starts the entry block, and gives its parameters.
    pub(super) fn new(unit: &'e mut Unit<'a>, mut builder: FunctionBuilder<'e>) -> (Self, Vec<Value>) {
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.ensure_inserted_block();
        let params = builder.block_params(entry).to_vec();
        let (functions, data, keeps_registers, traps) = Default::default();
        (Self { unit, builder, functions, data, keeps_registers, traps }, params)
    }

    pub(super) fn finish(mut self) {
        self.keeps_registers = false;
        self.define_trap_blocks();
        self.builder.seal_all_blocks();
        self.builder.finalize(self.unit.target.isa.frontend_config());
    }

    pub(super) fn ins(&mut self) -> FuncInstBuilder<'_, 'e> {
        self.builder.ins()
    }

    /// Says which source the code that follows comes from.
    pub(super) fn enter_span(&mut self, span: Span) {
        self.unit.span = span;
        if self.unit.options.debug_info {
            self.builder.set_srcloc(SourceLoc::new(span.start));
        }
    }

    pub(super) fn layout(&mut self, ty: TypeId) -> Lowered<Rc<Layout>> {
        self.unit.layouts.of(ty)
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.builder.func.dfg.value_type(value)
    }

    // Constants.

    /// Keeps as many low bits of `value` as the type has.
    pub(super) fn integer(&mut self, ty: Type, value: i64) -> Value {
        if ty == I128 {
            let low = self.word(value);
            return self.ins().sextend(ty, low);
        }
        self.ins().iconst(ty, value & (u64::MAX >> (64 - ty.bits())) as i64)
    }

    pub(super) fn word(&mut self, value: i64) -> Value {
        self.integer(I64, value)
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        match ty {
            F32 => self.ins().f32const(0.0),
            F64 => self.ins().f64const(0.0),
            _ if ty.is_vector() => {
                let lane = self.zero(ty.lane_type());
                self.ins().splat(ty, lane)
            }
            _ => self.integer(ty, 0),
        }
    }

    /// The bits of an integer constant, not sign-extended.
    pub(super) fn constant(&self, value: Value) -> Option<i64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    pub(super) fn definition(&self, value: Value) -> Option<InstructionData> {
        let graph = &self.builder.func.dfg;
        Some(graph.insts[graph.value_def(value).inst()?])
    }

    // Memory.

    pub(super) fn load(&mut self, ty: Type, address: Value, offset: u32) -> Value {
        let (base, displacement) = self.split_displacement(address);
        self.ins().load(ty, TRUSTED, base, (displacement + i64::from(offset)) as i32)
    }

    /// A word as another plus a small constant, which an addressing mode adds for nothing.
    pub(super) fn split_displacement(&self, mut value: Value) -> (Value, i64) {
        let mut displacement = 0_i64;
        while let Some(InstructionData::Binary { opcode: opcode @ (Opcode::Iadd | Opcode::Isub), args }) =
            self.definition(value)
            && let Some(term) = self.constant(args[1]).filter(|term| term.unsigned_abs() < MAX_DISPLACEMENT)
            && displacement.unsigned_abs() < MAX_DISPLACEMENT
        {
            (value, displacement) =
                (args[0], if opcode == Opcode::Iadd { displacement + term } else { displacement - term });
        }
        (value, displacement)
    }

    pub(super) fn load_word(&mut self, address: Value, offset: u32) -> Value {
        self.load(I64, address, offset)
    }

    pub(super) fn store(&mut self, value: Value, address: Value, offset: u32) {
        let (base, displacement) = self.split_displacement(address);
        self.ins().store(TRUSTED, value, base, (displacement + i64::from(offset)) as i32);
    }

    pub(super) fn store_integer(&mut self, ty: Type, value: i64, address: Value, offset: u32) {
        let value = self.integer(ty, value);
        self.store(value, address, offset);
    }

    pub(super) fn offset(&mut self, address: Value, bytes: u32) -> Value {
        if bytes == 0 { address } else { self.ins().iadd_imm_u(address, i64::from(bytes)) }
    }

    pub(super) fn stack_bytes(&mut self, size: u32, align: u32) -> Value {
        let slot = StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            size.next_multiple_of(MAX_SCALAR_BYTES),
            align.trailing_zeros() as u8,
        );
        let slot = self.builder.create_sized_stack_slot(slot);
        self.ins().stack_addr(I64, slot, 0)
    }

    pub(super) fn data_address(&mut self, id: DataId) -> Value {
        let (data, function) = (&self.unit.image.data[id], &mut *self.builder.func);
        let (colocated, tls) = (!data.is_imported, data.is_thread_local);
        let symbol = *self.data.entry(id).or_insert_with(|| {
            let name = function.declare_imported_user_function(UserExternalName::new(1, id.as_u32()));
            let name = ExternalName::user(name);
            function.create_global_value(GlobalValueData::Symbol { name, offset: 0.into(), colocated, tls })
        });
        if tls { self.ins().tls_value(I64, symbol) } else { self.ins().symbol_value(I64, symbol) }
    }

    /// The address of the bytes, followed by a NUL.
    pub(super) fn string(&mut self, bytes: impl AsRef<[u8]>) -> Value {
        let id = self.unit.string(bytes.as_ref());
        self.data_address(id)
    }

    // Control flow.

    pub(super) fn block(&mut self) -> Block {
        self.builder.create_block()
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.builder.set_cold_block(block);
        block
    }

    pub(super) fn block_with(&mut self, types: impl IntoIterator<Item = Type>) -> (Block, Scalars) {
        let block = self.block();
        (block, types.into_iter().map(|ty| self.builder.append_block_param(block, ty)).collect())
    }

    /// A block that continues the current one, and so is cold if that is.
    pub(super) fn continuation(&mut self) -> Block {
        if self.is_cold() { self.cold_block() } else { self.block() }
    }

    fn is_cold(&self) -> bool {
        self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block))
    }

    pub(super) fn switch_to(&mut self, block: Block) {
        self.builder.switch_to_block(block);
    }

    pub(super) fn jump(&mut self, block: Block, arguments: &[Value]) {
        self.ins().jump(block, &block_arguments(arguments));
    }

    /// Goes to `then` if `condition` is not zero.
    pub(super) fn branch(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.ins().brif(condition, then, &[], otherwise, &[]);
    }

    pub(super) fn unreachable(&mut self) {
        self.ins().trap(TrapCode::unwrap_user(1));
    }

    pub(super) fn return_(&mut self, values: &[Value]) {
        self.ins().return_(values);
    }

    /// Runs what `body` emits if `condition` is not zero.
    pub(super) fn when<T>(&mut self, condition: Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let then = self.continuation();
        self.detour(condition, then, body)
    }

    /// Like `when`, for a condition that is seldom true.
    pub(super) fn when_rarely<T>(&mut self, condition: Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let then = self.cold_block();
        self.detour(condition, then, body)
    }

    fn detour<T>(&mut self, condition: Value, then: Block, body: impl FnOnce(&mut Self) -> T) -> T {
        let next = self.continuation();
        self.branch(condition, then, next);
        self.switch_to(then);
        let result = body(self);
        self.jump(next, &[]);
        self.switch_to(next);
        result
    }

    /// Runs what `body` emits for each index below `count`.
    pub(super) fn repeat<T>(&mut self, count: Value, body: impl FnOnce(&mut Self, Value) -> T) -> T {
        let ((header, index), turn, done) = (self.block_with([I64]), self.block(), self.continuation());
        let zero = self.word(0);
        self.jump(header, &[zero]);
        self.switch_to(header);
        let more = self.ins().icmp(IntCC::SignedLessThan, index[0], count);
        self.branch(more, turn, done);
        self.switch_to(turn);
        let result = body(self, index[0]);
        let next = self.offset(index[0], 1);
        self.jump(header, &[next]);
        self.switch_to(done);
        result
    }

    pub(super) fn is_zero(&mut self, value: Value) -> Value {
        self.ins().icmp_imm_u(IntCC::Equal, value, 0)
    }

    // Calls.

    pub(super) fn function_ref(&mut self, id: FuncId, signature: Option<&Signature>) -> FuncRef {
        let (code, function) = (&self.unit.image.code[id], &mut *self.builder.func);
        let signature = signature.unwrap_or(&code.signature);
        if let Some(&known) = self.functions.get(&id)
            && function.dfg.signatures[function.dfg.ext_funcs[known].signature] == *signature
        {
            return known;
        }
        let name = ExternalName::user(function.declare_imported_user_function(UserExternalName::new(0, id.as_u32())));
        let (signature, colocated) = (function.import_signature(signature.clone()), code.linkage.is_final());
        let reference = function.import_function(ExtFuncData { name, signature, colocated, patchable: false });
        self.functions.insert(id, reference);
        reference
    }

    pub(super) fn code_address(&mut self, id: FuncId) -> Value {
        let function = self.function_ref(id, None);
        self.ins().func_addr(I64, function)
    }

    pub(super) fn call(&mut self, id: FuncId, signature: Option<&Signature>, arguments: &[Value]) -> Scalars {
        if self.keeps_registers && self.is_cold() && self.unit.image.code[id].linkage.is_final() {
            return self.call_keeping_registers(id, arguments);
        }
        let function = self.function_ref(id, signature);
        let call = self.ins().call(function, arguments);
        self.builder.inst_results(call).into()
    }

    /// Calls through a wrapper that saves every register, and so must give its results in memory.
    fn call_keeping_registers(&mut self, callee: FuncId, arguments: &[Value]) -> Scalars {
        let results: Vec<_> = self.unit.image.code[callee].signature.returns.iter().map(|it| it.value_type).collect();
        let buffer = self.stack_bytes(results.len() as u32 * MAX_SCALAR_BYTES, MAX_SCALAR_BYTES);
        let wrapper = self.unit.register_keeper(callee);
        let wrapper = self.function_ref(wrapper, None);
        self.ins().call(wrapper, &[arguments, &[buffer]].concat());
        results.into_iter().zip(0..).map(|(ty, index)| self.load(ty, buffer, index * MAX_SCALAR_BYTES)).collect()
    }

    pub(super) fn define_register_keeper(&mut self, callee: FuncId, params: &[Value]) {
        let (arguments, buffer) = params.split_at(params.len() - 1);
        for (result, index) in self.call(callee, None, arguments).into_iter().zip(0..) {
            self.store(result, buffer[0], index * MAX_SCALAR_BYTES);
        }
        self.return_(&[]);
    }

    pub(super) fn call_indirect(&mut self, code: Value, signature: &Signature, arguments: &[Value]) -> Scalars {
        let signature = self.builder.import_signature(signature.clone());
        let call = self.ins().call_indirect(signature, code, arguments);
        self.builder.inst_results(call).into()
    }

    pub(super) fn call_routine(&mut self, routine: Routine, arguments: &[Value]) -> Lowered<Scalars> {
        let id = self.unit.routine(routine)?;
        Ok(self.call(id, None, arguments))
    }

    /// Calls a C function whose signature follows from the arguments.
    pub(super) fn call_libc(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Scalars {
        let params: Vec<_> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        let signature = self.unit.c_signature(&params, result.as_slice());
        let id = self.unit.image.import(name, &signature, self.unit.span);
        self.call(id, Some(&signature), arguments)
    }
}

pub(super) fn block_arguments(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().map(|&value| value.into()).collect()
}
