//! Reading the real file system.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read};
use std::path::{self, Component, Path, PathBuf};

use super::destination::Sink;
use super::folder::OpenFolder;
use crate::host::{Contents, Destination, Entry, Files, Folder, Identity, STANDARD_INPUT, Version, is_descriptor};
use crate::source::limits;

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Contents> {
        // Standard input may be a socket, which cannot be opened again by its path.
        if path.as_os_str() == STANDARD_INPUT {
            return Ok(Contents { bytes: read_within_limit(io::stdin(), 0)?, identity: self.identify(path) });
        }
        let file = fs::File::open(path)?;
        let metadata = file.metadata()?;
        let identity = metadata.is_file().then(|| identity_of(path, &metadata));
        // On some systems, a pipe's size is what waits in it at the moment.
        let size = if metadata.is_file() { metadata.len() } else { 0 };
        Ok(Contents { bytes: read_within_limit(file, size)?, identity })
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let metadata = fs::metadata(path).ok()?;
        if !metadata.is_file() {
            return Some(if metadata.is_dir() { Entry::Folder } else { Entry::Stream });
        }
        let version = Version::OnDisk {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            permissions: metadata.permissions(),
        };
        Some(Entry::File { identity: identity_of(path, &metadata), version })
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        let Ok(entries) = fs::read_dir(Path::new(".").join(folder)) else { return Vec::new() };
        entries.flatten().map(|entry| entry.file_name()).collect()
    }

    fn open_folder(&self, path: &Path) -> io::Result<Box<dyn Folder>> {
        Ok(Box::new(OpenFolder::at(&Path::new(".").join(path))?))
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        let path = path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        fs::canonicalize(&path).unwrap_or_else(|_| {
            // Part by part, since `new/../old` leads back to something that exists.
            let mut resolved = PathBuf::new();
            for part in path.components() {
                if part == Component::ParentDir {
                    resolved.pop();
                } else {
                    resolved.push(part);
                    resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
                }
            }
            resolved
        })
    }

    fn destination(&self, path: &Path) -> Option<Destination> {
        match Sink::of(path).ok()? {
            Sink::Stream => None,
            Sink::File { path, existing: None } => Some(Destination::New(path)),
            Sink::File { path, existing: Some(metadata) } => Some(Destination::Existing(identity_of(&path, &metadata))),
        }
    }
}

/// The disk without its pipes and devices, for a server whose standard input carries a protocol.
pub struct SavedFiles;

impl Files for SavedFiles {
    fn read(&self, path: &Path) -> io::Result<Contents> {
        if is_descriptor(path) || self.entry(path) == Some(Entry::Stream) {
            return Err(io::Error::other("a server reads only regular files"));
        }
        Disk.read(path)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        Disk.entry(path)
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        Disk.list(folder)
    }

    fn open_folder(&self, path: &Path) -> io::Result<Box<dyn Folder>> {
        Disk.open_folder(path)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        Disk.canonical(path)
    }

    fn destination(&self, path: &Path) -> Option<Destination> {
        Disk.destination(path)
    }
}

#[cfg(unix)]
fn identity_of(_path: &Path, metadata: &fs::Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    Identity::Node { device: metadata.dev(), inode: metadata.ino() }
}

#[cfg(not(unix))]
fn identity_of(path: &Path, _metadata: &fs::Metadata) -> Identity {
    Identity::Path(Disk.canonical(path))
}

/// A pipe or a device does not tell its size, and so passes 0.
fn read_within_limit(stream: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let limit = &limits::FILE_SIZE;
    let too_large = || io::Error::new(io::ErrorKind::FileTooLarge, limit.to_string());
    if size > limit.max {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    // With a size, no further call is needed to find the end.
    let most = if size > 0 { size } else { limit.max + 1 };
    if stream.take(most).read_to_end(&mut bytes)? as u64 > limit.max {
        return Err(too_large());
    }
    Ok(bytes)
}
