//! What an instruction does to control and to the stack, by its mnemonic and its operands.

use super::cpu::Cpu;
use super::form::Form;
use super::search::Instruction;
use crate::analysis::{Flow, Habit, StackUse};
use crate::syntax::{Keyword, KeywordMap};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// It has a condition if it has more than so many operands.
    Control(Flow, usize),
    /// It has a condition that is no operand.
    Branch(Flow),
    Push,
    Pop,
    /// Intel's words for `ex (sp),hl` and `ld sp,hl`.
    Stack(StackUse),
}

const JUMP: Kind = Kind::Control(Flow::Jump, 1);
const FAR_JUMP: Kind = Kind::Control(Flow::Jump, 2);
const CALL: Kind = Kind::Control(Flow::Call, 1);
const FAR_CALL: Kind = Kind::Control(Flow::Call, 2);
const RETURN: Kind = Kind::Control(Flow::Return, 0);
const WAIT: Kind = Kind::Control(Flow::Wait, 0);
const BRANCH: Kind = Kind::Branch(Flow::Jump);
const CALL_IF: Kind = Kind::Branch(Flow::Call);
const RETURN_IF: Kind = Kind::Branch(Flow::Return);

#[rustfmt::skip]
static KINDS: KeywordMap<Kind, 256> = KeywordMap::new(&[
    ("jp", JUMP), ("jr", JUMP), ("jre", JUMP), ("jmp", JUMP), ("jp3", JUMP), ("pchl", JUMP),
    ("ljp", FAR_JUMP), ("lljp", FAR_JUMP),
    ("call", CALL), ("call3", CALL), ("rst", CALL), ("lcall", FAR_CALL), ("llcall", FAR_CALL),
    ("ret", RETURN), ("reti", RETURN), ("retn", RETURN), ("ret3", RETURN), ("retn3", RETURN),
    ("lret", RETURN), ("llret", RETURN), ("sret", RETURN), ("sysret", RETURN),
    ("halt", WAIT), ("hlt", WAIT), ("slp", WAIT), ("stop", WAIT),
    ("djnz", BRANCH), ("dwjnz", BRANCH),
    ("jz", BRANCH), ("jnz", BRANCH), ("jc", BRANCH), ("jnc", BRANCH), ("jpe", BRANCH), ("jpo", BRANCH), ("jm", BRANCH),
    ("jk", BRANCH), ("jnk", BRANCH), ("jx5", BRANCH), ("jnx5", BRANCH),
    ("cz", CALL_IF), ("cnz", CALL_IF), ("cc", CALL_IF), ("cnc", CALL_IF), ("cpe", CALL_IF), ("cpo", CALL_IF),
    ("cm", CALL_IF), ("rstv", CALL_IF),
    ("rz", RETURN_IF), ("rnz", RETURN_IF), ("rc", RETURN_IF), ("rnc", RETURN_IF), ("rpe", RETURN_IF),
    ("rpo", RETURN_IF), ("rp", RETURN_IF), ("rm", RETURN_IF),
    ("push", Kind::Push), ("pea", Kind::Push), ("pop", Kind::Pop),
    ("xthl", Kind::Stack(StackUse::Exchanges)), ("sphl", Kind::Stack(StackUse::Unknown)),
]);

/// The Rabbit's registers that are not a word wide.
const OTHER_WIDTHS: [&str; 8] = ["ip", "su", "bcde", "jkhl", "pw", "px", "py", "pz"];

impl Instruction {
    /// Where control goes, and whether that has a condition. `opcode` is its first byte.
    pub fn flow(&self, opcode: u8, has_target: bool, cpu: Cpu) -> (Flow, bool) {
        // To Intel these are `jp` and `cp`, which to Zilog are other things.
        const JUMP_IF_POSITIVE: u8 = 0xf2;
        const CALL_IF_POSITIVE: u8 = 0xf4;
        match KINDS.get(self.mnemonic) {
            _ if cpu.is_intel() && opcode == JUMP_IF_POSITIVE => (Flow::Jump, true),
            _ if cpu.is_intel() && opcode == CALL_IF_POSITIVE => (Flow::Call, true),
            Some(Kind::Control(flow, most)) => (flow, self.operands().count() > most),
            Some(Kind::Branch(flow)) => (flow, true),
            _ if has_target => (Flow::Jump, true),
            _ => (Flow::Next, false),
        }
    }

    /// `value` is that of its last operand.
    pub fn stack_use(&self, value: i64, cpu: Cpu) -> StackUse {
        let word = if cpu.is_adl() { 3 } else { 2 };
        let is_plain = || self.prefixes.suffix.is_none() && !OTHER_WIDTHS.iter().any(|name| self.starts_with(name));
        match KINDS.get(self.mnemonic) {
            Some(Kind::Push) if is_plain() => StackUse::Grows(word),
            Some(Kind::Pop) if is_plain() => StackUse::Grows(-word),
            Some(Kind::Push | Kind::Pop) => StackUse::Unknown,
            Some(Kind::Stack(stack_use)) => stack_use,
            _ if self.starts_with("(sp)") => StackUse::Exchanges,
            _ if !self.starts_with("sp") || self.is("dad") => StackUse::NONE,
            _ if self.is("inc") || self.is("inx") => StackUse::Grows(-1),
            _ if self.is("dec") || self.is("dcx") => StackUse::Grows(1),
            _ if self.is("add") && self.forms[1] == Form::VALUE => StackUse::Grows(-value as i16),
            _ => StackUse::Unknown,
        }
    }

    /// The address that a `rst` calls.
    pub fn restart(&self, opcode: u8, cpu: Cpu) -> Option<i64> {
        (self.is("rst") && opcode & 0xc7 == 0xc7 && !cpu.is_rabbit()).then_some((opcode & 0x38).into())
    }

    /// By its first byte, which means much the same throughout the family.
    pub fn habit(&self, opcode: u8) -> Habit {
        match opcode {
            // Padding
            0x00 | 0xff => Habit::Odd,
            _ if self.is_idle() => Habit::Odd,
            // Loads of a constant, and of a word of memory
            0x01 | 0x11 | 0x21 | 0x06 | 0x0e | 0x16 | 0x1e | 0x26 | 0x36 | 0x3e | 0x22 | 0x2a | 0x32 | 0x3a => {
                Habit::Common
            }
            // Loads to and from A, and of BC and DE from memory
            0x77..=0x7e | 0x47 | 0x4f | 0x57 | 0x5f | 0x67 | 0x6f | 0x12 | 0x1a | 0x46 | 0x4e | 0x56 | 0x5e => {
                Habit::Common
            }
            // Steps, sums of addresses and tests
            0x13 | 0x23 | 0x2b | 0x3c | 0x3d | 0x09 | 0x19 | 0x29 | 0xa7 | 0xaf | 0xb7 | 0xc6 | 0xd6 | 0xe6 | 0xfe => {
                Habit::Common
            }
            // Jumps, calls and returns, always or on zero or carry
            0x10 | 0x18 | 0x20 | 0x28 | 0x30 | 0x38 | 0xc2 | 0xc3 | 0xca | 0xd2 | 0xda | 0xcd | 0xc8 | 0xc9 => {
                Habit::Common
            }
            // The stack, exchanges, ports and prefixes
            0xc1 | 0xd1 | 0xe1 | 0xf1 | 0xc5 | 0xd5 | 0xe5 | 0xf5 | 0xeb | 0xd3 | 0xdb | 0xcb | 0xdd | 0xed | 0xfd => {
                Habit::Common
            }
            _ => Habit::Rare,
        }
    }

    /// A load of a register from itself, whose opcode a later CPU may have put to use, as the Rabbit's `idet` does.
    pub fn is_idle(&self) -> bool {
        let [to, from, ..] = self.forms;
        to == from && to != Form::ABSENT && (self.is("ld") || self.is("mov"))
    }

    fn operands(&self) -> impl Iterator<Item = Form> {
        self.forms.into_iter().filter(|&form| form != Form::ABSENT)
    }

    fn is(&self, mnemonic: &str) -> bool {
        self.mnemonic == Keyword::of(mnemonic.as_bytes())
    }

    fn starts_with(&self, operand: &str) -> bool {
        self.operands().next().is_some_and(|form| form.spelling() == Keyword::of(operand.as_bytes()))
    }
}
