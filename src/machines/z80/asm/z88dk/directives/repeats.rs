//! `REPT`, `REPTI` and `REPTC`.

use crate::machines::z80::asm::z88dk::context::{Context, STEPS_TO_KEEP};
use crate::machines::z80::asm::z88dk::directive::{Early, RepeatKind};
use crate::machines::z80::asm::z88dk::input::{
    FrameKind, Passes, Preprocessor, pasted_spelling, split_arguments, statement_arguments,
};
use crate::machines::z80::asm::z88dk::lexer::string_bytes;
use crate::machines::z80::asm::z88dk::output::{Purpose, Sections, Values};
use crate::machines::z80::object::ValueKind;
use crate::source::{Diagnostic, Result, Span};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{Cursor, Kind, Token, span_of};

/// What a repeat is charged for itself, and for each token that waits for its pass.
const STEPS_TO_HOLD: usize = 16;

/// The text of the variable in each pass.
type Texts<'s> = Vec<Vec<Token<'s>>>;

pub fn repeat<'s>(
    kind: RepeatKind,
    operands: Cursor<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let word = operands.previous();
    // After a fault in the operands the block is read all the same, so that its statements are not assembled.
    let passes = read_passes(kind, operands, input, values, cx);
    let statements = input.read_block(word, Early::EndRepeat, cx)?;
    cx.spend(STEPS_TO_HOLD, word.span)?;
    match passes? {
        Passes::Count(_) if statements.is_empty() => Ok(()),
        passes => input.push(FrameKind::Repeat(passes, word.span), statements, word.span, cx),
    }
}

fn read_passes<'s>(
    kind: RepeatKind,
    mut operands: Cursor<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<Passes<'s>> {
    if kind == RepeatKind::Count {
        let expanded = input.expanded(operands, values.sections(), cx)?;
        return read_count(expanded.cursor(), values, cx).map(Passes::Count);
    }
    let sections = values.sections();
    let variable = input.name_to_define(&mut operands, sections, cx)?;
    operands.expect(Kind::Comma, "`,`")?;
    let mut texts = match kind {
        RepeatKind::List => list_texts(variable.span, operands, input, sections, cx)?,
        _ => byte_texts(input.expanded(operands, sections, cx)?.cursor(), cx)?,
    };
    texts.reverse();
    Ok(Passes::Texts(variable, texts))
}

/// Any addresses in the count must cancel.
fn read_count<'s>(mut operands: Cursor<'_, 's>, values: &mut Values<'s>, cx: &mut Context<'_, 's>) -> Result<i64> {
    values.sections_mut().start_statement();
    let tokens = operands.rest();
    let count = values.known(&mut operands, Purpose::Count, cx)?;
    operands.finish()?;
    match values.evaluate().kind {
        ValueKind::Constant => Ok(count),
        _ => Err(Diagnostic::error(span_of(tokens), "this is an address, and a constant is needed here")),
    }
}

fn list_texts<'s>(
    variable: Span,
    operands: Cursor<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    sections: &Sections,
    cx: &mut Context<'_, 's>,
) -> Result<Texts<'s>> {
    let (list, extra) = statement_arguments(operands.rest());
    Cursor::after(operands.previous(), extra).finish()?;
    let mut texts = Vec::new();
    for argument in split_arguments(list) {
        let mut text = argument.to_vec();
        input.expand(&mut text, sections, cx)?;
        cx.text_uses.unmark(&mut text);
        input.text_macros.sums.write_out(&mut text)?;
        cx.spend(STEPS_TO_KEEP + STEPS_TO_HOLD * text.len(), variable)?;
        if text.is_empty() {
            return Err(Diagnostic::error(operands.previous().span, "an argument of `REPTI` cannot be empty"));
        }
        texts.push(text);
    }
    Ok(texts)
}

fn byte_texts<'s>(mut operands: Cursor<'_, 's>, cx: &mut Context) -> Result<Texts<'s>> {
    let Some(token) = operands
        .peek()
        .filter(|token| matches!(token.kind, Kind::String | Kind::Number | Kind::Character | Kind::Name))
    else {
        return Err(operands.expected("a string, a number or a name"));
    };
    operands.advance();
    operands.finish()?;
    let bytes = match token.kind {
        Kind::String => string_bytes(token, cx.options.has_raw_strings),
        _ => pasted_spelling(token, cx),
    };
    LINE_TOKENS.check(bytes.len() as u64, token.span)?;
    cx.spend(STEPS_TO_KEEP * bytes.len(), token.span)?;
    Ok(bytes.into_iter().map(|byte| vec![Token::new(Kind::Number, b"", token.span, (byte as i8).into())]).collect())
}
