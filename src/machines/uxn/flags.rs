//! The flags that only Uxn takes.

use super::{Dialect, Prelude, SymbolForm, TARGET, Uxn};
use crate::target::{Choices, Configure, Keys, Machine, Target, parse_choice};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "uxn")]
pub struct Flags {
    /// Today's Uxntal, or that of uxn38's uxnasm [default: modern]
    #[arg(long, value_name = "NAME", value_enum)]
    dialect: Option<Dialect>,
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("dialect", &mut self.dialect, parse_choice);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, String> {
        if choices.origin.is_some() {
            return Err("the target `uxn` takes no --origin: a ROM is always loaded at 0x0100".to_owned());
        }
        Ok(Box::new(Uxn {
            dialect: self.dialect.unwrap_or_default(),
            prelude: vec![Prelude::Reset],
            symbol_form: SymbolForm::Emulator,
        }))
    }
}
