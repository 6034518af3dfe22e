//! Which builds the open files call for.
//!
//! Each `polyasm.toml` above an open file or a workspace folder is built. An open source that none of those reads is
//! built as a part of a file that includes it, or else alone, as `polyasm check FILE` would. An open test file has a
//! build of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::build::Build;
use super::diagnostics::Published;
use super::documents::Documents;
use super::goal::{FileKind, Goal, Targets, project_above};
use super::includers;
use super::page::Page;
use super::protocol::{AtPosition, Location};
use crate::source::Span;

pub struct Workspace {
    pub documents: Documents,
    /// Those that the editor is told of.
    builds: Vec<Rc<Build>>,
    /// With those that were tried in vain as the includer of a file, so that they are not built again.
    tried: Vec<Rc<Build>>,
    /// For an open source, the sources and projects that may read it, the best first.
    includers: BTreeMap<PathBuf, Vec<PathBuf>>,
    targets: Targets,
    published: Published,
}

pub struct News {
    /// The parameters of each notification.
    pub diagnostics: Vec<Value>,
    /// The answers may have changed for a document that was not edited.
    pub reaches_other_documents: bool,
}

impl Workspace {
    pub fn new(documents: Documents) -> Self {
        Self {
            documents,
            builds: Vec::new(),
            tried: Vec::new(),
            includers: BTreeMap::new(),
            targets: Targets::default(),
            published: Published::default(),
        }
    }

    /// A setting that is absent stays as it is. An empty one is none.
    pub fn configure(&mut self, settings: &Value) {
        for (key, target) in [("target", &mut self.targets.chosen), ("defaultTarget", &mut self.targets.default)] {
            if let Some(value) = settings.get(key) {
                *target = value.as_str().filter(|name| !name.is_empty()).map(str::to_owned);
            }
        }
    }

    pub fn change_folders(&mut self, added: &[&str], removed: &[&str]) {
        removed.iter().for_each(|uri| self.documents.remove_folder(uri));
        added.iter().for_each(|uri| self.documents.add_folder(uri));
        self.forget_includers();
    }

    pub fn forget_includers(&mut self) {
        self.includers.clear();
    }

    /// Brings the builds up to date, and gives what the editor has yet to hear.
    pub fn refresh(&mut self) -> News {
        self.builds.clear();
        let mut old = mem::take(&mut self.tried);
        old.retain(|build| build.is_current(&self.documents));
        self.includers.retain(|path, _| self.documents.is_open(path));
        let named = self.documents.folders().next().zip(self.documents.flags.settings.sources.first());
        if let Some(main) = named.map(|(folder, first)| folder.join(first)) {
            let build = self.build_of(&main, &old);
            self.adopt(build);
        }
        let mains = self.mains();
        for (kind, path) in &mains {
            match kind {
                FileKind::Project | FileKind::Tests => {
                    let build = self.build_of(path, &old);
                    self.adopt(build);
                }
                FileKind::Source => self.cover(path, &old),
                FileKind::Foreign => {}
            }
        }
        self.remember_includers();

        let is_new = |build: &&Rc<Build>| !old.iter().any(|other| Rc::ptr_eq(build, other));
        let mut untouched = self.documents.open.iter().filter(|document| !document.is_edited);
        let reaches_other_documents = untouched.any(|document| {
            FileKind::of(&document.path) == FileKind::Source
                && self.builds.iter().filter(is_new).any(|build| build.reads(&document.path))
        });
        let diagnostics = self.published.update(&self.builds, &self.documents);
        self.documents.open.iter_mut().for_each(|document| document.is_edited = false);
        News { diagnostics, reaches_other_documents }
    }

    /// The projects, and then the other open files.
    fn mains(&self) -> BTreeSet<(FileKind, PathBuf)> {
        let files = self.documents.current_files();
        let open = || self.documents.open.iter().map(|document| &document.path);
        let folders = open().filter_map(|path| path.parent()).chain(self.documents.folders());
        let projects = folders.filter_map(|folder| project_above(folder, &files));
        projects.chain(open().cloned()).map(|path| (FileKind::of(&path), path)).collect()
    }

    /// Sees to it that some build reads an open source.
    fn cover(&mut self, source: &Path, old: &[Rc<Build>]) {
        if self.builds().any(|build| build.reads(source)) {
            return;
        }
        let search = || search_for_includers(source, &self.documents);
        let includers = self.includers.entry(source.to_owned()).or_insert_with(search).clone();
        let includer = includers.iter().map(|main| self.build_of(main, old)).find(|build| build.reads(source));
        let build = includer.unwrap_or_else(|| self.build_of(source, old));
        self.adopt(build);
    }

    /// Drops the builds of sources that turn out to be a part of this one.
    fn adopt(&mut self, build: Rc<Build>) {
        let is_part = |main: &Path| FileKind::of(main) == FileKind::Source && build.reads(main);
        self.builds.retain(|other| {
            other.goal != build.goal && (build.goal.kind() == FileKind::Tests || !is_part(&other.goal.main))
        });
        self.builds.push(build);
    }

    /// An includer that has been typed since the search is still known once it is closed.
    fn remember_includers(&mut self) {
        for (source, known) in &mut self.includers {
            let readers =
                self.builds.iter().filter(|build| build.goal.kind() == FileKind::Source && build.reads(source));
            for main in readers.map(|build| &build.goal.main).filter(|&main| main != source) {
                if !known.contains(main) {
                    known.insert(0, main.clone());
                }
            }
        }
    }

    fn build_of(&mut self, main: &Path, old: &[Rc<Build>]) -> Rc<Build> {
        let goal = self.goal_of(main);
        if let Some(build) = self.tried.iter().find(|build| build.goal == goal) {
            return build.clone();
        }
        let kept = old.iter().find(|build| build.goal == goal).cloned();
        let build = kept.unwrap_or_else(|| Rc::new(Build::new(goal, self.documents.unsaved(), &self.documents)));
        self.tried.push(build.clone());
        build
    }

    fn goal_of(&self, main: &Path) -> Goal {
        let own_folder = main.parent().unwrap_or(main);
        let project = project_above(own_folder, &self.documents.current_files());
        let folder = match project.as_deref().and_then(Path::parent) {
            Some(folder) => folder,
            None if FileKind::of(main) == FileKind::Source => self.documents.root_of(main),
            None => own_folder,
        };
        Goal {
            main: main.to_owned(),
            folder: folder.to_owned(),
            has_project_file: project.is_some(),
            targets: self.targets.clone(),
        }
    }

    /// Those that can answer questions, which a test file's cannot.
    pub fn builds(&self) -> impl Iterator<Item = &Build> {
        self.all_builds().filter(|build| build.goal.kind() != FileKind::Tests)
    }

    pub fn all_builds(&self) -> impl Iterator<Item = &Build> {
        self.builds.iter().map(|build| &**build)
    }

    /// A source, as each build that reads it knows it.
    pub fn pages(&self, uri: &str) -> impl Iterator<Item = Page<'_>> + use<'_> {
        let path = self.documents.path_of(uri);
        self.builds().filter_map(move |build| Page::of(build, build.span(&path, 0..0)?))
    }

    /// The same, each with the cursor in it as an empty span.
    pub fn cursors(&self, at: &AtPosition) -> impl Iterator<Item = (Page<'_>, Span)> + use<'_> {
        let position = at.position;
        self.pages(&at.text_document.uri).filter_map(move |page| Some((page, page.build.cursor(page.file, position)?)))
    }

    pub fn location(&self, build: &Build, span: Span) -> Option<Location> {
        build.location(span, &self.documents)
    }
}

/// An includer may be a part of a project that no open file lies in, so its project comes before it.
fn search_for_includers(source: &Path, documents: &Documents) -> Vec<PathBuf> {
    let files = documents.current_files();
    let found = includers::find(source, documents.root_of(source), &files);
    let with_project = |main: PathBuf| [main.parent().and_then(|folder| project_above(folder, &files)), Some(main)];
    found.into_iter().flat_map(with_project).flatten().collect()
}
