//! PLACEHOLDER: replace this file.

use crate::program::Program;
use crate::source::{Diagnostics, Result};
use crate::target::system::{Boot, Equip, System};
use crate::target::{Format, Keys, Target};

#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "dcpu16-run")]
pub struct RunFlags {}

impl Equip for RunFlags {
    fn target(&self) -> &'static Target {
        &super::TARGET
    }
    fn systems(&self) -> &'static [&'static str] {
        &["standard"]
    }
    fn fill_in(&mut self, _keys: &mut Keys) {}
    fn decode(&self, _: &[u8], _: &Format, _: &'static str, _: Option<u32>) -> Result<Program, String> {
        todo!()
    }
    fn boot(&self, _: &Boot, _: &mut Diagnostics) -> Result<Box<dyn System>> {
        todo!()
    }
}
