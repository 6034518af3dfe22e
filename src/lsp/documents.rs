//! The files and folders that are open in the editor, and its names for them.
//!
//! A build knows a file by its canonical path. The editor may reach the same file through a link, or escape its name in
//! another way, and takes any other URI for another document. So each URI that it gives is kept as it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use serde::Deserialize;

use super::client::Client;
use super::files::{EditorFiles, Unsaved};
use super::protocol::{InDocument, Range};
use super::text::Lines;
use super::uri;
use crate::host::Host;
use crate::project::Flags;

pub struct Document {
    pub uri: String,
    /// Canonical.
    pub path: PathBuf,
    text: Arc<Vec<u8>>,
    pub version: Option<i32>,
    /// Its diagnostics are due, even if they are the same as before.
    pub is_edited: bool,
}

struct Folder {
    uri: String,
    path: PathBuf,
}

pub struct Documents {
    /// The one that was edited last is last. If two are one file, its text counts.
    pub open: Vec<Document>,
    folders: Vec<Folder>,
    /// The last URI of each file that has been open.
    uris: HashMap<PathBuf, String>,
    /// It has the files as they are saved.
    pub host: Host,
    /// Every build gets them, as if from a command line. Only the playground has any.
    pub flags: Flags,
    pub client: Client,
    /// Grows with each change to the documents or the folders.
    pub revision: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    text_document: Item,
}

#[derive(Deserialize)]
struct Item {
    uri: String,
    version: Option<i32>,
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    text_document: Versioned,
    content_changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Versioned {
    uri: String,
    version: Option<i32>,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

impl Documents {
    /// A change may give only the range that differs.
    pub const SYNC_KIND: u8 = 2;

    pub fn new(host: Host, flags: Flags, client: Client) -> Self {
        Self { open: Vec::new(), folders: Vec::new(), uris: HashMap::default(), host, flags, client, revision: 0 }
    }

    pub fn add_folder(&mut self, uri: &str) {
        self.revision += 1;
        let path = uri::to_path(uri).map(|path| self.host.files.canonical(&path));
        self.folders.extend(path.map(|path| Folder { uri: uri.to_owned(), path }));
    }

    pub fn remove_folder(&mut self, uri: &str) {
        self.revision += 1;
        self.folders.retain(|folder| uri::to_path(&folder.uri) != uri::to_path(uri));
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(|folder| folder.path.as_path())
    }

    fn innermost_folder(&self, path: &Path) -> Option<&Folder> {
        let around = self.folders.iter().filter(|folder| path.starts_with(&folder.path));
        around.max_by_key(|folder| folder.path.as_os_str().len())
    }

    /// The workspace folder that holds a file, or else the file's own.
    pub fn root_of<'a>(&'a self, path: &'a Path) -> &'a Path {
        self.innermost_folder(path).map_or_else(|| path.parent().unwrap_or(path), |folder| &folder.path)
    }

    /// A text that has never been saved counts as a file in the first folder.
    pub fn path_of(&self, uri: &str) -> PathBuf {
        if let Some(document) = self.open.iter().find(|document| document.uri == uri) {
            return document.path.clone();
        }
        let made_up = || self.folders().next().unwrap_or(Path::new("")).join(uri.replace(['/', '\\', ':'], "-"));
        self.host.files.canonical(&uri::to_path(uri).unwrap_or_else(made_up))
    }

    /// As the editor spells it, or else as it spells the file's folder.
    pub fn uri_of(&self, path: &Path) -> String {
        let in_folder = || {
            let folder = self.innermost_folder(path)?;
            Some(uri::join(&folder.uri, path.strip_prefix(&folder.path).ok()?))
        };
        self.uris.get(path).cloned().or_else(in_folder).unwrap_or_else(|| uri::from_path(path))
    }

    pub fn at(&self, path: &Path) -> impl Iterator<Item = &Document> {
        self.open.iter().filter(move |document| document.path == path)
    }

    pub fn is_open(&self, path: &Path) -> bool {
        self.at(path).next().is_some()
    }

    pub fn unsaved(&self) -> Unsaved {
        self.open.iter().map(|document| (document.path.clone(), document.text.clone())).collect()
    }

    /// For a build that is started in `folder`.
    pub fn files(&self, folder: &Path, unsaved: Unsaved) -> EditorFiles {
        EditorFiles { saved: self.host.files.clone(), unsaved, folder: folder.to_owned() }
    }

    /// For paths that are canonical.
    pub fn current_files(&self) -> EditorFiles {
        self.files(Path::new(""), self.unsaved())
    }

    pub fn open(&mut self, Opened { text_document: Item { uri, version, text } }: Opened) {
        self.take(&uri);
        let path = self.path_of(&uri);
        self.put(Document { uri, path, text: Arc::new(text.into_bytes()), version, is_edited: true });
    }

    pub fn change(&mut self, Changed { text_document, content_changes }: Changed) {
        let Some(mut document) = self.take(&text_document.uri) else { return };
        for Change { range, text } in content_changes {
            let old = &document.text[..];
            document.text = Arc::new(match range {
                None => text.into_bytes(),
                Some(range) => {
                    let lines = Lines::of(old, self.client.encoding);
                    let start = lines.offset(old, range.start);
                    let end = lines.offset(old, range.end);
                    [&old[..start], text.as_bytes(), &old[end.max(start)..]].concat()
                }
            });
        }
        self.put(Document { version: text_document.version, is_edited: true, ..document });
    }

    pub fn close(&mut self, params: InDocument) {
        let Some(closed) = self.take(&params.text_document.uri) else { return };
        if let Some(twin) = self.at(&closed.path).last().map(|twin| twin.uri.clone()) {
            self.uris.insert(closed.path, twin);
        }
    }

    /// Each change to a document starts here.
    fn take(&mut self, uri: &str) -> Option<Document> {
        self.revision += 1;
        let index = self.open.iter().position(|document| document.uri == uri)?;
        Some(self.open.remove(index))
    }

    fn put(&mut self, document: Document) {
        self.uris.insert(document.path.clone(), document.uri.clone());
        self.open.push(document);
    }
}
