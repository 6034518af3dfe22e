//! The tests of a test file, as its symbols. They come from the TOML alone, so a faulty file or program has them too.

use std::ops::Range;

use serde_json::{Value, json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::host::Files;
use crate::lsp::documents::Documents;
use crate::lsp::protocol::{self, symbol_kind};
use crate::lsp::text::Lines;
use crate::source::text::without_byte_order_mark;

pub fn symbols(uri: &str, documents: &Documents) -> Vec<Value> {
    let path = documents.path_of(uri);
    let Ok(contents) = documents.current_files().read(&path) else { return Vec::new() };
    let bytes = if documents.is_open(&path) { &contents.bytes } else { without_byte_order_mark(&contents.bytes) };
    let text = String::from_utf8_lossy(bytes);
    let lines = Lines::of(text.as_bytes(), documents.client.encoding);
    let range_of = |span: Range<usize>| {
        let [start, end] = [span.start, span.end].map(|offset| lines.position(text.as_bytes(), offset));
        protocol::Range { start, end }
    };
    let symbol = |test: &Spanned<DeValue>| {
        let written = test.get_ref().get("name")?;
        // The protocol allows no blank name.
        let name = written.get_ref().as_str().filter(|name| !name.trim().is_empty())?;
        let range = range_of(extent(test));
        let mut symbol = json!({ "name": name, "kind": symbol_kind::FUNCTION });
        if documents.client.nests_symbols() {
            symbol["range"] = json!(range);
            symbol["selectionRange"] = json!(range_of(inside_quotes(written.span(), name)));
        } else {
            symbol["location"] = json!({ "uri": uri, "range": range });
        }
        Some(symbol)
    };
    let (table, _faults) = DeTable::parse_recoverable(&text);
    let Some(tests) = table.get_ref().get("test") else { return Vec::new() };
    let tests = tests.get_ref().as_array().map_or(std::slice::from_ref(tests), |tests| &tests[..]);
    tests.iter().filter_map(symbol).collect()
}

/// The span of a table is only that of its header.
fn extent(table: &Spanned<DeValue>) -> Range<usize> {
    let mut extent = table.span();
    let mut waiting = vec![table];
    while let Some(value) = waiting.pop() {
        extent = extent.start.min(value.span().start)..extent.end.max(value.span().end);
        match value.get_ref() {
            DeValue::Table(entries) => waiting.extend(entries.values()),
            DeValue::Array(items) => waiting.extend(items.iter()),
            _ => {}
        }
    }
    extent
}

/// All of the string, if it has escapes.
fn inside_quotes(string: Range<usize>, text: &str) -> Range<usize> {
    if string.len() == text.len() + 2 { string.start + 1..string.end - 1 } else { string }
}
