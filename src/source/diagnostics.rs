//! The list of a build's messages.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

use super::limits::Limit;
use super::{Check, Diagnostic, Levels, Place, Result, Severity, Sources, Span};

/// A repeated line's fault is shown once, but costs its time in every round.
const FAULTS: Limit = Limit { max: 500_000, unit: "errors and warnings in a module, counting each repeat" };
/// Each check counts apart, so that a flood of one hides no other.
const KEPT: Limit = Limit { max: 200_000, unit: "messages of one kind" };

const NUL_HINT: &str = "this line holds a NUL byte; if the file is in UTF-16, save it as UTF-8";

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
    /// A source has turned out not to be text that we read, so later messages would be noise.
    is_closed: bool,
}

impl<'s> Diagnostics<'s> {
    pub fn new(sources: &'s Sources) -> Self {
        Self::with_levels(sources, Levels::DEFAULT)
    }

    pub fn with_levels(sources: &'s Sources, levels: &'s Levels) -> Self {
        Self {
            sources,
            levels,
            list: Vec::new(),
            seen: HashSet::default(),
            kept: HashMap::default(),
            pushed: 0,
            is_closed: false,
        }
    }

    /// An empty list for a part of the same build.
    pub fn fork(&self) -> Self {
        Self::with_levels(self.sources, self.levels)
    }

    pub fn sources(&self) -> &'s Sources {
        self.sources
    }

    /// Adds a message, unless its check is allowed or the list has it already.
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        self.pushed += 1;
        if let Some(check) = diagnostic.check {
            let Some(level) = self.levels.of(check) else { return };
            diagnostic.0.severity = level;
        }
        let kind = diagnostic.check.map(|check| check.name);
        let kept = self.kept.get(&kind).copied().unwrap_or(0);
        if diagnostic.is_echo || self.is_closed || (kept > KEPT.max && !diagnostic.is_fatal) {
            return;
        }
        let is_repeat = !self.seen.insert(self.fingerprint(&diagnostic));
        if is_repeat && diagnostic.severity != Severity::Note {
            return;
        }
        if self.is_on_line_with_nul(&diagnostic) {
            diagnostic = diagnostic.help(NUL_HINT).into_fatal();
            self.is_closed = true;
        } else if kept == KEPT.max && !diagnostic.is_fatal {
            diagnostic = diagnostic.replaced_by(format!("{KEPT}; no more are shown"));
        }
        self.kept.insert(kind, kept + 1);
        self.list.push(diagnostic);
    }

    /// A line that is repeated, or a macro that is reached again from the same outermost call, has one fault.
    fn fingerprint(&self, diagnostic: &Diagnostic) -> u64 {
        let hasher = foldhash::quality::FixedState::default();
        let Place::Span(span) = diagnostic.place else {
            return hasher.hash_one((&diagnostic.place, &diagnostic.message));
        };
        let call = self.sources.chains.outermost_call(span).map(Span::unchained);
        hasher.hash_one((span.unchained(), call, &diagnostic.message))
    }

    /// UTF-16 has a NUL beside each letter, so every language stumbles there, each in its own way.
    fn is_on_line_with_nul(&self, diagnostic: &Diagnostic) -> bool {
        let Place::Span(span) = diagnostic.place else { return false };
        diagnostic.severity == Severity::Error && diagnostic.check.is_none() && self.sources.line_has_nul(span)
    }

    /// Whether a message of this check would be kept. If not, there is no need to look for its cause.
    pub fn wants(&self, check: &Check) -> bool {
        self.levels.of(check).is_some() && self.kept.get(&Some(check.name)).is_none_or(|&kept| kept <= KEPT.max)
    }

    /// How many have been pushed, whether they were kept or not.
    pub fn count(&self) -> usize {
        self.pushed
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

    /// Adds to the help of each error so far that `advise` has something to say of.
    pub fn add_help(&mut self, mut advise: impl FnMut(&Diagnostic) -> Option<String>) {
        for error in self.list.iter_mut().filter(|diagnostic| diagnostic.severity == Severity::Error) {
            let advice = advise(error);
            error.0.add_help(advice);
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

    /// All of them as a person reads them, without colours.
    pub fn to_text(&self) -> String {
        self.iter()
            .map(|diagnostic| super::render(diagnostic, self.sources, super::MessageFormat::Human, false))
            .collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Level;

    #[test]
    fn a_flood_of_one_warning_is_cut_short_and_hides_no_other_message() {
        static FLOOD: Check = Check { name: "flood", level: Level::Warning, cause: "" };
        let sources = Sources::default();
        let mut diagnostics = Diagnostics::new(&sources);
        for number in 0..KEPT.max + 10 {
            diagnostics.push(Diagnostic::named(&FLOOD, Place::Nowhere, number.to_string()));
        }
        assert!(!diagnostics.wants(&FLOOD) && !diagnostics.has_errors());
        diagnostics.push(Diagnostic::error(Place::Nowhere, "other"));
        let last = Vec::from_iter(diagnostics.iter().skip(KEPT.max as usize).map(|kept| kept.message.as_str()));
        assert_eq!(last, ["over the limit of 200000 messages of one kind; no more are shown", "other"]);
    }
}
