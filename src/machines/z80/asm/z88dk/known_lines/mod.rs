//! Lines that need no lexer and no encoder, since lines like them have been assembled before.
//!
//! Half of a Z80 program is the same few hundred lines over and over: `ld a,(hl)`, `inc de`. Such a line gives the same
//! bytes wherever it stands. Most of the other half differ from an earlier line in one number or name, the *term*:
//! `ld a,(score)`, `jr nz,again`. So a line's text is looked up before any tokens are made: with a gap for its term
//! among the [patterns](Pattern), and then as a whole. That halves the work of reading a plain source.
//!
//! A line that is not known becomes the candidate. It is learnt if it turns out to be one instruction and no more, as
//! far as nothing on the way has [forbidden](Learnable) that. All is forgotten when a word may change its meaning: at a
//! new macro, and at a change of CPU.

mod constants;
mod pattern;
mod scan;

use foldhash::HashMap;

use self::pattern::Pattern;
use self::scan::{Key, LABEL, NextLine};
use super::context::{Context, Learnable};
use super::directive::DIRECTIVES;
use super::input::{OpenFile, Preprocessor, TextMacros};
use super::instruction::WrittenField;
use super::output::{Fields, Sections, is_reserved};
use crate::machines::z80::isa;
use crate::source::Span;
use crate::syntax::{Keyword, Kind, Token};

/// Of each of the two kinds.
const MOST_LINES: usize = 50_000;

/// What may stand just before a term. After `%` or `@`, some terms would be read as a part of one token with that.
const BEFORE_TERM: &[u8] = b" \t,(+-";

/// A few bytes, which can be emitted with no branch on how many they are.
#[derive(Clone, Copy)]
struct Bytes {
    padded: [u8; 4],
    count: u8,
}

impl Bytes {
    fn of(bytes: &[u8]) -> Option<Self> {
        let mut padded = [0; _];
        padded.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Self { padded, count: bytes.len() as u8 })
    }

    #[inline(always)]
    fn emit(self, sections: &mut Sections) {
        sections.emit_first(self.padded, self.count.into());
    }
}

/// The last line that was not known.
#[derive(Default)]
struct Candidate<'s> {
    code: &'s [u8],
    key: Option<Key>,
    /// Its key as a pattern, and the place of its term.
    pattern: Option<(Key, Span)>,
}

#[derive(Default)]
pub struct KnownLines<'s> {
    bytes: HashMap<Key, Bytes>,
    patterns: HashMap<Key, Pattern<'s>>,
    candidate: Candidate<'s>,
    /// How many names had become macros when the lines were learnt.
    macro_count: usize,
}

impl<'s> KnownLines<'s> {
    /// Assembles what comes next in the current file and needs no tokens: blank lines, lone labels and known lines.
    #[inline(never)]
    pub fn assemble_next(
        &mut self,
        input: &mut Preprocessor<'_, 's>,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) {
        if input.reader.current_file().is_shared_header() {
            return constants::define_next(input, output.symbols(), cx);
        }
        let macro_count = input.macro_count();
        if macro_count != self.macro_count {
            *self = Self { macro_count, ..Self::default() };
        }
        let file = input.reader.current_file();
        while let Some(line) = NextLine::of(file.unread()) {
            cx.set_line(file.next_line());
            if !line.code().is_empty() && !self.assemble(&line, file, &input.text_macros, output, cx) {
                return;
            }
            file.skip_line(line.rest());
        }
    }

    /// Says whether it could.
    #[inline(always)]
    fn assemble(
        &mut self,
        line: &NextLine<'s>,
        file: &OpenFile<'s>,
        text_macros: &TextMacros,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) -> bool {
        let mut pattern = None;
        if let Some(start) = line.start_of_term()
            && let Some(term) = file.term_at(line.text_from(start))
            && is_inert(&term, text_macros, cx)
            && cx.diagnostics().check_count(term.span).is_ok()
            && let Some(key) = line.key_with_gap(start, start + term.text.len())
        {
            if key == LABEL && term.kind == Kind::Name && !cx.options.labels_lines {
                define_label(&term, output, cx);
                return true;
            }
            if let Some(known) = self.patterns.get_mut(&key) {
                return assemble_pattern(known, term, output, cx);
            }
            pattern = line.code()[..start].last().filter(|last| BEFORE_TERM.contains(last)).map(|_| (key, term.span));
        }
        let key = line.key();
        if let Some(&bytes) = key.and_then(|key| self.bytes.get(&key)) {
            return assemble_bytes(bytes, output);
        }
        self.candidate = Candidate { code: line.code(), key, pattern };
        cx.allow_learning();
        false
    }

    /// Keeps an instruction that has given these `bytes`, if it is all of the candidate. `field` is its only one.
    #[inline(never)]
    pub fn learn(&mut self, instruction: &[Token<'s>], field: Option<WrittenField>, bytes: &[u8], how: Learnable) {
        let Candidate { code, key, pattern } = self.candidate;
        let first = instruction[0].text;
        let last = instruction[instruction.len() - 1].text;
        if code.as_ptr_range() != (first.as_ptr()..last.as_ptr_range().end) {
            return;
        }
        if let Some(((key, term), field)) = pattern.zip(field)
            && self.patterns.len() < MOST_LINES
            && let Some(pattern) = Pattern::of(instruction, term, field, bytes)
        {
            self.patterns.insert(key, pattern);
        } else if how == Learnable::AsBytes && self.bytes.len() < MOST_LINES {
            self.bytes.extend(key.zip(Bytes::of(bytes)));
        }
    }
}

/// Whether the term leaves the rest of its line to be read as with any other term.
#[inline(always)]
fn is_inert(term: &Token, text_macros: &TextMacros, cx: &Context) -> bool {
    if term.kind == Kind::Number {
        return term.value != isa::LDH_PAGE;
    }
    let word = term.keyword();
    let is_ordinary =
        || !is_reserved(term, cx) && !isa::is_operand_word(word, cx.cpu()) && DIRECTIVES.get(word).is_none();
    !cx.options.folds_case && !text_macros.is_due(term) && (word == Keyword::NONE || is_ordinary())
}

#[inline(always)]
fn define_label<'s>(name: &Token<'s>, output: &mut Fields<'s>, cx: &mut Context<'_, 's>) {
    let symbols = output.symbols();
    if let Err(error) = symbols.define_label(name, cx) {
        cx.report(error);
    }
    symbols.locals.end_statement();
}

/// Says whether there was room.
#[inline(always)]
fn assemble_pattern<'s>(
    pattern: &mut Pattern<'s>,
    term: Token<'s>,
    output: &mut Fields<'s>,
    cx: &mut Context<'_, 's>,
) -> bool {
    if !output.sections().start_plain_statement(pattern.size()) {
        return false;
    }
    output.symbols().locals.end_statement();
    if let Err(error) = pattern.emit(term, output, cx) {
        cx.report(error);
    }
    true
}

/// Says whether there was room.
#[inline(always)]
fn assemble_bytes(bytes: Bytes, output: &mut Fields) -> bool {
    if !output.sections().start_plain_statement(bytes.count.into()) {
        return false;
    }
    output.symbols().locals.end_statement();
    bytes.emit(output.sections());
    true
}
