//! One run of the assembler, kept for as long as its files do not change.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use lsp_types::{Location, Position, Range};

use super::diagnostics;
use super::documents::Documents;
use super::files::Unsaved;
use super::index::Index;
use super::text::{Encoding, Lines};
use crate::host::{Host, Recorder, Sealed};
use crate::program::DebugInfo;
use crate::project::{Project, Request, Settings};
use crate::source::PROJECT_FILE;
use crate::source::{ChainId, Diagnostics, FileId, Sources, Span};

#[derive(Clone, PartialEq)]
pub struct Goal {
    /// Where the build is started.
    pub folder: PathBuf,
    pub has_project_file: bool,
    /// In place of the project's sources.
    pub source: Option<PathBuf>,
    pub fallback_target: Option<String>,
}

impl Goal {
    /// Nothing if there is a fault, or nothing to build.
    fn request(&self, faults: &mut Diagnostics) -> Option<Request> {
        let sources = faults.sources();
        let settings = Settings { sources: Vec::from_iter(self.source.clone()), ..Settings::default() };
        let mut project = Project::new(settings, self.has_project_file.then_some(Path::new(PROJECT_FILE)), faults);
        if project.settings.sources.is_empty() {
            return None;
        }
        project.settings.target = project.settings.target.or(self.fallback_target.clone());
        let mut request = faults.report(project.into_request(sources))?.with_environment(sources.host());
        // Debug information waits for the first question, unless a check needs it.
        request.job.wanted.debug_info = request.checks_need_debug_info();
        request.job.wanted.transcript = false;
        request.views.clear();
        Some(request)
    }
}

/// A file that the editor can show.
struct File {
    path: PathBuf,
    is_open: bool,
    lines: OnceCell<Lines>,
}

pub struct Build {
    pub goal: Goal,
    pub sources: Sources,
    pub diagnostics: BTreeMap<PathBuf, Vec<lsp_types::Diagnostic>>,
    /// Some of the source has not been read.
    pub is_cut_short: bool,
    recorder: Arc<Recorder>,
    request: Option<Request>,
    files: HashMap<FileId, File>,
    /// By canonical path. Of a file that was read under several spellings, one stands for all.
    ids: HashMap<PathBuf, FileId>,
    encoding: Encoding,
    index: OnceCell<Option<Index>>,
}

impl Build {
    pub fn new(goal: Goal, unsaved: Unsaved, documents: &Documents) -> Self {
        let recorder = Arc::new(Recorder::new(Arc::new(documents.files(&goal.folder, unsaved))));
        // To open a file must not run a program.
        let sources = Sources::new(Host { files: recorder.clone(), programs: &Sealed, ..documents.host.clone() });
        let mut faults = Diagnostics::new(&sources);
        let request = goal.request(&mut faults);
        let mut messages = Vec::from_iter(faults.iter().cloned());
        if let Some(request) = &request {
            messages.extend(request.build(&sources).diagnostics.iter().cloned());
        }
        let file = |(path, id): (PathBuf, _)| {
            let path = sources.files().canonical(&path);
            (id, File { is_open: documents.open.contains_key(&path), path, lines: OnceCell::new() })
        };
        let files: HashMap<_, _> = sources.paths_read().into_iter().map(file).collect();
        let mut build = Self {
            ids: files.iter().map(|(&id, file)| (file.path.clone(), id)).collect(),
            is_cut_short: messages.iter().any(|message| message.is_fatal),
            diagnostics: BTreeMap::new(),
            encoding: documents.encoding,
            index: OnceCell::new(),
            goal,
            sources,
            recorder,
            request,
            files,
        };
        build.diagnostics = diagnostics::by_file(&messages, &build, documents);
        build
    }

    pub fn is_current(&self, documents: &Documents) -> bool {
        self.recorder.agrees_with(&documents.files(&self.goal.folder, documents.unsaved()))
    }

    /// Assembles once more, from the same texts.
    pub fn debug_info(&self) -> Option<DebugInfo> {
        self.request.as_ref()?.debug_info(&self.sources)
    }

    pub fn index(&self) -> Option<&Index> {
        let make = || Some(Index::new(self, self.request.as_ref()?.machine.vocabulary(), self.debug_info()));
        self.index.get_or_init(make).as_ref()
    }

    pub fn reads(&self, path: &Path) -> bool {
        self.ids.contains_key(path)
    }

    /// The start of each file that was read as source.
    pub fn source_files(&self) -> impl Iterator<Item = Span> {
        let read = self.files.keys().filter(|&&file| self.sources.is_source(file));
        read.filter_map(|&file| self.place(Span::start_of(file, ChainId::ROOT)))
    }

    /// The file that takes the messages which belong to no other.
    pub fn home(&self) -> PathBuf {
        let files = self.sources.files();
        let first = self.request.as_ref().map(|request| files.canonical(&request.job.inputs[0]));
        let first = first.filter(|path| self.reads(path));
        self.goal.source.clone().or(first).unwrap_or_else(|| files.canonical(Path::new(PROJECT_FILE)))
    }

    /// The same text in a form that can be compared: with no chain and no line marker. Nothing if it is in no file.
    pub fn place(&self, span: Span) -> Option<Span> {
        Some(Span { file: self.ids[self.path(span)?], chain: ChainId::ROOT, ..span })
    }

    pub fn path(&self, span: Span) -> Option<&Path> {
        Some(&self.files.get(&self.sources.real(span.file))?.path)
    }

    /// Bytes of the file at `path`, as a [place](Self::place).
    pub fn span(&self, path: &Path, range: std::ops::Range<usize>) -> Option<Span> {
        Some(Span::start_of(*self.ids.get(path)?, ChainId::ROOT).at(range))
    }

    pub fn cursor(&self, path: &Path, position: Position) -> Option<Span> {
        let file = self.span(path, 0..0)?;
        let (lines, text, mark) = self.shown(file)?;
        let offset = lines.offset(text, position).saturating_sub(mark);
        Some(file.at(offset..offset))
    }

    pub fn range(&self, span: Span) -> Option<Range> {
        let (lines, text, mark) = self.shown(span)?;
        let [start, end] = [span.start, span.end].map(|offset| lines.position(text, mark + offset as usize));
        Some(Range::new(start, end))
    }

    pub fn location(&self, span: Span, documents: &Documents) -> Option<Location> {
        Some(Location::new(documents.uri_of(self.path(span)?), self.range(span)?))
    }

    /// A file's text as the editor has it, and the length of the byte-order mark in that, which spans do not count.
    fn shown(&self, span: Span) -> Option<(&Lines, &[u8], usize)> {
        let file = self.files.get(&self.sources.real(span.file))?;
        let text = self.sources.text(span.file);
        let shown = if file.is_open { self.sources.bytes(span.file) } else { text };
        Some((file.lines.get_or_init(|| Lines::of(shown, self.encoding)), shown, shown.len() - text.len()))
    }
}
