//! Writing to memory on behalf of a token.
//!
//! [`Memory`] knows the rules for writing, and nothing of the source. The emitter turns a broken rule into a message
//! about the current token, and records which token each byte came from. Every change to memory goes through it.

use std::ops::Range;

use super::owners::{Emission, Owners};
use super::ram::{Breach, Memory, Written};
use crate::machines::uxn::asm::context::{Context, Input, Reporter};
use crate::machines::uxn::asm::dialect::Dialect;
use crate::machines::uxn::checks;
use crate::machines::uxn::isa::{BRK, PAGE, RESET};
use crate::object::Content;
use crate::source::{Diagnostic, Result, Span};

/// Finished bytes that have been taken out of memory.
pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Empty unless the job asks for debug information.
    pub emissions: Vec<Emission>,
    /// The addresses that each `$` has stepped over, for the debug information of the main program.
    pub reserved: Vec<Range<u32>>,
}

/// An open `[^`. Its tokens are assembled in place, and its `]^` moves their bytes to expanded memory.
#[derive(Clone, Copy)]
struct InlineBlock {
    start: u32,
    opening: Span,
}

pub struct Emitter {
    memory: Memory,
    /// Present if the job asks for debug information.
    owners: Option<Owners>,
    inline: Option<InlineBlock>,
}

impl Emitter {
    pub fn new(dialect: Dialect, records_owners: bool) -> Self {
        Self { memory: Memory::new(dialect), owners: records_owners.then(Owners::default), inline: None }
    }

    /// The emitter of a sub-assembly that starts at `base`.
    pub fn fork(&self, base: u16) -> Self {
        let owners = self.owners.is_some().then(Owners::default);
        Self { memory: self.memory.fork(base.into()), owners, inline: None }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn seek(&mut self, address: u32) {
        self.memory.seek(address);
    }

    /// Steps over bytes, and leaves them unwritten.
    pub fn pad(&mut self, count: u32) {
        let start = self.memory.address();
        self.memory.pad(count);
        if let Some(owners) = &mut self.owners {
            owners.reserved.push(start..self.memory.address());
        }
    }

    /// Steps over bytes that [`Self::store`] has written, and takes them into the program.
    pub fn skip_stored(&mut self, count: u32) {
        self.memory.skip(count);
        self.memory.raise_length();
    }

    pub fn set_length(&mut self, length: u32, input: &mut Input) -> Result<()> {
        let base = self.memory.base();
        if length < base {
            return Err(input.fault(format!("sets the length to {length:04x}, below its sub-assembly at {base:04x}")));
        }
        self.memory.set_length(length);
        Ok(())
    }

    /// The memory from the address on. It is empty unless it can be filled with no checks and no record of tokens.
    #[inline]
    pub fn room(&mut self) -> &mut [u8] {
        if self.owners.is_none() { self.memory.room() } else { &mut [] }
    }

    /// Counts the first bytes of the room as written.
    #[inline]
    pub fn advance(&mut self, count: u32) {
        self.memory.advance(count);
    }

    /// Writes bytes at the address, and moves on.
    pub fn emit(&mut self, bytes: &[u8], content: Content, context: &mut Context) -> Result<()> {
        if let Some(owners) = &mut self.owners {
            owners.claim(self.memory.address(), bytes.len(), context.input.span(), content);
        }
        let written = self.memory.write(bytes);
        self.check(written, context)
    }

    pub fn emit_break(&mut self, context: &mut Context) -> Result<()> {
        let at = self.memory.address();
        self.emit(&[BRK], Content::Code(None), context)?;
        self.memory.note_break(at);
        Ok(())
    }

    /// Writes a byte away from the address, under the same rules as [`Self::emit`].
    pub fn store(&mut self, at: u32, byte: u8, context: &mut Context) -> Result<()> {
        if let Some(owners) = &mut self.owners {
            owners.claim(at, 1, context.input.span(), Content::Data);
        }
        let stored = self.memory.store(at, byte);
        self.check(stored, context)
    }

    /// Writes bytes anywhere, under no rules. A byte that is patched in this way still belongs to its first token.
    pub fn poke(&mut self, at: u32, bytes: &[u8], input: &mut Input) {
        self.memory.poke(at, bytes);
        if let Some(owners) = &mut self.owners {
            owners.claim_unowned(at, bytes.len(), input.span());
        }
    }

    /// The bytes of an operand, for the reference at `token` to fill in. They are its own again, if it had lost them.
    #[inline]
    pub fn operand_mut(&mut self, at: u32, size: usize, token: Span, content: Content) -> &mut [u8] {
        if let Some(owners) = &mut self.owners {
            owners.claim(at, size, token, content);
        }
        self.memory.slice_mut(at..at + size as u32)
    }

    #[inline]
    fn check(&mut self, written: Written, context: &mut Context) -> Result<()> {
        match written {
            Ok(()) => Ok(()),
            Err((breach, at)) => self.report_breach(breach, at, context),
        }
    }

    #[cold]
    fn report_breach(&mut self, breach: Breach, at: u32, context: &mut Context) -> Result<()> {
        let is_repeat = self.memory.note_breach(breach);
        let base = self.memory.base();
        let length = self.memory.length();
        let (place, help) = match breach {
            Breach::Overwrite => {
                if !is_repeat {
                    report_overwrite(at, length, context);
                }
                return Ok(());
            }
            _ if is_repeat => return Err(Diagnostic::already_reported()),
            Breach::ZeroPage => ("in the zero page", "a ROM starts at 0100; go there with `|0100`".to_owned()),
            Breach::PastEnd => ("past the end of memory", format!("the last address is {:04x}", PAGE - 1)),
            Breach::BelowBase => ("below its sub-assembly", format!("that starts at {base:04x}, where its `^` stood")),
            Breach::BelowLength => ("out of order", format!("the program already reaches {length:04x}")),
        };
        Err(context.input.fault(format!("writes at {at:04x}, {place}")).help(help))
    }

    /// `[^`
    pub fn open_inline(&mut self, input: &mut Input) -> Result<()> {
        self.refuse_inline("another", input)?;
        let start = self.memory.address();
        let lowest = self.memory.length().max(RESET);
        self.inline = Some(InlineBlock { start, opening: input.span() });
        if start < lowest {
            // Otherwise each token of the block would fail for the same reason.
            self.memory.seek(lowest);
            let error = input.fault(format!("stands at {start:04x}, below {lowest:04x}"));
            return Err(error.help("its tokens are assembled in place, so it needs free memory above the zero page"));
        }
        Ok(())
    }

    /// `]^` takes the bytes of the block out of memory, as if they had never been written.
    pub fn close_inline(&mut self, context: &mut Context) -> Result<Chunk> {
        let Some(InlineBlock { start, opening }) = self.inline.take() else {
            return Err(context.input.fault("has no `[^` before it"));
        };
        let end = self.memory.address();
        if end < start || end > PAGE {
            let place = if end < start { "before its `[^`" } else { "past the end of memory" };
            let error = context.input.fault(format!("stands at {end:04x}, {place}"));
            return Err(error.note(opening, "the block opens here"));
        }
        context.budget.count_assembled_bytes((end - start) as usize, opening)?;
        Ok(Chunk { bytes: self.memory.cut(start), emissions: self.take_emissions(start..end), reserved: Vec::new() })
    }

    /// Refuses the current token, which is `what`, inside `[^ ]^`. Those bytes move, so nothing may keep their address.
    #[inline]
    pub fn refuse_inline(&self, what: &str, input: &mut Input) -> Result<()> {
        let Some(block) = self.inline else { return Ok(()) };
        let error = input.fault(format!("is inside a `[^ ]^` block, which cannot hold {what}"));
        Err(error.note(block.opening, "it opens here"))
    }

    /// At the end of the source, refuses a `[^` that is still open.
    pub fn refuse_open_inline(&mut self, reporter: &mut Reporter) {
        if let Some(block) = self.inline.take()
            && !reporter.is_stopped()
        {
            reporter.push(Diagnostic::error(block.opening, "`[^` is never closed").help("end it with `]^`"));
        }
    }

    /// All that a sub-assembly has written.
    pub fn into_chunk(mut self) -> Chunk {
        let range = self.memory.base()..self.memory.end();
        Chunk {
            bytes: self.memory.slice(range.clone()).to_vec(),
            emissions: self.take_emissions(range),
            reserved: Vec::new(),
        }
    }

    /// The main program, from 0100 to `end`.
    pub fn into_rom(mut self, end: u32) -> Chunk {
        let emissions = self.take_emissions(RESET..end);
        let reserved = self.owners.map(|owners| owners.reserved).unwrap_or_default();
        Chunk { bytes: self.memory.into_rom(end), emissions, reserved }
    }

    fn take_emissions(&mut self, range: Range<u32>) -> Vec<Emission> {
        let Some(owners) = &mut self.owners else { return Vec::new() };
        owners.take(range)
    }
}

fn report_overwrite(at: u32, length: u32, context: &mut Context) {
    if !context.reporter.first_time(&checks::OVERWRITE, context.input.span_in_file()) {
        return;
    }
    let span = context.input.span();
    let message = context.reporter.about(span, &format!("overwrites the byte at {at:04x}"));
    let help = format!(
        "to keep both, move this to {length:04x} or above; to fill a place in later, leave it as `$` padding or `00`"
    );
    context.reporter.push(Diagnostic::named(&checks::OVERWRITE, span, message).help(help));
}
