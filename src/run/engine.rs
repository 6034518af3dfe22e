//! Driving a system to the end of its run.

use std::time::Duration;

use super::report::Tracer;
use super::surroundings::Surroundings;
use crate::target::system::{Fault, Frames, Stop, System, World};

/// So many cycles run between two looks at the console: a few milliseconds' worth.
const SLICE: u64 = 1 << 22;
const FRAMES_PER_SECOND: u64 = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// The program has ended by itself.
    Status(u8),
    /// It has come to a cell that is marked as a stop.
    Reached,
    Fault(Fault),
    /// It has taken more than this many cycles.
    CycleLimit(u64),
    /// The user has pressed Ctrl-C.
    Interrupted,
}

/// When a run that does not end by itself is over.
#[derive(Clone)]
pub struct Bounds {
    /// The count of cycles at which it starts.
    start: u64,
    max_cycles: Option<u64>,
    /// The count of cycles at which the last frame ends, where frames are a matter of time.
    last_cycle: Option<u64>,
    /// How many frames are still to come, where the system reports them.
    frames_left: Option<u64>,
}

impl Bounds {
    pub fn new(system: &dyn System, max_cycles: Option<u64>, frames: Option<u64>) -> Self {
        let start = system.tracker().cycles;
        let mut bounds = Self { start, max_cycles, last_cycle: None, frames_left: None };
        if let Some(frames) = frames {
            match cycles_of_frames(system, frames) {
                Some(cycles) => bounds.last_cycle = Some(start.saturating_add(cycles)),
                None => bounds.frames_left = Some(frames),
            }
        }
        bounds
    }

    /// The count of cycles at which the engine must look again.
    pub fn horizon(&self) -> u64 {
        let first_too_many = self.max_cycles.map(|most| self.start.saturating_add(most).saturating_add(1));
        first_too_many.unwrap_or(u64::MAX).min(self.last_cycle.unwrap_or(u64::MAX))
    }

    /// Nothing if the run goes on after `stop`.
    pub fn judge(&mut self, stop: Stop, cycles: u64) -> Option<End> {
        if let Stop::Fault(fault) = stop {
            return Some(End::Fault(fault));
        }
        if let Some(most) = self.max_cycles.filter(|&most| cycles - self.start > most) {
            return Some(End::CycleLimit(most));
        }
        match (stop, &mut self.frames_left) {
            (Stop::Ended(status), _) => Some(End::Status(status)),
            (Stop::Reached, _) => Some(End::Reached),
            (Stop::Frame, Some(0 | 1)) => Some(End::Status(0)),
            (Stop::Frame, Some(left)) => {
                *left -= 1;
                None
            }
            _ => self.last_cycle.is_some_and(|last| cycles >= last).then_some(End::Status(0)),
        }
    }
}

/// Nothing if the system's frames are no matter of time.
pub fn cycles_of_frames(system: &dyn System, frames: u64) -> Option<u64> {
    let properties = system.properties();
    match properties.frames {
        Frames::Sixtieths => Some(frames.saturating_mul(properties.cycles_per_second) / FRAMES_PER_SECOND),
        Frames::Cycles(cycles) => Some(frames.saturating_mul(cycles)),
        Frames::None | Frames::Reported => None,
    }
}

/// Runs with nobody looking, as a test does. The world's input must never be [`NotYet`](crate::target::system::Input).
#[inline]
pub fn run_unattended(system: &mut dyn System, world: &mut dyn World, mut bounds: Bounds) -> End {
    loop {
        let stop = system.run(world, bounds.horizon());
        if let Some(end) = bounds.judge(stop, system.tracker().cycles) {
            return end;
        }
    }
}

/// Runs for a user, who may look at the screen, type, or press Ctrl-C.
pub fn run_attended(
    system: &mut dyn System,
    world: &mut Surroundings,
    mut bounds: Bounds,
    mut tracer: Option<&mut Tracer>,
) -> End {
    let cycles_per_second = system.properties().cycles_per_second;
    let frame_cycles = cycles_of_frames(system, 1);
    loop {
        let start = system.tracker().cycles;
        // A screen may come into use at any time, and from then on the program keeps to real time.
        let slice = frame_cycles.filter(|_| world.console.is_live()).unwrap_or(SLICE);
        let until = bounds.horizon().min(start.saturating_add(slice));
        let stop = match &mut tracer {
            Some(tracer) => tracer.run(system, world, until),
            None => system.run(world, until),
        };
        let cycles = system.tracker().cycles;
        let elapsed = match (&stop, frame_cycles) {
            (Stop::Frame | Stop::Waiting, _) => Duration::from_secs(1) / FRAMES_PER_SECOND as u32,
            (_, Some(_)) => Duration::from_secs_f64((cycles - start) as f64 / cycles_per_second as f64),
            (_, None) => Duration::ZERO,
        };
        let is_waiting = stop == Stop::Waiting;
        let end = bounds.judge(stop, cycles);
        let screen = if world.console.is_live() && system.uses_screen() { system.screen() } else { None };
        if let Some(screen) = screen {
            for event in world.console.show(&screen, elapsed) {
                system.handle(event);
            }
        } else if is_waiting {
            world.console.wait();
        }
        match end {
            Some(end) => return end,
            None if !world.console.check_in() => return End::Interrupted,
            None => {}
        }
    }
}
