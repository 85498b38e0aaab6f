//! What the fuzz targets share: a stack as large as the commands', and a mutator that keeps most of a text's structure.

use std::ops::Range;
use std::sync::Once;

use fastrand::Rng;

/// Stays on this thread, since waking another takes longer than most inputs do.
pub fn on_large_stack(run: impl FnOnce()) {
    static POOL: Once = Once::new();
    POOL.call_once(|| {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("the first pool")
    });
    stacker::grow(256 << 20, run);
}

/// Every refusal must say where the fault is.
pub fn assert_located(error: &adc::Error) {
    let is_error = |diagnostic: &&adc::Diagnostic| diagnostic.severity == adc::Severity::Error;
    assert!(error.diagnostics().iter().filter(is_error).any(|it| it.location.is_some()), "no location: {error}");
}

/// Drops, repeats or replaces a line or a word. One time in four, it leaves the choice to libFuzzer.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let text = &data[..size];
    let pieces = if random.u8(..3) == 0 { lines(text) } else { words(text) };
    if pieces.len() < 2 || random.u8(..4) == 0 {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let [target, source] = [(); 2].map(|()| pieces[random.usize(..pieces.len())].clone());
    let (replaced, replacement) = match random.u8(..6) {
        0 => (target, 0..0),
        1 => (target.start..target.start, source),
        _ => (target, source),
    };
    let mutant = [&text[..replaced.start], &text[replacement], &text[replaced.end..]].concat();
    let size = mutant.len().min(max_size);
    data[..size].copy_from_slice(&mutant[..size]);
    size
}

fn lines(text: &[u8]) -> Vec<Range<usize>> {
    ranges(text.split_inclusive(|&byte| byte == b'\n')).collect()
}

fn words(text: &[u8]) -> Vec<Range<usize>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    ranges(text.chunk_by(|a, b| is_word(a) == is_word(b))).filter(|range| is_word(&text[range.start])).collect()
}

fn ranges<'t>(pieces: impl Iterator<Item = &'t [u8]>) -> impl Iterator<Item = Range<usize>> {
    pieces.scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.len())..*end))
}
