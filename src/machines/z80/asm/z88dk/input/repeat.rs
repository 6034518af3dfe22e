//! The passes of a repeat that are still to come.

use super::text_macros::{Role, TextMacros};
use crate::syntax::Token;

pub enum Passes<'s> {
    Count(i64),
    /// A variable, and its text for each pass, the last first.
    Texts(Token<'s>, Vec<Vec<Token<'s>>>),
}

impl<'s> Passes<'s> {
    /// Sets up the next, and says whether there is one.
    #[inline]
    pub fn start_next(&mut self, text_macros: &mut TextMacros<'s>) -> bool {
        match self {
            Self::Count(left) => {
                *left -= 1;
                *left >= 0
            }
            Self::Texts(variable, texts) => {
                let Some(text) = texts.pop() else { return false };
                text_macros.assign(variable, &text, Role::Text);
                true
            }
        }
    }
}
