#![no_main]

const FLAGS: &[&str] = &[
    "",
    "--loader none --sym sym -D N=3",
    "--short-literals --relaxed",
    "--gc --print-gc",
    "--gc --short-literals --origin 0x8000 -f srec",
    "--overlay c --overlay-map overlays",
    "--overlay c --gc --short-literals",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Dcpu16, FLAGS, input));
