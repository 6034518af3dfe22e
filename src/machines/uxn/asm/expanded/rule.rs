//! The rules for where a block of expanded memory may go.

use crate::machines::uxn::isa::{PAGE, spelling};

/// An address in expanded memory has 32 bits.
pub const LAST_ADDRESS: u64 = u32::MAX as u64;

#[derive(Clone, Copy)]
pub enum Rule {
    /// `\A`: it starts at this address.
    At(u64),
    /// `\B`: it starts at a multiple of this.
    BeginAligned(u64),
    /// `\C`: it touches at most this many pages.
    WithinPages(u64),
    /// `\D`: it starts on this page.
    OnPage(u64),
    /// `\E`: it ends at a multiple of this.
    EndAligned(u64),
    /// `\F`: it crosses no multiple of this.
    WithinAligned(u64),
}

impl Rule {
    pub const ANYWHERE: Self = Self::BeginAligned(1);

    /// The rule of a token such as `\B4`. An error says what is wrong with the token.
    pub fn parse(letter: u8, operand: &[u8]) -> Result<Self, &'static str> {
        Ok(match letter {
            b'A' => Self::At(number(operand)?),
            b'B' => Self::BeginAligned(power_of_two(operand)?),
            b'C' => Self::WithinPages(number(operand)?),
            b'D' => Self::OnPage(number(operand)?),
            b'E' => Self::EndAligned(power_of_two(operand)?),
            _ => Self::WithinAligned(power_of_two(operand)?),
        })
    }

    /// The first address from `at` on that suits a block of `size` bytes. An error says what is wrong with the token.
    pub fn place(self, at: u64, size: u64) -> Result<u64, String> {
        let page = u64::from(PAGE);
        let fit = |boundary: u64, room: u64| match size {
            _ if size > room => Err(format!("has room for {room:x} bytes, and its block has {size:x}")),
            _ if at % boundary + size > room => Ok(at.next_multiple_of(boundary)),
            _ => Ok(at),
        };
        match self {
            Self::At(address) if at > address => Err(format!("is too low: the data before it reaches {at:04x}")),
            Self::At(address) => Ok(address),
            Self::OnPage(number) if at / page > number => {
                Err(format!("is too low: the data before it reaches page {:x}", at / page))
            }
            Self::OnPage(number) => Ok(at.max(number * page)),
            Self::BeginAligned(unit) => Ok(at.next_multiple_of(unit)),
            Self::EndAligned(unit) => Ok((at + size).next_multiple_of(unit) - size),
            Self::WithinPages(count) => fit(page, count * page),
            Self::WithinAligned(unit) => fit(unit, unit),
        }
    }
}

fn number(operand: &[u8]) -> Result<u64, &'static str> {
    match spelling::number(operand) {
        Some(number @ ..=LAST_ADDRESS) => Ok(number),
        _ => Err("needs a hex number after its letter, of at most ffffffff"),
    }
}

/// The operand is the exponent, as one digit that counts on past `f`.
fn power_of_two(operand: &[u8]) -> Result<u64, &'static str> {
    match *operand {
        [digit @ b'0'..=b'9'] => Ok(1 << (digit - b'0')),
        [digit @ b'a'..=b'u'] => Ok(1 << (digit - b'a' + 10)),
        _ => Err("needs a power of two after its letter: one of `0` to `9` and `a` to `u`"),
    }
}
