//! How a program dies: failed checks, memory faults and overflows of the stack.
//!
//! Invariant: standard output is flushed before any message, so that the two appear in order.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::{Runtime, State};
use crate::codegen::emitter::Emitter;
use crate::codegen::machine::Data;

/// What a shell reports for a program that Swift's trap has ended.
const TRAP_STATUS: i64 = 132;
const SIGNAL_STACK_BYTES: u32 = 64 << 10;
/// A fault this close below the first frame is taken for an overflow of the stack.
const STACK_REACH: i64 = 1 << 30;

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

impl Emitter<'_, '_> {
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

    pub(super) fn flush(&mut self) {
        let all_streams = self.word(0);
        self.call_libc("fflush", &[all_streams], Some(I32));
    }

    /// A library's host gets a signal that it can debug. A program exits, as it may be running inside the compiler.
    pub(super) fn abort(&mut self) {
        if self.unit.is_threaded() {
            self.call_libc("abort", &[], None);
        } else {
            let status = self.integer(I32, TRAP_STATUS);
            self.call_libc("_exit", &[status], None);
        }
    }

    // Faults.

    fn signals(&self) -> Signals {
        if self.unit.target.is_apple() { APPLE } else { LINUX }
    }

    pub(super) fn install_fault_handler(&mut self) {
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
}
