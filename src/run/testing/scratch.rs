//! A folder whose changes are thrown away. Reads go through to the real one, until the program changes a file.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::host::{FileKind, Folder};
use crate::run::fence::{Fence, is_hidden};

/// In bytes, for all that one run writes. A name counts for some too, so that empty files are bounded as well.
const ROOM: u64 = 256 << 20;
const ROOM_OF_NAME: u64 = 1 << 12;

/// What differs from the real folder, by resolved path.
#[derive(Clone, Default)]
pub struct Changes {
    entries: BTreeMap<PathBuf, Entry>,
    used: u64,
    pub count: u64,
}

#[derive(Clone)]
enum Entry {
    File(Arc<Vec<u8>>),
    Folder,
    Removed,
}

pub struct Scratch<'a> {
    pub real: Fence<'a>,
    pub changes: Changes,
}

impl Entry {
    fn kind(&self) -> Option<FileKind> {
        match self {
            Self::File(bytes) => Some(FileKind::File { size: bytes.len() as u64 }),
            Self::Folder => Some(FileKind::Folder),
            Self::Removed => None,
        }
    }
}

impl Scratch<'_> {
    fn use_room(&mut self, bytes: u64) -> io::Result<()> {
        self.changes.used =
            self.changes.used.checked_add(bytes).filter(|&used| used <= ROOM).ok_or(ErrorKind::StorageFull)?;
        Ok(())
    }

    fn put(&mut self, name: &Path, entry: Entry) -> io::Result<()> {
        let name = self.real.resolve(name)?;
        if self.kind(name.parent().unwrap_or(&name)) != Some(FileKind::Folder)
            || self.kind(&name) == Some(FileKind::Folder)
        {
            return Err(ErrorKind::NotFound.into());
        }
        if !self.changes.entries.contains_key(&name) {
            self.use_room(ROOM_OF_NAME)?;
        }
        if let Some(Entry::File(old)) = self.changes.entries.insert(name, entry) {
            self.changes.used -= old.len() as u64;
        }
        self.changes.count += 1;
        Ok(())
    }

    /// The bytes of a file, which is copied here if it is still the real one.
    fn own(&mut self, name: &Path) -> io::Result<&mut Arc<Vec<u8>>> {
        let name = self.real.resolve(name)?;
        let size = self.size_of(&name).ok_or(ErrorKind::NotFound)?;
        if !self.changes.entries.contains_key(&name) {
            self.use_room(size)?;
            let mut bytes = vec![0; size as usize];
            self.real.read_at(&name, 0, &mut bytes)?;
            self.put(&name, Entry::File(bytes.into()))?;
        }
        match self.changes.entries.get_mut(&name) {
            Some(Entry::File(bytes)) => Ok(bytes),
            _ => Err(ErrorKind::NotFound.into()),
        }
    }
}

impl Folder for Scratch<'_> {
    fn kind(&mut self, name: &Path) -> Option<FileKind> {
        let name = self.real.resolve(name).ok()?;
        self.changes.entries.get(&name).map_or_else(|| self.real.kind(&name), Entry::kind)
    }

    fn list(&mut self, name: &Path) -> io::Result<Vec<(String, FileKind)>> {
        let name = self.real.resolve(name)?;
        let is_new = matches!(self.changes.entries.get(&name), Some(Entry::Folder));
        let mut entries = BTreeMap::from_iter(if is_new { Vec::new() } else { self.real.list(&name)? });
        for (path, entry) in self.changes.entries.iter().filter(|(path, _)| path.parent() == Some(&name)) {
            let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            match entry.kind() {
                Some(kind) => entries.insert(file, kind),
                None => entries.remove(&file),
            };
        }
        Ok(entries.into_iter().collect())
    }

    fn read_at(&mut self, name: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match self.changes.entries.get(&self.real.resolve(name)?) {
            None => self.real.read_at(name, offset, buffer),
            Some(Entry::File(bytes)) => io::Read::read(&mut &bytes[offset.min(bytes.len() as u64) as usize..], buffer),
            Some(Entry::Folder | Entry::Removed) => Err(ErrorKind::NotFound.into()),
        }
    }

    fn write_at(&mut self, name: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let end = offset.saturating_add(bytes.len() as u64);
        let size = self.own(name)?.len() as u64;
        self.use_room(end.saturating_sub(size))?;
        let file = Arc::make_mut(self.own(name)?);
        file.resize(end.max(size) as usize, 0);
        file[offset as usize..end as usize].copy_from_slice(bytes);
        self.changes.count += 1;
        Ok(())
    }

    fn create(&mut self, name: &Path) -> io::Result<()> {
        self.put(name, Entry::File(Arc::default()))
    }

    fn create_folder(&mut self, name: &Path) -> io::Result<()> {
        let name = self.real.resolve(name)?;
        if is_hidden(&name) {
            return Err(ErrorKind::NotFound.into());
        }
        let mut folder = PathBuf::new();
        for part in &name {
            folder.push(part);
            match self.kind(&folder) {
                None => self.put(&folder, Entry::Folder)?,
                Some(FileKind::Folder) => {}
                Some(FileKind::File { .. }) => return Err(ErrorKind::AlreadyExists.into()),
            }
        }
        Ok(())
    }

    fn remove(&mut self, name: &Path) -> io::Result<()> {
        self.size_of(name).ok_or(ErrorKind::NotFound)?;
        self.put(name, Entry::Removed)
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let bytes = self.own(from)?.clone();
        if self.real.resolve(from)? == self.real.resolve(to)? {
            return Ok(());
        }
        self.use_room(bytes.len() as u64)?;
        self.put(to, Entry::File(bytes))?;
        self.remove(from)
    }
}
