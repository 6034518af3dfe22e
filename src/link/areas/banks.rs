//! Jumps between banks that cannot be mapped at once. Each machine finds its own jumps.

use super::checks::CROSS_BANK;
use crate::object::Address;
use crate::program::Areas;
use crate::source::{Diagnostic, Span, quoted};

/// The warning for a jump or a call at the address `from`, to `label` at `to`. Nothing if it needs none.
pub fn check_jump(areas: &Areas, from: Address, to: Address, label: &[u8], span: Span) -> Option<Diagnostic> {
    let own = areas.at(from)?;
    let other = areas.at(to).filter(|other| other.group == own.group && other.addresses != own.addresses)?;
    let message = format!("this goes from {own} to {}, which is in bank {}", quoted(label), other.bank());
    let help = "only one of the two is mapped at a time; go through code outside the area, which switches the bank";
    Some(Diagnostic::named(&CROSS_BANK, span, message).help(help))
}
