//! The small language of tests and the debugger: C's operators over a running machine, in signed 64 bits.
//!
//! Names are looked up once, when the text is read. So a test that runs thousands of times only walks a tree.

mod lexer;
mod parser;

use std::fmt;

pub use self::parser::Parser;
use crate::object::{Address, Arithmetic, BinaryOp, ByteOrder, UnaryOp};
use crate::target::system::{Properties, System};

const ARITHMETIC: Arithmetic = Arithmetic { complement_mask: -1, wraps: true, constant_bits: 64 };

#[derive(Clone, Debug)]
pub enum Expression {
    Number(i64),
    /// These three are indices.
    Variable(usize),
    Register(usize),
    Old(usize),
    Cycles,
    Skipped,
    Memory(Access),
    /// So many bytes below the top of Uxn's working stack, or its return stack.
    Stack {
        is_return_stack: bool,
        depth: Box<Self>,
    },
    /// A value and a count of bits.
    Signed(Box<[Self; 2]>),
    Unary(UnaryOp, Box<Self>),
    Binary(BinaryOp, Box<[Self; 2]>),
    /// `? :`.
    Choice(Box<[Self; 3]>),
}

/// A number in memory.
#[derive(Clone, Debug)]
pub struct Access {
    address: Box<Expression>,
    units: u32,
    unit_bits: u32,
    order: ByteOrder,
}

/// A change from outside the CPU.
#[derive(Clone, Copy, Debug)]
pub enum Store {
    Register(usize, u32),
    Cell(u32, u16),
}

impl Store {
    #[inline]
    pub fn apply(self, system: &mut dyn System) {
        match self {
            Self::Register(index, value) => system.set_register(index, value),
            Self::Cell(cell, unit) => system.poke(cell, unit),
        }
    }
}

/// What an expression can see.
#[derive(Clone, Copy)]
pub struct State<'a> {
    pub system: &'a dyn System,
    pub variables: &'a [i64],
    /// The value of each `old(...)`.
    pub olds: &'a [Outcome],
    /// The count of cycles from which `cycles` counts.
    pub start: u64,
    pub skipped: u32,
}

pub type Outcome<T = i64> = Result<T, Problem>;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Arithmetic(&'static str),
    NoMemory(i64),
    NotOnStack(i64),
    DoesNotFit { value: i64, bits: u32 },
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Arithmetic(why) => f.write_str(why),
            Self::NoMemory(address) => write!(f, "there is no memory at {}", both_ways(address)),
            Self::NotOnStack(depth) => write!(f, "the stack has no byte {depth} below its top"),
            Self::DoesNotFit { value, bits: 1 } => write!(f, "{} does not fit in one bit", both_ways(value)),
            Self::DoesNotFit { value, bits } => write!(f, "{} does not fit in {bits} bits", both_ways(value)),
        }
    }
}

/// As in `255 (0xff)`.
pub fn both_ways(value: i64) -> String {
    format!("{value} ({}{:#x})", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}

/// The bits of a value that fits in so many, signed or unsigned.
#[inline]
pub fn fitted(value: i64, bits: u32) -> Outcome<u32> {
    let fits = (-1 << (bits - 1)..1 << bits).contains(&value);
    if fits { Ok((value & !(-1 << bits)) as u32) } else { Err(Problem::DoesNotFit { value, bits }) }
}

/// The cell so many units after an address.
#[inline]
pub fn cell_at(address: i64, offset: usize, system: &dyn System) -> Outcome<u32> {
    let address = address.saturating_add(offset as i64);
    system.cell_of(Address(address)).ok_or(Problem::NoMemory(address))
}

impl<'a> State<'a> {
    /// Outside a test.
    pub fn of(system: &'a dyn System) -> Self {
        Self { system, variables: &[], olds: &[], start: 0, skipped: 0 }
    }
}

impl Expression {
    pub fn value(&self, state: &State) -> Outcome {
        match self {
            Self::Number(value) => Ok(*value),
            Self::Variable(index) => Ok(state.variables[*index]),
            Self::Register(index) => Ok(state.system.register(*index).into()),
            Self::Old(index) => state.olds[*index],
            Self::Cycles => Ok((state.system.tracker().cycles - state.start) as i64),
            Self::Skipped => Ok(state.skipped.into()),
            Self::Memory(access) => access.read(state),
            Self::Stack { is_return_stack, depth } => {
                let depth = depth.value(state)?;
                let stack = state.system.stacks().unwrap_or_default()[usize::from(*is_return_stack)];
                let byte = usize::try_from(depth).ok().and_then(|depth| stack.iter().nth_back(depth));
                byte.map(|&byte| byte.into()).ok_or(Problem::NotOnStack(depth))
            }
            Self::Signed(operands) => match operands[1].value(state)? {
                bits @ 1..=64 => Ok(operands[0].value(state)? << (64 - bits) >> (64 - bits)),
                _ => Err(Problem::Arithmetic("`signed` takes from 1 to 64 bits")),
            },
            Self::Choice(operands) => operands[if operands[0].value(state)? != 0 { 1 } else { 2 }].value(state),
            Self::Unary(op, operand) => ARITHMETIC.unary(*op, operand.value(state)?).map_err(Problem::Arithmetic),
            Self::Binary(op, operands) => match (op, operands[0].value(state)?) {
                (BinaryOp::And, 0) => Ok(0),
                (BinaryOp::Or, left) if left != 0 => Ok(1),
                (_, left) => ARITHMETIC.binary(*op, left, operands[1].value(state)?).map_err(Problem::Arithmetic),
            },
        }
    }

    /// For an expression that is false: the two sides of the comparison that makes it so, if one does.
    pub fn failed_sides(&self, state: &State) -> Option<[i64; 2]> {
        use BinaryOp::*;
        let Self::Binary(op, operands) = self else { return None };
        match op {
            And => operands.iter().find(|operand| operand.value(state) == Ok(0))?.failed_sides(state),
            Or => operands[1].failed_sides(state),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                Some([operands[0].value(state).ok()?, operands[1].value(state).ok()?])
            }
            _ => None,
        }
    }

    /// Whether it names something that can be given a value.
    pub fn is_settable(&self) -> bool {
        matches!(self, Self::Register(_) | Self::Memory(_))
    }

    /// Stores `value` in a register or in memory, whose address may use `variables`.
    pub fn set(&self, value: i64, variables: &[i64], system: &mut dyn System) -> Outcome<()> {
        let stores = self.stores(value, &State { variables, ..State::of(system) })?;
        stores.into_iter().flatten().for_each(|store| store.apply(system));
        Ok(())
    }

    /// What it takes to give a settable expression `value`.
    pub fn stores(&self, value: i64, state: &State) -> Outcome<[Option<Store>; 4]> {
        let mut stores = [None; 4];
        match self {
            Self::Register(index) => {
                let bits = state.system.properties().registers[*index].bits;
                stores[0] = Some(Store::Register(*index, fitted(value, bits)?));
            }
            Self::Memory(access) => {
                let address = access.address.value(state)?;
                let bits = fitted(value, access.units * access.unit_bits)?;
                for (offset, store) in (0..access.units).zip(&mut stores) {
                    let unit = (bits >> access.shift_of(offset)) as u16 & u16::MAX >> (16 - access.unit_bits);
                    *store = Some(Store::Cell(cell_at(address, offset as usize, state.system)?, unit));
                }
            }
            _ => unreachable!("it is settable"),
        }
        Ok(stores)
    }

    /// A number of at most four bytes at an address.
    pub fn memory_at(address: Address, units: u32, system: &dyn System) -> Self {
        Self::Memory(Access::new(Self::Number(address.0), units, system.properties()))
    }

    /// The address and the size of the number in memory that it names, if it names one.
    pub fn extent(&self, state: &State) -> Option<(Address, u32)> {
        let Self::Memory(access) = self else { return None };
        Some((Address(access.address.value(state).ok()?), access.units))
    }
}

impl Access {
    fn new(address: Expression, units: u32, properties: Properties) -> Self {
        Self { address: Box::new(address), units, unit_bits: properties.unit_bits(), order: properties.byte_order }
    }

    fn read(&self, state: &State) -> Outcome {
        let address = self.address.value(state)?;
        let mut value = 0;
        for offset in 0..self.units {
            let cell = cell_at(address, offset as usize, state.system)?;
            value |= i64::from(state.system.peek(cell)) << self.shift_of(offset);
        }
        Ok(value)
    }

    fn shift_of(&self, offset: u32) -> u32 {
        self.unit_bits * if self.order == ByteOrder::LowFirst { offset } else { self.units - 1 - offset }
    }
}
