//! Where the bytes of a file come from.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::snapshot::{Snapshot, State};
use super::{limits, normalised_path};

/// Which file a path names, however the path is spelt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity(#[cfg(unix)] (u64, u64), #[cfg(not(unix))] PathBuf);

impl Identity {
    #[cfg(unix)]
    pub fn of(_path: &Path, metadata: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self((metadata.dev(), metadata.ino()))
    }

    #[cfg(not(unix))]
    pub fn of(path: &Path, _metadata: &fs::Metadata) -> Self {
        Self(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }
}

#[derive(Default)]
pub(super) enum Backing {
    #[default]
    Disk,
    /// The disk, behind an editor's unsaved texts. Each path that is tried is recorded.
    Watched(Snapshot),
    /// These are all the files there are.
    Memory(HashMap<PathBuf, Vec<u8>>),
}

impl Backing {
    pub fn memory(files: &[(PathBuf, Vec<u8>)]) -> Self {
        Self::Memory(files.iter().map(|(path, bytes)| (normalised_path(path), bytes.clone())).collect())
    }

    pub fn is_file(&self, path: &Path) -> bool {
        match self {
            Self::Memory(files) => files.contains_key(&normalised_path(path)),
            _ => self.unsaved(path).is_some() || path.metadata().is_ok_and(|metadata| !metadata.is_dir()),
        }
    }

    /// Only a regular file on disk has an identity.
    pub fn read(&self, path: &Path) -> io::Result<(Vec<u8>, Option<Identity>)> {
        match (self, self.unsaved(path)) {
            (Self::Memory(files), _) => {
                Ok((files.get(&normalised_path(path)).ok_or(io::ErrorKind::NotFound)?.clone(), None))
            }
            (_, Some(text)) => Ok((text.to_vec(), path.metadata().ok().map(|it| Identity::of(path, &it)))),
            (_, None) => read_within_limit(path),
        }
    }

    fn unsaved(&self, path: &Path) -> Option<Arc<Vec<u8>>> {
        let Self::Watched(snapshot) = self else { return None };
        if let State::Unsaved(text) = snapshot.look_at(path) { Some(text) } else { None }
    }
}

fn read_within_limit(path: &Path) -> io::Result<(Vec<u8>, Option<Identity>)> {
    let limit = &limits::FILE_SIZE;
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, limit.to_string());
    let file = fs::File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > limit.max {
        return Err(too_large());
    }
    // A pipe or a device does not tell its size.
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    if file.take(limit.max + 1).read_to_end(&mut bytes)? as u64 > limit.max {
        return Err(too_large());
    }
    Ok((bytes, metadata.is_file().then(|| Identity::of(path, &metadata))))
}
