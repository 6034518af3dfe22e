//! Every instruction that the assembler knows, against an emulator that we did not write and against the listings.

use std::collections::{BTreeMap, BTreeSet};

use ez80::{CpuMode, Reg8, Reg16};
use fastrand::Rng;

use super::cpu::registers::{BC, DE, HL, IX, IY, LONG_SP, SP};
use super::cpu::{Exit, Ports, Processor, Reading, RegisterViews};
use crate::machines::z80::isa::tests::{listed_as, native_encodings};
use crate::machines::z80::isa::{Cpu, Z80Decoder};
use crate::object::Cycles;
use crate::target::decoder::Decoder;
use crate::target::system::{Watch, mark};

const START: usize = 0x1000;
const PORT_BYTE: u8 = 0x5a;
const PAIRS: [(usize, Reg16); 5] =
    [(BC, Reg16::BC), (DE, Reg16::DE), (HL, Reg16::HL), (IX, Reg16::IX), (IY, Reg16::IY)];

#[derive(Default)]
struct Sent(Vec<u8>);

impl Ports for Sent {
    fn input(&mut self, _: u16, _: &Processor) -> Reading {
        Reading::Byte(PORT_BYTE)
    }

    fn output(&mut self, _: u16, value: u8) {
        self.0.push(value);
    }
}

/// The other emulator's memory: ours, with its own writes on top.
struct Judged<'m> {
    memory: &'m [u8],
    writes: BTreeMap<u32, u8>,
    sent: Vec<u8>,
}

impl ez80::Machine for Judged<'_> {
    fn peek(&self, address: u32) -> u8 {
        self.writes.get(&address).copied().unwrap_or(self.memory[address as usize % self.memory.len()])
    }

    fn poke(&mut self, address: u32, value: u8) {
        self.writes.insert(address % self.memory.len() as u32, value);
    }

    fn use_cycles(&self, _: i32) {}

    fn port_in(&mut self, _: u16) -> u8 {
        PORT_BYTE
    }

    fn port_out(&mut self, _: u16, value: u8) {
        self.sent.push(value);
    }
}

#[derive(Debug, PartialEq)]
struct Result {
    a: u8,
    flags: u8,
    pairs: [u32; 5],
    sp: u32,
    pc: u32,
    writes: BTreeMap<u32, u8>,
    sent: Vec<u8>,
}

/// With random bytes in all of its memory.
fn processor(cpu: Cpu, random: &mut Rng) -> Processor {
    let mut processor = Processor::new(cpu);
    let mut pattern = vec![0; 0xfff1];
    random.fill(&mut pattern);
    processor.memory.chunks_mut(pattern.len()).for_each(|part| part.copy_from_slice(&pattern[..part.len()]));
    let cells = processor.tracker.cell_count();
    processor.tracker.add_marks(0..cells, mark::SET);
    processor.tracker.set_watch(Some(Box::new(Watch::new(cells, 0, 0, false))));
    processor
}

/// Puts the code at the start, and random values in the registers. Small counts are likely, so that loops end.
fn prepare(processor: &mut Processor, code: &[u8], random: &mut Rng) {
    let views = RegisterViews::of(processor.cpu);
    processor.state = Processor::new(Cpu::Z80).state;
    processor.memory[START..][..code.len()].copy_from_slice(code);
    let is_adl = processor.cpu.is_adl();
    let registers = processor.registers();
    registers.is_adl = is_adl;
    for (index, register) in views.list.iter().enumerate() {
        let value = match register.name {
            "bc" if random.bool() => [0x0001, 0x0100, 0x0101][random.usize(..3)],
            "af" | "bc" | "de" | "hl" => random.u32(..),
            // The other lets a short address run over the end of its 64 KiB.
            "ix" | "iy" => random.u32(..) & !0x100 | 0x200,
            _ => continue,
        };
        views.set(index, value, registers);
    }
    registers.pairs[SP] = random.u32(0x2000..0xf000);
    registers.pairs[LONG_SP] = random.u32(0x2_0000..0xf0_0000);
    registers.pc = START as u32;
}

fn flags_of(processor: &Processor) -> u8 {
    let views = RegisterViews::of(processor.cpu);
    views.get(views.list.iter().position(|register| register.name == "f").unwrap(), &processor.state.registers) as u8
}

fn run_ours(processor: &mut Processor) -> (Result, Exit) {
    let mut sent = Sent::default();
    processor.tracker.watch_mut().unwrap().writes = Some(Vec::new());
    let exit = processor.run(&mut sent, processor.tracker.cycles + 1);
    let written = processor.tracker.watch_mut().unwrap().writes.take().unwrap();
    let registers = processor.state.registers;
    let result = Result {
        a: registers.a(),
        flags: flags_of(processor),
        pairs: PAIRS.map(|(pair, _)| registers.pairs[pair]),
        sp: registers.pairs[registers.stack()],
        pc: registers.pc,
        writes: written.into_iter().map(|cell| (cell, processor.memory[cell as usize])).collect(),
        sent: sent.0,
    };
    (result, exit)
}

fn run_judge(processor: &Processor, judge: &mut ez80::Cpu, fresh: &ez80::State) -> Result {
    let ours = processor.state.registers;
    let is_wide = processor.cpu.is_ez80();
    judge.load_state(fresh);
    judge.set_adl(ours.is_adl);
    let registers = judge.registers();
    for (pair, name) in PAIRS {
        registers.set24(name, ours.pairs[pair]);
    }
    registers.set24(Reg16::SP, ours.pairs[LONG_SP]);
    registers.set16(Reg16::SP, ours.word(SP));
    registers.set_a(ours.a());
    registers.set8(Reg8::F, flags_of(processor));
    registers.pc = ours.pc;
    let mut machine = Judged { memory: &processor.memory, writes: BTreeMap::new(), sent: Vec::new() };
    judge.execute_instruction(&mut machine);
    let registers = judge.registers();
    Result {
        a: registers.a(),
        flags: registers.get8(Reg8::F),
        pairs: PAIRS.map(|(_, name)| if is_wide { registers.get24(name) } else { registers.get16(name).into() }),
        sp: if registers.adl { registers.get24(Reg16::SP) } else { registers.get16(Reg16::SP).into() },
        pc: registers.pc,
        writes: machine.writes,
        sent: machine.sent,
    }
}

/// `documented` are the flags to compare. Instructions whose text starts with one of `unlike` are only run.
fn compare(name: &str, mode: CpuMode, documented: u8, unlike: &[&str]) {
    let cpu = Cpu::named(name).unwrap();
    let decoder = Z80Decoder::new(cpu, 0, false);
    let mut random = Rng::with_seed(1);
    let mut processor = processor(cpu, &mut random);
    let mut judge = ez80::Cpu::new_for_mode(mode);
    let fresh = judge.save_state();
    let mut differences = BTreeMap::new();
    for _ in 0..8 {
        for code in native_encodings(cpu, random.u32(..).to_le_bytes()) {
            let text = decoder.instruction(&code, 0, [None; 2]).unwrap_or_default();
            prepare(&mut processor, &code, &mut random);
            let before = processor.state.registers.pairs;
            // The other counts no prefix in R.
            let is_unlike = text == "ld a,r" || unlike.iter().any(|start| text.starts_with(start));
            let theirs = (!is_unlike).then(|| run_judge(&processor, &mut judge, &fresh));
            let (mut ours, exit) = run_ours(&mut processor);
            assert!(!matches!(exit, Exit::Illegal(_)), "{name}: {text}");
            let Some(mut theirs) = theirs else { continue };
            ours.flags &= documented;
            theirs.flags &= documented;
            if ours != theirs {
                let mnemonic = text.split(' ').next().unwrap().to_owned();
                differences.entry(mnemonic).or_insert(format!("{text}, from {before:x?}\n  {ours:x?}\n  {theirs:x?}"));
            }
        }
    }
    assert!(differences.is_empty(), "{name}:\n{}", Vec::from_iter(differences.into_values()).join("\n"));
}

const ZILOG_FLAGS: u8 = 0xd7;
/// The two differ on the half carry of a sum in 24 bits.
const EZ80_FLAGS: u8 = 0xc7;
/// The other lacks most of these, repeats a block instruction without its suffix, or keeps a top byte that we clear.
const UNLIKE_ON_EZ80: &[&str] =
    &["in0", "ind", "ini", "otd", "oti", "cpdr.", "cpir.", "call.il", "call.lis", "call.sil", "jp.", "ex.s", "mlt sp"];
const INTEL_FLAGS: u8 = 0xd5;

#[test]
fn the_z80_computes_as_on_another_emulator() {
    compare("z80", CpuMode::Z80, ZILOG_FLAGS, &[]);
}

#[test]
fn the_next_computes_as_on_another_emulator() {
    // The other shifts by all of B, not by its low five bits, and its `outinb` changes C.
    compare("z80n", CpuMode::Z80N, ZILOG_FLAGS, &["bs", "outinb"]);
}

#[test]
fn the_z180_computes_as_on_another_emulator() {
    // The other sets no flags after `in0`.
    compare("z180", CpuMode::Z180, ZILOG_FLAGS, &["in0"]);
}

#[test]
fn the_r800_computes_as_on_another_emulator() {
    // The manual leaves these two open.
    compare("r800", CpuMode::R800, ZILOG_FLAGS, &["muluw hl,de", "muluw hl,hl"]);
}

#[test]
fn the_ez80_computes_as_on_another_emulator() {
    compare("ez80", CpuMode::EZ80, EZ80_FLAGS, UNLIKE_ON_EZ80);
}

#[test]
fn the_ez80_in_its_z80_mode_computes_as_on_another_emulator() {
    compare("ez80_z80", CpuMode::EZ80, EZ80_FLAGS, UNLIKE_ON_EZ80);
}

#[test]
fn the_8080_computes_as_on_another_emulator() {
    compare("8080", CpuMode::I8080, INTEL_FLAGS, &[]);
}

#[test]
fn the_8085_computes_as_on_another_emulator() {
    // The other has the 8080's half carry after `ana`, and none of the undocumented instructions.
    let unlike = ["an", "arhl", "dsub", "jk", "jnk", "ldhi", "ldsi", "lhlx", "rdel", "rstv", "shlx"];
    compare("8085", CpuMode::I8085, INTEL_FLAGS, &unlike);
}

#[test]
fn the_game_boy_computes_as_on_another_emulator() {
    compare("gbz80", CpuMode::GameBoy, 0xff, &[]);
}

#[test]
fn a_listing_shows_the_cycles_that_a_run_counts() {
    for name in ["z80", "8080", "8085", "gbz80"] {
        let cpu = Cpu::named(name).unwrap();
        let decoder = Z80Decoder::new(cpu, 0, false);
        let mut random = Rng::with_seed(2);
        let mut processor = processor(cpu, &mut random);
        for code in native_encodings(cpu, [0x20; 4]) {
            let mut counts = BTreeSet::new();
            for _ in 0..40 {
                prepare(&mut processor, &code, &mut random);
                let start = processor.tracker.cycles;
                run_ours(&mut processor);
                counts.insert((processor.tracker.cycles - start) as u16);
            }
            let counted = Cycles { taken: *counts.last().unwrap(), not_taken: *counts.first().unwrap() };
            let (text, listed) = listed_as(cpu, &decoder, &code);
            assert_eq!(listed, Some(counted), "{name}: {text}");
        }
    }
}
