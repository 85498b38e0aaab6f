//! Any text gets a located error, or is checked and lowered to SIL.
#![no_main]

fn check(text: &str) {
    if let Err(error) = adc::Context::new().lower_swift("main.swift", text, &adc::ReadOptions::default()) {
        adc_fuzz::assert_located(&error);
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| adc_fuzz::on_large_stack(|| check(text)));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    adc_fuzz::mutate(data, size, max, seed)
});
