//! The module that goes first.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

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
    /// `name` is a path from `project` if it has a `/` or a `.`.
    pub fn find(name: PathBuf, folders: &[PathBuf], project: &Path) -> Result<Self, String> {
        if let Some((_, loader)) = BUILT_IN.into_iter().find(|(known, _)| name.as_os_str() == *known) {
            return Ok(loader);
        }
        let found = if name.as_os_str().as_encoded_bytes().iter().any(|byte| b"/.".contains(byte)) {
            Some(project.join(&name)).filter(|path| path.exists())
        } else {
            search_path(folders, project)
                .map(|folder| folder.join(&name).with_extension("s"))
                .find(|path| path.is_file())
        };
        let unknown = || {
            format!(
                "unknown loader `{}`; give a path, or one of: {}",
                name.display(),
                Self::names(folders, project).join(", ")
            )
        };
        found.map(Self::File).ok_or_else(unknown)
    }

    /// Every name that [`Self::find`] knows.
    pub fn names(folders: &[PathBuf], project: &Path) -> Vec<String> {
        let files = search_path(folders, project).filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        let names = files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".s")?.to_owned()));
        let all: BTreeSet<_> =
            names.filter(|name| !name.contains('.')).chain(BUILT_IN.map(|(name, _)| name.to_owned())).collect();
        all.into_iter().collect()
    }

    pub fn read(&self, sources: &Sources) -> Option<Result<FileId>> {
        match self {
            Self::Naive => Some(Ok(sources.add_text("loaders/naive.s", include_str!("naive.s")))),
            Self::None => None,
            Self::File(path) => Some(sources.read_input(path)),
        }
    }
}

fn search_path(folders: &[PathBuf], project: &Path) -> impl Iterator<Item = PathBuf> {
    let listed = env::var_os("POLYASM_LOADERS").unwrap_or_default();
    let listed: Vec<_> = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty()).collect();
    folders.iter().cloned().chain(listed).chain([project.join("loaders")])
}
