//! The instruction set, as data. An instruction is an opcode, a mode byte, and its operands in source order.

use self::Class::{Immediate as I, Pointer as P, Register as R};
use crate::syntax::{Keyword, KeywordMap};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Register,
    Pointer,
    Immediate,
}

/// The operands of one mode.
pub type Form = &'static [Class];

const NONE: &[Form] = &[&[]];
const WRITES_ONE: &[Form] = &[&[R], &[P]];
const READS_ONE: &[Form] = &[&[R], &[P], &[I]];
const READS_TWO: &[Form] = &[&[R, R], &[R, P], &[R, I], &[P, R], &[P, P], &[P, I], &[I, R], &[I, P], &[I, I]];
const WRITES_FIRST: &[Form] = READS_TWO.split_at(6).0;

#[derive(Debug)]
pub struct Instruction {
    pub name: &'static str,
    pub opcode: u8,
    /// The mode of the first form. The others count on from it.
    pub first_mode: u8,
    pub forms: &'static [Form],
    /// The original VM takes the forms P,R and P,P for one another.
    pub confuses_vm: bool,
}

const fn row(name: &'static str, opcode: u8, first_mode: u8, forms: &'static [Form]) -> Instruction {
    Instruction { name, opcode, first_mode, forms, confuses_vm: false }
}

const fn confusing(name: &'static str, opcode: u8, first_mode: u8) -> Instruction {
    Instruction { confuses_vm: true, ..row(name, opcode, first_mode, WRITES_FIRST) }
}

pub static INSTRUCTIONS: &[Instruction] = &[
    row("nop", 0x00, 0, NONE),
    row("hlt", 0x01, 0, NONE),
    row("mov", 0x02, 0, WRITES_FIRST),
    row("int", 0x03, 0, READS_ONE),
    row("jmp", 0x04, 0, READS_ONE),
    row("jnz", 0x05, 0, READS_ONE),
    row("jne", 0x05, 0, READS_ONE),
    row("jz", 0x06, 0, READS_ONE),
    row("je", 0x06, 0, READS_ONE),
    row("call", 0x07, 0, &[&[I], &[P]]),
    row("ret", 0x08, 0, NONE),
    row("inx", 0x09, 0, READS_ONE),
    row("outx", 0x0a, 0, READS_TWO),
    row("pop", 0x0b, 0, WRITES_ONE),
    row("push", 0x0c, 0, READS_ONE),
    row("add", 0x0d, 0, WRITES_FIRST),
    confusing("sub", 0x0e, 0),
    confusing("div", 0x0f, 0),
    confusing("idiv", 0x0f, 6),
    confusing("mul", 0x11, 0),
    row("cmp", 0x12, 0, READS_TWO),
    confusing("and", 0x13, 0),
    confusing("test", 0x13, 6),
    confusing("shl", 0x14, 0),
    confusing("shr", 0x15, 0),
    confusing("xor", 0x16, 0),
    confusing("or", 0x17, 0),
    row("not", 0x18, 0, WRITES_ONE),
    row("neg", 0x18, 2, WRITES_ONE),
    row("jl", 0x19, 0, READS_ONE),
    row("jle", 0x1a, 0, READS_ONE),
    row("jg", 0x1b, 0, READS_ONE),
    row("jge", 0x1c, 0, READS_ONE),
    row("seteq", 0x1d, 0, WRITES_ONE),
    row("setne", 0x1d, 2, WRITES_ONE),
    row("setlt", 0x1d, 4, WRITES_ONE),
    row("setgt", 0x1d, 6, WRITES_ONE),
    row("setle", 0x1d, 8, WRITES_ONE),
    row("setge", 0x1d, 10, WRITES_ONE),
    row("lea", 0x1e, 0, &[&[R, P], &[P, P]]),
    row("syscall", 0x1f, 0, NONE),
];

/// By their numbers.
#[rustfmt::skip]
pub const REGISTERS: [&str; 25] = [
    "ax", "bx", "cx", "dx", "si", "di", "sp", "bp", "ip",
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
];

/// The bits that a pointer reads or writes. A pointer's first byte counts through these, from one of the next two.
pub const POINTER_SIZES: [i64; 3] = [8, 16, 32];
pub const FIRST_KIND_WITH_ADDRESS: u8 = 1;
pub const FIRST_KIND_WITH_REGISTER: u8 = 4;

impl Instruction {
    #[inline]
    pub fn named(word: Keyword) -> Option<&'static Self> {
        static INDEX: KeywordMap<&Instruction, 128> = {
            let (mut map, mut rest) = (KeywordMap::new(&[]), INSTRUCTIONS);
            while let [instruction, others @ ..] = rest {
                map.insert(Keyword::of(instruction.name.as_bytes()), instruction);
                rest = others;
            }
            map
        };
        INDEX.get(word)
    }

    #[inline]
    pub fn mode(&self, operands: &[Class]) -> Option<u8> {
        self.forms.iter().position(|&form| form == operands).map(|index| self.first_mode + index as u8)
    }
}

#[inline]
pub fn register_named(word: Keyword) -> Option<u8> {
    static INDEX: KeywordMap<u8, 128> = {
        let (mut map, mut number) = (KeywordMap::new(&[]), 0);
        while number < REGISTERS.len() {
            map.insert(Keyword::of(REGISTERS[number].as_bytes()), number as u8);
            number += 1;
        }
        map
    };
    INDEX.get(word)
}
