//! Running a ROM: the Uxn CPU, and the Varvara computer round it.

mod cpu;
mod devices;
mod memory;
mod varvara;

use self::varvara::Varvara;
use super::{NO_ORIGIN, TARGET, format};
use crate::program::Program;
use crate::source::{Diagnostics, Result};
use crate::target::system::{Boot, Equip, System};
use crate::target::{Format, Keys, Target};

// Varvara has nothing to choose.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "uxn-run")]
pub struct RunFlags {}

impl Equip for RunFlags {
    fn target(&self) -> &'static Target {
        &TARGET
    }

    fn systems(&self) -> &'static [&'static str] {
        &["varvara"]
    }

    fn fill_in(&mut self, _keys: &mut Keys) {}

    fn decode(&self, file: &[u8], _: &Format, _cpu: &'static str, origin: Option<u32>) -> Result<Program, String> {
        match origin {
            Some(_) => Err(NO_ORIGIN.to_owned()),
            None => Ok(format::decode(file.to_vec())),
        }
    }

    fn boot(&self, boot: &Boot, _: &mut Diagnostics) -> Result<Box<dyn System>> {
        Ok(Box::new(Varvara::boot(boot)?))
    }
}
