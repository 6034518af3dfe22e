#![no_main]

use polyasm::{Build, Target, fuzzing};

/// Each is given with a second input, or without.
const FLAGS: &[(&str, bool)] = &[("--sym sym", false), ("-f aout", false), ("-f aout", true), ("-f raw", true)];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let ((flags, has_second), object) = polyasm_fuzz::choose(FLAGS, input);
    fuzzing::inspect(object);
    polyasm_fuzz::go_round(Target::Nova, None, None, object, &[]);
    let build = Build::new(Target::Nova).input("a.out", object);
    polyasm_fuzz::check(if has_second { build.input("b", ".glob b\nb: JMP b") } else { build }, flags);
});
