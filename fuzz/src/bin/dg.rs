#![no_main]

const FLAGS: &[&str] = &["--dialect dg --sym sym", "--dialect dg --cpu nova --origin 32700 -f console -D N=3"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Nova, FLAGS, input));
