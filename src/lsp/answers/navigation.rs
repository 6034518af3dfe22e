//! Definitions, references and highlights.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::lsp::index::Symbol;
use crate::lsp::page::Page;
use crate::lsp::protocol::{AtPosition, Location, Range};
use crate::lsp::workspace::Workspace;
use crate::source::Span;

/// A symbol, with a page of the build that knows it.
#[derive(Clone, Copy)]
pub struct Found<'w> {
    pub page: Page<'w>,
    pub symbol: &'w Symbol,
}

#[derive(Deserialize)]
pub struct ReferenceParams {
    #[serde(flatten)]
    at: AtPosition,
    context: ReferenceContext,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReferenceContext {
    include_declaration: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Highlight {
    range: Range,
    kind: u8,
}

impl Highlight {
    const TEXT: u8 = 1;
    const READ: u8 = 2;
    const WRITE: u8 = 3;
}

fn found_at(page: Page<'_>, cursor: Span) -> impl Iterator<Item = Found<'_>> {
    let word = page.index.word_near(cursor, page.build);
    word.into_iter().flat_map(move |word| page.index.symbols_at(word).map(move |symbol| Found { page, symbol }))
}

/// The symbols under the cursor, in every build that reads their definitions.
pub fn symbols_at<'w>(workspace: &'w Workspace, at: &AtPosition) -> Vec<Found<'w>> {
    let mut all = Vec::from_iter(workspace.cursors(at).flat_map(|(page, cursor)| found_at(page, cursor)));
    let definitions = all.iter().filter_map(|&Found { page, symbol }| {
        let definition = symbol.definition?;
        Some((page.build.path(definition)?, definition.range()))
    });
    for (path, range) in Vec::from_iter(definitions) {
        for build in workspace.builds() {
            let Some(definition) = build.span(path, range.clone()) else { continue };
            all.extend(Page::of(build, definition).into_iter().flat_map(|page| found_at(page, definition)));
        }
    }
    let mut seen = HashSet::default();
    all.retain(|found| seen.insert(std::ptr::from_ref(found.symbol)));
    all
}

fn distinct(locations: impl Iterator<Item = Location>) -> Vec<Location> {
    let mut seen = HashSet::default();
    locations.filter(|location| seen.insert(location.clone())).collect()
}

pub fn definition(workspace: &Workspace, at: AtPosition) -> Option<Vec<Location>> {
    let found = symbols_at(workspace, &at).into_iter();
    let locations =
        distinct(found.filter_map(|Found { page, symbol }| workspace.location(page.build, symbol.definition?)));
    (!locations.is_empty()).then_some(locations)
}

pub fn references(workspace: &Workspace, ReferenceParams { at, context }: ReferenceParams) -> Vec<Location> {
    let has_definitions = context.include_declaration;
    distinct(symbols_at(workspace, &at).into_iter().flat_map(|Found { page, symbol }| {
        let wanted = symbol.mentions.iter().filter(move |&&word| has_definitions || Some(word) != symbol.definition);
        wanted.filter_map(move |&word| workspace.location(page.build, word))
    }))
}

/// The mentions of a name in its document; or else the words that open, divide and close a block.
pub fn highlights(workspace: &Workspace, at: AtPosition) -> Option<Vec<Highlight>> {
    let (page, cursor) = workspace.cursors(&at).next()?;
    let mut marked = Vec::new();
    for Found { symbol, .. } in found_at(page, cursor) {
        let kind_of = |word| if symbol.definition == Some(word) { Highlight::WRITE } else { Highlight::READ };
        let own = symbol.mentions.iter().filter(|word| word.file == cursor.file);
        marked.extend(own.map(|&word| (word, kind_of(word))));
    }
    if marked.is_empty() {
        let outline = page.outline();
        let token = outline.tokens[outline.token_at(cursor)?].span;
        let block = outline.blocks.iter().find(|block| block.edges.contains(&token))?;
        marked.extend(block.edges.iter().map(|&edge| (edge, Highlight::TEXT)));
    }
    let highlight = |(span, kind)| Some(Highlight { range: page.build.range(span)?, kind });
    let mut highlights = Vec::from_iter(marked.into_iter().filter_map(highlight));
    highlights.sort();
    highlights.dedup_by_key(|highlight| highlight.range);
    Some(highlights)
}
