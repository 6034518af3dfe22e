//! The conditions that are open in a module.

use bstr::ByteSlice;

use super::keywords::Directive;
use crate::source::limits::Limit;
use crate::source::{Diagnostic, Diagnostics, Result, Span, quoted};
use crate::syntax::{Token, checks};

const OPEN: Limit = Limit { max: 1_000_000, unit: "open conditions" };

#[derive(Default)]
pub struct Conditions {
    /// Each directive, and whether the lines below it are assembled. The innermost is last.
    open: Vec<(Span, bool)>,
}

impl Conditions {
    pub fn are_met(&self) -> bool {
        self.open.last().is_none_or(|&(_, holds)| holds)
    }

    pub fn open(&mut self, directive: &Token, holds: bool) -> Result<()> {
        self.open.push((directive.span, holds));
        OPEN.check(self.open.len() as u64, directive.span)
    }

    pub fn close(&mut self, directive: &Token) -> Result<()> {
        match self.open.pop() {
            Some(_) => Ok(()),
            None => Err(Diagnostic::error(directive.span, format!("{} closes no condition", quoted(directive.text)))),
        }
    }

    /// Passes over a statement that is not assembled, and starts with `first`.
    pub fn skip(&mut self, first: &Token, diagnostics: &mut Diagnostics) -> Result<()> {
        match Directive::of(first) {
            Some(Directive::If(_)) => self.open(first, false),
            Some(Directive::EndIf) => self.close(first),
            Some(Directive::Text(_)) => {
                diagnostics.extend(hidden_end(first));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Call at the module's end.
    pub fn finish(self, diagnostics: &mut Diagnostics) {
        diagnostics.extend(self.open.first().map(|&(span, _)| {
            Diagnostic::error(span, "this condition is not closed in its module").help("it needs an `.ENDC`")
        }));
    }
}

/// A skipped text may span lines too.
fn hidden_end(text: &Token) -> Option<Diagnostic> {
    let first_line = text.text.find_byteset("\r\n")?;
    text.text[first_line..].to_ascii_uppercase().contains_str(".ENDC").then(|| {
        let span = Span { end: text.span.start + first_line as u32, ..text.span };
        Diagnostic::named(&checks::STRAY_QUOTE, span, "this text hides the `.ENDC` below it")
            .help("a text that is skipped still runs to its closing delimiter")
    })
}
