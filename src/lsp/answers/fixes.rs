//! Quick fixes: the edits that diagnostics carry, each found in the text.

use bstr::ByteSlice;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::lsp::build::Build;
use crate::lsp::diagnostics;
use crate::lsp::page::Page;
use crate::lsp::protocol::{InRange, TextEdit};
use crate::lsp::workspace::Workspace;
use crate::source::{Diagnostic, Edit, Place, Sources, Span, quoted};

pub const KIND: &str = "quickfix";

#[derive(Deserialize)]
pub struct Params {
    #[serde(flatten)]
    place: InRange,
    #[serde(default)]
    context: Context,
}

#[derive(Default, Deserialize)]
struct Context {
    only: Option<Vec<String>>,
}

struct Fix {
    title: String,
    span: Span,
    text: Vec<u8>,
}

pub fn actions(workspace: &Workspace, Params { place, context }: Params) -> Vec<Value> {
    let documents = &workspace.documents;
    let is_wanted = context.only.is_none_or(|kinds| kinds.iter().any(|kind| kind == KIND || kind.is_empty()));
    if !is_wanted || !documents.client.takes_edits_as_actions() {
        return Vec::new();
    }
    let path = documents.path_of(&place.text_document.uri);
    let mut actions = Vec::new();
    for build in workspace.all_builds() {
        for message in build.messages.iter().filter(|message| !message.edits.is_empty()) {
            let (file, shown) = diagnostics::show(message, build, documents);
            if file != path || !shown.range.meets(place.range) {
                continue;
            }
            for (rank, edit) in message.edits.iter().enumerate() {
                let Some(mut action) = locate(edit, message, build).and_then(|fix| action(fix, build, workspace))
                else {
                    continue;
                };
                action["diagnostics"] = json!([shown]);
                if documents.client.has_preferred_actions() {
                    action["isPreferred"] = (rank == 0).into();
                }
                // Two builds, or two calls of a macro, may have one fault.
                if actions.iter().all(|other: &Value| other["edit"] != action["edit"]) {
                    actions.push(action);
                }
            }
        }
    }
    actions
}

fn action(Fix { title, span, text }: Fix, build: &Build, workspace: &Workspace) -> Option<Value> {
    let location = workspace.location(build, span)?;
    let edit = TextEdit { range: location.range, new_text: String::from_utf8(text).ok()? };
    Some(json!({ "title": title, "kind": KIND, "edit": { "changes": { location.uri: [edit] } } }))
}

fn locate(edit: &Edit, message: &Diagnostic, build: &Build) -> Option<Fix> {
    let Place::Span(place) = message.place else { return None };
    let sources = &build.sources;
    let (span, text) = match edit {
        Edit::Respell { typed, meant } => respelling(typed, meant, place, build)?,
        // In a macro, the text may have come from the arguments of this one call.
        Edit::Replace { span, .. } if sources.chains.outermost_call(*span).is_some() => return None,
        Edit::Replace { span, text } => (*span, text.clone()),
        Edit::Declare(statement) => {
            return declaration(statement, Page::of(build, sources.chains.outermost_call(place).unwrap_or(place))?);
        }
    };
    let old = quoted(sources.spelling(span));
    let title = if text.is_empty() { format!("Delete {old}") } else { format!("Change {old} to {}", quoted(&text)) };
    Some(Fix { title, span, text })
}

/// The word is at the message's place, or else among the arguments of a call that has led there.
fn respelling(typed: &[u8], meant: &[u8], place: Span, build: &Build) -> Option<(Span, Vec<u8>)> {
    // The source may leave out a scope that the two names share.
    let shared =
        typed.iter().zip(meant).take_while(|(left, right)| left == right).count().min(typed.len().saturating_sub(1));
    let starts = (0..=shared).filter(|&at| at == 0 || !is_in_word(typed[at - 1]) || !is_in_word(typed[at]));
    std::iter::once(place).chain(build.arguments_behind(place)).find_map(|span| {
        starts.clone().find_map(|at| Some((find_word(&typed[at..], span, &build.sources)?, meant[at..].to_vec())))
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// A language that ignores case may have changed it.
fn find_word(word: &[u8], span: Span, sources: &Sources) -> Option<Span> {
    let find_in = |text: &[u8], word: &[u8]| {
        let is_joined =
            |at: usize| at > 0 && text.get(at - 1..=at).is_some_and(|pair| pair.iter().all(|&byte| is_in_word(byte)));
        text.find_iter(word).find(|&at| !is_joined(at) && !is_joined(at + word.len()))
    };
    let text = sources.spelling(span);
    let offset = find_in(text, word).or_else(|| find_in(&text.to_ascii_lowercase(), &word.to_ascii_lowercase()))?;
    let start = span.start as usize + offset;
    Some(span.at(start..start + word.len()))
}

/// It goes above the first statement, and above the comments that touch that one.
fn declaration(statement: &[u8], page: Page) -> Option<Fix> {
    let tokens = &page.outline().tokens;
    let first = tokens.iter().position(|token| !token.is_comment())?;
    let mut paragraphs =
        tokens[..=first].chunk_by(|above, below| page.line_of(below.span) <= page.last_line_of(above.span) + 1);
    let start = page.build.sources.line_around(paragraphs.next_back()?[0].span).1.start;
    let line_end = if page.text().contains_str("\r\n") { "\r\n" } else { "\n" };
    let text = [b"\t", statement, line_end.as_bytes()].concat();
    Some(Fix { title: format!("Add {}", quoted(statement)), span: page.file.at(start..start), text })
}
