//! How the users of a language expect a program to be shown.

use crate::source::Span;

/// The default is hex, with names as they are spelt.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// Listings and maps are octal. A listing then has one word to a row, and follows `inputs`.
    pub is_octal: bool,
    /// Every name is given in upper case, and any spelling means it.
    pub ignores_case: bool,
    /// In the order in which they were read. A file may come twice.
    pub inputs: Vec<InputRead>,
}

/// One reading of an input that has neither includes nor macros.
#[derive(Clone, Copy, Debug)]
pub struct InputRead {
    /// From the start of the file to the end of the last line that was read.
    pub text: Span,
    /// How many of [`DebugInfo::lines`](super::DebugInfo::lines) it gave. A line starts at most one.
    pub statements: usize,
}
