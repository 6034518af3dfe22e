//! Statements that need no parser and no encoder, since their like has been assembled before.
//!
//! Half of a Z80 program is the same few hundred instructions over and over: `ld a,(hl)`, `inc de`. Each gives the same
//! bytes wherever it stands. Most of the other half differ from an earlier one in a single number or name, the *term*:
//! `ld a,(score)`, `jr nz,again`. Only that term has to be read.
//!
//! | part | what it knows |
//! | --- | --- |
//! | `lines` | the lines of a file, by their text |
//! | `statements` | those of macros and repeats, by their tokens |
//! | `headers` | the definitions in a header that many sources include |
//!
//! What is not known becomes the candidate, and is read as usual. It is learnt if it turns out to be one instruction and
//! no more, as far as nothing on the way has [forbidden](Learnable) that. All is forgotten when a word may change its
//! meaning: at a new macro, and at a change of CPU.

mod encoding;
mod headers;
mod lines;
mod pattern;
mod scan;
mod statements;

use self::encoding::Bytes;
pub use self::headers::define_next_variables;
use self::lines::{Lines, UnknownLine};
use self::statements::Statements;
use super::context::{Context, Learnable};
use super::input::{Preprocessor, Upcoming};
use super::instruction::WrittenField;
use super::output::Fields;
use crate::source::Result;
use crate::syntax::Token;

/// An instruction with no label, and what it has come to.
#[derive(Clone, Copy)]
pub struct Learnt<'a, 's> {
    pub instruction: &'a [Token<'s>],
    /// Its only one.
    pub field: Option<WrittenField>,
    pub bytes: &'a [u8],
    pub how: Learnable,
}

impl Learnt<'_, '_> {
    /// Its bytes, if they are the same wherever it stands.
    fn fixed_bytes(self) -> Option<Bytes> {
        Bytes::of(self.bytes).filter(|_| self.how == Learnable::AsBytes)
    }
}

#[derive(Clone, Copy, Default)]
enum Candidate<'s> {
    Line(UnknownLine<'s>),
    #[default]
    Statement,
}

#[derive(Default)]
pub struct KnownLines<'s> {
    lines: Lines<'s>,
    statements: Statements,
    candidate: Candidate<'s>,
    /// How many names had become macros when all this was learnt.
    macro_count: usize,
}

impl<'s> KnownLines<'s> {
    /// Assembles all that comes next and is known.
    #[inline(always)]
    pub fn assemble_next(
        &mut self,
        input: &mut Preprocessor<'_, 's>,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) -> Result<()> {
        let macro_count = input.macro_count();
        if macro_count != self.macro_count {
            *self = Self { macro_count, ..Self::default() };
        }
        let Preprocessor { reader, text_macros, .. } = input;
        self.candidate = loop {
            match reader.upcoming() {
                Upcoming::EndOfPass => reader.end_pass(text_macros, cx)?,
                Upcoming::Statements(tokens) => {
                    let (count, is_new) = self.statements.assemble_next(tokens, text_macros, output, cx);
                    let has_more = count < tokens.len();
                    reader.skip_tokens(count);
                    match (has_more, is_new) {
                        (true, true) => break Candidate::Statement,
                        (true, false) => return Ok(()),
                        (false, _) => {}
                    }
                }
                Upcoming::Lines(file) => match self.lines.assemble_next(file, text_macros, output, cx) {
                    Some(line) => break Candidate::Line(line),
                    None => return Ok(()),
                },
                Upcoming::Header(_) => {
                    headers::define_next_constants(input, output.symbols(), cx);
                    return Ok(());
                }
                Upcoming::Other => return Ok(()),
            }
        };
        cx.allow_learning();
        Ok(())
    }

    /// Keeps the instruction that has just been assembled, if it is the candidate.
    #[inline(never)]
    pub fn learn(&mut self, learnt: Learnt<'_, 's>) {
        match self.candidate {
            Candidate::Line(line) => self.lines.learn(line, learnt),
            Candidate::Statement => self.statements.learn(learnt),
        }
    }
}
