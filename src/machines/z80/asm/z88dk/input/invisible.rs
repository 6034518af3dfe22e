//! Characters that cannot be seen, such as the no-break space that text from a web page brings along.

use bstr::ByteSlice;

use crate::machines::z80::asm::z88dk::directive::{Directive, Early};
use crate::machines::z80::asm::z88dk::statement::Parts;
use crate::source::{Diagnostic, Result, is_invisible};
use crate::syntax::{Kind, Token};

#[inline]
fn is_unseen(token: &Token) -> bool {
    #[cold]
    fn starts_unseen(text: &[u8]) -> bool {
        text.chars().next().is_some_and(is_invisible)
    }
    matches!(token.kind, Kind::Invalid(_)) && starts_unseen(token.text)
}

/// Fails at the first character among `tokens` that cannot be seen.
#[inline]
pub fn refuse_invisible(tokens: &[Token]) -> Result<()> {
    match tokens.iter().find(|token| is_unseen(token)) {
        Some(token) => Err(token.unexpected("a blank")),
        None => Ok(()),
    }
}

/// Text that is skipped or stored need not be valid. But the word that would end it must not be hidden.
#[inline]
pub fn check_hidden_directive(statement: &[Token]) -> Result<()> {
    if statement.iter().take(3).any(is_unseen) { refuse_hidden_directive(statement) } else { Ok(()) }
}

#[cold]
fn refuse_hidden_directive(statement: &[Token]) -> Result<()> {
    let visible = Vec::from_iter(statement.iter().copied().filter(|token| !is_unseen(token)));
    if visible.is_empty() {
        return Ok(());
    }
    match Parts::of(&visible, false).directive {
        None | Some(Directive::Early(Early::Hash)) => Ok(()),
        Some(_) => refuse_invisible(statement).map_err(Diagnostic::into_fatal),
    }
}
