//! Where a program's sections and symbols lie, and how much memory is left.

use std::fmt::Write;

use bstr::ByteSlice;
use tiny_sort::stable::sort_by_key;

use super::area_use;
use super::sizes::sizes;
use crate::object::{Address, Unit};
use crate::program::{DebugInfo, Extent, Name, NameKind, Notation};
use crate::source::{Result, Sources};

pub fn map(debug_info: &DebugInfo, sources: &Sources) -> Result<Vec<u8>> {
    let parts = [
        memory(debug_info),
        area_use::table(debug_info),
        sections(debug_info),
        labels(debug_info),
        constants(debug_info),
        sizes(debug_info, sources),
    ];
    Ok(parts.concat().into_bytes())
}

fn memory(debug_info: &DebugInfo) -> String {
    let units = if debug_info.unit == Unit::Byte { "bytes" } else { "words" };
    let used = addresses_used(&debug_info.sections);
    let left = debug_info.memory.saturating_sub(used);
    format!("Memory: {used} {units} used, {left} left of {}\n", debug_info.memory)
}

/// Overlays and banks share their addresses, which count once.
fn addresses_used(sections: &[Extent]) -> u64 {
    let mut ranges: Vec<_> = sections.iter().map(|section| (section.address.0, section.end().0)).collect();
    ranges.sort_unstable();
    let mut used = 0;
    let mut reached = i64::MIN;
    for (start, end) in ranges {
        used += end.abs_diff(start.max(reached).min(end));
        reached = reached.max(end);
    }
    used
}

fn sections(debug_info: &DebugInfo) -> String {
    let mut sections: Vec<_> = debug_info.sections.iter().filter(|section| section.size > 0).collect();
    sort_by_key(&mut sections, |section| section.address);
    let mut rows = String::new();
    let notation = Notation::of(debug_info);
    for section @ Extent { address, size, .. } in sections {
        let first = notation.address(*address);
        let last = notation.address(*address + (size - 1));
        _ = writeln!(rows, "{first:>8}  {last:>8}  {size:>8}  {}", section_name(section));
    }
    table("Sections", "   first      last      size  name", &rows)
}

/// A label's size is the distance to the next one of its section, or else to the section's end.
fn labels(debug_info: &DebugInfo) -> String {
    let mut labels: Vec<_> = valued(debug_info, NameKind::Label).collect();
    sort_by_key(&mut labels, |&(address, label)| (address, label.section));
    let mut starts: Vec<_> = labels.iter().map(|&(address, label)| (label.section, address)).collect();
    starts.sort_unstable();
    let names: Vec<_> = debug_info.sections.iter().map(section_name).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp("section".len(), 32);
    let mut rows = String::new();
    let notation = Notation::of(debug_info);
    for (address, label) in labels {
        let next = starts.get(starts.partition_point(|&start| start <= (label.section, address)));
        let next = next.filter(|next| next.0 == label.section).map(|next| next.1);
        let section_end = label.section.map(|index| debug_info.sections[index].end().0);
        let size = section_end.map(|end| next.unwrap_or(end).saturating_sub(address).max(0));
        let size = size.map_or("-".into(), |size| size.to_string());
        let section = label.section.map_or("-", |index| &names[index]);
        let address = notation.address(Address(address));
        _ = writeln!(rows, "{address:>8}  {size:>8}  {section:width$}  {}", label.name.as_bstr());
    }
    table("Labels", &format!(" address      size  {:width$}  name", "section"), &rows)
}

/// A header that several modules include defines its constants in each, and they are listed once.
fn constants(debug_info: &DebugInfo) -> String {
    let mut constants: Vec<_> =
        valued(debug_info, NameKind::Constant).map(|(value, name)| (&name.name, value)).collect();
    constants.sort_unstable();
    constants.dedup();
    let mut rows = String::new();
    let notation = Notation::of(debug_info);
    for (name, value) in constants {
        _ = writeln!(rows, "{:>8}  {value:>8}  {}", notation.value(value), name.as_bstr());
    }
    table("Constants", &format!("{:>8}   decimal  name", notation.radix_name()), &rows)
}

fn valued(debug_info: &DebugInfo, kind: NameKind) -> impl Iterator<Item = (i64, &Name)> {
    debug_info.names.iter().filter(move |name| name.kind == kind).filter_map(|name| Some((name.value?, name)))
}

fn section_name(section: &Extent) -> String {
    if section.name.is_empty() { "(unnamed)".into() } else { section.name.to_str_lossy().into_owned() }
}

pub(super) fn table(title: &str, heading: &str, rows: &str) -> String {
    if rows.is_empty() { String::new() } else { format!("\n{title}\n{heading}\n{rows}") }
}
