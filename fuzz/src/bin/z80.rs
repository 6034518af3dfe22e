#![no_main]

const FLAGS: &[&str] = &[
    "",
    "-f obj --sym sym",
    "-f lib -D N=3",
    "--cpu z80n --split-bin --sym sym",
    "--cpu ez80 --ucase --raw-strings",
    "--cpu gbz80 --debug",
    "--cpu 8085 --relocatable",
    "--cpu r6k --swap-ixiy --opt-speed",
    "--cpu kc160 --float ieee64",
    "-f tap --origin 0x8000",
    "--cpu ti83plus --no-synth --origin 0x8000 -f ihex",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Z80, FLAGS, input));
