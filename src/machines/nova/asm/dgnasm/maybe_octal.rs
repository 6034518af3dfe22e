//! Old subroutines often have no directive at all. They assemble in either dialect, but `377` is octal only in `dg`.

use super::keywords;
use super::lexer::{is_string, lex_line};
use crate::machines::nova::asm::dg;
use crate::machines::nova::checks;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Span, quoted};
use crate::syntax::lexing::statement_of;
use crate::syntax::{Kind, Token};

pub fn warn_if_octal(file: FileId, diagnostics: &mut Diagnostics) {
    if !diagnostics.wants(&checks::MAYBE_OCTAL) {
        return;
    }
    let Ok(text) = diagnostics.sources().source_text(file) else { return };
    let Some(number) = first_doubtful_number(text, Span::start_of(file, ChainId::ROOT)) else { return };
    let message = format!("{} is read as decimal, but this source may mean octal", quoted(number.text));
    diagnostics.push(
        Diagnostic::named(&checks::MAYBE_OCTAL, number.span, message).help(
            "if it is in Data General's own language, build it with `--dialect dg`; if not, say `--dialect dgnasm`",
        ),
    );
}

/// The first number of several digits, unless anything in the text speaks for `dgnasm`.
fn first_doubtful_number(text: &[u8], file: Span) -> Option<Token<'_>> {
    let mut first = None;
    let mut line = Vec::new();
    let mut start = 0;
    while start < text.len() {
        line.clear();
        start = lex_line(text, start, file, &mut line);
        if statement_of(&line).first().is_some_and(is_directive) || line.iter().any(is_string) {
            return None;
        }
        for number in line.iter().filter(|token| token.text[0].is_ascii_digit()) {
            match number.text {
                digits if !digits.iter().all(|digit| (b'0'..=b'7').contains(digit)) => return None,
                [_] => {}
                [b'0', ..] => return None,
                _ => first = first.or(Some(*number)),
            }
        }
    }
    first
}

/// A directive of `dg` counts too, since its error has a hint of its own.
fn is_directive(word: &Token) -> bool {
    word.kind == Kind::Hash || keywords::directive(word.text).is_some() || dg::Directive::of(word).is_some()
}
