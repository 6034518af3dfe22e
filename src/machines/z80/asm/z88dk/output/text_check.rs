//! `text-as-value`: a `DEFL` name stands for a text, and its writer may take it for a value.
//!
//! The expander has [marked](TextUses) the texts that may be misread. An expression that has such marks is worked out a
//! second time, with each marked text in parentheses and its `$` as it was.

use std::hash::BuildHasher;

use super::symbols::Symbols;
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::expression::{GRAMMAR, is_here};
use crate::machines::z80::asm::z88dk::lexer::literal;
use crate::machines::z80::asm::z88dk::text_uses::{TextUse, TextUses, has_marks, with_texts_grouped};
use crate::machines::z80::checks;
use crate::machines::z80::object::section_of;
use crate::object::{Location, Node, Value};
use crate::source::{Diagnostic, quoted};
use crate::syntax::{Cursor, ExprParser, Kind, Token};

/// What is not known yet gets a made-up value, and a second one in case the first hides a difference.
const TRIAL_MASKS: [i64; 2] = [0x7fff, 0x7];

/// `tokens` may be an expression.
#[cold]
pub fn check_texts<'s>(tokens: &[Token<'s>], symbols: &mut Symbols<'s>, cx: &mut Context<'_, 's>) {
    if !has_marks(tokens) {
        return;
    }
    let as_values = with_texts_grouped(tokens);
    for mask in TRIAL_MASKS {
        let Some(as_text) = trial_value(tokens, mask, None, symbols) else { return };
        let differs = |value: Option<i64>| value.is_some_and(|value| value != as_text);
        if differs(trial_value(&as_values, mask, Some(&cx.text_uses), symbols)) {
            let is_bound_into = differs(trial_value(&as_values, mask, None, symbols));
            return report_misread_text(tokens, is_bound_into, cx);
        }
    }
}

/// Blames a text that an operator has bound into, or else one whose `$` has moved.
pub fn report_misread_text(tokens: &[Token], is_bound_into: bool, cx: &mut Context) {
    let is_to_blame =
        |found: &&TextUse| if is_bound_into { found.text.loosest.is_some() } else { found.text.here.is_some() };
    let Some(&TextUse { name, .. }) = tokens.iter().filter_map(|token| cx.text_uses.of(token)).find(is_to_blame) else {
        return;
    };
    let subject = quoted(name.text);
    let (message, help) = if is_bound_into {
        let enclosed = quoted([b"(", name.text, b")"].concat());
        (
            format!("{subject} stands for a text, and an operator here binds into that text"),
            format!("for its value write {enclosed}; for the text, write that out"),
        )
    } else {
        (
            format!("{subject} stands for a text, whose `$` is read here and not at its `DEFL`"),
            "for the address there, use a label or `DEFC`; for the address here, write `$`".into(),
        )
    };
    cx.report(Diagnostic::named(&checks::TEXT_AS_VALUE, name.span, message).help(help));
}

/// Nothing if `tokens` are no expression. With `uses`, a `$` in a text means what it did at its `DEFL`.
fn trial_value<'s>(tokens: &[Token<'s>], mask: i64, uses: Option<&TextUses>, symbols: &mut Symbols<'s>) -> Option<i64> {
    let made_up = |key: &[u8]| 2 + (foldhash::quality::FixedState::default().hash_one(key) as i64 & mask);
    let address = |at: Location| made_up(&section_of(at).raw().to_le_bytes()) + i64::from(at.offset);
    let here = symbols.sections().here();
    let term = |token: &Token<'s>| {
        let old_here = || uses?.of(token)?.text.here;
        Ok(Node::Number(match token.kind {
            Kind::Number | Kind::Character => literal(token),
            _ if is_here(token) => match old_here().unwrap_or(here) {
                Node::Here(at) => address(at),
                Node::Number(phased) => phased,
                _ => unreachable!("`$` is an address or a number"),
            },
            Kind::Name | Kind::Real => match symbols.find(token.text).map(|symbol| symbols.get(symbol).value) {
                Some(Value::Constant(value)) => value,
                Some(Value::At(at)) => address(at),
                _ => made_up(token.text),
            },
            _ => return Err(Diagnostic::already_reported()),
        }))
    };
    let mut cursor = Cursor::over(tokens);
    match ExprParser::default().parse(&GRAMMAR, &mut cursor, term) {
        Ok(&[Node::Number(value)]) if cursor.is_at_end() => Some(value),
        _ => None,
    }
}
