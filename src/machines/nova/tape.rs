//! The two ways into a bare machine: the binary loader's paper tape, and text for the Nova 4's virtual console.

use std::io::Write;

/// The count of the block that ends a tape.
const START_BLOCK: u16 = 1;
/// In the start block's address, this tells the loader to halt.
const HALT: u16 = 0x8000;

/// Words for consecutive addresses.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub address: u16,
    pub words: Vec<u16>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Tape {
    pub runs: Vec<Run>,
    pub entry_address: u16,
    pub halts: bool,
}

fn sum(words: &[u16]) -> u16 {
    words.iter().fold(0, |sum, &word| sum.wrapping_add(word))
}

impl Tape {
    pub const BLOCK_WORDS: usize = 16;

    /// A block is minus its count, its address, the word that makes its sum 0, and its words, all little-endian.
    pub fn write(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut block = |count: u16, address: u16, words: &[u16]| {
            let checksum = sum(&[count, address, sum(words)]).wrapping_neg();
            bytes.extend([count, address, checksum].into_iter().flat_map(u16::to_le_bytes));
            bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        };
        for run in &self.runs {
            for (index, words) in run.words.chunks(Self::BLOCK_WORDS).enumerate() {
                block((words.len() as u16).wrapping_neg(), run.address + (index * Self::BLOCK_WORDS) as u16, words);
            }
        }
        block(START_BLOCK, self.entry_address | if self.halts { HALT } else { 0 }, &[]);
        bytes
    }

    /// Each block becomes a run. An error says what is wrong.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let (pairs, []) = bytes.as_chunks() else { return Err("it ends in half a word".into()) };
        let words: Vec<u16> = pairs.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        let (mut runs, mut rest) = (Vec::new(), words.as_slice());
        while let [count, address, ..] = *rest {
            let fault = |what: &str| format!("the block at byte {} {what}", 2 * (words.len() - rest.len()));
            let length = if count == START_BLOCK { 0 } else { usize::from(count.wrapping_neg()) };
            let Some((block, after)) = rest.split_at_checked(3 + length) else { return Err(fault("is cut short")) };
            if count == 0 || length > Self::BLOCK_WORDS {
                return Err(fault("is neither data nor the start"));
            } else if sum(block) != 0 {
                return Err(fault("has a wrong checksum"));
            } else if count == START_BLOCK && !after.is_empty() {
                return Err(fault("is the start, and is not the last"));
            } else if count == START_BLOCK {
                return Ok(Self { runs, entry_address: address & !HALT, halts: address & HALT != 0 });
            }
            runs.push(Run { address, words: block[3..].to_vec() });
            rest = after;
        }
        Err("it has no start block".into())
    }
}

/// `K` cancels whatever is open, `/` opens an address, and a line feed stores a word and opens the next.
pub fn console_text(runs: &[Run], has_stack: bool) -> Vec<u8> {
    let mut text = b"K".to_vec();
    let octal = |text: &mut Vec<u8>, number: u16, end: char| {
        let written = if number == 0 { write!(text, "0{end}") } else { write!(text, "0{number:o}{end}") };
        written.expect("a vector takes any bytes");
    };
    for run in runs {
        octal(&mut text, run.address, '/');
        run.words.iter().for_each(|&word| octal(&mut text, word, '\n'));
        text.push(b'K');
    }
    if has_stack {
        // Internal cell 5 is the stack pointer.
        text.extend_from_slice(b"5A400\nK");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tape_reads_back_and_damage_is_noticed() {
        let runs = vec![Run { address: 0, words: vec![7] }, Run { address: 0x100, words: (0xfff0..=0xffff).collect() }];
        let tape = Tape { runs, entry_address: 0x101, halts: true };
        let mut bytes = tape.write();
        assert_eq!(Tape::read(&bytes), Ok(tape));
        assert!((0..bytes.len()).all(|length| Tape::read(&bytes[..length]).is_err()));
        bytes[20] ^= 1;
        assert_eq!(Tape::read(&bytes), Err("the block at byte 8 has a wrong checksum".into()));
    }
}
