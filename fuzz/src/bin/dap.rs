#![no_main]

use bstr::ByteSlice;
use polyasm::fuzzing;
use polyasm_fuzz::{TARGETS, choose};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (target, messages) = choose(TARGETS, input);
    fuzzing::debug_template(target, messages.lines());
});
