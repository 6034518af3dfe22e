//! Errors and warnings as values.

use std::ops::Deref;
use std::path::{Path, PathBuf};

use super::{Check, Edit, Hint, Sources, Span};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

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
pub struct Diagnostic(pub(super) Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub check: Option<&'static Check>,
    pub place: Place,
    pub message: String,
    /// Other places that explain the fault.
    pub notes: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Each is a way to mend the fault, the likeliest first.
    pub edits: Vec<Edit>,
    /// Reading on would only repeat the fault, or never end.
    pub is_fatal: bool,
    /// The fault follows from one that has its own message.
    pub(super) is_echo: bool,
    /// The fault is a name that nothing defines.
    pub is_undefined_name: bool,
}

impl Details {
    pub(super) fn add_help(&mut self, text: Option<String>) {
        let Some(text) = text else { return };
        let help = self.help.get_or_insert_default();
        if !help.is_empty() {
            help.push_str(if help.ends_with('?') { " " } else { "; " });
        }
        help.push_str(&text);
    }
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
            edits: Vec::new(),
            is_fatal: false,
            is_echo: false,
            is_undefined_name: false,
        }))
    }

    /// To be pushed, and never returned as an `Err`: the check may be allowed, and then the work must go on.
    #[cold]
    pub fn named(check: &'static Check, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|details| {
            details.severity = check.level.severity();
            details.check = Some(check);
        })
    }

    /// One that no level changes.
    pub fn warning(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|details| details.severity = Severity::Warning)
    }

    pub fn printed(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).with(|details| details.severity = Severity::Note)
    }

    #[cold]
    pub fn fatal(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self::error(place, message).into_fatal()
    }

    /// For a fault that a reader knows only by the number of its line. Line 0 stands for the whole file.
    pub fn on_line(path: &Path, (line, message): (usize, String), sources: &Sources) -> Self {
        let place = if line == 0 { Place::from(path) } else { sources.stored_place(path, line as i32).into() };
        Self::error(place, message)
    }

    /// `what` is a quoted name, perhaps with its kind before it.
    #[cold]
    pub fn defined_twice(what: &str, second: Span, first: Span) -> Self {
        Self::error(second, format!("{what} is defined twice")).first_definition(first)
    }

    /// Marks the fault as a name that nothing defines.
    pub fn of_undefined_name(self) -> Self {
        self.with(|details| details.is_undefined_name = true)
    }

    /// Abandons work that rests on a value whose failure has been reported, without a second message.
    pub fn already_reported() -> Self {
        Self::error(Place::Nowhere, "").with(|details| details.is_echo = true)
    }

    /// Puts a message that has no place in a file.
    pub fn or_in(self, path: &Path) -> Self {
        if self.place == Place::Nowhere { self.with(|details| details.place = path.into()) } else { self }
    }

    /// Puts a message that has no place at `span`.
    pub fn or_at(mut self, span: Span) -> Self {
        if self.place == Place::Nowhere {
            self.0.place = span.into();
        }
        self
    }

    /// Reading cannot sensibly go on after it.
    pub fn into_fatal(self) -> Self {
        self.with(|details| details.is_fatal = true)
    }

    pub fn note(self, span: Span, text: impl Into<String>) -> Self {
        self.with(|details| details.notes.push((span, text.into())))
    }

    pub fn first_definition(self, span: Span) -> Self {
        self.note(span, "the first definition")
    }

    pub fn help(self, text: impl Into<String>) -> Self {
        self.maybe_help(Some(text.into()))
    }

    pub fn maybe_help(self, text: Option<String>) -> Self {
        self.hint(text.map(Hint::from))
    }

    /// Replaces the help, and the edits that go with it.
    pub fn hint(self, hint: Option<Hint>) -> Self {
        let Some(Hint { text, edit }) = hint else { return self };
        self.with(|details| {
            details.help = Some(text);
            details.edits = Vec::from_iter(edit);
        })
    }

    /// Adds an edit. Call it after the help is given.
    pub fn fix(self, edit: impl Into<Option<Edit>>) -> Self {
        self.with(|details| details.edits.extend(edit.into()))
    }

    /// Adds to the help, where [`Self::help`] would replace it.
    pub fn more_help(self, text: Option<String>) -> Self {
        self.with(|details| details.add_help(text))
    }

    /// Another message of the same severity and name, at the same place.
    pub(super) fn replaced_by(self, message: String) -> Self {
        self.with(|details| {
            details.message = message;
            details.notes.clear();
            details.help = None;
            details.edits.clear();
        })
    }

    fn with(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(&mut self.0);
        self
    }
}
