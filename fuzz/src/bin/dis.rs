#![no_main]

use bstr::ByteSlice;
use polyasm::{Target, fuzzing};
use polyasm_fuzz::{TARGETS, choose, go_round};

const ORIGINS: &[Option<u32>] = &[None, None, Some(0x100), Some(0x7ff0)];
/// Between the image and its symbol file.
const SEPARATOR: &str = "=sym=";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (target, input) = choose(TARGETS, input);
    let cpus: Vec<_> = fuzzing::cpus(target).iter().copied().map(Some).chain([None]).collect();
    let (cpu, input) = choose(&cpus, input);
    let (origin, input) = choose(if target == Target::Uxn { &[None] } else { ORIGINS }, input);
    let (image, symbols) = input.split_once_str(SEPARATOR).unwrap_or((input, &[]));
    let rebuilt = go_round(target, cpu, origin, image, symbols);
    // A tape or an a.out comes back with the same words, but perhaps in other blocks.
    if !fuzzing::inspect(image) || target != Target::Nova {
        assert!(rebuilt.is_none_or(|rebuilt| rebuilt == image));
    }
});
