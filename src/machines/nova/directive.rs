//! Data, and the directives that are the Nova's own. The macro layer has the rest.

use super::assembler::Assembler;
use super::assembly::Work;
use super::isa::{Cpu, MNEMONICS};
use super::item::Prefix;
use super::lexer::{is_string, string_bytes};
use super::memory::{Segment, check_storable};
use super::{GRAMMAR, checks};
use crate::object::{Content, Quantity, SymbolId};
use crate::source::{Diagnostic, Diagnostics, Result, Span, counted, quoted};
use crate::syntax::{self, Cursor, Keyword, KeywordMap, Kind, MacroNames, Token, read_assertion, span_of};

#[derive(Clone, Copy)]
pub enum Directive {
    Segment(Segment),
    Global,
    Entry,
    WideString,
    Fill,
    Locate,
    Words,
    Pool,
    Assert,
    Shared(syntax::Directive),
}

/// By their names without the `.`.
static DIRECTIVES: KeywordMap<Directive, 32> = KeywordMap::new(&[
    ("zero", Directive::Segment(Segment::Zero)),
    ("text", Directive::Segment(Segment::Text)),
    ("data", Directive::Segment(Segment::Data)),
    ("bss", Directive::Segment(Segment::Bss)),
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
pub fn named(word: &Token) -> Option<Directive> {
    spelt(word.text)
}

/// One way to write each directive.
pub fn spellings() -> impl Iterator<Item = String> {
    DIRECTIVES.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}"))
}

#[inline(always)]
pub fn spelt(word: &[u8]) -> Option<Directive> {
    if let [mark @ (b'.' | b'#'), ref name @ ..] = *word { after_mark(mark, name) } else { None }
}

fn after_mark(mark: u8, name: &[u8]) -> Option<Directive> {
    let directive = DIRECTIVES.get(Keyword::of(name)).or_else(|| syntax::Directive::named(name).map(Directive::Shared));
    directive.filter(|directive| mark == b'.' || !directive.is_reserved())
}

/// Why a word that looks like an instruction may not be one.
pub fn other_cpu_hint(word: &[u8]) -> Option<String> {
    let instruction = MNEMONICS.get(Keyword::of(word))?.instruction();
    let cpus: Vec<_> = Cpu::ALL.into_iter().filter(|&cpu| instruction.is_native_to(cpu)).map(Cpu::name).collect();
    Some(format!("it is an instruction of these CPUs, unless a label has its spelling: {}", cpus.join(", ")))
}

#[cold]
fn unknown(word: &Token, macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    if !matches!(word.text, [b'.' | b'#', ..]) {
        let mnemonics = MNEMONICS.iter().map(|(name, _)| name.to_string().to_uppercase());
        return macros.unknown(word, mnemonics, diagnostics).maybe_help(other_cpu_hint(word.text));
    }
    let own = DIRECTIVES.iter().filter(|(_, it)| word.kind == Kind::Name || !it.is_reserved());
    let hint = || syntax::Directive::near_name_hint(word, own.map(|(name, _)| name));
    Diagnostic::error(word.span, format!("{} is not a directive", quoted(word.text)))
        .maybe_help(diagnostics.wants_hints().then(hint).flatten())
}

/// The expression of a word, with what stands before it.
#[derive(Clone, Copy)]
pub struct Word {
    pub prefix: Prefix,
    pub value: Quantity,
    pub span: Span,
}

impl<'s> Assembler<'_, 's> {
    pub fn own_directive(&mut self, directive: Directive, statement: &[Token<'s>]) -> Result<()> {
        let (span, cursor) = (span_of(statement), &mut Cursor::after(&statement[0], &statement[1..]));
        let outcome = match directive {
            Directive::Segment(segment) => {
                self.segment = segment;
                Ok(())
            }
            Directive::Global => self.global_list(cursor),
            Directive::Entry => {
                self.mention(cursor).map(|(label, span)| _ = self.defer(self.start, span, Work::Entry(Some(label))))
            }
            Directive::WideString => match cursor.eat(Kind::String).or_else(|| cursor.eat(Kind::Character)) {
                Some(string) => self.wide_string(string),
                None => Err(cursor.expected("a string")),
            },
            Directive::Words => self.word_list(cursor),
            Directive::Fill => self.fill(cursor),
            Directive::Locate => self.locate(cursor),
            Directive::Pool => {
                self.place_pool(self.segment, Some(span));
                return cursor.finish();
            }
            Directive::Assert => return self.assertion(*cursor),
            Directive::Shared(_) => unreachable!("the macro layer takes its own directives"),
        };
        self.assembly.memory.claim(self.start, span, Some(Content::Data));
        outcome.and_then(|()| cursor.finish())
    }

    /// A statement that is only a string or a word, or in bss a size.
    #[inline]
    pub fn bare_value(&mut self, statement: &[Token<'s>], macros: MacroNames) -> Result<()> {
        let (span, cursor) = (span_of(statement), &mut Cursor::over(statement));
        let outcome = match statement {
            [string] if is_string(string) => return self.packed_string(string),
            [word, ..] if word.kind == Kind::Hash => return Err(unknown(word, macros, &self.assembly.diagnostics)),
            [word, next, ..] if word.kind == Kind::Name && (GRAMMAR.binary)(next.kind).is_none() => {
                return Err(unknown(word, macros, &self.assembly.diagnostics));
            }
            _ if self.segment == Segment::Bss => self.reserve(cursor),
            _ => self.word(cursor).and_then(|word| self.emit_words(word, 1)),
        };
        self.assembly.memory.claim(self.start, span, Some(Content::Data));
        outcome.and_then(|()| cursor.finish())
    }

    #[inline]
    pub fn word(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<Word> {
        let prefix = match cursor.peek_kind() {
            Some(Kind::At) => Prefix::Indirect,
            Some(Kind::Less) => Prefix::LeftByte,
            Some(Kind::Greater) => Prefix::RightByte,
            _ => Prefix::None,
        };
        let mark = if prefix == Prefix::None { None } else { cursor.advance() };
        let (value, span) = self.value(cursor)?;
        Ok(Word { prefix, value, span: mark.map_or(span, |mark| mark.span.to(span)) })
    }

    #[inline]
    fn emit_words(&mut self, Word { prefix, value, span }: Word, count: u64) -> Result<()> {
        check_storable(self.segment, span)?;
        let memory = &mut self.assembly.memory;
        if let (Prefix::None, Quantity::Known(number)) = (prefix, value) {
            memory.fill(self.segment, count, number as u16);
        } else {
            let (at, count) = (memory.end_of(self.segment), memory.fill(self.segment, count, 0));
            self.defer(at, span, Work::Words { prefix, value, count });
        }
        Ok(())
    }

    fn packed_string(&mut self, string: &Token<'s>) -> Result<()> {
        let mut bytes = string_bytes(string);
        while let Some(left) = bytes.next() {
            check_storable(self.segment, string.span)?;
            self.assembly.memory.emit(self.segment, u16::from_be_bytes([left, bytes.next().unwrap_or(0)]));
        }
        self.assembly.memory.claim(self.start, string.span, Some(Content::Data));
        Ok(())
    }

    fn word_list(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        loop {
            match cursor.eat(Kind::String) {
                Some(string) => self.wide_string(string)?,
                None => self.word(cursor).and_then(|word| self.emit_words(word, 1))?,
            }
            if cursor.eat(Kind::Comma).is_none() || self.assembly.memory.is_hopeless(self.segment) {
                return Ok(());
            }
        }
    }

    fn wide_string(&mut self, string: &Token<'s>) -> Result<()> {
        for byte in string_bytes(string) {
            check_storable(self.segment, string.span)?;
            self.assembly.memory.emit(self.segment, byte.into());
        }
        Ok(())
    }

    fn number_now(&mut self, what: &str, cursor: &mut Cursor<'_, 's>) -> Result<(i64, Span)> {
        let (item, span) = self.item_now(cursor)?;
        Ok((item.as_absolute(what, &self.assembly.memory.module, span)?, span))
    }

    fn reserve(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        if let Some(Kind::At | Kind::Less | Kind::Greater) = cursor.peek_kind() {
            return check_storable(self.segment, span_of(cursor.rest()));
        }
        let (size, span) = self.number_now("a size in bss", cursor)?;
        self.assembly.memory.fill(self.segment, not_negative((size as i16).into(), span)?, 0);
        Ok(())
    }

    fn fill(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let count = self.number_now("a count", cursor).and_then(|(count, span)| not_negative(count, span))?;
        if cursor.eat(Kind::Comma).is_some() {
            return self.word(cursor).and_then(|word| self.emit_words(word, count));
        }
        self.assembly.memory.fill(self.segment, count, 0);
        Ok(())
    }

    fn locate(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (offset, span) = self.number_now("the offset of `.loc`", cursor)?;
        let (offset, length) = (u64::from(offset as u16), u64::from(self.start.offset));
        if offset < length {
            let (segment, length) = (self.segment.name(), counted(length, "word"));
            let message = format!("`.loc` cannot go back to {offset}: the {segment} segment already has {length}");
            self.assembly.diagnostics.push(Diagnostic::named(&checks::BACKWARD_LOC, span, message).help(
                "to have these words at that offset, put them before the others; to go on from here, delete the `.loc`",
            ));
        }
        if self.segment == Segment::Zero {
            self.located.get_or_insert(self.start.offset..self.start.offset);
        }
        self.assembly.memory.fill(self.segment, offset.saturating_sub(length), 0);
        Ok(())
    }

    fn mention(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<(SymbolId, Span)> {
        let (name, module) = (cursor.expect(Kind::Name, "a label")?, &mut self.assembly.memory.module);
        self.settings.check_name(name)?;
        let label = self.names.intern(module, name);
        module.note_use(label, name.span);
        Ok((label, name.span))
    }

    fn global_list(&mut self, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        loop {
            let (label, span) = self.mention(cursor)?;
            self.globals.entry(label).or_insert(span);
            if cursor.eat(Kind::Comma).is_none() {
                return Ok(());
            }
        }
    }

    fn assertion(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let assertion = read_assertion(operands, |cursor| {
            self.parse(cursor).map(|_| self.assembly.memory.module.exprs.add(self.parser.nodes()))
        })?;
        self.assembly.memory.module.assertions.push(assertion);
        Ok(())
    }
}

fn not_negative(count: i64, span: Span) -> Result<u64> {
    count
        .try_into()
        .map_err(|_| Diagnostic::error(span, format!("a number of words cannot be negative, and this is {count}")))
}
