//! The life of the process: start-up, its streams and arguments, lazy globals and the leak check at exit.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use smallvec::smallvec;

use super::descriptor::{NAME, QUALIFIED_NAME};
use super::{Runtime, State};
use crate::codegen::Lowered;
use crate::codegen::emitter::{Emitter, Scalars};
use crate::codegen::routine::Routine;

/// The states of the token of a lazy global, after 0.
const INITIALIZING: i64 = 1;
const INITIALIZED: i64 = -1;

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
        let [untouched, initialized] = [0, INITIALIZED].map(|state| self.word(state));
        // The token names the thread that is at work, so that one which comes back to it does not wait for itself.
        let initializing = if self.unit.is_threaded() {
            self.call_libc("pthread_self", &[], Some(I64))[0]
        } else {
            self.word(INITIALIZING)
        };
        let previous = self.ins().atomic_cas(MemFlagsData::trusted(), token, untouched, initializing);
        self.branch(previous, taken, run);

        self.switch_to(run);
        self.call_indirect(initializer, &self.unit.c_signature(&[I64], &[]), &[untouched]);
        self.ins().atomic_store(MemFlagsData::trusted(), initialized, token);
        self.return_(&[]);

        self.switch_to(taken);
        let cycle = self.trap_block("a global variable is used in its own initialization");
        if !self.unit.is_threaded() {
            return self.jump(cycle, &[]);
        }
        let (wait, done) = (self.block(), self.block());
        let is_own = self.ins().icmp(IntCC::Equal, previous, initializing);
        self.branch(is_own, cycle, wait);

        self.switch_to(wait);
        self.call_libc("sched_yield", &[], Some(I32));
        let state = self.load_token(token);
        let is_done = self.ins().icmp(IntCC::Equal, state, initialized);
        self.branch(is_done, done, wait);
        self.switch_to(done);
        self.return_(&[]);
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
