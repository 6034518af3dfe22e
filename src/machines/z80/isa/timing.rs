//! The cycles of each opcode that has no prefix, as the makers' tables give them.
//!
//! The emulator counts by these. So do listings, but for the Z80's, which come from the rows of the instruction tables.

use super::cpu::{Cpu, Model};
use super::tables::Timing;

/// The opcodes from 40 to BF follow a rule, so only the others are listed. A branch's count is that for not taken.
struct TimingTable {
    first_quarter: [u8; 64],
    last_quarter: [u8; 64],
    /// Between two registers.
    load: u8,
    /// Of a load or arithmetic that uses `(hl)`.
    with_memory: u8,
    halt: u8,
    /// What a branch takes more if it is taken.
    relative_jump: u8,
    jump: u8,
    call: u8,
    ret: u8,
}

const ARITHMETIC: u8 = 4;

#[rustfmt::skip]
static Z80: TimingTable = TimingTable {
    first_quarter: [
         4, 10,  7,  6,  4,  4,  7,  4,   4, 11,  7,  6,  4,  4,  7,  4,
         8, 10,  7,  6,  4,  4,  7,  4,  12, 11,  7,  6,  4,  4,  7,  4,
         7, 10, 16,  6,  4,  4,  7,  4,   7, 11, 16,  6,  4,  4,  7,  4,
         7, 10, 13,  6, 11, 11, 10,  4,   7, 11, 13,  6,  4,  4,  7,  4,
    ],
    last_quarter: [
         5, 10, 10, 10, 10, 11,  7, 11,   5, 10, 10,  4, 10, 17,  7, 11,
         5, 10, 10, 11, 10, 11,  7, 11,   5,  4, 10, 11, 10,  4,  7, 11,
         5, 10, 10, 19, 10, 11,  7, 11,   5,  4, 10,  4, 10,  4,  7, 11,
         5, 10, 10,  4, 10, 11,  7, 11,   5,  6, 10,  4, 10,  4,  7, 11,
    ],
    load: 4, with_memory: 7, halt: 4, relative_jump: 5, jump: 0, call: 7, ret: 6,
};

#[rustfmt::skip]
static I8080: TimingTable = TimingTable {
    first_quarter: [
         4, 10,  7,  5,  5,  5,  7,  4,   0, 10,  7,  5,  5,  5,  7,  4,
         0, 10,  7,  5,  5,  5,  7,  4,   0, 10,  7,  5,  5,  5,  7,  4,
         0, 10, 16,  5,  5,  5,  7,  4,   0, 10, 16,  5,  5,  5,  7,  4,
         0, 10, 13,  5, 10, 10, 10,  4,   0, 10, 13,  5,  5,  5,  7,  4,
    ],
    last_quarter: [
         5, 10, 10, 10, 11, 11,  7, 11,   5, 10, 10,  0, 11, 17,  7, 11,
         5, 10, 10, 10, 11, 11,  7, 11,   5,  0, 10, 10, 11,  0,  7, 11,
         5, 10, 10, 18, 11, 11,  7, 11,   5,  5, 10,  4, 11,  0,  7, 11,
         5, 10, 10,  4, 11, 11,  7, 11,   5,  5, 10,  4, 11,  0,  7, 11,
    ],
    load: 5, with_memory: 7, halt: 7, relative_jump: 0, jump: 0, call: 6, ret: 6,
};

#[rustfmt::skip]
static I8085: TimingTable = TimingTable {
    first_quarter: [
         4, 10,  7,  6,  4,  4,  7,  4,  10, 10,  7,  6,  4,  4,  7,  4,
         7, 10,  7,  6,  4,  4,  7,  4,  10, 10,  7,  6,  4,  4,  7,  4,
         4, 10, 16,  6,  4,  4,  7,  4,  10, 10, 16,  6,  4,  4,  7,  4,
         4, 10, 13,  6, 10, 10, 10,  4,  10, 10, 13,  6,  4,  4,  7,  4,
    ],
    last_quarter: [
         6, 10,  7, 10,  9, 12,  7, 12,   6, 10,  7,  6,  9, 18,  7, 12,
         6, 10,  7, 10,  9, 12,  7, 12,   6, 10,  7, 10,  9,  7,  7, 12,
         6, 10,  7, 16,  9, 12,  7, 12,   6,  6,  7,  4,  9, 10,  7, 12,
         6, 10,  7,  4,  9, 12,  7, 12,   6,  6,  7,  4,  9,  7,  7, 12,
    ],
    load: 4, with_memory: 7, halt: 5, relative_jump: 0, jump: 3, call: 9, ret: 6,
};

/// In clock ticks, of which a machine cycle has four.
#[rustfmt::skip]
static GAME_BOY: TimingTable = TimingTable {
    first_quarter: [
         4, 12,  8,  8,  4,  4,  8,  4,  20,  8,  8,  8,  4,  4,  8,  4,
         4, 12,  8,  8,  4,  4,  8,  4,  12,  8,  8,  8,  4,  4,  8,  4,
         8, 12,  8,  8,  4,  4,  8,  4,   8,  8,  8,  8,  4,  4,  8,  4,
         8, 12,  8,  8, 12, 12, 12,  4,   8,  8,  8,  8,  4,  4,  8,  4,
    ],
    last_quarter: [
         8, 12, 12, 16, 12, 16,  8, 16,   8, 16, 12,  4, 12, 24,  8, 16,
         8, 12, 12,  0, 12, 16,  8, 16,   8, 16, 12,  0, 12,  0,  8, 16,
        12, 12,  8,  0,  0, 16,  8, 16,  16,  4, 16,  0,  0,  0,  8, 16,
        12, 12,  8,  4,  0, 16,  8, 16,  12,  8, 16,  4,  0,  0,  8, 16,
    ],
    load: 4, with_memory: 8, halt: 4, relative_jump: 4, jump: 4, call: 12, ret: 12,
};

impl Cpu {
    /// Nothing if we have no table that can be trusted.
    #[inline]
    fn timing_table(self) -> Option<&'static TimingTable> {
        match self.model {
            Model::Z80 => Some(&Z80),
            Model::I8080 => Some(&I8080),
            Model::I8085 => Some(&I8085),
            Model::Gbz80 => Some(&GAME_BOY),
            _ => None,
        }
    }

    #[inline]
    pub fn has_timing(self) -> bool {
        self.timing_table().is_some()
    }

    /// Of the instruction that `bytes` start with. Of a prefix alone, the time to fetch it.
    pub fn timing_of(self, bytes: &[u8]) -> Timing {
        let Some(table) = self.timing_table() else { return Timing::Unknown };
        let (opcode, not_taken) = match *bytes {
            [] => return Timing::Unknown,
            [0xcb, second, ..] if self.model == Model::Gbz80 => return Timing::Fixed(game_boy_bit_cycles(second)),
            [opcode, ..] => (opcode, table.cycles(opcode)),
        };
        let more = match (self.model, opcode) {
            (Model::Z80, 0x10) | (Model::Z80 | Model::Gbz80, 0x20 | 0x28 | 0x30 | 0x38) => table.relative_jump,
            (Model::I8085, 0xcb) => table.ret,
            (Model::I8085, 0xdd | 0xfd) => table.jump,
            (Model::Gbz80, 0xe0..) => return Timing::Fixed(not_taken),
            _ if opcode & 0xc7 == 0xc0 => table.ret,
            _ if opcode & 0xc7 == 0xc2 => table.jump,
            _ if opcode & 0xc7 == 0xc4 => table.call,
            _ => return Timing::Fixed(not_taken),
        };
        Timing::Branches { taken: not_taken + more, not_taken }
    }
}

impl TimingTable {
    fn cycles(&self, opcode: u8) -> u8 {
        match opcode {
            0x00..=0x3f => self.first_quarter[usize::from(opcode)],
            0xc0..=0xff => self.last_quarter[usize::from(opcode - 0xc0)],
            0x76 => self.halt,
            0x70..=0x77 => self.with_memory,
            _ if opcode & 7 == 6 => self.with_memory,
            0x40..=0x7f => self.load,
            0x80..=0xbf => ARITHMETIC,
        }
    }
}

/// Of the instruction `CB opcode`, with its prefix.
pub fn game_boy_bit_cycles(opcode: u8) -> u8 {
    match (opcode & 7 == 6, opcode) {
        (false, _) => 8,
        (true, 0x40..=0x7f) => 12,
        (true, _) => 16,
    }
}
