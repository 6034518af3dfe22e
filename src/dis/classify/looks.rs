//! How much an instruction looks like one that was meant.
//!
//! A score is the logarithm of the odds of code against data. It is a sum of signs, whose weights are those that
//! class real programs best. One sign is learnt from the image itself: how often the instruction's first unit starts an
//! instruction there, against how often it occurs in the rest.

use super::{Classification, mark};
use crate::analysis::{Habit, Instruction, Reference};

pub type Score = f32;

/// By its habit.
const COMMON: Score = 0.6;
const RARE: Score = -0.7;
const ODD: Score = -3.0;
/// Its first unit is there for the third time in a row.
const REPEATS: Score = -2.0;
const IN_TEXT: Score = -2.0;
const IN_TABLE: Score = -1.0;
const IS_ACCESSED: Score = -3.0;
const HIDES_A_LABEL: Score = -6.0;
/// By where it jumps.
const TO_FAR_CODE: Score = 3.0;
const TO_NEAR_CODE: Score = 1.0;
const INTO_AN_INSTRUCTION: Score = -4.0;
const TO_NOWHERE: Score = -2.0;
/// It uses an address that reached code uses too.
const SHARES_AN_ADDRESS: Score = 1.5;

/// A jump lands this near by chance, since that is all that a byte can say.
const NEAR: u64 = 0x100;
/// The counts come from guesses too.
const TRUST_IN_COUNTS: f32 = 0.7;
/// Each byte counts as seen so often, so that a small sample says little.
const ASSUMED_COUNT: f32 = 1.0;

/// For each byte of a unit and each of its values.
type Counts = [[u32; 256]; 2];

pub struct Looks {
    odds: [[Score; 256]; 2],
}

impl Looks {
    pub const UNTAUGHT: Self = Self { odds: [[0.0; 256]; 2] };

    /// From the code that has been found so far.
    pub fn learn(classes: &Classification) -> Self {
        let mut code: Counts = [[0; 256]; 2];
        let mut rest = code;
        for at in (classes.image.origin..classes.end()).filter(|&at| !repeats(at, classes)) {
            let counts = match at {
                _ if classes.has(at, mark::CODE) => &mut code,
                _ if classes.has(at, mark::RUN | mark::GUESSED_RUN | mark::GAP) => continue,
                _ => &mut rest,
            };
            counts.iter_mut().zip(classes.bytes(at..at + 1)).for_each(|(counts, &byte)| counts[usize::from(byte)] += 1);
        }
        let odds = [0, 1].map(|place| {
            let [code, rest] = [&code, &rest].map(|counts| log_shares(&counts[place]));
            std::array::from_fn(|byte| (code[byte] - rest[byte]) * TRUST_IN_COUNTS)
        });
        Self { odds }
    }

    pub fn score(&self, at: i64, instruction: &Instruction, classes: &Classification) -> Score {
        let first_unit = classes.bytes(at..at + 1).iter().zip(&self.odds).map(|(&byte, odds)| odds[usize::from(byte)]);
        let operands = instruction.references.into_iter().flatten().map(|operand| of_operand(operand, at, classes));
        let mut later_units = at + 1..at + instruction.size as i64;
        let signs = [
            (instruction.habit == Habit::Common, COMMON),
            (instruction.habit == Habit::Rare, RARE),
            (instruction.habit == Habit::Odd, ODD),
            (repeats(at, classes), REPEATS),
            (classes.has(at, mark::TEXT_LIKE), IN_TEXT),
            (classes.has(at, mark::TABLE_LIKE), IN_TABLE),
            (classes.has(at, mark::ACCESSED), IS_ACCESSED),
            (later_units.any(|unit| classes.has(unit, mark::BOUNDARY)), HIDES_A_LABEL),
        ];
        first_unit.chain(operands).chain(signs.into_iter().filter_map(|(holds, score)| holds.then_some(score))).sum()
    }
}

fn log_shares(counts: &[u32; 256]) -> [Score; 256] {
    let total = counts.iter().sum::<u32>() as f32 + 256.0 * ASSUMED_COUNT;
    counts.map(|count| ((count as f32 + ASSUMED_COUNT) / total).ln())
}

fn repeats(at: i64, classes: &Classification) -> bool {
    classes.holds(at - 2) && (1..=2).all(|back| classes.bytes(at - back..at - back + 1) == classes.bytes(at..at + 1))
}

fn of_operand(operand: Reference, at: i64, classes: &Classification) -> Score {
    let address = operand.address();
    let is_far = address.abs_diff(at) > NEAR;
    match operand {
        _ if classes.outside.contains(&address) && (address >= NEAR as i64 || operand != Reference::Word(address)) => {
            SHARES_AN_ADDRESS
        }
        Reference::Code(_) if classes.has(address, mark::CODE) && is_far && address >= NEAR as i64 => TO_FAR_CODE,
        Reference::Code(_) if classes.has(address, mark::CODE) => TO_NEAR_CODE,
        Reference::Code(_) if classes.has(address, mark::RUN) => INTO_AN_INSTRUCTION,
        Reference::Code(_) if !classes.holds(address) => TO_NOWHERE,
        _ => 0.0,
    }
}
