//! The folder in which a running program reads and writes.

use std::io;
use std::path::Path;

/// No name leads out of it. Nothing stays open between calls, so a system's state is only names and offsets.
pub trait Folder {
    fn kind(&mut self, name: &Path) -> Option<FileKind>;

    /// Nothing if it is no file.
    fn size_of(&mut self, name: &Path) -> Option<u64> {
        if let FileKind::File { size } = self.kind(name)? { Some(size) } else { None }
    }

    /// The entries of a folder, sorted by name. The empty path is the folder itself.
    fn list(&mut self, name: &Path) -> io::Result<Vec<(String, FileKind)>>;

    /// Fills `buffer` unless the file ends first, and gives the number of bytes.
    fn read_at(&mut self, name: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Into a file that exists. A gap before `offset` is filled with zeros.
    fn write_at(&mut self, name: &Path, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// Makes an empty file, or empties one.
    fn create(&mut self, name: &Path) -> io::Result<()>;

    /// With any folders above it that are missing.
    fn create_folder(&mut self, name: &Path) -> io::Result<()>;

    /// Removes a file.
    fn remove(&mut self, name: &Path) -> io::Result<()>;

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File { size: u64 },
    Folder,
}
