//! The words of a call from left to right, with the lists, patterns and files that they name.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;

use super::options::{Effect, Settings};
use super::outputs::{beside_source, is_up_to_date};
use super::words::{is_option, split, unquoted, with_variables};
use crate::cli::host::{Disk, is_saved, write_all};
use crate::host::{Files, Pattern, Wildcards, normalised_path};
use crate::machines::z80::paths::look_up;
use crate::machines::z80::{Input, Library, m4};
use crate::output::Guard;
use crate::program::Output;
use crate::source::limits::Limit;
use crate::source::text::lines;
use crate::source::{ChainId, Diagnostic, Diagnostics, FileId, Place, Result, Span, quoted_path};

const WORDS: Limit = Limit { max: 1_000_000, unit: "words and list lines in a call" };

pub enum Refusal {
    Help,
    Version,
    BadCommandLine,
}

pub enum File {
    Source(PathBuf),
    Object(PathBuf),
    /// Under `-d`, an object that is named, and is no older than the source beside it.
    Either {
        source: PathBuf,
        object: PathBuf,
    },
}

impl File {
    pub fn as_input(&self) -> Input<'_> {
        match self {
            Self::Source(path) => Input::Source(path),
            Self::Object(path) => Input::Object(path),
            Self::Either { source, object } => Input::Either { source, object },
        }
    }

    /// The one that outputs are named after.
    pub fn path(&self) -> &Path {
        let (Self::Source(path) | Self::Object(path) | Self::Either { source: path, .. }) = self;
        path
    }
}

#[derive(Default)]
pub struct Found<'s> {
    /// At least one, unless there was an error.
    pub files: Vec<File>,
    pub libraries: Vec<Library<'s>>,
}

/// Work that is still to do, kept on a stack so that lists may nest to any depth.
enum Item {
    Option(Vec<u8>),
    Name(Vec<u8>),
    List(PathBuf),
    EndOfList,
}

pub struct Scanner<'a, 's> {
    settings: Settings,
    found: Found<'s>,
    diagnostics: &'a mut Diagnostics<'s>,
    pending: Vec<(Item, Place)>,
    open_lists: Vec<FileId>,
    /// Those of the open lists, and of any that they have read.
    list_folders: Vec<PathBuf>,
    /// What m4 has made, by its index among the files.
    expansions: Vec<(usize, Output)>,
}

impl<'a, 's> Scanner<'a, 's> {
    pub fn new(diagnostics: &'a mut Diagnostics<'s>) -> Self {
        Self {
            settings: Settings::new(),
            found: Found::default(),
            diagnostics,
            pending: vec![],
            open_lists: vec![],
            list_folders: vec![],
            expansions: vec![],
        }
    }

    pub fn scan(mut self, arguments: &[OsString]) -> Result<(Settings, Found<'s>), Refusal> {
        let preset = env::var_os("Z80ASM").unwrap_or_default();
        let preset = split(preset.as_encoded_bytes())
            .into_iter()
            .map(|word| if is_option(&unquoted(word)) { word.to_vec() } else { with_variables(word) });
        let words = preset.chain(arguments.iter().map(|word| with_variables(word.as_encoded_bytes())));
        let mut has_options = true;
        for word in words.map(|word| unquoted(&word)).filter(|word| !word.is_empty()) {
            match word.as_slice() {
                b"--" if has_options => has_options = false,
                _ if has_options && is_option(&word) => self.pending.push((Item::Option(word), Place::Nowhere)),
                _ => self.pending.push((Item::Name(word), Place::Nowhere)),
            }
        }
        self.pending.reverse();

        let mut count = 0;
        while let Some((item, place)) = self.pending.pop() {
            let outcome = match item {
                Item::Option(word) => self.option(&word, &place)?,
                Item::Name(name) => self.name(&name, &place),
                Item::List(path) => self.open_list(&path, &place),
                Item::EndOfList => self.close_list(),
            };
            self.diagnostics.report(outcome);
            if self.diagnostics.report(WORDS.spend(&mut count, 1, place)).is_none() {
                break;
            }
        }
        self.settings.finish().map_err(|message| self.refuse(message, Place::Nowhere))?;
        if self.found.files.is_empty() && !self.diagnostics.has_errors() {
            return Err(self.refuse("no input file".into(), Place::Nowhere));
        }
        if !self.expansions.is_empty() && !self.diagnostics.has_errors() {
            let saved = self.save_expansions();
            self.diagnostics.report(saved);
        }
        Ok((self.settings, self.found))
    }

    /// They are saved before anything is assembled, since other sources may include them.
    fn save_expansions(&mut self) -> Result<()> {
        let sources = self.diagnostics.sources();
        let (indices, outputs): (HashSet<usize>, Vec<Output>) = self.expansions.drain(..).unzip();
        for (_, file) in self.found.files.iter().enumerate().filter(|(index, _)| !indices.contains(index)) {
            sources.register_input(file.path());
        }
        // A pattern may match both `NAME.m4` and the NAME that an earlier call saved, and a list may name one twice.
        let mut seen = HashSet::default();
        let is_new = |output: &&Output| !is_saved(output) && seen.insert((output.path.clone(), output.bytes.clone()));
        let changed = Vec::from_iter(outputs.iter().filter(is_new).cloned());
        let mut guard = Guard::new(sources);
        changed.iter().try_for_each(|output| guard.admit(&output.path))?;
        write_all(&changed)
    }

    fn refuse(&mut self, message: String, place: Place) -> Refusal {
        self.diagnostics.push(Diagnostic::error(place, message).help("`z80asm -h` lists the options"));
        Refusal::BadCommandLine
    }

    fn option(&mut self, word: &[u8], place: &Place) -> Result<Result<()>, Refusal> {
        match self.settings.take(word).map_err(|message| self.refuse(message, place.clone()))? {
            Effect::None => Ok(Ok(())),
            Effect::Help => Err(Refusal::Help),
            Effect::Version => Err(Refusal::Version),
            Effect::SearchLibrary(name) => {
                let library = Library::find(&name, &self.settings.link.library_path, self.diagnostics.sources());
                Ok(library.map(|library| self.found.libraries.push(library)))
            }
        }
    }

    fn look_up(&self, name: &Path) -> Option<PathBuf> {
        look_up(name, self.settings.options.include_path.iter().chain(&self.list_folders), self.diagnostics.sources())
    }

    fn name(&mut self, word: &[u8], place: &Place) -> Result<()> {
        let list = word.strip_prefix(b"@");
        let name = list.map_or(word, <[u8]>::trim_ascii_start).to_path_lossy();
        let missing = |what| Diagnostic::error(place.clone(), format!("{what} {}", quoted_path(&name)));
        let paths = if let Some(pattern) = Pattern::new(&name, Wildcards::Plain) {
            let matches =
                Disk.matches(&pattern).map_err(|limit| Diagnostic::error(place.clone(), limit.to_string()))?;
            if matches.is_empty() {
                return Err(missing("no file matches"));
            }
            matches.iter().map(|path| normalised_path(path)).collect()
        } else {
            let found =
                if list.is_some() || m4::is_input(&name) { self.look_up(&name) } else { self.find_input(&name) };
            vec![found.ok_or_else(|| missing("cannot find the file"))?]
        };
        if list.is_some() {
            self.pending.extend(paths.into_iter().rev().map(|path| (Item::List(path), place.clone())));
            return Ok(());
        }
        paths.into_iter().try_for_each(|path| self.add_file(path))
    }

    fn find_input(&self, name: &Path) -> Option<PathBuf> {
        let others = || {
            [name.with_added_extension("asm"), name.with_added_extension("o"), beside_source(&self.settings, name, "o")]
        };
        self.look_up(name).or_else(|| others().iter().find_map(|other| self.look_up(other)))
    }

    fn add_file(&mut self, mut path: PathBuf) -> Result<()> {
        if m4::is_input(&path) {
            let text = m4::expand(&path, &self.settings.m4_arguments, self.diagnostics)?;
            path.set_extension("");
            self.expansions.push((self.found.files.len(), Output::new(&path, text)));
        }
        let file = match path.extension() {
            Some(ending) if ending == "o" => self.object_or_its_source(path),
            _ => File::Source(path),
        };
        self.found.files.push(file);
        Ok(())
    }

    fn object_or_its_source(&self, object: PathBuf) -> File {
        if !self.settings.keeps_fresh_objects {
            return File::Object(object);
        }
        let source = object.with_extension("asm");
        match is_up_to_date(&object, &source) {
            Some(true) => File::Either { source, object },
            Some(false) => File::Source(source),
            None => File::Object(object),
        }
    }

    fn open_list(&mut self, path: &Path, place: &Place) -> Result<()> {
        let sources = self.diagnostics.sources();
        let file = sources.read_input(path)?;
        let identity = sources.identity(file);
        let is_same = |&open: &FileId| open == file || (identity.is_some() && sources.identity(open) == identity);
        if self.open_lists.iter().any(is_same) {
            return Err(Diagnostic::error(place.clone(), format!("the list {} includes itself", quoted_path(path))));
        }
        let text = sources.source_text(file)?;
        self.open_lists.push(file);
        self.list_folders.extend(
            path.parent()
                .map(Path::to_owned)
                .filter(|folder| !self.list_folders.contains(folder) && folder != Path::new("")),
        );
        let first = self.pending.len();
        for line in lines(text) {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            let place = Span::start_of(file, ChainId::ROOT).at(start..start + line.len()).into();
            match unquoted(&with_variables(line)).trim_ascii() {
                [] | [b';' | b'#', ..] => {}
                word if is_option(word) => self.pending.push((Item::Option(word.to_vec()), place)),
                word => self.pending.push((Item::Name(word.to_vec()), place)),
            }
        }
        self.pending.push((Item::EndOfList, Place::Nowhere));
        self.pending[first..].reverse();
        Ok(())
    }

    fn close_list(&mut self) -> Result<()> {
        self.open_lists.pop();
        if self.open_lists.is_empty() {
            self.list_folders.clear();
        }
        Ok(())
    }
}
