//! Every file of a build, read once and kept to its end, so that tokens and names can borrow from it.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use bstr::ByteSlice;
use foldhash::HashMap;

use super::chains::Chains;
use super::text::{LineIndex, declared_wide_encoding, with_lone_cr_as_lf, without_byte_order_mark};
use super::{ChainId, ColumnIndex, Diagnostic, FileId, Position, ProjectFolder, Result, Span, limits};
use crate::host::{Contents, Files, Host, Identity};

struct File {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Absent for text that is not a regular file: a pipe, or a flag's value.
    identity: Option<Identity>,
    /// Otherwise `path` is only a name for messages.
    is_in_folder: bool,
    line_index: OnceLock<LineIndex>,
    column_index: ColumnIndex,
    numbering: Numbering,
    /// Set once the file is read as source. It holds a text only if that differs from the bytes.
    as_source: OnceLock<Option<Vec<u8>>>,
}

impl File {
    fn new(path: PathBuf, bytes: Vec<u8>) -> Self {
        Self {
            path,
            bytes,
            identity: None,
            is_in_folder: false,
            line_index: OnceLock::new(),
            column_index: ColumnIndex::default(),
            numbering: Numbering::Own,
            as_source: OnceLock::new(),
        }
    }
}

enum Numbering {
    Own,
    /// The text is that of `real`, whose line at the byte `from` has the number `line`.
    Marked {
        real: FileId,
        from: u32,
        line: i64,
        advances: bool,
    },
    /// There is no text, and a span's start is a line number.
    Stored,
}

/// What a line marker of a compiler or a preprocessor says of the next line.
pub struct LineMark {
    pub path: PathBuf,
    pub line: i64,
    /// Otherwise all later lines have the same number.
    pub advances: bool,
}

/// Append-only, and so shared between threads without a lock on reading.
#[derive(Default)]
pub struct Sources {
    host: Host,
    files: boxcar::Vec<File>,
    /// With the paths at which there was nothing, since every source of a call searches the same folders.
    by_path: Mutex<HashMap<OsString, Option<FileId>>>,
    made_text: boxcar::Vec<Vec<u8>>,
    project_folder: OnceLock<ProjectFolder>,
    pub chains: Chains,
}

impl Sources {
    pub fn new(host: Host) -> Self {
        Self {
            host,
            files: boxcar::Vec::new(),
            by_path: Mutex::default(),
            made_text: boxcar::Vec::new(),
            project_folder: OnceLock::new(),
            chains: Chains::default(),
        }
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Those of the host.
    pub fn files(&self) -> &dyn Files {
        &*self.host.files
    }

    /// Call it before any search.
    pub fn set_project_folder(&self, folder: &Path) {
        self.project_folder.set(ProjectFolder::new(folder, self.files())).expect("a build has one project");
    }

    pub fn project_folder(&self) -> &ProjectFolder {
        self.project_folder.get_or_init(ProjectFolder::default)
    }

    /// Whether a search should stop at `path`.
    pub fn is_file(&self, path: &Path) -> bool {
        self.files().is_file(path)
    }

    pub fn read(&self, path: &Path) -> io::Result<FileId> {
        let by_path = || self.by_path.lock().expect("no thread panics with the lock held");
        if let Some(&known) = by_path().get(path.as_os_str()) {
            return known.ok_or_else(|| io::ErrorKind::NotFound.into());
        }
        let read = self.files().read(path);
        if read.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            by_path().insert(path.into(), None);
        }
        let Contents { bytes, identity } = read?;
        let add = || self.push(File { identity, is_in_folder: true, ..File::new(path.to_owned(), bytes) });
        Ok(*by_path().entry(path.into()).or_default().get_or_insert_with(add))
    }

    /// Reads a file that was named on the command line.
    pub fn read_input(&self, path: &Path) -> Result<FileId> {
        self.read(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Diagnostic::error(path, "cannot read the file: it does not exist"),
            _ => Diagnostic::error(path, format!("cannot read the file: {error}")),
        })
    }

    /// Counts a file among the inputs without reading it: another program does that, or the build passes over it.
    pub fn register_input(&self, path: &Path) {
        self.push(File { identity: self.files().identify(path), ..File::new(path.to_owned(), Vec::new()) });
    }

    /// Adds text that is in no file, under a name for messages.
    pub fn add_text(&self, name: impl Into<PathBuf>, text: impl Into<Vec<u8>>) -> FileId {
        self.push(File::new(name.into(), text.into()))
    }

    /// Adds what a preprocessor made, as if it had been saved at `path`.
    pub fn add_generated(&self, path: PathBuf, text: Vec<u8>) -> FileId {
        self.push(File { is_in_folder: true, ..File::new(path, text) })
    }

    /// The same text as `file`, whose places from the byte `from` on are reported as `mark` says.
    pub fn renumbered(&self, file: FileId, from: usize, mark: LineMark) -> FileId {
        let numbering =
            Numbering::Marked { real: self.real(file), from: from as u32, line: mark.line, advances: mark.advances };
        self.push(File { numbering, ..File::new(mark.path, Vec::new()) })
    }

    /// A line that an object file names. [`Span::on_line`] gives the other lines of that file.
    pub fn stored_place(&self, path: impl Into<PathBuf>, line: i32) -> Span {
        let file = self.push(File { numbering: Numbering::Stored, ..File::new(path.into(), Vec::new()) });
        Span::start_of(file, ChainId::ROOT).on_line(line)
    }

    fn push(&self, file: File) -> FileId {
        FileId::new(self.files.push(file))
    }

    /// The file whose text a span's offsets count in, whatever a line marker calls it.
    pub fn real(&self, file: FileId) -> FileId {
        if let Numbering::Marked { real, .. } = self.files[file.index()].numbering { real } else { file }
    }

    fn file(&self, file: FileId) -> &File {
        &self.files[self.real(file).index()]
    }

    /// Gives a name that the assembler made the lifetime of source text.
    pub fn keep(&self, text: Vec<u8>) -> &[u8] {
        &self.made_text[self.made_text.push(text)]
    }

    /// That of the real file.
    pub fn path(&self, file: FileId) -> &Path {
        &self.file(file).path
    }

    /// The same for an output, which must not depend on where the build is started.
    pub fn name_in_outputs(&self, file: FileId) -> Cow<'_, [u8]> {
        let File { path, is_in_folder, .. } = self.file(file);
        let name = if *is_in_folder { self.project_folder().name_of(path) } else { path.into() };
        match name {
            Cow::Borrowed(name) => name.as_os_str().as_encoded_bytes().into(),
            Cow::Owned(name) => name.into_os_string().into_encoded_bytes().into(),
        }
    }

    pub fn identity(&self, file: FileId) -> Option<&Identity> {
        self.file(file).identity.as_ref()
    }

    pub fn bytes(&self, file: FileId) -> &[u8] {
        &self.file(file).bytes
    }

    /// The bytes after any byte-order mark, with the line ends of [`Self::source_text`]. Spans count from here.
    pub fn text(&self, file: FileId) -> &[u8] {
        let File { bytes, as_source, .. } = self.file(file);
        match as_source.get() {
            Some(Some(text)) => text,
            _ => without_byte_order_mark(bytes),
        }
    }

    /// The text of a file that is about to be assembled. Its lines end in LF or CR LF, so no lexer meets a lone CR.
    pub fn source_text(&self, file: FileId) -> Result<&[u8]> {
        self.refuse_wide_text(file)?;
        self.file(file).as_source.get_or_init(|| with_lone_cr_as_lf(self.text(file)));
        let text = self.text(file);
        if !limits::LINES.allows(text.len() as u64) {
            limits::LINES.check(memchr::memchr_iter(b'\n', text).count() as u64, self.path(file))?;
        }
        Ok(text)
    }

    /// Refuses a file whose byte-order mark says that it is in UTF-16 or UTF-32.
    pub fn refuse_wide_text(&self, file: FileId) -> Result<()> {
        let Some(encoding) = declared_wide_encoding(self.bytes(file)) else { return Ok(()) };
        Err(Diagnostic::fatal(self.path(file), format!("the file is in {encoding}")).help("save it as UTF-8"))
    }

    pub fn is_source(&self, file: FileId) -> bool {
        self.file(file).as_source.get().is_some()
    }

    pub fn spelling(&self, span: Span) -> &[u8] {
        self.text(span.file).get(span.range()).unwrap_or_default()
    }

    /// The part of `span` that spells `name`, or else all of it.
    pub fn narrow(&self, span: Span, name: &[u8]) -> Span {
        // Each of a huge expression's names may be undefined, and must not cost a search of it all.
        const LONGEST_SEARCHED: usize = 4096;
        let text = self.spelling(span);
        if text.len() > LONGEST_SEARCHED {
            return span;
        }
        let in_word = |at: usize| text.get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let whole_word = |&at: &usize| !in_word(at.wrapping_sub(1)) && !in_word(at + name.len());
        let found = text.find_iter(name).find(whole_word).map(|at| span.start as usize + at);
        found.map_or(span, |start| span.at(start..start + name.len()))
    }

    /// Every file that was read by its path, unsaved ones too.
    pub fn paths_read(&self) -> Vec<(PathBuf, FileId)> {
        let by_path = self.by_path.lock().expect("no thread panics with the lock held");
        by_path.iter().filter_map(|(path, &file)| Some((path.into(), file?))).collect()
    }

    /// The regular files that were read or registered. A depfile lists them, and no output may replace one.
    pub fn inputs(&self) -> impl Iterator<Item = (&Path, &Identity)> {
        self.files.iter().filter_map(|(_, file)| Some((file.path.as_path(), file.identity.as_ref()?)))
    }

    /// Whether `span` lies in text, and is not just a line number from an object file.
    pub fn has_text(&self, span: Span) -> bool {
        !matches!(self.file(span.file).numbering, Numbering::Stored)
    }

    pub fn position(&self, span: Span) -> Position<'_> {
        let (path, line) = self.marked_line(span);
        let column = || {
            let before = self.line_around(span).1.start..span.start as usize;
            self.file(span.file).column_index.measure(self.text(span.file), before, |text| text.chars().count()) + 1
        };
        Position { path, line, column: self.has_text(span).then(column) }
    }

    /// How many UTF-16 units stand before `span` on its line, as editors count.
    pub fn utf16_column(&self, span: Span) -> usize {
        let before = &self.text(span.file)[self.line_around(span).1.start..span.start as usize];
        String::from_utf8_lossy(before).encode_utf16().count()
    }

    /// The file and line of `span`, as any line marker gives them.
    pub fn marked_line(&self, span: Span) -> (&Path, i64) {
        let File { path, numbering, .. } = &self.files[span.file.index()];
        let index_at = |start| self.line_around(Span { start, ..span }).0 as i64;
        let line = match *numbering {
            Numbering::Own => index_at(span.start) + 1,
            Numbering::Marked { line, advances: false, .. } => line,
            Numbering::Marked { from, line, .. } => line.saturating_add(index_at(span.start) - index_at(from)),
            Numbering::Stored => (span.start as i32).into(),
        };
        (path, line)
    }

    /// The line in which `span` starts: its index, and its bytes with their line end.
    pub fn line_around(&self, span: Span) -> (usize, Range<usize>) {
        let line_index = self.file(span.file).line_index.get_or_init(|| LineIndex::of(self.text(span.file)));
        line_index.line_around(span.start as usize)
    }

    /// Whether the line of source in which `span` starts holds a NUL.
    pub fn line_has_nul(&self, span: Span) -> bool {
        // Each word of one huge line may have an error, and must not cost a search of it all.
        const REACH: usize = 256;
        if !self.has_text(span) || !self.is_source(span.file) {
            return false;
        }
        let (_, line) = self.line_around(span);
        let at = span.start as usize;
        let near = line.start.max(at.saturating_sub(REACH))..line.end.min(at + REACH);
        self.text(span.file).get(near).is_some_and(|text| text.contains(&0))
    }
}
