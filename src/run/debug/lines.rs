//! The lines of source that a user steps through.
//!
//! An instruction from a macro stands on several lines at once: the call, any calls inside that, and a line of the body.
//! Those are its *levels*, the outermost first. The debugger shows one at a time, as others show inlined functions.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::object::Content;
use crate::run::source_map::SourceMap;
use crate::source::{ChainId, FileId, Sources, Span, Via};
use crate::target::system::System;

/// Any level past an instruction's last means that last one.
pub const INNERMOST: usize = usize::MAX;

/// Of a longer chain of macro calls, only the outermost is added.
const LINKS_FOLLOWED: usize = 16;

/// A line, as one use of its file or its macro has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Line {
    /// An index into [`Lines::files`].
    pub file: usize,
    /// From 1.
    pub number: u32,
    chain: ChainId,
}

#[derive(Clone, Copy)]
pub struct Level {
    pub line: Line,
    /// The statement, or the name in the call.
    pub span: Span,
    /// This is the first instruction that the line gives.
    pub starts_line: bool,
}

/// The instruction at which a run stands.
#[derive(Clone, Copy)]
pub struct Spot {
    /// How many instructions have run.
    pub count: u64,
    /// How many calls are open.
    pub depth: usize,
    /// An index into the map's statements, if it has a line to show.
    pub statement: Option<usize>,
    /// It is its statement's first, and is not in a later round.
    pub is_start: bool,
}

pub struct Lines<'a> {
    pub map: &'a SourceMap,
    pub sources: &'a Sources,
    /// Canonical paths.
    pub files: Vec<PathBuf>,
    /// Those of all statements, end to end.
    levels: Vec<Level>,
    /// Where each statement's levels start, and then their count.
    offsets: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(map: &'a SourceMap, sources: &'a Sources) -> Self {
        let mut lines = Self { map, sources, files: Vec::new(), levels: Vec::new(), offsets: vec![0] };
        let mut known_files = HashMap::default();
        let mut previous = Vec::new();
        for statement in &map.statements {
            let mut levels = Vec::new();
            for span in calls_to(statement.span, sources) {
                if let Some(line) = lines.line_of(span, &mut known_files) {
                    levels.push(Level { line, span, starts_line: true });
                }
            }
            if statement.content != Content::Data {
                mark_continuations(&mut levels, &previous);
                previous.clone_from(&levels);
            }
            lines.levels.extend(levels);
            lines.offsets.push(lines.levels.len());
        }
        lines
    }

    /// Nothing for text that no file holds, such as a routine that the linker adds.
    fn line_of(&mut self, span: Span, known_files: &mut HashMap<FileId, Option<usize>>) -> Option<Line> {
        let sources = self.sources;
        let real = sources.real(span.file);
        // What another program has made of a file is known only by its line markers.
        let (path, number) = match sources.identity(real) {
            Some(_) => (sources.path(real), sources.line_around(span).0 as i64 + 1),
            None => sources.marked_line(span),
        };
        let file = *known_files.entry(span.file).or_insert_with(|| {
            sources.files().identify(path)?;
            let path = sources.files().canonical(path);
            self.files.iter().position(|known| *known == path).or_else(|| {
                self.files.push(path);
                Some(self.files.len() - 1)
            })
        });
        Some(Line { file: file?, number: number.try_into().ok()?, chain: span.chain })
    }

    /// However the path is spelt.
    pub fn file_named(&self, path: &Path) -> Option<usize> {
        let files = self.sources.files();
        let identity = files.identify(path)?;
        self.files.iter().position(|known| files.identify(known).as_ref() == Some(&identity))
    }

    pub fn levels(&self, statement: usize) -> &[Level] {
        &self.levels[self.offsets[statement]..self.offsets[statement + 1]]
    }

    /// Each instruction that starts a line of a file, with the level at which it does.
    pub fn starts_in(&self, file: usize) -> impl Iterator<Item = (usize, usize, Line)> {
        let code = (0..self.map.statements.len()).filter(|&index| self.map.statements[index].content != Content::Data);
        code.flat_map(move |statement| {
            let levels = self.levels(statement).iter().enumerate();
            let starting = levels.filter(move |(_, level)| level.starts_line && level.line.file == file);
            starting.map(move |(index, level)| (statement, index, level.line))
        })
    }

    pub fn spot(&self, system: &dyn System) -> Spot {
        let tracker = system.tracker();
        let address = system.program_counter();
        let cell = system.cell_of(address);
        let site = cell.and_then(|cell| self.map.site_at(cell, system));
        let site = site.filter(|site| !self.levels(site.statement).is_empty());
        Spot {
            count: tracker.instructions,
            depth: tracker.frames().len(),
            statement: site.map(|site| site.statement),
            is_start: site.is_some_and(|site| site.start == address)
                && !cell.is_some_and(|cell| tracker.is_repeating(cell)),
        }
    }

    /// The level to show on coming to a statement from another routine: the outermost line that starts there.
    pub fn level_of_entry(&self, statement: usize) -> usize {
        let levels = self.levels(statement);
        levels.iter().position(|level| level.starts_line).unwrap_or(levels.len().saturating_sub(1))
    }

    /// The outermost level at which two statements are on different lines.
    pub fn first_difference(&self, statements: [usize; 2]) -> Option<usize> {
        let [first, second] = statements.map(|statement| self.levels(statement));
        let shared = first.iter().zip(second).take_while(|(first, second)| first.line == second.line).count();
        (shared < first.len().max(second.len())).then_some(shared)
    }
}

/// The macro calls that lead to a statement, the outermost first, and then the statement.
fn calls_to(statement: Span, sources: &Sources) -> Vec<Span> {
    let links = sources.chains.of(statement).take(LINKS_FOLLOWED);
    let mut spans = vec![statement];
    spans.extend(links.filter(|via| matches!(via, Via::Macro(_))).map(Via::span));
    if let Some(outermost) = sources.chains.outermost_call(statement).filter(|call| !spans.contains(call)) {
        spans.push(outermost);
    }
    spans.reverse();
    spans
}

/// Finds the levels at which an instruction goes on with the line of the one before it.
fn mark_continuations(levels: &mut [Level], previous: &[Level]) {
    for (index, earlier) in previous.iter().enumerate().take(levels.len()) {
        let expansion = |levels: &[Level]| levels.get(index + 1).map(|inner| inner.span.chain);
        let is_same_call = expansion(levels).is_some() && expansion(levels) == expansion(previous);
        // A line that is repeated starts again each time.
        let goes_on = is_same_call || levels[index].span.start > earlier.span.start;
        if levels[index].line != earlier.line || !goes_on {
            return;
        }
        levels[index].starts_line = false;
    }
}
