//! A build's messages as the protocol wants them, and which of those the editor has.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::{Rc, Weak};

use foldhash::HashSet;
use serde::Serialize;
use serde_json::{Value, json};
use tiny_sort::stable::sort_by_key;

use super::build::Build;
use super::documents::Documents;
use super::protocol::{Location, Range};
use crate::source::{self, Diagnostic, Place, Severity, Span, Via};

/// Of a longer chain, only the outermost call is added.
const LINKS_SHOWN: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    pub range: Range,
    severity: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    source: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related_information: Vec<Related>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Related {
    location: Location,
    message: String,
}

/// What the editor has been told.
#[derive(Default)]
pub struct Published {
    by_uri: BTreeMap<String, Vec<Shown>>,
    /// The builds and the revision of the documents that it came from. While those stay, there is no news.
    builds: Vec<Weak<Build>>,
    revision: u64,
}

impl Published {
    /// Gives the parameters of a notification for each document that has been edited, or whose messages have changed.
    pub fn update(&mut self, builds: &[Rc<Build>], documents: &Documents) -> Vec<Value> {
        let revision = documents.revision;
        if revision == self.revision && builds.iter().map(Rc::as_ptr).eq(self.builds.iter().map(Weak::as_ptr)) {
            return Vec::new();
        }
        let current = by_uri(builds, documents);
        let mut due = BTreeSet::from_iter(current.keys().chain(self.by_uri.keys()));
        due.retain(|&uri| current.get(uri) != self.by_uri.get(uri));
        due.extend(documents.open.iter().filter(|document| document.is_edited).map(|document| &document.uri));
        let mut due = Vec::from_iter(due);
        // An editor may take two spellings for one document, so the old one is cleared before the new one is filled.
        sort_by_key(&mut due, |&uri| current.contains_key(uri));
        let news = due.into_iter().map(|uri| params(uri, current.get(uri).map_or(&[], Vec::as_slice), documents));
        let news = news.collect();
        *self = Self { by_uri: current, builds: builds.iter().map(Rc::downgrade).collect(), revision };
        news
    }
}

fn params(uri: &str, list: &[Shown], documents: &Documents) -> Value {
    let mut params = json!({ "uri": uri, "diagnostics": list });
    let version = documents.open.iter().find(|document| document.uri == uri).and_then(|document| document.version);
    if let Some(version) = version.filter(|_| documents.client.reads_versions()) {
        params["version"] = version.into();
    }
    params
}

fn by_uri(builds: &[Rc<Build>], documents: &Documents) -> BTreeMap<String, Vec<Shown>> {
    let mut by_path: BTreeMap<PathBuf, Vec<Shown>> = BTreeMap::new();
    // Two builds may share a file, and its faults.
    let mut seen = HashSet::default();
    for build in builds {
        for (path, shown) in build.messages.iter().map(|message| show(message, build, documents)) {
            if seen.insert((path.clone(), shown.clone())) {
                by_path.entry(path).or_default().push(shown);
            }
        }
    }
    let mut by_uri = BTreeMap::new();
    for (path, list) in by_path {
        by_uri.extend(documents.at(&path).map(|document| (document.uri.clone(), list.clone())));
        by_uri.insert(documents.uri_of(&path), list);
    }
    by_uri
}

/// With the file in which it is shown.
pub fn show(message: &Diagnostic, build: &Build, documents: &Documents) -> (PathBuf, Shown) {
    let (path, range, mut text) = match anchor(&message.place, build) {
        Ok((path, range)) => (path, range, String::new()),
        Err(prefix) => (build.home(), Range::default(), prefix),
    };
    text += &message.message;
    text.extend(message.help.iter().map(|help| format!("\n{help}")));
    let mut related_information = Vec::new();
    if documents.client.shows_related_places() {
        related_information = related(message, build, documents);
    } else {
        text.extend(message.notes.iter().map(|(span, note)| format!("\n{}: {note}", build.sources.position(*span))));
    }
    let severity = match message.severity {
        Severity::Error => 1,
        Severity::Warning => 2,
        Severity::Note => 3,
    };
    let code = message.check.map(|check| check.name);
    (path, Shown { range, severity, code, source: "polyasm", message: text, related_information })
}

/// Where the editor can show `place`; or else how a message names it.
fn anchor(place: &Place, build: &Build) -> Result<(PathBuf, Range), String> {
    match place {
        Place::Nowhere => Err(String::new()),
        Place::File(path) => match build.sources.files().canonical(path) {
            file if build.reads(&file) || file == build.goal.main => Ok((file, Range::default())),
            _ => Err(format!("{}: ", source::shown(path))),
        },
        Place::Span(span) => match build.path(*span).zip(build.range(*span)) {
            Some((path, range)) => Ok((path.to_owned(), range)),
            None => Err(format!("{}: ", build.sources.position(*span))),
        },
    }
}

fn related(message: &Diagnostic, build: &Build, documents: &Documents) -> Vec<Related> {
    let mut places = message.notes.clone();
    if let Place::Span(span) = message.place {
        let mut links = Vec::from_iter(build.sources.chains.of(span).take(LINKS_SHOWN));
        let outermost =
            build.sources.chains.outermost_call(span).filter(|&call| links.iter().all(|via| via.span() != call));
        links.extend(outermost.map(Via::Macro));
        places.extend(links.into_iter().map(|via| match via {
            Via::Include(span) => (span, "included from here".into()),
            Via::Macro(span) => (span, "in the macro that is called here".into()),
        }));
    }
    let located = |(span, message): (Span, _)| Some(Related { location: build.location(span, documents)?, message });
    places.into_iter().filter_map(located).collect()
}
