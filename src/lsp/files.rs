//! The files as an editor has them.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::host::{Contents, Destination, Entry, Files, Identity, Version};

/// An editor's texts, by canonical path.
pub type Unsaved = HashMap<PathBuf, Arc<Vec<u8>>>;

/// The saved files behind the editor's texts, as a build sees them that is started in `folder`.
pub struct EditorFiles {
    pub saved: Arc<dyn Files>,
    pub unsaved: Unsaved,
    pub folder: PathBuf,
}

impl EditorFiles {
    fn unsaved_text(&self, path: &Path) -> Option<(Identity, &Arc<Vec<u8>>)> {
        if self.unsaved.is_empty() {
            return None;
        }
        let path = self.canonical(path);
        let text = self.unsaved.get(&path)?;
        Some((self.saved.identify(&path).unwrap_or(Identity::Path(path)), text))
    }

    /// The first part of each unsaved path under `folder`. In a browser, there are no other files.
    fn unsaved_in(&self, folder: &Path) -> impl Iterator<Item = OsString> {
        let folder = self.canonical(folder);
        self.unsaved.keys().filter_map(move |path| Some(path.strip_prefix(&folder).ok()?.iter().next()?.to_owned()))
    }
}

impl Files for EditorFiles {
    fn read(&self, path: &Path) -> io::Result<Contents> {
        match self.unsaved_text(path) {
            Some((identity, text)) => Ok(Contents { bytes: text.to_vec(), identity: Some(identity) }),
            None => self.saved.read(&self.folder.join(path)),
        }
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        if let Some((identity, text)) = self.unsaved_text(path) {
            return Some(Entry::File { identity, version: Version::InMemory(text.clone()) });
        }
        self.saved.entry(&self.folder.join(path)).or_else(|| self.unsaved_in(path).next().map(|_| Entry::Folder))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let mut names = self.saved.list(&self.folder.join(folder));
        names.extend(self.unsaved_in(folder));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.saved.canonical(&self.folder.join(path))
    }

    fn destination(&self, path: &Path) -> Option<Destination> {
        self.saved.destination(&self.folder.join(path))
    }
}
