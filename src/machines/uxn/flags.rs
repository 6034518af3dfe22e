//! Uxn has no flags of its own.

use super::{Dialect, NO_ORIGIN, Prelude, SymbolForm, TARGET, Uxn};
use crate::target::{BadSetting, Choices, Configure, Keys, Machine, Target};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "uxn")]
pub struct Flags {}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, _keys: &mut Keys) {}

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, BadSetting> {
        if choices.origin.is_some() {
            return Err(BadSetting::new("origin", NO_ORIGIN));
        }
        Ok(Box::new(Uxn {
            dialect: if choices.dialect == Some("classic") { Dialect::Classic } else { Dialect::Modern },
            prelude: vec![Prelude::Reset],
            symbol_form: SymbolForm::Emulator,
        }))
    }
}
