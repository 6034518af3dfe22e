//! What a build may know of files. It writes none: its outputs are handed back as bytes.

use std::ffi::OsString;
use std::fs::Permissions;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::{Folder, Matches, Pattern};

/// A relative path counts from the host's current folder, whose own path is the empty one.
pub trait Files: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Contents>;

    /// What `path` leads to, through any links.
    fn entry(&self, path: &Path) -> Option<Entry>;

    /// The names in a folder, in any order. None if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<OsString>;

    /// The one spelling of a path, even if its last parts do not exist yet.
    fn canonical(&self, path: &Path) -> PathBuf;

    /// What writing to `path` would change. Nothing for a stream, or for a path that cannot be written.
    fn destination(&self, path: &Path) -> Option<Destination>;

    /// For a running program, which may write there. A host need not offer that.
    fn open_folder(&self, _path: &Path) -> io::Result<Box<dyn Folder>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn matches(&self, pattern: &Pattern) -> Matches {
        pattern.walk(self)
    }

    /// Whether there is something to read at `path`.
    fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Some(Entry::File { .. } | Entry::Stream))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.entry(path) == Some(Entry::Folder)
    }

    /// Only a regular file has an identity.
    fn identify(&self, path: &Path) -> Option<Identity> {
        match self.entry(path)? {
            Entry::File { identity, .. } => Some(identity),
            Entry::Folder | Entry::Stream => None,
        }
    }
}

pub struct Contents {
    pub bytes: Vec<u8>,
    /// Absent for a stream.
    pub identity: Option<Identity>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    File {
        identity: Identity,
        version: Version,
    },
    Folder,
    /// A pipe or a device.
    Stream,
}

/// Which file a path names, however the path is spelt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    #[cfg(unix)]
    Node { device: u64, inode: u64 },
    /// The canonical path of a file that has no such numbers, or does not exist yet.
    Path(PathBuf),
}

/// Changes whenever a file does.
#[derive(Clone, Debug, PartialEq)]
pub enum Version {
    OnDisk { size: u64, modified: Option<SystemTime>, permissions: Permissions },
    InMemory(Arc<Vec<u8>>),
}

pub enum Destination {
    /// The file that would be replaced.
    Existing(Identity),
    /// The file that would be made. If the path is a link, this is where the link leads.
    New(PathBuf),
}
