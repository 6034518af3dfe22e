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

#[cfg(test)]
mod tests {
    use std::{env, fs};

    use super::*;

    /// `REFRESH=1 cargo test --lib` writes the tables again.
    #[test]
    fn each_page_lists_the_checks_of_its_machine() {
        for target in TARGETS {
            let mut table = String::from("| name | level | cause |\n| --- | --- | --- |\n");
            for check in target.checks {
                table += &format!("| `{}` | {} | {} |\n", check.name, check.level.name(), check.cause);
            }
            let path = format!("{}/docs/{}.md", env!("CARGO_MANIFEST_DIR"), target.name);
            let page = fs::read_to_string(&path).unwrap();
            let section = page.find("\n## Checks\n").unwrap();
            let start = section + page[section..].find("| name |").unwrap();
            let end = page[start..].find("\n\n").map_or(page.len(), |length| start + length + 1);
            if env::var_os("REFRESH").is_some() {
                fs::write(path, [&page[..start], &table, &page[end..]].concat()).unwrap();
            } else {
                assert_eq!(&page[start..end], table, "{path} is out of date");
            }
        }
    }
}
