//! The edge of the library: files, environment variables, other programs, threads and the report of progress.
//!
//! Nothing outside `cli/` calls the operating system. It goes through a [`Host`], so the same build runs on a disk, on
//! an editor's unsaved text and in a browser. `clippy.toml` lists the calls that would go round it.

mod files;
mod folder;
mod memory;
mod paths;
mod pattern;
mod programs;
mod recorder;
mod threads;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

pub use files::{Contents, Destination, Entry, Files, Identity, Version};
pub use folder::{FileKind, Folder};
pub use memory::MemoryFiles;
pub use paths::{NOWHERE, STANDARD_INPUT, STANDARD_OUTPUT, is_descriptor, normalised, normalised_path};
pub use pattern::{Matches, Pattern, Wildcards};
pub use programs::{Finished, Invocation, Programs};
pub use recorder::Recorder;
pub use threads::Threads;

/// All that a build may ask of the world. The default has no files, variables, programs or further threads.
#[derive(Clone)]
pub struct Host {
    pub files: Arc<dyn Files>,
    pub environment: &'static dyn Environment,
    pub programs: &'static dyn Programs,
    pub threads: &'static dyn Threads,
    pub progress: Arc<dyn Progress>,
    /// The process makes one build and no more.
    pub builds_once: bool,
}

impl Host {
    /// Has these files, and nothing else.
    pub fn sealed(files: MemoryFiles) -> Self {
        Self {
            files: Arc::new(files),
            environment: &Sealed,
            programs: &Sealed,
            threads: &Sealed,
            progress: Arc::new(Sealed),
            builds_once: false,
        }
    }

    /// Drops what a build has no more use for, unless the end of the process will free it at no cost.
    pub fn discard<T>(&self, spent: T) {
        if self.builds_once {
            std::mem::forget(spent);
        }
    }
}

impl Default for Host {
    fn default() -> Self {
        Self::sealed(MemoryFiles::default())
    }
}

pub trait Environment: Sync {
    fn variable(&self, name: &str) -> Option<OsString>;

    /// The folders that a variable such as `PATH` lists.
    fn search_path(&self, name: &str) -> Vec<PathBuf>;

    /// In seconds since the start of 1970.
    fn now(&self) -> i64;
}

/// The phases of a build, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Assemble,
    Link,
    Render,
    Write,
}

/// Hears how far a build has come. Only the listener reads a clock.
pub trait Progress: Send + Sync {
    /// Ends the phase before.
    fn start(&self, phase: Phase);

    /// One more source has been assembled.
    fn count_file(&self);
}

/// The part of a host that offers nothing.
pub struct Sealed;

impl Environment for Sealed {
    fn variable(&self, _name: &str) -> Option<OsString> {
        None
    }

    fn search_path(&self, _name: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    fn now(&self) -> i64 {
        0
    }
}

impl Progress for Sealed {
    fn start(&self, _phase: Phase) {}

    fn count_file(&self) {}
}
