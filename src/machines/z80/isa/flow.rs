//! What an instruction does to control and to the stack, by its mnemonic and its operands.

use super::cpu::Cpu;
use super::form::Form;
use super::search::Instruction;
use crate::analysis::{Flow, StackUse};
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
