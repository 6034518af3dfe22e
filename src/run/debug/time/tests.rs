//! Whatever a program does, and wherever the user has stopped or typed, a replay comes to the same states.

use std::hash::BuildHasher;

use fastrand::Rng;
use foldhash::fast::FixedState;

use super::*;
use crate::machines::{MachineRunFlags, TARGETS};
use crate::run::calendar::Clock;
use crate::run::testing::random_images::boot;
use crate::source::Sources;
use crate::target::system::{Key, mark};

/// Of the registers, the calls, and as much memory as a small machine has.
fn digest(system: &dyn System) -> u64 {
    let tracker = system.tracker();
    let registers = system.register_values();
    let cells = (0..tracker.cell_count()).take(1 << 16);
    let memory = Vec::from_iter(cells.map(|cell| (system.peek(cell), tracker.marks(cell) & mark::CHANGING)));
    FixedState::default().hash_one((registers, memory, system.stacks(), tracker.cycles, tracker.frames().len()))
}

/// Runs on in uneven strides, and gives the state at each stop.
fn wander(timeline: &mut Timeline, random: &mut Rng, longest_stride: u64) -> Vec<(u64, u64)> {
    let mut states = Vec::new();
    for _ in 0..40 {
        let count = timeline.system().tracker().instructions + random.u64(1..=longest_stride);
        let mut pause = Pause::Waiting;
        for _ in 0..200 {
            pause = timeline.advance(Aim { count, ..Aim::BREAKPOINT });
            match (pause, random.u8(..40)) {
                (Pause::Arrived | Pause::Ended, _) => break,
                (Pause::Waiting, _) | (_, 0) => timeline.type_bytes(vec![random.u8(b' '..b'z'), b'\r']),
                (_, 1) => timeline.handle(Event::Press(Key::Character(b'q'))),
                _ => {}
            }
        }
        if pause == Pause::Arrived {
            if random.u8(..4) == 0 {
                timeline.store(vec![Store::Cell(random.u32(0x4000..0x8000), 1)]);
            }
            states.push((timeline.system().tracker().instructions, digest(timeline.system())));
        }
    }
    states
}

fn revisit(timeline: &mut Timeline, states: &[(u64, u64)], random: &mut Rng) {
    for &(count, expected) in random.choose_multiple(states, 6) {
        timeline.seek(count);
        assert_eq!((timeline.moment().arrival, digest(timeline.system())), (Some(count), expected));
    }
}

fn timeline_of(system: Box<dyn System>, sources: &Sources) -> Timeline<'_> {
    let bounds = Bounds::new(&*system, None, None);
    Timeline::new(system, bounds, Outside::new(Workplace::real(None, sources), Clock::Fixed(0), false))
}

#[test]
fn a_replay_of_any_image_comes_to_the_same_states() {
    let sources = Sources::default();
    let mut random = Rng::with_seed(5);
    let mut stops = 0;
    for target in TARGETS {
        for &system in MachineRunFlags::default().of(target).systems() {
            let (images, highest_byte) = if target.name == "audr32" { (1, 7) } else { (16, u8::MAX) };
            for _ in 0..images {
                let image = Vec::from_iter(std::iter::repeat_with(|| random.u8(..=highest_byte)).take(4000));
                let cpu = target.cpus.iter().find(|&&cpu| cpu == target.name).unwrap_or(&target.name);
                let Some(system) = boot(target, system, cpu, &image, &sources) else { continue };
                let mut timeline = timeline_of(system, &sources);
                let states = wander(&mut timeline, &mut random, 10);
                revisit(&mut timeline, &states, &mut random);
                stops += states.len();
            }
        }
    }
    assert!(stops > 200, "only {stops} stops");
}

#[test]
fn a_long_run_with_interrupts_and_keys_can_be_changed_in_its_past() {
    // With its interrupt on, a Spectrum adds what the keyboard says to each byte of its screen, for ever.
    let image = [0x21, 0, 0x40, 0xaf, 0xdb, 0xfe, 0x86, 0x77, 0x23, 0xcb, 0x6c, 0x28, 0xf6, 0x18, 0xf1];
    let sources = Sources::default();
    let z80 = TARGETS.iter().find(|target| target.name == "z80").unwrap();
    let mut timeline = timeline_of(boot(z80, "zx48", "z80", &image, &sources).unwrap(), &sources);
    let mut random = Rng::with_seed(6);
    // So little that snapshots have to be merged.
    timeline.history.room = 140_000;
    let mut states = wander(&mut timeline, &mut random, 120_000);
    assert!(timeline.replay_start(u64::MAX) > 0 && timeline.first_arrival() == 0);
    revisit(&mut timeline, &states, &mut random);

    states.truncate(20);
    let (count, _) = states.pop().unwrap();
    timeline.seek(count);
    timeline.store(vec![Store::Cell(0x4000, 99)]);
    states.push((count, digest(timeline.system())));
    states.extend(wander(&mut timeline, &mut random, 30_000));
    for _ in 0..2 {
        revisit(&mut timeline, &states, &mut random);
    }
}
