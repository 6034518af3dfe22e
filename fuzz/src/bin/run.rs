#![no_main]

use polyasm::fuzzing;
use polyasm_fuzz::{TARGETS, choose};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (target, input) = choose(TARGETS, input);
    let cpus: Vec<_> = fuzzing::cpus(target).iter().copied().map(Some).chain([None]).collect();
    let (cpu, input) = choose(&cpus, input);
    let (system, image) = choose(&[0, 1, 2, 3], input);
    fuzzing::run_image(target, cpu, system, image);
});
