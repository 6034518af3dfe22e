//! Files that are only in memory, for the library and the browser.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Contents, Destination, Entry, Files, Identity, Version, is_descriptor, normalised_path};

/// There are no links, so two paths name one file just if they are the same once normalised.
#[derive(Default)]
pub struct MemoryFiles(HashMap<PathBuf, Arc<Vec<u8>>>);

impl MemoryFiles {
    pub fn new(files: impl IntoIterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        Self(files.into_iter().map(|(path, bytes)| (normalised_path(&path), Arc::new(bytes))).collect())
    }

    /// The first part of each path under `folder`, with repeats.
    fn names_in(&self, folder: &Path) -> impl Iterator<Item = OsString> {
        let folder = normalised_path(folder);
        self.0.keys().filter_map(move |path| {
            let inside = if folder.as_os_str() == "." { path } else { path.strip_prefix(&folder).ok()? };
            Some(inside.iter().next()?.to_owned())
        })
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Contents> {
        let path = normalised_path(path);
        let bytes = self.0.get(&path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Contents { bytes: bytes.to_vec(), identity: Some(Identity::Path(path)) })
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let path = normalised_path(path);
        match self.0.get(&path) {
            Some(bytes) => {
                Some(Entry::File { identity: Identity::Path(path), version: Version::InMemory(bytes.clone()) })
            }
            None => self.names_in(&path).next().map(|_| Entry::Folder),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(&normalised_path(path))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let mut names = Vec::from_iter(self.names_in(folder));
        names.sort_unstable();
        names.dedup();
        names
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        normalised_path(path)
    }

    fn destination(&self, path: &Path) -> Option<Destination> {
        if is_descriptor(path) {
            return None;
        }
        let path = normalised_path(path);
        Some(if self.0.contains_key(&path) {
            Destination::Existing(Identity::Path(path))
        } else {
            Destination::New(path)
        })
    }
}
