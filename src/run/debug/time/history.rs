//! Snapshots of a run, in bounded memory.
//!
//! A machine may have 20 MB of memory, and a program mostly changes little of it. So a snapshot holds only the pages that
//! have been written since the one before, and the oldest holds all that are not blank.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::journal::Journal;
use super::machine::{Machine, Moment, Progress};
use crate::target::system::{Checkpoint, Saved, System, mark};

/// The most that a step back has to replay, as long as there is room for a snapshot so often.
const INSTRUCTIONS_APART: u64 = 1 << 18;
/// A program that mostly waits for its screen runs few instructions, but its devices may work hard.
const BEATS_APART: u64 = 1 << 9;
const MOST_SNAPSHOTS: usize = 1 << 12;
/// For the snapshots and the journal together.
const ROOM: usize = 96 << 20;
/// To keep so many within reach, snapshots are spread further apart before the oldest is dropped.
const INSTRUCTIONS_KEPT: u64 = 10_000_000;
const PAGE_CELLS: u32 = 256;

/// Each cell's unit, and its marks.
type Page = ([u16; PAGE_CELLS as usize], [u8; PAGE_CELLS as usize]);
const BLANK: Page = ([0; _], [0; _]);

pub struct Snapshot {
    /// Later ones have higher numbers.
    number: u64,
    progress: Progress,
    pub checkpoint: Checkpoint,
    saved: Saved,
    pages: HashMap<u32, Box<Page>>,
}

pub struct History {
    /// The oldest first. There is always one.
    snapshots: VecDeque<Snapshot>,
    bytes: usize,
    pub room: usize,
}

impl Snapshot {
    /// The machine then rests on it.
    fn of(machine: &mut Machine, number: u64, pages: HashMap<u32, Box<Page>>) -> Self {
        machine.base = number;
        machine.system.tracker_mut().clean();
        let checkpoint = machine.system.tracker().save();
        Self { number, progress: machine.progress.clone(), checkpoint, saved: machine.system.save(), pages }
    }

    fn bytes(&self) -> usize {
        let held = size_of_val(&self.checkpoint.frames[..]) + self.progress.contact.input.len() + self.saved.bytes;
        size_of::<Self>() + held + self.pages.len() * size_of::<Page>()
    }
}

impl History {
    pub fn new(machine: &mut Machine) -> Self {
        let system = &*machine.system;
        let all = (0..system.tracker().cell_count().div_ceil(PAGE_CELLS)).map(|page| (page, read_page(page, system)));
        let pages = all.filter(|(_, contents)| *contents != BLANK).map(|(page, contents)| (page, Box::new(contents)));
        let pages = pages.collect();
        let first = Snapshot::of(machine, 0, pages);
        Self { bytes: first.bytes(), snapshots: VecDeque::from([first]), room: ROOM }
    }

    /// The last from which a run comes to the arrival `count`, or else the oldest.
    pub fn before(&self, count: u64) -> &Snapshot {
        self.last_with(|snapshot| snapshot.checkpoint.next_arrival() <= count)
    }

    /// The last that is not after `moment`.
    pub fn at(&self, moment: Moment) -> &Snapshot {
        self.last_with(|snapshot| snapshot.progress.moment <= moment)
    }

    fn last_with(&self, is_early: impl Fn(&Snapshot) -> bool) -> &Snapshot {
        &self.snapshots[self.snapshots.partition_point(is_early).saturating_sub(1)]
    }

    fn last(&self) -> &Snapshot {
        self.snapshots.back().expect("there is always one")
    }

    /// Takes a snapshot of the present if one is due, at the start of a beat.
    pub fn keep_up(&mut self, present: &mut Machine, journal: &mut Journal) {
        let last = self.last();
        let instructions = present.system.tracker().instructions - last.checkpoint.instructions;
        let beats = present.progress.moment.beat - last.progress.moment.beat;
        if instructions < INSTRUCTIONS_APART && beats < BEATS_APART && journal.bytes < self.room {
            return;
        }
        let system = &*present.system;
        let pages = dirty_pages(system).into_iter().map(|page| (page, Box::new(read_page(page, system)))).collect();
        let snapshot = Snapshot::of(present, last.number + 1, pages);
        self.bytes += snapshot.bytes();
        self.snapshots.push_back(snapshot);
        self.make_room(journal);
    }

    fn make_room(&mut self, journal: &mut Journal) {
        while self.snapshots.len() > MOST_SNAPSHOTS
            || (self.bytes + journal.bytes > self.room && self.snapshots.len() > 1)
        {
            let left_in_reach = self.last().checkpoint.instructions - self.snapshots[1].checkpoint.instructions;
            let is_oldest_needed = left_in_reach < INSTRUCTIONS_KEPT && journal.bytes < self.room / 2;
            match self.most_crowded() {
                _ if !is_oldest_needed => self.remove(0),
                Some(index) => self.remove(index),
                // Two copies of the largest memory are still a bound.
                None => break,
            }
            journal.forget_before(&self.snapshots[0].progress);
        }
    }

    /// Of all but the oldest and the latest, the one whose neighbours are nearest to each other.
    fn most_crowded(&self) -> Option<usize> {
        let beat = |index: usize| self.snapshots[index].progress.moment.beat;
        (1..self.snapshots.len() - 1).min_by_key(|&index| beat(index + 1) - beat(index - 1))
    }

    /// The next one takes over the pages that it lacks.
    fn remove(&mut self, index: usize) {
        let removed = self.snapshots.remove(index).expect("it is an index");
        let next = &mut self.snapshots[index];
        self.bytes -= removed.bytes() + next.bytes();
        let newer = std::mem::replace(&mut next.pages, removed.pages);
        next.pages.extend(newer);
        self.bytes += next.bytes();
    }

    /// The pages in which two snapshots may differ. Either may have been removed since.
    fn pages_between(&self, numbers: [u64; 2]) -> impl Iterator<Item = u32> {
        let [early, late] = [numbers[0].min(numbers[1]), numbers[0].max(numbers[1])];
        let first = self.snapshots.partition_point(|snapshot| snapshot.number <= early);
        let end = self.snapshots.partition_point(|snapshot| snapshot.number < late) + 1;
        self.snapshots.iter().take(end).skip(first).flat_map(|snapshot| snapshot.pages.keys().copied())
    }

    pub fn restore(&self, snapshot: &Snapshot, machine: &mut Machine) {
        let system = &mut *machine.system;
        let mut stale = dirty_pages(system);
        stale.extend(self.pages_between([machine.base, snapshot.number]));
        for earlier in self.snapshots.iter().rev().skip_while(|later| later.number > snapshot.number) {
            for (&page, contents) in &earlier.pages {
                if stale.remove(&page) {
                    write_page(page, contents, system);
                }
            }
            if stale.is_empty() {
                break;
            }
        }
        stale.into_iter().for_each(|page| write_page(page, &BLANK, system));
        system.restore(&snapshot.saved);
        let tracker = system.tracker_mut();
        tracker.clean();
        tracker.restore(&snapshot.checkpoint);
        tracker.probe.take_touched();
        machine.progress.clone_from(&snapshot.progress);
        machine.base = snapshot.number;
    }

    /// Drops the snapshots after `moment`, at which `present` stands. It has replayed from one that is left, so its
    /// dirty cells cover all in which it differs from the last.
    pub fn cut_after(&mut self, moment: Moment, present: &mut Machine) {
        let kept = self.snapshots.partition_point(|snapshot| snapshot.progress.moment <= moment).max(1);
        self.bytes -= self.snapshots.drain(kept..).map(|snapshot| snapshot.bytes()).sum::<usize>();
        present.base = self.last().number;
    }
}

fn dirty_pages(system: &dyn System) -> HashSet<u32> {
    system.tracker().dirty().iter().map(|cell| cell / PAGE_CELLS).collect()
}

/// Each with its index in the page.
fn cells_of(page: u32, system: &dyn System) -> impl Iterator<Item = (usize, u32)> + use<> {
    (page * PAGE_CELLS..system.tracker().cell_count()).take(PAGE_CELLS as usize).enumerate()
}

fn read_page(page: u32, system: &dyn System) -> Page {
    let tracker = system.tracker();
    let (mut units, mut marks) = BLANK;
    for (index, cell) in cells_of(page, system) {
        units[index] = system.peek(cell);
        marks[index] = tracker.marks(cell) & mark::CHANGING;
    }
    (units, marks)
}

fn write_page(page: u32, (units, marks): &Page, system: &mut dyn System) {
    for (index, cell) in cells_of(page, system) {
        if system.peek(cell) != units[index] {
            system.poke(cell, units[index]);
        }
        system.tracker_mut().restore_marks(cell, marks[index]);
    }
}
