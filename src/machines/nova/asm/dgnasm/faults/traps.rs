//! On a CPU that has no traps, a missing instruction becomes several words. A jump that counts across it then misses.

use crate::machines::nova::checks;
use crate::machines::nova::isa::memory_map::Section;
use crate::object::Location;
use crate::source::{Diagnostic, Diagnostics, Span};

/// One missing instruction.
pub struct Expansion {
    /// The offset of its first word in its section.
    pub start: u32,
    /// The offset after its last word.
    pub end: u32,
    pub span: Span,
}

/// The expansions of each section, in order.
#[derive(Default)]
pub struct Expansions([Vec<Expansion>; 4]);

impl Expansions {
    pub fn add(&mut self, section: Section, expansion: Expansion) {
        self.0[section as usize].push(expansion);
    }

    /// Reports the jump at `from`, which counts `distance` words from itself, if it crosses an expansion.
    pub fn check_jump(&self, from: Location, distance: i16, span: Span, diagnostics: &mut Diagnostics) {
        let Some(crossed) = self.crossed(from, distance) else { return };
        let message = "this jump counts words, and crosses a missing instruction that became several";
        diagnostics.push(
            Diagnostic::named(&checks::RESIZED_JUMP, span, message)
                .note(crossed.span, format!("this takes {} words", crossed.end - crossed.start))
                .help("to reach an instruction, jump to a label on it; to count words, write `LABEL+N`"),
        );
    }

    /// The first expansion that lies between an instruction and the word at `distance` from it, or holds that word.
    fn crossed(&self, from: Location, distance: i16) -> Option<&Expansion> {
        let all = &self.0[Section::of(from) as usize];
        let (behind, ahead) = all.split_at(all.partition_point(|expansion| expansion.start < from.offset));
        let target = i64::from(from.offset) + i64::from(distance);
        let crossed_ahead = ahead.first().filter(|next| target > next.start.into());
        crossed_ahead.or(behind.last().filter(|previous| target < previous.end.into()))
    }
}
