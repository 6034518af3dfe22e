#![no_main]

const FLAGS: &[&str] = &["--sym sym", "--dialect classic --sym sym", "-f raw -D N=3", "--dialect classic -f ihex"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Uxn, FLAGS, input));
