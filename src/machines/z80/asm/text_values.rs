//! `text-as-value`: a `DEFL` name stands for a text, and its writer may take it for a value.
//!
//! After `k defl 1+1`, `k*3` is 4. When a name is expanded, its tokens are marked if an operator beside them could bind
//! into them, or if their `$` has moved. An expression that has such marks is then worked out a second time, with each
//! marked text in parentheses and its `$` as it was.

use std::hash::BuildHasher;

use super::Assembler;
use crate::machines::z80::checks;
use crate::machines::z80::expression::{ADDITIVE, GRAMMAR, is_here, power};
use crate::machines::z80::lexer::literal;
use crate::machines::z80::object::section_of;
use crate::object::{Location, Node, Value};
use crate::source::{Diagnostic, quoted};
use crate::syntax::{CallId, Cursor, ExprParser, Kind, Token};

/// What is not known yet gets a made-up value, and a second one in case the first hides a difference.
const TRIAL_MASKS: [i64; 2] = [0x7fff, 0x7];

/// What may be misread in the text of a `DEFL`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ValueText {
    /// What its `$` meant, if it has one.
    pub here: Option<Node>,
    /// The power of its loosest operator.
    pub loosest: Option<u8>,
}

#[derive(Clone, Copy)]
pub struct Use<'s> {
    pub name: Token<'s>,
    pub text: ValueText,
}

/// The index of the use that a token belongs to. Once a statement is expanded, nothing else needs these two fields.
fn use_of(token: &Token) -> Option<usize> {
    token.is_final.then_some(token.call.0 as usize)
}

fn may_bind(before: Option<Kind>, after: Option<Kind>, loosest: u8) -> bool {
    let is_sum = loosest >= ADDITIVE;
    let binds_before = match before {
        Some(Kind::Plus) => !is_sum,
        Some(Kind::Tilde | Kind::Bang | Kind::Minus) => true,
        _ => before.and_then(power).is_some_and(|power| power >= loosest),
    };
    binds_before || after.and_then(power).is_some_and(|power| power >= loosest && !(is_sum && power == ADDITIVE))
}

/// `tokens` with each marked text in parentheses.
fn grouped<'s>(tokens: &[Token<'s>]) -> Vec<Token<'s>> {
    let mut grouped = Vec::new();
    for run in tokens.chunk_by(|first, second| use_of(first) == use_of(second)) {
        let bracket = |kind| use_of(&run[0]).map(|_| Token::new(kind, b"", run[0].span, 0));
        grouped.extend(bracket(Kind::OpenParen).iter().chain(run).chain(&bracket(Kind::CloseParen)));
    }
    grouped
}

impl<'s> Assembler<'_, 's> {
    /// The text of `found` is `tokens` from `start` on.
    #[inline]
    pub fn mark_use(&mut self, found: Use<'s>, tokens: &mut [Token<'s>], start: usize, next: Option<&Token>) {
        let before = start.checked_sub(1).map(|before| tokens[before].kind);
        let after = next.map(|next| next.kind);
        let has_moved = found.text.here.is_some_and(|here| here != self.address_at(self.offset()));
        // A macro after it may start with an operator.
        let is_open = || next.is_some_and(|next| self.text_macros.is_due(next));
        let is_doubtful =
            has_moved || found.text.loosest.is_some_and(|loosest| may_bind(before, after, loosest) || is_open());
        if !is_doubtful || [before, after].contains(&Some(Kind::HashHash)) {
            return;
        }
        for token in &mut tokens[start..] {
            token.is_final = true;
            token.call = CallId(self.text_macros.uses.len() as u32);
        }
        self.text_macros.uses.push(found);
    }

    /// For tokens that are to be kept.
    pub fn unmark_uses(&mut self, tokens: &mut [Token<'s>]) {
        tokens.iter_mut().for_each(|token| token.is_final = false);
        self.text_macros.uses.clear();
    }

    /// `tokens` may be an expression.
    #[cold]
    pub fn check_texts(&mut self, tokens: &[Token<'s>]) {
        if !tokens.iter().any(|token| token.is_final) {
            return;
        }
        let as_values = grouped(tokens);
        for mask in TRIAL_MASKS {
            let Some(as_text) = self.trial_value(tokens, mask, false) else { return };
            let differs = |value: Option<i64>| value.is_some_and(|value| value != as_text);
            if differs(self.trial_value(&as_values, mask, true)) {
                let is_bound_into = differs(self.trial_value(&as_values, mask, false));
                return self.report_text(tokens, is_bound_into);
            }
        }
    }

    /// `tokens` have given `as_text` in `FLOAT`.
    pub fn check_texts_in_float(&mut self, tokens: &[Token<'s>], as_text: f64) {
        // Terms that are added in another order may round in another way.
        const ROUNDING: f64 = 1e-12;
        if tokens.iter().any(|token| token.is_final)
            && let Ok(as_values) = self.real(&mut Cursor::over(&grouped(tokens)), 0, 0)
            && (as_values - as_text).abs() > ROUNDING * as_text.abs()
        {
            self.report_text(tokens, true);
        }
    }

    fn report_text(&mut self, tokens: &[Token<'s>], is_bound_into: bool) {
        let mut uses = tokens.iter().filter_map(|token| self.text_macros.uses.get(use_of(token)?));
        let is_to_blame =
            |found: &&Use| if is_bound_into { found.text.loosest.is_some() } else { found.text.here.is_some() };
        let Some(&Use { name, .. }) = uses.find(is_to_blame) else { return };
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
        self.report(Diagnostic::named(&checks::TEXT_AS_VALUE, name.span, message).help(help));
    }

    /// Nothing if `tokens` are no expression. It leaves no mark on any symbol.
    fn trial_value(&mut self, tokens: &[Token<'s>], mask: i64, keeps_old_here: bool) -> Option<i64> {
        let made_up = |key: &[u8]| 2 + (foldhash::quality::FixedState::default().hash_one(key) as i64 & mask);
        let address = |at: Location| made_up(&section_of(at).raw().to_le_bytes()) + i64::from(at.offset);
        let here = self.address_at(self.sections.statement_start);
        let term = |token: &Token<'s>| {
            let old_here = || self.text_macros.uses.get(use_of(token)?)?.text.here.filter(|_| keeps_old_here);
            Ok(Node::Number(match token.kind {
                Kind::Number | Kind::Character => literal(token),
                _ if is_here(token) => match old_here().unwrap_or(here) {
                    Node::Here(at) => address(at),
                    Node::Number(phased) => phased,
                    _ => unreachable!("`$` is an address or a number"),
                },
                Kind::Name | Kind::Real => {
                    let symbol = self.symbols.find(token.text, &self.object.module);
                    match symbol.map(|symbol| self.object.module.symbols[symbol].value) {
                        Some(Value::Constant(value)) => value,
                        Some(Value::At(at)) => address(at),
                        _ => made_up(token.text),
                    }
                }
                _ => return Err(Diagnostic::already_reported()),
            }))
        };
        let mut cursor = Cursor::over(tokens);
        match ExprParser::default().parse(&GRAMMAR, &mut cursor, term) {
            Ok(&[Node::Number(value)]) if cursor.is_at_end() => Some(value),
            _ => None,
        }
    }
}
