//! The files that are open in the editor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};

use super::files::{EditorFiles, Unsaved};
use super::text::{Encoding, Lines};
use super::uri;
use crate::host::Host;

pub struct Document {
    uri: Uri,
    text: Arc<Vec<u8>>,
    pub version: i32,
    /// Its diagnostics are due, even if they are the same as before.
    pub is_edited: bool,
}

pub struct Documents {
    /// By canonical path.
    pub open: BTreeMap<PathBuf, Document>,
    /// It has the files as they are saved.
    pub host: Host,
    pub root: PathBuf,
    pub encoding: Encoding,
}

impl Documents {
    /// A text that has never been saved counts as a file in the root.
    pub fn path_of(&self, uri: &Uri) -> PathBuf {
        let known = self.open.iter().find(|(_, document)| document.uri == *uri).map(|(path, _)| path.clone());
        let made_up = || self.root.join(uri.as_str().replace(['/', ':'], "-"));
        known.unwrap_or_else(|| self.host.files.canonical(&uri::to_path(uri.as_str()).unwrap_or_else(made_up)))
    }

    /// As the editor spells it, if it has.
    pub fn uri_of(&self, path: &Path) -> Uri {
        self.open.get(path).map_or_else(|| uri::from_path(path), |document| document.uri.clone())
    }

    pub fn unsaved(&self) -> Unsaved {
        self.open.iter().map(|(path, document)| (path.clone(), document.text.clone())).collect()
    }

    /// For a build that is started in `folder`.
    pub fn files(&self, folder: &Path, unsaved: Unsaved) -> EditorFiles {
        EditorFiles { saved: self.host.files.clone(), unsaved, folder: folder.to_owned() }
    }

    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams) {
        let path = self.path_of(&item.uri);
        let text = Arc::new(item.text.into_bytes());
        self.open.insert(path, Document { uri: item.uri, text, version: item.version, is_edited: true });
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(document) = self.open.get_mut(&self.path_of(&params.text_document.uri)) else { return };
        document.version = params.text_document.version;
        document.is_edited = true;
        for change in params.content_changes {
            let old = &document.text[..];
            let new = change.text.into_bytes();
            document.text = Arc::new(match change.range {
                None => new,
                Some(range) => {
                    let lines = Lines::of(old, self.encoding);
                    let start = lines.offset(old, range.start);
                    let end = lines.offset(old, range.end);
                    [&old[..start], &new, &old[end.max(start)..]].concat()
                }
            });
        }
    }

    pub fn close(&mut self, params: DidCloseTextDocumentParams) {
        self.open.remove(&self.path_of(&params.text_document.uri));
    }
}
