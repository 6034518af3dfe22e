//! Where a string starts, and how far it goes.

use std::ops::Range;

use super::text_score::{self, PAIR};
use super::{Classification, mark};

/// The score that makes a string where the CPU can go. Half of either score will do at an address that is used.
pub const BEYOND_DOUBT: i32 = 8 * PAIR;
/// The score that makes a string anywhere else.
pub const LIKELY: i32 = 4 * PAIR;
/// A string is judged by its first characters.
const SAMPLE: usize = 48;

impl Classification<'_> {
    /// A word with a high byte holds two, on a machine that packs its strings.
    fn characters_in_unit(&self, at: i64) -> usize {
        if self.image.decoder.style().packs_strings && self.bytes(at..at + 1)[0] != 0 { 2 } else { 1 }
    }

    /// All that a string at the start of `within` could hold. It ends before a name, code, or a word that is too large.
    fn characters(&self, within: Range<i64>) -> impl Iterator<Item = u8> {
        let at = within.start;
        let count = self.characters_in_unit(within.start);
        let is_free = move |&(unit, address): &(u16, i64)| {
            (count == 2 || unit <= 0xff)
                && !self.has(
                    address,
                    mark::RUN | mark::GUESSED_RUN | mark::POINTER | if address == at { 0 } else { mark::NAMED },
                )
        };
        let units = self.units(within).zip(at..).take_while(is_free);
        units.flat_map(move |(unit, _)| unit.to_be_bytes().into_iter().skip(2 - count))
    }

    fn text(&self, within: Range<i64>) -> impl Iterator<Item = u8> {
        self.characters(within).take_while(|&character| text_score::is_printable(character))
    }

    pub(super) fn starts_a_string(&self, within: Range<i64>, score: i32, is_fresh: bool) -> bool {
        if self.text(within.clone()).nth(1).is_none() {
            return false;
        }
        let is_used = self.is_used(within.start);
        let sample = Vec::from_iter(self.text(within.clone()).take(SAMPLE));
        let bonus = if self.characters(within).nth(sample.len()) == Some(0) { PAIR } else { 0 };
        text_score::score(&sample) + bonus >= if is_used { score / 2 } else { score }
            && (is_fresh || is_used || text_score::starts_well(&sample))
    }

    /// With the zero that ends it, and any that fills its last word.
    pub(super) fn size_of_string(&self, within: Range<i64>) -> usize {
        let length = self.text(within.clone()).count();
        let in_unit = self.characters_in_unit(within.start);
        let ending = self.characters(within).skip(length).take(in_unit - length % in_unit);
        (length + ending.take_while(|&character| character == 0).count()) / in_unit
    }
}
