//! Paths with wildcards, and the files that they match.
//!
//! The crate `glob` matches each name. The walk is ours, since its own calls the operating system, follows links under
//! `**`, and passes over names that are not UTF-8.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Component, Path, PathBuf};

use super::{Entry, Files, normalised_path};

/// Links and `..` can make each part of a pattern multiply the paths so far.
const MOST_PATHS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wildcards {
    /// `*`, `?`, `[a-z]` and `**`, none of which matches a hidden name. A name that exists means itself.
    Shell,
    /// Only `*`, `?` and `**`, which match any name.
    Plain,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    path: PathBuf,
    wildcards: Wildcards,
}

/// Files, sorted part by part.
pub type Matches = Result<Vec<PathBuf>, TooManyPaths>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyPaths;

impl fmt::Display for TooManyPaths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "over the limit of {MOST_PATHS} paths for a pattern")
    }
}

impl Pattern {
    /// Nothing if the path has no wildcard.
    pub fn new(path: &Path, wildcards: Wildcards) -> Option<Self> {
        let has_wildcard = path.components().any(|part| wildcards.compile(part).is_some());
        has_wildcard.then(|| Self { path: path.to_owned(), wildcards })
    }

    pub(super) fn walk(&self, files: &(impl Files + ?Sized)) -> Matches {
        let mut parts = Vec::from_iter(self.path.components());
        if parts.last().is_some_and(|last| last.as_os_str() == "**") {
            parts.push(Component::Normal("*".as_ref()));
        }
        let mut paths = vec![PathBuf::new()];
        for part in parts {
            if part.as_os_str() == "**" {
                paths = self.with_subfolders(paths, files)?;
            } else if let Some(pattern) = self.wildcards.compile(part) {
                paths = self.children(&paths, part.as_os_str(), &pattern, files)?;
            } else {
                paths.iter_mut().for_each(|path| path.push(part));
            }
            paths.sort_unstable();
            paths.dedup();
        }
        paths.retain(|path| matches!(files.entry(path), Some(Entry::File { .. })));
        Ok(paths)
    }

    /// What matches `part` in each of `folders`.
    fn children(
        &self,
        folders: &[PathBuf],
        part: &OsStr,
        pattern: &glob::Pattern,
        files: &(impl Files + ?Sized),
    ) -> Matches {
        let is_shell = self.wildcards == Wildcards::Shell;
        let options = glob::MatchOptions { require_literal_leading_dot: is_shell, ..glob::MatchOptions::new() };
        let mut children = Vec::new();
        for folder in folders {
            // The project's own folder may be called `game [old]`.
            if is_shell && files.entry(&folder.join(part)).is_some() {
                children.push(folder.join(part));
                continue;
            }
            let names = files.list(folder).into_iter();
            let matching = names.filter(|name| pattern.matches_with(&name.to_string_lossy(), options));
            children.extend(matching.map(|name| folder.join(name)));
            if children.len() > MOST_PATHS {
                return Err(TooManyPaths);
            }
        }
        Ok(children)
    }

    fn with_subfolders(&self, mut folders: Vec<PathBuf>, files: &(impl Files + ?Sized)) -> Matches {
        let mut index = 0;
        while let Some(folder) = folders.get(index).cloned() {
            let real = files.canonical(&folder);
            for name in files.list(&folder) {
                let path = folder.join(&name);
                let is_hidden = self.wildcards == Wildcards::Shell && name.as_encoded_bytes().starts_with(b".");
                // A link to a folder is not followed, since it may lead back.
                let is_link = || normalised_path(&files.canonical(&path)) != normalised_path(&real.join(&name));
                if !is_hidden && files.is_folder(&path) && !is_link() {
                    folders.push(path);
                }
            }
            if folders.len() > MOST_PATHS {
                return Err(TooManyPaths);
            }
            index += 1;
        }
        Ok(folders)
    }
}

impl Wildcards {
    /// One part of a path. Nothing if it is a plain name.
    fn compile(self, part: Component) -> Option<glob::Pattern> {
        let Component::Normal(name) = part else { return None };
        if !name.as_encoded_bytes().iter().any(|byte| b"*?[".contains(byte)) {
            return None;
        }
        let mut characters = Vec::from_iter(name.to_string_lossy().chars());
        // Inside a part, `**` means what `*` does.
        characters.dedup_by(|first, second| (*first, *second) == ('*', '*'));
        let text = String::from_iter(characters);
        if self == Self::Shell
            && let Ok(pattern) = glob::Pattern::new(&text)
        {
            return Some(pattern);
        }
        glob::Pattern::new(&text.replace('[', "[[]")).ok().filter(|_| text.contains(['*', '?']))
    }
}
