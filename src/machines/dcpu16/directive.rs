//! The directives that are the DCPU-16's own. The macro layer has the rest.

use super::assembler::Assembler;
use super::checks;
use super::isa::INSTRUCTIONS;
use super::lexer::{Escapes, string_bytes};
use super::operand::{Word, split_operands};
use super::outline::{DATA, Form, TEXT};
use crate::object::{Content, Shape};
use crate::source::{Diagnostic, Diagnostics, Result, quoted};
use crate::syntax::{self, Cursor, Host, Keyword, KeywordMap, Kind, MacroNames, Token, span_of};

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
    Keep,
    Section(&'static [u8]),
    /// The operand says which.
    NamedSection,
    /// The rest of the line is not read.
    Ignored,
}

#[derive(Clone, Copy)]
pub struct DataFormat {
    pub escapes: Escapes,
    ends_with_zero: bool,
}

const fn data(escapes: Escapes, ends_with_zero: bool) -> Directive {
    Directive::Data(DataFormat { escapes, ends_with_zero })
}

const PLAIN_DATA: Directive = data(Escapes::Plain, false);
const C_DATA: Directive = data(Escapes::C, false);

/// These follow a `.` or a `#`.
#[rustfmt::skip]
static MARKED: KeywordMap<Directive, 128> = KeywordMap::new(&[
    ("word", PLAIN_DATA), ("short", PLAIN_DATA), ("uint16_t", PLAIN_DATA), ("byte", PLAIN_DATA), ("string", PLAIN_DATA),
    ("dat", C_DATA), ("dw", C_DATA), ("ascii", C_DATA),
    ("asciz", data(Escapes::Plain, true)), ("asciiz", data(Escapes::C, true)),
    ("fill", Directive::Fill), ("pad", Directive::Fill), ("reserve", Directive::Fill), ("zero", Directive::Fill),
    ("comm", Directive::Common { hides: false }), ("lcomm", Directive::Common { hides: true }),
    ("org", Directive::Origin), ("origin", Directive::Origin),
    ("hidden", Directive::Hidden), ("private", Directive::Hidden),
    ("align", Directive::Align),
    ("keep", Directive::Keep),
    ("text", Directive::Section(TEXT)), ("data", Directive::Section(DATA)), ("bss", Directive::Section(DATA)),
    ("section", Directive::NamedSection),
    ("globl", Directive::Ignored), ("global", Directive::Ignored), ("extern", Directive::Ignored),
    ("func", Directive::Ignored), ("endfunc", Directive::Ignored),
    ("import", Directive::Ignored), ("export", Directive::Ignored), ("echo", Directive::Ignored), ("doc", Directive::Ignored),
]);

static BARE: KeywordMap<Directive, 8> =
    KeywordMap::new(&[("dat", C_DATA), ("db", C_DATA), ("resw", Directive::Fill), ("org", Directive::Origin)]);

/// One way to write each directive.
pub fn spellings() -> impl Iterator<Item = String> {
    let marked = MARKED.keys().chain(crate::syntax::Directive::names()).map(|name| format!(".{name}"));
    marked.chain(BARE.keys().map(|name| name.to_string()))
}

#[inline]
pub fn named(word: &Token) -> Option<Directive> {
    match word.text {
        [b'.' | b'#', name @ ..] if name.eq_ignore_ascii_case(b"null_instruction") => Some(Directive::Ignored),
        [b'.' | b'#', name @ ..] => MARKED.get(Keyword::of(name)),
        _ => BARE.get(word.keyword()),
    }
}

/// Compilers write many directives that mean nothing here, so an unknown one is only a warning.
#[cold]
pub fn unknown(word: &Token, macros: MacroNames, diagnostics: &Diagnostics) -> Diagnostic {
    if let [b'.' | b'#', ..] = word.text {
        let message = format!("the directive {} is unknown, and its line is skipped", quoted(word.text));
        let hint = || syntax::Directive::near_name_hint(word, MARKED.iter().map(|(name, _)| name));
        return Diagnostic::named(&checks::UNKNOWN_DIRECTIVE, word.span, message)
            .maybe_help(diagnostics.wants_hints().then(hint).flatten());
    }
    let known =
        INSTRUCTIONS.iter().map(|(name, _)| name.to_string()).chain(BARE.iter().map(|(name, _)| name.to_string()));
    macros.unknown(word, known, diagnostics)
}

impl<'s> Assembler<'_, 's> {
    pub fn own_directive(
        &mut self,
        directive: Directive,
        statement: &[Token<'s>],
        operands: Cursor<'_, 's>,
    ) -> Result<()> {
        match directive {
            Directive::Data(format) => self.data(format, statement, operands),
            Directive::Fill => {
                let mut list = list_of(operands, 1..=2)?;
                if statement[0].text.eq_ignore_ascii_case(b"#fill")
                    && operands.rest().iter().all(|it| it.kind != Kind::Comma)
                {
                    list.reverse();
                }
                self.fill(statement, &list)
            }
            Directive::Common { hides } => {
                let list = list_of(operands, 2..=3)?;
                let name = lone_name(list[0])?;
                self.hidden.extend(hides.then_some(*name));
                let defined = self.define_label(name);
                self.diagnostics.report(defined);
                self.fill(statement, &list[1..2])
            }
            Directive::Origin => {
                let address = list_of(operands, 1..=1)?[0];
                let word = self.word(Cursor::over(address), None)?;
                self.add_entry_of_values(&statement[0], [(address, Some(word))]);
                let shape = Shape::Origin(self.expr_of(word));
                self.start_statement(Form::Origin, shape, span_of(statement));
                Ok(())
            }
            Directive::Hidden => {
                for tokens in list_of(operands, 1..=usize::MAX)? {
                    self.hidden.push(*lone_name(tokens)?);
                }
                Ok(())
            }
            Directive::Align => {
                let amount = split_operands(operands.rest()).next().filter(|tokens| !tokens.is_empty());
                if let Some(Ok(Word::Known(0..=2))) = amount.map(|tokens| self.word(Cursor::over(tokens), None)) {
                    return Ok(());
                }
                let message = format!("{} does nothing: the next word is not moved", quoted(statement[0].text));
                Err(Diagnostic::named(&checks::IGNORED_ALIGN, span_of(statement), message))
            }
            Directive::Keep => {
                for tokens in list_of(operands, 1..=usize::MAX)? {
                    let name = lone_name(tokens)?;
                    let term = self.outline.names.term(&mut self.module, name);
                    self.outline.kept.push((self.module.exprs.add(&[term]), name.span));
                }
                Ok(())
            }
            Directive::Section(name) => {
                self.start_section(name);
                Ok(())
            }
            Directive::NamedSection => {
                let name =
                    operands.peek().map(|it| if it.kind == Kind::String { it.between_quotes() } else { it.text });
                self.start_section(if name.is_some_and(|name| name.starts_with(b".text")) { TEXT } else { DATA });
                Ok(())
            }
            Directive::Ignored => Ok(()),
        }
    }

    fn data(&mut self, format: DataFormat, statement: &[Token<'s>], operands: Cursor<'_, 's>) -> Result<()> {
        let items = match operands.rest() {
            [] => return Err(operands.expected("an item")),
            [items @ .., _, comma] if comma.kind == Kind::Comma && format.escapes == Escapes::C => {
                &operands.rest()[..=items.len()]
            }
            items => items,
        };
        // The items are read once the statement has started, which is too late for it to stand alone.
        if items.iter().any(|token| token.kind == Kind::Dollar) {
            self.here();
        }
        let (span, form) = (span_of(statement), if format.ends_with_zero { Form::TerminatedData } else { Form::Data });
        let (fragment, mut shown) = (self.start_statement(form, Shape::Fixed, span), Vec::new());
        for item in split_operands(items) {
            let word = match item {
                [] => return Err(Diagnostic::error(span, "an item is missing beside a comma")),
                [string] if string.kind == Kind::String => {
                    string_bytes(string, format.escapes).for_each(|byte| self.module.emit(fragment, &[0, byte]));
                    None
                }
                _ => {
                    let word = self.word(Cursor::over(item), None);
                    Some(self.diagnostics.report(word).unwrap_or(Word::Known(0)))
                }
            };
            word.inspect(|&word| self.emit(fragment, (word, span_of(item))));
            shown.extend(self.settings.report.map(|_| (item, word)));
        }
        if format.ends_with_zero {
            self.module.emit(fragment, &[0, 0]);
        }
        self.add_entry_of_values(&statement[0], shown);
        self.module.note_statement(span, fragment.into(), Content::Data);
        Ok(())
    }

    /// `list` is the count, and perhaps the value.
    fn fill(&mut self, statement: &[Token<'s>], list: &[&[Token<'s>]]) -> Result<()> {
        let words = list.iter().map(|tokens| self.word(Cursor::over(tokens), None)).collect::<Result<Vec<_>>>()?;
        let mut shown: Vec<_> = list.iter().copied().zip(words.iter().copied().map(Some)).collect();
        shown.sort_by_key(|(tokens, _)| tokens.as_ptr());
        self.add_entry_of_values(&statement[0], shown);
        let (span, shape) = (span_of(statement), Shape::Repeated(self.expr_of(words[0])));
        let fragment = self.start_statement(Form::Data, shape, span);
        self.emit(fragment, words.get(1).map_or((Word::Known(0), span), |&value| (value, span_of(list[1]))));
        self.module.note_statement(span, fragment.into(), Content::Data);
        Ok(())
    }
}

fn list_of<'t, 's>(operands: Cursor<'t, 's>, count: std::ops::RangeInclusive<usize>) -> Result<Vec<&'t [Token<'s>]>> {
    let list: Vec<_> = split_operands(operands.rest()).collect();
    if list.iter().any(|tokens| tokens.is_empty()) {
        Err(Diagnostic::error(span_of(operands.rest()), "an operand is missing beside a comma"))
    } else if list.len() < *count.start() {
        Err(Cursor::after(operands.rest().last().unwrap_or(operands.previous()), &[]).expected("an operand"))
    } else {
        list.get(*count.end()).map(|extra| extra[0].unexpected("the end of the statement")).map_or(Ok(list), Err)
    }
}

fn lone_name<'t, 's>(tokens: &'t [Token<'s>]) -> Result<&'t Token<'s>> {
    let mut cursor = Cursor::over(tokens);
    let name = cursor.expect(Kind::Name, "a label's name")?;
    cursor.finish().map(|()| name)
}
