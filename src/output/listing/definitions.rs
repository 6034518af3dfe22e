//! The labels and constants that each line defines.

use std::collections::VecDeque;

use foldhash::HashMap;
use tiny_sort::stable::sort_by_key;

use super::lines::{LineKey, key_of};
use super::page::{Label, Position};
use crate::object::Address;
use crate::program::DebugInfo;
use crate::source::Sources;

/// What one word of a line has defined. In a repeat, it may have defined a name in each round.
struct Word<T> {
    start: u32,
    rounds: VecDeque<T>,
}

impl<T: Copy> Word<T> {
    /// The last serves for all further rounds.
    fn next_round(&mut self) -> Option<T> {
        if self.rounds.len() > 1 { self.rounds.pop_front() } else { self.rounds.front().copied() }
    }
}

/// The words of each line, from left to right.
type ByLine<T> = HashMap<LineKey, Vec<Word<T>>>;

#[derive(Default)]
pub struct Definitions {
    labels: ByLine<Label>,
    constants: ByLine<i64>,
}

impl Definitions {
    pub fn new(debug_info: &DebugInfo, sources: &Sources) -> Self {
        let mut names = Vec::from_iter(debug_info.names.iter().filter(|name| sources.has_text(name.definition)));
        sort_by_key(&mut names, |name| name.definition.start);
        let mut definitions = Self::default();
        for name in names {
            let Some(value) = name.value else { continue };
            let key = key_of(name.definition, sources);
            let start = name.definition.start;
            if name.is_label() {
                add(
                    &mut definitions.labels,
                    key,
                    start,
                    Label { position: Position::new(Address(value), name.phase), cycles: name.cycles },
                );
            } else {
                add(&mut definitions.constants, key, start, value);
            }
        }
        definitions
    }

    /// The first label of a line, in the round that is listed next.
    pub fn next_label(&mut self, line: LineKey) -> Option<Label> {
        self.labels.get_mut(&line)?.first_mut()?.next_round()
    }

    /// The same for all of its constants.
    pub fn next_values(&mut self, line: LineKey) -> Vec<i64> {
        self.constants.get_mut(&line).into_iter().flatten().filter_map(Word::next_round).collect()
    }
}

fn add<T>(lines: &mut ByLine<T>, line: LineKey, start: u32, value: T) {
    let words = lines.entry(line).or_default();
    match words.last_mut() {
        Some(word) if word.start == start => word.rounds.push_back(value),
        _ => words.push(Word { start, rounds: VecDeque::from([value]) }),
    }
}
