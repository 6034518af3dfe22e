//! Constants, text aliases, includes, conditions, repeats and macros, for the DCPU-16, the Nova and Audr32.
//!
//! The layer stands between a machine's lexer and its statements. It pulls lines of tokens from a stack of inputs,
//! on which a file, a macro call and a repeat are all alike. It acts on the lines that are its own, and hands the rest
//! to the machine, its [`MacroHost`]. Nothing here recurses.

mod aliases;
mod blocks;
mod body;
mod conditions;
mod definitions;
mod directive;
mod host;
mod inputs;
mod quotes;
mod spaces;
mod table;

use self::definitions::Definitions;
pub use self::directive::Directive;
use self::directive::nothing_to_close;
pub use self::host::MacroHost;
use self::host::report;
use self::inputs::Inputs;
pub use self::table::MacroNames;
use super::{Cursor, Token, span_of};
use crate::object::MacroNote;
use crate::source::{Diagnostic, FileId, Result, quoted};

/// The macros and aliases of one module, and the inputs that are open.
pub struct MacroLayer<'s> {
    inputs: Inputs<'s>,
    definitions: Definitions<'s>,
}

impl<'s> MacroLayer<'s> {
    pub fn new(wants_debug_info: bool, wants_transcript: bool) -> Self {
        Self { inputs: Inputs::new(wants_transcript), definitions: Definitions::new(wants_debug_info) }
    }

    /// Assembles a file. Definitions carry over to the next one.
    pub fn read<H: MacroHost<'s>>(&mut self, file: FileId, host: &mut H) {
        let opened = self.inputs.push_file(file, None, host);
        host.diagnostics().report(opened);
        let mut line = Vec::new();
        while !self.inputs.is_empty() {
            let outcome = match self.inputs.next_line(&mut line, host) {
                Ok(true) => self.line(&mut line, host),
                Ok(false) => {
                    self.inputs.end_of_input(host);
                    continue;
                }
                Err(error) => Err(error),
            };
            if let Err(fatal) = outcome.or_else(|error| report(error, host)) {
                self.inputs.abandon(host);
                host.diagnostics().push(fatal);
            }
        }
    }

    /// Where each macro and alias is defined and used, sorted by name.
    pub fn into_notes(self) -> Vec<MacroNote<'s>> {
        self.definitions.into_notes()
    }

    #[inline(always)]
    fn line<H: MacroHost<'s>>(&mut self, line: &mut Vec<Token<'s>>, host: &mut H) -> Result<()> {
        if let Some(first) = line.first() {
            host.diagnostics().check_count(first.span)?;
        }
        self.inputs.transcribe(line, false, host);
        if self.inputs.is_beyond_ascii()
            && let Some(space) = spaces::take_out(line)
        {
            let is_readable = !space.follows_hash(line);
            report(space.error, host)?;
            if !is_readable {
                return Ok(());
            }
        }
        self.definitions.replace_aliases(line, host)?;
        let mut statement = line.as_slice();
        while let Some((label, rest)) = H::split_label(statement) {
            host.define_label(label).or_else(|error| report(error, host))?;
            statement = rest;
        }
        let [word, operands @ ..] = statement else { return Ok(()) };
        match host.directive(statement) {
            Some(directive) => self.directive(directive, Cursor::after(word, operands), host),
            None if self.definitions.is_macro(word) => self.definitions.call(statement, &mut self.inputs, host),
            None if host.is_bare_equ(word) => self.directive(Directive::Equ, Cursor::after(word, operands), host),
            None => host.statement(statement, self.definitions.macro_names()),
        }
    }

    #[inline(never)]
    fn directive<H: MacroHost<'s>>(
        &mut self,
        directive: Directive,
        operands: Cursor<'_, 's>,
        host: &mut H,
    ) -> Result<()> {
        let Self { inputs, definitions } = self;
        let word = operands.previous();
        match directive {
            Directive::Equ => definitions.define(operands, inputs, host),
            Directive::Undefine => definitions.undefine(operands, host),
            Directive::Macro => definitions.define_macro(operands, inputs, host),
            Directive::Include => {
                let path = host.text(operands)?;
                let span = word.span.to(span_of(operands.rest()));
                let file = host.includes().find(&path, span)?;
                inputs.push_file(file, Some(span), host)
            }
            Directive::Error => {
                let text = host.text(operands)?;
                Err(Diagnostic::error(word.span, format!("the source reports an error: {}", quoted(text))))
            }
            Directive::If | Directive::IfDef | Directive::IfNotDef => {
                conditions::open(directive, operands, inputs, definitions, host)
            }
            Directive::ElseIf | Directive::Else => {
                conditions::leave_branch(directive, operands, inputs, definitions, host)
            }
            Directive::EndIf | Directive::End => conditions::close(operands, inputs),
            Directive::Repeat => blocks::repeat(operands, inputs, host),
            Directive::EndRepeat | Directive::EndMacro => Err(nothing_to_close(word)),
        }
    }
}
