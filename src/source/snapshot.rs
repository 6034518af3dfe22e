//! What a build saw of its files, so that `--watch` and the language server can tell when it is out of date.

use std::fs::{self, Permissions};
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;

use foldhash::HashMap;

use super::{Identity, canonical};

/// An editor's texts, by [`canonical`] path. They hide the files on disk.
pub type Unsaved = HashMap<PathBuf, Arc<Vec<u8>>>;

#[derive(Clone, PartialEq)]
pub(super) enum State {
    Unsaved(Arc<Vec<u8>>),
    /// An editor that saves by renaming changes the identity.
    Saved {
        identity: Identity,
        size: u64,
        modified: Option<SystemTime>,
        permissions: Permissions,
    },
    /// Nothing is there, or no regular file.
    Absent,
}

impl State {
    fn of(path: &Path, unsaved: &Unsaved) -> Self {
        if let Some(text) = (!unsaved.is_empty()).then(|| unsaved.get(&canonical(path))).flatten() {
            return Self::Unsaved(text.clone());
        }
        fs::metadata(path).ok().filter(fs::Metadata::is_file).map_or(Self::Absent, |metadata| Self::Saved {
            identity: Identity::of(path, &metadata),
            size: metadata.len(),
            modified: metadata.modified().ok(),
            permissions: metadata.permissions(),
        })
    }
}

/// Every path that was read or looked for in vain, as it was just before.
#[derive(Default)]
pub struct Snapshot {
    unsaved: Unsaved,
    seen: Mutex<HashMap<PathBuf, State>>,
}

impl Snapshot {
    pub fn with(unsaved: Unsaved) -> Self {
        Self { unsaved, ..Self::default() }
    }

    fn seen(&self) -> MutexGuard<'_, HashMap<PathBuf, State>> {
        self.seen.lock().expect("no thread panics with the lock held")
    }

    pub(super) fn look_at(&self, path: &Path) -> State {
        let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        self.seen().entry(path).or_insert_with_key(|path| State::of(path, &self.unsaved)).clone()
    }

    /// The same paths, as they are now.
    pub fn retaken(&self) -> Self {
        let later = Self::default();
        self.seen().keys().for_each(|path| _ = later.look_at(path));
        later
    }

    pub fn is_current(&self, unsaved: &Unsaved) -> bool {
        self.seen().iter().all(|(path, state)| State::of(path, unsaved) == *state)
    }
}
