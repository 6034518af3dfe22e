//! Comments in parentheses.
//!
//! Any token that starts with `(` opens one, but only a lone `(` or `)` nests or closes. So `(note)` looks whole, and
//! hides the source up to the next lone `)`.

use super::context::Context;
use super::dialect::Dialect;
use super::lexer::Words;
use crate::machines::uxn::checks;
use crate::source::{Diagnostic, Result, Span, quoted};

const HELP: &str = "only a `)` with white space on both sides closes a comment";

/// Skips a comment whose first token is `(` and then `glued`.
pub fn skip_comment(glued: &[u8], context: &mut Context) -> Result<()> {
    let opening = context.input.span();
    let mut depth = 1_usize;
    while depth > 0 {
        match context.input.find(|token| matches!(token, b"(" | b")")) {
            Some(b"(") => depth += 1,
            Some(_) => depth -= 1,
            None => return Err(unclosed_comment(opening, context)),
        }
    }
    if !glued.is_empty() {
        check_glued_comment(opening, context);
    }
    Ok(())
}

/// Refuses a comment that seems to end sooner than it does. The current token is the `)` that closes it.
fn check_glued_comment(opening: Span, context: &mut Context) {
    let closing = context.input.span();
    let text = &context.reporter.sources().text(opening.file)[..closing.start as usize];
    let Some(FalseClose { word, ends_comment: true }) = FalseClose::find(text, opening, context.dialect) else {
        return;
    };
    let message = context.reporter.about(word, "does not close its comment, which hides the source after it");
    let error = Diagnostic::named(&checks::GLUED_COMMENT, opening, message)
        .note(closing, "the comment ends here")
        .help("to end it early, put a space before the `)`; to let it run on, put one after the first `(`");
    context.reporter.push_lost_source(error);
}

#[cold]
fn unclosed_comment(opening: Span, context: &mut Context) -> Diagnostic {
    let reporter = &mut context.reporter;
    let sources = reporter.sources();
    let message = reporter.about(opening, "opens a comment that is never closed");
    let Some(false_close) = FalseClose::find(sources.text(opening.file), opening, context.dialect) else {
        return Diagnostic::fatal(opening, message).help(HELP);
    };
    let message = format!("{message}, not even by {}", quoted(sources.spelling(false_close.word)));
    let is_glued = sources.spelling(opening) != b"(" && false_close.ends_comment;
    let mut error = if is_glued && reporter.diagnostics().wants(&checks::GLUED_COMMENT) {
        Diagnostic::named(&checks::GLUED_COMMENT, opening, message)
    } else {
        Diagnostic::error(opening, message)
    };
    if false_close.word != opening {
        error = error.note(false_close.word, "this `)` is glued to a word");
    }
    reporter.stop(error.help(HELP));
    Diagnostic::already_reported()
}

/// A word whose `)` seems to close a comment.
struct FalseClose {
    word: Span,
    /// Whether that is the outermost comment, and not one inside it.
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
