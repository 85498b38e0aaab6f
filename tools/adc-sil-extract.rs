//! Extracts functions from a SIL module, or SIL from a log.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    adc::driver::Tool::SilExtract.main()
}
