//! What a name is, what an instruction does, and the bytes and cycles of a statement.

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::comments;
use super::steps::steps_of;
use crate::lsp::build::Build;
use crate::lsp::index::Symbol;
use crate::lsp::page::Page;
use crate::lsp::protocol::AtPosition;
use crate::lsp::workspace::Workspace;
use crate::object::Content;
use crate::program::{DebugInfo, Emitted, Name, Notation};
use crate::source::Span;
use crate::syntax::tagging::Role;

/// A line of a macro has bytes and values for each call.
const READINGS_SHOWN: usize = 4;
const BYTES_SHOWN: usize = 32;

pub fn hover(workspace: &Workspace, at: AtPosition) -> Option<Value> {
    workspace.cursors(&at).find_map(|(page, cursor)| {
        let word = page.index.word_near(cursor, page.build);
        let symbols = Vec::from_iter(word.into_iter().flat_map(|word| page.index.symbols_at(word)));
        let mnemonic = mnemonic_at(cursor, page);
        let summary = mnemonic.and_then(&page.index.vocabulary.summarize).map(|summary| summary.to_string());
        let mut facts = describe_symbols(&symbols, page);
        facts.extend(describe_statement(cursor, mnemonic, page));
        if summary.is_none() && facts.is_empty() {
            return None;
        }
        let contents = if workspace.documents.client.prefers_markdown() {
            let parts = summary.into_iter().chain((!facts.is_empty()).then(|| fenced(&facts.join("\n"))));
            json!({ "kind": "markdown", "value": Vec::from_iter(parts).join("\n\n") })
        } else {
            json!({ "kind": "plaintext", "value": Vec::from_iter(summary.into_iter().chain(facts)).join("\n") })
        };
        Some(json!({ "contents": contents }))
    })
}

/// Text from a source must not be read as Markdown.
fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

fn mnemonic_at(cursor: Span, page: Page<'_>) -> Option<&[u8]> {
    let token = &page.outline().tokens[page.outline().token_at(cursor)?];
    (token.role == Role::Mnemonic && page.meaning(token).is_none()).then(|| &page.text()[token.span.range()])
}

fn abridged(lines: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let more = lines.len().saturating_sub(READINGS_SHOWN);
    lines.take(READINGS_SHOWN).chain((more > 0).then(|| format!("and {more} more")))
}

fn describe_symbols(symbols: &[&Symbol], page: Page) -> Vec<String> {
    let Some(debug_info) = &page.index.debug_info else { return Vec::new() };
    let names = symbols.iter().flat_map(|symbol| page.index.names(symbol));
    let mut names = Vec::from_iter(names.map(|name| describe_name(name, debug_info)));
    names.dedup();
    let definition = symbols.first().and_then(|symbol| symbol.definition);
    let comment = definition.and_then(|name| Some(comments::of_definition(name, Page::of(page.build, name)?)));
    abridged(names.into_iter()).chain(comment.into_iter().flatten()).collect()
}

fn describe_name(name: &Name, debug_info: &DebugInfo) -> String {
    let mut text = format!("{} {}", name.kind.noun(), name.name.as_bstr());
    if let Some(value) = name.value {
        // A small constant may be a mask.
        let bits = u8::try_from(value).ok().filter(|_| !name.is_label()).map(|byte| format!(", {byte:#010b}"));
        text += &format!(" = {} ({value}{})", describe_number(value, debug_info), bits.unwrap_or_default());
    }
    text.extend(name.cycles.map(|cycles| format!(", {cycles}")));
    text
}

/// Marked as hex or octal, as in C.
fn describe_number(value: i64, debug_info: &DebugInfo) -> String {
    let sign = if value < 0 { "-" } else { "" };
    let size = value.unsigned_abs();
    if debug_info.style.is_octal { format!("{sign}0{size:05o}") } else { format!("{sign}{size:#06x}") }
}

fn describe_statement(cursor: Span, mnemonic: Option<&[u8]>, page: Page) -> Vec<String> {
    let Some(debug_info) = &page.index.debug_info else { return Vec::new() };
    let readings = statements_at(cursor, debug_info, page.build);
    let steps = mnemonic.zip(readings.first()).and_then(|(mnemonic, first)| steps_of(first[0], mnemonic, page.index));
    let steps = steps.map(|steps| format!("assembled as: {}", steps.join("; ")));
    steps.into_iter().chain(abridged(readings.iter().map(|reading| describe_bytes(reading, debug_info)))).collect()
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

#[cfg(test)]
mod tests {
    use crate::machines::TARGETS;
    use crate::project::{Project, Settings};
    use crate::source::{ChainId, Diagnostics, FileId, Sources, Span};
    use crate::syntax::tagging::Role;
    use crate::target::{Target, Vocabulary};

    fn vocabulary_of(target: &Target, dialect: Option<&str>, cpu: Option<&str>) -> Vocabulary {
        let settings = Settings {
            sources: vec!["main.s".into()],
            target: Some(target.name.into()),
            dialect: dialect.map(String::from),
            cpu: cpu.map(String::from),
            ..Settings::default()
        };
        let sources = Sources::default();
        let request = Project::new(settings, None, &mut Diagnostics::new(&sources)).into_request(&sources);
        request.unwrap().machine.vocabulary()
    }

    fn choices(names: Vec<&str>) -> Vec<Option<&str>> {
        if names.is_empty() { vec![None] } else { names.into_iter().map(Some).collect() }
    }

    #[test]
    fn every_mnemonic_of_every_cpu_is_tagged_and_has_a_summary() {
        let file = Span::start_of(FileId::new(0), ChainId::ROOT);
        let mut lacking = Vec::new();
        for target in TARGETS {
            for dialect in choices(target.dialects.iter().map(|dialect| dialect.name).collect()) {
                for cpu in choices(target.cpus.to_vec()) {
                    let Vocabulary { mnemonics, tag, summarize, .. } = vocabulary_of(target, dialect, cpu);
                    assert!(mnemonics.len() > 30, "{}", target.name);
                    for mnemonic in mnemonics {
                        let is_tagged = tag(format!(" {mnemonic}").as_bytes(), file)[0].role == Role::Mnemonic;
                        let summary = summarize(mnemonic.as_bytes());
                        let is_whole = summary.is_some_and(|line| line.effect.ends_with('.') && !line.flags.is_empty());
                        if !is_tagged || !is_whole {
                            lacking.push(format!("{} {dialect:?} {cpu:?} {mnemonic}", target.name));
                        }
                    }
                }
            }
        }
        assert_eq!(lacking, [""; 0]);
    }
}
