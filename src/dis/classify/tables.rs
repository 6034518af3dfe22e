//! Tables of addresses.

use std::ops::Range;

use super::{Classification, mark};
use crate::target::decoder::Pointer;

/// One address may be chance.
const FEWEST_ENTRIES: usize = 2;

impl Classification<'_> {
    /// The address that is stored at the start of `within`, if it is one in the image.
    pub fn pointer(&self, within: Range<i64>) -> Option<Pointer> {
        let pointer = self.holds(within.start).then(|| self.image.decoder.pointer(self.bytes(within)))??;
        (pointer.target != 0 && self.holds(pointer.target)).then_some(pointer)
    }

    /// Where an operand points at a row of addresses, those are worth as much as operands. In a program that has a
    /// computed jump, they are worth as much as jumps.
    pub(super) fn note_tables(&mut self) {
        let may_start_something = |this: &Self, target| !this.has(target, mark::RUN) || this.has(target, mark::REACHED);
        self.for_each_table(mark::RUN, may_start_something, |this, at, pointer| {
            this.set_all(at..at + pointer.size as i64, mark::TABLE_LIKE);
            this.set(pointer.target, mark::MENTIONED | if this.computes_jumps { mark::INVITED } else { 0 });
        });
    }

    /// Once the code is known. Such entries are shown by name.
    pub(super) fn mark_pointers_to_code(&mut self) {
        let is_code = |this: &Self, target| this.has(target, mark::CODE);
        self.for_each_table(mark::RUN | mark::GUESSED_RUN, is_code, |this, at, _| this.set(at, mark::POINTER));
    }

    /// A table starts at an address that is used. It ends at the marks `taken`, or at a target that is not welcome.
    fn for_each_table(
        &mut self,
        taken: u32,
        is_welcome: impl Fn(&Self, i64) -> bool,
        take: impl Fn(&mut Self, i64, Pointer),
    ) {
        let mut at = self.image.origin;
        while at < self.end() {
            let entry_at = |at: i64| {
                let pointer = self.pointer(at..self.end()).filter(|pointer| is_welcome(self, pointer.target))?;
                let is_free = |unit| !self.has(unit, taken | if unit == at { 0 } else { mark::NAMED });
                (at..at + pointer.size as i64).all(is_free).then_some((at, pointer))
            };
            let first = self.is_used(at).then(|| entry_at(at)).flatten();
            let entries =
                Vec::from_iter(std::iter::successors(first, |&(at, pointer)| entry_at(at + pointer.size as i64)));
            at += 1;
            if entries.len() >= FEWEST_ENTRIES {
                for (entry, pointer) in entries {
                    take(self, entry, pointer);
                    at = entry + pointer.size as i64;
                }
            }
        }
    }
}
