//! `#define`, `DEFL`, `LOCAL` and `##`: names that stand for tokens.
//!
//! A macro is not expanded inside its own expansion. As in C, that is a property of each token and not of the moment:
//! a token from a body carries the chain of expansions that made it, and an argument keeps its own. So arguments need
//! no expanding in advance, and nothing here recurses.

use std::rc::Rc;

use foldhash::HashMap;

use super::Assembler;
use super::advice::first_invisible;
use super::counters::Counter;
use super::macro_table::MacroTable;
use super::macros::{Body, KEPT_TOKENS, parameter_names, split_arguments};
use super::reader::{STEPS_TO_KEEP, Source};
use super::statement::name_length;
use super::sums::Sums;
use super::text_values::{Use, ValueText};
use crate::machines::z80::expression::store_number;
use crate::machines::z80::lexer::Lexer;
use crate::object::MacroNote;
use crate::source::{Diagnostic, Diagnostics, Result, Span, Via, quoted};
use crate::syntax::lexing::LINE_TOKENS;
use crate::syntax::{CallId, Cursor, Kind, Token, closing_bracket, span_of};

#[derive(Clone)]
struct TextMacro<'s> {
    body: Rc<Body<'s>>,
    role: Role,
    definition: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Text,
    /// The new name that `LOCAL` gave, which is no value to `DEFL`.
    Renaming,
    /// A `DEFL` text that may be meant as one value, and may be misread.
    Value(ValueText),
}

impl TextMacro<'_> {
    fn is_renaming(&self) -> bool {
        self.role == Role::Renaming
    }
}

#[derive(Default)]
pub struct TextMacros<'s> {
    table: MacroTable<'s, TextMacro<'s>>,
    /// What each `LOCAL` name meant before.
    shadowed: Vec<(&'s [u8], Option<TextMacro<'s>>)>,
    /// Of all the bodies in those two.
    weight: usize,
    /// For each expansion, counted from 1 by [`Token::call`], the macro and the expansion that its name came from.
    expansions: Vec<(&'s [u8], CallId)>,
    /// The names that `LOCAL` has made, each with the one that is written.
    renamings: Vec<(&'s [u8], &'s [u8])>,
    pub sums: Sums<'s>,
    /// In the tokens that were expanded last.
    pub uses: Vec<Use<'s>>,
    /// Filled only for debug information, by the place of each definition.
    pub notes: HashMap<Span, MacroNote<'s>>,
}

impl<'s> TextMacros<'s> {
    pub fn contains(&self, name: &[u8]) -> bool {
        self.table.contains(name)
    }

    pub fn additions(&self) -> usize {
        self.table.additions
    }

    pub fn has_parameters(&self, name: &[u8]) -> bool {
        self.table.get(name).is_some_and(|it| it.body.parameters > 0)
    }

    /// The macro that the token is to be replaced by.
    #[inline(always)]
    fn due(&self, token: &Token) -> Option<&TextMacro<'s>> {
        if self.table.is_empty() || token.kind != Kind::Name {
            return None;
        }
        self.table.get(token.text).filter(|_| self.ancestors(token.call).all(|name| name != token.text))
    }

    #[inline(always)]
    pub fn is_due(&self, token: &Token) -> bool {
        self.due(token).is_some()
    }

    fn ancestors(&self, call: CallId) -> impl Iterator<Item = &'s [u8]> {
        let link = |call: CallId| self.expansions.get((call.0 as usize).wrapping_sub(1));
        std::iter::successors(link(call), move |&&(_, parent)| link(parent)).map(|&(name, _)| name)
    }

    /// Call when no token that is still to be read came from an expansion.
    #[inline]
    pub fn forget_expansions(&mut self) {
        self.expansions.clear();
    }

    /// Gives what the name meant before, which still counts until it is released.
    fn insert(&mut self, name: &'s [u8], entry: TextMacro<'s>) -> Option<TextMacro<'s>> {
        self.weight += entry.body.weight();
        self.sums.note_change_of(name);
        self.table.insert(name, entry)
    }

    /// Says whether there was anything to release.
    fn release(&mut self, entry: Option<TextMacro<'s>>) -> bool {
        entry.map(|entry| self.weight -= entry.body.weight()).is_some()
    }

    #[inline]
    pub fn check_size(&self, span: Span) -> Result<()> {
        KEPT_TOKENS.check((self.weight + self.sums.weight) as u64, span)
    }

    pub fn assign(&mut self, name: &Token<'s>, text: &[Token<'s>], role: Role) {
        let definition = self.table.get(name.text).map_or(name.span, |earlier| earlier.definition);
        let body = Rc::new(Body::new(text, &[]));
        let earlier = self.insert(name.text, TextMacro { body, role, definition });
        self.release(earlier);
    }

    /// Whether `DEFL` finds an earlier text of this name.
    pub fn has_text(&self, name: &[u8]) -> bool {
        self.table.get(name).is_some_and(|earlier| !earlier.is_renaming())
    }

    #[inline]
    pub fn has_marked_uses(&self) -> bool {
        !self.uses.is_empty()
    }

    /// Gives every text its sums back as they were written, since a name in one has a new meaning.
    #[cold]
    fn write_out_sums(&mut self) -> Result<()> {
        let sums = std::mem::take(&mut self.sums);
        let shadowed = self.shadowed.iter_mut().filter_map(|(_, entry)| entry.as_mut());
        for entry in self.table.values_mut().chain(shadowed).filter(|entry| entry.body.tokens().any(Sums::is_sum)) {
            let mut text = Vec::from_iter(entry.body.tokens().copied());
            sums.write_out(&mut text)?;
            self.weight += text.len() - entry.body.len();
            entry.body = Rc::new(Body::new(&text, &[]));
            KEPT_TOKENS.check(self.weight as u64, entry.definition)?;
        }
        Ok(())
    }

    /// The name that the source writes for one that `LOCAL` has made.
    pub fn written_name(&self, made: &[u8]) -> Option<&'s [u8]> {
        self.renamings.iter().find(|(known, _)| *known == made).map(|&(_, written)| written)
    }

    /// Nobody has typed a name such as `again__1`, so no message shows one.
    pub fn restore_written_names(&self, diagnostics: &mut Diagnostics) {
        if self.renamings.is_empty() || diagnostics.iter().next().is_none() {
            return;
        }
        let bare = |name: &'s [u8]| name.strip_prefix(b"@").unwrap_or(name);
        let written: HashMap<_, _> =
            self.renamings.iter().map(|&(made, written)| (bare(made), bare(written))).collect();
        let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        diagnostics.reword(|text| {
            let runs = text.as_bytes().chunk_by(|first, second| is_in_name(first) == is_in_name(second));
            let restored = Vec::from_iter(runs.flat_map(|run| written.get(run).copied().unwrap_or(run)).copied());
            String::from_utf8_lossy(&restored).into_owned()
        });
    }

    pub fn local_count(&self) -> usize {
        self.shadowed.len()
    }

    #[inline]
    pub fn drop_locals(&mut self, count: usize) {
        while self.shadowed.len() > count
            && let Some((name, earlier)) = self.shadowed.pop()
        {
            let local = match earlier {
                Some(earlier) => {
                    self.sums.note_change_of(name);
                    self.table.insert(name, earlier)
                }
                None => self.table.remove(name),
            };
            self.release(local);
        }
    }
}

impl<'s> Assembler<'_, 's> {
    pub fn define_text(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let name = &self.name_after_local(operands.expect(Kind::Name, "a name")?);
        if let Some(first) = self.text_macros.table.get(name.text) {
            return Err(
                Diagnostic::defined_twice(&quoted(name.text), name.span, first.definition).help("`#undef` it first")
            );
        }
        let mut parameters = Vec::new();
        let mut body = operands.rest();
        first_invisible(body).map_or(Ok(()), Err)?;
        if body.first().is_some_and(|open| open.kind == Kind::OpenParen && !open.is_spaced) {
            let close =
                closing_bracket(body).ok_or_else(|| Diagnostic::error(body[0].span, "this `(` is never closed"))?;
            parameters = parameter_names(Cursor::after(&body[0], &body[1..close]))?;
            body = &body[close + 1..];
        } else if let Ok(true) = self.with_expanded(operands, |it, body| Ok(it.is_pure(body.rest()))) {
            self.usable_name(name)?;
            self.symbols.mark_as_text_constant(name.text);
            self.start_statement();
            return self.with_expanded(operands, |it, mut body| it.constant(name, &mut body));
        }
        let body = Rc::new(Body::new(body, &parameters));
        self.text_macros.insert(name.text, TextMacro { body, role: Role::Text, definition: name.span });
        Ok(())
    }

    /// The name that `LOCAL` has given to this one, if any.
    fn name_after_local(&self, name: &Token<'s>) -> Token<'s> {
        let renaming = self.text_macros.table.get(name.text).filter(|entry| entry.is_renaming());
        renaming.and_then(|it| it.body.first()).map_or(*name, |new| Token { span: name.span, ..new })
    }

    pub fn undefine_text(&mut self, mut operands: Cursor<'_, 's>) -> Result<()> {
        let name = self.name_after_local(operands.expect(Kind::Name, "a name")?);
        let removed = self.text_macros.table.remove(name.text);
        if !self.text_macros.release(removed) && self.symbols.take_text_constant(name.text) {
            self.undefine(name.text);
        }
        operands.finish()
    }

    pub fn make_local(&mut self, name: &Token<'s>) -> Result<()> {
        self.reader.spend(name.text.len() + 2 * STEPS_TO_KEEP, name.span)?;
        let mut new_name = [name.text, b"__"].concat();
        store_number(self.counters.step(Counter::Local), &mut new_name);
        let new_name = self.sources.keep(new_name);
        self.text_macros.renamings.push((new_name, name.text));
        let body = Rc::new(Body::new(&[Token::name(new_name, name.span)], &[]));
        let earlier =
            self.text_macros.insert(name.text, TextMacro { body, role: Role::Renaming, definition: name.span });
        self.text_macros.shadowed.push((name.text, earlier));
        Ok(())
    }

    /// A name that is taken as it is written, unless it is made with `##`.
    pub fn name_to_define(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Token<'s>> {
        let start = *cursor;
        let first = cursor.expect(Kind::Name, "a name")?;
        for _ in 1..name_length(start.rest()) {
            cursor.advance();
        }
        if let [_] = cursor.since(start) { Ok(*first) } else { self.expanded_name(cursor.since(start)) }
    }

    pub fn expanded_name(&mut self, tokens: &[Token<'s>]) -> Result<Token<'s>> {
        self.with_expanded(Cursor::over(tokens), |_, expansion| match *expansion.rest() {
            [name] if name.kind == Kind::Name => Ok(name),
            _ => Err(Diagnostic::error(span_of(tokens), "this expands to something other than a name")),
        })
    }

    pub fn with_expanded<T>(
        &mut self,
        operands: Cursor<'_, 's>,
        then: impl FnOnce(&mut Self, Cursor<'_, 's>) -> Result<T>,
    ) -> Result<T> {
        if !self.needs_expansion(operands.rest()) {
            return then(self, operands);
        }
        let mut tokens = operands.rest().to_vec();
        self.expand(&mut tokens)?;
        then(self, Cursor::after(operands.previous(), &tokens))
    }

    #[inline(always)]
    pub fn needs_expansion(&self, tokens: &[Token]) -> bool {
        let pastes = |token: &Token| token.kind == Kind::HashHash;
        if self.text_macros.table.is_empty() {
            return tokens.iter().any(pastes);
        }
        for token in tokens {
            if pastes(token) || self.text_macros.is_due(token) {
                return true;
            }
        }
        false
    }

    /// Replaces every text macro, and then joins what `##` stands between.
    pub fn expand(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<()> {
        self.known_lines.spoil();
        self.text_macros.uses.clear();
        if self.text_macros.sums.is_stale {
            self.text_macros.write_out_sums()?;
        }
        let mut unread = self.reader.buffer();
        let first = tokens.iter().position(|token| self.text_macros.is_due(token)).unwrap_or(tokens.len());
        unread.extend(tokens.drain(first..).rev());
        // The `DEFL` text that is being read again: its use, where it starts, and how much was unread after it.
        let mut open: Option<(Use, usize, usize)> = None;
        while let Some(token) = unread.pop() {
            match self.text_macros.due(&token) {
                None if open.is_none() => {
                    tokens.push(token);
                    continue;
                }
                None => tokens.push(token),
                Some(TextMacro { body, role, .. }) => {
                    if let (Role::Value(text), None) = (*role, open) {
                        open = Some((Use { name: token, text }, tokens.len(), unread.len()));
                    }
                    // Text that holds no macro need not be read again.
                    if !self.options.wants_debug_info && body.is_plain(|name| self.text_macros.contains(name)) {
                        body.substitute(&[], CallId::NONE, |_| token.span, tokens)?;
                        self.reader.spend(body.len(), token.span)?;
                    } else {
                        self.replace(&token, &mut unread, |_| token.span)?;
                    }
                    LINE_TOKENS.check((tokens.len() + unread.len()) as u64, token.span)?;
                }
            }
            if let Some((found, start, _)) = open.take_if(|(.., after)| unread.len() <= *after) {
                self.mark_use(found, tokens, start, unread.last());
            }
        }
        self.reader.recycle(unread);
        if tokens.iter().any(|token| token.kind == Kind::HashHash) { self.paste(tokens) } else { Ok(()) }
    }

    /// The expansion of a statement's first word, with the rest of the statement, is cut into statements again.
    pub fn expand_first_word(&mut self, statement: &[Token<'s>]) -> Result<()> {
        let (name, mut tokens) = (&statement[0], self.reader.buffer());
        if self.text_macros.sums.is_stale {
            self.text_macros.write_out_sums()?;
        }
        tokens.extend(statement[1..].iter().rev());
        let chain = self.sources.chains.extend(Via::Macro(name.span));
        let is_renaming = self.text_macros.due(name).is_some_and(TextMacro::is_renaming);
        self.replace(name, &mut tokens, |span| if is_renaming { name.span } else { Span { chain, ..span } })?;
        tokens.reverse();
        self.text_macros.sums.write_out(&mut tokens)?;
        self.push_input(Source::Text, tokens, name.span)
    }

    /// Takes a call's arguments off `unread`, which is in reverse, and puts the body there.
    fn replace(&mut self, name: &Token<'s>, unread: &mut Vec<Token<'s>>, place: impl Fn(Span) -> Span) -> Result<()> {
        let TextMacro { body, definition, role } =
            self.text_macros.table.get(name.text).expect("the macro is due").clone();
        if self.options.wants_debug_info && role != Role::Renaming {
            let note = MacroNote { name: name.text, definition, uses: Vec::new() };
            self.text_macros.notes.entry(definition).or_insert(note).uses.push(name.span);
        }
        let list = if body.parameters > 0 { take_argument_list(unread) } else { Vec::new() };
        let arguments = if body.parameters > 0 { split_arguments(&list) } else { Vec::new() };
        body.check_arguments(name, arguments.len(), definition)?;
        self.text_macros.expansions.push((name.text, name.call));
        let (call, start) = (CallId(self.text_macros.expansions.len() as u32), unread.len());
        body.substitute(&arguments, call, place, unread)?;
        unread[start..].reverse();
        self.reader.spend(unread.len() - start + list.len() + 4 * self.text_macros.ancestors(call).count(), name.span)
    }

    fn paste(&mut self, tokens: &mut Vec<Token<'s>>) -> Result<()> {
        let mut rest = std::mem::take(tokens).into_iter().peekable();
        while let Some(first) = rest.next() {
            if first.kind == Kind::HashHash || rest.peek().is_none_or(|next| next.kind != Kind::HashHash) {
                // An empty argument leaves a `##` with nothing on one side.
                tokens.extend(Some(first).filter(|it| it.kind != Kind::HashHash));
                continue;
            }
            let mut text = self.pasted_spelling(&first);
            let mut span = first.span;
            while rest.next_if(|next| next.kind == Kind::HashHash).is_some() {
                if let Some(next) = rest.next_if(|next| next.kind != Kind::HashHash) {
                    text.extend(self.pasted_spelling(&next));
                    span = span.to(next.span);
                }
            }
            self.reader.spend(text.len() + STEPS_TO_KEEP, span)?;
            Lexer::tokens_of(self.sources.keep(text), span, tokens);
        }
        Ok(())
    }

    pub fn pasted_spelling(&mut self, token: &Token) -> Vec<u8> {
        if matches!(token.kind, Kind::Number | Kind::Character) {
            self.literal(token).to_string().into()
        } else {
            token.text.to_vec()
        }
    }
}

/// What is in the parentheses that come next; or else all up to the end, or to a `)` that closes something else.
fn take_argument_list<'s>(unread: &mut Vec<Token<'s>>) -> Vec<Token<'s>> {
    let is_enclosed = unread.pop_if(|open| open.kind == Kind::OpenParen).is_some();
    let mut depth = 0;
    let length = unread.iter().rev().position(|token| {
        depth += token.kind.parenthesis();
        depth < 0 || token.kind == Kind::Backslash
    });
    let list = unread.drain(unread.len() - length.unwrap_or(unread.len())..).rev().collect();
    unread.pop_if(|close| is_enclosed && close.kind == Kind::CloseParen);
    list
}
