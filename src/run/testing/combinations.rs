//! The values that a test's variables take, run by run.

use std::ops::RangeInclusive;

use fastrand::Rng;

/// Beyond this, a test must say how many samples it wants.
pub const MOST_COMBINATIONS: u64 = 1 << 24;

/// The values of one variable. There is at least one.
pub enum Values {
    Range(RangeInclusive<i64>),
    List(Vec<i64>),
}

impl Values {
    /// The index of the last. A range may have more values than 64 bits can count.
    fn last_index(&self) -> u64 {
        match self {
            Self::Range(range) => range.end().abs_diff(*range.start()),
            Self::List(values) => values.len() as u64 - 1,
        }
    }

    fn at(&self, index: u64) -> i64 {
        match self {
            Self::Range(range) => range.start().wrapping_add_unsigned(index),
            Self::List(values) => values[index as usize],
        }
    }
}

#[derive(Default)]
pub struct Combinations {
    pub names: Vec<String>,
    pub values: Vec<Values>,
    /// Fewer than all.
    samples: Option<u64>,
}

impl Combinations {
    /// How many runs there are.
    pub fn count(&self) -> u64 {
        let sizes = self.values.iter().map(|values| values.last_index().saturating_add(1));
        self.samples.unwrap_or_else(|| sizes.fold(1, u64::saturating_mul))
    }

    pub fn sample(&mut self, samples: u64) {
        self.samples = (samples < self.count()).then_some(samples);
    }

    /// The values of one run. Samples start with every combination of the variables' ends.
    pub fn fill(&self, run: u64, random: &mut Rng, variables: &mut Vec<i64>) {
        variables.clear();
        // The run's number has a digit for each variable, and the last is the lowest.
        let mut rest = run;
        for values in self.values.iter().rev() {
            let last = values.last_index();
            let (base, step) = if self.samples.is_some() { (last.min(1) + 1, last) } else { (last + 1, 1) };
            variables.push(values.at(rest % base * step));
            rest /= base;
        }
        variables.reverse();
        if rest > 0 {
            for (variable, values) in variables.iter_mut().zip(&self.values) {
                *variable = values.at(random.u64(..=values.last_index()));
            }
        }
    }

    /// As in `x = 3, y = 200`.
    pub fn describe(&self, variables: &[i64]) -> String {
        Vec::from_iter(self.names.iter().zip(variables).map(|(name, value)| format!("{name} = {value}"))).join(", ")
    }
}
