//! Which builds the open files call for.
//!
//! Each `polyasm.toml` above an open file, or above the root, is built. An open file that no other build reads is then
//! built alone, as `polyasm check FILE` would.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lsp_types::{Diagnostic, Location, PublishDiagnosticsParams, TextDocumentPositionParams};

use super::build::{Build, Goal};
use super::documents::Documents;
use super::text::Encoding;
use crate::host::{Files, Host};
use crate::project::find_project_file;
use crate::source::PROJECT_FILE;
use crate::source::Span;

pub struct Workspace {
    pub documents: Documents,
    pub builds: Vec<Build>,
    /// From the editor's settings.
    target: Option<String>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
}

impl Workspace {
    pub fn new(host: Host, root: PathBuf, target: Option<String>, encoding: Encoding) -> Self {
        let documents = Documents { open: BTreeMap::new(), host, root, encoding };
        Self { documents, builds: Vec::new(), target, published: BTreeMap::new() }
    }

    /// Brings the builds up to date, and gives the diagnostics that the editor lacks.
    pub fn refresh(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut old = std::mem::take(&mut self.builds);
        let goals = self.goals(&old);
        old.retain(|build| build.is_current(&self.documents));
        for goal in goals {
            if goal.source.as_ref().is_some_and(|source| self.builds.iter().any(|build| build.reads(source))) {
                continue;
            }
            let kept = old.iter().position(|build| build.goal == goal).map(|index| old.swap_remove(index));
            let build = kept.unwrap_or_else(|| Build::new(goal, self.documents.unsaved(), &self.documents));
            self.builds.retain(|other| other.goal.source.as_ref().is_none_or(|source| !build.reads(source)));
            self.builds.push(build);
        }
        self.news()
    }

    /// Projects first. Then come the files that were built alone last time, since they may include the rest.
    fn goals(&self, old: &[Build]) -> Vec<Goal> {
        let Documents { open, root, .. } = &self.documents;
        let files = self.documents.files(root, self.documents.unsaved());
        let project_of =
            |folder: &Path| Some(files.canonical(folder.join(find_project_file(folder, &files)?).parent()?));
        let mut projects = BTreeSet::from_iter(project_of(root));
        let mut alone = Vec::new();
        for (path, folder) in open.keys().filter_map(|path| Some((path, path.parent()?))) {
            let project = project_of(folder);
            projects.extend(project.clone());
            if !path.ends_with(PROJECT_FILE) {
                let folder = project.as_deref().unwrap_or(if path.starts_with(root) { root } else { folder });
                alone.push(self.goal(folder.to_owned(), project.is_some(), Some(path.clone())));
            }
        }
        alone.sort_by_key(|goal| !old.iter().any(|build| build.goal == *goal));
        projects.into_iter().map(|folder| self.goal(folder, true, None)).chain(alone).collect()
    }

    fn goal(&self, folder: PathBuf, has_project_file: bool, source: Option<PathBuf>) -> Goal {
        Goal { folder, has_project_file, source, fallback_target: self.target.clone() }
    }

    fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        let mut current: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
        for (path, found) in self.builds.iter().flat_map(|build| &build.diagnostics) {
            // Two builds may share a file, and its faults.
            let known = current.entry(path.clone()).or_default();
            let fresh = Vec::from_iter(found.iter().filter(|message| !known.contains(message)).cloned());
            known.extend(fresh);
        }
        let paths =
            BTreeSet::from_iter(current.keys().chain(self.published.keys()).chain(self.documents.open.keys()).cloned());
        let mut news = Vec::new();
        for path in paths {
            let uri = self.documents.uri_of(&path);
            let document = self.documents.open.get_mut(&path);
            let version = document.as_ref().map(|document| document.version);
            let is_edited = document.is_some_and(|document| std::mem::take(&mut document.is_edited));
            if is_edited || current.get(&path) != self.published.get(&path) {
                news.push(PublishDiagnosticsParams::new(uri, current.get(&path).cloned().unwrap_or_default(), version));
            }
        }
        self.published = current;
        news
    }

    /// Each build that reads the file, and the cursor in it as an empty span.
    pub fn cursors(&self, at: &TextDocumentPositionParams) -> impl Iterator<Item = (&Build, Span)> {
        let path = self.documents.path_of(&at.text_document.uri);
        let position = at.position;
        self.builds.iter().filter_map(move |build| Some((build, build.cursor(&path, position)?)))
    }

    pub fn location(&self, build: &Build, span: Span) -> Option<Location> {
        build.location(span, &self.documents)
    }
}
