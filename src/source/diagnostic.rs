//! Errors and warnings as values.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::limits::Limit;
use super::{ChainId, Check, Levels, Sources, Span};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A repeated line's fault is shown once, but costs its time in every round.
const FAULTS: Limit = Limit { max: 500_000, unit: "errors and warnings in a module, counting each repeat" };
/// Each check counts apart, so that a flood of one hides no other.
const KEPT: Limit = Limit { max: 200_000, unit: "messages of one kind" };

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
    pub check: Option<&'static Check>,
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
            check: None,
            place: place.into(),
            message: message.into(),
            notes: Vec::new(),
            help: None,
            is_fatal: false,
            is_echo: false,
        }))
    }

    /// To be pushed, and never returned as an `Err`: the check may be allowed, and then the work must go on.
    #[cold]
    pub fn named(check: &'static Check, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| (it.severity, it.check) = (check.level, Some(check)))
    }

    /// One that no level changes.
    pub(super) fn warning(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| it.severity = Severity::Warning)
    }

    pub fn printed(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| it.severity = Severity::Note)
    }

    #[cold]
    pub fn fatal(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|it| it.is_fatal = true)
    }

    /// `what` is a quoted name, perhaps with its kind before it.
    #[cold]
    pub fn defined_twice(what: &str, second: Span, first: Span) -> Self {
        Self::error(second, format!("{what} is defined twice")).first_definition(first)
    }

    /// Abandons work that rests on a value whose failure has been reported, without a second message.
    pub fn already_reported() -> Self {
        Self::error(Place::Nowhere, "").with(|it| it.is_echo = true)
    }

    /// Reading cannot sensibly go on after it.
    pub fn into_fatal(self) -> Self {
        self.with(|it| it.is_fatal = true)
    }

    pub fn note(self, span: Span, text: impl Into<String>) -> Self {
        self.with(|it| it.notes.push((span, text.into())))
    }

    pub fn first_definition(self, span: Span) -> Self {
        self.note(span, "the first definition")
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        self.maybe_help(Some(text.into()))
    }

    pub fn maybe_help(self, text: Option<String>) -> Self {
        self.with(|it| it.help = text.or(it.help.take()))
    }

    /// It keeps the severity and the name of all that it stands for.
    fn in_place_of_the_rest(self) -> Self {
        self.with(|it| (it.message, it.notes, it.help) = (format!("{KEPT}; no more are shown"), Vec::new(), None))
    }

    fn with(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(&mut self.0);
        self
    }
}

/// "1 word", "2 words".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Source bytes between backquotes, safe to print and of a readable length.
pub fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 200;
    let text = text.as_ref();
    match text.char_indices().nth(LONGEST) {
        Some((cut, ..)) => format!("`{}...`", escaped(&text[..cut])),
        None => format!("`{}`", escaped(text)),
    }
}

/// Text or a file's name, with nothing in it that moves a terminal's cursor or cannot be seen.
pub fn escaped(text: &[u8]) -> Cow<'_, str> {
    if text.iter().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_str_lossy();
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || is_invisible(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown.into()
}

/// A path as a message shows it.
pub fn shown(path: &Path) -> Cow<'_, str> {
    escaped(path.as_os_str().as_encoded_bytes())
}

/// What text from a web page or a word processor brings along unseen, such as a no-break space.
pub fn is_invisible(character: char) -> bool {
    (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The messages of a build, in order, each once.
pub struct Diagnostics<'s> {
    sources: &'s Sources,
    levels: &'s Levels,
    list: Vec<Diagnostic>,
    seen: HashSet<u64>,
    /// How many the list has of each check, and of the messages with no name.
    kept: HashMap<Option<&'static str>, u64>,
    /// Repeats count too.
    pushed: usize,
}

impl<'s> Diagnostics<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Self::with_levels(sources, Levels::DEFAULT)
    }

    pub fn with_levels(sources: &'s Sources, levels: &'s Levels) -> Self {
        Self { sources, levels, list: Vec::new(), seen: HashSet::default(), kept: HashMap::default(), pushed: 0 }
    }

    /// An empty list for a part of the same build.
    pub fn fork(&self) -> Self {
        Self::with_levels(self.sources, self.levels)
    }

    pub fn sources(&self) -> &'s Sources {
        self.sources
    }

    /// A line that is repeated, or a macro that is reached again from the same outermost call, has one fault.
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        self.pushed += 1;
        if let Some(check) = diagnostic.check {
            let Some(level) = self.levels.of(check) else { return };
            diagnostic.0.severity = level;
        }
        let kept = self.kept.entry(diagnostic.check.map(|check| check.name)).or_default();
        if diagnostic.is_echo || (*kept > KEPT.max && !diagnostic.is_fatal) {
            return;
        }
        let unchained = |span: Span| Span { chain: ChainId::ROOT, ..span };
        let (place, call) = match diagnostic.place {
            Place::Span(span) => (unchained(span).into(), self.sources.chains.outermost_call(span).map(unchained)),
            ref place => (place.clone(), None),
        };
        let key = foldhash::quality::FixedState::default().hash_one((place, call, &diagnostic.message));
        if self.seen.insert(key) || diagnostic.severity == Severity::Note {
            *kept += 1;
            let is_last = *kept > KEPT.max && !diagnostic.is_fatal;
            self.list.push(if is_last { diagnostic.in_place_of_the_rest() } else { diagnostic });
        }
    }

    /// Whether a message of this check would be kept. If not, there is no need to look for its cause.
    pub fn wants(&self, check: &Check) -> bool {
        self.levels.of(check).is_some() && self.kept.get(&Some(check.name)).is_none_or(|&kept| kept <= KEPT.max)
    }

    /// Stops the reading of a source that brings nothing but messages.
    #[inline]
    pub fn check_count(&self, place: impl Into<Place>) -> Result<()> {
        FAULTS.check(self.pushed as u64, place)
    }

    /// Records an error and lets the caller go on.
    #[inline]
    pub fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|diagnostic| self.push(diagnostic)).ok()
    }

    pub fn append(&mut self, other: Self) {
        self.extend(other.list);
    }

    pub fn extend(&mut self, more: impl IntoIterator<Item = Diagnostic>) {
        more.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }

    /// Rewrites the words of every message so far.
    pub fn reword(&mut self, change: impl Fn(&str) -> String) {
        for Diagnostic(details) in &mut self.list {
            let notes = details.notes.iter_mut().map(|(_, text)| text);
            for text in notes.chain(&mut details.help).chain([&mut details.message]) {
                *text = change(text);
            }
        }
    }

    pub fn has_errors(&self) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// An error with no name has no reading to go on with, so its statement has left no bytes.
    pub fn has_unnamed_errors(&self) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.severity == Severity::Error && diagnostic.check.is_none())
    }

    /// Reading stopped early, so that names which seem undefined may not be.
    pub fn has_fatal_error(&self) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.is_fatal)
    }

    /// A hint may cost a look at every name, so only the first messages get one.
    pub fn wants_hints(&self) -> bool {
        self.pushed < 50
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_one_warning_is_cut_short_and_hides_no_other_message() {
        static FLOOD: Check = Check { name: "flood", level: Severity::Warning, cause: "" };
        let sources = Sources::default();
        let mut diagnostics = Diagnostics::new(&sources);
        for number in 0..KEPT.max + 10 {
            diagnostics.push(Diagnostic::named(&FLOOD, Place::Nowhere, number.to_string()));
        }
        assert!(!diagnostics.wants(&FLOOD) && !diagnostics.has_errors());
        diagnostics.push(Diagnostic::error(Place::Nowhere, "other"));
        let last = Vec::from_iter(diagnostics.iter().skip(KEPT.max as usize).map(|it| it.message.as_str()));
        assert_eq!(last, ["over the limit of 200000 messages of one kind; no more are shown", "other"]);
    }
}
