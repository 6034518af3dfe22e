//! Definitions, references and lists of symbols.

use bstr::ByteSlice;
use foldhash::HashSet;
use lsp_types::{
    DocumentSymbolParams, GotoDefinitionParams, GotoDefinitionResponse, Location, ReferenceParams, SymbolInformation,
    SymbolKind, TextDocumentPositionParams, WorkspaceSymbolParams,
};

use super::build::Build;
use super::index::{Index, Symbol};
use super::workspace::Workspace;
use crate::program::NameKind;
use crate::source::Span;

/// A symbol, as one build knows it.
#[derive(Clone, Copy)]
pub struct Found<'w> {
    pub build: &'w Build,
    pub index: &'w Index,
    pub symbol: &'w Symbol,
}

fn found_at(build: &Build, cursor: Span) -> impl Iterator<Item = Found<'_>> {
    let word = build.index().and_then(|index| Some((index, index.word_near(cursor, build)?)));
    word.into_iter()
        .flat_map(move |(index, word)| index.symbols_at(word).map(move |symbol| Found { build, index, symbol }))
}

/// The symbols under the cursor, in every build that reads their definitions.
pub fn symbols_at<'w>(workspace: &'w Workspace, at: &TextDocumentPositionParams) -> Vec<Found<'w>> {
    let mut all = Vec::from_iter(workspace.cursors(at).flat_map(|(build, cursor)| found_at(build, cursor)));
    let definitions = all
        .iter()
        .filter_map(|found| Some((found.build.path(found.symbol.definition?)?, found.symbol.definition?.range())));
    for (path, range) in Vec::from_iter(definitions) {
        for build in &workspace.builds {
            all.extend(build.span(path, range.clone()).into_iter().flat_map(|definition| found_at(build, definition)));
        }
    }
    let mut seen = HashSet::default();
    all.retain(|found| seen.insert(std::ptr::from_ref(found.symbol)));
    all
}

fn distinct(locations: impl Iterator<Item = Location>) -> Vec<Location> {
    let mut seen = HashSet::default();
    locations.filter(|location| seen.insert((location.uri.to_string(), location.range))).collect()
}

pub fn definition(workspace: &Workspace, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let found = symbols_at(workspace, &params.text_document_position_params);
    let locations =
        distinct(found.iter().filter_map(|found| workspace.location(found.build, found.symbol.definition?)));
    (!locations.is_empty()).then(|| locations.into())
}

pub fn references(workspace: &Workspace, params: ReferenceParams) -> Vec<Location> {
    let found = symbols_at(workspace, &params.text_document_position);
    distinct(found.into_iter().flat_map(|Found { build, symbol, .. }| {
        let wanted = symbol
            .mentions
            .iter()
            .filter(move |&&mention| params.context.include_declaration || Some(mention) != symbol.definition);
        wanted.filter_map(move |&mention| workspace.location(build, mention))
    }))
}

pub fn document_symbols(workspace: &Workspace, params: DocumentSymbolParams) -> Vec<SymbolInformation> {
    let path = workspace.documents.path_of(&params.text_document.uri);
    let builds = workspace.builds.iter().filter(|build| build.reads(&path));
    list(workspace, builds, |build, definition, _| build.path(definition) == Some(&path))
}

/// A name matches if it has the query's letters in their order, in either case.
pub fn workspace_symbols(workspace: &Workspace, params: WorkspaceSymbolParams) -> Vec<SymbolInformation> {
    list(workspace, workspace.builds.iter(), |_, _, name| {
        let mut letters = name.iter();
        params.query.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    })
}

fn list<'w>(
    workspace: &Workspace,
    builds: impl Iterator<Item = &'w Build>,
    is_wanted: impl Fn(&Build, Span, &[u8]) -> bool,
) -> Vec<SymbolInformation> {
    let mut list = Vec::new();
    for (build, index) in builds.filter_map(|build| Some((build, build.index()?))) {
        list.extend(index.symbols.iter().filter_map(|symbol| {
            let name = index.name(symbol);
            let location =
                workspace.location(build, symbol.definition.filter(|&place| is_wanted(build, place, &name.name))?)?;
            let kind = match name.kind {
                NameKind::Label => SymbolKind::FUNCTION,
                NameKind::Constant => SymbolKind::CONSTANT,
                NameKind::Macro => SymbolKind::OPERATOR,
            };
            let name = name.name.to_str_lossy().into_owned();
            #[expect(deprecated, reason = "the type has the field, and no default")]
            Some(SymbolInformation { name, kind, location, tags: None, deprecated: None, container_name: None })
        }));
    }
    list.sort_by(|a, b| (&a.location.uri, a.location.range.start).cmp(&(&b.location.uri, b.location.range.start)));
    list.dedup();
    list
}
