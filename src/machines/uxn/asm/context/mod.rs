//! The lowest layer of the assembler: the current token, the messages, and how much work is still allowed.

mod input;
pub mod limits;
mod macro_store;
mod reporter;

pub use self::input::Input;
use self::limits::Budget;
pub use self::macro_store::{MacroId, MacroStore};
pub use self::reporter::Reporter;
use super::dialect::Dialect;
use crate::source::Diagnostics;
use crate::target::Job;

/// What a part of the assembler needs in order to find fault with a token. It holds nothing of the program.
pub struct Context<'s> {
    pub dialect: Dialect,
    pub input: Input<'s>,
    pub reporter: Reporter<'s>,
    pub budget: Budget,
}

impl<'s> Context<'s> {
    pub fn new(dialect: Dialect, job: &Job, diagnostics: Diagnostics<'s>) -> Self {
        Self {
            dialect,
            input: Input::new(diagnostics.sources(), dialect, job),
            reporter: Reporter::new(diagnostics),
            budget: Budget::default(),
        }
    }
}
