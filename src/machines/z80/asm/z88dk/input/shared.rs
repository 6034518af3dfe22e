//! What the sources of one call share: above all the tokens of the files that many of them include.
//!
//! In a library most lines come from those.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::host::Host;
use crate::machines::z80::asm::z88dk::lexer::{Lexed, Lexer};
use crate::source::{FileId, Span};
use crate::syntax::Token;

/// Tokens take far more room than text, so only this much text is kept as tokens.
const MOST_BYTES: usize = 2 << 20;

pub struct HeaderTokens<'s> {
    tokens: Vec<Token<'s>>,
    lines: Vec<(Range<usize>, Lexed)>,
}

impl<'s> HeaderTokens<'s> {
    fn new(lexer: Lexer<'s>) -> Self {
        let mut header = Self { tokens: Vec::new(), lines: Vec::new() };
        let mut line = Vec::new();
        let mut next = 0;
        while next < lexer.text.len() {
            let lexed = lexer.line(next, &mut line);
            let first = header.tokens.len();
            header.tokens.append(&mut line);
            header.lines.push((first..header.tokens.len(), lexed));
            next = lexed.next;
        }
        header
    }

    /// What the lexer would give for a line of this reading of the file.
    #[inline]
    pub fn line(&self, index: usize, Span { file, chain, .. }: Span, tokens: &mut Vec<Token<'s>>) -> Lexed {
        let (range, lexed) = self.lines[index].clone();
        tokens.extend(
            self.tokens[range].iter().map(|token| Token { span: Span { file, chain, ..token.span }, ..*token }),
        );
        lexed
    }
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
