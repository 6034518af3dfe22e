//! The real host: the disk, the environment, processes, threads and the clock.

mod destination;
mod disk;
mod folder;
mod timeline;
mod write;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, io, thread};

pub use self::disk::{Disk, SavedFiles};
pub use self::timeline::Timeline;
pub use self::write::{Stream, is_saved, make_folders, remove_stale, write_all, write_groups, write_with_folders};
use crate::host::{Environment, Finished, Host, Invocation, Programs, Sealed, Threads};

/// Nobody follows its progress.
pub fn real_host() -> Host {
    Host {
        files: Arc::new(Disk),
        environment: &System,
        programs: &System,
        threads: &System,
        progress: Arc::new(Sealed),
        builds_once: false,
    }
}

struct System;

impl Environment for System {
    fn variable(&self, name: &str) -> Option<OsString> {
        env::var_os(name)
    }

    fn search_path(&self, name: &str) -> Vec<PathBuf> {
        let list = env::var_os(name).unwrap_or_default();
        env::split_paths(&list).filter(|folder| !folder.as_os_str().is_empty()).collect()
    }

    fn now(&self) -> i64 {
        jiff::Timestamp::now().as_second()
    }
}

impl Programs for System {
    fn run(&self, Invocation { program, arguments, folder }: Invocation) -> io::Result<Finished> {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(Path::new(".").join(folder)).stdin(Stdio::null());
        let finished = command.output()?;
        Ok(Finished {
            failure: (!finished.status.success()).then(|| finished.status.to_string()),
            output: finished.stdout,
            messages: finished.stderr,
        })
    }
}

impl Threads for System {
    fn default_count(&self) -> usize {
        let chosen = env::var("POLYASM_JOBS").ok().and_then(|count| count.parse().ok());
        chosen.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }

    /// A pool whose idle threads spin would cost more CPU time than starting these does.
    fn run(&self, count: usize, work: &(dyn Fn() + Sync)) {
        thread::scope(|scope| {
            for _ in 1..count {
                // This thread works too, so the jobs get done even if no other can be started.
                _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }
}
