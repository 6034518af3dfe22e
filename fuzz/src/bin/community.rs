#![no_main]

const FLAGS: &[&str] =
    &["--dialect community --sym sym", "--dialect community --loader naive --gc", "--dialect community --overlay c"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Dcpu16, FLAGS, input));
