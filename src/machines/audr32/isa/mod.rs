//! The instruction set, as data. An instruction is an opcode, a mode byte, and its operands in source order.

pub mod decoder;

use self::Class::{Immediate as I, Pointer as P, Register as R};
use self::Role::{Arithmetic, Call, Comparison, ConditionalJump, Other};
use crate::object::{ByteOrder, Field};
use crate::syntax::{Keyword, KeywordMap};

pub const MEMORY_BYTES: u64 = 1 << 32;
/// Where a program is loaded, unless the user gives another address.
pub const BOOT_ROM: u32 = 0x4033_0000;

/// The three widths of a value in memory. Each takes signed and unsigned numbers.
pub const BYTE: Field = Field { range: -0x80..=0xff, ..Field::plain(1, ByteOrder::HighFirst) };
pub const WORD: Field = Field { range: -0x8000..=0xffff, ..Field::plain(2, ByteOrder::HighFirst) };
pub const DWORD: Field = Field::plain(4, ByteOrder::HighFirst);

/// The kind of an operand: `ax`, `[bx:4]` or `5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Register,
    Pointer,
    Immediate,
}

/// The operands that one value of the mode byte stands for.
pub type Form = &'static [Class];

const NONE: &[Form] = &[&[]];
const WRITES_ONE: &[Form] = &[&[R], &[P]];
const READS_ONE: &[Form] = &[&[R], &[P], &[I]];
const READS_TWO: &[Form] = &[&[R, R], &[R, P], &[R, I], &[P, R], &[P, P], &[P, I], &[I, R], &[I, P], &[I, I]];
pub const WRITES_FIRST: &[Form] = READS_TWO.split_at(6).0;
/// The forms of [`WRITES_FIRST`] in another order: in most of its arithmetic, the VM has `P, P` before `P, R`.
pub const POINTERS_FIRST: &[Form] = &[&[R, R], &[R, P], &[R, I], &[P, P], &[P, R], &[P, I]];

/// What an instruction has to do with the flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It sets the flags.
    Comparison,
    /// It leaves the flags alone, though it would set them on most CPUs.
    Arithmetic,
    ConditionalJump,
    Call,
    Other,
}

#[derive(Debug)]
pub struct Instruction {
    pub name: &'static str,
    pub opcode: u8,
    /// The mode of the first form. The others count on from it.
    pub first_mode: u8,
    pub forms: &'static [Form],
    pub role: Role,
    /// The mode of each form, by its [`form_index`].
    modes: [Option<u8>; 16],
}

const fn row(name: &'static str, opcode: u8, first_mode: u8, forms: &'static [Form], role: Role) -> Instruction {
    let mut modes = [None; 16];
    let mut index = 0;
    while index < forms.len() {
        modes[form_index(forms[index])] = Some(first_mode + index as u8);
        index += 1;
    }
    Instruction { name, opcode, first_mode, forms, role, modes }
}

/// Tells apart the forms that have the same number of operands.
#[inline]
const fn form_index(form: &[Class]) -> usize {
    match *form {
        [first, second] => 4 * first as usize + second as usize,
        [only] => only as usize,
        _ => 0,
    }
}

pub const MOVE: u8 = 0x02;
const DIVIDE: u8 = 0x0f;

pub static INSTRUCTIONS: &[Instruction] = &[
    row("nop", 0x00, 0, NONE, Other),
    row("hlt", 0x01, 0, NONE, Other),
    row("mov", MOVE, 0, WRITES_FIRST, Other),
    row("int", 0x03, 0, READS_ONE, Call),
    row("jmp", 0x04, 0, READS_ONE, Other),
    row("jnz", 0x05, 0, READS_ONE, ConditionalJump),
    row("jne", 0x05, 0, READS_ONE, ConditionalJump),
    row("jz", 0x06, 0, READS_ONE, ConditionalJump),
    row("je", 0x06, 0, READS_ONE, ConditionalJump),
    row("call", 0x07, 0, &[&[I], &[P]], Call),
    row("ret", 0x08, 0, NONE, Other),
    row("inx", 0x09, 0, READS_ONE, Other),
    row("outx", 0x0a, 0, READS_TWO, Other),
    row("pop", 0x0b, 0, WRITES_ONE, Other),
    row("push", 0x0c, 0, READS_ONE, Other),
    row("add", 0x0d, 0, WRITES_FIRST, Arithmetic),
    row("sub", 0x0e, 0, POINTERS_FIRST, Arithmetic),
    row("div", DIVIDE, 0, POINTERS_FIRST, Arithmetic),
    row("idiv", DIVIDE, 6, POINTERS_FIRST, Arithmetic),
    row("mul", 0x11, 0, POINTERS_FIRST, Arithmetic),
    row("cmp", 0x12, 0, READS_TWO, Comparison),
    row("and", 0x13, 0, POINTERS_FIRST, Arithmetic),
    row("test", 0x13, 6, POINTERS_FIRST, Comparison),
    row("shl", 0x14, 0, POINTERS_FIRST, Arithmetic),
    row("shr", 0x15, 0, POINTERS_FIRST, Arithmetic),
    row("xor", 0x16, 0, POINTERS_FIRST, Arithmetic),
    row("or", 0x17, 0, POINTERS_FIRST, Arithmetic),
    row("not", 0x18, 0, WRITES_ONE, Arithmetic),
    row("neg", 0x18, 2, WRITES_ONE, Arithmetic),
    row("jl", 0x19, 0, READS_ONE, ConditionalJump),
    row("jle", 0x1a, 0, READS_ONE, ConditionalJump),
    row("jg", 0x1b, 0, READS_ONE, ConditionalJump),
    row("jge", 0x1c, 0, READS_ONE, ConditionalJump),
    row("seteq", 0x1d, 0, WRITES_ONE, Other),
    row("setne", 0x1d, 2, WRITES_ONE, Other),
    row("setlt", 0x1d, 4, WRITES_ONE, Other),
    row("setgt", 0x1d, 6, WRITES_ONE, Other),
    row("setle", 0x1d, 8, WRITES_ONE, Other),
    row("setge", 0x1d, 10, WRITES_ONE, Other),
    row("lea", 0x1e, 0, &[&[R, P], &[P, P]], Other),
    row("syscall", 0x1f, 0, NONE, Other),
];

pub const AX: u8 = 0;
pub const SP: u8 = 6;
pub const IP: u8 = 8;

/// The names of the registers, in the order of their numbers.
#[rustfmt::skip]
pub const REGISTERS: [&str; 25] = [
    "ax", "bx", "cx", "dx", "si", "di", "sp", "bp", "ip",
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
];

/// How many bits a pointer can read or write.
pub const POINTER_SIZES: [i64; 3] = [8, 16, 32];
/// A pointer's first byte is its kind: one of these two, plus the index of its size in [`POINTER_SIZES`].
pub const FIRST_KIND_WITH_ADDRESS: u8 = 1;
pub const FIRST_KIND_WITH_REGISTER: u8 = 4;

/// What a pointer's first byte says.
pub struct PointerKind {
    pub bits: i64,
    /// Otherwise its base is an address.
    pub has_register: bool,
}

impl PointerKind {
    #[inline]
    pub fn of(byte: u8) -> Option<Self> {
        let has_register = byte >= FIRST_KIND_WITH_REGISTER;
        let first_kind = if has_register { FIRST_KIND_WITH_REGISTER } else { FIRST_KIND_WITH_ADDRESS };
        let bits = *POINTER_SIZES.get(usize::from(byte.checked_sub(first_kind)?))?;
        Some(Self { bits, has_register })
    }
}

/// Whether a `mov` through a pointer of so many bits keeps all of `value`.
#[inline]
pub fn pointer_holds(bits: i64, value: u32) -> bool {
    let signed = i64::from(value.cast_signed());
    match bits {
        8 => BYTE.range.contains(&signed),
        16 => WORD.range.contains(&signed),
        _ => true,
    }
}

impl Instruction {
    #[inline]
    pub fn named(word: Keyword) -> Option<&'static Self> {
        static INDEX: KeywordMap<&Instruction, 128> = {
            let mut map = KeywordMap::new(&[]);
            let mut rest = INSTRUCTIONS;
            while let [instruction, others @ ..] = rest {
                map.insert(Keyword::of(instruction.name.as_bytes()), instruction);
                rest = others;
            }
            map
        };
        INDEX.get(word)
    }

    /// The mode byte for these operands, of which there must be as many as the instruction takes.
    #[inline]
    pub fn mode(&self, operands: &[Class]) -> Option<u8> {
        self.modes[form_index(operands)]
    }

    /// For `test POINTER, REGISTER` the VM tests the register's number, so the two operands change places.
    #[inline]
    pub fn is_written_reversed(&self, operands: &[Class]) -> bool {
        self.role == Comparison && matches!(operands, [P, R]) && self.name == "test"
    }

    /// What the VM gets wrong in a form that has no other encoding. `has_ax` says that an operand is that register.
    #[inline]
    pub fn misreading(&self, operands: &[Class], has_ax: impl FnOnce() -> bool) -> Option<Misreading> {
        if self.opcode != DIVIDE {
            return None;
        }
        match (self.name, operands) {
            _ if has_ax() => Some(Misreading::OverwritesAx),
            ("div", [R, P]) | ("idiv", [P, R]) => Some(Misreading::Remainder),
            _ => None,
        }
    }
}

/// A way in which the VM divides wrongly.
#[derive(Clone, Copy)]
pub enum Misreading {
    /// The remainder goes to `ax` before the operands are read for the quotient.
    OverwritesAx,
    /// The remainder takes a register's number for its value, or a value for a register's number.
    Remainder,
}

#[inline]
pub fn register_named(word: Keyword) -> Option<u8> {
    static INDEX: KeywordMap<u8, 128> = {
        let mut map = KeywordMap::new(&[]);
        let mut number = 0;
        while number < REGISTERS.len() {
            map.insert(Keyword::of(REGISTERS[number].as_bytes()), number as u8);
            number += 1;
        }
        map
    };
    INDEX.get(word)
}
