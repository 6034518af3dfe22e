//! Where the cycles went: by routine, and by source line.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use crate::run::source_map::SourceMap;
use crate::source::{Position, Sources, escaped, text};
use crate::target::system::{CallTree, Counts, System, Watch};

const LINES_SHOWN: usize = 40;

#[derive(Default)]
struct Routine {
    calls: u64,
    own: u64,
    with_callees: u64,
    /// How many calls of it are open, at this point of the walk.
    open: u32,
}

pub fn profile(watch: &Watch, map: &SourceMap, system: &dyn System, sources: &Sources) -> Vec<u8> {
    let tree = watch.call_tree();
    let all: u64 = tree.nodes.iter().map(|node| node.cycles).sum();
    let share = |cycles: u64| 100.0 * cycles as f64 / all.max(1) as f64;
    let mut text =
        format!("{:>10} {:>14} {:>6} {:>14} {:>6}  routine\n", "calls", "own cycles", "%", "with callees", "%");
    for (cell, Routine { calls, own, with_callees, .. }) in routines(&tree) {
        let name = map.name_of(system.address_of(cell));
        _ = writeln!(
            text,
            "{calls:>10} {own:>14} {:>6.1} {with_callees:>14} {:>6.1}  {name}",
            share(own),
            share(with_callees)
        );
    }
    _ = writeln!(text, "\n{:>10} {:>14} {:>6}  line", "runs", "cycles", "%");
    for (line, Counts { runs, cycles, .. }) in lines(watch, map, system, sources).into_iter().take(LINES_SHOWN) {
        _ = writeln!(text, "{runs:>10} {cycles:>14} {:>6.1}  {line}", share(cycles));
    }
    text.into_bytes()
}

/// The most costly first.
fn routines(tree: &CallTree) -> Vec<(u32, Routine)> {
    enum Visit {
        Enter(usize),
        Leave(u32),
    }
    let totals = tree.total_cycles();
    let callees = tree.callees();
    let mut routines = BTreeMap::<u32, Routine>::new();
    let mut visits = vec![Visit::Enter(0)];
    while let Some(visit) = visits.pop() {
        match visit {
            Visit::Leave(cell) => routines.entry(cell).or_default().open -= 1,
            Visit::Enter(index) => {
                let node = &tree.nodes[index];
                let routine = routines.entry(node.routine).or_default();
                routine.calls += node.calls;
                routine.own += node.cycles;
                // A routine that calls itself counts once, in its outermost call.
                routine.with_callees += if routine.open == 0 { totals[index] } else { 0 };
                routine.open += 1;
                visits.push(Visit::Leave(node.routine));
                visits.extend(callees[index].iter().copied().map(Visit::Enter));
            }
        }
    }
    let mut routines = Vec::from_iter(routines);
    routines.sort_by_key(|(_, routine)| Reverse(routine.own));
    routines
}

/// Each with its place and its text, the most costly first. Without source, each instruction is a line.
fn lines(watch: &Watch, map: &SourceMap, system: &dyn System, sources: &Sources) -> Vec<(String, Counts)> {
    let mut lines = BTreeMap::<String, Counts>::new();
    for (cell, counts) in watch.counts() {
        let line = match map.statement_at(*cell, system) {
            Some(statement) => {
                let (_, range) = sources.line_around(statement.span);
                let source = text::lines(&sources.text(statement.span.file)[range]).next().unwrap_or_default();
                let words =
                    Vec::from_iter(source.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).take(20));
                let position = Position { column: None, ..sources.position(statement.span) };
                format!("{position}  {}", escaped(&words.join(&b' ')))
            }
            None => map.describe(system.address_of(*cell)),
        };
        let sum = lines.entry(line).or_default();
        sum.runs = sum.runs.max(counts.runs);
        sum.cycles += counts.cycles;
    }
    let mut lines = Vec::from_iter(lines);
    lines.sort_by_key(|(_, counts)| Reverse(counts.cycles));
    lines
}
