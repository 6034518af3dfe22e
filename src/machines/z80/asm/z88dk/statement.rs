//! Where a statement ends, and its parts: a label, a name to define, a directive and operands.

use super::directive::{DIRECTIVES, Directive, Early, Late};
use crate::source::Result;
use crate::syntax::{Cursor, Kind, Token};

/// A `:` ends a statement, unless it answers a `?`, is in parentheses, or makes the first name a label.
#[inline]
pub fn statement_length(tokens: &[Token]) -> usize {
    match tokens.iter().position(|token| matches!(token.kind, Kind::LineEnd | Kind::Backslash | Kind::Colon)) {
        Some(end) if tokens[end].kind == Kind::LineEnd => end,
        Some(_) => length_past_colons(tokens),
        None => tokens.len(),
    }
}

fn length_past_colons(tokens: &[Token]) -> usize {
    let is_hash_line = tokens[0].kind == Kind::Hash;
    let mut depth = 0;
    let mut questions = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::LineEnd => return index,
            _ if is_hash_line => {}
            Kind::Backslash => return index,
            Kind::OpenParen => depth += 1,
            Kind::CloseParen => depth -= 1,
            Kind::Question if depth <= 0 => questions += 1,
            Kind::Colon if depth > 0 => {}
            Kind::Colon if questions > 0 => questions -= 1,
            Kind::Colon if index == 0 || name_length(tokens) != index => return index,
            _ => {}
        }
    }
    tokens.len()
}

/// The tokens of the name at the start: one, or several that `##` joins. 0 if there is none.
#[inline]
pub fn name_length(tokens: &[Token]) -> usize {
    let mut length = usize::from(tokens.first().is_some_and(|first| first.kind == Kind::Name));
    while length > 0 && length + 1 < tokens.len() && tokens[length].kind == Kind::HashHash {
        length += 2;
    }
    length
}

/// A statement, taken apart. Each slice may be empty.
pub struct Parts<'t, 's> {
    pub label: &'t [Token<'s>],
    /// All after the label.
    pub body: &'t [Token<'s>],
    pub directive: Option<Directive>,
    /// What `EQU`, `DEFL` or `MACRO` defines, if that stands before the word.
    pub name: &'t [Token<'s>],
    /// After the directive's word.
    pub operands: Cursor<'t, 's>,
}

impl<'t, 's> Parts<'t, 's> {
    /// `tokens` is not empty.
    #[inline(always)]
    pub fn of(tokens: &'t [Token<'s>], is_in_group: bool) -> Self {
        let first = &tokens[0];
        let rest = &tokens[1..];
        let may_follow_name = |second: &Token| match second.kind {
            Kind::Name => second.text.len() > 2 && DIRECTIVES.get(second.keyword()).is_some(),
            kind => matches!(kind, Kind::Colon | Kind::Equal | Kind::HashHash),
        };
        if first.kind != Kind::Name || is_in_group || rest.first().is_some_and(may_follow_name) {
            return Self::of_any(tokens, is_in_group);
        }
        Self {
            label: &[],
            body: tokens,
            directive: DIRECTIVES.get(first.keyword()),
            name: &[],
            operands: Cursor::after(first, rest),
        }
    }

    /// The same where the first word may be something other than an instruction's or a directive's.
    fn of_any(tokens: &'t [Token<'s>], is_in_group: bool) -> Self {
        let (label, body) = split_label(tokens);
        let mut parts = Self { label, body, directive: None, name: &[], operands: Cursor::after(&tokens[0], &[]) };
        let length = name_length(body);
        let (word, directive) = match (body, body.get(length)) {
            ([], _) => return parts,
            ([hash, rest @ ..], _) if hash.kind == Kind::Hash => {
                (rest.len().min(1), Some(hash_directive(rest.first())))
            }
            (_, Some(second)) if let Some(directive) = naming_directive(second, body.len() > length + 1) => {
                if length > 0 {
                    parts.name = &body[..length];
                } else {
                    parts.name = std::mem::take(&mut parts.label);
                }
                (length, Some(directive))
            }
            (_, second) if length != 1 || (is_in_group && is_member(second)) => return parts,
            ([first, ..], _) => (0, DIRECTIVES.get(first.keyword())),
        };
        if let (Some(Directive::Early(Early::Macro | Early::AssignText) | Directive::Late(Late::Equate)), 0) =
            (directive, word)
        {
            // `name: macro` names the macro, but `label: defl name = 1` has both.
            let has_own_name = directive == Some(Directive::Early(Early::AssignText)) && label.is_empty();
            if !has_own_name && parts.name.is_empty() {
                parts.name = label;
                parts.label = &[];
            }
        }
        Self { directive, operands: Cursor::after(&body[word], &body[word + 1..]), ..parts }
    }
}

#[inline]
fn split_label<'t, 's>(tokens: &'t [Token<'s>]) -> (&'t [Token<'s>], &'t [Token<'s>]) {
    match tokens {
        [dot, assume, adl, ..] if dot.kind == Kind::Dot && assume.is_word("assume") && adl.is_word("adl") => {
            (&[], &tokens[1..])
        }
        [dot, rest @ ..] if dot.kind == Kind::Dot && name_length(rest) > 0 => rest.split_at(name_length(rest)),
        _ => match tokens.split_at(name_length(tokens)) {
            (label @ [_, ..], [colon, body @ ..]) if colon.kind == Kind::Colon => (label, body),
            _ => (&[], tokens),
        },
    }
}

/// The directives that are recognised after a name, which may then be spelt like any other.
#[inline]
fn naming_directive(word: &Token, has_operands: bool) -> Option<Directive> {
    if word.kind == Kind::Equal {
        return Some(Directive::Late(Late::Equate));
    }
    DIRECTIVES.get(word.keyword()).filter(|directive| match directive {
        Directive::Late(Late::Equate) => has_operands,
        Directive::Early(early) => {
            matches!(early, Early::Macro | Early::AssignText | Early::EndMacro | Early::EndRepeat)
        }
        _ => false,
    })
}

/// Whether the word before `second` can only be a member of a group.
fn is_member(second: Option<&Token>) -> bool {
    second.is_some_and(|second| matches!(second.kind, Kind::Comma | Kind::CloseBrace) || second.is_word("ds"))
}

fn hash_directive(word: Option<&Token>) -> Directive {
    match word.and_then(|word| DIRECTIVES.get(word.keyword())) {
        Some(known @ (Directive::Condition(_) | Directive::Early(Early::Include))) => known,
        Some(Directive::Late(Late::Define)) => Directive::Early(Early::DefineText),
        _ if word.is_some_and(|word| word.is_word("undef")) => Directive::Early(Early::UndefineText),
        _ => Directive::Early(Early::Hash),
    }
}

/// Reads a list with commas, which is all of the operands.
#[inline]
pub fn for_each_item<'t, 's>(
    mut operands: Cursor<'t, 's>,
    mut read_item: impl FnMut(&mut Cursor<'t, 's>) -> Result<()>,
) -> Result<()> {
    loop {
        read_item(&mut operands)?;
        if operands.is_at_end() {
            return Ok(());
        }
        operands.expect(Kind::Comma, "`,` or the end of the statement")?;
    }
}

/// The same for a list of names.
pub fn for_each_name<'s>(operands: Cursor<'_, 's>, mut action: impl FnMut(&Token<'s>) -> Result<()>) -> Result<()> {
    for_each_item(operands, |operands| action(operands.expect(Kind::Name, "a name")?))
}
