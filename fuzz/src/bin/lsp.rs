#![no_main]

use bstr::ByteSlice;
use polyasm::fuzzing;
use polyasm_fuzz::choose;

const LANGUAGES: &[&str] = &[
    "target = 'uxn'",
    "target = 'dcpu16'",
    "target = 'nova'",
    "target = 'audr32'",
    "target = 'z80'",
    "target = 'z80'\ndialect = 'classic'",
    "target = 'nova'\ndialect = 'dg'",
    "target = 'dcpu16'\ndialect = 'community'",
];
/// Between the source and a message.
const SEPARATOR: &str = "=rpc=";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (settings, input) = choose(LANGUAGES, input);
    let (source, message) = input.split_once_str(SEPARATOR).unwrap_or((input, &[]));
    fuzzing::edit(settings, &source.to_str_lossy(), message);
});
