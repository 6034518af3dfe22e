//! From final addresses to the program, or the report that takes its place, and the files that go with it.

use super::arrange::Arrangement;
use super::faults;
use super::link_set::LinkSet;
use super::overlay::Sealed;
use super::report::{LaidOut, Report};
use crate::host::STANDARD_OUTPUT;
use crate::link::{Closing, Layout, Wanted};
use crate::machines::dcpu16::TARGET;
use crate::machines::dcpu16::isa::MEMORY_WORDS;
use crate::object::SymbolRef;
use crate::program::{Artifact, Linked, Output, ProgramSymbol};
use crate::source::{Diagnostics, Result, Sources};
use crate::target::Job;

pub fn close(
    set: LinkSet,
    mut arranged: Arrangement,
    report: Option<Report>,
    job: &Job,
    diagnostics: &mut Diagnostics,
) -> Linked {
    let removed = std::mem::take(&mut arranged.removed);
    let linked = patch_and_close(set, arranged, report, job, diagnostics);
    let mut linked = diagnostics.report(linked).unwrap_or_default();
    if !removed.is_empty() {
        linked.reports.push(Output::new(STANDARD_OUTPUT, removed));
    }
    linked
}

fn patch_and_close(
    mut set: LinkSet,
    arranged: Arrangement,
    report: Option<Report>,
    job: &Job,
    diagnostics: &mut Diagnostics,
) -> Result<Linked> {
    let Arrangement { plan, layout, paging, misfits, .. } = arranged;
    let sources = diagnostics.sources();
    let fits = misfits.is_empty();
    diagnostics.extend(misfits);

    let Sealed { disk, map } = match &paging {
        Some(paging) if fits => paging.seal(&plan, &layout, &mut set, sources)?,
        _ => Sealed::default(),
    };
    let patched = if fits {
        set.linker().patch(&layout, diagnostics)
    } else {
        faults::layout::patch_anyway(&set, &layout, diagnostics)
    };
    set.linker().check_comparisons(&layout, diagnostics);

    let parts = paging.map_or_else(|| vec![plan.as_slice()], |paging| paging.parts(&plan));
    let closing = Closing {
        cpu: TARGET.name,
        memory: MEMORY_WORDS,
        memory_map: &job.memory_map,
        plan: &plan,
        resident: parts[0],
        loaded: parts[0],
        layout: &layout,
        patched: &patched,
        // The labels get their full names below.
        wanted: Wanted { symbols: false, ..job.wanted },
    };
    let mut linked = set.linker().close(closing, diagnostics).into_linked(|mut program| {
        if let Some(report) = report {
            let laid_out = LaidOut { parts: &parts, layout: &layout, patched: &patched };
            return Some(Artifact::Report(report.print(&set, Some(laid_out), sources)));
        }
        job.memory_map.apply_to(&mut program);
        if !job.format.follows_origins() && !job.memory_map.areas.is_empty() {
            program.load_at(program.entry_or_start());
        }
        if job.wanted.symbols {
            program.symbols = symbols(&set, &layout, sources);
        }
        program.disks.extend(disk);
        Some(Artifact::Program(program))
    });
    if report.is_none() {
        linked.reports.extend(map);
    }
    Ok(linked)
}

/// Each label that has an address, once, under its full name.
fn symbols(set: &LinkSet, layout: &Layout, sources: &Sources) -> Vec<ProgramSymbol> {
    let mut symbols = Vec::new();
    let mut evaluator = set.linker().evaluator();
    for (module, mut names) in set.full_names(sources).into_iter_enumerated() {
        for label in &set.outlines[module].labels {
            if let Some(name) = names.remove(&label.symbol)
                && let Ok(value) = layout.value_of(&mut evaluator, SymbolRef { module, symbol: label.symbol })
            {
                symbols.push(ProgramSymbol { name, value });
            }
        }
    }
    symbols
}
