//! The one list of machines.

pub mod audr32;
pub mod dcpu16;
pub mod nova;
pub mod uxn;
pub mod z80;

use crate::machine::{Configure, Target};

pub const TARGETS: &[&Target] = &[&uxn::TARGET, &dcpu16::TARGET, &nova::TARGET, &audr32::TARGET, &z80::TARGET];

/// Each machine's own flags, under a heading that is its target's name.
#[derive(Clone, Debug, clap::Args)]
pub struct MachineFlags {
    #[command(flatten, next_help_heading = "uxn")]
    uxn: uxn::Flags,
    #[command(flatten, next_help_heading = "dcpu16")]
    dcpu16: dcpu16::Flags,
    #[command(flatten, next_help_heading = "nova")]
    nova: nova::Flags,
    #[command(flatten, next_help_heading = "audr32")]
    audr32: audr32::Flags,
    #[command(flatten, next_help_heading = "z80")]
    z80: z80::Flags,
}

impl MachineFlags {
    pub fn of(&self, target: &Target) -> &dyn Configure {
        let all: &[&dyn Configure] = &[&self.uxn, &self.dcpu16, &self.nova, &self.audr32, &self.z80];
        *all.iter().find(|flags| flags.target().name == target.name).expect("every target has its flags")
    }
}
