//! Errors and warnings as values.

use std::hash::BuildHasher;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;

use super::{ChainId, Sources, Span};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A kind of warning, by whose name `--allow` and `--deny` know it.
#[derive(Debug, PartialEq, Eq)]
pub struct Warning(pub &'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// Something that the source asked to have printed.
    Note,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Nowhere,
    File(PathBuf),
    Span(Span),
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self::Span(span)
    }
}

impl From<&Path> for Place {
    fn from(path: &Path) -> Self {
        Self::File(path.to_owned())
    }
}

/// Boxed, so that a `Result` in the hot loop stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub name: Option<&'static Warning>,
    pub place: Place,
    pub message: String,
    /// Other places that explain the fault.
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Reading on would only repeat the fault, or never end.
    pub is_fatal: bool,
    /// The fault follows from one that has its own message.
    is_echo: bool,
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Diagnostic {
    #[cold]
    pub fn error(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            severity: Severity::Error,
            name: None,
            place: place.into(),
            message: message.into(),
            notes: Vec::new(),
            help: None,
            is_fatal: false,
            is_echo: false,
        }))
    }

    pub fn warning(name: &'static Warning, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| (it.severity, it.name) = (Severity::Warning, Some(name)))
    }

    pub fn printed(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| it.severity = Severity::Note)
    }

    #[cold]
    pub fn fatal(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| it.is_fatal = true)
    }

    /// Abandons work that rests on a value whose failure has been reported, without a second message.
    pub fn already_reported() -> Self {
        Self::error(Place::Nowhere, "").with(|it| it.is_echo = true)
    }

    pub fn note(self, span: Span, text: impl Into<String>) -> Self {
        self.with(|it| it.notes.push((span, text.into())))
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        self.maybe_help(Some(text.into()))
    }

    pub fn maybe_help(self, text: Option<String>) -> Self {
        self.with(|it| it.help = text.or(it.help.take()))
    }

    fn with(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(&mut self.0);
        self
    }
}

/// Source bytes between backquotes, safe to print and of a readable length.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 200;
    let mut shown = String::from("`");
    for (count, character) in text.as_ref().chars().enumerate() {
        if count == LONGEST {
            shown.push_str("...");
            break;
        } else if character.is_control() || is_invisible(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown + "`"
}

/// What text from a web page or a word processor brings along unseen, such as a no-break space.
fn is_invisible(character: char) -> bool {
    (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// What `--allow` and `--deny` asked for. A name wins over `all`, and denying wins over allowing.
#[derive(Clone, Debug, Default)]
pub struct WarningPolicy {
    pub allowed: Vec<String>,
    pub denied: Vec<String>,
}

impl WarningPolicy {
    pub const ALL: &str = "all";

    fn severity(&self, warning: &Warning) -> Option<Severity> {
        for name in [warning.0, Self::ALL] {
            if self.denied.iter().any(|denied| denied == name) {
                return Some(Severity::Error);
            } else if self.allowed.iter().any(|allowed| allowed == name) {
                return None;
            }
        }
        Some(Severity::Warning)
    }
}

/// The messages of a build, in order, each once.
pub struct Diagnostics<'s> {
    sources: &'s Sources,
    list: Vec<Diagnostic>,
    seen: HashSet<u64>,
    /// Repeats count too.
    pushed: usize,
}

impl<'s> Diagnostics<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Self { sources, list: Vec::new(), seen: HashSet::default(), pushed: 0 }
    }

    pub fn sources(&self) -> &'s Sources {
        self.sources
    }

    /// A line that is repeated, or a macro that is reached again from the same outermost call, has one fault.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.pushed += 1;
        let unchained = |span: Span| Span { chain: ChainId::ROOT, ..span };
        let (place, call) = match diagnostic.place {
            Place::Span(span) => (unchained(span).into(), self.sources.outermost_call(span).map(unchained)),
            ref place => (place.clone(), None),
        };
        let key = foldhash::quality::FixedState::default().hash_one((place, call, &diagnostic.message));
        if !diagnostic.is_echo && (self.seen.insert(key) || diagnostic.severity == Severity::Note) {
            self.list.push(diagnostic);
        }
    }

    /// Records an error and lets the caller go on.
    #[inline]
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn append(&mut self, other: Self) {
        other.list.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Reading stopped early, so that names which seem undefined may not be.
    pub fn has_fatal_error(&self) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.is_fatal)
    }

    /// A hint may cost a look at every name, so only the first messages get one.
    pub fn wants_hints(&self) -> bool {
        self.pushed < 50
    }

    pub fn apply(&mut self, policy: &WarningPolicy) {
        self.list.retain_mut(|diagnostic| {
            let severity = diagnostic.name.map_or(Some(diagnostic.severity), |name| policy.severity(name));
            severity.map(|severity| diagnostic.0.severity = severity).is_some()
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }
}
