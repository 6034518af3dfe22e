//! The names, mnemonics and directives that could stand at the cursor. The editor narrows them down.

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::Serialize;

use crate::lsp::build::Build;
use crate::lsp::index::Index;
use crate::lsp::page::Page;
use crate::lsp::protocol::{AtPosition, TextEdit};
use crate::lsp::workspace::Workspace;
use crate::program::NameKind;
use crate::source::Span;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<u8>,
    detail: &'static str,
    text_edit: TextEdit,
}

impl Item {
    const FUNCTION: u8 = 3;
    const KEYWORD: u8 = 14;
    const CONSTANT: u8 = 21;
    const OPERATOR: u8 = 24;
}

pub fn complete(workspace: &Workspace, at: AtPosition) -> Option<Vec<Item>> {
    let (Page { build, index, .. }, cursor) = workspace.cursors(&at).next()?;
    let mut seen = HashSet::default();
    let word = word_so_far(cursor, index, build);
    let before = &build.sources.text(cursor.file)[..word.start as usize];
    let spelling = build.sources.spelling(word);
    let is_in_capitals = spelling.iter().any(u8::is_ascii_uppercase) && !spelling.iter().any(u8::is_ascii_lowercase);
    let item = |(label, kind, detail): Choice| {
        // A mark or a scope that has been typed is part of what is replaced.
        let typed = (1..label.len()).rfind(|&length| {
            !label.as_bytes()[length - 1].is_ascii_alphanumeric() && before.ends_with(&label.as_bytes()[..length])
        });
        let range = build.range(Span { start: word.start - typed.unwrap_or(0) as u32, ..word })?;
        let kind = Some(kind).filter(|&kind| workspace.documents.client.has_completion_kind(kind));
        Some(Item { text_edit: TextEdit { range, new_text: label.clone() }, label, kind, detail })
    };
    let all = names(index, cursor).chain(keywords(index, is_in_capitals));
    Some(all.filter(|(label, ..)| seen.insert(label.clone())).filter_map(item).collect())
}

/// Half a name may not be a word yet: on Uxn, `fa` is a number.
fn word_so_far(cursor: Span, index: &Index, build: &Build) -> Span {
    let before = &build.sources.text(cursor.file)[..cursor.start as usize];
    let letters = || before.iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count() as u32;
    Span { start: index.word_at(cursor).map_or_else(|| cursor.start - letters(), |word| word.start), ..cursor }
}

/// A label, a kind and a detail.
type Choice = (String, u8, &'static str);

/// A name with a scope is offered both in full and by its stem.
fn names(index: &Index, cursor: Span) -> impl Iterator<Item = Choice> {
    index.symbols.iter().flat_map(move |symbol| {
        let name = index.name(symbol);
        let (kind, detail) = match name.kind {
            NameKind::Label => (Item::FUNCTION, "label"),
            NameKind::Constant => (Item::CONSTANT, "constant"),
            NameKind::Macro => (Item::OPERATOR, "macro"),
        };
        let full = ((index.vocabulary.words)(&name.name, cursor).len() > 1).then_some(&name.name);
        full.into_iter().chain([&symbol.stem]).map(move |label| (label.to_str_lossy().into_owned(), kind, detail))
    })
}

fn keywords(index: &Index, is_in_capitals: bool) -> impl Iterator<Item = Choice> {
    let vocabulary = &index.vocabulary;
    let lists = [(&vocabulary.mnemonics, "instruction"), (&vocabulary.directives, "directive")];
    let spelt =
        move |word: &String| if is_in_capitals && vocabulary.ignores_case { word.to_uppercase() } else { word.clone() };
    lists.into_iter().flat_map(move |(list, detail)| list.iter().map(move |word| (spelt(word), Item::KEYWORD, detail)))
}
