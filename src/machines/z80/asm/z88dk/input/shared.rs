//! What the sources of one call share: above all the tokens of the files that many of them include.
//!
//! In a library most lines come from those.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::host::Host;
use crate::machines::z80::asm::z88dk::directive::{DIRECTIVES, Directive, Late};
use crate::machines::z80::asm::z88dk::lexer::{Lexed, Lexer, is_too_long, literal};
use crate::source::{FileId, Span};
use crate::syntax::{Kind, Token};

/// Tokens take far more room than text, so only this much text is kept as tokens.
const MOST_BYTES: usize = 2 << 20;

pub struct HeaderTokens<'s> {
    tokens: Vec<Token<'s>>,
    lines: Vec<HeaderLine>,
}

struct HeaderLine {
    tokens: Range<usize>,
    lexed: Lexed,
    /// If all that the line does is to give a name a number, the index of that name among its tokens.
    constant: Option<usize>,
}

/// A line that gives a name a number. Most lines of most headers do.
pub struct ConstantLine<'t, 's> {
    /// With the spans of another reading.
    pub tokens: &'t [Token<'s>],
    pub name: Token<'s>,
    pub value: i64,
    /// The start of the next line.
    pub next: usize,
}

impl<'s> HeaderTokens<'s> {
    fn new(lexer: Lexer<'s>) -> Self {
        let mut header = Self { tokens: Vec::new(), lines: Vec::new() };
        let mut line = Vec::new();
        let mut next = 0;
        while next < lexer.text.len() {
            let lexed = lexer.line(next, &mut line);
            let first = header.tokens.len();
            let constant = name_of_constant(&line).filter(|_| !lexed.is_joined);
            header.tokens.append(&mut line);
            header.lines.push(HeaderLine { tokens: first..header.tokens.len(), lexed, constant });
            next = lexed.next;
        }
        header
    }

    /// What the lexer would give for a line of this reading of the file.
    #[inline]
    pub fn line(&self, index: usize, Span { file, chain, .. }: Span, tokens: &mut Vec<Token<'s>>) -> Lexed {
        let line = &self.lines[index];
        let kept = &self.tokens[line.tokens.clone()];
        tokens.extend(kept.iter().map(|token| Token { span: Span { file, chain, ..token.span }, ..*token }));
        line.lexed
    }

    /// The same line, if there is one and it only defines a constant.
    #[inline]
    pub fn constant(&self, index: usize, Span { file, chain, .. }: Span) -> Option<ConstantLine<'_, 's>> {
        let line = self.lines.get(index)?;
        let tokens = &self.tokens[line.tokens.clone()];
        let name = tokens[line.constant?];
        let name = Token { span: Span { file, chain, ..name.span }, ..name };
        Some(ConstantLine { tokens, name, value: literal(tokens.last()?), next: line.lexed.next })
    }
}

/// For `DEFC name = 1`, `name EQU 1` and `name = 1`, the index of the name.
fn name_of_constant(line: &[Token]) -> Option<usize> {
    let is = |word: &Token, directive| DIRECTIVES.get(word.keyword()) == Some(Directive::Late(directive));
    let (index, number) = match line {
        [word, _, equal, number] if is(word, Late::Constants) && equal.kind == Kind::Equal => (1, number),
        [_, word, number] if is(word, Late::Equate) || word.kind == Kind::Equal => (0, number),
        _ => return None,
    };
    let is_plain_name = line[index].kind == Kind::Name && DIRECTIVES.get(line[index].keyword()).is_none();
    (is_plain_name && number.kind == Kind::Number && !is_too_long(number)).then_some(index)
}

/// What the sources of one call share. They have the same options, so a file gives all of them the same tokens.
pub struct Shared<'s> {
    headers: Mutex<Kept<'s>>,
    shortest_file_with_known_lines: usize,
}

#[derive(Default)]
struct Kept<'s> {
    /// With nothing for a file that has been included only once.
    by_file: HashMap<FileId, Option<Arc<HeaderTokens<'s>>>>,
    bytes: usize,
}

impl<'s> Shared<'s> {
    pub fn new(host: &Host) -> Self {
        // A short file has too few lines twice. But the test cases and a fuzzer make only short ones.
        let is_forced = cfg!(fuzzing) || host.environment.variable("POLYASM_TEST_KNOWN_LINES").is_some();
        Self { headers: Mutex::default(), shortest_file_with_known_lines: if is_forced { 0 } else { 8 << 10 } }
    }

    /// Whether it pays to look the lines of `text` up among the known lines.
    pub fn wants_known_lines(&self, text: &[u8]) -> bool {
        text.len() >= self.shortest_file_with_known_lines
    }

    /// Notes that a file is included, and gives its tokens if they are worth keeping.
    pub fn include(&self, lexer: Lexer<'s>) -> Option<Arc<HeaderTokens<'s>>> {
        let Kept { by_file, bytes } = &mut *self.headers.lock().expect("no thread panics with the lock held");
        let Some(header) = by_file.get_mut(&lexer.file.file) else {
            by_file.insert(lexer.file.file, None);
            return None;
        };
        if header.is_none() && *bytes + lexer.text.len() <= MOST_BYTES {
            *bytes += lexer.text.len();
            *header = Some(Arc::new(HeaderTokens::new(lexer)));
        }
        header.clone()
    }
}
