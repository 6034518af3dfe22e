//! One source, as one build knows it.

use super::build::Build;
use super::index::{Index, Symbol};
use super::outline::Outline;
use crate::source::Span;
use crate::syntax::tagging::{Role, Tagged};

#[derive(Clone, Copy)]
pub struct Page<'w> {
    pub build: &'w Build,
    pub index: &'w Index,
    /// Its start, as a [place](Build::place).
    pub file: Span,
}

impl<'w> Page<'w> {
    /// The one that `span` is in. Nothing if that is no source.
    pub fn of(build: &'w Build, span: Span) -> Option<Self> {
        let file = build.place(span.at(0..0)).filter(|&file| build.is_source(file))?;
        Some(Self { build, index: build.index()?, file })
    }

    pub fn outline(self) -> &'w Outline {
        self.index.outline(self.file, self.build)
    }

    pub fn text(self) -> &'w [u8] {
        self.build.sources.text(self.file.file)
    }

    /// The index of the line in which `span` starts.
    pub fn line_of(self, span: Span) -> usize {
        self.build.sources.line_around(span).0
    }

    /// The same for its last byte.
    pub fn last_line_of(self, span: Span) -> usize {
        self.line_of(Span { start: span.end.saturating_sub(1).max(span.start), ..span })
    }

    /// The symbol that a token means, and the word of it that says so. A label may be spelt like a keyword.
    pub fn meaning(self, token: &Tagged) -> Option<(Span, &'w Symbol)> {
        if !matches!(token.role, Role::Name | Role::Mnemonic | Role::Register | Role::Directive) {
            return None;
        }
        let word = *self.index.words_within(token.span).last()?;
        Some((word, self.index.symbols_at(word).next()?))
    }

    pub fn is_definition(self, token: &Tagged) -> bool {
        self.meaning(token).is_some_and(|(word, symbol)| symbol.definition == Some(word))
    }
}
