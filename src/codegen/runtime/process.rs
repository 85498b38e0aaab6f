//! The life of the process: start-up, lazy globals, traps, faults and the leak check at exit.
//!
//! Invariant: standard output is flushed before any message, so that the two appear in order.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use smallvec::smallvec;

use super::descriptor::{NAME, QUALIFIED_NAME};
use super::{Runtime, State, signature};
use crate::base::Span;
use crate::codegen::Lowered;
use crate::codegen::emitter::{Emitter, Scalars};
use crate::codegen::machine::Data;
use crate::codegen::routine::Routine;

/// What a shell reports for a program that Swift's trap has ended.
const TRAP_STATUS: i64 = 132;
const SIGNAL_STACK_BYTES: u32 = 64 << 10;
/// A fault this close below the first frame is taken for an overflow of the stack.
const STACK_REACH: i64 = 1 << 30;

/// The states of the token of a lazy global, after 0.
const INITIALIZING: i64 = 1;
const INITIALIZED: i64 = -1;

/// The layouts of `stack_t`, `struct sigaction` and `siginfo_t`.
struct Signals {
    stack_size: u32,
    action_flags: u32,
    on_stack_with_info: i64,
    fault_address: u32,
    faults: [i64; 2],
}

const LINUX: Signals =
    Signals { stack_size: 16, action_flags: 136, on_stack_with_info: 0x0800_0004, fault_address: 16, faults: [7, 11] };
const APPLE: Signals =
    Signals { stack_size: 8, action_flags: 12, on_stack_with_info: 0x41, fault_address: 24, faults: [10, 11] };

/// Whether the library's C function of this name is one that `call_intrinsic` stands in for.
pub(crate) fn is_intrinsic(name: &str) -> bool {
    let known = ["stdin", "stdout", "stderr", "argc", "argv", "abort", "type_name", "os"];
    name.strip_prefix("adc_").is_some_and(|name| known.contains(&name))
}

impl Emitter<'_, '_> {
    /// `None` if the arguments do not fit.
    pub(crate) fn call_intrinsic(&mut self, name: &str, arguments: &[Value]) -> Option<Scalars> {
        Some(match (name.strip_prefix("adc_")?, arguments) {
            (stream @ ("stdin" | "stdout" | "stderr"), []) => smallvec![self.standard_stream(stream)],
            ("argc", []) => {
                let count = self.read_state(State::ArgumentCount);
                smallvec![self.ins().ireduce(I32, count)]
            }
            ("argv", []) => smallvec![self.read_state(State::Arguments)],
            ("os", []) => smallvec![self.integer(I32, self.unit.target.is_apple().into())],
            ("type_name", &[descriptor, is_qualified]) => {
                let (plain, qualified) = (self.load_word(descriptor, NAME), self.load_word(descriptor, QUALIFIED_NAME));
                smallvec![self.ins().select(is_qualified, qualified, plain)]
            }
            ("abort", []) => {
                self.flush();
                self.abort();
                Scalars::new()
            }
            _ => return None,
        })
    }

    fn standard_stream(&mut self, name: &str) -> Value {
        let name = if self.unit.target.is_apple() { format!("__{name}p") } else { name.to_owned() };
        let variable = self.unit.image.import_data(name);
        let address = self.data_address(variable);
        self.load_word(address, 0)
    }

    fn flush(&mut self) {
        let all_streams = self.word(0);
        self.call_libc("fflush", &[all_streams], Some(I32));
    }

    /// A library's host gets a signal that it can debug. A program exits, as it may be running inside the compiler.
    fn abort(&mut self) {
        if self.unit.is_threaded() {
            self.call_libc("abort", &[], None);
        } else {
            let status = self.integer(I32, TRAP_STATUS);
            self.call_libc("_exit", &[status], None);
        }
    }

    // Traps.

    /// Ends the program with the message, and the place being compiled, if `condition` is not zero.
    pub(crate) fn trap_if(&mut self, condition: Value, message: &str) {
        if self.constant(condition) == Some(0) {
            return;
        }
        let (trap, next) = (self.trap_block(message), self.continuation());
        self.branch(condition, trap, next);
        self.switch_to(next);
    }

    pub(crate) fn trap_block(&mut self, message: &str) -> Block {
        let text = self.trap_prefix() + message;
        if let Some(&(known, _)) = self.traps.get(&text) {
            return known;
        }
        let block = self.cold_block();
        self.traps.insert(text, (block, self.unit.span));
        block
    }

    /// Like `trap_if`, for a message that is a C string.
    pub(crate) fn trap_with_text_if(&mut self, condition: Value, message: Value) {
        self.when_rarely(condition, |emitter| {
            let prefix = emitter.string(emitter.trap_prefix());
            emitter.call_runtime(Runtime::Trap, &[prefix, message]);
        });
    }

    fn trap_prefix(&self) -> String {
        match self.unit.input.sources.locate(self.unit.span) {
            Some(place) => format!("{}:{}: Fatal error: ", place.file.name, place.line),
            None => "Fatal error: ".to_owned(),
        }
    }

    pub(crate) fn define_trap_blocks(&mut self) {
        for (text, (block, span)) in std::mem::take(&mut self.traps) {
            self.switch_to(block);
            self.enter_span(span);
            let (text, nothing) = (self.string(text), self.string(""));
            self.call_runtime(Runtime::Trap, &[text, nothing]);
            self.unreachable();
        }
    }

    /// Says which source the code that follows comes from.
    pub(crate) fn enter_span(&mut self, span: Span) {
        self.unit.span = span;
        if self.unit.options.debug_info {
            self.builder.set_srcloc(cranelift_codegen::ir::SourceLoc::new(span.start));
        }
    }

    pub(super) fn define_trap(&mut self, texts: &[Value]) {
        self.flush();
        let (standard_error, newline) = (self.integer(I32, 2), self.string("\n"));
        for &text in texts.iter().chain([&newline]) {
            let length = self.call_libc("strlen", &[text], Some(I64))[0];
            self.call_libc("write", &[standard_error, text, length], Some(I64));
        }
        self.abort();
        self.unreachable();
    }

    // Faults.

    fn signals(&self) -> Signals {
        if self.unit.target.is_apple() { APPLE } else { LINUX }
    }

    fn install_fault_handler(&mut self) {
        let signals = self.signals();
        let [stack, stack_info, action] = [SIGNAL_STACK_BYTES, 32, 160].map(|size| {
            let id = self.unit.image.data.push(Data::variable("", size));
            self.data_address(id)
        });
        self.store(stack, stack_info, 0);
        self.store_integer(I64, SIGNAL_STACK_BYTES.into(), stack_info, signals.stack_size);
        let (handler, null) = (self.unit.runtime(Runtime::FaultHandler), self.word(0));
        self.call_libc("sigaltstack", &[stack_info, null], Some(I32));
        let handler = self.code_address(handler);
        self.store(handler, action, 0);
        self.store_integer(I32, signals.on_stack_with_info, action, signals.action_flags);
        for fault in signals.faults {
            let fault = self.integer(I32, fault);
            self.call_libc("sigaction", &[fault, action, null], Some(I32));
        }
        let first_frame = self.ins().get_frame_pointer(I64);
        self.write_state(State::FirstFrame, first_frame);
    }

    pub(super) fn define_fault_handler(&mut self, info: Value) {
        let address = self.load_word(info, self.signals().fault_address);
        let first_frame = self.read_state(State::FirstFrame);
        let distance = self.ins().isub(first_frame, address);
        let is_overflow = self.ins().icmp_imm_u(IntCC::UnsignedLessThan, distance, STACK_REACH);
        self.trap_if(is_overflow, "stack overflow: the recursion is too deep");
        let invalid = self.trap_block("invalid memory access");
        self.jump(invalid, &[]);
    }

    // Lazy globals.

    /// Calls the C function `initializer` if nothing has yet done so with this token.
    pub(crate) fn once(&mut self, token: Value, initializer: Value) {
        let state = self.load_token(token);
        let is_pending = self.ins().icmp_imm_s(IntCC::NotEqual, state, INITIALIZED);
        self.when_rarely(is_pending, |emitter| emitter.call_runtime(Runtime::Once, &[token, initializer]));
    }

    fn load_token(&mut self, token: Value) -> Value {
        if self.unit.is_threaded() {
            self.ins().atomic_load(I64, MemFlagsData::trusted(), token)
        } else {
            self.load_word(token, 0)
        }
    }

    pub(super) fn define_once(&mut self, token: Value, initializer: Value) {
        let (run, taken) = (self.block(), self.block());
        let [untouched, initializing, initialized] = [0, INITIALIZING, INITIALIZED].map(|state| self.word(state));
        let previous = self.ins().atomic_cas(MemFlagsData::trusted(), token, untouched, initializing);
        self.branch(previous, taken, run);

        self.switch_to(run);
        let mut c_signature = signature(&[I64], &[]);
        c_signature.call_conv = self.unit.target.isa.default_call_conv();
        self.call_indirect(initializer, &c_signature, &[untouched]);
        self.ins().atomic_store(MemFlagsData::trusted(), initialized, token);
        self.return_(&[]);

        self.switch_to(taken);
        if self.unit.is_threaded() {
            let done = self.block();
            self.call_libc("sched_yield", &[], Some(I32));
            let state = self.load_token(token);
            let is_done = self.ins().icmp(IntCC::Equal, state, initialized);
            self.branch(is_done, done, taken);
            self.switch_to(done);
            self.return_(&[]);
        } else {
            let cycle = self.trap_block("a global variable is used in its own initialization");
            self.jump(cycle, &[]);
        }
    }

    // Start and end.

    pub(crate) fn start_program(&mut self, argument_count: Value, arguments: Value) {
        let argument_count = self.ins().sextend(I64, argument_count);
        self.write_state(State::ArgumentCount, argument_count);
        self.write_state(State::Arguments, arguments);
        self.install_fault_handler();
        self.tune_malloc();
    }

    pub(crate) fn finish_program(&mut self) -> Lowered<()> {
        self.flush();
        if self.unit.options.check_leaks {
            // Swift never destroys a global, so what a `deinit` prints from here on is no part of the output.
            let (nowhere, mode, output) = (self.string("/dev/null"), self.string("w"), self.standard_stream("stdout"));
            self.call_libc("freopen", &[nowhere, mode, output], Some(I64));
            self.call_routine(Routine::DestroyGlobals, &[])?;
            let live = self.read_state(State::LiveAllocations);
            self.trap_if(live, "the program leaked memory");
        }
        Ok(())
    }
}
