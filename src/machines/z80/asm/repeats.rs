//! `REPT`, `REPTI` and `REPTC`.

use super::Assembler;
use super::directive::Early;
use super::macros::{split_arguments, statement_arguments};
use super::reader::{STEPS_TO_KEEP, Source};
use super::text_macros::{Role, TextMacros};
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{Cursor, Kind, Token};

/// What a repeat is charged for itself, and for each token that waits for its pass.
const STEPS_TO_HOLD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepeatKind {
    Count,
    List,
    Bytes,
}

pub struct Repeat<'s> {
    pub span: Span,
    passes: Passes<'s>,
}

/// Those that are still to come.
enum Passes<'s> {
    Count(i64),
    /// A variable, and its texts in reverse.
    Texts(Token<'s>, Vec<Vec<Token<'s>>>),
}

impl<'s> Repeat<'s> {
    /// Says whether there is another.
    #[inline]
    pub fn start_pass(&mut self, text_macros: &mut TextMacros<'s>) -> bool {
        match &mut self.passes {
            Passes::Count(left) => {
                *left -= 1;
                *left >= 0
            }
            Passes::Texts(variable, texts) => {
                texts.pop().map(|text| text_macros.assign(variable, &text, Role::Text)).is_some()
            }
        }
    }
}

impl<'s> Assembler<'_, 's> {
    pub fn repeat(&mut self, kind: RepeatKind, operands: Cursor<'_, 's>) -> Result<()> {
        let (word, passes) = (operands.previous(), self.passes(kind, operands));
        let statements = self.read_block(word, Early::EndRepeat)?;
        self.reader.spend(STEPS_TO_HOLD, word.span)?;
        let passes = match passes? {
            Passes::Count(_) if statements.is_empty() => return Ok(()),
            passes => passes,
        };
        self.push_input(Source::Repeat(Repeat { span: word.span, passes }), statements, word.span)
    }

    fn passes(&mut self, kind: RepeatKind, mut operands: Cursor<'_, 's>) -> Result<Passes<'s>> {
        if kind == RepeatKind::Count {
            return self.with_expanded(operands, Self::pure_value).map(Passes::Count);
        }
        let variable = self.name_to_define(&mut operands)?;
        operands.expect(Kind::Comma, "`,`")?;
        let mut texts = if kind == RepeatKind::List {
            self.list_texts(variable.span, operands)
        } else {
            self.with_expanded(operands, Self::byte_texts)
        }?;
        texts.reverse();
        Ok(Passes::Texts(variable, texts))
    }

    fn list_texts(&mut self, variable: Span, operands: Cursor<'_, 's>) -> Result<Vec<Vec<Token<'s>>>> {
        let (list, extra) = statement_arguments(operands.rest());
        Cursor::after(operands.previous(), extra).finish()?;
        let empty = || Diagnostic::error(operands.previous().span, "an argument of `REPTI` cannot be empty");
        let expanded = |argument: &[Token<'s>]| {
            let mut text = argument.to_vec();
            self.expand(&mut text)?;
            self.unmark_uses(&mut text);
            self.text_macros.sums.write_out(&mut text)?;
            self.reader.spend(STEPS_TO_KEEP + STEPS_TO_HOLD * text.len(), variable)?;
            if text.is_empty() { Err(empty()) } else { Ok(text) }
        };
        split_arguments(list).into_iter().map(expanded).collect()
    }

    fn byte_texts(&mut self, mut operands: Cursor<'_, 's>) -> Result<Vec<Vec<Token<'s>>>> {
        let token =
            [Kind::String, Kind::Number, Kind::Character, Kind::Name].into_iter().find_map(|kind| operands.eat(kind));
        let token = token.ok_or_else(|| operands.expected("a string, a number or a name"))?;
        operands.finish()?;
        let bytes = if token.kind == Kind::String { self.string_bytes(token) } else { self.pasted_spelling(token) };
        LINE_TOKENS.check(bytes.len() as u64, token.span)?;
        self.reader.spend(STEPS_TO_KEEP * bytes.len(), token.span)?;
        Ok(bytes.into_iter().map(|byte| vec![Token::new(Kind::Number, b"", token.span, (byte as i8).into())]).collect())
    }
}
