//! The missing instructions that become several words, on a CPU that has no traps, and the jumps that count across them.

use super::assembly::{Assembly, Task};
use super::item::Item;
use super::memory::Segment;
use super::{checks, isa};
use crate::object::Location;
use crate::source::{Diagnostic, Span};

pub struct Expansion {
    /// These two are offsets in its segment.
    pub start: u32,
    pub end: u32,
    pub span: Span,
}

/// Those of each segment, in order.
#[derive(Default)]
pub struct Expansions([Vec<Expansion>; 4]);

impl Expansions {
    pub fn add(&mut self, segment: Segment, expansion: Expansion) {
        self.0[segment as usize].push(expansion);
    }

    /// The first that lies between an instruction and the word at `distance` from it, or holds that word inside.
    fn crossed(&self, from: Location, distance: i16) -> Option<&Expansion> {
        let all = &self.0[Segment::of(from) as usize];
        let (behind, ahead) = all.split_at(all.partition_point(|expansion| expansion.start < from.offset));
        let target = i64::from(from.offset) + i64::from(distance);
        let crossed_ahead = ahead.first().filter(|next| target > next.start.into());
        crossed_ahead.or(behind.last().filter(|previous| target < previous.end.into()))
    }
}

/// The address of the task's instruction counts from the instruction itself, by the number of `distance`.
pub fn check_jump(assembly: &mut Assembly, task: &Task, distance: &Item) {
    if distance.is_measured || !isa::is_jump(assembly.memory.word_at(task.at)) {
        return;
    }
    let Some(crossed) = assembly.expansions.crossed(task.at, distance.number as i16) else { return };
    let message = "this jump counts words, and crosses a missing instruction that became several";
    assembly.diagnostics.push(
        Diagnostic::named(&checks::RESIZED_JUMP, task.span, message)
            .note(crossed.span, format!("this takes {} words", crossed.end - crossed.start))
            .help("to reach an instruction, jump to a label on it; to count words, write `LABEL+N`"),
    );
}
