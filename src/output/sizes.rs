//! The part of a map that says what takes the room: modules, files and routines, largest first.
//!
//! Each table comes from cutting the sections at certain points. A piece reaches to the next cut, or to the end of its
//! section, so padding counts towards what it follows.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use bstr::ByteSlice;
use foldhash::HashMap;
use tiny_sort::stable::sort_by_key;

use super::map::table;
use crate::object::Address;
use crate::program::{Claim, DebugInfo, Name, NameKind, Notation};
use crate::source::{ChainId, FileId, Sources, Span};

/// An index into the sections, and an address in that one.
type Cut = (usize, Address);

pub fn sizes(debug_info: &DebugInfo, sources: &Sources) -> String {
    let modules = cut_by_module(debug_info, sources);
    let files = cut_by_file(debug_info, |span| sources.real(sources.chains.outermost_call(span).unwrap_or(span).file));
    let mut text = file_table("Modules", &modules, debug_info, sources);
    if files != modules {
        text += &file_table("Files", &files, debug_info, sources);
    }
    text + &routine_table(&modules, debug_info)
}

/// The labels that start each routine, and its size in address units.
pub fn routine_sizes<'d>(debug_info: &'d DebugInfo, sources: &Sources) -> Vec<(i64, Vec<&'d Name>)> {
    cut_by_routine(&cut_by_module(debug_info, sources), debug_info)
}

fn cut_by_module(debug_info: &DebugInfo, sources: &Sources) -> Vec<(Cut, FileId)> {
    let mut inputs = Inputs::default();
    cut_by_file(debug_info, |span| sources.real(inputs.of(span, sources)))
}

/// The input that each chain starts in, so that no chain is walked twice.
#[derive(Default)]
struct Inputs(HashMap<ChainId, FileId>);

impl Inputs {
    fn of(&mut self, mut span: Span, sources: &Sources) -> FileId {
        let mut walked = Vec::new();
        let input = loop {
            if let Some(&known) = self.0.get(&span.chain) {
                break known;
            }
            let Some(via) = sources.chains.of(span).next() else { break span.file };
            walked.push(span.chain);
            span = via.span();
        };
        self.0.extend(walked.into_iter().map(|chain| (chain, input)));
        input
    }
}

/// Each point from which memory belongs to another file, in order.
fn cut_by_file(debug_info: &DebugInfo, mut file_of: impl FnMut(Span) -> FileId) -> Vec<(Cut, FileId)> {
    let claims = debug_info.claims.iter().map(|&Claim { span, section, address }| ((section, address), span));
    let statements = debug_info.lines.iter().map(|line| ((line.section, line.address), line.span));
    // A statement comes last, and so wins over a claim at its address.
    let owners = BTreeMap::from_iter(claims.chain(statements));
    let mut cuts: Vec<(Cut, FileId)> = Vec::new();
    for ((section, address), span) in owners {
        let file = file_of(span);
        match cuts.last().filter(|((last_section, _), _)| *last_section == section) {
            Some(&(_, last_file)) if last_file == file => {}
            Some(_) => cuts.push(((section, address), file)),
            None => cuts.push(((section, debug_info.sections[section].address), file)),
        }
    }
    cuts
}

/// `next` is the cut after `cut`, in any section.
fn piece_size((section, address): Cut, next: Option<Cut>, debug_info: &DebugInfo) -> i64 {
    let section_end = debug_info.sections[section].end();
    let end = next.filter(|next| next.0 == section).map_or(section_end, |next| next.1.min(section_end));
    end.0.saturating_sub(address.0).max(0)
}

fn file_table(title: &str, cuts: &[(Cut, FileId)], debug_info: &DebugInfo, sources: &Sources) -> String {
    let mut sizes = BTreeMap::new();
    for (index, &(cut, file)) in cuts.iter().enumerate() {
        let next = cuts.get(index + 1).map(|next| next.0);
        *sizes.entry(sources.name_in_outputs(file)).or_insert(0) += piece_size(cut, next, debug_info);
    }
    let mut sizes = Vec::from_iter(sizes.into_iter().filter(|&(_, size)| size > 0));
    sort_by_key(&mut sizes, |&(_, size)| Reverse(size));
    let mut rows = String::new();
    for (name, size) in sizes {
        _ = writeln!(rows, "{size:>8}  {}", name.as_bstr());
    }
    table(title, "    size  name", &rows)
}

/// A routine ends with its module, at the latest. Labels at one address share one.
fn cut_by_routine<'d>(modules: &[(Cut, FileId)], debug_info: &'d DebugInfo) -> Vec<(i64, Vec<&'d Name>)> {
    let mut cuts: BTreeMap<Cut, Vec<&Name>> = modules.iter().map(|&(cut, _)| (cut, Vec::new())).collect();
    for name in &debug_info.names {
        if let Some(start) = start_of_routine(name) {
            cuts.entry(start).or_default().push(name);
        }
    }
    let following = Vec::from_iter(cuts.keys().skip(1).copied().map(Some).chain([None]));
    let pieces =
        cuts.into_iter().zip(following).map(|((cut, labels), next)| (piece_size(cut, next, debug_info), labels));
    pieces.filter(|&(size, _)| size > 0).collect()
}

fn routine_table(modules: &[(Cut, FileId)], debug_info: &DebugInfo) -> String {
    let mut routines = cut_by_routine(modules, debug_info);
    sort_by_key(&mut routines, |&(size, _)| Reverse(size));
    let notation = Notation::of(debug_info);
    let mut rows = String::new();
    for (size, labels) in routines {
        let Some(address) = labels.first().and_then(|label| label.value) else { continue };
        let names = bstr::join(", ", labels.iter().map(|label| &label.name));
        _ = writeln!(rows, "{size:>8}  {:>8}  {}", notation.address(Address(address)), names.as_bstr());
    }
    table("Routines", "    size   address  name", &rows)
}

fn start_of_routine(name: &Name) -> Option<Cut> {
    let address = match name.kind {
        _ if name.is_local => return None,
        NameKind::Label => Address(name.value?),
        // Its section counts the addresses at which bytes are loaded.
        NameKind::Constant => name.phase?.load,
        NameKind::Macro => return None,
    };
    Some((name.section?, address))
}
