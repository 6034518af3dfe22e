//! The names in a document, or in the whole workspace.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::test_list;
use crate::lsp::build::Build;
use crate::lsp::goal::FileKind;
use crate::lsp::protocol::{InDocument, Location};
use crate::lsp::workspace::Workspace;
use crate::program::Name;
use crate::source::Span;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Listed {
    location: Location,
    name: String,
    kind: u8,
}

#[derive(Deserialize)]
pub struct Query {
    query: String,
}

pub fn in_document(workspace: &Workspace, params: InDocument) -> Value {
    let documents = &workspace.documents;
    let path = documents.path_of(&params.text_document.uri);
    if FileKind::of(&path) == FileKind::Tests {
        return test_list::symbols(&params.text_document.uri, documents).into();
    }
    let builds = workspace.builds().filter(|build| build.reads(&path));
    json!(list(workspace, builds, |build, definition, name| {
        (build.path(definition) == Some(&path)).then(|| documents.client.kind_in_document(name.kind))
    }))
}

/// A name matches if it has the query's letters in their order, in either case.
pub fn in_workspace(workspace: &Workspace, Query { query }: Query) -> Vec<Listed> {
    list(workspace, workspace.builds(), |_, _, name| {
        let mut letters = name.name.iter();
        let is_match = query.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)));
        is_match.then(|| workspace.documents.client.kind_in_workspace(name.kind))
    })
}

/// `kind_of` gives nothing for a name that is not wanted.
fn list<'w>(
    workspace: &Workspace,
    builds: impl Iterator<Item = &'w Build>,
    kind_of: impl Fn(&Build, Span, &Name) -> Option<u8>,
) -> Vec<Listed> {
    let mut list = Vec::new();
    for (build, index) in builds.filter_map(|build| Some((build, build.index()?))) {
        list.extend(index.symbols.iter().filter_map(|symbol| {
            let name = index.name(symbol);
            let definition = symbol.definition?;
            let kind = kind_of(build, definition, name)?;
            let location = workspace.location(build, definition)?;
            Some(Listed { location, name: name.name.to_str_lossy().into_owned(), kind })
        }));
    }
    list.sort();
    list.dedup();
    list
}
