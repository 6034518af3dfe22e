//! The tokens of a file that many sources include. In a library most lines come from those.

use std::ops::Range;

use crate::machines::z80::asm::z88dk::directive::{DIRECTIVES, Directive, Late, UNIT_SIZES};
use crate::machines::z80::asm::z88dk::lexer::{Lexed, Lexer, is_too_long, literal};
use crate::source::Span;
use crate::syntax::{Kind, Token};

pub struct HeaderTokens<'s> {
    tokens: Vec<Token<'s>>,
    lines: Vec<HeaderLine>,
}

struct HeaderLine {
    tokens: Range<usize>,
    lexed: Lexed,
    definition: Option<Definition>,
}

/// What a line says that only defines a name. Most lines of most headers do.
#[derive(Clone, Copy)]
struct Definition {
    /// Its index among the line's tokens.
    name: usize,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    Constant(i64),
    /// A member of `DEFVARS`, with its size.
    Variable(i64),
}

/// Such a line, in one reading of its file.
pub struct DefiningLine<'t, 's> {
    /// With the spans of another reading.
    pub tokens: &'t [Token<'s>],
    pub name: Token<'s>,
    pub meaning: Meaning,
    /// The start of the next line.
    pub next: usize,
}

impl<'s> HeaderTokens<'s> {
    pub fn new(lexer: Lexer<'s>) -> Self {
        let mut header = Self { tokens: Vec::new(), lines: Vec::new() };
        let mut line = Vec::new();
        let mut next = 0;
        while next < lexer.text.len() {
            let lexed = lexer.line(next, &mut line);
            let first = header.tokens.len();
            let definition = Definition::of(&line).filter(|_| !lexed.is_joined);
            header.tokens.append(&mut line);
            header.lines.push(HeaderLine { tokens: first..header.tokens.len(), lexed, definition });
            next = lexed.next;
        }
        header
    }

    /// What the lexer would give for a line of this reading of the file.
    #[inline]
    pub fn line(&self, index: usize, reading: Span, tokens: &mut Vec<Token<'s>>) -> Lexed {
        let line = &self.lines[index];
        tokens.extend(self.tokens[line.tokens.clone()].iter().map(|token| in_reading(token, reading)));
        line.lexed
    }

    /// The same line, if there is one and it only defines a name.
    #[inline]
    pub fn defining_line(&self, index: usize, reading: Span) -> Option<DefiningLine<'_, 's>> {
        let line = self.lines.get(index)?;
        let Definition { name, meaning } = line.definition?;
        let tokens = &self.tokens[line.tokens.clone()];
        Some(DefiningLine { tokens, name: in_reading(&tokens[name], reading), meaning, next: line.lexed.next })
    }
}

#[inline]
fn in_reading<'s>(token: &Token<'s>, Span { file, chain, .. }: Span) -> Token<'s> {
    Token { span: Span { file, chain, ..token.span }, ..*token }
}

impl Definition {
    /// For `DEFC name = 1`, `name EQU 1`, `name = 1` and `name DS.B 1`.
    fn of(line: &[Token]) -> Option<Self> {
        let (number, before) = line.split_last().filter(|(last, _)| last.kind == Kind::Number && !is_too_long(last))?;
        let value = literal(number);
        let is = |word: &Token, directive| DIRECTIVES.get(word.keyword()) == Some(Directive::Late(directive));
        let (name, meaning) = match before {
            [word, _, equal] if is(word, Late::Constants) && equal.kind == Kind::Equal => (1, Meaning::Constant(value)),
            [_, word] if is(word, Late::Equate) || word.kind == Kind::Equal => (0, Meaning::Constant(value)),
            [_, ds, dot, unit] if ds.is_word("ds") && dot.kind == Kind::Dot => {
                (0, Meaning::Variable(UNIT_SIZES.get(unit.keyword())? * value))
            }
            _ => return None,
        };
        let is_plain_name = line[name].kind == Kind::Name && DIRECTIVES.get(line[name].keyword()).is_none();
        is_plain_name.then_some(Self { name, meaning })
    }
}
