//! What `OPT` switches.

use bstr::ByteSlice;

use crate::source::limits::Limit;
use crate::source::{Diagnostic, Result, quoted};
use crate::syntax::{Cursor, span_of, spell};

const PUSHES: Limit = Limit { max: 1000, unit: "sets of options after `OPT push`" };

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    pub has_next: bool,
    /// The emulator CSpect's `break` and `exit`.
    pub has_cspect: bool,
    pub refuses_fakes: bool,
    pub reverses_pop: bool,
    /// The letters of `--syntax`: `a`, `b`, `B` and `s`.
    pub lists_need_two_commas: bool,
    pub refuses_bracketed_value: bool,
    pub memory_needs_square_brackets: bool,
    pub replaces_whole_names_only: bool,
}

#[derive(Default)]
pub struct OptionStack {
    pub current: Options,
    pushed: Vec<Options>,
}

impl OptionStack {
    pub fn read(&mut self, operands: &mut Cursor) -> Result<()> {
        for word in operands.take_rest().chunk_by(|_, next| !next.is_spaced) {
            let span = span_of(word);
            let text = spell(word);
            match &text.to_ascii_lowercase()[..] {
                b"push" => {
                    PUSHES.check(self.pushed.len() as u64 + 1, span)?;
                    self.pushed.push(self.current);
                }
                b"pop" => self.current = self.pushed.pop().ok_or(Diagnostic::error(span, "`pop` has no `OPT push`"))?,
                b"reset" => self.current = Options::default(),
                lower_case if lower_case.starts_with(b"list") => {}
                _ => self.current.set(&text).ok_or_else(|| {
                    Diagnostic::error(span, format!("polyasm does not support the option {}", quoted(&text)))
                })?,
            }
        }
        Ok(())
    }
}

impl Options {
    /// Nothing if it is not supported.
    fn set(&mut self, option: &[u8]) -> Option<()> {
        match option.split_once_str("=").unwrap_or((option, b"")) {
            (b"--zxnext", variant @ (b"" | b"cspect")) => {
                self.has_next = true;
                self.has_cspect = !variant.is_empty();
            }
            (b"--nofakes", b"") => self.refuses_fakes = true,
            (b"--reversepop", b"") => self.reverses_pop = true,
            (b"--syntax", letters) => return letters.iter().try_for_each(|&letter| self.set_syntax(letter)),
            (b"--dirbol" | b"--cleanonerror" | [b'-', b'W', ..], _) => {}
            _ => return None,
        }
        Some(())
    }

    fn set_syntax(&mut self, letter: u8) -> Option<()> {
        match letter {
            b'a' => self.lists_need_two_commas = true,
            b'b' => self.refuses_bracketed_value = true,
            b'B' => self.memory_needs_square_brackets = true,
            b'F' => self.refuses_fakes = true,
            b's' => self.replaces_whole_names_only = true,
            b'f' | b'i' | b'w' => {}
            _ => return None,
        }
        Some(())
    }
}
