//! Reports the defects in SIL files.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    adc::driver::Tool::SilVerify.main()
}
