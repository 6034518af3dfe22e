//! Inlay hints: each line's bytes and cycles at its end, and each routine's size at its label.

use bstr::ByteSlice;
use serde::Serialize;

use crate::lsp::footprint::Footprint;
use crate::lsp::outline::Definition;
use crate::lsp::page::Page;
use crate::lsp::protocol::{InDocument, InRange, Position};
use crate::lsp::workspace::Workspace;
use crate::object::{Content, Cycles};
use crate::program::{DebugInfo, Emitted, Notation};
use crate::source::{Span, counted};

const BYTES_SHOWN: usize = 8;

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
    let file = page.file.file;
    let bytes =
        footprint.by_line.range((file, *lines.start())..=(file, *lines.end())).filter_map(|(&(_, line), all)| {
            let statements = Vec::from_iter(all.iter().map(|&index| &debug_info.lines[index]));
            let end = page.build.cursor(page.file, Position { line: line as u32, character: u32::MAX })?;
            Some((end, describe(&statements, notation, debug_info)))
        });

    let hint = |(place, label)| Some(Hint { position: page.build.range(place)?.end, label, padding_left: true });
    let mut hints = Vec::from_iter(sizes.chain(bytes).filter_map(hint));
    hints.retain(|hint| (range.start..=range.end).contains(&hint.position));
    hints.sort_by_key(|hint| hint.position);
    Some(hints)
}

/// For the playground's margin.
#[derive(Serialize)]
pub struct Row {
    line: usize,
    address: String,
    bytes: String,
    cycles: String,
}

/// The same facts for a whole file, in columns, and with each line's address.
pub fn listing(workspace: &Workspace, InDocument { text_document }: InDocument) -> Option<Vec<Row>> {
    let page = workspace.pages(&text_document.uri).next()?;
    let debug_info = page.index.debug_info.as_ref()?;
    let notation = Notation::of(debug_info);
    let file = page.file.file;
    let row = |(&(_, line), all): (&(_, usize), &Vec<usize>)| {
        let statements = Vec::from_iter(all.iter().map(|&index| &debug_info.lines[index]));
        Row {
            line,
            address: notation.address(statements[0].run_address()),
            bytes: describe_bytes(&statements, notation, debug_info),
            cycles: total_cycles(&statements).map(|cycles| cycles.to_string()).unwrap_or_default(),
        }
    };
    Some(page.index.footprint(page.build)?.by_line.range((file, 0)..=(file, usize::MAX)).map(row).collect())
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
