//! The directives that are Audr32's own. The macro layer has the rest.

use std::ops::RangeInclusive;

use super::assembler::Assembler;
use super::checks;
use super::image::{BYTE, DWORD, Section, WORD};
use super::isa::INSTRUCTIONS;
use super::lexer::{self, escape};
use super::ranges::Room;
use crate::object::{Content, Field, Quantity};
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::lexing::{double_quoted, unquote};
use crate::syntax::{self, Cursor, Keyword, KeywordMap, Kind, MacroNames, Token, read_assertion, span_of};

const LARGEST_GAP: i64 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Directive {
    Section(Section),
    Data(&'static Field),
    Ascii { ends_with_zero: bool },
    Global,
    Space,
    Align,
    Assert,
    Define,
    Origin,
    IncludeBinary,
    Shared(syntax::Directive),
}

static AFTER_DOT: KeywordMap<Directive, 32> = KeywordMap::new(&[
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

static AFTER_HASH: KeywordMap<Directive, 32> = KeywordMap::new(&[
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

/// One way to write each directive.
pub fn spellings() -> impl Iterator<Item = String> {
    let dotted = AFTER_DOT.keys().chain(syntax::Directive::names()).map(|name| format!(".{name}"));
    dotted.chain(AFTER_HASH.keys().map(|name| format!("#{name}")))
}

#[inline(always)]
pub fn named(word: &Token) -> Option<Directive> {
    if matches!(word.text, [b'.' | b'#', ..]) { after_mark(word) } else { None }
}

fn after_mark(word: &Token) -> Option<Directive> {
    let (mark, name) = lexer::split_directive(word).filter(|(_, name)| lexer::is_lower_case(name))?;
    let own = if mark == b'.' { AFTER_DOT.get(Keyword::of(name)) } else { AFTER_HASH.get(Keyword::of(name)) };
    own.or_else(|| syntax::Directive::named(name).map(Directive::Shared))
}

#[cold]
pub fn unknown(word: &Token, macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    match lexer::split_directive(word) {
        Some((mark, name)) => Diagnostic::error(word.span, format!("{} is not a directive", quoted(word.text)))
            .maybe_help(diagnostics.wants_hints().then(|| near_directive_hint(word, mark, name)).flatten()),
        None if word.kind == Kind::Name => {
            let mnemonics = INSTRUCTIONS.iter().map(|instruction| instruction.name.to_owned());
            macros.unknown(word, mnemonics, diagnostics).maybe_help(equivalent(word.text))
        }
        None => word.unexpected("an instruction or a directive"),
    }
}

/// How this machine does what other CPUs have an instruction for.
fn equivalent(mnemonic: &[u8]) -> Option<String> {
    let instruction = match &*mnemonic.to_ascii_lowercase() {
        b"inc" => "add OPERAND, 1",
        b"dec" => "sub OPERAND, 1",
        _ => return None,
    };
    Some(format!("write `{instruction}`"))
}

fn near_directive_hint(word: &Token, mark: u8, name: &[u8]) -> Option<String> {
    let (own, other, other_mark) =
        if mark == b'.' { (&AFTER_DOT, &AFTER_HASH, '#') } else { (&AFTER_HASH, &AFTER_DOT, '.') };
    let name = Keyword::of(name);
    syntax::Directive::near_name_hint(word, own.iter().map(|(name, _)| name))
        .filter(|_| other.get(name).is_none() || own.get(name).is_some())
        .or_else(|| other.get(name).map(|_| format!("did you mean `{other_mark}{name}`?")))
}

pub fn refuse_register(name: &Token) -> Result<()> {
    let refusal = |_| Err(Diagnostic::error(name.span, format!("{} is a register, not a name", quoted(name.text))));
    lexer::register(name).map_or(Ok(()), refusal)
}

impl<'s> Assembler<'s> {
    pub fn own_directive(
        &mut self,
        directive: Directive,
        statement: &[Token<'s>],
        mut operands: Cursor<'_, 's>,
    ) -> Result<()> {
        let (span, start, cursor) = (span_of(statement), self.image.here(), &mut operands);
        self.stale_flags.note_directive();
        match directive {
            Directive::Section(section) => self.image.enter(section, span),
            Directive::Data(field) => self.data(field, cursor)?,
            Directive::Ascii { ends_with_zero } => {
                let string = cursor.expect(Kind::String, "a string")?;
                self.image.check_room(string.text.len(), span)?;
                let bytes = unquote(string.between_quotes(), escape).chain(ends_with_zero.then_some(0));
                bytes.for_each(|byte| self.image.emit(&[byte]));
            }
            Directive::Global => refuse_register(cursor.expect(Kind::Name, "a name")?)?,
            Directive::Space => {
                let count = self.amount("the count", 0..=LARGEST_GAP, cursor)?;
                self.gap(count, span, cursor)?;
            }
            Directive::Align => {
                let multiple = self.amount("the alignment", 1..=LARGEST_GAP, cursor)?;
                self.gap((-self.image.address_of(start)).rem_euclid(multiple), span, cursor)?;
            }
            Directive::Define => {
                let name = cursor.expect(Kind::Name, "a name")?;
                refuse_register(name)?;
                let value = self.value_now(cursor);
                let defined = self.number(name, value.as_ref().ok().map(|&(value, _)| value));
                value.and(defined)?;
            }
            Directive::Origin => self.origin(span, cursor)?,
            Directive::Assert => return self.assertion(operands),
            Directive::IncludeBinary => return self.include_binary(span, operands),
            Directive::Shared(_) => unreachable!("the macro layer takes its own directives"),
        }
        if let Directive::Data(_) | Directive::Ascii { .. } = directive {
            self.image.module.note_statement(span, start, Content::Data);
        }
        let unexpected = |extra: &Token| extra.unexpected(&format!("the end of this {}", quoted(statement[0].text)));
        cursor.peek().map_or(Ok(()), |extra| Err(unexpected(extra)))
    }

    fn data(&mut self, field: &'static Field, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let sources = self.diagnostics.sources();
        loop {
            if let Some(string) = cursor.eat(Kind::String) {
                self.image.check_room(string.text.len() * field.size, string.span)?;
                unquote(string.between_quotes(), escape)
                    .for_each(|byte| self.image.emit(&u32::from(byte).to_be_bytes()[DWORD.size - field.size..]));
            } else {
                let (value, span) = self.value(cursor)?;
                self.diagnostics.report(self.image.store(field, value, span, sources));
            }
            if cursor.eat(Kind::Comma).is_none() {
                return Ok(());
            }
        }
    }

    fn amount(&mut self, what: &str, range: RangeInclusive<i64>, cursor: &mut Cursor<'_, 's>) -> Result<i64> {
        let (value, span) = self.value_now(cursor)?;
        let (number, low, high) = (value.number, range.start(), range.end());
        let miss = || Diagnostic::error(span, format!("{what} must be from {low} to {high}, and this is {number}"));
        if range.contains(&number) { Ok(number) } else { Err(miss()) }
    }

    /// `count` copies of the byte after a comma, or of zero.
    fn gap(&mut self, count: i64, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (value, value_span) =
            if cursor.eat(Kind::Comma).is_some() { self.value(cursor)? } else { (Quantity::Known(0), span) };
        let sources = self.diagnostics.sources();
        self.image.repeat(count as u32, span, |image| {
            let (start, stored) = (image.here(), image.store(&BYTE, value, value_span, sources));
            image.module.note_statement(span, start, Content::Data);
            stored
        })
    }

    fn origin(&mut self, span: Span, cursor: &mut Cursor<'_, 's>) -> Result<()> {
        let (value, value_span) = self.value_now(cursor)?;
        self.ranges.check(Room::Dword, (Quantity::Known(value.number), value_span), &mut self.diagnostics);
        let origin = value.number as u32;
        self.image.set_origin(origin, span);
        if let Some(base) = self.header_base.filter(|&base| base != origin) {
            let message = format!("after this `#org`, labels do not match the header's base, {base:#x}");
            let help =
                format!("to load the file at {origin:#x}, give that to `--origin` or `-b`; else drop the `#org`");
            self.diagnostics.push(Diagnostic::named(&checks::ORG_IN_MF, span, message).help(help));
        }
        Ok(())
    }

    fn assertion(&mut self, operands: Cursor<'_, 's>) -> Result<()> {
        let assertion = read_assertion(operands, |cursor| {
            self.parse(cursor).map(|()| self.image.module.exprs.add(self.parser.nodes()))
        })?;
        self.image.module.assertions.push(assertion);
        Ok(())
    }

    fn include_binary(&mut self, span: Span, operand: Cursor<'_, 's>) -> Result<()> {
        let path = double_quoted(operand, escape)?;
        if self.image.section == Section::Text {
            return Err(Diagnostic::error(span, "`#incbin` is in the code section").help("put `.data` before it"));
        }
        let (file, start) = (self.includes.find(&path, span)?, self.image.here());
        let bytes = self.diagnostics.sources().bytes(file);
        self.image.check_room(bytes.len(), span)?;
        self.image.emit(bytes);
        self.image.module.note_statement(span, start, Content::Data);
        Ok(())
    }
}
