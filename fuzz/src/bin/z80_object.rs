#![no_main]

use polyasm::{Build, Target, fuzzing};

/// Each is given with a second input, or without.
const FLAGS: &[(&str, bool)] =
    &[("--sym sym", false), ("--relocatable", false), ("--split-bin", true), ("-f obj", true), ("-f lib", true)];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let ((flags, has_second), object) = polyasm_fuzz::choose(FLAGS, input);
    fuzzing::inspect(object);
    let build = Build::new(Target::Z80).input("a.o", object);
    polyasm_fuzz::check(if has_second { build.input("b", "public other \\ other: ret") } else { build }, flags);
});
