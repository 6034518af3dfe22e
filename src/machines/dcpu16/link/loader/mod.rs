//! The module that goes first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::object::ModuleId;
use crate::source::{FileId, Result, Sources};

const BUILT_IN: [(&str, Loader); 2] = [("naive", Loader::Naive), ("none", Loader::None)];

#[derive(Clone, Debug, Default)]
pub enum Loader {
    #[default]
    Naive,
    None,
    File(PathBuf),
}

impl Loader {
    /// If `name` has a `/` or a `.`, it is a path from the project's folder. An error is a bad command line.
    pub fn find(name: &Path, folders: &[PathBuf], sources: &Sources) -> Result<Self, String> {
        if let Some((_, loader)) = BUILT_IN.into_iter().find(|(known, _)| name.as_os_str() == *known) {
            return Ok(loader);
        }
        let is_path = name.as_os_str().as_encoded_bytes().iter().any(|byte| b"/.".contains(byte));
        let found = if is_path {
            Some(sources.project_folder().path().join(name)).filter(|path| sources.files().entry(path).is_some())
        } else {
            let mut candidates = search_path(folders, sources).map(|folder| folder.join(name).with_extension("s"));
            candidates.find(|path| sources.is_file(path))
        };
        found.map(Self::File).ok_or_else(|| {
            let known = Self::names(folders, sources).join(", ");
            format!("unknown loader `{}`; give a path, or one of: {known}", name.display())
        })
    }

    /// Every name that [`Self::find`] knows, sorted.
    pub fn names(folders: &[PathBuf], sources: &Sources) -> Vec<String> {
        let files = search_path(folders, sources).flat_map(|folder| sources.files().list(&folder));
        let stems = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".s")?.to_owned()));
        let built_in = BUILT_IN.map(|(name, _)| name.to_owned());
        BTreeSet::from_iter(stems.filter(|stem| !stem.contains('.')).chain(built_in)).into_iter().collect()
    }

    /// Its number among the modules of the program, if there is a loader.
    pub fn module(&self) -> Option<ModuleId> {
        (!matches!(self, Self::None)).then(|| ModuleId::new(0))
    }

    pub fn read(&self, sources: &Sources) -> Option<Result<FileId>> {
        match self {
            Self::Naive => Some(Ok(sources.add_text("loaders/naive.s", include_str!("naive.s")))),
            Self::None => None,
            Self::File(path) => Some(sources.read_input(path)),
        }
    }
}

fn search_path(folders: &[PathBuf], sources: &Sources) -> impl Iterator<Item = PathBuf> {
    let listed = sources.host().environment.search_path("POLYASM_LOADERS");
    folders.iter().cloned().chain(listed).chain([sources.project_folder().path().join("loaders")])
}
