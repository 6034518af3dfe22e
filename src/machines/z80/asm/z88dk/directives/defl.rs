//! `DEFL`, which gives a name a text, and may do so again and again.

use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::expression::{
    ADDITIVE, is_here, is_operator, loosest_precedence, outer_operators, precedence,
};
use crate::machines::z80::asm::z88dk::input::{Preprocessor, Role, Sums, refuse_invisible};
use crate::machines::z80::asm::z88dk::listing::ListingStyle;
use crate::machines::z80::asm::z88dk::output::{Values, check_texts};
use crate::machines::z80::asm::z88dk::statement::Parts;
use crate::machines::z80::asm::z88dk::text_uses::ValueText;
use crate::source::Result;
use crate::syntax::{Cursor, Kind, Token, closing_bracket, split_at_commas};

/// A longer text has its constant middle worked out.
const LONGEST_KEPT_AS_WRITTEN: usize = 16;

/// For each token. Such a text is parsed and copied several times.
const STEPS_FOR_A_LONG_TEXT: usize = 8;

/// `name DEFL body`, or `DEFL name = body`.
pub fn assign_text<'s>(
    parts: &Parts<'_, 's>,
    input: &mut Preprocessor<'_, 's>,
    values: &mut Values<'s>,
    cx: &mut Context<'_, 's>,
) -> Result<()> {
    let mut operands = parts.operands;
    let name = if parts.name.is_empty() {
        let name = input.name_to_define(&mut operands, values.sections(), cx)?;
        operands.expect(Kind::Equal, "`=`")?;
        name
    } else {
        input.name_to_define(&mut Cursor::over(parts.name), values.sections(), cx)?
    };
    refuse_invisible(operands.rest())?;
    // In its own first body, the name stands for nothing.
    if input.text_macros.get(name.text).is_none_or(|earlier| earlier.role == Role::Renaming) {
        input.text_macros.assign(&name, &[], Role::Text);
    }
    values.sections_mut().start_statement();
    let mut text = input.reader.buffer();
    text.extend_from_slice(operands.rest());
    input.expand(&mut text, values.sections(), cx)?;
    if text.len() > LONGEST_KEPT_AS_WRITTEN {
        cx.spend(STEPS_FOR_A_LONG_TEXT * text.len(), name.span)?;
    }
    if !cx.text_uses.is_empty() {
        for item in split_at_commas(&text) {
            check_texts(item, values.symbols_mut(), cx);
        }
        cx.text_uses.unmark(&mut text);
    }
    // That listing shows each text where it is used.
    if text.len() > LONGEST_KEPT_AS_WRITTEN && cx.options.listing != Some(ListingStyle::WithExpansions) {
        shorten(&mut text, &mut input.text_macros.sums, values, cx);
    }
    let here = text.iter().any(is_here).then(|| values.sections().here());
    let loosest = loosest_precedence(&text);
    let role = if here.is_some() || loosest.is_some() { Role::Value(ValueText { here, loosest }) } else { Role::Text };
    input.text_macros.assign(&name, &text, role);
    input.reader.recycle(text);
    Ok(())
}

/// What stands round the name can bind only to the first and last terms of its text. So all between those, or in the
/// parentheses at its start, can be [one number](Sums).
fn shorten<'s>(text: &mut Vec<Token<'s>>, sums: &mut Sums<'s>, values: &mut Values<'s>, cx: &Context) {
    if text[0].kind == Kind::OpenParen
        && let Some(close @ 3..) = closing_bracket(text)
        && let Some(value) = values.value_of_constants(&text[1..close], cx)
    {
        sums.replace_group(text, 1..close, value);
    }
    // A comma, say, makes it a list of values.
    let is_one_value = outer_operators(text).all(|index| is_operator(text[index].kind));
    let Some(loosest) = loosest_precedence(text).filter(|_| is_one_value) else { return };
    let operators =
        Vec::from_iter(outer_operators(text).filter(|&index| precedence(text[index].kind) == Some(loosest)));
    let [first, _, .., last] = operators[..] else { return };
    let kind = text[first].kind;
    let is_associative = matches!(kind, Kind::Star | Kind::Amp | Kind::Pipe | Kind::Caret)
        && operators.iter().all(|&index| text[index].kind == kind);
    if loosest == ADDITIVE {
        // Without a term before it, the sign of `-2**2` would bind first.
        let zero = Token::new(Kind::Number, b"0", text[first].span, 0);
        let before = std::mem::replace(&mut text[first - 1], zero);
        let value = values.value_of_constants(&text[first - 1..last], cx);
        text[first - 1] = before;
        if let Some(value) = value {
            sums.replace_terms(text, first..last, Token::new(Kind::Plus, b"+", zero.span, 0), value);
        }
    } else if is_associative && let Some(value) = values.value_of_constants(&text[first + 1..last], cx) {
        let operator = text[first];
        sums.replace_terms(text, first..last, operator, value);
    }
}
