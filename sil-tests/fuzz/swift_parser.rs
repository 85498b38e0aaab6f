//! Any text is parsed to its end, and gets a located error.
#![no_main]

fn check(text: &str) {
    // The fault at the end stops the compiler before it loads the library, which would take most of the time.
    let text = format!("{text}\n;let = ;");
    if let Err(error) = adc::Context::new().lower_swift("main.swift", &text, &adc::ReadOptions::default()) {
        adc_fuzz::assert_located(&error);
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| adc_fuzz::on_large_stack(|| check(text)));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    adc_fuzz::mutate(data, size, max, seed)
});
