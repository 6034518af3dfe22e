//! Files that are only in memory, for the library and the browser.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Contents, Destination, Entry, FileKind, Files, Folder, Identity, Version, is_descriptor, normalised_path};

/// There are no links, so two paths name one file just if they are the same once normalised.
#[derive(Clone, Default)]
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

    fn open_folder(&self, path: &Path) -> io::Result<Box<dyn Folder>> {
        Ok(Box::new(ReadOnly { files: self.clone(), root: path.to_owned() }))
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

/// A folder that a running program can only read.
struct ReadOnly {
    files: MemoryFiles,
    root: PathBuf,
}

fn refused() -> io::Result<()> {
    Err(io::ErrorKind::ReadOnlyFilesystem.into())
}

impl Folder for ReadOnly {
    fn kind(&mut self, name: &Path) -> Option<FileKind> {
        let path = normalised_path(&self.root.join(name));
        match self.files.0.get(&path) {
            Some(bytes) => Some(FileKind::File { size: bytes.len() as u64 }),
            None => self.files.is_folder(&path).then_some(FileKind::Folder),
        }
    }

    fn list(&mut self, name: &Path) -> io::Result<Vec<(String, FileKind)>> {
        let entries = self.files.list(&self.root.join(name)).into_iter();
        Ok(entries.filter_map(|entry| Some((entry.to_str()?.to_owned(), self.kind(&name.join(&entry))?))).collect())
    }

    fn read_at(&mut self, name: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.files.0.get(&normalised_path(&self.root.join(name))).ok_or(io::ErrorKind::NotFound)?;
        io::Read::read(&mut &bytes[offset.min(bytes.len() as u64) as usize..], buffer)
    }

    fn write_at(&mut self, _: &Path, _: u64, _: &[u8]) -> io::Result<()> {
        refused()
    }

    fn create(&mut self, _: &Path) -> io::Result<()> {
        refused()
    }

    fn create_folder(&mut self, _: &Path) -> io::Result<()> {
        refused()
    }

    fn remove(&mut self, _: &Path) -> io::Result<()> {
        refused()
    }

    fn rename(&mut self, _: &Path, _: &Path) -> io::Result<()> {
        refused()
    }
}
