//! What each first byte of an instruction does, on each CPU.
//!
//! The relatives differ from the Z80 in some dozens of opcodes. Each gets a table of its own, so that one loop serves
//! them all and never asks which it is.

use crate::machines::z80::isa::{Cpu, Model, Timing};

/// The operands are in the opcode's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Nothing,
    Load,
    LoadFromMemory,
    LoadToMemory,
    LoadImmediate,
    LoadPairImmediate,
    LoadAThroughPair,
    StoreAThroughPair,
    LoadA,
    StoreA,
    LoadHl,
    StoreHl,
    LoadSpFromHl,
    Push,
    Pop,
    PushAf,
    PopAf,
    ExchangeDeHl,
    ExchangeAf,
    ExchangePairs,
    ExchangeWithStack,
    Arithmetic,
    ArithmeticImmediate,
    Increment,
    Decrement,
    IncrementPair,
    DecrementPair,
    AddPair,
    RotateA,
    AdjustDecimal,
    Complement,
    SetCarry,
    ComplementCarry,
    Jump,
    JumpIf,
    JumpRelative,
    JumpRelativeIf,
    CountDown,
    JumpToHl,
    Call,
    CallIf,
    Restart,
    Return,
    ReturnIf,
    Input,
    Output,
    DisableInterrupts,
    EnableInterrupts,
    Halt,
    /// The prefix `CB`.
    Bits,
    /// The prefixes `DD` and `FD`.
    Indexed,
    /// The prefix `ED`.
    Extended,
    /// The eZ80's `.sis`, `.lis`, `.sil` and `.lil`.
    Suffix,
    /// The 8080's and the 8085's own: all that sets flags, and what the 8085 adds.
    Intel,
    /// The Game Boy's own.
    GameBoy,
    Illegal,
}

#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Opcode {
    pub operation: Operation,
    /// It is a whole instruction, and does what it does on the Z80.
    pub is_plain: bool,
    /// Of a branch, if it is not taken.
    pub cycles: u8,
    pub more_if_taken: u8,
    pub is_conditional: bool,
}

pub fn table(cpu: Cpu) -> [Opcode; 256] {
    std::array::from_fn(|opcode| {
        let opcode = opcode as u8;
        let operation = operation(cpu.model, opcode);
        let (cycles, more_if_taken) = match cpu.timing_of(&[opcode]) {
            Timing::Unknown => (1, 0),
            Timing::Fixed(cycles) => (cycles, 0),
            Timing::Branches { taken, not_taken } => (not_taken, taken - not_taken),
        };
        let is_conditional = match operation {
            Operation::Intel => matches!(opcode, 0xcb | 0xdd | 0xfd),
            _ => [
                Operation::JumpIf,
                Operation::JumpRelativeIf,
                Operation::CountDown,
                Operation::CallIf,
                Operation::ReturnIf,
            ]
            .contains(&operation),
        };
        let is_prefix = [Operation::Bits, Operation::Indexed, Operation::Extended].contains(&operation);
        let is_plain = !is_prefix && operation == z80_operation(opcode);
        Opcode { operation, is_plain, cycles, more_if_taken, is_conditional }
    })
}

fn operation(model: Model, opcode: u8) -> Operation {
    use Operation::*;
    let on_z80 = z80_operation(opcode);
    match (model, on_z80) {
        (Model::Ez80 | Model::Ez80Z80, _) if matches!(opcode, 0x40 | 0x49 | 0x52 | 0x5b) => Suffix,

        (Model::I8080 | Model::I8085, Arithmetic | ArithmeticImmediate | Increment | Decrement | AddPair) => Intel,
        (Model::I8080 | Model::I8085, RotateA | AdjustDecimal | Complement | SetCarry | ComplementCarry) => Intel,
        (Model::I8080, PopAf) | (Model::I8085, PopAf | IncrementPair | DecrementPair) => Intel,
        (
            Model::I8080 | Model::I8085,
            ExchangeAf | ExchangePairs | CountDown | JumpRelative | JumpRelativeIf | Bits | Indexed | Extended,
        ) => {
            if model == Model::I8085 {
                Intel
            } else {
                Illegal
            }
        }

        (Model::Gbz80, Input | Output | ExchangeWithStack | ExchangeDeHl | Indexed | Extended) => Illegal,
        (Model::Gbz80, CallIf) if opcode >= 0xe0 => Illegal,
        (Model::Gbz80, ReturnIf | JumpIf) if opcode >= 0xe0 => GameBoy,
        (Model::Gbz80, ExchangeAf | ExchangePairs | CountDown | LoadHl | StoreHl | LoadA | StoreA) => GameBoy,
        (Model::Gbz80, RotateA | AdjustDecimal | ComplementCarry | PushAf | PopAf | Bits) => GameBoy,

        _ => on_z80,
    }
}

pub const fn z80_operation(opcode: u8) -> Operation {
    use Operation::*;
    const FIRST_COLUMN: [Operation; 4] = [Nothing, ExchangeAf, CountDown, JumpRelative];
    const THROUGH_ADDRESS: [Operation; 4] = [StoreHl, LoadHl, StoreA, LoadA];
    const ON_A: [Operation; 4] = [AdjustDecimal, Complement, SetCarry, ComplementCarry];
    const BESIDE_POP: [Operation; 4] = [Return, ExchangePairs, JumpToHl, LoadSpFromHl];
    const BESIDE_PUSH: [Operation; 4] = [Call, Indexed, Extended, Indexed];
    const ASSORTED: [Operation; 8] =
        [Jump, Bits, Output, Input, ExchangeWithStack, ExchangeDeHl, DisableInterrupts, EnableInterrupts];
    // The opcodes fall into rows and columns when they are read in octal.
    let row = (opcode >> 3 & 7) as usize;
    match (opcode >> 6, row, opcode & 7) {
        (0, 0..4, 0) => FIRST_COLUMN[row],
        (0, _, 0) => JumpRelativeIf,
        (0, _, 1) => [LoadPairImmediate, AddPair][row % 2],
        (0, 0..4, 2) => [StoreAThroughPair, LoadAThroughPair][row % 2],
        (0, _, 2) => THROUGH_ADDRESS[row - 4],
        (0, _, 3) => [IncrementPair, DecrementPair][row % 2],
        (0, _, 4) => Increment,
        (0, _, 5) => Decrement,
        (0, _, 6) => LoadImmediate,
        (0, 0..4, _) => RotateA,
        (0, ..) => ON_A[row - 4],
        (1, 6, 6) => Halt,
        (1, 6, _) => LoadToMemory,
        (1, _, 6) => LoadFromMemory,
        (1, ..) => Load,
        (2, ..) => Arithmetic,
        (_, _, 0) => ReturnIf,
        (_, 6, 1) => PopAf,
        (_, _, 1) => [Pop, BESIDE_POP[row / 2]][row % 2],
        (_, _, 2) => JumpIf,
        (_, _, 3) => ASSORTED[row],
        (_, _, 4) => CallIf,
        (_, 6, 5) => PushAf,
        (_, _, 5) => [Push, BESIDE_PUSH[row / 2]][row % 2],
        (_, _, 6) => ArithmeticImmediate,
        _ => Restart,
    }
}
