//! The directives that say something, and those that are answered with a message.

use crate::machines::z80::asm::classic::context::Context;
use crate::machines::z80::asm::classic::expression::{self, Bits, strings};
use crate::machines::z80::checks;
use crate::source::{Diagnostic, Result, escaped, quoted};
use crate::syntax::{Cursor, Kind, Token, span_of, spell};

/// The rest of the statement, without the quotes of a lone string.
fn text(operands: &mut Cursor) -> String {
    match operands.take_rest() {
        [string] if string.kind == Kind::String => escaped(strings::inside(string)).into_owned(),
        tokens => escaped(&spell(tokens)).into_owned(),
    }
}

pub fn assert<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let start = *operands;
    let value = expression::read(operands, Bits::Truth, cx)?;
    let condition = operands.since(start);
    let reason = operands.eat(Kind::Comma).map(|_| text(operands));
    if value.number != 0 || value.is_guess {
        return Ok(());
    }
    let reason = reason.unwrap_or_else(|| quoted(spell(condition)));
    Err(Diagnostic::error(span_of(condition), format!("the assertion fails: {reason}")))
}

pub fn error(operands: &mut Cursor) -> Diagnostic {
    Diagnostic::error(operands.previous().span, text(operands))
}

pub fn warning(operands: &mut Cursor) -> Diagnostic {
    Diagnostic::named(&checks::USER, operands.previous().span, text(operands))
}

pub fn display<'s>(operands: &mut Cursor<'_, 's>, cx: &mut Context<'s>) -> Result<()> {
    let word = operands.previous();
    let mut line = Vec::new();
    let mut form = b'H';
    loop {
        match operands.rest() {
            [slash, Token { text: [letter], .. }, ..]
                if slash.kind == Kind::Slash && b"ABCDHLT".contains(&letter.to_ascii_uppercase()) =>
            {
                form = letter.to_ascii_uppercase();
                operands.advance();
                operands.advance();
            }
            [string, rest @ ..] if string.kind == Kind::String && !rest.first().is_some_and(expression::is_infix) => {
                line.extend(strings::bytes_of(string, cx));
                operands.advance();
            }
            _ => {
                let number = expression::read(operands, Bits::Word, cx)?.number;
                line.extend(shown(number, std::mem::replace(&mut form, b'H')).bytes());
            }
        }
        if operands.eat(Kind::Comma).is_none() {
            cx.spend(line.len(), word.span)?;
            cx.report(Diagnostic::printed(word.span, escaped(&line)));
            return Ok(());
        }
    }
}

fn shown(number: i32, form: u8) -> String {
    let byte = number as u8;
    match form {
        b'D' => number.to_string(),
        b'A' => format!("0x{number:04X}, {number}"),
        b'B' => format!("%{:04b}'{:04b}", byte >> 4, byte & 15),
        b'C' => format!("'{}'", byte.escape_ascii()),
        _ => format!("0x{number:04X}"),
    }
}

pub fn unwritten(word: &Token) -> Diagnostic {
    let message = format!("{} is ignored, and its file is not written", quoted(word.text));
    Diagnostic::named(&checks::IGNORED_DIRECTIVE, word.span, message).help("`--sym` and `--map` write the symbols")
}

pub fn unsupported(word: &Token) -> Diagnostic {
    let error = Diagnostic::error(word.span, format!("polyasm does not support {}", quoted(word.text)));
    let name = word.text.to_ascii_lowercase();
    let runs_something = name.ends_with(b"lua") || name.ends_with(b"shellexec");
    error.maybe_help(runs_something.then(|| "it runs no script or program that a source names".into()))
}
