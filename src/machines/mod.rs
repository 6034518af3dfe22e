//! The one list of machines.

pub mod dcpu16;
pub mod uxn;
mod z80;

use crate::machine::{Configure, Target};

pub const TARGETS: &[&Target] = &[&uxn::TARGET, &dcpu16::TARGET];

/// Each machine's own flags, under a heading that is its target's name.
#[derive(Clone, Debug, clap::Args)]
pub struct MachineFlags {
    #[command(flatten, next_help_heading = "uxn")]
    uxn: uxn::Flags,
    #[command(flatten, next_help_heading = "dcpu16")]
    dcpu16: dcpu16::Flags,
}

impl MachineFlags {
    pub fn of(&self, target: &Target) -> &dyn Configure {
        let all: &[&dyn Configure] = &[&self.uxn, &self.dcpu16];
        *all.iter().find(|flags| flags.target().name == target.name).expect("every target has its flags")
    }
}
