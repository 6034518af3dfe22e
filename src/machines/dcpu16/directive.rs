//! The directives that are the DCPU-16's own. The macro layer has the rest.

use super::assembler::Assembler;
use super::checks;
use super::faults::{self, foreign};
use super::isa::INSTRUCTIONS;
use super::lexer::{Escapes, string_bytes};
use super::operand::{Word, split_operands};
use super::outline::{DATA, Form, TEXT};
use crate::object::{BinaryOp, Content, Expr, Node, Origin, Shape};
use crate::source::{Diagnostic, Diagnostics, Result, quoted};
use crate::syntax::{self, Cursor, Keyword, KeywordMap, Kind, MacroHost, Token, span_of};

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
    /// A section of data.
    Bss,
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
        [b'.' | b'#', name @ ..] => {
            MARKED.get(Keyword::of(name)).or_else(|| is_ignored(name).then_some(Directive::Ignored))
        }
        _ => BARE.get(word.keyword()),
    }
}

/// The names that a keyword cannot hold.
fn is_ignored(name: &[u8]) -> bool {
    let is_call_frame_information = name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"cfi_"));
    is_call_frame_information || name.eq_ignore_ascii_case(b"null_instruction")
}

/// The words with no mark that can start a statement.
pub fn bare_words() -> impl Iterator<Item = String> {
    INSTRUCTIONS.iter().map(|(name, _)| name.to_string()).chain(BARE.keys().map(|name| name.to_string()))
}

/// `word` starts with `.` or `#`.
#[cold]
pub fn unknown(word: &Token, diagnostics: &Diagnostics) -> Diagnostic {
    let message = format!("the directive {} is unknown, so its line would be dropped", quoted(word.text));
    let hint = diagnostics.wants_hints().then(|| syntax::Directive::near_name_hint(word, MARKED.keys())).flatten();
    let remedy = "write data with `dat` and a label with `:`, or put `;` before a line that is to do nothing";
    let help = hint.map_or(remedy.to_owned(), |hint| format!("{hint} Otherwise {remedy}"));
    Diagnostic::named(&checks::UNKNOWN_DIRECTIVE, word.span, message).help(help)
}

impl<'s> Assembler<'s> {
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
                self.other_parts += usize::from(hides);
                let defined = self.define_label(name);
                self.diagnostics.report(defined);
                self.fill(statement, &list[1..2])
            }
            Directive::Origin => {
                let address = list_of(operands, 1..=1)?[0];
                let word = self.word(Cursor::over(address), None)?;
                self.add_entry_of_values(&statement[0], [(address, Some(word))]);
                let origin = Origin { address: self.expr_of(word), loads_in_place: self.is_raw, has_load_label: false };
                self.start_statement(Form::Origin, Shape::Origin(origin), span_of(statement));
                self.outline.has_origin = true;
                Ok(())
            }
            Directive::Hidden => {
                for tokens in list_of(operands, 1..=usize::MAX)? {
                    self.hidden.push(*lone_name(tokens)?);
                    self.other_parts += 1;
                }
                Ok(())
            }
            Directive::Align => self.align(statement, &list_of(operands, 1..=2)?),
            Directive::Assert => self.assertion(operands),
            Directive::Keep => {
                for tokens in list_of(operands, 1..=usize::MAX)? {
                    let name = lone_name(tokens)?;
                    let term = self.outline.names.term(&mut self.module, name);
                    self.outline.kept.push((self.module.exprs.add(&[term]), name.span));
                    self.other_parts += 1;
                }
                Ok(())
            }
            Directive::Global => {
                self.is_from_compiler = true;
                Ok(())
            }
            Directive::Section(name) => {
                self.is_from_compiler = true;
                self.start_section(name);
                Ok(())
            }
            Directive::Bss => {
                self.start_section(DATA);
                Ok(())
            }
            Directive::NamedSection => {
                self.is_from_compiler = true;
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
        let mut has_expression = false;
        self.skipping.data();
        for item in split_operands(items) {
            let word = match item {
                [] => return Err(Diagnostic::error(span, "an item is missing beside a comma")),
                [string] if string.kind == Kind::String => {
                    if format.escapes == Escapes::Plain {
                        faults::data::check_plain_string(
                            &statement[0],
                            string,
                            format.ends_with_zero,
                            &mut self.diagnostics,
                        );
                    }
                    string_bytes(string, format.escapes).for_each(|byte| self.module.emit(fragment, &[0, byte]));
                    None
                }
                _ => match self.word(Cursor::over(item), None) {
                    Ok(word) => {
                        has_expression |= item.len() > 1;
                        Some(word)
                    }
                    Err(error) if foreign::slash_comment(item).is_some() => return Err(error),
                    Err(error) => {
                        self.diagnostics.push(error);
                        Some(Word::Known(0))
                    }
                },
            };
            word.inspect(|&word| self.emit(fragment, (word, span_of(item))));
            shown.extend(self.settings.report.map(|_| (item, word)));
        }
        if has_expression {
            faults::data::check_signs(items, &mut self.diagnostics);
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
        let words = self.words_of(list)?;
        let count = self.expr_of(words[0]);
        self.emit_fill(statement, list, &words, count);
        Ok(())
    }

    /// `list` is the alignment, and perhaps the value to pad with.
    fn align(&mut self, statement: &[Token<'s>], list: &[&[Token<'s>]]) -> Result<()> {
        use {BinaryOp::*, Node::*};
        let words = self.words_of(list)?;
        // To a compiler 2 is two bytes, and every word is aligned to that.
        let one_word = if self.is_from_compiler { 2 } else { 1 };
        let alignment = match words[0] {
            Word::Known(negative @ ..0) => {
                let message = format!("an alignment cannot be negative, and this is {negative}");
                return Err(Diagnostic::error(span_of(list[0]), message));
            }
            Word::Known(alignment) if alignment <= one_word => return Ok(()),
            Word::Known(alignment) => vec![Number(alignment)],
            Word::Later(expr) => {
                // `(N && N != one_word) * (N - 1) + 1`: N, or 1 where N does nothing.
                let n = self.module.exprs.nodes(expr);
                let pads = [n, n, &[Number(one_word), Binary(NotEqual), Binary(And)]].concat();
                [&pads, n, &[Number(1), Binary(Subtract), Binary(Multiply), Number(1), Binary(Add)]].concat()
            }
        };
        // `(N - $ % N) % N`
        let n = alignment.as_slice();
        let count =
            [n, &[Here(self.here())], n, &[Binary(Remainder), Binary(Subtract)], n, &[Binary(Remainder)]].concat();
        self.terms += count.len() as u64;
        let count = self.module.exprs.add(&count);
        self.emit_fill(statement, list, &words, count);
        Ok(())
    }

    fn words_of(&mut self, list: &[&[Token<'s>]]) -> Result<Vec<Word>> {
        list.iter().map(|tokens| self.word(Cursor::over(tokens), None)).collect()
    }

    /// `words` are the values of `list`, of which the second is the one to fill with.
    fn emit_fill(&mut self, statement: &[Token<'s>], list: &[&[Token<'s>]], words: &[Word], count: Expr) {
        let mut shown: Vec<_> = list.iter().copied().zip(words.iter().copied().map(Some)).collect();
        shown.sort_by_key(|(tokens, _)| tokens.as_ptr());
        self.add_entry_of_values(&statement[0], shown);
        if !matches!(words[0], Word::Known(0)) {
            self.skipping.data();
        }
        let span = span_of(statement);
        let fragment = self.start_statement(Form::Data, Shape::Repeated(count), span);
        self.emit(fragment, words.get(1).map_or((Word::Known(0), span), |&value| (value, span_of(list[1]))));
        self.module.note_statement(span, fragment.into(), Content::Data);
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
