//! Values that would lose their high bits on the way into the output, or into memory.

use std::ops::RangeInclusive;

use crate::link::{Layout, Linker};
use crate::machines::audr32::{checks, isa};
use crate::object::{Expr, ModuleId, Quantity};
use crate::source::{Diagnostic, Diagnostics, Span, quoted};

const ANY_32_BITS: RangeInclusive<i64> = i32::MIN as i64..=u32::MAX as i64;

/// Where a value goes.
#[derive(Clone, Copy)]
pub enum Room {
    Dword,
    /// A pointer's offset that subtracts a name, which may be any address.
    NegatedOffset,
    /// Memory, by a `mov` through a pointer of so many bits.
    Pointer(i64),
}

impl Room {
    #[inline]
    pub fn holds(self, value: i64) -> bool {
        match self {
            Self::Dword => ANY_32_BITS.contains(&value),
            Self::NegatedOffset => value.unsigned_abs() <= u32::MAX.into(),
            // A value that is over 32 bits has had its message already.
            Self::Pointer(bits) => !ANY_32_BITS.contains(&value) || isa::pointer_holds(bits, value as u32),
        }
    }

    #[cold]
    fn refuse(self, value: i64, span: Span, diagnostics: &mut Diagnostics) {
        let spelling = diagnostics.sources().spelling(span);
        let (bits, remedy) = match self {
            Self::Pointer(bits) => (bits, "use a wider pointer"),
            _ => (32, "keep it from -2147483648 to 4294967295"),
        };
        let detail =
            if spelling == value.to_string().as_bytes() { String::new() } else { format!(", which is {value},") };
        let message = format!("{}{detail} does not fit in {bits} bits", quoted(spelling));
        let masked = [b"(", spelling, format!(") & {:#x}", (1_u64 << bits) - 1).as_bytes()].concat();
        let help = format!("{remedy}, or write {} for its low bits", quoted(masked));
        diagnostics.push(Diagnostic::named(&checks::VALUE_RANGE, span, message).help(help));
    }
}

#[derive(Default)]
pub struct Ranges {
    /// The values that wait for an address or a later name.
    waiting: Vec<(Room, Expr, Span)>,
}

impl Ranges {
    #[inline]
    pub fn check(&mut self, room: Room, (value, span): (Quantity, Span), diagnostics: &mut Diagnostics) {
        match value {
            Quantity::Known(value) if room.holds(value) => {}
            Quantity::Known(value) => room.refuse(value, span, diagnostics),
            Quantity::Later(expr) => self.waiting.push((room, expr, span)),
        }
    }

    /// Checks the values that have waited. One that cannot be computed is passed over, since patching reports it.
    pub fn check_waiting(&self, linker: Linker, layout: &Layout, diagnostics: &mut Diagnostics) {
        let mut evaluator = linker.evaluator();
        for &(room, expr, span) in &self.waiting {
            if let Ok(value) = layout.evaluate(&mut evaluator, ModuleId::new(0), expr)
                && !room.holds(value)
            {
                room.refuse(value, span, diagnostics);
            }
        }
    }
}
