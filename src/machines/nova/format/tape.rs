//! The two ways into a bare machine: the binary loader's paper tape, and text for the Nova 4's virtual console.

use std::io::Write;
use std::ops::Range;

use bstr::ByteSlice;

use crate::source::limits::Limit;
use crate::source::quoted;

/// The count of the block that ends a tape.
const START_BLOCK: u16 = 1;
/// In the start block's address, this tells the loader to halt.
const HALT: u16 = 0x8000;
/// A block's count, address and checksum.
const HEADER_BYTES: usize = 6;
/// A byte with every hole punched. It ends a block that the loader is to ignore.
const RUBOUT: u8 = 0xff;

/// A short block can stand for many words, but no tape needs to fill memory this often.
const WORDS: Limit = Limit { max: 1 << 22, unit: "words on a tape" };

/// Words for consecutive addresses.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub address: u16,
    pub words: Vec<u16>,
}

impl Run {
    pub fn addresses(&self) -> Range<i64> {
        let start = i64::from(self.address);
        start..start + self.words.len() as i64
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tape {
    pub runs: Vec<Run>,
    /// Another program's tape may lack this block.
    pub start: Option<Start>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Start {
    pub address: u16,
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
        if let Some(Start { address, halts }) = self.start {
            block(START_BLOCK, address | if halts { HALT } else { 0 }, &[]);
        }
        bytes
    }

    /// Whether the first thing after any leader could be the count of a block of data.
    pub fn starts_with_data(bytes: &[u8]) -> bool {
        matches!(without_leader(bytes), [0xf0..=0xff, 0xff, ..])
    }

    /// Each block becomes a run. An error says what is wrong.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let mut tape = Self::default();
        tape.salvage(bytes)?;
        Ok(tape)
    }

    /// Fills an empty tape with the blocks before any fault. Other programs' tapes may have blank stretches, and repeat
    /// blocks: one whose count is below -16 has a single word, which is stored one time fewer than the count says.
    /// The loader stops at the start block, so anything may follow that.
    pub fn salvage(&mut self, bytes: &[u8]) -> Result<(), String> {
        let mut rest = without_leader(bytes);
        let mut total = 0;
        // Without a start block, only what follows the last data shows that the tape is not cut short.
        let mut has_trailer = false;
        while let [low, high, ..] = *rest {
            let fault = |what: &str| format!("the block at byte {} {what}", bytes.len() - rest.len());
            let count = u16::from_le_bytes([low, high]);
            let length = usize::from(count.wrapping_neg());
            let (stored, times) = match count {
                START_BLOCK => (0, 0),
                ..0x8000 if self.runs.is_empty() => return Err(fault("is neither data nor the start")),
                ..0x8000 if rest.len() >= HEADER_BYTES => {
                    rest = without_leader(after_rubout(&rest[HEADER_BYTES..]));
                    has_trailer = true;
                    continue;
                }
                _ if length > Self::BLOCK_WORDS => (1, length - 1),
                _ => (length, 1),
            };
            let (block, after) =
                rest.split_at_checked(HEADER_BYTES + 2 * stored).ok_or_else(|| fault("is cut short"))?;
            let block: Vec<u16> = block.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
            total += stored * times;
            if sum(&block) != 0 {
                return Err(fault("has a wrong checksum"));
            } else if !WORDS.allows(total as u64) {
                return Err(fault(&format!("is {WORDS}")));
            } else if count == START_BLOCK {
                self.start = Some(Start { address: block[1] & !HALT, halts: block[1] & HALT != 0 });
                return Ok(());
            }
            self.runs.push(Run { address: block[1], words: block[3..].repeat(times) });
            rest = without_leader(after);
            has_trailer = !after.is_empty();
        }
        if has_trailer && rest.is_empty() { Ok(()) } else { Err("it has no start block".into()) }
    }
}

fn without_leader(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|&&byte| byte == 0).count()..]
}

fn after_rubout(bytes: &[u8]) -> &[u8] {
    memchr::memchr(RUBOUT, bytes).map_or(&[], |at| &bytes[at + 1..])
}

/// `K` cancels whatever is open, `/` opens an address, and a line feed stores a word and opens the next.
pub fn console_text(runs: &[Run], stack_pointer: Option<u16>) -> Vec<u8> {
    let mut text = b"K".to_vec();
    let octal = |text: &mut Vec<u8>, number: u16, end: char| {
        let written = if number == 0 { write!(text, "0{end}") } else { write!(text, "0{number:o}{end}") };
        written.expect("a vector takes any bytes");
    };
    for run in runs {
        octal(&mut text, run.address, '/');
        for &word in &run.words {
            octal(&mut text, word, '\n');
        }
        text.push(b'K');
    }
    if let Some(address) = stack_pointer {
        // Internal cell 5 is the stack pointer.
        text.extend_from_slice(format!("5A{address:o}\nK").as_bytes());
    }
    text
}

/// The runs and the stack pointer of what [`console_text`] has written.
pub fn read_console_text(text: &[u8]) -> Result<(Vec<Run>, Option<u16>), String> {
    let text = text.to_str_lossy();
    let octal = |digits: &str| {
        u16::from_str_radix(digits.trim(), 8).map_err(|_| format!("{} is no word in octal", quoted(digits)))
    };
    let mut runs = Vec::new();
    let mut stack_pointer = None;
    for part in text.split('K').filter(|part| !part.trim().is_empty()) {
        if let Some(value) = part.strip_prefix("5A") {
            stack_pointer = Some(octal(value)?);
        } else {
            let (address, words) = part.split_once('/').ok_or("a part of it opens no address")?;
            runs.push(Run {
                address: octal(address)?,
                words: words.split_whitespace().map(octal).collect::<Result<_, _>>()?,
            });
        }
    }
    Ok((runs, stack_pointer))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tape_reads_back_and_damage_is_noticed() {
        let runs = vec![Run { address: 0, words: vec![7] }, Run { address: 0x100, words: (0xfff0..=0xffff).collect() }];
        let tape = Tape { runs, start: Some(Start { address: 0x101, halts: true }) };
        let mut bytes = tape.write();
        assert_eq!(Tape::read(&bytes), Ok(tape));
        assert!((0..bytes.len()).all(|length| Tape::read(&bytes[..length]).is_err()));
        bytes[20] ^= 1;
        assert_eq!(Tape::read(&bytes), Err("the block at byte 8 has a wrong checksum".into()));
    }
}
