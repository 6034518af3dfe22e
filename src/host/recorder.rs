//! What a build saw of its files, so that `--watch` and the language server can tell when it is out of date.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use foldhash::HashMap;

use super::{Contents, Destination, Entry, Files, Folder, Matches, Pattern};

/// Files that remember every path that was read or looked for in vain, as it was just before, and what each pattern
/// matched.
pub struct Recorder {
    files: Arc<dyn Files>,
    seen: Mutex<HashMap<PathBuf, Option<Entry>>>,
    matched: Mutex<HashMap<Pattern, Matches>>,
}

impl Recorder {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self { files, seen: Mutex::default(), matched: Mutex::default() }
    }

    fn seen(&self) -> MutexGuard<'_, HashMap<PathBuf, Option<Entry>>> {
        self.seen.lock().expect("no thread panics with the lock held")
    }

    fn matched(&self) -> MutexGuard<'_, HashMap<Pattern, Matches>> {
        self.matched.lock().expect("no thread panics with the lock held")
    }

    /// A record of the same paths, as they are now.
    pub fn retaken(&self) -> Self {
        let seen = self.seen().keys().map(|path| (path.clone(), self.files.entry(path))).collect();
        let matched = self.matched().keys().map(|pattern| (pattern.clone(), self.files.matches(pattern))).collect();
        Self { files: self.files.clone(), seen: Mutex::new(seen), matched: Mutex::new(matched) }
    }

    /// Whether a build on `files` would find all as this one did.
    pub fn agrees_with(&self, files: &dyn Files) -> bool {
        self.seen().iter().all(|(path, entry)| files.entry(path) == *entry)
            && self.matched().iter().all(|(pattern, matches)| files.matches(pattern) == *matches)
    }
}

impl Files for Recorder {
    fn read(&self, path: &Path) -> io::Result<Contents> {
        self.entry(path);
        self.files.read(path)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.seen().entry(path.to_owned()).or_insert_with(|| self.files.entry(path)).clone()
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        self.files.list(folder)
    }

    fn matches(&self, pattern: &Pattern) -> Matches {
        self.matched().entry(pattern.clone()).or_insert_with(|| self.files.matches(pattern)).clone()
    }

    fn open_folder(&self, path: &Path) -> io::Result<Box<dyn Folder>> {
        self.files.open_folder(path)
    }

    fn canonical(&self, path: &Path) -> PathBuf {
        self.files.canonical(path)
    }

    fn destination(&self, path: &Path) -> Option<Destination> {
        self.files.destination(path)
    }
}
