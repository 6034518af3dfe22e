//! The Z80 family's support routines, on an emulator that we did not write: their results, their flags, and that they
//! change nothing else, write to no code, and survive an interrupt after any instruction.

use ez80::{Cpu, CpuMode, Machine, Reg8, Reg16};
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::Sandbox;

const SIGN: u8 = 0x80;
const ZERO: u8 = 0x40;
const HALF_CARRY: u8 = 0x10;
const PARITY: u8 = 0x04;
const SUBTRACT: u8 = 0x02;
const CARRY: u8 = 0x01;

const PAIRS: [(&str, Reg16); 6] =
    [("bc", Reg16::BC), ("de", Reg16::DE), ("hl", Reg16::HL), ("sp", Reg16::SP), ("ix", Reg16::IX), ("iy", Reg16::IY)];
const BC: usize = 0;
const DE: usize = 1;
const HL: usize = 2;
const SP: usize = 3;

/// Each statement starts at a multiple of this.
const SLOT: usize = 8;
const DATA: usize = 0x4000;
const DATA_SIZE: usize = 0x80;

#[derive(Clone, Debug, PartialEq)]
struct State {
    a: u8,
    /// In the Z80's order, also for the Game Boy.
    flags: u8,
    pairs: [u32; 6],
    pc: u32,
    data: Vec<u8>,
    /// The word at SP.
    top: u16,
}

impl State {
    fn word(&self, pair: usize) -> i32 {
        (self.pairs[pair] & 0xffff) as i32
    }

    fn set_word(&mut self, pair: usize, value: i32) {
        self.pairs[pair] = self.pairs[pair] & !0xffff | value as u32 & 0xffff;
    }

    fn at(&mut self, pair: usize) -> &mut u8 {
        &mut self.data[self.pairs[pair] as usize - DATA]
    }

    fn set_flag(&mut self, flag: u8, is_set: bool) {
        self.flags = self.flags & !flag | if is_set { flag } else { 0 };
    }

    /// Does what `statement` should, and returns the flags that are then defined.
    fn model(&mut self, statement: &str) -> u8 {
        let pair = |name| PAIRS.iter().position(|pair| pair.0 == name).unwrap();
        let carry = i32::from(self.flags & CARRY);
        match statement.split([' ', ',']).collect::<Vec<_>>()[..] {
            ["adc", _, other] => self.sum(self.word(HL) + self.word(pair(other)) + carry),
            ["sbc", _, other] => self.sum(self.word(HL) - self.word(pair(other)) - carry),
            ["sub", _, other] => self.sum(self.word(HL) - self.word(pair(other))),
            ["add", "sp", distance] => {
                self.pairs[SP] = self.pairs[SP].wrapping_add_signed(distance.parse().unwrap());
                0
            }
            ["add", name, _] => {
                self.set_word(pair(name), self.word(pair(name)) + i32::from(self.a));
                0xff
            }
            ["ex", ..] => {
                let top = std::mem::replace(&mut self.top, self.pairs[HL] as u16);
                self.pairs[HL] = top.into();
                0xff
            }
            [shift, name] => {
                let word = self.word(pair(name));
                let incoming = if shift == "sra" { word >> 15 } else { carry };
                let (result, out) =
                    if shift == "rl" { (word << 1 | carry, word >> 15) } else { (incoming << 15 | word >> 1, word) };
                self.set_word(pair(name), result);
                self.set_flag(CARRY, out & 1 == 1);
                CARRY
            }
            ["rld" | "rrd" | "daa"] => self.digits(statement),
            _ => self.block(statement),
        }
    }

    fn sum(&mut self, result: i32) -> u8 {
        self.set_word(HL, result);
        self.set_flag(CARRY, result >> 16 != 0);
        self.set_flag(ZERO, result as u16 == 0);
        self.set_flag(SIGN, (result as i16) < 0);
        CARRY | ZERO | SIGN
    }

    fn digits(&mut self, mnemonic: &str) -> u8 {
        let a = self.a;
        let byte = *self.at(HL);
        let flags = self.flags;
        match mnemonic {
            "rld" => {
                self.a = a & 0xf0 | byte >> 4;
                *self.at(HL) = byte << 4 | a & 0x0f;
            }
            "rrd" => {
                self.a = a & 0xf0 | byte & 0x0f;
                *self.at(HL) = a << 4 | byte >> 4;
            }
            _ => {
                let low = flags & HALF_CARRY != 0 || a & 0x0f > 9;
                let high = flags & CARRY != 0 || a > 0x99;
                let correction = 0x06 * u8::from(low) + 0x60 * u8::from(high);
                self.a = if flags & SUBTRACT == 0 { a.wrapping_add(correction) } else { a.wrapping_sub(correction) };
                self.set_flag(CARRY, high);
            }
        }
        self.set_flag(SIGN, self.a >= 0x80);
        self.set_flag(ZERO, self.a == 0);
        self.set_flag(PARITY, self.a.count_ones().is_multiple_of(2));
        SIGN | ZERO | PARITY | CARRY
    }

    fn block(&mut self, mnemonic: &str) -> u8 {
        let is_copy = mnemonic.starts_with("ld");
        let repeats = mnemonic.ends_with('r');
        let step = if mnemonic.contains('i') { 1 } else { -1 };
        loop {
            let byte = *self.at(HL);
            if is_copy {
                *self.at(DE) = byte;
                self.set_word(DE, self.word(DE) + step);
            } else {
                self.set_flag(ZERO, self.a == byte);
                self.set_flag(SIGN, self.a.wrapping_sub(byte) >= 0x80);
            }
            self.set_word(HL, self.word(HL) + step);
            self.set_word(BC, self.word(BC) - 1);
            self.set_flag(PARITY, self.word(BC) != 0);
            if !repeats || self.word(BC) == 0 || (!is_copy && self.a == byte) {
                return SIGN | ZERO | CARRY | if is_copy && repeats { 0 } else { PARITY };
            }
        }
    }
}

struct Memory(Vec<u8>);

impl Machine for Memory {
    fn peek(&self, address: u32) -> u8 {
        self.0[address as usize]
    }

    fn poke(&mut self, address: u32, value: u8) {
        assert!(address as usize >= DATA, "a write to the code at {address:#x}");
        self.0[address as usize] = value;
    }

    fn use_cycles(&self, _: i32) {}

    fn port_in(&mut self, _: u16) -> u8 {
        unreachable!("no routine uses a port")
    }

    fn port_out(&mut self, _: u16, _: u8) {
        unreachable!("no routine uses a port")
    }
}

/// Statements that are assembled for one CPU, and the emulator to run them on.
struct Bench {
    cpu: Cpu,
    memory: Memory,
    is_adl: bool,
    random: TestRng,
}

impl Bench {
    fn new(flags: &str, mode: CpuMode, statements: &[String]) -> Self {
        let sandbox = Sandbox::new();
        let source: String = statements.iter().map(|statement| format!(" {statement}\n align {SLOT}\n")).collect();
        sandbox.write("a.asm", source).succeed(&format!("POLYASM_ALLOW=narrow-synthetic z80asm {flags} -b a.asm"));
        let mut memory = sandbox.read("a.bin");
        let is_adl = flags == "-mez80";
        memory.resize(0x20000, 0);
        let mut cpu = Cpu::new_for_mode(mode);
        cpu.set_adl(is_adl);
        Self { cpu, memory: Memory(memory), is_adl, random: TestRng::deterministic_rng(RngAlgorithm::XorShift) }
    }

    fn is_game_boy(&self) -> bool {
        self.cpu.mode() == CpuMode::GameBoy
    }

    /// Half of the bytes are at the edges, where carries and signs change.
    fn byte(&mut self) -> u8 {
        let any = self.random.random();
        [0, 0, 1, 0x7f, 0x80, 0xff, 0xff].get(self.random.random_range(0..14)).copied().unwrap_or(any)
    }

    fn random_state(&mut self, slot: usize, statement: &str) -> State {
        let mut pairs =
            [(); 6].map(|()| u32::from_le_bytes([self.byte(), self.byte(), self.byte() * u8::from(self.is_adl), 0]));
        pairs[SP] = if self.is_adl { 0xff80 } else { 0x7f80 } + u32::from(self.byte());
        if !statement.contains(' ') {
            let [count, to, from] = [(); 3].map(|()| self.random.random_range(1..32));
            pairs[..SP].copy_from_slice(&[count, DATA as u32 + 0x30 + to, DATA as u32 + 0x30 + from]);
        }
        let data = (0..DATA_SIZE).map(|_| self.byte()).collect();
        State {
            a: self.byte(),
            flags: self.random.random(),
            pairs,
            pc: (slot * SLOT) as u32,
            data,
            top: self.random.random(),
        }
    }

    /// Runs from `start` until the program counter is `end`.
    fn run(&mut self, start: &State, end: u32) -> State {
        let flags =
            if self.is_game_boy() { (start.flags & ZERO) << 1 | (start.flags & CARRY) << 4 } else { start.flags };
        let registers = self.cpu.registers();
        PAIRS.iter().zip(start.pairs).for_each(|(pair, value)| registers.set24(pair.1, value));
        registers.set16(Reg16::SP, start.pairs[SP] as u16);
        registers.set16(Reg16::AF, u16::from_be_bytes([start.a, flags]));
        if self.is_adl {
            registers.set24(Reg16::SP, start.pairs[SP]);
        }
        self.cpu.state.set_pc(start.pc);
        self.memory.0[DATA..][..DATA_SIZE].copy_from_slice(&start.data);
        self.memory._poke16(start.pairs[SP], start.top);
        let has_ended = (0..5000).any(|_| {
            self.cpu.execute_instruction(&mut self.memory);
            // What an interrupt would do to the stack.
            self.memory.0[self.cpu.state.sp() as usize - 16..][..16].fill(0xaa);
            self.cpu.state.pc() == end
        });
        assert!(has_ended, "it never returns");
        let mut pairs = PAIRS.map(|pair| self.cpu.registers().get24(pair.1));
        pairs[SP] = self.cpu.state.sp();
        let flags = self.cpu.registers().get8(Reg8::F);
        State {
            a: self.cpu.registers().a(),
            flags: if self.is_game_boy() { flags >> 1 & ZERO | flags >> 4 & CARRY } else { flags },
            pairs,
            pc: end,
            data: self.memory.0[DATA..][..DATA_SIZE].to_vec(),
            top: self.memory._peek16(start.pairs[SP]),
        }
    }

    fn check(&mut self, slot: usize, statement: &str) {
        let start = self.random_state(slot, statement);
        let word_size = 2 + u32::from(self.is_adl);
        let mut wanted =
            State { pc: start.pc + 1 + word_size + u32::from(statement.starts_with("add sp")), ..start.clone() };
        assert_eq!(self.memory.peek(start.pc), 0xcd, "`{statement}` is a call");
        let mut defined = if let Some(pair) = PAIRS.iter().position(|pair| statement == format!("call ({})", pair.0)) {
            // The target is reached with the return address on the stack.
            wanted.pc = start.pairs[pair];
            wanted.pairs[SP] -= word_size;
            if (wanted.pc as usize) < DATA {
                return;
            }
            0xff
        } else {
            wanted.model(statement)
        };
        defined &= if self.is_game_boy() { ZERO | CARRY } else { SIGN | ZERO | HALF_CARRY | PARITY | CARRY };
        let mut got = self.run(&start, wanted.pc);
        if wanted.pairs[SP] > start.pairs[SP] {
            got.top = wanted.top;
        }
        got.flags &= defined;
        wanted.flags &= defined;
        assert!(got == wanted, "`{statement}`\nfrom {start:x?}\ngave {got:x?}\nnot {wanted:x?}");
    }
}

/// Forms are separated by `; `, and each choice between `|` makes a statement of its own.
fn check(flags: &str, mode: CpuMode, forms: &[&str]) {
    let expand = |form: &str| -> Vec<String> {
        let (start, choices) = form.split_once('{').unwrap_or(("", form));
        choices.trim_end_matches('}').split('|').map(|choice| format!("{start}{choice}")).collect()
    };
    let statements: Vec<_> = forms.iter().flat_map(|forms| forms.split("; ")).flat_map(expand).collect();
    let mut bench = Bench::new(flags, mode, &statements);
    for (slot, statement) in statements.iter().enumerate() {
        (0..60).for_each(|_| bench.check(slot, statement));
    }
}

const ADD_A: &str = "add {bc,a|de,a|hl,a}";
const ADD_SP: &str = "add sp,{-128|-15|-10|-3|-1|0|1|2|9|10|16|127}";
const SUB: &str = "sub hl,{bc|de|hl|sp}";
const CALLS: &str = "call {(hl)|(ix)|(iy)}";
const WITH_CARRY: &str = "adc hl,{bc|de|hl|sp}; sbc hl,{bc|de|hl|sp}";
const COPIES: &str = "ldi|ldd|ldir|lddr";
const SEARCHES_AND_DIGITS: &str = "cpi|cpd|cpir|cpdr|rld|rrd";

#[test]
fn on_the_z80_and_its_successors() {
    for (flags, mode) in [
        ("-mz80", CpuMode::Z80),
        ("-mz180", CpuMode::Z180),
        ("-mr800", CpuMode::R800),
        ("-mez80_z80", CpuMode::EZ80),
        ("-mez80", CpuMode::EZ80),
    ] {
        check(flags, mode, &[ADD_A, ADD_SP, SUB, CALLS]);
    }
    check("-mz80n", CpuMode::Z80N, &[ADD_SP, SUB, CALLS]);
}

#[test]
fn on_the_8080_and_the_8085() {
    let both = [ADD_A, ADD_SP, WITH_CARRY, COPIES, SEARCHES_AND_DIGITS, "call (hl); rr {bc|de|hl}"].join("; ");
    check("-m8080", CpuMode::I8080, &[&both, SUB, "rl {bc|de|hl}; sra {bc|de|hl}"]);
    check("-m8085", CpuMode::I8085, &[&both, "sub hl,{de|hl|sp}; rl {bc|hl}; sra {bc|de}"]);
}

#[test]
fn on_the_game_boy() {
    check("-mgbz80", CpuMode::GameBoy, &[ADD_A, SUB, WITH_CARRY, COPIES, SEARCHES_AND_DIGITS, "call (hl); ex (sp),hl"]);
}

/// These have no emulator, but their routines use only opcodes that they share with a CPU that has one.
#[test]
fn for_other_cpus_on_their_ancestors() {
    check("-mr2ka", CpuMode::Z80, &[ADD_A, SUB, CALLS, SEARCHES_AND_DIGITS, "daa"]);
    check("-mkc160", CpuMode::Z80, &[ADD_A, ADD_SP, SUB, CALLS]);
    check("-mvm1", CpuMode::I8080, &[ADD_A, ADD_SP, COPIES, SEARCHES_AND_DIGITS, "sub hl,{hl|sp}; sbc hl,{hl|sp}"]);
}
