//! The words that are spelt like keywords. For some of them, [`prescan`](super::prescan) must say whether they are.

use crate::machines::nova::isa::memory_map::Section;
use crate::machines::nova::isa::spelling::device_or_skip;
use crate::machines::nova::isa::{InstructionSet, MNEMONICS, Mnemonic};
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{self, Keyword, KeywordMap, Token};

#[derive(Clone, Copy)]
pub enum Directive {
    Section(Section),
    Global,
    Entry,
    WideString,
    Fill,
    Locate,
    Words,
    Pool,
    Assert,
    /// One that the macro layer reads.
    Shared(syntax::Directive),
}

/// The Nova's own directives, by their names without the `.`.
pub static DIRECTIVES: KeywordMap<Directive, 32> = KeywordMap::new(&[
    ("zero", Directive::Section(Section::Zero)),
    ("text", Directive::Section(Section::Text)),
    ("data", Directive::Section(Section::Data)),
    ("bss", Directive::Section(Section::Bss)),
    ("glob", Directive::Global),
    ("ent", Directive::Entry),
    ("wstr", Directive::WideString),
    ("fill", Directive::Fill),
    ("loc", Directive::Locate),
    ("word", Directive::Words),
    ("pool", Directive::Pool),
    ("assert", Directive::Assert),
]);

impl Directive {
    /// Whether the original has it. The names of the others are free for labels, and may be written with `#`.
    #[inline]
    pub fn is_reserved(self) -> bool {
        !matches!(self, Self::Words | Self::Pool | Self::Assert | Self::Shared(_))
    }
}

#[inline]
pub fn directive(word: &[u8]) -> Option<Directive> {
    if let [mark @ (b'.' | b'#'), ref name @ ..] = *word { marked_directive(mark, name) } else { None }
}

fn marked_directive(mark: u8, name: &[u8]) -> Option<Directive> {
    let directive = DIRECTIVES.get(Keyword::of(name)).or_else(|| syntax::Directive::named(name).map(Directive::Shared));
    directive.filter(|directive| mark == b'.' || !directive.is_reserved())
}

pub fn is_device_or_skip(word: &Token) -> bool {
    device_or_skip(word.keyword()).is_some()
}

/// Refuses a word that can be neither a label nor a constant.
#[inline]
pub fn check_name(name: &Token, set: InstructionSet) -> Result<()> {
    let is_reserved = |mnemonic: Mnemonic| {
        let instruction = mnemonic.instruction();
        !instruction.is_extended() || (set.is_chosen && set.has(instruction))
    };
    let what = if MNEMONICS.get(name.keyword()).is_some_and(is_reserved) {
        "an instruction"
    } else if directive(name.text).is_some_and(Directive::is_reserved) {
        "a directive"
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(name.span, format!("{} is {what}, so it cannot be a name", quoted(name.text))))
}
