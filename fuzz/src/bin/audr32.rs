#![no_main]

const FLAGS: &[&str] = &["", "-f mf --sym sym", "--origin 0 --size 64 -D N=3 -f ihex"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Audr32, FLAGS, input));
