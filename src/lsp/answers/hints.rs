//! Inlay hints: each line's bytes and cycles at its end, and each routine's size at its label.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::Serialize;

use crate::lsp::footprint::Footprint;
use crate::lsp::outline::Definition;
use crate::lsp::page::Page;
use crate::lsp::protocol::{InRange, Position};
use crate::lsp::workspace::Workspace;
use crate::object::{Content, Cycles};
use crate::program::{DebugInfo, Emitted, Notation};
use crate::source::{Diagnostic, Place, Severity, Span, counted};

const BYTES_SHOWN: usize = 8;
/// With an editor's own padding alone, the bytes would read as one more operand.
const GAP: &str = "   ";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hint {
    position: Position,
    label: String,
    padding_left: bool,
}

pub fn hints(workspace: &Workspace, InRange { text_document, range }: InRange) -> Option<Vec<Hint>> {
    let page = workspace.pages(&text_document.uri).next()?;
    let debug_info = page.index.debug_info.as_ref()?;
    let footprint = page.index.footprint(page.build)?;
    let lines = range.start.line as usize..=range.end.line.max(range.start.line) as usize;

    let routines = page.outline().routines.iter().filter(|routine| lines.contains(&page.line_of(routine.name)));
    let sizes = routines.filter_map(|routine| size_of_routine(routine, footprint, debug_info, page));
    let notation = Notation::of(debug_info);
    let bytes = statements_by_line(lines.clone(), page)?.filter_map(|(line, statements)| {
        let end = page.build.cursor(page.file, Position { line: line as u32, character: u32::MAX })?;
        Some((end, format!("{GAP}{}", describe(&statements, notation, debug_info))))
    });

    let hint = |(place, label)| Some(Hint { position: page.build.range(place)?.end, label, padding_left: true });
    let mut hints = Vec::from_iter(sizes.chain(bytes).filter_map(hint));
    hints.retain(|hint| (range.start..=range.end).contains(&hint.position));
    hints.sort_by_key(|hint| hint.position);
    Some(hints)
}

/// For the playground's margin.
#[cfg(feature = "playground")]
#[derive(Serialize)]
pub struct Row {
    line: usize,
    address: String,
    bytes: String,
    cycles: String,
}

/// The same facts for a whole file, in columns, and with each line's address.
#[cfg(feature = "playground")]
pub fn listing(workspace: &Workspace, params: crate::lsp::protocol::InDocument) -> Option<Vec<Row>> {
    let page = workspace.pages(&params.text_document.uri).next()?;
    let debug_info = page.index.debug_info.as_ref()?;
    let notation = Notation::of(debug_info);
    let row = |(line, statements): (usize, Vec<&Emitted>)| Row {
        line,
        address: notation.address(statements[0].run_address()),
        bytes: describe_bytes(&statements, notation, debug_info),
        cycles: total_cycles(&statements).map(|cycles| cycles.to_string()).unwrap_or_default(),
    };
    Some(statements_by_line(0..=usize::MAX, page)?.map(row).collect())
}

/// A line with an error is left out, since its bytes are made up.
fn statements_by_line(
    lines: RangeInclusive<usize>,
    page: Page<'_>,
) -> Option<impl Iterator<Item = (usize, Vec<&Emitted>)>> {
    let debug_info = page.index.debug_info.as_ref()?;
    let file = page.file.file;
    let line_of_error = |message: &Diagnostic| match message.place {
        Place::Span(span) if message.severity == Severity::Error => {
            let place = page.build.place(page.build.sources.chains.outermost_call(span).unwrap_or(span))?;
            (place.file == file).then(|| page.line_of(place))
        }
        _ => None,
    };
    let faulty = HashSet::from_iter(page.build.messages.iter().filter_map(line_of_error));
    let all = page.index.footprint(page.build)?.by_line.range((file, *lines.start())..=(file, *lines.end()));
    let sound = all.filter(move |((_, line), _)| !faulty.contains(line));
    Some(sound.map(|(&(_, line), indices)| (line, indices.iter().map(|&index| &debug_info.lines[index]).collect())))
}

/// With the label, and any colon after it.
fn size_of_routine(
    routine: &Definition,
    footprint: &Footprint,
    debug_info: &DebugInfo,
    page: Page,
) -> Option<(Span, String)> {
    let name = page.index.name(&page.index.symbols[routine.symbol]);
    let size = counted(*footprint.routine_sizes.get(&name.definition)? as u64, debug_info.unit.name());
    let cycles = name.cycles.map(|cycles| format!(", {cycles}")).unwrap_or_default();
    let has_colon = page.text()[routine.name.end as usize..].starts_with_str(":");
    Some((Span { end: routine.name.end + u32::from(has_colon), ..routine.name }, size + &cycles))
}

fn describe_bytes(statements: &[&Emitted], notation: Notation, debug_info: &DebugInfo) -> String {
    let unit = debug_info.unit;
    let shown = Vec::from_iter(statements.iter().flat_map(|statement| &statement.bytes).copied().take(BYTES_SHOWN));
    let size: u64 = statements.iter().map(|statement| statement.size(unit)).sum();
    let mut text = notation.units(&shown);
    if size > unit.count(shown.len()) as u64 {
        text += &format!(" ... ({})", counted(size, unit.name()));
    }
    text
}

fn describe(statements: &[&Emitted], notation: Notation, debug_info: &DebugInfo) -> String {
    let text = describe_bytes(statements, notation, debug_info);
    match total_cycles(statements) {
        Some(cycles) if cycles == Cycles::fixed(1) => text + ", 1 cycle",
        Some(cycles) => format!("{text}, {cycles} cycles"),
        None => text,
    }
}

/// Nothing unless each statement has a count, and only the last can branch.
fn total_cycles(statements: &[&Emitted]) -> Option<Cycles> {
    statements.iter().try_fold(Cycles::fixed(0), |before, statement| {
        let Content::Code(Some(Cycles { taken, not_taken })) = statement.content else { return None };
        let before = Some(before.taken).filter(|_| before.taken == before.not_taken)?;
        Some(Cycles { taken: before.checked_add(taken)?, not_taken: before.checked_add(not_taken)? })
    })
}
