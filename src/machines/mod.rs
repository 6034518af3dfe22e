//! The one list of machines.

pub mod audr32;
pub mod dcpu16;
pub mod nova;
pub mod uxn;
pub mod z80;

use std::path::Path;

use crate::source::choose;
use crate::target::system::Equip;
use crate::target::{Configure, Format, Target};

pub const TARGETS: &[&Target] = &[&uxn::TARGET, &dcpu16::TARGET, &nova::TARGET, &audr32::TARGET, &z80::TARGET];

/// The target that `--target` names. An error is a bad command line.
pub fn choose_target(name: &str) -> Result<&'static Target, String> {
    choose("target", name, TARGETS.iter().map(|&target| (target.name, target)))
}

/// The message for a command that has no `--target`, and needs one.
pub fn no_target() -> String {
    let names = Vec::from_iter(TARGETS.iter().map(|target| target.name));
    format!("the file ending does not tell the machine; give --target, one of: {}", names.join(", "))
}

/// The only target whose programs have the file's ending. The formats that `dis` reads come first.
pub fn target_of_image(path: &Path) -> Result<&'static Target, String> {
    let ending = path.extension().unwrap_or_default();
    let only_owner = |is_meant: fn(&Format) -> bool| {
        let has_ending = |format: &Format| is_meant(format) && ending.eq_ignore_ascii_case(format.ending);
        let mut owners = TARGETS.iter().copied().filter(|target| target.all_formats().any(has_ending));
        owners.next().filter(|_| owners.next().is_none())
    };
    only_owner(|format| format.is_readable).or_else(|| only_owner(Format::is_program)).ok_or_else(no_target)
}

/// Each machine's own flags.
#[derive(Clone, Debug, Default, clap::Args)]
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
    pub fn each(&mut self) -> Vec<&mut dyn Configure> {
        vec![&mut self.uxn, &mut self.dcpu16, &mut self.nova, &mut self.audr32, &mut self.z80]
    }

    pub fn of(&mut self, target: &Target) -> &dyn Configure {
        self.each().into_iter().find(|flags| flags.target().name == target.name).expect("every target has its flags")
    }
}

/// Each machine's own flags of `polyasm run`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct MachineRunFlags {
    #[command(flatten, next_help_heading = "uxn")]
    uxn: uxn::RunFlags,
    #[command(flatten, next_help_heading = "dcpu16")]
    dcpu16: dcpu16::RunFlags,
    #[command(flatten, next_help_heading = "nova")]
    nova: nova::RunFlags,
    #[command(flatten, next_help_heading = "audr32")]
    audr32: audr32::RunFlags,
    #[command(flatten, next_help_heading = "z80")]
    z80: z80::RunFlags,
}

impl MachineRunFlags {
    pub fn each(&mut self) -> Vec<&mut dyn Equip> {
        vec![&mut self.uxn, &mut self.dcpu16, &mut self.nova, &mut self.audr32, &mut self.z80]
    }

    pub fn of(&mut self, target: &Target) -> &dyn Equip {
        self.each().into_iter().find(|flags| flags.target().name == target.name).expect("every target has its flags")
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
                let level = format!("{:?}", check.level).to_lowercase();
                table += &format!("| `{}` | {level} | {} |\n", check.name, check.cause);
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
