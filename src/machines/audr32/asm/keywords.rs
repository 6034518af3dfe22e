//! Which words are mnemonics, registers and directives. All of them are written in lower case.

use super::emitter::Section;
use crate::machines::audr32::isa::{self, BYTE, DWORD, Instruction, WORD};
use crate::object::Field;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{self, Keyword, KeywordMap, Token};

#[derive(Clone, Copy)]
pub enum Directive {
    Section(Section),
    Data(&'static Field),
    Ascii {
        ends_with_zero: bool,
    },
    Global,
    Space,
    Align,
    Assert,
    Define,
    Origin,
    IncludeBinary,
    /// One that the macro layer reads, after either mark.
    Shared(syntax::Directive),
}

pub static AFTER_DOT: KeywordMap<Directive, 32> = KeywordMap::new(&[
    ("text", Directive::Section(Section::Text)),
    ("data", Directive::Section(Section::Data)),
    ("byte", Directive::Data(&BYTE)),
    ("word", Directive::Data(&WORD)),
    ("dword", Directive::Data(&DWORD)),
    ("ascii", Directive::Ascii { ends_with_zero: false }),
    ("asciiz", Directive::Ascii { ends_with_zero: true }),
    ("string", Directive::Ascii { ends_with_zero: true }),
    ("global", Directive::Global),
    ("space", Directive::Space),
    ("align", Directive::Align),
    ("assert", Directive::Assert),
]);

pub static AFTER_HASH: KeywordMap<Directive, 32> = KeywordMap::new(&[
    ("define", Directive::Define),
    ("org", Directive::Origin),
    ("incbin", Directive::IncludeBinary),
    ("space", Directive::Space),
    ("align", Directive::Align),
    ("assert", Directive::Assert),
]);

impl Directive {
    /// Whether the original assembler lacks it.
    pub fn is_modern(self) -> bool {
        match self {
            Self::Shared(shared) => shared != syntax::Directive::Include,
            _ => matches!(self, Self::Space | Self::Align | Self::Assert),
        }
    }
}

#[inline]
pub fn directive(word: &Token) -> Option<Directive> {
    if matches!(word.text, [b'.' | b'#', ..]) { marked_directive(word) } else { None }
}

fn marked_directive(word: &Token) -> Option<Directive> {
    let (mark, name) = split_directive(word).filter(|(_, name)| is_lower_case(name))?;
    let own = if mark == b'.' { &AFTER_DOT } else { &AFTER_HASH };
    own.get(Keyword::of(name)).or_else(|| syntax::Directive::named(name).map(Directive::Shared))
}

/// The mark and the name of a token that is spelt like a directive. Blanks and `!` may stand between the two.
#[inline]
pub fn split_directive<'s>(word: &Token<'s>) -> Option<(u8, &'s [u8])> {
    let [mark @ (b'.' | b'#'), ref rest @ ..] = *word.text else { return None };
    let name_start = rest.iter().position(|&byte| byte > b'!')?;
    Some((mark, &rest[name_start..]))
}

#[inline]
pub fn mnemonic(word: &Token) -> Option<&'static Instruction> {
    Instruction::named(word.keyword()).filter(|_| is_lower_case(word.text))
}

#[inline]
pub fn register(word: &Token) -> Option<u8> {
    // No register has a letter after its second byte, so two bytes show its case.
    isa::register_named(word.keyword()).filter(|_| matches!(word.text, [b'a'..=b'z', b'0'..=b'9' | b'a'..=b'z', ..]))
}

/// Refuses a word that cannot name a constant.
pub fn check_name(name: &Token) -> Result<()> {
    if register(name).is_some() {
        return Err(Diagnostic::error(name.span, format!("{} is a register, not a name", quoted(name.text))));
    }
    Ok(())
}

/// A [`Keyword`] ignores case, and this language does not.
#[inline]
fn is_lower_case(word: &[u8]) -> bool {
    !word.iter().any(u8::is_ascii_uppercase)
}
