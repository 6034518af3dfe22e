//! Judging what control is not seen to reach.
//!
//! A stretch can be cut into instructions and data in many ways. Each instruction has a score by its [`Looks`], each
//! change between code and data has a price, and the Viterbi algorithm finds the best cut. That is done a few times,
//! since each cut teaches more of how this program's code looks.

use std::ops::Range;

use super::looks::{Looks, Score};
use super::strings::Proof;
use super::{Classification, mark};
use crate::analysis::{Flow, Instruction};

const ROUNDS: usize = 3;
/// A longer stretch is judged in pieces, so that the memory needed stays small.
const LONGEST_STRETCH: i64 = 0x1_0000;
/// So many units of 00 or of FF are padding.
const PADDING: usize = 64;
const LONGEST_OPERANDS: i64 = 8;

/// What lies just before a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    Data,
    /// An instruction that goes on to the next.
    Step,
    /// One that may come back, or may have its arguments behind it.
    Call,
    /// One that may skip the next, which then stops nothing.
    Skip,
    Stop,
}

impl After {
    const ALL: [Self; 5] = [Self::Data, Self::Step, Self::Call, Self::Skip, Self::Stop];

    fn and(self, instruction: &Instruction) -> Self {
        match instruction.flow {
            _ if instruction.stops() && self != Self::Skip => Self::Stop,
            Flow::Skip | Flow::Test => Self::Skip,
            Flow::Call | Flow::CallWithArguments | Flow::Wait if !instruction.is_conditional => Self::Call,
            _ => Self::Step,
        }
    }

    fn price_of_data(self) -> Score {
        match self {
            Self::Data => 0.0,
            Self::Stop => 1.0,
            Self::Call => 4.0,
            Self::Step | Self::Skip => 8.0,
        }
    }

    fn price_of_code(self) -> Score {
        match self {
            Self::Data => 8.0,
            Self::Stop => 1.0,
            Self::Step | Self::Call | Self::Skip => 0.0,
        }
    }
}

/// The best way to a place, and its last move.
#[derive(Clone, Copy)]
struct Way {
    score: Score,
    from: After,
    /// That of the instruction, or 0 for a unit of data.
    size: u8,
}

impl Classification<'_> {
    pub(super) fn guess(&mut self) {
        self.mark_text();
        for round in 0..ROUNDS {
            self.note_tables();
            let looks = if round == 0 { Looks::UNTAUGHT } else { Looks::learn(self) };
            let guessed =
                Vec::from_iter(self.stretches().into_iter().flat_map(|stretch| self.best_cut(stretch, &looks)));
            self.marks.iter_mut().for_each(|marks| *marks &= !(mark::GUESSED | mark::GUESSED_RUN | mark::TABLE_LIKE));
            guessed.into_iter().for_each(|addresses| self.take_as_guessed(addresses));
        }
    }

    fn take_as_guessed(&mut self, addresses: Range<i64>) {
        self.set(addresses.start, mark::GUESSED);
        self.set_all(addresses.clone(), mark::GUESSED_RUN);
        if let Some(instruction) = self.decode(addresses) {
            self.note_operands(&instruction);
            self.targets(&instruction).for_each(|target| self.set(target, mark::INVITED));
        }
    }

    /// The ends of a run may belong to instructions.
    pub(super) fn mark_padding(&mut self) {
        let spared = |beside: i64, this: &Self| if this.holds(beside) { LONGEST_OPERANDS } else { 0 };
        let mut at = self.image.origin;
        while at < self.end() {
            let first = self.bytes(at..at + 1);
            let length = (at..self.end()).take_while(|&unit| self.bytes(unit..unit + 1) == first).count();
            let run = at..at + length as i64;
            if length >= PADDING && first.iter().all(|&byte| byte == 0 || byte == 0xff) {
                self.set_all(run.start + spared(run.start - 1, self)..run.end - spared(run.end, self), mark::NOT_CODE);
            }
            at = run.end;
        }
    }

    fn mark_text(&mut self) {
        let mut at = self.image.origin;
        while at < self.end() {
            let rest = at..self.end();
            let size = if self.starts_a_string(rest.clone(), Proof::Likely) { self.size_of_string(rest) } else { 0 };
            self.set_all(at..at + size as i64, mark::TEXT_LIKE);
            at += size.max(1) as i64;
        }
    }

    /// The runs of units that may be code, and are not known to be.
    fn stretches(&self) -> Vec<Range<i64>> {
        let mut stretches: Vec<Range<i64>> = Vec::new();
        for at in (self.image.origin..self.end()).filter(|&at| !self.has(at, mark::RUN | mark::NOT_CODE)) {
            match stretches.last_mut() {
                Some(last) if last.end == at && at - last.start < LONGEST_STRETCH => last.end += 1,
                _ => stretches.push(at..at + 1),
            }
        }
        stretches
    }

    /// The addresses of each instruction.
    fn best_cut(&self, stretch: Range<i64>, looks: &Looks) -> Vec<Range<i64>> {
        const NONE: Way = Way { score: Score::NEG_INFINITY, from: After::Data, size: 0 };
        let mut ways = vec![[NONE; After::ALL.len()]; (stretch.end - stretch.start) as usize + 1];
        let follows_data = self.holds(stretch.start - 1) && !self.has(stretch.start - 1, mark::RUN);
        let before = if follows_data { After::Data } else { After::Stop };
        ways[0][before as usize].score = 0.0;
        for (index, at) in stretch.clone().enumerate() {
            let found =
                self.decode(at..stretch.end).map(|instruction| (instruction, looks.score(at, &instruction, self)));
            for from in After::ALL {
                let score = ways[index][from as usize].score;
                let mut offer = |size: usize, to: After, score| {
                    let best = &mut ways[index + size.max(1)][to as usize];
                    if score > best.score {
                        *best = Way { score, from, size: size as u8 };
                    }
                };
                offer(0, After::Data, score - from.price_of_data());
                if let Some((instruction, gain)) = found {
                    offer(instruction.size, from.and(&instruction), score + gain - self.price_of_code(at, from));
                }
            }
        }
        let runs_into_code = self.has(stretch.end, mark::REACHED);
        let final_price = |last: After| if runs_into_code { 0.0 } else { last.price_of_data() };
        let final_score = |&last: &After| ways[ways.len() - 1][last as usize].score - final_price(last);
        let last = After::ALL.into_iter().max_by(|one, other| final_score(one).total_cmp(&final_score(other)));
        instructions_on_the_way(&ways, last.unwrap_or(After::Data), stretch.start)
    }

    /// Code starts more readily where something points.
    fn price_of_code(&self, at: i64, from: After) -> Score {
        match from {
            After::Data | After::Stop if self.has(at, mark::INVITED) => -1.0,
            After::Data | After::Stop if self.has(at, mark::MENTIONED | mark::BOUNDARY) => {
                from.price_of_code().min(2.0)
            }
            // Constants lie between routines, above all on the Nova.
            After::Data if self.has(at - 1, mark::ACCESSED) => 2.0,
            _ => from.price_of_code(),
        }
    }
}

/// Goes back over the best way from its end.
fn instructions_on_the_way(ways: &[[Way; After::ALL.len()]], mut last: After, start: i64) -> Vec<Range<i64>> {
    let mut instructions = Vec::new();
    let mut index = ways.len() - 1;
    while index > 0 {
        let Way { from, size, .. } = ways[index][last as usize];
        let end = start + index as i64;
        instructions.extend((size > 0).then(|| end - i64::from(size)..end));
        index -= usize::from(size.max(1));
        last = from;
    }
    instructions
}
