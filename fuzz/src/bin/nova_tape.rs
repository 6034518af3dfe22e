#![no_main]

use polyasm::{Target, fuzzing};

/// A block is -COUNT, an address, a checksum and the words. Few mutations would get past the checksum by luck.
fn with_checksums(tape: &[u8]) -> Vec<u8> {
    let leader = tape.iter().take_while(|&&byte| byte == 0).count();
    let mut words: Vec<u16> = tape[leader..].as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
    let mut rest = words.as_mut_slice();
    while let Some(&first) = rest.first() {
        let count = usize::from(first.wrapping_neg());
        let Some(block) = rest.split_off_mut(..3 + if count <= 16 { count } else { usize::from(first != 1) }) else {
            break;
        };
        block[2] = block.iter().fold(block[2], |sum, &word| sum.wrapping_sub(word));
    }
    words.into_iter().flat_map(u16::to_le_bytes).collect()
}

libfuzzer_sys::fuzz_target!(|tape: &[u8]| {
    for tape in [tape, &with_checksums(tape)] {
        fuzzing::inspect(tape);
        polyasm_fuzz::go_round(Target::Nova, None, None, tape, &[]);
    }
});
