//! Where the bytes of a file come from.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::snapshot::{Snapshot, State};
use super::{limits, normalised_path};

/// The path that stands for standard input, on every system.
pub const STANDARD_INPUT: &str = "/dev/stdin";

/// Which file a path names, however the path is spelt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity {
    #[cfg(unix)]
    Node { device: u64, inode: u64 },
    /// The one spelling of a file that has no such numbers, or does not exist yet.
    Path(PathBuf),
}

impl Identity {
    #[cfg(unix)]
    pub fn of(_path: &Path, metadata: &fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self::Node { device: metadata.dev(), inode: metadata.ino() }
    }

    #[cfg(not(unix))]
    pub fn of(path: &Path, _metadata: &fs::Metadata) -> Self {
        Self::Path(super::canonical(path))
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

    /// Only a regular file has one.
    pub fn identify(&self, path: &Path) -> Option<Identity> {
        match self {
            Self::Memory(_) => return self.is_file(path).then(|| Identity::Path(normalised_path(path))),
            Self::Watched(snapshot) => _ = snapshot.look_at(path),
            Self::Disk => {}
        }
        let metadata = path.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Identity::of(path, &metadata))
    }

    pub fn read(&self, path: &Path) -> io::Result<(Vec<u8>, Option<Identity>)> {
        let bytes = match (self, self.unsaved(path)) {
            (Self::Memory(files), _) => files.get(&normalised_path(path)).ok_or(io::ErrorKind::NotFound)?.clone(),
            (_, Some(text)) => text.to_vec(),
            // A socket cannot be opened again by its path.
            _ if path.as_os_str() == STANDARD_INPUT => read_within_limit(io::stdin(), 0)?,
            _ => {
                let file = fs::File::open(path)?;
                let metadata = file.metadata()?;
                let identity = metadata.is_file().then(|| Identity::of(path, &metadata));
                return Ok((read_within_limit(file, metadata.len())?, identity));
            }
        };
        Ok((bytes, self.identify(path)))
    }

    /// A file that is `name` under `folder` but for the case of letters, as it would be on Windows or macOS.
    pub fn find_in_any_case(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        if let Self::Memory(files) = self {
            let wanted = normalised_path(&folder.join(name));
            return files.keys().filter(|path| path.as_os_str().eq_ignore_ascii_case(&wanted)).min().cloned();
        }
        let mut found = PathBuf::new();
        for part in name {
            let entries = fs::read_dir(Path::new(".").join(folder).join(&found)).ok()?;
            let alike = entries.flatten().map(|entry| entry.file_name()).filter(|name| name.eq_ignore_ascii_case(part));
            let is_exact = folder.join(&found).join(part).exists();
            found.push(if is_exact { part.to_owned() } else { alike.min()? });
        }
        Some(folder.join(found)).filter(|path| path.is_file())
    }

    fn unsaved(&self, path: &Path) -> Option<Arc<Vec<u8>>> {
        let Self::Watched(snapshot) = self else { return None };
        if let State::Unsaved(text) = snapshot.look_at(path) { Some(text) } else { None }
    }
}

/// A pipe or a device does not tell its size, and so passes 0.
fn read_within_limit(stream: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let limit = &limits::FILE_SIZE;
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, limit.to_string());
    if size > limit.max {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    if stream.take(limit.max + 1).read_to_end(&mut bytes)? as u64 > limit.max {
        return Err(too_large());
    }
    Ok(bytes)
}
