//! Holds the emulator against the independent one of the tests, an instruction at a time, on random memory.

#[path = "../../../../tests/support/dcpu16/mod.rs"]
#[allow(dead_code, unused_imports, reason = "other tests use the rest of it")]
mod judge;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::computer::Computer;
use super::cpu::{IA, PC, REGISTER_COUNT};
use super::devices::{Devices, Model};
use crate::host::Folder;
use crate::machines::dcpu16::format::disk::SECTOR_BYTES;
use crate::machines::dcpu16::isa::{self, Code, Decoded, INSTRUCTIONS, MEMORY_WORDS, Opcode};
use crate::machines::dcpu16::{RAW, format};
use crate::object::Address;
use crate::target::system::{Boot, Calendar, Disk, Event, Fault, Input, Key, Stop, System, Watch, World, mark};

const MODELS: [Model; 4] = [Model::Display, Model::Keyboard, Model::Clock, Model::Drive];

/// Nobody types, and nobody reads.
struct Nobody;

impl World for Nobody {
    fn print(&mut self, _: u8) {}
    fn print_error(&mut self, _: u8) {}
    fn peek_input(&mut self) -> Input {
        Input::NotYet
    }
    fn take_input(&mut self) -> Input {
        Input::NotYet
    }
    fn effects(&self) -> u64 {
        0
    }
    fn folder(&mut self) -> &mut dyn Folder {
        unreachable!("the DCPU-16 has no files")
    }
    fn calendar(&mut self, _: u64) -> Calendar {
        Calendar::default()
    }
}

fn boot(image: &[u8], disk: &[u8]) -> Computer {
    let program = format::decode(image, &RAW, 0).unwrap();
    let boot = Boot { program: &program, system: None, entry: None, arguments: &[], has_frames: false };
    Computer::new(&boot, Devices::new(&MODELS, Some(Disk::in_memory(disk.to_vec(), SECTOR_BYTES))))
}

fn bytes_of(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    words.into_iter().flat_map(u16::to_be_bytes).collect()
}

fn with_literal(opcode: Opcode, register: usize, value: u32) -> u16 {
    opcode.first_word(Code(register as u8), Code::short_literal(value.into()).unwrap())
}

/// Every word is an instruction, so that a run goes on wherever it jumps.
fn random_image(random: &mut TestRng) -> Vec<u8> {
    let mut below = |limit: usize| random.next_u32() % limit as u32;
    let mut words = Vec::new();
    while words.len() < MEMORY_WORDS as usize {
        let (name, row) = INSTRUCTIONS[below(INSTRUCTIONS.len()) as usize];
        match name {
            "log" | "brk" | "hlt" => {}
            // The fonts differ, so there is no command 4.
            "hwi" => words.extend([
                with_literal(isa::SET, judge::B, below(3)),
                with_literal(isa::SET, judge::X, below(20)),
                with_literal(isa::SET, judge::A, [0, 1, 2, 3, 5][below(5) as usize]),
                with_literal(isa::HWI, 0, below(MODELS.len())),
            ]),
            _ => words.push(row.opcode.first_word(Code(below(32) as u8), Code(below(64) as u8))),
        }
    }
    bytes_of(words.into_iter().take(MEMORY_WORDS as usize))
}

fn registers(computer: &Computer) -> Vec<u16> {
    (0..REGISTER_COUNT).map(|index| computer.register(index) as u16).collect()
}

fn memory(computer: &Computer) -> Vec<u16> {
    (0..MEMORY_WORDS as u32).map(|cell| computer.peek(cell)).collect()
}

fn watch(computer: &mut Computer) {
    computer.tracker_mut().set_watch(Some(Box::new(Watch::new(MEMORY_WORDS as u32, 0, 0, true))));
}

/// Gives the number of instructions that were compared.
fn run_side_by_side(mut ours: Computer, mut theirs: judge::Computer) -> u64 {
    const MOST_INSTRUCTIONS: u64 = 5000;
    loop {
        let word = ours.peek(ours.register(PC));
        let stop = ours.run(&mut Nobody, ours.tracker().cycles + 1);
        if stop != Stop::Paused {
            if matches!(stop, Stop::Fault(Fault::IllegalInstruction(_))) {
                assert!((0..20).any(|_| matches!(theirs.step(), Some(judge::Stop::Fault(_)))), "{word:#06x}");
            }
            return ours.tracker().instructions;
        }
        while theirs.cpu.cycles < ours.tracker().cycles {
            assert!(!matches!(theirs.step(), Some(judge::Stop::Fault(_))), "{word:#06x}");
        }
        assert_eq!(ours.tracker().cycles, theirs.cpu.cycles, "{word:#06x}");
        if ours.tracker().instructions > 2 * MOST_INSTRUCTIONS {
            return MOST_INSTRUCTIONS;
        }
        // The judge skips an instruction, and enters a handler, only with its next step.
        if Decoded::from(word).opcode.is_test() || ours.register(PC) == ours.register(IA) {
            continue;
        }
        let cpu = &theirs.cpu;
        assert_eq!(registers(&ours), [&cpu.registers[..], &[cpu.pc, cpu.sp, cpu.ex, cpu.ia]].concat(), "{word:#06x}");
        let is_last = ours.tracker().instructions >= MOST_INSTRUCTIONS;
        if is_last || ours.tracker().instructions.is_multiple_of(500) {
            assert!(memory(&ours) == cpu.memory, "the memories differ");
        }
        if is_last {
            return ours.tracker().instructions;
        }
    }
}

#[test]
fn random_programs_run_as_on_the_independent_emulator() {
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let disk: Vec<u8> = random_image(&mut random).into_iter().cycle().take(1440 * SECTOR_BYTES).collect();
    let mut compared = 0;
    for round in 0..200 {
        let image = random_image(&mut random);
        let mut ours = boot(&image, &disk);
        if round % 2 == 1 {
            watch(&mut ours);
        }
        let theirs = judge::Computer::new(&image)
            .with(judge::Display::default())
            .with(judge::Keyboard::default())
            .with(judge::Clock::default())
            .with(judge::Drive::holding(judge::Disk::new(&disk)));
        compared += run_side_by_side(ours, theirs);
    }
    assert!(compared > 100_000, "only {compared} instructions were compared");
}

#[test]
fn a_run_after_a_rewind_is_the_same_however_it_is_paused() {
    const CYCLES: u64 = 20_000;
    let mut random = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    for _ in 0..40 {
        let fresh = boot(&random_image(&mut random), &[7; 20 * SECTOR_BYTES]);
        let mut computer = fresh.clone();
        watch(&mut computer);
        let mut run_in_steps_of = |cycles: u64| {
            crate::target::system::Origin::new(&fresh).rewind(&mut computer);
            let mut stop = Stop::Paused;
            while stop == Stop::Paused && computer.tracker().cycles < CYCLES {
                stop = computer.run(&mut Nobody, computer.tracker().cycles + cycles);
            }
            (stop, computer.tracker().cycles, registers(&computer), memory(&computer))
        };
        assert!(run_in_steps_of(CYCLES) == run_in_steps_of(1));
    }
}

#[test]
fn endless_chains_of_skips_and_of_stubs_take_time() {
    let failing_test = isa::IFN.first_word(Code::A, Code::A);
    let mut skipping = boot(&bytes_of([failing_test; MEMORY_WORDS as usize]), &[]);
    assert_eq!(skipping.run(&mut Nobody, 1_000_000), Stop::Paused);

    let mut returning = boot(&[0, 0], &[]);
    returning.tracker_mut().add_marks([0], mark::STUB);
    returning.call(Address(0), Address(0));
    assert_eq!(returning.run(&mut Nobody, 1000), Stop::Paused);
}

#[test]
fn a_key_of_the_terminal_is_down_until_its_release_and_is_typed_once() {
    let ask = |command| [with_literal(isa::SET, judge::A, command), with_literal(isa::HWI, 0, 1)];
    let mut computer = boot(&bytes_of([2, 2, 1, 1].into_iter().flat_map(ask)), &[]);
    computer.set_register(judge::B, 0x80);
    let mut answer_after = |events: &[Event]| {
        events.iter().for_each(|&event| computer.handle(event));
        computer.run(&mut Nobody, computer.tracker().cycles + 5);
        computer.register(judge::C)
    };
    assert_eq!(answer_after(&[Event::Press(Key::Shift), Event::Press(Key::Up)]), 1);
    assert_eq!(answer_after(&[Event::Release(Key::Up)]), 0);
    assert_eq!([answer_after(&[]), answer_after(&[])], [0x80, 0]);
}
