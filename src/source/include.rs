//! Finding included files, and keeping them from including themselves.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;

use super::{ChainId, Diagnostic, FileId, Result, Sources, Span, Via, limits, quoted, quoted_path};
use crate::host::{Files, Identity};

/// One stop of a search. Each language gives its own order.
#[derive(Clone, Copy, Debug)]
pub enum Folder {
    Current,
    /// That of the file which holds the directive.
    Includer,
    /// Each `-I` folder.
    IncludePath,
    /// That of the file which was named on the command line.
    Input,
}

/// One reading of a file. A file that is read again is another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inclusion(u32);

/// Tells whether two readings are of one file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FileKey<'s> {
    Regular(&'s Identity),
    /// Text that is no regular file is known only by its id.
    Other(FileId),
}

impl<'s> FileKey<'s> {
    fn of(file: FileId, sources: &'s Sources) -> Self {
        sources.identity(file).map_or_else(|| Self::Other(sources.real(file)), Self::Regular)
    }
}

/// The includes of one module.
pub struct Includes<'s> {
    sources: &'s Sources,
    order: &'static [Folder],
    include_path: Vec<PathBuf>,
    input: Option<FileId>,
    open: HashSet<FileKey<'s>>,
    entered: HashSet<FileKey<'s>>,
    /// Those that are open, the innermost last.
    inclusions: Vec<Inclusion>,
    newest: Inclusion,
    count: u64,
    bytes: u64,
    reread_bytes: u64,
}

impl<'s> Includes<'s> {
    pub fn new(sources: &'s Sources, order: &'static [Folder], include_path: &[PathBuf]) -> Self {
        Self {
            sources,
            order,
            include_path: include_path.to_vec(),
            input: None,
            open: HashSet::default(),
            entered: HashSet::default(),
            inclusions: Vec::new(),
            newest: Inclusion::default(),
            count: 0,
            bytes: 0,
            reread_bytes: 0,
        }
    }

    /// Reads the file that a directive at `span` names.
    pub fn find(&mut self, name: &[u8], span: Span) -> Result<FileId> {
        self.search(name, span, self.order, false)
    }

    /// The same in this order of folders, and as on Windows: `\` is `/`, and failing all else, case is ignored.
    pub fn find_as_on_windows(&mut self, name: &[u8], span: Span, order: &[Folder]) -> Result<FileId> {
        self.search(&name.replace("\\", "/"), span, order, true)
    }

    fn search(&mut self, name: &[u8], span: Span, order: &[Folder], ignores_case: bool) -> Result<FileId> {
        let mut folders = Vec::new();
        for folder in order {
            match folder {
                Folder::Current => folders.push(self.sources.project_folder().path()),
                Folder::Includer => folders.extend(self.sources.path(span.file).parent()),
                Folder::Input => folders.extend(self.input.and_then(|input| self.sources.path(input).parent())),
                Folder::IncludePath => folders.extend(self.include_path.iter().map(PathBuf::as_path)),
            }
        }
        let path = name.to_path_lossy();
        let namesake = || folders.iter().find_map(|folder| find_in_any_case(folder, &path, self.sources.files()));
        let last_resort = std::iter::once_with(|| ignores_case.then(namesake).flatten()).flatten();
        for candidate in folders.iter().map(|folder| folder.join(&path)).chain(last_resort) {
            match self.sources.read(&candidate).map_err(|error| (error.kind(), error)) {
                Ok(file) => {
                    limits::INCLUDES.spend(&mut self.count, 1, span)?;
                    limits::INCLUDED_BYTES.spend(&mut self.bytes, self.sources.bytes(file).len() as u64, span)?;
                    return Ok(file);
                }
                Err((ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory, _)) => {}
                Err((_, error)) => {
                    return Err(Diagnostic::error(span, format!("cannot read {}: {error}", quoted(name))));
                }
            }
        }
        // It may define any name or macro, so what seems wrong from here on may not be.
        let missing = Diagnostic::fatal(span, format!("cannot find the file {}", quoted(name)));
        Err(missing.maybe_help(match namesake() {
            Some(found) => Some(format!("{} differs only in letter case", quoted_path(&found))),
            None => path.is_relative().then(|| looked_in(&folders)),
        }))
    }

    /// Starts to read a file as source, from the directive at `from` if it is not an input.
    /// Gives its text and the span of its start.
    pub fn enter(&mut self, file: FileId, from: Option<Span>) -> Result<(&'s [u8], Span)> {
        let text = self.sources.source_text(file)?;
        let key = FileKey::of(file, self.sources);
        let includes_itself = !self.open.insert(key);
        let was_read_before = !self.entered.insert(key);
        let chain = match from {
            Some(span) if includes_itself => {
                let name = quoted_path(self.sources.path(file));
                return Err(Diagnostic::error(span, format!("{name} includes itself")));
            }
            Some(span) => {
                // Only a file that is read again can make the work outgrow the input.
                if was_read_before {
                    limits::REREAD_BYTES.spend(&mut self.reread_bytes, text.len() as u64, span)?;
                }
                self.sources.chains.extend(Via::Include(span))
            }
            None => {
                self.input = Some(file);
                ChainId::ROOT
            }
        };
        self.newest.0 += 1;
        self.inclusions.push(self.newest);
        Ok((text, Span::start_of(file, chain)))
    }

    /// The one that is being read, whatever macro it is calling.
    #[inline]
    pub fn current(&self) -> Inclusion {
        self.inclusions.last().copied().unwrap_or_default()
    }

    pub fn leave(&mut self, file: FileId) {
        self.inclusions.pop();
        self.open.remove(&FileKey::of(file, self.sources));
    }
}

/// A file that is `name` under `folder` but for the case of letters, as it would be on Windows or macOS.
fn find_in_any_case(folder: &Path, name: &Path, files: &dyn Files) -> Option<PathBuf> {
    let mut found = folder.to_owned();
    for part in name {
        if files.entry(&found.join(part)).is_some() {
            found.push(part);
        } else {
            let alike = files.list(&found).into_iter().filter(|other| other.eq_ignore_ascii_case(part));
            found.push(alike.min()?);
        }
    }
    files.is_file(&found).then_some(found)
}

fn looked_in(folders: &[&Path]) -> String {
    let mut names: Vec<String> = Vec::new();
    for folder in folders.iter().map(|folder| folder.as_os_str().as_encoded_bytes()) {
        let name = if folder.is_empty() { "the current folder".to_owned() } else { quoted(folder) };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    format!("looked in {}", names.join(", "))
}
