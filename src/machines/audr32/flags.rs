//! Audr32's own flags of `polyasm build`.

use super::{Audr32, BOOT_ROM, TARGET};
use crate::target::{BadSetting, Choices, Configure, Keys, Machine, Target, parse_flag_number};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "audr32")]
pub struct Flags {
    /// Pad the program with filler to N bytes
    #[arg(long, value_name = "N", value_parser = parse_flag_number::<u32>)]
    size: Option<u32>,
}

impl Configure for Flags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn fill_in(&mut self, keys: &mut Keys) {
        keys.value("size", &mut self.size, parse_flag_number);
    }

    fn configure(&self, choices: &Choices) -> Result<Box<dyn Machine>, BadSetting> {
        if self.size.is_some_and(|size| size > 0) && choices.memory_map.is_checked() && choices.format.follows_origins()
        {
            return Err(BadSetting::flag(
                "size",
                "pads a file that has no addresses; here, give a --rom-area of that size and `-f image`",
            ));
        }
        Ok(Box::new(Audr32 { base: choices.origin.unwrap_or(BOOT_ROM), size: self.size.unwrap_or(0) }))
    }
}
