//! The tokens of the files that many sources include. In a library most lines come from those.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::machines::z80::lexer::{Lexed, Lexer};
use crate::source::{FileId, Span};
use crate::syntax::Token;

/// Tokens take far more room than text, so only this much text is kept as tokens.
const MOST_BYTES: usize = 2 << 20;

pub struct Header<'s> {
    tokens: Vec<Token<'s>>,
    lines: Vec<(Range<usize>, Lexed)>,
}

impl<'s> Header<'s> {
    fn new(lexer: Lexer<'s>) -> Self {
        let (mut header, mut line, mut next) = (Self { tokens: Vec::new(), lines: Vec::new() }, Vec::new(), 0);
        while next < lexer.text.len() {
            let (lexed, first) = (lexer.line(next, &mut line), header.tokens.len());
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

/// For the sources of one call, which share their options.
#[derive(Default)]
pub struct Headers<'s>(Mutex<Kept<'s>>);

#[derive(Default)]
struct Kept<'s> {
    /// With nothing for a file that has been included only once.
    by_file: HashMap<FileId, Option<Arc<Header<'s>>>>,
    bytes: usize,
}

impl<'s> Headers<'s> {
    /// Notes that a file is included, and gives its tokens if they are worth keeping.
    pub fn include(&self, lexer: Lexer<'s>) -> Option<Arc<Header<'s>>> {
        let Kept { by_file, bytes } = &mut *self.0.lock().expect("no thread panics with the lock held");
        let kept = by_file.entry(lexer.file.file).and_modify(|header| {
            if header.is_none() && *bytes + lexer.text.len() <= MOST_BYTES {
                *bytes += lexer.text.len();
                *header = Some(Arc::new(Header::new(lexer)));
            }
        });
        kept.or_default().clone()
    }
}
