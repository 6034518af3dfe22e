//! What the path of an output leads to.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use crate::host::is_descriptor;

pub enum Sink {
    /// A device, a pipe or a descriptor. It is written as it is, may take several outputs, and is never removed.
    Stream,
    /// The regular file to replace or make, and what is there now. A link on the way stays a link.
    File { path: PathBuf, existing: Option<fs::Metadata> },
}

impl Sink {
    /// A name that the system refuses must fail here, and not at its rename, when other outputs are in place already.
    pub fn of(path: &Path) -> io::Result<Self> {
        if is_descriptor(path) {
            return Ok(Self::Stream);
        }
        let mut target = path.to_owned();
        let mut existing = if_present(fs::symlink_metadata(path))?;
        if existing.as_ref().is_some_and(fs::Metadata::is_symlink) {
            // This fails for links that lead round in a circle.
            existing = if_present(fs::metadata(path))?;
            while let Ok(next) = fs::read_link(&target) {
                target = target.with_file_name(next);
                if is_descriptor(&target) {
                    return Ok(Self::Stream);
                }
            }
        }
        let names_folder =
            path.as_os_str().as_encoded_bytes().last().is_some_and(|&last| path::is_separator(last.into()));
        match existing {
            _ if names_folder => Err(io::ErrorKind::IsADirectory.into()),
            Some(metadata) if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
            Some(metadata) if !metadata.is_file() => Ok(Self::Stream),
            existing => Ok(Self::File { path: target, existing }),
        }
    }
}

fn if_present(found: io::Result<fs::Metadata>) -> io::Result<Option<fs::Metadata>> {
    match found {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}
