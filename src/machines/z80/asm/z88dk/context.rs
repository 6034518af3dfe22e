//! The little that every part of the assembler needs: the settings, the current line, the messages, and a budget of
//! work.

use super::options::Options;
use super::text_uses::TextUses;
use crate::machines::z80::isa::{Cpu, Mode};
use crate::machines::z80::object::Line;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Sources, Span};

const EXPANSION_STEPS: Limit = Limit { max: 200_000_000, unit: "steps of expansion in a source" };

/// What a name, a chain of calls or the like costs, when an expansion makes it and it outlives the expansion.
pub const STEPS_TO_KEEP: usize = 32;
/// What a message from inside an expansion costs.
const STEPS_TO_REPORT: u64 = 1000;

/// How the current line may become one of the [known lines](super::known_lines).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Learnable {
    /// It depends on more than its text, or does more than give bytes: it has a text macro, say, or draws a message.
    Not,
    /// It has an expression beyond a plain number, which must be read again each time.
    AsPattern,
    AsBytes,
}

pub struct Context<'a, 's> {
    pub options: &'a Options,
    pub sources: &'s Sources,
    /// The expander leaves these for the reader of expressions.
    pub text_uses: TextUses<'s>,
    mode: Mode,
    diagnostics: Diagnostics<'s>,
    line: Line,
    is_in_c_source: bool,
    open_expansions: usize,
    steps: u64,
    learnable: Learnable,
    is_stopped: bool,
}

impl<'a, 's> Context<'a, 's> {
    pub fn new(options: &'a Options, diagnostics: Diagnostics<'s>) -> Self {
        Self {
            options,
            sources: diagnostics.sources(),
            text_uses: TextUses::default(),
            mode: options.mode,
            diagnostics,
            line: Line::default(),
            is_in_c_source: false,
            open_expansions: 0,
            steps: 0,
            learnable: Learnable::Not,
            is_stopped: false,
        }
    }

    /// That of the options, until `.ASSUME ADL` changes the CPU.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn cpu(&self) -> Cpu {
        self.mode.cpu
    }

    pub fn set_cpu(&mut self, cpu: Cpu) {
        self.mode.cpu = cpu;
    }

    /// How many bytes the CPU reaches in its present mode.
    pub fn address_space(&self) -> i64 {
        self.mode.cpu.address_space().into()
    }

    /// The line that was read last from a file. In a macro, that is the line of the call.
    pub fn line(&self) -> Line {
        self.line
    }

    pub fn set_line(&mut self, line: Line) {
        self.line = line;
    }

    /// Whether `C_LINE` has said that a C compiler wrote this part of the file.
    pub fn is_in_c_source(&self) -> bool {
        self.is_in_c_source
    }

    pub fn set_in_c_source(&mut self, is_in_c_source: bool) {
        self.is_in_c_source = is_in_c_source;
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.open_expansions > 0 {
            self.steps += STEPS_TO_REPORT;
        }
        self.forbid_learning();
        self.is_stopped |= diagnostic.is_fatal;
        self.diagnostics.push(diagnostic);
    }

    /// Ends the source after a fatal error, or if it brings nothing but messages.
    #[inline]
    pub fn check_messages(&self, span: Span) -> Result<()> {
        if self.is_stopped {
            Err(Diagnostic::already_reported().into_fatal())
        } else {
            self.diagnostics.check_count(span)
        }
    }

    pub fn report_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    pub fn diagnostics(&self) -> &Diagnostics<'s> {
        &self.diagnostics
    }

    pub fn into_diagnostics(self) -> Diagnostics<'s> {
        self.diagnostics
    }

    /// Counts work that a macro or a repeat can multiply, so that a runaway source soon ends in an error.
    #[inline]
    pub fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        EXPANSION_STEPS.spend(&mut self.steps, steps as u64, span)
    }

    pub fn enter_expansion(&mut self) {
        self.open_expansions += 1;
    }

    pub fn leave_expansion(&mut self) {
        self.open_expansions -= 1;
    }

    /// For the next line.
    pub fn allow_learning(&mut self) {
        self.learnable = Learnable::AsBytes;
    }

    pub fn forbid_learning(&mut self) {
        self.learnable = Learnable::Not;
    }

    pub fn forbid_learning_bytes(&mut self) {
        self.learnable = self.learnable.min(Learnable::AsPattern);
    }

    pub fn learnable(&self) -> Learnable {
        self.learnable
    }
}
