//! `|` and `$`, which move the address, and the room that `$` reserves for a label.

use super::assembly::Assembly;
use super::labels::LabelId;
use super::memory::{PAGE, RESET};
use super::{Dialect, checks, opcode};
use crate::source::{Diagnostic, Result, quoted};

/// What has happened since the last `|`.
#[derive(Default)]
pub struct Reserving {
    /// The last label and its address, until a `$` follows.
    pub label: Option<(LabelId, u32)>,
    /// Once one label's room is misplaced, so is that of the next.
    has_overlapped: bool,
}

impl<'s> Assembly<'_, 's> {
    /// `|X`
    pub fn pad_to(&mut self, text: &'s [u8]) -> Result<()> {
        let address = self.amount(text)?;
        self.memory.seek(address);
        self.reserving = Reserving::default();
        Ok(())
    }

    /// `$X`
    pub fn pad_by(&mut self, text: &'s [u8]) -> Result<()> {
        let count = self.amount(text)?;
        let start = self.memory.address();
        self.memory.pad(count);
        if let Some((label, address)) = self.reserving.label.take()
            && address == start
            && self.run.dialect == Dialect::Modern
            && !self.reserving.has_overlapped
        {
            self.check_reservation(label, start, self.memory.address());
        }
        Ok(())
    }

    fn amount(&mut self, text: &'s [u8]) -> Result<u32> {
        match opcode::number(text) {
            Some(number) => number.try_into().map_err(|_| self.fault("is too large").help("the most is ffffffff")),
            None if text.is_empty() => Err(self.fault("needs a number or a label after it")),
            None => self.mention(text).and_then(|label| self.value_now(label)).map(u32::from),
        }
    }

    fn check_reservation(&mut self, label: LabelId, start: u32, end: u32) {
        let fault = if start < RESET && end > RESET {
            "runs from the zero page over 0100, where the program starts".to_owned()
        } else if start <= PAGE && end > PAGE {
            "passes the end of memory".to_owned()
        } else if let Some(at) = self.memory.first_written(start..end) {
            format!("covers the byte that is already written at {at:04x}")
        } else {
            return;
        };
        self.reserving.has_overlapped = true;
        if self.run.is_first_message(&checks::RESERVE_OVERLAP, self.input.spot()) {
            let name = quoted(self.labels.list[label].name.text());
            let message = format!("the room for {name}, from {start:04x} to {:04x}, {fault}", end - 1);
            let help = format!("move it or make it smaller; to step there and reserve nothing, write `|{end:04x}`");
            let error = Diagnostic::named(&checks::RESERVE_OVERLAP, self.input.span(), message);
            self.run.diagnostics.push(error.help(help));
        }
    }
}
