//! What the macro layer needs of the assembler that it serves.

use super::directive::Directive;
use super::table::MacroNames;
use crate::object::Notes;
use crate::source::{Diagnostic, Diagnostics, Includes, Result, Span};
use crate::syntax::{Cursor, Token, lexing, split_at_commas};

/// A machine's assembler, which gets each line that is not the layer's own.
pub trait MacroHost<'s> {
    /// Includes count towards the limit on nesting, as macro calls do.
    const COUNTS_INCLUDES: bool;

    /// Adds the tokens of the line that starts at `start` in `text`, and gives the start of the next.
    fn lex_line(&mut self, text: &'s [u8], start: usize, file: Span, tokens: &mut Vec<Token<'s>>) -> usize;

    /// The name of the label that the tokens start with, and the tokens after it.
    #[inline]
    fn split_label<'t>(tokens: &'t [Token<'s>]) -> Option<(&'t Token<'s>, &'t [Token<'s>])> {
        lexing::split_label(tokens)
    }

    /// Which of the layer's directives a statement is, if any.
    fn directive(&self, statement: &[Token<'s>]) -> Option<Directive>;

    /// Whether this first word is `.equ` without its mark. A macro or an alias of that spelling wins.
    #[inline]
    fn is_bare_equ(&self, _word: &Token<'s>) -> bool {
        false
    }

    /// The arguments or parameters of a macro, when they are not in parentheses.
    fn split_list<'t>(tokens: &'t [Token<'s>]) -> Vec<&'t [Token<'s>]> {
        split_at_commas(tokens).collect()
    }

    fn define_label(&mut self, name: &Token<'s>) -> Result<()>;

    /// Assembles at least one token.
    fn statement(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()>;

    /// Whether this body of a definition makes a constant, and not a text alias.
    fn is_constant(&mut self, body: &[Token<'s>]) -> bool;

    fn define_constant(&mut self, name: &Token<'s>, body: &[Token<'s>]) -> Result<()>;

    /// Frees the name, if it is a constant's.
    fn forget_constant(&mut self, name: &Token<'s>) -> Result<()>;

    /// Whether a label or constant of this name is defined above.
    fn is_defined(&self, name: &Token<'s>) -> bool;

    /// The value of a condition, or of a count of repeats.
    fn evaluate_now(&mut self, expression: Cursor<'_, 's>) -> Result<i64>;

    /// The path of an include, or the text of an error.
    fn text(&self, operand: Cursor<'_, 's>) -> Result<Vec<u8>>;

    /// Those of the module, if it keeps any.
    fn notes(&mut self) -> Option<&mut Notes<'s>>;

    fn includes(&mut self) -> &mut Includes<'s>;

    fn diagnostics(&mut self) -> &mut Diagnostics<'s>;
}

/// A line's statement, and which of the layer's directives that is, with its operands.
pub struct Parts<'t, 's> {
    pub statement: &'t [Token<'s>],
    pub directive: Option<(Directive, Cursor<'t, 's>)>,
}

impl<'t, 's> Parts<'t, 's> {
    #[inline]
    pub fn of<H: MacroHost<'s>>(line: &'t [Token<'s>], host: &H) -> Self {
        let mut statement = line;
        while let Some((_, rest)) = H::split_label(statement) {
            statement = rest;
        }
        let directive = if statement.is_empty() { None } else { host.directive(statement) };
        let with_operands = |directive| (directive, Cursor::after(&statement[0], &statement[1..]));
        Self { statement, directive: directive.map(with_operands) }
    }
}

/// Records an error that reading can go on from. Gives back one after which it must stop.
#[cold]
pub fn report<'s>(error: Diagnostic, host: &mut impl MacroHost<'s>) -> Result<()> {
    if error.is_fatal {
        return Err(error);
    }
    let place = error.place.clone();
    host.diagnostics().push(error);
    host.diagnostics().check_count(place)
}

/// The same for a result. It gives `None` for an error that it has recorded.
pub fn reported<'s, T>(result: Result<T>, host: &mut impl MacroHost<'s>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) => report(error, host).map(|()| None),
    }
}
