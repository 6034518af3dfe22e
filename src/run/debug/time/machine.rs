//! One system under the debugger, and how far it has come.
//!
//! A replay must get each key at just the point at which the first run did. So every run is cut at the same places,
//! whatever the breakpoints are: into *beats*, which end after a fixed count of cycles or when the system has news.

use super::journal::{Act, Journal};
use super::world::{Contact, Outside, Recorded};
use crate::run::engine::{Bounds, End, cycles_of_frames};
use crate::target::system::{Aim, Stop, System};

const BEAT_CYCLES: u64 = 1 << 16;
/// A loop that looks for input more often than this has nothing else to do.
const CYCLES_OF_A_POLL: u64 = 128;

/// A point at which a run can stand. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub beat: u64,
    /// So many instructions have run, and the next is about to. Absent at the start of the beat.
    pub arrival: Option<u64>,
}

/// What there is to say of a beat that has ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Beat {
    pub ends_frame: bool,
    /// The program has done little but look for input that is not there.
    pub is_polling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pause {
    Arrived,
    Beat(Beat),
    Waiting,
    Ended,
}

/// All of a machine's state that its system does not hold.
#[derive(Clone)]
pub struct Progress {
    pub moment: Moment,
    bounds: Bounds,
    /// It stays so until the user acts, since even a vain try to read may change a register.
    is_waiting: bool,
    pub end: Option<End>,
    pub contact: Contact,
    /// How many of the journal's acts have been done.
    pub acts: usize,
}

impl Progress {
    pub fn can_run(&self) -> bool {
        !self.is_waiting && self.end.is_none()
    }
}

pub struct Machine {
    pub system: Box<dyn System>,
    pub progress: Progress,
    /// The number of the snapshot that its memory equals, but for the cells that are dirty.
    pub base: u64,
    frame_cycles: Option<u64>,
}

impl Machine {
    pub fn new(mut system: Box<dyn System>, bounds: Bounds) -> Self {
        system.tracker_mut().probe.attach();
        let progress = Progress {
            moment: Moment::default(),
            bounds,
            is_waiting: false,
            end: None,
            contact: Contact::default(),
            acts: 0,
        };
        Self { frame_cycles: cycles_of_frames(&*system, 1), system, progress, base: 0 }
    }

    /// To the end of the beat, or to where `aim` stops it. Without an `outside`, it replays.
    pub fn run(&mut self, aim: Aim, journal: &mut Journal, outside: Option<&mut Outside>) -> Pause {
        let Self { system, progress, .. } = self;
        if !progress.can_run() {
            return if progress.is_waiting { Pause::Waiting } else { Pause::Ended };
        }
        let soonest = system.tracker().cycles + 1;
        let frame_end = self.frame_cycles.map_or(u64::MAX, |cycles| soonest.next_multiple_of(cycles));
        let until = soonest.next_multiple_of(BEAT_CYCLES).min(frame_end).min(progress.bounds.horizon());
        let mut world = Recorded { contact: &mut progress.contact, journal, outside, vain_polls: 0 };
        system.tracker_mut().probe.aim(aim);
        let mut stop = system.run(&mut world, until);
        // A system pauses early after much work of its devices. The next arrival gives the caller its turn.
        while stop == Stop::Paused && system.tracker().cycles < until {
            system.tracker_mut().probe.aim(Aim { count: 0, ..aim });
            stop = system.run(&mut world, until);
        }

        let is_polling = world.vain_polls > (until - soonest) / CYCLES_OF_A_POLL + 1;
        let cell = system.cell_of(system.program_counter());
        let tracker = system.tracker_mut();
        if stop == Stop::Reached && !cell.is_some_and(|cell| tracker.is_end(cell)) {
            tracker.pass();
            progress.moment.arrival = Some(tracker.instructions);
            return Pause::Arrived;
        }
        let ends_frame = stop == Stop::Frame || tracker.cycles >= frame_end;
        let is_waiting = stop == Stop::Waiting;
        progress.moment = Moment { beat: progress.moment.beat + 1, arrival: None };
        progress.end = progress.bounds.judge(stop, tracker.cycles);
        progress.is_waiting = is_waiting && progress.end.is_none();
        match progress.end {
            Some(_) => Pause::Ended,
            None if is_waiting => Pause::Waiting,
            None => Pause::Beat(Beat { ends_frame, is_polling }),
        }
    }

    pub fn apply(&mut self, act: &Act) {
        let Self { system, progress, .. } = self;
        match act {
            Act::Type(bytes) => progress.contact.input.extend(bytes),
            Act::EndInput => progress.contact.has_input_ended = true,
            Act::Handle(event) => system.handle(*event),
            Act::KeepMedia(later) => system.keep_media(later),
            Act::Store(stores) => {
                stores.iter().for_each(|store| store.apply(&mut **system));
                // The user may have mended the cause.
                progress.end.take_if(|end| matches!(end, End::Fault(_)));
            }
        }
        // A data breakpoint is for what the program does.
        system.tracker_mut().probe.take_touched();
        progress.is_waiting = false;
        progress.acts += 1;
    }
}
