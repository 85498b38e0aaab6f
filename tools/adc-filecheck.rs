//! Matches text against the CHECK lines of a file.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    adc::driver::Tool::FileCheck.main()
}
