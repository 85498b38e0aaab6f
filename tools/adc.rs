//! Compiles and runs Swift and SIL.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    adc::driver::Tool::Adc.main()
}
