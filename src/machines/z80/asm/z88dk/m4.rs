//! Sources that go through `m4` first.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;

use bstr::ByteSlice;

use crate::host::Invocation;
use crate::source::{Diagnostic, Diagnostics, Place, Result, escaped};

/// With `i`, m4 names each file that it starts to read, on standard error. The others are its defaults.
const DEBUG_FLAGS: &str = "-daeqi";
const DEBUG_MARK: &str = "m4debug:";
const FILE_MARK: &str = " input read from ";

pub fn is_input(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "m4")
}

/// The words that a shell would make of `text`. No shell runs.
pub fn split_arguments(text: &[u8]) -> Result<Vec<OsString>, String> {
    let words = shlex::bytes::split(text).ok_or("the quotes in the arguments for m4 do not pair up")?;
    Ok(words.iter().map(|word| word.to_os_str_lossy().into_owned()).collect())
}

/// Runs m4 in the project's folder. Every file that it reads becomes an input, even if it fails.
pub fn expand(path: &Path, arguments: &[OsString], diagnostics: &mut Diagnostics) -> Result<Vec<u8>> {
    let sources = diagnostics.sources();
    let folder = sources.project_folder();
    sources.register_input(path);
    let mut arguments = arguments.to_vec();
    arguments.extend([DEBUG_FLAGS.into(), "--".into(), folder.name_of(path).into_owned().into()]);
    let invocation = Invocation { program: "m4", arguments, folder: folder.path() };
    let finished = sources.host().programs.run(invocation).map_err(|error| match error.kind() {
        ErrorKind::Unsupported => Diagnostic::error(path, "this file needs m4, which is not run here"),
        _ => Diagnostic::error(path, format!("cannot run m4: {error}")).help("it must be on the PATH"),
    })?;
    for line in finished.messages.lines() {
        // What `errprint` prints need not end its line.
        let (printed, report) = line.split_once_str(DEBUG_MARK).unwrap_or((line, b""));
        if let Some((_, file)) = report.split_once_str(FILE_MARK) {
            sources.register_input(&folder.path().join(file.to_path_lossy()));
        }
        if !printed.is_empty() {
            diagnostics.push(Diagnostic::printed(Place::Nowhere, escaped(printed)));
        }
    }
    match finished.failure {
        Some(failure) => Err(Diagnostic::error(path, format!("m4 failed, with {failure}"))),
        None => Ok(finished.output),
    }
}
