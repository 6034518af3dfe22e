//! The state of one assembly, the loop that reads its tokens, and the way that they write.

use foldhash::HashMap;

use super::blocks::Blocks;
use super::checks;
use super::debug_info::Owners;
use super::input::{Ended, Input};
use super::labels::Labels;
use super::macros::MacroId;
use super::memory::{Breach, Memory, PAGE, Written};
use super::opcode::BRK;
use super::padding::Reserving;
use super::references::Pending;
use super::run::Run;
use super::tokens::{CODE, Runes};
use crate::object::Content;
use crate::source::{Diagnostic, FileId, Result, Span, quoted};

/// The main file, or one sub-assembly.
pub struct Assembly<'r, 's> {
    pub run: &'r mut Run<'s>,
    /// For a sub-assembly, its index in the run.
    pub sub_assembly: Option<usize>,
    pub input: Input<'s>,
    pub memory: Memory,
    pub labels: Labels<'s>,
    pub scope: &'s [u8],
    pub macros: HashMap<&'s [u8], MacroId>,
    /// Those that start the name of a macro.
    pub runes_off: Runes,
    pub blocks: Blocks,
    pub reserving: Reserving,
    /// The tokens such as `[word` that were dropped.
    pub glued_brackets: Vec<Span>,
    /// In the order of the source.
    pub pending: Vec<Pending>,
    /// The name in each `\+`.
    pub exports: Vec<(&'s [u8], Span)>,
    /// The address and the token of an open `[^`.
    pub inline: Option<(u32, Span)>,
    /// Empty unless the job asks for debug information.
    pub owners: Owners,
}

impl<'r, 's> Assembly<'r, 's> {
    pub fn main(run: &'r mut Run<'s>) -> Self {
        let memory = Memory::new(run.dialect);
        Self::new(run, memory, b"on-reset")
    }

    pub fn new(run: &'r mut Run<'s>, memory: Memory, scope: &'s [u8]) -> Self {
        Self {
            sub_assembly: None,
            input: Input::new(run.sources, run.dialect),
            memory,
            labels: Labels::default(),
            scope,
            macros: HashMap::default(),
            runes_off: Runes::default(),
            blocks: Blocks::default(),
            reserving: Reserving::default(),
            glued_brackets: Vec::new(),
            pending: Vec::new(),
            exports: Vec::new(),
            inline: None,
            owners: Owners::default(),
            run,
        }
    }

    /// Reads a file to its end, with all that it includes and calls.
    pub fn parse_file(&mut self, file: FileId, from: Option<Span>) {
        if self.run.is_stopped {
            return;
        }
        if let Err(error) = self.enter(file, from) {
            self.run.stop(error);
        }
        while !self.run.is_stopped {
            if let Some(token) = self.next_token() {
                let result = self.parse_token(token);
                self.run.report(result);
                continue;
            }
            match self.input.pop() {
                Some(Ended::File(file)) => self.run.includes.leave(file),
                Some(Ended::Macro(id)) => self.run.macros.list[id].is_running = false,
                None => break,
            }
        }
    }

    pub fn enter(&mut self, file: FileId, from: Option<Span>) -> Result<()> {
        let (text, start) = self.run.includes.enter(file, from)?;
        self.run.is_all_ascii &= text.is_ascii();
        self.input.push_file(text, start);
        Ok(())
    }

    pub fn finish_parsing(&mut self) {
        if let Some((_, span)) = self.inline.take().filter(|_| !self.run.is_stopped) {
            self.run.diagnostics.push(Diagnostic::error(span, "`[^` is never closed").help("end it with `]^`"));
        }
    }

    /// The file that the current token names.
    pub fn find_file(&mut self, path: &[u8]) -> Result<FileId> {
        if path.is_empty() {
            return Err(self.fault("needs the name of a file after it"));
        }
        self.run.includes.find(path, self.input.span())
    }

    /// An error whose message starts with the current token.
    #[cold]
    pub fn fault(&mut self, predicate: impl AsRef<str>) -> Diagnostic {
        let span = self.input.span();
        Diagnostic::error(span, self.about(span, predicate.as_ref()))
    }

    pub fn about(&self, span: Span, predicate: &str) -> String {
        format!("{} {predicate}", quoted(self.run.sources.spelling(span)))
    }

    pub fn emit(&mut self, bytes: &[u8], content: Content) -> Result<()> {
        if self.run.recorder.is_some() {
            self.claim(self.memory.address(), bytes.len(), content);
        }
        let written = self.memory.write(bytes);
        self.judge(written)
    }

    pub fn emit_break(&mut self) -> Result<()> {
        let at = self.memory.address();
        self.emit(&[BRK], CODE)?;
        self.memory.note_break(at);
        Ok(())
    }

    pub fn judge(&mut self, written: Written) -> Result<()> {
        written.or_else(|(breach, at)| self.report_breach(breach, at))
    }

    #[cold]
    fn report_breach(&mut self, breach: Breach, at: u32) -> Result<()> {
        let (base, length) = (self.memory.base(), self.memory.length());
        let (place, help) = match breach {
            Breach::Overwrite => {
                self.report_overwrite(at);
                return Ok(());
            }
            _ if self.memory.is_repeat(breach) => return Err(Diagnostic::already_reported()),
            Breach::ZeroPage => ("in the zero page", "a ROM starts at 0100; go there with `|0100`".to_owned()),
            Breach::PastEnd => ("past the end of memory", format!("the last address is {:04x}", PAGE - 1)),
            Breach::BelowBase => ("below its sub-assembly", format!("that starts at {base:04x}, where its `^` stood")),
            Breach::BelowLength => ("out of order", format!("the program already reaches {length:04x}")),
        };
        Err(self.fault(format!("writes at {at:04x}, {place}")).help(help))
    }

    fn report_overwrite(&mut self, at: u32) {
        if self.memory.is_repeat(Breach::Overwrite) || !self.run.is_first_message(&checks::OVERWRITE, self.input.spot())
        {
            return;
        }
        let span = self.input.span();
        let message = self.about(span, &format!("overwrites the byte at {at:04x}"));
        let length = self.memory.length();
        let help = format!(
            "to keep both, move this to {length:04x} or above; to fill a place in later, leave it as `$` padding or `00`"
        );
        self.run.diagnostics.push(Diagnostic::named(&checks::OVERWRITE, span, message).help(help));
    }
}
