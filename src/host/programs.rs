//! Other programs, such as `m4`.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::Sealed;

pub trait Programs: Sync {
    /// Runs a program with no input, and waits for it. A host that runs none answers [`io::ErrorKind::Unsupported`].
    fn run(&self, invocation: Invocation) -> io::Result<Finished>;
}

pub struct Invocation<'a> {
    /// It is sought on the `PATH`. No shell runs.
    pub program: &'a str,
    pub arguments: Vec<OsString>,
    /// Where it starts.
    pub folder: &'a Path,
}

pub struct Finished {
    /// How it failed, as the system words it, such as "exit status: 3".
    pub failure: Option<String>,
    pub output: Vec<u8>,
    pub messages: Vec<u8>,
}

impl Programs for Sealed {
    fn run(&self, _invocation: Invocation) -> io::Result<Finished> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
