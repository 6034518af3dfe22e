#![no_main]

use polyasm::{Target, fuzzing};
use polyasm_fuzz::choose;

const TARGETS: &[Target] = &[Target::Uxn, Target::Dcpu16, Target::Nova, Target::Audr32, Target::Z80, Target::Z80];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (target, input) = choose(TARGETS, input);
    let cpus: Vec<_> = fuzzing::cpus(target).iter().copied().map(Some).chain([None]).collect();
    let (cpu, input) = choose(&cpus, input);
    let (system, image) = choose(&[0, 1, 2, 3], input);
    fuzzing::run_image(target, cpu, system, image);
});
