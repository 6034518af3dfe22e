//! What the path of an output leads to.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

/// The path that stands for standard output, on every system.
pub const STANDARD_OUTPUT: &str = "/dev/stdout";
/// The path of an output that is thrown away.
pub const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

pub enum Destination {
    /// A device, a pipe or a descriptor. It is written as it is, may take several outputs, and is never removed.
    Stream,
    /// The regular file to replace or make, and what is there now. A link on the way stays a link.
    File { path: PathBuf, existing: Option<fs::Metadata> },
}

impl Destination {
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

/// Such a path names a file that is already open, perhaps a regular one that the shell redirected to.
/// Windows's `NUL` is in no folder either.
pub fn is_descriptor(path: &Path) -> bool {
    if cfg!(windows) && path.as_os_str().eq_ignore_ascii_case(NOWHERE) {
        return true;
    }
    let is_of_a_process = || path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"));
    let named = [STANDARD_OUTPUT, "/dev/stderr", crate::source::STANDARD_INPUT, "/dev/fd"];
    path.has_root() && (named.iter().any(|prefix| path.starts_with(prefix)) || is_of_a_process())
}
