//! How full each memory area is: a table for the map, and a line for `--watch`.

use std::fmt::Write;

use crate::object::Address;
use crate::program::{Area, AreaUse, DebugInfo, Notation};
use crate::source::counted;

/// A row for each area, and under it one for each of its gaps. Empty if there are no areas.
pub fn table(debug_info: &DebugInfo) -> String {
    let Some(highest) = debug_info.areas.iter().map(|used| used.area.last()).max() else { return String::new() };
    let notation = Notation::up_to(highest, debug_info);
    let mut text = String::from("\nAreas\n   first      last      size      used      left  name\n");
    for area_use @ AreaUse { area, gaps } in &debug_info.areas {
        let bank = if area.is_banked { format!(", bank {}", area.bank()) } else { String::new() };
        let name = area.name.as_ref().map_or(String::new(), |name| format!(" {name}"));
        _ = writeln!(
            text,
            "{:>8}  {:>8}  {:>8}  {:>8}  {:>8}  {}{name}{bank}",
            notation.address(area.addresses.start),
            notation.address(area.last()),
            area.size(),
            area_use.used(),
            area_use.left(),
            area.kind,
        );
        for gap in gaps {
            let first = notation.address(gap.start);
            let last = notation.address(Address(gap.end.0 - 1));
            _ = writeln!(text, "{first:>8}  {last:>8}  {:>28}    gap", gap.end.above(gap.start));
        }
    }
    text
}

/// The banks of an area are added up, since there may be hundreds. Nothing if there are no areas.
pub fn area_summary(debug_info: &DebugInfo) -> Option<String> {
    let groups = debug_info.areas.chunk_by(|first, second| first.area.group == second.area.group);
    let parts = Vec::from_iter(groups.map(|banks| {
        let used: u64 = banks.iter().map(AreaUse::used).sum();
        let left: u64 = banks.iter().map(AreaUse::left).sum();
        let gaps = counted(banks.iter().map(|bank| bank.gaps.len() as u64).sum(), "gap");
        let size = counted(used + left, debug_info.unit.name());
        format!("{}: {used} of {size} used, {left} left in {gaps}", short_name(&banks[0].area))
    }));
    (!parts.is_empty()).then(|| parts.join("; "))
}

fn short_name(area: &Area) -> String {
    area.name.clone().unwrap_or_else(|| format!("{} at {}", area.kind, area.addresses.start))
}
