#![no_main]

const FLAGS: &[&str] = &[
    "--dialect classic",
    "--dialect classic -f raw --sym sym -D N=1+2",
    "--dialect classic -f stream --allow all",
    "--dialect classic -f tap --origin 0x8000 --cpu z80n",
    "--dialect classic -f sna --origin 0x4000 --allow all",
    "--dialect classic -f ihex --cpu ez80",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| polyasm_fuzz::assemble(polyasm::Target::Z80, FLAGS, input));
