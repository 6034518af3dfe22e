//! A folder on the disk that no name can leave, whatever happens to its links meanwhile.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use cap_std::fs::{Dir, File, Metadata, OpenOptions};

use crate::host::{FileKind, Folder};

pub struct OpenFolder(Dir);

impl OpenFolder {
    pub fn at(path: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(path, cap_std::ambient_authority()).map(Self)
    }

    /// To open a pipe would wait, and a device could be anything.
    fn open_file(&mut self, name: &Path, options: &OpenOptions, offset: u64) -> io::Result<File> {
        if !self.0.metadata(name)?.is_file() {
            return Err(io::ErrorKind::NotFound.into());
        }
        let mut file = self.0.open_with(name, options)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(file)
    }
}

fn kind_of(metadata: Metadata) -> Option<FileKind> {
    if metadata.is_dir() {
        return Some(FileKind::Folder);
    }
    metadata.is_file().then(|| FileKind::File { size: metadata.len() })
}

impl Folder for OpenFolder {
    fn kind(&mut self, name: &Path) -> Option<FileKind> {
        kind_of(self.0.metadata(Path::new(".").join(name)).ok()?)
    }

    fn list(&mut self, name: &Path) -> io::Result<Vec<(String, FileKind)>> {
        let mut entries = Vec::new();
        for entry in self.0.read_dir(Path::new(".").join(name))? {
            let Ok(file_name) = entry?.file_name().into_string() else { continue };
            entries.extend(self.kind(&name.join(&file_name)).map(|kind| (file_name, kind)));
        }
        entries.sort_by(|first, second| first.0.cmp(&second.0));
        Ok(entries)
    }

    fn read_at(&mut self, name: &Path, offset: u64, mut buffer: &mut [u8]) -> io::Result<usize> {
        let file = self.open_file(name, OpenOptions::new().read(true), offset)?;
        Ok(io::copy(&mut file.take(buffer.len() as u64), &mut buffer)? as usize)
    }

    fn write_at(&mut self, name: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.open_file(name, OpenOptions::new().write(true), offset)?.write_all(bytes)
    }

    fn create(&mut self, name: &Path) -> io::Result<()> {
        if self.0.exists(name) {
            self.open_file(name, OpenOptions::new().write(true).truncate(true), 0).map(drop)
        } else {
            self.0.open_with(name, OpenOptions::new().write(true).create_new(true)).map(drop)
        }
    }

    fn create_folder(&mut self, name: &Path) -> io::Result<()> {
        self.0.create_dir_all(name)
    }

    fn remove(&mut self, name: &Path) -> io::Result<()> {
        self.0.remove_file(name)
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        self.0.rename(from, &self.0, to)
    }
}
