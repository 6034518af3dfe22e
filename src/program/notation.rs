//! How reports write a program's numbers.

use super::DebugInfo;
use crate::object::{Address, Unit};

#[derive(Clone, Copy)]
pub struct Notation {
    is_octal: bool,
    unit: Unit,
    pub address_digits: usize,
}

impl Notation {
    pub fn of(debug_info: &DebugInfo) -> Self {
        let last = debug_info.sections.iter().map(|section| section.end().0 - 1).max();
        Self::up_to(Address(last.unwrap_or(0).max(0)), debug_info)
    }

    /// With room for the addresses up to `highest`, whichever the program has.
    pub fn up_to(highest: Address, debug_info: &DebugInfo) -> Self {
        let is_octal = debug_info.style.is_octal;
        let hex_digits = format!("{:04x}", highest.0).len().next_multiple_of(2);
        let address_digits = if is_octal { 5 } else { hex_digits };
        Self { is_octal, unit: debug_info.unit, address_digits }
    }

    pub fn radix_name(self) -> &'static str {
        if self.is_octal { "octal" } else { "hex" }
    }

    pub fn address(self, address: Address) -> String {
        self.number(address.0, self.address_digits)
    }

    /// With at least the digits of 16 bits.
    pub fn value(self, value: i64) -> String {
        self.number(value, if self.is_octal { 6 } else { 4 })
    }

    /// The contents of memory, with a blank between units.
    pub fn units(self, bytes: &[u8]) -> String {
        if !self.is_octal {
            return self.unit.hex(bytes);
        }
        Vec::from_iter(self.unit.values(bytes).map(|value| self.value(value.into()))).join(" ")
    }

    fn number(self, value: i64, digits: usize) -> String {
        let sign = if value < 0 { "-" } else { "" };
        let size = value.unsigned_abs();
        if self.is_octal { format!("{sign}{size:0digits$o}") } else { format!("{sign}{size:0digits$x}") }
    }
}
