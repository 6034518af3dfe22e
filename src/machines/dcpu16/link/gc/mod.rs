//! Removing the code and data that a program cannot reach.
//!
//! Assembly marks no routine's end, and may run, step or count its way from one label past the next. So the program
//! is cut into blocks at its global labels, and a live block keeps not only the blocks that it names, but every run
//! of blocks whose length it may rely on. `rules.rs` has those runs; `docs/dcpu16-gc-and-overlays.md` states them
//! for users.

mod blocks;
mod roots;
mod rules;

use std::ops::Range;

use self::blocks::{Blocks, Marks};
pub use self::roots::Roots;
use self::rules::Rules;
use super::full_names::FullNames;
use super::link_set::LinkSet;
use super::sequence::Sequence;
use super::{faults, relax};
use crate::link::{Layout, Plan};
use crate::source::{Diagnostics, Result, Sources};

/// Takes the dead blocks out of the plan, and gives the layout with them. A line on each goes to `report`.
pub fn remove_unused(
    plan: &mut Plan,
    set: &LinkSet,
    roots: &Roots,
    report: Option<&mut Vec<u8>>,
    diagnostics: &mut Diagnostics,
) -> Result<Layout> {
    let layout = relax::relax(&mut plan.clone(), set)?;
    let sequence = &set.sequence();
    let blocks = Blocks::new(sequence);
    let mut marks = Marks::new(blocks.count());
    let needs_names = report.is_some() || !roots.names.is_empty();
    let names = if needs_names { set.full_names(diagnostics.sources()) } else { FullNames::new() };
    for statements in roots.statements(sequence, &names, &layout, diagnostics) {
        marks.keep(blocks.covering(statements));
    }
    let mut rules = Rules::new(sequence, &layout);
    while let Some(block) = marks.next_new() {
        rules.apply(blocks.statements(block), |statements| marks.keep(blocks.covering(statements)));
    }

    let is_live = |position| marks.is_live(blocks.holding(position));
    let (live, dead): (Plan, Plan) =
        plan.iter().partition(|&&step| sequence.position_of_step(step).is_none_or(is_live));
    let dead_blocks =
        || (0..blocks.count()).filter(|&block| !marks.is_live(block)).map(|block| blocks.statements(block));
    // No count among these depends on an address, so any layout shows their faults.
    sequence.linker.place(&dead).report(sequence.linker.modules, diagnostics);
    faults::layout::values(sequence, dead_blocks().flat_map(|block| &sequence.statements[block]), &layout, diagnostics);
    if let Some(report) = report {
        describe(dead_blocks(), sequence, &names, &layout, diagnostics.sources(), report);
    }
    *plan = live;
    Ok(layout)
}

/// Adds a line on each block: its label, its place in the source, and its size.
fn describe(
    blocks: impl Iterator<Item = Range<usize>>,
    sequence: &Sequence,
    names: &FullNames,
    layout: &Layout,
    sources: &Sources,
    report: &mut Vec<u8>,
) {
    let globals: Vec<_> = sequence.labels().filter(|(.., label)| label.is_global()).collect();
    for block in blocks {
        let (name, span) = match globals[globals.partition_point(|&(position, ..)| position < block.start)] {
            (position, module, label) if position == block.start => {
                (names[module][&label.symbol].as_slice(), label.span)
            }
            _ => (&b"-"[..], sequence.span(&sequence.statements[block.start])),
        };
        let span = sources.chains.outermost_call(span).unwrap_or(span);
        let path = &*sources.name_in_outputs(span.file);
        let line = sources.line_around(span).0 + 1;
        let [first, last] = [block.start, block.end - 1].map(|position| sequence.statements[position].extent(layout));
        let words = last.end - first.start;
        report.extend([b"removed ", name, b" ", path, format!(":{line} {words}\n").as_bytes()].concat());
    }
}
