//! `|` and `$`, which move the address.
//!
//! A `$` just after a label, as in `@buffer $20`, reserves room for that label. The modern dialect checks that the room
//! is free.

use super::context::Context;
use super::dialect::Dialect;
use super::memory::{Emitter, Memory};
use super::names::{LabelId, Namespace};
use crate::machines::uxn::checks;
use crate::machines::uxn::isa::{PAGE, RESET, spelling};
use crate::source::{Diagnostic, Result, quoted};

/// What has happened since the last `|`.
#[derive(Default)]
pub struct Padding {
    /// The last label and its address, until a `$` follows.
    last_label: Option<(LabelId, u32)>,
    /// Once one label's room is misplaced, so is that of the next. Only the first is reported.
    has_overlapped: bool,
}

impl Padding {
    pub fn note_label(&mut self, label: LabelId, address: u32) {
        self.last_label = Some((label, address));
    }

    /// `|X`
    pub fn pad_to<'s>(
        &mut self,
        operand: &'s [u8],
        names: &mut Namespace<'s>,
        emitter: &mut Emitter,
        context: &mut Context<'s>,
    ) -> Result<()> {
        emitter.seek(value_of(operand, names, context)?);
        *self = Self::default();
        Ok(())
    }

    /// `$X`
    pub fn pad_by<'s>(
        &mut self,
        operand: &'s [u8],
        names: &mut Namespace<'s>,
        emitter: &mut Emitter,
        context: &mut Context<'s>,
    ) -> Result<()> {
        let start = emitter.memory().address();
        emitter.pad(value_of(operand, names, context)?);
        let end = emitter.memory().address();
        let Some((label, address)) = self.last_label.take() else { return Ok(()) };
        if address != start || context.dialect != Dialect::Modern || self.has_overlapped {
            return Ok(());
        }
        let Some(fault) = overlap(start, end, emitter.memory()) else { return Ok(()) };
        self.has_overlapped = true;
        if context.reporter.first_time(&checks::RESERVE_OVERLAP, context.input.span_in_file()) {
            let name = quoted(names.labels().get(label).name.text());
            let message = format!("the room for {name}, from {start:04x} to {:04x}, {fault}", end - 1);
            let help = format!("move it or make it smaller; to step there and reserve nothing, write `|{end:04x}`");
            let error = Diagnostic::named(&checks::RESERVE_OVERLAP, context.input.span(), message);
            context.reporter.push(error.help(help));
        }
        Ok(())
    }
}

/// The operand is a number, or a label that is defined already.
fn value_of<'s>(operand: &'s [u8], names: &mut Namespace<'s>, context: &mut Context<'s>) -> Result<u32> {
    if operand.is_empty() {
        return Err(context.input.fault("needs a number or a label after it"));
    }
    if let Some(number) = spelling::number(operand) {
        return number.try_into().map_err(|_| context.input.fault("is too large").help("the most is ffffffff"));
    }
    let label = names.use_label(operand, context)?;
    Ok(names.value_now(label, context)?.into())
}

/// What is wrong with reserving the addresses from `start` up to `end`, if anything.
fn overlap(start: u32, end: u32, memory: &Memory) -> Option<String> {
    if start < RESET && end > RESET {
        return Some("runs from the zero page over 0100, where the program starts".to_owned());
    }
    if start <= PAGE && end > PAGE {
        return Some("passes the end of memory".to_owned());
    }
    let at = memory.first_written(start..end)?;
    Some(format!("covers the byte that is already written at {at:04x}"))
}
