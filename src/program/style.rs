//! How the users of a language expect a program to be shown.

/// The default is hex, with names as they are spelt.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// Reports and the editor show octal. A listing then has one word to a row.
    pub is_octal: bool,
    /// Every name is given in upper case, and any spelling means it.
    pub ignores_case: bool,
}
