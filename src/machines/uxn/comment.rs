//! Comments in parentheses.
//!
//! Any token that starts with `(` opens one, but only a lone `(` or `)` nests or closes. So `(note)` looks whole, and
//! hides the source up to the next lone `)`.

use super::assembly::Assembly;
use super::words::Words;
use super::{Dialect, checks};
use crate::source::{Diagnostic, Result, Span, quoted};

const HELP: &str = "only a `)` with white space on both sides closes a comment";

impl Assembly<'_, '_> {
    /// Skips a comment whose first token is `(` and then `glued`.
    pub fn comment(&mut self, glued: &[u8]) -> Result<()> {
        let opening = self.input.span();
        let mut depth = 1_usize;
        while depth > 0 {
            let Some(token) = self.input.find(&self.run.macros, |token| matches!(token, b"(" | b")")) else {
                return Err(self.unclosed_comment(opening));
            };
            depth = if token == b"(" { depth + 1 } else { depth - 1 };
        }
        if !glued.is_empty() {
            self.check_glued_comment(opening);
        }
        Ok(())
    }

    /// The current token is the `)` that closes the comment.
    fn check_glued_comment(&mut self, opening: Span) {
        let closing = self.input.span();
        let text = &self.run.sources.text(opening.file)[..closing.start as usize];
        let Some(FalseClose { word, ends_comment: true }) = FalseClose::find(text, opening, self.run.dialect) else {
            return;
        };
        let message = self.about(word, "does not close its comment, which hides the source after it");
        let error = Diagnostic::named(&checks::GLUED_COMMENT, opening, message)
            .note(closing, "the comment ends here")
            .help("to end it early, put a space before the `)`; to let it run on, put one after the first `(`");
        self.run.report_lost_source(error);
    }

    #[cold]
    fn unclosed_comment(&mut self, opening: Span) -> Diagnostic {
        let sources = self.run.sources;
        let message = self.about(opening, "opens a comment that is never closed");
        let Some(false_close) = FalseClose::find(sources.text(opening.file), opening, self.run.dialect) else {
            return Diagnostic::fatal(opening, message).help(HELP);
        };
        let message = format!("{message}, not even by {}", quoted(sources.spelling(false_close.word)));
        let is_glued = sources.spelling(opening) != b"(" && false_close.ends_comment;
        let mut error = if is_glued && self.run.diagnostics.wants(&checks::GLUED_COMMENT) {
            Diagnostic::named(&checks::GLUED_COMMENT, opening, message)
        } else {
            Diagnostic::error(opening, message)
        };
        if false_close.word != opening {
            error = error.note(false_close.word, "this `)` is glued to a word");
        }
        self.run.stop(error.help(HELP));
        Diagnostic::already_reported()
    }
}

/// A word whose `)` seems to close a comment.
struct FalseClose {
    word: Span,
    /// Otherwise it only seems to close a comment inside.
    ends_comment: bool,
}

impl FalseClose {
    /// Pairs parentheses as a reader would. The `)` of `f(x)` closes no comment.
    fn find(text: &[u8], opening: Span, dialect: Dialect) -> Option<Self> {
        // For each open parenthesis, whether it opened a comment.
        let mut open: Vec<bool> = Vec::new();
        let mut inner = None;
        for range in Words::new(text, opening.start as usize, dialect) {
            let word = &text[range.clone()];
            for &byte in word {
                if byte == b'(' {
                    open.push(open.is_empty() || word == b"(");
                } else if word == b")" {
                    open.truncate(open.iter().rposition(|&is_comment| is_comment).unwrap_or(0));
                } else if byte == b')' && open.pop() == Some(true) {
                    let found = Self { word: opening.at(range.clone()), ends_comment: open.is_empty() };
                    if found.ends_comment {
                        return Some(found);
                    }
                    inner.get_or_insert(found);
                }
            }
            if open.is_empty() {
                break;
            }
        }
        inner
    }
}
