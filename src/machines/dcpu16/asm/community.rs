//! The statements that only the dialect `community` has.
//!
//! They are tried after the macros, instructions and directives of the default dialect, so they cannot change the
//! meaning of a program that builds without them. The default dialect recognizes them too, for a hint.

use super::keywords::{C_DATA, Directive, PLAIN_DATA};
use super::strings::starts_with_packed_text;
use crate::machines::dcpu16::Dialect;
use crate::machines::dcpu16::isa::HCF_ROW;
use crate::source::{Diagnostic, Edit, Hint, quoted};
use crate::syntax::{Keyword, KeywordMap, Kind, Token};

#[derive(Clone, Copy)]
pub enum Extension {
    Hcf,
    /// One of the DCPU-16's own directives, without its `.`.
    BareDirective(Directive),
    /// `.equ` without its `.`, which the macro layer carries out.
    BareEqu,
    /// Items with no `dat` before them.
    BareData,
    Incpack,
    /// It is refused.
    Incbin,
}

/// These have no mark.
#[rustfmt::skip]
pub static BARE: KeywordMap<Extension, 16> = KeywordMap::new(&[
    (HCF_ROW.0, Extension::Hcf),
    ("dw", Extension::BareDirective(C_DATA)), ("word", Extension::BareDirective(PLAIN_DATA)),
    ("reserve", Extension::BareDirective(Directive::Fill)),
    ("define", Extension::BareEqu), ("def", Extension::BareEqu), ("equ", Extension::BareEqu),
]);

/// These follow a `.` or a `#`.
pub static MARKED: KeywordMap<Extension, 2> = KeywordMap::new(&[("incpack", Extension::Incpack)]);

impl Extension {
    pub fn of(statement: &[Token]) -> Option<Self> {
        let word = &statement[0];
        match word.text {
            // `1:` is another assembler's label.
            [b'0'..=b'9', ..] if statement.get(1).is_some_and(|next| next.kind == Kind::Colon) => None,
            [b'0'..=b'9' | b'"', ..] => Some(Self::BareData),
            _ if starts_with_packed_text(statement) => Some(Self::BareData),
            [b'.' | b'#', name @ ..] if name.eq_ignore_ascii_case(b"incbin") => Some(Self::Incbin),
            [b'.' | b'#', name @ ..] => MARKED.get(Keyword::of(name)),
            _ => BARE.get(word.keyword()),
        }
    }

    /// For a statement of this form, in a dialect that lacks it.
    pub fn hint(self, statement: &[Token], dialect: Dialect) -> Option<String> {
        match self {
            // `NAME: equ 5` is in neither dialect.
            Self::BareEqu if statement.get(1).is_none_or(|name| name.kind != Kind::Name) => None,
            Self::Hcf => dialect.community_hint("has this instruction, from the drafts before version 1.7"),
            Self::BareDirective(_) | Self::BareEqu => {
                dialect.community_hint(&format!("reads it as {}", quoted([b".", statement[0].text].concat())))
            }
            Self::BareData => dialect.community_hint("reads such a line as `dat`, if it follows other data"),
            Self::Incpack => dialect.community_hint("has this directive"),
            Self::Incbin => dialect.community_hint("has `.incpack`, which stores a file with two bytes to a word"),
        }
    }
}

pub fn is_bare_equ(word: &Token) -> bool {
    matches!(BARE.get(word.keyword()), Some(Extension::BareEqu))
}

/// Whether this data directive may have no item.
pub fn may_be_empty(directive: &Token) -> bool {
    matches!(directive.text, [b'.' | b'#', name @ ..] | name if name.eq_ignore_ascii_case(b"dat"))
}

/// Adds a hint if the error is at the string of a `p"TEXT"` among the tokens.
#[cold]
pub fn explain_packed_text(error: Diagnostic, tokens: &[Token], dialect: Dialect) -> Diagnostic {
    if !tokens.windows(2).any(|pair| starts_with_packed_text(pair) && error.place == pair[1].span.into()) {
        error
    } else if dialect.is_community() {
        error.help("packed text must be a whole item of a data statement")
    } else {
        error.maybe_help(dialect.community_hint("reads `p\"TEXT\"` in data as text with two bytes to a word"))
    }
}

/// For an unknown statement just after data, if it looks like more items.
#[cold]
pub fn more_items_hint(statement: &[Token]) -> Option<Hint> {
    let looks_like_items = match statement {
        [Token { kind: Kind::Name, .. }, next, ..] => next.kind == Kind::Comma,
        _ => matches!(statement[0].kind, Kind::Minus | Kind::Character | Kind::OpenParen | Kind::Dollar),
    };
    let help = "only a line that starts with a digit or a string goes on with data; put `dat` before this one";
    looks_like_items.then(|| Hint::new(help, as_data(&statement[0])))
}

fn as_data(first: &Token) -> Edit {
    Edit::replace(first.span, [b"dat ", first.text].concat())
}

#[cold]
pub fn data_out_of_place(first: &Token) -> Diagnostic {
    Diagnostic::error(first.span, "this line starts like data, but the statement before it is not a data statement")
        .help("if it is data, put `dat` before it")
        .fix(as_data(first))
}

#[cold]
pub fn incbin(word: &Token) -> Diagnostic {
    let message = format!("{} is not supported, since assemblers disagree on what it stores", quoted(word.text));
    Diagnostic::error(word.span, message)
        .help("for two bytes to a word, the first in the high half, write `.incpack`; for one to a word, use `dat`")
}
