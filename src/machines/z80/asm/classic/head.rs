//! What a statement's first word is.
//!
//! A label needs no colon and no word is reserved, so that depends on the word's column and on what follows it.
//! `docs/z80-classic.md` has the rules as a table.

use super::expression::is_infix;
use super::input::{Layout, prefixed_number};
use super::verbs::Verb;
use crate::syntax::{Kind, Token};

#[derive(Clone, Copy)]
pub enum Head {
    /// Nothing if the word is unknown.
    Statement(Option<Verb>),
    Label(Label),
    /// A verb alone in column 1, which only the rest of the program can tell from a label.
    LoneVerb(Verb),
    /// Any other word, alone and indented.
    LoneName,
}

#[derive(Clone, Copy)]
pub struct Label {
    /// The index of its name, and the count of all its tokens.
    pub name: usize,
    pub length: usize,
    /// It has no `!`.
    pub becomes_owner: bool,
    pub offset: Offset,
}

/// What a label adds to the address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offset {
    Bytes(u8),
    /// As far as the instruction's immediate operand.
    Operand,
}

impl Label {
    pub const PLAIN: Self = Self { name: 0, length: 1, becomes_owner: true, offset: Offset::Bytes(0) };

    /// `>name`, `!name`, `name+1` or `name+*`, if the tokens start as a label may.
    fn at_start(tokens: &[Token]) -> Option<Self> {
        let has = |index: usize, kind| tokens.get(index).is_some_and(|token| token.kind == kind);
        let after_arrow = usize::from(has(0, Kind::Greater));
        let becomes_owner = !has(after_arrow, Kind::Bang);
        let name = after_arrow + usize::from(!becomes_owner);
        let is_number = has(name, Kind::Number) && tokens[name].text.iter().all(u8::is_ascii_digit);
        let (offset, length) = match &tokens[name..] {
            _ if !has(name, Kind::Name) && !is_number => return None,
            [_, plus, Token { text: [mark], is_spaced: false, .. }, ..]
                if plus.kind == Kind::Plus && !plus.is_spaced =>
            {
                match mark {
                    b'*' => (Offset::Operand, 3),
                    b'0'..=b'9' => (Offset::Bytes(mark - b'0'), 3),
                    _ => (Offset::Bytes(0), 1),
                }
            }
            _ => (Offset::Bytes(0), 1),
        };
        Some(Self { name, length: name + length, becomes_owner, offset })
    }
}

/// There is at least one token.
#[inline]
pub fn classify<'s>(
    tokens: &[Token<'s>],
    layout: Layout,
    is_in_structure: bool,
    mut verb_of: impl FnMut(&Token<'s>) -> Option<Verb>,
) -> Head {
    let first = verb_of(&tokens[0]);
    if tokens[0].kind == Kind::Name && tokens.get(1).is_some_and(defines_name) {
        return Head::Label(Label::PLAIN);
    }
    let is_indented_verb = first.is_some() && !layout.is_in_column_1 && !layout.has_colon;
    let Some(label) = Label::at_start(tokens).filter(|_| layout.starts_line && !is_indented_verb) else {
        return Head::Statement(first);
    };
    let rest = &tokens[label.length..];
    let ends_in_colon = rest.is_empty() && layout.has_colon;
    let is_label = match first {
        _ if tokens[0].kind == Kind::Greater => true,
        None | Some(Verb::Times) if layout.is_in_column_1 => true,
        None if rest.is_empty() && !layout.has_colon && label.length == 1 => return Head::LoneName,
        None => ends_in_colon || rest.first().and_then(verb_of).is_some(),
        Some(verb) if !layout.is_in_column_1 => ends_in_colon && verb.needs_operand(),
        Some(verb) if rest.is_empty() && !layout.has_colon => return Head::LoneVerb(verb),
        Some(_) => ends_in_colon || is_in_structure || starts_statement(rest, verb_of),
    };
    if is_label { Head::Label(label) } else { Head::Statement(first) }
}

/// `EQU`, `DEFL`, `=` or `MACRO`.
#[inline]
pub fn defines_name(word: &Token) -> bool {
    word.kind == Kind::Equal
        || ["equ", "defl", "macro", ".equ", ".defl", ".macro"].iter().any(|name| word.is_word(name))
}

/// Whether what follows a verb in column 1 is a statement of its own, as in `size dw 1`, and not as in `dw end`.
fn starts_statement<'s>(tokens: &[Token<'s>], verb_of: impl FnOnce(&Token<'s>) -> Option<Verb>) -> bool {
    match (verb_of(&tokens[0]), &tokens[1..]) {
        (Some(Verb::Mnemonic { .. }), _) => true,
        (Some(_), [sign, digits, ..]) if prefixed_number(sign, digits).is_some() => sign.is_spaced,
        (Some(_), [operand, ..]) => operand.is_spaced && operand.kind != Kind::Comma && !is_infix(operand),
        _ => false,
    }
}
