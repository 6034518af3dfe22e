//! Help that an editor can carry out.

use super::{Span, quoted};

/// A message's help, with its edit if just one is right.
#[derive(Clone, Debug)]
pub struct Hint {
    pub text: String,
    pub edit: Option<Edit>,
}

/// A change to the source that mends a fault.
#[derive(Clone, Debug)]
pub enum Edit {
    /// A word in the message's place. Both may be full names, of which the source spells only the end.
    Respell {
        typed: Vec<u8>,
        meant: Vec<u8>,
    },
    Replace {
        span: Span,
        text: Vec<u8>,
    },
    /// A statement for the top of the file.
    Declare(Vec<u8>),
}

impl Hint {
    pub fn new(text: impl Into<String>, edit: impl Into<Option<Edit>>) -> Self {
        Self { text: text.into(), edit: edit.into() }
    }

    pub fn did_you_mean(typed: &[u8], meant: &[u8]) -> Self {
        Self::new(format!("did you mean {}?", quoted(meant)), Edit::respell(typed, meant))
    }
}

impl From<String> for Hint {
    fn from(text: String) -> Self {
        Self::new(text, None)
    }
}

impl From<&str> for Hint {
    fn from(text: &str) -> Self {
        Self::new(text, None)
    }
}

impl Edit {
    pub fn respell(typed: impl Into<Vec<u8>>, meant: impl Into<Vec<u8>>) -> Self {
        Self::Respell { typed: typed.into(), meant: meant.into() }
    }

    pub fn replace(span: Span, text: impl Into<Vec<u8>>) -> Self {
        Self::Replace { span, text: text.into() }
    }
}
