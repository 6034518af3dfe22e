//! What each opcode and mode does, from the assembler's table and the few encodings that have no mnemonic.

use std::sync::LazyLock;

use crate::machines::audr32::isa::{Form, INSTRUCTIONS, POINTERS_FIRST, WRITES_FIRST};

#[derive(Clone, Copy)]
pub enum Operation {
    Nothing,
    Halt,
    /// The first operand becomes a function of both.
    Compute(fn(u32, u32) -> u32),
    Move,
    Divide {
        is_signed: bool,
    },
    LoadAddress,
    Compare,
    Test,
    ClearFlags,
    Jump,
    JumpIf(Condition),
    SetIf(Condition),
    Call,
    Return,
    Push,
    Pop,
    Input,
    Output,
    Interrupt,
}

/// Of the flags zero and carry. After `cmp`, the carry says that the first operand is greater.
pub type Condition = fn(bool, bool) -> bool;

const OPCODES: usize = 0x20;
const MODES: usize = 0x12;

type Table = [[Option<(Operation, Form)>; MODES]; OPCODES];

#[inline]
pub fn look_up(opcode: u8, mode: u8) -> Option<(Operation, Form)> {
    static TABLE: LazyLock<Table> = LazyLock::new(table);
    *TABLE.get(usize::from(opcode))?.get(usize::from(mode))?
}

fn table() -> Table {
    let mut table: Table = [[None; _]; _];
    let named = INSTRUCTIONS.iter().map(|row| (row.opcode, row.first_mode, row.forms, operation_named(row.name)));
    let no_operands: &[Form] = &[&[]];
    let unnamed = [
        (0x10, 0, no_operands, Operation::ClearFlags),
        (0x0d, 6, WRITES_FIRST, Operation::Compute(|a, b| on_floats(a, b, |a, b| a + b))),
        (0x0e, 6, POINTERS_FIRST, Operation::Compute(|a, b| on_floats(a, b, |a, b| a - b))),
        (0x11, 6, POINTERS_FIRST, Operation::Compute(|a, b| on_floats(a, b, |a, b| a * b))),
        (0x0f, 12, POINTERS_FIRST, Operation::Compute(|a, b| on_floats(a, b, |a, b| a / b))),
    ];
    for (opcode, first_mode, forms, operation) in named.chain(unnamed) {
        for (mode, &form) in (usize::from(first_mode)..).zip(forms) {
            table[usize::from(opcode)][mode] = Some((operation, form));
        }
    }
    table
}

fn on_floats(a: u32, b: u32, compute: fn(f32, f32) -> f32) -> u32 {
    compute(f32::from_bits(a), f32::from_bits(b)).to_bits()
}

fn operation_named(name: &str) -> Operation {
    use Operation::*;
    match name {
        "nop" | "syscall" => Nothing,
        "hlt" => Halt,
        "mov" => Move,
        "add" => Compute(u32::wrapping_add),
        "sub" => Compute(u32::wrapping_sub),
        "mul" => Compute(u32::wrapping_mul),
        "and" => Compute(|a, b| a & b),
        "or" => Compute(|a, b| a | b),
        "xor" => Compute(|a, b| a ^ b),
        "shl" => Compute(u32::wrapping_shl),
        "shr" => Compute(u32::wrapping_shr),
        "not" => Compute(|a, _| !a),
        "neg" => Compute(|a, _| a.wrapping_neg()),
        "div" | "idiv" => Divide { is_signed: name == "idiv" },
        "lea" => LoadAddress,
        "cmp" => Compare,
        "test" => Test,
        "jmp" => Jump,
        "call" => Call,
        "ret" => Return,
        "push" => Push,
        "pop" => Pop,
        "inx" => Input,
        "outx" => Output,
        "int" => Interrupt,
        _ => match name.strip_prefix("set") {
            Some(condition) => SetIf(condition_named(condition)),
            None => JumpIf(condition_named(&name[1..])),
        },
    }
}

fn condition_named(name: &str) -> Condition {
    match name {
        "z" | "e" | "eq" => |zero, _| zero,
        "nz" | "ne" => |zero, _| !zero,
        "g" | "gt" => |zero, carry| carry && !zero,
        "ge" => |zero, carry| carry || zero,
        "l" | "lt" => |zero, carry| !carry && !zero,
        "le" => |zero, carry| zero || !carry,
        _ => unreachable!("the table has no other mnemonic"),
    }
}
