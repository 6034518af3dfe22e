//! The macros that have been defined.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use super::body::Body;
use crate::object::MacroNote;
use crate::source::{Diagnostic, Diagnostics, near_name_fix, quoted};
use crate::syntax::Token;

pub struct Macro<'s> {
    pub parameters: usize,
    /// Absent if the definition had an error, so that the calls need none.
    pub body: Option<Rc<Body<'s>>>,
    pub note: MacroNote<'s>,
}

/// The macros that are defined above a statement.
#[derive(Clone, Copy)]
pub struct MacroNames<'a, 's>(pub(super) &'a HashMap<&'s [u8], Macro<'s>>);

impl MacroNames<'_, '_> {
    /// The error for a statement whose first word is none of these, and none of the machine's `mnemonics`.
    #[cold]
    pub fn unknown(
        self,
        word: &Token,
        mnemonics: impl Iterator<Item = String>,
        diagnostics: &Diagnostics,
    ) -> Diagnostic {
        let known =
            mnemonics.map(|name| Cow::from(name.into_bytes())).chain(self.0.keys().map(|&name| Cow::from(name)));
        Diagnostic::error(word.span, format!("{} is not an instruction or a macro", quoted(word.text)))
            .hint(diagnostics.wants_hints().then(|| near_name_fix(word.text, known)).flatten())
    }
}
