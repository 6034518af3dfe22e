//! Plain spellings of a path.

use std::borrow::Cow;
use std::fs;
use std::path::{self, Path, PathBuf};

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
    let resolved = |folder: &Path| Some(fs::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().find_map(resolved).map_or_else(|| path.clone(), |it| it.components().collect())
}
