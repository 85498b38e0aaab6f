//! Compares two SIL modules.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    adc::driver::Tool::SilDiff.main()
}
