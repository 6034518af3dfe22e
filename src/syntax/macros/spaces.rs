//! No-break and zero-width spaces, which text from a web page or a word processor brings along unseen.
//!
//! They are refused here, and not left to the statement that holds one, since some lines are never parsed: a directive
//! that such a space hides in skipped text would silently change which lines are assembled.

use bstr::ByteSlice;

use super::host::{MacroHost, Parts};
use crate::source::{Diagnostic, Edit, is_invisible};
use crate::syntax::{Flaw, Kind, Token};

const LATIN_1_NO_BREAK_SPACE: &[u8] = b"\xa0";

fn as_space(token: &Token) -> Option<char> {
    if token.kind != Kind::Invalid(Flaw::StrayCharacter) || token.text.is_ascii() {
        return None;
    }
    let character = if token.text == LATIN_1_NO_BREAK_SPACE { '\u{a0}' } else { token.text.chars().next()? };
    is_invisible(character).then_some(character)
}

/// The first such space of a line.
pub struct Space {
    pub error: Diagnostic,
    /// How many tokens stand before it.
    index: usize,
    touches_token_before: bool,
}

/// Takes the spaces out of a line, so that it can be read as it looks and brings no second message.
pub fn take_out(line: &mut Vec<Token>) -> Option<Space> {
    let (index, character) = line.iter().enumerate().find_map(|(index, token)| Some((index, as_space(token)?)))?;
    let message = format!("the invisible character `{}` is not a blank", character.escape_unicode());
    let span = line[index].span;
    let edit = Edit::replace(span, if character.is_whitespace() { " " } else { "" });
    let error = Diagnostic::error(span, message).help("delete it, or write an ordinary space").fix(edit);
    let touches_token_before = !line[index].is_spaced;
    let mut follows_space = false;
    line.retain_mut(|token| {
        token.is_spaced |= follows_space;
        follows_space = as_space(token).is_some();
        !follows_space
    });
    Some(Space { error, index, touches_token_before })
}

impl Space {
    /// Whether it stood before a directive's name or in it. `line` is without its spaces.
    pub fn hides_directive<'s, H: MacroHost<'s>>(&self, line: &[Token<'s>], host: &H) -> bool {
        let statement = Parts::of(line, host).statement;
        let word = line.len() - statement.len();
        let is_directive = statement.first().is_some_and(|word| matches!(word.text, [b'.' | b'#', ..]));
        is_directive && (self.index <= word || (self.index == word + 1 && self.touches_token_before))
    }

    /// Whether it cut a directive's name from its mark, so that the line still makes no sense.
    pub fn follows_hash(&self, line: &[Token]) -> bool {
        line[..self.index].last().is_some_and(|before| before.text == b"#")
    }
}
