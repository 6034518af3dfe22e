//! The call hierarchy of routines and macros.
//!
//! A call is any assembled mention of one in another. So it takes in jumps, tables of addresses and vectors, by which
//! these machines reach much of their code, and needs to know no instruction.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::navigation::{Found, symbols_at};
use crate::lsp::index::Symbol;
use crate::lsp::outline::Definition;
use crate::lsp::page::Page;
use crate::lsp::protocol::{AtPosition, Named, Range, symbol_kind};
use crate::lsp::workspace::Workspace;
use crate::program::NameKind;
use crate::source::Span;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    uri: String,
    selection_range: Range,
    range: Range,
    name: String,
    kind: u8,
}

#[derive(Deserialize)]
pub struct OfItem {
    item: Item,
}

/// For each item at the other end, the places of the calls.
#[derive(Default)]
struct Calls(BTreeMap<Item, Vec<Range>>);

impl Item {
    /// Without a definition, it is the file, which stands for the code before its first label.
    fn new(definition: Option<Definition>, page: Page, workspace: &Workspace) -> Option<Self> {
        let path = page.build.path(page.file)?;
        let uri = workspace.documents.uri_of(path);
        let Some(Definition { symbol, name: place, extent }) = definition else {
            let name = path.file_name()?.to_string_lossy().into_owned();
            let range = page.build.range(page.file.at(0..page.text().len()))?;
            return Some(Self {
                uri,
                selection_range: page.build.range(page.file)?,
                range,
                name,
                kind: symbol_kind::FILE,
            });
        };
        let name = page.index.name(&page.index.symbols[symbol]);
        let kind = if name.is_label() { NameKind::Label } else { name.kind };
        Some(Self {
            uri,
            selection_range: page.build.range(place)?,
            range: page.build.range(extent)?,
            name: name.name.to_str_lossy().into_owned(),
            kind: workspace.documents.client.kind_in_document(kind),
        })
    }

    /// Nothing unless the symbol is a routine or a macro with a body.
    fn of_symbol(symbol: &Symbol, page: Page, workspace: &Workspace) -> Option<Self> {
        let name = symbol.definition?;
        let page = Page::of(page.build, name)?;
        let definition = page.outline().definition_around(name).filter(|definition| definition.name == name)?;
        Self::new(Some(definition), page, workspace)
    }

    fn position(&self) -> AtPosition {
        AtPosition { text_document: Named { uri: self.uri.clone() }, position: self.selection_range.start }
    }
}

impl Calls {
    fn add(&mut self, item: Option<Item>, word: Span, page: Page) {
        let Some((item, range)) = item.zip(page.build.range(word)) else { return };
        self.0.entry(item).or_default().push(range);
    }

    /// `end` is the protocol's name for the other end.
    fn into_list(self, end: &str) -> Vec<Value> {
        let call = |(item, mut ranges): (Item, Vec<Range>)| {
            ranges.sort();
            ranges.dedup();
            json!({ end: item, "fromRanges": ranges })
        };
        self.0.into_iter().map(call).collect()
    }
}

pub fn prepare(workspace: &Workspace, at: AtPosition) -> Option<Vec<Item>> {
    let found = symbols_at(workspace, &at).into_iter();
    let mut items = Vec::from_iter(found.filter_map(|Found { page, symbol }| Item::of_symbol(symbol, page, workspace)));
    items.sort();
    items.dedup();
    (!items.is_empty()).then_some(items)
}

pub fn incoming(workspace: &Workspace, OfItem { item }: OfItem) -> Vec<Value> {
    let mut calls = Calls::default();
    let callees = if item.kind == symbol_kind::FILE { Vec::new() } else { symbols_at(workspace, &item.position()) };
    for Found { page, symbol } in callees {
        for (word, page) in symbol.mentions.iter().filter_map(|&word| Some((word, Page::of(page.build, word)?))) {
            if is_call(word, symbol, page) {
                calls.add(Item::new(page.outline().definition_around(word), page, workspace), word, page);
            }
        }
    }
    calls.into_list("from")
}

pub fn outgoing(workspace: &Workspace, OfItem { item }: OfItem) -> Vec<Value> {
    let mut calls = Calls::default();
    for (page, cursor) in workspace.cursors(&item.position()) {
        let outline = page.outline();
        let caller_of = |word| outline.definition_around(word).map(|definition| definition.name);
        let caller = page.index.word_at(cursor).filter(|_| item.kind != symbol_kind::FILE);
        let own = outline.tokens.iter().filter(|token| caller_of(token.span) == caller);
        for (word, symbol) in own.filter_map(|token| page.meaning(token)) {
            if is_call(word, symbol, page) && !is_data(symbol, page) {
                calls.add(Item::of_symbol(symbol, page, workspace), word, page);
            }
        }
    }
    calls.into_list("to")
}

/// A label's mention is no call if its line has no bytes, as an export has none, or if it is the scope of another name.
fn is_call(word: Span, symbol: &Symbol, page: Page) -> bool {
    let outline = page.outline();
    let is_whole = outline
        .token_at(word)
        .and_then(|token| page.meaning(&outline.tokens[token]))
        .is_some_and(|(last, _)| last == word);
    let is_macro = |symbol| page.index.name(symbol).kind == NameKind::Macro;
    let is_in_macro =
        || outline.definition_around(word).is_some_and(|caller| is_macro(&page.index.symbols[caller.symbol]));
    let has_bytes = || {
        let footprint = page.index.footprint(page.build);
        footprint.is_some_and(|footprint| footprint.by_line.contains_key(&(word.file, page.line_of(word))))
    };
    is_whole && symbol.definition != Some(word) && (is_macro(symbol) || is_in_macro() || has_bytes())
}

fn is_data(symbol: &Symbol, page: Page) -> bool {
    let known = page.index.name(symbol).value.zip(page.index.footprint(page.build));
    known.is_some_and(|(address, footprint)| !footprint.code_addresses.contains(&address))
}
