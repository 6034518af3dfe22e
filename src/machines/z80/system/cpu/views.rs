//! The registers by the names that expressions give them.

use std::ops::Range;

use super::alu::{CARRY, HALF_CARRY, PARITY, SIGN, SUBTRACTED, ZERO, flag_if};
use super::registers::{BC, DE, HL, IX, IY, Registers, code};
use super::{game_boy, intel};
use crate::machines::z80::isa::{Cpu, Model};
use crate::target::system::{Register, Role};

#[derive(Clone, Copy)]
enum View {
    Flag(u8),
    Byte(u8),
    Flags,
    Af,
    Pair(usize),
    Sp,
    Pc,
    OtherAf,
    OtherPair(usize),
    InterruptPage,
    Refresh,
}

/// In such an order that each CPU has a stretch of them.
const VIEWS: [(&str, View); 28] = [
    ("nf", View::Flag(SUBTRACTED)),
    ("a", View::Byte(code::A)),
    ("f", View::Flags),
    ("b", View::Byte(code::B)),
    ("c", View::Byte(code::C)),
    ("d", View::Byte(code::D)),
    ("e", View::Byte(code::E)),
    ("h", View::Byte(code::H)),
    ("l", View::Byte(code::L)),
    ("af", View::Af),
    ("bc", View::Pair(BC)),
    ("de", View::Pair(DE)),
    ("hl", View::Pair(HL)),
    ("sp", View::Sp),
    ("pc", View::Pc),
    ("cf", View::Flag(CARRY)),
    ("zf", View::Flag(ZERO)),
    ("hf", View::Flag(HALF_CARRY)),
    ("sf", View::Flag(SIGN)),
    ("pf", View::Flag(PARITY)),
    ("ix", View::Pair(IX)),
    ("iy", View::Pair(IY)),
    ("af2", View::OtherAf),
    ("bc2", View::OtherPair(BC)),
    ("de2", View::OtherPair(DE)),
    ("hl2", View::OtherPair(HL)),
    ("i", View::InterruptPage),
    ("r", View::Refresh),
];
const OF_GAME_BOY: Range<usize> = 0..18;
const OF_INTEL: Range<usize> = 1..20;

static SHORT_REGISTERS: [Register; VIEWS.len()] = describe(16);
static LONG_REGISTERS: [Register; VIEWS.len()] = describe(24);

const fn describe(pair_bits: u32) -> [Register; VIEWS.len()] {
    let mut registers = [Register { name: "", bits: 0, role: Role::Part }; _];
    let mut index = 0;
    while index < VIEWS.len() {
        let (name, view) = VIEWS[index];
        let (bits, role) = match view {
            View::Flag(_) => (1, Role::Part),
            View::Byte(_) | View::Flags => (8, Role::Part),
            View::Af | View::OtherAf => (16, Role::General),
            View::Pair(_) | View::OtherPair(_) => (pair_bits, Role::General),
            View::Sp => (pair_bits, Role::Control),
            View::Pc => (pair_bits, Role::Counter),
            View::InterruptPage => (8, Role::Control),
            View::Refresh => (8, Role::Counter),
        };
        registers[index] = Register { name, bits, role };
        index += 1;
    }
    registers
}

/// Those of one CPU.
#[derive(Clone, Copy)]
pub struct RegisterViews {
    model: Model,
    pub list: &'static [Register],
    views: &'static [(&'static str, View)],
}

impl RegisterViews {
    pub fn of(cpu: Cpu) -> Self {
        let stretch = match cpu.model {
            Model::Gbz80 => OF_GAME_BOY,
            Model::I8080 | Model::I8085 => OF_INTEL,
            _ => 0..VIEWS.len(),
        };
        let all = if cpu.is_adl() { &LONG_REGISTERS } else { &SHORT_REGISTERS };
        Self { model: cpu.model, list: &all[stretch.clone()], views: &VIEWS[stretch] }
    }

    pub fn get(&self, index: usize, registers: &Registers) -> u32 {
        let flags =
            || if self.model == Model::Gbz80 { game_boy::shown_flags(registers.flags) } else { registers.flags };
        let value = match self.views[index].1 {
            View::Flag(flag) => (registers.flags & flag != 0).into(),
            View::Byte(code) => registers.byte(code).into(),
            View::Flags => flags().into(),
            View::Af => u16::from_be_bytes([registers.a(), flags()]).into(),
            View::Pair(pair) => registers.pairs[pair],
            View::Sp => registers.pairs[registers.stack()],
            View::Pc => registers.pc,
            View::OtherAf => u16::from_be_bytes([registers.other_a, registers.other_flags]).into(),
            View::OtherPair(pair) => registers.other_pairs[pair],
            View::InterruptPage => registers.interrupt_page.into(),
            View::Refresh => registers.refresh().into(),
        };
        value & self.list[index].mask()
    }

    pub fn set(&self, index: usize, value: u32, registers: &mut Registers) {
        let value = value & self.list[index].mask();
        let [low, high, ..] = value.to_le_bytes();
        let flags = || match self.model {
            Model::Gbz80 => game_boy::stored_flags(low),
            Model::I8080 | Model::I8085 => intel::stored_flags(self.model, low),
            _ => low,
        };
        match self.views[index].1 {
            View::Flag(flag) => registers.flags = registers.flags & !flag | flag_if(flag, value != 0),
            View::Byte(code) => registers.set_byte(code, low),
            View::Flags => registers.flags = flags(),
            View::Af => {
                registers.set_a(high);
                registers.flags = flags();
            }
            View::Pair(pair) => registers.pairs[pair] = value,
            View::Sp => registers.pairs[registers.stack()] = value,
            View::Pc => registers.pc = value,
            View::OtherAf => {
                registers.other_a = high;
                registers.other_flags = low;
            }
            View::OtherPair(pair) => registers.other_pairs[pair] = value,
            View::InterruptPage => registers.interrupt_page = low.into(),
            View::Refresh => registers.set_refresh(low),
        }
    }
}
