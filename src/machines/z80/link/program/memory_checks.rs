//! What can be wrong with the addresses that the sections have got.

use tiny_sort::stable::sort_by_key;

use super::arrange::{Arrangement, Placed};
use crate::machines::z80::checks;
use crate::machines::z80::link::job::{LinkJob, Placing};
use crate::machines::z80::object::{Header, SectionTable, describe_section, hex};
use crate::source::{Diagnostic, Diagnostics, counted};

type Section<'a> = (&'a Header<'a>, &'a Placed);

/// A section with an origin, and those without one that follow it.
struct Run<'a> {
    origin: u64,
    /// Only those that have bytes. There is at least one.
    sections: Vec<Section<'a>>,
}

impl<'a> Run<'a> {
    fn end(&self) -> u64 {
        self.sections.last().map_or(self.origin, |(_, last)| last.address + last.size)
    }

    /// The first that has a byte at `address` or above.
    fn reaching(&self, address: u64) -> Option<Section<'a>> {
        self.sections.iter().copied().find(|(_, placed)| placed.address + placed.size > address)
    }
}

pub fn check(arrangement: &Arrangement, table: &SectionTable, job: &LinkJob, diagnostics: &mut Diagnostics) {
    let placing = job.options.placing;
    let sections = || table.headers().iter().zip(&arrangement.sections);
    if matches!(placing, Placing::OneFile | Placing::Relocatable) {
        let with_bytes = sections().filter(|(_, placed)| placed.has_bytes);
        diagnostics.extend(with_bytes.enumerate().filter_map(|(rank, section)| moved(section, rank == 0, placing)));
    }
    let mut runs: Vec<Run> = Vec::new();
    for section @ (_, placed) in sections() {
        if runs.is_empty() || placed.origin.address().is_some() {
            runs.push(Run { origin: placed.address, sections: Vec::new() });
        }
        if let Some(run) = runs.last_mut().filter(|_| placed.has_bytes) {
            run.sections.push(section);
        }
    }
    runs.retain(|run| !run.sections.is_empty());
    diagnostics.extend(runs.iter().filter_map(|run| past_memory(run, arrangement.cpu.address_space().into())));
    // In an image an overlap is an error, which the core reports.
    if job.memory_map.is_image {
        return;
    }
    sort_by_key(&mut runs, |run| run.origin);
    for run in &runs {
        // Runs with the same origin are banks.
        let next = runs.get(runs.partition_point(|other| other.origin <= run.origin));
        diagnostics.extend(next.and_then(|next| overlap(run, next)));
    }
}

fn moved((header, placed): Section, is_first: bool, placing: Placing) -> Option<Diagnostic> {
    let own = header.placement.origin.address().map(|origin| (origin, header.placement.span));
    let is_relocatable = placing == Placing::Relocatable;
    let (origin, span) = if is_relocatable { own } else { header.overridden.or(own) }?;
    if !is_relocatable && placed.address == u64::from(origin) {
        return None;
    }
    let outcome = match is_relocatable {
        true => "a relocatable program runs wherever it is loaded".to_owned(),
        false => format!("the tape loads it at {}", hex(placed.address as i64)),
    };
    let message = format!("{} has the origin {}, but {outcome}", describe_section(header.name), hex(origin.into()));
    Some(if is_first {
        Diagnostic::named(&checks::IGNORED_ORIGIN, span, message).help("remove the `ORG`")
    } else {
        let help =
            "remove the `ORG` to let it move; to keep the address, link plainly, or name it with `DEFC` or `DEFVARS`";
        Diagnostic::named(&checks::MOVED_SECTION, span, message).help(help)
    })
}

/// `space` is what the CPU can address. An origin above that starts a bank of the same size.
fn past_memory(run: &Run, space: u64) -> Option<Diagnostic> {
    let top = (run.origin / space + 1) * space;
    let (header, _) = run.reaching(top)?;
    let excess = counted(run.end() - top, "byte");
    let message = format!(
        "{} runs over the end of memory at {}, by {excess}",
        describe_section(header.name),
        hex(top as i64 - 1)
    );
    let help = format!(
        "its addresses would wrap; the bytes start at {}, and a bank needs an `ORG` of its own",
        hex(run.origin as i64)
    );
    Some(Diagnostic::named(&checks::PAST_MEMORY, header.placement.span, message).help(help))
}

fn overlap(run: &Run, next: &Run) -> Option<Diagnostic> {
    let (header, _) = run.reaching(next.origin)?;
    let (other, _) = next.sections[0];
    let message = format!(
        "{} runs into {} at {}, by {}",
        describe_section(header.name),
        describe_section(other.name),
        hex(next.origin as i64),
        counted(run.end() - next.origin, "byte")
    );
    let warning = Diagnostic::named(&checks::SECTION_OVERLAP, header.placement.span, message);
    Some(warning.note(other.placement.span, "the other section").help("shorten the first, or move the second"))
}
