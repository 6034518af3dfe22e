//! Plain spellings of a path.

use std::borrow::Cow;
use std::fs;
use std::path::{self, Component, Path, PathBuf};

use bstr::ByteSlice;

/// With no `.`, no `x/..` and no doubled slash. It goes by the text alone, and follows no link.
pub fn normalised(path: &[u8]) -> Cow<'_, [u8]> {
    let is_separator = |byte: &u8| *byte == b'/' || (cfg!(windows) && *byte == b'\\');
    let parts = || path.split(is_separator);
    if parts().all(|part| !matches!(part, b"" | b"." | b"..")) {
        return path.into();
    }
    // On Windows, two slashes start the name of a server.
    let root = &b"//"[..path.iter().take(1 + usize::from(cfg!(windows))).take_while(|byte| is_separator(byte)).count()];
    let (is_absolute, mut kept) = (!root.is_empty(), Vec::<&[u8]>::new());
    for part in parts().filter(|part| !matches!(*part, b"" | b".")) {
        if part != b".." || (kept.pop_if(|last| *last != b"..").is_none() && !is_absolute) {
            kept.push(part);
        }
    }
    match (is_absolute, kept.join(&b'/')) {
        (true, joined) => [root, joined.as_slice()].concat().into(),
        (false, joined) if joined.is_empty() => b".".into(),
        (false, joined) => joined.into(),
    }
}

pub fn normalised_path(path: &Path) -> PathBuf {
    normalised(path.as_os_str().as_encoded_bytes()).to_path_lossy().into_owned()
}

/// The one spelling of a path, even if its last parts do not exist yet.
pub fn canonical(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    fs::canonicalize(&path).unwrap_or_else(|_| {
        // Part by part, since `new/../old` leads back to something that exists.
        let mut resolved = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                resolved.pop();
            } else {
                resolved.push(part);
                resolved = fs::canonicalize(&resolved).unwrap_or(resolved);
            }
        }
        resolved
    })
}
