//! What can be told from the text of a path alone.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// The path that stands for standard input, on every system.
pub const STANDARD_INPUT: &str = "/dev/stdin";
/// The path that stands for standard output, on every system.
pub const STANDARD_OUTPUT: &str = "/dev/stdout";
/// The path of an output that is thrown away.
pub const NOWHERE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Whether a path names a file that is already open, perhaps a regular one that the shell redirected to.
/// Windows's `NUL` counts too, since it is in no folder either.
pub fn is_descriptor(path: &Path) -> bool {
    if cfg!(windows) && path.as_os_str().eq_ignore_ascii_case(NOWHERE) {
        return true;
    }
    let is_of_a_process = || path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"));
    let named = [STANDARD_OUTPUT, "/dev/stderr", STANDARD_INPUT, "/dev/fd"];
    path.has_root() && (named.iter().any(|prefix| path.starts_with(prefix)) || is_of_a_process())
}

/// The path with no `.`, no `x/..` and no doubled slash. No link is followed.
pub fn normalised(path: &[u8]) -> Cow<'_, [u8]> {
    let is_separator = |byte: &u8| *byte == b'/' || (cfg!(windows) && *byte == b'\\');
    let parts = || path.split(is_separator);
    if parts().all(|part| !matches!(part, b"" | b"." | b"..")) {
        return path.into();
    }
    // On Windows, two slashes start the name of a server.
    let longest_root = if cfg!(windows) { 2 } else { 1 };
    let root_length = path.iter().take(longest_root).take_while(|byte| is_separator(byte)).count();
    let mut kept = Vec::<&[u8]>::new();
    for part in parts() {
        match part {
            b"" | b"." => {}
            b".." if kept.last().is_some_and(|last| *last != b"..") => _ = kept.pop(),
            // The root is its own parent.
            b".." if root_length > 0 => {}
            _ => kept.push(part),
        }
    }
    let whole = [b"/".repeat(root_length), kept.join(&b'/')].concat();
    if whole.is_empty() { b".".into() } else { whole.into() }
}

pub fn normalised_path(path: &Path) -> PathBuf {
    normalised(path.as_os_str().as_encoded_bytes()).to_path_lossy().into_owned()
}
