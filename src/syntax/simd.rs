//! SIMD scanning: sixteen bytes of text, examined at once.
//!
//! A loop over a word's bytes ends at a branch that no processor can predict. Here a word, a run of blanks or a comment
//! is measured with a few vector comparisons and no such branch.

use wide::u8x16;

use super::Keyword;

#[derive(Clone, Copy)]
pub struct Block(u8x16);

impl Block {
    pub const LENGTH: usize = 16;

    /// Zeros follow the end of the text.
    #[inline(always)]
    pub fn at_start(text: &[u8]) -> Self {
        #[cold]
        fn padded(text: &[u8]) -> u128 {
            text.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u128::from(byte))
        }
        match text.first_chunk() {
            Some(&bytes) => Self(u8x16::from_array(bytes)),
            None => Self(u8x16::from_array(padded(text).to_le_bytes())),
        }
    }

    /// A bit for each byte that is one of `bytes`, the first lowest.
    #[inline(always)]
    pub fn find(self, bytes: &[u8]) -> u32 {
        self.any_of(bytes).to_bitmask()
    }

    /// The same for the bytes from `first` to `last`.
    #[inline(always)]
    pub fn find_within(self, first: u8, last: u8) -> u32 {
        self.within(first, last).to_bitmask()
    }

    /// The first `length` bytes, and zeros in place of the others.
    #[inline(always)]
    pub fn cut_to(self, length: usize) -> [u8; Self::LENGTH] {
        const INDICES: u8x16 = u8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        (self.0 & INDICES.simd_lt(u8x16::splat(length as u8))).to_array()
    }

    #[inline(always)]
    fn any_of(self, bytes: &[u8]) -> u8x16 {
        bytes.iter().fold(u8x16::splat(0), |found, &byte| found | self.0.simd_eq(u8x16::splat(byte)))
    }

    #[inline(always)]
    fn within(self, first: u8, last: u8) -> u8x16 {
        let distance = self.0 - u8x16::splat(first);
        distance.min(u8x16::splat(last - first)).simd_eq(distance)
    }

    #[inline(always)]
    fn letters(self) -> u8x16 {
        Self(self.0 | u8x16::splat(LOWER_CASE)).within(b'a', b'z')
    }

    /// A bit for each letter, digit and one of `marks`.
    #[inline(always)]
    pub fn word_bytes(self, marks: &[u8]) -> u32 {
        (self.letters() | self.within(b'0', b'9') | self.any_of(marks)).to_bitmask()
    }
}

const LOWER_CASE: u8 = 0x20;

/// How many leading bytes have their bits in what `class` makes of each block. No zero may have one.
#[inline(always)]
fn run_length(text: &[u8], class: impl Fn(Block) -> u32) -> usize {
    let mut length = 0;
    loop {
        let more = class(Block::at_start(&text[length..])).trailing_ones() as usize;
        length += more;
        if more < Block::LENGTH {
            return length;
        }
    }
}

/// Of the spaces and tabs at the start.
#[inline(always)]
pub fn blanks_length(text: &[u8]) -> usize {
    run_length(text, |block| block.find(b" \t"))
}

/// Of all before the first of `stops`.
#[inline(always)]
pub fn length_before(text: &[u8], stops: &[u8]) -> usize {
    let mut length = 0;
    while length < text.len() {
        match Block::at_start(&text[length..]).find(stops) {
            0 => length += Block::LENGTH,
            found => return length + found.trailing_zeros() as usize,
        }
    }
    text.len()
}

/// The length and the keyword of the first byte of `text`, whatever it is, with the letters, digits and `marks` after
/// it.
#[inline(always)]
pub fn word_at_start(text: &[u8], marks: &[u8]) -> (usize, Keyword) {
    let block = Block::at_start(text);
    let length = (block.word_bytes(marks) | 1).trailing_ones() as usize;
    if length == Block::LENGTH {
        return (length + run_length(&text[length..], |block| block.word_bytes(marks)), Keyword::NONE);
    }
    let lower_case = block.0 | (block.letters() & u8x16::splat(LOWER_CASE));
    (length, Keyword::from_lower_case(lower_case.to_array(), length))
}

/// `==` for names. Most are short, and a call to compare memory would cost more than the comparison.
#[inline(always)]
pub fn are_equal(first: &[u8], second: &[u8]) -> bool {
    /// These overlap, and are all of a text that has up to twice their length.
    #[inline(always)]
    fn ends<const LENGTH: usize>(text: &[u8]) -> (Option<&[u8; LENGTH]>, Option<&[u8; LENGTH]>) {
        (text.first_chunk(), text.last_chunk())
    }
    first.len() == second.len()
        && match first.len() {
            4..8 => ends::<4>(first) == ends(second),
            8..=16 => ends::<8>(first) == ends(second),
            _ => first == second,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_differ_if_any_one_byte_does() {
        for length in 1..40 {
            let name = b"a".repeat(length);
            assert!(are_equal(&name, &name.clone()) && !are_equal(&name, &name[1..]));
            for place in 0..length {
                assert!(!are_equal(&name, &[&name[..place], b"b", &name[place + 1..]].concat()));
            }
        }
    }

    #[test]
    fn every_byte_at_every_place_ends_a_run_or_goes_on_it_as_a_plain_loop_says() {
        for (place, byte, tail) in
            (1..40).flat_map(|at| (0..=255).flat_map(move |byte| [(at, byte, 0), (at, byte, 20)]))
        {
            let text = |filler: &[u8]| [&filler.repeat(40)[..place], &[byte], &b"-".repeat(tail)].concat();
            let word = text(b"Az9_");
            let blanks = text(b" \t");
            let length = place + usize::from(byte.is_ascii_alphanumeric() || byte == b'_');
            assert_eq!(word_at_start(&word, b"_"), (length, Keyword::of(&word[..length])));
            assert_eq!(blanks_length(&blanks), place + usize::from(b" \t".contains(&byte)));
            assert_eq!(length_before(&word, b"\n\r"), if b"\n\r".contains(&byte) { place } else { word.len() });
        }
    }
}
