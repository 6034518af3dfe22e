//! Finding included files, and keeping them from including themselves.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;

use super::{Diagnostic, FileId, Identity, Result, Sources, Span, Via, limits, quoted};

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

/// The includes of one module.
pub struct Includes<'s> {
    sources: &'s Sources,
    order: &'static [Folder],
    include_path: Vec<PathBuf>,
    input: Option<FileId>,
    /// A file that is not on the disk is known only by its id.
    open: HashSet<Result<&'s Identity, FileId>>,
    entered: HashSet<Result<&'s Identity, FileId>>,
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
        let mut folders = Vec::new();
        for folder in self.order {
            match folder {
                Folder::Current => folders.push(self.sources.project_folder().path()),
                Folder::Includer => folders.extend(self.sources.path(span.file).parent()),
                Folder::Input => folders.extend(self.input.and_then(|input| self.sources.path(input).parent())),
                Folder::IncludePath => folders.extend(self.include_path.iter().map(PathBuf::as_path)),
            }
        }
        let path = name.to_path_lossy();
        for folder in &folders {
            match self.sources.read(&folder.join(&path)).map_err(|error| (error.kind(), error)) {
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
        let namesake = folders.iter().find_map(|folder| self.sources.backing.find_in_any_case(folder, &path));
        Err(missing.maybe_help(match namesake {
            Some(found) => {
                Some(format!("{} differs only in letter case", quoted(found.as_os_str().as_encoded_bytes())))
            }
            None => path.is_relative().then(|| looked_in(&folders)),
        }))
    }

    /// Starts to read a file as source, from the directive at `from` if it is not an input.
    /// Gives its text and the span of its start.
    pub fn enter(&mut self, file: FileId, from: Option<Span>) -> Result<(&'s [u8], Span)> {
        let text = self.sources.source_text(file)?;
        let key = self.sources.identity(file).ok_or(file);
        let (is_open, is_known) = (!self.open.insert(key), !self.entered.insert(key));
        let chain = match from {
            Some(span) if is_open => {
                let name = quoted(self.sources.path(file).as_os_str().as_encoded_bytes());
                return Err(Diagnostic::error(span, format!("{name} includes itself")));
            }
            Some(span) => {
                // Only a file that is read again can make the work outgrow the input.
                limits::REREAD_BYTES.spend(
                    &mut self.reread_bytes,
                    if is_known { text.len() as u64 } else { 0 },
                    span,
                )?;
                self.sources.chains.extend(Via::Include(span))
            }
            None => {
                self.input = Some(file);
                super::ChainId::ROOT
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
        self.open.remove(&self.sources.identity(file).ok_or(self.sources.real(file)));
    }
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
