//! `polyasm targets`.

use crate::machines::{MachineRunFlags, TARGETS};
use crate::source::Level;
use crate::target::Target;
use crate::target::system::checks as run_checks;

pub fn list() -> String {
    TARGETS.iter().map(|target| describe(target)).collect::<Vec<_>>().join("\n")
}

fn describe(target: &Target) -> String {
    let checks_at =
        |level| target.checks.iter().filter(|check| check.level == level).map(|check| check.name.to_owned()).collect();
    let endings = target.source_endings.iter().chain(target.dialects.iter().flat_map(|dialect| &dialect.source_ending));
    let rows: [(&str, Vec<String>); _] = [
        ("CPUs", target.cpus.iter().map(|cpu| cpu.to_string()).collect()),
        ("dialects", target.dialects.iter().map(|dialect| dialect.name.to_owned()).collect()),
        ("formats", target.all_formats().map(|format| format!("{} (.{})", format.name, format.ending)).collect()),
        ("sources", endings.map(|ending| format!(".{ending}")).collect()),
        ("errors", checks_at(Level::Error)),
        ("warnings", checks_at(Level::Warning)),
        ("advice", checks_at(Level::Advice)),
        ("systems", MachineRunFlags::default().of(target).systems().iter().map(|name| name.to_string()).collect()),
        ("at run", run_checks::ALL.iter().map(|check| check.name.to_owned()).collect()),
    ];
    let mut text = format!("{}: {}\n", target.name, target.description);
    for (heading, items) in rows.iter().filter(|(_, items)| !items.is_empty()) {
        text += &format!("  {heading:<9} {}\n", items.join(", "));
    }
    text
}
