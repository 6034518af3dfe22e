//! A run that can go backward.
//!
//! Nothing is ever undone. A run is a function of its start and of what reaches it from outside, so any earlier state can
//! be made again: take the nearest [snapshot](history), and run on with the answers that the [journal](journal) holds.
//!
//! So there are two machines. The *present* one has come furthest, and it alone prints and touches files. The *past* one
//! replays, and gives way to the present one when it catches up. A change to the past makes it the present, and drops the
//! future that it would have had.

mod history;
mod journal;
mod machine;
#[cfg(test)]
mod tests;
mod world;

use self::history::History;
use self::journal::{Act, Journal};
use self::machine::Machine;
pub use self::machine::{Beat, Moment, Pause};
pub use self::world::{Channel, Outside, Workplace};
use crate::run::engine::{Bounds, End};
use crate::run::expression::Store;
use crate::target::system::{Aim, Event, Finding, Guard, System};

pub struct Timeline<'a> {
    present: Machine,
    past: Machine,
    is_in_past: bool,
    history: History,
    journal: Journal,
    pub outside: Outside<'a>,
    /// The guards that have been touched since the last arrival.
    touched: Vec<usize>,
}

impl<'a> Timeline<'a> {
    pub fn new(system: Box<dyn System>, bounds: Bounds, outside: Outside<'a>) -> Self {
        let past = Machine::new(system.duplicate(), bounds.clone());
        let mut present = Machine::new(system, bounds);
        let history = History::new(&mut present);
        Self { present, past, is_in_past: false, history, journal: Journal::default(), outside, touched: Vec::new() }
    }

    fn shown(&self) -> &Machine {
        if self.is_in_past { &self.past } else { &self.present }
    }

    /// As it is at this moment.
    pub fn system(&self) -> &dyn System {
        &*self.shown().system
    }

    /// As it is at the latest moment that the run has reached.
    pub fn latest_system(&self) -> &dyn System {
        &*self.present.system
    }

    pub fn is_in_past(&self) -> bool {
        self.is_in_past
    }

    pub fn moment(&self) -> Moment {
        self.shown().progress.moment
    }

    /// Why the run is over, if it is so at this moment.
    pub fn end(&self) -> Option<&End> {
        self.shown().progress.end.as_ref()
    }

    /// The earliest arrival to which it can go back.
    pub fn first_arrival(&self) -> u64 {
        self.history.before(0).checkpoint.next_arrival()
    }

    /// The earliest arrival that a replay up to `count` passes anyway.
    pub fn replay_start(&self, count: u64) -> u64 {
        self.history.before(count).checkpoint.next_arrival()
    }

    pub fn set_stops(&mut self, cells: &[u32], guards: &[Guard]) {
        self.touched.clear();
        for machine in [&mut self.present, &mut self.past] {
            let tracker = machine.system.tracker_mut();
            tracker.set_breaks(cells.iter().copied());
            tracker.probe.set_guards(guards);
        }
    }

    /// Indices into the guards of [`Self::set_stops`].
    pub fn take_touched(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.touched)
    }

    /// What the checks have found since the last call. A replay finds nothing again.
    pub fn take_findings(&mut self) -> Vec<Finding> {
        let watch = self.present.system.tracker_mut().watch_mut();
        watch.map(|watch| std::mem::take(&mut watch.findings)).unwrap_or_default()
    }

    /// Runs for at most one beat. It may stop at an arrival that `aim` has not asked for.
    pub fn advance(&mut self, mut aim: Aim) -> Pause {
        if !self.touched.is_empty() {
            aim.count = 0;
        }
        if self.is_in_past { self.replay(aim) } else { self.run_on(aim) }
    }

    fn run_on(&mut self, aim: Aim) -> Pause {
        let pause = self.present.run(aim, &mut self.journal, Some(&mut self.outside));
        self.touched.extend(self.present.system.tracker_mut().probe.take_touched());
        if let Pause::Beat(_) = pause {
            self.history.keep_up(&mut self.present, &mut self.journal);
        }
        pause
    }

    fn replay(&mut self, mut aim: Aim) -> Pause {
        let next_act = self.journal.act(self.past.progress.acts).map(|&(moment, _)| moment);
        let next = next_act.unwrap_or(self.present.progress.moment);
        if let Some(count) = next.arrival.filter(|_| next.beat == self.past.progress.moment.beat) {
            aim.count = aim.count.min(count);
        }
        let pause = self.past.run(aim, &mut self.journal, None);
        self.touched.extend(self.past.system.tracker_mut().probe.take_touched());
        self.repeat_acts();
        match pause {
            // The user has answered, or mended the fault, and so this run went on.
            Pause::Waiting | Pause::Ended if self.shown().progress.can_run() => Pause::Beat(Beat::default()),
            pause => pause,
        }
    }

    /// Does to the past what was done at its moment.
    fn repeat_acts(&mut self) {
        let now = self.past.progress.moment;
        while let Some((_, act)) = self.journal.act(self.past.progress.acts).filter(|(moment, _)| *moment <= now) {
            self.past.apply(act);
        }
        self.is_in_past = now < self.present.progress.moment;
    }

    /// Goes to an arrival that the run has passed, and that is not before the first.
    pub fn seek(&mut self, count: u64) {
        self.history.restore(self.history.before(count), &mut self.past);
        self.repeat_acts();
        self.touched.clear();
        while self.is_in_past && self.moment().arrival.is_none_or(|arrival| arrival < count) {
            self.replay(Aim { count, depth: None, heeds_breakpoints: false });
        }
    }

    /// Brings the past's memory near the present's, so that a first step back is as quick as any other.
    pub fn prepare_to_go_back(&mut self) {
        if !self.is_in_past && self.past.base != self.present.base {
            self.history.restore(self.history.at(self.present.progress.moment), &mut self.past);
        }
    }

    /// Input always reaches the present, since the past has had its own.
    pub fn type_bytes(&mut self, bytes: Vec<u8>) {
        self.act(Act::Type(bytes));
    }

    pub fn end_input(&mut self) {
        self.act(Act::EndInput);
    }

    pub fn handle(&mut self, event: Event) {
        self.act(Act::Handle(event));
    }

    /// Changes registers or memory at this moment.
    pub fn store(&mut self, stores: Vec<Store>) {
        if self.is_in_past {
            self.branch_off();
        }
        self.act(Act::Store(stores));
    }

    fn act(&mut self, act: Act) {
        self.present.apply(&act);
        self.journal.add_act(self.present.progress.moment, act);
    }

    /// Makes the past the present. The input that came later is given again, and the disks stay as they are.
    fn branch_off(&mut self) {
        let media = self.present.system.save();
        let watch = self.present.system.tracker_mut().set_watch(None);
        // Each machine must rest on a snapshot that stays, and the present on the last.
        let moment = self.past.progress.moment;
        self.history.restore(self.history.at(moment), &mut self.present);
        std::mem::swap(&mut self.present, &mut self.past);
        self.history.cut_after(moment, &mut self.present);
        self.is_in_past = false;
        self.present.system.tracker_mut().set_watch(watch);
        self.outside.take_back_to(self.present.progress.contact.printed);
        for act in self.journal.cut_after(&self.present.progress) {
            if matches!(act, Act::Type(_) | Act::EndInput) {
                self.act(act);
            }
        }
        self.act(Act::KeepMedia(media));
    }
}
