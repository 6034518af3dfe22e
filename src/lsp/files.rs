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
}

impl Files for EditorFiles {
    fn read(&self, path: &Path) -> io::Result<Contents> {
        match self.unsaved_text(path) {
            Some((identity, text)) => Ok(Contents { bytes: text.to_vec(), identity: Some(identity) }),
            None => self.saved.read(&self.folder.join(path)),
        }
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        match self.unsaved_text(path) {
            Some((identity, text)) => Some(Entry::File { identity, version: Version::InMemory(text.clone()) }),
            None => self.saved.entry(&self.folder.join(path)),
        }
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.saved.list(&self.folder.join(folder))
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.saved.canonical(&self.folder.join(path))
    }

    fn destination(&self, path: &Path) -> Option<Destination> {
        self.saved.destination(&self.folder.join(path))
    }
}
