//! The names that are built in: directives, mnemonics, skips and devices.

use super::text::Parity;
use super::value::{Area, Value, Word};
use crate::machines::nova::isa::spelling::device_or_skip;
use crate::machines::nova::isa::{Cpu, FlagGroup, MNEMONICS, Operand, SKIPS};
use crate::syntax::{Keyword, KeywordMap, Kind, Token};

#[derive(Clone, Copy)]
pub enum Directive {
    Area(Area),
    Locate,
    Block,
    Radix,
    Text(Parity),
    TextOrder,
    TextEnd,
    /// With the test of its operand.
    If(fn(i16) -> bool),
    EndIf,
    Entries,
    Externals,
    End,
    EndOfTape,
    /// It spoke to the printer or the loader of its day.
    Ignored,
    Definer(Definer),
}

/// What stands before `NAME=`.
#[derive(Clone, Copy)]
pub enum Definer {
    Value,
    /// A mnemonic with the operands of this one, and perhaps with its flags.
    Like {
        model: &'static str,
        takes_flags: bool,
    },
}

const fn like(model: &'static str, takes_flags: bool) -> Directive {
    Directive::Definer(Definer::Like { model, takes_flags })
}

pub static DIRECTIVES: KeywordMap<Directive, 128> = KeywordMap::new(&[
    (".nrel", Directive::Area(Area::Nrel)),
    (".zrel", Directive::Area(Area::Zrel)),
    (".loc", Directive::Locate),
    (".blk", Directive::Block),
    (".rdx", Directive::Radix),
    (".txt", Directive::Text(Parity::None)),
    (".txte", Directive::Text(Parity::Even)),
    (".txto", Directive::Text(Parity::Odd)),
    (".txtf", Directive::Text(Parity::Forced)),
    (".txtm", Directive::TextOrder),
    (".txtn", Directive::TextEnd),
    (".ife", Directive::If(|value| value == 0)),
    (".ifn", Directive::If(|value| value != 0)),
    (".ifg", Directive::If(i16::is_positive)),
    (".ifl", Directive::If(i16::is_negative)),
    (".endc", Directive::EndIf),
    (".ent", Directive::Entries),
    (".extn", Directive::Externals),
    (".extd", Directive::Externals),
    (".end", Directive::End),
    (".eot", Directive::EndOfTape),
    (".titl", Directive::Ignored),
    (".title", Directive::Ignored),
    (".ejec", Directive::Ignored),
    (".eject", Directive::Ignored),
    (".xpng", Directive::Ignored),
    (".dusr", Directive::Definer(Definer::Value)),
    (".dmr", like("jmp", true)),
    (".dmra", like("lda", true)),
    (".dalc", like("add", true)),
    (".dio", like("nio", true)),
    (".dioa", like("dia", true)),
    (".diac", like("reads", false)),
]);

impl Directive {
    /// A text is one token with its directive, whose keyword it has for a value.
    pub fn of(token: &Token) -> Option<Self> {
        let is_word = matches!(token.kind, Kind::Name | Kind::String);
        DIRECTIVES.get(Keyword::from_packed(token.value as u64)).filter(|_| is_word)
    }
}

impl Definer {
    /// What the name is to mean, given the word after its `=`.
    pub fn meaning(self, word: Word) -> Meaning {
        let Self::Like { model, takes_flags } = self else { return Meaning::Word(word) };
        let model = MNEMONICS.get(Keyword::of(model.as_bytes())).expect("a model is a base instruction").instruction();
        let flags = if takes_flags { model.flags } else { &[] };
        Meaning::Mnemonic(Mnemonic { word: word.value.number, operands: model.operands, flags })
    }
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Word(Word),
    Mnemonic(Mnemonic),
    /// An external that no entry has been found for.
    Unbound,
    /// It has had its error, so that its uses need none.
    Failed,
}

#[derive(Clone, Copy)]
pub struct Mnemonic {
    pub word: u16,
    pub operands: &'static [Operand],
    /// The flags that may still follow its name.
    flags: &'static [FlagGroup],
}

impl Mnemonic {
    /// Nothing unless all the letters are its flags, in their order.
    pub fn with_flags(self, mut letters: &[u8]) -> Option<Self> {
        let mut word = self.word;
        for group in self.flags {
            let Some((letter, rest)) = letters.split_at_checked(1) else { break };
            if let Some((_, bits)) = group.iter().find(|(flag, _)| letter.eq_ignore_ascii_case(flag.as_bytes())) {
                word |= bits;
                letters = rest;
            }
        }
        letters.is_empty().then_some(Self { word, flags: &[], ..self })
    }
}

pub fn built_in(name: &[u8], cpu: Cpu) -> Option<Meaning> {
    let keyword = Keyword::of(name);
    if let Some(number) = device_or_skip(keyword) {
        return Some(Meaning::Word(Word::data(Value::absolute(number.into()))));
    }
    let mnemonic = MNEMONICS.get(keyword).filter(|mnemonic| mnemonic.instruction().is_native_to(cpu))?;
    Some(Meaning::Mnemonic(Mnemonic { word: mnemonic.word, operands: mnemonic.instruction().operands, flags: &[] }))
}

/// What a name is, if only a definer may give it another meaning.
pub fn reserved_as(name: &Token) -> Option<&'static str> {
    if MNEMONICS.get(name.keyword()).is_some_and(|mnemonic| !mnemonic.instruction().is_extended()) {
        return Some("an instruction");
    }
    SKIPS.get(name.keyword()).map(|_| "a skip")
}

/// Whether `dgnasm` has no such statement, or only in another sense, as with `.END`.
pub fn is_own_statement(statement: &[Token]) -> bool {
    let is_equal_at = |index: usize| statement.get(index).is_some_and(|token| token.kind == Kind::Equal);
    let Some(first) = statement.first() else { return false };
    match Directive::of(first) {
        Some(directive) => !matches!(directive, Directive::Locate | Directive::Entries),
        // There, `JSR =far` has a literal, and `a == b` is a value.
        None => first.kind == Kind::Name && is_equal_at(1) && !is_equal_at(2) && reserved_as(first).is_none(),
    }
}
