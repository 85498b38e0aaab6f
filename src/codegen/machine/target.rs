//! Chooses the instruction set and Cranelift's settings from the options.

use std::str::FromStr;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use target_lexicon::{Architecture, BinaryFormat, Environment, OperatingSystem, Triple};

use crate::codegen::Options;

/// Where the code will live.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    Object,
    ThisProcess,
}

pub(crate) struct Target {
    pub(crate) isa: OwnedTargetIsa,
    /// Worth it in optimized code for x86-64, which has few registers and keeps no floating-point one across a call.
    pub(super) isolates_loops: bool,
}

impl Target {
    pub(crate) fn new(options: &Options, placement: Placement) -> Result<Self, String> {
        let triple = options.target.as_deref().map_or(Ok(Triple::host()), parse_triple)?;
        let is_host = triple.architecture == Triple::host().architecture;
        if placement == Placement::ThisProcess && options.target.is_some() && triple != Triple::host() {
            return Err(format!("cannot run code for '{triple}' on this machine"));
        }
        let mut builder = isa::lookup(triple.clone()).map_err(|error| format!("target '{triple}': {error}"))?;
        let default_cpu = if options.target.is_some() { "generic" } else { "native" };
        match options.cpu.as_deref().unwrap_or(default_cpu) {
            "generic" | "x86-64" => {}
            "native" if is_host => cranelift_native::infer_native_flags(&mut builder)?,
            cpu => builder.enable(cpu).map_err(|_| format!("unknown CPU '{cpu}' for target '{triple}'"))?,
        }
        let flags = shared_flags(options, placement, &triple).map_err(|error| error.to_string())?;
        let isolates_loops = options.optimize && triple.architecture == Architecture::X86_64;
        Ok(Self { isa: builder.finish(flags).map_err(|error| error.to_string())?, isolates_loops })
    }

    pub(crate) fn is_apple(&self) -> bool {
        self.isa.triple().binary_format == BinaryFormat::Macho
    }

    pub(crate) fn has_glibc(&self) -> bool {
        self.isa.triple().environment == Environment::Gnu
    }

    /// How many integer results, and how many floating-point ones, a Swift function returns in registers.
    pub(crate) fn result_registers(&self) -> (usize, usize) {
        if self.isa.triple().architecture == Architecture::X86_64 { (8, 8) } else { (6, 8) }
    }
}

fn parse_triple(name: &str) -> Result<Triple, String> {
    let unsupported = || format!("unsupported target '{name}'; adc supports x86_64 and aarch64, on Linux and macOS");
    let spelled = name.strip_prefix("arm64-").map_or_else(|| name.to_owned(), |rest| format!("aarch64-{rest}"));
    let triple = Triple::from_str(&spelled).map_err(|_| unsupported())?;
    let known_architecture = matches!(triple.architecture, Architecture::X86_64 | Architecture::Aarch64(_));
    let known_system = matches!(
        triple.operating_system,
        OperatingSystem::Linux | OperatingSystem::Darwin(_) | OperatingSystem::MacOSX(_)
    );
    if known_architecture && known_system { Ok(triple) } else { Err(unsupported()) }
}

fn shared_flags(options: &Options, placement: Placement, triple: &Triple) -> settings::SetResult<settings::Flags> {
    let switch = |on: bool| if on { "true" } else { "false" };
    let mut flags = settings::builder();
    // SIL passes have done what Cranelift's optimizer would. It also moves each operation down to its last possible
    // place, which keeps operands alive across calls and checks.
    flags.set("opt_level", "none")?;
    flags.set("enable_verifier", switch(cfg!(debug_assertions)))?;
    flags.set("is_pic", switch(placement == Placement::Object))?;
    flags.set("unwind_info", switch(options.debug_info))?;
    flags.set("preserve_frame_pointers", "true")?;
    flags.set("enable_llvm_abi_extensions", "true")?;
    // Probes make a large frame fault on the guard page, so that an overflow is always reported.
    flags.set("enable_probestack", "true")?;
    flags.set("probestack_strategy", "inline")?;
    flags.set("tls_model", if triple.binary_format == BinaryFormat::Macho { "macho" } else { "elf_gd" })?;
    Ok(settings::Flags::new(flags))
}
