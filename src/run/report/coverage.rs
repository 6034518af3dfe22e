//! How often each line and each way of a branch ran, as LCOV.

use std::collections::BTreeMap;
use std::fmt::Write;

use foldhash::HashMap;

use crate::program::Emitted;
use crate::run::source_map::{SourceMap, starts_of};
use crate::source::{Sources, shown};
use crate::target::system::{Counts, System};

/// By path and line. Several runs, and several programs that share a file, add up.
#[derive(Default)]
pub struct Coverage(BTreeMap<String, BTreeMap<i64, Line>>);

#[derive(Default)]
struct Line {
    runs: u64,
    /// How often each conditional branch was taken, and how often not.
    branches: Vec<[u64; 2]>,
}

impl Coverage {
    /// Adds one program. A macro's code counts for the line that calls it.
    pub fn add(&mut self, counts: &[(u32, Counts)], map: &SourceMap, system: &dyn System, sources: &Sources) {
        let mut at_cell = HashMap::<u32, Counts>::default();
        for (cell, counts) in counts {
            at_cell.entry(*cell).or_default().add(counts);
        }
        let mut own = Self::default();
        for statement in map.code() {
            let span = sources.chains.outermost_call(statement.span).unwrap_or(statement.span);
            // Text that we supply, such as a loader, is not the user's to cover.
            if sources.identity(span.file).is_none() {
                continue;
            }
            let (path, number) = sources.marked_line(span);
            let line = own.0.entry(shown(path).into_owned()).or_default().entry(number).or_default();
            let cells = map.cells_of(statement, system);
            let counts_at = |offset| counts_in(statement, offset, &at_cell, system);
            // A line of several statements has run as often as the busiest of them.
            line.runs = line.runs.max(counts_at(0).runs);
            let mut offset = 0;
            while let Some(cell) = cells.get(offset) {
                let shape = system.shape_at(*cell);
                if shape.is_conditional {
                    let Counts { taken, not_taken, .. } = counts_at(offset);
                    line.branches.push([taken, not_taken]);
                }
                offset += shape.size.max(1) as usize;
            }
        }
        self.merge(own);
    }

    pub fn merge(&mut self, other: Self) {
        for (path, lines) in other.0 {
            let file = self.0.entry(path).or_default();
            for (number, line) in lines {
                let sum = file.entry(number).or_default();
                sum.runs += line.runs;
                sum.branches.resize(sum.branches.len().max(line.branches.len()), [0; 2]);
                for (total, count) in sum.branches.as_flattened_mut().iter_mut().zip(line.branches.as_flattened()) {
                    *total += count;
                }
            }
        }
    }

    pub fn to_lcov(&self) -> Vec<u8> {
        let mut text = String::new();
        for (path, lines) in &self.0 {
            _ = writeln!(text, "SF:{path}");
            for (number, line) in lines {
                for (branch, ways) in line.branches.iter().enumerate() {
                    for (way, count) in ways.iter().enumerate() {
                        let count = if *ways == [0, 0] { "-".to_owned() } else { count.to_string() };
                        _ = writeln!(text, "BRDA:{number},{branch},{way},{count}");
                    }
                }
            }
            let ways = || lines.values().flat_map(|line| line.branches.as_flattened());
            _ = writeln!(text, "BRF:{}\nBRH:{}", ways().count(), ways().filter(|&&count| count > 0).count());
            for (number, line) in lines {
                _ = writeln!(text, "DA:{number},{}", line.runs);
            }
            let hit = lines.values().filter(|line| line.runs > 0).count();
            _ = writeln!(text, "LF:{}\nLH:{hit}\nend_of_record", lines.len());
        }
        text.into_bytes()
    }
}

/// Those of the instruction so many units into a statement. Code that is moved may run at either of its addresses.
fn counts_in(statement: &Emitted, offset: usize, at_cell: &HashMap<u32, Counts>, system: &dyn System) -> Counts {
    let mut sum = Counts::default();
    for start in starts_of(statement) {
        if let Some(counts) = system.cell_of(start + offset as u64).and_then(|cell| at_cell.get(&cell)) {
            sum.add(counts);
        }
    }
    sum
}
