//! Which assembler a program is written for, as far as its own text shows.

use crate::machines::z80::checks;
use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    #[default]
    Unmarked,
    Pasmo,
    /// Its marks win over pasmo's.
    Sjasmplus,
}

/// A mark counts wherever it stands, so a pass starts from those of the pass before.
#[derive(Default)]
pub struct Marks {
    before: Style,
    found: Style,
    /// The first answer of this pass. Later ones can only rise from it.
    first_answer: Option<Style>,
}

impl Marks {
    pub fn note(&mut self, mark: Style) {
        self.found = self.found.max(mark);
    }

    #[inline]
    pub fn style(&mut self) -> Style {
        let style = self.before.max(self.found);
        self.first_answer.get_or_insert(style);
        style
    }

    /// At the end of a pass.
    pub fn found(&self) -> Style {
        self.found
    }

    pub fn were_right(&self) -> bool {
        self.first_answer.is_none_or(|answer| answer == self.found)
    }

    pub fn for_next_pass(&self) -> Self {
        Self { before: self.found, ..Self::default() }
    }
}

pub fn two_readings(span: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::named(&checks::TWO_READINGS, span, message).help(help)
}
