//! The Uxn CPU.
//!
//! An instruction does so little that what surrounds it decides the speed. So the loop calls nothing: it leaves for
//! each `DEI` and `DEO`, and the system sees to the device. That lets the program counter and both stack pointers stay
//! in the host's registers. And each of the 256 opcodes is compiled apart from one generic body, so no mode is tested
//! while a program runs.

mod access;
mod execute;
mod tracking;

use super::memory::Page;
use crate::machines::uxn::isa::effect::RETURN_STACK;
use crate::target::system::{Arrival, Tracker};

#[derive(Clone, Copy)]
pub struct Cpu {
    pub pc: u16,
    /// The working stack, and then the return stack. Each is a ring.
    pub stacks: [[u8; 256]; 2],
    /// How many bytes each holds.
    pub depths: [u8; 2],
    /// The first vector still runs, so that a return with nowhere to go is its end.
    pub is_in_entry: bool,
}

/// Why the CPU has stopped.
#[derive(Clone, Copy)]
pub enum Exit {
    /// The cycles are used up.
    Paused,
    /// The vector is over.
    Break,
    /// The last instruction has jumped to itself.
    Stuck,
    /// The next instruction is marked as a stop.
    Reached,
    /// The next instruction is marked as a stub.
    Stub,
    /// A `DEI` has run, but for pushing what it reads on this stack.
    Input { port: u8, is_short: bool, stack: u8 },
    /// A `DEO` has run, and the device has yet to hear of it.
    Output { port: u8, is_short: bool, value: u16 },
}

/// The CPU while it runs. It never leaves [`Cpu::run`], and so its fields are local variables.
struct Core<'a, const WATCHED: bool> {
    pc: u16,
    depths: [u8; 2],
    stacks: &'a mut [[u8; 256]; 2],
    is_in_entry: &'a bool,
    ram: &'a mut Page,
    tracker: &'a mut Tracker,
}

/// A `match` that has `execute` compiled for each opcode.
macro_rules! dispatch {
    ($core:ident, $opcode:expr) => {
        dispatch!($core, $opcode,
              0   1   2   3   4   5   6   7   8   9  10  11  12  13  14  15
             16  17  18  19  20  21  22  23  24  25  26  27  28  29  30  31
             32  33  34  35  36  37  38  39  40  41  42  43  44  45  46  47
             48  49  50  51  52  53  54  55  56  57  58  59  60  61  62  63
             64  65  66  67  68  69  70  71  72  73  74  75  76  77  78  79
             80  81  82  83  84  85  86  87  88  89  90  91  92  93  94  95
             96  97  98  99 100 101 102 103 104 105 106 107 108 109 110 111
            112 113 114 115 116 117 118 119 120 121 122 123 124 125 126 127
            128 129 130 131 132 133 134 135 136 137 138 139 140 141 142 143
            144 145 146 147 148 149 150 151 152 153 154 155 156 157 158 159
            160 161 162 163 164 165 166 167 168 169 170 171 172 173 174 175
            176 177 178 179 180 181 182 183 184 185 186 187 188 189 190 191
            192 193 194 195 196 197 198 199 200 201 202 203 204 205 206 207
            208 209 210 211 212 213 214 215 216 217 218 219 220 221 222 223
            224 225 226 227 228 229 230 231 232 233 234 235 236 237 238 239
            240 241 242 243 244 245 246 247 248 249 250 251 252 253 254 255
        )
    };
    ($core:ident, $opcode:expr, $($each:literal)*) => {
        match $opcode {
            $($each => $core.execute::<$each>(),)*
        }
    };
}

impl Cpu {
    pub fn new(entry: u16) -> Self {
        Self { pc: entry, stacks: [[0; 256]; 2], depths: [0; 2], is_in_entry: true }
    }

    /// Runs for as long as the tracker's cycles are below `until`.
    #[inline(never)]
    pub fn run<const WATCHED: bool>(&mut self, ram: &mut Page, tracker: &mut Tracker, until: u64) -> Exit {
        let allowed = until.saturating_sub(tracker.cycles);
        let mut left = allowed;
        let Self { pc, stacks, depths, is_in_entry } = self;
        let mut core = Core::<WATCHED> { pc: *pc, depths: *depths, stacks, is_in_entry, ram, tracker };
        let exit = loop {
            if left == 0 {
                break Exit::Paused;
            }
            match core.tracker.arrive::<WATCHED>(core.pc.into()) {
                Arrival::Stop => break Exit::Reached,
                Arrival::Stub => break Exit::Stub,
                // All memory is set, and Varvara supplies no routine.
                Arrival::Run | Arrival::Trap | Arrival::Unset => left -= 1,
            }
            if let Some(exit) = dispatch!(core, core.fetch()) {
                break exit;
            }
        };
        *pc = core.pc;
        *depths = core.depths;
        if !WATCHED {
            tracker.finish_plain(allowed - left);
        }
        exit
    }

    pub fn push(&mut self, stack: usize, byte: u8) {
        self.stacks[stack][usize::from(self.depths[stack])] = byte;
        self.depths[stack] = self.depths[stack].wrapping_add(1);
    }

    /// Bottom first.
    pub fn stack(&self, stack: usize) -> &[u8] {
        &self.stacks[stack][..self.depths[stack].into()]
    }

    /// Returns as `JMP2r` does, if the return stack holds an address.
    pub fn try_return(&mut self) -> bool {
        let Some(&address) = self.stack(RETURN_STACK).last_chunk() else { return false };
        self.pc = u16::from_be_bytes(address);
        self.depths[RETURN_STACK] -= 2;
        true
    }
}
