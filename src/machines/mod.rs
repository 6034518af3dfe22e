//! The one list of machines.

pub mod uxn;
mod z80;

use crate::machine::{Configure, Target};

pub const TARGETS: &[&Target] = &[&uxn::TARGET];

/// Each machine's own flags, under a heading that is its target's name.
#[derive(Clone, Debug, clap::Args)]
pub struct MachineFlags {
    #[command(flatten, next_help_heading = "uxn")]
    uxn: uxn::Flags,
}

impl MachineFlags {
    pub fn of(&self, target: &Target) -> &dyn Configure {
        let all: &[&dyn Configure] = &[&self.uxn];
        *all.iter().find(|flags| flags.target().name == target.name).expect("every target has its flags")
    }
}
