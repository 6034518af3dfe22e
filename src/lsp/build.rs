//! One run of the assembler, kept for as long as its files do not change.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use tiny_sort::stable::sort_by_key;

use super::documents::Documents;
use super::files::Unsaved;
use super::goal::{FileKind, Goal};
use super::index::Index;
use super::protocol::{Location, Position, Range};
use super::text::{Encoding, Lines};
use crate::host::{Host, Recorder, Sealed};
use crate::project::Request;
use crate::source::{ChainId, Diagnostic, FileId, Sources, Span, Via};

/// A macro's argument is not found if it is handed down through more calls than this.
const CALLS_SEARCHED: usize = 16;

/// A file that the editor can show.
struct File {
    /// Canonical.
    path: PathBuf,
    /// Of a file that was read under several spellings, one stands for all.
    id: FileId,
    is_open: bool,
    lines: OnceCell<Lines>,
}

pub struct Build {
    pub goal: Goal,
    pub sources: Sources,
    pub messages: Vec<Diagnostic>,
    recorder: Arc<Recorder>,
    request: Option<Request>,
    files: HashMap<FileId, File>,
    /// By canonical path.
    ids: HashMap<PathBuf, FileId>,
    encoding: Encoding,
    index: OnceCell<Option<Index>>,
}

impl Build {
    pub fn new(goal: Goal, unsaved: Unsaved, documents: &Documents) -> Self {
        let recorder = Arc::new(Recorder::new(Arc::new(documents.files(&goal.folder, unsaved))));
        // To open a file must not run a program.
        let sources = Sources::new(Host { files: recorder.clone(), programs: &Sealed, ..documents.host.clone() });
        let (messages, request) = goal.judge(&documents.flags, &sources);
        let mut files = HashMap::default();
        let mut ids = HashMap::default();
        let mut read = sources.paths_read();
        sort_by_key(&mut read, |&(_, file)| (!sources.is_source(file), file));
        for (path, file) in read {
            let path = sources.files().canonical(&path);
            let id = *ids.entry(path.clone()).or_insert(file);
            files.insert(file, File { is_open: documents.is_open(&path), path, id, lines: OnceCell::new() });
        }
        let encoding = documents.client.encoding;
        Self { goal, sources, messages, recorder, request, files, ids, encoding, index: OnceCell::new() }
    }

    pub fn is_current(&self, documents: &Documents) -> bool {
        self.recorder.agrees_with(&documents.files(&self.goal.folder, documents.unsaved()))
    }

    /// Some of the source has not been read.
    pub fn is_cut_short(&self) -> bool {
        self.messages.iter().any(|message| message.is_fatal)
    }

    /// The first call assembles once more, from the same texts.
    pub fn index(&self) -> Option<&Index> {
        self.index.get_or_init(|| Some(Index::new(self, self.request.as_ref()?))).as_ref()
    }

    pub fn reads(&self, path: &Path) -> bool {
        self.ids.contains_key(path)
    }

    /// Whether `span` is in a file that was read as assembly language.
    pub fn is_source(&self, span: Span) -> bool {
        self.sources.is_source(span.file) && self.path(span).is_some_and(|path| FileKind::of(path) == FileKind::Source)
    }

    /// The start of each such file, as a [place](Self::place).
    pub fn source_files(&self) -> impl Iterator<Item = Span> {
        self.ids.values().map(|&file| Span::start_of(file, ChainId::ROOT)).filter(|&start| self.is_source(start))
    }

    /// The file that takes the messages which belong to no other.
    pub fn home(&self) -> PathBuf {
        let first = self.request.as_ref().map(|request| self.sources.files().canonical(&request.job.inputs[0]));
        first.filter(|path| self.reads(path)).unwrap_or_else(|| self.goal.main.clone())
    }

    fn file(&self, span: Span) -> Option<&File> {
        self.files.get(&self.sources.real(span.file))
    }

    /// The same text in a form that can be compared: with no chain and no line marker. Nothing if it is in no file.
    pub fn place(&self, span: Span) -> Option<Span> {
        Some(Span { file: self.file(span)?.id, chain: ChainId::ROOT, ..span })
    }

    pub fn path(&self, span: Span) -> Option<&Path> {
        Some(&self.file(span)?.path)
    }

    /// The rest of the line after each macro call that has led to `span`, the nearest first.
    pub fn arguments_behind(&self, span: Span) -> impl Iterator<Item = Span> {
        let links = self.sources.chains.of(span).take(CALLS_SEARCHED);
        let calls = links.filter(|via| matches!(via, Via::Macro(_))).map(Via::span);
        calls.map(|call| call.at(call.end as usize..self.sources.line_around(call).1.end))
    }

    /// Bytes of the file at `path`, as a [place](Self::place).
    pub fn span(&self, path: &Path, range: std::ops::Range<usize>) -> Option<Span> {
        Some(Span::start_of(*self.ids.get(path)?, ChainId::ROOT).at(range))
    }

    /// A position in a file, as an empty span.
    pub fn cursor(&self, file: Span, position: Position) -> Option<Span> {
        let (lines, text, mark) = self.shown(file)?;
        let offset = lines.offset(text, position).saturating_sub(mark);
        Some(file.at(offset..offset))
    }

    pub fn range(&self, span: Span) -> Option<Range> {
        let (lines, text, mark) = self.shown(span)?;
        let [start, end] = [span.start, span.end].map(|offset| lines.position(text, mark + offset as usize));
        Some(Range { start, end })
    }

    pub fn location(&self, span: Span, documents: &Documents) -> Option<Location> {
        Some(Location { uri: documents.uri_of(self.path(span)?), range: self.range(span)? })
    }

    /// A file's text as the editor has it, and the length of the byte-order mark in that, which spans do not count.
    fn shown(&self, span: Span) -> Option<(&Lines, &[u8], usize)> {
        let file = self.file(span)?;
        let text = self.sources.text(span.file);
        let shown = if file.is_open { self.sources.bytes(span.file) } else { text };
        Some((file.lines.get_or_init(|| Lines::of(shown, self.encoding)), shown, shown.len() - text.len()))
    }
}
