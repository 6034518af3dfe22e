//! The lines of a file, known by their text.
//!
//! A line is looked up before any tokens are made: with a gap for its term among the [patterns](Pattern), and then as a
//! whole. That saves a plain source two fifths of its work.

use foldhash::HashMap;

use super::Learnt;
use super::encoding::{Bytes, is_inert_term};
use super::pattern::Pattern;
use super::scan::{Key, LABEL, NextLine};
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::input::{OpenFile, TextMacros};
use crate::machines::z80::asm::z88dk::output::Fields;
use crate::source::Span;
use crate::syntax::{Kind, Token};

/// Of each of the two kinds.
const MOST_LINES: usize = 50_000;

/// What may stand just before a term. After `%` or `@`, some terms would be read as a part of one token with that.
const BEFORE_TERM: &[u8] = b" \t,(+-";

/// A line that is not known.
#[derive(Clone, Copy)]
pub struct UnknownLine<'s> {
    code: &'s [u8],
    key: Option<Key>,
    /// Its key as a pattern, and the place of its term.
    pattern: Option<(Key, Span)>,
}

#[derive(Default)]
pub struct Lines<'s> {
    bytes: HashMap<Key, Bytes>,
    patterns: HashMap<Key, Pattern<'s>>,
}

impl<'s> Lines<'s> {
    /// Assembles the blank lines, the lone labels and the known lines that come next. Gives any that may be learnt.
    #[inline(never)]
    pub fn assemble_next(
        &mut self,
        file: &mut OpenFile<'s>,
        text_macros: &TextMacros,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Option<UnknownLine<'s>> {
        loop {
            let line = NextLine::of(file.unread())?;
            if !line.code().is_empty()
                && let Err(unknown) = self.assemble(&line, file, text_macros, output, cx)
            {
                return Some(unknown);
            }
            file.skip_line(line.rest());
        }
    }

    #[inline(always)]
    fn assemble(
        &mut self,
        line: &NextLine<'s>,
        file: &OpenFile<'s>,
        text_macros: &TextMacros,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<(), UnknownLine<'s>> {
        let mut pattern = None;
        if let Some(start) = line.start_of_term()
            && let Some(term) = file.term_at(line.text_from(start))
            && (term.kind == Kind::Number || !cx.options.folds_case)
            && is_inert_term(&term, text_macros, cx)
            && let Some(key) = line.key_with_gap(start, start + term.text.len())
        {
            cx.set_line(file.next_line());
            if key == LABEL && term.kind == Kind::Name && !cx.options.labels_lines {
                define_label(&term, output, cx);
                return Ok(());
            }
            if self.patterns.get_mut(&key).is_some_and(|known| known.assemble(term, output, cx)) {
                return Ok(());
            }
            pattern = line.code()[..start].last().filter(|last| BEFORE_TERM.contains(last)).map(|_| (key, term.span));
        }
        let key = line.key();
        if key.and_then(|key| self.bytes.get(&key)).is_some_and(|bytes| bytes.assemble(output)) {
            return Ok(());
        }
        Err(UnknownLine { code: line.code(), key, pattern })
    }

    /// Keeps an instruction, if it is all of `line`.
    pub fn learn(&mut self, line: UnknownLine, learnt: Learnt<'_, 's>) {
        let first = learnt.instruction[0].text;
        let last = learnt.instruction[learnt.instruction.len() - 1].text;
        if line.code.as_ptr_range() != (first.as_ptr()..last.as_ptr_range().end) {
            return;
        }
        if let Some((key, term)) = line.pattern
            && self.patterns.len() < MOST_LINES
            && let Some(pattern) = Pattern::of(learnt, term)
        {
            self.patterns.insert(key, pattern);
        } else if self.bytes.len() < MOST_LINES {
            self.bytes.extend(line.key.zip(learnt.fixed_bytes()));
        }
    }
}

#[inline(always)]
fn define_label<'s>(name: &Token<'s>, output: &mut Fields<'s>, cx: &mut Context<'_, 's>) {
    let symbols = output.symbols();
    if let Err(error) = symbols.define_label(name, cx) {
        cx.report(error);
    }
    symbols.locals.end_statement();
}
