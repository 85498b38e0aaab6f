//! Any text is demangled or left alone.
#![no_main]

libfuzzer_sys::fuzz_target!(|symbol: &str| adc_fuzz::on_large_stack(|| drop(adc::demangle(symbol))));
