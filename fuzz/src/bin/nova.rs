#![no_main]

const FLAGS: &[&str] = &[
    "",
    "-f aout --sym sym",
    "--cpu nova --trap-missing -f console",
    "--cpu f9445 --all-global -f raw -D N=3",
    "--stack-pages 2 -f tape-start",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Nova, FLAGS, input));
