//! A name's value, and a statement's bytes and cycles.

use bstr::ByteSlice;
use lsp_types::{Hover, HoverContents, HoverParams, MarkupContent, MarkupKind};

use super::build::Build;
use super::workspace::Workspace;
use crate::object::Content;
use crate::program::{DebugInfo, Emitted, Name, Notation};
use crate::source::Span;

/// A line of a macro has bytes and values for each call.
const READINGS_SHOWN: usize = 4;
const BYTES_SHOWN: usize = 32;

pub fn hover(workspace: &Workspace, params: HoverParams) -> Option<Hover> {
    workspace.cursors(&params.text_document_position_params).find_map(|(build, cursor)| {
        let index = build.index()?;
        let debug_info = index.debug_info.as_ref()?;
        let symbols = index.word_near(cursor, build).into_iter().flat_map(|word| index.symbols_at(word));
        let names = symbols.flat_map(|symbol| index.names(symbol));
        let mut names = Vec::from_iter(names.map(|name| describe_name(name, debug_info)));
        names.dedup();
        let statements = statements_at(cursor, debug_info, build);
        let statements = statements.iter().map(|statements| describe_bytes(statements, debug_info));
        let value = [abridged(names.into_iter()), abridged(statements)].concat().join("\n");
        let contents = (!value.is_empty()).then_some(MarkupContent { kind: MarkupKind::PlainText, value })?;
        Some(Hover { contents: HoverContents::Markup(contents), range: None })
    })
}

fn abridged(lines: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = lines.len().saturating_sub(READINGS_SHOWN);
    lines.take(READINGS_SHOWN).chain((more > 0).then(|| format!("and {more} more"))).collect()
}

fn describe_name(name: &Name, debug_info: &DebugInfo) -> String {
    let value = name.value.map(|value| format!(" = {} ({value})", describe_number(value, debug_info)));
    let cycles = name.cycles.map(|cycles| format!(", {cycles}"));
    format!("{} {}{}{}", name.kind.noun(), name.name.as_bstr(), value.unwrap_or_default(), cycles.unwrap_or_default())
}

/// Marked as hex or octal, as in C.
fn describe_number(value: i64, debug_info: &DebugInfo) -> String {
    let sign = if value < 0 { "-" } else { "" };
    let size = value.unsigned_abs();
    if debug_info.style.is_octal { format!("{sign}0{size:05o}") } else { format!("{sign}{size:#06x}") }
}

/// For each time that the statement or macro call under the cursor was read, what it emitted.
fn statements_at<'t>(cursor: Span, debug_info: &'t DebugInfo, build: &Build) -> Vec<Vec<&'t Emitted>> {
    let is_under_cursor = |span: &Span| {
        (span.start..=span.end).contains(&cursor.start)
            && build.place(*span).is_some_and(|place| place.file == cursor.file)
    };
    let mut readings: Vec<(Span, Vec<&Emitted>)> = Vec::new();
    for line in &debug_info.lines {
        let call = build.sources.chains.outermost_call(line.span).filter(is_under_cursor);
        let Some(origin) = call.or(Some(line.span).filter(is_under_cursor)) else { continue };
        let follows = |last: &Emitted| last.address + last.size(debug_info.unit) == line.address;
        match readings.last_mut() {
            Some((last, lines)) if call == Some(*last) && follows(lines[lines.len() - 1]) => lines.push(line),
            _ => readings.push((origin, vec![line])),
        }
    }
    readings.into_iter().map(|(_, lines)| lines).collect()
}

fn describe_bytes(statements: &[&Emitted], debug_info: &DebugInfo) -> String {
    let bytes = Vec::from_iter(statements.iter().flat_map(|statement| &statement.bytes).copied().take(BYTES_SHOWN + 1));
    let (shown, rest) = bytes.split_at(bytes.len().min(BYTES_SHOWN));
    let cycles = match statements {
        [Emitted { content: Content::Code(Some(cycles)), .. }] => format!(", cycles: {cycles}"),
        _ => String::new(),
    };
    format!(
        "{}: {}{}{cycles}",
        describe_number(statements[0].address.0, debug_info),
        Notation::of(debug_info).units(shown),
        if rest.is_empty() { "" } else { " ..." }
    )
}
