//! Where a string starts, and how far it goes.

use std::ops::Range;

use super::text_score::{self, PAIR};
use super::{Classification, mark};

/// How sure it must be that something is a string.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    /// Where the CPU can go.
    BeyondDoubt,
    Likely,
    /// The same where a statement starts anyway, so that no word need start there.
    LikelyAtStatement,
}

impl Proof {
    /// Half of it will do at an address that is used.
    fn score(self) -> i32 {
        if self == Self::BeyondDoubt { 8 * PAIR } else { 4 * PAIR }
    }
}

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
            let fits = count == 2 || unit <= 0xff;
            let has_new_name = address != at && self.has(address, mark::NAMED);
            fits && !has_new_name && !self.has(address, mark::RUN | mark::GUESSED_RUN | mark::POINTER)
        };
        let units = self.units(within).zip(at..).take_while(is_free);
        units.flat_map(move |(unit, _)| unit.to_be_bytes().into_iter().skip(2 - count))
    }

    fn text(&self, within: Range<i64>) -> impl Iterator<Item = u8> {
        self.characters(within).take_while(|&character| text_score::is_printable(character))
    }

    pub(super) fn starts_a_string(&self, within: Range<i64>, proof: Proof) -> bool {
        if self.text(within.clone()).nth(1).is_none() {
            return false;
        }
        let is_used = self.is_used(within.start);
        let sample = Vec::from_iter(self.text(within.clone()).take(SAMPLE));
        let bonus = if self.characters(within).nth(sample.len()) == Some(0) { PAIR } else { 0 };
        let needed = if is_used { proof.score() / 2 } else { proof.score() };
        text_score::score(&sample) + bonus >= needed
            && (proof == Proof::LikelyAtStatement || is_used || text_score::starts_well(&sample))
    }

    /// With the zero that ends it, and any that fills its last word.
    pub(super) fn size_of_string(&self, within: Range<i64>) -> usize {
        let length = self.text(within.clone()).count();
        let in_unit = self.characters_in_unit(within.start);
        let ending = self.characters(within).skip(length).take(in_unit - length % in_unit);
        (length + ending.take_while(|&character| character == 0).count()) / in_unit
    }
}
