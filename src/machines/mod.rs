//! The one list of machines.

mod z80;

use crate::machine::{Configure, Target};

pub const TARGETS: &[&Target] = &[];

/// Each machine's own flags, under a heading that is its target's name.
#[derive(Clone, Debug, clap::Args)]
pub struct MachineFlags {}

impl MachineFlags {
    pub fn of(&self, target: &Target) -> &dyn Configure {
        let all: &[&dyn Configure] = &[];
        *all.iter().find(|flags| flags.target().name == target.name).expect("every target has its flags")
    }
}
