//! The statements of macros and repeats, known by where their tokens stand in the source.

use std::ops::Range;

use foldhash::HashMap;

use super::Learnt;
use super::encoding::{Bytes, Encoding, is_inert_term, operand_around};
use crate::machines::z80::asm::z88dk::context::Context;
use crate::machines::z80::asm::z88dk::input::TextMacros;
use crate::machines::z80::asm::z88dk::output::Fields;
use crate::syntax::{Kind, Token};

const MOST_STATEMENTS: usize = 50_000;
/// A longer one is hardly an instruction of a body.
const MOST_TOKENS: usize = 16;

/// A token of the source is the same wherever its text lies. One that the assembler has made may have no text.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Identity {
    text: usize,
    kind: Kind,
    value: i64,
}

impl Identity {
    #[inline(always)]
    fn of(token: &Token) -> Self {
        Self { text: token.text.as_ptr().addr(), kind: token.kind, value: token.value }
    }
}

struct Statement {
    tokens: Box<[Identity]>,
    code: Code,
}

enum Code {
    Fixed(Bytes),
    /// The token at the index `gap` may be any term, as an argument makes it.
    WithTerm {
        encoding: Encoding,
        operand: Range<usize>,
        gap: usize,
    },
}

/// By the text of their first tokens.
#[derive(Default)]
pub struct Statements(HashMap<usize, Statement>);

impl Statements {
    /// Assembles the known statements that `tokens` start with. Gives how many tokens those have, and whether the
    /// next statement is one to learn.
    #[inline(never)]
    pub fn assemble_next<'s>(
        &self,
        tokens: &[Token<'s>],
        text_macros: &TextMacros,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) -> (usize, bool) {
        let mut done = 0;
        while let Some(rest @ [first, ..]) = tokens.get(done..) {
            let Some(known) = self.0.get(&Identity::of(first).text) else { return (done, true) };
            if !known.assemble(rest, text_macros, output, cx) {
                break;
            }
            done += known.tokens.len() + 1;
        }
        (done, false)
    }

    pub fn learn(&mut self, learnt: Learnt) {
        let instruction = learnt.instruction;
        if self.0.len() < MOST_STATEMENTS
            && instruction.len() <= MOST_TOKENS
            && let Some(code) = with_term(learnt).or(learnt.fixed_bytes().map(Code::Fixed))
        {
            let tokens: Box<[_]> = instruction.iter().map(Identity::of).collect();
            self.0.insert(tokens[0].text, Statement { tokens, code });
        }
    }
}

/// The gap is for the first term of the only field.
fn with_term(Learnt { instruction, field, bytes, .. }: Learnt) -> Option<Code> {
    let field = field?;
    let is_term = |&index: &usize| matches!(instruction[index].kind, Kind::Name | Kind::Number);
    let gap = (field.first_token..instruction.len()).find(is_term)?;
    let operand = operand_around(gap, instruction, field)?;
    Some(Code::WithTerm { encoding: Encoding::of(bytes, field)?, operand, gap })
}

impl Statement {
    /// Says whether `rest` starts with this statement, and there was room.
    #[inline(always)]
    fn assemble<'s>(
        &self,
        rest: &[Token<'s>],
        text_macros: &TextMacros,
        output: &mut Fields<'s>,
        cx: &mut Context<'_, 's>,
    ) -> bool {
        if rest.get(self.tokens.len()).is_none_or(|end| end.kind != Kind::LineEnd) {
            return false;
        }
        let differs = |&index: &usize| Identity::of(&rest[index]) != self.tokens[index];
        let mut differences = (0..self.tokens.len()).filter(differs);
        match self.code {
            Code::Fixed(bytes) => differences.next().is_none() && bytes.assemble(output),
            Code::WithTerm { encoding, ref operand, gap } => {
                differences.all(|index| index == gap)
                    && is_inert_term(&rest[gap], text_macros, cx)
                    && encoding.assemble(&rest[operand.clone()], output, cx)
            }
        }
    }
}
