//! Spaces that part no tokens. Text from a web page or a word processor brings them along unseen.

use bstr::ByteSlice;

use super::assembly::Assembly;
use crate::source::{Diagnostic, Result, quoted};

/// The joiners are not among them, since a name may be an emoji.
pub fn is_false_space(character: char) -> bool {
    !character.is_ascii() && (character.is_whitespace() || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}'))
}

impl Assembly<'_, '_> {
    /// Only a string or a comment may hold one. The error is fatal, since the token may hide a brace or an address.
    #[inline(always)]
    pub fn refuse_false_space(&mut self, token: &[u8]) -> Result<()> {
        if self.run.is_all_ascii || token.is_ascii() { Ok(()) } else { self.search_for_false_space(token) }
    }

    #[cold]
    fn search_for_false_space(&mut self, token: &[u8]) -> Result<()> {
        let is_text = matches!(token, [b'"' | b'(', ..] | [b'\\', b'\\', ..]) && !self.runes_off.has(token[0]);
        let Some(space) = token.chars().find(|&character| is_false_space(character)).filter(|_| !is_text) else {
            return Ok(());
        };
        let span = self.input.span();
        let fault = format!("holds the space {}, which does not part tokens", quoted(space.to_string()));
        Err(Diagnostic::fatal(span, self.about(span, &fault)).help("put a plain space there, or nothing"))
    }
}
