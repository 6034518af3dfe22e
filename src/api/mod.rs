//! The library's public surface: a build from text in memory.

#[cfg(fuzzing)]
pub mod fuzzing;

use std::fmt;
use std::path::PathBuf;

use crate::host::{Host, MemoryFiles};
use crate::project::{Project, Settings, parse_words};
use crate::source::{self, Diagnostics, MessageFormat, Place, Position, Sources, render};

/// A machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Uxn, in today's Uxntal.
    Uxn,
    /// The DCPU-16, version 1.7.
    Dcpu16,
    /// The Data General Nova.
    Nova,
    /// Audr32.
    Audr32,
    /// The Z80 and its relatives, in the language of z88dk's z80asm.
    Z80,
}

impl Target {
    fn name(self) -> &'static str {
        match self {
            Self::Uxn => "uxn",
            Self::Dcpu16 => "dcpu16",
            Self::Nova => "nova",
            Self::Audr32 => "audr32",
            Self::Z80 => "z80",
        }
    }
}

/// What `polyasm build` does, on files that are only in memory. Whatever its flags, it reads no file or
/// environment variable, writes nothing, and starts no program or thread.
///
/// ```
/// use polyasm::{Build, Target};
///
/// let outcome = Build::new(Target::Z80)
///     .flags(["--cpu=z180", "-D", "COUNT=3", "--sym", "main.map"])
///     .input("main.asm", "include \"lib.inc\" \\ start: ld b,COUNT \\ square")
///     .file("lib.inc", "#define square ld c,b \\ mlt bc")
///     .run();
/// assert_eq!(outcome.program(), Some(&[0x06, 0x03, 0x48, 0xed, 0x4c][..]));
/// assert_eq!(outcome.files[1].name.to_str(), Some("main.map"));
/// ```
#[derive(Clone, Debug)]
pub struct Build {
    target: Target,
    flags: Vec<String>,
    inputs: Vec<PathBuf>,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Build {
    /// A build with no input yet.
    pub fn new(target: Target) -> Self {
        Self { target, flags: Vec::new(), inputs: Vec::new(), files: Vec::new() }
    }

    /// Adds a source, an object or a library, as if it were named on the command line.
    #[must_use]
    pub fn input(mut self, name: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        let name = name.into();
        self.inputs.push(name.clone());
        self.file(name, content)
    }

    /// Adds a file for the sources to include, or for a flag to name.
    #[must_use]
    pub fn file(mut self, name: impl Into<PathBuf>, content: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.into(), content.into()));
        self
    }

    /// Adds words as `polyasm build` takes them. A bad one becomes an error of the outcome.
    #[must_use]
    pub fn flags(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.flags.extend(words.into_iter().map(Into::into));
        self
    }

    /// Assembles and links.
    pub fn run(&self) -> Outcome {
        match parse_words(self.command_line()) {
            Ok(settings) => self.carry_out(settings),
            Err(error) => Outcome::refusal(&error, &Sources::default()),
        }
    }

    fn command_line(&self) -> Vec<PathBuf> {
        let words = ["--target", self.target.name()].into_iter().chain(self.flags.iter().map(String::as_str));
        words.chain(["--"]).map(PathBuf::from).chain(self.inputs.iter().cloned()).collect()
    }

    fn carry_out(&self, settings: Settings) -> Outcome {
        let sources = Sources::new(Host::sealed(MemoryFiles::new(self.files.iter().cloned())));
        let project = Project::new(settings, None, &mut Diagnostics::new(&sources));
        let request = match project.into_request(&sources) {
            Ok(request) => request,
            Err(error) => return Outcome::refusal(&error, &sources),
        };
        let built = request.build(&sources);
        Outcome {
            files: built.outputs.into_iter().map(|output| File { name: output.path, bytes: output.bytes }).collect(),
            diagnostics: built.diagnostics.iter().map(|message| Diagnostic::new(message, &sources)).collect(),
        }
    }
}

/// What a build made, and what it had to say.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The program first, and then any others. There are none after an error.
    pub files: Vec<File>,
    /// Errors and warnings, in order.
    pub diagnostics: Vec<Diagnostic>,
}

impl Outcome {
    fn refusal(error: &source::Diagnostic, sources: &Sources) -> Self {
        Self { files: Vec::new(), diagnostics: vec![Diagnostic::new(error, sources)] }
    }

    /// The main output, unless there was an error.
    pub fn program(&self) -> Option<&[u8]> {
        self.files.first().map(|file| file.bytes.as_slice())
    }
}

/// An output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Where `polyasm build` would write it.
    pub name: PathBuf,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// An error, a warning, or something that a source printed. It displays as the command line shows it, without colours.
///
/// ```
/// use polyasm::{Build, Target};
///
/// let outcome = Build::new(Target::Dcpu16).input("a.dasm", ":main jsr mian").run();
/// let error = &outcome.diagnostics[0];
/// assert!(error.is_error && outcome.program().is_none());
/// assert_eq!((error.line, error.column), (Some(1), Some(11)));
/// assert!(error.to_string().contains("did you mean `main`?"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it failed the build.
    pub is_error: bool,
    /// One line, with no place.
    pub message: String,
    /// The file that it is about.
    pub file: Option<PathBuf>,
    /// Counted from 1.
    pub line: Option<u64>,
    /// In characters, counted from 1.
    pub column: Option<u64>,
    rendered: String,
}

impl Diagnostic {
    fn new(diagnostic: &source::Diagnostic, sources: &Sources) -> Self {
        let (file, line, column) = match diagnostic.place {
            Place::Nowhere => (None, None, None),
            Place::File(ref path) => (Some(path.clone()), None, None),
            Place::Span(span) => {
                let Position { path, line, column } = sources.position(span);
                (
                    Some(path.to_owned()),
                    u64::try_from(line).ok().filter(|&line| line > 0),
                    column.map(|column| column as u64),
                )
            }
        };
        Self {
            is_error: diagnostic.severity == source::Severity::Error,
            message: diagnostic.message.clone(),
            file,
            line,
            column,
            rendered: render(diagnostic, sources, MessageFormat::Human, false),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.rendered.trim_end())
    }
}

impl std::error::Error for Diagnostic {}
