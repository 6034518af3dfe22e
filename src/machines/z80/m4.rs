//! Sources that go through `m4` first.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use crate::source::{Diagnostic, Result};

pub fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "m4")
}

/// The words that a shell would make of `text`. No shell runs.
pub fn split_arguments(text: &[u8]) -> Result<Vec<OsString>, String> {
    let words = shlex::bytes::split(text).ok_or("the quotes in the arguments for m4 do not pair up")?;
    Ok(words.iter().map(|word| word.to_os_str_lossy().into_owned()).collect())
}

pub fn expand(path: &Path, arguments: &[OsString]) -> Result<Vec<u8>> {
    let mut command = Command::new("m4");
    command.args(arguments).arg("--").arg(path).stdin(Stdio::null()).stderr(Stdio::inherit());
    match command.output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(Diagnostic::error(path, format!("m4 failed, with {}", output.status))),
        Err(error) => Err(Diagnostic::error(path, format!("cannot run m4: {error}")).help("it must be on the PATH")),
    }
}
