#![no_main]

use polyasm::fuzzing;
use polyasm_fuzz::{TARGETS, choose};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (target, text) = choose(TARGETS, input);
    fuzzing::test_template(target, text);
});
