#![no_main]

use bstr::ByteSlice;
use polyasm::fuzzing;
use polyasm_fuzz::{TARGETS, choose};

/// Between the image and its line map.
const SEPARATOR: &str = "=map=";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (target, input) = choose(TARGETS, input);
    let (format, input) = choose(&fuzzing::formats(target), input);
    let (image, line_map) = input.split_once_str(SEPARATOR).unwrap_or((input, &[]));
    fuzzing::read_image(target, format, image, line_map);
});
