//! Going back: by a step, or to a breakpoint.
//!
//! A machine runs only forward. So a stretch of the past is replayed, each place of note in it is listed, and the list is
//! read from its end. If the stop is not in it, the stretch before is next. The stretches start short, since most steps
//! are.

use super::breakpoints::{Breakpoints, Hit};
use super::lines::{INNERMOST, Lines, Spot};
use super::query::Scope;
use super::time::{Moment, Pause, Timeline};
use crate::target::system::Aim;

const FIRST_STRETCH: u64 = 1 << 6;
const LONGEST_STRETCH: u64 = 1 << 19;
const GROWTH_OF_STRETCH: u64 = 64;

#[derive(Clone, Copy)]
pub enum Goal {
    Breakpoint,
    Instruction,
    /// The start of the line before `from`, over any calls. `level` is that which is shown.
    Line {
        from: Spot,
        level: usize,
    },
}

/// Where going back has ended.
pub enum Landing {
    /// With the level to show.
    Step(usize),
    Breakpoint(Vec<Hit>),
    /// History reaches no further.
    Start,
}

/// An arrival in a replay.
struct Sighting {
    count: u64,
    /// Absent if the replay did not stop there.
    spot: Option<Spot>,
    hits: Vec<Hit>,
    /// What its instruction has then touched.
    data_hits: Vec<Hit>,
}

pub struct Rewind {
    goal: Goal,
    /// The run has been read back to this arrival. At first that may be one to which it has not yet come.
    end: u64,
    start: Moment,
    stretch: u64,
    /// The earliest place so far on the line at whose start a step will end, with its level.
    best: Option<(Spot, usize)>,
}

impl Rewind {
    pub fn new(goal: Goal, timeline: &Timeline) -> Self {
        let start = timeline.moment();
        let end = start.arrival.unwrap_or(timeline.system().tracker().instructions + 1);
        let stretch = if let Goal::Breakpoint = goal { LONGEST_STRETCH } else { FIRST_STRETCH };
        Self { goal, end, start, stretch, best: None }
    }

    /// Reads one more stretch. If that has a landing, the timeline is left there.
    pub fn search(
        &mut self,
        timeline: &mut Timeline,
        breakpoints: &mut Breakpoints,
        lines: &Lines,
        scope: &Scope,
    ) -> Option<Landing> {
        if self.end <= timeline.first_arrival() {
            self.give_up(timeline);
            return Some(self.best.map_or(Landing::Start, |(_, level)| Landing::Step(level)));
        }
        // The last arrival may not have happened, so the stretch has two.
        let from = self.end.saturating_sub(self.stretch).max(timeline.replay_start(self.end.saturating_sub(2)));
        let sightings = self.replay(from, timeline, breakpoints, lines, scope);
        for sighting in sightings.iter().rev() {
            if let Some((count, landing)) = self.consider(sighting, breakpoints, lines) {
                timeline.seek(count);
                return Some(landing);
            }
        }
        // The next stretch ends at this one's first arrival, and takes its hits back.
        if let Some(first) = sightings.first() {
            first.hits.iter().for_each(|&hit| breakpoints.count(hit));
        }
        self.end = from;
        self.stretch = (self.stretch * GROWTH_OF_STRETCH).min(LONGEST_STRETCH);
        None
    }

    /// Leaves the timeline as far back as the search has come.
    pub fn give_up(&self, timeline: &mut Timeline) {
        let count = self.best.map_or(self.end, |(spot, _)| spot.count);
        if count <= timeline.system().tracker().instructions {
            timeline.seek(count);
        }
    }

    fn replay(
        &self,
        from: u64,
        timeline: &mut Timeline,
        breakpoints: &Breakpoints,
        lines: &Lines,
        scope: &Scope,
    ) -> Vec<Sighting> {
        let depth = if let Goal::Line { from, .. } = self.goal { Some(from.depth) } else { None };
        let mut sightings = Vec::new();
        timeline.seek(from);
        let mut has_arrived = timeline.moment().arrival.is_some();
        loop {
            let count = timeline.system().tracker().instructions;
            let is_over = timeline.moment() >= self.start || (has_arrived && count >= self.end);
            if has_arrived || is_over {
                let touched = timeline.take_touched();
                let data_hits = breakpoints.hits_of_data(&touched, scope, timeline.system());
                add_data_hits(data_hits, has_arrived.then(|| count.saturating_sub(1)), &mut sightings);
            }
            if has_arrived {
                let hits = breakpoints.hits_here(scope, timeline.system());
                sightings.push(Sighting {
                    count,
                    spot: Some(lines.spot(timeline.system())),
                    hits,
                    data_hits: Vec::new(),
                });
            }
            if is_over {
                return sightings;
            }
            // The last two arrivals are always seen, since either may be the one before the start.
            let aim = Aim { count: self.end.saturating_sub(2), depth, heeds_breakpoints: true };
            has_arrived = timeline.advance(aim) == Pause::Arrived;
        }
    }

    /// Goes back over one sighting, unless the search ends there. Then it gives the arrival to go to.
    fn consider(
        &mut self,
        sighting: &Sighting,
        breakpoints: &mut Breakpoints,
        lines: &Lines,
    ) -> Option<(u64, Landing)> {
        let Sighting { count, spot, ref hits, ref data_hits } = *sighting;
        if count < self.end {
            let step = spot.and_then(|spot| self.step_to(spot, lines));
            if let Some((later, level)) = step.filter(|&(stop, _)| stop > count) {
                return Some((later, Landing::Step(level)));
            }
            let stopping = Vec::from_iter(data_hits.iter().chain(hits).copied().filter(|&hit| breakpoints.stops(hit)));
            data_hits.iter().for_each(|&hit| breakpoints.uncount(hit));
            if !stopping.is_empty() {
                return Some((count, Landing::Breakpoint(stopping)));
            } else if let Some((_, level)) = step {
                return Some((count, Landing::Step(level)));
            }
        }
        hits.iter().for_each(|&hit| breakpoints.uncount(hit));
        None
    }

    /// The arrival and the level at which the step ends, if `spot` decides that.
    fn step_to(&mut self, spot: Spot, lines: &Lines) -> Option<(u64, usize)> {
        let (from, shown) = match self.goal {
            Goal::Breakpoint => return None,
            Goal::Instruction => return Some((spot.count, INNERMOST)),
            Goal::Line { from, level } => self.best.unwrap_or((from, level)),
        };
        let statement = spot.statement.filter(|_| spot.depth <= from.depth)?;
        let difference = match from.statement.filter(|_| spot.depth == from.depth) {
            Some(other) => lines.first_difference([other, statement]).filter(|&level| level <= shown),
            None => Some(lines.level_of_entry(statement)),
        };
        // The line was entered in its middle, by a jump.
        if self.best.is_some() && difference.is_some() {
            return Some((from.count, shown));
        }
        let levels = lines.levels(statement);
        let level = difference.unwrap_or(shown).min(levels.len() - 1);
        self.best = Some((spot, level));
        (spot.is_start && levels[level].starts_line).then_some((spot.count, level))
    }
}

/// They belong to the instruction at the arrival `count`, or else to the last that has been seen.
fn add_data_hits(data_hits: Vec<Hit>, count: Option<u64>, sightings: &mut Vec<Sighting>) {
    match (sightings.last_mut(), count) {
        _ if data_hits.is_empty() => {}
        (Some(last), _) if count.is_none_or(|count| count == last.count) => last.data_hits.extend(data_hits),
        (_, Some(count)) => sightings.push(Sighting { count, spot: None, hits: Vec::new(), data_hits }),
        (_, None) => {}
    }
}
