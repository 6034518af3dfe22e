//! An encoded statement: bytes, with holes for the values that its expressions will have.

use std::ops::Range;

use crate::machines::z80::isa::class::{Class, Usage};
use crate::machines::z80::isa::tables::{Change, Field, Group, Slot, Timing};
use crate::object::Cycles;

/// Where the value of an operand comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Also 0 for a displacement that is left out.
    Number(u8),
    /// The expression in this slot of the statement.
    Written(Slot, Change),
    Routine(u8),
    /// The start of a step of the synthetic that is being encoded, counted back from its end.
    StepFromEnd(u8),
    /// What that becomes: an offset from the start of the statement.
    Offset(u8),
}

impl Value {
    pub fn changed(self, change: Change) -> Self {
        match (self, change) {
            (Self::Number(number), Change::PlusOne) => Self::Number(number + 1),
            (Self::Written(slot, Change::None), _) => Self::Written(slot, change),
            _ => self,
        }
    }
}

/// The bytes that a jump has beyond those of the Z80's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Growth {
    /// The CPU lacks `jr` or `djnz`.
    pub by_cpu: u8,
    /// `-opt-speed` has made a `jp`.
    pub by_option: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hole {
    pub offset: u8,
    pub field: Field,
    pub class: Class,
    pub usage: Usage,
    pub value: Value,
}

impl Hole {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.offset.into()..usize::from(self.offset) + self.class.size()
    }
}

/// A constant operand, whose code is still to be added to an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AwaitedConstant {
    pub slot: Slot,
    pub allowed: Group,
    offset: u8,
    scale: u8,
}

/// The arrays have room for the longest synthetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    bytes: [u8; 24],
    size: u8,
    holes: [Hole; 4],
    hole_count: u8,
    pub constant: Option<AwaitedConstant>,
    pub is_synthetic: bool,
    /// In ADL mode, it leaves out the top byte of a pair.
    pub is_narrow: bool,
    pub growth: Growth,
    timing: Timing,
}

impl Default for Code {
    #[inline]
    fn default() -> Self {
        let holes =
            [Hole { offset: 0, field: Field::Byte, class: Class::U8, usage: Usage::Value, value: Value::Number(0) }; _];
        Self {
            bytes: [0; _],
            size: 0,
            holes,
            hole_count: 0,
            constant: None,
            is_synthetic: false,
            is_narrow: false,
            growth: Growth::default(),
            timing: Timing::Fixed(0),
        }
    }
}

impl Code {
    #[inline]
    pub fn size(&self) -> u8 {
        self.size
    }

    /// With zeros in the holes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.size.into()]
    }

    #[inline]
    pub fn holes(&self) -> &[Hole] {
        &self.holes[..self.hole_count.into()]
    }

    #[inline]
    pub fn push(&mut self, byte: u8) {
        self.bytes[usize::from(self.size)] = byte;
        self.size += 1;
    }

    #[inline]
    pub fn add_to_last(&mut self, amount: u8) {
        self.bytes[usize::from(self.size) - 1] += amount;
    }

    pub fn await_constant(&mut self, slot: Slot, allowed: Group, scale: u8) {
        self.constant = Some(AwaitedConstant { slot, allowed, offset: self.size - 1, scale });
    }

    /// Fails if the instruction does not take this value.
    pub fn set_constant(&mut self, value: i64) -> Option<()> {
        let AwaitedConstant { allowed, offset, scale, .. } = self.constant.take()?;
        let member = allowed.members().iter().find(|member| member.constant.map(i64::from) == Some(value))?;
        self.bytes[usize::from(offset)] += scale * member.code;
        Some(())
    }

    /// The code for each value that the constant operand can have; without one, just this code.
    pub fn with_each_constant(self) -> impl Iterator<Item = (Option<u8>, Self)> {
        let members = self.constant.map_or(&[][..], |constant| constant.allowed.members());
        let filled = members.iter().filter_map(move |member| {
            let mut code = self;
            code.set_constant(member.constant?.into()).map(|()| (member.constant, code))
        });
        filled.chain(self.constant.is_none().then_some((None, self)))
    }

    /// `is_long` says that a word has three bytes.
    #[inline]
    pub fn push_field(&mut self, field: Field, value: Value, is_long: bool) {
        let change = if let Value::Written(_, change) = value { change } else { Change::None };
        let class = class(field, change, is_long);
        if let Value::Number(number) = value {
            self.bytes[usize::from(self.size)] = number;
        } else {
            self.holes[usize::from(self.hole_count)] =
                Hole { offset: self.size, field, class, usage: Usage::Value, value };
            self.hole_count += 1;
        }
        self.size += class.size() as u8;
        if let Value::Routine(_) = value {
            self.timing = Timing::Unknown;
        }
    }

    /// Says what the CPU does with each written operand, which the steps of a synthetic no longer show.
    pub fn set_usages(&mut self, usage_of: impl Fn(usize, Field) -> Usage) {
        for hole in &mut self.holes[..self.hole_count.into()] {
            if let Value::Written(slot, _) = hole.value {
                hole.usage = usage_of(slot.into(), hole.field);
            }
        }
    }

    /// Gives the jumps to steps, from hole `first` on, their offsets.
    pub fn resolve_jumps(&mut self, first: usize, offset_of_step: impl Fn(u8) -> u8) {
        for hole in &mut self.holes[first..self.hole_count.into()] {
            if let Value::StepFromEnd(back) = hole.value {
                hole.value = Value::Offset(offset_of_step(back));
            }
        }
    }

    /// The time of several steps is known unless one is skipped or repeated, which only the last may do.
    #[inline]
    pub fn add_time(&mut self, step: Timing) {
        self.timing = match (self.timing, step) {
            (Timing::Fixed(before), Timing::Fixed(more)) => Timing::Fixed(before + more),
            (Timing::Fixed(before), Timing::Branches { taken, not_taken }) => {
                Timing::Branches { taken: before + taken, not_taken: before + not_taken }
            }
            _ => Timing::Unknown,
        };
    }

    #[inline]
    pub fn cycles(&self) -> Option<Cycles> {
        match self.timing {
            Timing::Unknown => None,
            Timing::Fixed(count) => Some(Cycles::fixed(count.into())),
            Timing::Branches { taken, not_taken } => Some(Cycles { taken: taken.into(), not_taken: not_taken.into() }),
        }
    }
}

#[inline]
fn class(field: Field, change: Change, is_long: bool) -> Class {
    match (field, change, is_long) {
        (Field::Byte | Field::Forward | Field::Signed, ..) => Class::U8,
        (Field::Displacement, ..) => Class::S8,
        (Field::High, ..) => Class::H8,
        (Field::Word, Change::ZeroExtended, false) => Class::U8To16,
        (Field::Word, Change::ZeroExtended, true) => Class::U8To24,
        (Field::Word, Change::SignExtended, false) => Class::S8To16,
        (Field::Word, Change::SignExtended, true) => Class::S8To24,
        (Field::Word, _, false) => Class::U16,
        (Field::Word, _, true) | (Field::Far, ..) => Class::U24,
        (Field::WordHighFirst, ..) => Class::U16Be,
        (Field::Long, ..) => Class::S32,
        (Field::Jump, ..) => Class::J8,
        (Field::LongJump, ..) => Class::J16,
    }
}
