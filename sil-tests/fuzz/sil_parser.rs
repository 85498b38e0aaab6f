//! Any text gets a located error or is a module. What a valid module prints reads back, and prints the same.
#![no_main]

use adc::{Context, ReadOptions};

fn check(text: &str) {
    let (mut context, options) = (Context::new(), ReadOptions::default());
    let printed = context.parse_sil("input.sil", text, &options).and_then(|module| {
        let printed = module.to_string();
        module.verify().map(|()| printed)
    });
    match printed {
        Ok(printed) => assert_eq!(context.parse_sil("printed.sil", &printed, &options).unwrap().to_string(), printed),
        Err(error) => adc_fuzz::assert_located(&error),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| adc_fuzz::on_large_stack(|| check(text)));
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    adc_fuzz::mutate(data, size, max, seed)
});
