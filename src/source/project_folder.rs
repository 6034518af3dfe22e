//! The folder of `polyasm.toml`, which stands for the current one wherever the build is started.
//!
//! Paths stay relative to the real current folder, so that a message leads to its file. Only a search starts here,
//! and only a path that goes into an output is counted from here.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::host::{Files, normalised_path};

pub const PROJECT_FILE: &str = "polyasm.toml";

/// By default it is the current folder.
#[derive(Debug, Default)]
pub struct ProjectFolder {
    /// From the current folder. Empty if that is the same.
    path: PathBuf,
    /// From here to the current folder.
    way_back: PathBuf,
}

impl ProjectFolder {
    pub fn new(path: &Path, files: &dyn Files) -> Self {
        if path.as_os_str().is_empty() {
            return Self::default();
        }
        let current = files.canonical(Path::new("."));
        let way_back = pathdiff::diff_paths(&current, files.canonical(path)).unwrap_or(current);
        Self { path: path.to_owned(), way_back }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// `path` as a build that is started in this folder would spell it.
    pub fn name_of<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        if self.path.as_os_str().is_empty() {
            return path.into();
        }
        match path.strip_prefix(&self.path) {
            Ok(inside) => inside.into(),
            Err(_) => normalised_path(&self.way_back.join(path)).into(),
        }
    }
}
