//! What a module asks of the address of its part of a section.

use super::wording::hex;
use crate::object::SectionId;
use crate::source::{Diagnostic, Result, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// The section follows the one before.
    #[default]
    Follows,
    /// The same, but in a file of its own.
    Split,
    At(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub origin: Origin,
    pub alignment: u32,
    /// Where a message about the section's address points.
    pub span: Span,
}

impl Origin {
    pub fn address(self) -> Option<u32> {
        if let Self::At(address) = self { Some(address) } else { None }
    }
}

/// An `ALIGN` that counted from an origin which is no multiple of its step.
#[derive(Clone, Copy)]
pub struct Padding {
    pub section: SectionId,
    /// The offset after it.
    pub end: u32,
    pub step: u32,
    pub span: Span,
}

impl Padding {
    /// `start` is the address that the module's part has got.
    pub fn check(self, start: u64) -> Result<()> {
        let address = start + u64::from(self.end);
        if address.is_multiple_of(self.step.into()) {
            return Ok(());
        }
        let message = format!("this `ALIGN` ends at {}, which is no multiple of {}", hex(address as i64), self.step);
        let help = format!("it counted from the origin, but the bytes of this source start at {}", hex(start as i64));
        Err(Diagnostic::error(self.span, message).help(help))
    }
}
