//! Replacing the text macros in a statement, and joining the tokens that `##` stands between.

use super::text_macros::{Role, TextMacro, TextMacros};
use crate::machines::z80::asm::z88dk::context::{Context, STEPS_TO_KEEP};
use crate::machines::z80::asm::z88dk::lexer::Lexer;
use crate::machines::z80::asm::z88dk::output::{Sections, checked_literal};
use crate::machines::z80::asm::z88dk::text_uses::{TextUse, ValueText};
use crate::source::Result;
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{CallId, Kind, Token};

#[inline(always)]
pub fn needs_expansion(tokens: &[Token], text_macros: &TextMacros) -> bool {
    let pastes = |token: &Token| token.kind == Kind::HashHash;
    if text_macros.is_empty() {
        return tokens.iter().any(pastes);
    }
    for token in tokens {
        if pastes(token) || text_macros.is_due(token) {
            return true;
        }
    }
    false
}

/// The text of a `DEFL` name, while it is read again for the macros in it.
#[derive(Clone, Copy)]
struct OpenText<'s> {
    found: TextUse<'s>,
    /// Its index among the expanded tokens.
    start: usize,
    /// How many tokens are unread once it ends.
    unread_after: usize,
}

#[derive(Default)]
pub struct Expander<'s> {
    /// The tokens that are still to be looked at, the next last. A macro's body goes here, to be read again.
    unread: Vec<Token<'s>>,
}

impl<'s> Expander<'s> {
    /// `sections` tell whether the `$` of a `DEFL` text has moved.
    pub fn expand(
        &mut self,
        tokens: &mut Vec<Token<'s>>,
        text_macros: &mut TextMacros<'s>,
        sections: &Sections,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        cx.forbid_learning();
        cx.text_uses.clear();
        text_macros.refresh_sums()?;
        let unread = &mut self.unread;
        let first = tokens.iter().position(|token| text_macros.is_due(token)).unwrap_or(tokens.len());
        unread.clear();
        unread.extend(tokens.drain(first..).rev());
        let mut open: Option<OpenText> = None;
        while let Some(token) = unread.pop() {
            match text_macros.due(&token) {
                None if open.is_none() => {
                    tokens.push(token);
                    continue;
                }
                None => tokens.push(token),
                Some(TextMacro { body, role, .. }) => {
                    if let (Role::Value(text), None) = (*role, open) {
                        let found = TextUse { name: token, text };
                        open = Some(OpenText { found, start: tokens.len(), unread_after: unread.len() });
                    }
                    // Text that holds no macro need not be read again.
                    if !cx.options.wants_debug_info && body.is_plain(|name| text_macros.contains(name)) {
                        body.substitute(&[], CallId::NONE, |_| token.span, tokens)?;
                        cx.spend(body.len(), token.span)?;
                    } else {
                        text_macros.replace(&token, unread, |_| token.span, cx)?;
                    }
                    LINE_TOKENS.check((tokens.len() + unread.len()) as u64, token.span)?;
                }
            }
            if let Some(OpenText { found, start, .. }) = open.take_if(|open| unread.len() <= open.unread_after)
                && may_be_misread(found.text, tokens[..start].last(), unread.last(), text_macros, sections)
            {
                cx.text_uses.mark(found, &mut tokens[start..]);
            }
        }
        if tokens.iter().any(|token| token.kind == Kind::HashHash) { paste(tokens, cx) } else { Ok(()) }
    }
}

/// Whether a `DEFL` text between these two tokens could mean something other than its value.
#[inline]
fn may_be_misread(
    text: ValueText,
    before: Option<&Token>,
    after: Option<&Token>,
    text_macros: &TextMacros,
    sections: &Sections,
) -> bool {
    let kind_before = before.map(|token| token.kind);
    let kind_after = after.map(|token| token.kind);
    let has_moved = text.here.is_some_and(|here| here != sections.address_at(sections.offset()));
    // A macro after it may start with an operator.
    let precedes_macro = || text.loosest.is_some() && after.is_some_and(|next| text_macros.is_due(next));
    (has_moved || text.is_bound_into(kind_before, kind_after) || precedes_macro())
        && ![kind_before, kind_after].contains(&Some(Kind::HashHash))
}

fn paste<'s>(tokens: &mut Vec<Token<'s>>, cx: &mut Context<'_, 's>) -> Result<()> {
    let mut rest = std::mem::take(tokens).into_iter().peekable();
    while let Some(first) = rest.next() {
        // An empty argument leaves a `##` with nothing on one side.
        if first.kind == Kind::HashHash {
            continue;
        }
        if rest.peek().is_none_or(|next| next.kind != Kind::HashHash) {
            tokens.push(first);
            continue;
        }
        let mut text = pasted_spelling(&first, cx);
        let mut span = first.span;
        while rest.next_if(|next| next.kind == Kind::HashHash).is_some() {
            if let Some(next) = rest.next_if(|next| next.kind != Kind::HashHash) {
                text.extend(pasted_spelling(&next, cx));
                span = span.to(next.span);
            }
        }
        cx.spend(text.len() + STEPS_TO_KEEP, span)?;
        Lexer::tokens_of(cx.sources.keep(text), span, tokens);
    }
    Ok(())
}

/// A number is pasted in decimal, however it is written.
pub fn pasted_spelling(token: &Token, cx: &mut Context) -> Vec<u8> {
    match token.kind {
        Kind::Number | Kind::Character => checked_literal(token, cx).to_string().into(),
        _ => token.text.to_vec(),
    }
}
