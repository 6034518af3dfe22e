//! What each line and each routine has put in the program.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::build::Build;
use crate::object::Content;
use crate::output::routine_sizes;
use crate::program::DebugInfo;
use crate::source::{FileId, Span};

pub struct Footprint {
    /// For a file and the index of a line, indices into [`DebugInfo::lines`]. A macro's bytes belong to its call.
    pub by_line: BTreeMap<(FileId, usize), Vec<usize>>,
    /// In address units, by the definition of the routine's label.
    pub routine_sizes: HashMap<Span, i64>,
    /// Where an instruction starts.
    pub code_addresses: HashSet<i64>,
}

impl Footprint {
    pub fn new(debug_info: &DebugInfo, build: &Build) -> Self {
        let sources = &build.sources;
        let mut by_line: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, emitted) in debug_info.lines.iter().enumerate() {
            if let Some(place) = build.place(sources.chains.outermost_call(emitted.span).unwrap_or(emitted.span)) {
                by_line.entry((place.file, sources.line_around(place).0)).or_default().push(index);
            }
        }
        let routines = routine_sizes(debug_info, sources).into_iter();
        let labels = routines.flat_map(|(size, labels)| labels.into_iter().map(move |label| (label.definition, size)));
        let code = debug_info.lines.iter().filter(|emitted| emitted.content != Content::Data);
        Self {
            by_line,
            routine_sizes: labels.collect(),
            code_addresses: code.map(|emitted| emitted.run_address().0).collect(),
        }
    }
}
