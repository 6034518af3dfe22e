#![no_main]

use polyasm::{Build, Target, fuzzing};

libfuzzer_sys::fuzz_target!(|library: &[u8]| {
    fuzzing::inspect(library);
    let main = Build::new(Target::Z80).input("a", "extern first, second \\ call first \\ jp second");
    polyasm_fuzz::check(main.file("parts.lib", library), "-l parts.lib --sym sym");
});
