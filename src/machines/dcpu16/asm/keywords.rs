//! Which words are the DCPU-16's own directives. Their case does not matter.

use super::outline::{DATA, TEXT};
use super::strings::Escapes;
use crate::syntax::{self, Keyword, KeywordMap, Token};

#[derive(Clone, Copy)]
pub enum Directive {
    Data(DataFormat),
    Fill,
    /// A label and a fill in one.
    Common {
        hides: bool,
    },
    Origin,
    Hidden,
    Align,
    Assert,
    Keep,
    /// `.globl`, which only shows that a compiler may have written the module.
    Global,
    Section(&'static [u8]),
    /// A section of data, which unlike the others is no sign of a compiler.
    Bss,
    /// `.section`, whose operand says whether it is text or data.
    NamedSection,
    /// The rest of the line is not read.
    Ignored,
}

#[derive(Clone, Copy)]
pub struct DataFormat {
    pub escapes: Escapes,
    pub ends_with_zero: bool,
}

const fn data(escapes: Escapes, ends_with_zero: bool) -> Directive {
    Directive::Data(DataFormat { escapes, ends_with_zero })
}

pub const PLAIN_DATA: Directive = data(Escapes::Plain, false);
pub const C_DATA: Directive = data(Escapes::C, false);

/// These follow a `.` or a `#`.
#[rustfmt::skip]
pub static MARKED: KeywordMap<Directive, 128> = KeywordMap::new(&[
    ("word", PLAIN_DATA), ("short", PLAIN_DATA), ("uint16_t", PLAIN_DATA), ("byte", PLAIN_DATA), ("string", PLAIN_DATA),
    ("dat", C_DATA), ("dw", C_DATA), ("ascii", C_DATA),
    ("asciz", data(Escapes::Plain, true)), ("asciiz", data(Escapes::C, true)),
    ("fill", Directive::Fill), ("pad", Directive::Fill), ("reserve", Directive::Fill), ("zero", Directive::Fill),
    ("comm", Directive::Common { hides: false }), ("lcomm", Directive::Common { hides: true }),
    ("org", Directive::Origin), ("origin", Directive::Origin),
    ("hidden", Directive::Hidden), ("private", Directive::Hidden),
    ("align", Directive::Align),
    ("assert", Directive::Assert),
    ("keep", Directive::Keep),
    ("text", Directive::Section(TEXT)), ("data", Directive::Section(DATA)), ("bss", Directive::Bss),
    ("section", Directive::NamedSection),
    ("globl", Directive::Global), ("global", Directive::Ignored), ("extern", Directive::Ignored),
    ("func", Directive::Ignored), ("endfunc", Directive::Ignored),
    ("import", Directive::Ignored), ("export", Directive::Ignored), ("echo", Directive::Ignored), ("doc", Directive::Ignored),
    ("file", Directive::Ignored), ("ident", Directive::Ignored), ("type", Directive::Ignored), ("size", Directive::Ignored),
    ("loc", Directive::Ignored), ("local", Directive::Ignored), ("weak", Directive::Ignored),
]);

/// These have no mark.
pub static BARE: KeywordMap<Directive, 8> =
    KeywordMap::new(&[("dat", C_DATA), ("db", C_DATA), ("resw", Directive::Fill), ("org", Directive::Origin)]);

#[inline]
pub fn directive(word: &Token) -> Option<Directive> {
    match word.text {
        [b'.' | b'#', name @ ..] => {
            MARKED.get(Keyword::of(name)).or_else(|| is_ignored(name).then_some(Directive::Ignored))
        }
        _ => BARE.get(word.keyword()),
    }
}

/// One that the macro layer reads.
#[inline]
pub fn shared_directive(word: &Token) -> Option<syntax::Directive> {
    let [b'.' | b'#', name @ ..] = word.text else { return None };
    syntax::Directive::named(name)
}

/// The ignored directives whose names are too long for a [`Keyword`].
fn is_ignored(name: &[u8]) -> bool {
    let is_call_frame_information = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"cfi_"));
    is_call_frame_information || name.eq_ignore_ascii_case(b"null_instruction")
}
