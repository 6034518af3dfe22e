//! Which files a running program may see and change. The program is not trusted.
//!
//! Each name is first resolved to the file that it really leads to, through any links, and the rules are held against
//! that. The host's [`Folder`] is a second fence, which holds even if a link changes in between.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use foldhash::HashSet;

use crate::host::{FileKind, Files, Folder, Identity};
use crate::source::{Diagnostic, PROJECT_FILE, Sources, limits};

const MOST_NEW_FILES: usize = 100_000;
const MOST_WARNINGS: usize = 100;

pub struct Fence<'a> {
    files: &'a dyn Files,
    /// As the user spells it.
    path: PathBuf,
    /// Its canonical path, and the folder itself. Most programs use no file, so these are found at the first use.
    opened: Option<(PathBuf, Box<dyn Folder>)>,
    /// What the build has read.
    inputs: HashSet<&'a Identity>,
    /// The user has offered the files that were there before the run.
    may_change_old_files: bool,
    new_files: HashSet<PathBuf>,
    /// The old files that the program has tried to change, since they were not offered.
    refused: BTreeSet<PathBuf>,
    pub changes: u64,
}

impl<'a> Fence<'a> {
    /// `offered` is the folder of `--dir`. Without one, the program gets `usual` with its old files read-only.
    pub fn new(offered: Option<&Path>, usual: &Path, sources: &'a Sources) -> Self {
        Self {
            files: sources.files(),
            path: offered.unwrap_or(usual).to_owned(),
            opened: None,
            inputs: sources.inputs().map(|(_, identity)| identity).collect(),
            may_change_old_files: offered.is_some(),
            new_files: HashSet::default(),
            refused: BTreeSet::new(),
            changes: 0,
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.refused.iter().map(|name| {
            let message = "the program tried to change this file, which was there before the run and so is read-only";
            Diagnostic::warning(self.path.join(name).as_path(), message)
                .help("`--dir .` offers the files of this folder")
        })
    }

    fn open(&mut self) -> io::Result<&mut (PathBuf, Box<dyn Folder>)> {
        let opened = match self.opened.take() {
            Some(opened) => opened,
            None => (self.files.canonical(&self.path), self.files.open_folder(&self.path)?),
        };
        Ok(self.opened.insert(opened))
    }

    fn folder(&mut self) -> io::Result<&mut dyn Folder> {
        Ok(&mut *self.open()?.1)
    }

    /// Where `name` really leads, from the folder.
    pub fn resolve(&mut self, name: &Path) -> io::Result<PathBuf> {
        let missing = || io::Error::from(ErrorKind::NotFound);
        // A way out and back in again would tell the program the names of the folders above.
        let mut depth = 0usize;
        for part in name.components() {
            depth = match part {
                Component::Normal(_) => depth + 1,
                Component::CurDir => depth,
                Component::ParentDir => depth.checked_sub(1).ok_or_else(missing)?,
                Component::RootDir | Component::Prefix(_) => return Err(missing()),
            };
        }
        let files = self.files;
        let (root, _) = self.open()?;
        let real = files.canonical(&root.join(name));
        let inside = real.strip_prefix(root).map_err(|_| missing())?;
        let folders = if files.is_folder(&real) { inside } else { inside.parent().unwrap_or(inside) };
        if is_hidden(folders) { Err(missing()) } else { Ok(inside.to_owned()) }
    }

    /// The same for a file that is to be made, changed or removed.
    fn resolve_for_change(&mut self, name: &Path) -> io::Result<PathBuf> {
        let name = self.resolve(name)?;
        let identity = self.files.identify(&self.path.join(&name));
        let is_project_file = name.file_name().is_some_and(|file| file.eq_ignore_ascii_case(PROJECT_FILE));
        let is_input = identity.as_ref().is_some_and(|identity| self.inputs.contains(identity));
        if is_project_file || is_input || self.files.is_folder(&self.path.join(&name)) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        if identity.is_some() && !self.may_change_old_files && !self.new_files.contains(&name) {
            if self.refused.len() < MOST_WARNINGS {
                self.refused.insert(name);
            }
            return Err(ErrorKind::PermissionDenied.into());
        }
        self.changes += 1;
        Ok(name)
    }

    fn count_as_new(&mut self, name: &Path) -> io::Result<()> {
        if self.new_files.len() >= MOST_NEW_FILES && !self.new_files.contains(name) {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        self.new_files.insert(name.to_owned());
        Ok(())
    }
}

pub fn is_hidden(folders: &Path) -> bool {
    folders.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}

impl Folder for Fence<'_> {
    fn kind(&mut self, name: &Path) -> Option<FileKind> {
        let name = self.resolve(name).ok()?;
        self.folder().ok()?.kind(&name)
    }

    fn list(&mut self, name: &Path) -> io::Result<Vec<(String, FileKind)>> {
        let name = self.resolve(name)?;
        let mut entries = self.folder()?.list(&name)?;
        entries.retain(|(entry, _)| self.resolve(&name.join(entry)).is_ok());
        Ok(entries)
    }

    fn read_at(&mut self, name: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let name = self.resolve(name)?;
        self.folder()?.read_at(&name, offset, buffer)
    }

    fn write_at(&mut self, name: &Path, offset: u64, bytes: &[u8]) -> io::Result<()> {
        if !limits::FILE_SIZE.allows(offset.saturating_add(bytes.len() as u64)) {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let name = self.resolve_for_change(name)?;
        self.folder()?.write_at(&name, offset, bytes)
    }

    fn create(&mut self, name: &Path) -> io::Result<()> {
        let name = self.resolve_for_change(name)?;
        self.count_as_new(&name)?;
        self.folder()?.create(&name)
    }

    fn create_folder(&mut self, name: &Path) -> io::Result<()> {
        let name = self.resolve(name)?;
        if is_hidden(&name) {
            return Err(ErrorKind::NotFound.into());
        }
        if self.kind(&name).is_none() {
            self.count_as_new(&name)?;
            self.changes += 1;
        }
        self.folder()?.create_folder(&name)
    }

    fn remove(&mut self, name: &Path) -> io::Result<()> {
        let name = self.resolve_for_change(name)?;
        self.folder()?.remove(&name)?;
        self.new_files.remove(&name);
        Ok(())
    }

    fn rename(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let from = self.resolve_for_change(from)?;
        let to = self.resolve_for_change(to)?;
        self.count_as_new(&to)?;
        self.folder()?.rename(&from, &to)
    }
}
