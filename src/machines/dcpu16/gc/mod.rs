//! Removing the code and data that a program cannot reach.
//!
//! Assembly marks no routine's end, and may run, step or count its way from one label past the next. So the program
//! is cut into blocks at its global labels, and a live block keeps not only the blocks that it names, but every run
//! of blocks whose length it may rely on. `rules.rs` has those runs; `docs/dcpu16-gc-and-overlays.md` states them
//! for users.

mod blocks;
mod rules;

use std::ops::Range;

use foldhash::HashMap;

use self::blocks::{Blocks, Marks};
use self::rules::Rules;
use super::link_set::{FullNames, LinkSet};
use super::mentions::MentionFinder;
use super::operand::Word;
use super::outline::Form;
use super::sequence::{Role, Sequence, Statement};
use super::{faults, short_literals};
use crate::link::{Layout, Plan};
use crate::object::{FragmentRef, ModuleId};
use crate::source::{Diagnostic, Diagnostics, Place, Result, Sources, near_name_hint, quoted};

/// What stays whether or not anything reaches it, besides what the source says.
pub struct Roots<'a> {
    pub loader: Option<ModuleId>,
    /// Full names, from the command line.
    pub names: &'a [String],
    pub fault_handler: Option<FragmentRef>,
}

/// Gives the plan without the dead blocks, and the layout with them. A line on each goes to `report`.
pub fn remove_unused(
    plan: Plan,
    set: &LinkSet,
    roots: &Roots,
    report: Option<&mut Vec<u8>>,
    diagnostics: &mut Diagnostics,
) -> Result<(Plan, Layout)> {
    let (_, layout) = short_literals::settle(plan.clone(), set)?;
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
    Ok((live, layout))
}

impl Roots<'_> {
    /// Runs of statements.
    fn statements(
        &self,
        sequence: &Sequence,
        names: &FullNames,
        layout: &Layout,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Range<usize>> {
        let statements = &sequence.statements;
        let mut single = vec![0, statements.len() - 1];
        single.extend(self.fault_handler.map(|at| sequence.position(at)));
        single.extend(kept_by_source(sequence, layout, diagnostics));
        single.extend(self.kept_by_name(sequence, names, diagnostics));
        let last_fixed = self.loader.max(last_module_with_fixed_addresses(sequence));
        let fixed = 0..statements.partition_point(|statement| Some(statement.at.module) <= last_fixed);
        single.into_iter().map(|position| position..position + 1).chain([fixed]).collect()
    }

    fn kept_by_name(&self, sequence: &Sequence, names: &FullNames, diagnostics: &mut Diagnostics) -> Vec<usize> {
        if self.names.is_empty() {
            return Vec::new();
        }
        let labels = || sequence.labels().map(|(position, module, label)| (&*names[module][&label.symbol], position));
        // Of two definitions the last stands, as for any other reference.
        let positions: HashMap<&[u8], usize> = labels().collect();
        let position = |name: &String| {
            let unknown = || unknown_label(name.as_bytes(), labels().map(|(name, _)| name));
            diagnostics.report(positions.get(name.as_bytes()).copied().ok_or_else(unknown))
        };
        self.names.iter().filter_map(position).collect()
    }
}

fn unknown_label<'a>(name: &[u8], known: impl Iterator<Item = &'a [u8]> + Clone) -> Diagnostic {
    let in_full = known.clone().find(|known| known.strip_suffix(name).is_some_and(|owner| owner.ends_with(b"$$")));
    let hint = in_full.map(|it| format!("a hidden or local label goes by its full name, such as {}", quoted(it)));
    Diagnostic::error(Place::Nowhere, format!("--keep names {}, and there is no such label", quoted(name)))
        .maybe_help(hint.or_else(|| near_name_hint(name, known)))
}

fn kept_by_source(sequence: &Sequence, layout: &Layout, diagnostics: &mut Diagnostics) -> Vec<usize> {
    let (mut evaluator, mut finder, mut kept) = (sequence.linker.evaluator(), MentionFinder::new(sequence), Vec::new());
    for (module, outline) in sequence.outlines.iter_enumerated() {
        for &(name, span) in &outline.kept {
            if let Some((_, position)) = finder.find(module, Word::Later(name)).bare_label() {
                kept.push(position);
            } else if let Err(fault) = layout.evaluate(&mut evaluator, module, name) {
                diagnostics.push(fault.diagnose(sequence.linker.modules, span, diagnostics));
            } else {
                let name = quoted(diagnostics.sources().spelling(span));
                diagnostics
                    .push(Diagnostic::error(span, format!("{name} is a constant, and only a label can be kept")));
            }
        }
    }
    kept
}

/// An origin, or a count that depends on an address, fixes the addresses of all before it.
fn last_module_with_fixed_addresses(sequence: &Sequence) -> Option<ModuleId> {
    let mut finder = MentionFinder::new(sequence);
    let fixes_addresses = |statement: &&Statement| {
        let count = sequence.uses(statement).next().filter(|it| it.role == Role::Size);
        matches!(statement.form, Form::Origin)
            || count.is_some_and(|count| finder.find(statement.at.module, count.word).bounds.is_some())
    };
    sequence.statements.iter().rfind(fixes_addresses).map(|statement| statement.at.module)
}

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
        let (name, span) = match globals[globals.partition_point(|it| it.0 < block.start)] {
            (position, module, label) if position == block.start => {
                (names[module][&label.symbol].as_slice(), label.span)
            }
            _ => (&b"-"[..], sequence.span(&sequence.statements[block.start])),
        };
        let span = sources.chains.outermost_call(span).unwrap_or(span);
        let path = &*sources.name_in_outputs(span.file);
        let line = sources.line_around(span).0 + 1;
        let [first, last] = [block.start, block.end - 1].map(|position| sequence.statements[position].extent(layout));
        report.extend(
            [b"removed ", name, b" ", path, format!(":{line} {}\n", last.end - first.start).as_bytes()].concat(),
        );
    }
}
